package channel_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"testing"

	"github.com/vitro/vitro/internal/classlib/native/cryptography/channel"
)

// newPair returns two channels that are joined by their queues, and allow one version.
func newPair(t *testing.T, version uint16) (client, server *channel.Channel) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := new(x509.Certificate)
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	settings := channel.Settings{Suites: channel.DefaultSuites()}
	settings.AllowsTLS12 = version == tls.VersionTLS12
	settings.AllowsTLS13 = version == tls.VersionTLS13
	client = &channel.Channel{Settings: settings, In: new(channel.Queue), Out: new(channel.Queue)}
	server = &channel.Channel{Settings: settings, In: client.Out, Out: client.In, IsServer: true}
	server.Identity = tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	t.Cleanup(client.Close)
	t.Cleanup(server.Close)
	return client, server
}

// shakeHands lets both ends take turns. The server picks the last protocol that is offered.
func shakeHands(client, server *channel.Channel) error {
	const mostTurns = 8
	for range mostTurns {
		clientStatus, clientErr := client.Handshake()
		serverStatus, serverErr := server.Handshake()
		if err := errors.Join(clientErr, serverErr); err != nil {
			return err
		}
		if serverStatus == channel.NeedsProtocol {
			server.Protocol = server.PeerProtocols[len(server.PeerProtocols)-1]
		}
		if clientStatus == channel.Done && serverStatus == channel.Done {
			return nil
		}
	}
	return errors.New("the handshake does not end")
}

func expectRead(t *testing.T, c *channel.Channel, want string, wantStatus channel.Status) {
	t.Helper()
	buffer := make([]byte, 64)
	size, status, err := c.Read(buffer)
	if err != nil || status != wantStatus || string(buffer[:size]) != want {
		t.Errorf("read %q with status %d and error %v; want %q and %d", buffer[:size], status, err, want, wantStatus)
	}
}

func TestConversation(t *testing.T) {
	for version, bestSuite := range map[uint16]uint16{
		tls.VersionTLS12: tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
		tls.VersionTLS13: tls.TLS_AES_256_GCM_SHA384,
	} {
		t.Run(tls.VersionName(version), func(t *testing.T) {
			client, server := newPair(t, version)
			client.Protocols = []string{"first", "last"}
			server.PicksProtocol = true
			if err := shakeHands(client, server); err != nil {
				t.Fatal(err)
			}
			if s := client.State; s.Version != version || s.CipherSuite != bestSuite || s.NegotiatedProtocol != "last" {
				t.Errorf("agreed on version %x, suite %x and protocol %q", s.Version, s.CipherSuite, s.NegotiatedProtocol)
			}
			expectRead(t, server, "", channel.NeedsInput)
			if err := client.Write([]byte("hello")); err != nil {
				t.Fatal(err)
			}
			expectRead(t, server, "hello", channel.Done)
			if err := client.Shutdown(); err != nil {
				t.Fatal(err)
			}
			expectRead(t, server, "", channel.Ended)
		})
	}
}

func TestNoVersionInCommon(t *testing.T) {
	client, server := newPair(t, tls.VersionTLS13)
	client.AllowsTLS12 = true
	client.AllowsTLS13 = false
	if err := shakeHands(client, server); err == nil || server.State.HandshakeComplete {
		t.Error("the handshake succeeded")
	}
}

func TestCloseAbandonsAHandshake(t *testing.T) {
	client, _ := newPair(t, tls.VersionTLS13)
	if status, err := client.Handshake(); status != channel.NeedsInput {
		t.Fatalf("the first step gives status %d and error %v", status, err)
	}
	if err := client.Write([]byte("early")); err == nil {
		t.Error("wrote during the handshake")
	}
	client.Close()
	if status, _ := client.Handshake(); status != channel.Failed {
		t.Errorf("the handshake goes on with status %d", status)
	}
}
