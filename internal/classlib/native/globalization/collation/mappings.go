package collation

import (
	"cmp"
	"slices"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// An entry says what a character maps to. Its low bits are its kind.
type entry uint32

const (
	// absentEntry leaves a character to the root order, and there to its code point.
	absentEntry entry = iota
	// primaryEntry holds the three bytes of a primary weight, whose other weights are common.
	primaryEntry
	// listEntry holds a length and a place in the elements.
	listEntry
	// contextEntry holds a place in the contexts.
	contextEntry

	kindBits   = 2
	lengthBits = 6
)

func (e entry) kind() entry { return e & (1<<kindBits - 1) }

// A sequence maps a character between a prefix, which only has to be there, and a suffix, which it consumes.
type sequence struct {
	prefix, suffix []rune
	elements       []Element
}

// compareSequences puts longer prefixes first, since they are tried first.
func compareSequences(a, b sequence) int {
	return cmp.Or(cmp.Compare(len(b.prefix), len(a.prefix)), slices.Compare(a.prefix, b.prefix), slices.Compare(a.suffix, b.suffix))
}

// A context is the sequences of one character, in order. One of them has neither prefix nor suffix.
type context []sequence

// A unitSet is a set of UTF-16 code units.
type unitSet [1 << 16 / 64]uint64

func (s *unitSet) has(unit uint16) bool { return s[unit/64]>>(unit%64)&1 != 0 }

// add includes the first code unit of a character.
func (s *unitSet) add(r rune) {
	if utf16.RuneLen(r) == 2 {
		r, _ = utf16.EncodeRune(r)
	}
	s[r/64] |= 1 << (r % 64)
}

// mappings take text to collation elements.
type mappings struct {
	entries  table.Trie[entry]
	elements []Element
	contexts []context
	// unsafe holds the code units that the text before them may combine with: marks, trailing surrogates and those in suffixes.
	unsafe unitSet
	// base has the characters that are absent here. The root order has none.
	base *mappings
}

// lookup returns a character's entry, and the mappings whose arrays that refers to.
func (m *mappings) lookup(r rune) (*mappings, entry) {
	e := m.entries.Get(r)
	if e == absentEntry && m.base != nil {
		return m.base, m.base.entries.Get(r)
	}
	return m, e
}

// appendPlain appends the elements of an entry, without regard to context.
func (m *mappings) appendPlain(to []Element, r rune, e entry) []Element {
	switch e.kind() {
	case primaryEntry:
		return append(to, PlainElement(uint32(e-primaryEntry)))
	case listEntry:
		return append(to, m.elements[e>>(kindBits+lengthBits):][:uint8(e)>>kindBits]...)
	case contextEntry:
		all := m.contexts[e>>kindBits]
		index, _ := slices.BinarySearchFunc(all, sequence{}, compareSequences)
		return append(to, all[index].elements...)
	}
	return append(to, PlainElement(unassignedPrimary(r)))
}

// appendCharacter appends the elements of a character, without regard to context.
func (m *mappings) appendCharacter(to []Element, r rune) []Element {
	if ucd.IsSyllable(r) {
		var buffer [3]rune
		for _, jamo := range ucd.AppendJamo(buffer[:0], r) {
			to = m.appendCharacter(to, jamo)
		}
		return to
	}
	owner, e := m.lookup(r)
	return owner.appendPlain(to, r, e)
}

// setPlain maps a character in every context.
func (m *mappings) setPlain(r rune, elements []Element) {
	if first := elements[0]; len(elements) == 1 && first == PlainElement(first.primary()&^0xFF) {
		m.entries.Set(r, entry(first.primary())|primaryEntry)
		return
	}
	m.entries.Set(r, entry(len(m.elements)<<lengthBits|len(elements))<<kindBits|listEntry)
	m.elements = append(m.elements, elements...)
}

// set maps some text after a prefix. The other sequences of its first character stay, including those of the root order.
func (m *mappings) set(prefix, text []rune, elements []Element) {
	r, suffix := text[0], text[1:]
	owner, e := m.lookup(r)
	if e.kind() != contextEntry && len(prefix)+len(suffix) == 0 {
		m.setPlain(r, elements)
		return
	}
	if e.kind() != contextEntry {
		e = m.addContext(r, context{{elements: owner.appendPlain(nil, r, e)}})
	} else if owner != m {
		e = m.addContext(r, slices.Clone(owner.contexts[e>>kindBits]))
	}
	for _, each := range suffix {
		m.unsafe.add(each)
	}
	all := &m.contexts[e>>kindBits]
	added := sequence{slices.Clone(prefix), slices.Clone(suffix), slices.Clone(elements)}
	index, found := slices.BinarySearchFunc(*all, added, compareSequences)
	if found {
		(*all)[index] = added
	} else {
		*all = slices.Insert(*all, index, added)
	}
}

func (m *mappings) addContext(r rune, c context) entry {
	e := entry(len(m.contexts))<<kindBits | contextEntry
	m.entries.Set(r, e)
	m.contexts = append(m.contexts, c)
	return e
}
