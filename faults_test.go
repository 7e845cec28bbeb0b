package vitro_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/vitro/vitro"
)

// besideHealthy keeps another runtime busy until the test ends, and checks its answers.
func besideHealthy(t *testing.T) {
	healthy := must(vitro.Func[func(int) (int, error)](load(t, "Faulty", vitro.Config{MaxMemory: 16 << 20}), "Faulty::Healthy"))
	var callers sync.WaitGroup
	t.Cleanup(callers.Wait)
	for range 2 {
		callers.Go(func() {
			for isLast := false; !isLast; time.Sleep(100 * time.Microsecond) {
				isLast = t.Context().Err() != nil
				if count, err := healthy(2000); count != 2000 || err != nil {
					t.Errorf("the healthy runtime answered %d, %v", count, err)
					return
				}
			}
		})
	}
}

func wantUsable(t *testing.T, lib *vitro.Assembly, isUsable bool) {
	t.Helper()
	if _, err := lib.Call(t.Context(), "Faulty::Forget"); isUsable && err != nil || !isUsable && !errors.Is(err, vitro.ErrClosed) {
		t.Errorf("the next call gave %v", err)
	}
}

func endless(t *testing.T) []string {
	all := []string{"Spin", "SpinInFinally", "SpinCatching", "Sleep", "IgnoreToken", "DeriveKey", "ReadInput", "ReadPipe", "Accept"}
	if isIsolated(t) {
		return all
	}
	return append(all, "AwaitChild")
}

func loadEndless(t *testing.T) *vitro.Assembly {
	silent, writer := io.Pipe()
	t.Cleanup(func() { _ = writer.Close() })
	return load(t, "Faulty", vitro.Config{Stdin: silent, Network: true, Processes: !isIsolated(t), Grace: 20 * time.Millisecond})
}

func testContextEndsEndlessCalls(t *testing.T) {
	besideHealthy(t)
	for _, name := range endless(t) {
		t.Run(name, func(t *testing.T) {
			lib := loadEndless(t)
			other := make(chan error)
			go func() { other <- failure(lib.Call(context.Background(), "Faulty::Sleep")) }()
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			if _, err := lib.Call(ctx, "Faulty::"+name); err != context.DeadlineExceeded { //nolint:errorlint // It is not to be wrapped.
				t.Errorf("got %v", err)
			}
			if err := <-other; !errors.Is(err, vitro.ErrClosed) || errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the other call gave %v", err)
			}
			wantUsable(t, lib, false)
		})
	}
}

func testCloseEndsEndlessCalls(t *testing.T) {
	besideHealthy(t)
	lib := loadEndless(t)
	var calls sync.WaitGroup
	for _, name := range append(endless(t), "Hang", "Polite") {
		calls.Go(func() {
			if _, err := lib.Call(t.Context(), "Faulty::"+name); !errors.Is(err, vitro.ErrClosed) {
				t.Errorf("%s gave %v", name, err)
			}
		})
	}
	time.Sleep(time.Second)
	equal(t, lib.Runtime().Close(), nil)
	calls.Wait()
}

func testCloseAmongCalls(t *testing.T) {
	for round := range 60 {
		lib := load(t, "Faulty", vitro.Config{MaxMemory: 8 << 20})
		var calls sync.WaitGroup
		for range 4 {
			calls.Go(func() {
				var err error
				for size := 0; err == nil; size = (size + 700) % 5000 {
					_, err = lib.Call(t.Context(), "Faulty::Healthy", size)
				}
				if !errors.Is(err, vitro.ErrClosed) {
					t.Error(err)
				}
			})
		}
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		equal(t, lib.Runtime().Close(), nil)
		calls.Wait()
	}
}

func testTokenLeavesRuntimeUsable(t *testing.T) {
	lib := load(t, "Faulty", vitro.Config{Grace: time.Minute})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	for range 2 {
		if _, err := lib.Call(ctx, "Faulty::Polite"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		wantUsable(t, lib, true)
	}
}

// A context that ends after its call has is none of a later call's business.
func testOldContextStopsNothing(t *testing.T) {
	lib := load(t, "Faulty", vitro.Config{Grace: time.Nanosecond})
	old, cancel := context.WithCancel(t.Context())
	must(lib.Call(old, "Faulty::Healthy", 1000))
	time.AfterFunc(10*time.Millisecond, cancel)
	must(lib.Call(context.Background(), "Thread::Sleep(int)", 100))
	wantUsable(t, lib, true)
}

func testLimitsThrow(t *testing.T) {
	besideHealthy(t)
	for _, name := range []string{
		"Hoard", "HoardLarge", "HoardNative", "HoardHandles", "HoardStreams", "HoardCode", "HoardAssemblies", "StartThreads",
	} {
		t.Run(name, func(t *testing.T) {
			lib := load(t, "Faulty", vitro.Config{MaxMemory: 8 << 20, MaxThreads: 20})
			_, err := lib.Call(t.Context(), "Faulty::"+name)
			// A stream needs both a buffer in the heap and a compressor, and either may be the first not to fit.
			if outer, ok := errors.AsType[*vitro.Exception](err); ok && outer.Type == "System.IO.Compression.ZLibException" {
				err = outer.Inner
			}
			thrown := exceptionIn(t, err, "System.OutOfMemoryException")
			if name == "HoardAssemblies" {
				return // Nothing frees those.
			}
			wantUsable(t, lib, true)
			switch name {
			case "StartThreads":
				wantError(t, thrown, "too many threads: the limit is 20")
			case "Hoard":
				must(lib.Call(t.Context(), "Faulty::Healthy", 50000))
			}
		})
	}
}

func testLimitCountsWhatIsOutsideTheHeap(t *testing.T) {
	for _, name := range []string{"HoardTypes", "HoardInterned", "HoardMetadata", "HoardVariables", "HoardThreads"} {
		t.Run(name, func(t *testing.T) {
			_, err := load(t, "Faulty", vitro.Config{MaxMemory: 8 << 20}).Call(t.Context(), "Faulty::"+name)
			_ = exceptionIn(t, err, "System.OutOfMemoryException")
		})
	}
}

func testCrashesEndOnlyTheirRuntime(t *testing.T) {
	besideHealthy(t)
	for name, want := range map[string]struct {
		is   error
		text string
	}{
		"Recurse": {vitro.ErrStackOverflow, "at Faulty.Recurse()"}, "RecurseElsewhere": {vitro.ErrStackOverflow, "closed"},
		"Wild": {vitro.ErrFault, "at Faulty.Wild()"}, "WildInGo": {vitro.ErrFault, ""},
		"WildCall": {vitro.ErrFault, ""}, "BreakHeap": {vitro.ErrFault, ""},
		"FailFast": {vitro.ErrFailFast, "gave up"}, "ThrowElsewhere": {vitro.ErrUnhandled, "System.FormatException: lost"},
		"Exit": {nil, "Environment.Exit(3)"}, "ExitElsewhere": {vitro.ErrClosed, "Environment.Exit(3)"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, memory := range []int64{0, 4 << 20} {
				lib := load(t, "Faulty", vitro.Config{MaxMemory: memory})
				_, err := lib.Call(t.Context(), "Faulty::"+name)
				exit, isExit := errors.AsType[*vitro.ExitError](err)
				if want.is != nil && !errors.Is(err, want.is) || isExit && exit.Code != 3 {
					t.Errorf("got %v, want %v", err, want.is)
				}
				wantError(t, err, want.text)
				wantUsable(t, lib, false)
			}
		})
	}
}
