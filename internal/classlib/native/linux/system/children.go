package system

import (
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Children are the processes that a runtime has started. Each is waited for by its id, since the process may have others.
type Children struct {
	descriptors *Descriptors

	mu      sync.Mutex
	running map[int32]*os.Process
	// exited holds the statuses that the class library has not fetched, and exits a token for each batch of them.
	exited  map[int32]int32
	exits   chan struct{}
	waiters sync.WaitGroup
	// starting is held for reading until a new child is listed, so that it is not taken for an orphan.
	starting sync.RWMutex
}

func newChildren(descriptors *Descriptors) *Children {
	return &Children{descriptors: descriptors, running: map[int32]*os.Process{}, exited: map[int32]int32{}, exits: make(chan struct{}, 1)}
}

func (ch *Children) functions() table {
	return table{
		"ForkAndExecProcess": binding.Func16(ch.spawn),
		"Kill":               binding.Func2(ch.kill),
		"WaitIdAnyExitedNoHangNoWait": binding.Func0(func(call) int32 {
			ch.mu.Lock()
			defer ch.mu.Unlock()
			for pid := range ch.exited {
				return pid
			}
			return 0
		}),
		"WaitPidExitedNoHang": binding.Func2(ch.reap),
		// It is for a SIGCHLD handler that delays the terminal's set-up, and ours never does.
		"SetDelayedSigChildConsoleConfigurationHandler": binding.Proc1(func(call, mem.Addr) {}),
	}
}

// OnProcess acts on a process, or sets errno. A confined runtime may act on its own children only.
func (ch *Children) OnProcess(c call, pid int32, act func() error) int32 {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if _, isGone := ch.exited[pid]; isGone {
		return c.Fail(unix.ESRCH)
	}
	if c.Process.IsConfined() && ch.running[pid] == nil {
		return c.Fail(unix.EPERM)
	}
	return c.Fail(act())
}

func (ch *Children) kill(c call, pid, signal int32) int32 {
	if !slices.Contains([]unix.Signal{0, unix.SIGKILL, unix.SIGSTOP}, unix.Signal(signal)) {
		return c.Fail(unix.EINVAL)
	}
	return ch.OnProcess(c, pid, func() error { return unix.Kill(int(pid), unix.Signal(signal)) })
}

func (ch *Children) reap(c call, pid int32, status mem.Ptr[int32]) int32 {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if code, isExited := ch.exited[pid]; isExited {
		delete(ch.exited, pid)
		status.Set(code)
		return pid
	}
	if ch.running[pid] == nil {
		return c.Fail(unix.ECHILD)
	}
	return 0
}

func (ch *Children) start(command *exec.Cmd) error {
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
func inheritsOrphans(c call) bool { return !c.Process.IsConfined() && os.Getpid() == 1 }

// reapOrphans stops at a child that has a waiter, whose report brings it back here.
func (ch *Children) reapOrphans() {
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

func (ch *Children) killAll() {
	ch.mu.Lock()
	for _, child := range ch.running {
		_ = child.Kill() // It may have just ended.
	}
	ch.mu.Unlock()
	ch.waiters.Wait()
}
