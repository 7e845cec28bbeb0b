package pki

import (
	"errors"
	"math/big"
	"slices"
	"time"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

var errMalformed = errors.New("malformed ASN.1")

// A Value is one ASN.1 value. The zero Value stands for one that is absent or malformed.
type Value struct {
	Tag asn1.Tag
	// Raw is the whole encoding, and Body is its content.
	Raw, Body []byte
}

// Add a number in brackets to one of these for its tag.
const (
	implicit asn1.Tag = 0x80
	explicit asn1.Tag = 0xA0
)

// valueAt reads the value that some bytes start with.
func valueAt(der []byte) (v Value) {
	rest := cryptobyte.String(der)
	if !rest.ReadAnyASN1((*cryptobyte.String)(&v.Body), &v.Tag) {
		return Value{}
	}
	v.Raw = der[:len(der)-len(rest)]
	return v
}

func (v Value) exists() bool { return v.Raw != nil }

// inner returns the value that an explicit tag or an octet string wraps.
func (v Value) inner() Value { return valueAt(v.Body) }

func (v Value) integer() *big.Int {
	n := new(big.Int).SetBytes(v.Body)
	if len(v.Body) > 0 && v.Body[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v.Body))))
	}
	return n
}

func (v Value) isTrue() bool { return len(v.Body) == 1 && v.Body[0] != 0 }

// bits returns the content of a bit string.
func (v Value) bits() []byte { return v.Body[min(1, len(v.Body)):] }

func (v Value) hasBit(n int) bool { return n/8 < len(v.bits()) && v.bits()[n/8]&(0x80>>(n%8)) != 0 }

// time reads either form that RFC 5280 allows.
func (v Value) time() (time.Time, error) {
	text := string(v.Body)
	if v.Tag == asn1.UTCTime && text < "50" {
		text = "20" + text
	} else if v.Tag == asn1.UTCTime {
		text = "19" + text
	}
	return time.Parse("20060102150405Z", text)
}

// A reader walks over the fields of a value. The readers of one structure share a flag, which any mismatch sets.
type reader struct {
	rest        []byte
	isMalformed *bool
}

// read returns a reader of the sequence that some bytes start with.
func read(der []byte) *reader { return (&reader{der, new(bool)}).enter(asn1.SEQUENCE) }

func (r *reader) fail() {
	r.rest = nil
	*r.isMalformed = true
}

func (r *reader) err() error {
	if *r.isMalformed {
		return errMalformed
	}
	return nil
}

func (r *reader) hasMore() bool { return len(r.rest) > 0 }

func (r *reader) end() {
	if r.hasMore() {
		r.fail()
	}
}

// next reads a value whatever its tag.
func (r *reader) next() Value {
	v := valueAt(r.rest)
	r.rest = r.rest[len(v.Raw):]
	if !v.exists() {
		r.fail()
	}
	return v
}

// optional reads a value if it has one of the tags.
func (r *reader) optional(tags ...asn1.Tag) Value {
	if !r.hasMore() || !slices.Contains(tags, asn1.Tag(r.rest[0])) {
		return Value{}
	}
	return r.next()
}

func (r *reader) take(tags ...asn1.Tag) Value {
	v := r.optional(tags...)
	if !v.exists() {
		r.fail()
	}
	return v
}

func (r *reader) within(v Value) *reader { return &reader{v.Body, r.isMalformed} }

func (r *reader) enter(tag asn1.Tag) *reader { return r.within(r.take(tag)) }

func (r *reader) oid() OID {
	oid := r.take(asn1.OBJECT_IDENTIFIER).oid()
	if oid == "" {
		r.fail()
	}
	return oid
}

func (r *reader) number() *big.Int { return r.take(asn1.INTEGER).integer() }

// encode makes a value of some content.
func encode(tag asn1.Tag, content ...[]byte) []byte {
	var b cryptobyte.Builder
	b.AddASN1(tag, func(b *cryptobyte.Builder) { b.AddBytes(slices.Concat(content...)) })
	return b.BytesOrPanic()
}
