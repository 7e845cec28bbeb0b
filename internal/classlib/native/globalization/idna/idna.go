// Package idna converts domain names by the nontransitional processing of UTS #46, with the checks that .NET asks of ICU:
// hyphens, joiners and lengths, but not the rule for right-to-left text.
package idna

import (
	"slices"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// A Profile converts names.
type Profile struct {
	Characters *ucd.Database
	// OnlyHostCharacters allows no ASCII but letters, digits and hyphens.
	OnlyHostCharacters bool
}

// The limits of DNS.
const (
	longestLabel = 63
	longestName  = 253
)

var encodedPrefix = []rune("xn--")

// ToASCII encodes the labels that are not ASCII, and reports whether the name is valid.
func (p Profile) ToASCII(name []rune) ([]rune, bool) {
	result, ok := p.convert(name, func(label []rune) ([]rune, bool) {
		if len(label) <= longestLabel && slices.Max(label) >= utf8.RuneSelf {
			label = appendPunycode(slices.Clone(encodedPrefix), label)
		}
		return label, len(label) <= longestLabel
	})
	return result, ok && (len(result) <= longestName || len(result) == longestName+1 && result[longestName] == '.')
}

// ToUnicode decodes the labels that are encoded, and reports whether the name is valid.
func (p Profile) ToUnicode(name []rune) ([]rune, bool) {
	return p.convert(name, func(label []rune) ([]rune, bool) {
		units := ucd.AppendUTF16(nil, label...)
		return label, len(units) < 4 || units[2] != '-' || units[3] != '-'
	})
}

// convert passes each valid label, in Unicode, through a last step.
func (p Profile) convert(name []rune, finish func(label []rune) ([]rune, bool)) (result []rune, ok bool) {
	rest := p.mapped(name)
	ok = len(rest) > 0
	for ok && len(rest) > 0 {
		end := slices.Index(rest, '.')
		if end < 0 {
			end = len(rest)
		}
		label, isDecoded := p.decoded(rest[:end])
		if !isDecoded || !p.isValid(label) {
			return nil, false
		}
		label, ok = finish(label)
		next := min(end+1, len(rest))
		result = append(result, label...)
		result = append(result, rest[end:next]...)
		rest = rest[next:]
	}
	return result, ok
}

func (p Profile) mapped(name []rune) []rune {
	var mapped []rune
	for _, r := range name {
		if replacement, ok := p.Characters.DomainMapping(r); ok {
			mapped = append(mapped, replacement...)
		} else {
			mapped = append(mapped, r)
		}
	}
	return p.Characters.Normalize(nil, ucd.NFC, mapped...)
}

func isEncoded(label []rune) bool {
	return len(label) >= len(encodedPrefix) && slices.Equal(label[:len(encodedPrefix)], encodedPrefix)
}

// decoded accepts an encoded label only if encoding could have given it.
func (p Profile) decoded(label []rune) ([]rune, bool) {
	if !isEncoded(label) {
		return label, true
	}
	text, ok := decodePunycode(label[len(encodedPrefix):])
	return text, ok && len(text) > 0 && slices.Max(text) >= utf8.RuneSelf && !isEncoded(text) && slices.Equal(p.mapped(text), text)
}

func (p Profile) isValid(label []rune) bool {
	const nonJoiner, joiner = 0x200C, 0x200D
	if len(label) == 0 || label[0] == '-' || label[len(label)-1] == '-' || p.Characters.Properties(label[0]).Has(ucd.Mark) {
		return false
	}
	for i, r := range label {
		isHost := r >= utf8.RuneSelf || r == '-' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
		switch {
		case !p.Characters.Properties(r).Has(ucd.ValidInDomain), p.OnlyHostCharacters && !isHost:
			return false
		case r == joiner && !p.followsVirama(label, i):
			return false
		case r == nonJoiner && !p.followsVirama(label, i) && !p.partsJoinedLetters(label, i):
			return false
		}
	}
	return true
}

func (p Profile) followsVirama(label []rune, at int) bool {
	const viramaClass = 9
	return at > 0 && p.Characters.Properties(label[at-1]).Combining() == viramaClass
}

func (p Profile) partsJoinedLetters(label []rune, at int) bool {
	return p.joins(label, at, -1, ucd.JoinsLeft) && p.joins(label, at, 1, ucd.JoinsRight)
}

// joins reports whether the nearest letter in a direction would join on some side.
func (p Profile) joins(label []rune, at, step int, side ucd.Joining) bool {
	at += step
	for ; 0 <= at && at < len(label); at += step {
		if joining := p.Characters.Properties(label[at]).Joining(); joining != ucd.Transparent {
			return joining == side || joining == ucd.JoinsBoth
		}
	}
	return false
}
