package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A recurrence is a phi that holds what the turn before computed, and not from the phi itself: the previous element, or the
// current one of an enumerator. Its vectors are those of that value, moved up by one lane. The lane that falls out at the end is
// carried to the next step, in the first lane of a vector.

// isRecurrence reports whether what a phi gets from the latch is plainly computed from memory and from the phis that have nodes.
func (s *scanner) isRecurrence(next *ir.Value, depth int) bool {
	const deepest = 10
	switch {
	case !s.loop.Contains(next.Block):
		return true
	case next.Op == ir.OpPhi:
		return next.Block == s.loop.Header && s.nodes[next] != nil
	}
	return depth < deepest && !slices.ContainsFunc(next.Args, func(arg *ir.Value) bool { return !s.isRecurrence(arg, depth+1) })
}

func (b *body) newRecurrence(t ir.Type, first *ir.Value) *variable {
	if isReference(t) {
		panic(changingReference)
	}
	v := &variable{first: first}
	v.node = b.g.intern(form{kind: previous, t: t, recurrence: v}, intervalOf(t))
	b.recurrences = append(b.recurrences, v)
	v.node.recurrences = len(b.recurrences)
	return v
}

// rotated returns a part of a recurrence's next value, with its last lane moved to the front.
func (s *step) rotated(v *variable, part int) *ir.Value {
	size := v.node.t.Size()
	count := vectorSize / size
	indices := s.b.f.LaneConst(vectorType, size, func(index int) int64 { return int64((index + count - 1) % count) })
	return s.b.onLanes(ir.OpVecShuffle, ir.IntegerLane(size), false, s.vector(v.next, size, part), indices)
}

// carryOut returns a vector that starts with what the step's last turn leaves in a recurrence.
func (s *step) carryOut(v *variable) *ir.Value { return s.rotated(v, v.node.t.Size()/s.laneSize-1) }

// shifted returns a part of a recurrence.
func (s *step) shifted(v *variable, part int) *ir.Value {
	var carry *ir.Value
	switch {
	case part > 0:
		carry = s.rotated(v, part-1)
	case s.earlier != nil:
		carry = s.earlier.carryOut(v)
	default:
		carry = s.carries[v]
	}
	size := v.node.t.Size()
	isFirst := s.b.f.VectorConst(vectorType, slices.Repeat([]byte{0xFF}, size))
	return s.b.onLanes(ir.OpVecSelect, ir.IntegerLane(size), false, isFirst, carry, s.rotated(v, part))
}
