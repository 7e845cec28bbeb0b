package exactmath

import (
	"encoding/binary"
	"math"
	"sync"
)

// Generated code computes the commonest functions itself, from these tables of float64 as they lie in memory.

// Steps is the number of rows for each power of two, or each half turn.
const Steps = 128

// LogStart is the bits of the least number that LogTable covers. It goes up to twice that, so that 1 lies inside.
const LogStart = 0x3FE6 << 48

// Ln2, Ln10 and HalfTurn, which is pi, are each a sum of floats.
var (
	Ln2      = [...]float64{ln2.hi, ln2.lo}
	Ln10     = [...]float64{ln10.hi, ln10.lo}
	HalfTurn = [...]float64{2 * quarter1, 2 * quarter2, 2 * quarter3}
)

func table(rows int, row func(i float64) []float64) func() string {
	return sync.OnceValue(func() string {
		var bytes []byte
		for i := range rows {
			for _, x := range row(float64(i)) {
				bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(x))
			}
		}
		return string(bytes)
	})
}

// ExpTable has the two parts of 2^(i/Steps).
var ExpTable = table(Steps, func(i float64) []float64 {
	rest, k := expm1(ln2.times(i / Steps))
	power := rest.plus(1).times(math.Ldexp(1, k))
	return []float64{power.hi, power.lo}
})

// SineTable has the two parts of sin(i pi/Steps), for a whole turn.
var SineTable = table(2*Steps, func(i float64) []float64 {
	turns := math.Round(i / (Steps / 2))
	y := sine(wide{HalfTurn[0], HalfTurn[1]}.times(i/Steps-turns/2), int(turns))
	return []float64{y.hi, y.lo}
})

// LogTable has a factor that brings a row's numbers near 1, the two parts of its negated logarithm, and a zero. The
// factor has so few bits that a product less 1 is exact.
var LogTable = table(Steps, func(i float64) []float64 {
	const rowBits = 1 << 52 / Steps
	middle := math.Float64frombits(LogStart + uint64(i)*rowBits + rowBits/2)
	grain := 1.0 / Steps
	if middle > 1 {
		grain /= 2
	}
	factor := math.Round(1/middle/grain) * grain
	if math.Abs(middle-1) < 0.6/Steps {
		factor = 1
	}
	y := log(factor).neg()
	return []float64{factor, y.hi, y.lo, 0}
})

// ArctangentTable has the two parts of atan(i/Steps). Its rows past Steps only make its size a power of two.
var ArctangentTable = table(2*Steps, func(i float64) []float64 {
	if i == 0 || i > Steps {
		return []float64{0, 0}
	}
	y := correctedAngle(math.Atan(i/Steps), wide{hi: i / Steps}, wide{hi: 1})
	return []float64{y.hi, y.lo}
})
