package system

import (
	"errors"
	"math/bits"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/unix"
)

type (
	address6 = mem.Ptr[unix.RawSockaddrInet6]

	ipAddress struct {
		bytes         [16]byte
		isIPv6, scope uint32
	}

	hostEntry struct {
		name, _   mem.Addr
		addresses mem.Ptr[ipAddress]
		count     int32
	}

	packetInformation struct {
		address           ipAddress
		interfaceIndex, _ int32
	}
)

// The errors of name resolution.
const (
	lookupAgain  = 1
	lookupFailed = 3
	lookupNoName = 5
)

// reads binds the reading of a part of a socket address.
func reads[A, T any](get func(*A) T) binding.Function[call] {
	return binding.Func3(func(_ call, address mem.Ptr[A], _ int32, result mem.Ptr[T]) errorCode {
		result.Set(get(address.At()))
		return 0
	})
}

// writes binds the writing of one.
func writes[A, T any](set func(*A, T)) binding.Function[call] {
	return binding.Func3(func(_ call, address mem.Ptr[A], _ int32, value T) errorCode {
		set(address.At(), value)
		return 0
	})
}

func addressFunctions() table {
	type inet4 = unix.RawSockaddrInet4
	return table{
		"GetAddressFamily": reads(func(a *inet4) int32 { return families.portable(int(a.Family)) }),
		"SetAddressFamily": writes(func(a *inet4, family int32) { a.Family = uint16(families[family]) }),
		"GetPort":          reads(func(a *inet4) uint16 { return bits.ReverseBytes16(a.Port) }),
		"SetPort":          writes(func(a *inet4, port uint16) { a.Port = bits.ReverseBytes16(port) }),
		"GetIPv4Address":   reads(func(a *inet4) [4]byte { return a.Addr }),
		"SetIPv4Address":   writes(func(a *inet4, address [4]byte) { a.Family, a.Addr = unix.AF_INET, address }),
		"GetIPv6Address": binding.Func5(func(_ call, a address6, _ int32, address mem.Ptr[[16]byte], _ int32, scope mem.Ptr[uint32]) errorCode {
			*address.At(), *scope.At() = a.At().Addr, a.At().Scope_id
			return 0
		}),
		"SetIPv6Address": binding.Func5(func(_ call, a address6, _ int32, address mem.Ptr[[16]byte], _ int32, scope uint32) errorCode {
			a.Set(unix.RawSockaddrInet6{Family: unix.AF_INET6, Port: a.At().Port, Addr: address.Get(), Scope_id: scope})
			return 0
		}),
		"GetMaximumAddressSize": binding.Func0(func(call) int32 { return mostAddressBytes }),
		"GetSocketAddressSizes": binding.Func4(func(_ call, ipv4, ipv6, local, most size32) errorCode {
			*ipv4.At(), *ipv6.At(), *local.At(), *most.At() = unix.SizeofSockaddrInet4, unix.SizeofSockaddrInet6, unix.SizeofSockaddrUnix, mostAddressBytes
			return 0
		}),
		"GetDomainSocketSizes": binding.Proc3(func(_ call, pathOffset, pathSize, size size32) {
			*pathOffset.At(), *pathSize.At(), *size.At() = 2, unix.SizeofSockaddrUnix-2, unix.SizeofSockaddrUnix
		}),

		"PlatformSupportsDualModeIPv4PacketInfo": binding.Func0(func(call) int32 { return 1 }),
		"GetControlMessageBufferSize": binding.Func2(func(_ call, isIPv4, isIPv6 int32) int32 {
			return boolean(isIPv4 != 0)*int32(unix.CmsgSpace(unix.SizeofInet4Pktinfo)) + boolean(isIPv6 != 0)*int32(unix.CmsgSpace(unix.SizeofInet6Pktinfo))
		}),
		"TryGetIPPacketInformation": binding.Func3(packetInformationOf),
		"InterfaceNameToIndex": binding.Func1(func(_ call, name text) uint32 {
			if found, err := net.InterfaceByName(strings.TrimPrefix(name.String(), "%")); err == nil {
				return uint32(found.Index)
			}
			return 0
		}),

		"GetHostEntryForName": binding.Func3(call.lookUpHost),
		"FreeHostEntry": binding.Proc1(func(c call, entry mem.Ptr[hostEntry]) {
			c.Free(entry.At().name)
			c.Free(mem.Addr(entry.At().addresses))
		}),
		"GetNameInfo": binding.Func8(func(c call, address buffer, size int32, _ bool, host buffer, room int32, _ buffer, _, _ int32) int32 {
			if !c.World.HasNetwork() {
				return lookupFailed
			}
			var names []string
			if c.Block(func() { names, _ = net.DefaultResolver.LookupAddr(c.Lifetime(), net.IP(address.Slice(size)).String()) }); len(names) == 0 {
				return lookupNoName
			}
			fill(host, room, strings.TrimSuffix(names[0], "."))
			return 0
		}),
		"GetDomainName": binding.Func2(func(c call, to buffer, size int32) int32 {
			var name unix.Utsname
			err := unix.Uname(&name)
			fill(to, size, unix.ByteSliceToString(name.Domainname[:]))
			return c.Fail(err)
		}),
	}
}

