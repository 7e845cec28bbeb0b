package system

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// bind is bind(2) for a runtime that has no network. If its grants can make a socket that listens there, that takes the other's place.
func (d *dialer) bind(c call, fd Descriptor, address mem.Addr, size int32) errorCode {
	listen := c.Process.Grants.Listen
	if listen == nil {
		return forbidden
	}
	if code := checkPort(address4(address), size); code != 0 {
		return code
	}
	own := d.descriptors.Number(fd)
	flags, err := unix.FcntlInt(uintptr(own), unix.F_GETFL, 0)
	if err != nil {
		return codeOf(err)
	}
	network := "tcp4"
	if address4(address).At().Family == unix.AF_INET6 {
		network = "tcp6"
		isAny := address6(address).At().Addr == [16]byte{}
		if onlySix, err := unix.GetsockoptInt(own, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); err == nil && onlySix == 0 && isAny {
			network = "tcp"
		}
	}
	wanted := d.addressOf(address)
	c.Thread.Block(func() {
		var listener int
		listener, err = listen(network, wanted)
		if err == nil {
			err = unix.SetNonblock(listener, flags&unix.O_NONBLOCK != 0)
			err = errors.Join(err, unix.Dup3(listener, own, unix.O_CLOEXEC), unix.Close(listener))
		}
	})
	return codeOf(err)
}

// checkListening is listen(2) for such a runtime.
func (d *dialer) checkListening(fd Descriptor) errorCode {
	if accepts, err := unix.GetsockoptInt(d.descriptors.Number(fd), unix.SOL_SOCKET, unix.SO_ACCEPTCONN); err != nil || accepts == 0 {
		return forbidden
	}
	return 0
}
