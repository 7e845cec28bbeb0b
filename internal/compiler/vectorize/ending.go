package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Most loops end by a test at the bottom, and many lengths are a multiple of the lanes. So the vector loop also runs the turn that
// fails that test, and then goes straight to where the loop ends, if it can give all values that are used there.

// An ending is the edge by which a loop leaves after a whole turn.
type ending struct {
	from, to *ir.Block
	// goesRound is the loop's test, on steady and linear values.
	goesRound relation
	// finals says what each value is that the loop hands on by that edge.
	finals map[*ir.Value]final
}

// A final is what a phi of the header would be in one more turn, or else what a steady or linear node is in the last one.
type final struct {
	phi  int
	node *node
}

// A use is one operand of a value.
type use struct {
	user  *ir.Value
	index int
}

// limitByLatch makes a limit of the test at the bottom of the loop, and reports whether it could.
func (s *scanner) limitByLatch() bool {
	if s.limits.lastToGoRound != nil {
		return true
	}
	succs := s.latch.Succs
	r := s.relationOf(s.latch.Terminator().Args[0], s.stays(succs[0]))
	others, applied := s.limits.last, s.limits.applied
	s.limits.last, s.limits.applied = nil, map[*ir.Value]bool{}
	isLimited := s.limitBy(r)
	s.limits.lastToGoRound = s.limits.last
	s.limits.last, s.limits.applied = others, applied
	if out := succs[1-slices.Index(succs, s.loop.Header)]; s.limits.lastToGoRound != nil && !s.loop.Contains(out) {
		s.ending = &ending{from: s.latch, to: out, goesRound: r, finals: map[*ir.Value]final{}}
	}
	return isLimited
}

// findFinals drops the ending unless each value that is used after it is known. It returns the uses that still need a phi.
func (s *scanner) findFinals() (direct []use) {
	e := s.ending
	for _, b := range s.f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				at := b
				if v.Op == ir.OpPhi {
					at = b.Preds[i]
				}
				isOnEdge := v.Op == ir.OpPhi && b == e.to && at == e.from
				if !s.loop.Contains(arg.Block) || !isOnEdge && s.isOnlyAfterScalarLoop(at) {
					continue
				}
				isKnown := s.findFinal(arg)
				if !isKnown || !isOnEdge && (len(e.to.Preds) > 1 || !e.to.Dominates(at)) {
					s.ending = nil
					return nil
				}
				if !isOnEdge {
					direct = append(direct, use{v, i})
				}
			}
		}
	}
	return direct
}

// isOnlyAfterScalarLoop reports whether a block is in the loop, or is reached only by another way out of it than the ending.
func (s *scanner) isOnlyAfterScalarLoop(b *ir.Block) bool {
	for !s.loop.Contains(b) && b.Idom != nil && !s.loop.Contains(b.Idom) {
		b = b.Idom
	}
	isOutside := func(pred *ir.Block) bool { return !s.loop.Contains(pred) }
	return s.loop.Contains(b) || b != s.ending.to && len(b.Preds) > 0 && !slices.ContainsFunc(b.Preds, isOutside)
}

func (s *scanner) findFinal(v *ir.Value) bool {
	phi := slices.IndexFunc(s.loop.Header.Arrivals(), func(phi *ir.Value) bool { return s.nextOf(phi) == v })
	switch n := s.nodes[v]; {
	case phi >= 0:
		s.ending.finals[v] = final{phi: phi}
	case n != nil && n.isAffine():
		s.ending.finals[v] = final{node: n}
	default:
		return false
	}
	return true
}

// close gives the block after the loop a phi for each value that some uses take straight from the loop.
func (e *ending) close(f *ir.Func, direct []use) {
	phis := map[*ir.Value]*ir.Value{}
	for _, u := range direct {
		v := u.user.Args[u.index]
		if phis[v] == nil {
			phis[v] = e.to.Insert(0, f.NewValue(ir.OpPhi, v.Type, v))
		}
		u.user.Args[u.index] = phis[v]
	}
}

// writeEnding leaves the loop if all turns are done. It takes how many are, and what the header's phis would be next.
func (w *loopWriter) writeEnding(b *builder, turns *ir.Value, next []*ir.Value, scalarLoop join) {
	e := w.ending
	inLastTurn := func(n *node, t ir.Type) *ir.Value {
		if n.kind == steady {
			return b.firstOf(n, t)
		}
		return b.resized(b.advanced(n.scalar, n.step, b.plus(turns, -1)), t)
	}
	b.goOnIf(b.compare(ir.Eq, turns, w.turns), 0.5, scalarLoop.with(next...))
	r := e.goesRound
	b.goOnIf(b.compare(r.cond.Negated(r.t), inLastTurn(r.left, r.t), inLastTurn(r.right, r.t)), 0.99, scalarLoop.with(next...))

	e.close(b.f, w.directUses)
	w.plan.exit = exit{from: b.block, to: e.to}
	for _, phi := range e.to.Arrivals() {
		v := phi.Args[e.to.PredIndex(e.from)]
		if known, isInLoop := e.finals[v]; isInLoop && known.node != nil {
			v = inLastTurn(known.node, v.Type)
		} else if isInLoop {
			v = next[known.phi]
		}
		w.plan.exit.values = append(w.plan.exit.values, v)
	}
	b.append(b.f.NewValue(ir.OpJump, ir.Void))
}
