// Package regalloc gives each value of a function one register or frame slot for its whole life. It knows no instruction set.
//
// A back end describes its registers to [Allocator.Begin], adds blocks and instructions in the order of their layout, and
// calls [Allocator.Allocate] and [Allocator.AssignSlots]. It then reads each value's place from its [Interval]. It must keep
// scratch registers of its own for the values that are in slots.
//
// The allocator finds where each value is live (liveness.go, spans.go), merges the intervals that phis join unless they
// overlap (coalesce.go), gives out registers (place.go), and then slots (slots.go).
package regalloc

import (
	"iter"
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Register is a machine's number for one of its registers.
type Register interface{ ~uint8 }

// A Class lists the registers for one kind of value, in the order in which they are tried.
type Class[R Register] struct {
	// A call may change the registers of CallerSaved, and keeps those of CalleeSaved.
	CallerSaved, CalleeSaved []R
}

// A Machine says which registers there are to give out.
type Machine[R Register] struct {
	// Floats also holds vectors.
	Integers, Floats Class[R]
	// Count is greater than the number of any register.
	Count int
}

// An Interval is where a value is live, or several values that share a place because phis join them.
type Interval[R Register] struct {
	// Reg holds the value for all of its life, if HasReg is set.
	Reg    R
	HasReg bool
	// NeedsSlot says that it has no register, or is saved around calls. Slot is then what AssignSlots gave it.
	NeedsSlot bool
	Slot      int32
	// IsStoredOnce says that its slot is written where the value is defined, and not before each call.
	IsStoredOnce bool

	// It would save a move to be in the register hint, or where the value like is.
	hint    R
	hasHint bool
	like    *ir.Value

	value  *ir.Value // the first of its values
	first  spanID
	merged int32 // how many others it has taken in
	// parent is 1 plus the index of the interval that took this one in, or 0.
	parent int32
	// weight is what it costs to keep the value in memory.
	weight float32
}

// Type returns the type of the interval's values.
func (iv *Interval[R]) Type() ir.Type { return iv.value.Type }

// An Allocator allocates for one function at a time, and reuses its memory. The zero value is ready.
type Allocator[R Register] struct {
	machine  Machine[R]
	optimize bool
	live     liveness
	spans    spanPool

	intervals []Interval[R]
	hints     []hint[R]
	phis      []*ir.Value
	calls     []callSite[R] // after Allocate, it ends with one that is past all code
	// callWeight adds up the weights of the calls so far.
	callWeight float64

	taken  []uint64 // for each register in turn, a bit for each position at which it is taken
	isUsed []bool   // by register
	order  []ranked
	slots  []slot
	asked  []position // of the instructions that LiveAt was given
}

type hint[R Register] struct {
	value *ir.Value
	reg   R
}

type callSite[R Register] struct {
	position position
	// weightBefore adds up the weights of the earlier calls.
	weightBefore float64
	// saved lists the intervals that are in registers that the call may change.
	saved []*Interval[R]
}

// cleared returns n zeros, in the memory of s if it has room.
func cleared[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Begin starts on a function. Unless optimize is set, all blocks count alike and no value is saved around a call.
func (a *Allocator[R]) Begin(f *ir.Func, machine Machine[R], optimize bool) {
	a.machine, a.optimize = machine, optimize
	a.live.reset(f)
	a.spans = append(a.spans[:0], span{})
	a.intervals, a.hints = a.intervals[:0], a.hints[:0]
	a.phis, a.calls = a.phis[:0], a.calls[:0]
	a.callWeight = 0
}

// AddBlock starts the next block of the layout.
func (a *Allocator[R]) AddBlock(b *ir.Block) {
	const least, most = 1e-4, 1e9
	weight := float32(1)
	if a.optimize {
		weight = float32(min(max(b.Weight, least), most))
	}
	a.live.addBlock(b, weight)
}

// Add adds the next instruction of the current block: the value that it defines unless that is Void, the values that it
// reads, and whether it changes the registers that a call may. A phi reads its arguments.
func (a *Allocator[R]) Add(v *ir.Value, operands []*ir.Value, isCall bool) {
	at := a.live.add(v, operands)
	weight := a.live.weightOf(v.Block)
	if v.Type != ir.Void {
		iv := Interval[R]{value: v, weight: weight}
		if v.Op == ir.OpPhi {
			a.phis = append(a.phis, v)
		} else if len(operands) > 0 && operands[0].Block != nil {
			iv.like = operands[0]
		}
		a.intervals = append(a.intervals, iv)
		a.live.values[v.ID].interval = int32(len(a.intervals))
	}
	if isCall {
		a.calls = append(a.calls, callSite[R]{position: at, weightBefore: a.callWeight})
		a.callWeight += float64(weight)
	}
}

// Hint says that it would save a move for a value to be in a caller-saved register of its class. The first hint counts.
func (a *Allocator[R]) Hint(v *ir.Value, r R) { a.hints = append(a.hints, hint[R]{v, r}) }

// Allocate gives each value that was added a register, or says that it needs a slot, or both.
func (a *Allocator[R]) Allocate() {
	a.live.finish()
	a.calls = append(a.calls, callSite[R]{position: a.live.next, weightBefore: a.callWeight})
	a.buildIntervals()
	for _, h := range a.hints {
		if iv := a.IntervalOf(h.value); !iv.hasHint {
			iv.hint, iv.hasHint = h.reg, true
		}
	}
	a.coalescePhis()
	a.placeAll()
}

// IntervalOf returns the interval of a value that was added and is not Void.
func (a *Allocator[R]) IntervalOf(v *ir.Value) *Interval[R] {
	index := &a.live.values[v.ID].interval
	for a.intervals[*index-1].parent != 0 {
		*index = a.intervals[*index-1].parent
	}
	return &a.intervals[*index-1]
}

// Intervals yields each interval once.
func (a *Allocator[R]) Intervals(yield func(*Interval[R]) bool) {
	for i := range a.intervals {
		if a.intervals[i].parent == 0 && !yield(&a.intervals[i]) {
			return
		}
	}
}

// IsUsed reports whether any value was given a register.
func (a *Allocator[R]) IsUsed(r R) bool { return a.isUsed[r] }

// CallCount returns how many calls were added.
func (a *Allocator[R]) CallCount() int { return len(a.calls) - 1 }

// CallIndex returns how many calls come before one.
func (a *Allocator[R]) CallIndex(call *ir.Value) int {
	return a.firstCallFrom(a.live.values[call.ID].position)
}

// SavedAround returns the intervals whose registers must be loaded from their slots after a call. They must be stored
// there before it, unless they are stored once.
func (a *Allocator[R]) SavedAround(call *ir.Value) []*Interval[R] {
	return a.calls[a.CallIndex(call)].saved
}

// CallsWithin yields the indices of the calls that an interval lives through.
func (a *Allocator[R]) CallsWithin(iv *Interval[R]) iter.Seq[int] {
	return func(yield func(int) bool) {
		for s := iv.first; s != 0; s = a.spans[s].next {
			first, end := a.callsInSpan(a.spans[s])
			for call := first; call < end; call++ {
				if !yield(call) {
					return
				}
			}
		}
	}
}

// LiveAt calls a function for each interval that is live when one of some instructions starts, with the index of that instruction.
// They must be in the order of the layout. isLastUse says that the interval does not outlive it.
func (a *Allocator[R]) LiveAt(instructions []*ir.Value, found func(iv *Interval[R], index int, isLastUse bool)) {
	a.asked = a.asked[:0]
	for _, v := range instructions {
		a.asked = append(a.asked, a.live.values[v.ID].position)
	}
	for iv := range a.Intervals {
		for s := iv.first; s != 0; s = a.spans[s].next {
			first, _ := slices.BinarySearch(a.asked, a.spans[s].start)
			for i := first; i < len(a.asked) && a.asked[i] < a.spans[s].end; i++ {
				found(iv, i, a.asked[i]+1 == a.spans[s].end)
			}
		}
	}
}

func (a *Allocator[R]) firstCallFrom(p position) int {
	return sort.Search(a.CallCount(), func(i int) bool { return a.calls[i].position >= p })
}

// callsInSpan returns the range of the calls that a span lives through.
func (a *Allocator[R]) callsInSpan(s span) (first, end int) {
	if s.end-s.start <= 2 || a.CallCount() == 0 {
		return 0, 0
	}
	return a.firstCallFrom(s.start), a.firstCallFrom(s.end - 1)
}
