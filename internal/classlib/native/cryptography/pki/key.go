package pki

import (
	"cmp"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // The class library offers DSA.
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"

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
	key = (&Key{Kind: algorithm.OID})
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
	} else if public, isRSA := key.Public.(*rsa.PublicKey); isRSA && (public.E == 1 || public.E%2 == 0) {
		return nil, fmt.Errorf("the key's public exponent is %d, and must be odd and greater than 1", public.E)
	}
	return key, key.CheckSize()
}

// CheckSize refuses a key with which one signature could take minutes to check.
func (k *Key) CheckSize() error {
	const mostBits, mostSubgroupBits = 16384, 256
	if public, isDSA := k.Public.(*dsa.PublicKey); isDSA && public.Q.BitLen() > mostSubgroupBits {
		return fmt.Errorf("the key's subgroup has more than the limit of %d bits", mostSubgroupBits)
	} else if k.Bits() > mostBits {
		return fmt.Errorf("the key has more than the limit of %d bits", mostBits)
	}
	return nil
}

func parsePoint(curveName OID, point []byte) (key *Key, err error) {
	key = (&Key{Kind: EC, Curve: CurveNamed(curveName)})
	if key.Curve == nil {
		return nil, fmt.Errorf("%w: a key on the curve %s", errors.ErrUnsupported, cmp.Or(curveName.longText(), "with explicit numbers"))
	} else if x, y := elliptic.UnmarshalCompressed(key.Curve.Curve, point); x != nil {
		return key, key.SetNumbers(x, y, nil)
	}
	key.Public, err = ecdsa.ParseUncompressedPublicKey(key.Curve.Curve, point)
	return key, err
}

// ParseRSAPrivateKey reads PKCS #8. The class library reads the other kinds itself.
func ParseRSAPrivateKey(der []byte) (*Key, error) {
	info := read(der)
	_ = info.number()
	algorithm := info.algorithm()
	content := info.take(asn1.OCTET_STRING).Body
	if err := info.err(); err != nil {
		return nil, err
	} else if algorithm.OID != RSA {
		return nil, fmt.Errorf("the key is of the kind %s, not RSA", algorithm.OID.longText())
	}
	numbers := read(content)
	numbers.number()
	if err := (&Key{Public: &rsa.PublicKey{N: numbers.number()}}).CheckSize(); err != nil {
		return nil, err
	}
	private, err := x509.ParsePKCS1PrivateKey(content)
	if err != nil {
		return nil, err
	}
	return &Key{Kind: RSA, Public: private.Public(), Private: private}, nil
}

// A Curve is one of NIST's, which are all that Go has.
type Curve struct {
	elliptic.Curve
	OID OID
	// Seed is what its numbers were derived from, in hexadecimal.
	Seed string
}

func curves() []*Curve {
	return []*Curve{
		{elliptic.P256(), "1.2.840.10045.3.1.7", "c49d360886e704936a6678e1139d26b7819f7e90"},
		{elliptic.P384(), "1.3.132.0.34", "a335926aa319a27a1d00896a6773a4827acdac73"},
		{elliptic.P521(), "1.3.132.0.35", "d09e8800291cb85396cc6717393284aaa0da64ba"},
		{elliptic.P224(), "1.3.132.0.33", "bd71344799d5c7fcdc45b59fa3b9ab8f6a948bc5"},
	}
}

// CurveNamed returns the one with an OID, or nil.
func CurveNamed(oid OID) *Curve {
	for _, c := range curves() {
		if c.OID == oid {
			return c
		}
	}
	return nil
}

// CurveNumbers define a curve over a prime field: its prime, a and b, the generator's x and y, its order, and the cofactor.
type CurveNumbers [7]*big.Int

// Numbers returns those of a curve.
func (c *Curve) Numbers() CurveNumbers {
	p := c.Params()
	return CurveNumbers{p.P, new(big.Int).Sub(p.P, big.NewInt(3)), p.B, p.Gx, p.Gy, p.N, big.NewInt(1)}
}

// CurveWith returns the one that has some numbers, or nil.
func CurveWith(numbers CurveNumbers) *Curve {
next:
	for _, c := range curves() {
		for i, n := range c.Numbers() {
			if numbers[i] == nil || n.Cmp(numbers[i]) != 0 {
				continue next
			}
		}
		return c
	}
	return nil
}

// SetNumbers gives a key on a curve its point, its secret or both. What is not given is nil.
func (k *Key) SetNumbers(x, y, secret *big.Int) error {
	size := (k.Bits() + 7) / 8
	for _, n := range []*big.Int{x, y, secret} {
		if n != nil && n.BitLen() > 8*size {
			return errors.New("a number of the key is too large for its curve")
		}
	}
	padded := func(n *big.Int) []byte { return n.FillBytes(make([]byte, size)) }
	if x != nil && y != nil {
		public, err := ecdsa.ParseUncompressedPublicKey(k.Curve.Curve, append(append([]byte{4}, padded(x)...), padded(y)...))
		k.Public = public
		if err != nil || secret == nil {
			return err
		}
	} else if secret == nil {
		return errors.New("the key has neither a point nor a secret")
	}
	private, err := ecdsa.ParseRawPrivateKey(k.Curve.Curve, padded(secret))
	if err != nil {
		return err
	} else if k.Public != nil && !private.PublicKey.Equal(k.Public) {
		return errors.New("the private key does not belong to the public key")
	}
	k.Public = private.Public()
	k.Private = private
	return nil
}

// Numbers is the inverse of SetNumbers.
func (k *Key) Numbers() (x, y, secret *big.Int, err error) {
	public, ok := k.Public.(*ecdsa.PublicKey)
	if !ok {
		return nil, nil, nil, errors.New("the key is not on a curve")
	}
	point, err := public.Bytes()
	if err != nil {
		return nil, nil, nil, err
	}
	x = new(big.Int).SetBytes(point[1 : len(point)/2+1])
	y = new(big.Int).SetBytes(point[len(point)/2+1:])
	if private, ok := k.Private.(*ecdsa.PrivateKey); ok {
		raw, err := private.Bytes()
		return x, y, new(big.Int).SetBytes(raw), err
	}
	return x, y, nil, nil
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
