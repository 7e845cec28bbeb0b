package system

import (
	"errors"
	"io"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

const (
	standardInput Descriptor = iota
	standardOutput
	standardError
)

// Streams reads and writes descriptors. The standard ones of a confined runtime are the reader and writers of its grants.
type Streams struct {
	descriptors *Descriptors
	input       input
}

// input reads on a goroutine of its own, since nothing can interrupt a reader.
type input struct {
	once sync.Once
	// turn holds a token while no thread or goroutine uses the rest.
	turn   chan struct{}
	unread []byte
	err    error
}

// Read is read(2).
func (s *Streams) Read(c call, d Descriptor, to buffer, size int32) int32 {
	switch {
	case size < 0:
		return c.Fail(unix.EINVAL)
	case !s.descriptors.isStream(d) || d != standardInput:
		return int32(s.descriptors.Transfer(c, unix.SYS_READ, d, mem.Addr(to), size, 0))
	case to == 0 && size > 0:
		return c.Fail(unix.EFAULT)
	}
	return s.readInput(c, to.Slice(size))
}

func (s *Streams) readInput(c call, to []byte) int32 {
	in, from := &s.input, c.Process.Grants.Stdin
	in.once.Do(func() {
		in.turn = make(chan struct{}, 1)
		vm.Signal(in.turn)
	})
	c.Thread.Waits.Await(in.turn, vm.Forever, vm.Uninterruptible)
	for len(in.unread) == 0 && in.err == nil && len(to) > 0 {
		go func() {
			defer vm.Signal(in.turn)
			defer c.Thread.Runtime.EndOnPanic()
			data := make([]byte, min(len(to), 64<<10))
			n, err := from.Read(data)
			in.unread, in.err = data[:n], err
		}()
		c.Thread.Waits.Await(in.turn, vm.Forever, vm.Uninterruptible)
	}
	defer vm.Signal(in.turn)
	n := copy(to, in.unread)
	in.unread = in.unread[n:]
	if n > 0 || errors.Is(in.err, io.EOF) {
		return int32(n)
	}
	return c.Fail(in.err)
}

// Write is write(2).
func (s *Streams) Write(c call, d Descriptor, from buffer, size int32) int32 {
	switch {
	case size < 0:
		return c.Fail(unix.ERANGE)
	case !s.descriptors.isStream(d) || d == standardInput:
		return int32(s.descriptors.Transfer(c, unix.SYS_WRITE, d, mem.Addr(from), size, 0))
	case from == 0 && size > 0:
		return c.Fail(unix.EFAULT)
	}
	to := c.Process.Grants.Stdout
	if d == standardError {
		to = c.Process.Grants.Stderr
	}
	var err error
	defer c.Process.Grants.EnterEmbedder()()
	c.Thread.Block(func() { _, err = to.Write(from.Slice(size)) })
	if err != nil {
		return c.Fail(err)
	}
	return size
}
