package ilasm

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/tools/listing"
)

type blockKind uint8

// Of two blocks with the same range, the one whose kind comes first is the outer.
const (
	tryBlock blockKind = iota
	filterBlock
	handlerBlock
	// wholeBlock is a try block with all its handlers. It has no braces, and serves to check the nesting.
	wholeBlock
)

// A block is a range of code within braces.
type block struct {
	il.Range
	kind   blockKind
	clause *il.Clause
	group  int // the index of the first clause that protects the same range
}

// nestedBlocks returns the blocks in the order in which they open, or nil if braces cannot say what the clauses do.
func nestedBlocks(c *code) []block {
	if len(c.body.Clauses) == 0 {
		return nil
	}
	blocks := clauseBlocks(c.body.Clauses)
	slices.SortStableFunc(blocks, func(a, b block) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(a.kind, b.kind))
	})
	open := []block{{Range: il.Range{End: len(c.body.Code)}, kind: handlerBlock}}
	for _, b := range blocks {
		if _, ok := c.index(b.Start); !ok || b.Start >= b.End {
			return nil
		}
		if _, ok := c.index(b.End); !ok && b.End != len(c.body.Code) {
			return nil
		}
		for open[len(open)-1].End <= b.Start {
			open = open[:len(open)-1]
		}
		if !open[len(open)-1].mayHold(b) || len(open) > maxNesting {
			return nil
		}
		open = append(open, b)
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return b.kind == wholeBlock })
}

func (b block) mayHold(inner block) bool {
	switch {
	case inner.End > b.End:
		return false
	case inner.kind != wholeBlock:
		return b.kind == wholeBlock && b.group == inner.group
	case b.kind == tryBlock:
		return inner.group < b.group // Braces say that the inner handlers are tried first.
	}
	return b.kind != wholeBlock
}

// clauseBlocks returns nil unless each try block is directly followed by its handlers, in their order.
func clauseBlocks(clauses []il.Clause) (blocks []block) {
	wholes := map[il.Range]int{}
	for i := range clauses {
		clause := &clauses[i]
		at, ok := wholes[clause.Try]
		if !ok {
			at = len(blocks)
			wholes[clause.Try] = at
			blocks = append(blocks, block{clause.Try, wholeBlock, clause, i}, block{clause.Try, tryBlock, clause, i})
		}
		start, group := clause.Handler.Start, blocks[at].group
		if clause.Kind == il.ClauseFilter {
			start = clause.FilterStart
			blocks = append(blocks, block{il.Range{Start: start, End: clause.Handler.Start}, filterBlock, clause, group})
		}
		if start != blocks[at].End {
			return nil
		}
		blocks[at].End = clause.Handler.End
		blocks = append(blocks, block{clause.Handler, handlerBlock, clause, group})
	}
	return blocks
}

func (p *bodyPrinter) openBlock(b block) {
	switch {
	case b.kind == tryBlock:
		p.out.line(".try")
	case b.kind == filterBlock, b.clause.Kind != il.ClauseFilter:
		heading, failure := p.speller.clauseHeading(b.clause)
		p.out.line(heading + failure)
	}
	p.out.open()
}

func (s *speller) clauseHeading(clause *il.Clause) (heading, failure string) {
	if clause.Kind != il.ClauseCatch {
		return clause.Kind.String(), ""
	}
	class, err := s.tokenOperand(il.OperandType, clause.Class)
	if err != nil {
		return "catch " + clause.Class.String(), " " + errorMark + err.Error()
	}
	return "catch " + class, ""
}

func (p *bodyPrinter) labelledClauses(body *il.Body) {
	span := func(r il.Range) string { return listing.Label(r.Start) + " to " + listing.Label(r.End) }
	if slices.ContainsFunc(body.Clauses, func(c il.Clause) bool { return max(c.Try.End, c.Handler.End) == len(body.Code) }) {
		p.out.line(listing.Label(len(body.Code)) + ":")
	}
	for _, clause := range body.Clauses {
		heading, failure := p.speller.clauseHeading(&clause)
		if clause.Kind == il.ClauseFilter {
			heading += " " + listing.Label(clause.FilterStart)
		}
		p.out.line(".try " + span(clause.Try) + " " + heading + " handler " + span(clause.Handler) + failure)
	}
}
