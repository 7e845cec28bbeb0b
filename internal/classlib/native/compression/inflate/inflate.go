// Package inflate expands deflate (RFC 1951), zlib (RFC 1950) and gzip (RFC 1952) streams between buffers that the caller owns.
//
// Go's readers pull their input and hold up to 32 KB of output back until a block ends. The class library pushes input, and
// expects every byte that the input so far determines, as from a stream that is cut short or is still being written.
package inflate

import (
	"encoding/binary"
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
	next step
	err  error
	frame

	// in and out are the buffers of one run, of which so much has been read and written.
	in, out       []byte
	read, written int
	// The low count bits of bits are the next of the stream. Those above are zero, or the ones that follow.
	bits  uint64
	count uint
	// isStarved is set when a step has paused for more bits than there are, and so needs all that have been read.
	isStarved bool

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
	f.frame = frame{Checksum: NewChecksum(format)}
	f.err = nil
	f.bits = 0
	f.count = 0
	f.remaining = 0
	f.history, f.window = f.history[:0], window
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
	f.in = in
	f.out = out
	f.read = 0
	f.written = 0
	f.summed = 0
	f.isStarved = false
	for f.next != nil && f.err == nil {
		f.err = f.next(f)
	}
	if errors.Is(f.err, errPaused) {
		f.err = nil
		f.sumOutput()
		f.remember(out[:f.written])
	}
	if !f.isStarved {
		f.giveBack()
	}
	f.in, f.out = nil, nil
	return f.read, f.written, f.err
}

// remember lets the history grow to twice the window, so that moving it costs a constant for each byte.
func (f *Inflater) remember(output []byte) {
	output = output[max(len(output)-f.window, 0):]
	if len(f.history)+len(output) > 2*f.window {
		f.history = append(f.history[:0], f.history[len(f.history)+len(output)-f.window:]...)
	}
	f.history = append(f.history, output...)
}

// fill leaves at least 56 bits, unless the input ends.
func (f *Inflater) fill() {
	const full = 56
	for ; f.count < full && f.read < len(f.in); f.read++ {
		f.bits |= uint64(f.in[f.read]) << f.count
		f.count += 8
	}
}

// giveBack returns the whole bytes that this run has read ahead.
func (f *Inflater) giveBack() {
	unused := min(int(f.count/8), f.read)
	f.read -= unused
	f.count -= 8 * uint(unused)
	f.bits &= 1<<f.count - 1
}

// has reports whether so many bits are there to take.
func (f *Inflater) has(count uint) bool {
	if f.count < count {
		f.fill()
	}
	f.isStarved = f.count < count
	return !f.isStarved
}

func (f *Inflater) take(count uint) int {
	value := f.bits & (1<<count - 1)
	f.bits >>= count
	f.count -= count
	return int(value)
}

func (f *Inflater) startBlock() error {
	const stored, fixed, dynamic = 0, 1, 2
	if !f.has(3) {
		return errPaused
	}
	f.isLastBlock = f.take(1) == 1
	switch f.take(2) {
	case stored:
		f.take(f.count % 8)
		f.next = (*Inflater).storedLength
	case fixed:
		f.codes, f.next = fixedCodes(), (*Inflater).symbols
	case dynamic:
		f.codes, f.next = &f.dynamic, (*Inflater).codeCounts
	default:
		return ErrCorrupt
	}
	return nil
}

func (f *Inflater) endBlock() {
	f.next = (*Inflater).startBlock
	if f.isLastBlock {
		f.take(f.count % 8)
		f.next = (*Inflater).trailer
	}
}

func (f *Inflater) storedLength() error {
	if !f.has(32) {
		return errPaused
	}
	f.remaining = f.take(16)
	if f.remaining^f.take(16) != 0xFFFF {
		return ErrCorrupt
	}
	f.giveBack()
	f.next = (*Inflater).storedBytes
	return nil
}

func (f *Inflater) storedBytes() error {
	n := copy(f.out[f.written:], f.in[f.read:min(f.read+f.remaining, len(f.in))])
	f.read += n
	f.written += n
	f.remaining -= n
	if f.remaining > 0 {
		return errPaused
	}
	f.endBlock()
	return nil
}

