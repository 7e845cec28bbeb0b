package idna

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// The parameters of Punycode, from RFC 3492.
const (
	digits                    = "abcdefghijklmnopqrstuvwxyz0123456789"
	base                      = len(digits)
	leastThreshold, threshold = 1, 26
	skew, damp                = 38, 700
	firstBias                 = 72
)

// A bias says how many digits the next number is expected to have.
type bias int

// threshold returns the bound below which a digit at some place is the last of its number.
func (b bias) threshold(place int) int {
	return min(max(base*(place+1)-int(b), leastThreshold), threshold)
}

func adapt(delta, length int, isFirst bool) bias {
	if isFirst {
		delta /= damp
	} else {
		delta /= 2
	}
	delta += delta / length
	places := 0
	for ; delta > (base-leastThreshold)*threshold/2; places++ {
		delta /= base - leastThreshold
	}
	return bias(base*places + (base-leastThreshold+1)*delta/(delta+skew))
}

func appendPunycode(to, text []rune) []rune {
	var others []rune
	for _, r := range text {
		if r < utf8.RuneSelf {
			to = append(to, r)
		} else {
			others = append(others, r)
		}
	}
	basic := len(text) - len(others)
	if basic > 0 {
		to = append(to, '-')
	}
	slices.Sort(others)
	current := rune(utf8.RuneSelf)
	length := basic
	delta := 0
	b := bias(firstBias)
	for _, next := range slices.Compact(others) {
		delta += int(next-current) * (length + 1)
		for _, r := range text {
			if r < next {
				delta++
			} else if r == next {
				to = b.appendNumber(to, delta)
				length++
				b = adapt(delta, length, length == basic+1)
				delta = 0
			}
		}
		current = next + 1
		delta++
	}
	return to
}

func (b bias) appendNumber(to []rune, n int) []rune {
	for place := 0; n >= b.threshold(place); place++ {
		t := b.threshold(place)
		to = append(to, rune(digits[t+(n-t)%(base-t)]))
		n = (n - t) / (base - t)
	}
	return append(to, rune(digits[n]))
}

func (b bias) readNumber(code []rune) (n int, rest []rune, ok bool) {
	for place, scale := 0, 1; place < len(code) && n <= math.MaxInt32; place++ {
		digit := strings.IndexRune(digits, code[place])
		if digit < 0 {
			break
		}
		n += digit * scale
		if digit < b.threshold(place) {
			return n, code[place+1:], true
		}
		scale *= base - b.threshold(place)
	}
	return 0, nil, false
}

func decodePunycode(code []rune) (text []rune, ok bool) {
	// Decoding takes time in the square of the length, so ICU bounds that.
	const longest = 2000
	if len(code) > longest || slices.ContainsFunc(code, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return nil, false
	}
	if end := strings.LastIndexByte(string(code), '-'); end > 0 {
		text = slices.Clone(code[:end])
		code = code[end+1:]
	}
	current := utf8.RuneSelf
	index := 0
	b := bias(firstBias)
	for len(code) > 0 {
		var delta int
		delta, code, ok = b.readNumber(code)
		b = adapt(delta, len(text)+1, index == 0)
		current += (index + delta) / (len(text) + 1)
		index = (index + delta) % (len(text) + 1)
		if !ok || current > utf8.MaxRune || !utf8.ValidRune(rune(current)) {
			return nil, false
		}
		text = slices.Insert(text, index, rune(current))
		index++
	}
	return text, true
}
