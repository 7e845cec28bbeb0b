package regalloc

import (
	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// usage has the registers that the current instruction has a claim on.
type usage struct {
	// read has those of its operands, and late those of them that no result may share. It includes the scratch registers.
	read, late mir.RegSet
	// destroyed has its clobbers and its fixed results.
	destroyed mir.RegSet
	// dying has those of the operands that are dead afterwards.
	dying mir.RegSet
	// near is that of the first of them that is tied to the result, or NoReg.
	near       mir.Reg
	hasScratch bool
}

func (a *Allocator) allocateInstr(in *mir.Instr) {
	var u usage
	if in.Clobbers != 0 || in.Traits.Has(mir.HasFixed) {
		u = a.meetConstraints(in)
	}
	if isComplete := a.findOperands(in, &u); !isComplete {
		a.loadOperands(in, &u)
		a.findOperands(in, &u)
	}
	lateOperands := u.late
	if u.hasScratch {
		a.placeScratch(in, &u)
	}
	a.regs.releaseAll(u.dying | u.destroyed)
	written, unused := a.placeResults(in, &u)
	through := a.regs.occupied &^ written
	in.Live = through | lateOperands
	if in.Traits.Has(mir.IsSafepoint) && (a.optimize || a.f.Source.HasExactRoots) {
		a.noteSafepoint(in, through)
	}
	a.regs.releaseAll(unused)
}

// meetConstraints brings the fixed operands to their registers, and the values that are in the instruction's way to safety.
func (a *Allocator) meetConstraints(in *mir.Instr) usage {
	u := usage{destroyed: in.Clobbers}
	// These are about the registers that the operands are in now.
	var dying, flexible, late, overwritten mir.RegSet
	for _, o := range in.Operands {
		if o.Role == mir.Writes && o.Constraint == mir.Fixed {
			u.destroyed |= o.Reg.Set()
		}
		if o.Role != mir.Reads {
			continue
		}
		now := a.regs.place[o.Value]
		if o.Is(mir.Last) {
			dying |= now.Set()
		}
		switch {
		case o.Constraint != mir.Fixed && o.Is(mir.Late):
			late |= now.Set()
			flexible |= now.Set()
		case o.Constraint != mir.Fixed:
			flexible |= now.Set()
		default:
			u.read |= o.Reg.Set()
			if o.Is(mir.Late) {
				u.late |= o.Reg.Set()
			}
			if now != o.Reg {
				overwritten |= o.Reg.Set()
				a.moves.add(place{o.Value, o.Reg}, place{o.Value, now})
			}
		}
	}
	a.f.Used |= u.read
	a.regs.releaseAll(dying &^ flexible)
	displaced := a.regs.occupied & (overwritten | u.destroyed&(^dying|late))
	a.displace(displaced, u.read|u.destroyed, in.Traits.Has(mir.Calls))
	if !a.moves.isEmpty() {
		a.code = a.moves.flush(a.code, a.spare(a.regs.occupied|u.read))
	}
	return u
}

// spare returns the registers that moves may go through, if some are in use.
func (a *Allocator) spare(inUse mir.RegSet) mir.RegSet {
	return (a.members[mir.Integers] | a.members[mir.Vectors]) &^ (a.kept &^ a.f.Used) &^ inUse
}

// displace moves the values of some registers to others that are not forbidden, the most urgent first, or else to their slots.
func (a *Allocator) displace(set, forbidden mir.RegSet, isCall bool) {
	for set != 0 {
		r := set.Lowest()
		if a.optimize && set != r.Set() {
			r = a.mostUrgent(set)
		}
		set &^= r.Set()
		refuge := a.refugeFor(r, ^forbidden, isCall)
		if refuge == mir.NoReg {
			a.evict(r)
			continue
		}
		h := holding{a.regs.holder[r], refuge, a.regs.stored.Has(r)}
		a.moves.add(place{h.value, refuge}, place{h.value, r})
		a.regs.releaseAll(r.Set())
		a.regs.hold(h)
		a.f.Used |= refuge.Set()
		forbidden |= refuge.Set()
	}
}

func (a *Allocator) mostUrgent(set mir.RegSet) (best mir.Reg) {
	most := float32(-1)
	for r := range set.All {
		if urgency := a.costs.urgency(a.regs.holder[r], a.block, a.at+1); urgency > most {
			best, most = r, urgency
		}
	}
	return best
}

// refugeFor returns an empty register for the value of another, or NoReg. At a call it may evict a value that matters much less.
func (a *Allocator) refugeFor(r mir.Reg, allowed mir.RegSet, isCall bool) mir.Reg {
	const lead = 4
	v := a.regs.holder[r]
	allowed &= a.members[a.f.ClassOf(v)]
	if allowed == 0 || a.f.IsConstant(v) {
		return mir.NoReg
	}
	if !isCall || !a.optimize {
		return a.choose(v, allowed, mir.NoReg)
	}
	if a.costs.spillCost(v) < savingCost {
		allowed &^= a.unpaid()
	}
	if refuge := a.choose(v, allowed, mir.NoReg); refuge != mir.NoReg || a.block.IsRare {
		return refuge
	}
	victim, urgency := a.leastUrgent(allowed & a.regs.occupied)
	if victim == mir.NoReg || lead*urgency >= a.costs.urgency(v, a.block, a.at+1) {
		return mir.NoReg
	}
	a.evict(victim)
	return victim
}

// findOperands notes where those that are read lie. It reports whether all of them that are not fixed are in registers.
func (a *Allocator) findOperands(in *mir.Instr, u *usage) (isComplete bool) {
	isComplete = true
	u.near = mir.NoReg
	for i := range in.Operands {
		o := &in.Operands[i]
		if o.Role != mir.Reads {
			u.hasScratch = u.hasScratch || o.Role == mir.Scratch
			continue
		}
		r := a.regs.place[o.Value]
		u.read |= r.Set()
		if o.Constraint != mir.Fixed {
			o.Reg = r
			isComplete = isComplete && r != mir.NoReg
		}
		if o.Is(mir.Late) {
			u.late |= o.Reg.Set()
		}
		if o.Is(mir.Last) {
			u.dying |= r.Set()
			if o.Is(mir.Tied) && u.near == mir.NoReg {
				u.near = r
			}
		}
	}
	return isComplete
}

func (a *Allocator) placeScratch(in *mir.Instr, u *usage) {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.Role == mir.Scratch {
			o.Reg = a.take(o.Value, ^(u.read | u.late | u.destroyed), mir.NoReg)
			u.late |= o.Reg.Set()
		}
	}
}

