package system

import (
	"math"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// An option is a level and a name.
type option struct{ level, name int32 }

const (
	socketLevel      = 0xFFFF
	reuseAddress     = 4
	exclusiveAddress = ^reuseAddress
	intSize          = 4
)

// dontFragment has more than two values on Linux, of which only IP_PMTUDISC_DO refuses a datagram that is too large.
var dontFragment = option{unix.SOL_IP, unix.IP_MTU_DISCOVER}

var socketOptions = map[option]option{
	{socketLevel, 1}: {unix.SOL_SOCKET, unix.SO_DEBUG}, {socketLevel, 2}: {unix.SOL_SOCKET, unix.SO_ACCEPTCONN},
	{socketLevel, reuseAddress}:     {unix.SOL_SOCKET, unix.SO_REUSEPORT},
	{socketLevel, exclusiveAddress}: {unix.SOL_SOCKET, unix.SO_REUSEPORT},
	{socketLevel, 8}:                {unix.SOL_SOCKET, unix.SO_KEEPALIVE}, {socketLevel, 0x10}: {unix.SOL_SOCKET, unix.SO_DONTROUTE},
	{socketLevel, 0x20}: {unix.SOL_SOCKET, unix.SO_BROADCAST}, {socketLevel, 0x80}: {unix.SOL_SOCKET, unix.SO_LINGER},
	{socketLevel, 0x100}: {unix.SOL_SOCKET, unix.SO_OOBINLINE}, {socketLevel, 0x1001}: {unix.SOL_SOCKET, unix.SO_SNDBUF},
	{socketLevel, 0x1002}: {unix.SOL_SOCKET, unix.SO_RCVBUF}, {socketLevel, 0x1003}: {unix.SOL_SOCKET, unix.SO_SNDLOWAT},
	{socketLevel, 0x1004}: {unix.SOL_SOCKET, unix.SO_RCVLOWAT}, {socketLevel, 0x1007}: {unix.SOL_SOCKET, unix.SO_ERROR},
	{socketLevel, 0x1005}: {unix.SOL_SOCKET, unix.SO_SNDTIMEO}, {socketLevel, 0x1006}: {unix.SOL_SOCKET, unix.SO_RCVTIMEO},
	{socketLevel, 0x1008}: {unix.SOL_SOCKET, unix.SO_TYPE},

	{0, 1}: {unix.SOL_IP, unix.IP_OPTIONS}, {0, 2}: {unix.SOL_IP, unix.IP_HDRINCL}, {0, 3}: {unix.SOL_IP, unix.IP_TOS},
	{0, 4}: {unix.SOL_IP, unix.IP_TTL}, {0, 9}: {unix.SOL_IP, unix.IP_MULTICAST_IF}, {0, 10}: {unix.SOL_IP, unix.IP_MULTICAST_TTL},
	{0, 11}: {unix.SOL_IP, unix.IP_MULTICAST_LOOP}, {0, 14}: dontFragment, {0, 19}: {unix.SOL_IP, unix.IP_PKTINFO},
	{0, 12}: {unix.SOL_IP, unix.IP_ADD_MEMBERSHIP}, {0, 13}: {unix.SOL_IP, unix.IP_DROP_MEMBERSHIP},
	{0, 15}: {unix.SOL_IP, unix.IP_ADD_SOURCE_MEMBERSHIP}, {0, 16}: {unix.SOL_IP, unix.IP_DROP_SOURCE_MEMBERSHIP},
	{0, 17}: {unix.SOL_IP, unix.IP_BLOCK_SOURCE}, {0, 18}: {unix.SOL_IP, unix.IP_UNBLOCK_SOURCE},

	{41, 4}: {unix.SOL_IPV6, unix.IPV6_UNICAST_HOPS}, {41, 9}: {unix.SOL_IPV6, unix.IPV6_MULTICAST_IF},
	{41, 10}: {unix.SOL_IPV6, unix.IPV6_MULTICAST_HOPS}, {41, 11}: {unix.SOL_IPV6, unix.IPV6_MULTICAST_LOOP},
	{41, 19}: {unix.SOL_IPV6, unix.IPV6_RECVPKTINFO}, {41, 21}: {unix.SOL_IPV6, unix.IPV6_HOPLIMIT},
	{41, 27}: {unix.SOL_IPV6, unix.IPV6_V6ONLY},

	{6, 1}: {unix.SOL_TCP, unix.TCP_NODELAY}, {6, 3}: {unix.SOL_TCP, unix.TCP_KEEPIDLE}, {6, 15}: {unix.SOL_TCP, unix.TCP_FASTOPEN},
	{6, 16}: {unix.SOL_TCP, unix.TCP_KEEPCNT}, {6, 17}: {unix.SOL_TCP, unix.TCP_KEEPINTVL},
}

type groupMembership struct {
	address           ipAddress
	interfaceIndex, _ uint32
}

// holderOf returns the socket that has an option. A dialed one has only its time limits itself.
func (s *sockets) holderOf(fd Descriptor, o option) Descriptor {
	if o.level == unix.SOL_SOCKET && slices.Contains(timeLimits, int(o.name)) {
		return fd
	}
	return s.dialer.settingsOf(fd)
}

var timeLimits = []int{unix.SO_RCVTIMEO, unix.SO_SNDTIMEO}

func (s *sockets) getOption(c call, fd Descriptor, level, name int32, value mem.Addr, size size32) errorCode {
	if size == 0 || size.Get() < 0 {
		return badAddress
	}
	return s.onSocket(c, unix.SYS_GETSOCKOPT, s.holderOf(fd, option{level, name}), mem.Addr(level), mem.Addr(name), value, mem.Addr(size))
}

func (s *sockets) setOption(c call, fd Descriptor, level, name int32, value mem.Addr, size int32) errorCode {
	if value == 0 || size < 0 {
		return badAddress
	}
	code := s.onSocket(c, unix.SYS_SETSOCKOPT, s.holderOf(fd, option{level, name}), mem.Addr(level), mem.Addr(name), value, mem.Addr(size))
	// The system may give less than this asks for, and a sandbox gives no more than the default.
	if level == unix.SOL_SOCKET && name == unix.SO_SNDBUF && code == codeOf(unix.EPERM) {
		return 0
	}
	return code
}

func (s *sockets) optionFunctions() table {
	timeout := func(name int) binding.Function[call] {
		return binding.Func2(func(c call, fd Descriptor, milliseconds int32) errorCode {
			if milliseconds < 0 {
				return badArgument
			}
			limit := unix.NsecToTimeval(int64(vm.Milliseconds(milliseconds)))
			return codeOf(unix.SetsockoptTimeval(s.descriptors.Number(fd), unix.SOL_SOCKET, name, &limit))
		})
	}
	return table{
		"GetRawSockOpt": binding.Func5(s.getOption),
		"SetRawSockOpt": binding.Func5(s.setOption),
		"GetSockOpt":    binding.Func5(s.getPortableOption),
		"SetSockOpt":    binding.Func5(s.setPortableOption),
		"GetSocketErrorOption": binding.Func2(func(c call, fd Descriptor, result mem.Ptr[errorCode]) errorCode {
			if result == 0 {
				return badAddress
			}
			if dialed := s.dialer.connectionOf(fd); dialed != nil {
				result.Set(codeOf(dialed.state()))
				return 0
			}
			errno, err := unix.GetsockoptInt(s.descriptors.Number(fd), unix.SOL_SOCKET, unix.SO_ERROR)
			result.Set(codeOf(unix.Errno(errno)))
			return codeOf(err)
		}),
		"GetLingerOption": binding.Func2(func(c call, fd Descriptor, result mem.Ptr[unix.Linger]) errorCode {
			if result == 0 {
				return badAddress
			}
			linger, err := unix.GetsockoptLinger(s.descriptors.Number(s.dialer.settingsOf(fd)), unix.SOL_SOCKET, unix.SO_LINGER)
			result.Set(*linger)
			return codeOf(err)
		}),
		"SetLingerOption": binding.Func2(func(c call, fd Descriptor, linger mem.Ptr[unix.Linger]) errorCode {
			switch {
			case linger == 0:
				return badAddress
			case linger.At().Onoff != 0 && uint32(linger.At().Linger) > math.MaxUint16:
				return badArgument
			}
			return s.setOption(c, fd, unix.SOL_SOCKET, unix.SO_LINGER, mem.Addr(linger), unix.SizeofLinger)
		}),
		"SetReceiveTimeout": timeout(unix.SO_RCVTIMEO),
		"SetSendTimeout":    timeout(unix.SO_SNDTIMEO),
		"GetIPv4MulticastOption": onGroup(ipv4Actions, func(c call, fd Descriptor, name int32, request mem.Addr) errorCode {
			return s.getOption(c, fd, unix.SOL_IP, name, request, sizeCell(c, unix.SizeofIPMreqn))
		}),
		"SetIPv4MulticastOption": onGroup(ipv4Actions, func(c call, fd Descriptor, name int32, request mem.Addr) errorCode {
			return s.setOption(c, fd, unix.SOL_IP, name, request, unix.SizeofIPMreqn)
		}),
		"GetIPv6MulticastOption": onGroup(ipv6Actions, func(c call, fd Descriptor, name int32, group mem.Addr) errorCode {
			request := mem.Ptr[unix.IPv6Mreq](c.Thread.Stack.Scratch(unix.SizeofIPv6Mreq))
			code := s.getOption(c, fd, unix.SOL_IPV6, name, mem.Addr(request), sizeCell(c, unix.SizeofIPv6Mreq))
			mem.Store(group, groupMembership{address: ipAddress{bytes: request.At().Multiaddr}, interfaceIndex: request.At().Interface})
			return code
		}),
		"SetIPv6MulticastOption": onGroup(ipv6Actions, func(c call, fd Descriptor, name int32, at mem.Addr) errorCode {
			group := mem.Load[groupMembership](at)
			request := unix.IPv6Mreq{Multiaddr: group.address.bytes, Interface: group.interfaceIndex}
			return codeOf(unix.SetsockoptIPv6Mreq(s.descriptors.Number(fd), unix.SOL_IPV6, int(name), &request))
		}),
		"GetSocketType": binding.Func5(s.describeSocket),
	}
}

// These are the options for joining a group, leaving it, and choosing an interface.
var (
	ipv4Actions = []int32{unix.IP_ADD_MEMBERSHIP, unix.IP_DROP_MEMBERSHIP, unix.IP_MULTICAST_IF}
	ipv6Actions = []int32{unix.IPV6_JOIN_GROUP, unix.IPV6_LEAVE_GROUP, unix.IPV6_MULTICAST_IF}
)

func onGroup(actions []int32, do func(c call, fd Descriptor, name int32, request mem.Addr) errorCode) binding.Function[call] {
	return binding.Func3(func(c call, fd Descriptor, action uint32, request mem.Addr) errorCode {
		switch {
		case request == 0:
			return badAddress
		case int(action) >= len(actions):
			return badArgument
		}
		return do(c, fd, actions[action], request)
	})
}

// sizeCell returns a size that the system can change.
func sizeCell(c call, size int32) size32 {
	cell := size32(c.Thread.Stack.Scratch(intSize))
	cell.Set(size)
	return cell
}

// describeSocket gives -1 for what is not known, even of a descriptor that is no socket.
func (s *sockets) describeSocket(c call, fd Descriptor, family, kind, protocol, isListening size32) errorCode {
	if slices.Contains([]size32{family, kind, protocol, isListening}, 0) {
		return badAddress
	}
	ask := func(name int) int {
		value, err := unix.GetsockoptInt(s.descriptors.Number(s.dialer.settingsOf(fd)), unix.SOL_SOCKET, name)
		if err != nil {
			return -1
		}
		return value
	}
	domain := ask(unix.SO_DOMAIN)
	family.Set(families.portable(domain))
	kind.Set(portableKind(int32(ask(unix.SO_TYPE))))
	protocol.Set(portableProtocol(domain, ask(unix.SO_PROTOCOL)))
	isListening.Set(boolean(ask(unix.SO_ACCEPTCONN) > 0))
	return 0
}

func portableKind(native int32) int32 {
	if isSocketKind(native) {
		return native
	}
	return -1
}

// reuse stands for both ReuseAddress and ExclusiveAddressUse.
var reuse = option{unix.SOL_SOCKET, unix.SO_REUSEPORT}

func (s *sockets) getPortableOption(c call, fd Descriptor, level, name int32, value, size size32) errorCode {
	native, ok := socketOptions[option{level, name}]
	switch {
	case size == 0 || size.Get() < 0:
		return badAddress
	case !ok:
		return unsupported
	case native == reuse && size.Get() != intSize:
		return badArgument
	}
	if code := s.getOption(c, fd, native.level, native.name, mem.Addr(value), size); code != 0 {
		return code
	}
	switch {
	case native == option{unix.SOL_SOCKET, unix.SO_TYPE} && (size.Get() != intSize || !isSocketKind(value.Get())):
		return unsupported
	case name == exclusiveAddress:
		value.Set(boolean(value.Get() == 0))
	case native == dontFragment && size.Get() == intSize:
		value.Set(boolean(value.Get() == unix.IP_PMTUDISC_DO))
	}
	return 0
}

// setPortableOption gives ReuseAddress its meaning on Windows, which takes both of Linux's options.
func (s *sockets) setPortableOption(c call, fd Descriptor, level, name int32, value size32, size int32) errorCode {
	native, ok := socketOptions[option{level, name}]
	fd = s.holderOf(fd, native)
	switch {
	case size < 0 || value == 0:
		return badAddress
	case !ok:
		return unsupported
	case native == dontFragment && size > 0:
		mode := unix.IP_PMTUDISC_DONT
		if slices.Max(mem.Addr(value).Bytes(mem.Size(min(size, intSize)))) != 0 {
			mode = unix.IP_PMTUDISC_DO
		}
		return codeOf(unix.SetsockoptInt(s.descriptors.Number(fd), unix.SOL_IP, unix.IP_MTU_DISCOVER, mode))
	case native != reuse:
		return s.setOption(c, fd, native.level, native.name, mem.Addr(value), size)
	case size != intSize, name == exclusiveAddress && value.Get()&^1 != 0:
		return badArgument
	}
	mayReuse := int(boolean((value.Get() != 0) == (name == reuseAddress)))
	if err := unix.SetsockoptInt(s.descriptors.Number(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, mayReuse); err != nil {
		return codeOf(err)
	}
	return codeOf(unix.SetsockoptInt(s.descriptors.Number(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, mayReuse))
}
