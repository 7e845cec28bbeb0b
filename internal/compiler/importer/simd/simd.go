// Package simd expands the class library's vector and x86 methods into IR.
//
// The portable methods of Vector128, Vector256 and Vector<T> have software bodies, so any of them may be left alone.
// The methods of the x86 classes only call themselves, so a class is supported only if all of them are expanded.
// Both need x86-64-v3. A method becomes the IR's own operations on lanes, unless its result is one that x86 defines.
package simd

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Lane is the type of a vector's elements, of a scalar, or of what a pointer points at.
type Lane struct {
	Mem      ir.Type
	Unsigned bool
}

func (l Lane) size() int     { return l.Mem.Size() }
func (l Lane) bits() int64   { return int64(8 * l.size()) }
func (l Lane) isFloat() bool { return l.Mem.IsFloat() }

// integer returns the lanes of the same size that hold integers.
func (l Lane) integer() Lane { return Lane{integerOfSize(l.size()), l.Unsigned} }

// irType returns the type that operations on lanes know them by.
func (l Lane) irType() ir.Type {
	if l.isFloat() {
		return l.Mem
	}
	return ir.IntegerLane(l.size())
}

func integerOfSize(size int) ir.Type {
	return [...]ir.Type{1: ir.U8, 2: ir.U16, 4: ir.I32, 8: ir.I64}[size]
}

// A Kind is the type of a parameter or result.
type Kind struct {
	Lane
	// Vector is the type that a vector has in memory, or Void for anything else.
	Vector    ir.Type
	IsPointer bool
}

// A Call is a call of a static method.
type Call struct {
	Name   string
	Params []Kind
	Args   []*ir.Value
	Result Kind

	F *ir.Func
	// Emit folds a value, or adds it to the code.
	Emit func(*ir.Value) *ir.Value
}

// An Expansion gives the results of a call. If it declines, it has emitted nothing that must stay.
type Expansion func(c *Call) (results []*ir.Value, ok bool)

// giving makes an expansion of a function that gives one value, or nil to decline.
func giving(expand func(b builder) *ir.Value) Expansion {
	return func(c *Call) ([]*ir.Value, bool) {
		switch v := expand(c.builder()); {
		case v == nil:
			return nil, false
		case v.Type == ir.Void:
			return nil, true
		default:
			return []*ir.Value{v}, true
		}
	}
}

// A builder writes operations on vectors of one type.
type builder struct {
	*Call
	t    ir.Type
	lane Lane
}

// builder is for the call's first vector, or else its result.
func (c *Call) builder() builder {
	for _, param := range c.Params {
		if param.Vector != ir.Void {
			return builder{c, param.Vector.Widened(), param.Lane}
		}
	}
	return builder{c, c.Result.Vector.Widened(), c.Result.Lane}
}

func (b builder) as(mem ir.Type) builder  { return builder{b.Call, b.t, Lane{mem, b.lane.Unsigned}} }
func (b builder) sized(t ir.Type) builder { return builder{b.Call, t, b.lane} }
func (b builder) count() int              { return b.t.Size() / b.lane.size() }

func (c *Call) resultType() ir.Type {
	if c.Result.Vector != ir.Void {
		return c.Result.Vector.Widened()
	}
	return c.Result.Mem.Widened()
}

// mnemonic fills in a pattern, which may give the integer form and then, after a bar, the float form.
//
//	#  b, w, d or q     ~  u, or nothing if signed
//	%  ps or pd         @  ss or sd
func (l Lane) mnemonic(pattern string) string {
	if integers, floats, differs := strings.Cut(pattern, "|"); differs {
		pattern = pick(l.isFloat(), floats, integers)
	}
	var name strings.Builder
	for _, letter := range pattern {
		switch letter {
		case '#':
			name.WriteByte(" bw d   q"[l.size()])
		case '~':
			name.WriteString(pick(l.Unsigned, "u", ""))
		case '%':
			name.WriteString(pick(l.size() == 4, "ps", "pd"))
		case '@':
			name.WriteString(pick(l.size() == 4, "ss", "sd"))
		default:
			name.WriteRune(letter)
		}
	}
	return name.String()
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (b builder) instruction(op ir.Op, t ir.Type, pattern string, immediate int64, args ...*ir.Value) *ir.Value {
	v := b.F.NewValue(op, t, args...)
	v.Sym = ir.Symbol{Kind: ir.SymInstruction, Entity: ir.Name(b.lane.mnemonic(pattern))}
	v.Int = immediate
	return b.Emit(v)
}

func (b builder) op(pattern string, args ...*ir.Value) *ir.Value { return b.with(0, pattern, args...) }

func (b builder) with(immediate int64, pattern string, args ...*ir.Value) *ir.Value {
	return b.instruction(ir.OpMachine, b.t, pattern, immediate, args...)
}

func (c *Call) scalar(op ir.Op, t ir.Type, flags ir.Flags, args ...*ir.Value) *ir.Value {
	v := c.F.NewValue(op, t, args...)
	v.Flags = flags
	return c.Emit(v)
}

func (c *Call) compare(cond ir.Cond, x, y *ir.Value) *ir.Value {
	v := c.F.NewValue(ir.OpCompare, ir.I32, x, y)
	v.Cond = cond
	return c.Emit(v)
}

func (c *Call) laneAt(v *ir.Value, mem ir.Type, offset int) *ir.Value {
	return c.Emit(c.F.NewLane(v, mem, offset))
}

func (c *Call) withLane(v *ir.Value, mem ir.Type, offset int, part *ir.Value) *ir.Value {
	return c.Emit(c.F.NewWithLane(v, mem, offset, part))
}

const halfSize = 16

func (c *Call) lower(v *ir.Value) *ir.Value { return c.laneAt(v, ir.V128, 0) }
func (c *Call) upper(v *ir.Value) *ir.Value { return c.laneAt(v, ir.V128, halfSize) }

func (c *Call) join(lower, upper *ir.Value) *ir.Value {
	return c.withLane(c.scalar(ir.OpBitcast, ir.V256, 0, lower), ir.V128, halfSize, upper)
}

func (b builder) zero() *ir.Value { return b.F.Const(b.t, 0) }

func (b builder) splat(scalar *ir.Value) *ir.Value {
	v := b.F.NewValue(ir.OpSplat, b.t, scalar)
	v.Mem = b.lane.Mem
	return b.Emit(v)
}

// repeat returns a constant with the same bits in each lane.
func (b builder) repeat(bits int64) *ir.Value {
	return b.as(integerOfSize(b.lane.size())).splat(b.F.Const(ir.I64, bits))
}

func (b builder) signBits() *ir.Value { return b.repeat(-1 << (b.lane.bits() - 1)) }

// number returns a lane's constant.
func (b builder) number(n int) *ir.Value {
	if b.lane.isFloat() {
		return b.F.FloatConst(b.lane.Mem, float64(n))
	}
	return b.F.Const(b.lane.Mem.Widened(), int64(n))
}

func (c *Call) load(mem ir.Type, address *ir.Value) *ir.Value {
	v := c.F.NewValue(ir.OpLoad, mem.Widened(), address)
	v.Mem, v.Flags = mem, ir.MayFault
	return c.Emit(v)
}

func (c *Call) store(mem ir.Type, address, value *ir.Value) *ir.Value {
	v := c.F.NewValue(ir.OpStore, ir.Void, address, value)
	v.Mem, v.Flags = mem, ir.MayFault
	return c.Emit(v)
}
