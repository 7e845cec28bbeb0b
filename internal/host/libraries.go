package host

import (
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/compression"
	"github.com/vitro/vitro/internal/classlib/native/cryptography"
	"github.com/vitro/vitro/internal/classlib/native/globalization"
	"github.com/vitro/vitro/internal/classlib/native/hostpolicy"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A library stands for one of .NET's native libraries.
type library interface {
	// Native returns the function behind an import, or nil.
	Native(m *types.Method, entry string) vm.Native
}

// libraries are one runtime's stand-ins for .NET's native libraries, and for the C library.
type libraries struct {
	system       *system.Library
	libc         *libc.Library
	cryptography *cryptography.Library
	// byName has those that the class library imports from.
	byName map[string]library
}

func newLibraries(process *platform.Process, marshaller *interop.Marshaller) *libraries {
	l := &libraries{system: system.New(process), cryptography: cryptography.New(process)}
	cultures := globalization.New(process.Environment)
	l.libc = libc.New(process, l.system, marshaller)
	l.libc.Globalization = cultures.Export
	l.byName = map[string]library{
		"libSystem.Native":                               l.system,
		"libSystem.Globalization.Native":                 cultures,
		"libSystem.IO.Compression.Native":                compression.New(),
		"libSystem.Security.Cryptography.Native.OpenSsl": l.cryptography,
		"libhostpolicy":                                  hostpolicy.New(process, marshaller),
	}
	return l
}

func (l *libraries) close() error {
	l.cryptography.Close()
	return l.system.Close()
}
