// Package inflate expands deflate (RFC 1951), zlib (RFC 1950) and gzip (RFC 1952) streams between buffers that the caller owns.
//
// Go's readers pull their input and hold up to 32 KB of output back until a block ends. The class library pushes input, and
// expects every byte that the input so far determines, as from a stream that is cut short or is still being written.
//
// An [Inflater] is a state machine whose steps can pause. Those for the header and trailer of a format are in frame.go, those for
// a block's Huffman codes in header.go, and those for its content in symbols.go.
package inflate

import (
	"errors"
)

// The results of [Inflater.Run].
var (
	ErrCorrupt    = errors.New("the compressed data is not valid")
	ErrDictionary = errors.New("the compressed data needs a preset dictionary")

	// errPaused ends a step that needs more input or more room.
	errPaused = errors.New("paused")
)

// A step reads one part of a stream, and chooses the next step. One that pauses is taken again.
type step func(*Inflater) error

// An Inflater is the state of one stream.
type Inflater struct {
	// next is nil at the end.
	next  step
	err   error
	frame frame

	input bitReader
	// out is the output of one run, of which so many bytes have been written.
	out     []byte
	written int

	isLastBlock bool
	// remaining is what is left to copy of a stored block, or of a match at some distance.
	remaining, distance int
	header              blockHeader
	codes               *codes
	dynamic             codes

	// history ends with the output of earlier runs, as far back as the window.
	history []byte
	window  int
}

// Reset starts a stream whose matches reach back at most so many bytes.
func (f *Inflater) Reset(format Format, window int) {
	f.frame = frame{checksum: NewChecksum(format)}
	f.err = nil
	f.input = bitReader{}
	f.remaining = 0
	f.history = f.history[:0]
	f.window = window
	switch format {
	case Raw:
		f.next = (*Inflater).startBlock
	case Zlib:
		f.next = (*Inflater).zlibHeader
	case Gzip:
		f.next = (*Inflater).gzipHeader
	}
}

// IsFinished reports whether the stream has ended.
func (f *Inflater) IsFinished() bool { return f.next == nil }

// Run expands as much as the input and the room allow. It reads nothing past the end of the stream.
func (f *Inflater) Run(in, out []byte) (read, written int, err error) {
	f.input.data = in
	f.out = out
	f.input.read = 0
	f.written = 0
	f.frame.summed = 0
	f.input.isStarved = false
	for f.next != nil && f.err == nil {
		f.err = f.next(f)
	}
	if errors.Is(f.err, errPaused) {
		f.err = nil
		f.sumOutput()
		f.remember(out[:f.written])
	}
	if !f.input.isStarved {
		f.input.giveBack()
	}
	f.input.data, f.out = nil, nil
	return f.input.read, f.written, f.err
}

// remember lets the history grow to twice the window, so that moving it costs a constant for each byte.
func (f *Inflater) remember(output []byte) {
	output = output[max(len(output)-f.window, 0):]
	if len(f.history)+len(output) > 2*f.window {
		f.history = append(f.history[:0], f.history[len(f.history)+len(output)-f.window:]...)
	}
	f.history = append(f.history, output...)
}

func (f *Inflater) startBlock() error {
	const stored, fixed, dynamic = 0, 1, 2
	if !f.input.has(3) {
		return errPaused
	}
	f.isLastBlock = f.input.take(1) == 1
	switch f.input.take(2) {
	case stored:
		f.input.take(f.input.count % 8)
		f.next = (*Inflater).storedLength
	case fixed:
		f.codes = fixedCodes()
		f.next = (*Inflater).symbols
	case dynamic:
		f.codes = &f.dynamic
		f.next = (*Inflater).codeCounts
	default:
		return ErrCorrupt
	}
	return nil
}

func (f *Inflater) endBlock() {
	f.next = (*Inflater).startBlock
	if f.isLastBlock {
		f.input.take(f.input.count % 8)
		f.next = (*Inflater).trailer
	}
}

func (f *Inflater) storedLength() error {
	if !f.input.has(32) {
		return errPaused
	}
	f.remaining = f.input.take(16)
	complement := f.input.take(16)
	if f.remaining^complement != 0xFFFF {
		return ErrCorrupt
	}
	f.input.giveBack()
	f.next = (*Inflater).storedBytes
	return nil
}

func (f *Inflater) storedBytes() error {
	n := copy(f.out[f.written:], f.input.data[f.input.read:min(f.input.read+f.remaining, len(f.input.data))])
	f.input.read += n
	f.written += n
	f.remaining -= n
	if f.remaining > 0 {
		return errPaused
	}
	f.endBlock()
	return nil
}
