package linux

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ProcessorTime returns how long the process has run on processors, in its own code and in the kernel.
func ProcessorTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // It fails only for a bad address.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// SessionID returns the id of the process's session.
func SessionID() int {
	session, _ := unix.Getsid(0) // It fails only for another process.
	return session
}

// ReadExecutable reads the running program's file, even if that has since been replaced or removed.
func ReadExecutable() ([]byte, error) { return os.ReadFile("/proc/self/exe") }

// DependentSession returns the attributes of a child that leads a new session, and is killed when its parent dies.
func DependentSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// SocketPair returns the two ends of a connection. A child inherits neither, unless it is given one.
func SocketPair() (first, second *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

// ReadInputFrom makes a file the process's standard input.
func ReadInputFrom(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return unix.Dup3(int(file.Fd()), 0, 0)
}

// OwnProcessFolder is where the system describes the process.
const OwnProcessFolder = "/proc/self"

// IsOwnExecutableLink reports whether a path is the link to the process's executable.
func IsOwnExecutableLink(path string) bool { return isOwnProcessFile(path, "/exe") }

// IsOwnMappingList reports whether a path is the list of what the process has mapped.
func IsOwnMappingList(path string) bool { return isOwnProcessFile(path, "/maps") }

func isOwnProcessFile(path, name string) bool {
	folder, hasName := strings.CutSuffix(path, name)
	return hasName && (folder == OwnProcessFolder || folder == "/proc/"+strconv.Itoa(os.Getpid()))
}
