package system

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// sockets has the functions on sockets. An address is passed in the system's own form, and its size by value or by pointer.
type sockets struct {
	descriptors *Descriptors
	dialer      *dialer
	pacer       *pacer
}

var families = mapping{0: unix.AF_UNSPEC, 1: unix.AF_UNIX, 2: unix.AF_INET, 23: unix.AF_INET6, 65536: unix.AF_PACKET, 65537: unix.AF_CAN}

// isSocketKind reports whether the class library has a name for a type of socket. The numbers are Linux's.
func isSocketKind(kind int32) bool { return kind >= unix.SOCK_STREAM && kind <= unix.SOCK_SEQPACKET }

// nativeProtocol reports whether the class library knows a protocol of one of the system's families.
func nativeProtocol(family int, protocol int32) (native int, ok bool) {
	ofIP := []int32{unix.IPPROTO_ICMP, unix.IPPROTO_IGMP, unix.IPPROTO_TCP, unix.IPPROTO_UDP, unix.IPPROTO_RAW}
	ofIPv6 := []int32{unix.IPPROTO_ROUTING, unix.IPPROTO_FRAGMENT, unix.IPPROTO_ICMPV6, unix.IPPROTO_NONE, unix.IPPROTO_DSTOPTS}
	switch {
	case protocol == 0, family == unix.AF_PACKET:
		return int(protocol), true
	case family == unix.AF_CAN:
		return unix.CAN_RAW, protocol == unix.IPPROTO_RAW
	case family == unix.AF_INET6 && protocol == unix.IPPROTO_ICMP:
		return unix.IPPROTO_ICMPV6, true
	case family == unix.AF_INET6:
		return int(protocol), slices.Contains(ofIP, protocol) || slices.Contains(ofIPv6, protocol)
	}
	return int(protocol), family == unix.AF_INET && slices.Contains(ofIP, protocol)
}

// portableProtocol is the inverse, and gives -1 for one that the class library has no name for.
func portableProtocol(family, native int) int32 {
	for _, protocol := range []int32{int32(native), unix.IPPROTO_RAW} {
		if back, ok := nativeProtocol(family, protocol); ok && back == native {
			return protocol
		}
	}
	return -1
}

// socketCall makes a system call on memory that is pinned, and stores its result if there is a place for it.
func socketCall[R int32 | int64](
	c call, descriptors *Descriptors, result mem.Ptr[R], number uintptr, fd Descriptor, args ...mem.Addr,
) errorCode {
	var a [5]mem.Addr
	copy(a[:], args)
	return codeOf(c.Retry(func() error {
		r, _, errno := unix.Syscall6(number, uintptr(descriptors.Number(fd)),
			uintptr(a[0]), uintptr(a[1]), uintptr(a[2]), uintptr(a[3]), uintptr(a[4]))
		if result != 0 {
			result.Set(R(r))
		}
		return errnoOf(0, 0, errno)
	}))
}

func (s *sockets) socket(c call, family, kind, protocol int32, result mem.Ptr[Descriptor]) errorCode {
	return s.descriptors.openInto(c, result, func() (int, error) {
		native, isFamily := families[family]
		number, isProtocol := nativeProtocol(native, protocol)
		switch {
		case !isFamily:
			return 0, unix.EAFNOSUPPORT
		case !isSocketKind(kind):
			return 0, unix.EPROTOTYPE
		case !isProtocol:
			return 0, unix.EPROTONOSUPPORT
		case c.Process.IsConfined() && native != unix.AF_INET && native != unix.AF_INET6,
			c.Process.Dials() && kind != unix.SOCK_STREAM,
			!c.Process.Dials() && !c.Process.HasNetwork():
			c.Process.Grants.Refuse(platform.ToUseSocket, "")
			return 0, unix.EACCES
		default:
			return unix.Socket(native, int(kind)|unix.SOCK_CLOEXEC, number)
		}
	})
}

func (s *sockets) onSocket(c call, number uintptr, fd Descriptor, args ...mem.Addr) errorCode {
	return socketCall[int32](c, s.descriptors, 0, number, fd, args...)
}

