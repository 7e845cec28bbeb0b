package pki

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	commonName   OID = "2.5.4.3"
	organization OID = "2.5.4.10"
	unit         OID = "2.5.4.11"
	emailAddress OID = "1.2.840.113549.1.9.1"
	principal    OID = "1.3.6.1.4.1.311.20.2.3"
)

// A Name is a distinguished name.
type Name struct {
	Raw        []byte
	attributes []attribute
	// Canonical is the same for names that differ only in case, spaces and the types of their strings. That of a name
	// starts with those of the names above it.
	Canonical string
}

type attribute struct {
	kind  OID
	value Value
	// isJoined says that it shares its level with the one before.
	isJoined bool
}

func (r *reader) name() Name {
	whole := r.take(asn1.SEQUENCE)
	n := Name{Raw: whole.Raw}
	var canonical strings.Builder
	for levels := r.within(whole); levels.hasMore(); {
		var parts []string
		for level := levels.enter(asn1.SET); level.hasMore(); {
			pair := level.enter(asn1.SEQUENCE)
			a := attribute{pair.oid(), pair.next(), parts != nil}
			words := strings.FieldsFunc(lowerASCII(a.value.text()), func(c rune) bool { return c == ' ' || '\t' <= c && c <= '\r' })
			n.attributes = append(n.attributes, a)
			parts = append(parts, fmt.Sprintf("%s=%q", a.kind, strings.Join(words, " ")))
		}
		slices.Sort(parts)
		canonical.WriteString(strings.Join(parts, "+") + "/")
	}
	n.Canonical = canonical.String()
	return n
}

func (n Name) values(kind OID) (found []string) {
	for _, a := range n.attributes {
		if a.kind == kind {
			found = append(found, a.value.text())
		}
	}
	return found
}

// text decodes any of the types of strings.
func (v Value) text() string {
	const universalString, bmpString = 28, 30
	var runes []rune
	switch v.Tag {
	case bmpString:
		var units []uint16
		for rest := v.Body; len(rest) >= 2; rest = rest[2:] {
			units = append(units, binary.BigEndian.Uint16(rest))
		}
		runes = utf16.Decode(units)
	case universalString:
		for rest := v.Body; len(rest) >= 4; rest = rest[4:] {
			runes = append(runes, rune(binary.BigEndian.Uint32(rest)))
		}
	case asn1.T61String:
		for _, c := range v.Body {
			runes = append(runes, rune(c))
		}
	default:
		return string(v.Body)
	}
	return string(runes)
}

// lowerASCII leaves other letters alone, of which some would turn into ASCII.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// The tags of a GeneralName.
const (
	otherName     = explicit + 0
	emailName     = implicit + 1
	dnsName       = implicit + 2
	x400Name      = explicit + 3
	directoryName = explicit + 4
	uriName       = implicit + 6
	addressName   = implicit + 7
	registeredID  = implicit + 8
)

// generalNames reads all that is left.
func (r *reader) generalNames() (names []Value) {
	for r.hasMore() {
		names = append(names, r.next())
		if names[len(names)-1].Tag&0xC0 != implicit {
			r.fail()
		}
	}
	return names
}

// directory returns the name in a directoryName.
func (v Value) directory() Name { return (&reader{v.Body, new(bool)}).name() }

// other returns the parts of an otherName.
func (v Value) other() (OID, Value) {
	fields := &reader{v.Body, new(bool)}
	return fields.oid(), fields.take(explicit + 0).inner()
}

func textsTagged(names []Value, tag asn1.Tag) (found []string) {
	for _, name := range names {
		if name.Tag == tag {
			found = append(found, string(name.Body))
		}
	}
	return found
}

// A NameType is an X509NameType.
type NameType int32

const (
	simpleType NameType = iota
	emailType
	principalType
	dnsType
	alternativeDNSType
	urlType
)

// NameInfo is X509Certificate2.GetNameInfo.
func (c *Certificate) NameInfo(kind NameType, ofIssuer bool) string {
	name, alternatives := c.Subject, c.altNames
	if ofIssuer {
		name = c.Issuer
		alternatives = read(c.Extensions.Find(issuerAltName).Value).generalNames()
	}
	lastOf := func(kind OID) []string {
		values := name.values(kind)
		return values[max(len(values)-1, 0):]
	}
	var choices []string
	switch kind {
	case simpleType:
		choices = slices.Concat(lastOf(commonName), name.lesserNames(), textsTagged(alternatives, emailName))
	case emailType:
		choices = append(textsTagged(alternatives, emailName), lastOf(emailAddress)...)
	case dnsType:
		choices = append(textsTagged(alternatives, dnsName), lastOf(commonName)...)
	case alternativeDNSType:
		choices = textsTagged(alternatives, dnsName)
	case urlType:
		choices = textsTagged(alternatives, uriName)
	case principalType:
		for _, alternative := range alternatives {
			if oid, value := alternative.other(); alternative.Tag == otherName && oid == principal && value.Tag == asn1.UTF8String {
				choices = append(choices, value.text())
			}
		}
	}
	if len(choices) == 0 {
		return ""
	}
	return choices[0]
}

// lesserNames are what stands in for a common name. On .NET nothing does, unless there is a part of some further kind.
func (n Name) lesserNames() []string {
	for _, a := range slices.Backward(n.attributes) {
		if a.kind != unit && a.kind != organization && a.kind != emailAddress {
			return slices.Concat(n.values(unit), n.values(organization), n.values(emailAddress), []string{a.value.text()})
		}
	}
	return nil
}
