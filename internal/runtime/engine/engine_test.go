package engine_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A guest is testdata/Guest.cs in a runtime of its own.
type guest struct {
	*host.Host
	class *types.Type
}

func newGuest(t *testing.T, config engine.Config) guest {
	source, err := os.ReadFile("testdata/Guest.cs")
	if err != nil {
		t.Fatal(err)
	}
	program, err := app.Load(sdktest.Program(t, "Guest", string(source)), sdktest.Framework(t))
	if err != nil {
		t.Fatal(err)
	}
	h, err := host.New(host.Config{App: program, JIT: config, Stderr: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		h.Runtime.End(vm.Outcome{})
		if err := errors.Join(h.Runtime.Wait().Err, h.Close()); err != nil {
			t.Error(err)
		}
	})
	g := guest{h, h.Main.FindType("Guest")}
	<-g.start(t, h.Start)
	return g
}

func (g guest) start(t *testing.T, body func(*vm.Thread)) <-chan struct{} {
	thread := g.Runtime.Threads.New()
	if err := thread.Start(0, body); err != nil {
		t.Fatal(err)
	}
	return thread.Done()
}

func (g guest) method(name string) *types.Method { return g.class.MethodNamed(name, 1) }

func (g guest) call(thread *vm.Thread, name string, argument int32) int32 {
	scope := thread.Scope()
	defer thread.Release(scope)
	frame := thread.NewFrame(g.method(name))
	mem.Store(frame, argument)
	thread.CallFrame(g.method(name), frame)
	return mem.Load[int32](frame)
}

// codeOf describes what a method now runs.
func (g guest) codeOf(name string) (kinds []string) {
	for _, c := range g.Engine.Current() {
		switch {
		case c.Method != g.method(name):
		case c.Loop >= 0:
			kinds = append(kinds, "loop")
		case c.IsOptimized:
			kinds = append(kinds, "optimized")
		default:
			kinds = append(kinds, "quick")
		}
	}
	return kinds
}

func wantCode(t *testing.T, g guest, name string, want ...string) {
	t.Helper()
	if got := g.codeOf(name); !slices.Equal(got, want) {
		t.Errorf("%s has the code %q, want %q", name, got, want)
	}
}

// forTiers runs a test on both engines that count and promote.
func forTiers(t *testing.T, test func(t *testing.T, tier engine.Tier)) {
	t.Run("machine code", func(t *testing.T) { test(t, engine.Auto) })
	t.Run("bytecode", func(t *testing.T) { test(t, engine.Interpreter) })
}

func TestAHotMethodIsOptimizedBehindTheSamePointer(t *testing.T) {
	forTiers(t, func(t *testing.T, tier engine.Tier) {
		g := newGuest(t, engine.Config{Tier: tier, KeepsCode: true, WaitsForHot: true})
		pointer := g.Engine.FunctionPointer(g.method("Square"))
		wantCode(t, g, "Square")
		<-g.start(t, func(thread *vm.Thread) {
			for i := range int32(link.HotCalls + 2) {
				if i == link.HotCalls-1 {
					wantCode(t, g, "Square", "quick")
				}
				if got := g.call(thread, "Square", i); got != i*i {
					t.Errorf("Square(%d) = %d", i, got)
				}
			}
		})
		wantCode(t, g, "Square", "optimized")
		if g.Engine.FunctionPointer(g.method("Square")) != pointer || g.Runtime.MethodAt(pointer) != g.method("Square") {
			t.Error("the function pointer has changed")
		}
		if m := g.Runtime.MethodAt(pointer + 1); m != nil {
			t.Errorf("an address inside a trampoline calls %v", m)
		}
	})
}

func TestALoopGoesOnWhileItsCodeIsLate(t *testing.T) {
	g := newGuest(t, engine.Config{})
	g.Engine.NeverWaitForLoops()
	<-g.start(t, func(thread *vm.Thread) {
		const turns = 1_000_000
		if got := g.call(thread, "TwoLoops", turns); got != 34*turns {
			t.Errorf("the sum is %d, want %d", got, 34*turns)
		}
	})
	g.Engine.AwaitLoops()
	if built := g.Engine.Stats().Loops.Methods; built != 1 {
		t.Errorf("%d loops got code, and one serves them all", built)
	}
}

func TestAHotLoopGoesOnInOptimizedCode(t *testing.T) {
	forTiers(t, func(t *testing.T, tier engine.Tier) {
		g := newGuest(t, engine.Config{Tier: tier, KeepsCode: true, WaitsForHot: true})
		<-g.start(t, func(thread *vm.Thread) {
			g.call(thread, "Loop", link.HotTurns/2)
			wantCode(t, g, "Loop", "quick")
			const want = 21 * link.HotTurns
			if got := g.call(thread, "Loop", 7*link.HotTurns); got != want {
				t.Errorf("the sum is %d, want %d", got, want)
			}
		})
		wantCode(t, g, "Loop", "optimized", "loop")
	})
}

