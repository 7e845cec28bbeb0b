package vectorize

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A scanner goes through a loop in order, as its first turn would.
type scanner struct {
	*body
	f     *ir.Func
	loop  Loop
	latch *ir.Block
	paths paths
	nodes map[*ir.Value]*node
	// isAvoided has the blocks that only the scalar loop runs.
	isAvoided map[*ir.Block]bool
	// isIndex has the linear values that are tested against a length.
	isIndex map[*node]bool
	// fixesBranches says that a steady branch must go one way. What lies on the other may not be safe to do ahead.
	fixesBranches bool
}

func scan(plan *Plan) *body {
	s := &scanner{f: plan.f, loop: plan.Loop}
	s.survey()
	g := &graph{f: s.f, nodes: map[form]*node{}, consts: map[int64]*node{}}
	before := newBuilder(plan, plan.newBlock())
	s.body = &body{g: g, before: before, exit: g.truth(false)}
	s.limits = limits{before: before, bypass: plan.newJoin(), required: map[*ir.Value]bool{}, applied: map[*ir.Value]bool{}}
	// As a cold block it stays apart from its successor, and all tests share its moves.
	s.limits.bypass.block.Cold = true
	s.paths = paths{g: g, header: s.loop.Header, forks: map[*ir.Block]fork{}, reaches: map[*ir.Block]*node{}}
	s.nodes, s.isIndex = map[*ir.Value]*node{}, map[*node]bool{}

	s.scanPhis()
	s.leaveIfShort()
	for _, b := range s.loop.Blocks {
		if s.paths.isTaken(b) {
			s.scanBlock(b)
		}
	}
	for i, phi := range s.loop.Header.Arrivals() {
		switch n := s.phis[i]; n.kind {
		case carried:
			s.variableOf(n).next = s.nodeOf(s.nextOf(phi))
		case previous:
			n.recurrence.next = s.nodeOf(s.nextOf(phi))
		}
	}
	s.finishStreams()
	s.classifyVariables()
	if s.ending != nil {
		s.directUses = s.findFinals()
	}
	return s.body
}

func (s *scanner) firstValueOf(phi *ir.Value) *ir.Value {
	return s.before.unique(phi.Args[s.loop.Header.PredIndex(s.loop.Preheader)])
}

func (s *scanner) nextOf(phi *ir.Value) *ir.Value { return phi.Args[s.loop.Header.PredIndex(s.latch)] }

func (s *scanner) scanPhis() {
	phis := s.loop.Header.Arrivals()
	for _, phi := range phis {
		if step, isLinear := s.distanceFrom(phi, s.nextOf(phi), 0); isLinear && max(step, -step) <= largestStep {
			s.nodes[phi] = s.g.linear(s.firstValueOf(phi), phi.Type, step)
		}
	}
	// One recurrence may come from another, as the element before an enumerator's current one does.
	for _, phi := range slices.Concat(phis, phis) {
		if s.nodes[phi] == nil && s.isRecurrence(s.nextOf(phi), 0) {
			s.nodes[phi] = s.newRecurrence(phi.Type, s.firstValueOf(phi)).node
		}
	}
	for _, phi := range phis {
		if s.nodes[phi] == nil {
			s.nodes[phi] = s.newVariable(phi.Type, s.firstValueOf(phi)).node
		}
		s.phis = append(s.phis, s.nodes[phi])
	}
}

// distanceFrom returns the constant that a value is more than a phi of the header, if it is on all paths.
func (s *scanner) distanceFrom(phi, v *ir.Value, depth int) (distance int64, ok bool) {
	const deepest = 6
	switch {
	case v == phi:
		return 0, true
	case depth == deepest || !s.loop.Contains(v.Block) || !v.Type.IsInteger():
	case (v.Op == ir.OpAdd || v.Op == ir.OpAddChecked) && v.Args[1].Op == ir.OpConst:
		distance, ok = s.distanceFrom(phi, v.Args[0], depth+1)
		return distance + v.Args[1].Int, ok && small.lo < v.Args[1].Int && v.Args[1].Int < small.hi
	case v.Op == ir.OpPhi && v.Block != s.loop.Header && len(v.Args) == 2:
		distance, ok = s.distanceFrom(phi, v.Args[0], depth+1)
		other, isOtherKnown := s.distanceFrom(phi, v.Args[1], depth+1)
		return distance, ok && isOtherKnown && distance == other
	}
	return 0, false
}

