package pki

// A chain is built greedily from its leaf upwards, with trusted issuers before others, and with no look at signatures.
// Only then is it judged, and all of it, so that each element has its own statuses. Both steps give the answers that
// .NET gets from OpenSSL 3.0, in the same order: the class library acts on the first.

import (
	"errors"
	"slices"
	"time"
)

// Trust is what chains are judged by.
type Trust struct {
	Roots []*Certificate
	Time  time.Time
	Lists []*RevocationList
	// Revocation says whose status to look up in the Lists.
	Revocation RevocationScope
}

// A RevocationScope is a part of a chain.
type RevocationScope uint8

// The scopes.
const (
	NoElement RevocationScope = iota
	LeafOnly
	EveryElement
)

// A Chain has its leaf first.
type Chain struct {
	Elements []*Certificate
	// Problems is empty if the chain is good.
	Problems []Problem
}

// A Problem is the status of the element at some depth.
type Problem struct {
	Status Status
	Depth  int
}

const longestChain = 100

// Build finds the chain of a certificate, with the help of others that are not trusted, and judges it.
func (t *Trust) Build(leaf *Certificate, others []*Certificate) (*Chain, error) {
	if _, err := leaf.Key(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	c := &Chain{Elements: []*Certificate{leaf}}
	status := t.addIssuers(c, others)
	c.note(status, len(c.Elements)-1)
	c.checkAuthorities()
	t.checkRevocation(c)
	t.checkSignatures(c)
	c.checkNames()
	return c, nil
}

func (c *Chain) note(status Status, depth int) {
	if status != Valid {
		c.Problems = append(c.Problems, Problem{status, depth})
	}
}

func (c *Chain) noteIf(isSo bool, status Status, depth int) {
	if isSo {
		c.note(status, depth)
	}
}

// addIssuers extends the chain for as long as there are issuers. Trust comes only from a root that is self-signed.
func (t *Trust) addIssuers(c *Chain, others []*Certificate) Status {
	trustedFrom := 0
	for len(c.Elements) <= longestChain {
		top := c.Elements[len(c.Elements)-1]
		if top.isSelfSigned() {
			switch {
			case slices.ContainsFunc(t.Roots, top.equals):
				return Valid
			case len(c.Elements) == 1:
				return SelfSignedLeaf
			}
			return UntrustedRoot
		}
		issuer := t.bestIssuer(c, t.Roots)
		if issuer != nil && trustedFrom == 0 {
			trustedFrom = len(c.Elements)
		} else if issuer == nil && trustedFrom == 0 {
			issuer = t.bestIssuer(c, others)
		}
		if issuer == nil {
			break
		}
		c.Elements = append(c.Elements, issuer)
	}
	if trustedFrom > 0 {
		return NoIssuerOfTrusted
	}
	return NoIssuer
}

// bestIssuer returns the first that is valid at the time, or else the one that lasts longest.
func (t *Trust) bestIssuer(c *Chain, candidates []*Certificate) (best *Certificate) {
	var bestEnd time.Time
	for _, issuer := range candidates {
		if !c.Elements[len(c.Elements)-1].seemsIssuedBy(issuer) || slices.ContainsFunc(c.Elements, issuer.equals) {
			continue
		}
		if issuer.statusAt(t.Time) == Valid {
			return issuer
		}
		if end, _ := issuer.NotAfter.time(); best == nil || end.After(bestEnd) {
			best, bestEnd = issuer, end
		}
	}
	return best
}

func (c *Certificate) statusAt(now time.Time) Status {
	start, startErr := c.NotBefore.time()
	end, endErr := c.NotAfter.time()
	switch {
	case startErr != nil:
		return BadNotBefore
	case now.Before(start):
		return NotYetValid
	case endErr != nil:
		return BadNotAfter
	case !now.Before(end):
		return Expired
	}
	return Valid
}

// isAuthority makes allowances for the top of a chain, which may be older than basic constraints.
func (c *Certificate) isAuthority(isTop bool) bool {
	if c.hasBasics || !isTop {
		return c.isCA && c.allows(signsCertificates)
	}
	return c.allows(signsCertificates) && (c.keyUsage.exists() || c.Version == 0 && c.isSelfSigned())
}

func (c *Chain) checkAuthorities() {
	below := int64(0)
	for depth, element := range c.Elements {
		c.noteIf(element.hasUnhandledExtension(), UnhandledExtension, depth)
		if depth == 0 {
			continue
		}
		c.noteIf(!element.isAuthority(depth == len(c.Elements)-1), NotAnAuthority, depth)
		c.noteIf(element.maxPath >= 0 && below > element.maxPath, PathTooLong, depth)
		if !element.isSelfIssued() {
			below++
		}
	}
}

// issuerOf returns nil for the top of a chain that is not complete.
func (c *Chain) issuerOf(depth int) *Certificate {
	if depth+1 < len(c.Elements) {
		return c.Elements[depth+1]
	}
	if c.Elements[depth].isSelfSigned() {
		return c.Elements[depth]
	}
	return nil
}

func (t *Trust) checkSignatures(c *Chain) {
	for depth, element := range slices.Backward(c.Elements) {
		issuer := c.issuerOf(depth)
		issuerDepth := min(depth+1, len(c.Elements)-1)
		switch {
		case issuer == nil && depth > 0:
			continue
		case issuer == nil:
			c.note(LoneLeaf, depth)
		default:
			c.noteIf((issuerDepth != depth || issuer.isCA) && !issuer.allows(signsCertificates), MayNotSign, issuerDepth)
			if key, err := issuer.Key(); err != nil {
				c.note(BadIssuerKey, issuerDepth)
				// The class library forgives a root's signature, so the element that cannot be checked is marked too.
				c.note(BadSignature, depth)
			} else {
				c.noteIf(!element.isSignedBy(key), BadSignature, depth)
			}
		}
		c.note(element.statusAt(t.Time), depth)
	}
}

func (c *Chain) checkNames() {
	for depth, element := range slices.Backward(c.Elements) {
		if depth > 0 && element.isSelfIssued() {
			continue
		}
		names := element.constrainedNames(depth == 0)
		for _, authority := range slices.Backward(c.Elements[depth+1:]) {
			c.note(authority.constrain(names), depth)
		}
	}
}
