// Package program starts CoreLib, runs a program's entry point (start.go), and ends the runtime (exit.go).
package program

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/eventsource"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/threading"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Program is the one that a runtime runs.
type Program struct {
	// ExitCode is Environment.ExitCode.
	ExitCode atomic.Int32
	// RunNativeExitHandlers must be set before a thread starts.
	RunNativeExitHandlers func(*vm.Thread)

	loader    *loader.Loader
	threads   *threading.Threads
	sources   *eventsource.Sources
	isExiting atomic.Bool
}

// New returns a program that has not started.
func New(assemblies *loader.Loader, threads *threading.Threads, sources *eventsource.Sources) *Program {
	return &Program{loader: assemblies, threads: threads, sources: sources}
}

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	program *Program
}

func (p *Program) on(t *vm.Thread) call { return call{t, &t.Objects, p} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{exitFunctions}}

// Functions returns those that CoreLib calls.
func (p *Program) Functions() binding.Set { return functions.With(p.on) }
