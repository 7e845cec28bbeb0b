// Package accessor writes the IL of methods that have an UnsafeAccessorAttribute, and so reach another type's private member.
package accessor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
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

// Is reports whether a method asks the runtime for a body that reaches another type's private member.
func Is(m *types.Method) bool {
	return m.HasAttribute(compilerServices, "UnsafeAccessorAttribute")
}

func invalidAccessor() *vm.Failure {
	return vm.Failf(contract.BadImageFormatException, "Invalid usage of UnsafeAccessorAttribute.")
}

// Body returns the IL of such a method, or throws if it names no member. The loader finds the types that it gives by name.
func Body(t *vm.Thread, assemblies *loader.Loader, m *types.Method) *types.Body {
	attribute, _ := m.Assembly().Module().FindAttribute(m.Token(), compilerServices, "UnsafeAccessorAttribute")
	arguments := metadata.ParseArguments(attribute.Value, metadata.ElementEnum)
	kind, given := accessorKind(arguments.Fixed[0].Number), arguments.Named["Name"].Text
	sig := accessorSignature(t, assemblies, m, kind)
	switch {
	case !m.IsStatic(), kind > accessStaticField:
		panic(invalidAccessor())
	case kind == accessConstructor && (given != "" || !sig.Return.IsNamed() && !sig.Return.IsArray() || sig.Return.Kind() == types.Void):
		panic(invalidAccessor())
	case kind != accessConstructor && len(sig.Params) == 0:
		panic(invalidAccessor())
	}
	op, member := accessorSearch{m, kind, cmp.Or(given, m.Name()), sig}.find()
	var b il.Builder
	tokens := types.NewTokens()
	for i, param := range sig.Params {
		if i == 0 && kind.isStatic() {
			continue // It only names the type.
		}
		isGivenByName := param != m.Signature().Params[i]
		if isGivenByName && param.Kind() == types.ByRef && param.Elem().IsReference() {
			b.EmitInt(il.Ldarg, int64(i))
			b.Emit(il.LdindRef)
			b.EmitToken(il.Castclass, tokens.Add(param.Elem()))
			b.Emit(il.Pop)
		}
		b.EmitInt(il.Ldarg, int64(i))
		if isGivenByName && param.IsReference() {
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

func (k accessorKind) isStatic() bool { return k == accessStaticMethod || k == accessStaticField }

// accessorSignature replaces the types that UnsafeAccessorTypeAttribute gives by name.
func accessorSignature(t *vm.Thread, assemblies *loader.Loader, m *types.Method, kind accessorKind) *types.Signature {
	const misuse = "Invalid usage of UnsafeAccessorTypeAttribute."
	module := m.Assembly().Module()
	all := typesIn(m.Signature())
	for param := range module.Params(m.Token()).All() {
		attribute, ok := module.FindAttribute(param, compilerServices, "UnsafeAccessorTypeAttribute")
		index := module.Param(param).Sequence
		if !ok || index >= len(all) {
			continue
		}
		named := assemblies.TypeNamed(t, attribute.TextArgument(), m.Assembly(), m)
		switch {
		case named.IsValueType(), named.Kind() == types.ByRef && named.Elem().IsValueType():
			panic(vm.Failf(contract.NotSupportedException, "ValueTypes are not supported with UnsafeAccessorTypeAttribute."))
		case all[index] != declaredFor(named):
			panic(vm.Failf(contract.BadImageFormatException, misuse))
		case index == 0 && (named.Kind() == types.ByRef || kind == accessField || kind == accessStaticField):
			// Any object could be stored through such a result.
			panic(vm.Failf(contract.NotSupportedException, misuse))
		}
		all[index] = named
	}
	return &types.Signature{Return: all[0], Params: all[1:]}
}

// declaredFor returns the type that an accessor must declare in place of one that it gives by name.
func declaredFor(named *types.Type) *types.Type {
	switch named.Kind() {
	case types.ByRef:
		return declaredFor(named.Elem()).ByRef()
	case types.Pointer, types.FunctionPointer:
		return named.Universe().Core.Void.Pointer()
	}
	return named.Universe().Core.Object
}

// An accessorSearch looks for the member that an accessor stands for.
type accessorSearch struct {
	accessor *types.Method
	kind     accessorKind
	name     string
	// sig has the types that are given by name in place of those that are declared.
	sig *types.Signature
}

func (s accessorSearch) find() (il.Opcode, types.Member) {
	if s.kind == accessConstructor {
		s.name = ".ctor"
		return il.Newobj, s.findMethod(s.sig.Return)
	}
	owner := s.sig.Params[0]
	switch {
	case owner.Kind() == types.ByRef:
		owner = owner.Elem()
	case owner.IsValueType() && !s.kind.isStatic():
		panic(invalidAccessor())
	}
	switch {
	case !owner.IsNamed() && !owner.IsArray():
		panic(invalidAccessor())
	case s.kind == accessField:
		return il.Ldflda, s.findField(owner)
	case s.kind == accessStaticField:
		return il.Ldsflda, s.findField(owner)
	case s.kind == accessStaticMethod || owner.IsValueType():
		return il.Call, s.findMethod(owner)
	}
	return il.Callvirt, s.findMethod(owner)
}

// typesIn lists a signature's result and then its parameters.
func typesIn(sig *types.Signature) []*types.Type {
	return append([]*types.Type{sig.Return}, sig.Params...)
}

// declares reports whether the accessor has a type at an index of typesIn. It must also spell that type as the member's
// definition does, with the same generic parameters in the same places.
func (s accessorSearch) declares(index int, exact, spelled *types.Type, g types.Generics) bool {
	isByName := typesIn(s.accessor.Signature())[index] != typesIn(s.sig)[index]
	return typesIn(s.sig)[index] == exact && (isByName || typesIn(s.accessor.Typical().Signature())[index].Substitute(g) == spelled)
}

func (s accessorSearch) findField(owner *types.Type) *types.Field {
	if s.sig.Return.Kind() != types.ByRef || len(s.sig.Params) != 1 {
		panic(invalidAccessor())
	}
	definition := owner.Definition()
	for _, f := range owner.Fields() {
		if f.Name() == s.name && f.IsStatic() == s.kind.isStatic() && !f.Flags().Has(metadata.FieldLiteral) &&
			s.declares(0, f.Type().ByRef(), f.On(definition).Type().ByRef(), definition.Generics()) {
			return f
		}
	}
	panic(vm.Failf(contract.MissingFieldException, "Field not found: '%s.%s'.", owner.FullName(), s.name))
}

// skipped is how many of the accessor's parameters are not the method's.
func (s accessorSearch) skipped() int {
	if s.kind == accessConstructor {
		return 0
	}
	return 1
}

func (s accessorSearch) findMethod(owner *types.Type) *types.Method {
	found := slices.DeleteFunc(owner.MethodsNamed(func(name string) bool { return name == s.name }), s.rejects)
	if len(found) > 1 {
		own := modifiersOf(s.accessor, s.skipped())
		found = slices.DeleteFunc(found, func(m *types.Method) bool { return modifiersOf(m, 0) != own })
		if len(found) != 1 {
			panic(vm.Failf(contract.AmbiguousMatchException, "Ambiguity in binding of UnsafeAccessorAttribute."))
		}
	}
	if len(found) == 0 {
		panic(vm.Failf(contract.MissingMethodException, "Method not found: '%s.%s'.", owner.FullName(), s.name))
	}
	g := types.Generics{Type: s.accessor.Typical().Owner().Args(), Method: s.accessor.Typical().Args()}
	for i, param := range found[0].Args() {
		if !param.Admits(g.Method[i], g) {
			panic(vm.Failf(contract.InvalidProgramException, "Generic method constraints do not match."))
		}
	}
	return found[0].Instantiate(s.accessor.Args()...)
}

func (s accessorSearch) rejects(m *types.Method) bool {
	if m.IsStatic() != s.kind.isStatic() || len(m.Args()) != len(s.accessor.Args()) ||
		len(m.Signature().Params) != len(s.sig.Params)-s.skipped() {
		return true
	}
	exact := m.Instantiate(s.accessor.Args()...).Signature()
	typical := m.Typical()
	for i, param := range exact.Params {
		if !s.declares(1+s.skipped()+i, param, typical.Signature().Params[i], typical.Generics()) {
			return true
		}
	}
	return s.kind != accessConstructor && !s.declares(0, exact.Return, typical.Signature().Return, typical.Generics())
}

// modifiersOf lists the custom modifiers in a method's signature, without those of its first parameters.
func modifiersOf(m *types.Method, skipped int) string {
	var list strings.Builder
	var visit func(*metadata.TypeSig)
	visitMethod := func(sig *metadata.MethodSig, skipped int) {
		visit(&sig.Result)
		for i := skipped; i < len(sig.Params); i++ {
			list.WriteByte(',')
			visit(&sig.Params[i])
		}
	}
	visit = func(sig *metadata.TypeSig) {
		for ; sig != nil; sig = sig.Inner {
			if sig.IsModifier() {
				list.WriteString(m.Assembly().Module().Name(sig.Token) + " ")
			} else if sig.Method != nil {
				list.WriteByte(byte(sig.Method.Convention))
				visitMethod(sig.Method, 0)
			}
		}
	}
	sig, _ := metadata.ParseMethodSig(m.SignatureBlob()) // It has been resolved before.
	visitMethod(&sig, skipped)
	return list.String()
}
