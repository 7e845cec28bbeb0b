//go:build linux

package vitro_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/base/linux/control"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/live"
)

const stuckSource = `using System;
using System.Threading.Tasks;
public static class Stuck
{
    static readonly TaskCompletionSource never = new();
    static readonly object gate = new();
    static byte[] hoard;
    static async Task Await() => await never.Task;
    public static void Begin() { hoard = new byte[3_000_000]; _ = Await(); }
    public static void Hold(Action inside) { lock (gate) inside(); }
}`

func loadStuck(t *testing.T) *vitro.Assembly {
	lib := must(newRuntime(t, vitro.Config{}).Load(t.Context(), sdktest.Library(t, "Stuck", stuckSource)))
	must(lib.Call(t.Context(), "Stuck::Begin"))
	return lib
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestStacksAndHeapFromGo(t *testing.T) {
	lib := loadStuck(t)
	rt := lib.Runtime()
	var stacks, heap, forPprof bytes.Buffer
	must(lib.Call(t.Context(), "Stuck::Hold", func() {
		equal(t, errors.Join(rt.WriteStacks(t.Context(), &stacks), rt.WriteHeap(t.Context(), &heap)), nil)
	}))
	wantText(t, stacks.String(), `"call from Go": waiting`, "holds the lock of Stuck::gate", "Stuck::Hold(System.Action)  Stuck.cs:10\n",
		"awaits Stuck::never.Task", "Stuck::Await  Stuck.cs:8\n")
	wantText(t, heap.String(), "3,000,024 B in 1 of byte[], kept alive by static Stuck::hoard")
	equal(t, rt.WriteHeapProfile(t.Context(), &forPprof), nil)
	wantText(t, must(profile.Parse(&forPprof)).String(), "inuse_space", "static Stuck::hoard", "3000024")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	wantCause(t, rt.WriteHeap(ended, io.Discard), context.Canceled)
	must(lib.Call(t.Context(), "Stuck::Begin"))
	equal(t, rt.Close(), nil)
	wantCause(t, rt.WriteStacks(t.Context(), io.Discard), vitro.ErrClosed)
}

func TestARuntimeIsExposedOnlyWhenItsHostSaysSo(t *testing.T) {
	// chains returns how many async methods wait in the runtime of some name.
	chains := func(name string) (int, error) {
		client, err := live.Dial(os.Getpid(), name)
		if err != nil {
			return 0, err
		}
		defer client.Close()
		report, err := client.Stacks()
		if err != nil {
			return 0, err
		}
		return len(report.Async), nil
	}
	stuck := loadStuck(t).Runtime()
	idle := newRuntime(t, vitro.Config{})
	wantCause(t, failure(chains("")), control.ErrNotListening)

	hide := must(stuck.Expose("stuck"))
	equal(t, must(chains("")), 1)
	wantError(t, failure(idle.Expose("stuck")), "already exposed")
	must(idle.Expose("idle"))
	wantError(t, failure(chains("")), "--runtime", `["idle" "stuck"]`)
	equal(t, []int{must(chains("stuck")), must(chains("idle"))}, []int{1, 0})
	client := must(live.Dial(os.Getpid(), "idle"))
	defer client.Close()
	equal(t, must(client.Counters()).PoolQueue, 0)
	wantError(t, client.StartProfile(), "ServeCPUProfile")

	hide()
	wantError(t, failure(chains("stuck")), `["idle"]`)
	equal(t, idle.Close(), nil)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if errors.Is(failure(chains("")), control.ErrNotListening) {
			return
		}
	}
	t.Error("the socket outlasts the last runtime")
}

func TestNothingLooksInsideAChildProcess(t *testing.T) {
	rt := newRuntime(t, vitro.Config{Isolated: true})
	_, exposing := rt.Expose("guest")
	for _, err := range []error{rt.WriteStacks(t.Context(), io.Discard), rt.WriteHeap(t.Context(), io.Discard), exposing} {
		wantCause(t, err, errors.ErrUnsupported)
		wantError(t, err, "Config.Isolated")
	}
}
