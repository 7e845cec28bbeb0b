package inflate

import (
	"encoding/binary"
	"hash/crc32"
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
