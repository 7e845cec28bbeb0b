// Package globalization stands for libSystem.Globalization.Native, without ICU. Every answer comes from tables that
// the programs in gen write from Unicode's and CLDR's data, in the versions of ICU 78.
package globalization

import (
	"maps"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	process *platform.Process
	sorters sorters
}

// New returns the library of one runtime.
func New(process *platform.Process) *Library { return &Library{process: process} }

type call struct {
	Thread *vm.Thread
	*Library
}

type (
	table  = binding.Table[call]
	chars  = mem.Ptr[uint16]
	intPtr = mem.Ptr[int32]
)

var functions = sync.OnceValue(func() table {
	all := localeFunctions()
	maps.Copy(all, sortingFunctions())
	maps.Copy(all, textFunctions())
	maps.Copy(all, zoneFunctions())
	return all
})

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := functions()[strings.TrimPrefix(entry, "GlobalizationNative_")]
	if !ok {
		return nil
	}
	return binding.Bind(m, f, func(t *vm.Thread) call { return call{t, l} })
}

// Export returns a function for a program that imports it, or nil.
func (l *Library) Export(entry string) platform.Export {
	name, hasPrefix := strings.CutPrefix(entry, "GlobalizationNative_")
	f, ok := functions()[name]
	if !ok || !hasPrefix {
		return nil
	}
	return platform.ExportOf(f, func(t *vm.Thread) call { return call{t, l} })
}

// wideText is the address of UTF-16 text that ends with a zero.
type wideText mem.Addr

func (t wideText) String() string {
	if t == 0 {
		return ""
	}
	return mem.Addr(t).WideString()
}

// identifier reads the name of a locale that GetLocaleName has accepted.
func (t wideText) identifier() identifier {
	id, _ := parseIdentifier(t.String())
	return id
}

// encode writes as much of some text as fits, and returns the length of all of it.
func encode(to chars, room int32, text string) int32 {
	units := utf16.Encode([]rune(text))
	copy(to.Slice(room), units)
	return int32(len(units))
}

// terminated writes some text and a zero, and reports whether they fit.
func terminated(to chars, room int32, text string) platform.Bool {
	return platform.BoolOf(encode(to, room, text+"\x00") <= room)
}

// A resultCode is a ResultCode.
type resultCode int32

const (
	success resultCode = iota
	unknownError
	shortBuffer
)

// fitted is [terminated] for the functions that return a code.
func fitted(to chars, room int32, text string) resultCode {
	if terminated(to, room, text) == 0 {
		return shortBuffer
	}
	return success
}
