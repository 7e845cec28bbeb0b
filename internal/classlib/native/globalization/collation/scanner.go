package collation

import (
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A character is one of a segment, with the index in the text at which it ends.
type character struct {
	r   rune
	end int
}

// A scanner turns text into collation elements, a segment at a time. A segment starts at a code unit that is not unsafe, so
// it can be read without those around it, and so in either direction.
type scanner struct {
	mappings           *mappings
	database           *ucd.Database
	normalize, numeric bool
	text               []uint16

	elements []Element
	// ends hold, for each element, where the text that it came from ends.
	ends []int

	// The rest is working space for one segment.
	characters []character
	runes      []rune
	digits     []uint8
	// fruitless is a character that combines with none of the marks before an index of characters.
	fruitless character
}

func (s *scanner) reset(c *Collator, text []uint16) {
	s.mappings = &c.tailoring.mappings
	s.database = c.characters()
	s.normalize = c.Normalize
	s.numeric = c.Numeric
	s.text = text
	s.clear()
}

func (s *scanner) clear() { s.elements, s.ends = s.elements[:0], s.ends[:0] }

// segmentEnd returns the end of the segment that starts at an index. Going forward, a character that starts nothing is one
// by itself, whatever follows it.
func (c *Collator) segmentEnd(text []uint16, start int) int {
	end := start + 1
	if !c.summaryOf(text[start]).Has(abi.SummaryNeedsBoundary | abi.SummaryUnknown) {
		return end
	}
	for end < len(text) && c.isUnsafe(text[end]) {
		end++
	}
	return end
}

// segmentStart returns the start of the segment that ends at an index.
func (c *Collator) segmentStart(text []uint16, end int) int {
	start := end - 1
	for start > 0 && c.isUnsafe(text[start]) {
		start--
	}
	return start
}

// scan appends the elements of one or more whole segments.
func (s *scanner) scan(start, end int) {
	if end-start == 1 {
		if isDone := s.scanAlone(rune(s.text[start])); isDone {
			s.endAt(end)
			return
		}
	}
	s.decode(start, end)
	s.fruitless = character{}
	for at := 0; at < len(s.characters); {
		at = s.mapAt(at, start)
		start = s.characters[at-1].end
		s.endAt(start)
	}
}

// scanAlone appends the elements of a segment of one character, unless it has a context, is a number or is normalized.
func (s *scanner) scanAlone(r rune) bool {
	owner, e := s.mappings.lookup(r)
	switch {
	case e.kind() == contextEntry || s.isNumber(r) || s.normalize && s.database.Properties(r).Leading() != 0:
		return false
	case e == absentEntry:
		s.elements = s.mappings.appendCharacter(s.elements, r)
	default:
		s.elements = owner.appendPlain(s.elements, r, e)
	}
	return true
}

func (s *scanner) endAt(end int) {
	for len(s.ends) < len(s.elements) {
		s.ends = append(s.ends, end)
	}
}

func (s *scanner) decode(at, end int) {
	s.characters = s.characters[:0]
	text := s.text[:end]
	for at < end {
		r, next := ucd.Decode(text, at)
		if s.normalize && s.database.Properties(r).Trailing() != 0 {
			next = s.decodeMarks(text, at)
		} else {
			s.characters = append(s.characters, character{r, next})
		}
		at = next
	}
}

// decodeMarks reads a character and the marks after it. The mappings cover every spelling whose marks are in canonical order,
// so only the others are normalized.
func (s *scanner) decodeMarks(text []uint16, at int) (end int) {
	first, isOrdered := len(s.characters), true
	var last uint8
	s.runes = s.runes[:0]
	for at < len(text) {
		r, next := ucd.Decode(text, at)
		p := s.database.Properties(r)
		if p.Leading() == 0 && len(s.runes) > 0 {
			break
		}
		isOrdered = isOrdered && p.Leading() >= last && !isTwoMarks(p)
		last = p.Trailing()
		s.runes = append(s.runes, r)
		s.characters = append(s.characters, character{r, next})
		at = next
	}
	if !isOrdered {
		s.characters = s.characters[:first]
		for _, r := range s.database.Normalize(nil, ucd.NFD, s.runes...) {
			s.characters = append(s.characters, character{r, at})
		}
	}
	return at
}

// isTwoMarks is true of three Tibetan vowels, whose parts have different classes, and which a contraction may need apart.
func isTwoMarks(p ucd.Properties) bool { return p.Leading() != 0 && p.Leading() != p.Trailing() }

// mapAt appends the elements for the longest match at a character, which starts at an index of the text. It returns the
// first character after the match.
func (s *scanner) mapAt(at, start int) int {
	r := s.characters[at].r
	if owner, e := s.mappings.lookup(r); e.kind() == contextEntry {
		if elements, next := s.matchContext(owner.contexts[e>>kindBits], at, start); next > at+1 || !s.isNumber(r) {
			s.elements = append(s.elements, elements...)
			return next
		}
	}
	if s.isNumber(r) {
		return s.mapNumber(at)
	}
	s.elements = s.mappings.appendCharacter(s.elements, r)
	return at + 1
}

func (s *scanner) isNumber(r rune) bool {
	if !s.numeric {
		return false
	}
	_, isDigit := s.database.Properties(r).Digit()
	return isDigit
}

func (s *scanner) mapNumber(at int) int {
	s.digits = s.digits[:0]
	for _, c := range s.characters[at:] {
		digit, ok := s.database.Properties(c.r).Digit()
		if !ok {
			break
		}
		s.digits = append(s.digits, digit)
	}
	s.elements = appendNumber(s.elements, s.digits)
	return at + len(s.digits)
}

// matchContext tries the longest prefix first.
func (s *scanner) matchContext(all context, at, start int) (elements []Element, next int) {
	for len(all[0].prefix) > 0 {
		length := len(all[0].prefix)
		count := sort.Search(len(all), func(i int) bool { return len(all[i].prefix) < length })
		if elements, next := s.matchSuffix(all[:count].after(s.before(start, length)), at); elements != nil {
			return elements, next
		}
		all = all[count:]
	}
	return s.matchSuffix(all, at)
}

// before returns up to so many characters that end at an index of the text.
func (s *scanner) before(end, count int) []rune {
	s.runes = s.runes[:0]
	for end > 0 && len(s.runes) < count {
		var r rune
		r, end = ucd.DecodeBefore(s.text, end)
		s.runes = append(s.runes, r)
	}
	slices.Reverse(s.runes)
	return s.runes
}

// after keeps the sequences with some prefix, of those whose prefixes are equally long.
func (c context) after(prefix []rune) context {
	from := sort.Search(len(c), func(i int) bool { return slices.Compare(c[i].prefix, prefix) >= 0 })
	to := from
	for to < len(c) && slices.Equal(c[to].prefix, prefix) {
		to++
	}
	return c[from:to]
}

// narrow keeps the sequences whose suffix has a character at a depth. They all agree before that depth.
func (c context) narrow(depth int, r rune) context {
	from := sort.Search(len(c), func(i int) bool { return len(c[i].suffix) > depth && c[i].suffix[depth] >= r })
	to := from
	for to < len(c) && c[to].suffix[depth] == r {
		to++
	}
	return c[from:to]
}

// isComplete reports whether the first sequence has a suffix of some length.
func (c context) isComplete(depth int) bool { return len(c) > 0 && len(c[0].suffix) == depth }

// matchSuffix finds the longest of some sequences with the same prefix, as in step S2.1 of UTS #10.
func (s *scanner) matchSuffix(candidates context, at int) (elements []Element, next int) {
	var best context
	for depth := 0; len(candidates) > 0; depth++ {
		if candidates.isComplete(depth) {
			best, next = candidates, at+depth+1
		}
		if at+depth+1 == len(s.characters) {
			break
		}
		candidates = candidates.narrow(depth, s.characters[at+depth+1].r)
	}
	if best == nil {
		return nil, 0
	}
	if len(best) > 1 && next+1 < len(s.characters) {
		best, next = s.matchMarks(best, at, next)
	}
	return best[0].elements, next
}

// matchMarks extends a match with later marks that those between do not block. Each moves up to the match.
func (s *scanner) matchMarks(best context, at, next int) (context, int) {
	skipped := s.database.Properties(s.characters[next].r)
	isAlone := next == at+1
	if skipped.Leading() == 0 || isAlone && s.fruitless.r == s.characters[at].r && next < s.fruitless.end {
		return best, next
	}
	later := next + 1
	for ; later < len(s.characters) && len(best) > 1; later++ {
		mark := s.characters[later]
		p := s.database.Properties(mark.r)
		if p.Leading() == 0 {
			break
		}
		depth := next - at - 1
		longer := best.narrow(depth, mark.r)
		if skipped.Trailing() >= p.Leading() || !longer.isComplete(depth+1) {
			skipped = p
			continue
		}
		for i := later; i > next; i-- {
			s.characters[i] = character{s.characters[i-1].r, mark.end}
		}
		s.characters[next] = mark
		best = longer
		next++
	}
	if next == at+1 {
		s.fruitless = character{s.characters[at].r, later}
	}
	return best, next
}
