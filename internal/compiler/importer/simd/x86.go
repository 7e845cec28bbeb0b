package simd

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// IsX86Class reports whether all methods of a class in System.Runtime.Intrinsics.X86, and of its X64, are expanded.
func IsX86Class(name string) bool {
	switch name {
	case "X86Base", "Sse", "Sse2", "Sse3", "Ssse3", "Sse41", "Sse42", "Avx", "Avx2", "Fma", "Bmi1", "Bmi2", "Popcnt", "Lzcnt",
		"Aes", "Pclmulqdq":
		return true
	}
	return false
}

// X86 returns the expansion of a method of those classes, or nil if it has a real body.
func X86(name string) Expansion {
	if name == "DivRem" {
		return divRem
	}
	if expand := x86()[name]; expand != nil {
		return giving(expand)
	}
	return nil
}

var immediateKind = Kind{Lane: Lane{ir.U8, true}}

// NeedsConstant reports whether an x86 method can be expanded only if its last argument, a byte, is a constant.
func (c *Call) NeedsConstant() bool {
	free := []string{"ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic", "Crc32", "BitFieldExtract"}
	return len(c.Params) > 0 && c.Params[len(c.Params)-1] == immediateKind && !slices.Contains(free, c.Name) &&
		!strings.HasPrefix(c.Name, "Gather") // Its own body tries each scale.
}

// directly lists the methods that are one instruction on their arguments.
const directly = `
AddScalar=vadd@ AddSubtract=vaddsub% AlignRight=vpalignr Average=vpavg# BlendVariable=vpblendvb|vblendv% Blend=vpblend#|vblend%
CarrylessMultiply=vpclmulqdq Compare=vcmp% CompareScalar=vcmp@ Decrypt=vaesdec DecryptLast=vaesdeclast DivideScalar=vdiv@
DotProduct=vdp% DuplicateOddIndexed=vmovshdup Encrypt=vaesenc EncryptLast=vaesenclast ExtractLowestSetBit=blsi
GetMaskUpToLowestSetBit=blsmsk HorizontalAdd=vphadd#|vhadd% HorizontalAddSaturate=vphaddsw HorizontalSubtract=vphsub#|vhsub%
HorizontalSubtractSaturate=vphsubsw InverseMixColumns=vaesimc KeygenAssist=vaeskeygenassist MaxScalar=vmax@ MinScalar=vmin@
MinHorizontal=vphminposuw MoveAndDuplicate=vmovddup MoveHighAndDuplicate=vmovshdup MoveLowAndDuplicate=vmovsldup MoveHighToLow=vmovhlps
MoveLowToHigh=vmovlhps MultipleSumAbsoluteDifferences=vmpsadbw MultiplyScalar=vmul@ MultiplyHigh=vpmulh~w
MultiplyHighRoundScale=vpmulhrsw MultiplyAddScalar=vfmadd213@ MultiplyAddNegated=vfnmadd213% MultiplyAddNegatedScalar=vfnmadd213@
MultiplySubtract=vfmsub213% MultiplySubtractScalar=vfmsub213@ MultiplySubtractNegated=vfnmsub213%
MultiplySubtractNegatedScalar=vfnmsub213@ MultiplyAddSubtract=vfmaddsub213% MultiplySubtractAdd=vfmsubadd213% ParallelBitDeposit=pdep
ParallelBitExtract=pext Permute=vpermil%i Permute2x128=vperm2i128 Permute4x64=vpermq PermuteVar=vpermil% Reciprocal=vrcpps
ReciprocalSqrt=vrsqrtps ResetLowestSetBit=blsr ShiftLeftLogical128BitLane=vpslldq ShiftRightLogical128BitLane=vpsrldq
ShiftLeftLogicalVariable=vpsllv# ShiftRightArithmeticVariable=vpsravd ShiftRightLogicalVariable=vpsrlv# ShuffleHigh=vpshufhw
ShuffleLow=vpshuflw Sign=vpsign# Shuffle=vpshuf#|vshuf% SubtractScalar=vsub@ SumAbsoluteDifferences=vpsadbw TestC=vptestc|vtest%c
TestZ=vptestz|vtest%z TestNotZAndNotC=vptestnzc|vtest%nzc ZeroHighBits=bzhi`

// The immediates of the rounding instructions. All but the first leave the inexact flag alone.
const (
	asConfigured = 4
	toNearest    = 8
	down         = 9
	up           = 10
	toZero       = 11
)