func TestStoredCodeIsNotCompiledAgain(t *testing.T) {
	g := newGuest(t, engine.Config{})
	store := codecache.New(codecache.Config{
		Storage:  codecache.Layers{Memory: new(codecache.Memory)},
		Universe: g.Runtime.Types,
		Locate:   func(string) (string, bool) { return "", false },
	})
	g.Engine.SetStore(store)
	g.Engine.Precompile(g.method("Square"), func(*ir.Func) {})
	store.Flush()
	before := g.Engine.Stats()
	<-g.start(t, func(thread *vm.Thread) { g.Engine.Prepare(thread, g.method("Square")) })
	after := g.Engine.Stats()
	if after.Stored.Methods != before.Stored.Methods+1 || after.Quick != before.Quick {
		t.Errorf("the counts went from %+v to %+v", before, after)
	}
}

// TestCallsAgreeWhileCodeIsReplaced has threads race with each other and with the optimizer for slots, caches and entries.
func TestCallsAgreeWhileCodeIsReplaced(t *testing.T) {
	sides := []int32{1, 2, 4, 8, 16, -1, -2, -4, -8, -16}
	forTiers(t, func(t *testing.T, tier engine.Tier) {
		g := newGuest(t, engine.Config{Tier: tier})
		var threads []<-chan struct{}
		for seed := range uint64(4) {
			threads = append(threads, g.start(t, func(thread *vm.Thread) {
				random := rand.New(rand.NewPCG(seed, 0))
				for step := range 30 * link.HotCalls {
					// The usual type changes, so that the optimizer's guesses go wrong.
					index := (step/link.HotCalls + random.IntN(2)*random.IntN(len(sides))) % len(sides)
					if got := g.call(thread, "Sides", int32(index)); got != 3*sides[index] {
						t.Errorf("seed %d: shape %d gives %d", seed, index, got)
						return
					}
				}
			}))
		}
		for _, done := range threads {
			<-done
		}
	})
}

// The handlers of Guest.Frame.
const (
	withFinally = 1 + iota
	withCatch
	withRethrow
	withDecliningFilter
	withAcceptingFilter
	withOtherCatch
	withNoHandler
)

// wantedLog returns what Guest.Unwind does with some frames, innermost first: all filters up to the catch, and then the rest.
func wantedLog(frames []int32) int32 {
	log := int32(1)
	note := func(step int32) { log = log*31 + step }
	finallies := 0
	runFinallies := func() {
		for ; finallies > 0; finallies-- {
			note(1)
		}
	}
	isCaught := false
	for _, kind := range frames {
		switch {
		case kind == withFinally && isCaught:
			note(1)
		case isCaught:
		case kind == withFinally:
			finallies++
		case kind == withCatch, kind == withRethrow:
			runFinallies()
			note(kind)
			isCaught = kind == withCatch
		case kind == withDecliningFilter:
			note(4)
		case kind == withAcceptingFilter:
			note(5)
			runFinallies()
			note(6)
			isCaught = true
		}
	}
	if !isCaught {
		runFinallies()
		note(9)
	}
	return log
}

func TestHandlersRunInTheirOrder(t *testing.T) {
	for _, tier := range []engine.Tier{engine.Quick, engine.Optimized, engine.Interpreter} {
		g := newGuest(t, engine.Config{Tier: tier})
		<-g.start(t, func(thread *vm.Thread) {
			for seed := range uint64(500) {
				random := rand.New(rand.NewPCG(seed, 0))
				frames := make([]int32, random.IntN(11))
				var plan int32
				for i := range frames {
					frames[i] = 1 + random.Int32N(withNoHandler)
					plan = plan<<3 | frames[i]
				}
				want := wantedLog(frames)
				if got := g.call(thread, "Unwind", plan); got != want {
					t.Errorf("tier %d, seed %d: the frames %v give %d, want %d", tier, seed, frames, got, want)
				}
			}
		})
	}
}

func TestShortLoopsGetNoCodeOfTheirOwn(t *testing.T) {
	forTiers(t, func(t *testing.T, tier engine.Tier) {
		g := newGuest(t, engine.Config{Tier: tier, KeepsCode: true, WaitsForHot: true})
		<-g.start(t, func(thread *vm.Thread) {
			for range 12 {
				g.call(thread, "Loop", link.HotTurns/10)
			}
		})
		wantCode(t, g, "Loop", "optimized")
	})
}
