package system

import (
	"errors"
	"io"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The standard streams. In a confined runtime they are Go's readers and writers.
var (
	standardInput  = descriptor{0}
	standardOutput = descriptor{1}
	standardError  = descriptor{2}
)

func (c call) isStream(d descriptor) bool { return c.Process.IsConfined() && uint(d.number) <= 2 }

// input reads on a goroutine of its own, since nothing can interrupt a reader.
type input struct {
	once sync.Once
	// turn holds a token while no thread or goroutine uses the rest.
	turn   chan struct{}
	unread []byte
	err    error
}

func (c call) read(d descriptor, to buffer, size int32) int32 {
	switch {
	case size < 0:
		return c.Fail(unix.EINVAL)
	case !c.isStream(d) || d != standardInput:
		return int32(c.transfer(unix.SYS_READ, d, mem.Addr(to), size, 0))
	case to == 0 && size > 0:
		return c.Fail(unix.EFAULT)
	}
	return c.readInput(to.Slice(size))
}

func (c call) readInput(to []byte) int32 {
	in, from := &c.input, c.Process.Grants.Stdin
	in.once.Do(func() {
		in.turn = make(chan struct{}, 1)
		vm.Signal(in.turn)
	})
	for c.Thread.Waits.Await(in.turn, vm.Forever, vm.Uninterruptible); len(in.unread) == 0 && in.err == nil && len(to) > 0; {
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

// IsWriting reports whether a thread is in one of the granted writers, which nothing can interrupt.
func (l *Library) IsWriting() bool { return l.writers.Load() > 0 }

func (c call) write(d descriptor, from buffer, size int32) int32 {
	switch {
	case size < 0:
		return c.Fail(unix.ERANGE)
	case !c.isStream(d) || d == standardInput:
		return int32(c.transfer(unix.SYS_WRITE, d, mem.Addr(from), size, 0))
	case from == 0 && size > 0:
		return c.Fail(unix.EFAULT)
	}
	to := c.Process.Grants.Stdout
	if d == standardError {
		to = c.Process.Grants.Stderr
	}
	var err error
	c.writers.Add(1)
	defer c.writers.Add(-1)
	c.Thread.Block(func() { _, err = to.Write(from.Slice(size)) })
	if err != nil {
		return c.Fail(err)
	}
	return size
}
