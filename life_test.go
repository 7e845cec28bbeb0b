package vitro_test

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

type rates struct{}

func (rates) Of(string) float64 { return 10 }

func testDoneAndErr(t *testing.T) {
	lib := load(t, "Plugin", vitro.Config{})
	rt := lib.Runtime()
	equal(t, rt.Err(), nil)
	wantError(t, failure(lib.Call(t.Context(), "System.Environment::Exit", 3)), "Exit(3)")
	<-rt.Done()
	exit, _ := errors.AsType[*vitro.ExitError](rt.Err())
	wantCause(t, rt.Err(), vitro.ErrClosed)
	equal(t, exit, &vitro.ExitError{Code: 3})
	equal(t, rt.Stats(), vitro.Stats{})
}

func testStats(t *testing.T) {
	lib := load(t, "Plugin", vitro.Config{})
	rt := lib.Runtime()
	before := rt.Stats()
	var during vitro.Stats
	must(lib.Call(t.Context(), "Rule::Around", func() { during = rt.Stats() }))
	must(lib.Call(t.Context(), "System.GC::Collect"))
	after := rt.Stats()
	equal(t, []int{before.Calls, during.Calls, after.Calls, after.Threads}, []int{0, 1, 0, 0})
	equal(t, []int{after.Collections - before.Collections, after.FullCollections - before.FullCollections}, []int{1, 1})
	if after.Heap < 200_000 || after.Memory <= after.Heap || after.Paused <= 0 || after.ProcessorTime <= before.ProcessorTime {
		t.Errorf("got %+v after %+v", after, before)
	}
}

func testExports(t *testing.T) {
	lib := load(t, "Plugin", vitro.Config{})
	var names []string
	exports := must(lib.Exports())
	for _, e := range exports {
		names = append(names, e.Name)
		if e.Name == "Rule::Price(IRates, int)" {
			params := []vitro.Param{{Name: "rates", Type: "IRates"}, {Name: "seats", Type: "int", Optional: true}}
			equal(t, e, vitro.Export{Name: e.Name, Params: params, Result: "double"})
			equal(t, must(lib.Call(t.Context(), e.Name, rates{})), any(20.0))
		}
	}
	slices.Sort(names)
	equal(t, names, []string{
		"IRates::Of(string)", "Refused::.ctor(int)", "Refused::get_Code()", "Rule::.ctor()", "Rule::All()", "Rule::Around(System.Action)",
		"Rule::Name(ref int)", "Rule::Next()", "Rule::Price(IRates, int)", "Rule::Refuse()", "Rule::Version",
	})
}

func testAnExceptionHasItsObject(t *testing.T) {
	lib := load(t, "Plugin", vitro.Config{})
	thrown := exceptionIn(t, failure(lib.Call(t.Context(), "Rule::Refuse")), "Refused")
	equal(t, must(thrown.Object.Get(t.Context(), "Code")), any(int32(7)))
}

func testScopesAreApartAndEnd(t *testing.T) {
	rt := newRuntime(t, vitro.Config{})
	path := filepath.Join(t.TempDir(), "Plugin.dll")
	equal(t, os.WriteFile(path, must(os.ReadFile(guest(t, "Plugin"))), 0o666), nil)
	first := must(rt.NewScope(t.Context()))
	second := must(rt.NewScope(t.Context()))
	old := must(first.Load(t.Context(), path))
	fresh := must(second.Load(t.Context(), path))
	equal(t, os.WriteFile(path, []byte("replaced"), 0o666), nil)
	wantError(t, failure(must(rt.NewScope(t.Context())).Load(t.Context(), path)), path, "BadImageFormatException")

	next := must(vitro.Func[func() (int, error)](old, "Rule::Next"))
	price := must(vitro.Func[func(rates) (float64, error)](old, "Rule::Price"))
	rule := must(old.New(t.Context(), "Rule"))
	equal(t, []int{must(next()), must(next())}, []int{1, 2})
	equal(t, must(fresh.Call(t.Context(), "Rule::Next")), any(int32(1)))
	unload := func() {
		equal(t, first.Unload(t.Context()), nil)
		must(fresh.Call(t.Context(), "System.GC::Collect"))
	}
	equal(t, must(old.Call(t.Context(), "Rule::Around", unload)), any(int32(3)))
	equal(t, must(rule.Call(t.Context(), "Name", new(int32))), any("rule"))
	rule.Release()
	unload()
	for _, err := range []error{
		failure(next()), failure(price(rates{})), failure(old.Call(t.Context(), "Rule::Next")), failure(old.Exports()),
		failure(old.Run(t.Context())), failure(first.Load(t.Context(), path)),
	} {
		wantCause(t, err, vitro.ErrUnloaded)
	}
}

