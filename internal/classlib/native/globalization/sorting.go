package globalization

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A sorter compares text as one culture does.
type sorter struct {
	locale identifier
	// collators are made when their options are first used.
	collators [abi.SortOptions]atomic.Pointer[collation.Collator]
}

// A sortBlock is what a sort handle points at, in the runtime's memory.
type sortBlock struct {
	// summaries are for generated code, as package abi describes. They lie in the collators, which last as long as the runtime.
	summaries [abi.SortOptions]mem.Addr
	// sorter is an index of all sorters.
	sorter int
}

type sortHandle = mem.Ptr[sortBlock]

// sorters are those of a runtime, one for each name. Every comparison looks its sorter up, so that takes no lock.
type sorters struct {
	mu      sync.Mutex
	handles map[string]sortHandle
	all     atomic.Pointer[[]*sorter]
}

func (c call) openSorter(name string) sortHandle {
	fresh := sortHandle(c.Thread.Memory.Malloc(int(unsafe.Sizeof(sortBlock{}))))
	s := &c.sorters
	h := s.add(name, fresh)
	if h != fresh {
		c.Thread.Memory.Free(mem.Addr(fresh))
	}
	return h
}

// add returns the handle that the name already has, or else the fresh one.
func (s *sorters) add(name string, fresh sortHandle) sortHandle {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handles == nil {
		s.handles = map[string]sortHandle{}
		s.all.Store(new([]*sorter))
	}
	if s.handles[name] == 0 {
		locale, _ := parseIdentifier(name)
		all := append(*s.all.Load(), &sorter{locale: locale})
		s.all.Store(&all)
		fresh.Set(sortBlock{sorter: len(all) - 1})
		s.handles[name] = fresh
	}
	return s.handles[name]
}

func (s *sorters) get(h sortHandle) *sorter { return (*s.all.Load())[h.At().sorter] }

func (s *sorters) collator(h sortHandle, options compareOptions) *collation.Collator {
	options &= allOptions
	owner := s.get(h)
	slot := &owner.collators[options]
	if c := slot.Load(); c != nil {
		return c
	}
	c := newCollator(owner.locale, options)
	isFirst := slot.CompareAndSwap(nil, c)
	if isFirst {
		h.At().summaries[options] = mem.Addr(unsafe.Pointer(c.Summaries()))
	}
	return slot.Load()
}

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

// searchSuffix is the like at the end, where an ignored pattern is found before the last character.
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
