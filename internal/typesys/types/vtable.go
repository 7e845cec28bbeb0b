package types

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A class's virtual table starts as a copy of its base's. Each virtual method that the class declares then takes the
// slot of the nearest inherited method with its name and signature, or a new slot if it asks for one or finds none.
// Explicit overrides come next. They can leave one method in several slots, of which one is its own; whatever
// replaces it there replaces it in the others too.
//
// Overriding is decided between definitions, so all instantiations share one table of method definitions.
// An interface's table is only a numbering of its virtual methods, the static ones last.

type slotTable struct {
	slots    []*methodDef
	declared []int32 // the slot of each declared method, or -1
}

func (d *typeDef) slotTable() *slotTable {
	return d.slots.get(func() *slotTable {
		s := &slotTable{declared: slices.Repeat([]int32{-1}, d.methodRows().Len())}
		if d.self.IsInterface() {
			s.numberInterface(d)
		} else {
			s.buildClass(d)
		}
		return s
	})
}

func (s *slotTable) add(m *methodDef) {
	s.declared[m.index] = int32(len(s.slots))
	s.slots = append(s.slots, m)
}

func (s *slotTable) numberInterface(d *typeDef) {
	for _, static := range []bool{false, true} {
		for _, m := range d.methodsWith(metadata.MethodVirtual) {
			if m.isStatic() == static {
				s.add(m)
			}
		}
	}
}

func (s *slotTable) buildClass(d *typeDef) {
	var inherited []*methodDef
	base := d.self.Base()
	if base != nil {
		inherited = base.def.slotTable().slots
	}
	s.slots = slices.Clone(inherited)
	for _, m := range d.methodsWith(metadata.MethodVirtual) {
		if m.isStatic() {
			continue
		}
		if overridden := m.overridesByName(base); overridden != nil {
			slot := overridden.slot()
			s.declared[m.index] = int32(slot)
			s.replace(slot, m)
		} else {
			s.add(m)
		}
	}
	for _, o := range d.overrides() {
		if o.replacesSlot() {
			s.applyOverride(d, o, inherited)
		}
	}
	s.followOwnSlots(d, len(inherited))
}

func (m *methodDef) overridesByName(base *Type) *methodDef {
	if m.isNewSlot() {
		return nil
	}
	_, found := base.findInChain(m.name(), m.signatureUnder(m.owner.self), func(inherited *methodDef) bool {
		return inherited.isVirtual() && m.mayOverride(inherited)
	})
	return found
}

func (s *slotTable) replace(slot int, m *methodDef) {
	if old := s.slots[slot]; old.isFinal() && old.owner != m.owner {
		m.owner.self.refuse(fmt.Sprintf("method '%s' overrides a final method", m.name()))
	}
	s.slots[slot] = m
}

// slotOf is methodDef.slot for use while d's table is being built.
func (s *slotTable) slotOf(d *typeDef, m *methodDef) int {
	if m.owner == d {
		return int(s.declared[m.index])
	}
	return m.slot()
}

func (s *slotTable) applyOverride(d *typeDef, o *override, inherited []*methodDef) {
	declaration := o.declaration().def
	body := o.body().def
	if d.self.ancestor(declaration.owner) == nil || !declaration.isVirtual() || !body.isVirtual() {
		d.self.refuse(fmt.Sprintf("method '%s' cannot override '%s'", body.name(), declaration.name()))
	}
	slot := s.slotOf(d, declaration)
	s.replace(slot, body)
	if slot >= len(inherited) || !inherited[slot].preservesBaseOverrides() && !body.preservesBaseOverrides() {
		return
	}
	// A covariant return: every slot that led to the old method leads to the new one.
	for i, m := range inherited {
		if m == inherited[slot] {
			s.slots[i] = body
		}
	}
}

func (s *slotTable) followOwnSlots(d *typeDef, inherited int) {
	for i := range inherited {
		// Overrides may form a loop, and no chain without one is longer than the table.
		for range s.slots {
			current := s.slots[s.slotOf(d, s.slots[i])]
			if current == s.slots[i] {
				break
			}
			s.slots[i] = current
		}
	}
}

func (m *methodDef) slot() int {
	if !m.isVirtual() {
		return -1
	}
	return int(m.owner.slotTable().declared[m.index])
}

// Slot returns m's index in the virtual table of its owner and of every subclass, or -1 if m is not virtual.
// A generic method has its definition's slot.
func (m *Method) Slot() int { return m.def.slot() }

func (t *Type) slots() []*methodDef {
	switch {
	case t.IsArray():
		return t.Universe().Core.Array.slots()
	case t.def == nil:
		return nil
	}
	return t.def.slotTable().slots
}

// SlotCount returns the length of t's virtual table.
func (t *Type) SlotCount() int { return len(t.slots()) }

// SlotMethod returns what a virtual call through slot runs on an object of type t. It may be abstract.
func (t *Type) SlotMethod(slot int) *Method {
	m := t.slots()[slot]
	return m.on(t.ancestor(m.owner))
}

// VTable returns the [Type.SlotMethod] of every slot.
func (t *Type) VTable() []*Method {
	all := make([]*Method, t.SlotCount())
	for slot := range all {
		all[slot] = t.SlotMethod(slot)
	}
	return all
}

// Finalizer returns t's override of Object.Finalize, or nil.
func (t *Type) Finalizer() *Method {
	if t.kind != Class || t.Base() == nil {
		return nil
	}
	root := t.Universe().CoreMethod(contract.ObjectFinalize)
	if m := t.SlotMethod(root.Slot()); m != root {
		return m
	}
	return nil
}

// HasCriticalFinalizer reports whether t's finalizer must run after the ordinary ones.
func (t *Type) HasCriticalFinalizer() bool {
	for ; t != nil; t = t.Base() {
		if t.Is(contract.CriticalFinalizerObject) {
			return true
		}
	}
	return false
}
