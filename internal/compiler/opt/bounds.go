package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A bounds check goes when its index can be shown to be at least zero and below the length. The proof searches back from
// the check: through the branches that dominate it, through additions, and through phis by induction, where each operand
// is judged on its own edge.

func removeBoundsChecks(u *unit) { removeBoundsChecksIn(u, u.f.Analyze().Order) }

func removeBoundsChecksIn(u *unit, blocks []*ir.Block) {
	for _, b := range blocks {
		for _, v := range b.Values {
			p := prover{fuel: 200}
			here := spot{block: b}
			switch {
			case v.Op == ir.OpCheckBounds && v.Args[0].Type == ir.I32 && p.isInBounds(v.Args[0], v.Args[1], here):
				u.log.did("bounds", v.Pos, "bounds check removed", nil)
				v.Remove()
			case isSignExtension(v) && p.isNonNegative(v.Args[0], spot{block: v.Args[0].Block}):
				v.Mem = ir.U32
			case isSignedDivision(v) && p.isNonNegative(v.Args[0], spot{block: v.Args[0].Block}):
				v.Flags |= ir.NonNegative
			}
		}
	}
}

func isSignExtension(v *ir.Value) bool {
	return v.Op == ir.OpExtend && v.Mem == ir.I32 && v.Args[0].Type == ir.I32
}

// isSignedDivision is for an int and a positive constant.
func isSignedDivision(v *ir.Value) bool {
	isDivision := v.Op == ir.OpDiv || v.Op == ir.OpRem
	return isDivision && v.Type == ir.I32 && !v.Flags.Has(ir.Unsigned) && v.Args[1].Op == ir.OpConst && v.Args[1].Int > 0
}

// A spot is a block, or the edge from it to another.
type spot struct{ block, to *ir.Block }

// A relation is left cond right, with cond one of Lt, Le, LtU and LeU.
type relation struct {
	left, right *ir.Value
	cond        ir.Cond
}

// relations yields what the branches on the way to a spot have established.
func (s spot) relations(yield func(relation) bool) {
	for from, to := range s.edges {
		if r, ok := relationOn(from, to); ok && !yield(r) {
			return
		}
	}
}

func (s spot) knows(wanted relation) bool {
	for r := range s.relations {
		if r == wanted {
			return true
		}
	}
	return false
}

// edges yields those that every path to a spot takes, the nearest first.
func (s spot) edges(yield func(from, to *ir.Block) bool) {
	const farthest = 40
	from, to := s.block, s.to
	for range farthest {
		if from == nil {
			return
		}
		if to != nil && !yield(from, to) {
			return
		}
		to = nil
		if len(from.Preds) == 1 {
			from, to = from.Preds[0], from
		} else {
			from = from.Idom
		}
	}
}

func relationOn(from, to *ir.Block) (relation, bool) {
	condition, isTrue := branchInto(from, to)
	if condition == nil || condition.Op != ir.OpCompare || condition.Args[0].Type != ir.I32 {
		return relation{}, false
	}
	r := relation{condition.Args[0], condition.Args[1], condition.Cond}
	if !isTrue {
		r.cond = r.cond.Negated(ir.I32)
	}
	switch r.cond {
	case ir.Gt, ir.Ge, ir.GtU, ir.GeU:
		r = relation{r.right, r.left, r.cond.Swapped()}
	case ir.Ne:
		return relation{r.right, r.left, ir.LtU}, r.right.IsConst(0)
	case ir.Eq:
		return r, false
	}
	return r, true
}

// A goal is that a phi is below a limit, or not negative if the limit is nil.
type goal struct{ phi, limit *ir.Value }

type prover struct {
	assumed []goal
	fuel    int
}

func (p *prover) isInBounds(index, length *ir.Value, at spot) bool {
	for r := range at.relations {
		if r.cond == ir.LtU && isSame(r.left, index) && isSame(r.right, length) {
			return true
		}
	}
	if index.Op == ir.OpRem && isSame(index.Args[1], length) && isPlainlyNonNegative(length) {
		return index.Flags.Has(ir.Unsigned) || p.isNonNegative(index.Args[0], at)
	}
	return p.isBelow(index, length, at) && p.isNonNegative(index, at)
}

// byInduction proves a goal for each operand of its phi, taking it as true of the phi meanwhile.
func (p *prover) byInduction(g goal, holds func(operand *ir.Value, on spot) bool) bool {
	if slices.Contains(p.assumed, g) {
		return true
	}
	p.assumed = append(p.assumed, g)
	defer func() { p.assumed = p.assumed[:len(p.assumed)-1] }()
	for i, operand := range g.phi.Args {
		if !holds(operand, spot{g.phi.Block.Preds[i], g.phi.Block}) {
			return false
		}
	}
	return true
}

