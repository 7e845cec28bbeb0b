package qcall

import (
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// Message returns one of CoreLib's own texts.
func Message(t *vm.Thread, message contract.Message) string {
	key := t.Objects.NewString(message.Key())
	return vm.Object(t.CallCore(contract.SRGetResourceString, key.Word())).Text()
}

// Fail returns a failure with such a text.
func Fail(t *vm.Thread, class contract.Type, message contract.Message) *vm.Failure {
	return &vm.Failure{Class: class, Message: Message(t, message)}
}

// FailArgument returns an ArgumentException that names a parameter, with one of CoreLib's own messages.
func FailArgument(t *vm.Thread, param string, message contract.Message) *vm.Exception {
	exception := t.Exceptions.For(Fail(t, contract.ArgumentException, message))
	// With no memory for it, the exception is another.
	if t.Handles.TypeOf(exception.Object).Is(contract.ArgumentException) {
		t.Objects.Set(exception.Object, contract.ArgumentExceptionParamName, t.Objects.NewString(param))
	}
	return exception
}
