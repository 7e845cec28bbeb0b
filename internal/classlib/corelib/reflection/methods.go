package reflection

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ofMethod binds a question about a method.
func ofMethod[R any](answer func(*types.Method) R) binding.Function[call] {
	return binding.Func1(func(c call, m vm.MethodHandle) R { return answer(c.handles.MethodFor(m)) })
}

// MethodOfInfo returns the method of an IRuntimeMethodInfo. All kinds keep their handle where the stub does.
func MethodOfInfo(t *vm.Thread, info vm.Object) *types.Method {
	handle := info.At(vm.OffsetOf(t.Types, contract.RuntimeMethodInfoStubValue))
	return t.Handles.MethodFor(mem.Load[vm.MethodHandle](handle))
}

// related binds the step from one method to another, which is left alone if it is the same.
func related(step func(*types.Method) *types.Method) binding.Function[call] {
	return binding.Proc2(func(c call, handle vm.MethodHandle, result qcall.Slot) {
		if m := c.handles.MethodFor(handle); step(m) != m {
			result.Set(c.objects, c.objects.MethodObject(step(m)))
		}
	})
}

func methodFunctions() table {
	onType := binding.Func2(func(c call, m vm.MethodHandle, t vm.Object) vm.MethodHandle {
		return c.handles.MethodHandleOf(AsMemberOf(c.handles.MethodFor(m), c.handles.Represented(t)))
	})
	return table{
		"RuntimeMethodHandle::GetAttributes":             ofMethod(func(m *types.Method) int32 { return int32(m.Flags()) }),
		"RuntimeMethodHandle::GetMethodDef":              ofMethod((*types.Method).Token),
		"RuntimeMethodHandle::GetGenericParameterCount":  ofMethod(func(m *types.Method) int32 { return int32(len(m.Args())) }),
		"RuntimeMethodHandle::HasMethodInstantiation":    ofMethod((*types.Method).IsGeneric),
		"RuntimeMethodHandle::IsGenericMethodDefinition": ofMethod((*types.Method).IsGenericDefinition),
		"RuntimeMethodHandle::IsDynamicMethod":           ofMethod((*types.Method).IsDynamic),
		"RuntimeMethodHandle::IsConstructor": ofMethod(func(m *types.Method) bool {
			return m.IsConstructor() || m.Name() == ".cctor"
		}),
		"RuntimeMethodHandle_GetIsCollectible": ofMethod(func(m *types.Method) qcall.Bool {
			return qcall.BoolOf(m.Context().IsCollectible())
		}),
		"RuntimeMethodHandle::GetLoaderAllocatorInternal": binding.Func1(func(c call, m vm.MethodHandle) vm.Object {
			return c.thread.Runtime.Statics.KeepAlive(c.handles.MethodFor(m).Context())
		}),
		"RuntimeMethodHandle::GetSlot": ofMethod(func(m *types.Method) int32 {
			if index := m.Slot(); index >= 0 {
				return int32(index)
			}
			return int32(m.Owner().SlotCount() + m.Index())
		}),
		"RuntimeMethodHandle::GetImplAttributes": binding.Func1(func(c call, info vm.Object) int32 {
			return int32(MethodOfInfo(c.thread, info).ImplFlags())
		}),
		"RuntimeMethodHandle::IsTypicalMethodDefinition": binding.Func1(func(c call, info vm.Object) bool {
			return MethodOfInfo(c.thread, info).Typical() == MethodOfInfo(c.thread, info)
		}),
		"RuntimeMethodHandle::GetMethodTable": binding.Func1(func(c call, m vm.MethodHandle) vm.TypeHandle {
			return c.handles.HandleOf(c.handles.MethodFor(m).Owner())
		}),
		"RuntimeMethodHandle::GetUtf8NameInternal": binding.Func1(func(c call, handle vm.MethodHandle) qcall.UTF8 {
			m := c.handles.MethodFor(handle)
			if m.Token().IsNil() {
				return c.names.Get(c.thread, m.Name())
			}
			return qcall.UTF8(mem.AddrOfString(m.Name()))
		}),
		"RuntimeMethodHandle_ConstructInstantiation": binding.Proc3(call.constructInstantiation),
		"RuntimeMethodHandle_GetMethodInstantiation": binding.Proc3(call.methodInstantiation),

		"RuntimeMethodHandle::GetStubIfNeededInternal":   onType,
		"RuntimeMethodHandle::GetMethodFromCanonical":    onType,
		"RuntimeMethodHandle_GetTypicalMethodDefinition": related((*types.Method).Typical),
		"RuntimeMethodHandle_StripMethodInstantiation":   related((*types.Method).Definition),
		"RuntimeMethodHandle_GetStubIfNeededSlow":        binding.Func3(call.instantiateMethod),

		"UnsafeAccessors_ResolveGenericParamToTypeHandle": binding.Func3(call.resolveGenericParamToTypeHandle),
		"RuntimeMethodHandle_GetMethodBody":               binding.Proc3(call.methodBody),
	}
}

func (c call) constructInstantiation(m vm.MethodHandle, format types.NameFormat, result qcall.Slot) {
	result.SetText(c.objects, types.FormatArguments(c.handles.MethodFor(m).Args(), format))
}

func (c call) methodInstantiation(m vm.MethodHandle, result qcall.Slot, isRuntimeType qcall.Bool) {
	if args := c.handles.MethodFor(m).Args(); len(args) > 0 {
		result.Set(c.objects, qcall.TypeArray(c.thread, args, isRuntimeType != 0))
	}
}

func (c call) resolveGenericParamToTypeHandle(m vm.MethodHandle, isMethodParam qcall.Bool, index uint32) vm.TypeHandle {
	args := c.handles.MethodFor(m).Owner().Args()
	if isMethodParam != 0 {
		args = c.handles.MethodFor(m).Args()
	}
	if int(index) >= len(args) {
		return 0
	}
	return c.handles.HandleOf(args[index])
}

// AsMemberOf returns a method as a member of the instantiation of its owner that a type is or derives from.
func AsMemberOf(m *types.Method, class *types.Type) *types.Method {
	if class == nil || !m.Owner().IsGeneric() {
		return m
	}
	owner := class.Ancestor(m.Owner())
	if owner == nil || owner == m.Owner() {
		return m
	}
	return m.On(owner).Instantiate(m.Args()...)
}

func (c call) instantiateMethod(handle vm.MethodHandle, t qcall.Type, args qcall.Slot) vm.MethodHandle {
	m := AsMemberOf(c.handles.MethodFor(handle), c.typeOf(t))
	if all := c.typesIn(args.Get(c.objects)); len(all) > 0 {
		m = m.Instantiate(all...)
	}
	VerifyConstraints(m)
	return c.handles.MethodHandleOf(m)
}

// VerifyConstraints throws VerificationException if a method's type arguments break its constraints.
func VerifyConstraints(m *types.Method) {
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
