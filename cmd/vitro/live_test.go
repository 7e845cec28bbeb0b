package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/live"
)

const troubledPath = "testdata/live/Troubled.cs"

// A troubled is that program, running.
type troubled struct {
	peer
	id     string
	stderr string
}

// startTroubled takes the words that come before the program.
func startTroubled(t *testing.T, command ...string) troubled {
	t.Helper()
	path, err := filepath.Abs(troubledPath)
	must(t, err)
	assembly := sdktest.Compile(t, csc.Unit{Name: "Troubled", Source: csc.Source{Path: path, Text: []byte(readText(t, path))}})
	stderr := filepath.Join(t.TempDir(), "stderr")
	shell := []string{"env", "--default-signal", "sh", "-c", `ulimit -c 0; exec "$@" 2>"$0"`, stderr}
	p := troubled{peer: startPeer(t, slices.Concat(shell, command, []string{assembly})...), stderr: stderr}
	t.Cleanup(func() { p.ending() })
	p.id = fmt.Sprint(p.Process.Pid)
	p.expect("ready")
	return p
}

func (p troubled) order(lines ...string) {
	p.t.Helper()
	for _, line := range lines {
		p.tell(line)
		p.expect("done")
	}
}

func vitroOutput(args ...string) (string, error) {
	output, err := exec.Command("vitro", args...).CombinedOutput()
	return string(output), err
}

// ask runs a command on the program.
func (p troubled) ask(args ...string) string {
	p.t.Helper()
	output, err := vitroOutput(append(args, p.id)...)
	if err != nil {
		p.t.Fatalf("vitro %q: %v\n%s", args, err, output)
	}
	return output
}

// lacking returns the first pattern that some text does not match, or "". In a pattern, @name is the line with that comment.
func lacking(t *testing.T, text string, patterns []string) string {
	lines := strings.Split(readText(t, troubledPath), "\n")
	for _, pattern := range patterns {
		pattern = regexp.MustCompile(`@\w+`).ReplaceAllStringFunc(pattern, func(name string) string {
			index := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// "+name[1:]) })
			return fmt.Sprintf(`Troubled\.cs:%d\b`, index+1)
		})
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			return pattern
		}
	}
	return ""
}

func wantPatterns(t *testing.T, text string, patterns ...string) {
	t.Helper()
	if pattern := lacking(t, text, patterns); pattern != "" {
		t.Errorf("nothing matches %s in:\n%s", pattern, text)
	}
}

// awaitAnswer repeats a question until the program's threads have got where they will stay.
func (p troubled) awaitAnswer(args []string, patterns ...string) (text string) {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text = p.ask(args...)
		if lacking(p.t, text, patterns) == "" {
			return text
		}
	}
	wantPatterns(p.t, text, patterns...)
	return text
}

var deadlockPatterns = []string{
	`^deadlock of threads \d+, \d+\n  thread \d+ "payer" waits for the lock of Locks::Journal .*\n.*@payer  lock \(Journal\).*\n` +
		`  thread \d+ "auditor" waits for the lock of Locks::Ledger .*\n.*@auditor`,
	`^deadlock of .*\n.*"gate" waits for a Mutex, .*\n.*@gate.*\n.*"joiner" waits for thread \d+ to end\n.*@joiner.*\n` +
		`.*"type" waits for Account::Gate \(System.Threading.Lock .*\n.*@type`,
	`"bystander": waiting\n  waits for the lock of typeof\(Account\), which thread \d+ holds`,
	`"patient": waiting\n  waits for the lock of the variable right .*\n  holds the lock of the variable left`,
	`"impatient": waiting\n  waits, with a timeout, for the lock of the variable left`,
}

