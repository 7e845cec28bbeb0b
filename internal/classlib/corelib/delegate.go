package corelib

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// bindingFlags is DelegateBindingFlags.
type bindingFlags int32

const (
	staticOnly   bindingFlags = 0x01
	instanceOnly bindingFlags = 0x02
	openOnly     bindingFlags = 0x04
	closedOnly   bindingFlags = 0x08
	neverNull    bindingFlags = 0x10
	ignoreCase   bindingFlags = 0x20
	relaxed      bindingFlags = 0x40
)

func delegateFunctions() table {
	return table{
		"Delegate::GetInvokeMethod": binding.Func1(func(c call, t vm.TypeHandle) vm.MethodHandle {
			return c.Thread.Handles.MethodHandleOf(calltarget.InvokeMethod(c.Thread.Handles.TypeFor(t)))
		}),
		"Delegate::GetMulticastInvoke": binding.Func1(func(c call, t vm.TypeHandle) mem.Addr {
			return c.Thread.Runtime.Engine.FunctionPointer(calltarget.Thunk{Kind: calltarget.Multicast, Method: calltarget.InvokeMethod(c.Thread.Handles.TypeFor(t))})
		}),
		"Delegate_FindMethodHandle": binding.Proc2(func(c call, delegate, result slot) {
			m := c.methodOfDelegate(c.get(delegate))
			if c.isStub(m) {
				m = calltarget.InvokeMethod(c.Thread.Handles.TypeOf(c.get(delegate)))
			}
			c.set(result, c.Thread.Objects.MethodObject(m))
		}),
		"Delegate_InternalEqualMethodHandles": binding.Func2(func(c call, a, b slot) flag {
			return flagOf(c.methodOfDelegate(c.get(a)) == c.methodOfDelegate(c.get(b)))
		}),
		"Delegate_BindToMethodInfo": binding.Func5(func(c call, delegate, first slot, m vm.MethodHandle, _ typeRef, flags bindingFlags) flag {
			return flagOf(c.bind(c.get(delegate), c.get(first), c.Thread.Handles.MethodFor(m), flags))
		}),
		"Delegate_BindToMethodName": binding.Func5(call.bindByName),
	}
}

func (c call) methodOfDelegate(delegate vm.Object) *types.Method {
	pointer := delegate.At(abi.DelegateMethodPtrAux).Word()
	if pointer == 0 {
		pointer = delegate.At(abi.DelegateMethodPtr).Word()
	}
	if m := c.Thread.Runtime.MethodAt(pointer); m != nil {
		return m
	}
	return calltarget.InvokeMethod(c.Thread.Handles.TypeOf(delegate))
}

func (c call) bindByName(delegate, first slot, t typeRef, name utf8Text, flags bindingFlags) flag {
	wanted := name.String()
	for class := c.typeOf(t); class != nil; class = class.Base() {
		for _, m := range class.Methods() {
			isNamed := m.Name() == wanted || flags&ignoreCase != 0 && strings.EqualFold(m.Name(), wanted)
			if isNamed && !m.IsGeneric() && c.bind(c.get(delegate), c.get(first), m, flags) {
				return 1
			}
		}
	}
	return 0
}

// bind points a delegate at a method, if the two fit.
func (c call) bind(delegate, first vm.Object, m *types.Method, flags bindingFlags) bool {
	if m.IsGenericDefinition() {
		panic(c.failure(contract.ArgumentException, contract.MsgArgDlgtTargMeth))
	}
	invoke := calltarget.InvokeMethod(c.Thread.Handles.TypeOf(delegate)).Signature()
	params := m.AllParams()
	isClosed, isRelaxed := len(params) == len(invoke.Params)+1, flags&relaxed != 0
	switch {
	case flags&staticOnly != 0 && !m.IsStatic(), flags&instanceOnly != 0 && m.IsStatic():
		return false
	case isClosed && (flags&openOnly != 0 || flags&neverNull != 0 && first == 0 || !c.closes(first, m)):
		return false
	case isClosed:
		params = params[1:]
	case flags&closedOnly != 0 || first != 0:
		return false
	}
	fits := func(from, to *types.Type) bool { return passesAs(from, to, isRelaxed) }
	if !slices.EqualFunc(invoke.Params, params, fits) || !fits(m.Signature().Return, invoke.Return) {
		return false
	}
	c.activate(m.Owner())
	switch {
	case m.IsOpen():
		panic(notInstantiated())
	case !isClosed && m.IsVirtual() && m.IsGeneric() && !m.Owner().IsValueType():
		// .NET has no way to dispatch such a call, and programs test for that.
		panic(vm.Fail(contract.NotSupportedException))
	case isClosed && first != 0 && !m.IsStatic():
		m, _ = vm.Dispatch(c.Thread, first, m)
		fallthrough
	case isClosed:
		vm.CloseDelegate(c.Thread, delegate, first, calltarget.Boxed(m))
	case m.IsVirtual() && !m.Owner().IsValueType():
		// Also a sealed override is dispatched, and so refuses null.
		vm.OpenDelegate(c.Thread, delegate, c.Thread.Runtime.Engine.FunctionPointer(calltarget.Thunk{Kind: calltarget.Virtual, Method: m}))
	default:
		vm.OpenDelegate(c.Thread, delegate, c.Thread.Runtime.Engine.FunctionPointer(m))
	}
	return true
}

func (c call) closes(first vm.Object, m *types.Method) bool {
	wanted := m.Owner()
	if m.IsStatic() {
		wanted = m.Signature().Params[0]
	}
	// No box holds a Nullable.
	if wanted.IsNullable() || m.IsStatic() && !wanted.IsReference() {
		return false
	}
	return first == 0 || c.Thread.Handles.TypeOf(first).CastsTo(wanted)
}

// passesAs reports whether a value of one type can stand for one of another with no conversion.
func passesAs(from, to *types.Type, isRelaxed bool) bool {
	if from == to || !isRelaxed {
		return from == to
	}
	areAlike := from.IsReference() && to.IsReference() || from.Kind() == types.Pointer && to.Kind() == types.Pointer
	return areAlike && from.CastsTo(to) || from.Underlying() == to.Underlying()
}
