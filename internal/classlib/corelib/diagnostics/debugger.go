package diagnostics

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
)

func debuggerFunctions() table {
	return table{
		// No debugger can attach, no trace is recorded, and no code is edited while it runs.
		"DebugDebugger_IsLoggingHelper": binding.Constant[call, qcall.Bool](0),
		// As on .NET, which has no debugger to start on Linux.
		"DebugDebugger_Launch":                  binding.Constant[call, qcall.Bool](1),
		"DebugDebugger_Break":                   binding.Proc0(func(call) {}),
		"DebugDebugger_Log":                     binding.Proc3(func(call, int32, qcall.UTF16, qcall.UTF16) {}),
		"AssemblyLoadContext::IsTracingEnabled": binding.Constant[call](false),
		"AssemblyNative_IsApplyUpdateSupported": binding.Constant[call, qcall.Bool](0),
		// These two only hint at what to compile early.
		"MultiCoreJIT_InternalSetProfileRoot": binding.Proc1(func(call, qcall.UTF16) {}),
		"MultiCoreJIT_InternalStartProfile":   binding.Proc2(func(call, qcall.UTF16, mem.Addr) {}),
	}
}
