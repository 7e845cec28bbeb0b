package vectorize

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A reduction is a variable that each turn combines with a term, by an operation on integers whose order does not matter. The vector
// loop gathers the terms in one vector, and combines its lanes at the end. A sum may first multiply the variable by a constant, as
// hashes do: each term is then weighed by what the later turns of its step would have multiplied it by.
type reduction struct {
	variable *variable
	// t and first are the variable's, or those of the integer that stands for a float.
	t          ir.Type
	first      *ir.Value
	op         ir.Op
	isUnsigned bool
	term       *node
	factor     int64
	// part is the narrower type that the variable is cut to after each turn, or Void.
	part ir.Type
}

// classifyVariables refuses the loop unless no turn needs what an earlier one left in a variable.
func (b *body) classifyVariables() {
	var others []*variable
	for _, v := range b.variables {
		if v.original != nil {
			continue
		}
		if r := b.reductionOf(v); r != nil {
			b.reductions = append(b.reductions, r)
		} else {
			others = append(others, v)
		}
	}
	b.findChoices(others)
	for i, v := range b.recurrences {
		if v.next.needs != 0 || v.next.recurrences > i {
			panic(dependentTurns)
		}
	}
	for _, r := range b.reductions {
		if r.part != ir.Void {
			b.limits.require(ir.Eq, b.before.extend(r.t, r.part, r.first), r.first)
		}
	}
	if b.exit.needs != 0 {
		refuse("whether it goes on depends on what earlier turns computed")
	}
	written := b.memory.written()
	if slices.ContainsFunc(written, func(st *stream) bool { return st.value.needs|st.mask.needs != 0 }) {
		refuse("what it stores depends on what earlier turns computed")
	}
	if len(written) == 0 && len(b.variables)+len(b.recurrences) == 0 && b.exit.is(0) {
		refuse("it only counts")
	}
}

// reductionOf returns nil if a variable is none.
func (b *body) reductionOf(v *variable) *reduction {
	switch {
	case v.next.needs != v.node.variable:
		return nil
	case v.node.t.IsFloat():
		return b.floatExtreme(v)
	}
	sp := splitter{g: b.g, r: &reduction{variable: v, t: v.node.t, first: v.first}, fuel: 100}
	whole := sp.split(v.next, false)
	r := sp.r
	if sp.hasFailed || r.op == ir.OpInvalid {
		return nil
	}
	r.term = sp.orIdentity(whole.term)
	r.factor = whole.factor
	switch {
	case r.op == ir.OpVecMin || r.op == ir.OpVecMax:
		if !r.term.within(intervalOf(v.node.t)) || !r.term.within(intervalOf(cmp.Or(r.part, v.node.t))) {
			return nil
		}
	case r.part != ir.Void && sp.isEverWhole:
		return nil
	}
	return r
}

// A splitter takes a variable's next value apart.
type splitter struct {
	g    *graph
	r    *reduction
	fuel int
	// isEverWhole says that the result of some operation is not cut.
	isEverWhole, hasFailed bool
}

// A split value is the variable times a factor, combined with a term if that is not nil.
type split struct {
	factor int64
	term   *node
}

func (sp *splitter) fail() split {
	sp.hasFailed = true
	return split{}
}

func (sp *splitter) split(n *node, isCut bool) split {
	sp.fuel--
	switch {
	case n == sp.r.variable.node:
		return split{factor: 1}
	case n.needs == 0:
		return split{term: n}
	case sp.fuel < 0 || n.t.IsFloat():
		return sp.fail()
	case n.op == ir.OpExtend && (sp.r.part == ir.Void || sp.r.part == n.mem):
		sp.r.part = n.mem
		return sp.split(n.args[0], true)
	case n.op == ir.OpVecSelect && n.args[0].needs == 0:
		yes := sp.split(n.args[1], isCut)
		no := sp.split(n.args[2], isCut)
		if yes.factor != no.factor || sp.r.op == ir.OpInvalid {
			return sp.fail()
		}
		return split{yes.factor, sp.g.choose(n.args[0], sp.orIdentity(yes.term), sp.orIdentity(no.term))}
	case n.args[1] == nil || n.args[2] != nil:
		return sp.fail()
	}
	sp.isEverWhole = sp.isEverWhole || !isCut
	return sp.splitBinary(n, sp.split(n.args[0], isCut), sp.split(n.args[1], isCut))
}

