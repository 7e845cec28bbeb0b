package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// CloseDelegate makes a delegate call a target with an object as its first argument.
func CloseDelegate(t *Thread, delegate, first Object, target calltarget.Target) {
	t.Objects.Store(delegate.At(abi.DelegateTarget), first)
	setDelegatePointer(t, delegate, abi.DelegateMethodPtr, t.Runtime.Engine.FunctionPointer(target))
}

// OpenDelegate makes a delegate pass its arguments on to a function pointer as they are.
func OpenDelegate(t *Thread, delegate Object, pointer mem.Addr) {
	invoke := calltarget.InvokeMethod(t.Handles.TypeOf(delegate))
	CloseDelegate(t, delegate, delegate, calltarget.Thunk{Kind: calltarget.OpenDelegate, Method: invoke})
	setDelegatePointer(t, delegate, abi.DelegateMethodPtrAux, pointer)
}

// setDelegatePointer also keeps the method's context alive, since the collector does not read function pointers.
func setDelegatePointer(t *Thread, delegate Object, offset mem.Offset, pointer mem.Addr) {
	delegate.At(offset).StoreAddr(pointer)
	if m := t.Runtime.MethodAt(pointer); m != nil && m.Context().IsCollectible() {
		t.Objects.Store(delegate.At(abi.DelegateMethodBase), t.Runtime.Statics.KeepAlive(m.Context()))
	}
}

// BindDelegate is the constructor of every delegate type.
func BindDelegate(t *Thread, delegate, first Object, pointer mem.Addr) {
	m := t.Runtime.MethodAt(pointer)
	invoke := calltarget.InvokeMethod(t.Handles.TypeOf(delegate))
	switch {
	case pointer == 0:
		panic(Fail(contract.ArgumentNullException))
	case m == nil || len(m.AllParams()) != len(invoke.AllParams()):
		OpenDelegate(t, delegate, pointer)
	case first == 0 && !m.IsStatic():
		panic(FaultFailure(abi.FaultNullDelegateTarget))
	default:
		CloseDelegate(t, delegate, first, calltarget.Boxed(m))
	}
}
