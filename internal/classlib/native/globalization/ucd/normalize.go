package ucd

import (
	"cmp"
	"slices"
)

// A Form is a normalization form of UAX #15.
type Form Properties

// The forms. Each is the property of the characters that it may change.
const (
	NFC  = Form(ChangesInNFC)
	NFD  = Form(ChangesInNFD)
	NFKC = Form(ChangesInNFKC)
	NFKD = Form(ChangesInNFKD)
)

// Hangul syllables are composed by arithmetic.
const (
	firstSyllable  = 0xAC00
	firstLeading   = 0x1100
	firstVowel     = 0x1161
	beforeTrailing = 0x11A7
	leadingCount   = 19
	vowelCount     = 21
	trailingCount  = 28
)

// IsSyllable reports whether a character is a Hangul syllable.
func IsSyllable(r rune) bool { return uint32(r-firstSyllable) < leadingCount*vowelCount*trailingCount }

// AppendJamo appends the two or three letters of a Hangul syllable.
func AppendJamo(to []rune, syllable rune) []rune {
	index := syllable - firstSyllable
	to = append(to, firstLeading+index/(vowelCount*trailingCount), firstVowel+index/trailingCount%vowelCount)
	if index%trailingCount != 0 {
		to = append(to, beforeTrailing+index%trailingCount)
	}
	return to
}

// AppendNormal is [Database.Normalize] for UTF-16. It copies the stretches that pass the quick check of UAX #15.
func (d *Database) AppendNormal(to []uint16, form Form, text []uint16) []uint16 {
	var source, normal []rune
	for len(text) > 0 {
		start, end := d.nextChange(form, text)
		source = source[:0]
		for at := start; at < end; {
			var r rune
			r, at = Decode(text, at)
			source = append(source, r)
		}
		normal = d.Normalize(normal[:0], form, source...)
		to = AppendUTF16(append(to, text[:start]...), normal...)
		text = text[end:]
	}
	return to
}

// IsSurelyNormal is the quick check. Text that fails it may still be normal.
func (d *Database) IsSurelyNormal(form Form, text []uint16) bool {
	start, _ := d.nextChange(form, text)
	return start == len(text)
}

// nextChange returns the first stretch that a form may change, whose ends nothing combines across. It is empty, at the end of
// the text, if there is none.
func (d *Database) nextChange(form Form, text []uint16) (start, end int) {
	var last uint8
	mayChange := false
	for end < len(text) {
		r, next := Decode(text, end)
		p := d.Properties(r)
		switch {
		case p.Has(Properties(form)) || p.Combining() != 0 && p.Combining() < last:
			mayChange = true
		case p.Combining() == 0 && mayChange:
			return start, end
		case p.Combining() == 0:
			start = end
		}
		last = p.Combining()
		end = next
	}
	if !mayChange {
		start = end
	}
	return start, end
}

// Normalize appends the normal form of some text. A run of marks may have any length.
func (d *Database) Normalize(to []rune, form Form, text ...rune) []rune {
	start := len(to)
	for _, r := range text {
		to = d.decompose(to, r, form == NFKC || form == NFKD)
	}
	d.orderMarks(to[start:])
	if form == NFC || form == NFKC {
		to = to[:start+d.compose(to[start:])]
	}
	return to
}

func (d *Database) decompose(to []rune, r rune, compatible bool) []rune {
	if IsSyllable(r) {
		return AppendJamo(to, r)
	}
	m := d.tables.Decompositions.Get(r)
	if m == 0 || m&Compatibility != 0 && !compatible {
		return append(to, r)
	}
	for _, part := range d.mapped(m) {
		to = d.decompose(to, part, compatible)
	}
	return to
}

func (d *Database) orderMarks(text []rune) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && d.Properties(text[end]).Combining() != 0 {
			end++
		}
		if end-start > 1 {
			slices.SortStableFunc(text[start:end], func(a, b rune) int {
				return cmp.Compare(d.Properties(a).Combining(), d.Properties(b).Combining())
			})
		}
		start = end
	}
}

// compose works in place, and returns the new length.
func (d *Database) compose(text []rune) (length int) {
	starter := -1
	var last uint8
	for _, r := range text {
		p := d.Properties(r)
		isBlocked := starter < 0 || starter < length-1 && last >= p.Combining()
		if !isBlocked && p.Has(ChangesInNFC) {
			if composite, ok := d.composePair(text[starter], r); ok {
				text[starter] = composite
				continue
			}
		}
		last = p.Combining()
		if last == 0 {
			starter = length
		}
		text[length] = r
		length++
	}
	return length
}

const runeBits = 21

// Composition packs two characters and what they compose to.
func Composition(first, second, composite rune) uint64 {
	return uint64(first)<<(2*runeBits) | uint64(second)<<runeBits | uint64(composite)
}

func (d *Database) composePair(first, second rune) (rune, bool) {
	if uint32(first-firstLeading) < leadingCount && uint32(second-firstVowel) < vowelCount {
		return firstSyllable + ((first-firstLeading)*vowelCount+second-firstVowel)*trailingCount, true
	}
	if IsSyllable(first) && (first-firstSyllable)%trailingCount == 0 && uint32(second-beforeTrailing-1) < trailingCount-1 {
		return first + second - beforeTrailing, true
	}
	all := d.tables.Compositions
	pair := Composition(first, second, 0)
	index, _ := slices.BinarySearch(all, pair)
	if index == len(all) || all[index]>>runeBits != pair>>runeBits {
		return 0, false
	}
	return rune(all[index] - pair), true
}
