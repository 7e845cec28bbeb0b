package sandbox

import (
	"cmp"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The first stage runs on the first thread, as all initializers do, and so keeps the signal that kills it with its parent.
func init() {
	given, ok := ordersAs(setupName)
	if !ok {
		return
	}
	err := given.mapIDs()
	if err == nil {
		err = setUp(given.Policy)
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.Is(err, errNoNamespaces) {
		os.Exit(statusNoNamespaces)
	}
	os.Exit(statusFailed)
}

// ordersAs reports whether the process is some stage. One with more rights than its caller is none, since the caller chose its name.
func ordersAs(stage string) (given orders, ok bool) {
	if len(os.Args) != 2 || os.Args[0] != stage || os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid() {
		return given, false
	}
	err := json.Unmarshal([]byte(os.Args[1]), &given)
	return given, err == nil
}

// mapIDs gives the process the same ids in its namespace as outside.
func (o orders) mapIDs() error {
	if !o.uses(Namespaces) {
		return nil
	}
	write := func(name, text string) error { return os.WriteFile("/proc/self/"+name, []byte(text), 0) }
	same := func(id int) string { return fmt.Sprintf("%d %[1]d 1", id) }
	if err := cmp.Or(write("setgroups", "deny"), write("gid_map", same(o.Group)), write("uid_map", same(o.User))); err != nil {
		return fmt.Errorf("%w: %w", errNoNamespaces, err)
	}
	return nil
}

// setUp returns only if it fails.
func setUp(policy Policy) error {
	executable, err := unix.Open(ownExecutable, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("opening the executable: %w", err)
	}
	libraries, err := findLibraries()
	if err != nil {
		return fmt.Errorf("finding the program's libraries: %w", err)
	}
	rules, err := newRuleset(policy, libraries.files)
	if err != nil {
		return fmt.Errorf("making Landlock's rules: %w", err)
	}
	// The kernel then ends this process first when memory runs out.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	if policy.uses(Namespaces) {
		if err := changeRoot(policy, libraries.folders); err != nil {
			return err
		}
	}
	if err := errors.Join(setLimits(policy), dropPrivileges()); err != nil {
		return err
	}
	if policy.uses(Landlock) {
		if err := rules.enforce(); err != nil {
			return fmt.Errorf("enforcing Landlock's rules: %w", err)
		}
	}
	// The parent may have descriptors that it never marked.
	if err := unix.CloseRange(firstUnusedFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing descriptors: %w", err)
	}
	environment := []string{"GODEBUG=netdns=go", libraryPath + "=" + strings.Join(libraries.folders, ":")}
	return execute(executable, []string{confinedName, os.Args[1]}, environment)
}

const libraryPath = "LD_LIBRARY_PATH"

// libraries describes what an executable that is not static needs in order to start.
type libraries struct {
	// files may be read. folders must only be there, since the loader follows links in them.
	files, folders []string
}

func findLibraries() (found libraries, err error) {
	loader, err := loaderOf(ownExecutable)
	if err != nil || loader == "" {
		return found, err
	}
	found.folders = []string{filepath.Dir(loader)}
	if target, err := os.Readlink(loader); err == nil && filepath.IsAbs(target) {
		found.folders = append(found.folders, filepath.Dir(target))
	}
	own, _ := os.Readlink(ownExecutable) // Without it, its folder is merely visible too.
	mappings, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		_, rest, isFile := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if path := "/" + rest; isFile && path != own && strings.Contains(filepath.Base(path), ".so") {
			found.files = append(found.files, path)
			found.folders = append(found.folders, filepath.Dir(path))
		}
	}
	slices.Sort(found.folders)
	return libraries{slices.Compact(found.files), slices.Compact(found.folders)}, err
}

// loaderOf returns "" for a static executable.
func loaderOf(executable string) (string, error) {
	file, err := elf.Open(executable)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return unix.ByteSliceToString(path), err
		}
	}
	return "", nil
}

func setLimits(policy Policy) error {
	limits := map[int]uint64{
		unix.RLIMIT_CORE:       0,
		unix.RLIMIT_MEMLOCK:    0,
		unix.RLIMIT_SIGPENDING: 1 << 10,
		unix.RLIMIT_NOFILE:     uint64(policy.MaxOpenFiles),
	}
	if policy.MaxProcessorTime > 0 {
		limits[unix.RLIMIT_CPU] = uint64(policy.MaxProcessorTime/time.Second) + 2
	}
	// Outside a namespace this would count all of the user's threads.
	if policy.uses(Namespaces) {
		limits[unix.RLIMIT_NPROC] = uint64(policy.MaxThreads)
	}
	for resource, most := range limits {
		var limit unix.Rlimit
		err := unix.Getrlimit(resource, &limit)
		if err == nil {
			most = min(most, limit.Max)
			err = unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most})
		}
		if err != nil {
			return fmt.Errorf("limiting resource %d: %w", resource, err)
		}
	}
	return nil
}

// dropPrivileges lasts beyond an exec, also for root, since no_new_privs keeps that from adding capabilities.
func dropPrivileges() error {
	var none [2]unix.CapUserData
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if err == nil {
		err = unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
	}
	if err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	return nil
}

// execute starts an executable that no path may lead to any more.
func execute(fd int, args, environment []string) error {
	argv, argsErr := syscall.SlicePtrFromStrings(args)
	envp, environmentErr := syscall.SlicePtrFromStrings(environment)
	if err := errors.Join(argsErr, environmentErr); err != nil {
		return err
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_EXECVEAT, uintptr(fd), uintptr(unsafe.Pointer(new(byte))),
		uintptr(unsafe.Pointer(&argv[0])), uintptr(unsafe.Pointer(&envp[0])), unix.AT_EMPTY_PATH, 0)
	return fmt.Errorf("starting the executable again: %w", errno)
}

// Enter returns nil unless the process is one that [Start] has made. It completes the confinement, and returns the means to talk to the
// parent. It must come before anything that is not trusted is read, and ends the process if it fails.
func Enter() (socket *Socket, shared []byte) {
	given, ok := ordersAs(confinedName)
	if !ok {
		return nil, nil
	}
	socket, shared, err := enter(given.Policy)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(statusFailed)
	}
	return socket, shared
}

func enter(policy Policy) (socket *Socket, shared []byte, err error) {
	shared, err = MapShared(os.NewFile(sharedFD, "shared"))
	if err == nil {
		socket, err = newSocket(socketFD, true)
	}
	// The kernel has forgotten this if the executable has capabilities of its own.
	if err == nil {
		err = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
	}
	if err == nil && policy.uses(Seccomp) {
		err = enforceFilter(policy)
	}
	if err == nil {
		_, err = socket.Write([]byte{0})
	}
	return socket, shared, err
}
