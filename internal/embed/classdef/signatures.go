package classdef

import (
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// tokenOf returns a TypeRef or a TypeSpec.
func (m *module) tokenOf(t *types.Type) token {
	if t.IsNamed() && !t.IsGeneric() {
		return m.referenceTo(t)
	}
	return m.builder.Add(metadata.TableTypeSpec, m.builder.Blob(m.appendType(nil, t)))
}

// referenceTo returns the TypeRef of a definition.
func (m *module) referenceTo(definition *types.Type) token {
	if known, ok := m.types[definition]; ok {
		return known
	}
	scope := m.assemblyRef(definition.Assembly())
	if outer := definition.Enclosing(); outer != nil {
		scope = m.referenceTo(outer.Definition())
	}
	b := m.builder
	namespace, name := definition.Assembly().Module().TypeName(definition.Token())
	m.types[definition] = b.Add(metadata.TableTypeRef, cell(scope), b.String(name), b.String(namespace))
	return m.types[definition]
}

func (m *module) assemblyRef(target *types.Assembly) token {
	if _, ok := m.assemblies[target]; !ok {
		m.assemblies[target] = m.assembly.AddReference(target)
	}
	return m.assemblies[target]
}

// signatureOf spells that of a method anew. It starts from the method's own spelling, since an override must repeat its modifiers.
func (m *module) signatureOf(method *types.Method) []byte {
	method.Signature() // It throws if that is malformed.
	spelled, _ := metadata.ParseMethodSig(method.SignatureBlob())
	return m.appendMethodSig(nil, &spelled, method)
}

func (m *module) appendMethodSig(blob []byte, sig *metadata.MethodSig, of *types.Method) []byte {
	blob = append(blob, byte(sig.Convention))
	if sig.Convention.Has(metadata.ConventionGeneric) {
		blob = appendCount(blob, sig.GenericParams)
	}
	blob = appendCount(blob, len(sig.Params))
	blob = m.appendTypeSig(blob, &sig.Result, of)
	for i := range sig.Params {
		blob = m.appendTypeSig(blob, &sig.Params[i], of)
	}
	return blob
}

// appendTypeSig copies a type from a method's signature, with the arguments of the method's owner in place of its parameters.
func (m *module) appendTypeSig(blob []byte, sig *metadata.TypeSig, of *types.Method) []byte {
	if sig.Element == metadata.ElementVar {
		return m.appendType(blob, of.Owner().Args()[sig.Index])
	}
	blob = append(blob, byte(sig.Element))
	if !sig.Token.IsNil() {
		named := of.Assembly().Type(sig.Token, of.Generics())
		blob = metadata.AppendTypeToken(blob, m.referenceTo(named.Definition()))
	}
	if sig.Inner != nil {
		blob = m.appendTypeSig(blob, sig.Inner, of)
	}
	switch sig.Element {
	case metadata.ElementMVar:
		blob = appendCount(blob, sig.Index)
	case metadata.ElementArray:
		blob = appendShape(blob, sig.Shape.Rank)
	case metadata.ElementFnPtr:
		blob = m.appendMethodSig(blob, sig.Method, of)
	case metadata.ElementGenericInst:
		blob = appendCount(blob, len(sig.Args))
		for i := range sig.Args {
			blob = m.appendTypeSig(blob, &sig.Args[i], of)
		}
	}
	return blob
}

// appendType spells a type that can be a type argument, or a pointer to one.
func (m *module) appendType(blob []byte, t *types.Type) []byte {
	core := &t.Universe().Core
	switch kind := t.Kind(); {
	case t == core.String:
		return append(blob, byte(metadata.ElementString))
	case t == core.Object:
		return append(blob, byte(metadata.ElementObject))
	case kind == types.Void, kind.IsPrimitive():
		return append(blob, byte(kind))
	case kind == types.Vector:
		return m.appendType(append(blob, byte(metadata.ElementSZArray)), t.Elem())
	case kind == types.Pointer:
		return m.appendType(append(blob, byte(metadata.ElementPtr)), t.Elem())
	case kind == types.Array:
		blob = m.appendType(append(blob, byte(metadata.ElementArray)), t.Elem())
		return appendShape(blob, t.Rank())
	case !t.IsGeneric():
		return m.appendDefinition(blob, t)
	}
	blob = m.appendDefinition(append(blob, byte(metadata.ElementGenericInst)), t.Definition())
	blob = appendCount(blob, len(t.Args()))
	for _, arg := range t.Args() {
		blob = m.appendType(blob, arg)
	}
	return blob
}

func (m *module) appendDefinition(blob []byte, definition *types.Type) []byte {
	element := metadata.ElementClass
	if definition.IsValueType() {
		element = metadata.ElementValueType
	}
	return metadata.AppendTypeToken(append(blob, byte(element)), m.referenceTo(definition))
}

// appendShape gives no sizes and no lower bounds, which make no difference to a type.
func appendShape(blob []byte, rank int) []byte { return append(appendCount(blob, rank), 0, 0) }

func appendCount(blob []byte, n int) []byte { return metadata.AppendCompressed(blob, uint32(n)) }
