package interop

import (
	"cmp"
	"math"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A convert works on a managed variable and its native counterpart, neither of which may move.
type convert func(s *session, managed, native mem.Addr)

// A Form is how one type looks to native code, and how to convert it.
type Form struct {
	Size, Align mem.Size
	// IsBlittable says that converting is copying.
	IsBlittable bool

	toNative, toManaged convert
	// free gives back what the native value owns. It may be nil.
	free convert
	// contents is set for a pointer to the copy of an object, which can be copied back into the same object.
	contents *contents

	// A structure has fields, an inline array has an element, and any other form is one number or pointer.
	fields  []field
	element *Form
	isFloat bool
	// inStub says how a stub converts an argument without Go.
	inStub stubConversion
}

type field struct {
	*types.Field
	form   *Form
	offset mem.Offset
}

// OffsetOf returns where a field of a structure lies.
func (f *Form) OffsetOf(wanted *types.Field) mem.Offset {
	return f.fields[slices.IndexFunc(f.fields, func(have field) bool { return have.Field == wanted })].offset
}

// An Operation is what CoreLib asks to be done with a structure.
type Operation int32

// The operations.
const (
	ToNative Operation = iota
	ToManaged
	Destroy
)

// Convert does one.
func (m *Marshaller) Convert(t *vm.Thread, f *Form, operation Operation, managed, native mem.Addr) {
	do := [...]convert{ToNative: f.toNative, ToManaged: f.toManaged, Destroy: f.free}[operation]
	if do == nil {
		return
	}
	checker := t.Runtime.Checker
	checker.Access(t, mem.Region{Base: native, Size: f.Size}, operation == ToNative)
	s := m.newSession(t)
	s.isOutsideCall = true
	s.run(func() { do(s, managed, native) })
	switch operation {
	case ToNative:
		checker.Filled(t, mem.Region{Base: native, Size: f.Size})
	case ToManaged:
		for _, each := range f.fields {
			checker.Filled(t, mem.Region{Base: managed.Add(each.Offset()), Size: each.Type().Size()})
		}
	}
}

// rules say what a form depends on, beside its type and its MarshalAs.
type rules struct {
	// isWide makes text UTF-16 by default.
	isWide bool
	// isRaw is for an assembly that has switched marshalling off. A bool and a char then stay as they are.
	isRaw bool
	// isMeasuring is for a form that converts nothing. isNested is set within the type of a field.
	isMeasuring, isNested bool
	depth                 int
}

// Of returns the form of a type's instance data, or nil if it has none.
func Of(t *types.Type) *Form { return rules{}.instanceForm(t) }

// Measure is Of for sizes and offsets alone. As on .NET, only the type's own fields must have a form: one further in that has
// none counts as a byte.
func Measure(t *types.Type) *Form { return rules{isMeasuring: true}.instanceForm(t) }

func (r rules) instanceForm(t *types.Type) *Form {
	if t.Kind() == types.Void || t.Kind() == types.Pointer || t.Kind() == types.FunctionPointer || t.Kind().IsPrimitive() {
		return r.valueForm(t, metadata.MarshalSpec{})
	}
	return r.structForm(t)
}

// CheckFields throws if a type has a layout, but no form because of one of its fields.
func CheckFields(t *types.Type) {
	if t.Kind() != types.Class && t.Kind() != types.ValueType || t.Flags().Layout() == metadata.TypeAutoLayout || t.IsOpen() {
		return
	}
	r := rules{isWide: t.Flags().StringFormat() == metadata.TypeUnicodeClass}
	for _, f := range t.Fields() {
		if !f.IsStatic() && r.fieldForm(f) == nil {
			panic(vm.Failf(contract.TypeLoadException, "Cannot marshal field '%s' of type '%s': %s has no native form in that place.",
				f.Name(), t, f.Type()))
		}
	}
}

func (r rules) structForm(t *types.Type) *Form {
	form := r.placeFields(t)
	switch {
	case form == nil:
	case form.Size > math.MaxInt32:
		panic(vm.Failf(contract.OutOfMemoryException, "The native form of '%s' is larger than 2 GB.", t))
	case form.IsBlittable:
		form.useManagedLayout(t)
	default:
		form.Size = max(form.Size, 1)
		form.convertFields()
	}
	return form
}

// placeFields lays a type's fields out as C would. A type with nothing in it has no size yet, and so takes none from an heir.
func (r rules) placeFields(t *types.Type) *Form {
	r.depth++
	if !t.IsNamed() || t.Flags().Layout() == metadata.TypeAutoLayout || t.IsOpen() || r.depth > types.MaxSignatureDepth {
		return nil
	}
	form := &Form{Align: 1, IsBlittable: true, fields: []field{}}
	if t.Kind() == types.Class && t.Depth() > 1 {
		form = r.placeFields(t.Base())
	}
	if form == nil {
		return nil
	}
	module := t.Assembly().Module()
	start := form.Size
	declared, _ := module.ClassLayoutOf(t.Token())
	form.Align = min(form.Align, cmp.Or(mem.Size(declared.PackingSize), form.Align))
	r.isWide = t.Flags().StringFormat() == metadata.TypeUnicodeClass
	for _, f := range slices.DeleteFunc(t.Fields(), (*types.Field).IsStatic) {
		part := r.fieldForm(f)
		if part == nil {
			return nil
		}
		align := min(part.Align, cmp.Or(mem.Size(declared.PackingSize), part.Align))
		offset := mem.Offset(mem.AlignUp(form.Size, align))
		if explicit, ok := module.FieldOffset(f.Token()); ok && t.Flags().Layout() == metadata.TypeExplicitLayout {
			offset = mem.Offset(start + mem.Size(explicit))
		}
		form.fields = append(form.fields, field{f, part, offset})
		form.Size = max(form.Size, mem.Size(offset)+part.Size)
		form.Align = max(form.Align, align)
		form.IsBlittable = form.IsBlittable && part.IsBlittable
		// .NET passes a decimal in place, but converts a structure that holds one.
		if f.Type().Is(contract.Decimal) && !r.isRaw {
			form.IsBlittable = false
		}
	}
	if declared.Size == 0 && t.Layout().Repeat == 0 {
		form.Size = mem.AlignUp(form.Size, form.Align)
	}
	form.Size = max(form.Size, start+mem.Size(declared.Size))
	return form
}

func (r rules) fieldForm(f *types.Field) *Form {
	var spec metadata.MarshalSpec
	if !r.isRaw {
		spec = metadata.ParseMarshalSpec(f.Owner().Assembly().Module().MarshalOf(f.Token()))
	}
	inner := r
	inner.isNested = true
	form := inner.valueForm(f.Type(), spec)
	if form == nil && r.isMeasuring && r.isNested {
		form = &Form{Size: 1, Align: 1}
	}
	if repeat := f.Owner().Layout().Repeat; form != nil && repeat > 0 {
		return repeated(form, f.Owner().Layout().Size/mem.Size(repeat), repeat)
	}
	return form
}

// useManagedLayout makes the form of a blittable type the managed one, which knows the alignment of vectors and wide integers.
func (f *Form) useManagedLayout(t *types.Type) {
	f.Size = t.Layout().Size
	f.Align = t.Layout().Align
	if t.Flags().Layout() == metadata.TypeSequentialLayout {
		f.Size = max(f.Size, 1)
	}
	for i := range f.fields {
		f.fields[i].offset = f.fields[i].Offset()
	}
	f.copyBytes()
}

func (f *Form) copyBytes() {
	f.toNative = func(_ *session, managed, native mem.Addr) { mem.Copy(native, managed, f.Size) }
	f.toManaged = func(_ *session, managed, native mem.Addr) { mem.Copy(managed, native, f.Size) }
}

func (f *Form) convertFields() {
	each := func(choose func(*Form) convert) convert {
		return func(s *session, managed, native mem.Addr) {
			for _, part := range f.fields {
				if do := choose(part.form); do != nil {
					do(s, managed.Add(part.Offset()), native.Add(part.offset))
				}
			}
		}
	}
	writeFields := each(func(part *Form) convert { return part.toNative })
	f.toNative = func(s *session, managed, native mem.Addr) {
		mem.Clear(native, f.Size) // for the padding
		writeFields(s, managed, native)
	}
	f.toManaged = each(func(part *Form) convert { return part.toManaged })
	f.free = each(func(part *Form) convert { return part.free })
}
