package exactmath

import "math"

// log is for a positive, finite x. It uses log(m) = 2 atanh((m-1)/(m+1)).
func log(x float64) wide {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	s := wide{hi: m - 1}.div(exactSum(m, 1))
	square := s.mul(s)
	tail := square.hi * series(square.hi, 1.0/5, 1.0/7, 1.0/9, 1.0/11, 1.0/13, 1.0/15, 1.0/17, 1.0/19, 1.0/21, 1.0/23, 1.0/25, 1.0/27)
	return s.add(s.mul(square).mul(oneThird.plus(tail))).times(2).add(ln2.times(float64(k)))
}

// expm1 returns e^r - 1 and k, where x = r + k ln 2 and r is small.
func expm1(x wide) (wide, int) {
	k := math.RoundToEven(x.hi / math.Ln2)
	r := x.add(ln2.times(-k))
	tail := r.hi * series(r.hi, 1.0/12, 1.0/60, 1.0/360, 1.0/2520, 1.0/20160, 1.0/181440, 1.0/1814400, 1.0/19958400,
		1.0/239500800, 1.0/3113510400, 1.0/43589145600, 1.0/653837184000, 1.0/10461394944000)
	return r.add(r.mul(r).times(0.5).mul(r.mul(oneThird.plus(tail)).plus(1))), int(k)
}

// limitOfExp is past where e^x overflows or vanishes.
const limitOfExp = 750

func exp(x wide) float64 {
	if !(math.Abs(x.hi) < limitOfExp) {
		return math.Exp(x.hi)
	}
	rest, k := expm1(x)
	return math.Ldexp(rest.plus(1).hi, k)
}

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func logTo(base wide, x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).div(base).hi
}

// Exp returns e to the power x.
func Exp(x float64) float64 { return exp(wide{hi: x}) }

// Log returns the natural logarithm.
func Log(x float64) float64 { return logTo(wide{hi: 1}, x) }

// Log2 returns the binary logarithm.
func Log2(x float64) float64 { return logTo(ln2, x) }

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 { return logTo(ln10, x) }

// Pow returns x to the power y.
func Pow(x, y float64) float64 {
	const huge = 1 << 63
	switch {
	case y == 2:
		return x * x
	case !isPositiveFinite(math.Abs(x)) || !(math.Abs(y) < huge) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	case x < 0 && int64(y)%2 != 0:
		return -exp(log(-x).times(y))
	}
	return exp(log(math.Abs(x)).times(y))
}

// hyperbolic returns e^x - e^-x and e^x + e^-x, for an x of moderate size.
func hyperbolic(x float64) (difference, sum wide) {
	grown, k := expm1(wide{hi: x})
	if k != 0 {
		grown = grown.plus(1).times(math.Ldexp(1, k)).plus(-1)
	}
	shrunk := grown.div(grown.plus(1))
	return grown.add(shrunk), grown.add(shrunk.neg()).plus(2)
}

// isModerate excludes zero, whose sign matters, and what would overflow on the way.
func isModerate(x float64) bool { return x != 0 && math.Abs(x) < 700 }

// isLarge says that e^x may overflow where its half does not.
func isLarge(x float64) bool { return math.Abs(x) >= 700 && math.Abs(x) < limitOfExp }

func halfExp(x float64) float64 { return exp(ln2.neg().plus(math.Abs(x))) }

// Sinh returns the hyperbolic sine.
func Sinh(x float64) float64 {
	if isLarge(x) {
		return math.Copysign(halfExp(x), x)
	} else if !isModerate(x) {
		return math.Sinh(x)
	}
	difference, _ := hyperbolic(math.Abs(x))
	return math.Copysign(difference.hi/2, x)
}

// Cosh returns the hyperbolic cosine.
func Cosh(x float64) float64 {
	if isLarge(x) {
		return halfExp(x)
	} else if !isModerate(x) {
		return math.Cosh(x)
	}
	_, sum := hyperbolic(math.Abs(x))
	return sum.hi / 2
}

// Tanh returns the hyperbolic tangent.
func Tanh(x float64) float64 {
	if !isModerate(x) {
		return math.Tanh(x)
	}
	difference, sum := hyperbolic(math.Abs(x))
	return math.Copysign(difference.div(sum).hi, x)
}