// symbols expands a block. It takes a symbol, or a length and its distance, only once all their bits are there.
func (f *Inflater) symbols() error {
	for {
		f.copyMatch()
		if f.remaining > 0 {
			return errPaused
		}
		f.quickSymbols()
		f.fill()
		e := f.codes.literals.find(f.bits)
		if !f.has(e.length()) {
			return errPaused
		}
		symbol := e.symbol()
		switch {
		case symbol < EndOfBlock && f.written == len(f.out):
			return errPaused
		case symbol < EndOfBlock:
			f.take(e.length())
			f.out[f.written] = byte(symbol)
			f.written++
		case symbol == EndOfBlock:
			f.take(e.length())
			f.endBlock()
			return nil
		default:
			if err := f.startMatch(e); err != nil {
				return err
			}
		}
	}
}

func (f *Inflater) startMatch(e entry) error {
	if e.symbol()-EndOfBlock > len(Lengths) {
		return ErrCorrupt
	}
	length := Lengths[e.symbol()-EndOfBlock-1]
	used := e.length() + uint(length.Bits)
	d := f.codes.distances.find(f.bits >> used)
	used += d.length()
	if !f.has(used) {
		return errPaused
	}
	if d.symbol() >= len(Distances) {
		return ErrCorrupt
	}
	distance := Distances[d.symbol()]
	if !f.has(used + uint(distance.Bits)) {
		return errPaused
	}
	f.remaining, f.distance = length.value(f.bits>>e.length()), distance.value(f.bits>>used)
	f.take(used + uint(distance.Bits))
	if f.distance > min(f.written+len(f.history), f.window) {
		return ErrCorrupt
	}
	return nil
}

func (f *Inflater) copyMatch() {
	to := f.out[f.written:min(f.written+f.remaining, len(f.out))]
	done := 0
	if back := f.distance - f.written; back > 0 && len(to) > 0 {
		done = copy(to, f.history[len(f.history)-back:])
	}
	// Each copy doubles what there is to copy from.
	for from := f.written + done - f.distance; done < len(to); {
		done += copy(to[done:], f.out[from:f.written+done])
	}
	f.written += done
	f.remaining -= done
}

// quickSymbols is symbols for as long as nothing can run out, which spares it most tests. It stops before anything unusual.
func (f *Inflater) quickSymbols() {
	const word = 8
	in := f.in
	out := f.out
	read := f.read
	written := f.written
	bits := f.bits
	count := f.count
	literals, distances := &f.codes.literals, &f.codes.distances
	for read+word <= len(in) && written+LongestMatch <= len(out) {
		bits |= binary.LittleEndian.Uint64(in[read:]) << (count & 63)
		read += int(63-count) >> 3
		count |= 56
		e := literals.find(bits)
		if e.symbol() < EndOfBlock {
			out[written] = byte(e.symbol())
			written++
			bits >>= e.length()
			count -= e.length()
			continue
		}
		index := uint(e.symbol() - EndOfBlock - 1)
		if index >= uint(len(Lengths)) {
			break
		}
		length := Lengths[index].value(bits >> e.length())
		used := e.length() + uint(Lengths[index].Bits)
		d := distances.find(bits >> (used & 63))
		if d.symbol() >= len(Distances) {
			break
		}
		used += d.length()
		distance := Distances[d.symbol()].value(bits >> (used & 63))
		used += uint(Distances[d.symbol()].Bits)
		back := distance - written
		if distance > f.window || back > len(f.history) || 0 < back && back < length {
			break
		}
		if back > 0 {
			copy(out[written:written+length], f.history[len(f.history)-back:])
		} else {
			repeat(out[written-distance:written+length], distance)
		}
		written += length
		bits >>= used & 63
		count -= used
	}
	f.read = read
	f.written = written
	f.bits = bits
	f.count = count
}

// repeat fills some bytes with copies of their first ones. It writes nothing past them, since the caller owns the buffer.
func repeat(all []byte, period int) {
	const short = 8
	if len(all)-period > short {
		for done := period; done < len(all); {
			done += copy(all[done:], all[:done])
		}
		return
	}
	for i := period; i < len(all); i++ {
		all[i] = all[i-period]
	}
}