func (sp *splitter) splitBinary(n *node, a, b split) split {
	g, t := sp.g, sp.r.t
	op, right := n.op, n.args[1]
	isScaling := right.isConst() && (op == ir.OpVecShl || op == ir.OpVecMul)
	switch {
	case op == ir.OpVecSub, isScaling:
		op = ir.OpVecAdd
	case op == ir.OpVecAndNot && right.needs == 0:
		op = ir.OpVecAnd
		b.term = g.not(right)
	}
	if sp.hasFailed || sp.r.op != ir.OpInvalid && (sp.r.op != op || sp.r.isUnsigned != n.isUnsigned) {
		return sp.fail()
	}
	sp.r.op, sp.r.isUnsigned = op, n.isUnsigned
	x := sp.orIdentity(a.term)
	y := sp.orIdentity(b.term)
	switch {
	case isScaling && n.op == ir.OpVecShl:
		return split{a.factor << right.lo, g.shiftLeft(t, x, right)}
	case isScaling:
		return split{a.factor * right.lo, g.multiply(t, x, right)}
	case n.op == ir.OpVecSub:
		return split{a.factor - b.factor, g.subtract(t, x, y)}
	case op == ir.OpVecAdd:
		return split{a.factor + b.factor, g.add(t, x, y)}
	case a.factor+b.factor != 1:
		return sp.fail()
	case !slices.Contains([]ir.Op{ir.OpVecMul, ir.OpVecAnd, ir.OpVecOr, ir.OpVecXor, ir.OpVecMin, ir.OpVecMax}, op):
		return sp.fail()
	case a.term == nil || b.term == nil:
		return split{1, cmp.Or(a.term, b.term)}
	}
	return split{1, sp.combine(x, y)}
}

func (sp *splitter) combine(x, y *node) *node {
	switch sp.r.op {
	case ir.OpVecMul:
		return sp.g.multiply(sp.r.t, x, y)
	case ir.OpVecAnd:
		return sp.g.and(x, y)
	case ir.OpVecOr:
		return sp.g.or(x, y)
	case ir.OpVecXor:
		return sp.g.xor(x, y)
	}
	return sp.g.extreme(sp.r.op, sp.r.isUnsigned, x, y)
}

func (sp *splitter) orIdentity(term *node) *node {
	if term != nil {
		return term
	}
	return sp.g.constant(identity(sp.r.op, sp.r.t, sp.r.isUnsigned))
}

// identity returns the integer of some type that an operation leaves its other operand alone for.
func identity(op ir.Op, t ir.Type, isUnsigned bool) int64 {
	switch {
	case op == ir.OpVecMul:
		return 1
	case op == ir.OpVecAnd, op == ir.OpVecMin && isUnsigned:
		return -1
	case op == ir.OpVecMin:
		return intervalOf(t).hi
	case op == ir.OpVecMax && !isUnsigned:
		return intervalOf(t).lo
	}
	return 0
}

// isIdempotent reports whether running a turn twice does no harm.
func (r *reduction) isIdempotent() bool {
	return r.op == ir.OpVecAnd || r.op == ir.OpVecOr || r.op == ir.OpVecMin || r.op == ir.OpVecMax
}

// An accumulator is how a reduction's terms are gathered.
type accumulator struct {
	*reduction
	// termSize is that of the lanes in which the terms are computed. If lane is wider, they are added in groups.
	termSize       int
	lane           ir.Type
	isLaneUnsigned bool
}

