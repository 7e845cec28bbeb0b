package reflection

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (c call) typesIn(array vm.Object) (all []*types.Type) {
	for _, o := range vm.Elements[vm.Object](array) {
		all = append(all, c.handles.Represented(o))
	}
	return all
}

// ofType binds a question about a RuntimeType.
func ofType[R any](answer func(*types.Type) R) binding.Function[call] {
	return binding.Func1(func(c call, t vm.Object) R { return answer(c.handles.Represented(t)) })
}

// derived binds the making of one type from another.
func derived(derive func(*types.Type) *types.Type) binding.Function[call] {
	return binding.Proc2(func(c call, t qcall.Type, result qcall.Slot) { result.SetType(c.thread, derive(c.typeOf(t))) })
}

func typeFunctions() table {
	return table{
		"RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow": binding.Proc2(func(c call, t vm.TypeHandle, result qcall.Slot) {
			result.SetType(c.thread, c.handles.TypeFor(t))
		}),
		"TypeHandle_GetCorElementType": binding.Func1(func(c call, t vm.TypeHandle) int32 {
			if c.handles.TypeFor(t) == c.thread.Types.Core.TypedReference {
				return int32(metadata.ElementTypedByRef)
			}
			return int32(c.handles.TypeFor(t).Kind())
		}),
		"RuntimeTypeHandle::ContainsGenericVariables": ofType((*types.Type).IsOpen),
		"RuntimeTypeHandle::IsGenericVariable":        ofType((*types.Type).IsParam),
		"RuntimeTypeHandle::GetAttributes":            ofType((*types.Type).Flags),
		"RuntimeTypeHandle::GetToken":                 ofType((*types.Type).Token),
		"RuntimeTypeHandle::GetArrayRank":             ofType(func(t *types.Type) int32 { return int32(t.Rank()) }),
		"RuntimeTypeHandle::GetGenericVariableIndex":  ofType(func(t *types.Type) int32 { return int32(t.ParamIndex()) }),
		"RuntimeTypeHandle::GetNumVirtuals":           ofType(func(t *types.Type) int32 { return int32(t.SlotCount()) }),
		"RuntimeTypeHandle::IsUnmanagedFunctionPointer": ofType(func(t *types.Type) bool {
			return t.Kind() == types.FunctionPointer && t.Signature().IsUnmanaged()
		}),
		"RuntimeTypeHandle::CompareCanonicalHandles": binding.Func2(func(c call, a, b vm.Object) bool {
			return c.handles.Represented(a).Definition() == c.handles.Represented(b).Definition()
		}),
		"RuntimeTypeHandle::GetElementTypeHandle": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			return qcall.HandleOrZero(c.handles, c.handles.TypeFor(t).Elem())
		}),
		"RuntimeTypeHandle::GetUtf8NameInternal": binding.Func1(func(c call, t vm.TypeHandle) mem.Addr {
			return mem.AddrOfString(c.handles.TypeFor(t).Name())
		}),
		"RuntimeTypeHandle_ConstructName": binding.Proc3(func(c call, t qcall.Type, format types.NameFormat, result qcall.Slot) {
			result.SetText(c.objects, c.typeOf(t).Format(format))
		}),
		"RuntimeTypeHandle_IsVisible": binding.Func1(func(c call, t qcall.Type) qcall.Bool {
			return qcall.BoolOf(IsVisible(c.typeOf(t)))
		}),
		"RuntimeTypeHandle_IsCollectible": binding.Func1(func(c call, t qcall.Type) qcall.Bool {
			return qcall.BoolOf(c.typeOf(t).Context().IsCollectible())
		}),
		"RuntimeTypeHandle_RegisterCollectibleTypeDependency": binding.Proc2(func(c call, t qcall.Type, user qcall.Assembly) {
			if c.typeOf(t).Context().IsCollectible() && !user.Resolve(c.thread.Types).Context().IsCollectible() {
				panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedCollectibleBoundNonCollectible))
			}
			c.thread.Runtime.LoaderHeap.DependOnTypes(user.Resolve(c.thread.Types).Context(), c.typeOf(t))
		}),
		"RuntimeTypeHandle_AllocateTypeAssociatedMemory": binding.Func2(func(c call, t qcall.Type, size uint32) mem.Addr {
			return c.thread.Runtime.LoaderHeap.AllocIn(c.typeOf(t).Context(), mem.Size(size))
		}),
		"ReflectionInvocation_GetGuid": binding.Proc2(func(c call, t vm.TypeHandle, result mem.Ptr[metadata.GUID]) {
			result.Set(c.handles.TypeFor(t).GUID())
		}),

		"RuntimeTypeHandle_GetDeclaringTypeHandle": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			return qcall.HandleOrZero(c.handles, c.handles.TypeFor(t).Enclosing())
		}),
		"RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			owner, _ := c.handles.TypeFor(t).ParamOwner()
			return c.handles.HandleOf(owner)
		}),
		"RuntimeTypeHandle_GetDeclaringMethodForGenericParameter": binding.Proc2(func(c call, t qcall.Type, result qcall.Slot) {
			if _, m := c.typeOf(t).ParamOwner(); m != nil {
				result.Set(c.objects, c.objects.MethodObject(m))
			}
		}),
		"RuntimeTypeHandle_GetInterfaces": binding.Proc2(func(c call, t vm.TypeHandle, result qcall.Slot) {
			result.Set(c.objects, qcall.TypeArray(c.thread, c.handles.TypeFor(t).Interfaces(), false))
		}),
		"RuntimeTypeHandle_GetConstraints": binding.Proc2(func(c call, t qcall.Type, result qcall.Slot) {
			result.Set(c.objects, qcall.TypeArray(c.thread, c.typeOf(t).Constraints(), false))
		}),
		"RuntimeTypeHandle_GetInstantiation": binding.Proc3(func(c call, t qcall.Type, result qcall.Slot, isRuntimeType qcall.Bool) {
			if args := c.typeOf(t).Args(); len(args) > 0 {
				result.Set(c.objects, qcall.TypeArray(c.thread, args, isRuntimeType != 0))
			}
		}),
		"RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer": binding.Proc2(func(c call, t qcall.Type, result qcall.Slot) {
			sig := c.typeOf(t).Signature()
			result.Set(c.objects, qcall.TypeArray(c.thread, append([]*types.Type{sig.Return}, sig.Params...), false))
		}),

		"RuntimeTypeHandle_GetGenericTypeDefinition": derived((*types.Type).Definition),
		"RuntimeTypeHandle_MakeSZArray":              derived((*types.Type).Vector),
		"RuntimeTypeHandle_MakeByRef":                derived((*types.Type).ByRef),
		"RuntimeTypeHandle_MakePointer":              derived((*types.Type).Pointer),
		"RuntimeTypeHandle_MakeArray": binding.Proc3(func(c call, t qcall.Type, rank int32, result qcall.Slot) {
			result.SetType(c.thread, c.typeOf(t).Array(int(rank)))
		}),
		"RuntimeTypeHandle_Instantiate":          binding.Proc4(call.instantiateType),
		"RuntimeTypeHandle_SatisfiesConstraints": binding.Func4(call.satisfiesConstraints),

		"RuntimeTypeHandle::GetFirstIntroducedMethod": binding.Func1(func(c call, t vm.Object) vm.MethodHandle {
			return c.handles.MethodHandleOf(c.handles.Represented(t).MethodAt(0))
		}),
		"RuntimeTypeHandle::GetNextIntroducedMethod": binding.Proc1(func(c call, handle mem.Ptr[vm.MethodHandle]) {
			m := c.handles.MethodFor(handle.Get())
			handle.Set(c.handles.MethodHandleOf(m.Owner().MethodAt(m.Index() + 1)))
		}),
		"RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals": binding.Func1(func(c call, t qcall.Type) int32 {
			return int32(c.typeOf(t).SlotCount())
		}),
		"RuntimeTypeHandle_GetMethodAt": binding.Func2(func(c call, t vm.TypeHandle, index int32) vm.MethodHandle {
			return c.handles.MethodHandleOf(c.handles.TypeFor(t).SlotMethod(int(index)))
		}),
		"RuntimeTypeHandle_GetFields": binding.Func3(call.declaredFields),
		"RuntimeTypeHandle_VerifyInterfaceIsImplemented": binding.Proc2(func(c call, t, iface qcall.Type) {
			switch {
			case c.typeOf(t).IsInterface():
				panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgumentInterfaceMap))
			case !c.typeOf(iface).IsInterface():
				panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgMustBeInterface))
			case !c.typeOf(t).CastsTo(c.typeOf(iface)):
				panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgNotFoundIFace))
			}
		}),
		"RuntimeTypeHandle_GetInterfaceMethodImplementation": binding.Func3(call.interfaceMethodImplementation),
	}
}

