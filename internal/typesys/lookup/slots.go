package lookup

import (
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// SourceName returns the name of a field as the source has it. The compiler wraps that of a property, or of a local that it has
// moved into a class, as in "<Count>k__BackingField".
func SourceName(f *types.Field) string {
	wrapped, isWrapped := strings.CutPrefix(f.Name(), "<")
	name, _, _ := strings.Cut(wrapped, ">")
	if !isWrapped || name == "" {
		return f.Name()
	}
	return name
}

// SpellStatic is Name for a static field, with its SourceName.
func SpellStatic(f *types.Field) string { return Spell(f.Owner()) + "::" + SourceName(f) }

// SpellSlot names the reference at some offset among the fields or elements of an instance: ".next", "[3]" or "[3].entry.key".
func SpellSlot(t *types.Type, offset mem.Offset) string {
	if t.IsArray() {
		size := mem.Offset(t.Elem().Size())
		return fmt.Sprintf("[%d]%s", offset/size, spellWithin(t.Elem(), offset%size))
	}
	for owner := t; owner != nil; owner = owner.Base() {
		if f := fieldAround(owner, offset); f != nil {
			return "." + SourceName(f) + spellWithin(valueTypeOf(f), offset-f.Offset())
		}
	}
	return fmt.Sprintf("+%d", offset)
}

// spellWithin takes nil for a reference.
func spellWithin(value *types.Type, offset mem.Offset) string {
	if value == nil || value.IsReference() {
		return ""
	}
	return SpellSlot(value, offset)
}

// fieldAround looks among the fields that a type declares itself.
func fieldAround(owner *types.Type, offset mem.Offset) *types.Field {
	for _, f := range owner.Fields() {
		if f.IsStatic() || f.Offset() > offset {
			continue
		}
		size := mem.Size(mem.WordSize)
		if value := valueTypeOf(f); value != nil {
			size = value.Size()
		}
		if offset < f.Offset()+mem.Offset(size) {
			return f
		}
	}
	return nil
}

// valueTypeOf returns nil for a reference field, whose type need not be loadable.
func valueTypeOf(f *types.Field) *types.Type {
	if kind, _ := f.ScalarKind(); kind == types.Class || f.Type().IsReference() {
		return nil
	}
	return f.Type()
}
