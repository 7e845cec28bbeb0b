package corelib

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ofMethod binds a question about a method.
func ofMethod[R any](answer func(*types.Method) R) binding.Function[call] {
	return binding.Func1(func(c call, m vm.MethodHandle) R { return answer(c.Thread.Handles.MethodFor(m)) })
}

// methodOfInfo returns the method of an IRuntimeMethodInfo. All kinds keep their handle where the stub does.
func (c call) methodOfInfo(info vm.Object) *types.Method {
	return c.Thread.Handles.MethodFor(mem.Load[vm.MethodHandle](info.At(vm.OffsetOf(c.Thread.Types, contract.RuntimeMethodInfoStubValue))))
}

// related binds the step from one method to another, which is left alone if it is the same.
func related(step func(*types.Method) *types.Method) binding.Function[call] {
	return binding.Proc2(func(c call, handle vm.MethodHandle, result slot) {
		if m := c.Thread.Handles.MethodFor(handle); step(m) != m {
			c.set(result, c.Thread.Objects.MethodObject(step(m)))
		}
	})
}

func methodFunctions() table {
	onType := binding.Func2(func(c call, m vm.MethodHandle, t vm.Object) vm.MethodHandle {
		return c.Thread.Handles.MethodHandleOf(asMemberOf(c.Thread.Handles.MethodFor(m), c.Thread.Handles.Represented(t)))
	})
	return table{
		"RuntimeMethodHandle::GetAttributes":             ofMethod(func(m *types.Method) int32 { return int32(m.Flags()) }),
		"RuntimeMethodHandle::GetMethodDef":              ofMethod((*types.Method).Token),
		"RuntimeMethodHandle::GetGenericParameterCount":  ofMethod(func(m *types.Method) int32 { return int32(len(m.Args())) }),
		"RuntimeMethodHandle::HasMethodInstantiation":    ofMethod((*types.Method).IsGeneric),
		"RuntimeMethodHandle::IsGenericMethodDefinition": ofMethod((*types.Method).IsGenericDefinition),
		"RuntimeMethodHandle::IsDynamicMethod":           ofMethod((*types.Method).IsDynamic),
		"RuntimeMethodHandle::IsConstructor":             ofMethod(func(m *types.Method) bool { return m.IsConstructor() || m.Name() == ".cctor" }),
		"RuntimeMethodHandle_GetIsCollectible":           ofMethod(func(m *types.Method) flag { return flagOf(m.Context().IsCollectible()) }),
		"RuntimeMethodHandle::GetLoaderAllocatorInternal": binding.Func1(func(c call, m vm.MethodHandle) vm.Object {
			return c.Thread.Runtime.Statics.KeepAlive(c.Thread.Handles.MethodFor(m).Context())
		}),
		"RuntimeMethodHandle::GetSlot": ofMethod(func(m *types.Method) int32 {
			if slot := m.Slot(); slot >= 0 {
				return int32(slot)
			}
			return int32(m.Owner().SlotCount() + m.Index())
		}),
		"RuntimeMethodHandle::GetImplAttributes": binding.Func1(func(c call, info vm.Object) int32 { return int32(c.methodOfInfo(info).ImplFlags()) }),
		"RuntimeMethodHandle::IsTypicalMethodDefinition": binding.Func1(func(c call, info vm.Object) bool {
			return c.methodOfInfo(info).Typical() == c.methodOfInfo(info)
		}),
		"RuntimeMethodHandle::GetMethodTable": binding.Func1(func(c call, m vm.MethodHandle) vm.TypeHandle {
			return c.Thread.Handles.HandleOf(c.Thread.Handles.MethodFor(m).Owner())
		}),
		"RuntimeMethodHandle::GetUtf8NameInternal": binding.Func1(func(c call, handle vm.MethodHandle) utf8Text {
			m := c.Thread.Handles.MethodFor(handle)
			if m.Token().IsNil() {
				return c.cString(m.Name())
			}
			return utf8Text(mem.AddrOfString(m.Name()))
		}),
		"RuntimeMethodHandle_ConstructInstantiation": binding.Proc3(func(c call, m vm.MethodHandle, format types.NameFormat, result slot) {
			c.setText(result, types.FormatArguments(c.Thread.Handles.MethodFor(m).Args(), format))
		}),
		"RuntimeMethodHandle_GetMethodInstantiation": binding.Proc3(func(c call, m vm.MethodHandle, result slot, isRuntimeType flag) {
			if args := c.Thread.Handles.MethodFor(m).Args(); len(args) > 0 {
				c.set(result, c.typeArray(args, isRuntimeType != 0))
			}
		}),

		"RuntimeMethodHandle::GetStubIfNeededInternal":   onType,
		"RuntimeMethodHandle::GetMethodFromCanonical":    onType,
		"RuntimeMethodHandle_GetTypicalMethodDefinition": related((*types.Method).Typical),
		"RuntimeMethodHandle_StripMethodInstantiation":   related((*types.Method).Definition),
		"RuntimeMethodHandle_GetStubIfNeededSlow":        binding.Func3(call.instantiateMethod),

		"RuntimeMethodHandle_GetFunctionPointer": binding.Func1(func(c call, handle vm.MethodHandle) mem.Addr {
			if c.Thread.Handles.MethodFor(handle).IsOpen() {
				panic(notInstantiated())
			}
			c.activate(c.Thread.Handles.MethodFor(handle).Owner())
			return c.Thread.Runtime.Engine.FunctionPointer(c.Thread.Handles.MethodFor(handle))
		}),
		"ReflectionInvocation_CompileMethod": binding.Proc1(func(c call, m vm.MethodHandle) {
			c.Thread.Runtime.Engine.Prepare(c.Thread, c.Thread.Handles.MethodFor(m))
		}),
		"ReflectionInvocation_PrepareMethod": binding.Proc3(call.prepareMethod),
		"ReflectionInvocation_PrepareDelegate": binding.Proc1(func(c call, delegate slot) {
			if m := c.methodOfDelegate(c.get(delegate)); m.HasBody() || m.IsAbstract() {
				c.Thread.Runtime.Engine.Prepare(c.Thread, m)
			}
		}),
		"UnsafeAccessors_ResolveGenericParamToTypeHandle": binding.Func3(func(c call, m vm.MethodHandle, isMethodParam flag, index uint32) vm.TypeHandle {
			args := c.Thread.Handles.MethodFor(m).Owner().Args()
			if isMethodParam != 0 {
				args = c.Thread.Handles.MethodFor(m).Args()
			}
			if int(index) >= len(args) {
				return 0
			}
			return c.Thread.Handles.HandleOf(args[index])
		}),
		"RuntimeMethodHandle_InvokeMethod":  binding.Proc5(call.invoke),
		"RuntimeMethodHandle_GetMethodBody": binding.Proc3(call.methodBody),
	}
}

