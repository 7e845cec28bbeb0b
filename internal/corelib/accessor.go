package corelib

import (
	"slices"

	"github.com/vitro/vitro/internal/il"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// accessorKind is UnsafeAccessorKind.
type accessorKind uint32

const (
	accessConstructor accessorKind = iota
	accessMethod
	accessStaticMethod
	accessField
	accessStaticField
)

const compilerServices = "System.Runtime.CompilerServices"

// IsAccessor reports whether a method asks the runtime for a body that reaches another type's private member.
func IsAccessor(m *types.Method) bool {
	return m.HasAttribute(compilerServices, "UnsafeAccessorAttribute")
}

func invalidAccessor() *vm.Failure {
	return vm.Failf("System.BadImageFormatException", "Invalid usage of UnsafeAccessorAttribute.")
}

func (c call) accessorBody(m *types.Method) *types.Body {
	attribute, _ := m.Assembly().Module().FindAttribute(m.Token(), compilerServices, "UnsafeAccessorAttribute")
	r := metadata.NewBlobReader(attribute.Value)
	r.Uint16()
	kind, name := accessorKind(r.Uint32()), m.Name()
	if r.Uint16() > 0 {
		r.Bytes(2) // a property, and a string
		r.SerString()
		name, _ = r.SerString()
	}
	sig := c.accessorSignature(m)
	if !m.IsStatic() || kind > accessStaticField || kind != accessConstructor && len(sig.Params) == 0 {
		panic(invalidAccessor())
	}
	op, member := findAccessed(m, kind, name, sig)
	var b il.Builder
	tokens := types.NewTokens()
	for i, param := range sig.Params {
		if i > 0 || kind != accessStaticMethod && kind != accessStaticField {
			b.EmitInt(il.Ldarg, int64(i))
		} else {
			continue
		}
		if param != m.Signature().Params[i] && param.IsReference() {
			b.EmitToken(il.Castclass, tokens.Add(param))
		}
	}
	b.EmitToken(op, tokens.Add(member))
	b.Emit(il.Ret)
	body, err := b.Body()
	if err != nil {
		panic(invalidAccessor())
	}
	return &types.Body{Body: body, Scope: tokens}
}

// accessorSignature replaces the types that UnsafeAccessorTypeAttribute gives by name.
func (c call) accessorSignature(m *types.Method) *types.Signature {
	module, all := m.Assembly().Module(), append([]*types.Type{m.Signature().Return}, m.Signature().Params...)
	for param := range module.Params(m.Token()).All() {
		if attribute, ok := module.FindAttribute(param, compilerServices, "UnsafeAccessorTypeAttribute"); ok {
			r := metadata.NewBlobReader(attribute.Value)
			r.Uint16()
			name, _ := r.SerString()
			all[module.Param(param).Sequence] = c.typeNamed(name, m.Assembly(), m)
		}
	}
	return &types.Signature{Return: all[0], Params: all[1:]}
}

func findAccessed(accessor *types.Method, kind accessorKind, name string, sig *types.Signature) (il.Opcode, types.Member) {
	if kind == accessConstructor {
		return il.Newobj, findAccessedMethod(accessor, sig.Return, ".ctor", false, &types.Signature{Return: sig.Return.Universe().Core.Void, Params: sig.Params})
	}
	owner, isStatic := sig.Params[0], kind == accessStaticMethod || kind == accessStaticField
	if owner.Kind() == types.ByRef {
		owner = owner.Elem()
	} else if owner.IsValueType() && !isStatic {
		panic(invalidAccessor())
	}
	if kind == accessMethod || kind == accessStaticMethod {
		op := map[bool]il.Opcode{false: il.Callvirt, true: il.Call}[isStatic || owner.IsValueType()]
		return op, findAccessedMethod(accessor, owner, name, isStatic, &types.Signature{Return: sig.Return, Params: sig.Params[1:]})
	}
	if sig.Return.Kind() != types.ByRef || len(sig.Params) != 1 {
		panic(invalidAccessor())
	}
	f := owner.FieldNamed(name)
	if f == nil || f.Owner() != owner || f.IsStatic() != isStatic || f.Type() != sig.Return.Elem() {
		panic(vm.Failf("System.MissingFieldException", "Field not found: '%s.%s'.", owner.FullName(), name))
	}
	return map[bool]il.Opcode{false: il.Ldflda, true: il.Ldsflda}[isStatic], f
}

func findAccessedMethod(accessor *types.Method, owner *types.Type, name string, isStatic bool, want *types.Signature) *types.Method {
	for _, m := range owner.Methods() {
		if m.Name() != name || m.IsStatic() != isStatic || len(m.Args()) != len(accessor.Args()) && m.IsGeneric() {
			continue
		}
		if m.IsGeneric() {
			m = m.Instantiate(accessor.Args()...)
		}
		if have := m.Signature(); have.Return == want.Return && slices.Equal(have.Params, want.Params) {
			return m
		}
	}
	panic(vm.Failf(missingMethod, "Method not found: '%s.%s'.", owner.FullName(), name))
}
