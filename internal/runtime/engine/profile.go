package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// facts implements [importer.Facts].
type facts struct {
	engine *Engine
	// areUsed says that the importer has learned something, so that its code holds only in this run.
	areUsed bool
}

// IsInitialized comes before every question about static fields.
func (f *facts) IsInitialized(t *types.Type) bool {
	is := f.engine.rt.Initializers.HasRun(t)
	f.areUsed = f.areUsed || is
	return is
}

func (f *facts) StaticBytes(field *types.Field) []byte {
	return f.engine.rt.Statics.Cell(field).Bytes(field.Type().Size())
}

func (f *facts) StaticClass(field *types.Field) *types.Type {
	return f.engine.rt.Statics.ClassOf(field)
}

func (f *facts) ProfileOf(m *types.Method) importer.Profile {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	if en := f.engine.entries[m]; en != nil && en.profile != nil {
		f.areUsed = true
		return en.profile
	}
	return nil
}

// A profile is the memory that a method's quick code counts in. The code may still be running, and its threads race, so
// nothing that is read here is more than a hint.
type profile struct {
	engine *Engine
	start  mem.Addr
	probes []ir.Probe
	sort   sync.Once
}

func byOffset(a, b ir.Probe) int { return cmp.Compare(a.Offset, b.Offset) }

// sorted copies the probes, which other runtimes may share.
func (p *profile) sorted() []ir.Probe {
	p.sort.Do(func() { p.probes = slices.SortedFunc(slices.Values(p.probes), byOffset) })
	return p.probes
}

// wordsAt yields the probes of an instruction. One in a finally block has several.
func (p *profile) wordsAt(offset, size int) func(yield func([]uint32) bool) {
	return func(yield func([]uint32) bool) {
		first, _ := slices.BinarySearchFunc(p.sorted(), ir.Probe{Offset: int32(offset)}, byOffset)
		for _, probe := range p.sorted()[first:] {
			if int(probe.Offset) != offset || !yield(mem.Slice[uint32](p.start.Add(int(probe.At)), size/4)) {
				return
			}
		}
	}
}

func (p *profile) Branch(offset int) (taken, total int) {
	for counts := range p.wordsAt(offset, ir.BranchProbeSize) {
		holds := int(counts[1])
		taken, total = taken+holds, total+holds+int(counts[0])
	}
	return taken, total
}

// sampled gives each sample its upper half back, which it can since code and tables lie near the profile.
func sampled[T any](p *profile, offset int, meaning func(mem.Addr) T) (all []T) {
	for words := range p.wordsAt(offset, ir.SampleProbeSize) {
		for _, low := range words[1:] {
			if low != 0 {
				all = append(all, meaning(p.start.Add(int(int32(low-uint32(p.start))))))
			}
		}
	}
	return all
}

// Types leaves out those that can be unloaded, as does Targets: code must not come to name them by a guess.
func (p *profile) Types(offset int) []*types.Type {
	return sampled(p, offset, func(table mem.Addr) *types.Type {
		if !p.engine.space.Data.Contains(table) || p.engine.rt.LoaderHeap.IsTransient(table) {
			return nil
		}
		return p.engine.rt.Handles.TypeFor(vm.TypeHandle(table))
	})
}

func (p *profile) Targets(offset int) []ir.Entity {
	return sampled(p, offset, func(pointer mem.Addr) ir.Entity {
		if target, ok := p.engine.TargetOf(pointer); ok && !calltarget.MethodOf(target).Context().IsCollectible() {
			return target
		}
		return nil
	})
}
