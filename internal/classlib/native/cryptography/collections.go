package cryptography

import (
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/runtime/vm"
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

// adopt takes over managed code's count of a certificate.
func (c call) adopt(h handle) certificate {
	defer c.release(h)
	return c.certificate(h)
}

func collectionFunctions() table {
	parse := func(c call, ber []byte) handle {
		all, err := pki.ParsePKCS7(ber)
		return c.holdMade(&collection{all}, err)
	}
	all := table{
		"NewX509Stack":           binding.Func0(func(c call) handle { return c.hold(new(collection)) }),
		"RecursiveFreeX509Stack": destroyer(), "Pkcs7Destroy": destroyer(),
		"GetX509StackFieldCount": binding.Func1(func(c call, h handle) int32 { return int32(len(c.members(h))) }),
		"GetX509StackField":      binding.Func2(func(c call, h handle, index int32) handle { return c.lend(h, c.members(h)[index]) }),
		"PushX509StackField": binding.Func2(func(c call, h, member handle) result {
			// Lending keeps the certificate on the budget.
			c.lend(h, c.certificate(member))
			return c.addMembers(h, c.adopt(member))
		}),
		"X509StackAddMultiple":       binding.Func2(func(c call, h, from handle) result { return c.addMembers(h, c.members(from)...) }),
		"X509StackAddDirectoryStore": binding.Func2(func(c call, h handle, folder text) result { return c.addMembers(h, c.readStore(folder.String())...) }),

		"GetX509RootStoreFile": binding.Func1(func(c call, isDefault mem.Ptr[bool]) text {
			return c.rootPath(isDefault, "SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem")
		}),
		"GetX509RootStorePath": binding.Func1(func(c call, isDefault mem.Ptr[bool]) text {
			return c.rootPath(isDefault, "SSL_CERT_DIR", "/etc/pki/tls/certs", "/etc/ssl/certs")
		}),

		"DecodePkcs7": binding.Func2(func(c call, ber buffer, size int32) handle { return parse(c, ber.Slice(size)) }),
		"D2IPkcs7Bio": binding.Func1(func(c call, from handle) handle { return parse(c, c.takeDER(from)) }),
		"PemReadBioPkcs7": binding.Func1(func(c call, from handle) handle {
			return parse(c, c.takePEM(from, "PKCS7", "PKCS #7 SIGNED DATA", "CERTIFICATE"))
		}),
		"GetPkcs7Certificates": binding.Func2(func(_ call, h handle, stack mem.Ptr[handle]) result {
			stack.Set(h)
			return success
		}),
		"Pkcs7CreateCertificateCollection": binding.Func1(func(c call, h handle) handle { return c.hold(&collection{slices.Clone(c.members(h))}) }),
	}
	addEncoders(all, "GetPkcs7DerSize", "EncodePkcs7", func(c call, h handle) ([]byte, error) { return pki.EncodePKCS7(c.members(h)), nil })
	return all
}

// rootPath returns what a variable says, or else the first of the distributions' places that the runtime can see.
func (c call) rootPath(isDefault mem.Ptr[bool], variable string, places ...string) text {
	chosen, isSet := c.process.Environment.Lookup(variable)
	isDefault.Set(!isSet)
	if !isSet {
		chosen = places[max(0, slices.IndexFunc(places, func(place string) bool { return c.process.Files.Access(place, linux.CanRead) == nil }))]
	}
	return c.lasting(chosen)
}

// readStore returns the certificates of one of the user's stores, which is a folder of PFX files with no password. The
// class library wrote them, and is asked to read them. As on .NET, what cannot be read is left out.
func (c call) readStore(folder string) (found []certificate) {
	dir, err := c.open(folder, syscall.O_RDONLY|syscall.O_DIRECTORY)
	if err != nil {
		return nil
	}
	names, _ := dir.Readdirnames(0)
	_ = dir.Close()
	class := c.importer.FindType("System.Security.Cryptography.X509Certificates.X509Certificate2")
	for _, name := range names {
		if !strings.EqualFold(path.Ext(name), ".pfx") {
			continue
		}
		_ = c.Thread.Try(func() {
			file := c.Thread.Objects.NewString(path.Join(folder, name))
			loaded := c.Thread.Construct(class.MethodTaking(".ctor", c.Thread.Handles.TypeOf(file)), file.Addr())
			parsed, err := pki.ParseCertificate(vm.Elements[byte](vm.Object(c.Thread.Call(class.MethodNamed("get_RawData", 0), loaded.Addr()))))
			c.Thread.Call(class.MethodNamed("Reset", 0), loaded.Addr())
			if err == nil {
				found = append(found, parsed)
			}
		})
	}
	return found
}