// mostAddressBytes is the size of sockaddr_storage.
const mostAddressBytes = 128

func packetInformationOf(_ call, header mem.Ptr[messageHeader], isIPv4 int32, result mem.Ptr[packetInformation]) int32 {
	messages, _ := unix.ParseSocketControlMessage(header.At().control.Bytes(int(header.At().controlSize)))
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

func (c call) lookUpHost(name text, family int32, result mem.Ptr[hostEntry]) int32 {
	if !c.World.HasNetwork() {
		return lookupFailed
	}
	var found []netip.Addr
	var err error
	network := map[int]string{unix.AF_INET: "4", unix.AF_INET6: "6"}[families[family]]
	c.Block(func() {
		found, err = net.DefaultResolver.LookupNetIP(c.Lifetime(), "ip"+network, name.String())
	})
	var failure *net.DNSError
	switch {
	case errors.As(err, &failure) && failure.IsTemporary:
		return lookupAgain
	case err != nil:
		return lookupNoName
	}
	var all []ipAddress
	for _, address := range found {
		all = append(all, portableAddress(address.Unmap(), 0))
	}
	if own, _ := os.Hostname(); strings.EqualFold(own, name.String()) {
		all = c.withOwnAddresses(all, families[family])
	}
	entry := hostEntry{name: c.CString(name.String()), count: int32(len(all))}
	entry.addresses = mem.Ptr[ipAddress](c.Malloc(len(all) * int(unsafe.Sizeof(ipAddress{}))))
	copy(entry.addresses.Slice(entry.count), all)
	result.Set(entry)
	return 0
}

func portableAddress(address netip.Addr, interfaceIndex int32) ipAddress {
	converted := ipAddress{isIPv6: uint32(boolean(address.Is6()))}
	if copy(converted.bytes[:], address.AsSlice()); address.Is6() && address.IsLinkLocalUnicast() {
		converted.scope = uint32(interfaceIndex)
	}
	return converted
}

// withOwnAddresses adds those of the interfaces that are up, since programs look up the host's name to learn them.
// Loopback counts only for a family that has no other.
func (c call) withOwnAddresses(all []ipAddress, family int) []ipAddress {
	interfaces, addresses, _ := c.network() // Then the resolver's answer stands.
	var outer, loopback [2][]ipAddress      // by isIPv6
	for _, a := range addresses {
		i := slices.IndexFunc(interfaces, func(i networkInterface) bool { return i.index == a.index && i.state == interfaceUp })
		switch converted := a.portable(); {
		case i < 0, family != unix.AF_UNSPEC && (family == unix.AF_INET6) != (converted.isIPv6 != 0):
		case interfaces[i].kind == loopbackInterface:
			loopback[converted.isIPv6] = append(loopback[converted.isIPv6], converted)
		default:
			outer[converted.isIPv6] = append(outer[converted.isIPv6], converted)
		}
	}
	for version, added := range outer {
		if added == nil {
			added = loopback[version]
		}
		all = append(all, slices.DeleteFunc(added, func(a ipAddress) bool { return slices.Contains(all, a) })...)
	}
	return all
}
