package mem

import "unsafe"

// A Word is the raw content of a register, or of a slot of a frame. What it means depends on who passes it.
type Word uint64

// WordSize is the size of a word, and of an address.
const WordSize = 8

// Addr takes the word for an address.
func (w Word) Addr() Addr { return Addr(w) }

// A Size is a number of bytes.
type Size int

// Words returns the size of so many words.
func Words(count int) Size { return Size(count) * WordSize }

// Words returns how many whole words fit.
func (s Size) Words() int { return int(s / WordSize) }

// SizeOf returns the size of a T.
func SizeOf[T any]() Size {
	var zero T
	return Size(unsafe.Sizeof(zero))
}

// Len returns the size of some bytes or text.
func Len[T ~[]byte | ~string](bytes T) Size { return Size(len(bytes)) }

// An Offset is the distance in bytes from one address to another, such as from an object to its field. It may be negative.
type Offset int

// WordOffset returns that of a word in a row of them.
func WordOffset(index int) Offset { return Offset(index) * WordSize }