func newAccumulator(r *reduction, laneSize int) accumulator {
	whole := r.t.Size()
	size := min(max(laneSize, r.term.size(), r.term.naturalSize), whole)
	isSum := r.op == ir.OpVecAdd && r.factor == 1
	switch {
	case isSum && size == 1 && r.term.lo >= 0:
		return accumulator{reduction: r, termSize: 1, lane: ir.I64}
	case isSum && size <= 2 && whole == 4:
		return accumulator{reduction: r, termSize: 2, lane: ir.I32}
	case r.op == ir.OpVecAdd, r.op == ir.OpVecMul:
		size = whole
	}
	isUnsigned := (r.op == ir.OpVecMin || r.op == ir.OpVecMax) && (r.isUnsigned || !r.term.fitsSigned(size))
	return accumulator{r, size, ir.IntegerLane(size), isUnsigned}
}

// start returns the vector before any step.
func (a accumulator) start(b *builder) *ir.Value {
	empty := b.splat(a.lane, b.word(identity(a.op, a.lane, a.isLaneUnsigned)))
	if a.factor == 1 {
		return empty
	}
	return b.add(b.f.NewWithLane(empty, a.lane, 0, a.first))
}

// terms returns vectors that hold those of a step.
func (a accumulator) terms(s *step) []*ir.Value {
	term := a.term
	if a.factor != 1 {
		term = s.g.multiply(a.t, term, s.g.intern(form{kind: power, t: a.t, step: a.factor}, intervalOf(a.t)))
	}
	parts := s.parts(term, a.termSize)
	if a.termSize == a.lane.Size() {
		return parts
	}
	for i, part := range parts {
		parts[i] = s.b.onLanes(ir.OpVecSumGroups, ir.IntegerLane(a.termSize), a.termSize == 1 || !term.fitsSigned(2), part)
	}
	return parts
}

// gather returns the vector after some turns, whose terms are given.
func (a accumulator) gather(b *builder, vector *ir.Value, terms []*ir.Value, turns int) *ir.Value {
	if a.factor != 1 {
		vector = b.onLanes(ir.OpVecMul, a.lane, false, vector, b.splat(a.lane, b.word(toThePower(a.factor, turns))))
	}
	return b.onLanes(a.op, a.lane, a.isLaneUnsigned, vector, b.combine(a.op, a.lane, a.isLaneUnsigned, terms))
}

func toThePower(base int64, exponent int) int64 {
	result := int64(1)
	for range exponent {
		result *= base
	}
	return result
}

// finish returns the variable after at least one step.
func (a accumulator) finish(b *builder, vector *ir.Value) *ir.Value {
	t := a.t
	all := b.across(a.op, a.lane, a.isLaneUnsigned, vector)
	if size := a.lane.Size(); size < t.Size() && a.term.lo >= 0 {
		all = b.extend(t, [...]ir.Type{1: ir.U8, 2: ir.U16, 4: ir.U32}[size], all)
	}
	all = b.resized(all, t)
	switch {
	case a.op == ir.OpVecMin || a.op == ir.OpVecMax:
		all = b.prefer(orderOf(a.op, a.isUnsigned), a.first, all)
	case a.factor == 1:
		all = b.op(scalarOperations[a.op], t, all, a.first)
	}
	if a.part != ir.Void && a.part.Size() < t.Size() {
		all = b.extend(t, a.part, all)
	}
	if real := a.variable.node.t; real.IsFloat() {
		return b.op(ir.OpBitcast, real, b.ordinal(all))
	}
	return all
}

var scalarOperations = [ir.OpCount]ir.Op{
	ir.OpVecAdd: ir.OpAdd, ir.OpVecMul: ir.OpMul, ir.OpVecAnd: ir.OpAnd, ir.OpVecOr: ir.OpOr, ir.OpVecXor: ir.OpXor,
}

// orderOf returns the relation in which the operand that OpVecMin or OpVecMax gives stands to the other.
func orderOf(op ir.Op, isUnsigned bool) ir.Cond {
	cond := ir.Gt
	if isUnsigned {
		cond = ir.GtU
	}
	if op == ir.OpVecMin {
		return cond.Swapped()
	}
	return cond
}
