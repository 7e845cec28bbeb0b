package vectorize

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A body is what each turn of a loop does.
type body struct {
	g *graph
	// before is where the values of the first turn go, and the tests on them.
	before *builder
	limits limits
	memory memory
	// exit is the mask of the turns that may not go round, though the limits allow them.
	exit *node
	// ending is nil if only the scalar loop may leave. directUses are those after it that take a value from the loop by no phi.
	ending     *ending
	directUses []use
	// isFirstTurnOdd is as in [Plan].
	isFirstTurnOdd bool
	// phis has the node for each of the header's.
	phis       []*node
	variables  []*variable
	reductions []*reduction
	choices    []*choice
	// recurrences are not among the variables.
	recurrences []*variable
}

// laneSize returns the size of the narrowest lanes, of which one vector has a lane for each turn of a step.
func (b *body) laneSize() int {
	size := 4
	for _, st := range b.memory.streams {
		if st.step != 0 {
			size = min(size, st.mem.Size())
		}
	}
	return size
}

func (b *body) lanes() int { return vectorSize / b.laneSize() }

// A variable is a phi of the header or a place in memory, that is neither steady nor linear.
type variable struct {
	// node is its value when a turn begins, next that when it ends, and first that before the loop.
	node, next *node
	first      *ir.Value
	// original is another variable that it always equals, or nil.
	original *variable
}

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

// survey refuses most loops before anything is made for them. A rare block that vectors cannot run is left to the scalar loop.
func (s *scanner) survey() {
	header := s.loop.Header
	if len(header.Preds) != 2 {
		refuse("it has more than one way round")
	}
	s.latch = header.Preds[1-header.PredIndex(s.loop.Preheader)]
	values := 0
	for _, b := range s.loop.Blocks {
		values += len(b.Values)
	}
	if len(s.loop.Blocks) > mostBlocks || values > mostValues {
		refuse("it is too large")
	}
	s.isAvoided = map[*ir.Block]bool{}
	for _, b := range slices.Backward(s.loop.Blocks) {
		why := obstacleIn(b)
		if why != "" && (!b.Rare || b.Dominates(s.latch)) {
			panic(why)
		}
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return s.stays(succ) && succ != header && succ.Order <= b.Order }) {
			refuse("it has another loop inside")
		}
		s.isAvoided[b] = why != "" || !slices.ContainsFunc(b.Succs, s.stays)
		if !s.isAvoided[b] && !b.Dominates(s.latch) && slices.ContainsFunc(b.Values, needsItsConditions) {
			s.fixesBranches = true
		}
	}
	if s.isAvoided[header] {
		refuse("each way through it does something that vectors cannot")
	}
}

// stays reports whether the vector loop goes on to a block.
func (s *scanner) stays(b *ir.Block) bool { return s.loop.Contains(b) && !s.isAvoided[b] }

func needsItsConditions(v *ir.Value) bool {
	return !v.IsSpeculable() && v.Op != ir.OpPhi && !v.Op.IsTerminator()
}

// obstacleIn returns what a block does that vectors cannot, or "".
func obstacleIn(b *ir.Block) Refusal {
	for _, v := range b.Values {
		switch op := v.Op; {
		case op == ir.OpCall, op == ir.OpCallIndirect, op == ir.OpHelper:
			return "it makes a call"
		case op == ir.OpAlloc, op == ir.OpAllocArray:
			return "it allocates"
		case v.Flags.Has(ir.Volatile):
			return "it makes a volatile access"
		case op == ir.OpCheckStore, op == ir.OpStore && (v.Flags.Has(ir.Barrier) || isReference(v.Mem)):
			return "it stores a reference"
		case v.Type.IsVector(), v.Mem.Widened().IsVector(), op.IsOnLanes():
			return "it uses vectors already"
		case op == ir.OpInitType:
			return "it may run a type's initializer"
		case op == ir.OpCopy, op == ir.OpZero, op == ir.OpMove, op == ir.OpFill:
			return "it copies or clears a block of memory"
		case len(b.Cases) > mostCases:
			return "it has a large switch"
		case !v.IsSpeculable() && !slices.Contains(knownEffects, op):
			return Refusal("vectors have no " + op.String())
		}
	}
	return ""
}

// knownEffects lists the operations that the scanner takes, besides those that only compute.
var knownEffects = []ir.Op{
	ir.OpPhi, ir.OpDiv, ir.OpRem, ir.OpAddChecked, ir.OpSubChecked, ir.OpMulChecked, ir.OpLoad, ir.OpStore, ir.OpKeepAlive,
	ir.OpCheck, ir.OpCheckNull, ir.OpCheckBounds, ir.OpIsInstance, ir.OpPoll, ir.OpJump, ir.OpIf, ir.OpSwitch,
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

const changingReference Refusal = "a reference changes from turn to turn"

func (b *body) newVariable(t ir.Type, first *ir.Value) *variable {
	const mostVariables = 8
	if isReference(t) {
		panic(changingReference)
	}
	if len(b.variables) == mostVariables {
		refuse("too many variables change from turn to turn")
	}
	v := &variable{node: b.g.intern(form{kind: carried, t: t, variable: 1 << len(b.variables)}, intervalOf(t)), first: first}
	b.variables = append(b.variables, v)
	return v
}

func (b *body) variableOf(n *node) *variable {
	return b.variables[slices.IndexFunc(b.variables, func(v *variable) bool { return v.node == n })]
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

// A relation is left cond right, on operands of type t.
type relation struct {
	cond        ir.Cond
	t           ir.Type
	left, right *node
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
