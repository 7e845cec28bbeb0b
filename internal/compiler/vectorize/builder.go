package vectorize

import (
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A builder adds values to a chain of blocks, each of which dominates the next. It makes no value twice.
type builder struct {
	plan  *Plan
	f     *ir.Func
	block *ir.Block
	made  map[valueKey]*ir.Value
	// count is how many values it has added.
	count int
}

type valueKey struct {
	op       ir.Op
	t, mem   ir.Type
	cond     ir.Cond
	unsigned bool
	integer  int64
	sym      ir.Symbol
	args     [3]*ir.Value
}

func newBuilder(plan *Plan, block *ir.Block) *builder {
	return &builder{plan: plan, f: plan.f, block: block, made: map[valueKey]*ir.Value{}}
}

func keyOf(v *ir.Value) valueKey {
	key := valueKey{op: v.Op, t: v.Type, mem: v.Mem, cond: v.Cond, unsigned: v.Flags.Has(ir.Unsigned), integer: v.Int, sym: v.Sym}
	copy(key.args[:], v.Args)
	return key
}

// unique returns the one value that stands for all floating values like v.
func (b *builder) unique(v *ir.Value) *ir.Value {
	if !v.Op.IsFloating() || v.Op == ir.OpLocalAddr {
		return v
	}
	key := keyOf(v)
	if b.made[key] == nil {
		b.made[key] = v
	}
	return b.made[key]
}

// add folds a value, finds an equal one, or appends it.
func (b *builder) add(v *ir.Value) *ir.Value {
	if folded := b.f.Fold(v); folded != nil {
		return b.unique(folded)
	}
	for i, arg := range v.Args {
		v.Args[i] = b.unique(arg)
	}
	key := keyOf(v)
	if b.made[key] == nil {
		b.made[key] = b.append(v)
	}
	return b.made[key]
}

// append adds a value even if there is an equal one.
func (b *builder) append(v *ir.Value) *ir.Value {
	v.Pos = b.plan.Loop.Pos
	b.count++
	return b.block.Append(v)
}

func (b *builder) word(n int64) *ir.Value { return b.f.Const(ir.I64, n) }

func (b *builder) op(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return b.add(b.f.NewValue(op, t, args...))
}

// plus adds a constant to an integer or an address.
func (b *builder) plus(v *ir.Value, n int64) *ir.Value {
	if v.Type == ir.I32 {
		return b.op(ir.OpAdd, ir.I32, v, b.f.Const(ir.I32, n))
	}
	return b.op(ir.OpAdd, derived(v.Type), v, b.word(n))
}

// derived returns the type of what an integer or an address gives when something is added to it.
func derived(t ir.Type) ir.Type {
	if t == ir.Ref {
		return ir.Byref
	}
	return t
}

// advanced returns a linear value after some turns, which are a word.
func (b *builder) advanced(first *ir.Value, step int64, turns *ir.Value) *ir.Value {
	if step < 0 {
		turns = b.op(ir.OpNeg, ir.I64, turns)
	}
	distance := b.op(ir.OpMul, ir.I64, turns, b.word(max(step, -step)))
	return b.op(ir.OpAdd, derived(first.Type), first, b.resized(distance, first.Type))
}

// firstOf returns a steady or linear node's value in the first turn.
func (b *builder) firstOf(n *node, t ir.Type) *ir.Value {
	if n.isConst() {
		return b.f.Const(t, n.lo)
	}
	return b.resized(n.scalar, t)
}

// resized cuts or sign-extends an integer, so that it may stand for one of some type.
func (b *builder) resized(v *ir.Value, t ir.Type) *ir.Value {
	switch {
	case v.Type.Matches(t):
		return v
	case t == ir.I32:
		return b.op(ir.OpTruncate, ir.I32, v)
	}
	return b.extend(ir.I64, ir.I32, v)
}

func (b *builder) extend(t, part ir.Type, from *ir.Value) *ir.Value {
	v := b.f.NewValue(ir.OpExtend, t, from)
	v.Mem = part
	return b.add(v)
}

func (b *builder) compare(cond ir.Cond, x, y *ir.Value) *ir.Value {
	v := b.f.NewValue(ir.OpCompare, ir.I32, x, y)
	v.Cond = cond
	return b.add(v)
}

// prefer returns x if it stands in a relation to y, and otherwise y.
func (b *builder) prefer(cond ir.Cond, x, y *ir.Value) *ir.Value {
	return b.op(ir.OpSelect, x.Type, b.compare(cond, x, y), x, y)
}

func (b *builder) load(mem ir.Type, address *ir.Value, offset int64) *ir.Value {
	v := b.f.NewValue(ir.OpLoad, mem.Widened(), address)
	v.Mem, v.Int = mem, offset
	return b.append(v)
}

func (b *builder) store(mem ir.Type, address *ir.Value, offset int64, value *ir.Value) {
	v := b.f.NewValue(ir.OpStore, ir.Void, address, value)
	v.Mem, v.Int = mem, offset
	b.append(v)
}

func (b *builder) onLanes(op ir.Op, lane ir.Type, isUnsigned bool, args ...*ir.Value) *ir.Value {
	return b.add(b.f.NewOnLanes(op, args[0].Type, lane, signFlag(isUnsigned), args...))
}

func signFlag(isUnsigned bool) ir.Flags {
	if isUnsigned {
		return ir.Unsigned
	}
	return 0
}

func (b *builder) splat(lane ir.Type, scalar *ir.Value) *ir.Value {
	if lane == ir.I64 {
		scalar = b.resized(scalar, ir.I64)
	}
	return b.add(b.f.NewOnLanes(ir.OpSplat, vectorType, lane, 0, scalar))
}

// signs returns a bit for each lane of some vectors, those of the first lowest.
func (b *builder) signs(lane ir.Type, parts []*ir.Value) *ir.Value {
	all := b.f.Const(ir.I32, 0)
	for i, part := range parts {
		bits := b.add(b.f.NewOnLanes(ir.OpVecSigns, ir.I32, lane, 0, part))
		all = b.op(ir.OpOr, ir.I32, all, b.op(ir.OpShl, ir.I32, bits, b.f.Const(ir.I32, int64(i*vectorSize/lane.Size()))))
	}
	return all
}

// combine applies an operation to some vectors in pairs, so that few results wait for each other.
func (b *builder) combine(op ir.Op, lane ir.Type, isUnsigned bool, parts []*ir.Value) *ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	first := b.combine(op, lane, isUnsigned, parts[:len(parts)/2])
	return b.onLanes(op, lane, isUnsigned, first, b.combine(op, lane, isUnsigned, parts[len(parts)/2:]))
}

