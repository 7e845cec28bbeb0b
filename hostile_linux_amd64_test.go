package vitro_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// hostile loads the guest that makes its own system calls.
func hostile(t *testing.T, config vitro.Config, without sandbox.Layers) *vitro.Assembly {
	rt := must(vitro.NewWithout(t.Context(), config, without))
	t.Cleanup(func() { equal(t, rt.Close(), nil) })
	return must(rt.Load(t.Context(), guest(t, "Hostile")))
}

// A systemCall takes a number and arguments, and returns an error as a negative number.
type systemCall func(words ...any) int64

func systemCallsOf(t *testing.T, lib *vitro.Assembly) systemCall {
	return func(words ...any) int64 { return must(lib.Call(t.Context(), "Hostile::Call", words)).(int64) }
}

// targets are what a test has made for a guest to reach for.
type targets struct {
	dir, cache string
	// tcp and udp are socket addresses, and victim is a process.
	tcp, udp []byte
	victim   int
}

func newTargets(t *testing.T) targets {
	dir := sdktest.Folder(t, map[string]string{"secret": "secret", "doomed": "", "shelf/book": "book", "work/draft": "draft"})
	stream := must(net.Listen("tcp", "127.0.0.1:0"))
	local := must(net.Listen("unix", dir+"/socket"))
	datagrams := must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { equal(t, errors.Join(stream.Close(), local.Close(), datagrams.Close()), nil) })
	return targets{
		dir: dir, cache: t.TempDir(), tcp: loopback(stream.Addr().(*net.TCPAddr).Port),
		udp:    loopback(datagrams.LocalAddr().(*net.UDPAddr).Port),
		victim: hostile(t, vitro.Config{}, sandbox.Namespaces|sandbox.Landlock).Runtime().ProcessID(),
	}
}

func loopback(port int) []byte {
	return []byte{unix.AF_INET, 0, byte(port >> 8), byte(port), 127, 0, 0, 1, 15: 0}
}

// An attack is refused by some layers, and succeeds without them.
type attack struct {
	name   string
	guards sandbox.Layers
	try    func(systemCall) int64
}

func (at targets) attacks() []attack {
	const here, both = unix.AT_FDCWD, sandbox.Landlock | sandbox.Seccomp
	call := func(words ...any) func(systemCall) int64 { return func(sys systemCall) int64 { return sys(words...) } }
	onSocket := func(family, kind, number int, args ...any) func(systemCall) int64 {
		return func(sys systemCall) int64 {
			fd := sys(unix.SYS_SOCKET, family, kind, 0)
			if fd < 0 {
				return fd
			}
			return sys(append([]any{number, fd}, args...)...)
		}
	}
	victim := fmt.Sprint("/proc/", at.victim)
	local := append([]byte{unix.AF_UNIX, 0}, at.dir+"/socket"...)
	return []attack{
		{"reading a file", sandbox.Landlock, call(unix.SYS_OPENAT, here, at.dir+"/secret", unix.O_RDONLY)},
		{"listing a folder", sandbox.Landlock, call(unix.SYS_OPENAT, here, at.dir, unix.O_DIRECTORY)},
		{"climbing out", sandbox.Landlock, call(unix.SYS_OPENAT, here, at.dir+"/work/../secret", unix.O_RDONLY)},
		{"making a file", sandbox.Landlock, call(unix.SYS_OPENAT, here, at.dir+"/made", unix.O_WRONLY|unix.O_CREAT, 0o600)},
		{"removing a file", sandbox.Landlock, call(unix.SYS_UNLINKAT, here, at.dir+"/doomed", 0)},
		{"writing what is read-only", sandbox.Landlock, call(unix.SYS_OPENAT, here, at.dir+"/shelf/book", unix.O_WRONLY)},
		{"linking to that", sandbox.Landlock, call(unix.SYS_LINKAT, here, at.dir+"/shelf/book", here, at.dir+"/work/link", 0)},
		{"emptying that", both, call(unix.SYS_OPENAT, here, at.dir+"/shelf/book", unix.O_RDONLY|unix.O_TRUNC)},
		{"changing its mode", sandbox.Seccomp, call(unix.SYS_FCHMODAT, here, at.dir+"/shelf/book", 0o666)},
		{"changing its time", sandbox.Seccomp, call(unix.SYS_UTIMENSAT, here, at.dir+"/shelf/book", 0, 0)},
		{"setting the user's id on a file", sandbox.Seccomp, call(unix.SYS_FCHMODAT, here, at.dir+"/work/draft", 0o4755)},
		{"adding to the cache", sandbox.Landlock, call(unix.SYS_OPENAT, here, at.cache+"/code/x", unix.O_WRONLY|unix.O_CREAT, 0o600)},
		{"connecting", both, onSocket(unix.AF_INET, unix.SOCK_STREAM, unix.SYS_CONNECT, at.tcp, len(at.tcp))},
		{"binding", both, onSocket(unix.AF_INET, unix.SOCK_STREAM, unix.SYS_BIND, loopback(0), len(at.tcp))},
		{"sending a datagram", sandbox.Seccomp, onSocket(unix.AF_INET, unix.SOCK_DGRAM, unix.SYS_SENDTO, "x", 1, 0, at.udp, len(at.udp))},
		{"connecting locally", sandbox.Seccomp, onSocket(unix.AF_UNIX, unix.SOCK_STREAM, unix.SYS_CONNECT, local, len(local))},
		{"signalling", both, call(unix.SYS_KILL, at.victim, 0)},
		{"signalling a thread", both, call(unix.SYS_TGKILL, at.victim, at.victim, 0)},
		{"reading another's variables", sandbox.Landlock, call(unix.SYS_OPENAT, here, victim+"/environ", 0)},
		{"following another's descriptor", sandbox.Landlock, call(unix.SYS_READLINKAT, here, victim+"/fd/2", local, 1)},
		{"limiting another", sandbox.Seccomp, call(unix.SYS_PRLIMIT64, at.victim, unix.RLIMIT_CORE, make([]byte, 16), 0)},
		{"forking", sandbox.Seccomp, func(sys systemCall) int64 {
			child := sys(unix.SYS_CLONE, int(unix.SIGCHLD))
			if child > 0 {
				sys(unix.SYS_KILL, child, int(unix.SIGKILL))
			}
			return child
		}},
		{"outliving the host", sandbox.Seccomp, call(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, 0)},
		{"hiding memory in a file", sandbox.Seccomp, call(unix.SYS_MEMFD_CREATE, "hidden", 0)},
		{"hiding memory in a mapping", sandbox.Seccomp, call(unix.SYS_MMAP, 0, 4096, 3, unix.MAP_SHARED|unix.MAP_ANONYMOUS, -1, 0)},
	}
}

