package simd

import (
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Portable returns the expansion of a method of Vector128, Vector256 or Vector, or nil.
func Portable(name string) Expansion {
	if IsConversion(name) {
		return giving(reinterpret)
	}
	if expand := portable()[name]; expand != nil {
		return giving(expand)
	}
	return nil
}

// IsConversion reports whether a portable method only gives a vector another type. Only those take Vector2, 3 and 4.
func IsConversion(name string) bool { return strings.HasPrefix(name, "As") }

type recipe = func(b builder) *ir.Value

// named gives each recipe under all of its names.
func named(recipes map[string]recipe) map[string]recipe {
	all := map[string]recipe{}
	for names, expand := range recipes {
		for name := range strings.FieldsSeq(names) {
			all[name] = expand
		}
	}
	return all
}

var portable = sync.OnceValue(func() map[string]recipe {
	all := named(map[string]recipe{
		"op_Addition Add":                  lanewise(ir.OpVecAdd),
		"op_Subtraction Subtract":          lanewise(ir.OpVecSub),
		"op_Multiply Multiply":             lanewise(ir.OpVecMul),
		"op_Division Divide":               onFloats(lanewise(ir.OpVecDiv)),
		"op_BitwiseAnd BitwiseAnd":         lanewise(ir.OpVecAnd),
		"op_BitwiseOr BitwiseOr":           lanewise(ir.OpVecOr),
		"op_ExclusiveOr Xor":               lanewise(ir.OpVecXor),
		"AndNot":                           lanewise(ir.OpVecAndNot),
		"op_OnesComplement OnesComplement": unary(builder.not),
		"op_UnaryNegation Negate":          unary(builder.negate),
		"Abs":                              unary(builder.abs),
		"AddSaturate":                      saturating(ir.OpVecAddSat),
		"SubtractSaturate":                 saturating(ir.OpVecSubSat),
		"Min MinNumber":                    onIntegers(lanewise(ir.OpVecMin)),
		"Max MaxNumber":                    onIntegers(lanewise(ir.OpVecMax)),
		"MinNative":                        lanewise(ir.OpVecMin),
		"MaxNative":                        lanewise(ir.OpVecMax),
		"Sqrt SquareRoot":                  onFloats(lanewise(ir.OpVecSqrt)),
		"Round":                            rounding(ir.OpVecRoundEven),
		"Floor":                            rounding(ir.OpVecFloor),
		"Ceiling":                          rounding(ir.OpVecCeil),
		"Truncate":                         rounding(ir.OpVecTrunc),
		"Sum":                              unary(builder.sum),

		"FusedMultiplyAdd MultiplyAddEstimate":    onFloats(lanewise(ir.OpVecMulAdd)),
		"op_LeftShift ShiftLeft":                  shifting(ir.OpVecShl, false),
		"op_RightShift ShiftRightArithmetic":      shifting(ir.OpVecShr, false),
		"op_UnsignedRightShift ShiftRightLogical": shifting(ir.OpVecShr, true),

		"op_Equality":                comparing(ir.Eq, builder.all),
		"op_Inequality":              comparing(ir.Eq, func(b builder, mask *ir.Value) *ir.Value { return b.isZero(b.all(mask)) }),
		"ConditionalSelect":          lanewise(ir.OpVecSelect),
		"ExtractMostSignificantBits": unary(builder.signs),

		"get_Zero":       builder.zero,
		"get_AllBitsSet": func(b builder) *ir.Value { return b.repeat(-1) },
		"get_One":        func(b builder) *ir.Value { return b.splat(b.number(1)) },
		"get_Indices":    func(b builder) *ir.Value { return b.build(b.number) },
		"Create":         create,
		"CreateScalar":   func(b builder) *ir.Value { return b.withLane(b.zero(), b.lane.Mem, 0, b.Args[0]) },

		"CreateScalarUnsafe":                     func(b builder) *ir.Value { return b.scalar(ir.OpBitcast, b.t, 0, b.Args[0]) },
		"ToVector256 ToVector256Unsafe GetLower": reinterpret,

		"GetUpper":    func(b builder) *ir.Value { return b.upper(b.Args[0]) },
		"WithLower":   func(b builder) *ir.Value { return b.withLane(b.Args[0], ir.V128, 0, b.Args[1]) },
		"WithUpper":   func(b builder) *ir.Value { return b.withLane(b.Args[0], ir.V128, halfSize, b.Args[1]) },
		"ToScalar":    func(b builder) *ir.Value { return b.laneAt(b.Args[0], b.lane.Mem, 0) },
		"GetElement":  element,
		"WithElement": element,

		"Load LoadAligned LoadAlignedNonTemporal LoadUnsafe": func(b builder) *ir.Value { return b.load(b.t, b.address(0)) },
		"Store StoreAligned StoreAlignedNonTemporal StoreUnsafe": func(b builder) *ir.Value {
			return b.store(b.t, b.address(1), b.Args[0])
		},

		"Narrow":               narrow,
		"NarrowWithSaturation": narrowSaturating,
		"WidenLower":           func(b builder) *ir.Value { return b.widen(b.t, b.lower(b.Args[0])) },
		"WidenUpper":           widenUpper,
		"ConvertToSingle":      toSingle,
		"ConvertToInt32":       lanewise(ir.OpVecFloatToInt),
		"ConvertToInt32Native": direct("vcvttps2dq"),
		"Shuffle":              shuffle,
		"ShuffleNative":        shuffleNative,
	})
	for name, cond := range map[string]ir.Cond{
		"Equals": ir.Eq, "LessThan": ir.Lt, "LessThanOrEqual": ir.Le, "GreaterThan": ir.Gt, "GreaterThanOrEqual": ir.Ge,
	} {
		all[name] = comparing(cond, func(_ builder, mask *ir.Value) *ir.Value { return mask })
		all[name+"All"] = comparing(cond, builder.all)
		all[name+"Any"] = comparing(cond, builder.any)
	}
	return all
})

func unary(apply func(b builder, x *ir.Value) *ir.Value) recipe {
	return func(b builder) *ir.Value { return apply(b, b.Args[0]) }
}

// lanewise is one operation on the call's arguments. It also serves the overloads that take a scalar for one of the vectors.
func lanewise(op ir.Op) recipe {
	return func(b builder) *ir.Value {
		args := slices.Clone(b.Args)
		for i, arg := range args {
			if !arg.Type.IsVector() {
				args[i] = b.splat(arg)
			}
		}
		return b.onLanes(op, args...)
	}
}

// direct is one instruction on the call's arguments. A last one that is a byte is its immediate.
func direct(pattern string) recipe {
	return func(b builder) *ir.Value {
		args, immediate := b.Args, int64(0)
		if last := len(args) - 1; b.Params[last] == immediateKind {
			args, immediate = args[:last], args[last].Int
		}
		return b.instruction(ir.OpMachine, b.resultType(), pattern, immediate, args...)
	}
}

func only(applies func(b builder) bool, expand recipe) recipe {
	return func(b builder) *ir.Value {
		if !applies(b) {
			return nil
		}
		return expand(b)
	}
}

func onFloats(expand recipe) recipe {
	return only(func(b builder) bool { return b.lane.isFloat() }, expand)
}

func onIntegers(expand recipe) recipe {
	return only(func(b builder) bool { return !b.lane.isFloat() }, expand)
}

func saturating(op ir.Op) recipe {
	return only(func(b builder) bool { return b.lane.size() <= 2 }, lanewise(op))
}

func rounding(op ir.Op) recipe {
	return only(func(b builder) bool { return b.lane.isFloat() && len(b.Args) == 1 }, lanewise(op))
}

func shifting(op ir.Op, shiftsInZeros bool) recipe {
	return only(func(b builder) bool { return b.Args[1].Type == ir.I32 }, func(b builder) *ir.Value {
		b.lane = b.lane.integer()
		b.lane.Unsigned = b.lane.Unsigned || shiftsInZeros
		return b.onLanes(op, b.Args[0], b.scalar(ir.OpAnd, ir.I32, 0, b.Args[1], b.F.Const(ir.I32, b.lane.bits()-1)))
	})
}

func comparing(cond ir.Cond, reduce func(b builder, mask *ir.Value) *ir.Value) recipe {
	return func(b builder) *ir.Value { return reduce(b, b.relate(cond, b.Args[0], b.Args[1])) }
}

// address returns what a pointer argument points at, or the element that the following argument counts from there.
func (b builder) address(index int) *ir.Value {
	address := b.Args[index]
	if index+1 == len(b.Args) {
		return address
	}
	distance := b.scalar(ir.OpMul, ir.I64, 0, b.Args[index+1], b.F.Const(ir.I64, int64(b.Params[index].size())))
	return b.scalar(ir.OpAdd, ir.Byref, 0, address, distance)
}
