// Package table is the form of the generated binary tables: arrays of little-endian numbers, one after another, that are
// read where they lie. Opening one therefore costs nothing, and only the pages that a program touches are loaded.
package table

import (
	"encoding/binary"
	"unsafe"
)

// A Number is what an array holds.
type Number interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~uint64
}

// alignment is the size of an array's count, and what the size of its content is rounded up to.
const alignment = 8

func padding(size int) int { return -size & (alignment - 1) }

// A Reader is the part of a table that has not been read.
type Reader string

// Next returns the next array, which must not be written.
func Next[T Number](r *Reader) []T {
	count := int(binary.LittleEndian.Uint64([]byte((*r)[:alignment])))
	size := count * int(unsafe.Sizeof(T(0)))
	content := string((*r)[alignment:][:size])
	*r = (*r)[alignment+size+padding(size):]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(content))), count)
}

// Append adds an array to a table.
func Append[T Number](table []byte, array []T) []byte {
	size := len(array) * int(unsafe.Sizeof(T(0)))
	table = binary.LittleEndian.AppendUint64(table, uint64(len(array)))
	table = append(table, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), size)...)
	return append(table, make([]byte, padding(size))...)
}

const (
	codePoints = 0x110000
	blockBits  = 7
	blockSize  = 1 << blockBits
)

// A Trie holds a number for every code point, in blocks that can be shared.
type Trie[T Number] struct {
	blocks []uint16
	values []T
}

// NewTrie returns one that holds zeros, and can be written.
func NewTrie[T Number]() Trie[T] {
	return Trie[T]{blocks: make([]uint16, codePoints/blockSize), values: make([]T, blockSize)}
}

// NextTrie returns the next trie of a table, which must not be written.
func NextTrie[T Number](r *Reader) Trie[T] {
	blocks := Next[uint16](r)
	return Trie[T]{blocks: blocks, values: Next[T](r)}
}

// Get returns the number of a code point.
func (t *Trie[T]) Get(r rune) T {
	return t.values[int(t.blocks[r>>blockBits])<<blockBits|int(r&(blockSize-1))]
}

// Set changes the number of a code point.
func (t *Trie[T]) Set(r rune, value T) {
	block := &t.blocks[r>>blockBits]
	if *block == 0 {
		*block = uint16(len(t.values) / blockSize)
		t.values = append(t.values, make([]T, blockSize)...)
	}
	t.values[int(*block)<<blockBits|int(r&(blockSize-1))] = value
}

// AppendTo adds the trie to a table, with one copy of each distinct block.
func (t *Trie[T]) AppendTo(table []byte) []byte {
	var values []T
	blocks := make([]uint16, len(t.blocks))
	seen := map[[blockSize]T]uint16{}
	for i, block := range t.blocks {
		content := [blockSize]T(t.values[int(block)<<blockBits:])
		if _, ok := seen[content]; !ok {
			seen[content] = uint16(len(seen))
			values = append(values, content[:]...)
		}
		blocks[i] = seen[content]
	}
	return Append(Append(table, blocks), values)
}