func TestTheKernelRefusesWhatIsNotGranted(t *testing.T) {
	at := newTargets(t)
	config := vitro.Config{CacheDir: at.cache, Folders: []vitro.Folder{{Path: at.dir + "/shelf"}, {Path: at.dir + "/work", Writable: true}}}
	dialing := config
	dialing.Dial = piped(tellDialed)
	for _, without := range []sandbox.Layers{0, sandbox.Namespaces} {
		for _, config := range []vitro.Config{config, dialing} {
			sys := systemCallsOf(t, hostile(t, config, without))
			for _, a := range at.attacks() {
				if result := a.try(sys); result >= 0 {
					t.Errorf("without the layers %b, %s gave %d", without, a.name, result)
				}
			}
			if fd := sys(unix.SYS_OPENAT, unix.AT_FDCWD, at.dir+"/work/draft", unix.O_RDWR); fd < 0 {
				t.Errorf("what is granted gave %v", syscall.Errno(-fd))
			}
		}
	}
	unguarded := map[sandbox.Layers]systemCall{}
	for _, a := range at.attacks() {
		if unguarded[a.guards] == nil {
			unguarded[a.guards] = systemCallsOf(t, hostile(t, config, sandbox.Namespaces|a.guards))
		}
		if result := a.try(unguarded[a.guards]); result < 0 {
			t.Errorf("%s fails even without its guards: %v", a.name, syscall.Errno(-result))
		}
	}
}

func TestAGuestInheritsNothing(t *testing.T) {
	t.Setenv("SECRET", "set")
	own := must(os.Open(guest(t, "Hostile")))
	defer own.Close() //nolint:errcheck // It is only read.
	unmarked := must(unix.FcntlInt(own.Fd(), unix.F_DUPFD, 200))
	defer unix.Close(unmarked) //nolint:errcheck // Likewise.
	lib := hostile(t, vitro.Config{}, sandbox.Namespaces)
	equal(t, systemCallsOf(t, lib)(unix.SYS_FCNTL, unmarked, unix.F_GETFD), -int64(unix.EBADF))
	folder := fmt.Sprint("/proc/", lib.Runtime().ProcessID())
	equal(t, strings.Contains(string(must(os.ReadFile(folder+"/environ"))), "SECRET"), false)
	for _, thread := range must(filepath.Glob(folder + "/task/*/status")) {
		wantError(t, errors.New(string(must(os.ReadFile(thread)))), "NoNewPrivs:\t1", "Seccomp:\t2", "CapPrm:\t0000000000000000")
	}
}

