package globalization

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/executable"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
)

// compareOptions is CompareOptions.
type compareOptions int32

const (
	ignoreCase compareOptions = 1 << iota
	ignoreNonSpace
	ignoreSymbols
	ignoreKanaType
	ignoreWidth
	numericOrdering
)

// A sorter compares text as one language does. Comparing, hashing and searching all go through its sort keys, so they
// always agree.
type sorter struct {
	language language.Tag

	mu        sync.Mutex
	collators map[compareOptions]*collate.Collator
	buffer    collate.Buffer
}

// A searchFunc returns the index of a match among some places where one could start, or -1.
type searchFunc func(matches func(start int) bool, last int) int

func collationFunctions() table {
	return table{
		"GetSortHandle": binding.Func2(func(c call, name mem.Addr, result mem.Ptr[platform.Handle]) int32 {
			result.Set(c.sorters.Add(&sorter{language: language.Make(name.CString()), collators: map[compareOptions]*collate.Collator{}}))
			return 0
		}),
		"CloseSortHandle": binding.Proc1(func(c call, h platform.Handle) { c.sorters.Take(h) }),
		"GetSortVersion": binding.Func1(func(call, platform.Handle) int32 {
			version, _ := strconv.Atoi(collate.CLDRVersion)
			return int32(version)
		}),
		"CompareString": binding.Func6(func(c call, h platform.Handle, a chars, aLength int32, b chars, bLength int32, options compareOptions) int32 {
			s := c.sorters.Get(h)
			return int32(bytes.Compare(s.key(decode(a, aLength), options), s.key(decode(b, bLength), options)))
		}),
		"GetSortKey": binding.Func6(func(c call, h platform.Handle, text chars, length int32, to mem.Ptr[byte], room int32, options compareOptions) int32 {
			key := c.sorters.Get(h).key(decode(text, length), options)
			copy(to.Slice(room), key)
			return int32(len(key))
		}),
		"IndexOf": search(false, func(matches func(int) bool, last int) int {
			for start := range last + 1 {
				if matches(start) {
					return start
				}
			}
			return -1
		}),
		"LastIndexOf": search(false, func(matches func(int) bool, last int) int {
			for ; last >= 0 && !matches(last); last-- {
			}
			return max(last, -1)
		}),
		"StartsWith": search(true, func(matches func(int) bool, last int) int { return int(platform.BoolOf(last >= 0 && matches(0))) - 1 }),
		"EndsWith": search(true, func(matches func(int) bool, last int) int {
			if last < 0 || !matches(last) {
				return -1
			}
			return last
		}),
	}
}

// without removes or folds what the options say to ignore, except case.
func (options compareOptions) without(text string) string {
	const firstKatakana, lastKatakana, toHiragana = 0x30A1, 0x30F6, 0x60
	if options&ignoreWidth != 0 {
		text = width.Fold.String(text)
	}
	if options&(ignoreNonSpace|ignoreSymbols|ignoreKanaType) == 0 {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case options&ignoreNonSpace != 0 && unicode.Is(unicode.Mn, r), options&ignoreSymbols != 0 && unicode.In(r, unicode.P, unicode.S, unicode.White_Space):
			return -1
		case options&ignoreKanaType != 0 && firstKatakana <= r && r <= lastKatakana:
			return r - toHiragana
		}
		return r
	}, norm.NFD.String(text))
}

var unpackCollation = sync.OnceFunc(func() { unpack(executable.Collation) })

func (s *sorter) key(text string, options compareOptions) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.collators[options] == nil {
		unpackCollation()
		var settings []collate.Option
		for option, setting := range map[compareOptions]collate.Option{ignoreCase: collate.IgnoreCase, numericOrdering: collate.Numeric} {
			if options&option != 0 {
				settings = append(settings, setting)
			}
		}
		s.collators[options] = collate.New(s.language, settings...)
	}
	s.buffer.Reset()
	return slices.Clone(s.collators[options].KeyFromString(&s.buffer, options.without(text)))
}

// A letter is a character with the marks that follow it. A match begins and ends between letters.
type letter struct {
	key        string
	start, end int32
}

// letters leaves out those that comparison ignores.
func (s *sorter) letters(text []uint16, options compareOptions) (all []letter) {
	ignored, runes, end := string(s.key("", options)), utf16.Decode(text), int32(0)
	for len(runes) > 0 {
		count := 1
		for count < len(runes) && unicode.IsMark(runes[count]) {
			count++
		}
		start := end
		end += int32(len(utf16.Encode(runes[:count])))
		if key := string(s.key(string(runes[:count]), options)); key != ignored {
			all = append(all, letter{key, start, end})
		}
		runes = runes[count:]
	}
	return all
}

// search binds a function that returns an index, or for an affix whether there is a match.
func search(isAffix bool, find searchFunc) binding.Function[call] {
	return binding.Func7(func(c call, h platform.Handle, wanted chars, wantedLength int32, text chars, length int32, options compareOptions, matched intPtr) int32 {
		s := c.sorters.Get(h)
		pattern, source := s.letters(wanted.Slice(wantedLength), options), s.letters(text.Slice(length), options)
		first := find(func(start int) bool {
			return slices.EqualFunc(pattern, source[start:start+len(pattern)], func(a, b letter) bool { return a.key == b.key })
		}, len(source)-len(pattern))
		start, end := int32(-1), int32(-1)
		switch {
		case first >= 0 && len(pattern) > 0:
			start, end = source[first].start, source[first+len(pattern)-1].end
		case first >= 0:
			start = int32(min(first, 1)) * length
			end = start
		}
		if matched != 0 {
			matched.Set(end - start)
		}
		if isAffix {
			return int32(platform.BoolOf(first >= 0))
		}
		return start
	})
}
