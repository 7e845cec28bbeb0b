package ir

import (
	"cmp"
	"math"
	"math/bits"
)

// FloatConst returns a constant of type F32 or F64.
func (f *Func) FloatConst(t Type, value float64) *Value {
	if t == F32 {
		return f.Const(t, int64(math.Float32bits(float32(value))))
	}
	return f.Const(t, int64(math.Float64bits(value)))
}

// BoolConst returns 1 or 0.
func (f *Func) BoolConst(value bool) *Value {
	if value {
		return f.Const(I32, 1)
	}
	return f.Const(I32, 0)
}

// Float returns the value of a float constant.
func (v *Value) Float() float64 {
	if v.Type == F32 {
		return float64(math.Float32frombits(uint32(v.Int)))
	}
	return math.Float64frombits(uint64(v.Int))
}

// Uint returns the value of an integer constant, taken as unsigned.
func (v *Value) Uint() uint64 {
	if v.Type == I32 {
		return uint64(uint32(v.Int))
	}
	return uint64(v.Int)
}

// Fold returns an existing or floating value that v always equals, or nil. It may also put v itself into a normal
// form. Every tier folds as it imports, so this knows only what is cheap to see.
func (f *Func) Fold(v *Value) *Value {
	switch {
	case v.Op == OpCompare:
		return f.foldCompare(v)
	case v.Op == OpSelect && v.Args[0].Op == OpConst:
		if v.Args[0].Int != 0 {
			return v.Args[1]
		}
		return v.Args[2]
	case OpAdd <= v.Op && v.Op <= OpRotr:
		return f.foldBinary(v)
	case OpSplat <= v.Op && v.Op <= OpWithLane:
		return f.foldVector(v)
	case v.Op.IsOnLanes():
		return f.foldLanes(v)
	case OpNeg <= v.Op && v.Op <= OpBitcast && v.Op != OpSelect:
		return f.foldUnary(v)
	case v.Op == OpLoad || v.Op == OpStore:
		foldAddress(v)
	}
	return nil
}

func foldAddress(v *Value) {
	address := v.Args[0]
	if address.IsNonNull() {
		v.Flags &^= MayFault
	}
	if address.Op != OpAdd || address.Args[1].Op != OpConst {
		return
	}
	const reach = 1 << 30
	if offset := address.Args[1].Int; -reach < offset && offset < reach && -reach < v.Int+offset && v.Int+offset < reach {
		v.Args[0] = address.Args[0].Resolved()
		v.Int += offset
		v.Flags |= address.Flags & Element
		foldAddress(v)
	}
}

