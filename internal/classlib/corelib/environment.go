package corelib

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func environmentFunctions() table {
	return table{
		"Environment::get_ExitCode":     binding.Func0(func(c call) int32 { return c.ExitCode.Load() }),
		"Environment::set_ExitCode":     binding.Proc1(func(c call, code int32) { c.ExitCode.Store(code) }),
		"Environment_GetProcessorCount": binding.Func0(func(c call) int32 { return int32(c.world.Processors()) }),
		"Environment_Exit": binding.Proc1(func(c call, code int32) {
			c.ExitCode.Store(code)
			c.Shutdown(c.Thread)
		}),
		"Environment_FailFast": binding.Proc4(call.failFast),

		"GetEnvironmentVariableW": binding.Func3(call.getVariable),
		"SetEnvironmentVariableW": binding.Func2(func(c call, name, value utf16Text) flag {
			c.world.SetVariable(name.String(), value.String(), value != 0)
			return 1
		}),
		"GetEnvironmentStringsW": binding.Func0(func(c call) mem.Addr {
			chars := widen(strings.Join(append(c.world.Variables(), "", ""), "\x00"))
			block := c.Thread.Memory.Malloc(2 * len(chars))
			copy(mem.Slice[uint16](block, len(chars)), chars)
			return block
		}),
		"FreeEnvironmentStringsW": binding.Func1(func(c call, block mem.Addr) flag {
			c.Thread.Memory.Free(block)
			return 1
		}),

		"Marshal::GetLastPInvokeError": binding.Func0(func(c call) int32 { return c.Thread.Context.LastPInvokeError }),
		"Marshal::SetLastPInvokeError": binding.Proc1(func(c call, code int32) { c.Thread.Context.LastPInvokeError = code }),

		// No debugger can attach, no trace is recorded, and no code is edited while it runs.
		"DebugDebugger_IsManagedDebuggerAttached": constant[flag](0),
		"DebugDebugger_IsLoggingHelper":           constant[flag](0),
		"DebugDebugger_Launch":                    constant[flag](1), // As on .NET, which has no debugger to start on Linux.
		"DebugDebugger_Break":                     binding.Proc0(func(call) {}),
		"DebugDebugger_Log":                       binding.Proc3(func(call, int32, utf16Text, utf16Text) {}),
		"AssemblyLoadContext::IsTracingEnabled":   constant(false),
		"AssemblyNative_IsApplyUpdateSupported":   constant[flag](0),
		// These two only hint at what to compile early.
		"MultiCoreJIT_InternalSetProfileRoot": binding.Proc1(func(call, utf16Text) {}),
		"MultiCoreJIT_InternalStartProfile":   binding.Proc2(func(call, utf16Text, mem.Addr) {}),
	}
}

func (c call) getVariable(name utf16Text, buffer mem.Ptr[uint16], capacity int32) int32 {
	value, ok := c.world.Variable(name.String())
	if !ok || strings.Contains(name.String(), "=") {
		c.Thread.Context.Errno = errorNoVariable
		return 0
	}
	chars := append(widen(value), 0)
	if len(chars) > int(capacity) {
		return int32(len(chars))
	}
	return int32(copy(buffer.Slice(capacity), chars) - 1)
}

// widen replaces a sequence that is cut short with one character, as .NET does, where Go would replace each of its bytes.
func widen(text string) []uint16 {
	if !utf8.ValidString(text) {
		text, _ = unicode.UTF8.NewDecoder().String(text) // It replaces all that it cannot decode.
	}
	return utf16.Encode([]rune(text))
}

func (c call) failFast(_ mem.Addr, message utf16Text, exception slot, source utf16Text) {
	text := "Process terminated.\n"
	for _, line := range []utf16Text{source, message} {
		if line != 0 {
			text += line.String() + "\n"
		}
	}
	text += c.Thread.StackText()
	if c.get(exception) != 0 {
		text += vm.Describe(c.Thread, c.get(exception)) + "\n"
	}
	c.Thread.Runtime.Report(text)
	c.Thread.Crash(fmt.Errorf("%w: %s", vm.ErrFailFast, message))
}

