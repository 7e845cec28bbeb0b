package engine

import (
	"time"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Store keeps the code of first calls for other processes. Quick code keeps its counters there, so it is optimized as
// soon, and as well, as if it had just been compiled.
type Store interface {
	// Load returns nil if it has no code for a target.
	Load(target ir.Entity) *code.Object
	Save(target ir.Entity, object *code.Object, took time.Duration)
}

// MayStore reports whether the configuration is the one that stored code was compiled under.
func (c Config) MayStore() bool { return c == Config{} || c == Config{Tier: Interpreter} }

// Features names the instructions that the engine's code may use.
func (e *Engine) Features() string {
	if e.Interprets() {
		return "bytecode"
	}
	return e.features.String()
}

// buildFirst is build for the job of a first call.
func (e *Engine) buildFirst(j job) *linked {
	began := time.Now()
	if e.Store != nil {
		if object := e.Store.Load(j.target); object != nil {
			return e.linkStored(j, object, began)
		}
	}
	if e.StoresClassLibrary && calltarget.MethodOf(j.target).Assembly().IsFramework() {
		j.Facts = nil
	}
	object := e.compile(j)
	if known, _ := j.Facts.(*facts); e.Store != nil && (known == nil || !known.areUsed) {
		e.Store.Save(j.target, object, time.Since(began))
	}
	return e.linkCounted(j, object, e.statsOf(j), began)
}

func (e *Engine) linkStored(j job, object *code.Object, began time.Time) *linked {
	for _, reloc := range object.Relocs {
		// The importer would have bound the Go function that the code calls.
		if m, ok := reloc.Symbol.Entity.(*types.Method); ok && reloc.Symbol.Kind == ir.SymMethodHandle && (!m.HasBody() || m.Assembly().IsCoreLib()) {
			e.rt.Natives.For(m)
		}
	}
	return e.linkCounted(j, object, &e.stats.Stored, began)
}

// Precompile saves the code of a target's first call, and shows its IR to a function. It returns the code's size.
func (e *Engine) Precompile(target ir.Entity, observe func(*ir.Func)) int {
	j := e.firstJob(target)
	j.observe = func(step string, f *ir.Func) {
		if step == ImportStep {
			observe(f)
		}
	}
	j.Facts = nil
	object := e.compile(j)
	e.Store.Save(target, object, time.Second)
	return len(object.Bytes)
}
