package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// An installation is testdata/Stored.cs with its library and its plug-in, and a cache that its runs share.
type installation struct {
	t          *testing.T
	dir, cache string
	tier       engine.Tier
	// prepare, if not nil, is given each engine before it starts.
	prepare func(*engine.Engine)
}

func library(t *testing.T, version int) string {
	const source = `public static class Library {
		public static int Version() => %d;
		public struct Record { public %s Field; }
	}`
	return sdktest.Library(t, "Library", fmt.Sprintf(source, version, []string{1: "int", 2: "long"}[version]))
}

func install(t *testing.T) *installation {
	t.Parallel()
	source, err := os.ReadFile("testdata/Stored.cs")
	if err != nil {
		t.Fatal(err)
	}
	in := &installation{t: t, dir: t.TempDir(), cache: filepath.Join(t.TempDir(), "cache")}
	built := sdktest.Program(t, "Stored", string(source), library(t, 1))
	if err := os.CopyFS(in.dir, os.DirFS(filepath.Dir(built))); err != nil {
		t.Fatal(err)
	}
	return in
}

// replace puts another build of an assembly in the program's folder.
func (in *installation) replace(built string) {
	content, err := os.ReadFile(built)
	if err == nil {
		err = os.WriteFile(filepath.Join(in.dir, filepath.Base(built)), content, 0o600)
	}
	if err != nil {
		in.t.Fatal(err)
	}
}

// A run is one runtime, with the thread that makes its calls.
type run struct {
	guest
	t      *testing.T
	thread *vm.Thread
}

