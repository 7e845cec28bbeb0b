package program

import (
	"cmp"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/objects"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Start prepares CoreLib on the main thread. The properties are those of AppContext.
func (p *Program) Start(t *vm.Thread, names, values []string) {
	t.Objects.Store(t.Runtime.Statics.CoreCell(contract.StringEmpty), t.Objects.NewString(""))
	objects.MakeCastCache(t)
	t.Exceptions.ReserveOutOfMemory()
	t.CallCore(contract.AppContextSetup, charPointers(t, names).Word(), charPointers(t, values).Word(), mem.Word(len(names)))
}

// SetCommandLine tells the library which program runs, and returns the array of its arguments.
func (p *Program) SetCommandLine(t *vm.Thread, entry *types.Assembly, args []string) mem.Addr {
	p.loader.SetEntry(entry)
	setArgs := t.Types.CoreMethod(contract.EnvironmentInitializeCommandLineArgs)
	path := cmp.Or(p.loader.SingleFile.Path, entry.ShownPath())
	return t.Call(setArgs, qcall.Chars(t, path).Word(), mem.Word(len(args)), charPointers(t, args).Word()).Addr()
}

// RunMain runs a program's startup hooks and entry point, waits for its other threads, and ends the runtime.
func (p *Program) RunMain(t *vm.Thread, main *types.Method, args []string, hasHooks bool) {
	arguments := p.SetCommandLine(t, main.Assembly(), args)
	if hasHooks {
		t.CallAsRoot(t.Types.CoreMethod(contract.StartupHookProviderManagedStartup), 0)
	}
	result := t.CallAsRoot(main, arguments.Word())
	if main.Signature().Return.Kind() != types.Void {
		p.ExitCode.Store(int32(result))
	}
	t.SetBackground(true)
	p.threads.NoteMainReturned()
	t.Runtime.Threads.AwaitForeground(t)
	p.Shutdown(t)
}

// charPointers returns a C array of UTF-16 strings, which lasts as long as pins do.
func charPointers(t *vm.Thread, texts []string) mem.Addr {
	array := t.Stack.Scratch(mem.Words(len(texts)))
	for i, text := range texts {
		array.After(mem.Words(i)).StoreAddr(qcall.Chars(t, text))
	}
	return array
}
