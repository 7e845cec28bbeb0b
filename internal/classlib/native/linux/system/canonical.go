package system

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"

	"golang.org/x/net/dns/dnsmessage"
)

// resolve returns a host's addresses, and its canonical name: the one that its aliases and the search domains lead to. Go's resolver
// gives only one or the other. Asking twice would slow every connection, so the name is read from the answers as they pass.
func resolve(ctx context.Context, base *net.Resolver, network, host string) (found []netip.Addr, canonical string, err error) {
	var heard atomic.Pointer[string]
	dial := base.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	resolver := net.Resolver{PreferGo: base.PreferGo, Dial: func(ctx context.Context, network, server string) (net.Conn, error) {
		conn, err := dial(ctx, network, server)
		if udp, ok := conn.(*net.UDPConn); ok {
			return watchedConn{udp, &heard}, err
		}
		return conn, err
	}}
	found, err = resolver.LookupNetIP(ctx, network, host)
	if err != nil {
		return nil, "", err
	}
	if name := heard.Load(); name != nil {
		return found, strings.TrimSuffix(*name, "."), nil
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return found, host, nil
	}
	// The answer came from the hosts file, which has this one too, or was too long for a datagram.
	if name, err := base.LookupCNAME(ctx, host); err == nil && name != "" {
		return found, strings.TrimSuffix(name, "."), nil
	}
	return found, host, nil
}

// A watchedConn is a connection to a name server, which notes the name that an answer gives an address for.
type watchedConn struct {
	*net.UDPConn
	name *atomic.Pointer[string]
}

func (w watchedConn) Read(to []byte) (int, error) {
	n, err := w.UDPConn.Read(to)
	var answer dnsmessage.Message
	if answer.Unpack(to[:n]) != nil {
		return n, err
	}
	for _, record := range answer.Answers {
		if record.Header.Type == dnsmessage.TypeA || record.Header.Type == dnsmessage.TypeAAAA {
			name := record.Header.Name.String()
			w.name.Store(&name)
		}
	}
	return n, err
}
