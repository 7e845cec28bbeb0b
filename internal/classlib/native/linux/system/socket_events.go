package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

type socketEvent struct {
	data      int64
	events, _ int32
}

var socketEvents = flagPairs{{1, unix.EPOLLIN}, {2, unix.EPOLLOUT}, {4, unix.EPOLLRDHUP}, {8, unix.EPOLLHUP}, {0x10, unix.EPOLLERR}}

func (s *sockets) eventFunctions() table {
	return table{
		"CreateSocketEventPort": binding.Func1(func(c call, port mem.Ptr[Descriptor]) errorCode {
			return s.descriptors.openInto(c, port, func() (int, error) { return unix.EpollCreate1(unix.EPOLL_CLOEXEC) })
		}),
		"CloseSocketEventPort": binding.Func1(func(c call, port Descriptor) errorCode { return codeOf(s.descriptors.Close(c, port)) }),
		"CreateSocketEventBuffer": binding.Func2(func(c call, count int32, result mem.Ptr[mem.Addr]) errorCode {
			if result == 0 || count < 0 {
				return badAddress
			}
			result.Set(c.Thread.Memory.Malloc(mem.Size(count) * mem.SizeOf[socketEvent]()))
			return 0
		}),
		"FreeSocketEventBuffer": binding.Func1(func(c call, events mem.Addr) errorCode {
			c.Thread.Memory.Free(events)
			return 0
		}),
		"TryChangeSocketEventRegistration": binding.Func5(s.changeRegistration),
		"WaitForSocketEvents":              binding.Func3(s.awaitSocketEvents),
	}
}

func (s *sockets) changeRegistration(_ call, port, fd Descriptor, current, wanted int32, data int64) errorCode {
	operation := unix.EPOLL_CTL_MOD
	switch {
	case !areKnown(current|wanted, socketEvents):
		return badArgument
	case current == wanted:
		return 0
	case current == 0:
		operation = unix.EPOLL_CTL_ADD
	case wanted == 0:
		operation = unix.EPOLL_CTL_DEL
	}
	event := unix.EpollEvent{Events: uint32(translate(wanted, socketEvents)) | unix.EPOLLET, Fd: int32(data), Pad: int32(data >> 32)}
	return codeOf(unix.EpollCtl(s.descriptors.Number(port), operation, s.descriptors.Number(fd), &event))
}

func (s *sockets) awaitSocketEvents(c call, port Descriptor, result mem.Ptr[socketEvent], count size32) errorCode {
	if result == 0 || count == 0 || count.Get() < 0 {
		return badAddress
	}
	var events [128]unix.EpollEvent
	n := c.Count(func() (int, error) {
		s.pacer.wait(&c.Thread.Runtime.Workers)
		return unix.EpollWait(s.descriptors.Number(port), events[:min(int(count.Get()), len(events))], -1)
	})
	s.pacer.note(n)
	count.Set(int32(max(n, 0)))
	if n < 0 {
		return codeOf(unix.Errno(c.Thread.Context.Errno()))
	}
	for i, e := range events[:n] {
		// Whoever reads or writes next learns of a hang-up.
		if e.Events&unix.EPOLLHUP != 0 {
			e.Events = e.Events&^unix.EPOLLHUP | unix.EPOLLIN | unix.EPOLLOUT
		}
		data := int64(uint32(e.Fd)) | int64(e.Pad)<<32
		result.Slice(int32(n))[i] = socketEvent{data: data, events: untranslate(int(e.Events), socketEvents)}
	}
	return 0
}
