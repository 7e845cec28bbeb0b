package guard

import (
	"fmt"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A mask may miss an undefined bit, such as one that a carry reaches, but it never marks a bit that is the same
// whatever the undefined ones are, where programs rely on that: in masking, shifting and tests for equality.

func maskType(t ir.Type) ir.Type {
	switch {
	case t.Size() > ir.I64.Size():
		panic(fmt.Sprintf("checked code has a value of type %v", t))
	case t.Size() == ir.I64.Size():
		return ir.I64
	}
	return ir.I32
}

// undefined returns the mask of a value.
func (p *pass) undefined(v *ir.Value) *ir.Value {
	v = v.Resolved()
	switch {
	case v.Op == ir.OpCompare:
		return p.undecided(v)
	case !v.Op.IsFloating() && int(v.ID) < len(p.shadows) && p.shadows[v.ID].undefined != nil:
		return p.shadows[v.ID].undefined
	}
	return p.f.Const(maskType(v.Type), 0)
}

// undecided returns 1 if the outcome of a comparison depends on undefined bits.
func (p *pass) undecided(v *ir.Value) *ir.Value {
	a, b := v.Args[0], v.Args[1]
	ma := p.undefined(a)
	mb := p.undefined(b)
	either := p.op(ir.OpOr, ma, mb)
	switch {
	case either.IsConst(0), a.Type.IsFloat():
		return p.is(ir.Ne, either, 0)
	case v.Cond == ir.Eq || v.Cond == ir.Ne:
		differing := p.op(ir.OpAnd, p.op(ir.OpXor, a, b), p.op(ir.OpNot, either))
		return p.op(ir.OpAnd, p.is(ir.Ne, either, 0), p.is(ir.Eq, differing, 0))
	}
	// The order is decided if it is the same between both pairs of extremes.
	cond := v.Cond
	if cond < ir.LtU {
		sign := int64(-1) << (8*a.Type.Size() - 1)
		a = p.with(ir.OpXor, a, sign)
		b = p.with(ir.OpXor, b, sign)
		cond = cond + ir.LtU - ir.Lt
	}
	least := func(x, mask *ir.Value) *ir.Value { return p.op(ir.OpAnd, x, p.op(ir.OpNot, mask)) }
	return p.op(ir.OpXor, p.compare(cond, least(a, ma), p.op(ir.OpOr, b, mb)), p.compare(cond, p.op(ir.OpOr, a, ma), least(b, mb)))
}

// smeared is a mask of some type, which is full if another has any bit.
func (p *pass) smeared(t ir.Type, mask *ir.Value) *ir.Value {
	return p.choose(p.is(ir.Ne, mask, 0), p.f.Const(maskType(t), -1), p.f.Const(maskType(t), 0))
}

func (p *pass) deriveUndefined(v *ir.Value) *ir.Value {
	if v.Op == ir.OpCompare || len(v.Args) == 0 {
		return nil
	}
	first := p.undefined(v.Args[0])
	switch v.Op {
	case ir.OpAnd, ir.OpOr:
		// A defined bit that settles the result hides an undefined one.
		a := v.Args[0]
		b := v.Args[1]
		second := p.undefined(v.Args[1])
		if first.IsConst(0) && second.IsConst(0) {
			return nil
		} else if v.Op == ir.OpOr {
			a = p.op(ir.OpNot, a)
			b = p.op(ir.OpNot, b)
		}
		return p.op(ir.OpOr, p.op(ir.OpAnd, p.op(ir.OpOr, b, second), first), p.op(ir.OpAnd, a, second))
	case ir.OpMul, ir.OpMulChecked:
		if !v.Type.IsFloat() {
			return p.op(ir.OpOr, p.multiplied(first, v.Args[1]), p.multiplied(p.undefined(v.Args[1]), v.Args[0]))
		}
		fallthrough
	case ir.OpAdd, ir.OpSub, ir.OpXor, ir.OpDiv, ir.OpAddChecked, ir.OpSubChecked:
		return p.op(ir.OpOr, first, p.undefined(v.Args[1]))
	case ir.OpNeg, ir.OpNot, ir.OpAbs, ir.OpBitcast:
		return first
	case ir.OpShl, ir.OpShr, ir.OpRotl, ir.OpRotr:
		return p.op(ir.OpOr, p.alike(v, first), p.smeared(v.Type, p.undefined(v.Args[1])))
	case ir.OpByteSwap, ir.OpExtend, ir.OpTruncate:
		return p.alike(v, first)
	case ir.OpSelect:
		return p.op(ir.OpOr, p.choose(v.Args[0], p.undefined(v.Args[1]), p.undefined(v.Args[2])), p.smeared(v.Type, first))
	case ir.OpTrailingZeros, ir.OpLeadingZeros:
		// The count is known if a defined 1 comes before every undefined bit.
		if first.IsConst(0) {
			return nil
		}
		ones := p.op(ir.OpAnd, v.Args[0], p.op(ir.OpNot, first))
		return p.smeared(v.Type, p.compare(ir.LtU, p.op(v.Op, first), p.op(v.Op, ones)))
	}
	mask := p.smeared(v.Type, first)
	for _, arg := range v.Args[1:] {
		mask = p.op(ir.OpOr, mask, p.smeared(v.Type, p.undefined(arg)))
	}
	return mask
}

// multiplied moves a mask up by a factor's lowest bit. Any other bit spreads it from there to the top, as in hashing.
func (p *pass) multiplied(mask, factor *ir.Value) *ir.Value {
	if mask.IsConst(0) {
		return mask
	}
	bits := p.op(ir.OpOr, p.undefined(factor), factor)
	lowest := p.op(ir.OpAnd, bits, p.op(ir.OpNeg, bits))
	moved := p.op(ir.OpMul, mask, lowest)
	return p.choose(p.compare(ir.Eq, bits, lowest), moved, p.op(ir.OpOr, moved, p.op(ir.OpNeg, moved)))
}

// alike does to a mask what a value does to its first operand.
func (p *pass) alike(v, mask *ir.Value) *ir.Value {
	if mask.IsConst(0) {
		return p.f.Const(maskType(v.Type), 0)
	}
	copied := p.f.Clone(v)
	copied.Type = maskType(v.Type)
	copied.Args[0] = mask
	return p.add(copied)
}

// requireDefined asks the checker if a value has an undefined bit.
func (p *pass) requireDefined(v *ir.Value, use string) {
	var rough *ir.Value
	if v.Op == ir.OpCompare {
		rough = p.op(ir.OpOr, p.undefined(v.Args[0]), p.undefined(v.Args[1]))
	} else {
		rough = p.undefined(v)
	}
	if rough.IsConst(0) {
		return
	}
	k := p.fork()
	k.require(p.is(ir.Eq, rough, 0))
	k.otherwise(func() {
		if v.Op == ir.OpCompare {
			k.onlyIf(p.undecided(v))
		}
		p.ask(p.Register(Site{Question: MayUse, Use: use}), p.source(v, 0))
	})
}

// source returns the address of a load that a value was computed from, or 0.
func (p *pass) source(v *ir.Value, depth int) *ir.Value {
	const deepest = 4
	v = v.Resolved()
	if v.Op == ir.OpLoad && !p.undefined(v).IsConst(0) {
		return p.with(ir.OpAdd, v.Args[0], v.Int)
	}
	if ir.OpAdd <= v.Op && v.Op <= ir.OpBitcast && depth < deepest {
		for _, arg := range v.Args {
			if address := p.source(arg, depth+1); !address.IsConst(0) {
				return address
			}
		}
	}
	return p.word(0)
}
