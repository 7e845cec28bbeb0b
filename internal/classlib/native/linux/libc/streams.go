package libc

import (
	"bytes"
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

// A FILE pointer is a handle. Output is buffered as GNU's library does it, so that it mixes with the console's in the same
// order. That of a confined runtime is not, since such a runtime has no exit at which to write the rest.
type streams struct {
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

// The modes of setvbuf.
type buffering int

const (
	byBlock buffering = iota
	byLine
	unbuffered
)

const (
	blockSize = 4 << 10
	endOfFile = -1
)

type stream struct {
	// turn holds a token while no thread uses the stream. Unlike a mutex, waiting for it does not hold up the collector.
	turn              chan struct{}
	fd                int
	buffering         buffering
	unread, unwritten []byte
	isAtEnd, isFailed bool
	// refusesReads and refusesWrites follow the mode that it was opened in.
	refusesReads, refusesWrites bool
	// child is the process at the other end, for popen.
	child *exec.Cmd
}

// newStream takes the flags of open.
func (c call) newStream(fd, flags int) *stream {
	access := flags & unix.O_ACCMODE
	s := &stream{turn: make(chan struct{}, 1), fd: fd, refusesReads: access == unix.O_WRONLY, refusesWrites: access == unix.O_RDONLY}
	vm.Signal(s.turn)
	if c.Process.IsConfined() || fd == standardError {
		s.buffering = unbuffered
	} else if checkTerminal(fd) == nil {
		s.buffering = byLine
	}
	return s
}

func (c call) addStream(s *stream) int {
	c.streams.mu.Lock()
	defer c.streams.mu.Unlock()
	if c.streams.open == nil {
		c.streams.open = map[*stream]bool{}
	}
	c.streams.open[s] = true
	return int(c.streams.all.Add(s))
}

func (ss *streams) list() []*stream {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return slices.Collect(maps.Keys(ss.open))
}

func (c call) standardStream(fd int) int {
	c.streams.once.Do(func() {
		for each := range c.streams.standard {
			c.streams.standard[each] = c.addStream(c.newStream(each, unix.O_WRONLY*fromBool(each != standardInput)))
		}
	})
	return c.streams.standard[fd]
}

func (c call) streamVariable(fd int) mem.Addr {
	return c.keep(lastingKey{export: streamNames[fd]}, func() mem.Addr {
		variable := c.Thread.Runtime.LoaderHeap.Alloc(mem.WordSize)
		mem.Store(variable, c.standardStream(fd))
		return variable
	})
}

// Flush writes what the streams of a program that has ended still hold.
func (l *Library) Flush() {
	for _, s := range l.streams.list() {
		select {
		case <-s.turn:
			for len(s.unwritten) > 0 && !l.streams.isAbandoned.Load() {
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

func (c call) flushAll() (result int) {
	for _, s := range c.streams.list() {
		result |= c.holding(s, func(s *stream) int { return s.flush(c) })
	}
	return result
}

func (c call) holding(s *stream, do func(*stream) int) int {
	c.Thread.Waits.Await(s.turn, vm.Forever, vm.Uninterruptible)
	defer vm.Signal(s.turn)
	return do(s)
}

// using runs a function on the stream of a handle. If there is none it returns a failure.
func (c call) using(handle, failure int, do func(*stream) int) int {
	if s := c.streams.all.Get(platform.Handle(handle)); s != nil {
		return c.holding(s, do)
	}
	c.Fail(unix.EBADF)
	return failure
}

// transfer moves a block at most through the thread's own memory, since the system library takes addresses.
func (c call) transfer(use func(block mem.Addr)) {
	scope := c.Thread.Scope()
	use(c.Thread.Stack.Scratch(blockSize))
	c.Thread.Release(scope)
}

// drain writes the first bytes of what is buffered.
func (s *stream) drain(c call, count int) (result int) {
	c.transfer(func(block mem.Addr) {
		for count > 0 {
			n := c.shared().Write(s.fd, block, uint(copy(block.Bytes(blockSize), s.unwritten[:count])))
			if n < 0 {
				s.unwritten = nil
				s.isFailed = true
				result = endOfFile
				return
			}
			s.unwritten, count = s.unwritten[n:], count-n
		}
	})
	return result
}

func (s *stream) flush(c call) int { return s.drain(c, len(s.unwritten)) }

// write returns the number of bytes, or endOfFile.
func (s *stream) write(c call, data []byte) int {
	if s.refusesWrites {
		s.isFailed = true
		return c.fail(unix.EBADF)
	} else if len(s.unread) > 0 {
		s.seek(c, 0, io.SeekCurrent)
	}
	s.unwritten = append(s.unwritten, data...)
	ready := max(len(s.unwritten)-1, 0) / blockSize * blockSize
	switch s.buffering {
	case byLine:
		ready = max(ready, bytes.LastIndexByte(s.unwritten, '\n')+1)
	case unbuffered:
		ready = len(s.unwritten)
	}
	if ready > 0 && s.drain(c, ready) != 0 {
		return endOfFile
	}
	return len(data)
}

// fill reports whether there is something to read.
func (s *stream) fill(c call) bool {
	if s.refusesReads {
		s.isFailed = true
		c.Fail(unix.EBADF)
	} else if len(s.unread) == 0 && !s.isAtEnd && s.flush(c) == 0 {
		c.transfer(func(block mem.Addr) {
			n := c.shared().Read(s.fd, block, blockSize)
			s.unread = slices.Clone(block.Bytes(max(n, 0)))
			s.isAtEnd = n == 0
			s.isFailed = s.isFailed || n < 0
		})
	}
	return len(s.unread) > 0
}

// read returns so many bytes, or fewer at the end or, if asked, after a line.
func (s *stream) read(c call, count int, stopsAtLine bool) (data []byte) {
	for len(data) < count && (!stopsAtLine || !bytes.HasSuffix(data, []byte("\n"))) && s.fill(c) {
		n := min(count-len(data), len(s.unread))
		if line := bytes.IndexByte(s.unread[:n], '\n'); stopsAtLine && line >= 0 {
			n = line + 1
		}
		data = append(data, s.unread[:n]...)
		s.unread = s.unread[n:]
	}
	return data
}

// seek returns the new position.
func (s *stream) seek(c call, offset, whence int) int {
	if s.flush(c) != 0 {
		return -1
	}
	if whence == io.SeekCurrent {
		offset -= len(s.unread)
	}
	position, err := unix.Seek(c.shared().Descriptor(s.fd), int64(offset), whence)
	if err != nil {
		return c.fail(err)
	}
	s.unread = nil
	return int(position)
}

func (c call) print(handle int, text string) int {
	return c.using(handle, endOfFile, func(s *stream) int { return s.write(c, []byte(text)) })
}

// writeAll writes to a descriptor that has no stream.
func (c call) writeAll(fd int, text string) int {
	return (&stream{fd: fd, buffering: unbuffered}).write(c, []byte(text))
}

func (c call) putByte(handle int) int {
	if c.print(handle, string([]byte{byte(c.int(0))})) < 0 {
		return endOfFile
	}
	return int(byte(c.int(0)))
}

func (c call) getByte(handle int) int {
	return c.using(handle, endOfFile, func(s *stream) int {
		if data := s.read(c, 1, false); len(data) > 0 {
			return int(data[0])
		}
		return endOfFile
	})
}

func streamFunctions() table {
	// onStream is a function whose first argument is the stream.
	onStream := func(do func(call, *stream) int) function {
		return func(c call) int { return c.using(c.long(0), endOfFile, func(s *stream) int { return do(c, s) }) }
	}
	seek := onStream(func(c call, s *stream) int {
		s.isAtEnd = false
		return min(s.seek(c, c.long(1), c.int(2)), 0)
	})
	tell := onStream(func(c call, s *stream) int {
		if len(s.unwritten) > 0 {
			return s.seek(c, 0, io.SeekCurrent) // In a file that is appended to, only writing tells where it goes.
		}
		position, err := unix.Seek(c.shared().Descriptor(s.fd), 0, io.SeekCurrent)
		return int(position) - len(s.unread) | c.fail(err)
	})
	putByte := func(c call) int { return c.putByte(c.long(1)) }
	getByte := func(c call) int { return c.getByte(c.long(0)) }
	return table{
		"fopen":  openStream,
		"fdopen": adoptDescriptor,
		"fclose": closeStream,
		"fflush": func(c call) int {
			if c.pointer(0) == 0 {
				return c.flushAll()
			}
			return c.using(c.long(0), endOfFile, func(s *stream) int {
				if len(s.unread) > 0 {
					s.seek(c, 0, io.SeekCurrent) // A pipe cannot take back what was read ahead, and the stream keeps it.
				}
				return s.flush(c)
			})
		},
		"ungetc": func(c call) int {
			return c.using(c.long(1), endOfFile, func(s *stream) int {
				if c.int(0) == endOfFile || s.flush(c) != 0 {
					return endOfFile
				}
				s.unread = slices.Insert(s.unread, 0, byte(c.int(0)))
				s.isAtEnd = false
				return int(s.unread[0])
			})
		},
		"setvbuf": onStream(func(c call, s *stream) int {
			if c.mode(2) > uint32(unbuffered) {
				return endOfFile
			}
			if !c.Process.IsConfined() {
				s.buffering = buffering(c.int(2))
			}
			return s.flush(c)
		}),
		"fileno":   onStream(func(_ call, s *stream) int { return s.fd }),
		"feof":     onStream(func(_ call, s *stream) int { return fromBool(s.isAtEnd) }),
		"ferror":   onStream(func(_ call, s *stream) int { return fromBool(s.isFailed) }),
		"clearerr": onStream(func(_ call, s *stream) int { s.isAtEnd, s.isFailed = false, false; return 0 }),
		"fseek":    seek, "fseeko": seek, "ftell": tell, "ftello": tell,
		"rewind": onStream(func(c call, s *stream) int {
			s.isAtEnd, s.isFailed = false, false
			return s.seek(c, 0, io.SeekStart)
		}),

		"fread": func(c call) int {
			return c.using(c.long(3), 0, func(s *stream) int {
				data := s.read(c, c.long(1)*c.long(2), false)
				return copy(c.pointer(0).Bytes(len(data)), data) / max(c.long(1), 1)
			})
		},
		"fgets": func(c call) int {
			return c.using(c.long(2), 0, func(s *stream) int {
				line := s.read(c, c.int(1)-1, true)
				if len(line) == 0 && c.int(1) != 1 {
					return 0
				}
				put(c.pointer(0), line)
				return c.long(0)
			})
		},
		"getline": getLine,
		"fgetc":   getByte, "getc": getByte,
		"getchar": func(c call) int { return c.getByte(c.standardStream(standardInput)) },

		"fwrite": func(c call) int {
			return c.using(c.long(3), 0, func(s *stream) int {
				return max(s.write(c, c.pointer(0).Bytes(c.long(1)*c.long(2))), 0) / max(c.long(1), 1)
			})
		},
		"fputs": func(c call) int { return min(c.print(c.long(1), c.text(0)), 0) | 1 },
		"puts":  func(c call) int { return c.print(c.standardStream(standardOutput), c.text(0)+"\n") },
		"fputc": putByte, "putc": putByte,
		"putchar": func(c call) int { return c.putByte(c.standardStream(standardOutput)) },
		"perror": func(c call) int {
			message := system.Describe(int(c.Thread.Context.Errno)) + "\n"
			if c.text(0) != "" {
				message = c.text(0) + ": " + message
			}
			return c.print(c.standardStream(standardError), message)
		},
	}
}

// flagsOf turns a mode of fopen into the flags of open.
func flagsOf(mode string) (flags int, ok bool) {
	flags, ok = map[string]int{"r": unix.O_RDONLY, "w": unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC, "a": unix.O_WRONLY | unix.O_CREAT | unix.O_APPEND}[mode[:min(len(mode), 1)]]
	if strings.Contains(mode, "+") {
		flags = flags&^unix.O_WRONLY | unix.O_RDWR
	}
	return flags | fromBool(strings.Contains(mode, "x"))*unix.O_EXCL | fromBool(strings.Contains(mode, "e"))*unix.O_CLOEXEC, ok
}

func adoptDescriptor(c call) int {
	flags, ok := flagsOf(c.text(1))
	if !ok {
		return c.null(unix.EINVAL)
	}
	// The standard streams of a confined runtime are not the system's.
	if !c.Process.IsConfined() || c.mode(0) > standardError {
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
	return c.addStream(c.newStream(c.int(0), flags))
}

func openStream(c call) int {
	flags, ok := flagsOf(c.text(1))
	if !ok {
		return c.null(unix.EINVAL)
	}
	fd := c.openArgument(flags, 0o666)
	if fd < 0 {
		return 0
	}
	if flags&(unix.O_APPEND|unix.O_RDWR) == unix.O_APPEND {
		_, _ = unix.Seek(fd, 0, io.SeekEnd) // A pipe has no position.
	}
	return c.addStream(c.newStream(fd, flags))
}

func closeStream(c call) int {
	return c.using(c.long(0), endOfFile, func(s *stream) int {
		c.streams.all.Take(platform.Handle(c.long(0)))
		c.streams.mu.Lock()
		delete(c.streams.open, s)
		c.streams.mu.Unlock()
		return s.flush(c) | c.shared().Close(s.fd)
	})
}

func getLine(c call) int {
	return c.using(c.long(2), endOfFile, func(s *stream) int {
		line := s.read(c, 1<<62, true)
		block := at[mem.Addr](c, 0)
		size := at[int](c, 1)
		if len(line) == 0 {
			return endOfFile
		}
		if *block == 0 || *size <= len(line) {
			c.Thread.Memory.Free(*block)
			*block, *size = c.Thread.Memory.Malloc(len(line)+1), len(line)+1
		}
		put(*block, line)
		return len(line)
	})
}
