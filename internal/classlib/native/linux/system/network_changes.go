package system

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// A networkChange is a NetworkChangeKind.
type networkChange int32

const (
	addressAdded networkChange = iota
	addressRemoved
	availabilityChanged
)

func (s *sockets) networkChangeFunctions() table {
	return table{
		"CreateNetworkChangeListenerSocket": binding.Func1(s.listenForChanges),
		"ReadEvents":                        binding.Func2(s.showChanges),
	}
}

// listenForChanges refuses a confined runtime, which could change the routes through the socket. HttpClient does without.
func (s *sockets) listenForChanges(c call, result mem.Ptr[Descriptor]) errorCode {
	const subjects = unix.RTMGRP_LINK | unix.RTMGRP_IPV4_IFADDR | unix.RTMGRP_IPV6_IFADDR | unix.RTMGRP_IPV4_ROUTE | unix.RTMGRP_IPV6_ROUTE
	return s.descriptors.openInto(c, result, func() (int, error) {
		if c.Process.IsConfined() {
			return -1, unix.EACCES
		}
		fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
		if err != nil {
			return -1, err
		}
		if err := unix.Bind(fd, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: subjects}); err != nil {
			return -1, errors.Join(err, unix.Close(fd))
		}
		return fd, nil
	})
}

// showChanges calls back with each change that one datagram tells of.
func (s *sockets) showChanges(c call, fd Descriptor, onChange mem.Addr) errorCode {
	const largestDatagram = 32 << 10
	datagram := make([]byte, largestDatagram)
	size, _, err := unix.Recvfrom(s.descriptors.Number(fd), datagram, unix.MSG_DONTWAIT)
	var changes []networkChange
	switch {
	case errors.Is(err, unix.ENOBUFS):
		// Some were lost, so anything may have changed. An error would end the listening for good.
		changes = []networkChange{addressAdded, availabilityChanged}
	case err != nil:
		return codeOf(err)
	default:
		changes = changesIn(datagram[:size])
	}
	for _, change := range changes {
		c.Thread.Call(c.Thread.Runtime.MethodAt(onChange), mem.Word(fd), mem.Word(change))
	}
	return 0
}

func changesIn(datagram []byte) (changes []networkChange) {
	messages, _ := syscall.ParseNetlinkMessage(datagram) // The kernel's are well formed.
	for _, m := range messages {
		switch m.Header.Type {
		case unix.RTM_NEWADDR:
			changes = append(changes, addressAdded)
		case unix.RTM_DELADDR:
			changes = append(changes, addressRemoved)
		case unix.RTM_NEWLINK, unix.RTM_DELLINK:
			changes = append(changes, availabilityChanged)
		case unix.RTM_NEWROUTE, unix.RTM_DELROUTE:
			if m.Data[unsafe.Offsetof(unix.RtMsg{}.Table)] == unix.RT_TABLE_MAIN {
				changes = append(changes, availabilityChanged)
			}
		}
	}
	return changes
}
