package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// An editor is a client of "vitro debug --dap".
type editor struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
	seq int
	// events are those that no test has waited for yet.
	events []dap.EventMessage
	output map[string]string

	// source is the file whose marks name lines.
	source string
	// stop is the last, and frames the stack of its thread.
	stop   dap.StoppedEventBody
	frames []dap.StackFrame
}

// A configuration is the arguments of a launch or an attach.
type configuration struct {
	Program           string            `json:"program,omitempty"`
	Args              []string          `json:"args,omitempty"`
	Cwd               string            `json:"cwd,omitempty"`
	Env               map[string]string `json:"env,omitempty"`
	Flags             []string          `json:"flags,omitempty"`
	Check             bool              `json:"check,omitempty"`
	NoDebug           bool              `json:"noDebug,omitempty"`
	StopAtEntry       bool              `json:"stopAtEntry,omitempty"`
	EvaluationTimeout int               `json:"evaluationTimeout,omitempty"`
	ProcessID         int               `json:"processId,omitempty"`
}

// debugged compiles a program of testdata/debug in a configuration, and returns the paths of its source and its assembly.
func debugged(t *testing.T, name, build string) (source, assembly string) {
	unit, err := csc.FileProgram(filepath.Join("testdata", "debug", name+".cs"))
	must(t, err)
	unit.SetProperty("Configuration", build)
	return unit.Source.Path, sdktest.Compile(t, unit)
}

func newEditor(t *testing.T, source string) *editor {
	// A test that hangs fails when the adapter is killed.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	command := exec.CommandContext(ctx, "vitro", "debug", "--dap")
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() {
		defer cancel()
		must(t, in.Close())
		_, err := io.Copy(io.Discard, out)
		must(t, errors.Join(err, command.Wait()))
	})
	e := &editor{t: t, in: in, out: bufio.NewReader(out), output: map[string]string{}, source: source}
	ask[*dap.InitializeResponse](e, "initialize", dap.InitializeRequestArguments{LinesStartAt1: true, ColumnsStartAt1: true})
	return e
}

// launchTour returns an editor that may set breakpoints in a part of tour.cs.
func launchTour(t *testing.T, c configuration) *editor {
	t.Parallel()
	source, assembly := debugged(t, "tour", "Debug")
	e := newEditor(t, source)
	c.Program = assembly
	e.begin("launch", c)
	return e
}

func (e *editor) begin(request string, c configuration) {
	e.t.Helper()
	c.EvaluationTimeout = cmp.Or(c.EvaluationTimeout, int(time.Minute.Milliseconds()))
	ask[dap.ResponseMessage](e, request, c)
	await[*dap.InitializedEvent](e)
}

// read returns nil for an event, which it keeps.
func (e *editor) read() dap.ResponseMessage {
	e.t.Helper()
	message, err := dap.ReadProtocolMessage(e.out)
	if err != nil {
		e.t.Fatalf("%v, after the output %q", err, e.output)
	}
	switch m := message.(type) {
	case *dap.OutputEvent:
		e.output[m.Body.Category] += m.Body.Output
	case dap.EventMessage:
		e.events = append(e.events, m)
	case dap.ResponseMessage:
		return m
	}
	return nil
}

func send[A any](e *editor, command string, arguments A) (response dap.ResponseMessage) {
	e.t.Helper()
	e.seq++
	content, err := json.Marshal(arguments)
	must(e.t, err)
	request := fmt.Appendf(nil, `{"seq":%d,"type":"request","command":%q,"arguments":%s}`, e.seq, command, content)
	must(e.t, dap.WriteBaseMessage(e.in, request))
	for response == nil {
		response = e.read()
	}
	return response
}

func ask[R dap.ResponseMessage, A any](e *editor, command string, arguments A) R {
	e.t.Helper()
	response := send(e, command, arguments)
	if head := response.GetResponse(); !head.Success {
		e.t.Fatalf("%s: %s", command, head.Message)
	}
	return response.(R)
}

// await returns the next event of a type. It fails if the program ends first.
func await[E dap.EventMessage](e *editor) E {
	e.t.Helper()
	for i := 0; ; i++ {
		for i == len(e.events) {
			e.read()
		}
		if event, ok := e.events[i].(E); ok {
			e.events = slices.Delete(e.events, i, i+1)
			return event
		}
		if _, ok := e.events[i].(*dap.TerminatedEvent); ok {
			e.t.Fatalf("the program has ended, after the output %q", e.output)
		}
	}
}

