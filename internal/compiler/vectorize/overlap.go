package vectorize

import (
	"iter"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A step makes its loads before its stores, and each for all lanes at once. That gives what the turns would one by one, unless a turn
// reads or overwrites what an earlier one of the step wrote. Two streams that move alike keep their distance, so one test of that
// decides it. Any other two, but for the fields of one record, must not meet at all while the vector loop runs.

// pairs yields each stream that is stored to with each other one that it may meet, but no two twice.
func (m *memory) pairs(loop Loop) iter.Seq2[*stream, *stream] {
	return func(yield func(stored, other *stream) bool) {
		for i, stored := range m.streams {
			for j, other := range m.streams {
				if !stored.isStored() || i == j || other.isStored() && j < i {
					continue
				}
				mayMeet := stored.step != 0 && other.step != 0 || loop.MayChange(stored.access, other.access)
				if mayMeet && !yield(stored, other) {
					return
				}
			}
		}
	}
}

// requireOrder writes the tests for a vector loop of some turns.
func (b *body) requireOrder(loop Loop, turns *ir.Value) {
	const mostTests = 40
	count := 0
	for stored, other := range b.memory.pairs(loop) {
		switch lead, isField := fieldDistance(stored, other); {
		case isField:
			b.limits.require(ir.Eq, b.before.leadBeyond(stored, other, lead), b.before.word(0))
			continue
		case stored.keepsPaceWith(other):
			b.requireDistance(stored, other)
		default:
			b.requireApart(stored, other, turns)
		}
		count++
		if count > mostTests {
			refuse("too many of its places in memory may overlap")
		}
	}
}

// requireDistance keeps a store from being a little ahead of another access.
func (b *body) requireDistance(stored, other *stream) {
	size := int64(stored.mem.Size())
	width := size * int64(b.lanes())
	forbidden := interval{1, width - 1}
	if other.isStored() {
		forbidden.lo = 1 - width
	} else if other.lastLoad > stored.firstStore {
		forbidden.lo = 1 - size
	}
	if lead, isKnown := knownLead(stored, other); isKnown && (interval{lead, lead}).within(forbidden) {
		refuse("a turn reads or overwrites what one shortly before it wrote")
	}
	b.limits.require(ir.GtU, b.before.leadBeyond(stored, other, forbidden.lo), b.before.word(forbidden.hi-forbidden.lo))
}

// leadBeyond returns by how many bytes a stream is ahead of one that moves alike, less a constant.
func (b *builder) leadBeyond(st, other *stream, least int64) *ir.Value {
	if st.step < 0 {
		st, other = other, st
	}
	if st.base == other.base {
		return b.word(st.offset - other.offset - least)
	}
	return b.plus(b.op(ir.OpSub, ir.I64, st.base, other.base), st.offset-other.offset-least)
}

// knownLead returns that distance, if the two addresses differ only by constants. It does not allow for wrapping.
func knownLead(st, other *stream) (lead int64, isKnown bool) {
	terms := map[*ir.Value]int64{}
	lead = st.offset - other.offset + addTerms(terms, st.base, 1, 0) + addTerms(terms, other.base, -1, 0)
	for _, factor := range terms {
		if factor != 0 {
			return 0, false
		}
	}
	if st.step < 0 {
		lead = -lead
	}
	return lead, true
}

// addTerms adds a multiple of a value to a sum of multiples, and returns the part of it that is constant.
func addTerms(terms map[*ir.Value]int64, v *ir.Value, factor int64, depth int) int64 {
	const deepest = 10
	switch {
	case v.Op == ir.OpConst:
		return factor * v.Int
	case depth == deepest:
	case v.Op == ir.OpAdd:
		return addTerms(terms, v.Args[0], factor, depth+1) + addTerms(terms, v.Args[1], factor, depth+1)
	case v.Op == ir.OpSub:
		return addTerms(terms, v.Args[0], factor, depth+1) + addTerms(terms, v.Args[1], -factor, depth+1)
	case v.Op == ir.OpShl && v.Args[1].Op == ir.OpConst:
		return addTerms(terms, v.Args[0], factor<<(v.Args[1].Int&63), depth+1)
	case v.Op == ir.OpExtend && v.Mem.Size() == 4:
		return addTerms(terms, v.Args[0], factor, depth+1)
	}
	terms[v] += factor
	return 0
}

// extent returns the lowest address that a stream reaches in some turns, and a length that covers all that it reaches.
func (b *builder) extent(st *stream, turns *ir.Value) (start, length *ir.Value) {
	size := int64(st.mem.Size())
	start = b.op(ir.OpAdd, ir.I64, st.base, b.word(st.offset))
	if st.step == 0 {
		return start, b.word(size)
	}
	length = b.op(ir.OpMul, ir.I64, turns, b.word(max(st.step, -st.step)))
	if st.step < 0 {
		start = b.plus(b.op(ir.OpSub, ir.I64, start, length), size)
	}
	return start, length
}

func (b *body) requireApart(stored, other *stream, turns *ir.Value) {
	before := b.before
	start, length := before.extent(stored, turns)
	otherStart, otherLength := before.extent(other, turns)
	// They meet if the other's last byte lies in the first, or at most its own length beyond.
	otherLast := before.plus(before.op(ir.OpAdd, ir.I64, otherStart, otherLength), -1)
	both := before.plus(before.op(ir.OpAdd, ir.I64, length, otherLength), -1)
	b.limits.require(ir.GeU, before.op(ir.OpSub, ir.I64, otherLast, start), both)
}
