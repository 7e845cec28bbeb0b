// Package eventpipe delivers the runtime's own events to an EventListener.
//
// A listener hears a managed source directly. The runtime's events reach it through a session of EventPipe: a queue, from which a
// managed task takes them. No other process can start a session, so no other provider is ever part of one. sessions.go has the
// queue, and events.go the events.
package eventpipe

import (
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Pipe holds one runtime's sessions. The zero value is ready.
type Pipe struct {
	process  *platform.Process
	sessions platform.Handles[*traceSession]

	mu sync.Mutex
	// current is the session that gets new events, or nil. The class library signals each before it starts the next.
	current *traceSession
}

// New returns a pipe with no sessions.
func New(process *platform.Process) *Pipe { return &Pipe{process: process} }

// A call is what each function is given.
type call struct {
	thread *vm.Thread
	pipe   *Pipe
}

func (p *Pipe) on(t *vm.Thread) call { return call{t, p} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{eventPipeFunctions, runtimeEventFunctions}}

// Functions returns those that CoreLib calls.
func (p *Pipe) Functions() binding.Set { return functions.With(p.on) }
