package globalization

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
	"github.com/vitro/vitro/internal/classlib/platform"
)

func sortingFunctions() table {
	return table{
		"GetSortHandle": binding.Func2(func(c call, name mem.Addr, result mem.Ptr[sortHandle]) resultCode {
			result.Set(c.openSorter(name.CString()))
			return success
		}),
		// A handle is shared by all who open its name, and lasts as long as the runtime.
		"CloseSortHandle": binding.Proc1(func(call, sortHandle) {}),
		"GetSortVersion": binding.Func1(func(c call, h sortHandle) uint32 {
			return rootOrder().Version(rulesOf(c.sorters.get(h).locale))
		}),
		"CompareString": binding.Func6(compareStrings),
		"GetSortKey":    binding.Func6(sortKey),
		"IndexOf":       bindSearch(indexOf),
		"LastIndexOf":   bindSearch(lastIndexOf),
		"StartsWith":    bindAffix(false),
		"EndsWith":      bindAffix(true),
	}
}

func compareStrings(c call, h sortHandle, a chars, aLength int32, b chars, bLength int32, options compareOptions) int32 {
	return int32(c.sorters.collator(h, options).Compare(a.Slice(aLength), b.Slice(bLength)))
}

// sortKey returns the length of the whole key, and writes as much as fits.
func sortKey(c call, h sortHandle, text chars, length int32, to mem.Ptr[byte], room int32, options compareOptions) int32 {
	buffer := to.Slice(room)
	key := c.sorters.collator(h, options).AppendKey(buffer[:0:room], text.Slice(length))
	copy(buffer, key)
	return int32(len(key))
}

type searchFunc func(c *collation.Collator, text, pattern []uint16) (collation.Match, bool)

func bindSearch(find searchFunc) binding.Function[call] {
	return binding.Func7(func(c call, h sortHandle, pattern chars, patternLength int32, text chars, length int32,
		options compareOptions, matched intPtr,
	) int32 {
		collator := c.sorters.collator(h, options)
		var match collation.Match
		var ok bool
		if length == 0 {
			ok = collator.Compare(nil, pattern.Slice(patternLength)) == 0
		} else {
			match, ok = find(collator, text.Slice(length), pattern.Slice(patternLength))
		}
		if !ok {
			return -1
		}
		if matched != 0 {
			matched.Set(int32(match.End - match.Start))
		}
		return int32(match.Start)
	})
}

func indexOf(c *collation.Collator, text, pattern []uint16) (collation.Match, bool) {
	if c.IsIgnoredPattern(pattern) {
		return collation.Match{}, true
	}
	return c.Find(text, pattern, collation.Anywhere)
}

func lastIndexOf(c *collation.Collator, text, pattern []uint16) (collation.Match, bool) {
	if c.IsIgnoredPattern(pattern) {
		return collation.Match{Start: len(text), End: len(text)}, true
	}
	return c.FindLast(text, pattern)
}

func bindAffix(isSuffix bool) binding.Function[call] {
	return binding.Func7(func(c call, h sortHandle, pattern chars, patternLength int32, text chars, length int32,
		options compareOptions, matched intPtr,
	) platform.Bool {
		collator := c.sorters.collator(h, options)
		var affixLength int
		var ok bool
		switch {
		case options <= ignoreCase:
			affixLength, ok = collator.Affix(text.Slice(length), pattern.Slice(patternLength), isSuffix)
		case isSuffix:
			affixLength, ok = searchSuffix(collator, text.Slice(length), pattern.Slice(patternLength))
		default:
			affixLength, ok = searchPrefix(collator, text.Slice(length), pattern.Slice(patternLength))
		}
		if ok && matched != 0 {
			matched.Set(int32(affixLength))
		}
		return platform.BoolOf(ok)
	})
}

// searchPrefix wants the first match to have nothing with a weight before it, even one that the options ignore.
func searchPrefix(c *collation.Collator, text, pattern []uint16) (length int, ok bool) {
	if len(text) == 0 || c.IsIgnoredPattern(pattern) {
		return 0, len(text) > 0
	}
	weightless := c.Weightless(text)
	match, ok := c.Find(text, pattern, weightless)
	return match.End, ok && match.Start <= weightless
}

// searchSuffix wants the last match to have nothing with a weight after it. An ignored pattern matches before the last character.
func searchSuffix(c *collation.Collator, text, pattern []uint16) (length int, ok bool) {
	if len(text) == 0 {
		return 0, false
	}
	var match collation.Match
	if c.IsIgnoredPattern(pattern) {
		_, match.Start = ucd.DecodeBefore(text, len(text))
		match.End, ok = match.Start, true
	} else {
		match, ok = c.FindLast(text, pattern)
	}
	rest := text[match.End:]
	return len(text) - match.Start, ok && c.Weightless(rest) == len(rest)
}
