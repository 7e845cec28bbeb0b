// Package system stands for libSystem.Native: files, the terminal, signals, processes and sockets.
//
// Its flags and error numbers are the class library's own, and not Linux's. Programs import it too, so it refuses the arguments that
// .NET's does, and hands addresses to the system as they are, which answers a bad one with EFAULT.
package system

import (
	"errors"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	process     *platform.Process
	directories platform.Handles[*directory]
	monitors    platform.Handles[*monitor]
	terminal    terminal
	listeners   listeners
	descriptors descriptors
	input       input
	writers     atomic.Int32
	children    children
	mappings    mappings
}

// New returns the library of one runtime.
func New(process *platform.Process) *Library {
	return &Library{process: process, children: children{running: map[int32]*os.Process{}, exited: map[int32]int32{}, exits: make(chan struct{}, 1)}}
}

// Disconnect ends the waits of a confined runtime that has ended. It must be repeated while a thread is left.
func (l *Library) Disconnect() {
	l.descriptors.disconnect()
	l.process.InterruptCalls()
}

// Close ends the files, mappings and child processes of a confined runtime that is vacated.
func (l *Library) Close() error {
	l.children.killAll()
	return errors.Join(l.descriptors.closeAll(), l.mappings.releaseAll())
}

type call struct {
	platform.Call
	*Library
}

type table = binding.Table[call]

var functions = sync.OnceValue(func() table {
	all := table{}
	for _, part := range []func() table{
		errorFunctions, memoryFunctions, processFunctions, userFunctions, fileFunctions, pathFunctions, directoryFunctions, pipeFunctions,
		terminalFunctions, signalFunctions, monitorFunctions, childFunctions, mappingFunctions, socketFunctions, transferFunctions,
		socketEventFunctions, socketOptionFunctions, addressFunctions, lookupFunctions, interfaceFunctions,
	} {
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
	// CoreLib asks only so that a Lock can tell its owner from other threads, which is not worth binding them for.
	if entry == "SystemNative_TryGetUInt32OSThreadId" && m.Assembly().IsCoreLib() {
		f = binding.Func0(func(c call) uint32 { return c.Thread.Serial })
	}
	return binding.Bind(m, f, func(t *vm.Thread) call { return call{platform.Call{Thread: t, Process: l.process}, l} })
}

// Export returns a function for a program's own import, or nil. It takes a word for each argument, and zero for any left out.
func (l *Library) Export(entry string) platform.Export {
	name, hasPrefix := strings.CutPrefix(entry, "SystemNative_")
	f, ok := functions()[name]
	if !ok || !hasPrefix {
		return nil
	}
	return platform.ExportOf(f, func(t *vm.Thread) call { return call{platform.Call{Thread: t, Process: l.process}, l} })
}

// A text is a C string.
type text mem.Addr

func (s text) String() string { return mem.Addr(s).CString() }

// onPath runs a system call on the file that a text names.
func (c call) onPath(path text, do func(name string) error) int32 {
	return c.OnPath(mem.Addr(path), do)
}

func (c call) countOnPath(path text, do func(name string) (int, error)) int {
	return c.CountOnPath(mem.Addr(path), do)
}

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

// areKnown reports whether all flags have a meaning.
func areKnown(flags int32, meanings map[int32]int) bool {
	for flag := range meanings {
		flags &^= flag
	}
	return flags == 0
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
