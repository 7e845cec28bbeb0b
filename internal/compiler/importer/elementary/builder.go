package elementary

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Builder adds values to a function.
type Builder struct {
	F *ir.Func
	// Emit folds a value, or adds it to the code.
	Emit func(*ir.Value) *ir.Value
}

// A wide is the sum of two floats.
type wide struct{ hi, lo *ir.Value }

func (b Builder) number(x float64) *ir.Value { return b.F.FloatConst(ir.F64, x) }
func (b Builder) word(n int64) *ir.Value     { return b.F.Const(ir.I64, n) }

func (b Builder) op(op ir.Op, args ...*ir.Value) *ir.Value {
	return b.Emit(b.F.NewValue(op, args[0].Type, args...))
}

func (b Builder) convert(op ir.Op, to ir.Type, v *ir.Value) *ir.Value {
	return b.Emit(b.F.NewValue(op, to, v))
}

func (b Builder) compare(cond ir.Cond, x, y *ir.Value) *ir.Value {
	v := b.F.NewValue(ir.OpCompare, ir.I32, x, y)
	v.Cond = cond
	return b.Emit(v)
}

func (b Builder) add(x, y *ir.Value) *ir.Value { return b.op(ir.OpAdd, x, y) }
func (b Builder) sub(x, y *ir.Value) *ir.Value { return b.op(ir.OpSub, x, y) }
func (b Builder) mul(x, y *ir.Value) *ir.Value { return b.op(ir.OpMul, x, y) }

func (b Builder) fused(name ir.Name, x, y, z *ir.Value) *ir.Value {
	v := b.F.NewValue(ir.OpMachine, ir.F64, x, y, z)
	v.Sym = ir.Symbol{Kind: ir.SymInstruction, Entity: name}
	return b.Emit(v)
}

// fma returns x*y + z.
func (b Builder) fma(x, y, z *ir.Value) *ir.Value { return b.fused("vfmadd213sd", x, y, z) }

func (b Builder) product(x, y *ir.Value) wide {
	hi := b.mul(x, y)
	return wide{hi, b.fused("vfmsub213sd", x, y, hi)}
}

// sum is exact if the first number is zero or has the larger exponent.
func (b Builder) sum(large, small *ir.Value) wide {
	hi := b.add(large, small)
	return wide{hi, b.add(b.sub(large, hi), small)}
}

func (b Builder) exactSum(x, y *ir.Value) wide {
	hi := b.add(x, y)
	fromY := b.sub(hi, x)
	return wide{hi, b.add(b.sub(x, b.sub(hi, fromY)), b.sub(y, fromY))}
}

// series returns the value of a polynomial whose coefficients are given from the constant term up.
func (b Builder) series(x *ir.Value, coefficients ...float64) *ir.Value {
	last := len(coefficients) - 1
	sum := b.number(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = b.fma(sum, x, b.number(c))
	}
	return sum
}

// row loads the floats of the row that the low bits of an index choose.
func (b Builder) row(table string, width int, index *ir.Value) (row []*ir.Value) {
	size := int64(width * ir.F64.Size())
	distance := b.op(ir.OpMul, b.op(ir.OpAnd, index, b.word(int64(len(table))/size-1)), b.word(size))
	address := b.op(ir.OpAdd, b.F.Symbol(ir.Ptr, ir.SymTable, ir.Table(table)), distance)
	for column := range width {
		v := b.F.NewValue(ir.OpLoad, ir.F64, address)
		v.Int = int64(column * ir.F64.Size())
		v.Mem = ir.F64
		v.Flags = ir.Invariant
		row = append(row, b.Emit(v))
	}
	return row
}

func (b Builder) constant(parts [2]float64) wide { return wide{b.number(parts[0]), b.number(parts[1])} }
func (b Builder) exact(x *ir.Value) wide         { return wide{x, b.number(0)} }
func (b Builder) neg(x wide) wide                { return wide{b.op(ir.OpNeg, x.hi), b.op(ir.OpNeg, x.lo)} }
func (b Builder) abs(x wide) wide                { return wide{b.op(ir.OpAbs, x.hi), b.timesSignOf(x.lo, x.hi)} }
func (b Builder) bits(x *ir.Value) *ir.Value     { return b.convert(ir.OpBitcast, ir.I64, x) }

func (b Builder) timesSignOf(x, other *ir.Value) *ir.Value {
	return b.convert(ir.OpBitcast, ir.F64, b.op(ir.OpXor, b.bits(x), b.op(ir.OpAnd, b.bits(other), b.word(math.MinInt64))))
}

func (b Builder) isBetween(x *ir.Value, least, most float64) *ir.Value {
	return b.op(ir.OpAnd, b.compare(ir.Gt, x, b.number(least)), b.compare(ir.Lt, x, b.number(most)))
}

func (b Builder) choose(condition *ir.Value, yes, no wide) wide {
	part := func(yes, no *ir.Value) *ir.Value {
		return b.convert(ir.OpBitcast, ir.F64, b.Emit(b.F.NewValue(ir.OpSelect, ir.I64, condition, b.bits(yes), b.bits(no))))
	}
	return wide{part(yes.hi, no.hi), part(yes.lo, no.lo)}
}

func (b Builder) plus(x, y wide) wide {
	sum := b.exactSum(x.hi, y.hi)
	return b.sum(sum.hi, b.add(sum.lo, b.add(x.lo, y.lo)))
}

func (b Builder) times(x, y wide) wide {
	p := b.product(x.hi, y.hi)
	return wide{p.hi, b.fma(x.hi, y.lo, b.fma(x.lo, y.hi, p.lo))}
}

func (b Builder) quotient(x, y wide) wide {
	q := b.op(ir.OpDiv, x.hi, y.hi)
	return b.sum(q, b.op(ir.OpDiv, b.fused("vfnmadd213sd", q, y.lo, b.add(b.fused("vfnmadd213sd", q, y.hi, x.hi), x.lo)), y.hi))
}
