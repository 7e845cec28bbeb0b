package system

import (
	"unsafe"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/unix"
)

// A socket address is passed in the system's own form, and its size by value or by pointer.

type (
	size32 = mem.Ptr[int32]

	messageHeader struct {
		address, vectors, control                    mem.Addr
		addressSize, vectorCount, controlSize, flags int32
	}
)

// A mapping pairs the class library's values with the system's.
type mapping map[int32]int

// portable is the inverse, and gives -1 for a value that the class library has no name for.
func (m mapping) portable(native int) int32 {
	for value, meaning := range m {
		if meaning == native {
			return value
		}
	}
	return -1
}

var (
	families    = mapping{0: unix.AF_UNSPEC, 1: unix.AF_UNIX, 2: unix.AF_INET, 23: unix.AF_INET6, 65536: unix.AF_PACKET, 65537: unix.AF_CAN}
	socketFlags = mapping{1: unix.MSG_OOB, 2: unix.MSG_PEEK, 4: unix.MSG_DONTROUTE, 0x100: unix.MSG_TRUNC, 0x200: unix.MSG_CTRUNC, 0x1000: unix.MSG_DONTWAIT, 0x2000: unix.MSG_ERRQUEUE}
)

// socketCall makes a system call on memory that is pinned, and stores its result if there is a place for it.
func socketCall[R int32 | int64](c call, result mem.Ptr[R], number uintptr, fd descriptor, args ...mem.Addr) errorCode {
	var a [5]mem.Addr
	copy(a[:], args)
	return codeOf(c.Retry(func() error {
		r, _, errno := unix.Syscall6(number, uintptr(c.fd(fd)), uintptr(a[0]), uintptr(a[1]), uintptr(a[2]), uintptr(a[3]), uintptr(a[4]))
		if result != 0 {
			result.Set(R(r))
		}
		return errnoOf(0, 0, errno)
	}))
}

// opened gives a new descriptor to a function that returns its error.
func (c call) opened(result mem.Ptr[descriptor], open func() (int, error)) errorCode {
	if result.Set(c.opening(open)); result.Get() == noDescriptor {
		return codeOf(unix.Errno(c.Context.Errno))
	}
	return 0
}

func (c call) socket(family, kind, protocol int32, result mem.Ptr[descriptor]) errorCode {
	return c.opened(result, func() (int, error) {
		switch native, ok := families[family]; {
		case !ok:
			return 0, unix.EAFNOSUPPORT
		case !c.World.HasNetwork(), c.World.IsConfined() && native != unix.AF_INET && native != unix.AF_INET6:
			return 0, unix.EACCES
		default:
			return unix.Socket(native, int(kind)|unix.SOCK_CLOEXEC, int(protocol))
		}
	})
}

func (c call) onSocket(number uintptr, fd descriptor, args ...mem.Addr) errorCode {
	return socketCall[int32](c, 0, number, fd, args...)
}

