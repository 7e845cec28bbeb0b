package opt

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Division by a constant becomes multiplication by its scaled inverse, after Granlund and Montgomery.

func lowerDivisions(u *unit) {
	for _, b := range u.f.Blocks {
		for i := 0; i < len(b.Values); i++ {
			maskRemainder(u.f, b.Values[i])
		}
	}
	for _, b := range u.f.Blocks {
		for i := 0; i < len(b.Values); i++ {
			v := b.Values[i]
			if v.Op != ir.OpDiv && v.Op != ir.OpRem || v.Type.IsFloat() {
				continue
			}
			v.ResolveArgs()
			if v.Args[1].Op == ir.OpConst && v.Args[1].Int > 1 {
				v.ReplaceWith(divider{inserter{u.f, v}, v.Type}.lower(v))
			}
		}
	}
}

// maskRemainder turns "n % 8 == 0" into "(n & 7) == 0", which needs no sign.
func maskRemainder(f *ir.Func, test *ir.Value) {
	if test.Op != ir.OpCompare || test.Cond > ir.Ne || !test.Args[1].IsConst(0) || test.Args[0].Op != ir.OpRem {
		return
	}
	n, divisor := test.Args[0].Args[0], test.Args[0].Args[1]
	if divisor.Op == ir.OpConst && divisor.Int > 1 && divisor.Int&(divisor.Int-1) == 0 {
		test.Args[0] = inserter{f, test}.op(ir.OpAnd, n.Type, 0, n, f.Const(n.Type, divisor.Int-1))
	}
}

type divider struct {
	inserter
	t ir.Type
}

func (d divider) binary(op ir.Op, a, b *ir.Value) *ir.Value { return d.op(op, d.t, 0, a, b) }

func (d divider) shiftRight(v *ir.Value, count int, flags ir.Flags) *ir.Value {
	return d.op(ir.OpShr, d.t, flags, v, d.f.Const(ir.I32, int64(count)))
}

func (d divider) lower(v *ir.Value) *ir.Value {
	n, divisor := v.Args[0], v.Args[1]
	isNonNegative := v.Flags.Has(ir.NonNegative) || isPlainlyNonNegative(n)
	isUnsigned := v.Flags.Has(ir.Unsigned) || isNonNegative
	isPowerOfTwo := divisor.Int&(divisor.Int-1) == 0
	log := bits.Len64(uint64(divisor.Int - 1)) // rounded up
	var quotient *ir.Value
	switch width := 8 * d.t.Size(); {
	case isUnsigned && isPowerOfTwo && v.Op == ir.OpRem:
		return d.binary(ir.OpAnd, n, d.f.Const(d.t, divisor.Int-1))
	case isUnsigned && isPowerOfTwo:
		quotient = d.shiftRight(n, log, ir.Unsigned)
	case divisor.Int == 2:
		quotient = d.shiftRight(d.binary(ir.OpAdd, n, d.shiftRight(n, width-1, ir.Unsigned)), 1, 0)
	case isPowerOfTwo:
		roundsUp := d.shiftRight(d.shiftRight(n, width-1, 0), width-log, ir.Unsigned)
		quotient = d.shiftRight(d.binary(ir.OpAdd, n, roundsUp), log, 0)
	case isNonNegative:
		quotient = d.floor(n, uint64(divisor.Int), log)
	case isUnsigned:
		quotient = d.unsigned(n, uint64(divisor.Int), log)
	default:
		quotient = d.binary(ir.OpSub, d.floor(n, uint64(divisor.Int), log), d.shiftRight(n, width-1, 0))
	}
	if v.Op == ir.OpDiv {
		return quotient
	}
	return d.binary(ir.OpSub, n, d.binary(ir.OpMul, quotient, divisor))
}

func (d divider) unsigned(n *ir.Value, divisor uint64, log int) *ir.Value {
	if d.t == ir.I32 {
		// With 64 bits of inverse the product is exact enough for any 32-bit dividend.
		inverse := d.f.Const(ir.I64, int64(^uint64(0)/divisor+1))
		return d.op(ir.OpTruncate, ir.I32, 0, d.op(ir.OpMulHigh, ir.I64, ir.Unsigned, d.extend(ir.I64, ir.U32, n), inverse))
	}
	// An inverse of 64 bits will do if its error is small, or if shifting out the divisor's zeros first leaves the dividend short.
	short, rest := bits.Div64(1<<(log-1), 0, divisor)
	if isExact := divisor-rest <= 1<<(log-1); isExact || divisor%2 == 0 {
		zeros := 0
		if !isExact {
			zeros = bits.TrailingZeros64(divisor)
			n = d.shiftRight(n, zeros, ir.Unsigned)
		}
		return d.shiftRight(d.op(ir.OpMulHigh, d.t, ir.Unsigned, n, d.f.Const(d.t, int64(short+1))), log-1-zeros, ir.Unsigned)
	}
	// The inverse has 65 bits. Its top one is added back by halves, which cannot overflow.
	inverse, _ := bits.Div64(1<<log-divisor, 0, divisor)
	high := d.op(ir.OpMulHigh, d.t, ir.Unsigned, n, d.f.Const(d.t, int64(inverse+1)))
	return d.shiftRight(d.binary(ir.OpAdd, d.shiftRight(d.binary(ir.OpSub, n, high), 1, ir.Unsigned), high), log-1, ir.Unsigned)
}

// floor gives the signed quotient, less one if the dividend is negative.
func (d divider) floor(n *ir.Value, divisor uint64, log int) *ir.Value {
	if wide := (divider{d.inserter, ir.I64}); d.t == ir.I32 {
		product := wide.binary(ir.OpMul, d.extend(ir.I64, ir.I32, n), d.f.Const(ir.I64, int64(1<<(31+log)/divisor+1)))
		return d.op(ir.OpTruncate, ir.I32, 0, wide.shiftRight(product, 31+log, 0))
	}
	inverse, _ := bits.Div64(1<<(log-1), 0, divisor)
	return d.shiftRight(d.binary(ir.OpAdd, d.binary(ir.OpMulHigh, n, d.f.Const(d.t, int64(inverse+1))), n), log-1, 0)
}
