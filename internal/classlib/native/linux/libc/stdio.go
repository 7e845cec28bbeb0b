package libc

import (
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// stdio holds the open streams. A FILE pointer is a handle.
//
// Output is buffered as GNU's library does it, so that it mixes with the console's in the same
// order. That of a confined runtime is not, since such a runtime has no exit at which to write the rest.
type stdio struct {
	streams *system.Streams

	all platform.Handles[*stream]
	// isAbandoned says that the program ended in a way that writes nothing more.
	isAbandoned atomic.Bool

	once     sync.Once
	standard [len(streamNames)]int
	mu       sync.Mutex
	open     map[*stream]bool
}

var streamNames = [...]string{"stdin", "stdout", "stderr"}

const standardInput, standardOutput, standardError = 0, 1, 2

// newStream takes the flags of open.
func (std *stdio) newStream(c call, fd, flags int) *stream {
	access := flags & unix.O_ACCMODE
	s := &stream{transport: std.streams, turn: make(chan struct{}, 1), fd: fd}
	s.refusesReads = access == unix.O_WRONLY
	s.refusesWrites = access == unix.O_RDONLY
	vm.Signal(s.turn)
	if c.process.IsConfined() || fd == standardError {
		s.buffering = unbuffered
	} else if checkTerminal(fd) == nil {
		s.buffering = byLine
	}
	return s
}

func (std *stdio) addStream(s *stream) int {
	std.mu.Lock()
	defer std.mu.Unlock()
	if std.open == nil {
		std.open = map[*stream]bool{}
	}
	std.open[s] = true
	return int(std.all.Add(s))
}

func (std *stdio) list() []*stream {
	std.mu.Lock()
	defer std.mu.Unlock()
	return slices.Collect(maps.Keys(std.open))
}

func (std *stdio) standardStream(c call, fd int) int {
	std.once.Do(func() {
		for each := range std.standard {
			access := unix.O_WRONLY
			if each == standardInput {
				access = unix.O_RDONLY
			}
			std.standard[each] = std.addStream(std.newStream(c, each, access))
		}
	})
	return std.standard[fd]
}

func (std *stdio) streamVariable(c call, fd int) mem.Addr {
	return c.static.get(staticKey{export: streamNames[fd]}, func() mem.Addr {
		variable := c.thread.Runtime.LoaderHeap.Alloc(mem.WordSize)
		mem.Store(variable, std.standardStream(c, fd))
		return variable
	})
}

// flushAtEnd needs no managed thread, and waits for none.
func (std *stdio) flushAtEnd() {
	for _, s := range std.list() {
		select {
		case <-s.turn:
			for len(s.unwritten) > 0 && !std.isAbandoned.Load() {
				n, err := unix.Write(s.fd, s.unwritten)
				if err != nil {
					break // There is nobody left to tell.
				}
				s.unwritten = s.unwritten[n:]
			}
		default: // A thread was stopped in it.
		}
	}
}

func (std *stdio) flushAll(c call) (result int) {
	for _, s := range std.list() {
		result |= s.locked(c, func(s *stream) int { return s.flush(c) })
	}
	return result
}

// using runs a function on the stream of a handle. If there is none it returns a failure.
func (std *stdio) using(c call, handle, failure int, do func(*stream) int) int {
	if s := std.all.Get(platform.Handle(handle)); s != nil {
		return s.locked(c, do)
	}
	c.fail(unix.EBADF)
	return failure
}

func (std *stdio) functions() table {
	// onStream is a function whose first argument is the stream.
	onStream := func(do func(call, *stream) int) function {
		return func(c call) int { return std.using(c, c.long(0), endOfFile, func(s *stream) int { return do(c, s) }) }
	}
	seek := onStream(func(c call, s *stream) int {
		s.isAtEnd = false
		return min(s.seek(c, c.long(1), c.int(2)), 0)
	})
	tell := onStream(func(c call, s *stream) int {
		if len(s.unwritten) > 0 {
			return s.seek(c, 0, io.SeekCurrent) // In a file that is appended to, only writing tells where it goes.
		}
		position, err := unix.Seek(c.descriptors.Number(system.Descriptor(s.fd)), 0, io.SeekCurrent)
		return c.result(int(position)-len(s.unread), err)
	})
	return table{
		"fopen":  std.openStream,
		"fdopen": std.wrapDescriptor,
		"fclose": std.closeStream,
		"fflush": func(c call) int {
			if c.pointer(0) == 0 {
				return std.flushAll(c)
			}
			return std.using(c, c.long(0), endOfFile, func(s *stream) int {
				if len(s.unread) > 0 {
					s.seek(c, 0, io.SeekCurrent) // A pipe cannot take back what was read ahead, and the stream keeps it.
				}
				return s.flush(c)
			})
		},
		"setvbuf": onStream(func(c call, s *stream) int {
			if c.mode(2) > uint32(unbuffered) {
				return endOfFile
			}
			if !c.process.IsConfined() {
				s.buffering = buffering(c.int(2))
			}
			return s.flush(c)
		}),
		"fileno": onStream(func(_ call, s *stream) int { return s.fd }),
		"feof":   onStream(func(_ call, s *stream) int { return fromBool(s.isAtEnd) }),
		"ferror": onStream(func(_ call, s *stream) int { return fromBool(s.isFailed) }),
		"clearerr": onStream(func(_ call, s *stream) int {
			s.isAtEnd, s.isFailed = false, false
			return 0
		}),
		"fseek": seek, "fseeko": seek, "ftell": tell, "ftello": tell,
		"rewind": onStream(func(c call, s *stream) int {
			s.isAtEnd, s.isFailed = false, false
			return s.seek(c, 0, io.SeekStart)
		}),
	}
}

// flagsOf turns a mode of fopen into the flags of open.
func flagsOf(mode string) (flags int, ok bool) {
	switch {
	case strings.HasPrefix(mode, "r"):
		flags = unix.O_RDONLY
	case strings.HasPrefix(mode, "w"):
		flags = unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC
	case strings.HasPrefix(mode, "a"):
		flags = unix.O_WRONLY | unix.O_CREAT | unix.O_APPEND
	default:
		return 0, false
	}
	if strings.Contains(mode, "+") {
		flags = flags&^unix.O_WRONLY | unix.O_RDWR
	}
	if strings.Contains(mode, "x") {
		flags |= unix.O_EXCL
	}
	if strings.Contains(mode, "e") {
		flags |= unix.O_CLOEXEC
	}
	return flags, true
}

func (std *stdio) wrapDescriptor(c call) int {
	flags, ok := flagsOf(c.text(1))
	if !ok {
		return c.null(unix.EINVAL)
	}
	// The standard streams of a confined runtime are not the system's.
	if !c.process.IsConfined() || c.mode(0) > standardError {
		has, err := unix.FcntlInt(uintptr(c.fd(0)), unix.F_GETFL, 0)
		if access := has & unix.O_ACCMODE; err == nil && access != unix.O_RDWR && access != flags&unix.O_ACCMODE {
			err = unix.EINVAL
		} else if err == nil && flags&^has&unix.O_APPEND != 0 {
			_, err = unix.FcntlInt(uintptr(c.fd(0)), unix.F_SETFL, has|unix.O_APPEND)
		}
		if err != nil {
			return c.null(err)
		}
	}
	return std.addStream(std.newStream(c, c.int(0), flags))
}

func (std *stdio) openStream(c call) int {
	flags, ok := flagsOf(c.text(1))
	if !ok {
		return c.null(unix.EINVAL)
	}
	fd := openArgument(c, flags, 0o666)
	if fd < 0 {
		return 0
	}
	if flags&(unix.O_APPEND|unix.O_RDWR) == unix.O_APPEND {
		_, _ = unix.Seek(fd, 0, io.SeekEnd) // A pipe has no position.
	}
	return std.addStream(std.newStream(c, fd, flags))
}

func (std *stdio) closeStream(c call) int {
	return std.using(c, c.long(0), endOfFile, func(s *stream) int {
		std.all.Take(platform.Handle(c.long(0)))
		std.mu.Lock()
		delete(std.open, s)
		std.mu.Unlock()
		flushed := s.flush(c)
		closed := closeFile(c, s.fd)
		return min(flushed, closed)
	})
}

// childOf returns the process at the other end of a stream that popen made, or nil.
func (std *stdio) childOf(handle int) *exec.Cmd {
	if s := std.all.Get(platform.Handle(handle)); s != nil {
		return s.child
	}
	return nil
}
