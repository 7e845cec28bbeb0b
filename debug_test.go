//go:build linux

package vitro_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/base/linux/control"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/debug"
	"github.com/vitro/vitro/internal/tools/debug/adapter"
	"github.com/vitro/vitro/internal/tools/debug/terminal"
)

const pricesSource = `public static class Prices
{
    public static int Total(int count, string article)
    {
        int price = article.Length;
        return count * price;
    }
}`

// attachTerminal returns a function that types some commands, and reads up to a line that begins with some text.
func attachTerminal(t *testing.T, name string) (converse func(commands, until string) string) {
	in, keyboard, err := os.Pipe()
	equal(t, err, nil)
	screen, out := io.Pipe()
	go func() {
		open := func() (*adapter.Target, error) { return adapter.Attach(os.Getpid(), name) }
		_, err := terminal.Run(terminal.Config{Open: open, IsAttached: true, In: in, Out: out})
		_ = out.CloseWithError(errors.Join(err, in.Close())) // It always succeeds.
	}()
	lines := bufio.NewScanner(screen)
	t.Cleanup(func() {
		equal(t, keyboard.Close(), nil)
		must(io.Copy(io.Discard, screen))
	})
	return func(commands, until string) string {
		must(keyboard.WriteString(commands))
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), until) {
				return lines.Text()
			}
		}
		t.Fatalf("the debugger has left before %q: %v", until, lines.Err())
		return ""
	}
}

func TestDebuggerChangesACallAndHoldsOnePastItsGrace(t *testing.T) {
	unit := csc.Unit{Name: "Prices", Source: csc.Source{Path: "Prices.cs", Text: []byte(pricesSource)}, Library: true}
	unit.SetProperty("Configuration", "Debug")
	rt := must(vitro.New(t.Context(), vitro.Config{Debug: &vitro.DebugConfig{Name: "prices"}, Grace: time.Second}))
	lib := must(rt.Load(t.Context(), sdktest.Compile(t, unit)))
	total := must(vitro.Func[func(context.Context, int32, string) (int32, error)](lib, "Prices::Total"))
	equal(t, must(total(t.Context(), 2, "pen")), 6)

	converse := attachTerminal(t, "prices")
	equal(t, converse("break Prices.cs:6\ncontinue\n", "Breakpoint 1"), "Breakpoint 1 at Prices.cs:6")
	results := make(chan int32, 1)
	call := func(ctx context.Context) {
		result, _ := total(ctx, 2, "paper") // A failure gives zero.
		results <- result
	}
	go call(t.Context())
	converse("", "Breakpoint 1 is hit")
	equal(t, converse("locals\n", "price"), "price = 5")
	converse("set price = article.Length * 10\ncontinue\n", "(vitro) continue")
	equal(t, <-results, 100)

	ctx, cancel := context.WithCancel(t.Context())
	go call(ctx)
	converse("", "Breakpoint 1 is hit")
	cancel()
	time.Sleep(1200 * time.Millisecond)
	converse("continue\n", "(vitro) continue")
	<-results
	equal(t, rt.Err(), nil)
	equal(t, rt.Close(), nil)
	converse("", "The program has ended")
}

func TestDebuggerIsOfferedOnlyWhereAsked(t *testing.T) {
	newRuntime(t, vitro.Config{})
	wantError(t, failure(control.Dial(os.Getpid(), debug.ServiceFor(""))), "process")

	config := vitro.Config{Debug: &vitro.DebugConfig{Name: "twice"}}
	first := must(vitro.New(t.Context(), config))
	wantError(t, failure(vitro.New(t.Context(), config)), "Config.Debug", `"twice"`)
	equal(t, first.Close(), nil)
	newRuntime(t, config)

	config.Isolated = true
	wantCause(t, failure(vitro.New(t.Context(), config)), errors.ErrUnsupported)
}

func TestNewWaitsForTheDebugger(t *testing.T) {
	started := make(chan error, 1)
	go func() {
		rt, err := vitro.New(t.Context(), vitro.Config{Debug: &vitro.DebugConfig{Name: "waiting", Wait: true}})
		if err == nil {
			t.Cleanup(func() { equal(t, rt.Close(), nil) })
		}
		started <- err
	}()
	for isOffered := false; !isOffered; time.Sleep(time.Millisecond) {
		conn, err := control.Dial(os.Getpid(), debug.ServiceFor("waiting"))
		isOffered = err == nil && conn.Close() == nil
		if len(started) > 0 {
			t.Fatalf("New has returned %v with no debugger", <-started)
		}
	}
	attachTerminal(t, "waiting")("", "Type 'help'")
	equal(t, <-started, nil)
}
