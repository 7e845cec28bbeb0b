package cryptography

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
)

// A collection is a stack of certificates, or PKCS #7 with nothing else in it.
type collection struct{ certificates []certificate }

func (s *collection) Size() (size int) {
	for _, member := range s.certificates {
		size += member.Size()
	}
	return size
}

// members returns none for the zero handle.
func (c call) members(h handle) []certificate {
	if h == 0 {
		return nil
	}
	return get[*collection](c, h).certificates
}

func (c call) addMembers(h handle, more ...certificate) result {
	s := get[*collection](c, h)
	s.certificates = append(s.certificates, more...)
	return success
}

// takeCertificate returns a certificate, and releases the reference that managed code had to it.
func (c call) takeCertificate(h handle) certificate {
	defer c.release(h)
	return c.certificate(h)
}

func collectionFunctions() table {
	parse := func(c call, ber []byte) handle {
		all, err := pki.ParsePKCS7(ber)
		return c.holdOrFail(&collection{all}, err)
	}
	all := table{
		"NewX509Stack":           binding.Func0(func(c call) handle { return c.hold(new(collection)) }),
		"RecursiveFreeX509Stack": destroyer(),
		"Pkcs7Destroy":           destroyer(),
		"GetX509StackFieldCount": binding.Func1(func(c call, h handle) int32 { return int32(len(c.members(h))) }),
		"GetX509StackField":      binding.Func2(func(c call, h handle, index int32) handle { return c.lend(h, c.members(h)[index]) }),
		"PushX509StackField": binding.Func2(func(c call, h, member handle) result {
			// Lending keeps the certificate on the budget.
			c.lend(h, c.certificate(member))
			return c.addMembers(h, c.takeCertificate(member))
		}),
		"X509StackAddMultiple": binding.Func2(func(c call, h, from handle) result { return c.addMembers(h, c.members(from)...) }),

		"DecodePkcs7": binding.Func2(func(c call, ber buffer, size int32) handle { return parse(c, ber.Slice(size)) }),
		"D2IPkcs7Bio": binding.Func1(func(c call, from handle) handle { return parse(c, c.takeDER(from)) }),
		"PemReadBioPkcs7": binding.Func1(func(c call, from handle) handle {
			return parse(c, c.takePEM(from, "PKCS7", "PKCS #7 SIGNED DATA", "CERTIFICATE"))
		}),
		"GetPkcs7Certificates": binding.Func2(func(_ call, h handle, stack mem.Ptr[handle]) result {
			stack.Set(h)
			return success
		}),
		"Pkcs7CreateCertificateCollection": binding.Func1(func(c call, h handle) handle {
			return c.hold(&collection{slices.Clone(c.members(h))})
		}),
	}
	addEncoders(all, "GetPkcs7DerSize", "EncodePkcs7", func(c call, h handle) ([]byte, error) { return pki.EncodePKCS7(c.members(h)), nil })
	return all
}
