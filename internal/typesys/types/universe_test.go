package types_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/types"
)

// instantiateMany loads dictionaries of arrays that nest around a type, and returns all their members.
func instantiateMany(elem *types.Type) (all []types.Member) {
	u := elem.Universe()
	dictionary := u.CoreLib.FindType("System.Collections.Generic.Dictionary`2")
	empty := u.Core.Array.MethodNamed("Empty", 0)
	for range 200 {
		elem = elem.Vector()
		t := dictionary.Instantiate(u.Core.Int32, elem)
		t.Load()
		pointer := u.FunctionPointer(&types.Signature{Return: t, Params: []*types.Type{elem}})
		all = append(all, t, t.ByRef(), t.Array(2), pointer, empty.Instantiate(t))
		for _, m := range t.Methods() {
			m.Signature()
			all = append(all, m)
		}
		for _, f := range t.Fields() {
			all = append(all, f)
		}
	}
	return all
}

func TestRacingLoadsAgree(t *testing.T) {
	w := typestest.New(t)
	var results [4][]types.Member
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = instantiateMany(w.Core.String) })
	}
	group.Wait()
	distinct := map[types.Member]bool{}
	for _, member := range results[0] {
		distinct[member] = true
	}
	if len(distinct) != len(results[0]) {
		t.Errorf("%d requests gave only %d members", len(results[0]), len(distinct))
	}
	for _, result := range results[1:] {
		if !slices.Equal(result, results[0]) {
			t.Error("two goroutines got different members")
		}
	}
}

func liveGoHeap() mem.Size {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return mem.Size(stats.HeapAlloc)
}

func TestBudgetCoversLoading(t *testing.T) {
	w := typestest.New(t)
	budget := mem.NewBudget(1 << 30)
	w.ChargeTo(budget)
	left := budget.Left()
	before := liveGoHeap()
	instantiateMany(w.Core.String)
	held := liveGoHeap() - before
	if charged := left - budget.Left(); charged < held || charged > 2*held {
		t.Errorf("charged %d bytes for %d", charged, held)
	}
	runtime.KeepAlive(w)
}

func TestUnloadingKeepsTheRest(t *testing.T) {
	w := typestest.New(t)
	budget := mem.NewBudget(1 << 30)
	w.ChargeTo(budget)
	lasting := instantiateMany(w.Core.String)
	left := budget.Left()

	builder, err := metadata.NewBuilder(metadata.AssemblyName{Name: "Passing"}, 0)
	if err != nil {
		t.Fatal(err)
	}
	builder.Finish(metadata.GlobalType)
	context := w.NewContext("passing", true)
	instantiateMany(context.AddDynamic(builder.Module).Global())
	context.End()
	if err := w.Unload(); err != nil {
		t.Fatal(err)
	}
	if budget.Left() != left {
		t.Errorf("%d bytes stay charged", left-budget.Left())
	}
	if !slices.Equal(instantiateMany(w.Core.String), lasting) {
		t.Error("members of the default context were made anew")
	}
}
