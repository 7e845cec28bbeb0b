package cryptography

import (
	"crypto/x509"
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// key returns a *pki.Key, which stands for each of OpenSSL's types of keys, and for the EVP_PKEY that wraps them.
func (c call) key(h handle) *pki.Key { return get[*pki.Key](c, h) }

// A provider is a parameter that only keys in hardware use.
type provider mem.Addr

// An algorithmID is an EvpAlgorithmId, and a familyID an EvpAlgorithmFamilyId. Zero is unknown.
type (
	algorithmID int32
	familyID    int32
)

var (
	algorithmIDs = map[pki.OID]algorithmID{pki.RSA: 6, pki.DSA: 116, pki.EC: 408}
	familyIDs    = map[pki.OID]familyID{pki.RSA: 1, pki.DSA: 2, pki.EC: 3}
)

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
		"EvpPKeyBits":      binding.Func1(func(c call, h handle) int32 { return int32(c.key(h).Bits()) }),
		"EvpPKeyType":      binding.Func1(func(c call, h handle) algorithmID { return algorithmIDs[c.key(h).Kind] }),
		"EvpPKeyFamily":    binding.Func1(func(c call, h handle) familyID { return familyIDs[c.key(h).Kind] }),
		"EvpPkeySetEcKey":  wrap,
		"EvpPkeySetDsa":    wrap,
		"EvpPkeyGetEcKey":  unwrap(pki.EC),
		"EvpPkeyGetDsa":    unwrap(pki.DSA),
		"EvpPKeyCreateRsa": unwrap(pki.RSA),
		"DecodeSubjectPublicKeyInfo": binding.Func3(func(c call, der buffer, size int32, kind algorithmID) handle {
			requireRSA("DecodeSubjectPublicKeyInfo", kind)
			key, err := pki.ParsePublicKey(der.Slice(size))
			return c.holdKey(pki.RSA, key, err)
		}),
		"DecodePkcs8PrivateKey": binding.Func3(func(c call, der buffer, size int32, kind algorithmID) handle {
			requireRSA("DecodePkcs8PrivateKey", kind)
			return c.holdOrFail(pki.ParseRSAPrivateKey(der.Slice(size)))
		}),
		"GetPkcs8PrivateKeySize": binding.Func2(measurePrivateKey),
		"EncodePkcs8PrivateKey": binding.Func2(func(c call, h handle, to buffer) int32 {
			der, err := x509.MarshalPKCS8PrivateKey(c.key(h).Private)
			return c.fill(to, int32(len(der)), der, err)
		}),
		"LoadPrivateKeyFromEngine": noEngines,
		"LoadPublicKeyFromEngine":  noEngines,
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
func requireRSA(entry string, kind algorithmID) {
	if kind != algorithmIDs[pki.RSA] {
		panic(vm.Unsupported(entry + " for a key other than RSA"))
	}
}

func (c call) holdKey(kind pki.OID, key *pki.Key, err error) handle {
	if err == nil && key.Kind != kind {
		err = fmt.Errorf("the key is of the kind %s, not %s", key.Kind.Name(), kind.Name())
	}
	return c.holdOrFail(key, err)
}

// withPrivate runs an operation on a private key, and writes its result as fill does. That is slow, so collections may happen meanwhile.
func withPrivate[K any](c call, h handle, to buffer, room int32, operate func(private K) ([]byte, error)) int32 {
	private, ok := c.key(h).Private.(K)
	var data []byte
	err := pki.ErrNoPrivateKey
	if ok {
		c.thread.Block(func() { data, err = operate(private) })
	}
	defer clear(data)
	return c.fill(to, room, data, err)
}

// generate runs a search for primes. That is slow, so collections may happen meanwhile.
func (c call) generate(search func() (*pki.Key, error)) (key *pki.Key, err error) {
	c.thread.Block(func() { key, err = search() })
	return key, err
}

func measurePrivateKey(c call, h handle, size sizePtr) int32 {
	const failed, notPrivate = -1, -2
	der, err := x509.MarshalPKCS8PrivateKey(c.key(h).Private)
	size.Set(int32(len(der)))
	if c.key(h).Private == nil {
		return notPrivate
	}
	if c.check(err) != success {
		return failed
	}
	return 1
}