// run makes a runtime with some environment variables, and closes it afterwards.
func (in *installation) run(body func(run), environment ...string) {
	t := in.t
	program, err := app.Load(filepath.Join(in.dir, "Stored.dll"), sdktest.Framework(t))
	if err != nil {
		t.Fatal(err)
	}
	environment = append(environment, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	config := host.Config{App: program, JIT: engine.Config{Tier: in.tier}, CacheDir: in.cache, Environment: environment, Stderr: t.Output()}
	h, err := host.New(config)
	if err != nil {
		t.Fatal(err)
	}
	h.Engine.WaitForHot()
	if in.prepare != nil {
		in.prepare(h.Engine)
	}
	g := guest{h, h.Main.FindType("Stored")}
	<-g.start(t, func(thread *vm.Thread) {
		h.Start(thread)
		body(run{g, t, thread})
	})
	h.Runtime.End(vm.Outcome{})
	h.SaveCode()
	if err := errors.Join(h.Runtime.Wait().Err, h.Close()); err != nil {
		t.Fatal(err)
	}
}

// An effect says how much code was optimized, and how much reused, for methods and loops together.
type effect struct{ optimized, reused int }

func (r run) effect() effect {
	stats := r.Engine.Stats()
	return effect{stats.Optimized.Methods + stats.Loops.Methods, stats.Reused.Methods}
}

// calls makes some, checks each result, and returns their effect.
func (r run) calls(count int, name string, argument, want int32) effect {
	r.t.Helper()
	before := r.effect()
	for i := range count {
		if got := r.call(r.thread, name, argument); got != want {
			r.t.Errorf("call %d of %s(%d) gives %d, want %d", i+1, name, argument, got, want)
			break
		}
	}
	after := r.effect()
	return effect{after.optimized - before.optimized, after.reused - before.reused}
}

const manyCalls = 2 * link.HotCalls

// wantReused wants stored code to come into use within a few calls, and none to be optimized afterwards.
func (r run) wantReused(name string, argument, want int32) {
	r.t.Helper()
	const fewCalls = 3
	early := r.calls(fewCalls, name, argument, want)
	late := r.calls(manyCalls, name, argument, want)
	if early.reused == 0 || early.optimized+late.optimized > 0 {
		r.t.Errorf("%s: the first calls had the effect %+v and the rest %+v, want only reuse", name, early, late)
	}
}

// wantOptimized wants a method to be optimized anew.
func (r run) wantOptimized(name string, argument, want int32) {
	r.t.Helper()
	if got := r.calls(manyCalls, name, argument, want); got.optimized == 0 {
		r.t.Errorf("%s: the calls had the effect %+v, want some code optimized", name, got)
	}
}

func TestStoredCodeNeedsTheSameStatics(t *testing.T) {
	forTiers(t, func(t *testing.T, tier engine.Tier) {
		in := install(t)
		in.tier = tier
		for _, setting := range []struct{ scale, sides int32 }{{2, 3}, {5, 4}} {
			environment := []string{fmt.Sprint("SCALE=", setting.scale), fmt.Sprint("SIDES=", setting.sides)}
			in.run(func(r run) {
				r.wantOptimized("Scaled", 7, 7*setting.scale)
				r.wantOptimized("SidesOfSetting", 0, setting.sides)
			}, environment...)
			in.run(func(r run) {
				r.wantReused("Scaled", 7, 7*setting.scale)
				r.wantReused("SidesOfSetting", 0, setting.sides)
			}, environment...)
		}
	})
}

func TestStoredCodeWaitsForInitializers(t *testing.T) {
	in := install(t)
	in.run(func(r run) {
		r.calls(1, "Initialize", 1, 1)
		r.wantOptimized("Initialize", 2, 12)
	})
	in.run(func(r run) {
		r.calls(2, "Initialize", 0, 0)
		if got := r.calls(5, "Initialize", 2, 2); got != (effect{}) {
			t.Errorf("with an initializer still to run, calls had the effect %+v", got)
		}
		r.calls(1, "Initialize", 1, 21)
		if got := r.calls(40, "Initialize", 2, 21); got != (effect{reused: 1}) {
			t.Errorf("once both initializers had run, calls had the effect %+v, want the method reused", got)
		}
	})
	in.run(func(r run) {
		r.wantOptimized("Initialize", 2, 2)
		r.calls(1, "Initialize", 1, 21)
	})
}

func TestStoredCodeNeedsTheSameAssemblies(t *testing.T) {
	in := install(t)
	in.run(func(r run) { r.wantOptimized("FromLibrary", 0, 104) })
	in.run(func(r run) { r.wantReused("FromLibrary", 0, 104) })
	in.replace(library(t, 2))
	in.run(func(r run) { r.wantOptimized("FromLibrary", 0, 208) })
	in.run(func(r run) { r.wantReused("FromLibrary", 0, 208) })
}

// The guess names the plug-in, which stays the same. What that has inlined from the library does not.
func TestStoredGuessNeedsTheSameAssembliesBehindIt(t *testing.T) {
	in := install(t)
	const source = `public static class Plugin { public static System.Func<int> Make() => () => Library.Version(); }`
	plugin := "PLUGIN=" + sdktest.Library(t, "Plugin", source, library(t, 1))
	for version := 1; version <= 2; version++ {
		in.replace(library(t, version))
		in.run(func(r run) {
			r.calls(1, "LoadPlugin", 0, 0)
			r.wantOptimized("FromPlugin", 0, int32(version))
		}, plugin)
		in.run(func(r run) {
			r.calls(1, "LoadPlugin", 0, 0)
			r.wantReused("FromPlugin", 0, int32(version))
		}, plugin)
	}
}

func TestStoredCodeNeedsTheSameProcessor(t *testing.T) {
	in := install(t)
	in.run(func(r run) { r.wantOptimized("VectorWidth", 0, 32) })
	in.run(func(r run) { r.wantOptimized("VectorWidth", 0, 0) }, "DOTNET_EnableHWIntrinsic=0")
	in.run(func(r run) { r.wantReused("VectorWidth", 0, 32) })
	in.tier = engine.Interpreter
	in.run(func(r run) { r.wantOptimized("VectorWidth", 0, 0) })
}

// Neither the optimized code nor the preloader may load what only the last run needed.
func TestStoredCodeLoadsNoAssemblyEarly(t *testing.T) {
	in := install(t)
	in.run(func(r run) {
		r.calls(1, "IsLibraryLoaded", 0, 0)
		r.wantOptimized("MayUseLibrary", 1, 1)
	})
	in.run(func(r run) {
		r.calls(10, "MayUseLibrary", 0, 0)
		r.Engine.AwaitWorkAhead()
		r.calls(1, "IsLibraryLoaded", 0, 0)
		r.calls(1, "MayUseLibrary", 1, 1)
		r.calls(1, "IsLibraryLoaded", 0, 1)
	})
}

func TestStoredLoopIsUsedWhileItSuits(t *testing.T) {
	in := install(t)
	for _, step := range []struct {
		scale, sides int32
		isReused     bool
	}{{1, 3, false}, {1, 3, true}, {2, 3, false}, {2, 4, false}, {2, 4, true}} {
		in.run(func(r run) {
			r.calls(1, "SumOfSides", step.sides, 50000*step.sides*step.scale)
			if isReused := r.Engine.Stats().Loops.Methods == 0; isReused != step.isReused {
				t.Errorf("%+v: the counts are %+v", step, r.Engine.Stats())
			}
		}, fmt.Sprint("SCALE=", step.scale))
	}
}

func TestAuditOptimizesAgainForOtherWork(t *testing.T) {
	in := install(t)
	in.run(func(r run) {
		r.wantOptimized("Sides", 3, 3)
		r.wantOptimized("Sign", 5, 1)
	})
	in.run(func(r run) {
		r.wantReused("Sides", 3, 3)
		r.wantReused("Sign", 5, 1)
		r.Engine.Audit()
		if got := r.calls(manyCalls, "Sides", 3, 3); got.optimized > 0 {
			t.Errorf("the same work had the effect %+v", got)
		}
		r.wantOptimized("Sign", -5, -1)
		r.Engine.Audit()
		r.wantOptimized("Sides", 4, 4)
	})
	in.run(func(r run) {
		r.wantReused("Sides", 4, 4)
		r.wantReused("Sign", -5, -1)
	})
}

// wantAhead wants a call to find some code ready, and the work for that to have loaded no assembly.
func (r run) wantAhead(name string, argument, want int32) {
	r.t.Helper()
	r.Engine.AwaitWorkAhead()
	before := r.Engine.Stats().Ahead.Methods
	r.calls(1, name, argument, want)
	if r.Engine.Stats().Ahead.Methods == before {
		r.t.Errorf("%s(%d) found no code ready", name, argument)
	}
	r.calls(1, "IsLibraryLoaded", 0, 0)
}

func TestCalleesAreCompiledAhead(t *testing.T) {
	in := install(t)
	in.prepare = (*engine.Engine).CompileAhead
	in.run(func(r run) {
		r.calls(1, "Dispatch", 0, 0)
		r.wantAhead("Dispatch", 2, 2)
		r.calls(1, "Dispatch", 3, 1)
	})
}

func TestTheLastRunsCodeIsLinkedAhead(t *testing.T) {
	if runtime.GOMAXPROCS(0) < 2 {
		return // There is no other core to do it.
	}
	in := install(t)
	in.run(func(r run) {
		r.calls(1, "IsLibraryLoaded", 0, 0)
		r.calls(1, "Dispatch", 2, 2)
		r.calls(1, "Dispatch", 3, 1)
	})
	in.run(func(r run) {
		r.wantAhead("Dispatch", 2, 2)
		r.calls(1, "Dispatch", 3, 1)
	})
}
