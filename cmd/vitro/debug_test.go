package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestDebugLaunchesInItsSurroundings(t *testing.T) {
	dir := t.TempDir()
	env := map[string]string{"GREETING": "héllo"}
	e := launchTour(t, configuration{Args: []string{"surroundings", "--two words"}, Cwd: dir, Env: env, StopAtEntry: true})
	e.runTo("configurationDone", "entry", "entry")
	e.runTo("continue", "pause", "break")
	e.want("log", e.output["console"], "attached True\n")
	e.runToEnd("continue", 3, "--two words|héllo|"+filepath.Base(dir)+"\n")
}

func TestDebugShowsAndSetsVariables(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"values"}, Flags: []string{"--gc-stress=300", "--verify-ir"}})
	e.setBreakpoints(dap.SourceBreakpoint{Line: e.lineOf("values")}, dap.SourceBreakpoint{Line: e.lineOf("lambda")})
	e.runTo("configurationDone", "breakpoint", "values")
	locals := e.localsOf(e.top())
	children := e.wantVariables(locals, `word="seven"; captured=10; number=7; article=pen at 1.5; list=Count = 3; stock=Count = 1; `+
		`grid={int[2, 2]}; many={int[250]}; size={Size { Width = 3, Height = 4 }}; wrapping=Paper | Ribbon; maybe=null; boxed=2.5; `+
		`span=System.Span<Int32>[2]; first=1; add={System.Func<int, int>}`)
	e.wantValue("GC.Collect()", "")
	article := e.wantVariables(children["article"], `Name="pen"; Price=1.5; `+
		`Broken=<threw System.InvalidOperationException: out of stock>; name="pen"; Static members`)
	e.wantVariables(article["Static members"], "Made=2")
	e.wantVariables(children["list"], "[0]=1; [1]=2; [2]=3; Raw View")
	e.wantVariables(children["stock"], `["pen"]=4; Raw View`)
	e.wantVariables(children["grid"], "[0, 0]=1; [0, 1]=2; [1, 0]=3; [1, 1]=4")
	groups := e.wantVariables(children["many"], "[0..99]; [100..199]; [200..249]")
	if last, _ := e.variables(groups["[200..249]"]); !strings.HasSuffix(last, "[248]=248; [249]=249") {
		t.Errorf("the last group has %s", last)
	}
	for _, change := range []dap.SetVariableArguments{
		{VariablesReference: locals, Name: "word", Value: `word.ToUpper() + "!"`},
		{VariablesReference: locals, Name: "captured", Value: "captured * 2"},
		{VariablesReference: children["article"], Name: "Price", Value: "2"},
		{VariablesReference: children["list"], Name: "[1]", Value: "9"},
		{VariablesReference: children["size"], Name: "Width", Value: "8"},
	} {
		ask[*dap.SetVariableResponse](e, "setVariable", change)
	}
	ask[*dap.SetExpressionResponse](e, "setExpression", dap.SetExpressionArguments{FrameId: e.top().Id, Expression: "span[0]", Value: "-1"})
	e.runTo("continue", "breakpoint", "lambda")
	e.want("stack", frameNames(e.frames), "Shop.Tour.Values.lambda, Shop.Tour.Values, Program.Main")
	e.wantVariables(e.localsOf(e.top()), "captured=20; number=7; x=1")
	if send(e, "variables", dap.VariablesArguments{VariablesReference: locals}).GetResponse().Success {
		t.Error("a reference of an earlier stop is accepted")
	}
	e.runToEnd("continue", 0, "28 SEVEN! 2 9 8 -1\n")
}

func TestDebugEvaluatesExpressions(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"values"}})
	e.breakAt("values")
	e.runTo("configurationDone", "breakpoint", "values")
	e.wantValuesOf("testdata/debug/expressions.txt")
}