func (s *sockets) functions() table {
	name := func(number uintptr) binding.Function[call] {
		return binding.Func3(func(c call, fd Descriptor, address mem.Addr, size size32) errorCode {
			if !isRoom(address, size) {
				return badAddress
			}
			if dialed := s.dialer.connectionOf(fd); dialed != nil && number == unix.SYS_GETPEERNAME {
				return dialed.givePeer(address, size)
			}
			return s.onSocket(c, number, s.dialer.settingsOf(fd), address, mem.Addr(size))
		})
	}
	query := func(request mem.Addr) binding.Function[call] {
		return binding.Func2(func(c call, fd Descriptor, result mem.Addr) errorCode {
			if result == 0 {
				return badAddress
			}
			return s.onSocket(c, unix.SYS_IOCTL, fd, request, result)
		})
	}
	return table{
		"Socket": binding.Func4(s.socket),
		"Bind": binding.Func4(func(c call, fd Descriptor, protocol int32, address mem.Addr, size int32) errorCode {
			if address == 0 || size < 0 {
				return badAddress
			}
			if !c.Process.HasNetwork() {
				return s.dialer.bind(c, fd, address, size)
			}
			// As on Windows, a port that is only waiting out its last connection can be bound again.
			if protocol == unix.IPPROTO_TCP {
				_ = unix.SetsockoptInt(s.descriptors.Number(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // Binding reports a bad socket.
			}
			return s.onSocket(c, unix.SYS_BIND, fd, address, mem.Addr(size))
		}),
		"Listen": binding.Func2(func(c call, fd Descriptor, backlog int32) errorCode {
			if !c.Process.HasNetwork() {
				return s.dialer.checkListening(fd)
			}
			return s.onSocket(c, unix.SYS_LISTEN, fd, mem.Addr(backlog))
		}),
		"Connect":  binding.Func3(s.connect),
		"Connectx": binding.Func7(s.connectWithData),
		"Disconnect": binding.Func1(func(c call, fd Descriptor) errorCode {
			// Connecting to no address resets a TCP connection. Other sockets refuse that, and only a shutdown ends their waits.
			if s.connect(c, fd, c.Thread.Stack.Scratch(unix.SizeofSockaddrInet4), unix.SizeofSockaddrInet4) == 0 {
				return 0
			}
			return s.onSocket(c, unix.SYS_SHUTDOWN, fd, unix.SHUT_RDWR)
		}),
		"Accept": binding.Func4(func(c call, fd Descriptor, address mem.Addr, size size32, result mem.Ptr[Descriptor]) errorCode {
			if !isRoom(address, size) {
				return badAddress
			}
			return s.descriptors.openInto(c, result, func() (int, error) {
				accepted, _, errno := unix.Syscall6(unix.SYS_ACCEPT4, uintptr(s.descriptors.Number(fd)), uintptr(address), uintptr(size),
					unix.SOCK_CLOEXEC, 0, 0)
				return int(accepted), errnoOf(0, 0, errno)
			})
		}),
		"Shutdown": binding.Func2(func(c call, fd Descriptor, how int32) errorCode {
			if how < unix.SHUT_RD || how > unix.SHUT_RDWR {
				return badArgument
			}
			return s.onSocket(c, unix.SYS_SHUTDOWN, fd, mem.Addr(how))
		}),
		// The class library polls instead, and .NET too has this only for Apple's systems.
		"Select":             binding.FuncOf(func(call, [9]mem.Addr) errorCode { return unsupported }),
		"GetSockName":        name(unix.SYS_GETSOCKNAME),
		"GetPeerName":        name(unix.SYS_GETPEERNAME),
		"GetBytesAvailable":  query(unix.SIOCINQ),
		"GetAtOutOfBandMark": query(unix.SIOCATMARK),
		"GetPeerID": onFile(s.descriptors, func(fd int, uid mem.Ptr[uint32]) error {
			peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
			if err == nil {
				uid.Set(uint32(s.descriptors.process.ShownUser(int(peer.Uid))))
			}
			return err
		}),
	}
}

func (s *sockets) connect(c call, fd Descriptor, address mem.Addr, size int32) errorCode {
	if address == 0 || size < 0 {
		return badAddress
	}
	if c.Process.Dials() && (size < familySize || address4(address).At().Family != unix.AF_UNSPEC) {
		return s.dialer.connect(c, fd, address, size)
	}
	return s.onSocket(c, unix.SYS_CONNECT, fd, address, mem.Addr(size))
}

// connectWithData leaves the data to the class library, which sends it once it is connected. With Fast Open, that is at once.
func (s *sockets) connectWithData(c call, fd Descriptor, address mem.Addr, size int32, _ buffer, _, _ int32, sent size32) errorCode {
	if sent == 0 {
		return badAddress
	}
	sent.Set(0)
	if isFast, err := unix.GetsockoptInt(s.descriptors.Number(fd), unix.SOL_TCP, unix.TCP_FASTOPEN); err == nil && isFast != 0 {
		// Without it, the connection is an ordinary one.
		_ = unix.SetsockoptInt(s.descriptors.Number(fd), unix.SOL_TCP, unix.TCP_FASTOPEN_CONNECT, 1)
	}
	return s.connect(c, fd, address, size)
}

// isRoom reports whether the system can be given a place to write an address.
func isRoom(address mem.Addr, size size32) bool { return address != 0 && size != 0 && size.Get() >= 0 }
