package collation

import (
	"cmp"
	"slices"
)

// A half is an element as a search sees it: two bytes of primary weight and one each of the others. An element with longer
// weights has a second half, which is marked as such.
type half uint32

const continuation = 0xC0

func (h half) primary() uint16 { return uint16(h >> 16) }

func (h half) isAccent() bool { return h.primary() == 0 && h>>8 != 0 }

// masked keeps the weights that count at a strength.
func (h half) masked(strength Level) half { return h &^ (0xFFFF >> (8 * strength)) }

// A piece is a half and its place in the text. All but the first of those that come from one character or contraction are
// empty, at its end.
type piece struct {
	half      half
	low, high int
}

// A pieceReader yields the pieces of a text from one of its ends.
type pieceReader struct {
	collator   *Collator
	scanner    *scanner
	isBackward bool
	// isFiltered leaves out what the collator's settings ignore.
	isFiltered   bool
	isInVariable bool
	// startsWithVariable is about the first primary weight of all that has been read backward.
	startsWithVariable bool
	at                 int
	// pieces are in the order of reading, and those before read have been yielded.
	pieces []piece
	read   int
}

func (r *pieceReader) start(c *Collator, s *scanner, text []uint16, isBackward, isFiltered bool) {
	s.reset(c, text)
	*r = pieceReader{collator: c, scanner: s, isBackward: isBackward, isFiltered: isFiltered, pieces: r.pieces[:0]}
	if isBackward {
		r.at = len(text)
	}
}

// next yields an empty piece at the far end of the text when there are no more.
func (r *pieceReader) next() (p piece, ok bool) {
	for r.read == len(r.pieces) {
		if !r.refill() {
			return piece{low: r.at, high: r.at}, false
		}
	}
	r.read++
	return r.pieces[r.read-1], true
}

func (r *pieceReader) refill() bool {
	text := r.scanner.text
	start, end := r.at, r.at
	switch {
	case r.isBackward && end > 0:
		start = r.backUp(end)
		r.at = start
	case !r.isBackward && start < len(text):
		end = r.collator.segmentEnd(text, start)
		r.at = end
	default:
		return false
	}
	r.scanner.clear()
	r.scanner.scan(start, end)
	if r.isBackward && r.collator.Shifted {
		r.settleLeadingAccents()
	}
	r.pieces, r.read = r.pieces[:0], 0
	for i, e := range r.scanner.elements {
		end := r.scanner.ends[i]
		r.add(piece{half(e.primary()&0xFFFF0000) | half(e.secondary()&0xFF00) | half(uint16(e)>>8), start, end})
		if second := half(e.primary()<<16) | half(e.secondary()<<8) | half(uint8(e.tertiary())); second != 0 {
			r.add(piece{second | continuation, end, end})
		}
		start = end
	}
	if r.isBackward {
		slices.Reverse(r.pieces)
	}
	return true
}

// backUp returns the start of the segment before an index. Whether an accent is ignored depends on what it follows, so where
// symbols are ignored it goes on to a segment that starts with a primary weight.
func (r *pieceReader) backUp(end int) int {
	for {
		start := r.collator.segmentStart(r.scanner.text, end)
		if start == 0 || !r.isFiltered || !r.collator.Shifted {
			return start
		}
		r.scanner.clear()
		r.scanner.scan(start, end)
		if r.scanner.elements[0].primary() != 0 {
			return start
		}
		end = start
	}
}

// settleLeadingAccents ignores the accents that start a text if the character after them is ignored, as ICU does.
// That character's last half with a primary weight decides.
func (r *pieceReader) settleLeadingAccents() {
	elements := r.scanner.elements
	if i := slices.IndexFunc(elements, func(e Element) bool { return e.primary() != 0 }); i >= 0 {
		primary := elements[i].primary()
		r.startsWithVariable = cmp.Or(primary<<16, primary) < r.collator.variableTop
	}
	r.isInVariable = r.startsWithVariable
}

func (r *pieceReader) add(p piece) {
	if r.isFiltered {
		if p.half.primary() != 0 {
			r.isInVariable = uint32(p.half) < r.collator.variableTop
		}
		p.half = p.half.masked(r.collator.Strength)
		if r.isInVariable || p.half == 0 {
			return
		}
	}
	r.pieces = append(r.pieces, p)
}
