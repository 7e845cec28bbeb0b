package vm

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
	"github.com/vitro/vitro/internal/typesys/types"
)

// NewString returns a managed copy of some text.
func (x *Objects) NewString(text string) Object {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	s := x.allocateString(length)
	chars := s.Chars()[:0]
	for _, r := range text {
		if r < utf8.RuneSelf {
			chars = append(chars, uint16(r))
		} else {
			chars = utf16.AppendRune(chars, r)
		}
	}
	return s
}

// NewStringOf returns a string of the given characters.
func (x *Objects) NewStringOf(chars []uint16) Object {
	s := x.allocateString(len(chars))
	copy(s.Chars(), chars)
	return s
}

func (x *Objects) allocateString(length int) Object {
	if length == 0 {
		return Object(x.thread.Runtime.Statics.LiteralCell(x.thread.Types.Default, "").LoadAddr())
	}
	return x.Pin(x.NewSized(x.handles.ofString(), length))
}

// bytesOf views a string's UTF-16.
func bytesOf(s Object) []byte { return s.At(abi.StringCharsOffset).Bytes(mem.Size(2 * s.Len())) }

// Intern returns the interned string that equals s, which s becomes if there is none. It then lasts as long as the runtime.
func (x *Objects) Intern(s Object) Object {
	rt := x.thread.Runtime
	if known := x.Interned(s); known != 0 && (x.heap.Contains(known.Addr()) || !rt.LoaderHeap.IsTransient(known.Addr())) {
		return known
	}
	key, _ := findInterned(&rt.LoaderHeap.Literals, s)
	// The table has a copy of the text in Go's heap.
	const entryCost = 80
	rt.Budget.Overdraw(entryCost + mem.Len(key))
	return x.Load(rt.LoaderHeap.Literals.Intern(rt.Types.Default, types.Literal(key), s.Addr()))
}

// Interned returns the interned string that equals s, or null.
func (x *Objects) Interned(s Object) Object {
	_, cell := findInterned(&x.thread.Runtime.LoaderHeap.Literals, s)
	if cell == 0 {
		return 0
	}
	return x.Load(cell)
}

// findInterned returns the key under which a string is or would be interned, and its cell or 0. An interned string that has been
// written to through a pointer no longer counts, as on .NET, so the key for its old text grows by a byte.
func findInterned(literals *loaderheap.Literals, s Object) (key []byte, cell mem.Addr) {
	key = bytesOf(s)
	for {
		cell = literals.Find(key)
		if cell == 0 || bytes.Equal(bytesOf(Object(cell.LoadAddr())), bytesOf(s)) {
			return key, cell
		}
		key = append(slices.Clip(key), 0)
	}
}
