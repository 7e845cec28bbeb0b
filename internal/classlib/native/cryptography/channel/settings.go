package channel

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
)

// Settings say what a channel may agree to. Channels that copy the same settings share their sessions.
type Settings struct {
	// AllowsTLS12 and AllowsTLS13 are the only versions that there are.
	AllowsTLS12, AllowsTLS13 bool
	// Suites has those of both versions, the best first.
	Suites []uint16
	// Schemes, if not nil, are the only kinds of signatures to make and accept.
	Schemes []tls.SignatureScheme
	// Identity is the channel's own certificate, if it has one.
	Identity tls.Certificate

	// ServerName and Protocols are what a client asks for.
	ServerName string
	Protocols  []string
	// WantsPeerIdentity makes a server ask for a certificate, and name the Authorities that it prefers.
	WantsPeerIdentity bool
	Authorities       *x509.CertPool
	// PicksProtocol and PicksIdentity say that the handshake stops for those choices. LogsKeys fills the KeyLog.
	PicksProtocol, PicksIdentity, LogsKeys bool

	// sessions is a client's cache, and tickets has the keys that a server seals sessions with.
	sessions tls.ClientSessionCache
	tickets  *tls.Config
}

// DefaultSuites returns those that .NET offers on Linux, in its order. Go lacks its two with AES-256 in CBC mode and SHA-384.
func DefaultSuites() []uint16 {
	return []uint16{
		tls.TLS_AES_256_GCM_SHA384, tls.TLS_CHACHA20_POLY1305_SHA256, tls.TLS_AES_128_GCM_SHA256,
		tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
		tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
		tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256,
	}
}

// KnownSuites returns all that can be asked for. Those with RC4 or 3DES cannot, as on .NET.
func KnownSuites() []*tls.CipherSuite {
	return slices.DeleteFunc(append(tls.CipherSuites(), tls.InsecureCipherSuites()...), func(s *tls.CipherSuite) bool {
		return strings.Contains(s.Name, "RC4") || strings.Contains(s.Name, "3DES")
	})
}

// IsForTLS13 reports which version a suite belongs to.
func IsForTLS13(suite uint16) bool { return suite>>8 == tls.TLS_AES_128_GCM_SHA256>>8 }

// KeepSessions lets handshakes be resumed. A client remembers so many.
func (s *Settings) KeepSessions(count int) {
	s.sessions = tls.NewLRUClientSessionCache(count)
	s.tickets = new(tls.Config)
}