// across applies an operation to all lanes of some vectors, and returns the result as a location of type mem loads.
func (b *builder) across(op ir.Op, mem ir.Type, isUnsigned bool, parts ...*ir.Value) *ir.Value {
	lane := laneType(mem, mem.Size())
	v := b.combine(op, lane, isUnsigned, parts)
	lower := b.add(b.f.NewLane(v, ir.V128, 0))
	v = b.onLanes(op, lane, isUnsigned, lower, b.add(b.f.NewLane(v, ir.V128, 16)))
	v = b.onLanes(op, lane, isUnsigned, v, b.add(b.f.NewLane(v, ir.V64, 8)))
	for distance := 4; distance >= lane.Size(); distance /= 2 {
		v = b.onLanes(op, lane, isUnsigned, v, b.onLanes(ir.OpVecShr, ir.I64, true, v, b.f.Const(ir.I32, int64(8*distance))))
	}
	return b.add(b.f.NewLane(v, mem, 0))
}

// laneType returns the lanes of some size that hold a value of some type.
func laneType(t ir.Type, size int) ir.Type {
	if t.IsFloat() {
		return t
	}
	return ir.IntegerLane(size)
}

// A join is a block with its phis.
type join struct {
	block *ir.Block
	phis  []*ir.Value
}

// newJoin returns a block that has a phi of the type of each of some values.
func (p *Plan) newJoin(like ...*ir.Value) join {
	j := join{block: p.newBlock()}
	for _, v := range like {
		j.phis = append(j.phis, j.block.Append(p.f.NewValue(ir.OpPhi, v.Type)))
	}
	return j
}

// An edge leads to a join, with an operand for each phi.
type edge struct {
	to     join
	values []*ir.Value
}

func (j join) with(values ...*ir.Value) edge { return edge{j, values} }

func (b *builder) link(e edge) {
	b.block.AddEdge(e.to.block)
	for i, phi := range e.to.phis {
		phi.Args = append(phi.Args, e.values[i])
	}
}

func (b *builder) jump(e edge) {
	b.append(b.f.NewValue(ir.OpJump, ir.Void))
	b.link(e)
}

func (b *builder) branch(condition *ir.Value, chance float64, yes, no edge) {
	b.append(b.f.NewValue(ir.OpIf, ir.Void, condition)).SetChance(chance)
	b.link(yes)
	b.link(no)
}

// goOnIf takes an edge unless a condition holds, and goes on in a new block.
func (b *builder) goOnIf(condition *ir.Value, chance float64, otherwise edge) {
	next := b.plan.newJoin()
	b.branch(condition, chance, next.with(), otherwise)
	b.block = next.block
}
