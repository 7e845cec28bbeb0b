// Package mathematics has the functions of Math and MathF that the compiler does not expand, or expands only for usual arguments.
package mathematics

import (
	"math"

	"github.com/vitro/vitro/internal/base/exactmath"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A call is empty, since these functions need nothing of the runtime.
type call struct{}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{mathFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set { return functions.With(func(*vm.Thread) call { return call{} }) }

// mathFunctions computes those of MathF in float64, and rounds.
func mathFunctions() table {
	all := table{
		"Math::FusedMultiplyAdd":  binding.Func3(func(_ call, x, y, z float64) float64 { return math.FMA(x, y, z) }),
		"MathF::FusedMultiplyAdd": binding.Func3(func(_ call, x, y, z float32) float32 { return exactmath.FMA32(x, y, z) }),
		"Math::ModF": binding.Func2(func(_ call, x float64, whole mem.Ptr[float64]) (fraction float64) {
			*whole.At(), fraction = exactmath.Modf(x)
			return fraction
		}),
		"MathF::ModF": binding.Func2(func(_ call, x float32, whole mem.Ptr[float32]) float32 {
			w, fraction := exactmath.Modf(float64(x))
			whole.Set(float32(w))
			return float32(fraction)
		}),
		"Math::SinCos": binding.Proc3(func(_ call, x float64, sin, cos mem.Ptr[float64]) {
			sin.Set(dotnetNaN(exactmath.Sin(x)))
			cos.Set(dotnetNaN(exactmath.Cos(x)))
		}),
		"MathF::SinCos": binding.Proc3(func(_ call, x float32, sin, cos mem.Ptr[float32]) {
			sin.Set(float32(dotnetNaN(exactmath.Sin(float64(x)))))
			cos.Set(float32(dotnetNaN(exactmath.Cos(float64(x)))))
		}),
	}
	for name, f := range map[string]func(float64) float64{
		"Sin": exactmath.Sin, "Asin": exactmath.Asin, "Sinh": exactmath.Sinh, "Asinh": math.Asinh,
		"Cos": exactmath.Cos, "Acos": exactmath.Acos, "Cosh": exactmath.Cosh, "Acosh": math.Acosh,
		"Tan": exactmath.Tan, "Atan": exactmath.Atan, "Tanh": exactmath.Tanh, "Atanh": math.Atanh,
		"Exp": exactmath.Exp, "Log": exactmath.Log, "Log2": exactmath.Log2, "Log10": exactmath.Log10, "Cbrt": math.Cbrt,
	} {
		all["Math::"+name] = binding.Func1(func(_ call, x float64) float64 { return dotnetNaN(f(x)) })
		all["MathF::"+name] = binding.Func1(func(_ call, x float32) float32 { return float32(dotnetNaN(f(float64(x)))) })
	}
	for name, f := range map[string]func(x, y float64) float64{"Atan2": exactmath.Atan2, "Pow": exactmath.Pow} {
		all["Math::"+name] = binding.Func2(func(_ call, x, y float64) float64 { return dotnetNaN(f(x, y)) })
		all["MathF::"+name] = binding.Func2(func(_ call, x, y float32) float32 { return float32(dotnetNaN(f(float64(x), float64(y)))) })
	}
	return all
}

// dotnetNaN turns Go's NaN into double.NaN, whose bits differ.
func dotnetNaN(x float64) float64 {
	if math.IsNaN(x) {
		return math.Float64frombits(0xFFF8 << 48)
	}
	return x
}