// Start prepares CoreLib on the main thread. The properties are those of AppContext.
func (l *Library) Start(t *vm.Thread, names, values []string) {
	c := call{t, l}
	c.Thread.Objects.Store(c.Thread.Runtime.Statics.CoreCell(contract.StringEmpty), c.Thread.Objects.NewString(""))
	c.makeCastCache()
	c.Thread.Exceptions.ReserveOutOfMemory()
	c.Thread.CallCore(contract.AppContextSetup, c.charPointers(names), c.charPointers(values), mem.Addr(len(names)))
}

// charPointers returns a C array of UTF-16 strings, which lasts as long as pins do.
func (c call) charPointers(texts []string) mem.Addr {
	array := c.Thread.Stack.Scratch(len(texts) * mem.WordSize)
	for i, text := range texts {
		array.Add(i * mem.WordSize).SetWord(c.chars(text))
	}
	return array
}

func (c call) chars(text string) mem.Addr {
	return c.Thread.Objects.NewStringOf(widen(text)).At(abi.StringCharsOffset)
}

// SetCommandLine tells the library which program runs, and returns the array of its arguments.
func (l *Library) SetCommandLine(t *vm.Thread, entry *types.Assembly, args []string) mem.Addr {
	c := call{t, l}
	l.entry.Store(entry)
	setArgs := c.Thread.Types.CoreMethod(contract.EnvironmentInitializeCommandLineArgs)
	return c.Thread.Call(setArgs, c.chars(entry.Module().Path()), mem.Addr(len(args)), c.charPointers(args))
}

// RunMain runs a program's startup hooks and entry point, waits for its other threads, and ends the runtime.
func (l *Library) RunMain(t *vm.Thread, main *types.Method, args []string, hasHooks bool) {
	c := call{t, l}
	arguments := l.SetCommandLine(t, main.Assembly(), args)
	if hasHooks {
		c.Thread.CallAsRoot(c.Thread.Types.CoreMethod(contract.StartupHookProviderManagedStartup), 0)
	}
	result := c.Thread.CallAsRoot(main, arguments)
	if main.Signature().Return.Kind() != types.Void {
		l.ExitCode.Store(int32(result))
	}
	t.SetBackground(true)
	l.threads.hasMainReturned.Store(true)
	c.Thread.Runtime.Threads.AwaitForeground(c.Thread)
	l.Shutdown(t)
}

// Shutdown raises the ProcessExit event, ends the runtime, and does not return.
func (l *Library) Shutdown(t *vm.Thread) {
	l.mu.Lock()
	isFirst := !l.isExiting
	l.isExiting = true
	l.mu.Unlock()
	switch {
	case isFirst && (call{t, l}).hasExitWork():
		t.Runtime.Finalizer.AfterQueue(t, vm.Uninterruptible, l.raiseProcessExit)
	case !isFirst && !t.IsFinalizer():
		// The handlers get to finish, unless it is one of them that exits. The first caller then ends the runtime.
		t.Waits.Await(nil, vm.Forever, vm.Uninterruptible)
	}
	t.Runtime.Checker.Exit(t)
	t.Exit(vm.Outcome{Status: int(l.ExitCode.Load())})
}

// raiseProcessExit takes the steps of AppContext.OnProcessExit, which would set up the event sources only to dispose of them.
func (l *Library) raiseProcessExit(t *vm.Thread) {
	t.CallAsRoot(t.Types.CoreMethod(contract.AssemblyLoadContextOnProcessExit))
	if l.hasSourceList() {
		t.CallAsRoot(t.Types.CoreMethod(contract.EventListenerDisposeOnShutdown))
	}
	t.CallAsRoot(t.Types.CoreMethod(contract.AppDomainOnProcessExit))
}

// hasExitWork spares most programs the thread and the code that would find nothing to do.
func (c call) hasExitWork() bool {
	isSet := func(field contract.Field) bool { return c.Thread.Runtime.Statics.CoreCell(field).Word() != 0 }
	return isSet(contract.AppDomainDomain) || isSet(contract.AssemblyLoadContextAllContexts) || c.hasSourceList()
}
