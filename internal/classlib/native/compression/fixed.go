package compression

import (
	"encoding/binary"
	"io"
	"math/bits"
	"sort"

	"github.com/vitro/vitro/internal/classlib/native/compression/inflate"
)

// A fixedWriter writes blocks with the fixed codes alone, for decoders that know no others. No Go library does.
type fixedWriter struct {
	to     io.Writer
	window int
	// data ends with what has not been written, from start on.
	data  []byte
	start int
	// recent holds one more than the last place in data of each hash of four bytes.
	recent [1 << fixedHashBits]int32

	out   []byte
	bits  uint64
	count uint8
}

const (
	fixedHashBits  = 14
	fixedBlockSize = 128 << 10
)

func (w *fixedWriter) Reset(to io.Writer) {
	w.to = to
	w.data = w.data[:0]
	w.start = 0
	w.bits = 0
	w.count = 0
	clear(w.recent[:])
}

func (w *fixedWriter) Write(data []byte) (int, error) {
	w.data = append(w.data, data...)
	if len(w.data)-w.start >= fixedBlockSize {
		w.block(false)
	}
	return len(data), w.emit()
}

// Flush ends with an empty stored block.
func (w *fixedWriter) Flush() error {
	w.block(false)
	w.put(0, 3)
	w.put(0, -w.count&7)
	w.put(0xFFFF0000, 32)
	return w.emit()
}

func (w *fixedWriter) Close() error {
	w.block(true)
	w.put(0, -w.count&7)
	return w.emit()
}

func (w *fixedWriter) emit() error {
	_, err := w.to.Write(w.out)
	w.out = w.out[:0]
	return err
}

func (w *fixedWriter) put(value uint64, count uint8) {
	w.bits |= value << w.count
	w.count += count
	for ; w.count >= 8; w.count -= 8 {
		w.out = append(w.out, byte(w.bits))
		w.bits >>= 8
	}
}

func (w *fixedWriter) putCode(code int, length uint8) {
	w.put(uint64(bits.Reverse16(uint16(code))>>(16-length)), length)
}

// putSymbol follows the table in section 3.2.6 of RFC 1951.
func (w *fixedWriter) putSymbol(symbol int) {
	code := symbol - 280 + 0b11000000
	switch {
	case symbol < 144:
		code = symbol + 0b00110000
	case symbol < inflate.EndOfBlock:
		code = symbol - 144 + 0b110010000
	case symbol < 280:
		code = symbol - inflate.EndOfBlock
	}
	w.putCode(code, inflate.FixedLength(symbol))
}

func spanOf(spans []inflate.Span, value int) int {
	return sort.Search(len(spans), func(i int) bool { return int(spans[i].First) > value }) - 1
}

func (w *fixedWriter) putMatch(length, distance int) {
	l := spanOf(inflate.Lengths[:], length)
	d := spanOf(inflate.Distances[:], distance)
	w.putSymbol(inflate.EndOfBlock + 1 + l)
	w.put(uint64(length-int(inflate.Lengths[l].First)), inflate.Lengths[l].Bits)
	w.putCode(d, inflate.FixedDistanceLength)
	w.put(uint64(distance-int(inflate.Distances[d].First)), inflate.Distances[d].Bits)
}

func (w *fixedWriter) block(isLast bool) {
	header := uint64(0b010)
	if isLast {
		header++
	}
	w.put(header, 3)
	for w.start < len(w.data) {
		if length, distance := w.match(w.start); length > 0 {
			w.putMatch(length, distance)
			w.start += length
		} else {
			w.putSymbol(int(w.data[w.start]))
			w.start++
		}
	}
	w.putSymbol(inflate.EndOfBlock)
	if excess := len(w.data) - w.window; excess >= fixedBlockSize {
		w.data = append(w.data[:0], w.data[excess:]...)
		w.start = w.window
		for i, place := range w.recent[:] {
			w.recent[i] = max(place-int32(excess), 0)
		}
	}
}

// match tries the last place that had the same hash. It returns zeros if that does not match.
func (w *fixedWriter) match(at int) (length, distance int) {
	const shortest, multiplier = 4, 0x9E3779B1
	rest := w.data[at:min(at+inflate.LongestMatch, len(w.data))]
	if len(rest) < shortest {
		return 0, 0
	}
	slot := &w.recent[binary.LittleEndian.Uint32(rest)*multiplier>>(32-fixedHashBits)]
	from := int(*slot) - 1
	*slot = int32(at + 1)
	for from >= 0 && length < len(rest) && w.data[from+length] == rest[length] {
		length++
	}
	if length < shortest || at-from > w.window {
		return 0, 0
	}
	return length, at - from
}
