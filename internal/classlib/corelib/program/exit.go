package program

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

func exitFunctions() table {
	return table{
		"Environment::get_ExitCode": binding.Func0(func(c call) int32 { return c.program.ExitCode.Load() }),
		"Environment::set_ExitCode": binding.Proc1(func(c call, code int32) { c.program.ExitCode.Store(code) }),
		"Environment_Exit": binding.Proc1(func(c call, code int32) {
			c.program.ExitCode.Store(code)
			c.program.Shutdown(c.thread)
		}),
		"Environment_FailFast": binding.Proc4(call.failFast),
	}
}

func (c call) failFast(_ mem.Addr, message qcall.UTF16, exception qcall.Slot, source qcall.UTF16) {
	text := "Process terminated.\n"
	for _, line := range []qcall.UTF16{source, message} {
		if line != 0 {
			text += line.String() + "\n"
		}
	}
	text += c.thread.StackText()
	if exception.Get(c.objects) != 0 {
		text += vm.Describe(c.thread, exception.Get(c.objects)) + "\n"
	}
	c.thread.Runtime.Report(text)
	c.thread.Crash(fmt.Errorf("%w: %s", vm.ErrFailFast, message))
}

// Shutdown raises the ProcessExit event, ends the runtime, and does not return.
func (p *Program) Shutdown(t *vm.Thread) {
	isFirst := p.isExiting.CompareAndSwap(false, true)
	switch {
	case isFirst && p.hasExitWork(t):
		t.Runtime.Finalizer.AfterQueue(t, vm.Uninterruptible, p.raiseProcessExit)
	case !isFirst && !t.IsFinalizer():
		// The handlers get to finish, unless it is one of them that exits. The first caller then ends the runtime.
		t.Waits.Await(nil, vm.Forever, vm.Uninterruptible)
	}
	p.RunNativeExitHandlers(t)
	t.Runtime.Checker.Exit(t)
	t.Exit(vm.Outcome{Status: int(p.ExitCode.Load())})
}

// raiseProcessExit takes the steps of AppContext.OnProcessExit, which would set up the event sources only to dispose of them.
func (p *Program) raiseProcessExit(t *vm.Thread) {
	t.CallAsRoot(t.Types.CoreMethod(contract.AssemblyLoadContextOnProcessExit))
	if p.sources.HasList() {
		t.CallAsRoot(t.Types.CoreMethod(contract.EventListenerDisposeOnShutdown))
	}
	t.CallAsRoot(t.Types.CoreMethod(contract.AppDomainOnProcessExit))
}

// hasExitWork spares most programs the thread and the code that would find nothing to do.
func (p *Program) hasExitWork(t *vm.Thread) bool {
	isSet := func(field contract.Field) bool { return t.Runtime.Statics.CoreCell(field).LoadAddr() != 0 }
	return isSet(contract.AppDomainDomain) || isSet(contract.AssemblyLoadContextAllContexts) || p.sources.HasList()
}
