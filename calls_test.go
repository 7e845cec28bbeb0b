package vitro_test

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func testEachCallStartsClean(t *testing.T) {
	lib := load(t, "Calls", vitro.Config{})
	describe := must(vitro.Func[func(ctx) (string, error)](lib, "Ambient::Describe"))
	set := must(vitro.Func[func(ctx, bool) error](lib, "Ambient::Set"))
	const clean = "||||||True|Normal|False"
	equal(t, must(describe(t.Context())), clean)

	equal(t, set(t.Context(), false), nil)
	equal(t, must(describe(t.Context())), clean)
	wantException(t, set(t.Context(), true), "System.FormatException")
	equal(t, must(describe(t.Context())), clean)
	must(lib.Call(t.Context(), "Ambient::SuppressFlow"))
	equal(t, must(describe(t.Context())), clean)

	equal(t, must(lib.Call(t.Context(), "Ambient::Around", describe)), any("bob bob"))
	equal(t, must(describe(t.Context())), clean)
}

func testBurstLeavesMemoryFree(t *testing.T) {
	const calls = 1000
	lib := load(t, "Calls", vitro.Config{MaxMemory: 64 << 20})
	meet := must(vitro.Func[func(ctx, func()) (int, error)](lib, "Burst::Meet"))
	for range 3 {
		var arrivals, callers sync.WaitGroup
		arrivals.Add(calls)
		for range calls {
			callers.Go(func() {
				arrive := sync.OnceFunc(arrivals.Done)
				defer arrive()
				if _, err := meet(t.Context(), func() { arrive(); arrivals.Wait() }); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		must(lib.Call(t.Context(), "Burst::Descend", 3000))
		equal(t, must(lib.Call(t.Context(), "Burst::Fill", 52)), any(int32(52)))
	}
}

// slowed lengthens a time under the race detector, which makes the compiler many times slower.
func slowed(d time.Duration) time.Duration {
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 20 * d
	}
	return d
}

func testCancelledAwaitLeavesRuntimeUsable(t *testing.T) {
	lib := load(t, "Calls", vitro.Config{Grace: slowed(20 * time.Millisecond)})
	for _, name := range []string{"Await", "AwaitValue", "IgnoreToken"} {
		ctx, cancel := context.WithTimeout(t.Context(), slowed(100*time.Millisecond))
		if _, err := lib.Call(ctx, "Cancelled::"+name); err != context.DeadlineExceeded { //nolint:errorlint // It is not to be wrapped.
			t.Errorf("%s gave %v", name, err)
		}
		cancel()
	}
	equal(t, must(lib.Call(t.Context(), "Cancelled::Answer")), any(int32(42)))
}

func testCancelledAsyncMainLeavesRuntimeUsable(t *testing.T) {
	const source = `await System.Threading.Tasks.Task.Delay(int.Parse(args[0])); return 7;`
	lib := load(t, "Calls", vitro.Config{Grace: time.Minute})
	app := must(lib.Runtime().Load(t.Context(), sdktest.Program(t, "Waiting", source)))
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := app.Run(ctx, "-1"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	equal(t, must(app.Run(t.Context(), "1")), 7)
	wantException(t, failure(app.Run(t.Context(), "-2")), "System.ArgumentOutOfRangeException")
}

// A context may end at any moment of an awaiting call, and must reach no other call.
func testCancellationRacesWithTasks(t *testing.T) {
	delay := must(vitro.Func[func(ctx, int32) error](load(t, "Calls", vitro.Config{Grace: time.Minute}), "Task::Delay(int)"))
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for i := range 100 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*30*time.Microsecond)
				if err := delay(ctx, 1); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
				cancel()
				equal(t, delay(t.Context(), 1), nil)
			}
		})
	}
	callers.Wait()
}

func testOnlyTaskWithTokenGetsGrace(t *testing.T) {
	lib := load(t, "Calls", vitro.Config{Grace: time.Hour})
	for _, name := range []string{"CleanUp", "Await"} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		if _, err := lib.Call(ctx, "Cancelled::"+name); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", name, err)
		}
		cancel()
		equal(t, must(lib.Call(t.Context(), "Cancelled::HasCleanedUp")), any(true))
	}
}

func testCompilingIsNotTheProgramsTime(t *testing.T) {
	for name, staysUsable := range map[string]bool{"Cold": true, "Block": false, "CompileForEver": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lib := load(t, "Calls", vitro.Config{Grace: slowed(vitro.DefaultGrace)})
			ctx, cancel := context.WithCancel(t.Context())
			if _, err := lib.Call(ctx, "Cancelled::"+name, func() { cancel() }); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			_, err := lib.Call(t.Context(), "Burst::Fill", 1)
			if staysUsable && err != nil || !staysUsable && !errors.Is(err, vitro.ErrClosed) {
				t.Errorf("the next call gave %v", err)
			}
		})
	}
}

func TestCloseEndsSearchForPrimes(t *testing.T) {
	for name, bits := range map[string]int{"Rsa": 16384, "Dsa": 3072} {
		lib := load(t, "Calls", vitro.Config{})
		ended := make(chan error)
		go func() { ended <- failure(lib.Call(t.Context(), "Keys::"+name, bits)) }()
		for !isRunning("big.(*Int).ProbablyPrime") {
			time.Sleep(time.Millisecond)
		}
		equal(t, lib.Runtime().Close(), nil)
		if isRunning("math/big.") {
			t.Errorf("%s goes on after Close", name)
		}
		if err := <-ended; !errors.Is(err, vitro.ErrClosed) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	equal(t, must(load(t, "Calls", vitro.Config{}).Call(t.Context(), "Keys::Rsa", 2560)), any(true))
}

// isRunning reports whether a goroutine is in a function whose name has some part.
func isRunning(function string) bool {
	stacks := make([]byte, 1<<20)
	return strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), function)
}
