//go:build linux

package bridge

import (
	"context"
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Run calls the entry point, and waits for the foreground threads.
func (a *Assembly) Run(ctx context.Context, args []string) (status int, err error) {
	err = a.rt.do(ctx, func(s *session) {
		s.enter(a.scope)
		main, err := host.EntryPoint(a.assembly)
		if err != nil {
			refuse(fmt.Errorf("%s: %w", a.name, err))
		}
		a.rt.host.Core.Program.ExitCode.Store(0)
		result := s.callMain(main, args)
		s.thread.Runtime.Threads.AwaitForeground(s.thread)
		if main.Signature().Return.Kind() == types.Void {
			result = a.rt.host.Core.Program.ExitCode.Load()
		}
		status = int(result)
	})
	return status, err
}

// callMain awaits the task of an async Main itself, so that a context can end the wait.
func (s *session) callMain(main *types.Method, args []string) int32 {
	var async *types.Method
	s.thread.Loading(func() {
		main.Signature()
		async = asyncMainOf(main)
	})
	array := s.rt.host.Core.Program.SetCommandLine(s.thread, main.Assembly(), args)
	if async == nil {
		return int32(s.thread.Call(main, array.Word()))
	}
	task := s.thread.Stack.Scratch(mem.WordSize)
	task.StoreWord(s.thread.Call(async, array.Word()))
	return mem.Load[int32](s.await(async.Signature().Return, task))
}

// asyncMainOf returns the method that an entry point calls, if that is the one which C# writes to block on a task. Otherwise it is nil.
func asyncMainOf(entry *types.Method) *types.Method {
	if entry.Name() != "<Main>" || !entry.HasBody() {
		return nil
	}
	// The call comes after the loading of the arguments, if there are any, which takes one byte.
	call, err := il.Decode(entry.IL().Code, len(entry.Signature().Params))
	if err != nil || call.Op != il.Call {
		return nil
	}
	m, ok := entry.Body().Scope.Member(call.Token()).(*types.Method)
	if !ok || !m.IsStatic() || m.Signature().Return.IsValueType() || Awaited(m.Signature().Return) == nil {
		return nil
	}
	return m
}
