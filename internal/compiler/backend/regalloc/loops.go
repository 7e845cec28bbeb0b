package regalloc

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// A loop starts with as many values in registers as can stay there through a usual turn, the most used first. Those that live through
// its calls get the registers that calls keep. The edge into the loop stores and loads the difference.

// A candidate is a value that is live at the start of a loop.
type candidate struct {
	// holding is where it is on the way in.
	holding
	isPhi bool
	// benefit is how many loads and stores in the loop a register would save.
	benefit float32
	// suitable has the registers that it could stay in. It is empty if it is to be in memory.
	suitable mir.RegSet
}

func (a *Allocator) enterLoop(header *mir.Block, main int) {
	for class := range mir.ClassCount {
		all := a.listCandidates(header, main, class)
		all = a.withoutExcess(all, class)
		a.findSuitable(all, class, header.Preds[main].Weight)
		a.seat(all, class)
	}
	a.blocks[header.Index].awaited = a.regs.occupied
}

// listCandidates returns those of a class, the most beneficial first.
func (a *Allocator) listCandidates(header *mir.Block, main int, class mir.Class) []candidate {
	loop := a.costs.loops[header.Index].span
	edge := header.Preds[main]
	all := a.candidates[:0]
	for _, phi := range header.Phis {
		if a.f.ClassOf(phi.Value) == class && !a.live.isUnused(phi.Value) {
			h := holding{phi.Value, holdingOf(phi.Args[main], a.exitOf(edge)).reg, false}
			all = append(all, candidate{holding: h, isPhi: true, benefit: 2 * a.costs.uses[phi.Value].weightIn(loop)})
		}
	}
	a.live.eachLiveOut(edge.From, func(v mir.Value) {
		if a.f.ClassOf(v) != class || !a.live.isLiveInto(v, header) {
			return
		}
		c := candidate{holding: holdingOf(v, a.exitOf(edge)), benefit: a.costs.uses[v].weightIn(loop)}
		all = append(all, c)
	})
	slices.SortStableFunc(all, func(x, y candidate) int { return cmp.Compare(y.benefit, x.benefit) })
	a.candidates = all
	return all
}

// withoutExcess drops the least beneficial values until the loop's own fit beside the rest. Constants get what room is left, after
// the values that the loop does not use have made way for them.
func (a *Allocator) withoutExcess(all []candidate, class mir.Class) []candidate {
	room := a.members[class].Count() - int(a.costs.loops[a.block.Index].pressure[class])
	for _, c := range all {
		if !a.f.IsConstant(c.value) {
			room++
		}
	}
	kept := all[:0]
	// A constant is cheaper to make than a value is to load, so the values that are used go first.
	usedValues := 0
	for _, c := range all {
		if !a.f.IsConstant(c.value) && c.benefit >= commonShare*a.block.Weight {
			usedValues++
		}
	}
	for _, c := range all {
		isConstant := a.f.IsConstant(c.value)
		if !isConstant {
			usedValues = max(usedValues-1, 0)
		}
		// One register is left for the constants that get none of their own.
		if !isConstant && room > 0 || room > usedValues+1 {
			kept = append(kept, c)
			room--
		}
	}
	return kept
}

func (a *Allocator) findSuitable(all []candidate, class mir.Class, entryWeight float32) {
	loop := a.costs.loops[a.block.Index].span
	common := commonShare * a.block.Weight
	kept := a.members[class] & a.kept
	keptLeft := kept.Count()
	for i := range all {
		c := &all[i]
		crossed := a.costs.crossingIn(c.value, loop)
		isConstant := a.f.IsConstant(c.value)
		reloads := crossed.calls
		if c.isPhi {
			reloads *= 2
		}
		// Leaving a register costs a reload after the loop.
		saved := c.benefit
		if c.reg != mir.NoReg {
			saved += entryWeight
		}
		switch {
		case c.reg == mir.NoReg && c.benefit <= entryWeight:
		case crossed.calls >= common && keptLeft > 0 && !isConstant && (c.benefit >= savingCost || kept.Has(c.reg)):
			c.suitable = kept
			keptLeft--
		case saved < reloads:
			c.suitable = kept & c.reg.Set()
		case crossed.clobbers >= common:
			c.suitable = a.members[class] &^ a.costs.clobbered
		default:
			c.suitable = a.members[class]
		}
		if c.benefit < savingCost || isConstant && c.benefit < 8*savingCost {
			c.suitable &^= a.unpaid()
		}
	}
}

// seat gives out the registers, first to the values that need one which calls keep. A value stays where it is if it can.
func (a *Allocator) seat(all []candidate, class mir.Class) {
	var incoming mir.RegSet
	for _, c := range all {
		incoming |= c.reg.Set() & c.suitable
	}
	isDemanding := func(c candidate) bool { return c.benefit > 0 && c.suitable&^a.kept == 0 }
	for _, demanding := range [...]bool{true, false} {
		for _, c := range all {
			if isDemanding(c) == demanding && (c.suitable &^ a.regs.occupied).Has(c.reg) {
				a.seatIn(c, c.reg)
			}
		}
		for _, c := range all {
			free := c.suitable &^ a.regs.occupied
			if isDemanding(c) != demanding || free == 0 || a.regs.place[c.value] != mir.NoReg {
				continue
			}
			if free&^incoming != 0 {
				free &^= incoming
			}
			a.seatIn(c, a.preferredOf(c, free, class))
		}
	}
}

func (a *Allocator) preferredOf(c candidate, free mir.RegSet, class mir.Class) mir.Reg {
	if r := a.hinted(c.value, free&^a.unpaid()); r != mir.NoReg {
		return r
	}
	if paid := free &^ a.unpaid(); paid != 0 {
		free = paid
	}
	return a.firstOf(free, class)
}

func (a *Allocator) seatIn(c candidate, r mir.Reg) {
	a.regs.hold(holding{c.value, r, c.isStored})
	a.settle(c.value, r)
}
