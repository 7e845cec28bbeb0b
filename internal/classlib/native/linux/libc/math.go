package libc

import (
	"math"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/exactmath"
	"github.com/vitro/vitro/internal/base/mem"
)

// A precision lets one definition serve both a function and its twin for floats, which computes in float64 and rounds.
type precision struct {
	suffix string
	arg    func(c call, index int) float64
	result func(float64) int
	store  func(to mem.Addr, x float64)
	round  func(float64) float64
}

var precisions = [...]precision{
	{"", call.double, fromDouble, mem.Store[float64], func(x float64) float64 { return x }},
	{"f", func(c call, index int) float64 { return float64(c.float(index)) }, func(x float64) int { return fromFloat(float32(x)) },
		func(to mem.Addr, x float64) { mem.Store(to, float32(x)) }, func(x float64) float64 { return float64(float32(x)) }},
}

// checked sets errno if a result is not finite though its arguments were.
func (p precision) checked(c call, result, x, y float64) int {
	result = p.round(result)
	switch {
	case math.IsNaN(result) && !math.IsNaN(x) && !math.IsNaN(y):
		c.fail(unix.EDOM)
	case math.IsInf(result, 0) && !math.IsInf(x, 0) && !math.IsInf(y, 0):
		c.fail(unix.ERANGE)
	}
	return p.result(result)
}

// underflowing sets errno if a function gives zero for arguments whose true result is not.
func (p precision) underflowing(f function, isNeverZero func(call) bool) function {
	return func(c call) int {
		result := f(c)
		if (result == p.result(0) || result == p.result(math.Copysign(0, -1))) && isNeverZero(c) {
			c.fail(unix.ERANGE)
		}
		return result
	}
}

func isOrdinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) }

func (p precision) binary(f func(x, y float64) float64) function {
	return func(c call) int { return p.checked(c, f(p.arg(c, 0), p.arg(c, 1)), p.arg(c, 0), p.arg(c, 1)) }
}

// floatFunctions are those that libc has too.
func floatFunctions() table {
	all := table{}
	for _, p := range precisions {
		scale := p.underflowing(func(c call) int { return p.checked(c, math.Ldexp(p.arg(c, 0), c.int(0)), p.arg(c, 0), 0) },
			func(c call) bool { return isOrdinary(p.arg(c, 0)) })
		for name, f := range (table{
			"ldexp":    scale,
			"scalbn":   scale,
			"copysign": p.binary(math.Copysign),
			"frexp": func(c call) int {
				fraction, exponent := math.Frexp(p.arg(c, 0))
				*at[int32](c, 0) = int32(exponent)
				return p.result(fraction)
			},
			"modf": func(c call) int {
				whole, fraction := exactmath.Modf(p.arg(c, 0))
				p.store(c.pointer(0), whole)
				return p.result(fraction)
			},
			"isnan": func(c call) int { return fromBool(math.IsNaN(p.arg(c, 0))) },
			"isinf": func(c call) int { return fromBool(math.IsInf(p.arg(c, 0), 1)) - fromBool(math.IsInf(p.arg(c, 0), -1)) },
		}) {
			all[name+p.suffix] = f
		}
	}
	return all
}

var mathFunctions = sync.OnceValue(func() table {
	all := table{
		"fma":        func(c call) int { return fromDouble(math.FMA(c.double(0), c.double(1), c.double(2))) },
		"fmaf":       func(c call) int { return fromFloat(exactmath.FMA32(c.float(0), c.float(1), c.float(2))) },
		"nextafter":  func(c call) int { return fromDouble(math.Nextafter(c.double(0), c.double(1))) },
		"nextafterf": func(c call) int { return fromFloat(math.Nextafter32(c.float(0), c.float(1))) },
	}
	for _, p := range precisions {
		for name, f := range unaryFunctions() {
			all[name+p.suffix] = func(c call) int { return p.checked(c, f(p.arg(c, 0)), p.arg(c, 0), 0) }
		}
		for name, f := range map[string]func(x, y float64) float64{
			"atan2":     exactmath.Atan2,
			"pow":       exactmath.Pow,
			"hypot":     hypot,
			"fmod":      math.Mod,
			"remainder": math.Remainder,
			"fdim":      positiveDifference,
			"fmax":      skippingNaN(math.Max),
			"fmin":      skippingNaN(math.Min),
		} {
			all[name+p.suffix] = p.binary(f)
		}
		for _, name := range []string{"exp", "exp2", "exp10", "erfc", "tgamma"} {
			all[name+p.suffix] = p.underflowing(all[name+p.suffix], func(c call) bool { return !math.IsInf(p.arg(c, 0), 0) })
		}
		for _, name := range []string{"pow", "atan2"} {
			areOrdinary := func(c call) bool { return isOrdinary(p.arg(c, 0)) && isOrdinary(p.arg(c, 1)) }
			all[name+p.suffix] = p.underflowing(all[name+p.suffix], areOrdinary)
		}
		for name, f := range map[string]func(float64) float64{
			"lround": math.Round, "llround": math.Round, "lrint": math.RoundToEven, "llrint": math.RoundToEven,
		} {
			all[name+p.suffix] = func(c call) int { return int(f(p.arg(c, 0))) }
		}
		all["ilogb"+p.suffix] = func(c call) int { return math.Ilogb(p.arg(c, 0)) }
		all["sincos"+p.suffix] = func(c call) int {
			p.store(c.pointer(0), exactmath.Sin(p.arg(c, 0)))
			p.store(c.pointer(1), exactmath.Cos(p.arg(c, 0)))
			return 0
		}
	}
	return all
})

func unaryFunctions() map[string]func(float64) float64 {
	return map[string]func(float64) float64{
		"sin": exactmath.Sin, "cos": exactmath.Cos, "tan": exactmath.Tan,
		"asin": exactmath.Asin, "acos": exactmath.Acos, "atan": exactmath.Atan,
		"sinh": exactmath.Sinh, "cosh": exactmath.Cosh, "tanh": exactmath.Tanh,
		"asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": exactmath.Exp, "expm1": math.Expm1, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"exp2":  func(x float64) float64 { return exactmath.Pow(2, x) },
		"exp10": func(x float64) float64 { return exactmath.Pow(10, x) },
		"log":   exactmath.Log, "log2": exactmath.Log2, "log10": exactmath.Log10, "log1p": math.Log1p, "logb": math.Logb,
		"fabs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc,
		"round": math.Round, "rint": math.RoundToEven, "nearbyint": math.RoundToEven,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma, "j0": math.J0, "j1": math.J1, "y0": math.Y0, "y1": math.Y1,
		"lgamma": func(x float64) float64 {
			// Go's is wrong at both ends: its logarithm takes no subnormal numbers.
			if math.Abs(x) < 0x1p-1022 {
				return -exactmath.Log(math.Abs(x))
			} else if math.IsInf(x, 0) {
				return math.Inf(1)
			}
			result, _ := math.Lgamma(x)
			return result
		},
	}
}

func positiveDifference(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

func skippingNaN(choose func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return choose(x, y)
	}
}

// hypot corrects Go's, which can miss even an exact result, by a step of Newton's with the squares' errors.
func hypot(x, y float64) float64 {
	h := math.Hypot(x, y)
	if !(h > 1e-140 && h < 1e140) {
		return h
	}
	large := max(math.Abs(x), math.Abs(y))
	small := min(math.Abs(x), math.Abs(y))
	hh, ll := float64(h*h), float64(large*large)
	excess := math.FMA(-small, small, hh-ll) + math.FMA(h, h, -hh) - math.FMA(large, large, -ll)
	return h - excess/(2*h)
}
