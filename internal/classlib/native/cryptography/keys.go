package cryptography

import (
	"crypto/x509"
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A *pki.Key stands for each of OpenSSL's types of keys, and for the EVP_PKEY that wraps them.
func (c call) key(h handle) *pki.Key { return get[*pki.Key](c, h) }

// A provider is a parameter that only keys in hardware use.
type provider mem.Addr

// kindNumbers returns a key's EvpAlgorithmId and EvpAlgorithmFamilyId.
func kindNumbers(key *pki.Key) (id, family int32) {
	numbers := map[pki.OID][2]int32{pki.RSA: {6, 1}, pki.DSA: {116, 2}, pki.EC: {408, 3}}[key.Kind]
	return numbers[0], numbers[1]
}

func keyFunctions() table {
	wrap := binding.Func2(func(c call, h, inner handle) result {
		*c.key(h) = *c.key(inner)
		return success
	})
	unwrap := func(kind pki.OID) binding.Function[call] {
		return binding.Func1(func(c call, h handle) handle { return c.holdKey(kind, new(*c.key(h)), nil) })
	}
	// The class library says that what is reported missing here is not supported.
	noEngines := binding.Func3(func(_ call, _, _ text, isPresent mem.Ptr[result]) handle {
		isPresent.Set(0)
		return 0
	})
	all := table{
		"EvpPkeyCreate":  binding.Func0(func(c call) handle { return c.hold(new(pki.Key)) }),
		"EvpPkeyDestroy": binding.Proc2(func(c call, h handle, _ provider) { c.release(h) }),
		"UpRefEvpPkey": binding.Func2(func(c call, h handle, _ provider) result {
			c.hold(c.key(h))
			return success
		}),
		"EvpPKeyBits":     binding.Func1(func(c call, h handle) int32 { return int32(c.key(h).Bits()) }),
		"EvpPKeyType":     binding.Func1(func(c call, h handle) int32 { id, _ := kindNumbers(c.key(h)); return id }),
		"EvpPKeyFamily":   binding.Func1(func(c call, h handle) int32 { _, family := kindNumbers(c.key(h)); return family }),
		"EvpPkeySetEcKey": wrap, "EvpPkeySetDsa": wrap,
		"EvpPkeyGetEcKey": unwrap(pki.EC), "EvpPkeyGetDsa": unwrap(pki.DSA), "EvpPKeyCreateRsa": unwrap(pki.RSA),
		"DecodeSubjectPublicKeyInfo": binding.Func3(func(c call, der buffer, size, kind int32) handle {
			requireRSA("DecodeSubjectPublicKeyInfo", kind)
			key, err := pki.ParsePublicKey(der.Slice(size))
			return c.holdKey(pki.RSA, key, err)
		}),
		"DecodePkcs8PrivateKey": binding.Func3(func(c call, der buffer, size, kind int32) handle {
			requireRSA("DecodePkcs8PrivateKey", kind)
			return c.holdMade(pki.ParseRSAPrivateKey(der.Slice(size)))
		}),
		"GetPkcs8PrivateKeySize": binding.Func2(func(c call, h handle, size sizePtr) int32 {
			const failed, notPrivate = -1, -2
			der, err := x509.MarshalPKCS8PrivateKey(c.key(h).Private)
			size.Set(int32(len(der)))
			if c.key(h).Private == nil {
				return notPrivate
			} else if c.check(err) != success {
				return failed
			}
			return 1
		}),
		"EncodePkcs8PrivateKey": binding.Func2(func(c call, h handle, to buffer) int32 {
			der, err := x509.MarshalPKCS8PrivateKey(c.key(h).Private)
			return c.fill(to, int32(len(der)), der, err)
		}),
		"LoadPrivateKeyFromEngine": noEngines, "LoadPublicKeyFromEngine": noEngines,
		"LoadKeyFromProvider": binding.Func4(func(_ call, _, _ text, _ mem.Ptr[provider], isPresent mem.Ptr[result]) handle {
			isPresent.Set(0)
			return 0
		}),
	}
	addEncoders(all, "GetSubjectPublicKeyInfoSize", "EncodeSubjectPublicKeyInfo", func(c call, h handle) ([]byte, error) {
		return x509.MarshalPKIXPublicKey(c.key(h).Public)
	})
	return all
}

// requireRSA guards what only RSA keys go through. The class library decodes the others itself.
func requireRSA(entry string, kind int32) {
	if rsa, _ := kindNumbers(&pki.Key{Kind: pki.RSA}); kind != rsa {
		panic(vm.Unsupported(entry + " for a key other than RSA"))
	}
}

func (c call) holdKey(kind pki.OID, key *pki.Key, err error) handle {
	if err == nil && key.Kind != kind {
		err = fmt.Errorf("the key is of the kind %s, not %s", key.Kind.Name(), kind.Name())
	}
	return c.holdMade(key, err)
}

// withPrivate runs an operation that takes long enough to let the collector in, and gives its result like fill.
func withPrivate[K any](c call, h handle, to buffer, room int32, operate func(private K) ([]byte, error)) int32 {
	private, ok := c.key(h).Private.(K)
	data, err := []byte(nil), pki.ErrNoPrivateKey
	if ok {
		c.Thread.Block(func() { data, err = operate(private) })
	}
	defer clear(data)
	return c.fill(to, room, data, err)
}

// generate runs a search for primes, which takes long enough to let the collector in.
func (c call) generate(search func() (*pki.Key, error)) (key *pki.Key, err error) {
	c.Thread.Block(func() { key, err = search() })
	return key, err
}