func TestDebugKnowsWhatOnlyTheSourceSays(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"language"}, Flags: []string{"--gc-stress=300"}})
	e.setBreakpoints(dap.SourceBreakpoint{Line: e.lineOf("language"), Condition: "orders.Exists(o => o.Count > Most)"})
	e.runTo("configurationDone", "breakpoint", "language")
	locals, children := e.variables(e.localsOf(e.top()))
	_, constants, _ := strings.Cut(locals, "price=0; ")
	e.want("constants", constants, "Most=3; Rate=-1.25; Usual=Paper")
	e.wantVariables(children["limits"], "Low=1; High=2")
	e.wantVariables(e.wantVariables(children["orders"], `[0]=("pen", 4); [1]=("ink", 1); Raw View`)["[1]"], `Name="ink"; Count=1`)
	second := dap.VariablesArguments{VariablesReference: children["orders"], Start: 1, Count: 1}
	if got := ask[*dap.VariablesResponse](e, "variables", second).Body.Variables; len(got) != 1 || got[0].EvaluateName != "orders[1]" {
		t.Errorf("the second page is %+v", got)
	}
	_, query := e.variables(children["query"])
	e.wantVariables(query["Results View"], "[0]=4")
	entries := ask[*dap.VariablesResponse](e, "variables", dap.VariablesArguments{VariablesReference: children["stock"]}).Body.Variables
	e.want("path", entries[0].EvaluateName, `stock["pen"]`)
	change := dap.SetVariableArguments{VariablesReference: children["stock"], Name: `["pen"]`, Value: "9"}
	ask[*dap.SetVariableResponse](e, "setVariable", change)
	e.wantValuesOf("testdata/debug/language.txt")
	e.wantValue("(query = query.Select(n => n + Most)).First()", "7")
	e.runTo("stepIn", "step", "priced")
	e.wantValue("query.First()",
		"error: threw System.InvalidOperationException: The debugger's lambdas run only on the thread that has stopped, while it has.")
	e.runToEnd("continue", 0, "9 -1.875 Paper\n")
}

func TestDebugEndsAnEvaluationThatHangs(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"values"}, EvaluationTimeout: 100})
	e.breakAt("values")
	e.runTo("configurationDone", "breakpoint", "values")
	e.wantValue("Locked()", "error: the evaluation was ended after 100ms")
	e.wantValue("list.Any(n => Locked() > 0)", "error: the evaluation was ended after 100ms")
	e.wantValue("Sleep()", "error: the evaluation was ended after 100ms")
	e.wantValue("Enumerable.InfiniteSequence(0L, 0L).Contains(1L)", "error: the evaluation was ended after 100ms")
	e.runToEnd("continue", 0, "18 seven 1.5 2 3 5\n")
}

func TestDebugStepsThroughCallsIteratorsAndLambdas(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"steps"}})
	methods := dap.SetFunctionBreakpointsArguments{Breakpoints: []dap.FunctionBreakpoint{{Name: "Tour.Steps"}}}
	ask[*dap.SetFunctionBreakpointsResponse](e, "setFunctionBreakpoints", methods)
	e.runTo("configurationDone", "breakpoint", "steps")
	const steps = "next:call stepIn:square next:product stepOut:call next:skip stepIn:foreach stepIn:count next:last next:yield " +
		"next:foreach next:body next:foreach next:each stepIn:eachbody next:eachbody stepOut:each next:sum"
	for step := range strings.FieldsSeq(steps) {
		request, mark, _ := strings.Cut(step, ":")
		e.runTo(request, "step", mark)
	}
	e.runToEnd("continue", 0, "13\n")
}

func TestDebugStepsThroughAwait(t *testing.T) {
	t.Parallel()
	// The state machines of the one are classes, and those of the other structs.
	for _, build := range []string{"Debug", "Release"} {
		t.Run(build, func(t *testing.T) {
			source, assembly := debugged(t, "tour", build)
			e := newEditor(t, source)
			e.begin("launch", configuration{Program: assembly, Args: []string{"async"}})
			e.setBreakpoints(dap.SourceBreakpoint{Line: e.lineOf("before"), Condition: "seed == 1"})
			e.runTo("configurationDone", "breakpoint", "before")
			e.want("stack", frameNames(e.frames), "Shop.Tour.Inner, Shop.Tour.Outer, Program.Main")
			e.runTo("next", "step", "gate")
			e.runTo("next", "step", "after")
			e.wantValue("before", "2")
			e.want("stack", frameNames(e.frames[:3]), "Shop.Tour.Inner, [awaited by], Shop.Tour.Outer")
			e.frames = e.frames[2:]
			e.want("line of the await", strconv.Itoa(e.top().Line), strconv.Itoa(e.lineOf("await")))
			e.wantValue("label", `"outer"`)
			e.runTo("stepOut", "step", "result")
			e.runToEnd("continue", 0, "outer 4 202\n")
		})
	}
}