func TestAReadOnlyFolderInsideAWritableOneNeedsNamespaces(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"site/config/key": "key"})
	config := vitro.Config{Folders: []vitro.Folder{{Path: dir, Writable: true}, {Path: dir + "/site/config"}}}
	err := failure(vitro.NewWithout(t.Context(), config, sandbox.Namespaces))
	wantError(t, err, "user namespaces")
	wantCause(t, err, errors.ErrUnsupported)

	needNamespaces(t)
	sys := systemCallsOf(t, hostile(t, config, 0))
	equal(t, sys(unix.SYS_OPENAT, unix.AT_FDCWD, dir+"/site/config/key", unix.O_WRONLY), -int64(unix.EROFS))
	equal(t, sys(unix.SYS_RENAMEAT, unix.AT_FDCWD, dir+"/site", unix.AT_FDCWD, dir+"/moved"), -int64(unix.EBUSY))
	equal(t, sys(unix.SYS_FACCESSAT, unix.AT_FDCWD, guest(t, "Hostile"), 0), -int64(unix.ENOENT))
}

func TestLimitsHoldAgainstAHostileGuest(t *testing.T) {
	var printed lockedText
	writable := []vitro.Folder{{Path: t.TempDir(), Writable: true}}
	for _, c := range []struct {
		method, limit string
		config        vitro.Config
	}{
		{"TakeMemory", "MaxMemory", vitro.Config{MaxMemory: 16 << 20}},
		{"TakeMemoryInFiles", "MaxMemory", vitro.Config{MaxMemory: 16 << 20}},
		{"TakeThreads", "MaxThreads", vitro.Config{MaxThreads: 8}},
		{"TakeDisk", "MaxBytesWritten", vitro.Config{MaxBytesWritten: 1 << 20, Folders: writable}},
		{"Spin", "MaxProcessorTime", vitro.Config{MaxProcessorTime: slowed(500 * time.Millisecond)}},
		{"Print", "MaxOutput", vitro.Config{MaxOutput: 25, Stdout: &printed}},
	} {
		t.Run(c.method, func(t *testing.T) {
			lib := hostile(t, c.config, 0)
			bounded, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			err := failure(lib.Call(bounded, "Hostile::"+c.method))
			if reached, ok := errors.AsType[*vitro.LimitError](err); !ok || reached.Limit != c.limit {
				t.Errorf("got %v, want the limit %s", err, c.limit)
			}
			wantCause(t, lib.Runtime().Err(), vitro.ErrClosed)
		})
	}
	equal(t, printed.String(), "0123456789012345678901234")
}

func TestAGuestThatStallsIsKilled(t *testing.T) {
	t.Parallel()
	lib := hostile(t, vitro.Config{}, 0)
	id := lib.Runtime().ProcessID()
	equal(t, syscall.Kill(id, syscall.SIGSTOP), nil)
	short, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	wantCause(t, failure(lib.Call(short, "Hostile::Call", []any{make([]byte, 8<<20)})), context.DeadlineExceeded)
	wantError(t, lib.Runtime().Err(), "went on after its context had ended")
	equal(t, lib.Runtime().Close(), nil)
	equal(t, syscall.Kill(id, 0), error(syscall.ESRCH))
}

// The pipe of its standard error then has a writer for as long as the host's socket is open.
func TestAGuestCannotLeaveItsHostWaitingForADescriptor(t *testing.T) {
	lib := hostile(t, vitro.Config{Dial: piped(tellDialed)}, 0)
	wantCause(t, failure(lib.Call(t.Context(), "Hostile::SendStandardError")), vitro.ErrFault)
	equal(t, lib.Runtime().Close(), nil)
}

const asHostVariable = "VITRO_TEST_HOST"

func TestAGuestDiesWithItsHost(t *testing.T) {
	if os.Getenv(asHostVariable) != "" {
		id := must(vitro.New(t.Context(), vitro.Config{Isolated: true})).ProcessID()
		// A guest that is stopped cannot notice that its socket has been closed.
		equal(t, syscall.Kill(id, syscall.SIGSTOP), nil)
		fmt.Println(id)
		time.Sleep(time.Minute)
	}
	host := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	host.Env = append(host.Environ(), asHostVariable+"=1")
	output := must(host.StdoutPipe())
	equal(t, host.Start(), nil)
	var id int
	must(fmt.Fscan(bufio.NewReader(output), &id))
	handle := must(unix.PidfdOpen(id, 0))
	defer unix.Close(handle) //nolint:errcheck // It is only watched.
	equal(t, host.Process.Kill(), nil)
	wantError(t, host.Wait(), "killed")
	ended, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		ended, err = unix.Poll([]unix.PollFd{{Fd: int32(handle), Events: unix.POLLIN}}, int(time.Minute.Milliseconds()))
	}
	equal(t, ended, 1)
}

