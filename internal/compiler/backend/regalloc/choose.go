package regalloc

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// hints say which registers would save a value a move.
type hints struct {
	// home is the register that it was defined in, or that its loop starts with it in. For a phi that the walk has not reached, it is
	// that of the first argument.
	home mir.Reg
	// wanted is the register that an instruction of wantedWeight needs it in.
	wanted       mir.Reg
	wantedWeight float32
	// successor is the value that it turns into: a phi, along an edge of successorWeight, or else the result that it is tied to.
	successor       mir.Value
	successorWeight float32
}

const (
	// savingCost is what it costs to use one more register that calls keep. That is a push and a pop, whose wait nothing notices.
	savingCost = 1.8
	// commonShare is the share of a block's runs from which a value's crossing of calls or clobbers decides its register.
	commonShare = 0.2
)

func (a *Allocator) findHints() {
	for _, b := range slices.Backward(a.f.Blocks) {
		for _, in := range slices.Backward(b.Instrs) {
			if !b.IsRare && (a.optimize || in.Traits.Has(mir.HasFixed)) {
				a.hintByOperands(in, b.Weight)
			}
		}
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				if h := &a.values[arg]; b.Preds[i].Weight > h.successorWeight && arg != phi.Value {
					h.successor, h.successorWeight = phi.Value, b.Preds[i].Weight
				}
			}
		}
	}
}

func (a *Allocator) hintByOperands(in *mir.Instr, weight float32) {
	for _, o := range in.Operands {
		switch h := &a.values[o.Value]; {
		case o.Role != mir.Reads:
		case o.Constraint == mir.Fixed && weight >= h.wantedWeight:
			h.wanted, h.wantedWeight = o.Reg, weight
		case o.Is(mir.Tied) && o.Is(mir.Last) && h.successor == mir.NoValue:
			h.successor = in.Operands[0].Value
		}
	}
}

// hinted returns the nearest hint of a value or its successors that is among some registers, or NoReg.
func (a *Allocator) hinted(v mir.Value, among mir.RegSet) mir.Reg {
	const farthest = 8
	for range farthest {
		h := &a.values[v]
		switch {
		case among.Has(h.home):
			return h.home
		case among.Has(h.wanted) && h.wantedWeight > h.successorWeight:
			return h.wanted
		case h.successor == mir.NoValue:
			return mir.NoReg
		}
		v = h.successor
	}
	return mir.NoReg
}

// settle makes a register the home of a value, and of the phi that it turns into unless that has one.
func (a *Allocator) settle(v mir.Value, r mir.Reg) {
	h := &a.values[v]
	h.home = r
	if next := &a.values[h.successor]; h.successorWeight > 0 && next.home == mir.NoReg {
		next.home = r
	}
}

// unpaid returns the registers that the function would have to save only for the sake of another value. One with handlers saves them
// all anyway, and code that takes over a frame is entered once to run for long.
func (a *Allocator) unpaid() mir.RegSet {
	if len(a.f.Source.Handlers) > 0 || a.f.Options.OSRFrame != nil {
		return 0
	}
	return a.kept &^ a.f.Used
}

// choose returns a free register for a value, or NoReg if none of those allowed is free and worth its price.
// It saves a move to take the register near.
func (a *Allocator) choose(v mir.Value, allowed mir.RegSet, near mir.Reg) mir.Reg {
	class := a.f.ClassOf(v)
	free := allowed & a.members[class] &^ a.regs.occupied
	suitable := free
	if a.optimize {
		free, suitable = a.narrow(v, free)
	}
	if r := a.hinted(v, suitable); r != mir.NoReg {
		return r
	}
	if suitable.Has(near) {
		return near
	}
	if !a.optimize && free != 0 {
		return a.firstOf(free, class)
	}
	// A register that a loop starts with is left for the value that the next turn wants in it.
	var awaited mir.RegSet
	if loop := a.block.Loop; loop != nil {
		awaited = a.blocks[loop.Header.Index].awaited
	}
	for _, set := range [...]mir.RegSet{suitable &^ awaited &^ a.unpaid(), suitable &^ awaited, suitable, free} {
		if set != 0 {
			return a.firstOf(set, class)
		}
	}
	return mir.NoReg
}

// narrow returns those of some free registers that are worth their price, and those among them that the value can stay in.
func (a *Allocator) narrow(v mir.Value, free mir.RegSet) (affordable, suitable mir.RegSet) {
	crossed := a.costs.crossingOf(v)
	common := commonShare * a.block.Weight
	affordable = free
	if 2*a.block.Weight < savingCost && a.costs.spillCost(v) < savingCost {
		affordable &^= a.unpaid()
	}
	if crossed.calls >= common && !a.f.IsConstant(v) {
		kept := free & a.kept
		if a.costs.spillCost(v) < savingCost {
			kept &^= a.unpaid()
		}
		if kept != 0 {
			return affordable, kept
		}
	}
	suitable = affordable
	if crossed.clobbers >= common {
		suitable &^= a.costs.clobbered
	}
	// Outside a hot loop, a new register is not worth a mere move.
	if a.block.Weight < 2*savingCost {
		suitable &^= a.unpaid()
	}
	return affordable, suitable
}

func (a *Allocator) firstOf(set mir.RegSet, class mir.Class) mir.Reg {
	order := a.f.Machine.Order[class]
	i := 0
	for !set.Has(order[i]) {
		i++
	}
	return order[i]
}

// take returns one of the allowed registers for a value, and empties it if need be.
func (a *Allocator) take(v mir.Value, allowed mir.RegSet, near mir.Reg) mir.Reg {
	r := a.choose(v, allowed, near)
	if r == mir.NoReg {
		class := a.f.ClassOf(v)
		allowed &= a.members[class]
		if allowed&a.regs.occupied == 0 {
			r = a.firstOf(allowed, class)
		} else {
			r, _ = a.leastUrgent(allowed & a.regs.occupied)
			a.evict(r)
		}
	}
	a.f.Used |= r.Set()
	return r
}

// leastUrgent returns the one of some occupied registers that is best emptied.
func (a *Allocator) leastUrgent(set mir.RegSet) (best mir.Reg, least float32) {
	best = mir.NoReg
	for r := range set.All {
		if urgency := a.urgencyOf(r); best == mir.NoReg || urgency < least {
			best, least = r, urgency
		}
	}
	return best, least
}

// urgencyOf says how much it is worth to leave a register its value. Quick code gives up the one that lives longest.
func (a *Allocator) urgencyOf(r mir.Reg) float32 {
	v := a.regs.holder[r]
	if !a.optimize {
		life := a.live.lifeOf(v)
		return -float32(life[len(life)-1].end)
	}
	urgency := a.costs.urgency(v, a.block, a.at)
	switch {
	case a.f.IsConstant(v):
		return urgency / 2
	case a.regs.stored.Has(r):
		return urgency
	}
	return urgency * (1 + min(a.f.Values[v].Block.Weight/a.block.Weight, 1))
}

// evict empties a register whose value is still needed.
func (a *Allocator) evict(r mir.Reg) {
	if v := a.regs.holder[r]; !a.regs.stored.Has(r) {
		a.noteStore(v, a.block.Weight)
		a.code = append(a.code, newMove(a.f, place{v, mir.NoReg}, place{v, r}))
	}
	a.regs.releaseAll(r.Set())
}
