package debug

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// Capabilities returns the answer to the protocol's first request.
func Capabilities() dap.Capabilities {
	return dap.Capabilities{
		SupportsConfigurationDoneRequest:  true,
		SupportsFunctionBreakpoints:       true,
		SupportsConditionalBreakpoints:    true,
		SupportsHitConditionalBreakpoints: true,
		SupportsLogPoints:                 true,
		SupportsEvaluateForHovers:         true,
		SupportsSetVariable:               true,
		SupportsSetExpression:             true,
		SupportsExceptionInfoRequest:      true,
		SupportsDisassembleRequest:        true,
		SupportsSteppingGranularity:       true,
		SupportTerminateDebuggee:          true,
		SupportsTerminateRequest:          true,
		ExceptionBreakpointFilters: []dap.ExceptionBreakpointsFilter{
			{Filter: "all", Label: "Thrown exceptions"},
			{Filter: "user-unhandled", Label: "Exceptions that leave your code", Default: true},
			{Filter: "unhandled", Label: "Unhandled exceptions", Default: true},
		},
	}
}

// Settings are the arguments of a launch or an attach request that concern the program's own process.
type Settings struct {
	StopAtEntry bool `json:"stopAtEntry,omitempty"`
	// JustMyCode is true unless it is given.
	JustMyCode *bool `json:"justMyCode,omitempty"`
	// EvaluationTimeout is in milliseconds.
	EvaluationTimeout int `json:"evaluationTimeout,omitempty"`
}

// A session serves one client. It answers one request at a time.
type session struct {
	d          *Debugger
	out        *Sender
	configured func()
	// firstLine and firstColumn are the numbers that the client counts from. They are set before any event.
	firstLine, firstColumn int

	isAttached, isLaunched, hasLeft bool
	// then, if not nil, is what the current request does once it has been answered.
	then func()
	// seen has what the client has been given numbers for, during this halt.
	seen seen
	// lastStep may be nil.
	lastStep *step
}

// Serve speaks the protocol until the client leaves or the runtime ends, and closes the connection. It calls a function once the client
// has set its breakpoints. If the client says that it has launched the program, its leaving ends the runtime.
func (d *Debugger) Serve(conn io.ReadWriteCloser, configured func()) {
	defer conn.Close() //nolint:errcheck // The client has gone, or will see that.
	defer d.rt.EndOnPanic()
	defer context.AfterFunc(d.rt.Lifetime(), func() { _ = conn.Close() })()
	s := &session{d: d, out: &Sender{To: conn}, configured: sync.OnceFunc(configured), firstLine: 1, firstColumn: 1}
	defer func() { s.leave(s.isLaunched) }()
	in := bufio.NewReader(conn)
	for {
		content, err := dap.ReadBaseMessage(in)
		if err != nil {
			return
		}
		isAlive := d.rt.Use(func() { s.answer(content) })
		if !isAlive || s.hasLeft {
			return
		}
	}
}

func (s *session) leave(endsProgram bool) {
	s.hasLeft = true
	if !s.isAttached {
		return
	}
	s.isAttached = false
	if endsProgram {
		s.d.rt.End(vm.KilledBy(syscall.SIGKILL))
	}
	s.d.detach()
}

func (s *session) answer(content []byte) {
	var head dap.Request
	if json.Unmarshal(content, &head) != nil || head.Type != "request" {
		return
	}
	message, err := dap.DecodeProtocolMessage(content)
	var response dap.ResponseMessage
	if err == nil {
		response, err = s.handle(message, head.Command)
	}
	s.out.Answer(&head, response, err)
	if then := s.then; then != nil {
		s.then = nil
		then()
	}
}

// handle may return nil for a response that has no body.
func (s *session) handle(message dap.Message, command string) (dap.ResponseMessage, error) {
	switch r := message.(type) {
	case *dap.InitializeRequest:
		return s.initialize(r.Arguments), nil
	case *dap.LaunchRequest:
		s.isLaunched = true
		return nil, s.begin(r.Arguments)
	case *dap.AttachRequest:
		return nil, s.begin(r.Arguments)
	case *dap.DisconnectRequest:
		s.then = func() { s.leave(s.isLaunched || r.Arguments != nil && r.Arguments.TerminateDebuggee) }
		return nil, nil
	case *dap.TerminateRequest:
		s.then = func() { s.leave(true) }
		return nil, nil
	}
	if !s.isAttached {
		return nil, fmt.Errorf("%s needs a launch or an attach first", command)
	}
	switch r := message.(type) {
	case *dap.SetBreakpointsRequest:
		return s.setBreakpoints(r.Arguments)
	case *dap.SetFunctionBreakpointsRequest:
		return s.setFunctionBreakpoints(r.Arguments), nil
	case *dap.SetExceptionBreakpointsRequest:
		return nil, s.setExceptionBreakpoints(r.Arguments.Filters)
	case *dap.ConfigurationDoneRequest:
		s.then = s.configured
		return nil, nil
	case *dap.ThreadsRequest:
		return s.threads(), nil
	case *dap.PauseRequest:
		s.then = s.d.pause
		return nil, nil
	}
	return s.handleHalted(message, command)
}

