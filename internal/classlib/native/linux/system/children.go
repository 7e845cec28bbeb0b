package system

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// children are waited for one by one, since the process may have others that are not this runtime's.
type children struct {
	mu      sync.Mutex
	running map[int32]*os.Process
	// exited holds the statuses that the class library has not fetched, and exits a token for each batch of them.
	exited  map[int32]int32
	exits   chan struct{}
	waiters sync.WaitGroup
	// starting is held for reading until a new child is listed, so that it is not taken for an orphan.
	starting sync.RWMutex
}

func childFunctions() table {
	return table{
		"ForkAndExecProcess": binding.Func16(call.spawn),
		"Kill":               binding.Func2(call.kill),
		"WaitIdAnyExitedNoHangNoWait": binding.Func0(func(c call) int32 {
			c.children.mu.Lock()
			defer c.children.mu.Unlock()
			for pid := range c.children.exited {
				return pid
			}
			return 0
		}),
		"WaitPidExitedNoHang": binding.Func2(call.reap),
		// It is for a SIGCHLD handler that delays the terminal's set-up, and ours never does.
		"SetDelayedSigChildConsoleConfigurationHandler": binding.Proc1(func(call, mem.Addr) {}),

		"GetPriority": binding.Func2(func(c call, which, who int32) int32 {
			const kernelBias = 20
			priority, err := unix.Getpriority(int(which), int(who))
			c.Thread.Context.Errno = 0
			return kernelBias - int32(priority) | c.Fail(err)
		}),
		"SetPriority": binding.Func3(func(c call, which, who, nice int32) int32 {
			return c.onProcess(who, func() error { return unix.Setpriority(int(which), int(who), int(nice)) })
		}),
		"SchedGetAffinity": binding.Func2(func(c call, pid int32, mask mem.Addr) int32 {
			// The system refuses a set that has no room for all of its processors, of which the class library wants the first 64.
			var set unix.CPUSet
			err := unix.SchedGetaffinity(int(pid), &set)
			mask.SetWord(mem.Addr(set[0]))
			return c.Fail(err)
		}),
		"SchedSetAffinity": binding.Func2(func(c call, pid int32, mask mem.Addr) int32 {
			return c.onProcess(pid, func() error {
				return errnoOf(unix.RawSyscall(unix.SYS_SCHED_SETAFFINITY, uintptr(pid), mem.WordSize, uintptr(mask)))
			})
		}),
	}
}

// onProcess lets a confined runtime act on its own children only.
func (c call) onProcess(pid int32, act func() error) int32 {
	c.children.mu.Lock()
	defer c.children.mu.Unlock()
	if _, isGone := c.children.exited[pid]; isGone {
		return c.Fail(unix.ESRCH)
	}
	if c.Process.IsConfined() && c.children.running[pid] == nil {
		return c.Fail(unix.EPERM)
	}
	return c.Fail(act())
}

func (c call) kill(pid, signal int32) int32 {
	if !slices.Contains([]unix.Signal{0, unix.SIGKILL, unix.SIGSTOP}, unix.Signal(signal)) {
		return c.Fail(unix.EINVAL)
	}
	return c.onProcess(pid, func() error { return unix.Kill(int(pid), unix.Signal(signal)) })
}

func (c call) reap(pid int32, status mem.Ptr[int32]) int32 {
	c.children.mu.Lock()
	defer c.children.mu.Unlock()
	if code, isExited := c.children.exited[pid]; isExited {
		delete(c.children.exited, pid)
		status.Set(code)
		return pid
	}
	if c.children.running[pid] == nil {
		return c.Fail(unix.ECHILD)
	}
	return 0
}

// textsAt reads a C array of strings that ends with null.
func textsAt(array mem.Addr) []string {
	all := []string{}
	for ; array.Word() != 0; array += mem.WordSize {
		all = append(all, array.Word().CString())
	}
	return all
}

