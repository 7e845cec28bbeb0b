package inflate

import (
	"encoding/binary"
	"hash/crc32"
)

// A Format says what surrounds the blocks.
type Format uint8

// The formats.
const (
	Raw Format = iota
	Zlib
	Gzip
)

// Fields of the headers.
const (
	// Deflated is the only method.
	Deflated = 8
	// GzipMagic starts a gzip stream.
	GzipMagic = "\x1f\x8b"
	// ZlibCheck divides the first two bytes of a zlib stream.
	ZlibCheck = 31
	// LeastWindowBits is what the first of them counts the window's size from.
	LeastWindowBits = 8
)

// A frame is the state of what surrounds the blocks.
type frame struct {
	checksum Checksum
	// summed is how much of this run's output is in the checksum.
	summed int
	// place counts the bytes that have been read of a header's or trailer's field.
	place int
	// fields are the optional ones of a gzip header that are still to come.
	fields    gzipFlags
	headerSum uint32
}

func (f *Inflater) sumOutput() {
	f.frame.checksum.Add(f.out[f.frame.summed:f.written])
	f.frame.summed = f.written
}

func (f *Inflater) zlibHeader() error {
	const hasDictionary = 0x20
	if !f.input.has(16) {
		return errPaused
	}
	method := f.input.take(8)
	flags := f.input.take(8)
	if (method<<8|flags)%ZlibCheck != 0 || method&0xF != Deflated || 1<<(LeastWindowBits+method>>4) > f.window {
		return ErrCorrupt
	}
	if flags&hasDictionary != 0 {
		return ErrDictionary
	}
	f.next = (*Inflater).startBlock
	return nil
}

type gzipFlags uint8

const (
	hasHeaderSum gzipFlags = 2 << iota
	hasExtra
	hasName
	hasComment
	reservedFlags gzipFlags = 0xE0
)

// headerBytes takes one or two bytes of a gzip header, as a little-endian number.
func (f *Inflater) headerBytes(count uint) (value int, ok bool) {
	if !f.input.has(8 * count) {
		return 0, false
	}
	value = f.input.take(8 * count)
	// This is crc32.Update, without a slice that would escape.
	sum := ^f.frame.headerSum
	for i := range count {
		sum = crc32.IEEETable[byte(sum)^byte(value>>(8*i))] ^ sum>>8
	}
	f.frame.headerSum = ^sum
	return value, true
}

func (f *Inflater) gzipHeader() error {
	const magicAt, methodAt, size = 0, 2, 10
	for ; f.frame.place < size; f.frame.place += 2 {
		pair, ok := f.headerBytes(2)
		if !ok {
			return errPaused
		}
		if f.frame.place == methodAt {
			f.frame.fields = gzipFlags(pair >> 8)
		}
		isWrongMagic := f.frame.place == magicAt && pair != int(GzipMagic[0])|int(GzipMagic[1])<<8
		if isWrongMagic || f.frame.place == methodAt && (pair&0xFF != Deflated || f.frame.fields&reservedFlags != 0) {
			return ErrCorrupt
		}
	}
	f.frame.place = 0
	f.next = (*Inflater).gzipField
	return nil
}

// gzipField skips the next one or two bytes of the optional fields.
func (f *Inflater) gzipField() error {
	sum := f.frame.headerSum
	count := uint(1)
	text := f.frame.fields & (hasName | hasComment)
	switch {
	case f.remaining > 0:
	case f.frame.fields&hasExtra != 0, text == 0 && f.frame.fields&hasHeaderSum != 0:
		count = 2
	case text == 0:
		f.next = (*Inflater).startBlock
		return nil
	}
	value, ok := f.headerBytes(count)
	switch {
	case !ok:
		return errPaused
	case f.remaining > 0:
		f.remaining--
	case f.frame.fields&hasExtra != 0:
		f.remaining = value
		f.frame.fields = f.frame.fields &^ hasExtra
	case text == 0 && value != int(uint16(sum)):
		return ErrCorrupt
	case text == 0:
		f.frame.fields = 0
	case value == 0:
		// The name ends before the comment does.
		f.frame.fields &^= text & -text
	}
	return nil
}

// trailer checks four bytes at a time, as zlib does.
func (f *Inflater) trailer() error {
	var buffer [8]byte
	f.sumOutput()
	wanted := f.frame.checksum.AppendTrailer(buffer[:0])
	for ; f.frame.place < len(wanted); f.frame.place += 4 {
		if !f.input.has(32) {
			return errPaused
		}
		found := uint32(f.input.take(32))
		if found != binary.LittleEndian.Uint32(wanted[f.frame.place:]) {
			return ErrCorrupt
		}
	}
	f.next = nil
	return nil
}
