package collation

import (
	"cmp"
	"slices"
	"sync/atomic"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/compiler/abi"
)

// Most comparisons are decided by the first primary weights that differ, of characters that stand by themselves. This file
// finds those with one look-up for each code unit.

// Summaries are made a page at a time, when first used. Generated code reads them too.
type Summaries [1 << 16 / abi.SummaryPage]atomic.Pointer[summaryPage]

type summaryPage [abi.SummaryPage]abi.Summary

// Summaries returns those of the collator.
func (c *Collator) Summaries() *Summaries { return &c.summaries }

func (c *Collator) summaryOf(unit uint16) abi.Summary {
	page := c.summaries[unit/abi.SummaryPage].Load()
	if page == nil {
		page = c.summarizePage(unit / abi.SummaryPage)
	}
	return page[unit%abi.SummaryPage]
}

// summarizePage never replaces a page, which generated code may be reading.
func (c *Collator) summarizePage(number uint16) *summaryPage {
	page := new(summaryPage)
	for i := range page {
		page[i] = c.summarize(rune(number)*abi.SummaryPage + rune(i))
	}
	c.summaries[number].CompareAndSwap(nil, page)
	return c.summaries[number].Load()
}

func (c *Collator) summarize(r rune) (s abi.Summary) {
	properties := c.characters().Properties(r)
	_, isDigit := properties.Digit()
	owner, e := c.tailoring.mappings.lookup(r)
	hasContext := e.kind() == contextEntry
	hasPrefix := hasContext && len(owner.contexts[e>>kindBits][0].prefix) > 0
	if hasPrefix || utf16.IsSurrogate(r) || isDigit && c.Numeric || c.Normalize && isTwoMarks(properties) {
		s |= abi.SummaryUnknown
	}
	// Normalizing may move marks, or take a character apart.
	if hasContext || c.Normalize && properties.Trailing() != 0 {
		s |= abi.SummaryNeedsBoundary
	}
	if c.tailoring.mappings.unsafe.has(uint16(r)) {
		s |= abi.SummaryContinues
	}
	var buffer [8]Element
	elements := slices.DeleteFunc(c.tailoring.mappings.appendCharacter(buffer[:0], r), func(e Element) bool {
		return e.primary() == 0 || c.isVariable(e.primary())
	})
	if len(elements) == 0 {
		return s | abi.SummaryWeightless
	}
	if len(elements) > 1 {
		s |= abi.SummaryHasMore
	}
	return s | abi.Summary(c.reordering.apply(elements[0].primary()))<<abi.SummaryWeightShift
}

// compareQuickly returns zero unless summaries decide.
func (c *Collator) compareQuickly(a, b []uint16) int {
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		var left, right abi.Summary
		left, i = c.nextSummary(a, i)
		right, j = c.nextSummary(b, j)
		switch {
		case (left | right).Has(abi.SummaryUnknown):
			return 0
		case left.Weight() != right.Weight() || left.Weight() == 0:
			return cmp.Compare(left.Weight(), right.Weight())
		case (left | right).Has(abi.SummaryHasMore) && a[i] != b[j]:
			return 0
		}
	}
}

// nextSummary skips what has no weight, and returns the index that it has come to. The end has no weight.
func (c *Collator) nextSummary(text []uint16, at int) (abi.Summary, int) {
	for ; at < len(text); at++ {
		s := c.summaryOf(text[at])
		if s.Has(abi.SummaryNeedsBoundary) && at+1 < len(text) && c.summaryOf(text[at+1]).Has(abi.SummaryContinues) {
			s |= abi.SummaryUnknown
		}
		if !s.Has(abi.SummaryWeightless) || s.Has(abi.SummaryUnknown) {
			return s, at
		}
	}
	return 0, at
}
