package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// These scan the ends of blocks. A way that leaves the loop becomes a limit or an exit, and the others a fork.

func (s *scanner) scanBranch(b *ir.Block) {
	condition := b.Terminator().Args[0]
	yes, no := b.Succs[0], b.Succs[1]
	isTrue := s.stays(yes)
	if s.stays(yes) && s.stays(no) {
		n := s.nodeOf(condition)
		s.isFirstTurnOdd = s.isFirstTurnOdd || s.fixesBranches && s.changesAfterFirstTurn(s.relationOf(condition, true))
		if n.kind != steady || !s.fixesBranches {
			s.paths.forks[b] = fork{{s.g.holds(n), yes}, {to: no}}
			return
		}
		isTrue = b.Chance(yes) >= b.Chance(no)
	}
	if !isTrue {
		yes, no = no, yes
	}
	isLimited := b == s.latch && !s.stays(no) && s.limitByLatch()
	if !isLimited {
		s.stayWhile(b, s.relationOf(condition, isTrue), no.Cold)
	}
	s.paths.forks[b] = fork{{to: yes}}
}

// changesAfterFirstTurn reports whether a relation plainly tells the first turn from the second.
func (s *scanner) changesAfterFirstTurn(r relation) bool {
	if r.left.kind != linear || r.left.scalar.Op != ir.OpConst || !r.right.isConst() {
		return false
	}
	holdsAt := func(turn int64) int64 {
		return s.before.compare(r.cond, s.f.Const(r.t, r.left.scalar.Int+turn*r.left.step), s.f.Const(r.t, r.right.lo)).Int
	}
	return holdsAt(0) != holdsAt(1)
}

func (s *scanner) scanSwitch(b *ir.Block) {
	index := s.nodeOf(b.Terminator().Args[0])
	if index.kind == steady && s.fixesBranches {
		refuse("it has a switch that is the same in each turn")
	}
	var ways fork
	isAny := s.g.truth(false)
	leaves := s.g.truth(false)
	// The first successor takes all that the others do not, so it comes last.
	for i, succ := range slices.Backward(b.Succs) {
		mask := s.g.not(isAny)
		if i > 0 {
			mask = s.g.isCase(index, b.Cases, int32(i))
			isAny = s.g.or(isAny, mask)
		}
		if s.stays(succ) {
			ways = append(ways, way{mask, succ})
		} else {
			leaves = s.g.or(leaves, mask)
		}
	}
	s.exit = s.g.or(s.exit, s.g.and(s.paths.reach(b), leaves))
	s.paths.forks[b] = ways
}

// isCase returns the mask of the indices for which a switch goes to one of its successors.
func (g *graph) isCase(index *node, cases []int32, succ int32) *node {
	mask := g.truth(false)
	for i, target := range cases {
		if target == succ {
			mask = g.or(mask, g.compare(ir.Eq, index, g.constant(int64(i))))
		}
	}
	return mask
}

// A relation is left cond right, on operands of type t.
type relation struct {
	cond        ir.Cond
	t           ir.Type
	left, right *node
}

// relationOf returns the relation that holds if a condition is true, or if it is false.
func (s *scanner) relationOf(condition *ir.Value, isTrue bool) relation {
	cond := ir.Ne
	left := condition
	right := s.f.Const(condition.Type, 0)
	if condition.Op == ir.OpCompare {
		cond = condition.Cond
		left, right = condition.Args[0], condition.Args[1]
	}
	if !isTrue {
		cond = cond.Negated(left.Type)
	}
	return relation{cond, left.Type, s.nodeOf(left), s.nodeOf(right)}
}

// stayWhile leaves to the scalar loop each turn that runs a block where a relation does not hold: by a limit if it can, and else by an
// exit. A limit counts the turns that do not run the block too. That suits a check, which is meant to hold always, and not the second
// half of a condition.
func (s *scanner) stayWhile(b *ir.Block, r relation, isAlwaysMeant bool) {
	mayLimit := isAlwaysMeant || !r.left.varies && !r.right.varies || s.paths.reach(b).is(-1)
	isLimited := mayLimit && s.limitBy(r)
	if !isLimited {
		fails := s.g.compare(r.cond.Negated(r.t), r.left, r.right)
		s.exit = s.g.or(s.exit, s.g.and(s.paths.reach(b), fails))
	}
}

// limitBy makes a limit of a relation, and reports whether it could.
func (s *scanner) limitBy(r relation) bool {
	if !r.left.isAffine() || !r.right.isAffine() {
		return false
	}
	return s.limits.keepTrue(r.cond, operand{r.left, s.before.firstOf(r.left, r.t)}, operand{r.right, s.before.firstOf(r.right, r.t)})
}
