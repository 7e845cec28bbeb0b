// Package exceptions has the messages and the state that Exception and its kin ask the runtime for.
package exceptions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/hresult"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	handles *vm.Handles
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{exceptionFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles} })
}

func exceptionFunctions() table {
	return table{
		"Exception::GetExceptionCount":               binding.Func0(func(c call) uint32 { return c.thread.Runtime.ThrowCount() }),
		"Exception::IsImmutableAgileException":       binding.Func1(func(call, vm.Object) bool { return false }),
		"Exception::PrepareForForeignExceptionRaise": binding.Proc0(func(c call) { c.thread.Exceptions.IsForeignThrow = true }),
		"ExceptionNative_GetMessageFromNativeResources": binding.Proc2(func(c call, kind int32, result qcall.Slot) {
			result.SetText(c.objects, [...]string{1: "Thread was being aborted.", 2: "Thread was interrupted from a waiting state.",
				3: "Insufficient memory to continue the execution of the program."}[kind])
		}),
		"GetTypeLoadExceptionMessage": binding.Proc2(func(c call, _ int32, format qcall.Slot) {
			format.SetText(c.objects, "Could not load type '{0}' from assembly '{1}'.")
		}),
		"GetFileLoadExceptionMessage": binding.Proc2(func(c call, _ int32, format qcall.Slot) {
			format.SetText(c.objects, "Could not load file or assembly '{0}'. {1}")
		}),
		"FileLoadException_GetMessageForHR": binding.Proc2(func(c call, status types.HResult, result qcall.Slot) {
			result.SetText(c.objects, hresult.Describe(status))
		}),

		"ExceptionNative_ThrowClassAccessException": binding.Proc2(func(c call, user vm.MethodHandle, t vm.TypeHandle) {
			panic(accessFailure(contract.TypeAccessException, c.handles.MethodFor(user), "type", c.handles.TypeFor(t).String()))
		}),
		"ExceptionNative_ThrowMethodAccessException": binding.Proc2(func(c call, user, m vm.MethodHandle) {
			panic(accessFailure(contract.MethodAccessException, c.handles.MethodFor(user), "method", c.handles.MethodFor(m).Describe()))
		}),
		"ExceptionNative_ThrowFieldAccessException": binding.Proc2(func(c call, user vm.MethodHandle, handle vm.FieldHandle) {
			f := c.handles.FieldFor(handle)
			panic(accessFailure(contract.FieldAccessException, c.handles.MethodFor(user), "field", f.Owner().String()+"."+f.Name()))
		}),
		"MarshalNative_GetExceptionForHR": binding.Proc3(call.exceptionForStatus),
		"Marshal::GetExceptionCode":       binding.Func0(func(c call) vm.ExceptionCode { return c.thread.Exceptions.HandledCode() }),
		"Marshal::GetExceptionPointers": binding.Func0(func(c call) mem.Addr {
			if c.thread.Exceptions.HandledCode() != 0 {
				panic(vm.Unsupported("Marshal.GetExceptionPointers while an exception is being handled"))
			}
			return 0
		}),
	}
}

func accessFailure(class contract.Type, user *types.Method, kind, name string) *vm.Failure {
	return vm.Failf(class, "Attempt by method '%s' to access %s '%s' failed.", user.Describe(), kind, name)
}

// exceptionForStatus has no use for an IErrorInfo, which only COM has.
func (c call) exceptionForStatus(status types.HResult, _ mem.Addr, result qcall.Slot) {
	exception := c.thread.Exceptions.For(vm.Fail(hresult.Class(status))).Object
	own := mem.Ptr[types.HResult](c.objects.Field(exception, contract.ExceptionHResult))
	text := hresult.Describe(status)
	if strings.HasSuffix(text, "\n") {
		text += fmt.Sprintf(" (0x%08X)", uint32(status))
	}
	// A class's own status has the class's own message, but for those of files.
	ofFiles := []types.HResult{hresult.FileNotFound, hresult.PathNotFound, hresult.AccessDenied, hresult.BadFormat, hresult.FileLoad}
	if own.Get() != status || slices.Contains(ofFiles, status) {
		c.objects.Set(exception, contract.ExceptionMessage, c.objects.NewString(text))
	}
	own.Set(status)
	result.Set(c.objects, exception)
}
