package importer

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/elementary"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

func mathIntrinsic(name string) intrinsic {
	switch name {
	case "Sqrt":
		return floatFunction(ir.OpSqrt)
	case "Abs":
		return floatFunction(ir.OpAbs)
	case "Floor":
		return floatFunction(ir.OpFloor)
	case "Ceiling":
		return floatFunction(ir.OpCeil)
	case "Truncate":
		return floatFunction(ir.OpTrunc)
	case "Round":
		return floatFunction(ir.OpRoundEven)
	case "ReciprocalEstimate", "ReciprocalSqrtEstimate":
		return always(func(t *translator, m *types.Method) {
			v := t.popArgument(m, 0)
			if name == "ReciprocalSqrtEstimate" {
				v = t.op(ir.OpSqrt, v.Type, v)
			}
			t.pushValue(t.op(ir.OpDiv, v.Type, t.f.FloatConst(v.Type, 1), v))
		})
	case "FusedMultiplyAdd":
		return fusedMultiplyAdd
	case "MultiplyAddEstimate":
		return always(func(t *translator, m *types.Method) {
			if fusedMultiplyAdd(t, m) {
				return
			}
			addend := t.popArgument(m, 2)
			product := t.op(ir.OpMul, addend.Type, t.popArgument(m, 1), t.popArgument(m, 0))
			t.pushValue(t.op(ir.OpAdd, addend.Type, product, addend))
		})
	case "ConvertToIntegerNative":
		return always(convertNatively)
	case "BigMul":
		return bigMul
	case "DoubleToInt64Bits", "DoubleToUInt64Bits", "Int64BitsToDouble", "UInt64BitsToDouble",
		"SingleToInt32Bits", "SingleToUInt32Bits", "Int32BitsToSingle", "UInt32BitsToSingle":
		return unary(ir.OpBitcast)
	}
	return nil
}

// convertNatively gives what x64 does: the least integer for a number that does not fit, and the low bits of that for a
// small type. Before AVX-512 it has no unsigned conversion, so those saturate.
func convertNatively(t *translator, m *types.Method) {
	to := m.Args()[0]
	through := t.core.Int32
	switch to.Kind() {
	case types.Int64, types.IntPtr:
		through = t.core.Int64
	case types.Int32, types.Int16, types.UInt16, types.Char, types.Int8, types.UInt8:
	default:
		t.callDirect(m.Owner().MethodNamed("ConvertToInteger", 1).Instantiate(to), t.take(1))
		return
	}
	number := t.popArgument(m, 0)
	bits := 8 * through.Size()
	t.callDirect(m.Owner().MethodNamed("ConvertToInteger", 1).Instantiate(through), []item{scalar(number)})
	saturated := t.popValue()
	fits := t.compare(ir.Lt, number, t.f.FloatConst(number.Type, math.Ldexp(1, bits-1)))
	result := t.op(ir.OpSelect, saturated.Type, fits, saturated, t.f.Const(saturated.Type, -1<<(bits-1)))
	t.pushValue(t.convert(result, t.callee(m).result.parts[0].mem, true))
}

// unary applies an operation whose result is of the method's type.
func unary(op ir.Op) intrinsic {
	return always(func(t *translator, m *types.Method) {
		t.pushValue(t.op(op, t.callee(m).result.parts[0].mem, t.popArgument(m, 0)))
	})
}

func floatFunction(op ir.Op) intrinsic {
	return func(t *translator, m *types.Method) bool {
		c := t.callee(m)
		return len(c.params) == 1 && !c.result.isStruct && c.result.parts[0].mem.IsFloat() && unary(op)(t, m)
	}
}

