package main

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// An addressesFlag is the value of --allow-net.
type addressesFlag struct {
	isAll  bool
	listed []address
}

// An address with no port stands for all of a host's.
type address struct{ host, port string }

func (f *addressesFlag) String() string { return "" }
func (f *addressesFlag) Type() string   { return "HOST:PORT" }

func (f *addressesFlag) Set(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		if text == "*" {
			f.isAll = true
			continue
		}
		host, port, err := net.SplitHostPort(text)
		if err != nil {
			host = strings.Trim(text, "[]")
		}
		_, notNumber := strconv.ParseUint(port, 10, 16)
		_, notIP := netip.ParseAddr(host)
		if host == "" || err == nil && notNumber != nil || notIP != nil && strings.ContainsAny(host, ":/ *") {
			return errors.New("give a host and a port, such as example.com:443 or [::1]:8080")
		}
		f.listed = append(f.listed, address{host, port})
	}
	return nil
}

func (f addressesFlag) allows(wanted string) bool {
	host, port, err := net.SplitHostPort(wanted)
	return err == nil && slices.ContainsFunc(f.listed, func(a address) bool { return (a.port == "" || a.port == port) && a.isHost(host) })
}

// isHost goes by the name, and not by the addresses that it has. Only localhost is known to be its two.
func (a address) isHost(host string) bool {
	wanted, err := netip.ParseAddr(host)
	if err != nil {
		return strings.EqualFold(a.host, host)
	}
	if strings.EqualFold(a.host, "localhost") {
		return wanted == netip.IPv6Loopback() || wanted == netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	allowed, err := netip.ParseAddr(a.host)
	return err == nil && allowed == wanted
}

// An allowedNetwork makes the sockets of a sandbox, which can make none itself.
type allowedNetwork struct {
	addresses addressesFlag
	hints     *hints
}

func (n allowedNetwork) dial(ctx context.Context, network, wanted string) (net.Conn, error) {
	if !n.addresses.allows(wanted) {
		n.hints.give("connect to "+wanted, "--allow-net="+wanted)
		return nil, syscall.EACCES
	}
	return new(net.Dialer).DialContext(ctx, network, wanted)
}

func (n allowedNetwork) listen(network, wanted string) (*net.TCPListener, error) {
	if !n.addresses.allows(wanted) {
		n.hints.give("listen on "+wanted, "--allow-net="+wanted)
		return nil, syscall.EACCES
	}
	listener, err := net.Listen(network, wanted)
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}
