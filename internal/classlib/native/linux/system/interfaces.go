package system

import (
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// The kernel describes the network's interfaces, and tells of their changes, through a routing socket.

type (
	networkInterface struct {
		name               [unix.IFNAMSIZ]byte
		bitsPerSecond      int64
		index, mtu         int32
		kind               interfaceKind
		state, addressSize uint8
		address            [8]byte
		hasMulticast       bool
	}

	interfaceAddress struct {
		index               int32
		bytes               [16]byte
		size, prefixSize, _ uint8
	}

	// An interfaceKind is a NetworkInterfaceType.
	interfaceKind uint16
)

const (
	interfaceUp, interfaceDown               = 1, 2
	loopbackInterface          interfaceKind = 24
)

func interfaceFunctions() table {
	return table{
		"GetNetworkInterfaces":        binding.Func4(giveInterfaces),
		"EnumerateInterfaceAddresses": binding.Func4(showAddresses),
		// It gives a TcpState, of which zero is Unknown.
		"MapTcpState": binding.Func1(func(_ call, state int32) int32 {
			return max(0, mapping{1: unix.BPF_TCP_CLOSE, 2: unix.BPF_TCP_LISTEN, 3: unix.BPF_TCP_SYN_SENT, 4: unix.BPF_TCP_SYN_RECV,
				5: unix.BPF_TCP_ESTABLISHED, 6: unix.BPF_TCP_FIN_WAIT1, 7: unix.BPF_TCP_FIN_WAIT2, 8: unix.BPF_TCP_CLOSE_WAIT,
				9: unix.BPF_TCP_CLOSING, 10: unix.BPF_TCP_LAST_ACK, 11: unix.BPF_TCP_TIME_WAIT}.portable(int(state)))
		}),
	}
}

// attributes are the parts of a routing message that follow its header, by their types.
type attributes map[uint16][]byte

// askKernel describes each entry of one of the kernel's tables. H is the header of its messages.
func askKernel[H, T any](c call, request int, describe func(H, attributes) T) (all []T, err error) {
	if !c.Process.HasNetwork() {
		return nil, unix.EACCES
	}
	var answer []byte
	c.Thread.Block(func() { answer, err = syscall.NetlinkRIB(request, unix.AF_UNSPEC) })
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseNetlinkMessage(answer)
	for _, m := range messages {
		if m.Header.Type == unix.NLMSG_DONE {
			break
		}
		parts, err := syscall.ParseNetlinkRouteAttr(&m)
		if err != nil {
			return nil, err
		}
		byType := attributes{}
		for _, part := range parts {
			byType[part.Attr.Type] = part.Value
		}
		all = append(all, describe(*(*H)(unsafe.Pointer(&m.Data[0])), byType))
	}
	return all, err
}

func describeInterface(header unix.IfInfomsg, parts attributes) networkInterface {
	const running = unix.IFF_UP | unix.IFF_RUNNING
	i := networkInterface{bitsPerSecond: -1, index: header.Index, mtu: int32(binary.NativeEndian.Uint32(parts[unix.IFLA_MTU])),
		kind: kindOfInterface(header.Type), state: interfaceDown, hasMulticast: header.Flags&(unix.IFF_MULTICAST|unix.IFF_ALLMULTI) != 0}
	copy(i.name[:], parts[unix.IFLA_IFNAME])
	i.addressSize = uint8(copy(i.address[:], parts[unix.IFLA_ADDRESS]))
	if header.Flags&running == running {
		i.state = interfaceUp
	}
	text, _ := os.ReadFile(path.Join("/sys/class/net", unix.ByteSliceToString(i.name[:]), "speed")) // Many kinds have none.
	if megabits, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32); megabits > 0 {
		i.bitsPerSecond = megabits * 1_000_000
	}
	return i
}

