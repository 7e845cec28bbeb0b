// Package globalization stands for libSystem.Globalization.Native, without ICU. Every answer comes from tables that
// the programs in gen write from Unicode's and CLDR's data, in the versions of ICU 78.
//
// The bound functions are in locales.go, calendars.go, sorting.go, text.go and zones.go. The name of a culture is parsed by
// identifier.go, matched to the recorded locales by resolve.go, and looked up in the text tables by facts.go. The algorithms for text
// are in packages collation, ucd and idna.
package globalization

import (
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	locales resolver
	sorters sorters
}

// New returns the library of one runtime, whose environment names the default locale.
func New(environment *platform.Environment) *Library { return &Library{locales: resolver{environment}} }

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	locales resolver
	sorters *sorters
}

func (l *Library) callOn(t *vm.Thread) call { return call{t, l.locales, &l.sorters} }

type (
	table  = binding.Table[call]
	chars  = mem.Ptr[uint16]
	intPtr = mem.Ptr[int32]
)

var functions = sync.OnceValue(func() table {
	all := localeFunctions()
	maps.Copy(all, calendarFunctions())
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
	return binding.Bind(m, f, l.callOn)
}

// Export returns a function for a program that imports it, or nil.
func (l *Library) Export(entry string) platform.Export {
	name, hasPrefix := strings.CutPrefix(entry, "GlobalizationNative_")
	f, ok := functions()[name]
	if !ok || !hasPrefix {
		return nil
	}
	return platform.ExportOf(f, l.callOn)
}
