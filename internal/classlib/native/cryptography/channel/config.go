package channel

import (
	"crypto"
	"crypto/rsa"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// How a channel's settings are put to crypto/tls.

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
		if c.PicksIdentity {
			if isResumed := c.pause(NeedsIdentity); !isResumed {
				return nil, errAbandoned
			}
		}
		c.HasShownIdentity = c.Identity.Certificate != nil
		return c.identity(), nil
	}
}

// A sessionCache notes with each session whether the client showed a certificate.
type sessionCache struct{ c *Channel }

func (s sessionCache) Put(name string, session *tls.ClientSessionState) {
	c := s.c
	if _, state, _ := session.ResumptionState(); state != nil && c.HasShownIdentity {
		state.Extra = [][]byte{{1}}
	}
	c.sessions.Put(name, session)
}

func (s sessionCache) Get(name string) (*tls.ClientSessionState, bool) {
	c := s.c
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
			if isResumed := c.pause(NeedsProtocol); !isResumed {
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
	}
	if len(state.PeerCertificates) == 0 {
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
