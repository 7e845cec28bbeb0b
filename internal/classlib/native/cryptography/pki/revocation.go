package pki

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	reasonCode   OID = "2.5.29.21"
	deltaList    OID = "2.5.29.27"
	issuingPoint OID = "2.5.29.28"
)

// A RevocationList is a CRL.
type RevocationList struct {
	signed
	// NextUpdate may be absent.
	NextUpdate  Value
	issuer      Name
	authority   authorityID
	issued, end time.Time
	// revoked has serial numbers in decimal.
	revoked               map[string]bool
	hasUnhandledExtension bool

	// These narrow its scope. A list that is partial in any other way says nothing about any certificate.
	points                           []Value
	isForLeaves, isForCAs, isPartial bool
}

// ParseRevocationList reads the one that some bytes start with. It keeps a copy of them.
func ParseRevocationList(der []byte) (*RevocationList, error) {
	l := &RevocationList{revoked: map[string]bool{}}
	fields := l.open(slices.Clone(valueAt(der).Raw))
	fields.optional(asn1.INTEGER)
	l.SignedWith = fields.algorithm()
	l.issuer = fields.name()
	var issuedErr, endErr error
	l.issued, issuedErr = fields.take(asn1.UTCTime, asn1.GeneralizedTime).time()
	l.NextUpdate = fields.optional(asn1.UTCTime, asn1.GeneralizedTime)
	if l.NextUpdate.exists() {
		l.end, endErr = l.NextUpdate.time()
	}
	for entries := fields.within(fields.optional(asn1.SEQUENCE)); entries.hasMore(); {
		l.readEntry(entries.enter(asn1.SEQUENCE))
	}
	if wrapped := fields.optional(explicit + 0); wrapped.exists() {
		l.readExtensions(fields.within(wrapped))
	}
	fields.end()
	if err := cmp.Or(fields.err(), issuedErr, endErr); err != nil {
		return nil, fmt.Errorf("not a revocation list: %w", err)
	}
	return l, nil
}

// Size is about how much memory it takes.
func (l *RevocationList) Size() int { return 1024 + 3*len(l.Raw) }

func (l *RevocationList) readEntry(entry *reader) {
	const removeFromList = 8
	serial := entry.take(asn1.INTEGER)
	_ = entry.next()
	var extensions Extensions
	if entry.hasMore() {
		extensions = entry.extensions()
	}
	l.hasUnhandledExtension = l.hasUnhandledExtension || extensions.hasCriticalBeyond()
	if valueAt(extensions.Find(reasonCode).Value).integer().Int64() != removeFromList {
		l.revoked[serial.integer().String()] = true
	}
}

func (l *RevocationList) readExtensions(wrapped *reader) {
	extensions := wrapped.extensions()
	l.hasUnhandledExtension = l.hasUnhandledExtension || extensions.hasCriticalBeyond(authorityKeyID, issuingPoint, deltaList)
	for _, e := range extensions {
		r := wrapped.within(Value{Body: e.Value})
		switch e.OID {
		case authorityKeyID:
			l.authority = r.authorityID()
		case deltaList:
			l.isPartial = true
		case issuingPoint:
			fields := r.enter(asn1.SEQUENCE)
			point := fields.optional(explicit + 0)
			l.points = fields.within(point).fullNames()
			l.isForLeaves = fields.optional(implicit + 1).isTrue()
			l.isForCAs = fields.optional(implicit + 2).isTrue()
			l.isPartial = l.isPartial || fields.hasMore() || point.exists() && l.points == nil
		}
	}
}

// A revocationPoint is where a certificate says that its list is.
type revocationPoint struct {
	names []Value
	// isPartial says that the list there covers only some reasons, or has another issuer.
	isPartial bool
}

func (r *reader) fullNames() []Value { return r.within(r.optional(explicit + 0)).generalNames() }

func (r *reader) revocationPoints() (all []revocationPoint) {
	for list := r.enter(asn1.SEQUENCE); list.hasMore(); {
		fields := list.enter(asn1.SEQUENCE)
		all = append(all, revocationPoint{fields.within(fields.optional(explicit + 0)).fullNames(), fields.hasMore()})
	}
	return all
}

// covers reports whether the list is one that would name a certificate if that were revoked.
func (l *RevocationList) covers(c *Certificate) bool {
	isForOtherKind := c.isCA && l.isForLeaves || !c.isCA && l.isForCAs
	if l.issuer.Canonical != c.Issuer.Canonical || l.isPartial || isForOtherKind {
		return false
	}
	return l.points == nil || slices.ContainsFunc(c.revocationPoints, l.isFrom)
}

func (l *RevocationList) isFrom(point revocationPoint) bool {
	isListed := func(name Value) bool {
		return slices.ContainsFunc(l.points, func(own Value) bool { return bytes.Equal(own.Raw, name.Raw) })
	}
	return !point.isPartial && slices.ContainsFunc(point.names, isListed)
}

func (l *RevocationList) statusAt(now time.Time) Status {
	if now.Before(l.issued) {
		return ListNotYetValid
	}
	if l.NextUpdate.exists() && !now.Before(l.end) {
		return ListExpired
	}
	return Valid
}

// bestList returns the list to look a certificate up in, or nil.
func (t *Trust) bestList(c, issuer *Certificate) (best *RevocationList) {
	for _, l := range t.Lists {
		if l.covers(c) && l.authority.fits(issuer) && (best == nil || l.isBetter(best, t.Time)) {
			best = l
		}
	}
	return best
}

// isBetter prefers a list that is current, and then the newer one.
func (l *RevocationList) isBetter(other *RevocationList, now time.Time) bool {
	isCurrent := l.statusAt(now) == Valid
	isOtherCurrent := other.statusAt(now) == Valid
	if isCurrent != isOtherCurrent {
		return isCurrent
	}
	return l.issued.After(other.issued)
}

func (t *Trust) checkRevocation(c *Chain) {
	for depth, element := range c.Elements {
		if t.Revocation == NoElement || t.Revocation == LeafOnly && depth > 0 {
			return
		}
		issuer := c.issuerOf(depth)
		var list *RevocationList
		if issuer != nil {
			list = t.bestList(element, issuer)
		}
		if list == nil {
			c.note(RevocationUnknown, depth)
			continue
		}
		key, err := issuer.Key()
		c.noteIf(!issuer.allows(signsLists), MayNotSignLists, depth)
		c.note(list.statusAt(t.Time), depth)
		c.noteIf(err != nil || !list.isSignedBy(key), BadListSignature, depth)
		c.noteIf(list.hasUnhandledExtension, UnhandledInList, depth)
		c.noteIf(list.revoked[element.Serial.integer().String()], Revoked, depth)
	}
}
