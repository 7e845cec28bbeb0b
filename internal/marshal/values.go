package marshal

import (
	"slices"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// valueForm returns the form of a field or an element, or nil.
func (r rules) valueForm(t *types.Type, spec metadata.MarshalSpec) *Form {
	core := &t.Universe().Core
	switch t = t.Underlying(); {
	case t.Kind() == types.ByRef, r.isRaw && t.IsReference():
		return nil
	case t.Kind() == types.Boolean && !r.isRaw:
		return boolForm(spec.Native)
	case t.Kind() == types.Char && !r.isRaw && (spec.Native == metadata.NativeI1 || spec.Native == metadata.NativeU1 || spec.Native == 0 && !r.isWide):
		return narrowCharForm()
	case t == core.String:
		return r.stringForm(spec)
	case t.Kind() == types.Vector && spec.Native == metadata.NativeInlineArray:
		return inlineArrayForm(t.Elem(), r.elementForm(t, spec), spec.Count)
	case t.IsDelegate(), t == core.Delegate, t == core.MulticastDelegate:
		return delegateForm(t)
	case isHandle(t, safeHandle), isHandle(t, criticalHandle):
		return handleForm(t)
	case t.IsReference():
		return classForm(t, r.structForm(t))
	case t.Is("System", "DateTime") && !r.isRaw:
		return dateForm(t)
	case t.Kind() == types.ValueType:
		return r.structForm(t)
	}
	size := max(t.Size(), 1)
	form := &Form{Size: size, Align: size, IsBlittable: true, isFloat: t.Kind() == types.Float32 || t.Kind() == types.Float64}
	form.copyBytes()
	return form
}

func (r rules) elementForm(array *types.Type, spec metadata.MarshalSpec) *Form {
	if spec.Element == metadata.NativeUnspecified {
		spec.Element = 0
	}
	r.depth++
	return r.valueForm(array.Elem(), metadata.MarshalSpec{Native: spec.Element})
}

func boolForm(as metadata.NativeType) *Form {
	size, truth := 4, "\x01\x00\x00\x00"
	switch as {
	case metadata.NativeI1, metadata.NativeU1:
		size = 1
	case metadata.NativeVariantBool:
		size, truth = 2, "\xFF\xFF"
	}
	return &Form{Size: size, Align: size,
		toNative: func(_ *session, managed, native mem.Addr) {
			if mem.Clear(native, size); mem.Load[byte](managed) != 0 {
				copy(native.Bytes(size), truth)
			}
		},
		toManaged: func(_ *session, managed, native mem.Addr) { mem.Store(managed, slices.Max(native.Bytes(size)) != 0) },
	}
}

func narrowCharForm() *Form {
	return &Form{Size: 1, Align: 1,
		toNative: func(_ *session, managed, native mem.Addr) {
			mem.Store(native, string(rune(mem.Load[uint16](managed)))[0])
		},
		toManaged: func(_ *session, managed, native mem.Addr) {
			r, _ := utf8.DecodeRune(native.Bytes(1))
			mem.Store(managed, uint16(r))
		},
	}
}

// dateForm is an OLE Automation date: the days since 1899, as a double.
func dateForm(date *types.Type) *Form {
	return &Form{Size: mem.WordSize, Align: mem.WordSize, isFloat: true,
		toNative: func(s *session, managed, native mem.Addr) {
			native.SetWord(s.Call(date.MethodNamed("TicksToOADate", 1), s.Call(date.MethodNamed("get_Ticks", 0), managed)))
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			managed.SetWord(s.Call(date.MethodNamed("DoubleDateToTicks", 1), native.Word()))
		},
	}
}

// pointerForm is the form of a reference that becomes one word. Null and zero stand for each other.
func pointerForm(toNative func(*session, vm.Object) mem.Addr, toManaged func(*session, mem.Addr) vm.Object) *Form {
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			if native.SetWord(0); managed.Word() != 0 {
				native.SetWord(toNative(s, s.Load(managed)))
			}
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			if managed.SetWord(0); native.Word() != 0 {
				s.Store(managed, toManaged(s, native.Word()))
			}
		},
	}
}

func delegateForm(class *types.Type) *Form {
	return pointerForm(func(s *session, delegate vm.Object) mem.Addr { return s.PointerFor(s.Thread, delegate) },
		func(s *session, pointer mem.Addr) vm.Object {
			if delegate := s.DelegateAt(s.Thread, pointer); delegate != 0 && s.TypeOf(delegate).CastsTo(class) {
				return delegate
			}
			return s.newDelegate(s.Thread, pointer, class)
		})
}

// repeated is the form of values that lie one after another on both sides.
func repeated(element *Form, managedSize, count int) *Form {
	each := func(do convert) convert {
		if do == nil {
			return nil
		}
		return func(s *session, managed, native mem.Addr) {
			for i := range count {
				do(s, managed.Add(i*managedSize), native.Add(i*element.Size))
			}
		}
	}
	form := &Form{Size: count * element.Size, Align: element.Align, IsBlittable: element.IsBlittable, element: element,
		toNative: each(element.toNative), toManaged: each(element.toManaged), free: each(element.free)}
	if form.IsBlittable {
		form.copyBytes()
	}
	return form
}

// inObject is the form of a reference whose object's content lies in place. Null becomes zeros.
func inObject(content *Form, offset int, create func(*session) vm.Object, check func(vm.Object)) *Form {
	return &Form{Size: content.Size, Align: content.Align, free: content.free, fields: content.fields, element: content.element,
		toNative: func(s *session, managed, native mem.Addr) {
			if o := s.Load(managed); o == 0 {
				mem.Clear(native, content.Size)
			} else {
				check(o)
				content.toNative(s, o.At(offset), native)
			}
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			o := create(s)
			content.toManaged(s, o.At(offset), native)
			s.Store(managed, o)
		},
	}
}

func classForm(class *types.Type, content *Form) *Form {
	if content == nil {
		return nil
	}
	return inObject(content, abi.FieldsOffset, func(s *session) vm.Object { return s.New(class) }, func(vm.Object) {})
}

func inlineArrayForm(element *types.Type, form *Form, count int) *Form {
	if form == nil {
		return nil
	}
	return inObject(repeated(form, element.Size(), count), abi.ArrayDataOffset, func(s *session) vm.Object { return s.NewVector(element, count) }, func(array vm.Object) {
		if array.Len() < count {
			panic(vm.Failf("System.ArgumentException", "Type could not be marshaled because the length of an embedded array instance does not match the declared length in the layout."))
		}
	})
}
