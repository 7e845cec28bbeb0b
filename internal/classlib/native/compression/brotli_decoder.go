package compression

import (
	"bytes"
	"errors"
	"io"
	"reflect"

	"github.com/andybalholm/brotli"
)

type brotliResult int32

const (
	brotliFailed brotliResult = iota
	brotliDone
	brotliNeedsInput
	brotliNeedsOutput
)

// A brotliDecoder adapts package brotli's reader to calls in which the caller owns both buffers. It relies on the reader
// being able to go on after it has reported io.ErrUnexpectedEOF.
type brotliDecoder struct {
	input  bytes.Reader
	reader *brotli.Reader
	// unused is the reader's own buffer of input that it has not decoded. Nothing else tells where a stream ends.
	unused reflect.Value

	result brotliResult
	total  int
	// held counts the bytes that the reader has taken, and that the caller was told to offer again.
	held int
	// ahead is a byte of output that was decoded to learn whether there is more.
	ahead    [1]byte
	hasAhead bool
	// ended is the result for when no output is left, once the reader has finished or failed.
	ended    brotliResult
	hasEnded bool
}

var idleDecoders pool[brotliDecoder]

func newBrotliDecoder() *brotliDecoder {
	d := idleDecoders.get()
	*d = brotliDecoder{reader: d.reader, unused: d.unused, result: brotliNeedsInput}
	if d.reader != nil {
		if err := d.reader.Reset(&d.input); err == nil {
			return d
		}
	}
	d.reader = brotli.NewReader(&d.input)
	d.unused = reflect.ValueOf(d.reader).Elem().FieldByName("in")
	return d
}

// run decodes as much as the buffers allow, and leaves in d.result why it stopped.
func (d *brotliDecoder) run(in, out []byte) (read, written int) {
	offered := in[min(d.held, len(in)):]
	d.input.Reset(offered)
	written = d.decode(out)
	taken := d.held + len(offered) - d.input.Len()
	d.input.Reset(nil)
	read = min(max(taken-d.unused.Len(), 0), len(in))
	d.held = taken - read
	return read, written
}

func (d *brotliDecoder) decode(out []byte) (written int) {
	isStarved := false
	for {
		if d.hasAhead && written < len(out) {
			written += copy(out[written:], d.ahead[:])
			d.hasAhead = false
		}
		switch {
		case d.hasAhead:
			d.result = brotliNeedsOutput
		case d.hasEnded:
			d.result = d.ended
		case isStarved:
			d.result = brotliNeedsInput
		default:
			var n int
			if written < len(out) {
				n, isStarved = d.read(out[written:])
				written += n
			} else {
				n, isStarved = d.read(d.ahead[:])
				d.hasAhead = n > 0
			}
			continue
		}
		return written
	}
}

func (d *brotliDecoder) read(to []byte) (n int, isStarved bool) {
	n, err := d.reader.Read(to)
	switch {
	case err == nil:
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, true
	case errors.Is(err, io.EOF), err.Error() == "brotli: excessive input":
		d.ended, d.hasEnded = brotliDone, true
	default:
		d.ended, d.hasEnded = brotliFailed, true
	}
	return n, false
}
