package importer

import (
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/format/il"
)

// A clauseMap finds the exception clauses around an offset without reading all of them, since a generated method may have
// thousands. It cuts the body wherever a part of a clause begins or ends.
type clauseMap struct {
	cuts []int
	// around lists, for the stretch from each cut on, the indices of the clauses that have a part there.
	around [][]int
}

func mapClauses(clauses []il.Clause) (m clauseMap) {
	if len(clauses) == 0 {
		return m
	}
	for _, c := range clauses {
		for _, part := range partsOf(c) {
			m.cuts = append(m.cuts, part.Start, part.End)
		}
	}
	slices.Sort(m.cuts)
	m.cuts = slices.Compact(m.cuts)
	m.around = make([][]int, len(m.cuts))
	for index, c := range clauses {
		for _, part := range partsOf(c) {
			for i := sort.SearchInts(m.cuts, part.Start); m.cuts[i] < part.End; i++ {
				m.around[i] = append(m.around[i], index)
			}
		}
	}
	return m
}

func partsOf(c il.Clause) [3]il.Range { return [...]il.Range{c.Try, filterOf(c), c.Handler} }

func filterOf(c il.Clause) il.Range {
	if c.Kind != il.ClauseFilter {
		return il.Range{}
	}
	return il.Range{Start: c.FilterStart, End: c.Handler.Start}
}

// findClause returns the index of the innermost clause around an offset, from an index on, that passes a test, or -1.
func (r *reader) findClause(offset, first int, passes func(il.Clause) bool) int {
	stretch := sort.SearchInts(r.clauses.cuts, offset+1) - 1
	if stretch < 0 {
		return -1
	}
	around := r.clauses.around[stretch]
	for _, index := range around[sort.SearchInts(around, first):] {
		if passes(r.body.Clauses[index]) {
			return index
		}
	}
	return -1
}

// enclosingHandler returns the index of the innermost clause whose handler or filter holds an offset, or -1.
func (r *reader) enclosingHandler(offset int) int {
	return r.findClause(offset, 0, func(c il.Clause) bool { return c.Handler.Contains(offset) || filterOf(c).Contains(offset) })
}

func (r *reader) inSameRegion(a, b int) bool {
	parts := func(c il.Clause) bool {
		return c.Try.Contains(a) != c.Try.Contains(b) || c.Handler.Contains(a) != c.Handler.Contains(b)
	}
	return r.findClause(a, 0, parts) < 0 && r.findClause(b, 0, parts) < 0
}