// leaveIfShort applies the loop's own test first if it can, so that a short run pays for no other.
func (s *scanner) leaveIfShort() {
	const fewestLanes = vectorSize / 4
	end := s.latch.Terminator()
	if end.Op != ir.OpIf || s.stays(s.latch.Succs[0]) == s.stays(s.latch.Succs[1]) || !s.isFromCounters(end.Args[0], 0) {
		return
	}
	s.limitByLatch()
	if s.limits.lastToGoRound != nil {
		s.limits.require(ir.GeU, s.limits.lastToGoRound, s.before.word(fewestLanes-2))
	}
}

// isFromCounters reports whether a value is plainly computed from linear phis and from what is known before the loop.
func (s *scanner) isFromCounters(v *ir.Value, depth int) bool {
	const deepest = 4
	switch {
	case !s.loop.Contains(v.Block):
		return true
	case v.Op == ir.OpPhi:
		return v.Block == s.loop.Header && s.nodes[v].isAffine()
	case depth == deepest, v.Op != ir.OpAdd && v.Op != ir.OpSub && v.Op != ir.OpCompare:
		return false
	}
	return s.isFromCounters(v.Args[0], depth+1) && s.isFromCounters(v.Args[1], depth+1)
}

func (s *scanner) scanBlock(b *ir.Block) {
	for _, v := range b.Values {
		switch v.Op {
		case ir.OpLoad:
			s.nodes[v] = s.load(v)
		case ir.OpStore:
			s.store(v)
		case ir.OpCheck:
			s.stayWhile(b, s.relationOf(v.Args[0], true), true)
		case ir.OpCheckBounds:
			s.checkBounds(v)
		case ir.OpCheckNull:
			s.limits.requireNonNull(s.addressOf(v).scalar)
		case ir.OpAddChecked, ir.OpSubChecked, ir.OpMulChecked:
			s.nodes[v] = s.checkOverflow(v)
		case ir.OpJump:
			s.paths.forks[b] = fork{{to: b.Succs[0]}}
		case ir.OpIf:
			s.scanBranch(b)
		case ir.OpSwitch:
			s.scanSwitch(b)
		}
	}
}

func (s *scanner) checkBounds(v *ir.Value) {
	index := s.nodeOf(v.Args[0])
	length := s.nodeOf(v.Args[1])
	if !index.isAffine() || !length.isAffine() {
		refuse("an index does not move by a constant in each turn")
	}
	s.stayWhile(v.Block, relation{ir.LtU, v.Args[0].Type, index, length}, true)
	s.isIndex[index] = true
}

// checkOverflow does an operation on ints again in words, and stays while the result is an int.
func (s *scanner) checkOverflow(v *ir.Value) *node {
	if v.Type != ir.I32 {
		refuse("it checks longs for overflow")
	}
	op := v.Op - ir.OpAddChecked + ir.OpAdd
	x := s.nodeOf(v.Args[0])
	y := s.nodeOf(v.Args[1])
	extension := s.f.NewValue(ir.OpExtend, ir.I64, v.Args[0])
	extension.Mem = ir.I32
	if v.Flags.Has(ir.Unsigned) {
		extension.Mem = ir.U32
	}
	exact := s.apply(s.f.NewValue(op, ir.I64, extension, extension), s.apply(extension, x), s.apply(extension, y))
	if v.Flags.Has(ir.Unsigned) {
		s.stayWhile(v.Block, relation{ir.LeU, ir.I64, exact, s.g.constant(math.MaxUint32)}, true)
	} else {
		s.stayWhile(v.Block, relation{ir.Le, ir.I64, exact, s.g.constant(math.MaxInt32)}, true)
		s.stayWhile(v.Block, relation{ir.Ge, ir.I64, exact, s.g.constant(math.MinInt32)}, true)
	}
	return s.apply(s.f.NewValue(op, ir.I32, v.Args...), x, y)
}
