package corelib

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A typeRef is a QCallTypeHandle.
type typeRef struct {
	_      mem.Addr
	handle vm.TypeHandle
}

func (c call) typeOf(t typeRef) *types.Type { return c.Thread.Handles.TypeFor(t.handle) }

func (c call) typesOf(handles mem.Ptr[vm.TypeHandle], count int32) (all []*types.Type) {
	for _, handle := range handles.Slice(count) {
		all = append(all, c.Thread.Handles.TypeFor(handle))
	}
	return all
}

func (c call) setType(result slot, t *types.Type) {
	c.set(result, c.Thread.Handles.TypeObject(t))
}

// typeArray returns a RuntimeType[], or a Type[].
func (c call) typeArray(all []*types.Type, isRuntimeType bool) vm.Object {
	element := c.Thread.Types.Core.Type
	if isRuntimeType {
		element = c.Thread.Types.Core.RuntimeType
	}
	return vm.MapToVector(c.Thread, element, all, c.Thread.Handles.TypeObject)
}

func (c call) typesIn(array vm.Object) (all []*types.Type) {
	for _, o := range vm.Elements[vm.Object](array) {
		all = append(all, c.Thread.Handles.Represented(o))
	}
	return all
}

// ofType binds a question about a RuntimeType.
func ofType[R any](answer func(*types.Type) R) binding.Function[call] {
	return binding.Func1(func(c call, t vm.Object) R { return answer(c.Thread.Handles.Represented(t)) })
}

// derived binds the making of one type from another.
func derived(derive func(*types.Type) *types.Type) binding.Function[call] {
	return binding.Proc2(func(c call, t typeRef, result slot) { c.setType(result, derive(c.typeOf(t))) })
}

