package compare

import (
	"fmt"
	"math"

	"github.com/vitro/vitro/internal/tools/listing"
)

// A Tier is a value of the flag --tier.
type Tier string

// The tiers.
const (
	Interpreter Tier = "interpreter"
	Quick       Tier = "quick"
	Optimized   Tier = "optimized"
	Auto        Tier = "auto"
)

// A Unit is a piece of optimized code, by a name that holds from one run to the next.
type Unit struct {
	Assembly, Method string
	// Loop is the IL offset at which the code takes over from quick code, or -1 for that of a whole method.
	Loop int
}

func (u Unit) String() string {
	if u.Loop >= 0 {
		return fmt.Sprintf("%s, as compiled for its hot loop at %s", u.Method, listing.Label(u.Loop))
	}
	return u.Method
}

// A Trial is one way to run the program.
type Trial struct {
	Tier Tier
	// WaitsForHot takes the timing of the background compiler out of the tier auto.
	WaitsForHot bool
	// HasNoVectors makes the processor seem as the interpreter's does.
	HasNoVectors bool
	// IsSelective leaves all but Only quick.
	IsSelective bool
	Only        []Unit
	// Cut, unless it is zero, is the unit whose pipeline ends after Passes runs of optional passes.
	Cut    Unit
	Passes int
	// Without is a pass that runs nowhere, or "".
	Without string
}

const allPasses = math.MaxInt32

func (t Trial) only(units []Unit) Trial {
	t.IsSelective = true
	t.Only = append([]Unit{}, units...)
	return t
}

func (t Trial) cut(unit Unit, passes int) Trial {
	t.Cut, t.Passes = unit, passes
	return t
}

func (t Trial) without(pass string) Trial {
	t.Without = pass
	return t
}

func (t Trial) key() string { return fmt.Sprintf("%#v", t) }

// A Change is what one run of a pass did.
type Change struct {
	Pass string
	// Ordinal counts the runs of that pass on the unit, from 1.
	Ordinal int
	// After is nil if the pass never finished.
	Before, After listing.Listing
}
