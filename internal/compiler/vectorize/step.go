package vectorize

import (
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A step writes the vectors of the nodes for some turns. One vector holds them all in the narrowest lanes, and wider lanes take
// several, its parts. C# computes with bytes and shorts as ints, so a node is asked for in lanes of some size, and gives only so many
// low bytes of its value. It is computed in the narrowest lanes that give those.
type step struct {
	g *graph
	// b is where its values go, and before where those go that do not vary.
	b, before *builder
	laneSize  int
	// isDownward says that the first lane has the last turn, as suits a loop that goes down through memory.
	isDownward bool
	// turn plus offset is the number of its first turn.
	turn    *ir.Value
	offset  int
	vectors map[piece]*ir.Value
	// earlier is the step before it in an unrolled loop. If there is none, carries has what the recurrences begin with.
	earlier *step
	carries map[*variable]*ir.Value
}

// A piece is one part of a node, in lanes of some size.
type piece struct {
	n          *node
	size, part int
}

func (s *step) lanes() int { return vectorSize / s.laneSize }

// turnOf returns which of the step's turns a lane has.
func (s *step) turnOf(size, part, index int) int {
	lane := part*vectorSize/size + index
	if s.isDownward {
		return s.lanes() - 1 - lane
	}
	return lane
}

func (s *step) builderFor(n *node) *builder {
	if n.varies {
		return s.b
	}
	return s.before
}

func (s *step) parts(n *node, size int) []*ir.Value {
	all := make([]*ir.Value, size/s.laneSize)
	for part := range all {
		all[part] = s.vector(n, size, part)
	}
	return all
}

// maskSize returns the size of the lanes that a mask is cheapest in.
func (s *step) maskSize(n *node) int { return max(n.naturalSize, s.laneSize) }

func (s *step) vector(n *node, size, part int) *ir.Value {
	key := piece{n, size, part}
	if s.vectors[key] != nil {
		return s.vectors[key]
	}
	switch working := s.workingSize(n, size); {
	case working < size:
		s.vectors[key] = s.widen(n, working, size, part)
	case working > size:
		s.vectors[key] = s.narrow(n, working, size, part)
	default:
		s.vectors[key] = s.compute(n, size, part)
	}
	return s.vectors[key]
}

// workingSize returns the size of the lanes in which to compute a node, for lanes of another. If it is less, it holds the whole value.
func (s *step) workingSize(n *node, size int) int {
	switch {
	case n.kind == steady, n.kind == power:
		return size
	case n.kind == loaded, n.kind == carried, n.kind == previous, n.t.IsFloat():
		return n.leastSize()
	case n.isOp(ir.OpVecShr) && n.args[1].isConst():
		return max(s.laneSize, n.shiftSize(size), min(size, n.naturalSize, n.t.Size()))
	}
	size = min(size, max(s.laneSize, n.size(), n.naturalSize), n.t.Size())
	if n.isOp(ir.OpVecCompare) && n.args[0].t.IsFloat() {
		return n.leastSize()
	}
	return max(size, n.leastSize())
}

// partOf returns a vector that starts with some of the bytes of another.
func (b *builder) partOf(v *ir.Value, offset, length int) *ir.Value {
	mem := ir.V128
	if length < mem.Size() {
		mem = ir.V64
	}
	return b.add(b.f.NewLane(v, mem, offset))
}

func (s *step) widen(n *node, from, size, part int) *ir.Value {
	b := s.builderFor(n)
	from = max(from, size/4)
	ratio := size / from
	length := vectorSize / ratio
	var source *ir.Value
	if n.kind == loaded && n.mem.Size() == from && !s.isFlipped(n.stream) && n.stream.isDense() {
		source = s.loadBytes(n.stream, part*length, length)
	} else {
		source = b.partOf(s.vector(n, from, part/ratio), part%ratio*length, length)
	}
	v := b.f.NewOnLanes(ir.OpVecWiden, vectorType, ir.IntegerLane(from), signFlag(n.lo >= 0), source)
	v.Int = int64(size)
	return b.add(v)
}

func (s *step) narrow(n *node, from, size, part int) *ir.Value {
	if from == size {
		// These lanes may be right in their low bytes only.
		if s.workingSize(n, size) == size {
			return s.vector(n, size, part)
		}
		return s.compute(n, size, part)
	}
	first := s.narrow(n, from, 2*size, 2*part)
	second := s.narrow(n, from, 2*size, 2*part+1)
	if size < 4 && n.fits(size) {
		return s.builderFor(n).onLanes(ir.OpVecPack, ir.IntegerLane(size), n.lo >= 0, first, second)
	}
	return s.builderFor(n).onLanes(ir.OpVecNarrow, ir.IntegerLane(size), false, first, second)
}

func (s *step) compute(n *node, size, part int) *ir.Value {
	lane := laneType(n.t, size)
	f := s.b.f
	switch n.kind {
	case steady:
		return s.before.splat(lane, n.scalar)
	case linear:
		now := s.b.splat(lane, s.b.advanced(n.scalar, n.step, s.turn))
		ahead := f.LaneConst(vectorType, size, func(index int) int64 { return n.step * int64(s.offset+s.turnOf(size, part, index)) })
		return s.b.onLanes(ir.OpVecAdd, lane, false, now, ahead)
	case power:
		return f.LaneConst(vectorType, size, func(index int) int64 { return toThePower(n.step, s.lanes()-1-s.turnOf(size, part, index)) })
	case previous:
		return s.shifted(n.recurrence, part)
	case loaded:
		return s.load(n.stream, part)
	}
	return s.operate(n, size, part)
}

func (s *step) operate(n *node, size, part int) *ir.Value {
	b := s.builderFor(n)
	lane := laneType(n.t, size)
	x, y := n.args[0], n.args[1]
	switch n.op {
	case ir.OpBitcast:
		return s.vector(x, size, part)
	case ir.OpByteSwap:
		indices := b.f.LaneConst(vectorType, 1, func(index int) int64 { return int64(index ^ (size - 1)) })
		return b.onLanes(ir.OpVecShuffle, ir.I8, false, s.vector(x, size, part), indices)
	case ir.OpExtend:
		return b.extendLanes(s.vector(x, size, part), lane, n.mem)
	case ir.OpFloatToFloat, ir.OpVecIntToFloat, ir.OpVecFloatToInt:
		return s.convert(n, part)
	case ir.OpVecShl, ir.OpVecShr:
		return s.shift(n, size, part)
	}
	v := b.f.NewOnLanes(n.op, vectorType, lane, signFlag(n.isUnsigned))
	for _, arg := range n.args {
		if arg != nil {
			v.Args = append(v.Args, s.vector(arg, size, part))
		}
	}
	isOrdering := n.op == ir.OpVecCompare || n.op == ir.OpVecMin || n.op == ir.OpVecMax
	isUnsigned := isOrdering && !x.t.IsFloat() && !x.union(y.interval).fitsSigned(size)
	if n.op != ir.OpVecCompare {
		v.Flags |= signFlag(isUnsigned)
		return b.add(v)
	}
	v.Mem = laneType(x.t, size)
	v.Cond = n.cond
	if isUnsigned && n.cond == ir.Gt {
		v.Cond = ir.GtU
	}
	return b.add(v)
}

// extendLanes takes the low part of each lane, as a location of some type would.
func (b *builder) extendLanes(v *ir.Value, lane, part ir.Type) *ir.Value {
	if part.Size() >= lane.Size() {
		return v
	}
	if r := intervalOf(part); r.lo == 0 {
		return b.onLanes(ir.OpVecAnd, lane, false, v, b.splat(lane, b.word(r.hi)))
	}
	count := b.f.Const(ir.I32, int64(8*(lane.Size()-part.Size())))
	return b.onLanes(ir.OpVecShr, lane, false, b.onLanes(ir.OpVecShl, lane, false, v, count), count)
}

func (s *step) shift(n *node, size, part int) *ir.Value {
	b := s.builderFor(n)
	lane := ir.IntegerLane(size)
	x, count := n.args[0], n.args[1]
	v := s.vector(x, size, part)
	shiftsInZeros := n.op == ir.OpVecShr && (n.isUnsigned || x.lo >= 0 || !x.fitsSigned(size))
	switch width := int64(8 * size); {
	case count.kind != steady:
		return b.onLanes(n.op, lane, shiftsInZeros, v, s.vector(count, size, part))
	case !count.isConst():
		return b.onLanes(n.op, lane, shiftsInZeros, v, s.before.resized(count.scalar, ir.I32))
	case count.lo >= width && (n.op == ir.OpVecShl || shiftsInZeros):
		return b.f.Const(vectorType, 0)
	default:
		return b.onLanes(n.op, lane, shiftsInZeros, v, b.f.Const(ir.I32, min(count.lo, width-1)))
	}
}

// convert is between floats of two sizes, or between floats and ints.
func (s *step) convert(n *node, part int) *ir.Value {
	b := s.builderFor(n)
	x := n.args[0]
	on := func(op ir.Op, t, lane ir.Type, args ...*ir.Value) *ir.Value {
		return b.f.NewOnLanes(op, t, lane, 0, args...)
	}
	switch {
	case n.t == ir.F64:
		half := b.partOf(s.vector(x, 4, part/2), part%2*vectorSize/2, vectorSize/2)
		if n.op == ir.OpVecIntToFloat {
			return b.add(on(n.op, vectorType, ir.F64, half))
		}
		v := on(ir.OpVecWiden, vectorType, ir.F32, half)
		v.Int = 8
		return b.add(v)
	case x.t != ir.F64:
		return b.add(on(n.op, vectorType, ir.F32, s.vector(x, 4, part)))
	}
	first := s.vector(x, 8, 2*part)
	second := s.vector(x, 8, 2*part+1)
	if n.t == ir.F32 {
		return b.add(on(ir.OpVecNarrow, vectorType, ir.F32, first, second))
	}
	lower := b.op(ir.OpBitcast, vectorType, b.add(on(n.op, ir.V128, ir.F64, first)))
	return b.add(b.f.NewWithLane(lower, ir.V128, vectorSize/2, b.add(on(n.op, ir.V128, ir.F64, second))))
}
