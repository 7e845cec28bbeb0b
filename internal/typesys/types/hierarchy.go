package types

import "slices"

// Bases and interfaces are read and checked on the definition. An instantiation takes them by substitution.

type lineage struct {
	base  *Type
	depth int
}

// Base returns t's base class. Object, interfaces, pointers, byrefs and generic parameters have none.
func (t *Type) Base() *Type { return t.lineageWithin(nil).base }

// Depth returns how many base classes t has.
func (t *Type) Depth() int { return t.lineageWithin(nil).depth }

func (t *Type) lineageWithin(outer *trail) lineage {
	return t.lineage.get(func() lineage {
		switch {
		case t.IsArray():
			return lineage{t.Universe().Core.Array, 2}
		case t.def == nil:
			return lineage{}
		case t != t.Definition():
			l := t.Definition().lineageWithin(outer)
			if l.base != nil {
				l.base = l.base.Substitute(t.Generics())
			}
			return l
		}
		base := t.def.resolveBase()
		if base == nil {
			return lineage{}
		}
		return lineage{base, base.Definition().lineageWithin(outer.enter(t)).depth + 1}
	})
}

func (t *Type) checkBase(base *Type) {
	switch {
	case base.def == nil:
		t.refuse("the parent type is not a class")
	case base.IsInterface():
		t.refuse("the parent type is an interface")
	case base.IsSealed():
		t.refuse("the parent type is sealed")
	}
}

// Ancestor returns the type among t and its bases that has the same definition as another, or nil.
func (t *Type) Ancestor(like *Type) *Type {
	if like.def == nil {
		return like
	}
	return t.ancestor(like.def)
}

// ancestor returns the type among t and its bases that instantiates d, or nil.
func (t *Type) ancestor(d *typeDef) *Type {
	for t != nil && t.def != d {
		t = t.Base()
	}
	return t
}

// Interfaces returns all of t's interfaces, its base's first. A vector's generic interfaces are implied, not listed.
func (t *Type) Interfaces() []*Type { return t.interfacesWithin(nil) }

func (t *Type) interfacesWithin(outer *trail) []*Type {
	return t.interfaces.get(func() []*Type {
		switch {
		case t.IsArray():
			return t.Universe().Core.Array.Interfaces()
		case t.def == nil:
			return nil
		case t == t.Definition():
			return t.collectInterfaces(outer.enter(t))
		}
		open := t.Definition().interfacesWithin(outer)
		all := make([]*Type, 0, len(open))
		for _, iface := range open {
			all = appendNew(all, iface.Substitute(t.Generics()))
		}
		return all
	})
}

func (t *Type) collectInterfaces(outer *trail) []*Type {
	var all []*Type
	if base := t.Base(); base != nil {
		all = slices.Clip(base.Interfaces())
	}
	for _, declared := range t.def.declaredInterfaces() {
		if slices.Contains(all, declared) {
			continue
		}
		all = append(all, declared)
		for _, inherited := range declared.interfacesWithin(outer) {
			all = appendNew(all, inherited)
		}
	}
	return all
}

func appendNew[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

// Load works out all that t leaves until first use, and refuses a type that is invalid.
func (t *Type) Load() {
	if t.loaded.Load() {
		return
	}
	if t.elem != nil {
		t.elem.Load()
	}
	if t.def != nil {
		t.def.checkCreated()
		if base := t.Base(); base != nil {
			base.Load()
		}
		t.Layout()
		if !t.def.isSound() {
			validator{t.Definition()}.validate()
		}
	}
	t.loaded.Store(true)
}

// Trust spares t the checks of [Type.Load], which an earlier run has made with the same assemblies.
func (t *Type) Trust() {
	for ; t != nil && !t.loaded.Load(); t = t.loadedWith() {
		if t.def != nil && !t.def.assembly.isPrevalidated {
			t.def.isTrusted.Store(true)
		}
	}
}

// IsChecked reports whether t has been loaded, and nothing was taken on trust for that.
func (t *Type) IsChecked() bool {
	for ; t != nil; t = t.loadedWith() {
		if !t.loaded.Load() || t.def != nil && !t.def.assembly.isPrevalidated && !t.def.isValid.Load() {
			return false
		}
	}
	return true
}

// loadedWith returns the type that Load loads before t, or nil.
func (t *Type) loadedWith() *Type {
	if t.def == nil {
		return t.elem
	}
	return t.Base()
}

// A trail lists the types whose loading is under way, innermost first, to catch one that depends on itself.
type trail struct {
	t     *Type
	outer *trail
	depth int
}

// enter extends the trail by t, and refuses a cycle or an endless expansion.
func (r *trail) enter(t *Type) *trail {
	depth := 0
	if r != nil {
		depth = r.depth + 1
	}
	if depth > MaxGenericDepth {
		t.refuse("its definition nests too deeply")
	}
	for link := r; link != nil; link = link.outer {
		if link.t == t {
			t.refuse("its definition depends on itself")
		}
	}
	return &trail{t, r, depth}
}