func (f *Func) foldBinary(v *Value) *Value {
	if v.Type.IsFloat() {
		return f.foldFloats(v)
	}
	if v.Args[0].Op == OpConst && v.Op.IsCommutative() {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	a, b := v.Args[0], v.Args[1]
	switch {
	case b.Op != OpConst || v.Flags.Has(Element):
		return nil
	case a.Op == OpConst:
		if result, ok := evaluate(v, a, b); ok {
			return f.Const(v.Type, result)
		}
		return nil
	}
	switch op := v.Op; {
	case b.Int == 0 && (op == OpMul || op == OpAnd):
		return f.Const(v.Type, 0)
	case b.Int == 0 && (op == OpAdd || op == OpSub || op >= OpOr), b.Int == 1 && (op == OpMul || op == OpDiv), b.Int == -1 && op == OpAnd:
		return a
	case op == OpMul && b.Int > 0 && b.Int&(b.Int-1) == 0:
		v.Become(OpShl, a, f.Const(I32, int64(bits.TrailingZeros64(b.Uint()))))
	case op == OpSub:
		v.Become(OpAdd, a, f.Const(b.Type, -b.Int))
	}
	return nil
}

func evaluate(v, a, b *Value) (int64, bool) {
	unsigned := v.Flags.Has(Unsigned)
	width := int64(8 * v.Type.Size())
	count := b.Int & (width - 1)
	switch v.Op {
	case OpAdd:
		return a.Int + b.Int, true
	case OpSub:
		return a.Int - b.Int, true
	case OpMul:
		return a.Int * b.Int, true
	case OpAnd:
		return a.Int & b.Int, true
	case OpOr:
		return a.Int | b.Int, true
	case OpXor:
		return a.Int ^ b.Int, true
	case OpShl:
		return a.Int << count, true
	case OpShr:
		if unsigned {
			return int64(a.Uint() >> count), true
		}
		return a.Int >> count, true
	case OpRotl:
		return int64(a.Uint()<<count | a.Uint()>>(width-count)), true
	case OpRotr:
		return int64(a.Uint()>>count | a.Uint()<<(width-count)), true
	}
	switch {
	case v.Op == OpMulHigh || b.Int == 0:
		return 0, false
	case v.Op == OpDiv && unsigned:
		return int64(a.Uint() / b.Uint()), true
	case v.Op == OpDiv:
		return a.Int / b.Int, true
	case unsigned:
		return int64(a.Uint() % b.Uint()), true
	}
	return a.Int % b.Int, true
}

// foldFloats may round twice for F32, which is harmless in these four operations.
func (f *Func) foldFloats(v *Value) *Value {
	if v.Args[0].Op != OpConst || v.Args[1].Op != OpConst {
		return nil
	}
	a := v.Args[0].Float()
	b := v.Args[1].Float()
	result := math.NaN()
	switch v.Op {
	case OpAdd:
		result = a + b
	case OpSub:
		result = a - b
	case OpMul:
		result = a * b
	case OpDiv:
		result = a / b
	}
	if math.IsNaN(result) {
		return nil // Its sign and payload are the machine's to choose.
	}
	return f.FloatConst(v.Type, result)
}

// Extended returns the low part of an integer, extended as a location of that type would be.
func Extended(value int64, part Type) int64 {
	switch part {
	case I8:
		return int64(int8(value))
	case U8:
		return int64(uint8(value))
	case I16:
		return int64(int16(value))
	case U16:
		return int64(uint16(value))
	case I32:
		return int64(int32(value))
	case U32:
		return int64(uint32(value))
	}
	return value
}

func (f *Func) foldUnary(v *Value) *Value {
	a := v.Args[0]
	if a.Op != OpConst {
		return foldConversion(v, a)
	}
	switch v.Op {
	case OpNeg:
		if v.Type.IsFloat() {
			return f.Const(v.Type, a.Int^1<<(8*v.Type.Size()-1))
		}
		return f.Const(v.Type, -a.Int)
	case OpNot:
		return f.Const(v.Type, ^a.Int)
	case OpPopCount:
		return f.Const(v.Type, int64(bits.OnesCount64(a.Uint())))
	case OpLeadingZeros:
		return f.Const(v.Type, int64(8*v.Type.Size()-bits.Len64(a.Uint())))
	case OpExtend:
		return f.Const(v.Type, Extended(a.Int, v.Mem))
	case OpTruncate, OpBitcast:
		if v.Type.IsVector() {
			return f.VectorConst(v.Type, a.Bytes())
		}
		if v.Type == F32 {
			return f.Const(F32, int64(uint32(a.Int)))
		}
		return f.Const(v.Type, a.Int)
	case OpIntToFloat:
		if a.Int >= 0 && a.Int == int64(int32(a.Int)) {
			return f.FloatConst(v.Type, float64(a.Int))
		}
	case OpFloatToFloat:
		if !math.IsNaN(a.Float()) {
			return f.FloatConst(v.Type, a.Float())
		}
	}
	return nil
}

func foldConversion(v, a *Value) *Value {
	switch v.Op {
	case OpExtend:
		if v.Type == a.Type && a.Fits(v.Mem) {
			return a
		}
	case OpTruncate:
		if a.Op == OpExtend && a.Mem.Size() == 4 && a.Args[0].Type == I32 {
			return a.Args[0].Resolved()
		}
	case OpBitcast:
		if v.Type.IsVector() && v.Type == a.Type {
			return a
		}
		if a.Op == OpBitcast && a.Args[0].Type == v.Type && v.Type.IsFloat() != a.Type.IsFloat() {
			return a.Args[0].Resolved()
		}
	}
	return nil
}

// Fits reports whether an integer is known to be in the range of a narrower type.
func (v *Value) Fits(part Type) bool {
	switch v.Op {
	case OpCompare, OpIsInstance:
		return true
	case OpAnd:
		mask := v.Args[1]
		return mask.Op == OpConst && mask.Int >= 0 && Extended(mask.Int, part) == mask.Int
	case OpLoad, OpExtend, OpParam, OpResult, OpLane:
		return v.Mem == part || v.Mem == U8 && part != I8 || v.Mem == I8 && part == I16
	}
	return false
}

// IsBool reports whether the value is known to be 1 or 0.
func (v *Value) IsBool() bool { return v.Op == OpCompare || v.Op == OpIsInstance }

func (f *Func) foldCompare(v *Value) *Value {
	if v.Args[0].Op.IsFloating() && v.Args[1].Op != OpConst {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		v.Cond = v.Cond.Swapped()
	}
	a, b := v.Args[0], v.Args[1]
	switch {
	case a.Op == OpConst && b.Op == OpConst:
		return f.BoolConst(holds(v.Cond, a, b))
	case a.Type.IsFloat():
		return nil
	case a == b:
		return f.BoolConst(v.Cond.holdsFor(0))
	case a.Op == OpSymbol && b.Op == OpSymbol && a.Sym.Kind == b.Sym.Kind && v.Cond <= Ne:
		if a.Sym.Kind == SymType || a.Sym.Kind == SymTypeObject || a.Sym.Kind == SymString {
			return f.BoolConst((a.Sym == b.Sym) == (v.Cond == Eq))
		}
	case b.IsConst(0):
		return f.foldCompareToZero(v, a)
	}
	return nil
}

func (f *Func) foldCompareToZero(v, a *Value) *Value {
	switch v.Cond {
	case LtU, GeU:
		return f.BoolConst(v.Cond == GeU)
	case GtU:
		v.Cond = Ne
	case LeU:
		v.Cond = Eq
	}
	switch {
	case v.Cond > Ne:
	case a.IsNonNull():
		return f.BoolConst(v.Cond == Ne)
	case a.IsBool() && v.Cond == Ne:
		return a
	case a.Op == OpSelect && a.Args[0].Op == OpIsInstance && a.Args[0].Args[0] == a.Args[1] && a.Args[2].IsConst(0):
		v.SetArgs(a.Args[0], f.Const(I32, 0))
		return f.foldCompareToZero(v, a.Args[0])
	case a.Op == OpCompare:
		v.Cond = a.Cond.Negated(a.Args[0].Type)
		v.SetArgs(a.Args[0].Resolved(), a.Args[1].Resolved())
	}
	return nil
}

// holdsFor reports whether the relation holds for operands that compare as the sign says.
func (c Cond) holdsFor(sign int) bool {
	switch c {
	case Eq:
		return sign == 0
	case Ne:
		return sign != 0
	case Lt, LtU:
		return sign < 0
	case Ge, GeU:
		return sign >= 0
	case Le, LeU:
		return sign <= 0
	}
	return sign > 0
}

func holds(c Cond, a, b *Value) bool {
	switch {
	case a.Type.IsFloat() && (math.IsNaN(a.Float()) || math.IsNaN(b.Float())):
		return c == Ne || c >= LtU
	case a.Type.IsFloat():
		return c.holdsFor(cmp.Compare(a.Float(), b.Float()))
	case c >= LtU:
		return c.holdsFor(cmp.Compare(a.Uint(), b.Uint()))
	}
	return c.holdsFor(cmp.Compare(a.Int, b.Int))
}