func TestStacksOfARunningProgram(t *testing.T) {
	t.Parallel()
	patterns := append(slices.Clone(deadlockPatterns),
		`^thread 1 "main": waiting\n(  .*\n)+    Program::<Main>\$\(string\[\]\)  @reads`,
		`"native": in native code\n    Work::pause\(\)\n.*@native`,
		`^deadlock of .*\n.*"constructor" waits for thread.*\n.*\n.*"user" waits for the static constructor of Locks.Settings`,
		`^async: awaits Waits::Answer.Task, .* that nobody has completed\n  blocks thread \d+\n.*Fetch  @fetch.*\n.*Serve  @serve.*\n\n`,
		`^async, 3 times: awaits Task.Delay\n.*Produce  @produce.*\n.*Pooled  @pooled.*\n.*Consume  @consume.*\n\n`,
		`deadlock: these methods await each other\n    Waits::(Chicken|Egg) .*\n    Waits::(Chicken|Egg) `,
		`^async: awaits a System.Threading.Tasks.Task that nobody has completed\n    Waits::Forgotten  @forgotten`)
	for _, tier := range []string{"auto", "interpreter"} {
		p := startTroubled(t, "vitro", "--tier="+tier)
		p.order("deadlock", "construct", "native", "await")
		text := p.awaitAnswer([]string{"stacks"}, patterns...)
		if count := strings.Count(text, "\ndeadlock of"); count != 3 {
			t.Errorf("%s: there are %d deadlocks of threads, want 3:\n%s", tier, count, text)
		}
		wantPatterns(t, p.ask("stacks", "--json"), `"deadlocks":\[\[\d+,\d+\],\[\d+,\d+,\d+\],\[\d+,\d+\]\]`)
		must(t, p.Process.Signal(syscall.SIGQUIT))
		if got := p.ending(); got != "signal: quit" {
			t.Errorf("%s: it ended with %q", tier, got)
		}
		wantPatterns(t, readText(t, p.stderr), deadlockPatterns...)
	}
}

func TestStacksComeBeforeAProgramsOwnHandler(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "vitro")
	p.order("register")
	for range 2 {
		must(t, p.Process.Signal(syscall.SIGQUIT))
		p.expect("heard")
	}
	if text := readText(t, p.stderr); strings.Count(text, `thread 1 "main"`) != 2 {
		t.Errorf("two signals printed:\n%s", text)
	}
	p.order("unregister")
	must(t, p.Process.Signal(syscall.SIGQUIT))
	if got := p.ending(); got != "signal: quit" || strings.Count(readText(t, p.stderr), `thread 1 "main"`) != 3 {
		t.Errorf("it ended with %q, after:\n%s", got, readText(t, p.stderr))
	}
}

func TestHeapOfARunningProgram(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "vitro")
	p.order("leak", "list")
	before := filepath.Join(t.TempDir(), "before.json")
	forPprof := before + ".pprof"
	text := p.ask("heap", "--json", before, "-o", forPprof)
	wantPatterns(t, text,
		`^ +1,048,000 B +24,000 B +1,000  Subscriber$`,
		// The list retains a payload, and the value of which its head is the key.
		`^ +2,000,048 B +2,000,000 B +50,000  Link$`,
		`^ +2,000,048 B +50,002  static Leaks::head$`,
		`^1,024,000 B in 1,000 of byte\[\], kept alive by static Leaks::Changed\n.*  System.EventHandler\n`+
			`.*\._invocationList -> object\[\]\n.*\[\d+\] -> System.EventHandler\n`+
			` +1,048 B  \._target -> Subscriber\n.*\.buffer -> byte\[\]$`)
	if again, err := vitroOutput("heap", before); err != nil || again != text {
		t.Errorf("the file shows %v\n%s\nand the process\n%s", err, again, text)
	}
	wantPatterns(t, p.ask("heap", "--type", "Payload"), `^ +and 49,981 more steps$`, `^ +24 B  \.Entry\.Item2 -> Payload$`)
	wantPatterns(t, p.ask("heap", "--type", "Extra"), `static Leaks::head\n.*Link\n +24 B  \(as its key's value\) -> Extra\n\z`)

	p.order("leak")
	wantPatterns(t, p.ask("heap", "--base", before),
		`^ +\+1,048,000 B +\+24,000 B +\+1,000  Subscriber$`, `root\n +\+1,120,192 B +\+3,000  static Leaks::Changed$`)

	parsed, err := pprof.Parse(strings.NewReader(readText(t, forPprof)))
	must(t, err)
	var ofList int64
	for _, s := range parsed.Sample {
		if s.Location[len(s.Location)-1].Line[0].Function.Name == "static Leaks::head" {
			ofList += s.Value[1]
		}
	}
	if ofList != 2_000_048 {
		t.Errorf("for pprof, the list has %d bytes", ofList)
	}
}

