package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// shell returns a function that runs a script as a trial, in which $1 is a folder of the test's.
func shell(t *testing.T, input *os.File) func(script string, limits Limits) *Result {
	var current string
	scratch := t.TempDir()
	p, err := NewProcesses(func(_ Tier, dir string) []string {
		script := current + "\nstatus=$?; echo '{\"HasEnded\":true}' >>\"$0\"; exit $status"
		return []string{"sh", "-c", script, filepath.Join(dir, journalFile), scratch}
	}, input)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return func(script string, limits Limits) *Result {
		t.Helper()
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, errors.New("the run is not over"))
		defer cancel()
		current = script
		result, err := p.Run(ctx, Trial{}, limits)
		if err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		return result
	}
}

func textOf(t *testing.T, o Output) string {
	text, err := os.ReadFile(o.file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestInputIsReplayed(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	run := shell(t, r)
	want := strings.Repeat("0123456789", 100_000)
	if got := run("echo unread", Limits{}); textOf(t, got.Stdout) != "unread\n" {
		t.Error("a run that reads nothing from a silent pipe did not end")
	}
	go func() {
		_, _ = w.WriteString(want)
		_ = w.Close()
	}()
	for _, size := range []int{5, 300_000, len(want) + 1, 7, len(want) + 1} {
		if got := textOf(t, run(fmt.Sprint("head -c ", size), Limits{}).Stdout); got != want[:min(size, len(want))] {
			t.Errorf("asking for %d bytes gave %d, or others", size, len(got))
		}
	}
}

func TestFileIsReadFromWhereItStood(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte("header,body"), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err == nil {
		_, err = file.Read(make([]byte, len("header,")))
	}
	if err != nil {
		t.Fatal(err)
	}
	run := shell(t, file)
	for range 2 {
		if got := textOf(t, run("cat", Limits{}).Stdout); got != "body" {
			t.Errorf("got %q", got)
		}
	}
}

func TestEndings(t *testing.T) {
	run := shell(t, nil)
	for _, test := range []struct {
		script string
		limits Limits
		want   string
	}{
		{"cat; (exit 3)", Limits{}, "exit status 3"},
		{"kill -9 $$", Limits{}, "the process died with status 137"},
		{"sleep 100", Limits{Time: 50 * time.Millisecond}, "stopped, as it did not end"},
		{"yes >&2", Limits{Output: 1 << 20}, "stopped, as its output did not end"},
	} {
		if got := run(test.script, test.limits).Outcome(); got != test.want {
			t.Errorf("%s: %s", test.script, got)
		}
	}
}

func TestChildrenHoldNothingUp(t *testing.T) {
	run := shell(t, nil)
	// The lock is free once the child is gone.
	run(`exec 9>"$1/lock"; flock 9; sleep 100 &`, Limits{})
	if got := run(`flock -w 30 "$1/lock" true`, Limits{}); got.Status != 0 {
		t.Error("a child outlived its run")
	}
	// This one leaves the group with the pipes, and stays until the next run opens its FIFO.
	const leavesChild = `mkfifo "$1/left" "$1/end"; setsid sh -c 'echo >"$0/left"; read line <"$0/end"' "$1" & `
	got := run(leavesChild+`read line <"$1/left"; seq 20000`, Limits{})
	run(`echo >"$1/end"`, Limits{})
	if !strings.HasSuffix(textOf(t, got.Stdout), "\n20000\n") {
		t.Error("the end of the output is lost")
	}
}

func TestOutputsDiffer(t *testing.T) {
	long := strings.Repeat("é", 100_000)
	const frames = "   at A.B[T](Int32 x) in /a b/c.cs:line 3\n" +
		"--- End of stack trace from previous location ---\n" +
		"   at Program.<Main>$(String[] args)\n"
	const repeated = "Repeated 9 times:\n--------------------------------\n   at A.F()\n--------------------------------\n   ...\n"
	for _, test := range []struct{ a, b, want string }{
		{"E: x\n" + frames + "end", "E: x\n   at A.C()\nend", "same"},
		{"Stack overflow.\n" + repeated, "Stack overflow.\n   at A.F()\n", "same"},
		{"E: x\n" + frames + "1\n", "E: x\n2\n", `[{5 "1\n"} {2 "2\n"}]`},
		{"   at noon\n", "   at night\n", `[{1 "   at noon\n"} {1 "   at night\n"}]`},
		{"Repeated 1 times:\n", "Repeated 2 times:\n", `[{1 "Repeated 1 times:\n"} {1 "Repeated 2 times:\n"}]`},
		{"a\n", "a", `[{1 "a\n"} {1 "a"}]`},
		{"a\n", "a\nb\n", `[{2 ""} {2 "b\n"}]`},
		{"\n" + long + "1", "\n" + long + "2", fmt.Sprintf(`[{2 "...%[1]s1"} {2 "...%[1]s2"}]`, long[:80])},
	} {
		dir := t.TempDir()
		a, errA := record(strings.NewReader(test.a), dir, 0)
		b, errB := record(strings.NewReader(test.b), dir, 0)
		at, isFound, err := FirstDifference(a, b)
		if err := errors.Join(errA, errB, err); err != nil {
			t.Fatal(err)
		}
		got := "same"
		if isFound || a.Digest != b.Digest {
			got = fmt.Sprintf("[{%d %q} {%d %q}]", at[0].Line, at[0].Text, at[1].Line, at[1].Text)
		}
		if got != test.want {
			t.Errorf("%.60q against %.60q: got %s, want %s", test.a, test.b, got, test.want)
		}
	}
}
