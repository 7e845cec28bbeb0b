package system

import (
	"context"
	"errors"
	"math/bits"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// A dialer connects the sockets of a runtime whose grants have a Dial.
//
// That may return any net.Conn, and the class library needs a descriptor that it can poll. So when a socket connects, one end of a pair
// of local sockets takes its number, and goroutines relay between the other end and the net.Conn. The TCP socket is kept, unconnected,
// to hold the options.
//
// A program learns that it is connected when the socket can be written. So the pair starts out full, and is emptied when Dial returns.
type dialer struct {
	descriptors *Descriptors
	names       standIns
	relays      sync.WaitGroup
	// abandoned is closed when the relays are to give up what they have not delivered.
	abandoned chan struct{}
}

func newDialer(descriptors *Descriptors) *dialer {
	return &dialer{descriptors: descriptors, abandoned: make(chan struct{})}
}

// connectionOf returns nil but for a socket that has been dialed.
func (d *dialer) connectionOf(fd Descriptor) *connection {
	if !d.descriptors.process.Dials() {
		return nil
	}
	return d.descriptors.holdingOf(fd).dialed
}

// settingsOf returns the socket that has another's options and local address. That is itself unless it has been dialed.
func (d *dialer) settingsOf(fd Descriptor) Descriptor {
	if dialed := d.connectionOf(fd); dialed != nil {
		return dialed.settings
	}
	return fd
}

// endOf tells a connection that has broken from one that has ended, which a local socket cannot.
func (d *dialer) endOf(fd Descriptor) errorCode {
	if dialed := d.connectionOf(fd); dialed != nil && dialed.isBroken.Load() {
		return codeOf(unix.ECONNRESET)
	}
	return 0
}

// connect is connect(2).
func (d *dialer) connect(c call, fd Descriptor, address mem.Addr, size int32) errorCode {
	if code := checkPort(address4(address), size); code != 0 {
		return code
	}
	if earlier := d.connectionOf(fd); earlier != nil {
		return codeOf(earlier.refuseAnother())
	}
	flags, err := unix.FcntlInt(uintptr(d.descriptors.Number(fd)), unix.F_GETFL, 0)
	if err != nil {
		return codeOf(err)
	}
	// Only a socket that has no peer can connect.
	if _, err := unix.Getpeername(int(fd)); err == nil {
		return codeOf(unix.EISCONN)
	} else if !errors.Is(err, unix.ENOTCONN) {
		return codeOf(err)
	}
	isBlocking := flags&unix.O_NONBLOCK == 0
	dialed, err := d.start(c, fd, address.Bytes(mem.Size(min(size, unix.SizeofSockaddrInet6))), isBlocking)
	if err != nil {
		return codeOf(err)
	}
	if !isBlocking {
		return codeOf(unix.EINPROGRESS)
	}
	c.Thread.Block(func() {
		select {
		case <-dialed.settled:
		case <-dialed.wanted.Done():
		}
	})
	if dialed.wanted.Err() != nil {
		return codeOf(unix.ECONNABORTED)
	}
	return codeOf(dialed.state())
}

// start begins to dial a socket address.
func (d *dialer) start(c call, fd Descriptor, peer []byte, isBlocking bool) (*connection, error) {
	settings, err := d.descriptors.Own(linux.Duplicate(int(fd)))
	if err != nil {
		return nil, err
	}
	wanted, hangUp := context.WithCancel(c.Thread.Runtime.Lifetime())
	release := func() {
		hangUp()
		_ = d.descriptors.closeNumber(settings) // It was never connected.
	}
	local, filler, err := replaceWithPair(int(fd), isBlocking)
	if err != nil {
		release()
		return nil, err
	}
	dialed := &connection{peer: slices.Clone(peer), settings: Descriptor(settings), wanted: wanted, settled: make(chan struct{})}
	if !d.descriptors.amend(fd, func(h *holding) { h.dialed, h.release = dialed, release }) {
		release()
	}
	r := relay{connection: dialed, runtime: c.Thread.Runtime, local: local, filler: filler, abandoned: d.abandoned}
	address := d.addressOf(mem.AddrOf(peer))
	dial := c.Process.Grants.Dial
	d.relays.Go(func() { r.run(func() (net.Conn, error) { return dial(wanted, "tcp", address) }) })
	return dialed, nil
}

// addressOf returns a socket address as Dial takes it.
func (d *dialer) addressOf(socketAddress mem.Addr) string {
	short := address4(socketAddress).At()
	host := netip.AddrFrom4(short.Addr)
	if short.Family == unix.AF_INET6 {
		long := address6(socketAddress).At()
		host = netip.AddrFrom16(long.Addr).Unmap()
		if long.Scope_id != 0 {
			host = host.WithZone(strconv.Itoa(int(long.Scope_id)))
		}
	}
	return net.JoinHostPort(d.names.hostOf(host), strconv.Itoa(int(bits.ReverseBytes16(short.Port))))
}

// replaceWithPair puts one of two connected sockets in another's place, and returns the second, with the number of bytes that fill it.
func replaceWithPair(fd int, isBlocking bool) (local *net.UnixConn, filler int64, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	defer unix.Close(ends[0]) //nolint:errcheck // Its copy keeps it open.
	second := os.NewFile(uintptr(ends[1]), "relay")
	defer second.Close() //nolint:errcheck // Likewise.
	filler, err = fillUp(ends[0])
	for _, name := range timeLimits {
		if limit, unknown := unix.GetsockoptTimeval(fd, unix.SOL_SOCKET, name); unknown == nil {
			err = errors.Join(err, unix.SetsockoptTimeval(ends[0], unix.SOL_SOCKET, name, limit))
		}
	}
	if err := errors.Join(err, unix.SetNonblock(ends[0], !isBlocking)); err != nil {
		return nil, 0, err
	}
	conn, err := net.FileConn(second)
	if err != nil {
		return nil, 0, err
	}
	if err := unix.Dup3(ends[0], fd, unix.O_CLOEXEC); err != nil {
		return nil, 0, errors.Join(err, conn.Close())
	}
	return conn.(*net.UnixConn), filler, nil
}

// zeros is only read.
var zeros [32 << 10]byte

// fillUp writes to a socket until it takes no more.
func fillUp(fd int) (written int64, err error) {
	for {
		n, err := unix.Write(fd, zeros[:])
		switch {
		case errors.Is(err, unix.EAGAIN):
			return written, nil
		case err != nil:
			return 0, err
		}
		written += int64(n)
	}
}

// close follows the closing of all sockets. It leaves the relays a moment to deliver what was written last, as the system would.
func (d *dialer) close() {
	const patience = 100 * time.Millisecond
	if !d.descriptors.process.Dials() {
		return
	}
	defer close(d.abandoned)
	done := make(chan struct{})
	go func() {
		d.relays.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}
