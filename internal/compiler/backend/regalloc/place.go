package regalloc

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Each interval, the most used for its length first, takes a register that is free for all of it. One that lives through
// calls takes a register that they keep, or is saved and reloaded around them, or stays in memory, whichever costs least.

type ranked struct {
	interval int32
	density  float32
}

func (a *Allocator[R]) placeAll() {
	a.taken = cleared(a.taken, a.machine.Count*a.positionWords())
	a.isUsed = cleared(a.isUsed, a.machine.Count)
	a.order = a.order[:0]
	for i := range a.intervals {
		if a.intervals[i].parent == 0 {
			a.order = append(a.order, ranked{interval: int32(i)})
		}
	}
	if a.optimize {
		for i := range a.order {
			a.order[i].density = a.density(&a.intervals[a.order[i].interval])
		}
		slices.SortStableFunc(a.order, func(x, y ranked) int { return cmp.Compare(y.density, x.density) })
	}
	for _, next := range a.order {
		a.place(&a.intervals[next.interval])
	}
}

func (a *Allocator[R]) positionWords() int { return int(a.live.next)/64 + 1 }

// density counts short intervals as if they were of one length, so that they are placed in order and follow hints.
func (a *Allocator[R]) density(iv *Interval[R]) float32 {
	const shortest = 24
	return iv.weight / float32(max(a.spans.length(iv.first), shortest))
}

func (a *Allocator[R]) place(iv *Interval[R]) {
	class := &a.machine.Floats
	if iv.Type().IsInteger() {
		class = &a.machine.Integers
	}
	callWeight := float32(0)
	crossesCalls := false
	for s := iv.first; s != 0; s = a.spans[s].next {
		if first, end := a.callsInSpan(a.spans[s]); first < end {
			callWeight += float32(a.calls[end].weightBefore - a.calls[first].weightBefore)
			crossesCalls = true
		}
	}
	if crossesCalls {
		a.placeAcrossCalls(iv, class, callWeight)
		return
	}
	a.tryHint(iv)
	a.tryLike(iv, class)
	a.try(iv, class.CallerSaved...)
	a.try(iv, class.CalleeSaved...)
	iv.NeedsSlot = !iv.HasReg
}

// placeAcrossCalls places an interval that lives through calls whose weights add up to callWeight.
func (a *Allocator[R]) placeAcrossCalls(iv *Interval[R], class *Class[R], callWeight float32) {
	definitionWeight := a.live.weightOf(iv.value.Block)
	isStoredOnce := iv.merged == 0 && iv.value.Op != ir.OpPhi && definitionWeight <= callWeight
	savingCost := 2 * callWeight
	if isStoredOnce {
		savingCost = definitionWeight + callWeight
	}
	// A register that calls keep costs a push and a pop, which calls that seldom run do not repay.
	if savingCost >= 1 {
		a.try(iv, class.CalleeSaved...)
	}
	if !iv.HasReg && a.optimize && savingCost < iv.weight {
		a.tryHint(iv)
		a.try(iv, class.CallerSaved...)
		if iv.HasReg {
			iv.IsStoredOnce = isStoredOnce
			a.saveAroundCalls(iv)
			return
		}
	}
	a.try(iv, class.CalleeSaved...)
	iv.NeedsSlot = !iv.HasReg
}

func (a *Allocator[R]) saveAroundCalls(iv *Interval[R]) {
	iv.NeedsSlot = true
	for call := range a.CallsWithin(iv) {
		a.calls[call].saved = append(a.calls[call].saved, iv)
	}
}

func (a *Allocator[R]) tryHint(iv *Interval[R]) {
	if iv.hasHint {
		a.try(iv, iv.hint)
	}
}

// tryLike tries the register of a related value. Those that calls keep are scarce, so it follows no value into one.
func (a *Allocator[R]) tryLike(iv *Interval[R], class *Class[R]) {
	if iv.HasReg || iv.like == nil {
		return
	}
	if like := a.IntervalOf(iv.like); like.HasReg && slices.Contains(class.CallerSaved, like.Reg) {
		a.try(iv, like.Reg)
	}
}

// try gives an interval the first of some registers that is free for all of it, unless it has one.
func (a *Allocator[R]) try(iv *Interval[R], candidates ...R) {
	for i := 0; i < len(candidates) && !iv.HasReg; i++ {
		r := candidates[i]
		iv.HasReg = a.spans.claim(iv.first, a.taken[int(r)*a.positionWords():])
		if iv.HasReg {
			iv.Reg, a.isUsed[r] = r, true
		}
	}
}
