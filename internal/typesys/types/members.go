package types

import (
	"slices"
)

// Methods returns the methods that t itself declares.
func (t *Type) Methods() []*Method {
	all := make([]*Method, t.methodCount())
	for i := range all {
		all[i] = t.method(i)
	}
	return all
}

// MethodAt returns the method that t declares at an index, or nil past the last.
func (t *Type) MethodAt(index int) *Method {
	if index >= t.methodCount() {
		return nil
	}
	return t.method(index)
}

// MethodNamed returns the first method of that name that t declares with that many parameters, or any if negative.
// It returns nil if there is none.
func (t *Type) MethodNamed(name string, params int) *Method {
	for _, m := range t.methodDefsNamed(name) {
		if params < 0 || m.paramCount() == params {
			return m.on(t)
		}
	}
	return nil
}

// MethodsNamed returns the methods that t declares under the names that a function picks.
func (t *Type) MethodsNamed(isWanted func(name string) bool) (found []*Method) {
	for i := range t.methodCount() {
		if isWanted(t.methodName(i)) {
			found = append(found, t.method(i))
		}
	}
	return found
}

// MethodTaking returns the method of that name that t declares with those parameters, or nil.
func (t *Type) MethodTaking(name string, params ...*Type) *Method {
	for _, m := range t.methodDefsNamed(name) {
		if m.paramCount() == len(params) && slices.Equal(m.on(t).Signature().Params, params) {
			return m.on(t)
		}
	}
	return nil
}

// DefaultConstructor returns the instance constructor without parameters, or nil.
func (t *Type) DefaultConstructor() *Method { return t.MethodNamed(".ctor", 0) }

// Initializer returns t's type initializer, or nil.
func (t *Type) Initializer() *Method {
	if t.def == nil || t.def.isGrowing() {
		return nil
	}
	index := t.def.initializer.get(t.def.findInitializer)
	if index < 0 {
		return nil
	}
	return t.method(index)
}

// Fields returns the fields that t itself declares.
func (t *Type) Fields() []*Field {
	if t.def == nil {
		return nil
	}
	all := make([]*Field, len(t.def.fields()))
	for i := range all {
		all[i] = t.field(i)
	}
	return all
}

// FieldNamed returns the nearest field of that name in t or its bases, or nil.
func (t *Type) FieldNamed(name string) *Field {
	for ; t != nil && t.def != nil; t = t.Base() {
		for f := range t.def.allFields {
			if f.name() == name {
				return f.on(t)
			}
		}
	}
	return nil
}

func (t *Type) arrayMethodDefs() []*methodDef {
	if !t.IsArray() {
		return nil
	}
	return t.arrayMethods.get(t.makeArrayMethods)
}

func (t *Type) methodCount() int {
	if t.def != nil {
		return t.def.methodRows().Len()
	}
	return len(t.arrayMethodDefs())
}

func (t *Type) methodDefsNamed(name string) []*methodDef {
	if t.def != nil {
		return t.def.methodsNamed(name)
	}
	return slices.DeleteFunc(slices.Clone(t.arrayMethodDefs()), func(m *methodDef) bool { return m.name() != name })
}

// methodName reads a name without loading its method.
func (t *Type) methodName(index int) string {
	if t.def == nil {
		return t.arrayMethodDefs()[index].name()
	}
	return t.def.assembly.module.MethodName(t.def.methodRows().At(index))
}

// Members are found in sets of the whole universe. A list in each type would be mostly empty, for every instantiation anew.

func memberHash(owner *Type, index int32) uint32 { return hashOf(uint32(index), owner) }

func (t *Type) method(index int) *Method {
	u := t.Universe()
	isWanted := func(m *Method) bool { return m.owner == t && int(m.index) == index }
	if m := u.declaredMethods.find(memberHash(t, int32(index)), isWanted); m != nil {
		return m
	}
	m := &Method{owner: t, index: int32(index)}
	if t.def != nil {
		m.def = t.def.method(index)
	} else {
		m.def = t.arrayMethodDefs()[index]
	}
	if params := m.def.params(); params != nil {
		m.extra = &methodExtra{args: params, context: t.context}
	}
	return u.declaredMethods.intern(u, isWanted, m, (*uint32)(&m.id))
}

func (t *Type) field(index int) *Field {
	u := t.Universe()
	isWanted := func(f *Field) bool { return f.owner == t && int(f.index) == index }
	if f := u.declaredFields.find(memberHash(t, int32(index)), isWanted); f != nil {
		return f
	}
	f := &Field{def: &t.def.fields()[index], owner: t, index: int32(index)}
	return u.declaredFields.intern(u, isWanted, f, (*uint32)(&f.id))
}