func (c call) spawn(path text, args, environment mem.Addr, dir text, pipesIn, pipesOut, pipesErr, hasUser int32, uid, gid uint32,
	groups mem.Ptr[uint32], groupCount int32, pid, in, out, errOut mem.Ptr[int32]) int32 {
	hasNull := path == 0 || args == 0 || environment == 0 || slices.Contains([]mem.Ptr[int32]{pid, in, out, errOut}, 0)
	if hasNull || (pipesIn|pipesOut|pipesErr|hasUser)&^1 != 0 || groupCount < 0 || groupCount > 0 && groups == 0 {
		return c.Fail(unix.EINVAL)
	}
	command, err := c.command(path.String(), dir.String())
	command.Args, command.Env = textsAt(args), textsAt(environment)
	if hasUser != 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: credentialOf(uid, gid, groups.Slice(groupCount))}
	}
	ends := [...]mem.Ptr[int32]{in, out, errOut}
	connect := [...]func(*os.File){func(f *os.File) { command.Stdin = f }, func(f *os.File) { command.Stdout = f }, func(f *os.File) { command.Stderr = f }}
	for stream, isPiped := range [...]int32{pipesIn, pipesOut, pipesErr} {
		var pipe [2]int
		ends[stream].Set(-1)
		if isPiped == 0 || err != nil {
			continue
		}
		err = unix.Pipe2(pipe[:], unix.O_CLOEXEC)
		if err == nil {
			child := os.NewFile(uintptr(pipe[min(stream, 1)]), "pipe")
			defer child.Close() //nolint:errcheck // Nothing is written through it.
			connect[stream](child)
			var parent int
			parent, err = c.own(pipe[1-min(stream, 1)], nil)
			ends[stream].Set(int32(parent))
		}
	}
	pid.Set(-1)
	if err == nil {
		c.Thread.Block(func() { err = c.children.start(command) })
	}
	if err == nil {
		pid.Set(int32(command.Process.Pid))
		return 0
	}
	for _, end := range ends {
		_ = c.close(descriptor{int(end.Get())}) // Those that were never made fail.
	}
	return c.Fail(err)
}

// credentialOf lets a user who may not set groups keep those that it has, if they give no more rights than were asked for.
func credentialOf(uid, gid uint32, groups []uint32) *syscall.Credential {
	own, err := os.Getgroups()
	hasOther := err != nil || slices.ContainsFunc(own, func(group int) bool { return !slices.Contains(groups, uint32(group)) })
	return &syscall.Credential{Uid: uid, Gid: gid, Groups: groups, NoSetGroups: os.Geteuid() != 0 && !hasOther}
}

// command returns one with the runtime's streams, and the system's names for its program and folder.
func (c call) command(program, dir string) (command *exec.Cmd, err error) {
	command = &exec.Cmd{Path: program, Dir: dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	switch {
	case !c.Process.HasProcesses():
		return command, unix.EPERM
	case !c.Process.IsConfined():
		return command, nil
	}
	// A reader could not be taken back from a child that has ended, and a grandchild may hold the output for ever.
	grants := c.Process.Grants
	command.Stdin = nil
	command.Stdout = grants.Stdout
	command.Stderr = grants.Stderr
	command.WaitDelay = time.Second
	if file, ok := grants.Stdin.(*os.File); ok {
		command.Stdin = file
	}
	command.Path, err = c.Process.Files.SystemPath(program)
	if err == nil {
		command.Dir, err = c.Process.Files.SystemPath(cmp.Or(dir, "."))
	}
	return command, err
}

func (ch *children) start(command *exec.Cmd) error {
	ch.starting.RLock()
	defer ch.starting.RUnlock()
	if err := command.Start(); err != nil {
		return err
	}
	pid := int32(command.Process.Pid)
	ch.mu.Lock()
	defer ch.mu.Unlock()
	ch.running[pid] = command.Process
	ch.waiters.Go(func() {
		_ = command.Wait() // The status says it all.
		code := int32(command.ProcessState.ExitCode())
		if command.ProcessState != nil && code < 0 {
			code = int32(vm.KilledBy(command.ProcessState.Sys().(syscall.WaitStatus).Signal()).Status)
		}
		ch.mu.Lock()
		defer ch.mu.Unlock()
		delete(ch.running, pid)
		ch.exited[pid] = code
		vm.Signal(ch.exits)
	})
	return nil
}

// inheritsOrphans reports whether the process is the first of a container, whose orphans nobody else would wait for.
func (c call) inheritsOrphans() bool { return !c.Process.IsConfined() && os.Getpid() == 1 }

// reapOrphans stops at a child that has a waiter, whose report brings it back here.
func (ch *children) reapOrphans() {
	ch.starting.Lock()
	defer ch.starting.Unlock()
	for {
		var info unix.Siginfo
		if unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != nil {
			return
		}
		pid := (*childSignal)(unsafe.Pointer(&info)).pid
		ch.mu.Lock()
		hasWaiter := ch.running[pid] != nil
		ch.mu.Unlock()
		if pid == 0 || hasWaiter {
			return
		}
		_, _ = unix.Wait4(int(pid), nil, unix.WNOHANG, nil) // If it has gone, so much the better.
	}
}

// A childSignal is the start of the siginfo_t of SIGCHLD.
type childSignal struct {
	_   [4]int32
	pid int32
}

func (ch *children) killAll() {
	ch.mu.Lock()
	for _, child := range ch.running {
		_ = child.Kill() // It may have just ended.
	}
	ch.mu.Unlock()
	ch.waiters.Wait()
}
