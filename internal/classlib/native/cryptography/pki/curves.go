package pki

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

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
	isSame := func(own, given *big.Int) bool { return given != nil && own.Cmp(given) == 0 }
	for _, c := range curves() {
		if own := c.Numbers(); slices.EqualFunc(own[:], numbers[:], isSame) {
			return c
		}
	}
	return nil
}

func parsePoint(curveName OID, point []byte) (key *Key, err error) {
	key = &Key{Kind: EC, Curve: CurveNamed(curveName)}
	if key.Curve == nil {
		return nil, fmt.Errorf("%w: a key on the curve %s", errors.ErrUnsupported, cmp.Or(curveName.longText(), "with explicit numbers"))
	}
	if x, y := elliptic.UnmarshalCompressed(key.Curve.Curve, point); x != nil {
		return key, key.SetNumbers(x, y, nil)
	}
	key.Public, err = ecdsa.ParseUncompressedPublicKey(key.Curve.Curve, point)
	return key, err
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
		const uncompressed = 4
		point := slices.Concat([]byte{uncompressed}, padded(x), padded(y))
		public, err := ecdsa.ParseUncompressedPublicKey(k.Curve.Curve, point)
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
	}
	if k.Public != nil && !private.PublicKey.Equal(k.Public) {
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
