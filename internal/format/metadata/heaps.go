package metadata

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unsafe"
)

// GUID is a globally unique identifier, in the byte order of System.Guid.
type GUID [16]byte

func (g GUID) String() string {
	return fmt.Sprintf("%08x-%04x-%04x-%x-%x", le.Uint32(g[:]), le.Uint16(g[4:]), le.Uint16(g[6:]), g[8:10], g[10:])
}

// UTF16 is little-endian UTF-16 text, which may be unaligned and may hold lone surrogates.
type UTF16 []byte

// Len returns the number of code units.
func (s UTF16) Len() int { return len(s) / 2 }

// Units returns a copy of the code units.
func (s UTF16) Units() []uint16 {
	units := make([]uint16, s.Len())
	for i := range units {
		units[i] = le.Uint16(s[2*i:])
	}
	return units
}

// String converts to UTF-8. A lone surrogate becomes U+FFFD.
func (s UTF16) String() string { return string(utf16.Decode(s.Units())) }

// view makes a string of memory that never changes, without a copy. An empty one keeps its address too.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (m *Module) string(index uint32) string {
	if int(index) >= len(m.strings) {
		if index == 0 {
			return ""
		}
		panic(malformed("string 0x%X is outside the #Strings heap", index))
	}
	rest := m.strings[index:]
	length := bytes.IndexByte(rest, 0)
	if length < 0 {
		panic(malformed("string 0x%X has no end", index))
	}
	return view(rest[:length])
}

func (m *Module) blob(index uint32) []byte {
	if index == 0 {
		return nil
	}
	return blobAt(m.blobs, index)
}

func blobAt(heap []byte, index uint32) []byte {
	if int(index) >= len(heap) {
		panic(malformed("blob 0x%X is outside its heap", index))
	}
	r := NewBlobReader(heap[index:])
	return r.Bytes(int(r.Compressed()))
}

func (m *Module) guid(index uint32) GUID {
	if index == 0 {
		return GUID{}
	}
	const size = uint64(len(GUID{}))
	data, ok := slice(m.guids, uint64(index-1)*size, size)
	if !ok {
		panic(malformed("GUID %d is outside the #GUID heap", index))
	}
	return GUID(data)
}

// HasInUserStrings reports whether any string literal holds some ASCII text.
func (m *Module) HasInUserStrings(text string) bool {
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	return bytes.Contains(m.userStrings, wide)
}

// UserString returns the text of a string literal.
func (m *Module) UserString(token Token) UTF16 {
	if token.Table() != TableUserString {
		panic(malformed("token %v is not a string literal", token))
	}
	text := blobAt(m.userStrings, token.Row())
	return text[:len(text)&^1] // the odd last byte is a hint for sorting
}
