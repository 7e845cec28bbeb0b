package libc

import (
	"bytes"
	"io"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A buffering is a mode of setvbuf.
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

// A stream is a FILE: a descriptor with buffers.
type stream struct {
	// transport reads and writes the descriptor.
	transport *system.Streams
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

// locked runs a function while no other thread uses the stream.
func (s *stream) locked(c call, do func(*stream) int) int {
	c.thread.Waits.Await(s.turn, vm.Forever, vm.Uninterruptible)
	defer vm.Signal(s.turn)
	return do(s)
}

// withBlock lends a block of the thread's own memory, since package system takes addresses.
func withBlock(c call, use func(block mem.Addr)) {
	scope := c.thread.Scope()
	use(c.thread.Stack.Scratch(blockSize))
	c.thread.Release(scope)
}

// drain writes the first bytes of what is buffered.
func (s *stream) drain(c call, count int) (result int) {
	withBlock(c, func(block mem.Addr) {
		for count > 0 {
			size := mem.Size(copy(block.Bytes(blockSize), s.unwritten[:count]))
			n := int(s.transport.Write(c.platform(), system.Descriptor(s.fd), mem.Ptr[byte](block), int32(size)))
			if n < 0 {
				s.unwritten = nil
				s.isFailed = true
				result = endOfFile
				return
			}
			s.unwritten = s.unwritten[n:]
			count -= n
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
	}
	if len(s.unread) > 0 {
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
	if ready > 0 {
		if status := s.drain(c, ready); status != 0 {
			return endOfFile
		}
	}
	return len(data)
}

// fill reads a block if nothing is buffered, and reports whether there is something to read.
func (s *stream) fill(c call) bool {
	if s.refusesReads {
		s.isFailed = true
		c.fail(unix.EBADF)
	}
	if s.refusesReads || s.isAtEnd || len(s.unread) > 0 {
		return len(s.unread) > 0
	}
	if status := s.flush(c); status != 0 {
		return false
	}
	withBlock(c, func(block mem.Addr) {
		n := int(s.transport.Read(c.platform(), system.Descriptor(s.fd), mem.Ptr[byte](block), blockSize))
		s.unread = slices.Clone(block.Bytes(mem.Size(max(n, 0))))
		s.isAtEnd = n == 0
		s.isFailed = s.isFailed || n < 0
	})
	return len(s.unread) > 0
}

// read returns so many bytes, or fewer at the end or, if asked, after a line.
func (s *stream) read(c call, count int, stopsAtLine bool) (data []byte) {
	for len(data) < count && (!stopsAtLine || !bytes.HasSuffix(data, []byte("\n"))) {
		hasMore := s.fill(c)
		if !hasMore {
			break
		}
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
	if status := s.flush(c); status != 0 {
		return -1
	}
	if whence == io.SeekCurrent {
		offset -= len(s.unread)
	}
	position, err := unix.Seek(c.descriptors.Number(system.Descriptor(s.fd)), int64(offset), whence)
	if err != nil {
		return c.fail(err)
	}
	s.unread = nil
	return int(position)
}
