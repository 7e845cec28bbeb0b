package libc

import (
	"encoding/binary"
	"math/bits"
	"net"
	"net/netip"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"

	"golang.org/x/sys/unix"
)

func socketFunctions() table {
	// withArguments is a system call that takes more than its function, and is given zeros.
	withArguments := func(count int, f function) function {
		return func(c call) int {
			c.args.Integers = c.args.Integers[:min(count, len(c.args.Integers))]
			return f(c)
		}
	}
	accept := func(c call) int {
		return c.opening(func() (int, error) { return c.systemCall(unix.SYS_ACCEPT4, c.fd(0)) })
	}
	swap16 := func(c call) int { return int(bits.ReverseBytes16(uint16(c.int(0)))) }
	swap32 := func(c call) int { return int(bits.ReverseBytes32(c.mode(0))) }
	return table{
		"socket": func(c call) int {
			isIP := c.int(0) == unix.AF_INET || c.int(0) == unix.AF_INET6
			if !c.process.HasNetwork() || c.process.Dials() || c.process.IsConfined() && !isIP {
				return c.fail(unix.EACCES)
			}
			return makesFile(unix.SYS_SOCKET)(c)
		},
		// One for datagrams could send to any of the system's local sockets.
		"socketpair":  unconfined(direct(unix.SYS_SOCKETPAIR)),
		"bind":        undialed(onFile(unix.SYS_BIND)),
		"listen":      undialed(onFile(unix.SYS_LISTEN)),
		"connect":     undialed(onFile(unix.SYS_CONNECT)),
		"shutdown":    onFile(unix.SYS_SHUTDOWN),
		"accept":      withArguments(3, accept),
		"accept4":     accept,
		"send":        withArguments(4, onFile(unix.SYS_SENDTO)),
		"sendto":      undialed(onFile(unix.SYS_SENDTO)),
		"sendmsg":     undialed(onFile(unix.SYS_SENDMSG)),
		"recv":        withArguments(4, onFile(unix.SYS_RECVFROM)),
		"recvfrom":    onFile(unix.SYS_RECVFROM),
		"recvmsg":     onFile(unix.SYS_RECVMSG),
		"getsockopt":  undialed(onFile(unix.SYS_GETSOCKOPT)),
		"setsockopt":  onFile(unix.SYS_SETSOCKOPT),
		"getsockname": undialed(onFile(unix.SYS_GETSOCKNAME)),
		"getpeername": undialed(onFile(unix.SYS_GETPEERNAME)),

		"htons": swap16, "ntohs": swap16, "htonl": swap32, "ntohl": swap32,
		"inet_pton": func(c call) int {
			address, err := netip.ParseAddr(c.text(1))
			switch size := addressSize(c.int(0)); {
			case size == 0:
				return c.fail(unix.EAFNOSUPPORT)
			case err != nil || address.BitLen() != int(8*size) || address.Zone() != "":
				return 0
			default:
				copy(c.pointer(2).Bytes(size), address.AsSlice())
				return 1
			}
		},
		"inet_ntop": func(c call) int {
			switch address, ok := netip.AddrFromSlice(c.pointer(1).Bytes(addressSize(c.int(0)))); {
			case !ok:
				return c.null(unix.EAFNOSUPPORT)
			case !putAtMost(c.pointer(2), uint(c.mode(3)), address.String()):
				return c.null(unix.ENOSPC)
			}
			return c.long(2)
		},
		"inet_addr": func(c call) int {
			address, ok := parseDotted(c.text(0))
			if !ok {
				return -1
			}
			return int(bits.ReverseBytes32(address))
		},
		"inet_aton": func(c call) int {
			address, ok := parseDotted(c.text(0))
			if ok && c.pointer(1) != 0 {
				*at[uint32](c, 1) = bits.ReverseBytes32(address)
			}
			return fromBool(ok)
		},
		"if_nametoindex": func(c call) int {
			if !c.process.HasNetwork() {
				return c.null(unix.EACCES)
			}
			found, err := net.InterfaceByName(c.text(0))
			if err != nil {
				return c.null(unix.ENODEV)
			}
			return found.Index
		},
		"inet_ntoa": func(c call) int {
			const longest = len("255.255.255.255") + 1
			text := c.slot("inet_ntoa", mem.Size(longest))
			put(text, netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, c.mode(0)))).String())
			return int(text)
		},
	}
}

// undialed refuses a function to a runtime whose grants have a Dial. It could go round that, or show the local socket behind it.
func undialed(f function) function {
	return func(c call) int {
		if c.process.Dials() {
			return c.fail(unix.EACCES)
		}
		return f(c)
	}
}

// addressSize is zero for a family other than those of IP.
func addressSize(family int) mem.Size {
	switch family {
	case unix.AF_INET:
		return net.IPv4len
	case unix.AF_INET6:
		return net.IPv6len
	}
	return 0
}

// parseDotted reads up to four numbers, each in the base of its prefix. The last fills all the bytes that are left.
func parseDotted(text string) (address uint32, ok bool) {
	if end := strings.IndexAny(text, spaces); end >= 0 {
		text = text[:end]
	}
	parts := strings.Split(text, ".")
	room := 32
	for i, part := range parts {
		n := parseInteger(part, 0)
		width := 8
		if i == len(parts)-1 {
			width = room
		}
		if room == 0 || digitOf(part, 0) >= 10 || n.length != len(part) || n.isTooBig || n.magnitude>>width != 0 {
			return 0, false
		}
		room -= width
		address |= uint32(n.magnitude) << room
	}
	return address, true
}