var x86 = sync.OnceValue(func() map[string]recipe {
	all := named(map[string]recipe{
		"AndNot":               andNot,
		"MoveMask":             unary(builder.signs),
		"Multiply":             multiply,
		"DuplicateEvenIndexed": bySize(4, "vmovsldup", "vmovddup"),
		"MultiplyAddAdjacent":  bySize(1, "vpmaddubsw", "vpmaddwd"),
		"PackSignedSaturate":   bySize(2, "vpacksswb", "vpackssdw"),
		"PackUnsignedSaturate": bySize(2, "vpackuswb", "vpackusdw"),
		"UnpackLow":            unpack("l"),
		"UnpackHigh":           unpack("h"),
		"PermuteVar8x32":       func(b builder) *ir.Value { return b.op("vpermd", b.Args[1], b.Args[0]) },
		"ShiftLeftLogical":     func(b builder) *ir.Value { return b.shift(ir.OpVecShl, false, "vpsll#") },
		"ShiftRightLogical":    func(b builder) *ir.Value { return b.shift(ir.OpVecShr, true, "vpsrl#") },
		"ShiftRightArithmetic": func(b builder) *ir.Value { return b.shift(ir.OpVecShr, false, "vpsra#") },
		"SqrtScalar":           onFirstLane(0, "vsqrt@"),
		"ReciprocalScalar":     onFirstLane(0, "vrcpss"),
		"ReciprocalSqrtScalar": onFirstLane(0, "vrsqrtss"),
		"MoveScalar":           moveScalar,

		"Extract ExtractVector128": func(b builder) *ir.Value { return b.laneAt(b.Args[0], b.Result.mem(), b.offsetOf(b.Result)) },
		"Insert InsertVector128":   insert,

		"ConvertToInt32 ConvertToUInt32 ConvertToInt64 ConvertToUInt64": toScalar("vcvt@2si"),
		"ConvertToInt32WithTruncation ConvertToInt64WithTruncation":     toScalar("vcvtt@2si"),
		"ConvertScalarToVector128Single ConvertScalarToVector128Double": toFirstFloat,
		`ConvertScalarToVector128Int32 ConvertScalarToVector128UInt32 ConvertScalarToVector128Int64
		 ConvertScalarToVector128UInt64`: portable()["CreateScalar"],
		`ConvertToVector128Int16 ConvertToVector128Int32 ConvertToVector128Int64 ConvertToVector128Single ConvertToVector128Double
		 ConvertToVector256Int16 ConvertToVector256Int32 ConvertToVector256Int64
		 ConvertToVector256Single ConvertToVector256Double`: convert,
		"ConvertToVector128Int32WithTruncation ConvertToVector256Int32WithTruncation": direct("vcvtt%2dq"),
	})
	for _, part := range []map[string]recipe{x86Memory(), x86Integers(), x86Comparisons()} {
		for name, expand := range part {
			all[name] = expand
		}
	}
	for entry := range strings.FieldsSeq(directly) {
		name, pattern, _ := strings.Cut(entry, "=")
		all[name] = direct(pattern)
	}
	for name, op := range map[string]ir.Op{
		"Abs": ir.OpVecAbs, "Add": ir.OpVecAdd, "AddSaturate": ir.OpVecAddSat, "And": ir.OpVecAnd, "Divide": ir.OpVecDiv,
		"Max": ir.OpVecMax, "Min": ir.OpVecMin, "MultiplyAdd": ir.OpVecMulAdd, "MultiplyLow": ir.OpVecMul, "Or": ir.OpVecOr,
		"Sqrt": ir.OpVecSqrt, "Subtract": ir.OpVecSub, "SubtractSaturate": ir.OpVecSubSat, "Xor": ir.OpVecXor,
	} {
		all[name] = lanewise(op)
	}
	for name, mode := range map[string]int64{"RoundCurrentDirection": asConfigured, "RoundToNearestInteger": toNearest, "Floor": down,
		"RoundToNegativeInfinity": down, "Ceiling": up, "RoundToPositiveInfinity": up, "RoundToZero": toZero} {
		all[name] = func(b builder) *ir.Value { return b.with(mode, "vround%", b.Args[0]) }
		all[name+"Scalar"] = onFirstLane(mode, "vround@")
	}
	return all
})

func andNot(b builder) *ir.Value {
	if b.t == ir.Void {
		return direct("andn")(b)
	}
	return b.onLanes(ir.OpVecAndNot, b.Args[1], b.Args[0])
}

// multiply gives the full products of the even lanes, if they are integers.
func multiply(b builder) *ir.Value {
	if b.lane.isFloat() {
		return b.onLanes(ir.OpVecMul, b.Args...)
	}
	return direct("vpmul~dq")(b)
}

// shift is the IR's operation where that is defined. The instruction takes any count.
func (b builder) shift(op ir.Op, shiftsInZeros bool, pattern string) *ir.Value {
	x, count := b.Args[0], b.Args[1]
	switch {
	case count.Type.IsVector():
	case count.Op == ir.OpConst && count.Uint() < uint64(b.lane.bits()):
		b.lane.Unsigned = shiftsInZeros
		return b.onLanes(op, x, count)
	default:
		count = b.withLane(b.sized(ir.V128).zero(), ir.I32, 0, count)
	}
	return b.op(pattern, x, count)
}