func notInstantiated() *vm.Failure {
	return vm.Failf(contract.InvalidOperationException,
		"Could not execute the method because either the method itself or the containing type is not fully instantiated.")
}

// asMemberOf returns a method as a member of the instantiation of its owner that a type is or derives from.
func asMemberOf(m *types.Method, class *types.Type) *types.Method {
	if class == nil || !m.Owner().IsGeneric() {
		return m
	}
	owner := class.Ancestor(m.Owner())
	if owner == nil || owner == m.Owner() {
		return m
	}
	return m.On(owner).Instantiate(m.Args()...)
}

func (c call) instantiateMethod(handle vm.MethodHandle, t typeRef, args slot) vm.MethodHandle {
	m := asMemberOf(c.Thread.Handles.MethodFor(handle), c.typeOf(t))
	if all := c.typesIn(c.get(args)); len(all) > 0 {
		m = m.Instantiate(all...)
	}
	verifyConstraints(m)
	return c.Thread.Handles.MethodHandleOf(m)
}

func verifyConstraints(m *types.Method) {
	_, err := types.Try(func() *types.Method {
		m.CheckConstraints()
		return m
	})
	if failure, ok := errors.AsType[*types.Error](err); ok && !failure.Kind.IsFinal() {
		panic(failure)
	} else if ok {
		panic(vm.Failf(contract.VerificationException, "%v", err))
	}
}

func (c call) prepareMethod(handle vm.MethodHandle, handles mem.Ptr[vm.TypeHandle], count int32) {
	m := c.Thread.Handles.MethodFor(handle)
	args := c.typesOf(handles, count)
	own := len(m.Owner().Args())
	isInstantiated := len(args) > 0 && len(args) == own+len(m.Args()) && !slices.ContainsFunc(args, (*types.Type).IsOpen)
	if isInstantiated {
		m = m.On(m.Owner().Instantiate(args[:own]...)).Instantiate(args[own:]...)
	}
	switch {
	case m.IsAbstract():
		panic(vm.Failf(contract.ArgumentException, "Abstract methods cannot be prepared."))
	case m.IsOpen(), len(args) > 0 && !isInstantiated:
		panic(c.failure(contract.ArgumentException, contract.MsgArgumentInvalidGenericInstantiation))
	}
	m.Owner().CheckConstraints()
	verifyConstraints(m)
	c.Thread.Runtime.Engine.Prepare(c.Thread, m)
}