func TestDebugStepsOutToAnAwaitThatComesLater(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"late"}})
	e.breakAt("after")
	e.runTo("configurationDone", "breakpoint", "after")
	e.runTo("stepOut", "step", "taken")
	e.runToEnd("continue", 0, "4\n")
}

func TestDebugStopsOnceWhereAnAsyncMainFails(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"fatal"}})
	e.runTo("configurationDone", "exception", "fatal")
	e.want("first frame", e.frames[0].Name, "Program.Main")
	e.runToEnd("continue", 134, "")
}

func TestDebugTestsCountsAndLogsAtBreakpoints(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"loop"}})
	bound := e.setBreakpoints(
		dap.SourceBreakpoint{Line: e.lineOf("turn"), Condition: "i % 2 == 1", HitCondition: "3"},
		dap.SourceBreakpoint{Line: e.lineOf("squares"), Condition: "i > 7", LogMessage: `{i}: {Square(i)} \{ {"text"} {nothing}`},
		dap.SourceBreakpoint{Line: e.lineOf("product"), Condition: "n +"},
		dap.SourceBreakpoint{Line: e.lineOf("product"), HitCondition: "often"},
		dap.SourceBreakpoint{Line: e.lineOf("count") - 1},
		dap.SourceBreakpoint{Line: 10_000})
	e.want("invalid condition", bound[2].Message, "The condition is invalid: the expression ends too soon.")
	e.want("invalid count", bound[3].Message, `The condition is invalid: "often" is no count of hits, such as 5, >= 5 or % 5.`)
	e.want("line after a signature", strconv.Itoa(bound[4].Line), strconv.Itoa(e.lineOf("count")))
	e.want("line past the end", bound[5].Message, "There is no statement at this line.")
	e.runTo("configurationDone", "breakpoint", "turn")
	e.wantValue("i", "5")
	e.runToEnd("continue", 0, "330\n")
	const rest = " { text <the name nothing does not exist here>\n"
	e.want("log", e.output["console"], "8: 64"+rest+"9: 81"+rest)
}

func TestDebugStopsAtExceptions(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"exceptions"}})
	catch := func(filters ...string) {
		ask[dap.ResponseMessage](e, "setExceptionBreakpoints", dap.SetExceptionBreakpointsArguments{Filters: filters})
	}
	wantException := func(want string) {
		info := ask[*dap.ExceptionInfoResponse](e, "exceptionInfo", dap.ExceptionInfoArguments{ThreadId: e.stop.ThreadId}).Body
		e.want("exception", fmt.Sprint(info.BreakMode, " ", info.ExceptionId), want)
	}
	catch("all")
	e.runTo("configurationDone", "exception", "caught")
	wantException("always System.FormatException")
	catch("user-unhandled")
	e.runTo("continue", "exception", "throw")
	wantException("userUnhandled System.InvalidOperationException")
	e.wantValue("why + $exception.Message", `"in a taskin a task"`)
	catch("unhandled")
	e.resume("continue")
	e.stop = await[*dap.StoppedEvent](e).Body
	wantException("unhandled System.InvalidOperationException")
	e.want("message", e.stop.Text, "for good")
	e.runToEnd("continue", 134, "")
}

func TestDebugPausesAllThreads(t *testing.T) {
	e := launchTour(t, configuration{Args: []string{"spin"}})
	e.resume("configurationDone")
	for e.output["stdout"] == "" {
		e.read()
	}
	ask[dap.ResponseMessage](e, "pause", dap.PauseArguments{ThreadId: 1})
	e.stop = await[*dap.StoppedEvent](e).Body
	threads := ask[*dap.ThreadsResponse](e, "threads", struct{}{}).Body.Threads
	sleeper := threads[slices.IndexFunc(threads, func(each dap.Thread) bool { return each.Name == "Sleeper" })]
	if stack := frameNames(e.stackOf(sleeper.Id)); !strings.HasSuffix(stack, "Shop.Tour.Spin.lambda") {
		t.Errorf("the other thread is in %s", stack)
	}
	e.frames = e.stackOf(1)
	e.want("place", strconv.Itoa(e.top().Line), strconv.Itoa(e.lineOf("spin")))
	e.wantValue("turns", e.evaluate("turns"))
	e.wantValue("IsDone = true", "true")
	e.runToEnd("continue", 0, "spinning\n")
}

