package cryptography

import (
	"crypto/sha1"
	"hash/crc32"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

type certificate = *pki.Certificate

func (c call) certificate(h handle) certificate { return get[certificate](c, h) }

func certificateFunctions() table {
	const label, oldLabel, trustedLabel = "CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE"
	// part binds a function that lends a part of a certificate, and parse one that reads a certificate from a stream.
	part := func(of func(certificate) any) binding.Function[call] {
		return binding.Func1(func(c call, h handle) handle { return c.lend(h, of(c.certificate(h))) })
	}
	parse := func(read func(c call, from handle) []byte) binding.Function[call] {
		return binding.Func1(func(c call, from handle) handle { return c.holdOrFail(pki.ParseCertificate(read(c, from))) })
	}
	all := table{
		"DecodeX509": binding.Func2(func(c call, der buffer, size int32) handle {
			return c.holdOrFail(pki.ParseCertificate(der.Slice(size)))
		}),
		"ReadX509AsDerFromBio":  parse(call.takeDER),
		"PemReadX509FromBio":    parse(func(c call, from handle) []byte { return c.takePEM(from, label, oldLabel) }),
		"PemReadX509FromBioAux": parse(func(c call, from handle) []byte { return c.takePEM(from, label, oldLabel, trustedLabel) }),
		"X509Destroy":           destroyer(),
		"X509UpRef": binding.Func1(func(c call, h handle) handle {
			if h == 0 {
				return 0
			}
			return c.hold(c.certificate(h))
		}),
		// The class library asks about no purpose. It only wants the extensions parsed.
		"X509CheckPurpose": binding.Func3(func(_ call, _ handle, purpose, _ int32) result {
			if purpose != -1 {
				panic(vm.Unsupported("X509CheckPurpose with a purpose"))
			}
			return success
		}),

		"X509GetSerialNumber":       part(func(x certificate) any { return &x.Serial.Raw }),
		"X509GetIssuerName":         part(func(x certificate) any { return &x.Issuer.Raw }),
		"X509GetSubjectName":        part(func(x certificate) any { return &x.Subject.Raw }),
		"GetX509NotBefore":          part(func(x certificate) any { return &x.NotBefore.Body }),
		"GetX509NotAfter":           part(func(x certificate) any { return &x.NotAfter.Body }),
		"GetX509PublicKeyBytes":     part(func(x certificate) any { return &x.KeyBits }),
		"GetX509PublicKeyAlgorithm": part(func(x certificate) any { return x.KeyAlgorithm.OID }),
		"GetX509SignatureAlgorithm": part(func(x certificate) any { return x.SignedWith.OID }),
		"GetX509Version":            binding.Func1(func(c call, h handle) int32 { return c.certificate(h).Version }),
		"GetX509EvpPublicKey":       binding.Func1(func(c call, h handle) handle { return c.holdOrFail(c.certificate(h).Key()) }),
		"GetX509Thumbprint": binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
			return writeOrMeasure(to, room, hashed(sha1.New(), c.certificate(h).Raw).Sum(nil))
		}),
		"GetX509PublicKeyParameterBytes": binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
			const absent = 2
			if parameters := c.certificate(h).KeyAlgorithm.Parameters.Raw; parameters != nil {
				return writeOrMeasure(to, room, parameters)
			}
			return absent
		}),
		// It is only part of the name of a cached file.
		"X509IssuerNameHash": binding.Func1(func(c call, h handle) uint64 {
			return uint64(crc32.ChecksumIEEE([]byte(c.certificate(h).Issuer.Canonical)))
		}),

		"X509GetExtCount": binding.Func1(func(c call, h handle) int32 { return int32(len(c.certificate(h).Extensions)) }),
		"X509GetExt": binding.Func2(func(c call, h handle, index int32) handle {
			return c.lend(h, &c.certificate(h).Extensions[index])
		}),
		"X509FindExtensionData": binding.Func2(func(c call, h handle, number int32) handle {
			if found := c.certificate(h).Extensions.Find(pki.OIDNumbered(int(number))); found.OID != "" {
				return c.lend(h, &found.Value)
			}
			return 0
		}),

		"GetX509NameInfo": binding.Func3(func(c call, h handle, kind pki.NameType, ofIssuer result) handle {
			name := new(stream)
			name.queue.Add([]byte(c.certificate(h).NameInfo(kind, ofIssuer != 0)))
			return c.hold(name)
		}),
		"CheckX509Hostname": binding.Func3(func(c call, h handle, host buffer, size int32) result {
			return platform.BoolOf(c.certificate(h).IsForHost(string(host.Slice(size))))
		}),
		"CheckX509IpAddress": binding.Func5(func(c call, h handle, address buffer, size int32, host buffer, hostSize int32) result {
			return platform.BoolOf(c.certificate(h).IsForAddress(address.Slice(size), string(host.Slice(hostSize))))
		}),
	}
	addEncoders(all, "GetX509DerSize", "EncodeX509", func(c call, h handle) ([]byte, error) { return c.certificate(h).Raw, nil })
	addEncoders(all, "GetX509SubjectPublicKeyInfoDerSize", "EncodeX509SubjectPublicKeyInfo", func(c call, h handle) ([]byte, error) {
		return c.certificate(h).KeyInfo, nil
	})
	return all
}
