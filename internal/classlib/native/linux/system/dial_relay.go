package system

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A connection is the state of a socket that a [dialer] connects.
type connection struct {
	// peer is the socket address that the program gave.
	peer []byte
	// settings is the TCP socket that it was.
	settings Descriptor
	// wanted ends when the program closes the socket, or the runtime ends.
	wanted context.Context
	// settled is closed when Dial has returned, and failure is set.
	settled chan struct{}
	failure error
	// isBroken says that reading has ended with an error.
	isBroken atomic.Bool
}

// state returns nil once it is connected.
func (c *connection) state() error {
	select {
	case <-c.settled:
		return c.failure
	default:
		return unix.EINPROGRESS
	}
}

// refuseAnother returns the error of a second attempt to connect.
func (c *connection) refuseAnother() error {
	switch state := c.state(); {
	case state == nil:
		return unix.EISCONN
	case errors.Is(state, unix.EINPROGRESS):
		return unix.EALREADY
	}
	return unix.ECONNABORTED
}

// givePeer is getpeername(2).
func (c *connection) givePeer(to mem.Addr, size size32) errorCode {
	if c.state() != nil {
		return codeOf(unix.ENOTCONN)
	}
	copy(to.Bytes(mem.Size(size.Get())), c.peer)
	size.Set(int32(len(c.peer)))
	return 0
}

// A relay carries the bytes of a connection.
type relay struct {
	*connection
	runtime *vm.Runtime
	// local is the other end of the program's socket. Its first bytes are filler.
	local     *net.UnixConn
	filler    int64
	abandoned <-chan struct{}
}

// linger is how long a peer has to take what the program wrote before it closed the socket.
const linger = time.Minute

func (r relay) run(dial func() (net.Conn, error)) {
	defer r.runtime.EndOnPanic()
	defer r.local.Close() //nolint:errcheck // Nobody is left to tell.
	remote, err := dial()
	if err != nil || remote == nil {
		r.failure = dialFailure(err)
		close(r.settled)
		return
	}
	defer remote.Close() //nolint:errcheck // Likewise.
	close(r.settled)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		r.send(remote)
	}()
	go r.receive(remote)
	<-r.wanted.Done()
	select {
	case <-sent:
	case <-r.abandoned:
	case <-time.After(linger):
	}
}

func (r relay) send(remote net.Conn) {
	defer r.runtime.EndOnPanic()
	_, err := io.CopyN(io.Discard, r.local, r.filler)
	if err == nil {
		_, err = io.Copy(remote, r.local)
	}
	if err != nil {
		// The program's next write fails. One that waits for room needs that first.
		_ = r.local.CloseRead()
		_, _ = io.Copy(io.Discard, r.local)
	} else if half, ok := remote.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // The peer learns of the end at the latest when all is closed.
	}
}

func (r relay) receive(remote net.Conn) {
	defer r.runtime.EndOnPanic()
	defer r.local.CloseWrite() //nolint:errcheck // It fails only if the program has gone.
	piece := make([]byte, 32<<10)
	for {
		n, err := remote.Read(piece)
		if _, refused := r.local.Write(piece[:n]); refused != nil {
			return
		}
		if err != nil {
			r.isBroken.Store(!errors.Is(err, io.EOF))
			return
		}
	}
}

// dialFailure returns the error of a socket that is nearest to one of Dial's. Any that is not the network's counts as a refusal.
func dialFailure(err error) error {
	ofNetwork := []unix.Errno{unix.ECONNREFUSED, unix.ECONNRESET, unix.ENETUNREACH, unix.EHOSTUNREACH, unix.ENETDOWN, unix.EMFILE}
	if errno, _ := errors.AsType[unix.Errno](err); slices.Contains(ofNetwork, errno) {
		return errno
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return unix.ETIMEDOUT
	}
	if _, isOfName := errors.AsType[*net.DNSError](err); isOfName {
		return unix.EHOSTUNREACH // The class library expects no error of a lookup here.
	}
	return unix.EACCES
}