func socketFunctions() table {
	transfer := func(number uintptr, more int) binding.Function[call] {
		return binding.Func5(func(c call, fd descriptor, data mem.Addr, size, flags int32, done size32) errorCode {
			code := socketCall(c, done, number, fd, data, mem.Addr(size), mem.Addr(translate(flags, socketFlags)|more))
			done.Set(max(done.Get(), 0))
			return code
		})
	}
	name := func(number uintptr) binding.Function[call] {
		return binding.Func3(func(c call, fd descriptor, address, size mem.Addr) errorCode {
			return c.onSocket(number, fd, address, size)
		})
	}
	query := func(request mem.Addr) binding.Function[call] {
		return binding.Func2(func(c call, fd descriptor, result mem.Addr) errorCode {
			return c.onSocket(unix.SYS_IOCTL, fd, request, result)
		})
	}
	return table{
		"Socket": binding.Func4(call.socket),
		"Bind": binding.Func4(func(c call, fd descriptor, protocol int32, address mem.Addr, size int32) errorCode {
			// As on Windows, a port that is only waiting out its last connection can be bound again.
			if protocol == unix.IPPROTO_TCP {
				_ = unix.SetsockoptInt(c.fd(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // Binding reports a bad socket.
			}
			return c.onSocket(unix.SYS_BIND, fd, address, mem.Addr(size))
		}),
		"Listen": binding.Func2(func(c call, fd descriptor, backlog int32) errorCode {
			return c.onSocket(unix.SYS_LISTEN, fd, mem.Addr(backlog))
		}),
		"Connect": binding.Func3(call.connect),
		"Connectx": binding.Func7(func(c call, fd descriptor, address mem.Addr, size int32, _ buffer, _, _ int32, sent size32) errorCode {
			sent.Set(0) // The class library sends the data itself once it is connected.
			return c.connect(fd, address, size)
		}),
		"Disconnect": binding.Func1(func(c call, fd descriptor) errorCode {
			// Connecting to no address resets a TCP connection. Other sockets refuse that, and only a shutdown ends their waits.
			if c.connect(fd, c.Scratch(unix.SizeofSockaddrInet4), unix.SizeofSockaddrInet4) == 0 {
				return 0
			}
			return c.onSocket(unix.SYS_SHUTDOWN, fd, unix.SHUT_RDWR)
		}),
		"Accept": binding.Func4(func(c call, fd descriptor, address, size mem.Addr, result mem.Ptr[descriptor]) errorCode {
			return c.opened(result, func() (int, error) {
				accepted, _, errno := unix.Syscall6(unix.SYS_ACCEPT4, uintptr(c.fd(fd)), uintptr(address), uintptr(size), unix.SOCK_CLOEXEC, 0, 0)
				return int(accepted), errnoOf(0, 0, errno)
			})
		}),
		"Shutdown": binding.Func2(func(c call, fd descriptor, how int32) errorCode {
			return c.onSocket(unix.SYS_SHUTDOWN, fd, mem.Addr(how))
		}),
		"GetSockName":        name(unix.SYS_GETSOCKNAME),
		"GetPeerName":        name(unix.SYS_GETPEERNAME),
		"GetBytesAvailable":  query(unix.SIOCINQ),
		"GetAtOutOfBandMark": query(unix.SIOCATMARK),
		"GetPeerID": onFile(func(fd int, uid mem.Ptr[uint32]) error {
			peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
			if err == nil {
				uid.Set(peer.Uid)
			}
			return err
		}),

		"Send":               transfer(unix.SYS_SENDTO, unix.MSG_NOSIGNAL),
		"Receive":            transfer(unix.SYS_RECVFROM, 0),
		"SendMessage":        transferMessage(unix.SYS_SENDMSG, unix.MSG_NOSIGNAL),
		"ReceiveMessage":     transferMessage(unix.SYS_RECVMSG, 0),
		"ReceiveSocketError": binding.Func2(call.findComplainant),
		"SendFile": binding.Func5(func(c call, to, from descriptor, offset, size int64, sent mem.Ptr[int64]) errorCode {
			return codeOf(c.Retry(func() error {
				n, err := unix.Sendfile(c.fd(to), c.fd(from), &offset, int(size))
				sent.Set(int64(max(n, 0)))
				return err
			}))
		}),

		"CreateSocketEventPort": binding.Func1(func(c call, port mem.Ptr[descriptor]) errorCode {
			return c.opened(port, func() (int, error) { return unix.EpollCreate1(unix.EPOLL_CLOEXEC) })
		}),
		"CloseSocketEventPort": binding.Func1(func(c call, port descriptor) errorCode { return codeOf(c.close(port)) }),
		"CreateSocketEventBuffer": binding.Func2(func(c call, count uint32, result mem.Ptr[mem.Addr]) errorCode {
			result.Set(c.Malloc(int(count) * int(unsafe.Sizeof(socketEvent{}))))
			return 0
		}),
		"FreeSocketEventBuffer": binding.Func1(func(c call, events mem.Addr) errorCode {
			c.Free(events)
			return 0
		}),
		"TryChangeSocketEventRegistration": binding.Func5(changeRegistration),
		"WaitForSocketEvents":              binding.Func3(call.awaitSocketEvents),
	}
}

func (c call) connect(fd descriptor, address mem.Addr, size int32) errorCode {
	return c.onSocket(unix.SYS_CONNECT, fd, address, mem.Addr(size))
}

// nativeMessage is msghdr, with addresses as integers.
type nativeMessage struct {
	address                  mem.Addr
	addressSize              int32
	vectors                  mem.Addr
	vectorCount              int
	control                  mem.Addr
	controlSize, resultFlags int
}

func transferMessage(number uintptr, more int) binding.Function[call] {
	return binding.Func4(func(c call, fd descriptor, header mem.Ptr[messageHeader], flags int32, done mem.Ptr[int64]) errorCode {
		h, message := header.At(), mem.Ptr[nativeMessage](c.Scratch(unix.SizeofMsghdr))
		message.Set(nativeMessage{h.address, h.addressSize, h.vectors, c.vectorsToPass(fd, h.vectorCount), h.control, int(h.controlSize), 0})
		code, m := socketCall(c, done, number, fd, mem.Addr(message), mem.Addr(translate(flags, socketFlags)|more)), message.At()
		done.Set(max(done.Get(), 0))
		h.addressSize, h.controlSize, h.flags = min(m.addressSize, h.addressSize), int32(m.controlSize), untranslate(m.resultFlags, socketFlags)
		return code
	})
}

// vectorsToPass lets the class library come back for the rest of a stream's buffers. A datagram goes whole, or the system refuses it.
func (c call) vectorsToPass(fd descriptor, count int32) int {
	if count > mostVectors {
		if kind, err := unix.GetsockoptInt(c.fd(fd), unix.SOL_SOCKET, unix.SO_TYPE); err == nil && kind == unix.SOCK_STREAM {
			return mostVectors
		}
	}
	return int(count)
}

// findComplainant gives the address of the host that sent the oldest ICMP error, or an empty one. Ping shows it.
func (c call) findComplainant(fd descriptor, header mem.Ptr[messageHeader]) errorCode {
	const errorSize = int(unsafe.Sizeof(unix.SockExtendedErr{}))
	h, control := header.At(), make([]byte, 512)
	room := h.address.Bytes(int(h.addressSize))
	h.addressSize = 0
	_, size, _, _, err := unix.Recvmsg(c.fd(fd), nil, control, unix.MSG_ERRQUEUE|unix.MSG_DONTWAIT)
	if err != nil {
		return codeOf(err)
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	for _, m := range messages {
		if kind := (option{m.Header.Level, m.Header.Type}); kind != (option{unix.SOL_IP, unix.IP_RECVERR}) && kind != (option{unix.SOL_IPV6, unix.IPV6_RECVERR}) {
			continue
		}
		if origin := m.Data[unsafe.Offsetof(unix.SockExtendedErr{}.Origin)]; origin == unix.SO_EE_ORIGIN_ICMP || origin == unix.SO_EE_ORIGIN_ICMP6 {
			h.addressSize = int32(copy(room, m.Data[errorSize:]))
		}
	}
	return codeOf(err)
}

type socketEvent struct {
	data      int64
	events, _ int32
}

var socketEvents = mapping{1: unix.EPOLLIN, 2: unix.EPOLLOUT, 4: unix.EPOLLRDHUP, 8: unix.EPOLLHUP, 0x10: unix.EPOLLERR}

func changeRegistration(c call, port, fd descriptor, current, wanted int32, data int64) errorCode {
	operation := unix.EPOLL_CTL_MOD
	switch {
	case current == wanted:
		return 0
	case current == 0:
		operation = unix.EPOLL_CTL_ADD
	case wanted == 0:
		operation = unix.EPOLL_CTL_DEL
	}
	event := unix.EpollEvent{Events: uint32(translate(wanted, socketEvents)) | unix.EPOLLET, Fd: int32(data), Pad: int32(data >> 32)}
	return codeOf(unix.EpollCtl(c.fd(port), operation, c.fd(fd), &event))
}

func (c call) awaitSocketEvents(port descriptor, result mem.Ptr[socketEvent], count size32) errorCode {
	var events [128]unix.EpollEvent
	n := c.Count(func() (int, error) {
		return unix.EpollWait(c.fd(port), events[:min(int(count.Get()), len(events))], -1)
	})
	if count.Set(int32(max(n, 0))); n < 0 {
		return codeOf(unix.Errno(c.Context.Errno))
	}
	for i, e := range events[:n] {
		// Whoever reads or writes next learns of a hang-up.
		if e.Events&unix.EPOLLHUP != 0 {
			e.Events = e.Events&^unix.EPOLLHUP | unix.EPOLLIN | unix.EPOLLOUT
		}
		result.Slice(int32(n))[i] = socketEvent{data: int64(uint32(e.Fd)) | int64(e.Pad)<<32, events: untranslate(int(e.Events), socketEvents)}
	}
	return 0
}