func (c call) instantiateType(t qcall.Type, args mem.Ptr[vm.TypeHandle], count int32, result qcall.Slot) {
	instance := c.typeOf(t).Instantiate(qcall.Types(c.handles, args, count)...)
	instance.CheckConstraints()
	result.SetType(c.thread, instance)
}

func (c call) satisfiesConstraints(param, owner qcall.Type, method vm.MethodHandle, arg qcall.Type) qcall.Bool {
	var g types.Generics
	if class := c.typeOf(owner); class != nil {
		g.Type = class.Args()
	}
	if m := c.handles.MethodFor(method); m != nil {
		g.Method = m.Args()
	}
	return qcall.BoolOf(c.typeOf(param).Admits(c.typeOf(arg), g))
}

func (c call) interfaceMethodImplementation(t, _ qcall.Type, m vm.MethodHandle) vm.MethodHandle {
	found, _ := types.Try(func() *types.Method { return c.typeOf(t).Implementation(c.handles.MethodFor(m)) })
	if found != nil && found.IsAbstract() && found.Owner().IsInterface() {
		found = nil
	}
	return c.handles.MethodHandleOf(found)
}

// IsVisible reports whether a type and all its parts are public.
func IsVisible(t *types.Type) bool {
	visibility := t.Flags().Visibility()
	switch {
	case t.Kind() == types.FunctionPointer:
		return IsVisible(t.Signature().Return) && areVisible(t.Signature().Params)
	case t.Elem() != nil:
		return IsVisible(t.Elem())
	case visibility != metadata.TypePublic && (visibility != metadata.TypeNestedPublic || !IsVisible(t.Enclosing())):
		return false
	}
	return areVisible(t.Args())
}

func areVisible(all []*types.Type) bool {
	return !slices.ContainsFunc(all, func(t *types.Type) bool { return !IsVisible(t) })
}

// declaredFields lists instance fields, then static ones, then those of each thread. CoreLib reads constants from metadata itself.
func (c call) declaredFields(t vm.TypeHandle, result mem.Ptr[vm.FieldHandle], count mem.Ptr[int32]) qcall.Bool {
	fields := slices.DeleteFunc(c.handles.TypeFor(t).Fields(), func(f *types.Field) bool { return f.Flags().Has(metadata.FieldLiteral) })
	rank := func(f *types.Field) int { return int(qcall.BoolOf(f.IsStatic()) + qcall.BoolOf(f.IsThreadStatic())) }
	slices.SortStableFunc(fields, func(a, b *types.Field) int { return rank(a) - rank(b) })
	room := result.Slice(count.Get())
	count.Set(int32(len(fields)))
	if len(fields) > len(room) {
		return 0
	}
	for i, f := range fields {
		room[i] = c.handles.FieldHandleOf(f)
	}
	return 1
}
