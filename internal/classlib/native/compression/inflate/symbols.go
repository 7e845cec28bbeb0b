package inflate

import (
	"encoding/binary"
)

// symbols expands a block. It takes a symbol, or a length and its distance, only once all their bits are there.
func (f *Inflater) symbols() error {
	for {
		f.copyMatch()
		if f.remaining > 0 {
			return errPaused
		}
		f.quickSymbols()
		f.input.fill()
		e := f.codes.literals.find(f.input.bits)
		if !f.input.has(e.length()) {
			return errPaused
		}
		symbol := e.symbol()
		switch {
		case symbol < EndOfBlock && f.written == len(f.out):
			return errPaused
		case symbol < EndOfBlock:
			f.input.take(e.length())
			f.out[f.written] = byte(symbol)
			f.written++
		case symbol == EndOfBlock:
			f.input.take(e.length())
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
	d := f.codes.distances.find(f.input.bits >> used)
	used += d.length()
	if !f.input.has(used) {
		return errPaused
	}
	if d.symbol() >= len(Distances) {
		return ErrCorrupt
	}
	distance := Distances[d.symbol()]
	if !f.input.has(used + uint(distance.Bits)) {
		return errPaused
	}
	f.remaining = length.value(f.input.bits >> e.length())
	f.distance = distance.value(f.input.bits >> used)
	f.input.take(used + uint(distance.Bits))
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

// quickSymbols is the fast path of symbols. It runs while both buffers have room for the longest match, and so needs few
// tests. It leaves anything unusual to symbols.
func (f *Inflater) quickSymbols() {
	const word = 8
	in := f.input.data
	out := f.out
	read := f.input.read
	written := f.written
	bits := f.input.bits
	count := f.input.count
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
	f.input.read = read
	f.written = written
	f.input.bits = bits
	f.input.count = count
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
