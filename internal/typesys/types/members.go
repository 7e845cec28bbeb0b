package types

import (
	"slices"
	"sync/atomic"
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
			return t.method(m.index)
		}
	}
	return nil
}

// MethodsNamed returns the methods that t declares under the names that a function picks.
func (t *Type) MethodsNamed(isWanted func(name string) bool) (found []*Method) {
	for i := range t.methodCount() {
		if t.def == nil && isWanted(t.method(i).Name()) || t.def != nil && isWanted(t.def.method(i).name) {
			found = append(found, t.method(i))
		}
	}
	return found
}

// MethodTaking returns the method of that name that t declares with those parameters, or nil.
func (t *Type) MethodTaking(name string, params ...*Type) *Method {
	for _, m := range t.methodDefsNamed(name) {
		if m.paramCount() == len(params) && slices.Equal(t.method(m.index).Signature().Params, params) {
			return t.method(m.index)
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
	index := t.def.initializer.get(func() int {
		for _, m := range t.def.methodsNamed(".cctor") {
			if m.isStatic() {
				return m.index
			}
		}
		return -1
	})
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
		for i, f := range t.def.fields() {
			if f.name == name {
				return t.field(i)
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
		return len(t.def.methods().defs)
	}
	return len(t.arrayMethodDefs())
}

func (t *Type) methodDefsNamed(name string) []*methodDef {
	if t.def != nil {
		return t.def.methodsNamed(name)
	}
	return slices.DeleteFunc(slices.Clone(t.arrayMethodDefs()), func(m *methodDef) bool { return m.name != name })
}

func (t *Type) method(index int) *Method {
	cell := &t.methods.get(func() []atomic.Pointer[Method] { return make([]atomic.Pointer[Method], t.methodCount()) })[index]
	if m := cell.Load(); m != nil {
		return m
	}
	m := &Method{owner: t, context: t.context}
	if t.def != nil {
		m.def = t.def.method(index)
	} else {
		m.def = t.arrayMethodDefs()[index]
	}
	m.args = m.def.params()
	return intern(t.u, &t.u.methods, cell, m, (*uint32)(&m.id))
}

func (t *Type) field(index int) *Field {
	defs := t.def.fields()
	cell := &t.fields.get(func() []atomic.Pointer[Field] { return make([]atomic.Pointer[Field], len(defs)) })[index]
	if f := cell.Load(); f != nil {
		return f
	}
	f := &Field{def: defs[index], owner: t}
	return intern(t.u, &t.u.fields, cell, f, (*uint32)(&f.id))
}