func TestDebugBindsInCodeThatIsLoadedLater(t *testing.T) {
	const source = "public static class Plugin {\n public static void Run() {\n System.Console.WriteLine(1);\n }\n}"
	plugin := sdktest.Library(t, "plugin", source)
	e := launchTour(t, configuration{Args: []string{"plugin", plugin}})
	e.source = "plugin.cs"
	if e.setBreakpoints(dap.SourceBreakpoint{Line: 3})[0].Verified {
		t.Error("the breakpoint is bound before its code is loaded")
	}
	e.resume("configurationDone")
	if bound := await[*dap.BreakpointEvent](e).Body.Breakpoint; !bound.Verified || bound.Line != 3 {
		t.Errorf("the breakpoint became %+v", bound)
	}
	e.stop = await[*dap.StoppedEvent](e).Body
	e.want("frame", e.stackOf(e.stop.ThreadId)[0].Name, "Plugin.Run")
	e.runToEnd("continue", 0, "1\n")
}

func TestDebugVerifiesInALibraryWhoseSourceHasMoved(t *testing.T) {
	t.Parallel()
	const file = "testdata/debug/library.cs"
	library := sdktest.LibraryFile(t, file)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Dir(sdktest.Program(t, "client", "Library.Run();", library)))))
	symbols := readText(t, strings.TrimSuffix(library, ".dll")+".pdb")
	must(t, os.WriteFile(filepath.Join(dir, "library.pdb"), []byte(symbols), 0o600))
	moved := filepath.Join(dir, "library.cs")
	must(t, os.WriteFile(moved, []byte(readText(t, file)), 0o600))
	e := newEditor(t, moved)
	e.begin("launch", configuration{Program: filepath.Join(dir, "client.dll")})
	if bound := e.setBreakpoints(dap.SourceBreakpoint{Line: e.lineOf("run")})[0]; !bound.Verified {
		t.Errorf("the breakpoint is %+v", bound)
	}
	e.runTo("configurationDone", "breakpoint", "run")
	e.want("path", e.top().Source.Path, moved)
	e.runToEnd("terminate", 137, "")
}

func TestDebugStopsAtAFindingAndDisassembles(t *testing.T) {
	t.Parallel()
	source, assembly := debugged(t, "overrun", "Debug")
	e := newEditor(t, source)
	e.begin("launch", configuration{Program: assembly, Check: true})
	e.runTo("configurationDone", "exception", "overrun")
	e.want("finding", e.stop.Description, "vitro check: out-of-bounds")
	e.wantValue("i + length + block[3]", "11")
	here := e.top().InstructionPointerReference
	arguments := dap.DisassembleArguments{MemoryReference: here, InstructionOffset: -2000, InstructionCount: 4000}
	listed := ask[*dap.DisassembleResponse](e, "disassemble", arguments).Body.Instructions
	e.want("address", listed[2000].Address, arguments.MemoryReference)
	isStore := func(in dap.DisassembledInstruction) bool {
		return in.Line == e.lineOf("overrun") && strings.Contains(in.Instruction, "stind.i4")
	}
	if len(listed) != arguments.InstructionCount || !slices.ContainsFunc(listed, isStore) {
		t.Errorf("%d instructions, and none for the store", len(listed))
	}
	e.runToEnd("continue", 86, "")
}

func TestDebugAttachesToOptimizedCodeAndDetaches(t *testing.T) {
	t.Parallel()
	source, assembly := debugged(t, "tour", "Debug")
	server := exec.CommandContext(t.Context(), "vitro", "run", assembly, "serve")
	in, err := server.StdinPipe()
	must(t, err)
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	answers := bufio.NewScanner(out)
	e := newEditor(t, source)
	wantAnswer := func(want string) {
		answers.Scan()
		e.want("answer", answers.Text(), want)
	}
	question := func() {
		_, err := io.WriteString(in, "\n")
		must(t, err)
	}
	wantAnswer("9 False")
	e.begin("attach", configuration{ProcessID: server.Process.Pid})
	second := send(newEditor(t, source), "attach", configuration{ProcessID: server.Process.Pid})
	e.want("second attach", second.GetResponse().Message, "another debugger is attached")
	e.breakAt("area")
	question()
	e.runTo("configurationDone", "breakpoint", "area")
	e.wantValue("area += side", "12")
	e.resume("continue")
	answers.Scan()
	e.want("answer", strings.Fields(answers.Text())[0], "12")
	ask[dap.ResponseMessage](e, "disconnect", dap.DisconnectArguments{})
	question()
	wantAnswer("9 False")
	must(t, errors.Join(in.Close(), server.Wait()))
}

func TestDebugSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	e := newEditor(t, "")
	refusal := func(request string, c configuration) string { return send(e, request, c).GetResponse().Message }
	e.want("early request", refusal("threads", configuration{}), "threads needs a launch or an attach first")
	e.want("no program", refusal("launch", configuration{}), `a launch needs "program": a project, its folder, a C# file or an assembly`)
	e.want("no folder", refusal("launch", configuration{Program: "a.dll", Cwd: "missing"}), `"cwd" is no folder: missing`)
	e.want("no process", refusal("attach", configuration{}), `an attach needs "processId", the number of a process`)
	if message := refusal("launch", configuration{Program: "missing.dll"}); !strings.Contains(message, "missing.dll") {
		t.Errorf("a missing program gives %q", message)
	}
}

func TestDebugCanRunWithoutTheDebugger(t *testing.T) {
	t.Parallel()
	source, assembly := debugged(t, "tour", "Debug")
	e := newEditor(t, source)
	c := configuration{Program: assembly, Args: []string{"surroundings", "a"}, Cwd: "testdata", NoDebug: true}
	ask[dap.ResponseMessage](e, "launch", c)
	await[*dap.ExitedEvent](e)
	e.want("output", e.output["stdout"]+e.output["console"], "a||testdata\n")
}

// TestDebugStepsThroughPrograms steps into every line, and looks at the variables before and after some collections.
func TestDebugStepsThroughPrograms(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"dynamic_interfaces", "exception_stack_traces"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := loadProgram(t, "../../testdata/programs/language/"+name+".cs")
			unit := p.Unit()
			unit.SetProperty("Configuration", "Debug")
			e := newEditor(t, "")
			e.begin("launch", configuration{Program: sdktest.Compile(t, unit), StopAtEntry: true, Flags: []string{"--gc-stress=1000"}})
			steps := 0
			for e.resume("configurationDone"); e.awaitStopOrEnd(); e.resume("stepIn") {
				steps++
				if steps%10 == 0 {
					e.frames = e.stackOf(e.stop.ThreadId)
					before, _ := e.variables(e.localsOf(e.top()))
					e.wantValue("GC.Collect()", "")
					e.wantVariables(e.localsOf(e.top()), before)
				}
			}
			if steps < 50 {
				t.Errorf("it took only %d steps", steps)
			}
			e.want("output", e.output["stdout"], readText(t, p.OutputFile()))
		})
	}
}

// awaitStopOrEnd reports whether the program has stopped.
func (e *editor) awaitStopOrEnd() bool {
	for len(e.events) == 0 {
		e.read()
	}
	event, isStop := e.events[0].(*dap.StoppedEvent)
	e.events = e.events[1:]
	if isStop {
		e.stop = event.Body
	}
	return isStop
}

func TestDebugInATerminal(t *testing.T) {
	t.Parallel()
	_, assembly := debugged(t, "tour", "Debug")
	transcript := readText(t, "testdata/debug/session.txt")
	var commands strings.Builder
	for line := range strings.Lines(transcript) {
		if typed, ok := strings.CutPrefix(line, "(vitro) "); ok {
			commands.WriteString(typed)
		}
	}
	command := exec.CommandContext(t.Context(), "vitro", "debug", assembly, "loop")
	command.Dir = "testdata/debug"
	command.Stdin = strings.NewReader(commands.String())
	output, err := command.CombinedOutput()
	// Of the source it keeps only the current line.
	got := regexp.MustCompile(`(?m)^ +\d+:.*\n`).ReplaceAllString(string(output), "")
	if err != nil || got != transcript {
		t.Errorf("%v, with the session:\n%s", err, got)
	}
}