func bySize(size int, ifSo, otherwise string) recipe {
	return func(b builder) *ir.Value { return direct(pick(b.lane.size() == size, ifSo, otherwise))(b) }
}

func unpack(side string) recipe {
	return func(b builder) *ir.Value {
		sizes := [...]string{"bw", "wd", "dq", "qdq"}[bits.TrailingZeros(uint(b.lane.size()))]
		return direct("vpunpck" + side + sizes + "|vunpck" + side + "%")(b)
	}
}

// onFirstLane takes the other lanes from the first argument.
func onFirstLane(immediate int64, pattern string) recipe {
	return func(b builder) *ir.Value { return b.with(immediate, pattern, b.Args[0], b.Args[len(b.Args)-1]) }
}

func moveScalar(b builder) *ir.Value {
	if len(b.Args) == 1 {
		return b.withLane(b.zero(), ir.V64, 0, b.Args[0])
	}
	return b.with(1, "vblend%", b.Args...)
}

func (k Kind) mem() ir.Type { return pick(k.Vector != ir.Void, k.Vector, k.Mem) }

// offsetOf returns where the part lies that the last argument counts.
func (b builder) offsetOf(part Kind) int {
	return int(b.Args[len(b.Args)-1].Int) * part.mem().Size() % b.t.Size()
}

func insert(b builder) *ir.Value {
	if b.Params[1].Vector == b.t {
		return direct("vinsertps")(b)
	}
	return b.withLane(b.Args[0], b.Params[1].mem(), b.offsetOf(b.Params[1]), b.Args[1])
}

func toScalar(pattern string) recipe {
	return func(b builder) *ir.Value {
		if b.lane.isFloat() {
			return direct(pattern)(b)
		}
		return b.laneAt(b.Args[0], b.lane.Mem, 0)
	}
}

func toFirstFloat(b builder) *ir.Value {
	return direct("vcvt" + b.Params[1].mnemonic("si|@") + "2@")(b)
}

func convert(b builder) *ir.Value {
	from := b.Params[0]
	x := b.Args[0]
	t := b.resultType()
	if from.isFloat() || b.Result.isFloat() {
		return direct("vcvt" + from.mnemonic("dq|%") + "2" + b.Result.mnemonic("dq|%"))(b)
	}
	if from.IsPointer {
		mem := [...]ir.Type{2: ir.U16, 4: ir.F32, 8: ir.V64, 16: ir.V128}[t.Size()/b.Result.size()*from.size()]
		x = b.scalar(ir.OpBitcast, ir.V128, 0, b.load(mem, x))
	}
	b.lane = from.Lane
	return b.widen(t, x)
}

// floatPredicates are the immediates of VCMPSS.
var floatPredicates = [ir.CondCount]int64{
	ir.Eq: 0, ir.Lt: 1, ir.Le: 2, ir.Ne: 4, ir.GeU: 5, ir.GtU: 6, ir.LtU: 9, ir.LeU: 10, ir.Ge: 13, ir.Gt: 14,
}

func x86Comparisons() map[string]recipe {
	all := map[string]recipe{}
	add := func(name string, predicate int64) {
		all["Compare"+name] = func(b builder) *ir.Value { return b.with(predicate, "vcmp%", b.Args...) }
		all["CompareScalar"+name] = func(b builder) *ir.Value { return b.with(predicate, "vcmp@", b.Args...) }
	}
	add("Unordered", 3)
	add("Ordered", 7)
	for name, cond := range map[string]ir.Cond{
		"Equal": ir.Eq, "NotEqual": ir.Ne, "LessThan": ir.Lt, "LessThanOrEqual": ir.Le, "GreaterThan": ir.Gt, "GreaterThanOrEqual": ir.Ge,
		"NotLessThan": ir.GeU, "NotLessThanOrEqual": ir.GtU, "NotGreaterThan": ir.LeU, "NotGreaterThanOrEqual": ir.LtU,
	} {
		add(name, floatPredicates[cond])
		all["Compare"+name] = func(b builder) *ir.Value { return b.relate(cond, b.Args[0], b.Args[1]) }
		firstLanes := func(b builder) *ir.Value {
			return b.compare(cond, b.laneAt(b.Args[0], b.lane.Mem, 0), b.laneAt(b.Args[1], b.lane.Mem, 0))
		}
		all["CompareScalarOrdered"+name], all["CompareScalarUnordered"+name] = firstLanes, firstLanes
	}
	return all
}
