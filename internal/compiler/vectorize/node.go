package vectorize

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A kind says how a node's value differs from turn to turn.
type kind uint8

const (
	steady   kind = iota // it is scalar in each turn
	linear               // it is scalar in the first turn, and step more in each
	loaded               // it is a stream's element, as mem loads
	carried              // it is what the turn before left in a variable
	previous             // it is what the turn before left in a recurrence
	power                // it is step to the power of the number of turns that follow it in the vector
	computed             // it is op of args
)

// A form is what a node computes. Nodes with the same form are the same node.
type form struct {
	kind kind
	// t is the type in which integers wrap, or that of a float. An integer stands for its signed value, so a node of I32 is also
	// its own extension to I64.
	t      ir.Type
	scalar *ir.Value
	step   int64
	stream *stream
	// variable is the bit of a carried one.
	variable   variableSet
	recurrence *variable

	// op is an operation on lanes, or one of OpExtend, OpBitcast, OpByteSwap and OpFloatToFloat.
	op         ir.Op
	cond       ir.Cond
	mem        ir.Type
	isUnsigned bool
	args       [3]*node
}

// A variableSet has a bit for each carried variable.
type variableSet uint32

// A node describes a value in all turns. A condition is a mask: -1 where it holds, and 0 where not.
type node struct {
	form
	interval
	id int
	// varies says that it is not the same in all turns, and needs which variables it is computed from.
	varies bool
	needs  variableSet
	// recurrences says that it is computed from none but so many of the loop's first recurrences.
	recurrences int
	// naturalSize is the least size of lanes in which it can be had without narrowing any.
	naturalSize int
}

func (n *node) isConst() bool       { return n.kind == steady && n.scalar.Op == ir.OpConst && !n.t.IsFloat() }
func (n *node) is(value int64) bool { return n.isConst() && n.lo == value }
func (n *node) isMask() bool        { return !n.t.IsFloat() && n.within(interval{-1, 0}) }
func (n *node) isAffine() bool      { return n.kind <= linear }
func (n *node) isOp(op ir.Op) bool  { return n.kind == computed && n.op == op }

// An interval holds all values that an integer can have.
type interval struct{ lo, hi int64 }

// intervalOf returns the values of a type, or of a location.
func intervalOf(t ir.Type) interval {
	bits := 8 * t.Size()
	if t == ir.U8 || t == ir.U16 || t == ir.U32 {
		return interval{0, 1<<bits - 1}
	}
	return interval{math.MinInt64 >> (64 - bits), math.MaxInt64 >> (64 - bits)}
}

func (r interval) within(other interval) bool { return other.lo <= r.lo && r.hi <= other.hi }
func (r interval) union(other interval) interval {
	return interval{min(r.lo, other.lo), max(r.hi, other.hi)}
}
func (r interval) fitsSigned(size int) bool { return r.within(intervalOf(ir.IntegerLane(size))) }

// fits reports whether lanes of some size hold the values, as signed or as unsigned ones.
func (r interval) fits(size int) bool { return r.fitsSigned(size) || r.lo >= 0 && r.hi < 1<<(8*size) }

// size returns that of the narrowest lanes that hold the values.
func (r interval) size() int {
	size := 1
	for !r.fits(size) {
		size *= 2
	}
	return size
}

// A graph makes the nodes of one loop.
type graph struct {
	f      *ir.Func
	nodes  map[form]*node
	consts map[int64]*node
}

// intern returns the node of a form, whose values would lie in an interval if they did not wrap.
func (g *graph) intern(fo form, r interval) *node {
	if n := g.nodes[fo]; n != nil {
		return n
	}
	if fo.t.IsFloat() || !r.within(intervalOf(fo.t)) {
		r = intervalOf(fo.t)
	}
	if r.lo == r.hi && fo.kind != steady {
		return g.constant(r.lo)
	}
	n := &node{form: fo, interval: r, id: len(g.nodes), varies: fo.kind != steady && fo.kind != computed, needs: fo.variable}
	for _, arg := range fo.args {
		if arg != nil {
			n.varies = n.varies || arg.varies
			n.recurrences = max(n.recurrences, arg.recurrences)
			n.needs |= arg.needs
			n.naturalSize = max(n.naturalSize, arg.naturalSize)
		}
	}
	if n.varies {
		n.naturalSize = max(n.naturalSize, n.leastSize())
	}
	g.nodes[fo] = n
	return n
}

// leastSize returns the size of the narrowest lanes in which a node's operation gives all bits of its result.
func (n *node) leastSize() int {
	switch {
	case n.kind == loaded:
		return n.mem.Size()
	case n.kind == carried, n.kind == previous, n.t.IsFloat():
		return n.t.Size()
	case n.kind != computed:
		return 1
	}
	switch n.op {
	case ir.OpVecCompare, ir.OpVecMin, ir.OpVecMax:
		if t := n.args[0].t; t.IsFloat() {
			return t.Size()
		}
		return n.args[0].union(n.args[1].interval).size()
	case ir.OpVecAbs:
		size := n.args[0].size()
		if !n.args[0].fitsSigned(size) {
			size *= 2
		}
		return size
	case ir.OpVecShl, ir.OpVecShr:
		if !n.args[1].isConst() {
			return n.t.Size()
		}
		if n.op == ir.OpVecShr {
			return n.shiftSize(n.t.Size())
		}
		return 2
	case ir.OpVecMul:
		return 2
	case ir.OpVecMulHigh, ir.OpVecFloatToInt, ir.OpBitcast, ir.OpByteSwap:
		return n.t.Size()
	}
	return 1
}

// shiftSize returns the size of the lanes in which a right shift by a constant gives the low bytes of its result.
func (n *node) shiftSize(bytes int) int {
	x := n.args[0]
	size := 2
	for size < n.t.Size() && 8*size < 8*bytes+int(n.args[1].lo) && (!x.fits(size) || n.isUnsigned && x.lo < 0) {
		size *= 2
	}
	return size
}

func (g *graph) constant(value int64) *node {
	if g.consts[value] == nil {
		g.consts[value] = g.intern(form{kind: steady, t: ir.I64, scalar: g.f.Const(ir.I64, value)}, interval{value, value})
	}
	return g.consts[value]
}

// steady returns the node of a value that is known before the loop.
func (g *graph) steady(v *ir.Value) *node {
	if v.Op == ir.OpConst && !v.Type.IsFloat() {
		return g.constant(v.Int)
	}
	r := intervalOf(v.Type)
	for _, part := range [...]ir.Type{ir.I16, ir.U16, ir.I8, ir.U8} {
		if v.Type == ir.I32 && v.Fits(part) {
			r = intervalOf(part)
		}
	}
	if v.IsBool() {
		r = interval{0, 1}
	}
	return g.intern(form{kind: steady, t: v.Type, scalar: v}, r)
}

func (g *graph) linear(first *ir.Value, t ir.Type, step int64) *node {
	if step == 0 {
		return g.steady(first)
	}
	return g.intern(form{kind: linear, t: t, scalar: first, step: step}, intervalOf(t))
}

// compute returns an operation that nothing more is known about.
func (g *graph) compute(op ir.Op, t ir.Type, args ...*node) *node {
	fo := form{kind: computed, op: op, t: t}
	copy(fo.args[:], args)
	return g.intern(fo, intervalOf(t))
}
