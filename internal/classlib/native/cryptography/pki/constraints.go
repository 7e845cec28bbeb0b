package pki

import (
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// A subtree is a part of the space of names, which an authority is confined to or barred from.
type subtree struct {
	base Value
	// isRanged says that it has a minimum or maximum, which RFC 5280 forbids.
	isRanged bool
}

func (r *reader) nameConstraints() (permitted, excluded []subtree) {
	fields := r.enter(asn1.SEQUENCE)
	subtrees := func(tag asn1.Tag) (all []subtree) {
		for list := fields.within(fields.optional(tag)); list.hasMore(); {
			tree := list.enter(asn1.SEQUENCE)
			base := tree.next()
			least := tree.optional(implicit + 0)
			most := tree.optional(implicit + 1)
			all = append(all, subtree{base, least.integer().Sign() != 0 || most.exists()})
		}
		return all
	}
	permitted = subtrees(explicit + 0)
	excluded = subtrees(explicit + 1)
	fields.end()
	return permitted, excluded
}

// constrainedNames lists all that a certificate is called. A leaf's common name counts if a host could match it.
func (c *Certificate) constrainedNames(isLeaf bool) (names []Value) {
	if len(c.Subject.attributes) > 0 {
		names = append(names, Value{Tag: directoryName, Body: c.Subject.Raw})
	}
	for _, address := range c.Subject.values(emailAddress) {
		names = append(names, Value{Tag: emailName, Body: []byte(address)})
	}
	names = append(names, c.altNames...)
	if isLeaf && textsTagged(c.altNames, dnsName) == nil {
		for _, name := range c.Subject.values(commonName) {
			if isHostName(strings.TrimPrefix(lowerASCII(name), "*."), "_") {
				names = append(names, Value{Tag: dnsName, Body: []byte(name)})
			}
		}
	}
	return names
}

// constrain returns the first way in which some names break an authority's constraints.
func (c *Certificate) constrain(names []Value) Status {
	const mostComparisons = 1 << 20
	if len(names)*(len(c.permitted)+len(c.excluded)) > mostComparisons {
		return UnsupportedNameSyntax
	}
	for _, name := range names {
		hasAny, isWithin, status := search(c.permitted, name, everyReading)
		if status != Valid {
			return status
		}
		if hasAny && !isWithin {
			return NameNotPermitted
		}
		_, isWithin, status = search(c.excluded, name, anyReading)
		if status != Valid {
			return status
		}
		if isWithin {
			return NameExcluded
		}
	}
	return Valid
}

// A uriRule says which readings of a URI's host must lie within a subtree. There are two: the true host, and the one that
// OpenSSL 3.0 finds, which may take in a user's name or a query. A URI is permitted only if both are, and excluded if either is.
type uriRule int

const (
	everyReading uriRule = iota
	anyReading
)

// uriHosts returns the host of a URI, and what OpenSSL takes for it.
func uriHosts(uri string) (host, apparent string) {
	before := func(text, ends string) string { return text[:strings.IndexAny(text+ends, ends)] }
	_, rest, _ := strings.Cut(uri, ":")
	rest, hasAuthority := strings.CutPrefix(rest, "//")
	if !hasAuthority {
		return "", ""
	}
	authority := before(rest, `/?#\`)
	host = before(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	if strings.Contains(rest, ":") {
		return host, before(rest, ":")
	}
	return host, before(rest, "/")
}

// search reports whether any of the subtrees is for names of a kind, and whether the name lies within one.
func search(trees []subtree, name Value, needed uriRule) (hasAny, isWithin bool, status Status) {
	for _, tree := range trees {
		if tree.base.Tag != name.Tag {
			continue
		}
		if name.Tag == otherName && tree.base.inner().oid() != name.inner().oid() {
			continue
		}
		hasAny = true
		if tree.isRanged {
			return true, false, RangedSubtree
		}
		if !isWithin {
			isWithin, status = liesWithin(name, tree.base, needed)
			if status != Valid {
				return true, false, status
			}
		}
	}
	return hasAny, isWithin, Valid
}

func liesWithin(name, base Value, needed uriRule) (bool, Status) {
	text := lowerASCII(string(name.Body))
	domain := lowerASCII(string(base.Body))
	// For mail and URIs, a leading dot stands for any host below, and otherwise only the one host is meant.
	isHost := func(host string) bool {
		return host == domain || strings.HasPrefix(domain, ".") && strings.HasSuffix(host, domain)
	}
	switch name.Tag {
	case directoryName:
		return strings.HasPrefix(name.directory().Canonical, base.directory().Canonical), Valid
	case dnsName:
		return domain == "" || isHost(text) || strings.HasSuffix(text, "."+domain), Valid
	case emailName:
		at := strings.LastIndex(text, "@")
		if at < 0 {
			return false, UnsupportedNameSyntax
		}
		if strings.LastIndex(domain, "@") > 0 {
			return text == domain && slices.Equal(name.Body[:at], base.Body[:at]), Valid
		}
		return text[at:] == domain || isHost(text[at+1:]), Valid
	case uriName:
		host, apparent := uriHosts(text)
		if apparent == "" {
			return false, UnsupportedNameSyntax
		}
		if needed == anyReading {
			return isHost(host) || isHost(apparent), Valid
		}
		return isHost(host) && isHost(apparent), Valid
	case addressName:
		size := len(name.Body)
		if size != 4 && size != 16 || len(base.Body) != 8 && len(base.Body) != 32 {
			return false, UnsupportedNameSyntax
		}
		if len(base.Body) != 2*size {
			return false, Valid
		}
		for i, mask := range base.Body[size:] {
			if name.Body[i]&mask != base.Body[i]&mask {
				return false, Valid
			}
		}
		return true, Valid
	}
	return false, UnsupportedConstraint
}
