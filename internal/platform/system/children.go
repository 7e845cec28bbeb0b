package system

import (
	"errors"
	"syscall"
	"unsafe"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/unix"
)

func childFunctions() table {
	return table{
		"ForkAndExecProcess": binding.Func16(call.spawn),
		"Kill":               binding.Func2(func(c call, pid, signal int32) int32 { return c.Fail(unix.Kill(int(pid), unix.Signal(signal))) }),
		"WaitIdAnyExitedNoHangNoWait": binding.Func0(func(c call) int32 {
			var info unix.Siginfo
			if err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil); !errors.Is(err, unix.ECHILD) && c.Fail(err) != 0 {
				return -1
			}
			const pidIndex = 4
			return (*[pidIndex + 1]int32)(unsafe.Pointer(&info))[pidIndex]
		}),
		"WaitPidExitedNoHang": binding.Func2(func(c call, pid int32, code mem.Ptr[int32]) int32 {
			var status unix.WaitStatus
			exited := c.Count(func() (int, error) { return unix.Wait4(int(pid), &status, unix.WNOHANG, nil) })
			if code.Set(int32(status.ExitStatus())); status.Signaled() {
				code.Set(killedBy + int32(status.Signal()))
			}
			return int32(exited)
		}),
		// It is for a SIGCHLD handler that delays the terminal's set-up, and ours never does.
		"SetDelayedSigChildConsoleConfigurationHandler": binding.Proc1(func(call, mem.Addr) {}),

		"GetPriority": binding.Func2(func(c call, which, who int32) int32 {
			const kernelBias = 20
			priority, err := unix.Getpriority(int(which), int(who))
			c.Context.Errno = 0
			return kernelBias - int32(priority) | c.Fail(err)
		}),
		"SetPriority": binding.Func3(func(c call, which, who, nice int32) int32 {
			return c.Fail(unix.Setpriority(int(which), int(who), int(nice)))
		}),
		"SchedGetAffinity": affinity(unix.SYS_SCHED_GETAFFINITY),
		"SchedSetAffinity": affinity(unix.SYS_SCHED_SETAFFINITY),

		"Pipe": binding.Func2(func(c call, ends mem.Ptr[int32], flags int32) int32 {
			return c.Fail(errnoOf(unix.RawSyscall(unix.SYS_PIPE2, uintptr(ends), uintptr(translate(flags, openFlags)), 0)))
		}),
		"FcntlCanGetSetPipeSz": binding.Func0(func(call) int32 { return 1 }),
		"FcntlGetPipeSz":       binding.Func1(func(c call, fd descriptor) int32 { return c.control(fd, unix.F_GETPIPE_SZ, 0) }),
		"FcntlSetPipeSz":       binding.Func2(func(c call, fd descriptor, size int32) int32 { return c.control(fd, unix.F_SETPIPE_SZ, int(size)) }),
		"FcntlGetFD":           binding.Func1(func(c call, fd descriptor) int32 { return c.control(fd, unix.F_GETFD, 0) }),
		"FcntlSetFD": binding.Func2(func(c call, fd descriptor, flags int32) int32 {
			return c.control(fd, unix.F_SETFD, int(boolean(flags != 0)))
		}),
		"FcntlSetIsNonBlocking": binding.Func2(func(c call, fd descriptor, is int32) int32 { return c.Fail(unix.SetNonblock(int(fd), is != 0)) }),
		"FcntlGetIsNonBlocking": binding.Func2(func(c call, fd descriptor, result mem.Ptr[int32]) int32 {
			flags := c.control(fd, unix.F_GETFL, 0)
			result.Set(boolean(flags&unix.O_NONBLOCK != 0))
			return min(flags, 0)
		}),
	}
}

// killedBy plus a signal's number is the status of a process that it ended.
const killedBy = 128

func affinity(systemCall uintptr) binding.Function[call] {
	return binding.Func2(func(c call, pid int32, mask mem.Addr) int32 {
		return c.Fail(errnoOf(unix.RawSyscall(systemCall, uintptr(pid), mem.WordSize, uintptr(mask))))
	})
}

// textsAt reads a C array of strings that ends with null.
func textsAt(array mem.Addr) (all []string) {
	for ; array.Word() != 0; array += mem.WordSize {
		all = append(all, array.Word().CString())
	}
	return all
}

func (c call) spawn(path text, args, environment mem.Addr, dir text, pipesIn, pipesOut, pipesErr, hasUser int32, uid, gid uint32,
	groups mem.Ptr[uint32], groupCount int32, pid, in, out, errOut mem.Ptr[int32]) int32 {
	attributes := &syscall.ProcAttr{Dir: dir.String(), Env: textsAt(environment), Files: []uintptr{0, 1, 2}}
	if hasUser != 0 {
		attributes.Sys = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: gid, Groups: groups.Slice(groupCount)}}
	}
	var err error
	var childEnds, parentEnds []int
	for stream, end := range [...]mem.Ptr[int32]{in, out, errOut} {
		var pipe [2]int
		if end.Set(-1); [...]int32{pipesIn, pipesOut, pipesErr}[stream] == 0 || err != nil {
			continue
		}
		if err = unix.Pipe2(pipe[:], unix.O_CLOEXEC); err == nil {
			child, parent := pipe[min(stream, 1)], pipe[1-min(stream, 1)]
			attributes.Files[stream], childEnds, parentEnds = uintptr(child), append(childEnds, child), append(parentEnds, parent)
			end.Set(int32(parent))
		}
	}
	child := -1
	if err == nil {
		c.Block(func() { child, err = syscall.ForkExec(path.String(), textsAt(args), attributes) })
	}
	if pid.Set(int32(child)); err != nil {
		childEnds = append(childEnds, parentEnds...)
	}
	for _, fd := range childEnds {
		_ = unix.Close(fd) // Nothing was written through it.
	}
	return c.Fail(err)
}
