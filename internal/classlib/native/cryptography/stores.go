package cryptography

import (
	"path"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Where the distributions keep their trusted roots.
var (
	rootFiles   = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
	rootFolders = []string{"/etc/pki/tls/certs", "/etc/ssl/certs"}
)

// storeFunctions find the certificates that the system and the user keep on disk.
func storeFunctions() table {
	return table{
		"GetX509RootStoreFile": binding.Func1(func(c call, isDefault mem.Ptr[bool]) text {
			return c.rootPath(isDefault, "SSL_CERT_FILE", rootFiles)
		}),
		"GetX509RootStorePath": binding.Func1(func(c call, isDefault mem.Ptr[bool]) text {
			return c.rootPath(isDefault, "SSL_CERT_DIR", rootFolders)
		}),
		"X509StackAddDirectoryStore": binding.Func2(func(c call, h handle, folder text) result {
			return c.addMembers(h, c.readStore(folder.String())...)
		}),
	}
}

// rootPath returns what a variable says, or else the first of some places that the runtime can read, or else the first.
func (c call) rootPath(isDefault mem.Ptr[bool], variable string, places []string) text {
	chosen, isSet := c.process.Environment.Lookup(variable)
	isDefault.Set(!isSet)
	if isSet {
		return c.staticText(chosen)
	}
	for _, place := range places {
		if err := c.process.Files.Access(place, linux.CanRead); err == nil {
			return c.staticText(place)
		}
	}
	return c.staticText(places[0])
}

// readStore returns the certificates of one of the user's stores, which is a folder of PFX files with no password.
// As on .NET, what cannot be read is left out.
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
		_ = c.thread.Try(func() {
			if parsed, err := loadPFX(c.thread, class, path.Join(folder, name)); err == nil {
				found = append(found, parsed)
			}
		})
	}
	return found
}

// loadPFX has the class library, which wrote the file, read it with the class X509Certificate2. It throws what that throws.
func loadPFX(t *vm.Thread, class *types.Type, file string) (certificate, error) {
	name := t.Objects.NewString(file)
	loaded := t.Construct(class.MethodTaking(".ctor", t.Handles.TypeOf(name)), name.Word())
	der := vm.Object(t.Call(class.MethodNamed("get_RawData", 0), loaded.Word()))
	parsed, err := pki.ParseCertificate(vm.Elements[byte](der))
	t.Call(class.MethodNamed("Reset", 0), loaded.Word())
	return parsed, err
}
