package sandbox

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const ownID = 77

// judge returns what runs a policy's filter, and gives the error of a call or zero.
func judge(t *testing.T, policy Policy) func(processor arch.AuditArch, number int, args ...uint64) unix.Errno {
	filter, err := filterFor(policy, ownID)
	if err != nil {
		t.Fatal(err)
	}
	machine, err := bpf.NewVM(filter)
	if err != nil {
		t.Fatal(err)
	}
	return func(processor arch.AuditArch, number int, args ...uint64) unix.Errno {
		// That machine reads each word with its high byte first.
		words := []uint32{uint32(number), uint32(processor), 0, 0}
		for _, arg := range append(args, 0, 0, 0, 0, 0, 0) {
			words = append(words, uint32(arg), uint32(arg>>32))
		}
		data, _ := binary.Append(nil, binary.BigEndian, words)
		verdict, err := machine.Run(data)
		if err != nil || verdict != unix.SECCOMP_RET_ALLOW && verdict&^unix.SECCOMP_RET_DATA != unix.SECCOMP_RET_ERRNO {
			t.Fatalf("the filter gave %#x, %v", verdict, err)
		}
		return unix.Errno(verdict & unix.SECCOMP_RET_DATA)
	}
}

func TestFilter(t *testing.T) {
	own, _ := arch.GetInfo("")
	const high = 1 << 32
	verdictOf := judge(t, Policy{Relays: true, IsMetered: true})
	for _, c := range []struct {
		want   unix.Errno
		number int
		args   []uint64
	}{
		{0, unix.SYS_READ, nil},
		{0, unix.SYS_TGKILL, []uint64{ownID}},
		{0, unix.SYS_SOCKET, []uint64{unix.AF_INET6, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}},
		{0, unix.SYS_OPENAT, []uint64{0, 0, unix.O_DIRECTORY, unix.S_ISUID}},
		{unix.EPERM, unix.SYS_EXECVE, nil},
		{unix.EPERM, unix.SYS_IO_URING_SETUP, nil},
		{unix.EPERM, unix.SYS_TGKILL, []uint64{ownID + high}},
		{unix.EPERM, unix.SYS_IOCTL, []uint64{0, unix.TIOCSTI + high}},
		{unix.EPERM, unix.SYS_FCNTL, []uint64{0, unix.F_SETOWN}},
		{unix.EPERM, unix.SYS_CLONE, []uint64{unix.CLONE_THREAD | unix.CLONE_NEWNET}},
		{unix.EPERM, unix.SYS_SENDTO, []uint64{0, 0, 0, unix.MSG_FASTOPEN}},
		{unix.EPERM, unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP}},
		{unix.EPERM, unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX, unix.SOCK_DGRAM}},
		{unix.EPERM, unix.SYS_OPENAT, []uint64{0, 0, unix.O_ACCMODE}},
		{unix.EPERM, unix.SYS_OPENAT, []uint64{0, 0, unix.O_CREAT, unix.S_ISUID}},
		{unix.EPERM, unix.SYS_MKNODAT, []uint64{0, 0, unix.S_IFCHR}},
		{unix.EPERM, unix.SYS_CLONE, []uint64{unix.CLONE_THREAD | unix.CLONE_VM | unix.CLONE_SIGHAND}},
		{unix.EPERM, unix.SYS_SETSOCKOPT, []uint64{0, unix.SOL_SOCKET, unix.SO_SNDBUF}},
		{unix.EPERM, unix.SYS_SETSOCKOPT, []uint64{0, unix.SOL_SOCKET, unix.SO_SNDBUF + high}},
		{unix.ENOSYS, unix.SYS_CLONE3, nil},
		{unix.EOPNOTSUPP, unix.SYS_FALLOCATE, nil},
	} {
		if got := verdictOf(own.ID, c.number, c.args...); got != c.want {
			t.Errorf("%s%v gives %d, want %d", own.SyscallNumbers[c.number], c.args, got, c.want)
		}
	}
	if verdictOf(own.ID, unix.SYS_FCHMODAT) != 0 || judge(t, Policy{Readable: []string{"/"}})(own.ID, unix.SYS_FCHMODAT) == 0 {
		t.Error("modes must be changeable only where /proc is out of sight")
	}
	if verdictOf(arch.I386.ID, unix.SYS_READ) == 0 || verdictOf(own.ID, arch.X32.SeccompMask|unix.SYS_READ) == 0 {
		t.Error("a call of another convention is allowed")
	}
}

// A filter that went on with an argument in place of the call's number would allow some of these, and refuse others.
func TestNoArgumentIsTakenForACall(t *testing.T) {
	own, _ := arch.GetInfo("")
	verdictOf := judge(t, Policy{})
	for n := range uint64(512) {
		if refused := verdictOf(own.ID, unix.SYS_TGKILL, n) != 0; refused == (n == ownID) {
			t.Errorf("a signal to %d is refused: %t", n, refused)
		}
		if errno := verdictOf(own.ID, unix.SYS_OPENAT, n, n, unix.O_CREAT, n); errno != 0 {
			t.Errorf("making a file of mode %o gives %v", n, errno)
		}
	}
}

func TestAKernelThatLacksLandlockIsNamed(t *testing.T) {
	for want, err := range map[string]error{
		"has none":      judgeLandlock(0, unix.ENOSYS),
		"switched off":  judgeLandlock(0, unix.EOPNOTSUPP),
		"has version 1": judgeLandlock(1, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), "needs Landlock") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALedgerCountsAFileUntilItsLastMappingIsGone(t *testing.T) {
	const size = 1 << 20
	ledger := NewMemoryLedger(1)
	defer ledger.Close()
	file, err := ledger.NewMemoryFile()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Write(make([]byte, size)); err != nil {
		t.Fatal(err)
	}
	pages, err := MapShared(file)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := ledger.NewMemoryFile(); err == nil || ledger.Count() < size {
		t.Errorf("another file gives %v, and the count is %d", err, ledger.Count())
	}
	Unshare(pages)
	ledger.Prune()
	if ledger.Count() != 0 {
		t.Errorf("%d bytes are left", ledger.Count())
	}
}
