package corelib

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func exceptionFunctions() table {
	return table{
		"Exception::GetExceptionCount":               binding.Func0(func(c call) uint32 { return c.Thread.Runtime.ThrowCount() }),
		"Exception::IsImmutableAgileException":       binding.Func1(func(call, vm.Object) bool { return false }),
		"Exception::PrepareForForeignExceptionRaise": binding.Proc0(func(c call) { c.Thread.Exceptions.IsForeignThrow = true }),
		"ExceptionNative_GetMessageFromNativeResources": binding.Proc2(func(c call, kind int32, result slot) {
			c.setText(result, [...]string{1: "Thread was being aborted.", 2: "Thread was interrupted from a waiting state.",
				3: "Insufficient memory to continue the execution of the program."}[kind])
		}),
		"GetTypeLoadExceptionMessage": binding.Proc2(func(c call, _ int32, format slot) {
			c.setText(format, "Could not load type '{0}' from assembly '{1}'.")
		}),
		"GetFileLoadExceptionMessage": binding.Proc2(func(c call, _ int32, format slot) {
			c.setText(format, "Could not load file or assembly '{0}'. {1}")
		}),
		"FileLoadException_GetMessageForHR": binding.Proc2(func(c call, status types.HResult, result slot) {
			c.setText(result, describeStatus(status))
		}),

		"ExceptionNative_ThrowClassAccessException": binding.Proc2(func(c call, user vm.MethodHandle, t vm.TypeHandle) {
			panic(accessFailure(contract.TypeAccessException, c.Thread.Handles.MethodFor(user), "type", c.Thread.Handles.TypeFor(t).String()))
		}),
		"ExceptionNative_ThrowMethodAccessException": binding.Proc2(func(c call, user, m vm.MethodHandle) {
			panic(accessFailure(contract.MethodAccessException, c.Thread.Handles.MethodFor(user), "method", c.Thread.Handles.MethodFor(m).Describe()))
		}),
		"ExceptionNative_ThrowFieldAccessException": binding.Proc2(func(c call, user vm.MethodHandle, handle vm.FieldHandle) {
			f := c.Thread.Handles.FieldFor(handle)
			panic(accessFailure(contract.FieldAccessException, c.Thread.Handles.MethodFor(user), "field", f.Owner().String()+"."+f.Name()))
		}),
	}
}

func accessFailure(class contract.Type, user *types.Method, kind, name string) *vm.Failure {
	return vm.Failf(class, "Attempt by method '%s' to access %s '%s' failed.", user.Describe(), kind, name)
}

// argumentFailure returns an ArgumentException that names a parameter, with one of CoreLib's own messages.
func (c call) argumentFailure(param string, message contract.Message) *vm.Exception {
	exception := c.Thread.Exceptions.For(c.failure(contract.ArgumentException, message))
	// With no memory for it, the exception is another.
	if c.Thread.Handles.TypeOf(exception.Object).Is(contract.ArgumentException) {
		c.Thread.Objects.Set(exception.Object, contract.ArgumentExceptionParamName, c.Thread.Objects.NewString(param))
	}
	return exception
}
