package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Stats counts an engine's work.
type Stats struct {
	// Loops is the code for on-stack replacement.
	Quick, Optimized, Loops TierStats
	// Stored is the code from the store that suits any run, and Reused the code that an earlier run optimized.
	Stored, Reused TierStats
	// Ahead is the part of all that which was ready before it was called, since another core had linked or compiled it.
	Ahead TierStats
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
	// store and perfMap may be nil.
	store     *codecache.Cache
	perfMap   *perfMap
	lookahead lookahead
	idle      idleTimer

	mu    sync.Mutex
	stats Stats
	work  vm.CompilerWork
	// kept is empty unless the configuration keeps code, or there is a debugger.
	kept map[*link.Code]*Compilation
}

// A product is code that has been linked, and is not yet counted. Its zero value is none.
type product struct {
	code         *link.Code
	size, ilSize int
	took         time.Duration
	// isAhead says that it was made before it was asked for.
	isAhead bool
}

// buildFirst builds the code of a first call.
func (b *builder) buildFirst(j job) *link.Code {
	if !b.mayStore(j) {
		return b.finish(j, b.compile(j))
	}
	if stored, ok := b.findStored(j.target); ok {
		if made, err := b.linkStored(j, stored.Load); err == nil {
			return b.count(j, made, &b.stats.Stored)
		}
	}
	// An unusual configuration is given a store so that runs share the class library. Its code must then rely on no fact of one.
	if b.store != nil && !b.pipeline.config.IsUsual() && calltarget.MethodOf(j.target).Assembly().IsFramework() {
		j.Facts = nil
	}
	if b.lookahead.builder != nil {
		return b.finish(j, b.lookahead.draftFor(j))
	}
	return b.finish(j, b.compile(j))
}

func (b *builder) findStored(target calltarget.Target) (_ codecache.Code, ok bool) {
	if b.store == nil {
		return codecache.Code{}, false
	}
	return b.store.Find(target)
}

// A draft is code that has been compiled, and is not yet linked. Its zero value is none.
type draft struct {
	object *code.Object
	// callees is for the lookahead.
	callees []*types.Method
	took    time.Duration
	isAhead bool
}

func (b *builder) compile(j job) draft {
	began := time.Now()
	object := b.pipeline.compile(j)
	return draft{object: object, took: time.Since(began)}
}

// buildBetter builds code that is only faster than what there is. It returns nil if that needs something that cannot be loaded,
// or does not fit the frame to take over.
func (b *builder) buildBetter(j job) *link.Code {
	linked, _ := types.Try(func() *link.Code {
		made := b.compile(j)
		if made.object == nil {
			return nil
		}
		return b.finish(j, made)
	})
	return linked
}

// buildCounting builds quick code that takes over a frame. It fills the profile of the method's first quick code,
// if it has the same probes.
func (b *builder) buildCounting(j job, first *link.Code) *link.Code {
	began := time.Now()
	object := b.pipeline.compile(j)
	if first != nil && slices.Equal(slices.Collect(object.Tables.Probes), slices.Collect(first.Tables().Probes)) {
		object.ProfileSize = 0
	}
	made := b.link(j, object, began)
	if j.decisions != nil {
		b.keep(made.code, j.compilation(object.Clone()))
	}
	return b.count(j, made, &b.stats.Quick)
}

// finish links, saves and counts a draft.
func (b *builder) finish(j job, d draft) *link.Code {
	made := b.link(j, d.object, time.Now())
	made.took += d.took
	made.isAhead = d.isAhead
	if b.store != nil && b.mayStore(j) {
		b.save(j, d.object, made.took)
	}
	if j.decisions != nil {
		b.keep(made.code, j.compilation(d.object.Clone()))
	}
	return b.count(j, made, b.statsOf(j))
}

func (b *builder) save(j job, object *code.Object, took time.Duration) {
	r := j.recorder()
	switch {
	case r == nil, r.suitsAnyRun() && !j.isHot:
		b.store.Save(j.target, object, took)
	case !r.isTransient:
		basis := r.basis()
		basis.Frame = j.frame()
		basis.WaitsUntilHot = j.waitsUntilHot()
		b.store.SaveOptimized(j.target, j.loop(), object, basis, took)
		for _, p := range r.profiles {
			b.store.SaveProfile(p.method, p.probes)
		}
	}
}

// loadedObjects holds the memory that stored code is read into.
var loadedObjects = sync.Pool{New: func() any { return new(code.Object) }}

// linkStored links the stored code that a function loads, unless that fails. Linking itself panics, as it does for new code.
func (b *builder) linkStored(j job, load func(*code.Object) error) (product, error) {
	began := time.Now()
	object := loadedObjects.Get().(*code.Object)
	defer loadedObjects.Put(object)
	if err := load(object); err != nil {
		return product{}, err
	}
	b.bindNatives(object)
	return b.link(j, object, began), nil
}

// tryLinkStored is linkStored for code that nothing waits for. It returns any failure to load.
func (b *builder) tryLinkStored(j job, load func(*code.Object) error) (_ product, err error) {
	defer types.Catch(&err)
	return b.linkStored(j, load)
}

// bindNatives binds the Go functions that stored code calls, as the importer would have.
func (b *builder) bindNatives(object *code.Object) {
	for _, reloc := range object.Relocs {
		m, isMethod := reloc.Symbol.Entity.(*types.Method)
		if isMethod && reloc.Symbol.Kind == ir.SymMethodHandle && (!m.HasBody() || m.Assembly().IsCoreLib()) {
			b.rt.Natives.For(m)
		}
	}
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

func (b *builder) link(j job, object *code.Object, began time.Time) product {
	// goHeapCost is about what the descriptions of what the code names take of Go's heap.
	const goHeapCost = 1 << 10
	// Only optimized code aligns its loops. Any may have constants that are vectors.
	alignment := mem.Size(mem.WordSize)
	if j.Optimize {
		alignment = amd64.Alignment
	} else if int(object.CodeSize) < len(object.Bytes) {
		alignment = 32
	}
	context := calltarget.MethodOf(j.target).Context()
	linked := b.linker.Link(context, object, alignment)
	if b.perfMap != nil {
		b.perfMap.add(j, linked, object)
	}
	b.idle.noteWork()
	thunk, isThunk := j.target.(calltarget.Thunk)
	linked.IsCalledByC = isThunk && thunk.Kind == calltarget.FromC
	b.rt.LoaderHeap.ChargeWith(context, mem.Size(goHeapCost+len(object.Bytes)))
	return product{code: linked, size: len(object.Bytes), ilSize: int(object.ILSize), took: time.Since(began)}
}

// count adds a product that is about to run to some of the stats, and returns its code.
func (b *builder) count(j job, made product, stats *TierStats) *link.Code {
	work := vm.CompilerWork{Methods: 1, ILBytes: made.ilSize, Time: made.took}
	if j.thread != nil {
		j.thread.CompilerWork.Add(work)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.work.Add(work)
	stats.add(made)
	if made.isAhead {
		b.stats.Ahead.add(made)
	}
	return made.code
}

func (s *TierStats) add(made product) {
	s.Methods++
	s.CodeBytes += made.size
	s.Time += made.took
}

func (b *builder) keep(c *link.Code, compilation *Compilation) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept[c] = compilation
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
