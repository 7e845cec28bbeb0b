package corelib

import (
	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/vm"
)

// MissingLibrary is the failure to load a native library.
func MissingLibrary(name string) *vm.Failure {
	return vm.Failf("System.DllNotFoundException", "Unable to load shared library '%s': vitro does not load native libraries. A Go program that embeds vitro can serve the import through Config.Imports.", name)
}

// nativeLibraryFunctions find no library, so that a program that probes for one takes its other path.
func nativeLibraryFunctions() table {
	load := func(_ call, name utf16Text, throws bool) mem.Addr {
		if throws {
			panic(MissingLibrary(name.String()))
		}
		return 0
	}
	return table{
		"NativeLibrary_LoadFromPath": binding.Func2(load),
		"NativeLibrary_LoadByName": binding.Func5(func(c call, name utf16Text, _ assemblyRef, _ bool, _ uint32, throws bool) mem.Addr {
			return load(c, name, throws)
		}),
	}
}