// bigMul expands the overloads that give the low half through an address.
func bigMul(t *translator, m *types.Method) bool {
	if len(m.Signature().Params) != 3 || m.Signature().Params[0].Size() != m.Signature().Params[1].Size() {
		return false
	}
	low := t.popPointee()
	b := t.popArgument(m, 1)
	a := t.popArgument(m, 0)
	flags := ir.Flags(0)
	if m.Signature().Return == t.core.UInt64 {
		flags = ir.Unsigned
	}
	t.store(t.shape(t.core.Int64), low, scalar(t.op(ir.OpMul, ir.I64, a, b)))
	t.pushValue(t.flagged(ir.OpMulHigh, ir.I64, flags, a, b))
	return true
}

func bitIntrinsic(name string) intrinsic {
	count := func(compute func(t *translator, v *ir.Value) *ir.Value) intrinsic {
		return always(func(t *translator, m *types.Method) { t.pushValue(t.narrow(compute(t, t.popArgument(m, 0)))) })
	}
	counts := func(op ir.Op) intrinsic {
		return count(func(t *translator, v *ir.Value) *ir.Value { return t.op(op, numeric(v.Type), v) })
	}
	rotates := func(op ir.Op) intrinsic {
		return always(func(t *translator, m *types.Method) {
			by := t.popArgument(m, 1)
			v := t.popArgument(m, 0)
			t.pushValue(t.op(op, numeric(v.Type), v, by))
		})
	}
	switch name {
	case "PopCount":
		return counts(ir.OpPopCount)
	case "LeadingZeroCount":
		return counts(ir.OpLeadingZeros)
	case "TrailingZeroCount":
		return counts(ir.OpTrailingZeros)
	case "Log2":
		return count(func(t *translator, v *ir.Value) *ir.Value {
			number := numeric(v.Type)
			zeros := t.op(ir.OpLeadingZeros, number, t.op(ir.OpOr, number, v, t.f.Const(number, 1)))
			return t.op(ir.OpXor, number, zeros, t.f.Const(number, int64(8*number.Size()-1)))
		})
	case "RotateLeft":
		return rotates(ir.OpRotl)
	case "RotateRight":
		return rotates(ir.OpRotr)
	case "ReverseEndianness":
		return func(t *translator, m *types.Method) bool {
			s := t.callee(m).result
			return !s.isStruct && s.size >= 4 && unary(ir.OpByteSwap)(t, m)
		}
	}
	return nil
}

// computeUsualCases returns from an elementary function without a call into Go, where it can.
func (t *translator) computeUsualCases(args []item) {
	owner := t.method.Owner()
	function := elementary.Named(t.method.Name())
	if function == nil || !t.u.HasVectors || !owner.Is("System", "Math") && !owner.Is("System", "MathF") {
		return
	}
	var numbers []*ir.Value
	for _, arg := range args {
		numbers = append(numbers, t.convert(arg.value(), ir.F64, false))
	}
	result, holds := function(elementary.Builder{F: t.f, Emit: t.emit}, numbers)
	from := t.block
	usual := t.newBlock(t.block.Handler)
	unusual := t.newBlock(t.block.Handler)
	from.AddEdge(usual)
	from.AddEdge(unusual)
	t.end(ir.OpIf, holds).SetChance(1)
	t.block = usual
	t.pushValue(result)
	t.leaveMethod()
	t.block = unusual
}

func (t *translator) floatRemainder(x, y *ir.Value) *ir.Value {
	result := t.temp(t.shape(t.core.Float64))
	holds := t.int32(0)
	if t.u.HasVectors {
		var usual *ir.Value
		usual, holds = elementary.Remainder(elementary.Builder{F: t.f, Emit: t.emit}, []*ir.Value{x, y})
		t.storeScalar(ir.F64, result, usual)
	}
	from := t.block
	t.when(t.isZero(holds), func() {
		t.storeScalar(ir.I64, result, t.helper(abi.HelperFloatRem, ir.I64, t.op(ir.OpBitcast, ir.I64, x), t.op(ir.OpBitcast, ir.I64, y)))
	})
	if t.block != from {
		from.Terminator().SetChance(0)
	}
	return t.loadScalar(ir.F64, result)
}