func (s *session) handleHalted(message dap.Message, command string) (dap.ResponseMessage, error) {
	h := s.d.currentHalt()
	if h == nil {
		return nil, fmt.Errorf("%w, and cannot answer %s", errRunning, command)
	}
	switch r := message.(type) {
	case *dap.ContinueRequest:
		s.then = func() { s.resume(nil) }
		return &dap.ContinueResponse{Body: dap.ContinueResponseBody{AllThreadsContinued: true}}, nil
	case *dap.NextRequest:
		return nil, s.step(r.Arguments.ThreadId, stepOver, r.Arguments.Granularity)
	case *dap.StepInRequest:
		return nil, s.step(r.Arguments.ThreadId, stepIn, r.Arguments.Granularity)
	case *dap.StepOutRequest:
		return nil, s.step(r.Arguments.ThreadId, stepOut, r.Arguments.Granularity)
	case *dap.StackTraceRequest:
		return s.stackTrace(r.Arguments)
	case *dap.ScopesRequest:
		return s.scopes(r.Arguments.FrameId)
	case *dap.VariablesRequest:
		return s.variables(r.Arguments)
	case *dap.SetVariableRequest:
		return s.setVariable(r.Arguments)
	case *dap.EvaluateRequest:
		return s.evaluate(r.Arguments)
	case *dap.SetExpressionRequest:
		return s.setExpression(r.Arguments)
	case *dap.ExceptionInfoRequest:
		return s.exceptionInfo(h.cause, r.Arguments.ThreadId)
	case *dap.DisassembleRequest:
		return s.disassemble(r.Arguments)
	}
	return nil, fmt.Errorf("vitro does not support the request %s", command)
}

func (s *session) initialize(args dap.InitializeRequestArguments) dap.ResponseMessage {
	if !args.LinesStartAt1 && !s.isAttached {
		s.firstLine = 0
	}
	if !args.ColumnsStartAt1 && !s.isAttached {
		s.firstColumn = 0
	}
	return &dap.InitializeResponse{Body: Capabilities()}
}

func (s *session) begin(arguments json.RawMessage) error {
	var settings Settings
	if err := json.Unmarshal(arguments, &settings); err != nil {
		return err
	}
	o := options{
		justMyCode:   settings.JustMyCode == nil || *settings.JustMyCode,
		stopsAtEntry: settings.StopAtEntry,
		exceptions:   exceptionFilter{unhandled: true},
		patience:     cmp.Or(time.Duration(max(settings.EvaluationTimeout, 0))*time.Millisecond, usualPatience),
	}
	if err := s.d.attach(s, o); err != nil {
		return err
	}
	s.isAttached = true
	s.then = func() { s.out.Announce("initialized", &dap.InitializedEvent{}) }
	return nil
}

func (s *session) resume(next *step) {
	s.seen = seen{firstID: s.seen.nextID()}
	s.d.resume(next)
}

func (s *session) step(threadID int, kind stepKind, granularity dap.SteppingGranularity) error {
	if granularity == "instruction" {
		return errors.New("vitro does not support stepping by machine instruction; step in the source")
	}
	thread, err := s.snapshot(threadID)
	if err != nil {
		return err
	}
	if thread.thread == nil {
		return errors.New("no managed code is running; set a breakpoint, and continue")
	}
	next, err := s.d.newStep(thread.thread, kind, granularity == "line", s.lastStep)
	if err == nil {
		s.lastStep = next
		s.then = func() { s.resume(next) }
	}
	return err
}

func (s *session) stopped(c cause) {
	body := dap.StoppedEventBody{Reason: c.reason, Description: c.description, AllThreadsStopped: true, HitBreakpointIds: c.breakpoints}
	body.ThreadId = mainThreadID
	if c.thread != nil {
		body.ThreadId = int(c.thread.ID)
	}
	if c.fault != nil {
		body.Text = c.fault.message
	}
	s.out.Announce("stopped", &dap.StoppedEvent{Body: body})
}

func (s *session) printed(text string) { s.out.Print("console", text) }

func (s *session) bound(b binding) {
	s.out.Announce("breakpoint", &dap.BreakpointEvent{Body: dap.BreakpointEventBody{Reason: "changed", Breakpoint: s.describe(b)}})
}
