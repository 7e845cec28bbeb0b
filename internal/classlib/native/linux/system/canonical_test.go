package system

import (
	"context"
	"net"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// answerAsAlias says of every name that it stands for one host.
func answerAsAlias(server net.PacketConn) {
	target := dnsmessage.MustNewName("real.example.test.")
	for packet := make([]byte, 1024); ; {
		n, client, err := server.ReadFrom(packet)
		var m dnsmessage.Message
		if err != nil || m.Unpack(packet[:n]) != nil {
			return
		}
		header := func(name dnsmessage.Name) dnsmessage.ResourceHeader {
			return dnsmessage.ResourceHeader{Name: name, Class: dnsmessage.ClassINET}
		}
		m.Answers = []dnsmessage.Resource{
			{Header: header(m.Questions[0].Name), Body: &dnsmessage.CNAMEResource{CNAME: target}},
			{Header: header(target), Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 9}}},
		}
		m.Response = true
		m.Authoritative = true
		answer, _ := m.Pack()                 // With none, the lookup fails.
		_, _ = server.WriteTo(answer, client) // Likewise.
	}
}

func TestResolveGivesCanonicalName(t *testing.T) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close() //nolint:errcheck // It only answers.
	go answerAsAlias(server)
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "udp", server.LocalAddr().String())
	}}
	for host, want := range map[string]string{"alias.example.test": "real.example.test", "127.0.0.9": "127.0.0.9"} {
		found, canonical, err := resolve(t.Context(), resolver, "ip4", host)
		if err != nil || canonical != want || len(found) != 1 || found[0].Unmap().String() != "127.0.0.9" {
			t.Errorf("%s gave %v, %q, %v; want %q", host, found, canonical, err, want)
		}
	}
}
