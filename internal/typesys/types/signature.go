package types

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A Signature is what a method, call site or function pointer takes and returns. It must not be changed.
type Signature struct {
	Convention metadata.CallingConvention
	Return     *Type
	Params     []*Type // without an implicit this
}

// HasThis reports whether a this that Params leaves out comes first.
func (s *Signature) HasThis() bool {
	return s.Convention.Has(metadata.ConventionHasThis) && !s.Convention.Has(metadata.ConventionExplicitThis)
}

// IsUnmanaged reports whether a call with this signature goes to native code.
func (s *Signature) IsUnmanaged() bool { return s.Convention.IsUnmanaged() }

// Substitute returns s with its generic parameters replaced.
func (s *Signature) Substitute(g Generics) *Signature {
	result := &Signature{s.Convention, s.Return.Substitute(g), make([]*Type, len(s.Params))}
	for i, param := range s.Params {
		result.Params[i] = param.Substitute(g)
	}
	return result
}

// Signature resolves a signature of a's.
func (a *Assembly) Signature(sig *metadata.MethodSig, g Generics) *Signature {
	return sigResolver{assembly: a, generics: g}.signature(sig)
}

// TypeOf resolves a type that a signature of a's spells.
func (a *Assembly) TypeOf(sig *metadata.TypeSig, g Generics) *Type {
	return sigResolver{assembly: a, generics: g}.typeOf(sig)
}

// A sigResolver gives the signatures of one assembly their meaning.
type sigResolver struct {
	assembly *Assembly
	generics Generics
	// positional reads every method type parameter as its position alone.
	positional bool
	depth      int // of TypeSpecs within TypeSpecs
}

func (r sigResolver) signature(sig *metadata.MethodSig) *Signature {
	s := &Signature{sig.Convention &^ metadata.ConventionGeneric, r.typeOf(&sig.Result), make([]*Type, len(sig.Params))}
	for i := range sig.Params {
		s.Params[i] = r.typeOf(&sig.Params[i])
	}
	return s
}

func (r sigResolver) typeOf(sig *metadata.TypeSig) *Type {
	u := r.assembly.context.u
	switch sig.Element {
	case metadata.ElementString:
		return u.Core.String
	case metadata.ElementObject:
		return u.Core.Object
	case metadata.ElementTypedByRef:
		return u.Core.TypedReference
	case metadata.ElementClass, metadata.ElementValueType:
		return r.token(sig.Token)
	case metadata.ElementPtr:
		return r.typeOf(sig.Inner).Pointer()
	case metadata.ElementByRef:
		return r.typeOf(sig.Inner).ByRef()
	case metadata.ElementSZArray:
		return r.typeOf(sig.Inner).Vector()
	case metadata.ElementArray:
		return r.typeOf(sig.Inner).Array(sig.Shape.Rank)
	case metadata.ElementFnPtr:
		return u.FunctionPointer(r.signature(sig.Method))
	case metadata.ElementVar:
		return r.argument(r.generics.Type, sig.Index)
	case metadata.ElementMVar:
		if r.positional {
			return u.position(sig.Index)
		}
		return r.argument(r.generics.Method, sig.Index)
	case metadata.ElementGenericInst:
		args := make([]*Type, 0, 4)
		for i := range sig.Args {
			args = append(args, r.typeOf(&sig.Args[i]))
		}
		return r.typeOf(sig.Inner).Instantiate(args...)
	case metadata.ElementModOpt, metadata.ElementModReq, metadata.ElementModInternal, metadata.ElementPinned:
		return r.typeOf(sig.Inner)
	case metadata.ElementInternal:
		if r.generics.Handles != nil {
			return r.generics.Handles(sig.Handle)
		}
	default:
		if kind := Kind(sig.Element); kind == Void || kind.IsPrimitive() {
			return u.primitives[kind]
		}
	}
	panic(r.assembly.malformed("a signature holds element type 0x%X", uint8(sig.Element)))
}

func (r sigResolver) argument(args []*Type, index int) *Type {
	if index >= len(args) {
		panic(r.assembly.malformed("a signature names generic parameter %d of %d", index, len(args)))
	}
	return args[index]
}

