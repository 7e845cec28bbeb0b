// Package system stands for libSystem.Native: files, the terminal, signals, processes and sockets.
//
// Its flags and error numbers are the class library's own, and not Linux's.
package system

import (
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// Library is one runtime's instance.
type Library struct {
	world       *platform.World
	directories platform.Handles[*directory]
	monitors    platform.Handles[*monitor]
	terminal    terminal
	signals     signals
}

// New returns the library of a runtime that lives in a world.
func New(world *platform.World) *Library { return &Library{world: world} }

type call struct {
	platform.Call
	*Library
}

type table = binding.Table[call]

var functions = sync.OnceValue(func() table {
	all := table{}
	for _, part := range []func() table{errorFunctions, memoryFunctions, processFunctions, fileFunctions, pathFunctions, terminalFunctions, signalFunctions, monitorFunctions,
		childFunctions, mappingFunctions, socketFunctions, socketOptionFunctions, addressFunctions} {
		maps.Copy(all, part())
	}
	return all
})

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := functions()[strings.TrimPrefix(entry, "SystemNative_")]
	if !ok {
		return nil
	}
	return vm.Bind(m, f, func(t *vm.Thread) call { return call{platform.Call{Thread: t, World: l.world}, l} })
}

// A descriptor is an open file. The class library passes it as a native integer.
type descriptor int

// A text is a C string.
type text mem.Addr

func (s text) String() string { return mem.Addr(s).CString() }

type buffer = mem.Ptr[byte]

// fill copies as much of a string as fits with its terminator, and reports whether all did.
func fill(to buffer, size int32, value string) bool {
	if size > 0 {
		room := to.Slice(size)
		room[copy(room[:size-1], value)] = 0
	}
	return len(value) < int(size)
}

func boolean(value bool) int32 {
	if value {
		return 1
	}
	return 0
}

// translate maps each flag of the class library to the system's.
func translate(flags int32, meanings map[int32]int) (result int) {
	for flag, meaning := range meanings {
		if flags&flag != 0 {
			result |= meaning
		}
	}
	return result
}

// untranslate is the inverse of translate.
func untranslate(native int, meanings map[int32]int) (flags int32) {
	for flag, meaning := range meanings {
		if native&meaning != 0 {
			flags |= flag
		}
	}
	return flags
}
