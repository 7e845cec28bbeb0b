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

// A Checksum is what a format's trailer says of the data.
type Checksum struct {
	format    Format
	sum, size uint32
}

// NewChecksum returns that of no data.
func NewChecksum(format Format) Checksum {
	if format == Zlib {
		return Checksum{format: format, sum: 1}
	}
	return Checksum{format: format}
}

// Add takes in more data.
func (c *Checksum) Add(data []byte) {
	c.size += uint32(len(data))
	switch c.format {
	case Zlib:
		c.sum = adler(c.sum, data)
	case Gzip:
		c.sum = crc32.Update(c.sum, crc32.IEEETable, data)
	}
}

// AppendTrailer appends what follows the last block.
func (c *Checksum) AppendTrailer(to []byte) []byte {
	switch c.format {
	case Zlib:
		return binary.BigEndian.AppendUint32(to, c.sum)
	case Gzip:
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(to, c.sum), c.size)
	}
	return to
}

// adler continues an Adler-32 sum, which package adler32 does only in an object of its own.
func adler(sum uint32, data []byte) uint32 {
	const modulus, withoutOverflow = 65521, 1 << 20
	low, high := uint64(sum&0xFFFF), uint64(sum>>16)
	for len(data) > 0 {
		part := data[:min(len(data), withoutOverflow)]
		data = data[len(part):]
		for ; len(part) >= 4; part = part[4:] {
			a := uint64(part[0])
			b := uint64(part[1])
			c := uint64(part[2])
			d := uint64(part[3])
			high += 4*(low+a) + 3*b + 2*c + d
			low += a + b + c + d
		}
		for _, each := range part {
			low += uint64(each)
			high += low
		}
		low, high = low%modulus, high%modulus
	}
	return uint32(high<<16 | low)
}

// A frame is the state of what surrounds the blocks.
type frame struct {
	Checksum
	// summed is how much of this run's output is in the checksum.
	summed int
	// place counts the bytes that have been read of a header's or trailer's field.
	place int
	// fields are the optional ones of a gzip header that are still to come.
	fields    gzipFlags
	headerSum uint32
}

func (f *Inflater) sumOutput() {
	f.Add(f.out[f.summed:f.written])
	f.summed = f.written
}

func (f *Inflater) zlibHeader() error {
	const hasDictionary = 0x20
	if !f.has(16) {
		return errPaused
	}
	method := f.take(8)
	flags := f.take(8)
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
	if !f.has(8 * count) {
		return 0, false
	}
	value = f.take(8 * count)
	// This is crc32.Update, without a slice that would escape.
	sum := ^f.headerSum
	for i := range count {
		sum = crc32.IEEETable[byte(sum)^byte(value>>(8*i))] ^ sum>>8
	}
	f.headerSum = ^sum
	return value, true
}

func (f *Inflater) gzipHeader() error {
	const magicAt, methodAt, size = 0, 2, 10
	for ; f.place < size; f.place += 2 {
		pair, ok := f.headerBytes(2)
		if !ok {
			return errPaused
		}
		if f.place == methodAt {
			f.fields = gzipFlags(pair >> 8)
		}
		isWrongMagic := f.place == magicAt && pair != int(GzipMagic[0])|int(GzipMagic[1])<<8
		if isWrongMagic || f.place == methodAt && (pair&0xFF != Deflated || f.fields&reservedFlags != 0) {
			return ErrCorrupt
		}
	}
	f.place, f.next = 0, (*Inflater).gzipField
	return nil
}

// gzipField skips a little of the optional fields.
func (f *Inflater) gzipField() error {
	sum, count := f.headerSum, uint(1)
	text := f.fields & (hasName | hasComment)
	switch {
	case f.remaining > 0:
	case f.fields&hasExtra != 0, text == 0 && f.fields&hasHeaderSum != 0:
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
	case f.fields&hasExtra != 0:
		f.remaining, f.fields = value, f.fields&^hasExtra
	case text == 0 && value != int(uint16(sum)):
		return ErrCorrupt
	case text == 0:
		f.fields = 0
	case value == 0:
		// The name ends before the comment does.
		f.fields &^= text & -text
	}
	return nil
}

// trailer judges four bytes at a time, as zlib does.
func (f *Inflater) trailer() error {
	var buffer [8]byte
	f.sumOutput()
	for wanted := f.AppendTrailer(buffer[:0]); f.place < len(wanted); f.place += 4 {
		if !f.has(32) {
			return errPaused
		}
		if uint32(f.take(32)) != binary.LittleEndian.Uint32(wanted[f.place:]) {
			return ErrCorrupt
		}
	}
	f.next = nil
	return nil
}
