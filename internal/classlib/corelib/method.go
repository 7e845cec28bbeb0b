package corelib

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ofMethod binds a question about a method.
func ofMethod[R any](answer func(*types.Method) R) binding.Function[call] {
	return binding.Func1(func(c call, m vm.MethodHandle) R { return answer(c.MethodFor(m)) })
}

// methodOfInfo returns the method of an IRuntimeMethodInfo. All kinds keep their handle where the stub does.
func (c call) methodOfInfo(info vm.Object) *types.Method {
	return c.MethodFor(mem.Load[vm.MethodHandle](info.At(vm.OffsetOf(c.CoreType("System.RuntimeMethodInfoStub"), "m_value"))))
}

// related binds the step from one method to another, which is left alone if it is the same.
func related(step func(*types.Method) *types.Method) binding.Function[call] {
	return binding.Proc2(func(c call, handle vm.MethodHandle, result slot) {
		if m := c.MethodFor(handle); step(m) != m {
			c.set(result, c.MethodObject(step(m)))
		}
	})
}

func methodFunctions() table {
	onType := binding.Func2(func(c call, m vm.MethodHandle, t vm.Object) vm.MethodHandle {
		return c.MethodHandleOf(asMemberOf(c.MethodFor(m), c.Represented(t)))
	})
	return table{
		"RuntimeMethodHandle::GetAttributes":              ofMethod(func(m *types.Method) int32 { return int32(m.Flags()) }),
		"RuntimeMethodHandle::GetMethodDef":               ofMethod((*types.Method).Token),
		"RuntimeMethodHandle::GetGenericParameterCount":   ofMethod(func(m *types.Method) int32 { return int32(len(m.Args())) }),
		"RuntimeMethodHandle::HasMethodInstantiation":     ofMethod((*types.Method).IsGeneric),
		"RuntimeMethodHandle::IsGenericMethodDefinition":  ofMethod((*types.Method).IsGenericDefinition),
		"RuntimeMethodHandle::IsDynamicMethod":            ofMethod((*types.Method).IsDynamic),
		"RuntimeMethodHandle::IsConstructor":              ofMethod(func(m *types.Method) bool { return m.IsConstructor() || m.Name() == ".cctor" }),
		"RuntimeMethodHandle_GetIsCollectible":            ofMethod(func(m *types.Method) flag { return flagOf(m.Context().IsCollectible()) }),
		"RuntimeMethodHandle::GetLoaderAllocatorInternal": binding.Func1(func(c call, m vm.MethodHandle) vm.Object { return c.Anchor(c.MethodFor(m).Context()) }),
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
		"RuntimeMethodHandle::GetMethodTable": binding.Func1(func(c call, m vm.MethodHandle) vm.TypeHandle { return c.HandleOf(c.MethodFor(m).Owner()) }),
		"RuntimeMethodHandle::GetUtf8NameInternal": binding.Func1(func(c call, handle vm.MethodHandle) utf8Text {
			m := c.MethodFor(handle)
			if m.Token().IsNil() {
				return c.cString(m.Name())
			}
			return utf8Text(mem.AddrOfString(m.Name()))
		}),
		"RuntimeMethodHandle_ConstructInstantiation": binding.Proc3(func(c call, m vm.MethodHandle, format types.NameFormat, result slot) {
			c.setText(result, types.FormatArguments(c.MethodFor(m).Args(), format))
		}),
		"RuntimeMethodHandle_GetMethodInstantiation": binding.Proc3(func(c call, m vm.MethodHandle, result slot, isRuntimeType flag) {
			if args := c.MethodFor(m).Args(); len(args) > 0 {
				c.set(result, c.typeArray(args, isRuntimeType != 0))
			}
		}),

		"RuntimeMethodHandle::GetStubIfNeededInternal":   onType,
		"RuntimeMethodHandle::GetMethodFromCanonical":    onType,
		"RuntimeMethodHandle_GetTypicalMethodDefinition": related((*types.Method).Typical),
		"RuntimeMethodHandle_StripMethodInstantiation":   related((*types.Method).Definition),
		"RuntimeMethodHandle_GetStubIfNeededSlow":        binding.Func3(call.instantiateMethod),

		"RuntimeMethodHandle_GetFunctionPointer": binding.Func1(func(c call, handle vm.MethodHandle) mem.Addr {
			if c.MethodFor(handle).IsOpen() {
				panic(notInstantiated())
			}
			c.activate(c.MethodFor(handle).Owner())
			return c.Engine.FunctionPointer(c.MethodFor(handle))
		}),
		"ReflectionInvocation_CompileMethod": binding.Proc1(func(c call, m vm.MethodHandle) { c.Engine.Prepare(c.Thread, c.MethodFor(m)) }),
		"ReflectionInvocation_PrepareMethod": binding.Proc3(call.prepareMethod),
		"ReflectionInvocation_PrepareDelegate": binding.Proc1(func(c call, delegate slot) {
			if m := c.methodOfDelegate(c.get(delegate)); m.HasBody() || m.IsAbstract() {
				c.Engine.Prepare(c.Thread, m)
			}
		}),
		"UnsafeAccessors_ResolveGenericParamToTypeHandle": binding.Func3(func(c call, m vm.MethodHandle, isMethodParam flag, index uint32) vm.TypeHandle {
			args := c.MethodFor(m).Owner().Args()
			if isMethodParam != 0 {
				args = c.MethodFor(m).Args()
			}
			if int(index) >= len(args) {
				return 0
			}
			return c.HandleOf(args[index])
		}),
		"RuntimeMethodHandle_InvokeMethod":  binding.Proc5(call.invoke),
		"RuntimeMethodHandle_GetMethodBody": binding.Proc3(call.methodBody),
	}
}

