package vm_test

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A goEngine stands in for an engine. It runs no managed code: each method is a Go function that the test supplies.
type goEngine struct {
	vm.Engine
	bodies sync.Map // from *types.Method to func(*vm.Thread)
	stubs  sync.Map // from vm.EntryStub to *types.Method
}

type goRunner struct {
	vm.Runner
	engine *goEngine
	thread *vm.Thread
}

func (e *goEngine) Attach(t *vm.Thread) vm.Runner        { return goRunner{engine: e, thread: t} }
func (e *goEngine) EmptySlot(int) mem.Addr               { return 0 }
func (e *goEngine) Frames(*vm.Thread) iter.Seq[vm.Frame] { return slices.Values([]vm.Frame(nil)) }

func (e *goEngine) DeadWords(*vm.Thread, int, func(mem.Addr)) {}

func (e *goEngine) EntryStub(_ *vm.Thread, m *types.Method) vm.EntryStub {
	e.stubs.Store(vm.EntryStub(m.ID()), m)
	return vm.EntryStub(m.ID())
}

// Run does nothing for a method that has no function, such as the constructor of an exception.
func (r goRunner) Run(stub vm.EntryStub, _ mem.Addr) {
	m, _ := r.engine.stubs.Load(stub)
	if body, ok := r.engine.bodies.Load(m); ok {
		body.(func(*vm.Thread))(r.thread)
	}
}

type noAssemblies struct{}

func (noAssemblies) Resolve(*types.Context, types.AssemblyName) (*types.Assembly, error) {
	return nil, nil
}

// A fixture is a runtime over CoreLib's types, which is ended and drained when the test is over.
type fixture struct {
	*vm.Runtime
	test   *testing.T
	engine *goEngine
}

func newFixture(t *testing.T, maxThreads int) *fixture {
	module, err := metadata.Open(sdktest.Framework(t).CoreLib())
	if err != nil {
		t.Fatal(err)
	}
	universe, err := types.NewUniverse(module, noAssemblies{})
	if err != nil {
		t.Fatal(err)
	}
	near, err := mem.Reserve(16 << 20)
	if err != nil {
		t.Fatal(err)
	}
	rt, err := vm.New(vm.Config{Types: universe, Near: near, MaxThreads: maxThreads, Stderr: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{rt, t, new(goEngine)}
	rt.Engine = f.engine
	t.Cleanup(func() {
		rt.End(vm.Outcome{})
		<-rt.Drain()
		if err := errors.Join(rt.Wait().Err, rt.Close(), near.Release(), module.Close()); err != nil {
			t.Error(err)
		}
	})
	return f
}

func (f *fixture) start(body func(*vm.Thread)) *vm.Thread {
	thread := f.Threads.New()
	if err := thread.Start(0, body); err != nil {
		f.test.Fatal(err)
	}
	return thread
}

// inParallel runs a function on several threads, each with its own random numbers, and waits for them.
func (f *fixture) inParallel(count int, seed uint64, body func(*vm.Thread, *rand.Rand)) {
	var threads []*vm.Thread
	for i := range count {
		threads = append(threads, f.start(func(t *vm.Thread) { body(t, rand.New(rand.NewPCG(seed, uint64(i)))) }))
	}
	for _, thread := range threads {
		<-thread.Done()
	}
}

// newPinned returns an object that stays alive and in place.
func (f *fixture) newPinned() (o vm.Object) {
	<-f.start(func(t *vm.Thread) {
		o = t.Objects.New(t.Types.Core.Object)
		t.Objects.NewHandle(gc.PinnedHandle, o)
	}).Done()
	return o
}

func forSeeds(t *testing.T, count uint64, test func(t *testing.T, seed uint64)) {
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, seed) })
	}
}
