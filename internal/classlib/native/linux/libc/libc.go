// Package libc stands for the C library and its mathematics, where a runtime cannot or may not load the system's. It follows
// the interface of GNU's: its structures, its constants and its "C" locale. Package dl says when it is used.
//
// A function reads its arguments by their place among the integers, or among the floats, as C's convention has them. So it
// serves however a program declares it, and may take any number.
//
// Each subject has a file and a table of functions. One that has state is a type whose fields say what it needs, and the [Library]
// wires those together. A function gets its arguments from a call. Descriptors, mappings, children and signals belong to package
// system, so that the class library sees the same ones. loader.go stands for the dynamic linker.
package libc

import (
	"maps"
	"sync"

	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Library is one runtime's instance.
type Library struct {
	// Globalization finds a function of System.Globalization.Native.
	Globalization func(entry string) platform.Export
	// RunExitHandlers runs those that native libraries have registered.
	RunExitHandlers func(*vm.Thread)

	process    *platform.Process
	system     *system.Library
	marshaller *interop.Marshaller
	// environment is apart from the class library's, which .NET copies from it at the start.
	environment *platform.Environment
	stdio       *stdio
	static      staticMemory
	// functions makes the table when it is first needed.
	functions func() table
}

// New returns the library of a runtime that has not started.
func New(process *platform.Process, shared *system.Library, marshaller *interop.Marshaller) *Library {
	l := &Library{
		process:     process,
		system:      shared,
		marshaller:  marshaller,
		environment: process.Environment.Clone(),
		stdio:       &stdio{streams: shared.Streams},
	}
	l.functions = sync.OnceValue(l.joinTables)
	return l
}

// A function returns the bits of its result.
type function func(call) int

type table map[string]function

func (l *Library) joinTables() table {
	ending := &ending{stdio: l.stdio, runHandlers: l.RunExitHandlers}
	threads := &threads{children: l.system.Children}
	children := &children{environment: l.environment, stdio: l.stdio}
	signals := &signalActions{delivery: l.system.Signals, children: l.system.Children, marshaller: l.marshaller, ending: ending}
	log := &log{stdio: l.stdio}
	locale := &locale{environment: l.environment}
	all := table{}
	for _, part := range []table{
		processFunctions(ending), identityFunctions(), threads.functions(), children.functions(), signals.functions(), l.loaderFunctions(),
		machineFunctions(), environmentFunctions(l.environment), locale.functions(), userFunctions(), log.functions(),
		fileFunctions(l.system.Streams), pathFunctions(), unconfinedPathFunctions(), volumeFunctions(),
		new(directories).functions(), terminalFunctions(), socketFunctions(),
		l.stdio.functions(), l.stdio.transferFunctions(), printFunctions(l.stdio), scanFunctions(),
		clockFunctions(), calendarFunctions(l.environment),
		memoryFunctions(l.system.Mappings), stringFunctions(), characterFunctions(), sortFunctions(l.marshaller),
		numberFunctions(ending), new(generators).functions(), floatFunctions(),
	} {
		maps.Copy(all, part)
	}
	return all
}

func (l *Library) callOn(t *vm.Thread, args interop.Arguments) call {
	return call{thread: t, process: l.process, descriptors: l.system.Descriptors, static: &l.static, args: args}
}

// Environment returns the variables that the library has, as NAME=VALUE.
func (l *Library) Environment() []string { return l.environment.All() }

// Flush writes what the streams of a program that has ended still hold.
func (l *Library) Flush() { l.stdio.flushAtEnd() }
