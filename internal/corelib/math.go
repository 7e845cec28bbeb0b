package corelib

import (
	"math"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/libm"
	"github.com/vitro/vitro/internal/mem"
)

// mathFunctions leaves out what the compiler expands. MathF computes in float64 and rounds.
func mathFunctions() table {
	all := table{
		"Math::FusedMultiplyAdd":  binding.Func3(func(_ call, x, y, z float64) float64 { return math.FMA(x, y, z) }),
		"MathF::FusedMultiplyAdd": binding.Func3(func(_ call, x, y, z float32) float32 { return libm.FMA32(x, y, z) }),
		"Math::ModF": binding.Func2(func(_ call, x float64, whole mem.Ptr[float64]) (fraction float64) {
			*whole.At(), fraction = libm.Modf(x)
			return fraction
		}),
		"MathF::ModF": binding.Func2(func(_ call, x float32, whole mem.Ptr[float32]) float32 {
			w, fraction := libm.Modf(float64(x))
			whole.Set(float32(w))
			return float32(fraction)
		}),
		"Math::SinCos": binding.Proc3(func(_ call, x float64, sin, cos mem.Ptr[float64]) {
			sin.Set(dotnetNaN(libm.Sin(x)))
			cos.Set(dotnetNaN(libm.Cos(x)))
		}),
		"MathF::SinCos": binding.Proc3(func(_ call, x float32, sin, cos mem.Ptr[float32]) {
			sin.Set(float32(dotnetNaN(libm.Sin(float64(x)))))
			cos.Set(float32(dotnetNaN(libm.Cos(float64(x)))))
		}),
	}
	for name, f := range map[string]func(float64) float64{
		"Acos": libm.Acos, "Acosh": math.Acosh, "Asin": libm.Asin, "Asinh": math.Asinh, "Atan": libm.Atan, "Atanh": math.Atanh,
		"Cbrt": math.Cbrt, "Cos": libm.Cos, "Cosh": libm.Cosh, "Exp": libm.Exp, "Log": libm.Log, "Log10": libm.Log10,
		"Log2": libm.Log2, "Sin": libm.Sin, "Sinh": libm.Sinh, "Tan": libm.Tan, "Tanh": libm.Tanh,
	} {
		all["Math::"+name] = binding.Func1(func(_ call, x float64) float64 { return dotnetNaN(f(x)) })
		all["MathF::"+name] = binding.Func1(func(_ call, x float32) float32 { return float32(dotnetNaN(f(float64(x)))) })
	}
	for name, f := range map[string]func(x, y float64) float64{"Atan2": libm.Atan2, "Pow": libm.Pow} {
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