func (e *editor) lineOf(mark string) int {
	e.t.Helper()
	lines := strings.Split(readText(e.t, e.source), "\n")
	index := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "//:"+mark) })
	if index < 0 {
		e.t.Fatalf("no line has the mark %s", mark)
	}
	return index + 1
}

func (e *editor) setBreakpoints(all ...dap.SourceBreakpoint) []dap.Breakpoint {
	e.t.Helper()
	arguments := dap.SetBreakpointsArguments{Source: dap.Source{Path: e.source}, Breakpoints: all}
	return ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", arguments).Body.Breakpoints
}

func (e *editor) breakAt(mark string) { e.setBreakpoints(dap.SourceBreakpoint{Line: e.lineOf(mark)}) }

// resume makes a request such as "next", or else "configurationDone".
func (e *editor) resume(request string) {
	e.t.Helper()
	ask[dap.ResponseMessage](e, request, dap.NextArguments{ThreadId: e.stop.ThreadId, Granularity: "line"})
}

// runTo resumes, and checks why the program stops, and the marked line of its first frame that has source.
func (e *editor) runTo(request, reason, mark string) {
	e.t.Helper()
	e.resume(request)
	e.stop = await[*dap.StoppedEvent](e).Body
	e.frames = e.stackOf(e.stop.ThreadId)
	if got := e.top(); e.stop.Reason != reason || got.Line != e.lineOf(mark) {
		e.t.Fatalf("%s stopped for %q at line %d, want %q at %d (%s)", request, e.stop.Reason, got.Line, reason, e.lineOf(mark), mark)
	}
}

// runToEnd checks the exit status and all of the output.
func (e *editor) runToEnd(request string, status int, stdout string) {
	e.t.Helper()
	e.resume(request)
	e.want("exit status", strconv.Itoa(await[*dap.ExitedEvent](e).Body.ExitCode), strconv.Itoa(status))
	e.want("output", e.output["stdout"], stdout)
}

func (e *editor) stackOf(thread int) []dap.StackFrame {
	e.t.Helper()
	return ask[*dap.StackTraceResponse](e, "stackTrace", dap.StackTraceArguments{ThreadId: thread}).Body.StackFrames
}

func (e *editor) top() dap.StackFrame {
	for _, f := range e.frames {
		if f.Source != nil {
			return f
		}
	}
	return dap.StackFrame{}
}

func frameNames(frames []dap.StackFrame) string {
	var names []string
	for _, f := range frames {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

func (e *editor) localsOf(f dap.StackFrame) int {
	e.t.Helper()
	return ask[*dap.ScopesResponse](e, "scopes", dap.ScopesArguments{FrameId: f.Id}).Body.Scopes[0].VariablesReference
}

// variables returns them as "name=value; name=value", and the references to their children.
func (e *editor) variables(reference int) (text string, children map[string]int) {
	e.t.Helper()
	var all []string
	children = map[string]int{}
	for _, v := range ask[*dap.VariablesResponse](e, "variables", dap.VariablesArguments{VariablesReference: reference}).Body.Variables {
		all = append(all, strings.TrimSuffix(v.Name+"="+v.Value, "="))
		children[v.Name] = v.VariablesReference
	}
	return strings.Join(all, "; "), children
}

func (e *editor) wantVariables(reference int, want string) (children map[string]int) {
	e.t.Helper()
	text, children := e.variables(reference)
	e.want("variables", text, want)
	return children
}

// evaluate returns the result, or "error: " and why there is none.
func (e *editor) evaluate(expression string) string {
	e.t.Helper()
	response := send(e, "evaluate", dap.EvaluateArguments{Expression: expression, FrameId: e.top().Id})
	if result, ok := response.(*dap.EvaluateResponse); ok {
		return result.Body.Result
	}
	return "error: " + response.GetResponse().Message
}

func (e *editor) wantValue(expression, want string) {
	e.t.Helper()
	e.want(expression, e.evaluate(expression), want)
}

// wantValuesOf takes a file whose lines have an expression, an arrow and a result.
func (e *editor) wantValuesOf(path string) {
	e.t.Helper()
	for line := range strings.Lines(readText(e.t, path)) {
		expression, want, _ := strings.Cut(line, "→")
		e.wantValue(strings.TrimSpace(expression), strings.TrimSpace(want))
	}
}

func (e *editor) want(what, got, want string) {
	e.t.Helper()
	if got != want {
		e.t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}
