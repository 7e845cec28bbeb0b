package types

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A sigView is a method's unresolved signature with what its type parameters stand for. Views are compared by structure, so
// that a type whose name differs is never loaded, and so that custom modifiers count.
type sigView struct {
	// header counts only the parameters before a vararg call's sentinel.
	header metadata.MethodHeader
	// types stands at the result, which the parameters follow.
	types sigReader
}

// viewSignature reads the type parameters in a method's signature as the arguments of its owner.
func (a *Assembly) viewSignature(blob []byte, owner *Type) sigView {
	v := sigView{types: a.readSignature(blob, owner.Generics())}
	v.types.positional = true
	v.header = v.types.blob.MethodHeader()
	if v.header.Convention.Kind() == metadata.ConventionVarArg {
		v.header.Params = must(metadata.ParseMethodSig(blob)).FixedParams
	}
	return v
}

// signatureUnder views m's signature as a member of an instantiation of its owner.
func (m *methodDef) signatureUnder(owner *Type) sigView {
	return m.assembly().viewSignature(m.blob(), owner)
}

func sameParams(x, y sigView) bool {
	if x.header != y.header {
		return false
	}
	x.types.blob.Type()
	y.types.blob.Type()
	for range x.header.Params {
		if !sameType(&x.types, &y.types) {
			return false
		}
	}
	return true
}

func sameResult(x, y sigView) bool { return sameType(&x.types, &y.types) }

// sameType reads a type from each. If they differ, it may stop in the middle.
func sameType(x, y *sigReader) bool {
	isModified := isModifier(x.peek()) || isModifier(y.peek())
	switch {
	case !isModified && (x.peek() == metadata.ElementVar || y.peek() == metadata.ElementVar):
		return x.nextType() == y.nextType()
	case x.peek() != y.peek():
		return false
	}
	x.enter()
	isSame := sameAfter(y.enter(), x, y)
	x.depth--
	y.depth--
	return isSame
}

func isModifier(element metadata.ElementType) bool {
	return element == metadata.ElementModOpt || element == metadata.ElementModReq
}

// sameAfter compares the rest of two types that begin with the same element.
func sameAfter(element metadata.ElementType, x, y *sigReader) bool {
	switch element {
	case metadata.ElementModOpt, metadata.ElementModReq:
		return sameToken(x, y) && sameType(x, y)
	case metadata.ElementClass, metadata.ElementValueType:
		return sameToken(x, y)
	case metadata.ElementPtr, metadata.ElementByRef, metadata.ElementSZArray, metadata.ElementPinned:
		return sameType(x, y)
	case metadata.ElementMVar:
		return x.blob.Compressed() == y.blob.Compressed()
	case metadata.ElementArray:
		return sameType(x, y) && x.blob.ArrayShape().Rank == y.blob.ArrayShape().Rank
	case metadata.ElementGenericInst:
		if !sameType(x, y) {
			return false
		}
		count := x.blob.ArgumentCount()
		return count == y.blob.ArgumentCount() && sameTypes(count, x, y)
	case metadata.ElementFnPtr:
		header := x.blob.MethodHeader()
		return header == y.blob.MethodHeader() && sameTypes(1+header.Params, x, y)
	}
	return x.typeAfter(element) == y.typeAfter(element)
}

func sameTypes(count int, x, y *sigReader) bool {
	for range count {
		if x.blob.SkipSentinel() != y.blob.SkipSentinel() || !sameType(x, y) {
			return false
		}
	}
	return true
}

func sameToken(x, y *sigReader) bool {
	ofX := x.blob.TypeToken()
	ofY := y.blob.TypeToken()
	if ofX.Table() != metadata.TableTypeSpec && ofY.Table() != metadata.TableTypeSpec {
		if x.assembly == y.assembly && ofX == ofY {
			return true
		}
		if x.assembly.module.Name(ofX) != y.assembly.module.Name(ofY) {
			return false
		}
	}
	return x.token(ofX) == y.token(ofY)
}

// findInChain returns the nearest acceptable method of t or its bases that has a name and signature, with its owner.
func (t *Type) findInChain(name string, want sigView, accept func(*methodDef) bool) (*Type, *methodDef) {
	for ; t != nil && t.def != nil; t = t.Base() {
		// Later methods win, as on .NET, when an instantiation gives two the same signature.
		for _, m := range slices.Backward(t.def.methodsNamed(name)) {
			if !accept(m) {
				continue
			}
			if have := m.signatureUnder(t); sameParams(have, want) && sameResult(have, want) {
				return t, m
			}
		}
	}
	return nil, nil
}
