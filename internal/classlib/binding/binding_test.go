package binding_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/contract"
)

func newFrame(t *testing.T) mem.Addr {
	t.Helper()
	region, err := mem.Reserve(mem.PageSize)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = region.Release() }) // It only unmaps.
	return region.Base
}

func TestArgumentsStartOnWords(t *testing.T) {
	type triple struct{ a, b, c int32 }
	f := binding.Func3(func(base int64, small int8, wide triple, last int16) int64 {
		return base + int64(small) + int64(wide.a+wide.b+wide.c) + int64(last)
	})
	if want := (binding.Shape{Params: 3, ParamBytes: 32, ResultSize: 8}); f.Shape != want {
		t.Errorf("got the shape %+v, want %+v", f.Shape, want)
	}
	frame := newFrame(t)
	mem.Store[int8](frame, 1)
	mem.Store(frame+8, triple{20, 300, 4000})
	mem.Store[int16](frame+24, -7)
	f.Call(50000, frame)
	if got := mem.Load[int64](frame); got != 54314 {
		t.Errorf("got %d, want 54314", got)
	}
}

func TestSetBindsOnlyWhatFits(t *testing.T) {
	type table = binding.Table[*[]string]
	note := func(step string) func(*[]string) { return func(steps *[]string) { *steps = append(*steps, step) } }
	functions := binding.Lazy[*[]string]{Tables: []func() table{
		func() table { return table{"fits": binding.Proc0(note("called"))}.Then(note("after")) },
		func() table { return table{"other shape": binding.Constant[*[]string](true)} },
	}}
	var steps []string
	set := functions.With(func(*vm.Thread) *[]string { return &steps })
	m := typestest.New(t).CoreMethod(contract.AppContextOnProcessExit)

	set.Bind(m, "fits")(nil, newFrame(t))
	if !slices.Equal(steps, []string{"called", "after"}) {
		t.Errorf("got the steps %v", steps)
	}
	if set.Bind(m, "absent") != nil {
		t.Error("a name that no table has was bound")
	}
	var err error
	func() {
		defer contract.Catch(&err)
		set.Bind(m, "other shape")
	}()
	if err == nil || !strings.Contains(err.Error(), "System.AppContext::OnProcessExit") {
		t.Errorf("got the error %v, want one that names the method", err)
	}
}