func typeFunctions() table {
	return table{
		"RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow": binding.Proc2(func(c call, t vm.TypeHandle, result slot) { c.setType(result, c.Thread.Handles.TypeFor(t)) }),
		"TypeHandle_GetCorElementType": binding.Func1(func(c call, t vm.TypeHandle) int32 {
			if c.Thread.Handles.TypeFor(t) == c.Thread.Types.Core.TypedReference {
				return int32(metadata.ElementTypedByRef)
			}
			return int32(c.Thread.Handles.TypeFor(t).Kind())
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
			return c.Thread.Handles.Represented(a).Definition() == c.Thread.Handles.Represented(b).Definition()
		}),
		"RuntimeTypeHandle::GetElementTypeHandle": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			return c.handleOrZero(c.Thread.Handles.TypeFor(t).Elem())
		}),
		"RuntimeTypeHandle::GetUtf8NameInternal": binding.Func1(func(c call, t vm.TypeHandle) mem.Addr {
			return mem.AddrOfString(c.Thread.Handles.TypeFor(t).Name())
		}),
		"RuntimeTypeHandle::GetAssemblyIfExists": binding.Func1(func(c call, t vm.Object) vm.Object {
			return c.assemblyObject(c.Thread.Handles.Represented(t).Assembly())
		}),
		"RuntimeTypeHandle::GetModuleIfExists": binding.Func1(func(c call, t vm.Object) vm.Object {
			return c.stateOf(c.Thread.Handles.Represented(t).Assembly()).module
		}),
		"RuntimeTypeHandle_ConstructName": binding.Proc3(func(c call, t typeRef, format types.NameFormat, result slot) {
			c.setText(result, c.typeOf(t).Format(format))
		}),
		"RuntimeTypeHandle_IsVisible":     binding.Func1(func(c call, t typeRef) flag { return flagOf(isVisible(c.typeOf(t))) }),
		"RuntimeTypeHandle_IsCollectible": binding.Func1(func(c call, t typeRef) flag { return flagOf(c.typeOf(t).Context().IsCollectible()) }),
		"RuntimeTypeHandle_RegisterCollectibleTypeDependency": binding.Proc2(func(c call, t typeRef, user assemblyRef) {
			if c.typeOf(t).Context().IsCollectible() && !c.assemblyOf(user).Context().IsCollectible() {
				panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedCollectibleBoundNonCollectible))
			}
			c.Thread.Runtime.LoaderHeap.DependOnTypes(c.assemblyOf(user).Context(), c.typeOf(t))
		}),
		"RuntimeTypeHandle_AllocateTypeAssociatedMemory": binding.Func2(func(c call, t typeRef, size uint32) mem.Addr {
			return c.Thread.Runtime.LoaderHeap.AllocIn(c.typeOf(t).Context(), int(size))
		}),
		"ReflectionInvocation_GetGuid": binding.Proc2(func(c call, t vm.TypeHandle, result mem.Ptr[metadata.GUID]) {
			result.Set(c.Thread.Handles.TypeFor(t).GUID())
		}),

		"RuntimeTypeHandle_GetDeclaringTypeHandle": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			return c.handleOrZero(c.Thread.Handles.TypeFor(t).Enclosing())
		}),
		"RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			owner, _ := c.Thread.Handles.TypeFor(t).ParamOwner()
			return c.Thread.Handles.HandleOf(owner)
		}),
		"RuntimeTypeHandle_GetDeclaringMethodForGenericParameter": binding.Proc2(func(c call, t typeRef, result slot) {
			if _, m := c.typeOf(t).ParamOwner(); m != nil {
				c.set(result, c.Thread.Objects.MethodObject(m))
			}
		}),
		"RuntimeTypeHandle_GetInterfaces": binding.Proc2(func(c call, t vm.TypeHandle, result slot) {
			c.set(result, c.typeArray(c.Thread.Handles.TypeFor(t).Interfaces(), false))
		}),
		"RuntimeTypeHandle_GetConstraints": binding.Proc2(func(c call, t typeRef, result slot) { c.set(result, c.typeArray(c.typeOf(t).Constraints(), false)) }),
		"RuntimeTypeHandle_GetInstantiation": binding.Proc3(func(c call, t typeRef, result slot, isRuntimeType flag) {
			if args := c.typeOf(t).Args(); len(args) > 0 {
				c.set(result, c.typeArray(args, isRuntimeType != 0))
			}
		}),
		"RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer": binding.Proc2(func(c call, t typeRef, result slot) {
			sig := c.typeOf(t).Signature()
			c.set(result, c.typeArray(append([]*types.Type{sig.Return}, sig.Params...), false))
		}),

		"RuntimeTypeHandle_GetGenericTypeDefinition": derived((*types.Type).Definition),
		"RuntimeTypeHandle_MakeSZArray":              derived((*types.Type).Vector),
		"RuntimeTypeHandle_MakeByRef":                derived((*types.Type).ByRef),
		"RuntimeTypeHandle_MakePointer":              derived((*types.Type).Pointer),
		"RuntimeTypeHandle_MakeArray":                binding.Proc3(func(c call, t typeRef, rank int32, result slot) { c.setType(result, c.typeOf(t).Array(int(rank))) }),
		"RuntimeTypeHandle_Instantiate": binding.Proc4(func(c call, t typeRef, args mem.Ptr[vm.TypeHandle], count int32, result slot) {
			instance := c.typeOf(t).Instantiate(c.typesOf(args, count)...)
			instance.CheckConstraints()
			c.setType(result, instance)
		}),
		"RuntimeTypeHandle_SatisfiesConstraints": binding.Func4(func(c call, param, owner typeRef, method vm.MethodHandle, arg typeRef) flag {
			var g types.Generics
			if class := c.typeOf(owner); class != nil {
				g.Type = class.Args()
			}
			if m := c.Thread.Handles.MethodFor(method); m != nil {
				g.Method = m.Args()
			}
			return flagOf(c.typeOf(param).Admits(c.typeOf(arg), g))
		}),

		"RuntimeTypeHandle::GetFirstIntroducedMethod": binding.Func1(func(c call, t vm.Object) vm.MethodHandle {
			return c.Thread.Handles.MethodHandleOf(c.Thread.Handles.Represented(t).MethodAt(0))
		}),
		"RuntimeTypeHandle::GetNextIntroducedMethod": binding.Proc1(func(c call, handle mem.Ptr[vm.MethodHandle]) {
			m := c.Thread.Handles.MethodFor(handle.Get())
			handle.Set(c.Thread.Handles.MethodHandleOf(m.Owner().MethodAt(m.Index() + 1)))
		}),
		"RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals": binding.Func1(func(c call, t typeRef) int32 { return int32(c.typeOf(t).SlotCount()) }),
		"RuntimeTypeHandle_GetMethodAt": binding.Func2(func(c call, t vm.TypeHandle, index int32) vm.MethodHandle {
			return c.Thread.Handles.MethodHandleOf(c.Thread.Handles.TypeFor(t).SlotMethod(int(index)))
		}),
		"RuntimeTypeHandle_GetFields": binding.Func3(call.declaredFields),
		"RuntimeTypeHandle_VerifyInterfaceIsImplemented": binding.Proc2(func(c call, t, iface typeRef) {
			switch {
			case c.typeOf(t).IsInterface():
				panic(c.failure(contract.ArgumentException, contract.MsgArgumentInterfaceMap))
			case !c.typeOf(iface).IsInterface():
				panic(c.failure(contract.ArgumentException, contract.MsgArgMustBeInterface))
			case !c.typeOf(t).CastsTo(c.typeOf(iface)):
				panic(c.failure(contract.ArgumentException, contract.MsgArgNotFoundIFace))
			}
		}),
		"RuntimeTypeHandle_GetInterfaceMethodImplementation": binding.Func3(func(c call, t, _ typeRef, m vm.MethodHandle) vm.MethodHandle {
			found, _ := types.Try(func() *types.Method { return c.typeOf(t).Implementation(c.Thread.Handles.MethodFor(m)) })
			if found != nil && found.IsAbstract() && found.Owner().IsInterface() {
				found = nil
			}
			return c.Thread.Handles.MethodHandleOf(found)
		}),
	}
}

func isVisible(t *types.Type) bool {
	visibility := t.Flags().Visibility()
	switch {
	case t.Kind() == types.FunctionPointer:
		return isVisible(t.Signature().Return) && areVisible(t.Signature().Params)
	case t.Elem() != nil:
		return isVisible(t.Elem())
	case visibility != metadata.TypePublic && (visibility != metadata.TypeNestedPublic || !isVisible(t.Enclosing())):
		return false
	}
	return areVisible(t.Args())
}

func areVisible(all []*types.Type) bool {
	return !slices.ContainsFunc(all, func(t *types.Type) bool { return !isVisible(t) })
}

// declaredFields lists instance fields, then static ones, then those of each thread. CoreLib reads constants from metadata itself.
func (c call) declaredFields(t vm.TypeHandle, result mem.Ptr[vm.FieldHandle], count outInt) flag {
	fields := slices.DeleteFunc(c.Thread.Handles.TypeFor(t).Fields(), func(f *types.Field) bool { return f.Flags().Has(metadata.FieldLiteral) })
	rank := func(f *types.Field) int { return int(flagOf(f.IsStatic()) + flagOf(f.IsThreadStatic())) }
	slices.SortStableFunc(fields, func(a, b *types.Field) int { return rank(a) - rank(b) })
	room := result.Slice(count.Get())
	count.Set(int32(len(fields)))
	if len(fields) > len(room) {
		return 0
	}
	for i, f := range fields {
		room[i] = c.Thread.Handles.FieldHandleOf(f)
	}
	return 1
}
