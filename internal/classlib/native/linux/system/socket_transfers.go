package system

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

type messageHeader struct {
	address, vectors, control                    mem.Addr
	addressSize, vectorCount, controlSize, flags int32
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

var socketFlags = flagPairs{
	{1, unix.MSG_OOB}, {2, unix.MSG_PEEK}, {4, unix.MSG_DONTROUTE}, {0x100, unix.MSG_TRUNC}, {0x200, unix.MSG_CTRUNC},
	{0x1000, unix.MSG_DONTWAIT}, {0x2000, unix.MSG_ERRQUEUE},
}

func (s *sockets) transferFunctions() table {
	return table{
		"Send":               s.transferBytes(unix.SYS_SENDTO, unix.MSG_NOSIGNAL),
		"Receive":            s.transferBytes(unix.SYS_RECVFROM, 0),
		"SendMessage":        s.transferMessage(unix.SYS_SENDMSG, unix.MSG_NOSIGNAL),
		"ReceiveMessage":     s.transferMessage(unix.SYS_RECVMSG, 0),
		"ReceiveSocketError": binding.Func2(s.findErrorSender),
		"SendFile": binding.Func5(func(c call, to, from Descriptor, offset, size int64, sent mem.Ptr[int64]) errorCode {
			return codeOf(c.Retry(func() error {
				n, err := s.descriptors.SendFile(to, from, &offset, int(size))
				sent.Set(int64(max(n, 0)))
				return err
			}))
		}),
	}
}

func (s *sockets) transferBytes(number uintptr, more int) binding.Function[call] {
	return binding.Func5(func(c call, fd Descriptor, data mem.Addr, size, flags int32, done size32) errorCode {
		switch {
		case data == 0 || size < 0 || done == 0:
			return badAddress
		case !areKnown(flags, socketFlags):
			return unsupported
		}
		code := socketCall(c, s.descriptors, done, number, fd, data, mem.Addr(size), mem.Addr(translate(flags, socketFlags)|more))
		done.Set(max(done.Get(), 0))
		if number == unix.SYS_RECVFROM && code == 0 && done.Get() == 0 && size > 0 {
			return s.dialer.endOf(fd)
		}
		return code
	})
}

func (s *sockets) transferMessage(number uintptr, more int) binding.Function[call] {
	return binding.Func4(func(c call, fd Descriptor, header mem.Ptr[messageHeader], flags int32, done mem.Ptr[int64]) errorCode {
		switch {
		case header == 0 || done == 0 || min(header.At().addressSize, header.At().vectorCount, header.At().controlSize) < 0:
			return badAddress
		case !areKnown(flags, socketFlags):
			return unsupported
		}
		h := header.At()
		message := mem.Ptr[nativeMessage](c.Thread.Stack.Scratch(unix.SizeofMsghdr))
		vectorCount := s.vectorsToPass(fd, h.vectorCount)
		message.Set(nativeMessage{h.address, h.addressSize, h.vectors, vectorCount, h.control, int(h.controlSize), 0})
		code := socketCall(c, s.descriptors, done, number, fd, mem.Addr(message), mem.Addr(translate(flags, socketFlags)|more))
		m := message.At()
		done.Set(max(done.Get(), 0))
		h.addressSize = min(m.addressSize, h.addressSize)
		h.controlSize = int32(m.controlSize)
		h.flags = untranslate(m.resultFlags, socketFlags)
		if number == unix.SYS_RECVMSG && code == 0 && done.Get() == 0 && c.Process.Dials() && bytesIn(h.vectors, int32(vectorCount)) > 0 {
			return s.dialer.endOf(fd)
		}
		return code
	})
}

// vectorsToPass lets the class library come back for the rest of a stream's buffers. A datagram goes whole, or the system refuses it.
func (s *sockets) vectorsToPass(fd Descriptor, count int32) int {
	if count > mostVectors {
		kind, err := unix.GetsockoptInt(s.descriptors.Number(fd), unix.SOL_SOCKET, unix.SO_TYPE)
		if err == nil && kind == unix.SOCK_STREAM {
			return mostVectors
		}
	}
	return int(count)
}

// findErrorSender gives the address of the host that sent the oldest ICMP error, or an empty one. Ping shows it.
func (s *sockets) findErrorSender(c call, fd Descriptor, header mem.Ptr[messageHeader]) errorCode {
	const errorSize = int(unsafe.Sizeof(unix.SockExtendedErr{}))
	h := header.At()
	control := make([]byte, 512)
	room := h.address.Bytes(mem.Size(h.addressSize))
	h.addressSize = 0
	_, size, _, _, err := unix.Recvmsg(s.descriptors.Number(fd), nil, control, unix.MSG_ERRQUEUE|unix.MSG_DONTWAIT)
	if err != nil {
		return codeOf(err)
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	for _, m := range messages {
		kind := option{m.Header.Level, m.Header.Type}
		if kind != (option{unix.SOL_IP, unix.IP_RECVERR}) && kind != (option{unix.SOL_IPV6, unix.IPV6_RECVERR}) {
			continue
		}
		origin := m.Data[unsafe.Offsetof(unix.SockExtendedErr{}.Origin)]
		if origin == unix.SO_EE_ORIGIN_ICMP || origin == unix.SO_EE_ORIGIN_ICMP6 {
			h.addressSize = int32(copy(room, m.Data[errorSize:]))
		}
	}
	return codeOf(err)
}
