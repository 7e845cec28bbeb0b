package marshal

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// valueForm returns the form of a variable, or nil. Text is UTF-16 if isWide is set and the spec does not say.
func valueForm(t *types.Type, spec metadata.MarshalSpec, isWide bool, depth int) *Form {
	switch t = t.Underlying(); {
	case t.Kind() == types.Boolean:
		return boolForm(spec.Native)
	case t.Kind() == types.Char && (spec.Native == metadata.NativeI1 || spec.Native == metadata.NativeU1 || spec.Native == 0 && !isWide):
		return narrowCharForm()
	case t == t.Universe().Core.String:
		return stringForm(spec, isWide)
	case t.Kind() == types.Vector && spec.Native == metadata.NativeInlineArray:
		return inlineArrayForm(t.Elem(), valueForm(t.Elem(), metadata.MarshalSpec{Native: spec.Element}, isWide, depth+1), spec.Count)
	case t.IsDelegate():
		return delegateForm()
	case t.IsReference():
		return classForm(t, structForm(t, depth+1))
	case t.Kind() == types.ValueType:
		return structForm(t, depth+1)
	case t.Kind() == types.ByRef:
		return nil
	}
	size := max(t.Size(), 1)
	return &Form{Size: size, Align: size, IsBlittable: true,
		ToNative:  func(_ *vm.Thread, managed, native mem.Addr) { mem.Copy(native, managed, size) },
		ToManaged: func(_ *vm.Thread, managed, native mem.Addr) { mem.Copy(managed, native, size) },
	}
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
		ToNative: func(_ *vm.Thread, managed, native mem.Addr) {
			if mem.Clear(native, size); mem.Load[byte](managed) != 0 {
				copy(native.Bytes(size), truth)
			}
		},
		ToManaged: func(_ *vm.Thread, managed, native mem.Addr) { mem.Store(managed, slices.Max(native.Bytes(size)) != 0) },
	}
}

func narrowCharForm() *Form {
	return &Form{Size: 1, Align: 1,
		ToNative: func(_ *vm.Thread, managed, native mem.Addr) {
			mem.Store(native, string(rune(mem.Load[uint16](managed)))[0])
		},
		ToManaged: func(_ *vm.Thread, managed, native mem.Addr) {
			r, _ := utf8.DecodeRune(native.Bytes(1))
			mem.Store(managed, uint16(r))
		},
	}
}

func stringForm(spec metadata.MarshalSpec, isWide bool) *Form {
	unit := 1
	if spec.Native == metadata.NativeWideString || spec.Native == metadata.NativeTString || isWide && (spec.Native == 0 || spec.Native == metadata.NativeInlineText) {
		unit = 2
	}
	encode := func(s vm.Object) []byte {
		if unit == 1 || s == 0 {
			return []byte(s.Text())
		}
		return s.At(abi.StringCharsOffset).Bytes(2 * s.Len())
	}
	// decode reads up to a zero, or to the end of so many units.
	decode := func(t *vm.Thread, start mem.Addr, most int) vm.Object {
		length := 0
		for length < most && slices.Max(start.Add(length*unit).Bytes(unit)) != 0 {
			length++
		}
		if unit == 1 {
			return t.NewStringOf(utf16.Encode([]rune(string(start.Bytes(length)))))
		}
		return t.NewStringOf(mem.Slice[uint16](start, length))
	}
	switch spec.Native {
	case metadata.NativeBStr:
		return unsupported("BSTR fields")
	case metadata.NativeInlineText:
		return &Form{Size: spec.Count * unit, Align: unit,
			ToNative: func(t *vm.Thread, managed, native mem.Addr) {
				mem.Clear(native, spec.Count*unit)
				copy(native.Bytes(max(spec.Count-1, 0)*unit), encode(t.Load(managed)))
			},
			ToManaged: func(t *vm.Thread, managed, native mem.Addr) { t.Store(managed, decode(t, native, spec.Count)) },
		}
	}
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		ToNative: func(t *vm.Thread, managed, native mem.Addr) {
			if native.SetWord(0); managed.Word() != 0 {
				native.SetWord(t.CString(string(encode(t.Load(managed))) + "\x00"))
			}
		},
		ToManaged: func(t *vm.Thread, managed, native mem.Addr) {
			if managed.SetWord(0); native.Word() != 0 {
				t.Store(managed, decode(t, native.Word(), abi.MaxStringLength))
			}
		},
		Free: func(t *vm.Thread, native mem.Addr) {
			t.Blocks.Free(native.Word())
			native.SetWord(0)
		},
	}
}

// unsupported is the form of a pointer that cannot be converted unless it is null.
func unsupported(what string) *Form {
	convert := func(from, to mem.Addr) {
		if from.Word() != 0 {
			panic(vm.Unsupported(what))
		}
		to.SetWord(0)
	}
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		ToNative:  func(_ *vm.Thread, managed, native mem.Addr) { convert(managed, native) },
		ToManaged: func(_ *vm.Thread, managed, native mem.Addr) { convert(native, managed) },
	}
}

func delegateForm() *Form { return unsupported("delegates as native function pointers") }

// repeated is the form of values that lie one after another on both sides.
func repeated(element *Form, managedSize, count int) *Form {
	each := func(convert func(*vm.Thread, mem.Addr, mem.Addr)) func(*vm.Thread, mem.Addr, mem.Addr) {
		return func(t *vm.Thread, managed, native mem.Addr) {
			for i := range count {
				convert(t, managed.Add(i*managedSize), native.Add(i*element.Size))
			}
		}
	}
	form := &Form{Size: count * element.Size, Align: element.Align, IsBlittable: element.IsBlittable, ToNative: each(element.ToNative), ToManaged: each(element.ToManaged)}
	if element.Free != nil {
		free := each(func(t *vm.Thread, _, native mem.Addr) { element.Free(t, native) })
		form.Free = func(t *vm.Thread, native mem.Addr) { free(t, 0, native) }
	}
	return form
}

// inObject is the form of a reference whose object's content lies in place. Null becomes zeros.
func inObject(content *Form, offset int, create func(*vm.Thread) vm.Object, check func(vm.Object)) *Form {
	return &Form{Size: content.Size, Align: content.Align, Free: content.Free,
		ToNative: func(t *vm.Thread, managed, native mem.Addr) {
			if o := t.Load(managed); o == 0 {
				mem.Clear(native, content.Size)
			} else {
				check(o)
				content.ToNative(t, o.At(offset), native)
			}
		},
		ToManaged: func(t *vm.Thread, managed, native mem.Addr) {
			o := create(t)
			content.ToManaged(t, o.At(offset), native)
			t.Store(managed, o)
		},
	}
}

func classForm(class *types.Type, content *Form) *Form {
	if content == nil {
		return nil
	}
	return inObject(content, abi.FieldsOffset, func(t *vm.Thread) vm.Object { return t.New(class) }, func(vm.Object) {})
}

func inlineArrayForm(element *types.Type, form *Form, count int) *Form {
	if form == nil {
		return nil
	}
	return inObject(repeated(form, element.Size(), count), abi.ArrayDataOffset, func(t *vm.Thread) vm.Object { return t.NewVector(element, count) }, func(array vm.Object) {
		if array.Len() < count {
			panic(vm.Failf("System.ArgumentException", "Type could not be marshaled because the length of an embedded array instance does not match the declared length in the layout."))
		}
	})
}
