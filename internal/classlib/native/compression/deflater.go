package compression

import (
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/vitro/vitro/internal/classlib/native/compression/inflate"
)

// A strategy is a ZLibCompressionStrategy.
type strategy int32

const (
	defaultStrategy strategy = iota
	// filtered only asks for fewer short matches, which Go's matchers do not make in any case.
	filtered
	huffmanOnly
	runLengths
	fixedCodes
)

const (
	defaultLevel   = 6
	fullWindowBits = 15
)

// A method is a way to make blocks: one of flate's levels, or else one of these.
type method int

const (
	huffmanMethod = flate.BestCompression + 1 + iota
	// windowMethod, and each after it, keeps matches within a window of that many more bits than the least.
	windowMethod
	fixedMethod = windowMethod + fullWindowBits - leastWindowBits
	methods     = fixedMethod + 1

	leastWindowBits = 5
)

func methodFor(level, windowBits int, s strategy) method {
	switch {
	case level == flate.NoCompression:
		return flate.NoCompression
	case s == huffmanOnly:
		return huffmanMethod
	case s == fixedCodes:
		return fixedMethod
	case s == runLengths:
		return windowMethod
	case windowBits < fullWindowBits:
		return method(windowMethod + windowBits - leastWindowBits)
	}
	return method(level)
}

type blockWriter interface {
	writer
	Reset(to io.Writer)
}

func (m method) newWriter() (blockWriter, error) {
	switch {
	case m == fixedMethod:
		return new(fixedWriter), nil
	case m >= windowMethod:
		return flate.NewWriterWindow(nil, 1<<(m-windowMethod+leastWindowBits))
	case m == huffmanMethod:
		return flate.NewWriter(nil, flate.HuffmanOnly)
	}
	return flate.NewWriter(nil, int(m))
}

// A deflater writes one stream, with the header and the trailer that zlib gives it.
type deflater struct {
	encoder  encoder
	blocks   blockWriter
	method   method
	checksum inflate.Checksum
	// wasSynced is set if the last call asked for a flush marker.
	wasSynced bool
}

var idleDeflaters [methods]pool[deflater]

func newDeflater(format inflate.Format, level, windowBits int, s strategy) (d *deflater, err error) {
	m := methodFor(level, windowBits, s)
	d = idleDeflaters[m].get()
	if d.blocks == nil {
		d.blocks, err = m.newWriter()
		if err != nil {
			return nil, err
		}
	}
	d.encoder.reset()
	d.blocks.Reset(&d.encoder.pending)
	if fixed, ok := d.blocks.(*fixedWriter); ok {
		fixed.window = 1 << windowBits
	}
	d.method = m
	d.checksum = inflate.NewChecksum(format)
	d.wasSynced = false
	if s >= huffmanOnly {
		level = min(level, flate.BestSpeed)
	}
	d.encoder.pending.Write(appendHeader(d.encoder.pending.AvailableBuffer(), format, level, windowBits))
	return d, nil
}

func appendHeader(to []byte, format inflate.Format, level, windowBits int) []byte {
	// Each format has a field for how hard the compressor tried. These are its values, by level.
	zlibEfforts := [...]byte{0, 0, 1, 1, 1, 1, 2, 3, 3, 3}
	gzipEfforts := [...]byte{4, 4, 0, 0, 0, 0, 0, 0, 0, 2}
	const unix = 3
	switch format {
	case inflate.Zlib:
		header := uint16(windowBits-inflate.LeastWindowBits)<<12 | inflate.Deflated<<8 | uint16(zlibEfforts[level])<<6
		return binary.BigEndian.AppendUint16(to, header+inflate.ZlibCheck-header%inflate.ZlibCheck)
	case inflate.Gzip:
		to = append(to, inflate.GzipMagic...)
		return append(to, inflate.Deflated, 0, 0, 0, 0, 0, gzipEfforts[level], unix)
	}
	return to
}

func (d *deflater) Write(data []byte) (int, error) {
	d.checksum.Add(data)
	return d.blocks.Write(data)
}

func (d *deflater) Flush() error { return d.blocks.Flush() }

func (d *deflater) Close() error {
	err := d.blocks.Close()
	d.encoder.pending.Write(d.checksum.AppendTrailer(d.encoder.pending.AvailableBuffer()))
	return err
}