// step returns what v adds a constant to, and the constant.
func step(v *ir.Value) (*ir.Value, int64) {
	if v.Op == ir.OpAdd && v.Args[1].Op == ir.OpConst {
		return v.Args[0], v.Args[1].Int
	}
	return nil, 0
}

func (p *prover) isNonNegative(v *ir.Value, at spot) bool {
	p.fuel--
	if isPlainlyNonNegative(v) || p.fuel < 0 {
		return p.fuel >= 0
	}
	for r := range at.relations {
		switch {
		case r.right == v && r.cond == ir.Le && isPlainlyNonNegative(r.left),
			r.right == v && r.cond == ir.Lt && r.left.Op == ir.OpConst && r.left.Int >= -1,
			r.left == v && r.cond >= ir.LtU && isPlainlyNonNegative(r.right):
			return true
		}
	}
	switch from, by := step(v); {
	case v.Op == ir.OpPhi:
		return p.byInduction(goal{phi: v}, p.isNonNegative)
	case by == 1:
		return p.isNonNegative(from, at) && p.isBelow(from, nil, spot{block: v.Block})
	case v.Op == ir.OpShr, v.Op == ir.OpRem && !v.Flags.Has(ir.Unsigned), isSignedDivision(v):
		return p.isNonNegative(v.Args[0], at)
	}
	return false
}

// isBelow proves v < limit, signed. A nil limit is the greatest integer.
func (p *prover) isBelow(v, limit *ir.Value, at spot) bool {
	p.fuel--
	if p.fuel < 0 {
		return false
	}
	if greatest, ok := upperBound(v); ok && p.exceeds(limit, greatest, at) {
		return true
	}
	for r := range at.relations {
		if isSame(r.left, v) && (r.cond < ir.LtU || isPlainlyNonNegative(r.right)) {
			isStrict := r.cond == ir.Lt || r.cond == ir.LtU
			if isStrict && p.isAtMost(r.right, limit, at) || !isStrict && p.isBelow(r.right, limit, at) {
				return true
			}
		}
	}
	switch from, by := step(v); {
	case v.Op == ir.OpPhi && (limit == nil || limit.Block == nil || limit.Block != v.Block && limit.Block.Dominates(v.Block)):
		return p.byInduction(goal{v, cmp.Or(limit, v)}, func(operand *ir.Value, on spot) bool { return p.isBelow(operand, limit, on) })
	case by < 0:
		return p.isAtMost(from, limit, at) && p.isNonNegative(from, at)
	}
	return false
}

func (p *prover) isAtMost(v, limit *ir.Value, at spot) bool {
	if limit == nil || isSame(v, limit) || v.Op == ir.OpConst && p.exceeds(limit, v.Int-1, at) {
		return true
	}
	for r := range at.relations {
		if r.left == v && isSame(r.right, limit) && (r.cond < ir.LtU || isPlainlyNonNegative(limit)) {
			return true
		}
	}
	return p.isBelow(v, limit, at)
}

// exceeds proves limit > n.
func (p *prover) exceeds(limit *ir.Value, n int64, at spot) bool {
	switch {
	case limit == nil:
		return n < math.MaxInt32
	case limit.Op == ir.OpConst:
		return n < limit.Int
	}
	for r := range at.relations {
		if r.right == limit && r.left.Op == ir.OpConst && (r.cond < ir.LtU || r.left.Int >= 0 && isPlainlyNonNegative(limit)) {
			if r.left.Int > n || r.left.Int == n && (r.cond == ir.Lt || r.cond == ir.LtU) {
				return true
			}
		}
	}
	return false
}

// upperBound returns the greatest value that a 32-bit integer can have, if its form shows that.
func upperBound(v *ir.Value) (int64, bool) {
	hasConstant := len(v.Args) == 2 && v.Op != ir.OpPhi && v.Args[1].Op == ir.OpConst
	switch {
	case v.Op == ir.OpConst:
		return v.Int, true
	case v.Op == ir.OpAnd && hasConstant:
		return v.Args[1].Int, v.Args[1].Int >= 0
	case v.Op == ir.OpRem && hasConstant:
		return v.Args[1].Int - 1, v.Args[1].Int > 0
	case v.Op == ir.OpShr && hasConstant && isPlainlyNonNegative(v.Args[0]):
		if greatest, ok := upperBound(v.Args[0]); ok {
			return greatest >> (v.Args[1].Int & 31), true
		}
	case v.Fits(ir.U8):
		return math.MaxUint8, true
	}
	return 0, false
}