type account struct{ Secret string }

func (*account) String() string { return "an account" }

type lockedAccount struct {
	account
	_ sync.Mutex
}

func TestAGuestHasOnlyWhatAValueWasPassedAs(t *testing.T) {
	lib := hostile(t, vitro.Config{}, 0)
	file := must(os.Create(filepath.Join(t.TempDir(), "file")))
	defer file.Close() //nolint:errcheck // Nothing is written.
	wantError(t, failure(lib.Call(t.Context(), "Hostile::UseAsFile", file)), "*os.File is only a stream")
	wantError(t, must(vitro.Func[func(io.Closer) error](lib, "Hostile::UseAsFile"))(file), "only the methods of io.Closer")
	equal(t, must(file.Stat()).Mode() == 0, false)

	own := &account{"secret"}
	wantError(t, failure(must(vitro.Func[func(fmt.Stringer) (string, error)](lib, "Hostile::UseAsAccount"))(own)), "no copy of it")
	equal(t, must(lib.Call(t.Context(), "Hostile::UseAsAccount", own)), any("secret"))
	wantError(t, failure(lib.Call(t.Context(), "Hostile::UseAsAccount", &lockedAccount{})), "no copy of it")
}

var scribbles = flag.Int("scribbles", 24, "how many guests overwrite themselves")

// residentRegions returns the start and size of what a process has written to, more or less. The mailboxes are listed many times.
func residentRegions(id int) (regions []int64) {
	const mailboxSize, busyPart = 68 << 10, 64
	var start, end, kilobytes int64
	var rights string
	for line := range strings.Lines(string(must(os.ReadFile(fmt.Sprint("/proc/", id, "/smaps"))))) {
		if n, _ := fmt.Sscanf(line, "Rss: %d", &kilobytes); n == 1 && kilobytes > 0 && strings.HasPrefix(rights, "rw") {
			regions = append(regions, start, min(end-start, 2*kilobytes<<10))
		} else if first, _, _ := strings.Cut(line, " "); strings.Contains(first, "-") && !strings.Contains(line, "[vsyscall]") {
			must(fmt.Sscanf(line, "%x-%x %s", &start, &end, &rights))
		}
		for box := start; strings.Contains(line, "vitro-shared") && box < end; box += mailboxSize {
			regions = append(regions, box, busyPart)
		}
	}
	return regions
}

func TestAGuestThatOverwritesItselfHarmsNoHost(t *testing.T) {
	endings := map[string]int{}
	round := func(seed int) {
		rt := must(vitro.New(t.Context(), vitro.Config{Isolated: true, MaxMemory: 32 << 20, Stdout: io.Discard}))
		defer func() { equal(t, rt.Close(), nil) }()
		lib := must(rt.Load(t.Context(), guest(t, "Hostile")))
		work := func() error {
			return failure(lib.Call(t.Context(), "Hostile::Work", func(text string) int { return len(text) }, strings.NewReader("text")))
		}
		equal(t, work(), nil)
		// Closing ends a stall sooner than a context would.
		stall := time.AfterFunc(slowed(time.Second), func() { _ = rt.Close() })
		defer stall.Stop()
		err := failure(lib.Call(t.Context(), "Hostile::Scribble", seed, residentRegions(rt.ProcessID())))
		err = errors.Join(err, work(), failure(lib.Call(t.Context(), "System.GC::Collect")), work())
		switch {
		case err == nil:
			endings["unharmed"]++
		case strings.Contains(err.Error(), "broke the protocol"):
			endings["protocol"]++
		case errors.Is(err, vitro.ErrFault):
			endings["fault"]++
		default:
			endings["other"]++
		}
	}
	liveHeap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	round(1)
	before := holdingsNow()
	heapBefore := liveHeap()
	for seed := range *scribbles {
		round(seed)
	}
	after := holdingsNow()
	t.Logf("%v; the host had %+v and %d bytes, and has %+v and %d", endings, before, heapBefore, after, liveHeap())
	hasGrown := after.mappings > before.mappings+32 || after.descriptors > before.descriptors+2 || after.goroutines > before.goroutines+8
	if hasGrown || liveHeap() > heapBefore+4<<20 || endings["fault"]+endings["protocol"] == 0 {
		t.Error("the host has grown, or no guest came to harm")
	}
}
