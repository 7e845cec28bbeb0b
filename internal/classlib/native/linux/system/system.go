// Package system stands for libSystem.Native: files, the terminal, signals, processes and sockets.
//
// Its flags and error numbers are the class library's own, and not Linux's. Programs import it too, so it refuses the arguments that
// .NET's does, and hands addresses to the system as they are, which answers a bad one with EFAULT.
//
// Each subject has a file and a table of functions. One that has state, or needs another's, is a type whose fields say so, and
// [New] wires those together. The exported ones are shared with the C library, which must see the same descriptors, mappings,
// children and signals. Their methods that return a number give -1 and set errno if they fail.
package system

import (
	"errors"
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	Descriptors *Descriptors
	Streams     *Streams
	Mappings    *Mappings
	Children    *Children
	Signals     *Signals
	// MainProgram returns the handle that stands for all native libraries. It must be set before a thread starts.
	MainProgram func(*vm.Thread) platform.Handle

	process  *platform.Process
	terminal *terminal
	dialer   *dialer
	// functions makes the table when it is first needed.
	functions func() table
}

type (
	call  = platform.Call
	table = binding.Table[call]
)

// New returns the library of one runtime.
func New(process *platform.Process) *Library {
	descriptors := &Descriptors{process: process}
	l := &Library{
		Descriptors: descriptors,
		Streams:     &Streams{descriptors: descriptors},
		Mappings:    &Mappings{descriptors: descriptors},
		Children:    newChildren(descriptors),
		process:     process,
		dialer:      newDialer(descriptors),
	}
	l.Signals = &Signals{children: l.Children}
	l.terminal = &terminal{descriptors: descriptors, streams: l.Streams, signals: l.Signals}
	l.Signals.onContinue = l.terminal.resume
	l.functions = sync.OnceValue(l.joinTables)
	return l
}

func (l *Library) joinTables() table {
	files := &files{descriptors: l.Descriptors, streams: l.Streams}
	directories := &directories{descriptors: l.Descriptors}
	sockets := &sockets{descriptors: l.Descriptors, dialer: l.dialer, pacer: newPacer(l.process)}
	all := table{}
	for _, part := range []table{
		errorFunctions(l.Descriptors), memoryFunctions(), monitorFunctions(), clockFunctions(),
		processFunctions(l.MainProgram), machineFunctions(), userFunctions(), logFunctions(l.Streams),
		files.functions(), files.pipeFunctions(), pathFunctions(l.Descriptors), directories.functions(),
		watcherFunctions(l.Descriptors), driveFunctions(), l.Mappings.functions(),
		l.terminal.functions(), l.Signals.functions(), l.Children.functions(), schedulingFunctions(l.Children),
		sockets.functions(), sockets.transferFunctions(), sockets.eventFunctions(), sockets.optionFunctions(),
		addressFunctions(), lookupFunctions(&l.dialer.names), interfaceFunctions(), sockets.networkChangeFunctions(),
	} {
		maps.Copy(all, part)
	}
	return all
}

func (l *Library) callOn(t *vm.Thread) call { return call{Thread: t, Process: l.process} }

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := l.functions()[strings.TrimPrefix(entry, "SystemNative_")]
	if !ok {
		return nil
	}
	// CoreLib asks only so that a Lock can tell its owner from other threads, which is not worth binding them for.
	if entry == "SystemNative_TryGetUInt32OSThreadId" && m.Assembly().IsCoreLib() {
		f = binding.Func0(func(c call) uint32 { return c.Thread.Serial })
	}
	return binding.Bind(m, f, l.callOn)
}

// Export returns a function for a program's own import, or nil. It takes a word for each argument, and zero for any left out.
func (l *Library) Export(entry string) platform.Export {
	name, hasPrefix := strings.CutPrefix(entry, "SystemNative_")
	f, ok := l.functions()[name]
	if !ok || !hasPrefix {
		return nil
	}
	return platform.ExportOf(f, l.callOn)
}

// RestoreTerminal puts back the settings that the program found, for good.
func (l *Library) RestoreTerminal() { l.terminal.restore() }

// Disconnect ends the waits of a confined runtime that has ended. It must be repeated while a thread is left.
func (l *Library) Disconnect() {
	l.Descriptors.disconnect()
	l.process.InterruptCalls()
}

// Close ends the files, connections, mappings and child processes of a confined runtime that has no threads left.
func (l *Library) Close() error {
	l.Children.killAll()
	return errors.Join(l.EndConnections(), l.Mappings.releaseAll())
}

// EndConnections is the part of Close that ends the files and connections.
func (l *Library) EndConnections() error {
	defer l.dialer.close()
	return l.Descriptors.closeAll()
}
