package pki

import (
	"cmp"
	"crypto/x509"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// An OID is an object identifier, in dotted form. "" is none.
type OID string

// knownOIDs has a line for each: the OID, the short name that OpenSSL gives it, and the long name if that differs.
//
//go:embed oids.tsv
var knownOIDs string

type oidNames struct {
	oid         OID
	short, long string
}

var namedOIDs = sync.OnceValue(func() (all []oidNames) {
	for line := range strings.Lines(knownOIDs) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		all = append(all, oidNames{OID(fields[0]), fields[1], fields[len(fields)-1]})
	}
	return all
})

// ParseOID reads a name or the dotted form.
func ParseOID(text string) OID {
	if oid, ok := OIDNamed(text); ok {
		return oid
	}
	if oid, err := x509.ParseOID(text); err == nil {
		return OID(oid.String())
	}
	return ""
}

// OIDNamed returns the one with a short or long name. Some known names have none.
func OIDNamed(name string) (oid OID, isKnown bool) {
	number := 1 + slices.IndexFunc(namedOIDs(), func(n oidNames) bool { return n.short == name || n.long == name })
	return OIDNumbered(number), number != 0
}

// Number returns a small number for an OID that has a name, and zero for any other.
func (o OID) Number() int {
	return 1 + slices.IndexFunc(namedOIDs(), func(n oidNames) bool { return n.oid == o && o != "" })
}

// OIDNumbered is the inverse of Number.
func OIDNumbered(number int) OID { return namesNumbered(number).oid }

func namesNumbered(number int) oidNames {
	if number < 1 || number > len(namedOIDs()) {
		return oidNames{}
	}
	return namedOIDs()[number-1]
}

// Name returns the long name, or "".
func (o OID) Name() string { return namesNumbered(o.Number()).long }

func (o OID) longText() string  { return cmp.Or(o.Name(), string(o)) }
func (o OID) shortText() string { return cmp.Or(namesNumbered(o.Number()).short, string(o)) }

func (v Value) oid() OID {
	var oid x509.OID
	if oid.UnmarshalBinary(v.Body) != nil {
		return ""
	}
	return OID(oid.String())
}

// encode is for this package's constants, which are all valid.
func (o OID) encode() []byte {
	oid, _ := x509.ParseOID(string(o))
	content, _ := oid.MarshalBinary()
	return encode(asn1.OBJECT_IDENTIFIER, content)
}
