package ir

import (
	"cmp"
	"math"
	"slices"
)

// foldLanes is Fold for the operations on lanes.
func (f *Func) foldLanes(v *Value) *Value {
	if !slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Op != OpConst }) {
		return f.evaluateLanes(v)
	}
	if v.Commutes() && v.Args[0].Op == OpConst {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	switch {
	case v.Op == OpVecSelect:
		return foldVectorSelect(v)
	case OpVecAnd <= v.Op && v.Op <= OpVecAndNot:
		return f.foldBitwise(v)
	case len(v.Args) == 2 && !v.Mem.IsFloat():
		return f.foldIntegerLanes(v)
	}
	return nil
}

func foldVectorSelect(v *Value) *Value {
	mask := v.Args[0]
	yes, no := v.Args[1], v.Args[2]
	switch {
	case mask.IsConst(0), yes == no:
		return no
	case mask.isAllOnes():
		return yes
	case mask.Op == OpVecXor && mask.Args[1].isAllOnes():
		v.SetArgs(mask.Args[0].Resolved(), no, yes)
	case no.IsConst(0):
		v.Op = OpVecAnd
		v.SetArgs(mask, yes)
	case yes.IsConst(0):
		v.Op = OpVecAndNot
		v.SetArgs(no, mask)
	}
	return nil
}

func (f *Func) foldBitwise(v *Value) *Value {
	a, b := v.Args[0], v.Args[1]
	switch op := v.Op; {
	case op == OpVecAnd && b.IsConst(0), op == OpVecOr && b.isAllOnes():
		return b
	case b.IsConst(0), op == OpVecAnd && b.isAllOnes(), a == b && (op == OpVecAnd || op == OpVecOr):
		return a
	case a == b, op == OpVecAndNot && (a.IsConst(0) || b.isAllOnes()):
		return f.Const(v.Type, 0)
	case op == OpVecXor && b.isAllOnes() && a.Op == OpVecXor && a.Args[1].isAllOnes():
		return a.Args[0].Resolved()
	case op == OpVecAnd && b.Op == OpVecXor && b.Args[1].isAllOnes():
		v.Op = OpVecAndNot
		v.Args[1] = b.Args[0].Resolved()
	}
	return nil
}

func (f *Func) foldIntegerLanes(v *Value) *Value {
	a, b := v.Args[0], v.Args[1]
	switch v.Op {
	case OpVecAdd, OpVecSub, OpVecAddSat, OpVecSubSat, OpVecShl, OpVecShr:
		if b.IsConst(0) {
			return a
		}
	case OpVecMin, OpVecMax:
		if a == b {
			return a
		}
	case OpVecMul:
		switch factor, isUniform := b.uniformLane(v.Mem.Size()); {
		case !isUniform:
		case factor == 0:
			return b
		case factor == 1:
			return a
		}
	}
	return nil
}

// uniformLane returns what all lanes of a constant hold, if they agree.
func (v *Value) uniformLane(size int) (lane int64, ok bool) {
	if v.Op != OpConst {
		return 0, false
	}
	lane = v.ConstLane(size, 0)
	for index := 1; index < v.Type.Size()/size; index++ {
		if v.ConstLane(size, index) != lane {
			return 0, false
		}
	}
	return lane, true
}

// evaluateLanes returns the result of an operation on constants, or nil.
func (f *Func) evaluateLanes(v *Value) *Value {
	size := v.Mem.Size()
	if v.Op == OpVecSigns {
		signs := int64(0)
		for index := range v.Args[0].Type.Size() / size {
			signs |= v.Args[0].ConstLane(size, index) >> 63 & (1 << index)
		}
		return f.Const(I32, signs)
	}
	if v.Op == OpVecWiden {
		size = int(v.Int)
	}
	isKnown := true
	result := f.LaneConst(v.Type, size, func(index int) int64 {
		lane, ok := evaluateLane(v, index)
		isKnown = isKnown && ok
		return lane
	})
	if !isKnown {
		return nil
	}
	return result
}

// evaluateLane returns the bits of one lane of the result.
func evaluateLane(v *Value, index int) (int64, bool) {
	size := v.Mem.Size()
	count := v.Type.Size() / size
	var operands [3]int64
	for i, arg := range v.Args {
		operands[i] = arg.Int
		if arg.Type.IsVector() && index < arg.Type.Size()/size {
			operands[i] = arg.ConstLane(size, index)
		}
	}
	a, b := operands[0], operands[1]
	switch v.Op {
	case OpVecAnd:
		return a & b, true
	case OpVecOr:
		return a | b, true
	case OpVecXor:
		return a ^ b, true
	case OpVecAndNot:
		return a &^ b, true
	case OpVecSelect:
		return a&b | operands[2]&^a, true
	case OpVecShuffle:
		if uint64(b) >= uint64(count) {
			return 0, true
		}
		return v.Args[0].ConstLane(size, int(b)), true
	case OpVecNarrow:
		return v.Args[2*index/count].ConstLane(2*size, index%(count/2)), !v.Mem.IsFloat()
	}
	if v.Mem.IsFloat() {
		return evaluateFloatLane(v, floatOfLane(v.Mem, a), floatOfLane(v.Mem, b))
	}
	return evaluateIntegerLane(v, a, b)
}

func evaluateIntegerLane(v *Value, a, b int64) (int64, bool) {
	isUnsigned := v.Flags.Has(Unsigned) || v.Cond >= LtU
	order := cmp.Compare(a, b)
	if isUnsigned {
		order = cmp.Compare(uint64(a), uint64(b))
		a &= int64(uint64(math.MaxUint64) >> (64 - 8*v.Mem.Size()))
	}
	switch v.Op {
	case OpVecAdd:
		return a + b, true
	case OpVecSub:
		return a - b, true
	case OpVecMul:
		return a * b, true
	case OpVecShl:
		return a << (b & 63), true
	case OpVecShr:
		if isUnsigned {
			return int64(uint64(a) >> (b & 63)), true
		}
		return a >> (b & 63), true
	case OpVecMin, OpVecMax:
		if order < 0 == (v.Op == OpVecMin) {
			return a, true
		}
		return b, true
	case OpVecCompare:
		return maskLane(v.Cond.holdsFor(order)), true
	case OpVecAbs:
		return max(a, -a), true
	case OpVecWiden:
		return a, true
	}
	return 0, false
}

// evaluateFloatLane leaves NaN to the machine, as foldFloats does.
func evaluateFloatLane(v *Value, a, b float64) (int64, bool) {
	result := math.NaN()
	switch v.Op {
	case OpVecAdd:
		result = a + b
	case OpVecSub:
		result = a - b
	case OpVecMul:
		result = a * b
	case OpVecDiv:
		result = a / b
	case OpVecCompare:
		return maskLane(v.Cond.holdsFor(cmp.Compare(a, b))), !math.IsNaN(a) && !math.IsNaN(b)
	}
	if v.Mem == F32 {
		return int64(math.Float32bits(float32(result))), !math.IsNaN(result)
	}
	return int64(math.Float64bits(result)), !math.IsNaN(result)
}

func floatOfLane(t Type, bits int64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(uint64(bits))
}

func maskLane(isSet bool) int64 {
	if isSet {
		return -1
	}
	return 0
}
