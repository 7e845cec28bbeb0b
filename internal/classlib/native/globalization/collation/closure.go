package collation

import (
	"slices"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// This file maps the other spellings of what a rule names, so that text need not be normalized to sort rightly as long as
// its marks are in canonical order.

// A composite is a character and its canonical decomposition.
type composite struct {
	r     rune
	parts []rune
}

func compositesByFirst(characters *ucd.Database) map[rune][]composite {
	all := map[rune][]composite{}
	for _, r := range characters.Composites() {
		parts := characters.Normalize(nil, ucd.NFD, r)
		all[parts[0]] = append(all[parts[0]], composite{r, parts})
	}
	return all
}

// spellings returns the texts whose characters' decompositions add up to a decomposed one, which is the first of them.
func (b *builder) spellings(text []rune) [][]rune {
	if len(text) == 0 {
		return [][]rune{nil}
	}
	var all [][]rune
	for _, first := range slices.Concat([]composite{{text[0], text[:1]}}, b.root.composites()[text[0]]) {
		if len(first.parts) > len(text) || !slices.Equal(first.parts, text[:len(first.parts)]) {
			continue
		}
		for _, rest := range b.spellings(text[len(first.parts):]) {
			all = append(all, append([]rune{first.r}, rest...))
		}
	}
	return all
}

// mapIfNeeded reports whether the text had other elements.
func (b *builder) mapIfNeeded(prefix, text []rune, elements []Element) bool {
	if slices.Equal(b.tailored.elementsOf(prefix, text), elements) {
		return false
	}
	b.tailoring.mappings.set(prefix, text, elements)
	return true
}

// mapSpellings maps every spelling of a decomposed text, after every spelling of its prefix.
func (b *builder) mapSpellings(prefix, text []rune, elements []Element) {
	if len(prefix) == 0 && len(text) == 1 && b.root.composites()[text[0]] == nil {
		b.mapIfNeeded(nil, text, elements)
		return
	}
	texts := b.spellings(text)
	for _, prefix := range b.spellings(prefix) {
		for _, text := range texts {
			b.mapIfNeeded(prefix, text, elements)
		}
	}
}

// mapWithComposedEnd covers the spellings in which the last letter of a text is part of a character with further marks, as
// the Czech "ch" is in "cḥ".
func (b *builder) mapWithComposedEnd(prefix, text []rune) {
	letter := len(text) - 1
	for letter >= 0 && b.root.characters.Properties(text[letter]).Combining() != 0 {
		letter--
	}
	if letter < 0 {
		return
	}
	marks := text[letter+1:]
	for _, c := range b.root.composites()[text[letter]] {
		rest, ok := b.marksAfter(c.parts[1:], marks)
		if !ok || len(c.parts) == 1 || slices.Equal(c.parts[1:], marks) {
			continue
		}
		plain := slices.Concat(text[:letter], c.parts, rest)
		elements := slices.Clone(b.tailored.elementsOf(prefix, plain))
		if b.mapIfNeeded(prefix, slices.Concat(text[:letter], []rune{c.r}, rest), elements) {
			b.mapSpellings(prefix, plain, elements)
		}
	}
}

// marksAfter returns the wanted marks that a composite with its own does not have. It fails if they cannot follow it in order.
func (b *builder) marksAfter(own, wanted []rune) (rest []rune, ok bool) {
	for _, mark := range own {
		if len(wanted) == 0 {
			break
		}
		class := b.root.characters.Properties(mark).Combining()
		if mark == wanted[0] {
			wanted = wanted[1:]
		} else if class == 0 || class >= b.root.characters.Properties(wanted[0]).Combining() {
			return nil, false
		}
	}
	return wanted, true
}

// mapComposites makes every character sort as its decomposition finally does.
func (b *builder) mapComposites() {
	var parts []rune
	var elements []Element
	all := b.root.characters.Composites()
	for i, r := range all {
		parts = b.root.characters.Normalize(parts[:0], ucd.NFD, r)
		elements = append(elements[:0], b.tailored.elementsOf(nil, parts)...)
		b.mapIfNeeded(nil, all[i:i+1], elements)
	}
}
