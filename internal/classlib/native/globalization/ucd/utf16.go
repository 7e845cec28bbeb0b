package ucd

import (
	"math"
	"unicode/utf16"
)

// Decode returns the character at an index of UTF-16 text, and the index after it. A lone surrogate stands for itself.
func Decode(text []uint16, at int) (r rune, next int) {
	r = rune(text[at])
	if isLead(text[at]) && at+1 < len(text) && isTrail(text[at+1]) {
		return utf16.DecodeRune(r, rune(text[at+1])), at + 2
	}
	return r, at + 1
}

// DecodeBefore returns the character that ends at an index, and the index of its start.
func DecodeBefore(text []uint16, end int) (r rune, start int) {
	r = rune(text[end-1])
	if isTrail(text[end-1]) && end > 1 && isLead(text[end-2]) {
		return utf16.DecodeRune(rune(text[end-2]), r), end - 2
	}
	return r, end - 1
}

// Runes decodes all of some text.
func Runes(text []uint16) []rune {
	all := make([]rune, 0, len(text))
	for at := 0; at < len(text); {
		var r rune
		r, at = Decode(text, at)
		all = append(all, r)
	}
	return all
}

// AppendUTF16 is the inverse of [Runes].
func AppendUTF16(to []uint16, text ...rune) []uint16 {
	for _, r := range text {
		if r <= math.MaxUint16 {
			to = append(to, uint16(r))
		} else {
			to = utf16.AppendRune(to, r)
		}
	}
	return to
}

func isLead(unit uint16) bool { return unit&0xFC00 == 0xD800 }

func isTrail(unit uint16) bool { return unit&0xFC00 == 0xDC00 }
