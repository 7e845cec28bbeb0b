package inflate

// A blockHeader is the description of a block's codes, as far as it has been read.
type blockHeader struct {
	literals, distances, lengthCodes int
	// lengths are first those of the code for lengths, and then those of both other codes.
	lengths    [literalSymbols + distanceSymbols]uint8
	known      int
	lengthCode code
}

var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

func (f *Inflater) codeCounts() error {
	if !f.has(5 + 5 + 4) {
		return errPaused
	}
	h := &f.header
	h.literals = EndOfBlock + 1 + f.take(5)
	h.distances = 1 + f.take(5)
	h.lengthCodes = 4 + f.take(4)
	if h.literals > EndOfBlock+1+len(Lengths) || h.distances > len(Distances) {
		return ErrCorrupt
	}
	h.known, f.next = 0, (*Inflater).lengthCode
	clear(h.lengths[:len(lengthOrder)])
	return nil
}

func (f *Inflater) lengthCode() error {
	h := &f.header
	for ; h.known < h.lengthCodes; h.known++ {
		if !f.has(3) {
			return errPaused
		}
		h.lengths[lengthOrder[h.known]] = uint8(f.take(3))
	}
	if !h.lengthCode.set(h.lengths[:len(lengthOrder)]) {
		return ErrCorrupt
	}
	h.known, f.next = 0, (*Inflater).codeLengths
	return nil
}

// repeats are the counts of the symbols after the lengths. The first repeats the last length, and the others zero.
var repeats = [...]Span{{3, 2}, {3, 3}, {11, 7}}

func (f *Inflater) codeLengths() error {
	h := &f.header
	lengths := h.lengths[:h.literals+h.distances]
	for h.known < len(lengths) {
		f.fill()
		e := h.lengthCode.find(f.bits)
		length := uint8(e.symbol())
		times := Span{First: 1}
		repeat := e.symbol() - longestCode - 1
		if 0 <= repeat && repeat < len(repeats) {
			length, times = 0, repeats[repeat]
		}
		if !f.has(e.length() + uint(times.Bits)) {
			return errPaused
		}
		f.take(e.length())
		end := h.known + int(times.First) + f.take(uint(times.Bits))
		if e == invalid || end > len(lengths) || repeat == 0 && h.known == 0 {
			return ErrCorrupt
		}
		if repeat == 0 {
			length = lengths[h.known-1]
		}
		for ; h.known < end; h.known++ {
			lengths[h.known] = length
		}
	}
	if lengths[EndOfBlock] == 0 || !f.dynamic.literals.set(lengths[:h.literals]) || !f.dynamic.distances.set(lengths[h.literals:]) {
		return ErrCorrupt
	}
	f.next = (*Inflater).symbols
	return nil
}
