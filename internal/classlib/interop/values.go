package interop

import (
	"slices"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// valueForm returns the form of a field or an element, or nil.
func (r rules) valueForm(t *types.Type, spec metadata.MarshalSpec) *Form {
	core := &t.Universe().Core
	t = t.Underlying()
	switch {
	case t.Kind() == types.ByRef, r.isRaw && t.IsReference():
		return nil
	case spec.Native != 0 && !slices.Contains(nativeTypesOf(t), spec.Native):
		return nil
	case t.Kind() == types.Boolean && !r.isRaw:
		return boolForm(spec.Native)
	case t.Kind() == types.Char && !r.isRaw && (isOneByte(spec.Native) || spec.Native == 0 && !r.isWide):
		return narrowCharForm()
	case t == core.String:
		return r.stringForm(spec)
	case t.IsArray() && spec.Native == metadata.NativeInlineArray:
		return inlineArrayForm(t, r.elementForm(t, spec), spec.Count)
	case isDelegate(t) && !t.IsGeneric():
		return delegateForm(t)
	case isAnyHandle(t):
		return handleForm(t)
	case t.IsReference():
		return classForm(t, r.structForm(t))
	case t.Is(contract.DateTime) && !r.isRaw:
		return dateForm()
	case spec.Native == metadata.NativeCurrency:
		return currencyForm(t)
	case t.Kind() == types.ValueType:
		return r.structForm(t)
	}
	size := max(t.Size(), 1)
	form := &Form{Size: size, Align: size, IsBlittable: true, isFloat: t.Kind() == types.Float32 || t.Kind() == types.Float64}
	form.copyBytes()
	return form
}

func isOneByte(as metadata.NativeType) bool {
	return as == metadata.NativeI1 || as == metadata.NativeU1
}

func isDelegate(t *types.Type) bool { return t.DerivesFrom(t.Universe().Core.Delegate) }

type nativeTypes = []metadata.NativeType

// nativeTypesOf lists what a MarshalAs may ask for a value of a type.
func nativeTypesOf(t *types.Type) nativeTypes {
	switch t.Kind() {
	case types.Boolean:
		return nativeTypes{metadata.NativeBool, metadata.NativeI1, metadata.NativeU1}
	case types.Char:
		return nativeTypes{metadata.NativeI1, metadata.NativeU1, metadata.NativeI2, metadata.NativeU2}
	case types.Int8, types.UInt8:
		return nativeTypes{metadata.NativeI1, metadata.NativeU1}
	case types.Int16, types.UInt16:
		return nativeTypes{metadata.NativeI2, metadata.NativeU2}
	case types.Int32, types.UInt32:
		return nativeTypes{metadata.NativeI4, metadata.NativeU4, metadata.NativeError}
	case types.Int64, types.UInt64:
		return nativeTypes{metadata.NativeI8, metadata.NativeU8}
	case types.IntPtr, types.UIntPtr:
		return nativeTypes{metadata.NativeInt, metadata.NativeUInt}
	case types.Float32:
		return nativeTypes{metadata.NativeR4}
	case types.Float64:
		return nativeTypes{metadata.NativeR8}
	case types.FunctionPointer:
		return nativeTypes{metadata.NativeFunction}
	case types.Vector, types.Array:
		return nativeTypes{metadata.NativeInlineArray}
	}
	switch {
	case t == t.Universe().Core.String:
		return nativeTypes{metadata.NativeString, metadata.NativeWideString, metadata.NativeTString, metadata.NativeUTF8String,
			metadata.NativeBStr, metadata.NativeAnsiBStr, metadata.NativeTBStr, metadata.NativeInlineText}
	case t.Is(contract.Decimal):
		return nativeTypes{metadata.NativeStruct, metadata.NativeCurrency}
	case isDelegate(t):
		return nativeTypes{metadata.NativeFunction}
	case !t.IsNamed(), isAnyHandle(t):
		return nil
	}
	return nativeTypes{metadata.NativeStruct}
}

// elementForm is laxer than valueForm: most types take no notice of an ArraySubType that does not suit them.
func (r rules) elementForm(array *types.Type, spec metadata.MarshalSpec) *Form {
	element := array.Elem().Underlying()
	as := spec.Element
	if as == metadata.NativeUnspecified {
		as = 0
	}
	switch {
	case element == element.Universe().Core.String:
		allowed := nativeTypes{0, metadata.NativeString, metadata.NativeWideString, metadata.NativeTString, metadata.NativeBStr}
		if !slices.Contains(allowed, as) {
			return nil
		}
	case element.IsReference():
		return nil
	case element.Is(contract.Decimal), element.Is(contract.DateTime):
		if as != 0 && as != metadata.NativeStruct {
			return nil
		}
	case !slices.Contains(nativeTypesOf(element), as):
		as = 0
	}
	r.depth++
	return r.valueForm(element, metadata.MarshalSpec{Native: as})
}

func boolForm(as metadata.NativeType) *Form {
	size := mem.Size(4)
	if isOneByte(as) {
		size = 1
	}
	return &Form{Size: size, Align: size, inStub: asTruth,
		toNative: func(_ *session, managed, native mem.Addr) {
			mem.Clear(native, size)
			mem.Store(native, mem.Load[byte](managed) != 0)
		},
		toManaged: func(_ *session, managed, native mem.Addr) { mem.Store(managed, slices.Max(native.Bytes(size)) != 0) },
	}
}

// currencyForm is a number of ten-thousandths.
func currencyForm(decimal *types.Type) *Form {
	call := func(s *session, method contract.Method, from mem.Addr, fromSize mem.Size, to mem.Addr) {
		m := decimal.CoreMethod(method)
		frame := s.thread.NewFrame(m)
		mem.Copy(frame, from, fromSize)
		s.thread.CallFrame(m, frame)
		mem.Copy(to, frame, m.Signature().Return.Size())
	}
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			call(s, contract.DecimalToOACurrency, managed, decimal.Size(), native)
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			call(s, contract.DecimalFromOACurrency, native, mem.WordSize, managed)
		},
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
func dateForm() *Form {
	return &Form{Size: mem.WordSize, Align: mem.WordSize, isFloat: true,
		toNative: func(s *session, managed, native mem.Addr) {
			ticks := s.thread.CallCore(contract.DateTimeGetTicks, managed.Word())
			native.StoreWord(s.thread.CallCore(contract.DateTimeTicksToOADate, ticks))
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			managed.StoreWord(s.thread.CallCore(contract.DateTimeDoubleDateToTicks, native.LoadWord()))
		},
	}
}

// pointerForm is the form of a reference that becomes one word. Null and zero stand for each other.
func pointerForm(toNative func(*session, vm.Object) mem.Addr, toManaged func(*session, mem.Addr) vm.Object) *Form {
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			native.StoreAddr(0)
			if managed.LoadAddr() != 0 {
				native.StoreAddr(toNative(s, s.objects.Load(managed)))
			}
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			managed.StoreAddr(0)
			if native.LoadAddr() != 0 {
				s.objects.Store(managed, toManaged(s, native.LoadAddr()))
			}
		},
	}
}

