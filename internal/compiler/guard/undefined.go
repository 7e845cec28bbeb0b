package guard

import "github.com/vitro/vitro/internal/compiler/ir"

// A mask may miss an undefined bit, such as one that a carry reaches, but it never marks a bit that is the same
// whatever the undefined ones are, where programs rely on that: in masking, shifting and tests for equality.

func maskType(t ir.Type) ir.Type {
	switch {
	case t.Widened().IsVector():
		return t
	case t.Size() == ir.I64.Size():
		return ir.I64
	}
	return ir.I32
}

// undefined returns the mask of a value.
func (sh *shades) undefined(v *ir.Value) *ir.Value {
	v = v.Resolved()
	switch {
	case v.Op == ir.OpCompare:
		return sh.undecided(v)
	case !v.Op.IsFloating() && int(v.ID) < len(sh.byID) && sh.byID[v.ID].undefined != nil:
		return sh.byID[v.ID].undefined
	}
	return sh.e.f.Const(maskType(v.Type), 0)
}

// undecided returns 1 if the outcome of a comparison depends on undefined bits.
func (sh *shades) undecided(v *ir.Value) *ir.Value {
	e := sh.e
	a, b := v.Args[0], v.Args[1]
	ma := sh.undefined(a)
	mb := sh.undefined(b)
	either := e.op(ir.OpOr, ma, mb)
	switch {
	case either.IsConst(0), a.Type.IsFloat():
		return e.is(ir.Ne, either, 0)
	case v.Cond == ir.Eq || v.Cond == ir.Ne:
		differing := e.op(ir.OpAnd, e.op(ir.OpXor, a, b), e.op(ir.OpNot, either))
		return e.op(ir.OpAnd, e.is(ir.Ne, either, 0), e.is(ir.Eq, differing, 0))
	}
	// The order is decided if it is the same between both pairs of extremes.
	cond := v.Cond
	if cond < ir.LtU {
		sign := int64(-1) << (8*a.Type.Size() - 1)
		a = e.with(ir.OpXor, a, sign)
		b = e.with(ir.OpXor, b, sign)
		cond = cond + ir.LtU - ir.Lt
	}
	least := func(x, mask *ir.Value) *ir.Value { return e.op(ir.OpAnd, x, e.op(ir.OpNot, mask)) }
	return e.op(ir.OpXor, e.compare(cond, least(a, ma), e.op(ir.OpOr, b, mb)), e.compare(cond, e.op(ir.OpOr, a, ma), least(b, mb)))
}

// smeared is a mask of some type, which is full if another has any bit.
func (e *emitter) smeared(t ir.Type, mask *ir.Value) *ir.Value {
	if t.IsVector() {
		return e.lanes(t, ir.I32.Size()).splat(e.smeared(ir.I32, mask))
	}
	return e.choose(e.isNonZero(mask), e.f.Const(maskType(t), -1), e.f.Const(maskType(t), 0))
}

