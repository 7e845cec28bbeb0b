package cryptography

import (
	"crypto/rand"
	"crypto/rsa"
	"errors"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// A padding is that of PKCS #1 v1.5, or else PSS for a signature and OAEP for a text.
type padding int32

const pkcs1 padding = 0

var pssOptions = &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash}

// rsaKey relies on the class library, which checks the kind of a key when it takes it.
func (c call) rsaKey(h handle) *rsa.PublicKey { return c.key(h).Public.(*rsa.PublicKey) }

func rsaFunctions() table {
	return table{
		"RsaGenerateKey": binding.Func1(createRSA),
		"RsaEncrypt":     binding.Func8(encryptRSA),
		"RsaDecrypt":     binding.Func8(decryptRSA),
		"RsaSignHash":    binding.Func8(signRSA),
		"RsaVerifyHash":  binding.Func8(verifyRSA),
	}
}

func createRSA(c call, bits int32) handle {
	return c.holdOrFail(c.generate(func() (*pki.Key, error) {
		private, err := c.generateRSA(int(bits))
		if err != nil {
			return nil, err
		}
		return &pki.Key{Kind: pki.RSA, Public: private.Public(), Private: private}, nil
	}))
}

func encryptRSA(c call, h handle, _ provider, data buffer, size int32, p padding, a algorithm, to buffer, room int32) int32 {
	if p == pkcs1 {
		sealed, err := rsa.EncryptPKCS1v15(rand.Reader, c.rsaKey(h), data.Slice(size)) //nolint:staticcheck // The program chose it.
		return c.fill(to, room, sealed, err)
	}
	sealed, err := rsa.EncryptOAEP(a.new(), rand.Reader, c.rsaKey(h), data.Slice(size), nil)
	return c.fill(to, room, sealed, err)
}

func decryptRSA(c call, h handle, _ provider, data buffer, size int32, p padding, a algorithm, to buffer, room int32) int32 {
	return withPrivate(c, h, to, room, func(private *rsa.PrivateKey) ([]byte, error) {
		if p == pkcs1 {
			return rsa.DecryptPKCS1v15(nil, private, data.Slice(size)) //nolint:staticcheck // The program chose it.
		}
		return rsa.DecryptOAEP(a.new(), nil, private, data.Slice(size), nil)
	})
}

func signRSA(c call, h handle, _ provider, p padding, a algorithm, digest buffer, size int32, to buffer, room int32) int32 {
	return withPrivate(c, h, to, room, func(private *rsa.PrivateKey) ([]byte, error) {
		if a.id() == 0 {
			return nil, errors.New("RSA cannot sign with a hash of variable length")
		}
		if p == pkcs1 {
			return rsa.SignPKCS1v15(nil, private, a.id(), digest.Slice(size))
		}
		return rsa.SignPSS(rand.Reader, private, a.id(), digest.Slice(size), pssOptions)
	})
}

func verifyRSA(c call, h handle, _ provider, p padding, a algorithm,
	digest buffer, size int32, signature buffer, signatureSize int32,
) result {
	var err error
	switch {
	case a.id() == 0:
		return 0
	case p == pkcs1:
		err = rsa.VerifyPKCS1v15(c.rsaKey(h), a.id(), digest.Slice(size), signature.Slice(signatureSize))
	default:
		err = rsa.VerifyPSS(c.rsaKey(h), a.id(), digest.Slice(size), signature.Slice(signatureSize), pssOptions)
	}
	return platform.BoolOf(err == nil)
}
