package engine

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// facts implements [importer.Facts] for one compilation.
type facts struct {
	rt      *vm.Runtime
	entries *link.Entries
	// near is where MethodTables lie.
	near mem.Region
	// areUsed says that the importer has learned something, so that its code holds only in this run.
	areUsed bool
}

// IsInitialized comes before every question about static fields.
func (f *facts) IsInitialized(t *types.Type) bool {
	is := f.rt.Initializers.HasRun(t)
	f.areUsed = f.areUsed || is
	return is
}

func (f *facts) StaticBytes(field *types.Field) []byte {
	return f.rt.Statics.Cell(field).Bytes(field.Type().Size())
}

func (f *facts) StaticClass(field *types.Field) *types.Type { return f.rt.Statics.ClassOf(field) }

func (f *facts) ProfileOf(m *types.Method) importer.Profile {
	counts, ok := f.entries.ProfileOf(m)
	if !ok {
		return nil
	}
	f.areUsed = true
	return profile{counts, f}
}

// A profile implements [importer.Profile]. It gives nil for a sample that can be unloaded: code must not come to name that by a guess.
type profile struct {
	link.Profile
	facts *facts
}

func (p profile) Types(offset int) (all []*types.Type) {
	rt := p.facts.rt
	for _, table := range p.Samples(offset) {
		var class *types.Type
		if p.facts.near.Contains(table) && !rt.LoaderHeap.IsTransient(table) {
			class = rt.Handles.TypeFor(vm.TypeHandle(table))
		}
		all = append(all, class)
	}
	return all
}

func (p profile) Targets(offset int) (all []ir.Entity) {
	for _, pointer := range p.Samples(offset) {
		var target ir.Entity
		if entry, ok := p.facts.entries.ByFunctionPointer(pointer); ok && !entry.Context().IsCollectible() {
			target = entry.Target
		}
		all = append(all, target)
	}
	return all
}
