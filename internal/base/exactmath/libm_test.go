package exactmath

import (
	"math"
	"testing"
)

// These fail if the compiler fuses a product that must be rounded, as it does for arm64.
func TestExactResults(t *testing.T) {
	for _, base := range []float64{3, 5, 7.5, 10} {
		power := 1.0
		for n := 0.0; n < 30 && math.FMA(power, base, -float64(power*base)) == 0; n++ {
			if got := Pow(base, n); got != power {
				t.Errorf("Pow(%v, %v) = %v, want %v", base, n, got, power)
			}
			power *= base
		}
	}
	for n := range 23 {
		if got := Log10(math.Pow10(n)); got != float64(n) {
			t.Errorf("Log10(1e%d) = %v", n, got)
		}
	}
	const want = 0x1.1a62633145c07p-53
	if got := Sin(math.Pi); got != want {
		t.Errorf("Sin(Pi) = %v, want %v", got, want)
	}
}
