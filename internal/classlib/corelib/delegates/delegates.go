// Package delegates binds delegates to the methods that reflection names, and finds the method behind a delegate.
package delegates

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/dynamic"
	"github.com/vitro/vitro/internal/classlib/corelib/invocation"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	handles *vm.Handles
	methods *dynamic.Methods
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{delegateFunctions}}

// Functions returns those that CoreLib calls.
func Functions(methods *dynamic.Methods) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, methods} })
}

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
			return c.handles.MethodHandleOf(calltarget.InvokeMethod(c.handles.TypeFor(t)))
		}),
		"Delegate::GetMulticastInvoke": binding.Func1(func(c call, t vm.TypeHandle) mem.Addr {
			invoke := calltarget.InvokeMethod(c.handles.TypeFor(t))
			return c.thread.Runtime.Engine.FunctionPointer(calltarget.Thunk{Kind: calltarget.Multicast, Method: invoke})
		}),
		"Delegate_FindMethodHandle": binding.Proc2(func(c call, delegate, result qcall.Slot) {
			m := c.methodOfDelegate(delegate.Get(c.objects))
			if c.methods.IsStub(c.thread, m) {
				m = calltarget.InvokeMethod(c.handles.TypeOf(delegate.Get(c.objects)))
			}
			result.Set(c.objects, c.objects.MethodObject(m))
		}),
		"Delegate_InternalEqualMethodHandles": binding.Func2(func(c call, a, b qcall.Slot) qcall.Bool {
			return qcall.BoolOf(c.methodOfDelegate(a.Get(c.objects)) == c.methodOfDelegate(b.Get(c.objects)))
		}),
		"Delegate_BindToMethodInfo": binding.Func5(call.bindToMethodInfo),
		"Delegate_BindToMethodName": binding.Func5(call.bindByName),
		"ReflectionInvocation_PrepareDelegate": binding.Proc1(func(c call, delegate qcall.Slot) {
			if m := c.methodOfDelegate(delegate.Get(c.objects)); m.HasBody() || m.IsAbstract() {
				c.thread.Runtime.Engine.Prepare(c.thread, m)
			}
		}),
	}
}

func (c call) bindToMethodInfo(delegate, first qcall.Slot, m vm.MethodHandle, _ qcall.Type, flags bindingFlags) qcall.Bool {
	return qcall.BoolOf(c.bind(delegate.Get(c.objects), first.Get(c.objects), c.handles.MethodFor(m), flags))
}

func (c call) methodOfDelegate(delegate vm.Object) *types.Method {
	pointer := delegate.At(abi.DelegateMethodPtrAux).LoadAddr()
	if pointer == 0 {
		pointer = delegate.At(abi.DelegateMethodPtr).LoadAddr()
	}
	if m := c.thread.Runtime.MethodAt(pointer); m != nil {
		return m
	}
	return calltarget.InvokeMethod(c.handles.TypeOf(delegate))
}

func (c call) bindByName(delegate, first qcall.Slot, t qcall.Type, name qcall.UTF8, flags bindingFlags) qcall.Bool {
	wanted := name.String()
	for class := t.Resolve(c.handles); class != nil; class = class.Base() {
		for _, m := range class.Methods() {
			isNamed := m.Name() == wanted || flags&ignoreCase != 0 && strings.EqualFold(m.Name(), wanted)
			if isNamed && !m.IsGeneric() && c.bind(delegate.Get(c.objects), first.Get(c.objects), m, flags) {
				return 1
			}
		}
	}
	return 0
}

// bind points a delegate at a method, if the two fit.
func (c call) bind(delegate, first vm.Object, m *types.Method, flags bindingFlags) bool {
	if m.IsGenericDefinition() {
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgDlgtTargMeth))
	}
	invoke := calltarget.InvokeMethod(c.handles.TypeOf(delegate)).Signature()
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
	invocation.InitializeModule(c.thread, m.Owner())
	switch {
	case m.IsOpen():
		panic(invocation.NotInstantiated())
	case !isClosed && m.IsVirtual() && m.IsGeneric() && !m.Owner().IsValueType():
		// .NET has no way to dispatch such a call, and programs test for that.
		panic(vm.Fail(contract.NotSupportedException))
	case isClosed && first != 0 && !m.IsStatic():
		m, _ = vm.Dispatch(c.thread, first, m)
		fallthrough
	case isClosed:
		vm.CloseDelegate(c.thread, delegate, first, calltarget.Boxed(m))
	case m.IsVirtual() && !m.Owner().IsValueType():
		// Also a sealed override is dispatched, and so refuses null.
		vm.OpenDelegate(c.thread, delegate, c.thread.Runtime.Engine.FunctionPointer(calltarget.Thunk{Kind: calltarget.Virtual, Method: m}))
	default:
		vm.OpenDelegate(c.thread, delegate, c.thread.Runtime.Engine.FunctionPointer(m))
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
	return first == 0 || c.handles.TypeOf(first).CastsTo(wanted)
}

// passesAs reports whether a value of one type can stand for one of another with no conversion.
func passesAs(from, to *types.Type, isRelaxed bool) bool {
	if from == to || !isRelaxed {
		return from == to
	}
	areAlike := from.IsReference() && to.IsReference() || from.Kind() == types.Pointer && to.Kind() == types.Pointer
	return areAlike && from.CastsTo(to) || from.Underlying() == to.Underlying()
}
