package system

import (
	"math/bits"
	"net"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

type (
	// An address4 also serves for the family of any address, and the port of either.
	address4 = mem.Ptr[unix.RawSockaddrInet4]
	address6 = mem.Ptr[unix.RawSockaddrInet6]

	ipAddress struct {
		bytes         [16]byte
		isIPv6, scope uint32
	}

	packetInformation struct {
		address           ipAddress
		interfaceIndex, _ int32
	}
)

// familySize is that of the field with which every address begins.
const familySize = 2

// An addressCheck says why a socket address has no such part, or gives zero.
type addressCheck func(a address4, size int32) errorCode

func checkFamily(a address4, size int32) errorCode {
	if a == 0 || size < familySize {
		return badAddress
	}
	return 0
}

func checkPort(a address4, size int32) errorCode {
	if code := checkFamily(a, size); code != 0 {
		return code
	}
	switch a.At().Family {
	case unix.AF_INET:
		return checkIPv4(a, size)
	case unix.AF_INET6:
		return checkIP(a, size, unix.AF_INET6, unix.SizeofSockaddrInet6)
	}
	return codeOf(unix.EAFNOSUPPORT)
}

func checkIP(a address4, size int32, family uint16, leastSize int32) errorCode {
	switch {
	case a == 0 || size < leastSize:
		return badAddress
	case a.At().Family != family:
		return badArgument
	}
	return 0
}

func checkIPv4(a address4, size int32) errorCode {
	return checkIP(a, size, unix.AF_INET, unix.SizeofSockaddrInet4)
}

func checkIPv6(a address6, size int32, bytes mem.Ptr[[16]byte], length int32) errorCode {
	if bytes == 0 || length < net.IPv6len {
		return badAddress
	}
	return checkIP(address4(a), size, unix.AF_INET6, unix.SizeofSockaddrInet6)
}

// reads binds the reading of a part of a socket address.
func reads[T any](check addressCheck, get func(*unix.RawSockaddrInet4) T) binding.Function[call] {
	return binding.Func3(func(_ call, a address4, size int32, result mem.Ptr[T]) errorCode {
		code := check(a, size)
		if result == 0 {
			return badAddress
		}
		if code == 0 {
			result.Set(get(a.At()))
		}
		return code
	})
}

// writes binds the writing of one.
func writes[T any](check addressCheck, set func(*unix.RawSockaddrInet4, T)) binding.Function[call] {
	return binding.Func3(func(_ call, a address4, size int32, value T) errorCode {
		code := check(a, size)
		if code == 0 {
			set(a.At(), value)
		}
		return code
	})
}

func setFamily(_ call, a address4, size, family int32) errorCode {
	if code := checkFamily(a, size); code != 0 {
		return code
	}
	native, ok := families[family]
	if !ok {
		a.At().Family = uint16(family)
		return codeOf(unix.EAFNOSUPPORT)
	}
	a.At().Family = uint16(native)
	return 0
}

func getIPv6(_ call, a address6, size int32, bytes mem.Ptr[[16]byte], length int32, scope mem.Ptr[uint32]) errorCode {
	if scope == 0 {
		return badAddress
	}
	code := checkIPv6(a, size, bytes, length)
	if code == 0 {
		bytes.Set(a.At().Addr)
		scope.Set(a.At().Scope_id)
	}
	return code
}

func setIPv6(_ call, a address6, size int32, bytes mem.Ptr[[16]byte], length int32, scope uint32) errorCode {
	code := checkIPv6(a, size, bytes, length)
	if code == 0 {
		a.Set(unix.RawSockaddrInet6{Family: unix.AF_INET6, Port: a.At().Port, Addr: bytes.Get(), Scope_id: scope})
	}
	return code
}

func addressFunctions() table {
	type inet4 = unix.RawSockaddrInet4
	return table{
		"GetAddressFamily":      reads(checkFamily, func(a *inet4) int32 { return families.portable(int(a.Family)) }),
		"SetAddressFamily":      binding.Func3(setFamily),
		"GetPort":               reads(checkPort, func(a *inet4) uint16 { return bits.ReverseBytes16(a.Port) }),
		"SetPort":               writes(checkPort, func(a *inet4, port uint16) { a.Port = bits.ReverseBytes16(port) }),
		"GetIPv4Address":        reads(checkIPv4, func(a *inet4) [4]byte { return a.Addr }),
		"SetIPv4Address":        writes(checkIPv4, func(a *inet4, address [4]byte) { a.Addr = address }),
		"GetIPv6Address":        binding.Func5(getIPv6),
		"SetIPv6Address":        binding.Func5(setIPv6),
		"GetMaximumAddressSize": binding.Func0(func(call) int32 { return mostAddressBytes }),
		"GetSocketAddressSizes": binding.Func4(func(_ call, ipv4, ipv6, local, most size32) errorCode {
			if slices.Contains([]size32{ipv4, ipv6, local, most}, 0) {
				return badAddress
			}
			ipv4.Set(unix.SizeofSockaddrInet4)
			ipv6.Set(unix.SizeofSockaddrInet6)
			local.Set(unix.SizeofSockaddrUnix)
			most.Set(mostAddressBytes)
			return 0
		}),
		"GetDomainSocketSizes": binding.Proc3(func(_ call, pathOffset, pathSize, size size32) {
			pathOffset.Set(familySize)
			pathSize.Set(unix.SizeofSockaddrUnix - familySize)
			size.Set(unix.SizeofSockaddrUnix)
		}),

		"PlatformSupportsDualModeIPv4PacketInfo": binding.Func0(func(call) int32 { return 1 }),
		"GetControlMessageBufferSize": binding.Func2(func(_ call, isIPv4, isIPv6 int32) (size int32) {
			if isIPv4 != 0 {
				size += int32(unix.CmsgSpace(unix.SizeofInet4Pktinfo))
			}
			if isIPv6 != 0 {
				size += int32(unix.CmsgSpace(unix.SizeofInet6Pktinfo))
			}
			return size
		}),
		"TryGetIPPacketInformation": binding.Func3(packetInformationOf),
		"InterfaceNameToIndex": binding.Func1(func(c call, name text) uint32 {
			if !c.Process.HasNetwork() {
				return 0
			}
			if found, err := net.InterfaceByName(strings.TrimPrefix(name.String(), "%")); err == nil {
				return uint32(found.Index)
			}
			return 0
		}),
	}
}

// mostAddressBytes is the size of sockaddr_storage.
const mostAddressBytes = 128

func packetInformationOf(_ call, header mem.Ptr[messageHeader], isIPv4 int32, result mem.Ptr[packetInformation]) int32 {
	if header == 0 || result == 0 || header.At().control == 0 {
		return 0
	}
	messages, _ := unix.ParseSocketControlMessage(header.At().control.Bytes(mem.Size(header.At().controlSize)))
	for _, m := range messages {
		var found packetInformation
		switch kind := (option{m.Header.Level, m.Header.Type}); {
		case isIPv4 != 0 && kind == option{unix.SOL_IP, unix.IP_PKTINFO}:
			info := mem.Load[unix.Inet4Pktinfo](mem.AddrOf(m.Data))
			copy(found.address.bytes[:], info.Addr[:])
			found.interfaceIndex = info.Ifindex
		case isIPv4 == 0 && kind == option{unix.SOL_IPV6, unix.IPV6_PKTINFO}:
			info := mem.Load[unix.Inet6Pktinfo](mem.AddrOf(m.Data))
			found = packetInformation{address: ipAddress{bytes: info.Addr, isIPv6: 1}, interfaceIndex: int32(info.Ifindex)}
		default:
			continue
		}
		result.Set(found)
		return 1
	}
	return 0
}
