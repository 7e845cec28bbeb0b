package diagnostics

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func jitInfoFunctions() table {
	figure := func(of func(vm.CompilerWork) int) binding.Function[call] {
		return binding.Func1(func(c call, isOfThread bool) int64 {
			if isOfThread {
				return int64(of(c.thread.CompilerWork))
			}
			return int64(of(c.thread.Runtime.Engine.Work()))
		})
	}
	return table{
		"JitInfo::GetCompiledMethodCount":    figure(func(w vm.CompilerWork) int { return w.Methods }),
		"JitInfo::GetCompiledILBytes":        figure(func(w vm.CompilerWork) int { return w.ILBytes }),
		"JitInfo::GetCompilationTimeInTicks": figure(func(w vm.CompilerWork) int { return int(w.Time / qcall.Tick) }),
	}
}