func delegateForm(class *types.Type) *Form {
	return pointerForm(func(s *session, delegate vm.Object) mem.Addr { return s.marshaller.PointerFor(s.thread, delegate) },
		func(s *session, pointer mem.Addr) vm.Object {
			if delegate := s.marshaller.DelegateAt(s.thread, pointer); delegate != 0 && s.thread.Handles.TypeOf(delegate).CastsTo(class) {
				return delegate
			}
			return s.marshaller.newDelegate(s.thread, pointer, class)
		})
}

// repeated is the form of values that lie one after another on both sides.
func repeated(element *Form, managedSize mem.Size, count int) *Form {
	each := func(do convert) convert {
		if do == nil {
			return nil
		}
		return func(s *session, managed, native mem.Addr) {
			for i := range count {
				do(s, managed.After(mem.Size(i)*managedSize), native.After(mem.Size(i)*element.Size))
			}
		}
	}
	form := &Form{Size: mem.Size(count) * element.Size, Align: element.Align, IsBlittable: element.IsBlittable, element: element,
		toNative: each(element.toNative), toManaged: each(element.toManaged), free: each(element.free)}
	if form.IsBlittable {
		form.copyBytes()
	}
	return form
}

// inObject is the form of a reference whose object's content lies in place. Null becomes zeros.
func inObject(content *Form, offset mem.Offset, create func(*session) vm.Object, check func(vm.Object)) *Form {
	return &Form{Size: content.Size, Align: content.Align, free: content.free, fields: content.fields, element: content.element,
		toNative: func(s *session, managed, native mem.Addr) {
			if o := s.objects.Load(managed); o == 0 {
				mem.Clear(native, content.Size)
			} else {
				check(o)
				content.toNative(s, o.At(offset), native)
			}
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			o := create(s)
			content.toManaged(s, o.At(offset), native)
			s.objects.Store(managed, o)
		},
	}
}

func classForm(class *types.Type, content *Form) *Form {
	if content == nil {
		return nil
	}
	return inObject(content, abi.FieldsOffset, func(s *session) vm.Object { return s.objects.New(class) }, func(vm.Object) {})
}

// inlineArrayForm reads an array of several dimensions back with all its elements along the first.
func inlineArrayForm(array *types.Type, form *Form, count int) *Form {
	if form == nil || count == 0 {
		return nil
	}
	create := func(s *session) vm.Object {
		if array.Kind() == types.Vector {
			return s.objects.NewVector(array.Elem(), count)
		}
		return s.objects.NewArray(array, append([]int32{int32(count)}, slices.Repeat([]int32{1}, array.Rank()-1)...), nil)
	}
	content := repeated(form, array.Elem().Size(), count)
	if array.Elem().Kind() == types.Char && form.Size == mem.Size(narrow) {
		content = inlineCharsForm(count)
	}
	return inObject(content, dataOffset(array), create, func(o vm.Object) {
		if o.Len() < count {
			panic(vm.Failf(contract.ArgumentException,
				"Type could not be marshaled because the length of an embedded array instance "+
					"does not match the declared length in the layout."))
		}
	})
}
