package pki

import (
	"crypto"
	"crypto/dsa" //nolint:staticcheck // The class library offers DSA.
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// The kinds of keys.
const (
	RSA        OID = "1.2.840.113549.1.1.1"
	DSA        OID = "1.2.840.10040.4.1"
	EC         OID = "1.2.840.10045.2.1"
	rsaPSS     OID = "1.2.840.113549.1.1.10"
	oidEd25519 OID = "1.3.101.112"
)

// ErrNoPrivateKey is the error of what a public key cannot do.
var ErrNoPrivateKey = errors.New("the key has no private part")

// A Key is a public key, with or without its private part.
type Key struct {
	Kind    OID
	Public  crypto.PublicKey
	Private crypto.PrivateKey
	// Curve is set for EC, even before there is a key on it. IsExplicit says that it was given by its numbers.
	Curve      *Curve
	IsExplicit bool
}

// Bits returns the size of the key.
func (k *Key) Bits() int {
	switch public := k.Public.(type) {
	case *rsa.PublicKey:
		return public.N.BitLen()
	case *dsa.PublicKey:
		return public.P.BitLen()
	}
	if k.Curve != nil {
		return k.Curve.Params().BitSize
	}
	return 0
}

// Matches reports whether two keys have the same public part.
func (k *Key) Matches(other *Key) bool {
	public, ok := k.Public.(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(other.Public)
}

// An Algorithm is an AlgorithmIdentifier.
type Algorithm struct {
	OID        OID
	Parameters Value
}

func (r *reader) algorithm() (a Algorithm) {
	fields := r.enter(asn1.SEQUENCE)
	a.OID = fields.oid()
	if fields.hasMore() {
		a.Parameters = fields.next()
	}
	fields.end()
	return a
}

// ParsePublicKey reads a SubjectPublicKeyInfo.
func ParsePublicKey(der []byte) (key *Key, err error) {
	info := read(der)
	algorithm := info.algorithm()
	bits := info.take(asn1.BIT_STRING).bits()
	if err := info.err(); err != nil {
		return nil, err
	}
	key = &Key{Kind: algorithm.OID}
	switch algorithm.OID {
	case RSA, rsaPSS:
		key.Public, err = x509.ParsePKCS1PublicKey(bits)
	case EC:
		return parsePoint(algorithm.Parameters.oid(), bits)
	case DSA, oidEd25519:
		key.Public, err = x509.ParsePKIXPublicKey(der)
	default:
		err = fmt.Errorf("%w: a key of the kind %s", errors.ErrUnsupported, algorithm.OID.longText())
	}
	if err != nil {
		return nil, err
	}
	if public, isRSA := key.Public.(*rsa.PublicKey); isRSA && (public.E == 1 || public.E%2 == 0) {
		return nil, fmt.Errorf("the key's public exponent is %d, and must be odd and greater than 1", public.E)
	}
	return key, key.CheckSize()
}

// CheckSize refuses a key with which one signature could take minutes to check.
func (k *Key) CheckSize() error {
	const mostBits, mostSubgroupBits = 16384, 256
	if public, isDSA := k.Public.(*dsa.PublicKey); isDSA && public.Q.BitLen() > mostSubgroupBits {
		return fmt.Errorf("the key's subgroup has more than the limit of %d bits", mostSubgroupBits)
	}
	if k.Bits() > mostBits {
		return fmt.Errorf("the key has more than the limit of %d bits", mostBits)
	}
	return nil
}

// ParseRSAPrivateKey reads PKCS #8. The class library reads the other kinds itself.
func ParseRSAPrivateKey(der []byte) (*Key, error) {
	info := read(der)
	_ = info.number()
	algorithm := info.algorithm()
	content := info.take(asn1.OCTET_STRING).Body
	if err := info.err(); err != nil {
		return nil, err
	}
	if algorithm.OID != RSA {
		return nil, fmt.Errorf("the key is of the kind %s, not RSA", algorithm.OID.longText())
	}
	numbers := read(content)
	numbers.number() // the version
	unchecked := Key{Public: &rsa.PublicKey{N: numbers.number()}}
	if err := unchecked.CheckSize(); err != nil {
		return nil, err
	}
	private, err := x509.ParsePKCS1PrivateKey(content)
	if err != nil {
		return nil, err
	}
	return &Key{Kind: RSA, Public: private.Public(), Private: private}, nil
}

// VerifyHash checks a signature that needs no choice of padding.
func (k *Key) VerifyHash(digest, signature []byte) bool {
	switch public := k.Public.(type) {
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(public, digest, signature)
	case *dsa.PublicKey:
		pair := read(signature)
		r := pair.number()
		s := pair.number()
		pair.end()
		return pair.err() == nil && len(valueAt(signature).Raw) == len(signature) && dsa.Verify(public, FitToDSA(public, digest), r, s)
	}
	return false
}

// FitToDSA cuts a hash to the size of a key's subgroup, which Go leaves to its caller.
func FitToDSA(key *dsa.PublicKey, digest []byte) []byte {
	return digest[:min(len(digest), (key.Q.BitLen()+7)/8)]
}

func (k *Key) verifyEd25519(message, signature []byte) bool {
	public, ok := k.Public.(ed25519.PublicKey)
	return ok && ed25519.Verify(public, message, signature)
}
