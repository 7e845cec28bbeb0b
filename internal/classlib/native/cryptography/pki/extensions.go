package pki

import (
	"bytes"
	"slices"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	subjectKeyID        OID = "2.5.29.14"
	keyUsage            OID = "2.5.29.15"
	subjectAltName      OID = "2.5.29.17"
	issuerAltName       OID = "2.5.29.18"
	basicConstraints    OID = "2.5.29.19"
	nameConstraints     OID = "2.5.29.30"
	revocationPoints    OID = "2.5.29.31"
	certificatePolicies OID = "2.5.29.32"
	policyMappings      OID = "2.5.29.33"
	authorityKeyID      OID = "2.5.29.35"
	policyConstraints   OID = "2.5.29.36"
	extendedKeyUsage    OID = "2.5.29.37"
	inhibitAnyPolicy    OID = "2.5.29.54"
	authorityAccess     OID = "1.3.6.1.5.5.7.1.1"
	ocspNoCheck         OID = "1.3.6.1.5.5.7.48.1.5"
	netscapeType        OID = "2.16.840.1.113730.1.1"
)

// An Extension belongs to a certificate or a revocation list.
type Extension struct {
	OID        OID
	IsCritical bool
	Value      []byte
}

// Extensions are in the order of their encoding.
type Extensions []Extension

func (r *reader) extensions() (all Extensions) {
	for list := r.enter(asn1.SEQUENCE); list.hasMore(); {
		fields := list.enter(asn1.SEQUENCE)
		var e Extension
		e.OID = fields.oid()
		e.IsCritical = fields.optional(asn1.BOOLEAN).isTrue()
		e.Value = fields.take(asn1.OCTET_STRING).Body
		all = append(all, e)
		fields.end()
	}
	return all
}

// Find returns the first with an OID, or an empty one.
func (all Extensions) Find(oid OID) *Extension {
	if i := slices.IndexFunc(all, func(e Extension) bool { return e.OID == oid }); i >= 0 {
		return &all[i]
	}
	return &Extension{}
}

func (all Extensions) hasCriticalBeyond(handled ...OID) bool {
	return slices.ContainsFunc(all, func(e Extension) bool { return e.IsCritical && !slices.Contains(handled, e.OID) })
}

// hasUnhandledExtension counts those about policies as handled: the class library evaluates them.
func (c *Certificate) hasUnhandledExtension() bool {
	return c.Extensions.hasCriticalBeyond(keyUsage, subjectAltName, basicConstraints, nameConstraints, revocationPoints,
		certificatePolicies, policyMappings, policyConstraints, extendedKeyUsage, inhibitAnyPolicy, ocspNoCheck, netscapeType)
}

func (c *Certificate) parseExtensions() {
	seen := map[OID]bool{}
	for _, e := range c.Extensions {
		r := &reader{e.Value, &c.isBroken}
		switch e.OID {
		case basicConstraints:
			fields := r.enter(asn1.SEQUENCE)
			c.isCA = fields.optional(asn1.BOOLEAN).isTrue()
			c.hasBasics = true
			if length := fields.optional(asn1.INTEGER); length.exists() {
				c.maxPath = length.integer().Int64()
				if c.maxPath < 0 {
					r.fail()
				}
			}
			fields.end()
		case keyUsage:
			c.keyUsage = r.take(asn1.BIT_STRING)
			if len(bytes.Trim(c.keyUsage.bits(), "\x00")) == 0 {
				r.fail()
			}
		case subjectKeyID:
			c.keyID = r.take(asn1.OCTET_STRING).Body
		case authorityKeyID:
			c.authority = r.authorityID()
		case extendedKeyUsage:
			c.purposes = r.oids()
		case subjectAltName:
			c.altNames = r.enter(asn1.SEQUENCE).generalNames()
		case nameConstraints:
			c.permitted, c.excluded = r.nameConstraints()
		case revocationPoints:
			c.revocationPoints = r.revocationPoints()
		default:
			continue
		}
		// None of these may occur twice.
		c.isBroken = c.isBroken || seen[e.OID]
		seen[e.OID] = true
	}
}

func (r *reader) oids() (all []OID) {
	for list := r.enter(asn1.SEQUENCE); list.hasMore(); {
		all = append(all, list.oid())
	}
	return all
}

// An authorityID tells apart issuers that have the same name.
type authorityID struct {
	key, serial Value
	issuers     []Value
}

func (r *reader) authorityID() (id authorityID) {
	fields := r.enter(asn1.SEQUENCE)
	id.key = fields.optional(implicit + 0)
	id.issuers = fields.within(fields.optional(explicit + 1)).generalNames()
	id.serial = fields.optional(implicit + 2)
	fields.end()
	return id
}

func (id authorityID) fits(issuer *Certificate) bool {
	first := slices.IndexFunc(id.issuers, func(name Value) bool { return name.Tag == directoryName })
	return (!id.key.exists() || issuer.keyID == nil || bytes.Equal(id.key.Body, issuer.keyID)) &&
		(!id.serial.exists() || id.serial.integer().Cmp(issuer.Serial.integer()) == 0) &&
		(first < 0 || id.issuers[first].directory().Canonical == issuer.Issuer.Canonical)
}