func (sh *shades) deriveUndefined(v *ir.Value) *ir.Value {
	e := sh.e
	if v.Op == ir.OpCompare || len(v.Args) == 0 {
		return nil
	}
	if v.Op == ir.OpMachine || involvesVectors(v) {
		switch masks := sh.operandMasks(v); {
		case masks == nil:
			return nil
		case v.Op == ir.OpMachine:
			return e.undefinedInstruction(v, masks)
		default:
			return sh.undefinedLanes(v, masks)
		}
	}
	first := sh.undefined(v.Args[0])
	switch v.Op {
	case ir.OpAnd, ir.OpOr:
		// A defined bit that settles the result hides an undefined one.
		a := v.Args[0]
		b := v.Args[1]
		second := sh.undefined(v.Args[1])
		if first.IsConst(0) && second.IsConst(0) {
			return nil
		} else if v.Op == ir.OpOr {
			a = e.op(ir.OpNot, a)
			b = e.op(ir.OpNot, b)
		}
		return e.op(ir.OpOr, e.op(ir.OpAnd, e.op(ir.OpOr, b, second), first), e.op(ir.OpAnd, a, second))
	case ir.OpMul, ir.OpMulChecked:
		if !v.Type.IsFloat() {
			return e.op(ir.OpOr, sh.multiplied(first, v.Args[1]), sh.multiplied(sh.undefined(v.Args[1]), v.Args[0]))
		}
		fallthrough
	case ir.OpAdd, ir.OpSub, ir.OpXor, ir.OpDiv, ir.OpAddChecked, ir.OpSubChecked:
		return e.op(ir.OpOr, first, sh.undefined(v.Args[1]))
	case ir.OpNeg, ir.OpNot, ir.OpAbs, ir.OpBitcast:
		return first
	case ir.OpShl, ir.OpShr, ir.OpRotl, ir.OpRotr:
		return e.op(ir.OpOr, e.alike(v, first), e.smeared(v.Type, sh.undefined(v.Args[1])))
	case ir.OpByteSwap, ir.OpExtend, ir.OpTruncate:
		return e.alike(v, first)
	case ir.OpSelect:
		return e.op(ir.OpOr, e.choose(v.Args[0], sh.undefined(v.Args[1]), sh.undefined(v.Args[2])), e.smeared(v.Type, first))
	case ir.OpTrailingZeros, ir.OpLeadingZeros:
		// The count is known if a defined 1 comes before every undefined bit.
		if first.IsConst(0) {
			return nil
		}
		ones := e.op(ir.OpAnd, v.Args[0], e.op(ir.OpNot, first))
		return e.smeared(v.Type, e.compare(ir.LtU, e.op(v.Op, first), e.op(v.Op, ones)))
	}
	mask := e.smeared(v.Type, first)
	for _, arg := range v.Args[1:] {
		mask = e.op(ir.OpOr, mask, e.smeared(v.Type, sh.undefined(arg)))
	}
	return mask
}

// multiplied moves a mask up by a factor's lowest bit. Any other bit spreads it from there to the top, as in hashing.
func (sh *shades) multiplied(mask, factor *ir.Value) *ir.Value {
	e := sh.e
	if mask.IsConst(0) {
		return mask
	}
	bits := e.op(ir.OpOr, sh.undefined(factor), factor)
	lowest := e.op(ir.OpAnd, bits, e.op(ir.OpNeg, bits))
	moved := e.op(ir.OpMul, mask, lowest)
	return e.choose(e.compare(ir.Eq, bits, lowest), moved, e.op(ir.OpOr, moved, e.op(ir.OpNeg, moved)))
}

// alike does to a mask what a value does to its first operand.
func (e *emitter) alike(v, mask *ir.Value) *ir.Value {
	if mask.IsConst(0) {
		return e.f.Const(maskType(v.Type), 0)
	}
	return e.likeWith(v, append([]*ir.Value{mask}, v.Args[1:]...)...)
}

// requireDefined asks the checker if a value has an undefined bit.
func (sh *shades) requireDefined(v *ir.Value, use string) {
	e := sh.e
	var rough *ir.Value
	if v.Op == ir.OpCompare {
		rough = e.op(ir.OpOr, sh.undefined(v.Args[0]), sh.undefined(v.Args[1]))
	} else {
		rough = sh.undefined(v)
	}
	if rough.IsConst(0) {
		return
	}
	k := e.fork()
	k.require(e.is(ir.Eq, rough, 0))
	k.otherwise(func() {
		if v.Op == ir.OpCompare {
			k.onlyIf(sh.undecided(v))
		}
		e.ask(e.checker.Register(Site{Question: MayUse, Use: use}), sh.source(v, 0))
	})
}

// requireNone asks the checker if a mask has any bit.
func (sh *shades) requireNone(mask *ir.Value, use string) {
	e := sh.e
	k := e.fork()
	k.require(e.is(ir.Eq, mask, 0))
	k.otherwise(func() { e.ask(e.checker.Register(Site{Question: MayUse, Use: use}), e.word(0)) })
}

// source returns the address of a load that a value was computed from, or 0.
func (sh *shades) source(v *ir.Value, depth int) *ir.Value {
	const deepest = 4
	v = v.Resolved()
	if v.Op == ir.OpLoad && !v.Type.IsVector() && !sh.undefined(v).IsConst(0) {
		return sh.e.with(ir.OpAdd, v.Args[0], v.Int)
	}
	if ir.OpAdd <= v.Op && v.Op <= ir.OpBitcast && depth < deepest {
		for _, arg := range v.Args {
			if address := sh.source(arg, depth+1); !address.IsConst(0) {
				return address
			}
		}
	}
	return sh.e.word(0)
}
