package cryptography

import (
	"crypto/dsa" //nolint:staticcheck // The class library offers DSA.
	"crypto/rand"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

type (
	dsaImport struct {
		key           mem.Ptr[handle]
		p, q, g, y, x number
	}
	dsaExport struct {
		key     handle
		numbers [5]numberOut
	}
)

func dsaFunctions() table {
	return table{
		"DsaDestroy":       destroyer(),
		"DsaUpRef":         upRef(),
		"DsaSizeSignature": binding.Func1(longestDSASignature),
		"DsaVerify":        binding.Func5(call.verify),
		"DsaSizeP":         binding.Func1(func(c call, h handle) int32 { return int32(len(c.dsaKey(h).P.Bytes())) }),
		"DsaSizeQ":         binding.Func1(func(c call, h handle) int32 { return int32(len(c.dsaKey(h).Q.Bytes())) }),
		"DsaGenerateKey":   binding.Func2(generateDSA),
		"DsaKeyCreateByExplicitParameters": binding.FuncOf(func(c call, p dsaImport) result {
			p.key.Set(c.holdOrFail(p.newKey()))
			return platform.BoolOf(p.key.Get() != 0)
		}),
		"GetDsaParameters": binding.FuncOf(exportDSA),
		"DsaSign":          binding.Func5(signDSA),
	}
}

func (p dsaImport) newKey() (*pki.Key, error) {
	private := &dsa.PrivateKey{X: p.x.value()}
	private.Parameters = dsa.Parameters{P: p.p.value(), Q: p.q.value(), G: p.g.value()}
	private.Y = p.y.value()
	for _, n := range []*big.Int{private.P, private.Q, private.G, private.Y} {
		if n == nil || n.Sign() == 0 {
			return nil, errors.New("a number of the key is missing or zero")
		}
	}
	key := &pki.Key{Kind: pki.DSA, Public: &private.PublicKey}
	if private.X != nil {
		key.Private = private
	}
	return key, key.CheckSize()
}

func (c call) dsaKey(h handle) *dsa.PublicKey { return c.key(h).Public.(*dsa.PublicKey) }

// longestDSASignature is the size of one whose two numbers are as large as they can be.
func longestDSASignature(c call, h handle) int32 {
	order := c.dsaKey(h).Q
	der, _ := asn1.Marshal([]*big.Int{order, order})
	return int32(len(der))
}

func generateDSA(c call, key mem.Ptr[handle], bits int32) result {
	sizes, ok := map[int32]dsa.ParameterSizes{1024: dsa.L1024N160, 2048: dsa.L2048N256, 3072: dsa.L3072N256}[bits]
	if !ok {
		panic(vm.Unsupported(fmt.Sprintf("making a DSA key of %d bits", bits)))
	}
	made, err := c.generate(func() (*pki.Key, error) {
		private := new(dsa.PrivateKey)
		if err := dsa.GenerateParameters(&private.Parameters, c.process.Entropy(c.thread), sizes); err != nil {
			return nil, err
		}
		return &pki.Key{Kind: pki.DSA, Public: &private.PublicKey, Private: private}, dsa.GenerateKey(private, c.process.Entropy(c.thread))
	})
	key.Set(c.holdOrFail(made, err))
	return platform.BoolOf(key.Get() != 0)
}

func exportDSA(c call, p dsaExport) result {
	key := c.dsaKey(p.key)
	var secret *big.Int
	if private, ok := c.key(p.key).Private.(*dsa.PrivateKey); ok {
		secret = private.X
	}
	for i, n := range []*big.Int{key.P, key.Q, key.G, key.Y, secret} {
		p.numbers[i].set(c, p.key, n)
	}
	return success
}

func signDSA(c call, h handle, digest buffer, size int32, to buffer, written sizePtr) result {
	length := withPrivate(c, h, to, longestDSASignature(c, h), func(private *dsa.PrivateKey) ([]byte, error) {
		r, s, err := dsa.Sign(rand.Reader, private, pki.FitToDSA(&private.PublicKey, digest.Slice(size)))
		if err != nil {
			return nil, err
		}
		return asn1.Marshal([]*big.Int{r, s})
	})
	written.Set(length)
	return platform.BoolOf(length >= 0)
}
