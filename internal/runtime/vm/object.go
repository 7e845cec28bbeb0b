package vm

import (
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Object is a reference to a managed object. Zero is null.
type Object mem.Addr

// Addr returns the address of the object's MethodTable pointer.
func (o Object) Addr() mem.Addr { return mem.Addr(o) }

// Word returns the reference as an argument of a call.
func (o Object) Word() mem.Word { return mem.Word(o) }

// At returns an address in the object.
func (o Object) At(offset mem.Offset) mem.Addr { return mem.Addr(o).Add(offset) }

// Data returns the address of the object's fields, or of the value in a box.
func (o Object) Data() mem.Addr { return o.At(abi.FieldsOffset) }

// Len returns the length of an array or a string.
func (o Object) Len() int { return int(mem.Load[int32](o.At(abi.LengthOffset))) }

// Chars views a string's characters.
func (o Object) Chars() []uint16 { return mem.Slice[uint16](o.At(abi.StringCharsOffset), o.Len()) }

// Text returns a string's text, or "" for null.
func (o Object) Text() string {
	if o == 0 {
		return ""
	}
	return TextOf(o.Chars())
}

// TextOf converts UTF-16. Half a surrogate pair becomes U+FFFD.
func TextOf(chars []uint16) string {
	text := make([]byte, len(chars))
	for i, char := range chars {
		if char >= utf8.RuneSelf {
			return string(utf16.Decode(chars))
		}
		text[i] = byte(char)
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Elements views a vector's elements, or nothing for null. Use [Objects.Store] to write a reference.
func Elements[T any](vector Object) []T {
	if vector == 0 {
		return nil
	}
	return mem.Slice[T](vector.At(abi.ArrayDataOffset), vector.Len())
}

// OffsetOf returns how far a field of one of CoreLib's classes lies from its object's address.
func OffsetOf(u *types.Universe, field contract.Field) mem.Offset {
	return abi.FieldsOffset + u.CoreField(field).Offset()
}

// ThisFor returns what a method takes as its this, given an object or box.
func ThisFor(m *types.Method, this Object) mem.Word {
	if m.Owner().IsValueType() {
		return this.Data().Word()
	}
	return this.Word()
}