func notInstantiated() *vm.Failure {
	return vm.Failf("System.InvalidOperationException",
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
	m := asMemberOf(c.MethodFor(handle), c.typeOf(t))
	if all := c.typesIn(c.get(args)); len(all) > 0 {
		m = m.Instantiate(all...)
	}
	verifyConstraints(m)
	return c.MethodHandleOf(m)
}

func verifyConstraints(m *types.Method) {
	_, err := types.Try(func() *types.Method {
		m.CheckConstraints()
		return m
	})
	if failure, ok := errors.AsType[*types.Error](err); ok && !failure.Kind.IsFinal() {
		panic(failure)
	} else if ok {
		panic(vm.Failf("System.Security.VerificationException", "%v", err))
	}
}

func (c call) prepareMethod(handle vm.MethodHandle, handles mem.Ptr[vm.TypeHandle], count int32) {
	m := c.MethodFor(handle)
	args := c.typesOf(handles, count)
	own := len(m.Owner().Args())
	isInstantiated := len(args) > 0 && len(args) == own+len(m.Args()) && !slices.ContainsFunc(args, (*types.Type).IsOpen)
	if isInstantiated {
		m = m.On(m.Owner().Instantiate(args[:own]...)).Instantiate(args[own:]...)
	}
	switch {
	case m.IsAbstract():
		panic(vm.Failf("System.ArgumentException", "Abstract methods cannot be prepared."))
	case m.IsOpen(), len(args) > 0 && !isInstantiated:
		panic(c.failure("System.ArgumentException", "Argument_InvalidGenericInstantiation"))
	}
	m.Owner().CheckConstraints()
	verifyConstraints(m)
	c.Engine.Prepare(c.Thread, m)
}

// invoke is given the address of each argument's value, and for a byref parameter the byref itself.
func (c call) invoke(target slot, args mem.Ptr[mem.Addr], signature slot, isConstructor flag, result slot) {
	m := c.MethodFor(mem.Load[vm.MethodHandle](c.Field(c.get(signature), "_pMethod")))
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
		c.set(result, c.ConstructArray(owner, sizes))
		return
	case isConstructor != 0 && owner == c.Core.String:
		m = calltarget.StringMaker(m)
		isConstructor = 0
	case isConstructor != 0:
		this = c.New(owner)
	case !m.IsStatic() && !owner.IsValueType():
		m, _ = c.Dispatch(this, m)
	}
	frame := c.NewFrame(m)
	next := frame
	if !m.IsStatic() {
		frame.SetWord(vm.ThisFor(m, this))
		next += mem.WordSize
		if owner.IsNullable() && isConstructor == 0 {
			frame.SetWord(c.Scratch(owner.Size()))
			c.Unbox(owner, frame.Word(), this)
		}
	}
	for i, param := range params {
		if param.Kind() == types.ByRef {
			next.SetWord(addresses[i])
		} else {
			mem.Copy(next, addresses[i], param.Size())
			c.Heap.NoteCopy(next, addresses[i], param.Size())
		}
		next = next.Add(calltarget.FrameSlot(param))
	}
	c.CallFrame(m, frame)
	switch {
	case isConstructor == 0:
		c.set(result, c.boxAnything(m.Signature().Return, frame))
	case owner.IsNullable():
		c.set(result, c.Box(owner, this.Data()))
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
			panic(c.failure("System.NullReferenceException", "NullReference_InvokeNullRefReturned"))
		}
		return c.boxAnything(of.Elem(), value.Word())
	case types.Pointer:
		box := vm.Object(c.Call(c.CoreMethod("System.Reflection.Pointer", "Box", 2), value.Word(), c.TypeObject(of).Addr()))
		c.Heap.NoteCopy(c.Field(box, "_ptr"), value, mem.WordSize)
		return box
	case types.FunctionPointer:
		of = c.Core.IntPtr
	}
	box := c.Box(of, value)
	if !of.IsReference() && !of.IsNullable() {
		c.Heap.NoteCopy(box.Data(), value, of.Size())
	}
	return box
}