func TestCountersOfARunningProgram(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "vitro")
	read := func() (c live.Counters) {
		must(t, json.Unmarshal([]byte(p.ask("top", "--json", "-n", "1", "--interval", "1ms")), &c))
		return c
	}
	before := read()
	p.order("leak", "queue")
	after := read()
	if before.PoolThreads != 0 || after.PoolThreads != 1 || after.PoolQueue != 107 || after.Exceptions-before.Exceptions != 5 {
		t.Errorf("the pool and the exceptions went from %+v to %+v", before, after)
	}
	if after.Allocated-before.Allocated < 1_000_000 || after.Heap < 1_000_000 || after.ProcessorTime <= before.ProcessorTime {
		t.Errorf("memory and time went from %+v to %+v", before, after)
	}
	wantPatterns(t, p.ask("top", "-n", "2", "--interval", "1ms"), `\A +cpu .* pool +queue .*\n(.* 1 +107 .*\n){2}\z`)
	list, err := vitroOutput("ps")
	must(t, err)
	wantPatterns(t, list, `^ *`+p.id+` .* MB  vitro .*Troubled\.dll`)
}

func TestProfileOfARunningProgram(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "vitro")
	p.order("spin")
	p.awaitAnswer([]string{"profile", "--seconds", "0.3", "--pid"}, `  Work::Burn\(int\)$`, `  @burn`)

	// One is cut short by Ctrl+C, and one by the program's end.
	for _, cut := range []func(*exec.Cmd) error{
		func(asker *exec.Cmd) error { return asker.Process.Signal(syscall.SIGINT) },
		func(*exec.Cmd) error { return p.input.Close() },
	} {
		asker := exec.CommandContext(t.Context(), "vitro", "profile", "--seconds", "3600", "--pid", p.id)
		pipe, err := asker.StderrPipe()
		must(t, err)
		must(t, asker.Start())
		stderr := bufio.NewReader(pipe)
		_, err = stderr.ReadString('\n')
		must(t, err)
		must(t, cut(asker))
		var rest bytes.Buffer
		_, err = rest.ReadFrom(stderr)
		must(t, err)
		must(t, asker.Wait())
		wantPatterns(t, rest.String(), `^vitro: .* samples, over`)
	}
}

func TestAProfileThatASignalEndsIsPrinted(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "vitro", "profile", "--cpu")
	must(t, p.Process.Signal(syscall.SIGTERM))
	if got := p.ending(); got != "signal: terminated" {
		t.Errorf("it ended with %q", got)
	}
	wantPatterns(t, readText(t, p.stderr), `^vitro: .* samples, over`)
}

func TestDiagnosticsCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "env", "DOTNET_EnableDiagnostics=0", "vitro")
	text, _ := vitroOutput("stacks", p.id)
	wantPatterns(t, text, `^vitro: process \d+ runs no program on vitro, or does not let itself be asked`)
	must(t, p.Process.Signal(syscall.SIGQUIT))
	if got := p.ending() + readText(t, p.stderr); got != "signal: quit" {
		t.Errorf("it ended with %q", got)
	}
}

func TestPerfMap(t *testing.T) {
	t.Parallel()
	p := startTroubled(t, "env", "DOTNET_PerfMapEnabled=1", "vitro")
	path := "/tmp/perf-" + p.id + ".map"
	defer func() { must(t, os.Remove(path)) }()
	p.order("leak")
	found := regexp.MustCompile(`(?m)^([0-9a-f]+) [0-9a-f]+ Leaks::Subscribe \[quick\]$`).FindStringSubmatch(readText(t, path))
	if found == nil {
		t.Fatalf("the map lacks a method:\n%s", readText(t, path))
	}
	// perf reads the map only for what it takes for anonymous memory.
	for line := range strings.Lines(readText(t, "/proc/"+p.id+"/maps")) {
		start, rest, _ := strings.Cut(line, "-")
		if len(start) == len(found[1]) && start <= found[1] && found[1] < rest {
			wantPatterns(t, line, ` r-xs .* /dev/zero`)
			return
		}
	}
	t.Errorf("nothing is mapped at %s", found[1])
}
