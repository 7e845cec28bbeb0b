package system

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/vm"
	"golang.org/x/sys/unix"
)

// An option is a level and a name.
type option struct{ level, name int32 }

const (
	socketLevel      = 0xFFFF
	reuseAddress     = 4
	exclusiveAddress = ^reuseAddress
)

// dontFragment has more than two values on Linux, of which only IP_PMTUDISC_DO refuses a datagram that is too large.
var dontFragment = option{unix.SOL_IP, unix.IP_MTU_DISCOVER}

var socketOptions = map[option]option{
	{socketLevel, 1}: {unix.SOL_SOCKET, unix.SO_DEBUG}, {socketLevel, 2}: {unix.SOL_SOCKET, unix.SO_ACCEPTCONN},
	{socketLevel, reuseAddress}: {unix.SOL_SOCKET, unix.SO_REUSEPORT}, {socketLevel, exclusiveAddress}: {unix.SOL_SOCKET, unix.SO_REUSEPORT},
	{socketLevel, 8}: {unix.SOL_SOCKET, unix.SO_KEEPALIVE}, {socketLevel, 0x10}: {unix.SOL_SOCKET, unix.SO_DONTROUTE},
	{socketLevel, 0x20}: {unix.SOL_SOCKET, unix.SO_BROADCAST}, {socketLevel, 0x80}: {unix.SOL_SOCKET, unix.SO_LINGER},
	{socketLevel, 0x100}: {unix.SOL_SOCKET, unix.SO_OOBINLINE}, {socketLevel, 0x1001}: {unix.SOL_SOCKET, unix.SO_SNDBUF},
	{socketLevel, 0x1002}: {unix.SOL_SOCKET, unix.SO_RCVBUF}, {socketLevel, 0x1003}: {unix.SOL_SOCKET, unix.SO_SNDLOWAT},
	{socketLevel, 0x1004}: {unix.SOL_SOCKET, unix.SO_RCVLOWAT}, {socketLevel, 0x1007}: {unix.SOL_SOCKET, unix.SO_ERROR},
	{socketLevel, 0x1008}: {unix.SOL_SOCKET, unix.SO_TYPE},

	{0, 1}: {unix.SOL_IP, unix.IP_OPTIONS}, {0, 2}: {unix.SOL_IP, unix.IP_HDRINCL}, {0, 3}: {unix.SOL_IP, unix.IP_TOS},
	{0, 4}: {unix.SOL_IP, unix.IP_TTL}, {0, 9}: {unix.SOL_IP, unix.IP_MULTICAST_IF}, {0, 10}: {unix.SOL_IP, unix.IP_MULTICAST_TTL},
	{0, 11}: {unix.SOL_IP, unix.IP_MULTICAST_LOOP}, {0, 14}: dontFragment, {0, 19}: {unix.SOL_IP, unix.IP_PKTINFO},
	{0, 12}: {unix.SOL_IP, unix.IP_ADD_MEMBERSHIP}, {0, 13}: {unix.SOL_IP, unix.IP_DROP_MEMBERSHIP},
	{0, 15}: {unix.SOL_IP, unix.IP_ADD_SOURCE_MEMBERSHIP}, {0, 16}: {unix.SOL_IP, unix.IP_DROP_SOURCE_MEMBERSHIP},
	{0, 17}: {unix.SOL_IP, unix.IP_BLOCK_SOURCE}, {0, 18}: {unix.SOL_IP, unix.IP_UNBLOCK_SOURCE},

	{41, 4}: {unix.SOL_IPV6, unix.IPV6_UNICAST_HOPS}, {41, 9}: {unix.SOL_IPV6, unix.IPV6_MULTICAST_IF},
	{41, 10}: {unix.SOL_IPV6, unix.IPV6_MULTICAST_HOPS}, {41, 11}: {unix.SOL_IPV6, unix.IPV6_MULTICAST_LOOP},
	{41, 19}: {unix.SOL_IPV6, unix.IPV6_RECVPKTINFO}, {41, 21}: {unix.SOL_IPV6, unix.IPV6_HOPLIMIT}, {41, 27}: {unix.SOL_IPV6, unix.IPV6_V6ONLY},

	{6, 1}: {unix.SOL_TCP, unix.TCP_NODELAY}, {6, 3}: {unix.SOL_TCP, unix.TCP_KEEPIDLE}, {6, 15}: {unix.SOL_TCP, unix.TCP_FASTOPEN},
	{6, 16}: {unix.SOL_TCP, unix.TCP_KEEPCNT}, {6, 17}: {unix.SOL_TCP, unix.TCP_KEEPINTVL},
}

type groupMembership struct {
	address           ipAddress
	interfaceIndex, _ uint32
}

func (c call) getOption(fd descriptor, level, name int32, value mem.Addr, size size32) errorCode {
	return c.onSocket(unix.SYS_GETSOCKOPT, fd, mem.Addr(level), mem.Addr(name), value, mem.Addr(size))
}

func (c call) setOption(fd descriptor, level, name int32, value mem.Addr, size int32) errorCode {
	return c.onSocket(unix.SYS_SETSOCKOPT, fd, mem.Addr(level), mem.Addr(name), value, mem.Addr(size))
}