// invoke is given the address of each argument's value, and for a byref parameter the byref itself.
func (c call) invoke(target slot, args mem.Ptr[mem.Addr], signature slot, isConstructor flag, result slot) {
	m := c.Thread.Handles.MethodFor(mem.Load[vm.MethodHandle](c.Thread.Objects.Field(c.get(signature), contract.SignatureMethod)))
	this := c.get(target)
	owner := m.Owner()
	params := m.Signature().Params
	addresses := args.Slice(int32(len(params)))
	switch {
	case isConstructor != 0 && owner.IsArray():
		sizes := make([]int32, len(params))
		for i, address := range addresses {
			sizes[i] = mem.Load[int32](address)
		}
		c.set(result, c.Thread.Objects.ConstructArray(owner, sizes))
		return
	case isConstructor != 0 && owner == c.Thread.Types.Core.String:
		m = calltarget.StringMaker(m)
		isConstructor = 0
	case isConstructor != 0:
		this = c.Thread.Objects.New(owner)
	case !m.IsStatic() && !owner.IsValueType():
		m, _ = vm.Dispatch(c.Thread, this, m)
	}
	frame := c.Thread.NewFrame(m)
	next := frame
	if !m.IsStatic() {
		frame.SetWord(vm.ThisFor(m, this))
		next += mem.WordSize
		if owner.IsNullable() && isConstructor == 0 {
			frame.SetWord(c.Thread.Stack.Scratch(owner.Size()))
			c.Thread.Objects.Unbox(owner, frame.Word(), this)
		}
	}
	for i, param := range params {
		if param.Kind() == types.ByRef {
			next.SetWord(addresses[i])
		} else {
			mem.Copy(next, addresses[i], param.Size())
			c.Thread.Runtime.Heap.NoteCopy(next, addresses[i], param.Size())
		}
		next = next.Add(calltarget.FrameSlot(param))
	}
	c.Thread.CallFrame(m, frame)
	switch {
	case isConstructor == 0:
		c.set(result, c.boxAnything(m.Signature().Return, frame))
	case owner.IsNullable():
		c.set(result, c.Thread.Objects.Box(owner, this.Data()))
	default:
		c.set(result, this)
	}
}

// boxAnything boxes as reflection does, which has a form for every type.
func (c call) boxAnything(of *types.Type, value mem.Addr) vm.Object {
	switch of.Kind() {
	case types.Void:
		return 0
	case types.ByRef:
		if value.Word() == 0 {
			panic(c.failure(contract.NullReferenceException, contract.MsgNullReferenceInvokeNullRefReturned))
		}
		return c.boxAnything(of.Elem(), value.Word())
	case types.Pointer:
		box := vm.Object(c.Thread.CallCore(contract.PointerBox, value.Word(), c.Thread.Handles.TypeObject(of).Addr()))
		c.Thread.Runtime.Heap.NoteCopy(c.Thread.Objects.Field(box, contract.PointerPtr), value, mem.WordSize)
		return box
	case types.FunctionPointer:
		of = c.Thread.Types.Core.IntPtr
	}
	box := c.Thread.Objects.Box(of, value)
	if !of.IsReference() && !of.IsNullable() {
		c.Thread.Runtime.Heap.NoteCopy(box.Data(), value, of.Size())
	}
	return box
}

func (c call) methodBody(handle vm.MethodHandle, _ typeRef, result slot) {
	m := c.Thread.Handles.MethodFor(handle)
	if !m.HasBody() || m.HasGivenBody() {
		return
	}
	body := m.Body()
	o := c.Thread.Objects.New(c.Thread.Types.CoreType(contract.RuntimeMethodBody))
	setInts := func(o vm.Object, values map[contract.Field]int) vm.Object {
		for field, value := range values {
			mem.Store(c.Thread.Objects.Field(o, field), int32(value))
		}
		return o
	}
	c.set(result, setInts(o, map[contract.Field]int{contract.MethodBodyLocalSignatureMetadataToken: int(body.Locals), contract.MethodBodyMaxStackSize: body.MaxStack}))
	mem.Store(c.Thread.Objects.Field(o, contract.MethodBodyInitLocals), body.InitLocals)
	c.Thread.Objects.Set(o, contract.MethodBodyIL, vm.VectorOf(c.Thread, c.Thread.Types.Core.UInt8, body.Code))
	clauseType := c.Thread.Types.CoreType(contract.RuntimeExceptionHandlingClause)
	localType := c.Thread.Types.CoreType(contract.RuntimeLocalVariableInfo)
	c.Thread.Objects.Set(o, contract.MethodBodyExceptionHandlingClauses, vm.MapToVector(c.Thread, clauseType, body.Clauses, func(clause il.Clause) vm.Object {
		info := c.Thread.Objects.New(clauseType)
		c.Thread.Objects.Set(info, contract.ClauseMethodBody, o)
		return setInts(info, map[contract.Field]int{contract.ClauseFlags: int(clause.Kind), contract.ClauseTryOffset: clause.Try.Start, contract.ClauseTryLength: clause.Try.End - clause.Try.Start,
			contract.ClauseHandlerOffset: clause.Handler.Start, contract.ClauseHandlerLength: clause.Handler.End - clause.Handler.Start,
			contract.ClauseCatchMetadataToken: int(clause.Class), contract.ClauseFilterOffset: clause.FilterStart})
	}))
	index := -1
	c.Thread.Objects.Set(o, contract.MethodBodyLocalVariables, vm.MapToVector(c.Thread, localType, body.Variables, func(v types.Variable) vm.Object {
		info := c.Thread.Objects.New(localType)
		c.Thread.Objects.Set(info, contract.LocalVariableType, c.Thread.Handles.TypeObject(v.Type))
		mem.Store(c.Thread.Objects.Field(info, contract.LocalVariableIsPinned), v.Pinned)
		index++
		return setInts(info, map[contract.Field]int{contract.LocalVariableLocalIndex: index})
	}))
}
