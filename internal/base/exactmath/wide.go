// Package exactmath has the functions of C's math library for which Go's are not exact enough.
//
// On .NET, Math.Log10(1000) is 3 and Math.Pow(10, 22) is 1e22, and programs print such results in full. So these carry
// the leading terms in twice the precision and round once, which nearly always gives the nearest float64, as C does.
package exactmath

import "math"

// A wide is the sum of two floats, of which the first is that sum, rounded.
type wide struct{ hi, lo float64 }

// The conversions here and in mul force a rounding. Without them Go may fuse a product into the sums that use it.
func exactSum(a, b float64) wide {
	a, b = float64(a), float64(b)
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a wide) add(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a wide) plus(b float64) wide { return a.add(wide{hi: b}) }

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) mul(b wide) wide {
	product := float64(a.hi * b.hi)
	rest := math.FMA(a.hi, b.hi, -product) + a.hi*b.lo + a.lo*b.hi
	sum := product + rest
	return wide{sum, rest - (sum - product)}
}

func (a wide) times(b float64) wide { return a.mul(wide{hi: b}) }

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	return exactSum(quotient, a.add(b.times(-quotient)).hi/b.hi)
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.hi)
	return exactSum(root, (math.FMA(-root, root, a.hi)+a.lo)/(2*root))
}

// Each constant's second part is what rounding the first loses. Go computes with constants exactly.
var (
	ln2      = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	ln10     = wide{math.Ln10, math.Ln10 - 0x1.26bb1bbb55516p+1}
	oneThird = wide{1.0 / 3, 1.0/3 - 0x1.5555555555555p-2}
)

// series returns the value at x of a polynomial whose coefficients are given from the constant term up.
func series(x float64, coefficients ...float64) (sum float64) {
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = sum*x + coefficients[i]
	}
	return sum
}

// Modf splits a number into its whole part and the rest. Unlike Go's, the rest of infinity is zero.
func Modf(x float64) (whole, fraction float64) {
	if math.IsInf(x, 0) {
		return x, math.Copysign(0, x)
	}
	return math.Modf(x)
}

// FMA32 returns x*y + z, rounded once.
func FMA32(x, y, z float32) float32 {
	sum := exactSum(float64(x)*float64(y), float64(z))
	// An odd last bit remembers that something was lost, so that rounding again cannot see a tie.
	if sum.lo != 0 && !math.IsNaN(sum.lo) && math.Float64bits(sum.hi)&1 == 0 {
		sum.hi = math.Nextafter(sum.hi, math.Copysign(math.Inf(1), sum.lo))
	}
	return float32(sum.hi)
}
