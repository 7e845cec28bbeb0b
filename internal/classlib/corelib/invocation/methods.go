package invocation

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/reflection"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func methodFunctions() table {
	return table{
		"RuntimeMethodHandle_GetFunctionPointer": binding.Func1(func(c call, handle vm.MethodHandle) mem.Addr {
			m := c.handles.MethodFor(handle)
			if m.IsOpen() {
				panic(NotInstantiated())
			}
			InitializeModule(c.thread, m.Owner())
			if calltarget.IsForC(m) {
				return c.thread.Runtime.Engine.PointerForC(m)
			}
			return c.thread.Runtime.Engine.FunctionPointer(m)
		}),
		"ReflectionInvocation_CompileMethod": binding.Proc1(func(c call, m vm.MethodHandle) {
			c.thread.Runtime.Engine.Prepare(c.thread, c.handles.MethodFor(m))
		}),
		"ReflectionInvocation_PrepareMethod": binding.Proc3(call.prepareMethod),
		"RuntimeMethodHandle_InvokeMethod":   binding.Proc5(call.invoke),
	}
}

// NotInstantiated returns the failure for running a method that still has generic parameters.
func NotInstantiated() *vm.Failure {
	return vm.Failf(contract.InvalidOperationException,
		"Could not execute the method because either the method itself or the containing type is not fully instantiated.")
}

func (c call) prepareMethod(handle vm.MethodHandle, handles mem.Ptr[vm.TypeHandle], count int32) {
	m := c.handles.MethodFor(handle)
	args := qcall.Types(c.handles, handles, count)
	own := len(m.Owner().Args())
	isInstantiated := len(args) > 0 && len(args) == own+len(m.Args()) && !slices.ContainsFunc(args, (*types.Type).IsOpen)
	if isInstantiated {
		m = m.On(m.Owner().Instantiate(args[:own]...)).Instantiate(args[own:]...)
	}
	switch {
	case m.IsAbstract():
		panic(vm.Failf(contract.ArgumentException, "Abstract methods cannot be prepared."))
	case m.IsOpen(), len(args) > 0 && !isInstantiated:
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgumentInvalidGenericInstantiation))
	}
	m.Owner().CheckConstraints()
	reflection.VerifyConstraints(m)
	c.thread.Runtime.Engine.Prepare(c.thread, m)
}

// invoke is given the address of each argument's value, and for a byref parameter the byref itself.
func (c call) invoke(target qcall.Slot, args mem.Ptr[mem.Addr], signature qcall.Slot, isConstructor qcall.Bool, result qcall.Slot) {
	m := c.handles.MethodFor(mem.Load[vm.MethodHandle](c.objects.Field(signature.Get(c.objects), contract.SignatureMethod)))
	this := target.Get(c.objects)
	owner := m.Owner()
	params := m.Signature().Params
	addresses := args.Slice(int32(len(params)))
	switch {
	case isConstructor != 0 && owner.IsArray():
		sizes := make([]int32, len(params))
		for i, address := range addresses {
			sizes[i] = mem.Load[int32](address)
		}
		result.Set(c.objects, c.objects.ConstructArray(owner, sizes))
		return
	case isConstructor != 0 && owner == c.types.Core.String:
		m = calltarget.StringMaker(m)
		isConstructor = 0
	case isConstructor != 0:
		this = c.objects.New(owner)
	case !m.IsStatic() && !owner.IsValueType():
		m, _ = vm.Dispatch(c.thread, this, m)
	}
	frame := c.thread.NewFrame(m)
	next := frame
	if !m.IsStatic() {
		frame.StoreAddr(vm.ThisFor(m, this).Addr())
		next += mem.WordSize
		if owner.IsNullable() && isConstructor == 0 {
			frame.StoreAddr(c.thread.Stack.Scratch(owner.Size()))
			c.objects.Unbox(owner, frame.LoadAddr(), this)
		}
	}
	for i, param := range params {
		if param.Kind() == types.ByRef {
			next.StoreAddr(addresses[i])
		} else {
			mem.Copy(next, addresses[i], param.Size())
			c.thread.Runtime.Heap.NoteCopy(next, addresses[i], param.Size())
		}
		next = next.After(calltarget.FrameSlot(param))
	}
	c.thread.CallFrame(m, frame)
	switch {
	case isConstructor == 0:
		result.Set(c.objects, c.boxAnything(m.Signature().Return, frame))
	case owner.IsNullable():
		result.Set(c.objects, c.objects.Box(owner, this.Data()))
	default:
		result.Set(c.objects, this)
	}
}

// boxAnything boxes as reflection does, which has a form for every type.
func (c call) boxAnything(of *types.Type, value mem.Addr) vm.Object {
	switch of.Kind() {
	case types.Void:
		return 0
	case types.ByRef:
		if value.LoadAddr() == 0 {
			panic(qcall.Fail(c.thread, contract.NullReferenceException, contract.MsgNullReferenceInvokeNullRefReturned))
		}
		return c.boxAnything(of.Elem(), value.LoadAddr())
	case types.Pointer:
		box := vm.Object(c.thread.CallCore(contract.PointerBox, value.LoadWord(), c.handles.TypeObject(of).Word()))
		c.thread.Runtime.Heap.NoteCopy(c.objects.Field(box, contract.PointerPtr), value, mem.WordSize)
		return box
	case types.FunctionPointer:
		of = c.types.Core.IntPtr
	}
	box := c.objects.Box(of, value)
	if !of.IsReference() && !of.IsNullable() {
		c.thread.Runtime.Heap.NoteCopy(box.Data(), value, of.Size())
	}
	return box
}
