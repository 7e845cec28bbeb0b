package system

import (
	"encoding/binary"
	"net/netip"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// standIns gives each host name an address that no host has. The class library connects only to addresses, and a Dial is to see names.
type standIns struct {
	mu      sync.Mutex
	numbers map[string]uint32
	names   map[netip.Addr]string
}

// standInsFor returns the addresses with a number: one in the reserved 240.0.0.0/4, and one in 100::/64, whose packets are discarded.
func standInsFor(number uint32) (ipv4, ipv6 netip.Addr) {
	short := [4]byte(binary.BigEndian.AppendUint32(nil, 240<<24|number))
	long := [16]byte{0: 1}
	binary.BigEndian.PutUint32(long[12:], number)
	return netip.AddrFrom4(short), netip.AddrFrom16(long)
}

// addressFor gives only one address, so that one attempt to connect is one call of Dial.
func (s *standIns) addressFor(c call, name string, family int) netip.Addr {
	if literal, err := netip.ParseAddr(name); err == nil {
		return literal
	}
	c.Thread.Memory.RefuseIfOverdrawn()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.numbers == nil {
		s.numbers = map[string]uint32{}
		s.names = map[netip.Addr]string{}
	}
	if s.numbers[name] == 0 {
		const entryCost = 200
		c.Thread.Runtime.Budget.Overdraw(mem.Len(name) + entryCost)
		s.numbers[name] = uint32(len(s.numbers) + 1)
	}
	ipv4, ipv6 := standInsFor(s.numbers[name])
	address := ipv4
	if family == unix.AF_INET6 {
		address = ipv6
	}
	s.names[address] = name
	return address
}

// hostOf returns the name that an address stands for, or else its own text.
func (s *standIns) hostOf(address netip.Addr) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name, ok := s.names[address]; ok {
		return name
	}
	return address.String()
}
