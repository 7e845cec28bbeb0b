package types

import (
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// Type resolves a TypeDef, TypeRef or TypeSpec of a's.
func (a *Assembly) Type(token metadata.Token, g Generics) *Type {
	r := a.readSignature(nil, g)
	return r.token(token)
}

// genericOf returns the definition that a TypeSpec instantiates. It reports false for any other TypeSpec.
func (a *Assembly) genericOf(spec metadata.Token) (metadata.Token, bool) {
	r := metadata.NewBlobReader(a.module.TypeSpec(spec))
	if metadata.ElementType(r.Byte()) != metadata.ElementGenericInst {
		return 0, false
	}
	r.ExpectGenericType()
	return r.Type().Token, true
}

// reference resolves a TypeRef. The depth counts the references that are nested in it.
func (a *Assembly) reference(token metadata.Token, depth int) *Type {
	if t := a.references.get(token.Row()); t != nil {
		return t
	}
	if depth > MaxSignatureDepth {
		panic(a.malformed("type references nest more than %d deep", MaxSignatureDepth))
	}
	row := a.module.TypeRef(token)
	home := a
	var t *Type
	switch row.Scope.Table() {
	case metadata.TableTypeRef:
		outer := a.reference(row.Scope, depth+1)
		t = outer.nested(row.Namespace, row.Name)
		home = outer.Assembly()
	case metadata.TableAssemblyRef:
		home = a.Referenced(row.Scope)
		fallthrough
	default:
		t = home.topLevel(row.Namespace, row.Name, 0)
	}
	if t == nil {
		panic(home.MissingType(qualify(row.Namespace, row.Name)))
	}
	return a.references.put(token.Row(), t)
}

// declaringDefinition returns the definition through which a MethodDef or MemberRef is named.
func (a *Assembly) declaringDefinition(member metadata.Token) *Type {
	if member.Table() != metadata.TableMemberRef {
		return a.definition(a.module.Owner(member), 0)
	}
	return a.uninstantiated(a.module.MemberRef(member).Parent, Generics{})
}

// uninstantiated is Type that stops at the definition of a generic type, and so loads none of its arguments.
func (a *Assembly) uninstantiated(token metadata.Token, g Generics) *Type {
	if token.Table() == metadata.TableTypeSpec {
		if definition, ok := a.genericOf(token); ok {
			token = definition
		}
	}
	return a.Type(token, g)
}

// Member resolves any token that names a type, method or field.
func (a *Assembly) Member(token metadata.Token, g Generics) Member {
	switch token.Table() {
	case metadata.TableMemberRef:
		return a.memberRef(token, g)
	case metadata.TableField:
		return a.Field(token, g)
	case metadata.TableMethodDef, metadata.TableMethodSpec:
		return a.Method(token, g)
	}
	return a.Type(token, g)
}

// Method resolves a MethodDef, MemberRef or MethodSpec of a's.
func (a *Assembly) Method(token metadata.Token, g Generics) *Method {
	switch token.Table() {
	case metadata.TableMethodDef:
		if m := a.methodDefs.get(token.Row()); m != nil {
			return m.on(m.owner.self)
		}
		owner := a.module.Owner(token)
		return a.definition(owner, 0).method(a.indexIn(a.module.Methods(owner), token))
	case metadata.TableMethodSpec:
		return a.methodSpec(token, g)
	case metadata.TableMemberRef:
		if m, ok := a.memberRef(token, g).(*Method); ok {
			return m
		}
	}
	panic(a.malformed("token %v is not a method", token))
}

// Field resolves a Field or MemberRef of a's.
func (a *Assembly) Field(token metadata.Token, g Generics) *Field {
	switch token.Table() {
	case metadata.TableField:
		if f := a.fieldRows.get(token.Row()); f != nil {
			return f
		}
		owner := a.module.Owner(token)
		return a.fieldRows.put(token.Row(), a.definition(owner, 0).field(a.indexIn(a.module.Fields(owner), token)))
	case metadata.TableMemberRef:
		if f, ok := a.memberRef(token, g).(*Field); ok {
			return f
		}
	}
	panic(a.malformed("token %v is not a field", token))
}

func (a *Assembly) indexIn(members metadata.List, token metadata.Token) int {
	index := members.Index(token)
	if index < 0 {
		panic(a.malformed("member %v is not in its owner's list", token))
	}
	return index
}

func (a *Assembly) methodSpec(token metadata.Token, g Generics) *Method {
	row := a.module.MethodSpec(token)
	r := a.readSignature(row.Instantiation, g)
	args := make([]*Type, 0, 4)
	for range r.blob.MethodSpecHeader() {
		args = append(args, r.nextType())
	}
	return a.Method(row.Method, g).Instantiate(args...)
}

// A memberRef is a resolved MemberRef, less the type arguments of its parent.
type memberRef struct {
	parent metadata.Token
	method *methodDef
	field  *fieldDef
}

func (a *Assembly) memberRef(token metadata.Token, g Generics) Member {
	ref := a.memberRefs.get(token.Row())
	if ref == nil {
		row := a.module.MemberRef(token)
		if row.Parent.Table() == metadata.TableMethodDef {
			return a.Method(row.Parent, g)
		}
		parent := a.parent(row.Parent, g)
		if parent.IsArray() {
			return a.arrayMethod(parent, row)
		}
		if bound := a.boundMembers.get(token.Row()); bound != nil {
			ref = bound.resolve(row.Parent)
		} else {
			ref = a.findMember(parent, row)
		}
		ref = a.memberRefs.put(token.Row(), ref)
	}
	parent := a.parent(ref.parent, g)
	if ref.field != nil {
		return ref.field.on(a.holder(parent, ref.field.owner))
	}
	return ref.method.on(a.holder(parent, ref.method.owner))
}

// A boundMember is a MethodDef or Field, of a type that may not be finished yet.
type boundMember struct {
	assembly *Assembly
	token    metadata.Token
}

// BindMember makes a MemberRef of a's mean a definition in another assembly, whatever its signature says.
func (a *Assembly) BindMember(token metadata.Token, target *Assembly, definition metadata.Token) {
	a.boundMembers.put(token.Row(), &boundMember{target, definition})
}

func (b *boundMember) resolve(parent metadata.Token) *memberRef {
	if b.token.Table() == metadata.TableField {
		return &memberRef{parent: parent, field: b.assembly.Field(b.token, Generics{}).def}
	}
	return &memberRef{parent: parent, method: b.assembly.Method(b.token, Generics{}).def}
}

func (a *Assembly) parent(token metadata.Token, g Generics) *Type {
	if token.Table() == metadata.TableModuleRef {
		return a.Global()
	}
	return a.Type(token, g)
}

func (a *Assembly) holder(parent *Type, d *typeDef) *Type {
	holder := parent.ancestor(d)
	if holder == nil {
		panic(a.malformed("'%s' does not derive from '%s'", parent, d.self))
	}
	return holder
}

func (a *Assembly) arrayMethod(array *Type, row metadata.MemberRef) *Method {
	r := metadata.NewBlobReader(row.Signature)
	if m := array.MethodNamed(row.Name, r.MethodHeader().Params); m != nil {
		return m
	}
	panic(missingMember(MissingMethod, array, row.Name, array.String()+"."+row.Name))
}

func (a *Assembly) findMember(parent *Type, row metadata.MemberRef) *memberRef {
	definition := parent.Definition()
	r := a.readSignature(row.Signature, definition.Generics())
	r.positional = true
	if metadata.IsFieldSig(row.Signature) {
		return &memberRef{parent: row.Parent, field: findField(definition, row.Name, r)}
	}
	_, found := definition.findInChain(row.Name, a.viewSignature(row.Signature, definition), func(m *methodDef) bool {
		return row.Name != ".ctor" || m.owner == definition.def
	})
	if found == nil {
		panic(missingMember(MissingMethod, parent, row.Name, describeMethod(definition, row.Name, r.signature())))
	}
	return &memberRef{parent: row.Parent, method: found}
}

// findField returns the nearest field of a definition or its bases that has a name and a signature, modifiers aside.
func findField(definition *Type, name string, signature sigReader) *fieldDef {
	signature.blob.FieldHeader()
	signature.skipModifiers()
	for t := definition; t != nil && t.def != nil; t = t.Base() {
		for f := range t.def.allFields {
			if f.name() != name {
				continue
			}
			have := t.def.assembly.readSignature(f.blob(), t.Generics())
			have.blob.FieldHeader()
			have.skipModifiers()
			if want := signature; sameType(&have, &want) {
				return f
			}
		}
	}
	panic(missingMember(MissingField, definition, name, definition.FullName()+"."+name))
}

// describeMethod words a method as MissingMethodException does.
func describeMethod(owner *Type, name string, sig *Signature) string {
	return fmt.Sprintf("%s %s.%s(%s)", sig.Return.brief(), owner.FullName(), name, briefList(sig.Params))
}

// Describe words m as the messages of exceptions do.
func (m *Method) Describe() string {
	return fmt.Sprintf("%s.%s(%s)", m.owner, m.Name(), briefList(m.Signature().Params))
}

func (t *Type) brief() string {
	if t.kind == Void || t.kind.IsPrimitive() {
		return t.Name()
	}
	return t.String()
}

func briefList(all []*Type) string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.brief()
	}
	return strings.Join(names, ", ")
}