func kindOfInterface(hardware uint16) interfaceKind {
	const unknown, ethernet, ppp, slip, wireless, tunnel = 1, 6, 23, 28, 71, 131
	switch hardware {
	case unix.ARPHRD_ETHER, unix.ARPHRD_EETHER:
		return ethernet
	case unix.ARPHRD_PPP:
		return ppp
	case unix.ARPHRD_LOOPBACK:
		return loopbackInterface
	case unix.ARPHRD_SLIP, unix.ARPHRD_CSLIP, unix.ARPHRD_SLIP6, unix.ARPHRD_CSLIP6:
		return slip
	case unix.ARPHRD_IEEE80211, unix.ARPHRD_IEEE80211_PRISM, unix.ARPHRD_IEEE80211_RADIOTAP:
		return wireless
	case unix.ARPHRD_TUNNEL, unix.ARPHRD_TUNNEL6:
		return tunnel
	}
	return unknown
}

func describeAddress(header unix.IfAddrmsg, parts attributes) interfaceAddress {
	// On a link between two points, the plain address is the far one.
	own, ok := parts[unix.IFA_LOCAL]
	if !ok {
		own = parts[unix.IFA_ADDRESS]
	}
	a := interfaceAddress{index: int32(header.Index), prefixSize: header.Prefixlen}
	a.size = uint8(copy(a.bytes[:], own))
	return a
}

func (a interfaceAddress) portable() ipAddress {
	address, _ := netip.AddrFromSlice(a.bytes[:a.size]) // Those of other sizes have been left out.
	return portableAddress(address, a.index)
}

// readNetwork returns the interfaces, and their IP addresses.
func readNetwork(c call) (interfaces []networkInterface, addresses []interfaceAddress, err error) {
	interfaces, err = askKernel(c, unix.RTM_GETLINK, describeInterface)
	if err == nil {
		addresses, err = askKernel(c, unix.RTM_GETADDR, describeAddress)
	}
	isNotIP := func(a interfaceAddress) bool { return a.size != net.IPv4len && a.size != net.IPv6len }
	return interfaces, slices.DeleteFunc(addresses, isNotIP), err
}

// giveInterfaces puts both lists in one block, since the class library frees only the first.
func giveInterfaces(c call, count size32, list mem.Ptr[mem.Addr], addressCount size32, addressList mem.Ptr[mem.Addr]) int32 {
	interfaces, addresses, err := readNetwork(c)
	if err != nil {
		return c.Fail(err)
	}
	first := len(interfaces) * int(unsafe.Sizeof(networkInterface{}))
	list.Set(c.Thread.Memory.Malloc(mem.Size(first + len(addresses)*int(unsafe.Sizeof(interfaceAddress{})))))
	addressList.Set(list.Get().Add(mem.Offset(first)))
	count.Set(int32(copy(mem.Slice[networkInterface](list.Get(), len(interfaces)), interfaces)))
	addressCount.Set(int32(copy(mem.Slice[interfaceAddress](addressList.Get(), len(addresses)), addresses)))
	return 0
}

// showAddresses calls back with each address. On Linux the class library asks for neither hardware addresses nor names.
func showAddresses(c call, state, onIPv4, onIPv6, _ mem.Addr) int32 {
	_, addresses, err := readNetwork(c)
	shown := mem.Ptr[interfaceAddress](c.Thread.Stack.Scratch(mem.SizeOf[interfaceAddress]()))
	name := c.Thread.Stack.Scratch(1)
	scope := size32(c.Thread.Stack.Scratch(mem.WordSize))
	for _, a := range addresses {
		shown.Set(a)
		if a.size == net.IPv4len {
			c.Thread.Call(c.Thread.Runtime.MethodAt(onIPv4), state.Word(), name.Word(), mem.Word(shown))
			continue
		}
		scope.Set(int32(a.portable().scope))
		c.Thread.Call(c.Thread.Runtime.MethodAt(onIPv6), state.Word(), name.Word(), mem.Word(shown), mem.Word(scope))
	}
	return c.Fail(err)
}