func (c call) methodBody(handle vm.MethodHandle, _ typeRef, result slot) {
	m := c.MethodFor(handle)
	if !m.HasBody() || m.HasGivenBody() {
		return
	}
	body := m.Body()
	o := c.New(c.CoreType("System.Reflection.RuntimeMethodBody"))
	setInts := func(o vm.Object, values map[string]int) vm.Object {
		for name, value := range values {
			mem.Store(c.Field(o, name), int32(value))
		}
		return o
	}
	c.set(result, setInts(o, map[string]int{"_localSignatureMetadataToken": int(body.Locals), "_maxStackSize": body.MaxStack}))
	mem.Store(c.Field(o, "_initLocals"), body.InitLocals)
	c.Set(o, "_IL", vm.VectorOf(c.Thread, c.Core.UInt8, body.Code))
	clauseType := c.CoreType("System.Reflection.RuntimeExceptionHandlingClause")
	localType := c.CoreType("System.Reflection.RuntimeLocalVariableInfo")
	c.Set(o, "_exceptionHandlingClauses", vm.MapToVector(c.Thread, clauseType, body.Clauses, func(clause il.Clause) vm.Object {
		info := c.New(clauseType)
		c.Set(info, "_methodBody", o)
		return setInts(info, map[string]int{"_flags": int(clause.Kind), "_tryOffset": clause.Try.Start, "_tryLength": clause.Try.End - clause.Try.Start,
			"_handlerOffset": clause.Handler.Start, "_handlerLength": clause.Handler.End - clause.Handler.Start,
			"_catchMetadataToken": int(clause.Class), "_filterOffset": clause.FilterStart})
	}))
	index := -1
	c.Set(o, "_localVariables", vm.MapToVector(c.Thread, localType, body.Variables, func(v types.Variable) vm.Object {
		info := c.New(localType)
		c.Set(info, "_type", c.TypeObject(v.Type))
		mem.Store(c.Field(info, "_isPinned"), v.Pinned)
		index++
		return setInts(info, map[string]int{"_localIndex": index})
	}))
}
