package build

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The walk follows calls from the entry point, and a virtual call to each class that it has seen made. Generics have no
// finite closure, so it takes what is likeliest to run first, and stops when the code is large enough. Each branch on
// the way to a call makes it less likely.

const (
	// The walk's budget is a base, and more for each byte of the program's own assemblies.
	baseBudget    = 500 << 10
	largestBudget = 12 << 20
	// leastChance is where a walk ends that has budget left.
	leastChance = 1e-7
	reportEvery = 5000
)

type candidate struct {
	target ir.Entity
	chance float64
}

type walker struct {
	*host.Host
	// pending is sorted, with the likeliest last.
	pending []candidate
	best    map[ir.Entity]float64
	done    map[ir.Entity]bool
	// The classes that are made and the virtual methods that are called, with their chances.
	classes, virtuals []candidate
}

func (c Config) walk(h *host.Host, b *bundle.Bundle) error {
	main, err := host.EntryPoint(h.Main)
	if err != nil && !c.IsBundle {
		return err
	}
	if err := h.Rehearse(); err != nil {
		return err
	}
	budget := baseBudget
	for path, content := range b.Files {
		if filepath.Dir(path) != bundle.FrameworkDir && strings.HasSuffix(path, ".dll") {
			budget = min(budget+2*len(content), largestBudget)
		}
	}
	w := walker{Host: h, best: map[ir.Entity]float64{}, done: map[ir.Entity]bool{}}
	if main != nil {
		w.reach(calltarget.Thunk{Kind: calltarget.FromGo, Method: main}, 1)
	} else {
		w.reachPublic(h.Main)
	}
	w.reach(calltarget.Thunk{Kind: calltarget.FromGo, Method: h.Runtime.Types.CoreMethod(contract.AppContextOnProcessExit)}, 1)
	w.made(h.Runtime.Types.Core.String, 1)
	w.made(h.Runtime.Types.Core.RuntimeType, 1)
	for len(w.pending) > 0 && budget > 0 {
		next := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		if !w.done[next.target] {
			w.done[next.target] = true
			// What cannot be compiled fails when it is called, if it ever is.
			size, _ := types.Try(func() int { return h.Engine.Precompile(next.target, func(f *ir.Func) { w.scan(f, next.chance) }) })
			budget -= size
			if len(w.done)%reportEvery == 0 {
				c.logf("  %d methods", len(w.done))
			}
		}
	}
	return nil
}

// reachPublic takes any public method of a library for a way in.
func (w *walker) reachPublic(a *types.Assembly) {
	const chance = 0.1
	for _, t := range lookup.Types(a) {
		for _, m := range t.Methods() {
			if t.Flags().Visibility() == metadata.TypePublic && m.IsPublic() && !m.IsOpen() && m.HasBody() {
				w.reach(calltarget.Thunk{Kind: calltarget.FromGo, Method: m}, chance)
			}
		}
	}
}

func (w *walker) reach(target ir.Entity, chance float64) {
	if chance > max(w.best[target], leastChance) && !w.done[target] {
		byChance := func(c candidate, chance float64) int { return cmp.Compare(c.chance, chance) }
		index, _ := slices.BinarySearchFunc(w.pending, chance, byChance)
		w.pending = slices.Insert(w.pending, index, candidate{target, chance})
		w.best[target] = chance
	}
}

func (w *walker) scan(f *ir.Func, chance float64) {
	f.Analyze().Weigh(1)
	for _, b := range f.Blocks {
		if b.Cold {
			continue
		}
		// Both ways of a branch are often taken in one run, so each has more than its share.
		here := 0.99 * chance * math.Sqrt(min(b.Weight, 1))
		for _, v := range b.Values {
			w.note(v, here)
			for _, arg := range v.Args {
				if arg.Op == ir.OpSymbol {
					w.note(arg, here)
				}
			}
		}
	}
}

func (w *walker) note(v *ir.Value, chance float64) {
	switch class, _ := v.Sym.Entity.(*types.Type); {
	case v.Sym.Kind == ir.SymEntry, v.Sym.Kind == ir.SymFunction, v.Sym.Kind == ir.SymGate:
		w.reach(v.Sym.Entity, chance)
	case v.Sym.Kind == ir.SymTypeInit:
		w.reach(calltarget.Thunk{Kind: calltarget.FromGo, Method: class.Initializer()}, chance)
	case v.Sym.Kind == ir.SymTypeObject && class.Kind() == types.Class && !class.IsOpen() && class.DefaultConstructor() != nil:
		w.reach(class.DefaultConstructor(), chance/2) // It may be on its way to Activator.
	case v.Sym.Kind == ir.SymVirtualFunction:
		w.called(v.Sym.Entity, chance)
	case v.Op == ir.OpAlloc, v.Op == ir.OpAllocArray:
		w.made(class, chance)
	case v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperAllocObject:
		w.made(v.Args[0].Sym.Entity.(*types.Type), chance)
	case v.Op == ir.OpCallIndirect && v.Call.Virtual != nil:
		w.called(v.Call.Virtual, chance)
	}
}

// record adds a target to a list, or raises its chance if that has more than doubled. It reports whether it did either.
func record(all *[]candidate, target ir.Entity, chance float64) bool {
	index := slices.IndexFunc(*all, func(c candidate) bool { return c.target == target })
	switch {
	case index < 0:
		*all = append(*all, candidate{target, chance})
	case (*all)[index].chance < chance/2:
		(*all)[index].chance = chance
	default:
		return false
	}
	return true
}

func (w *walker) made(class *types.Type, chance float64) {
	isNew := record(&w.classes, class, chance)
	if isNew {
		for _, virtual := range w.virtuals {
			w.dispatch(class, virtual.target.(*types.Method), min(chance, virtual.chance))
		}
	}
}

func (w *walker) called(virtual ir.Entity, chance float64) {
	isNew := record(&w.virtuals, virtual, chance)
	if isNew {
		for _, class := range w.classes {
			w.dispatch(class.target.(*types.Type), virtual.(*types.Method), min(chance, class.chance))
		}
	}
}

func (w *walker) dispatch(class *types.Type, virtual *types.Method, chance float64) {
	// Every class has Object's methods, and few of them get those calls.
	chance /= 2
	if virtual.Owner() == w.Runtime.Types.Core.Object {
		chance /= 50
	}
	if !class.CastsTo(virtual.Owner()) {
		return
	}
	if target, _ := types.Try(func() *types.Method { return class.Dispatch(virtual) }); target != nil {
		w.reach(calltarget.Boxed(target), chance)
	}
}
