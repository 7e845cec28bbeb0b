// Package marshal converts values between their managed form and the one that C gives them.
package marshal

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// A Form is how one type looks to native code, and how to convert it. The addresses given to it must not move.
type Form struct {
	Size, Align int
	// IsBlittable says that converting is copying.
	IsBlittable bool

	ToNative, ToManaged func(t *vm.Thread, managed, native mem.Addr)
	// Free gives back what ToNative allocated. It may be nil.
	Free func(t *vm.Thread, native mem.Addr)

	fields []field
}

type field struct {
	*types.Field
	form   *Form
	offset int
}

// OffsetOf returns where a field of a structure lies.
func (f *Form) OffsetOf(wanted *types.Field) int {
	return f.fields[slices.IndexFunc(f.fields, func(have field) bool { return have.Field == wanted })].offset
}

// Of returns the form of a type's instance data, or nil if it has none.
func Of(t *types.Type) *Form {
	if t.Kind() == types.Void || t.Kind() == types.Pointer || t.Kind().IsPrimitive() {
		return valueForm(t, metadata.MarshalSpec{}, false, 0)
	}
	return structForm(t, 0)
}

func structForm(t *types.Type, depth int) *Form {
	if !t.IsNamed() || t.Flags().Layout() == metadata.TypeAutoLayout || t.IsOpen() || depth > types.MaxSignatureDepth {
		return nil
	}
	form := &Form{Align: 1, IsBlittable: true}
	if t.Kind() == types.Class && t.Depth() > 1 {
		if form = structForm(t.Base(), depth+1); form == nil {
			return nil
		}
	}
	module, start := t.Assembly().Module(), form.Size
	declared, _ := module.ClassLayoutOf(t.Token())
	for _, f := range slices.DeleteFunc(t.Fields(), (*types.Field).IsStatic) {
		isWide := t.Flags().StringFormat() == metadata.TypeUnicodeClass
		part := valueForm(f.Type(), metadata.ParseMarshalSpec(module.MarshalOf(f.Token())), isWide, depth)
		if part == nil {
			return nil
		}
		if repeat := t.Layout().Repeat; repeat > 0 {
			part = repeated(part, f.Type().Size(), repeat)
		}
		align := min(part.Align, cmp.Or(int(declared.PackingSize), part.Align))
		offset := mem.AlignUp(form.Size, align)
		if explicit, ok := module.FieldOffset(f.Token()); ok {
			offset = start + int(explicit)
		}
		form.fields = append(form.fields, field{f, part, offset})
		form.Size, form.Align = max(form.Size, offset+part.Size), max(form.Align, align)
		form.IsBlittable = form.IsBlittable && part.IsBlittable && offset == f.Offset()
	}
	if declared.Size == 0 {
		form.Size = mem.AlignUp(form.Size, form.Align)
	}
	form.Size = max(form.Size, start+int(declared.Size), 1)
	form.IsBlittable = form.IsBlittable && form.Size == t.Layout().Size
	form.convertFields()
	return form
}

func (f *Form) convertFields() {
	f.ToNative = func(t *vm.Thread, managed, native mem.Addr) {
		for _, part := range f.fields {
			part.form.ToNative(t, managed.Add(part.Offset()), native.Add(part.offset))
		}
	}
	f.ToManaged = func(t *vm.Thread, managed, native mem.Addr) {
		for _, part := range f.fields {
			part.form.ToManaged(t, managed.Add(part.Offset()), native.Add(part.offset))
		}
	}
	f.Free = func(t *vm.Thread, native mem.Addr) {
		for _, part := range f.fields {
			if part.form.Free != nil {
				part.form.Free(t, native.Add(part.offset))
			}
		}
	}
}
