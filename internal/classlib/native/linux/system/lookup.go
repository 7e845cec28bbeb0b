package system

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

type hostEntry struct {
	name, _   mem.Addr
	addresses mem.Ptr[ipAddress]
	count     int32
}

// A lookupError is the class library's form of an error of name resolution.
type lookupError int32

const (
	lookupAgain       lookupError = 1
	lookupFailed      lookupError = 3
	lookupBadFamily   lookupError = 4
	lookupNoName      lookupError = 5
	lookupBadArgument lookupError = 6
)

func lookupErrorOf(err error) lookupError {
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.Temporary() {
		return lookupAgain
	}
	return lookupNoName
}

func lookupFunctions(names *standIns) table {
	return table{
		"GetHostEntryForName": binding.Func3(func(c call, host text, family int32, result mem.Ptr[hostEntry]) lookupError {
			return lookUpHost(c, names, host, family, result)
		}),
		"FreeHostEntry": binding.Proc1(func(c call, entry mem.Ptr[hostEntry]) {
			if entry != 0 {
				c.Thread.Memory.Free(entry.At().name)
				c.Thread.Memory.Free(mem.Addr(entry.At().addresses))
				entry.Set(hostEntry{})
			}
		}),
		"GetNameInfo": binding.Func8(lookUpAddress),
	}
}

func lookUpAddress(c call, address buffer, size int32, _ bool, host buffer, room int32, service buffer, _, flags int32) lookupError {
	const nameRequired, numericHost = 1, 2
	switch {
	case service != 0:
		panic(vm.Unsupported("the name of a service in SystemNative_GetNameInfo"))
	case size != net.IPv4len && size != net.IPv6len:
		return lookupBadFamily
	case !c.Process.HasNetwork(), c.Process.Dials():
		return lookupFailed
	}
	name := net.IP(address.Slice(size)).String()
	var names []string
	var err error
	if flags&numericHost == 0 {
		c.Thread.Block(func() { names, err = net.DefaultResolver.LookupAddr(c.Thread.Runtime.Lifetime(), name) })
	}
	if len(names) > 0 {
		name = strings.TrimSuffix(names[0], ".")
	} else if flags&nameRequired != 0 {
		return lookupErrorOf(err)
	}
	fill(host, room, name)
	return 0
}

func lookUpHost(c call, names *standIns, host text, family int32, result mem.Ptr[hostEntry]) lookupError {
	native, isFamily := families[family]
	network, isIP := map[int]string{unix.AF_UNSPEC: "ip", unix.AF_INET: "ip4", unix.AF_INET6: "ip6"}[native]
	switch {
	case host == 0 || result == 0:
		return lookupBadArgument
	case !isFamily || !isIP:
		return lookupBadFamily
	case c.Process.Dials():
		giveHost(c, result, host.String(), portableAddress(names.addressFor(c, host.String(), native), 0))
		return 0
	case !c.Process.HasNetwork():
		return lookupFailed
	}
	name := host.String()
	var found []netip.Addr
	var canonical string
	var err error
	c.Thread.Block(func() {
		found, canonical, err = resolve(c.Thread.Runtime.Lifetime(), net.DefaultResolver, network, name)
	})
	if err != nil {
		return lookupErrorOf(err)
	}
	var all []ipAddress
	for _, address := range found {
		all = append(all, portableAddress(address.Unmap(), 0))
	}
	if own, _ := os.Hostname(); strings.EqualFold(own, name) {
		all = withOwnAddresses(c, all, native)
	}
	giveHost(c, result, canonical, all...)
	return 0
}

func giveHost(c call, result mem.Ptr[hostEntry], canonical string, all ...ipAddress) {
	entry := hostEntry{name: c.Thread.Memory.CString(canonical), count: int32(len(all))}
	entry.addresses = mem.Ptr[ipAddress](c.Thread.Memory.Malloc(mem.Size(len(all)) * mem.SizeOf[ipAddress]()))
	copy(entry.addresses.Slice(entry.count), all)
	result.Set(entry)
}

func portableAddress(address netip.Addr, interfaceIndex int32) ipAddress {
	converted := ipAddress{isIPv6: uint32(boolean(address.Is6()))}
	copy(converted.bytes[:], address.AsSlice())
	if address.Is6() && address.IsLinkLocalUnicast() {
		converted.scope = uint32(interfaceIndex)
	}
	return converted
}

// withOwnAddresses adds those of the interfaces that are up, since programs look up the host's name to learn them.
// Loopback counts only for a family that has no other.
func withOwnAddresses(c call, all []ipAddress, family int) []ipAddress {
	interfaces, addresses, _ := readNetwork(c) // Then the resolver's answer stands.
	var outer, loopback [2][]ipAddress         // by isIPv6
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
