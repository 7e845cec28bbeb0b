package loader

import (
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// AnnounceLoads raises the AssemblyLoad event for the assemblies that it has not been raised for. The type system and the compiler
// cannot run managed code, so the event comes when their work is done.
func (l *Loader) AnnounceLoads(t *vm.Thread) {
	for {
		id, ok := l.announcements.next(t, t.Types.NewestAssembly())
		if !ok {
			return
		}
		if a := t.Types.AssemblyByID(id); a != nil {
			l.on(t).announce(a)
		}
	}
}

// Requested runs a load that the program has asked for. As on .NET, that thread hears of the assembly, and before its call returns.
func (l *Loader) Requested(t *vm.Thread, load func() *types.Assembly) *types.Assembly {
	release := l.announcements.holdBack(t, t.Types.NewestAssembly())
	defer release()
	a := load()
	l.AnnounceLoads(t)
	if a != nil && l.announcements.take(a.ID()) {
		l.on(t).announce(a)
	}
	return a
}

func (c call) announceLoads() { c.loader.AnnounceLoads(c.thread) }

func (c call) announce(a *types.Assembly) {
	if c.thread.Runtime.Statics.CoreCell(contract.AssemblyLoadContextAssemblyLoad).LoadAddr() == 0 {
		return
	}
	// The thread may be between a system call and the reading of its error.
	errno := c.thread.Context.Errno()
	lastError := c.thread.Context.LastPInvokeError
	isForeignThrow := c.thread.Exceptions.IsForeignThrow
	c.thread.Exceptions.IsForeignThrow = false
	// As on .NET, what a handler throws is lost.
	_ = c.thread.Try(func() {
		c.thread.CallCore(contract.AssemblyLoadContextOnAssemblyLoad, c.loader.AssemblyObject(c.thread, a).Word())
	})
	c.thread.Context.SetErrno(errno)
	c.thread.Context.LastPInvokeError = lastError
	c.thread.Exceptions.IsForeignThrow = isForeignThrow
}

// RaiseResolveEvent calls a method of AssemblyLoadContext that asks the program's handlers for an assembly, and returns that or nil.
func (l *Loader) RaiseResolveEvent(t *vm.Thread, raise contract.Method, requester *types.Assembly, name string) *types.Assembly {
	answer := t.CallCore(raise, l.AssemblyObject(t, requester).Word(), t.Objects.NewString(name).Word())
	return AssemblyOf(t, vm.Object(answer))
}
