package cryptography

import (
	"crypto/ecdsa"
	"crypto/rand"
	"errors"
	"math/big"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A curveType is an ECCurveType.
type curveType int32

const shortWeierstrass curveType = 1

// The parameters of the functions that have too many to list.
type (
	namedImport struct {
		key          mem.Ptr[handle]
		curve        text
		x, y, secret number
	}
	explicitImport struct {
		kind         curveType
		x, y, secret number
		curve        [len(pki.CurveNumbers{})]number
		_            number // the seed
	}
	namedExport struct {
		key         handle
		wantsSecret result
		numbers     keyNumbersOut
	}
	explicitExport struct {
		key         handle
		wantsSecret result
		kind        mem.Ptr[curveType]
		numbers     keyNumbersOut
		curve       [len(pki.CurveNumbers{})]numberOut
		seed        numberOut
	}
	keyNumbersOut struct{ x, y, secret numberOut }
)

func curveFunctions() table {
	return table{
		"EcKeyDestroy": destroyer(),
		"EcKeyUpRef":   upRef(),
		"EcKeyCreateByOid": binding.Func1(func(c call, name text) handle {
			if key := keyOnCurve(name); key.Curve != nil {
				return c.hold(key)
			}
			return 0
		}),
		"EcKeyGenerateKey": binding.Func1(generateOnCurve),
		"EcKeyGetSize": binding.Func2(func(c call, h handle, bits sizePtr) result {
			bits.Set(int32(c.key(h).Bits()))
			return success
		}),
		"EcKeyGetCurveName2": binding.Func2(func(c call, h handle, number sizePtr) result {
			number.Set(0)
			if !c.key(h).IsExplicit {
				number.Set(int32(c.key(h).Curve.OID.Number()))
			}
			return success
		}),
		"EcKeyCreateByKeyParameters":      binding.FuncOf(importNamed),
		"EcKeyCreateByExplicitParameters": binding.FuncOf(importExplicit),
		"GetECKeyParameters": binding.FuncOf(func(c call, p namedExport) result {
			return p.numbers.set(c, p.key, p.wantsSecret != 0)
		}),
		"GetECCurveParameters":         binding.FuncOf(exportExplicit),
		"EcDsaSignHash":                binding.Func6(signECDSA),
		"EcDsaVerifyHash":              binding.Func6(verifyECDSA),
		"EvpPKeyDeriveSecretAgreement": binding.Func5(agreeOnSecret),
	}
}

// keyOnCurve returns an empty key, whose curve is nil if there is none of that name.
func keyOnCurve(name text) *pki.Key {
	return &pki.Key{Kind: pki.EC, Curve: pki.CurveNamed(pki.ParseOID(name.String()))}
}

func importExplicit(c call, p explicitImport) handle {
	var numbers pki.CurveNumbers
	for i, n := range p.curve {
		numbers[i] = n.value()
	}
	key := &pki.Key{Kind: pki.EC, Curve: pki.CurveWith(numbers), IsExplicit: true}
	if key.Curve == nil || p.kind != shortWeierstrass {
		panic(vm.Unsupported("elliptic curves other than NIST's P-224, P-256, P-384 and P-521"))
	}
	if p.x.value() == nil && p.y.value() == nil && p.secret.value() == nil {
		return c.hold(key)
	}
	return c.holdOrFail(key, key.SetNumbers(p.x.value(), p.y.value(), p.secret.value()))
}

// set hands out the point, and lends the secret.
func (out keyNumbersOut) set(c call, h handle, wantsSecret bool) result {
	const noSecret = -1
	x, y, secret, err := c.key(h).Numbers()
	if !wantsSecret {
		secret = nil
	}
	out.x.set(c, 0, x)
	out.y.set(c, 0, y)
	out.secret.set(c, h, secret)
	if err == nil && wantsSecret && secret == nil {
		return noSecret
	}
	return c.check(err)
}

func (c call) verify(h handle, digest buffer, size int32, signature buffer, signatureSize int32) result {
	return platform.BoolOf(c.key(h).VerifyHash(digest.Slice(size), signature.Slice(signatureSize)))
}

func generateOnCurve(c call, h handle) result {
	key := c.key(h)
	if c.process.HasOwnEntropy() {
		return c.check(c.drawSecret(key))
	}
	private, err := ecdsa.GenerateKey(key.Curve.Curve, rand.Reader)
	if err == nil {
		key.Public = private.Public()
		key.Private = private
	}
	return c.check(err)
}

// drawSecret makes a key from the runtime's own entropy, which crypto/ecdsa would ignore.
func (c call) drawSecret(key *pki.Key) error {
	// With 64 bits more than the order has, the remainder is as good as even.
	const spareBytes = 8
	one := big.NewInt(1)
	order := key.Curve.Curve.Params().N
	drawn := make([]byte, len(order.Bytes())+spareBytes)
	c.process.FillRandom(c.thread, drawn)
	secret := new(big.Int).SetBytes(drawn)
	secret.Mod(secret, new(big.Int).Sub(order, one))
	key.Public = nil
	return key.SetNumbers(nil, nil, secret.Add(secret, one))
}

func importNamed(c call, p namedImport) result {
	const unknownCurve = -1
	key := keyOnCurve(p.curve)
	p.key.Set(0)
	if key.Curve == nil {
		return unknownCurve
	}
	p.key.Set(c.holdOrFail(key, key.SetNumbers(p.x.value(), p.y.value(), p.secret.value())))
	return platform.BoolOf(p.key.Get() != 0)
}

func exportExplicit(c call, p explicitExport) result {
	curve := c.key(p.key).Curve
	for i, n := range curve.Numbers() {
		p.curve[i].set(c, 0, n)
	}
	seed, _ := new(big.Int).SetString(curve.Seed, 16)
	p.seed.set(c, 0, seed)
	p.kind.Set(shortWeierstrass)
	return p.numbers.set(c, p.key, p.wantsSecret != 0)
}

func signECDSA(c call, h handle, _ provider, digest buffer, size int32, to buffer, room int32) int32 {
	return withPrivate(c, h, to, room, func(private *ecdsa.PrivateKey) ([]byte, error) {
		return ecdsa.SignASN1(rand.Reader, private, digest.Slice(size))
	})
}

func verifyECDSA(c call, h handle, _ provider, digest buffer, size int32, signature buffer, signatureSize int32) result {
	return c.verify(h, digest, size, signature, signatureSize)
}

func agreeOnSecret(c call, h handle, _ provider, peer handle, to buffer, room int32) int32 {
	public := c.key(peer).Public.(*ecdsa.PublicKey)
	return withPrivate(c, h, to, room, func(private *ecdsa.PrivateKey) ([]byte, error) {
		own, ownErr := private.ECDH()
		other, otherErr := public.ECDH()
		if err := errors.Join(ownErr, otherErr); err != nil {
			return nil, err
		}
		return own.ECDH(other)
	})
}