func testAScopeFindsWhatLiesBesideItsFile(t *testing.T) {
	rt := newRuntime(t, vitro.Config{})
	dir := t.TempDir()
	plugin := must(os.ReadFile(guest(t, "Plugin")))
	const source = "public static class User { public static int Next() => Rule.Next(); }"
	user := sdktest.Compile(t, csc.Unit{Name: "User", Source: csc.Source{Path: "User.cs", Text: []byte(source)}, Library: true,
		References: []string{guest(t, "Plugin")}})
	equal(t, os.WriteFile(filepath.Join(dir, "Plugin.dll"), plugin, 0o666), nil)
	equal(t, os.WriteFile(filepath.Join(dir, "User.dll"), must(os.ReadFile(user)), 0o666), nil)
	next := func() any {
		lib := must(must(rt.NewScope(t.Context())).Load(t.Context(), filepath.Join(dir, "User.dll")))
		return must(lib.Call(t.Context(), "User::Next"))
	}
	equal(t, []any{next(), next()}, []any{int32(1), int32(1)})
	must(rt.LoadBytes(t.Context(), plugin))
	equal(t, []any{next(), next()}, []any{int32(1), int32(2)})
}

// testScopesGiveTheirMemoryBack loads several times what the runtime has room for.
func testScopesGiveTheirMemoryBack(t *testing.T) {
	rt := newRuntime(t, vitro.Config{MaxMemory: 32 << 20})
	image := must(os.ReadFile(guest(t, "Plugin")))
	for range 300 {
		scope := must(rt.NewScope(t.Context()))
		lib := must(scope.LoadBytes(t.Context(), image))
		equal(t, must(lib.Call(t.Context(), "Rule::Next")), any(int32(1)))
		equal(t, must(must(vitro.Func[func(rates) (float64, error)](lib, "Rule::Price"))(rates{})), 20)
		wantException(t, failure(lib.Call(t.Context(), "Rule::Refuse")), "Refused")
		for rule, err := range must(must(vitro.Func[func() (iter.Seq2[*vitro.Object, error], error)](lib, "Rule::All"))()) {
			must(must(rule, err).Call(t.Context(), "Name", new(int32)))
		}
		equal(t, scope.Unload(t.Context()), nil)
	}
}

func testAPoolReplacesRuntimesThatEnd(t *testing.T) {
	path := guest(t, "Plugin")
	var made atomic.Int32
	var isBroken atomic.Bool
	broken := errors.New("broken")
	prepare := func(ctx ctx, rt *vitro.Runtime) (*vitro.Assembly, error) {
		if isBroken.Load() {
			return nil, broken
		}
		made.Add(1)
		return rt.Load(ctx, path)
	}
	pool := must(vitro.NewPool(t.Context(), vitro.PoolConfig{Config: inMode(t, vitro.Config{}), Size: 2}, prepare))
	call := func(name string, args ...any) error {
		return pool.Do(t.Context(), func(lib *vitro.Assembly) error { return failure(lib.Call(t.Context(), name, args...)) })
	}
	var requests sync.WaitGroup
	for i := range 40 {
		requests.Go(func() {
			if i%10 == 0 {
				wantError(t, call("System.Environment::Exit", 1), "Exit(1)")
			} else {
				equal(t, call("Rule::Next"), nil)
			}
		})
	}
	requests.Wait()

	// With both lent, a third request waits.
	wantCause(t, pool.Do(t.Context(), func(*vitro.Assembly) error {
		return pool.Do(t.Context(), func(*vitro.Assembly) error {
			equal(t, made.Load(), 6)
			cancellable, cancel := context.WithCancel(t.Context())
			go cancel()
			return pool.Do(cancellable, nil)
		})
	}), context.Canceled)

	isBroken.Store(true)
	wantError(t, call("System.Environment::Exit", 1), "Exit(1)")
	wantError(t, call("System.Environment::Exit", 1), "Exit(1)")
	wantCause(t, call("Rule::Next"), broken)
	wantCause(t, failure(vitro.NewPool(t.Context(), vitro.PoolConfig{}, prepare)), broken)
	equal(t, pool.Close(), nil)
	wantCause(t, call("Rule::Next"), vitro.ErrClosed)
}

func testAPoolCanLendEachRuntimeOnce(t *testing.T) {
	path := guest(t, "Plugin")
	prepare := func(ctx ctx, rt *vitro.Runtime) (*vitro.Assembly, error) { return rt.Load(ctx, path) }
	pool := must(vitro.NewPool(t.Context(), vitro.PoolConfig{Config: inMode(t, vitro.Config{}), Size: 1, MaxUses: 1}, prepare))
	defer func() { equal(t, pool.Close(), nil) }()
	for range 3 {
		equal(t, pool.Do(t.Context(), func(lib *vitro.Assembly) error {
			equal(t, must(lib.Call(t.Context(), "Rule::Next")), any(int32(1)))
			return nil
		}), nil)
	}
}
