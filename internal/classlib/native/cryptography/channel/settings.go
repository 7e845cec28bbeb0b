package channel

import (
	"crypto"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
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

func (c *Channel) config() (*tls.Config, error) {
	if !c.AllowsTLS12 && !c.AllowsTLS13 {
		return nil, errors.New("no protocols available: only TLS 1.2 and TLS 1.3 are supported")
	}
	config := &tls.Config{
		MinVersion: tls.VersionTLS12, MaxVersion: tls.VersionTLS13, CipherSuites: c.Suites,
		// The class library judges the peer's certificate, after the handshake and before any data.
		InsecureSkipVerify: true, VerifyConnection: c.checkAgreement,
		DynamicRecordSizingDisabled: true, SessionTicketsDisabled: c.tickets == nil,
	}
	if !c.AllowsTLS12 {
		config.MinVersion = tls.VersionTLS13
	} else if !c.AllowsTLS13 {
		config.MaxVersion = tls.VersionTLS12
	}
	if c.LogsKeys {
		config.KeyLogWriter = &c.KeyLog
	}
	if c.IsServer {
		c.configureServer(config)
	} else {
		c.configureClient(config)
	}
	return config, nil
}

func (c *Channel) identity() *tls.Certificate {
	identity := c.Identity
	identity.SupportedSignatureAlgorithms = c.Schemes
	return &identity
}

func (c *Channel) configureClient(config *tls.Config) {
	config.ServerName = c.ServerName
	config.NextProtos = c.Protocols
	config.Renegotiation = tls.RenegotiateFreelyAsClient
	if c.sessions != nil && c.ServerName != "" {
		config.ClientSessionCache = sessionCache{c}
	}
	config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		c.PeerAuthorities = request.AcceptableCAs
		if c.PicksIdentity && !c.pause(NeedsIdentity) {
			return nil, errAbandoned
		}
		c.HasShownIdentity = c.Identity.Certificate != nil
		return c.identity(), nil
	}
}

// A sessionCache notes with each session whether the client showed a certificate.
type sessionCache struct{ *Channel }

func (c sessionCache) Put(name string, session *tls.ClientSessionState) {
	if _, state, _ := session.ResumptionState(); state != nil && c.HasShownIdentity {
		state.Extra = [][]byte{{1}}
	}
	c.sessions.Put(name, session)
}

func (c sessionCache) Get(name string) (*tls.ClientSessionState, bool) {
	session, ok := c.sessions.Get(name)
	_, state, _ := session.ResumptionState()
	c.sessionHasIdentity = state != nil && state.Extra != nil
	return session, ok
}

func (c *Channel) configureServer(config *tls.Config) {
	if c.Identity.Certificate != nil {
		config.Certificates = []tls.Certificate{*c.identity()}
	}
	if c.WantsPeerIdentity {
		config.ClientAuth, config.ClientCAs = tls.RequestClientCert, c.Authorities
	}
	if c.tickets != nil {
		config.WrapSession, config.UnwrapSession = c.tickets.EncryptTicket, c.tickets.DecryptTicket
	}
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		c.PeerProtocols = hello.SupportedProtos
		if c.PicksProtocol && len(c.PeerProtocols) > 0 {
			if !c.pause(NeedsProtocol) {
				return nil, errAbandoned
			}
			// No client can offer the empty name, so then it gets the alert for having none in common.
			config.NextProtos = []string{c.Protocol}
		}
		c.narrowSuites(hello.CipherSuites)
		return nil, nil
	}
}

// narrowSuites makes a server take the best of its suites that the client offers. Go goes by an order of its own, and has
// no setting for TLS 1.3, but chooses from the slice that it shows here. So the others are blanked until it has
// answered. If a Go release stops sharing the slice, checkAgreement still enforces the settings.
func (c *Channel) narrowSuites(offered []uint16) {
	signature := "_ECDSA_"
	if key, ok := c.Identity.PrivateKey.(crypto.Signer); ok {
		if _, isRSA := key.Public().(*rsa.PublicKey); isRSA {
			signature = "_RSA_"
		}
	}
	original := slices.Clone(offered)
	best := map[bool]uint16{}
	for _, suite := range slices.Backward(c.Suites) {
		if slices.Contains(offered, suite) && (IsForTLS13(suite) || strings.Contains(tls.CipherSuiteName(suite), signature)) {
			best[IsForTLS13(suite)] = suite
		}
	}
	for i, suite := range offered {
		if suite != best[IsForTLS13(suite)] && suite != tls.TLS_FALLBACK_SCSV {
			offered[i] = 0
		}
	}
	c.beforeWrite = func() { copy(offered, original) }
}

// checkAgreement refuses what the settings forbid, but Go could not be told to avoid.
func (c *Channel) checkAgreement(state tls.ConnectionState) error {
	c.State = state
	if !slices.Contains(c.Suites, state.CipherSuite) {
		return fmt.Errorf("the peer chose %s, which the cipher suites policy forbids", tls.CipherSuiteName(state.CipherSuite))
	} else if len(state.PeerCertificates) == 0 {
		return nil
	}
	const leastBits = 1024
	switch key, isRSA := state.PeerCertificates[0].PublicKey.(*rsa.PublicKey); {
	case !isRSA:
	case key.N.BitLen() < leastBits:
		return fmt.Errorf("the peer's RSA key has only %d bits", key.N.BitLen())
	case c.Schemes != nil && !slices.Contains(c.Schemes, tls.PSSWithSHA256):
		return errors.New("the peer's key is RSA, and signatures with PSS padding cannot be ruled out")
	case c.Schemes != nil && !slices.Contains(c.Schemes, tls.PKCS1WithSHA256) && state.Version < tls.VersionTLS13:
		return errors.New("the peer's key is RSA, and in TLS 1.2 signatures with PKCS #1 padding cannot be ruled out")
	}
	return nil
}
