package interop

import (
	"slices"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An encoding is the size of its unit.
type encoding int

const (
	narrow encoding = 1 // UTF-8
	wide   encoding = 2 // UTF-16
)

const mostBytesInChar = 3

func (r rules) encodingOf(as metadata.NativeType) encoding {
	if as == metadata.NativeWideString || as == metadata.NativeTString || r.isWide && (as == 0 || as == metadata.NativeInlineText) {
		return wide
	}
	return narrow
}

func (e encoding) encode(text vm.Object) []byte {
	if e == narrow || text == 0 {
		return []byte(text.Text())
	}
	return text.At(abi.StringCharsOffset).Bytes(mem.Size(2 * text.Len()))
}

// decode reads up to a zero, or to the end of so many units.
func (e encoding) decode(s *session, start mem.Addr, most int) vm.Object {
	length, unit := 0, mem.Size(e)
	for length < most && slices.Max(start.After(mem.Size(length)*unit).Bytes(unit)) != 0 {
		length++
	}
	if e == narrow {
		return s.objects.NewString(string(start.Bytes(mem.Size(length))))
	}
	return s.objects.NewStringOf(mem.Slice[uint16](start, length))
}

func (r rules) stringForm(spec metadata.MarshalSpec) *Form {
	e := r.encodingOf(spec.Native)
	switch spec.Native {
	case metadata.NativeBStr, metadata.NativeTBStr:
		return countedForm(wide)
	case metadata.NativeAnsiBStr:
		return countedForm(narrow)
	case metadata.NativeInlineText:
		if spec.Count == 0 {
			return nil
		}
		return inlineTextForm(e, spec.Count)
	}
	form := pointerForm(func(s *session, text vm.Object) mem.Addr {
		bytes := e.encode(text)
		block := s.allocate(len(bytes) + int(e))
		mem.Put(block, bytes)
		return block
	}, func(s *session, start mem.Addr) vm.Object { return e.decode(s, start, abi.MaxStringLength) })
	form.free = func(s *session, _, native mem.Addr) { s.release(native) }
	if e == narrow {
		form.inStub = asUTF8
	}
	return form
}

func inlineTextForm(e encoding, count int) *Form {
	unit := mem.Size(e)
	return &Form{Size: mem.Size(count) * unit, Align: unit, element: &Form{},
		toNative: func(s *session, managed, native mem.Addr) {
			mem.Clear(native, mem.Size(count)*unit)
			text := s.objects.Load(managed)
			if e == narrow && text != 0 {
				// CoreLib cuts the text by characters, and throws if their bytes do not fit.
				s.thread.CallCore(contract.CSTRMarshalerConvertFixedToNative, 0, text.Word(), native.Word(), mem.Word(count))
			} else {
				copy(native.Bytes(mem.Size(count-1)*unit), e.encode(text))
			}
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			s.objects.Store(managed, e.decode(s, native, count))
		},
	}
}

// countedForm is a BSTR: text whose size in bytes lies before it.
func countedForm(e encoding) *Form {
	call := func(s *session, method contract.Method, arg mem.Addr) mem.Addr {
		return s.thread.CallCore(method, arg.Word()).Addr()
	}
	form := pointerForm(func(s *session, text vm.Object) mem.Addr {
		bytes := e.encode(text)
		start := call(s, contract.MarshalAllocBSTRByteLen, mem.Addr(len(bytes)))
		mem.Put(start, bytes)
		return start
	}, func(s *session, start mem.Addr) vm.Object {
		if e == narrow {
			return e.decode(s, start, abi.MaxStringLength)
		}
		return vm.Object(call(s, contract.MarshalPtrToStringBSTR, start))
	})
	form.free = func(s *session, _, native mem.Addr) {
		call(s, contract.MarshalFreeBSTR, native.LoadAddr())
		native.StoreAddr(0)
	}
	return form
}

// narrowChars is the contents of an array of characters, which is converted as a whole. It takes back a byte for each.
func narrowChars(offset mem.Offset, create func(*session) vm.Object) *contents {
	chars := func(array vm.Object) []uint16 { return mem.Slice[uint16](array.At(offset), array.Len()) }
	return &contents{create: create,
		size: func(_ *session, array vm.Object) int { return array.Len() * mostBytesInChar },
		write: func(_ *session, array vm.Object, block mem.Addr) {
			copy(block.Bytes(mem.Size(array.Len()*mostBytesInChar)), string(utf16.Decode(chars(array))))
		},
		read: func(_ *session, array vm.Object, block mem.Addr) {
			copy(chars(array), utf16.Encode([]rune(string(block.Bytes(mem.Size(array.Len()))))))
		},
	}
}

// inlineCharsForm is so many characters in as many bytes, which only ASCII fits.
func inlineCharsForm(count int) *Form {
	return &Form{Size: mem.Size(count), Align: 1, element: &Form{},
		toNative: func(_ *session, managed, native mem.Addr) {
			text := string(utf16.Decode(mem.Slice[uint16](managed, count)))
			if len(text) > count {
				panic(vm.Failf(contract.COMException, "The characters of an embedded array take more bytes than its SizeConst."))
			}
			copy(native.Bytes(mem.Size(count)), text)
		},
		toManaged: func(_ *session, managed, native mem.Addr) {
			copy(mem.Slice[uint16](managed, count), utf16.Encode([]rune(string(native.Bytes(mem.Size(count))))))
		},
	}
}

func isBuilder(t *types.Type) bool { return t.Is(contract.StringBuilder) }

// builderForm is a buffer with room for a StringBuilder's capacity, and a zero.
func builderForm(class *types.Type, e encoding) *Form {
	return copyOf(&contents{
		size: func(s *session, builder vm.Object) int {
			return (int(int32(s.thread.CallCore(contract.StringBuilderGetCapacity, builder.Word()))) + 2) * mostBytesInChar
		},
		create: func(s *session) vm.Object { return s.thread.Construct(class.CoreMethod(contract.NewStringBuilder)) },
		write: func(s *session, builder vm.Object, buffer mem.Addr) {
			bytes := slices.Concat(e.encode(vm.Object(s.thread.CallCore(contract.StringBuilderToString, builder.Word()))), make([]byte, e))
			mem.Put(buffer, bytes)
		},
		read: func(s *session, builder vm.Object, buffer mem.Addr) {
			s.thread.CallCore(contract.StringBuilderSetLength, builder.Word(), 0)
			s.thread.CallCore(contract.StringBuilderAppend, builder.Word(), e.decode(s, buffer, abi.MaxStringLength).Word())
		},
	})
}
