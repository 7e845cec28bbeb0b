package exactmath

import "math"

// Three floats add up to a quarter turn.
const (
	quarter1 = 0x1.921fb54442d18p+0
	quarter2 = 0x1.1a62633145c07p-54
	quarter3 = math.Pi/2 - quarter1 - quarter2
)

// isReducible says that those three are enough to take whole turns from an angle. Zero is left out for its sign.
func isReducible(x float64) bool { return x != 0 && math.Abs(x) < 1<<45 }

// reduce returns a small angle, and the number of quarter turns that were taken away.
func reduce(x float64) (wide, int) {
	turns := wide{hi: -math.RoundToEven(x * (2 / math.Pi))}
	return turns.times(quarter1).plus(x).add(turns.times(quarter2)).plus(turns.hi * quarter3), int(-turns.hi)
}

// sine returns that of a small angle plus some quarter turns.
func sine(r wide, turns int) (result wide) {
	square := r.mul(r)
	if z := square.hi; turns&1 == 0 {
		tail := z * series(z, -1.0/60, 1.0/2520, -1.0/181440, 1.0/19958400,
			-1.0/3113510400, 1.0/653837184000, -1.0/177843714048000, 1.0/60822550204416000)
		result = r.add(r.mul(square).mul(oneThird.plus(tail)).times(-0.5))
	} else {
		tail := z * series(z, -1.0/90, 1.0/5040, -1.0/453600, 1.0/59875200, -1.0/10897286400, 1.0/2615348736000, -1.0/800296713216000)
		result = square.mul(square).mul(oneThird.plus(tail)).times(0.125).add(square.times(-0.5)).plus(1)
	}
	if turns&2 != 0 {
		return result.neg()
	}
	return result
}

// Sin returns the sine.
func Sin(x float64) float64 {
	if !isReducible(x) {
		return math.Sin(x)
	}
	return sine(reduce(x)).hi
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !isReducible(x) {
		return math.Cos(x)
	}
	r, turns := reduce(x)
	return sine(r, turns+1).hi
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !isReducible(x) {
		return math.Tan(x)
	}
	r, turns := reduce(x)
	return sine(r, turns).div(sine(r, turns+1)).hi
}

func angleOf(y, x wide) float64 {
	const tiny, huge = 1e-150, 1e150
	guess := math.Atan2(y.hi, x.hi)
	size := math.Abs(x.hi) + math.Abs(y.hi)
	if !(tiny < size && size < huge && math.Abs(guess) > tiny) {
		return guess
	}
	return correctedAngle(guess, y, x).hi
}

// correctedAngle adds to a guess how far a point lies off the line at that angle.
func correctedAngle(guess float64, y, x wide) wide {
	r, turns := reduce(guess)
	sin := sine(r, turns)
	cos := sine(r, turns+1)
	return exactSum(guess, y.mul(cos).add(x.mul(sin).neg()).hi/(x.hi*cos.hi+y.hi*sin.hi))
}

// Atan2 returns the angle of a point.
func Atan2(y, x float64) float64 { return angleOf(wide{hi: y}, wide{hi: x}) }

// Atan returns the arctangent.
func Atan(x float64) float64 { return Atan2(x, 1) }

// otherLeg is for a triangle whose hypotenuse is 1.
func otherLeg(x float64) wide {
	if math.Abs(x) == 1 {
		return wide{}
	}
	return exactSum(1, -x).mul(exactSum(1, x)).sqrt()
}

// Asin returns the arcsine.
func Asin(x float64) float64 { return angleOf(wide{hi: x}, otherLeg(x)) }

// Acos returns the arccosine.
func Acos(x float64) float64 { return angleOf(otherLeg(x), wide{hi: x}) }