// loadOperands loads those that must be in registers, or that pay for one.
func (a *Allocator) loadOperands(in *mir.Instr, u *usage) {
	for _, o := range in.Operands {
		if o.Role != mir.Reads || o.Constraint == mir.Fixed || a.regs.place[o.Value] != mir.NoReg {
			continue
		}
		allowed := ^(u.read | u.destroyed)
		r := mir.NoReg
		switch {
		case o.Constraint == mir.InRegister:
			r = a.take(o.Value, allowed, mir.NoReg)
		case a.isWorthLoading(in, o.Value):
			r = a.choose(o.Value, allowed&^a.unpaid(), mir.NoReg)
		}
		if r != mir.NoReg {
			a.code = append(a.code, newMove(a.f, place{o.Value, r}, place{o.Value, mir.NoReg}))
			a.regs.hold(holding{o.Value, r, true})
			a.f.Used |= r.Set()
			u.read |= r.Set()
		}
	}
}

// isWorthLoading reports whether an operand that could stay in memory is used again in this block, before any call.
func (a *Allocator) isWorthLoading(in *mir.Instr, v mir.Value) bool {
	if !a.optimize || in.Traits.Has(mir.Calls) {
		return false
	}
	next, ok := a.costs.uses[v].firstIn(span{a.at + 1, a.live.spanOf(a.block).end})
	return ok && a.costs.calls.weightIn(span{a.at, next}) == 0
}

// placeResults returns the registers of the results, and of those among them that nothing reads.
func (a *Allocator) placeResults(in *mir.Instr, u *usage) (written, unused mir.RegSet) {
	for i := range in.Operands {
		o := &in.Operands[i]
		if o.Role != mir.Writes {
			break
		}
		if o.Constraint == mir.Fixed {
			a.f.Used |= o.Reg.Set()
		} else {
			o.Reg = a.take(o.Value, ^(u.late | u.destroyed | written), u.near)
		}
		a.regs.hold(holding{o.Value, o.Reg, false})
		a.settle(o.Value, o.Reg)
		written |= o.Reg.Set()
		if o.Is(mir.Last) {
			unused |= o.Reg.Set()
		}
	}
	return written, unused
}

func (a *Allocator) noteSafepoint(in *mir.Instr, through mir.RegSet) {
	pointers := in.Live &^ through
	for r := range through.All {
		if a.f.Values[a.regs.holder[r]].Type.IsWord() {
			pointers |= r.Set()
		}
	}
	a.f.Safepoints = append(a.f.Safepoints, mir.Safepoint{Instr: in, Pointers: pointers})
	a.safepoints = append(a.safepoints, safepoint{a.at, a.snapshot(through)})
}
