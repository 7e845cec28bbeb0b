package types_test

import (
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

func instanceFields(class *types.Type) (all []*types.Field) {
	for ; class != nil; class = class.Base() {
		all = append(all, slices.DeleteFunc(class.Fields(), (*types.Field).IsStatic)...)
	}
	return all
}

// references finds the offsets of a type's references from its fields.
func references(class *types.Type) (offsets []mem.Offset) {
	for _, f := range instanceFields(class) {
		if f.Type().IsReference() {
			offsets = append(offsets, f.Offset())
		} else if f.Type().Kind() == types.ValueType {
			for _, inner := range f.Type().Layout().Refs {
				offsets = append(offsets, f.Offset()+inner)
			}
		}
	}
	slices.Sort(offsets)
	return offsets
}

// checkLayout holds what the collector and the compiler rely on.
func checkLayout(t *testing.T, class *types.Type) {
	layout := class.Layout()
	fields := instanceFields(class)
	slices.SortFunc(fields, func(a, b *types.Field) int { return int(a.Offset() - b.Offset()) })
	end := mem.Size(0)
	for _, f := range fields {
		if mem.Size(f.Offset()) < end {
			t.Errorf("%v at %d overlaps the field before it, which ends at %d", f, f.Offset(), end)
		}
		end = mem.Size(f.Offset()) + f.Type().Size()
	}
	if end > layout.Size {
		t.Errorf("%v has %d bytes, but its fields end at %d", class, layout.Size, end)
	}
	if want := references(class); !slices.Equal(layout.Refs, want) {
		t.Errorf("%v lists references at %v, but has them at %v", class, layout.Refs, want)
	}
	if slices.ContainsFunc(layout.Refs, func(offset mem.Offset) bool { return offset%types.PointerSize != 0 }) {
		t.Errorf("%v has a reference that is not aligned: %v", class, layout.Refs)
	}
	if class.IsValueType() && !layout.HasExplicitSize && (layout.Size == 0 || layout.Size%layout.Align != 0) {
		t.Errorf("%v cannot be an array's element, with size %d and alignment %d", class, layout.Size, layout.Align)
	}
}

// checkLikeC holds a sequential struct without references to the rules of C.
func checkLikeC(t *testing.T, class *types.Type) {
	declared, _ := class.Assembly().Module().ClassLayoutOf(class.Token())
	offset := mem.Offset(0)
	for _, f := range instanceFields(class) {
		align := f.Type().Align()
		if declared.PackingSize != 0 {
			align = min(align, mem.Size(declared.PackingSize))
		}
		for mem.Size(offset)%align != 0 {
			offset++
		}
		if f.Offset() != offset {
			t.Errorf("%v lies at %d, and would in C at %d", f, f.Offset(), offset)
		}
		offset += mem.Offset(f.Type().Size())
	}
}

func TestLayoutOfRandomTypes(t *testing.T) {
	l := generate(t)
	likeC := 0
	for _, class := range lookup.Types(l.assembly) {
		checkLayout(t, class)
		if class.Flags().Layout() == metadata.TypeSequentialLayout && !class.ContainsReferences() {
			checkLikeC(t, class)
			likeC++
		}
		if class.IsValueType() {
			checkLayout(t, l.Core.Nullable.Instantiate(class))
			checkLayout(t, l.CoreLib.FindType("System.ValueTuple`3").Instantiate(l.Core.UInt8, class, l.Core.String))
		}
	}
	if likeC == 0 {
		t.Error("no struct was sequential")
	}
}

func TestLayoutOfCoreLib(t *testing.T) {
	checked := 0
	for _, class := range lookup.Types(typestest.New(t).CoreLib) {
		hasFields := class.Kind() == types.Class || class.Kind() == types.ValueType
		if hasFields && !class.IsOpen() && !class.Layout().Explicit && class.Layout().Repeat == 0 {
			checkLayout(t, class)
			checked++
		}
	}
	if checked < 1000 {
		t.Errorf("only %d types were checked", checked)
	}
}
