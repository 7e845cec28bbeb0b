package engine

import (
	"maps"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Stats counts an engine's work.
type Stats struct {
	// Loops is the code for on-stack replacement.
	Quick, Optimized, Loops TierStats
	// Stored is the code that came from the store.
	Stored TierStats
	// Shared is the part of the quick and the stored code that took no room, since other instantiations have the same.
	Shared link.Savings
}

// TierStats counts one kind of compilation. Its time includes loading what the code names.
type TierStats struct {
	Methods, CodeBytes int
	Time               time.Duration
}

// A builder gets the code for a job, from the store or the pipeline, links it, and counts what that took.
type builder struct {
	rt       *vm.Runtime
	pipeline *pipeline
	linker   *link.Linker
	// store may be nil.
	store Store
	idle  idleTimer

	mu    sync.Mutex
	stats Stats
	work  vm.CompilerWork
	// kept is empty unless the configuration keeps code.
	kept map[*link.Code]*Compilation
}

// buildFirst builds the code of a first call.
func (b *builder) buildFirst(j job) *link.Code {
	began := time.Now()
	if linked := b.linkStored(j, began); linked != nil {
		return linked
	}
	// An unusual configuration is given a store so that runs share the class library. Its code must then rely on no fact of one.
	if b.store != nil && !b.pipeline.config.IsUsual() && calltarget.MethodOf(j.target).Assembly().IsFramework() {
		j.Facts = nil
	}
	object := b.pipeline.compile(j)
	holdsInAnyRun := j.recorder() == nil || j.recorder().suitsAnyRun()
	if b.store != nil && holdsInAnyRun {
		b.store.Save(j.target, object, time.Since(began))
	}
	return b.link(j, object, b.statsOf(j), began)
}

// loadedObjects holds the memory that stored code is read into.
var loadedObjects = sync.Pool{New: func() any { return new(code.Object) }}

// linkStored returns nil if the store has no code for a job.
func (b *builder) linkStored(j job, began time.Time) *link.Code {
	if b.store == nil {
		return nil
	}
	object := loadedObjects.Get().(*code.Object)
	defer loadedObjects.Put(object)
	isStored := b.store.Load(j.target, object)
	if !isStored {
		return nil
	}
	// The importer would have bound the Go functions that the code calls.
	for _, reloc := range object.Relocs {
		m, isMethod := reloc.Symbol.Entity.(*types.Method)
		if isMethod && reloc.Symbol.Kind == ir.SymMethodHandle && (!m.HasBody() || m.Assembly().IsCoreLib()) {
			b.rt.Natives.For(m)
		}
	}
	return b.link(j, object, &b.stats.Stored, began)
}

// buildBetter builds code that is only faster than what there is. It returns nil if that needs something that cannot be loaded,
// or does not fit the frame to take over.
func (b *builder) buildBetter(j job) *link.Code {
	linked, _ := types.Try(func() *link.Code {
		began := time.Now()
		object := b.pipeline.compile(j)
		if object == nil {
			return nil
		}
		return b.link(j, object, b.statsOf(j), began)
	})
	return linked
}

func (b *builder) statsOf(j job) *TierStats {
	switch {
	case j.Resume:
		return &b.stats.Loops
	case j.Optimize:
		return &b.stats.Optimized
	}
	return &b.stats.Quick
}

func (b *builder) link(j job, object *code.Object, stats *TierStats, began time.Time) *link.Code {
	// goHeapCost is about what the descriptions of what the code names take of Go's heap.
	const goHeapCost = 1 << 10
	// Only optimized code aligns its loops. Any may have constants that are vectors.
	alignment := mem.Size(mem.WordSize)
	if j.Optimize || int(object.CodeSize) < len(object.Bytes) {
		alignment = 32
	}
	context := calltarget.MethodOf(j.target).Context()
	linked := b.linker.Link(context, object, alignment)
	b.idle.noteWork()
	thunk, isThunk := j.target.(calltarget.Thunk)
	linked.IsCalledByC = isThunk && thunk.Kind == calltarget.FromC
	b.rt.LoaderHeap.ChargeWith(context, mem.Size(goHeapCost+len(object.Bytes)))

	work := vm.CompilerWork{Methods: 1, Time: time.Since(began)}
	if m, ok := j.target.(*types.Method); ok && m.HasBody() {
		work.ILBytes = len(m.IL().Code)
	}
	if j.thread != nil {
		j.thread.CompilerWork.Add(work)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.work.Add(work)
	stats.Methods++
	stats.CodeBytes += len(object.Bytes)
	stats.Time += work.Time
	if j.decisions != nil {
		b.kept[linked] = j.compilation(object.Clone())
	}
	return linked
}

func (b *builder) counts() (Stats, vm.CompilerWork) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stats, b.work
}

func (b *builder) compilationOf(c *link.Code) *Compilation {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.kept[c]
}

func (b *builder) forget(isFreed func(mem.Addr) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.kept, func(c *link.Code, _ *Compilation) bool { return isFreed(c.Start()) })
}
