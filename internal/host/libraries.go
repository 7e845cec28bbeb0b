package host

import (
	"os"

	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/compression"
	"github.com/vitro/vitro/internal/classlib/native/cryptography"
	"github.com/vitro/vitro/internal/classlib/native/globalization"
	"github.com/vitro/vitro/internal/classlib/native/hostpolicy"
	"github.com/vitro/vitro/internal/classlib/native/linux/dl"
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
	linker       *dl.Linker
	cryptography *cryptography.Library
	// byName has those that the class library imports from.
	byName map[string]library
}

func newLibraries(process *platform.Process, marshaller *interop.Marshaller) *libraries {
	l := &libraries{system: system.New(process), cryptography: cryptography.New(process)}
	cultures := globalization.New(process.Environment)
	l.libc = libc.New(process, l.system, marshaller)
	l.libc.Globalization = cultures.Export
	l.linker = dl.New(process, l.libc)
	l.libc.RunExitHandlers = l.linker.RunExitHandlers
	l.system.MainProgram = l.linker.MainProgram
	l.byName = map[string]library{
		"libSystem.Native":                               l.system,
		"libSystem.Globalization.Native":                 cultures,
		"libSystem.IO.Compression.Native":                compression.New(),
		"libSystem.Security.Cryptography.Native.OpenSsl": l.cryptography,
		"libhostpolicy":                                  hostpolicy.New(process, marshaller),
	}
	return l
}

// allowNativeCode lets a runtime load the system's libraries, unless its grants or its environment forbid that.
func (l *libraries) allowNativeCode(rt *vm.Runtime, process *platform.Process) {
	if setting, _ := process.Environment.Lookup(dl.SwitchVariable); setting == "0" || !process.HasNativeLibraries() {
		return
	}
	// All embedded runtimes share the C library, so it gets the Go program's environment.
	environment := os.Environ
	if !process.IsConfined() {
		environment = l.libc.Environment
	}
	rt.C.Allow(environment, !process.IsConfined())
	rt.Blocks.ShareWithC(!process.IsConfined() && rt.Budget != nil)
	// There the first block must come from the library already. If that cannot be loaded, the first import says why.
	if glibc.IsHosted() {
		_, _ = rt.C.Load()
	}
}

func (l *libraries) close() error {
	l.cryptography.Close()
	return l.system.Close()
}
