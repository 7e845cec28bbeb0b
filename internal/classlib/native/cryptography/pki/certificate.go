package pki

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// A Certificate does not change once it is shared.
type Certificate struct {
	signed
	// Version is as it is encoded: 2 for X.509 v3.
	Version                     int32
	Serial, NotBefore, NotAfter Value
	Issuer, Subject             Name
	KeyInfo, KeyBits            []byte
	KeyAlgorithm                Algorithm
	Extensions                  Extensions
	// Staple is the OCSP response that a server sent along.
	Staple []byte

	// The rest is what the extensions say. One that cannot be understood sets isBroken, which keeps it out of chains.
	isBroken            bool
	hasBasics, isCA     bool
	maxPath             int64 // or -1
	keyUsage            Value
	keyID               []byte
	authority           authorityID
	purposes            []OID
	altNames            []Value
	permitted, excluded []subtree
	revocationPoints    []revocationPoint
}

// ParseCertificate reads the one that some bytes start with. It keeps a copy of them.
func ParseCertificate(der []byte) (*Certificate, error) {
	c := &Certificate{maxPath: -1}
	fields := c.open(slices.Clone(valueAt(der).Raw))
	c.Version = int32(fields.optional(explicit + 0).inner().integer().Int64())
	c.Serial = fields.take(asn1.INTEGER)
	c.SignedWith = fields.algorithm()
	c.Issuer = fields.name()
	validity := fields.enter(asn1.SEQUENCE)
	c.NotBefore = validity.take(asn1.UTCTime, asn1.GeneralizedTime)
	c.NotAfter = validity.take(asn1.UTCTime, asn1.GeneralizedTime)
	validity.end()
	c.Subject = fields.name()
	keyInfo := fields.take(asn1.SEQUENCE)
	key := fields.within(keyInfo)
	c.KeyInfo = keyInfo.Raw
	c.KeyAlgorithm = key.algorithm()
	c.KeyBits = key.take(asn1.BIT_STRING).bits()
	key.end()
	fields.optional(implicit + 1)
	fields.optional(implicit + 2)
	if wrapped := fields.optional(explicit + 3); wrapped.exists() {
		c.Extensions = fields.within(wrapped).extensions()
	}
	fields.end()
	if fields.err() != nil {
		return nil, fmt.Errorf("not a certificate: %w", fields.err())
	}
	c.parseExtensions()
	return c, nil
}

// Size is about how much memory it takes.
func (c *Certificate) Size() int { return 1024 + 4*len(c.Raw) + len(c.Staple) }

// Key returns the public key.
func (c *Certificate) Key() (*Key, error) { return ParsePublicKey(c.KeyInfo) }

func (c *Certificate) equals(other *Certificate) bool { return bytes.Equal(c.Raw, other.Raw) }

// Bits of the key usage.
const (
	signsCertificates = 5
	signsLists        = 6
)

func (c *Certificate) allows(usage int) bool { return !c.keyUsage.exists() || c.keyUsage.hasBit(usage) }

// seemsIssuedBy checks all but the signature and the issuer's right to sign.
func (c *Certificate) seemsIssuedBy(issuer *Certificate) bool {
	return c.Issuer.Canonical == issuer.Subject.Canonical && !c.isBroken && !issuer.isBroken && c.authority.fits(issuer) &&
		schemeOf(c.SignedWith.OID).suits(issuer.KeyAlgorithm.OID)
}

func (c *Certificate) isSelfIssued() bool { return c.Issuer.Canonical == c.Subject.Canonical }
func (c *Certificate) isSelfSigned() bool { return c.seemsIssuedBy(c) }
