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
	if !f.input.has(5 + 5 + 4) {
		return errPaused
	}
	h := &f.header
	h.literals = EndOfBlock + 1 + f.input.take(5)
	h.distances = 1 + f.input.take(5)
	h.lengthCodes = 4 + f.input.take(4)
	if h.literals > EndOfBlock+1+len(Lengths) || h.distances > len(Distances) {
		return ErrCorrupt
	}
	h.known = 0
	f.next = (*Inflater).lengthCode
	clear(h.lengths[:len(lengthOrder)])
	return nil
}

func (f *Inflater) lengthCode() error {
	h := &f.header
	for ; h.known < h.lengthCodes; h.known++ {
		if !f.input.has(3) {
			return errPaused
		}
		h.lengths[lengthOrder[h.known]] = uint8(f.input.take(3))
	}
	isValid := h.lengthCode.set(h.lengths[:len(lengthOrder)])
	if !isValid {
		return ErrCorrupt
	}
	h.known = 0
	f.next = (*Inflater).codeLengths
	return nil
}

// repeats are the counts of the symbols after the lengths. The first repeats the last length, and the others zero.
var repeats = [...]Span{{3, 2}, {3, 3}, {11, 7}}

func (f *Inflater) codeLengths() error {
	h := &f.header
	lengths := h.lengths[:h.literals+h.distances]
	for h.known < len(lengths) {
		f.input.fill()
		e := h.lengthCode.find(f.input.bits)
		length := uint8(e.symbol())
		times := Span{First: 1}
		repeat := e.symbol() - longestCode - 1
		if 0 <= repeat && repeat < len(repeats) {
			length, times = 0, repeats[repeat]
		}
		if !f.input.has(e.length() + uint(times.Bits)) {
			return errPaused
		}
		f.input.take(e.length())
		end := h.known + int(times.First) + f.input.take(uint(times.Bits))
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
	areLiteralsValid := f.dynamic.literals.set(lengths[:h.literals])
	areDistancesValid := f.dynamic.distances.set(lengths[h.literals:])
	if lengths[EndOfBlock] == 0 || !areLiteralsValid || !areDistancesValid {
		return ErrCorrupt
	}
	f.next = (*Inflater).symbols
	return nil
}
