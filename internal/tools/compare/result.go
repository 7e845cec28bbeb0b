package compare

import (
	"fmt"
	"time"
)

// Limits bound a run. Zero is none.
type Limits struct {
	Time time.Duration
	// Output is in bytes, for each stream.
	Output int64
}

// An Ending is the way in which a run came to its end.
type Ending uint8

// The endings.
const (
	// Exited: the program returned, exited, or crashed as it would on .NET.
	Exited Ending = iota
	// Failed: vitro reported a failure of its own.
	Failed
	// Died: the process ended without the runtime's knowing, as by a signal.
	Died
	// Stopped and Flooded: it reached Limits.Time, or Limits.Output.
	Stopped
	Flooded
)

// A Result is what a run did.
type Result struct {
	Ending Ending
	// Status is the exit status, or 128 plus the number of a signal.
	Status int
	// Failure is vitro's message, for Failed.
	Failure        string
	Stdout, Stderr Output
	Time           time.Duration

	// Optimized lists the units in the order in which they were begun.
	Optimized []Unit
	// Passes counts the runs of optional passes on Trial.Cut. Change is the last, if Trial.Passes made it so.
	Passes int
	Change *Change
}

// IsLike reports whether two runs did the same. What a run wrote before it was stopped is a matter of chance, and so are
// the addresses in the last words of a broken process.
func (r *Result) IsLike(other *Result) bool {
	switch {
	case r.isEndless() || other.isEndless():
		return r.isEndless() == other.isEndless()
	case r.Ending != other.Ending || r.Status != other.Status || r.Stdout.Digest != other.Stdout.Digest:
		return false
	}
	return r.Ending != Exited || r.Stderr.Digest == other.Stderr.Digest
}

func (r *Result) isEndless() bool { return r.Ending == Stopped || r.Ending == Flooded }

// Outcome says how the run ended.
func (r *Result) Outcome() string {
	switch r.Ending {
	case Failed:
		return "vitro failed"
	case Died:
		return fmt.Sprint("the process died with status ", r.Status)
	case Stopped:
		return "stopped, as it did not end"
	case Flooded:
		return "stopped, as its output did not end"
	}
	return fmt.Sprint("exit status ", r.Status)
}