func (r sigResolver) token(token metadata.Token) *Type {
	a := r.assembly
	switch token.Table() {
	case metadata.TableTypeDef:
		return a.definition(token, 0)
	case metadata.TableTypeRef:
		return a.reference(token, 0)
	}
	r.depth++
	if r.depth > MaxSignatureDepth {
		panic(a.malformed("signatures nest more than %d deep", MaxSignatureDepth))
	}
	return r.typeOf(a.typeSpec(token))
}

// A sigView is an unresolved signature with what its type parameters stand for. Views are compared by structure, so
// that a type whose name differs is never loaded, and so that custom modifiers count.
type sigView struct {
	sigResolver
	sig *metadata.MethodSig
}

// signatureUnder views m's signature as a member of an instantiation of its owner, or of its definition if nil.
func (m *methodDef) signatureUnder(owner *Type) sigView {
	if owner == nil {
		owner = m.owner.self
	}
	return sigView{sigResolver{assembly: m.assembly, generics: owner.Generics(), positional: true}, m.sig()}
}

func sameSignature(r sigResolver, x *metadata.MethodSig, s sigResolver, y *metadata.MethodSig) bool {
	return sameParams(r, x, s, y) && sameType(r, &x.Result, s, &y.Result)
}

func sameParams(r sigResolver, x *metadata.MethodSig, s sigResolver, y *metadata.MethodSig) bool {
	if x.Convention != y.Convention || x.GenericParams != y.GenericParams || x.FixedParams != y.FixedParams {
		return false
	}
	for i := range x.FixedParams {
		if !sameType(r, &x.Params[i], s, &y.Params[i]) {
			return false
		}
	}
	return true
}

func sameType(r sigResolver, x *metadata.TypeSig, s sigResolver, y *metadata.TypeSig) bool {
	switch {
	case x.IsModifier() || y.IsModifier():
		return x.Element == y.Element && sameToken(r, x.Token, s, y.Token) && sameType(r, x.Inner, s, y.Inner)
	case x.Element == metadata.ElementVar || y.Element == metadata.ElementVar:
		return r.typeOf(x) == s.typeOf(y)
	case x.Element != y.Element:
		return false
	}
	switch x.Element {
	case metadata.ElementClass, metadata.ElementValueType:
		return sameToken(r, x.Token, s, y.Token)
	case metadata.ElementMVar:
		return x.Index == y.Index
	case metadata.ElementFnPtr:
		return sameSignature(r, x.Method, s, y.Method)
	case metadata.ElementArray:
		return x.Shape.Rank == y.Shape.Rank && sameType(r, x.Inner, s, y.Inner)
	}
	if x.Inner != nil && !sameType(r, x.Inner, s, y.Inner) || len(x.Args) != len(y.Args) {
		return false
	}
	for i := range x.Args {
		if !sameType(r, &x.Args[i], s, &y.Args[i]) {
			return false
		}
	}
	return true
}

func sameToken(r sigResolver, x metadata.Token, s sigResolver, y metadata.Token) bool {
	if x.Table() != metadata.TableTypeSpec && y.Table() != metadata.TableTypeSpec {
		if r.assembly == s.assembly && x == y {
			return true
		}
		if r.assembly.module.Name(x) != s.assembly.module.Name(y) {
			return false
		}
	}
	return r.token(x) == s.token(y)
}

// findInChain returns the nearest acceptable method of t or its bases that has a name and signature, with its owner.
func (t *Type) findInChain(name string, want sigView, accept func(*methodDef) bool) (*Type, *methodDef) {
	for ; t != nil && t.def != nil; t = t.Base() {
		// Later methods win, as on .NET, when an instantiation gives two the same signature.
		for _, m := range slices.Backward(t.def.methodsNamed(name)) {
			if !accept(m) || m.paramCount() != want.sig.FixedParams {
				continue
			}
			if have := m.signatureUnder(t); sameSignature(have.sigResolver, have.sig, want.sigResolver, want.sig) {
				return t, m
			}
		}
	}
	return nil, nil
}