func socketOptionFunctions() table {
	timeout := func(name int) binding.Function[call] {
		return binding.Func2(func(c call, fd descriptor, milliseconds int32) errorCode {
			limit := unix.NsecToTimeval(int64(max(vm.Milliseconds(milliseconds), 0)))
			return codeOf(unix.SetsockoptTimeval(c.fd(fd), unix.SOL_SOCKET, name, &limit))
		})
	}
	// Linux does not tell which groups a socket has joined.
	cannotBeRead := binding.Func3(func(call, descriptor, int32, mem.Addr) errorCode { return codeOf(unix.ENOPROTOOPT) })
	return table{
		"GetRawSockOpt": binding.Func5(call.getOption),
		"SetRawSockOpt": binding.Func5(call.setOption),
		"GetSockOpt": binding.Func5(func(c call, fd descriptor, level, name int32, value, size size32) errorCode {
			native, ok := socketOptions[option{level, name}]
			if !ok {
				return codeOf(unix.ENOTSUP)
			}
			code := c.getOption(fd, native.level, native.name, mem.Addr(value), size)
			if name == exclusiveAddress {
				value.Set(boolean(value.Get() == 0))
			} else if native == dontFragment && code == 0 {
				value.Set(boolean(value.Get() == unix.IP_PMTUDISC_DO))
			}
			return code
		}),
		"SetSockOpt": binding.Func5(call.setPortableOption),
		"GetSocketErrorOption": binding.Func2(func(c call, fd descriptor, result mem.Ptr[errorCode]) errorCode {
			errno, err := unix.GetsockoptInt(c.fd(fd), unix.SOL_SOCKET, unix.SO_ERROR)
			result.Set(codeOf(unix.Errno(errno)))
			return codeOf(err)
		}),
		"GetLingerOption": binding.Func2(func(c call, fd descriptor, result mem.Ptr[unix.Linger]) errorCode {
			linger, err := unix.GetsockoptLinger(c.fd(fd), unix.SOL_SOCKET, unix.SO_LINGER)
			result.Set(*linger)
			return codeOf(err)
		}),
		"SetLingerOption": binding.Func2(func(c call, fd descriptor, linger mem.Addr) errorCode {
			return c.setOption(fd, unix.SOL_SOCKET, unix.SO_LINGER, linger, unix.SizeofLinger)
		}),
		"SetReceiveTimeout": timeout(unix.SO_RCVTIMEO),
		"SetSendTimeout":    timeout(unix.SO_SNDTIMEO),
		"SetIPv4MulticastOption": binding.Func3(func(c call, fd descriptor, action int32, request mem.Addr) errorCode {
			return c.setOption(fd, unix.SOL_IP, [...]int32{unix.IP_ADD_MEMBERSHIP, unix.IP_DROP_MEMBERSHIP, unix.IP_MULTICAST_IF}[action], request, unix.SizeofIPMreqn)
		}),
		"SetIPv6MulticastOption": binding.Func3(func(c call, fd descriptor, action int32, group mem.Ptr[groupMembership]) errorCode {
			request := unix.IPv6Mreq{Multiaddr: group.At().address.bytes, Interface: group.At().interfaceIndex}
			return codeOf(unix.SetsockoptIPv6Mreq(c.fd(fd), unix.SOL_IPV6, [...]int{unix.IPV6_JOIN_GROUP, unix.IPV6_LEAVE_GROUP}[action], &request))
		}),
		"GetIPv4MulticastOption": cannotBeRead, "GetIPv6MulticastOption": cannotBeRead,
		"GetSocketType": binding.Func5(func(c call, fd descriptor, family, kind, protocol, isListening size32) errorCode {
			for name, result := range map[int]size32{unix.SO_DOMAIN: family, unix.SO_TYPE: kind, unix.SO_PROTOCOL: protocol, unix.SO_ACCEPTCONN: isListening} {
				value, err := unix.GetsockoptInt(c.fd(fd), unix.SOL_SOCKET, name)
				if result.Set(int32(value)); err != nil {
					return codeOf(err)
				}
			}
			family.Set(families.portable(int(family.Get())))
			return 0
		}),
	}
}

// setPortableOption gives ReuseAddress its meaning on Windows, which takes both of Linux's options.
func (c call) setPortableOption(fd descriptor, level, name int32, value size32, size int32) errorCode {
	native, ok := socketOptions[option{level, name}]
	switch {
	case !ok:
		return codeOf(unix.ENOTSUP)
	case native == dontFragment && size > 0:
		mode := unix.IP_PMTUDISC_DONT
		if slices.Max(mem.Addr(value).Bytes(int(size))) != 0 {
			mode = unix.IP_PMTUDISC_DO
		}
		return codeOf(unix.SetsockoptInt(c.fd(fd), unix.SOL_IP, unix.IP_MTU_DISCOVER, mode))
	case native != option{unix.SOL_SOCKET, unix.SO_REUSEPORT}:
		return c.setOption(fd, native.level, native.name, mem.Addr(value), size)
	}
	reuse := int(boolean((value.Get() != 0) == (name == reuseAddress)))
	return codeOf(errors.Join(unix.SetsockoptInt(c.fd(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, reuse), unix.SetsockoptInt(c.fd(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, reuse)))
}
