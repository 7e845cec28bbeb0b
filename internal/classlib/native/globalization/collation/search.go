package collation

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// searchSpace is the working space of a search.
type searchSpace struct {
	text, pattern pieceReader
	wanted        []half
	// borders hold, for each prefix of wanted, the length of its longest proper prefix that is also its suffix.
	borders []int
	// window is a ring of the last pieces that were read.
	window []piece
}

// A Match is a range of code units.
type Match struct{ Start, End int }

// Anywhere is a bound that does not limit a search.
const Anywhere = math.MaxInt

// A search is one for a pattern that is not ignorable.
type search struct {
	*searchSpace
	clusters ucd.Clusters
}

// Find returns the first match of a pattern. It gives up on those that start after so many code units.
func (c *Collator) Find(text, pattern []uint16, bound int) (Match, bool) {
	return c.find(text, pattern, false, bound)
}

// FindLast returns the last match of a pattern.
func (c *Collator) FindLast(text, pattern []uint16) (Match, bool) {
	return c.find(text, pattern, true, Anywhere)
}

// find is the algorithm of Knuth, Morris and Pratt over pieces, so it reads the text once, and no further than the match.
func (c *Collator) find(text, pattern []uint16, isBackward bool, bound int) (Match, bool) {
	w := newWorkspace()
	defer w.release()
	s := search{searchSpace: &w.search, clusters: c.characters().Clusters(text)}
	s.prepare(c, &w.right.scanner, pattern, isBackward)
	count := len(s.wanted)
	if count == 0 {
		return Match{}, false
	}
	s.text.start(c, &w.left.scanner, text, isBackward, true)
	s.window = slices.Grow(s.window[:0], count+1)[:count+1]
	matched, slot := 0, 0
	for read := 0; ; read++ {
		p, ok := s.text.next()
		if matched == count {
			// The ring's oldest piece, which is about to be replaced, is the one read before the match.
			outer := s.window[slot]
			first := s.window[(slot+1)%(count+1)]
			last := s.window[(slot+count)%(count+1)]
			if match, ok := s.accept(outer, first, last, p, read > count, ok); ok {
				return match, true
			}
			matched = s.borders[count-1]
		}
		if !ok || matched == 0 && p.low > bound {
			return Match{}, false
		}
		s.window[slot] = p
		slot++
		if slot > count {
			slot = 0
		}
		matched = s.extend(matched, p.half)
	}
}

func (s *search) prepare(c *Collator, scanner *scanner, pattern []uint16, isBackward bool) {
	s.wanted = s.wanted[:0]
	s.pattern.start(c, scanner, pattern, false, true)
	for p, ok := s.pattern.next(); ok; p, ok = s.pattern.next() {
		s.wanted = append(s.wanted, p.half)
	}
	if isBackward {
		slices.Reverse(s.wanted)
	}
	s.borders = append(s.borders[:0], 0)
	for i := 1; i < len(s.wanted); i++ {
		s.borders = append(s.borders, s.extend(s.borders[i-1], s.wanted[i]))
	}
}

// extend returns how much of the pattern is matched after one more half.
func (s *search) extend(matched int, h half) int {
	for matched > 0 && s.wanted[matched] != h {
		matched = s.borders[matched-1]
	}
	if s.wanted[matched] == h {
		matched++
	}
	return matched
}

// accept finds the text of some pieces that match, which must be whole characters and whole grapheme clusters. The pieces
// are given in the order of reading: the one before the match, its two ends, and the one after.
func (s *search) accept(before, first, last, after piece, hasBefore, hasAfter bool) (Match, bool) {
	isBackward := s.text.isBackward
	if isBackward {
		first, last = last, first
		after, hasAfter = before, hasBefore
	}
	if first.low == first.high || hasAfter && after.low == after.high || !s.clusters.IsBoundary(first.low) {
		return Match{}, false
	}
	if isBackward && !hasAfter {
		return Match{first.low, s.clusters.Next(last.low)}, true
	}
	// The match takes in what is ignored up to the end of its last cluster.
	end := after.low
	switch {
	case last.low == end:
	case !isBackward && last.low == last.high && s.clusters.IsBoundary(last.low):
		end = last.low
	default:
		if boundary := s.clusters.Next(last.low); boundary >= last.high {
			end = boundary
		}
	}
	return Match{first.low, end}, end <= after.low && s.clusters.IsBoundary(end)
}

// IsIgnoredPattern reports whether a pattern gives a search nothing to look for. Where symbols are ignored, so are lone accents.
func (c *Collator) IsIgnoredPattern(pattern []uint16) bool {
	return c.span(pattern, func(h half) bool {
		h = h.masked(c.Strength)
		return h == 0 || uint32(h) < c.variableTop
	}) == len(pattern)
}

// Weightless returns the length of the start of a text that has no weight at all, whatever the settings.
func (c *Collator) Weightless(text []uint16) int {
	return c.span(text, func(h half) bool { return h == 0 })
}

// span returns the length of the start of a text whose halves all pass a test.
func (c *Collator) span(text []uint16, passes func(half) bool) int {
	w := newWorkspace()
	defer w.release()
	r := &w.search.text
	r.start(c, &w.left.scanner, text, false, false)
	length := 0
	for p, ok := r.next(); ok; p, ok = r.next() {
		if p.low < p.high {
			length = p.low
		}
		if !passes(p.half) {
			return length
		}
	}
	return len(text)
}

// Affix reports whether a text starts with a pattern, or ends with it, and how long that part is. It compares weights alone,
// with no regard to grapheme clusters or to ignoring symbols, but that a prefix may not be followed by an accent.
func (c *Collator) Affix(text, pattern []uint16, isSuffix bool) (length int, ok bool) {
	w := newWorkspace()
	defer w.release()
	source, wanted := &w.search.text, &w.search.pattern
	source.start(c, &w.left.scanner, text, isSuffix, false)
	wanted.start(c, &w.right.scanner, pattern, isSuffix, false)
	hasWeight := false
	for p, ok := wanted.next(); ok; p, ok = wanted.next() {
		if p.half == 0 {
			continue
		}
		hasWeight = true
		found, ok := source.next()
		for ok && found.half == 0 {
			found, ok = source.next()
		}
		if !ok || found.half.masked(c.Strength) != p.half.masked(c.Strength) {
			return 0, false
		}
	}
	beyond, _ := source.next()
	switch {
	case isSuffix && hasWeight:
		return len(text) - beyond.high, true
	case isSuffix:
		// .NET gives the whole text as the match of a suffix that has no weight.
		return len(text), true
	}
	return beyond.low, !beyond.half.isAccent()
}
