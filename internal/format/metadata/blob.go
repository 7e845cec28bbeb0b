package metadata

import "bytes"

// BlobReader reads a blob from front to back. Its methods panic with a *[FormatError] at the blob's end.
type BlobReader struct {
	data   []byte
	offset int
}

// NewBlobReader starts at the blob's first byte.
func NewBlobReader(blob []byte) BlobReader { return BlobReader{data: blob} }

// Offset returns the number of bytes read.
func (r *BlobReader) Offset() int { return r.offset }

// Len returns the number of bytes left.
func (r *BlobReader) Len() int { return len(r.data) - r.offset }

func (r *BlobReader) need(size int) {
	if size < 0 || size > r.Len() {
		panic(&FormatError{"a blob or header ends too soon"})
	}
}

// Bytes returns the next bytes, in place.
func (r *BlobReader) Bytes(size int) []byte {
	r.need(size)
	r.offset += size
	return r.data[r.offset-size : r.offset : r.offset]
}

// Peek returns the next byte and stays before it.
func (r *BlobReader) Peek() byte {
	r.need(1)
	return r.data[r.offset]
}

// Byte reads one byte.
func (r *BlobReader) Byte() byte {
	b := r.Peek()
	r.offset++
	return b
}

// Uint16 reads two bytes, little-endian.
func (r *BlobReader) Uint16() uint16 { return le.Uint16(r.Bytes(2)) }

// Uint32 reads four bytes, little-endian.
func (r *BlobReader) Uint32() uint32 { return le.Uint32(r.Bytes(4)) }

// Uint64 reads eight bytes, little-endian.
func (r *BlobReader) Uint64() uint64 { return le.Uint64(r.Bytes(8)) }

// Compressed reads an unsigned integer of one, two or four bytes (II.23.2).
func (r *BlobReader) Compressed() uint32 {
	switch first := uint32(r.Byte()); {
	case first < 0x80:
		return first
	case first < 0xC0:
		return first&0x3F<<8 | uint32(r.Byte())
	case first < 0xE0:
		rest := r.Bytes(3)
		return first&0x1F<<24 | uint32(rest[0])<<16 | uint32(rest[1])<<8 | uint32(rest[2])
	default:
		panic(malformed("no compressed integer begins with 0x%X", first))
	}
}

// CompressedSigned reads a signed integer, whose sign was rotated into its lowest bit.
func (r *BlobReader) CompressedSigned() int32 {
	start := r.offset
	rotated := r.Compressed()
	magnitudeBits := [...]int{1: 6, 2: 13, 4: 28}[r.offset-start]
	return int32(rotated>>1) - int32(rotated&1)<<magnitudeBits
}

// TypeToken reads a compressed TypeDef, TypeRef or TypeSpec.
func (r *BlobReader) TypeToken() Token { return typeDefOrRef.token(r.Compressed()) }

// SerString reads a custom attribute's string, in place: UTF-8 after its length. The null string is not ok.
func (r *BlobReader) SerString() (text string, ok bool) {
	if r.Peek() == 0xFF {
		r.offset++
		return "", false
	}
	return view(r.Bytes(int(r.Compressed()))), true
}

// count reads the length of a list whose items take at least a byte each, so that a lie cannot cost memory.
func (r *BlobReader) count() int {
	n := int(r.Compressed())
	r.need(n)
	return n
}

// terminated reads up to and over a zero byte.
func (r *BlobReader) terminated() []byte {
	text := r.Bytes(bytes.IndexByte(r.data[r.offset:], 0))
	r.offset++
	return text
}
