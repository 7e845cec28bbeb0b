// Package dl opens native libraries for a runtime, and finds their symbols.
//
// A library is one of the system's, which its dynamic linker loads, or one of those that are built into package libc. The C library
// is the system's if the runtime can load libraries at all, and otherwise the built-in one. So a runtime never has two, and nothing that
// one has made reaches the other. .NET's own native libraries are always built in.
//
// system.go calls the dynamic linker, files.go gives C the files that only the runtime sees, and imports.go lists the functions of
// the C library that a DllImport takes from the built-in one even so.
package dl

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Linker is one runtime's.
type Linker struct {
	// CountsBlocks says that a budget or the checker must see the blocks that the program gets from malloc.
	CountsBlocks bool

	process *platform.Process
	builtIn *libc.Library

	connecting sync.Once
	system     *systemLinker
	// systemErr says why system is nil.
	systemErr error
	// shown gives the path that C has been given for each file in memory.
	shown sync.Map
}

// New returns a linker that has loaded nothing.
func New(process *platform.Process, builtIn *libc.Library) *Linker {
	return &Linker{process: process, builtIn: builtIn}
}

// connect returns the system's linker, or why the runtime has none.
func (l *Linker) connect(rt *vm.Runtime) (*systemLinker, error) {
	l.connecting.Do(func() {
		library, err := rt.C.Load()
		switch {
		case errors.Is(err, vm.ErrNoNativeCode) && l.process.IsConfined():
			l.systemErr = fmt.Errorf("%w: set Config.NativeLibraries, or serve the import through Config.Imports", err)
		case errors.Is(err, vm.ErrNoNativeCode):
			l.systemErr = fmt.Errorf("%w, since %s is 0", err, SwitchVariable)
		case err != nil:
			l.systemErr = err
		default:
			l.system = newSystemLinker(library)
			if l.process.Files.Overlay != nil {
				library.RedirectPaths(l.process.Files.Overlay.Names, l.pathForC)
			}
		}
	})
	return l.system, l.systemErr
}

// Obstacle says why no library of the system's can be loaded at all, or returns nil.
func (l *Linker) Obstacle(t *vm.Thread) error {
	_, err := l.connect(t.Runtime)
	return err
}

// SwitchVariable is the environment variable that, set to 0, keeps a program from loading native code.
const SwitchVariable = "VITRO_NATIVE_LIBRARIES"

// IsDotNets reports whether a file is one of the native libraries that come with .NET itself.
func IsDotNets(file string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "lib"), ".so")
	switch name {
	case "System.Native", "System.Globalization.Native", "System.IO.Compression.Native", "System.Net.Security.Native",
		"System.Security.Cryptography.Native.OpenSsl", "coreclr", "clrjit", "clrgc", "clrgcexp", "hostpolicy":
		return true
	}
	return false
}

// Open tries one path, or one name that the system looks for in its own folders.
func (l *Linker) Open(t *vm.Thread, name string) (platform.Handle, error) {
	if IsDotNets(name) {
		if builtIn := libc.HandleOf(path.Base(name)); builtIn != 0 {
			return builtIn, nil
		}
		return 0, fmt.Errorf("%s: vitro does not load the native libraries of .NET itself", name)
	}
	system, err := l.connect(t.Runtime)
	if err != nil {
		return 0, err
	}
	if !strings.Contains(name, "/") {
		return system.open(t, name)
	}
	return l.openFile(t, system, name)
}

// OpenByAlias takes the names that programs give the C library and its parts, of which the system's linker knows only some.
func (l *Linker) OpenByAlias(t *vm.Thread, name string) platform.Handle {
	system, err := l.connect(t.Runtime)
	if err != nil {
		return libc.HandleOf(name)
	}
	file := libc.FileOf(name)
	if file == "" {
		return 0
	}
	library, _ := system.open(t, file) // The attempts before have said why not.
	return library
}

// MainProgram returns the handle that stands for all the libraries of the process.
func (l *Linker) MainProgram(t *vm.Thread) platform.Handle {
	system, err := l.connect(t.Runtime)
	if err != nil {
		return platform.MainProgram
	}
	return system.mainProgram(t)
}

// owner returns the system's linker if a handle may be one of its own, and otherwise nil.
func (l *Linker) owner(t *vm.Thread, library platform.Handle) *systemLinker {
	if libc.IsHandle(library) {
		return nil
	}
	system, _ := l.connect(t.Runtime) // Without one, package libc says that it is no handle.
	return system
}

// Close reports whether it has succeeded. A built-in library lasts as long as its runtime.
func (l *Linker) Close(t *vm.Thread, library platform.Handle) bool {
	system := l.owner(t, library)
	return system == nil || system.close(t, library)
}

// Export returns the address of a function or a variable. For none it returns zero, and may say why.
func (l *Linker) Export(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error) {
	system := l.owner(t, library)
	if system == nil {
		return l.builtIn.Export(t, library, name)
	}
	return system.symbol(t, library, name), nil
}
