package collation

import (
	"cmp"
	"slices"
	"sync"
)

// A reader yields the primary weights of a text, and keeps the elements that count for the other levels.
type reader struct {
	scanner scanner
	at      int
	kept    []Element
	// next is the first of the scanner's elements that has not been read.
	next int
	// isInVariable is set after an ignored character, whose accents are ignored with it.
	isInVariable bool
	weights      []uint16
}

// A workspace holds the buffers of one operation.
type workspace struct {
	left, right reader
	search      searchSpace
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newWorkspace() *workspace {
	w, _ := workspaces.Get().(*workspace)
	return w
}

func (w *workspace) release() {
	w.left.scanner.text = nil
	w.right.scanner.text = nil
	workspaces.Put(w)
}

func (r *reader) start(c *Collator, text []uint16, at int) {
	r.scanner.reset(c, text)
	r.at = at
	r.kept = r.kept[:0]
	r.next = 0
	r.isInVariable = false
}

// nextPrimary returns zero at the end.
func (r *reader) nextPrimary(c *Collator) uint32 {
	for {
		if r.next == len(r.scanner.elements) {
			if r.at == len(r.scanner.text) {
				return 0
			}
			end := c.segmentEnd(r.scanner.text, r.at)
			r.scanner.clear()
			r.scanner.scan(r.at, end)
			r.at, r.next = end, 0
		}
		e := r.scanner.elements[r.next]
		r.next++
		primary := e.primary()
		if primary != 0 {
			r.isInVariable = c.isVariable(primary)
		}
		if r.isInVariable || e == 0 {
			continue
		}
		r.kept = append(r.kept, e)
		if primary != 0 {
			return primary
		}
	}
}

// Compare returns -1, 0 or 1.
func (c *Collator) Compare(a, b []uint16) int {
	start := 0
	for start < len(a) && start < len(b) && a[start] == b[start] {
		start++
	}
	if start == len(a) && start == len(b) {
		return 0
	}
	if start > 0 && (start < len(a) && c.continues(a[start]) || start < len(b) && c.continues(b[start])) {
		start--
		for start > 0 && c.continues(a[start]) {
			start--
		}
	}
	if order := c.compareQuickly(a[start:], b[start:]); order != 0 {
		return order
	}
	w := newWorkspace()
	w.left.start(c, a, start)
	w.right.start(c, b, start)
	order := c.compareFully(&w.left, &w.right)
	w.release()
	return order
}

// continues reports whether a code unit may combine with the text before it, so that a comparison cannot start there.
// As in ICU, a digit other than ASCII's does not count if it takes two code units, or if a tailoring leaves it to the root order.
func (c *Collator) continues(unit uint16) bool {
	if c.tailoring.mappings.unsafe.has(unit) || !c.Numeric {
		return c.tailoring.mappings.unsafe.has(unit)
	}
	_, isDigit := c.characters().Properties(rune(unit)).Digit()
	return isDigit && (unit <= '9' || c.tailoring.mappings.entries.Get(rune(unit)) != absentEntry)
}

func (c *Collator) compareFully(left, right *reader) int {
	for {
		a := left.nextPrimary(c)
		b := right.nextPrimary(c)
		if a != b {
			return cmp.Compare(c.reordering.apply(a), c.reordering.apply(b))
		}
		if a == 0 {
			break
		}
	}
	for level := range minorLevels {
		if !c.compares(level) {
			continue
		}
		if order := slices.Compare(c.weights(level, left), c.weights(level, right)); order != 0 {
			return order
		}
	}
	return 0
}

// A minorLevel is one of those that follow the primary.
type minorLevel uint8

const (
	accentLevel minorLevel = iota
	caseLevel
	variantLevel
	minorLevels
)

func (c *Collator) compares(level minorLevel) bool {
	switch level {
	case accentLevel:
		return c.Strength >= Secondary
	case caseLevel:
		return c.CaseLevel
	}
	return c.Strength >= Tertiary
}

// weights returns those of a level for a text that has been read, as a sort key has them before it shortens their runs.
func (c *Collator) weights(level minorLevel, r *reader) []uint16 {
	switch level {
	case accentLevel:
		r.weights = c.appendAccents(r.weights[:0], r.kept)
	case caseLevel:
		r.weights = c.appendCases(r.weights[:0], r.kept)
	default:
		r.weights = c.appendVariants(r.weights[:0], r.kept)
	}
	return r.weights
}

func (c *Collator) appendAccents(to []uint16, elements []Element) []uint16 {
	const separator = separatorPrimary >> 16
	field := 0
	for _, e := range elements {
		if c.Backwards && e.primary() == separatorPrimary {
			slices.Reverse(to[field:])
			to = append(to, separator)
			field = len(to)
		} else if e.secondary() != 0 {
			to = append(to, e.secondary())
		}
	}
	if c.Backwards {
		slices.Reverse(to[field:])
	}
	return to
}

func (c *Collator) appendCases(to []uint16, elements []Element) []uint16 {
	for _, e := range elements {
		if e.strength() > min(c.Strength, Secondary) {
			continue
		}
		if c.CaseFirst == UpperFirst {
			to = append(to, (upperFirstCases.low-uint16(e.letterCase()))<<8)
		} else {
			to = append(to, (lowerFirstCases.high+uint16(e.letterCase()))<<8)
		}
	}
	return to
}

// appendVariants moves weights up from the common one, to leave room for the bytes that stand for its runs.
func (c *Collator) appendVariants(to []uint16, elements []Element) []uint16 {
	const step = 1 << caseShift
	order := c.variantCaseOrder()
	for _, e := range elements {
		weight := e.tertiary()
		switch {
		case order == CaseUnordered && weight > commonWeight:
			weight += 3 * step
		case order == LowerFirst && uint16(e) > commonWeight:
			weight = uint16(e) + step
		case order == UpperFirst && (e.secondary() == 0 || e.letterCase() == lowerCase && weight >= commonWeight):
			weight += 3 * step
		case order == UpperFirst:
			weight += uint16(upperCase-e.letterCase()) * step
		}
		to = append(to, weight)
	}
	return to
}

// variantCaseOrder says what part case has in the tertiary level.
func (c *Collator) variantCaseOrder() CaseFirst {
	if c.CaseLevel {
		return CaseUnordered
	}
	return c.CaseFirst
}
