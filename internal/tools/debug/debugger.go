// Package debug is the debugger's part inside the program's process. It serves the Debug Adapter Protocol on a connection.
//
// The user's methods are compiled so that they test a flag at each of their stops (stops.go). Every flag starts out asking for the
// debugger, which clears it if nothing waits for that stop, and arms all again whenever that may have changed. So no code is patched,
// and code that is compiled later needs no care. hooks.go answers the engine, breakpoints.go and steps.go decide whether to stop, and
// halt.go holds the threads. stack.go, variables.go and awaiters.go read them, with package eval, under the time limit of watch.go.
// The files named session translate to and from the protocol.
//
// Package adapter stands between an editor and such a connection, and package terminal is a client for a terminal.
package debug

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Debugger is that of one runtime. It outlasts its sessions, of which it has one at a time.
type Debugger struct {
	rt      *vm.Runtime
	engine  *engine.Engine
	symbols symbols
	lambdas eval.Lambdas
	// install changes how the runtime compiles, the first time.
	install func() error
	// replaced has the Go functions that stand for the methods of System.Diagnostics.Debugger. It does not change once it is installed.
	replaced map[*types.Method]vm.Native

	// mu guards the rest, and all that they lead to. Nothing that can run managed code or wait for a collection holds it.
	mu sync.Mutex
	// client is nil between sessions.
	client      client
	options     options
	breakpoints breakpoints
	// passed lists the flags that let code pass.
	passed []mem.Addr
	// halt is nil while the program runs, and step unless it runs for a step.
	halt    *halt
	step    *step
	watches map[*vm.Thread]*watch
	// fatal is the hash code of the exception that has left an async Main, or zero. The entry point will throw it once more.
	fatal int32
}

// A client is told what happens. Its methods are called without the lock, on any goroutine.
type client interface {
	stopped(cause cause)
	printed(text string)
	bound(b binding)
}

// options are what a session has asked for.
type options struct {
	// justMyCode hides the class library's frames, and passes over what is marked as not the user's.
	justMyCode   bool
	stopsAtEntry bool
	exceptions   exceptionFilter
	patience     time.Duration
}

// New returns a debugger, which does nothing to the runtime until its first session.
func New(h *host.Host) *Debugger {
	d := &Debugger{rt: h.Runtime, engine: h.Engine, watches: map[*vm.Thread]*watch{}}
	d.symbols.host = h
	d.symbols.onLoad = d.rebind
	d.install = sync.OnceValue(func() error {
		if err := d.engine.CanDebug(); err != nil {
			return fmt.Errorf("the program cannot be debugged: %w", err)
		}
		if err := d.rt.Inspect(d.replaceMethods); err != nil {
			return err
		}
		return d.engine.SetDebugger(hooks{d})
	})
	return d
}

// Prepare has the user's code compiled for debugging from now on, so that a later session sees all of its calls.
func (d *Debugger) Prepare() error { return d.install() }

var errTaken = errors.New("another debugger is attached")

// attach begins a session.
func (d *Debugger) attach(c client, o options) error {
	if err := d.install(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.client != nil {
		return errTaken
	}
	d.client, d.options = c, o
	d.rearm()
	return nil
}

// detach ends a session, and lets the program run on.
func (d *Debugger) detach() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.client = nil
	d.options = options{patience: d.options.patience}
	d.breakpoints = breakpoints{}
	d.release(nil)
}

// currentClient returns nil between sessions.
func (d *Debugger) currentClient() client {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.client
}

func (d *Debugger) currentOptions() options {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.options
}

// print sends text to the client, if there is one.
func (d *Debugger) print(t *vm.Thread, text string) {
	if c := d.currentClient(); c != nil {
		t.Block(func() { c.printed(text) })
	}
}

// rearm makes all stops ask again. It needs the lock.
func (d *Debugger) rearm() {
	for _, flag := range d.passed {
		mem.Store[byte](flag, 0)
	}
	d.passed = d.passed[:0]
}

// pass lets code go by a stop, until the next rearm. It needs the lock.
func (d *Debugger) pass(flag mem.Addr) {
	mem.Store[byte](flag, 1)
	d.passed = append(d.passed, flag)
}

// replaceMethods gives System.Diagnostics.Debugger its meaning. Code that was compiled with no debugger has folded it away.
func (d *Debugger) replaceMethods(*vm.Standstill) error {
	isAttached := func(_ *vm.Thread, frame mem.Addr) { mem.Store(frame, d.currentClient() != nil) }
	natives := map[contract.Method]vm.Native{
		contract.DebuggerGetIsAttached: isAttached,
		contract.DebuggerIsLogging:     isAttached,
		contract.DebuggerBreak: func(t *vm.Thread, _ mem.Addr) {
			d.stopUnlessEvaluating(t, cause{reason: "pause", description: "Debugger.Break"})
		},
		contract.DebuggerLog: func(t *vm.Thread, frame mem.Addr) {
			const messageIndex = 2
			d.print(t, t.Objects.Load(frame.Add(mem.WordOffset(messageIndex))).Text())
		},
		// It warns that an evaluation may hang. Ours have a time limit.
		contract.DebuggerNotifyOfCrossThreadDependency: func(*vm.Thread, mem.Addr) {},
	}
	d.replaced = map[*types.Method]vm.Native{}
	for id, native := range natives {
		m := d.rt.Types.CoreMethod(id)
		d.replaced[m] = native
		d.rt.Natives.Set(m, native)
	}
	return nil
}

// StopAtFinding holds a thread at a finding of the checker.
func (d *Debugger) StopAtFinding(t *vm.Thread, kind, message, cure string) {
	fault := &fault{name: kind, message: message, details: cure, mode: "unhandled"}
	d.stop(t, cause{reason: "exception", description: "vitro check: " + kind, fault: fault})
}
