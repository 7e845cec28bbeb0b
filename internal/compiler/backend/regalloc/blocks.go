package regalloc

import "github.com/vitro/vitro/internal/compiler/backend/mir"

// enter decides what the registers hold at the start of a block. Any answer is right, since edges get the moves that it needs.
func (a *Allocator) enter(b *mir.Block) {
	main := mainEdge(b)
	switch {
	case main < 0:
	case b.IsHeader():
		a.enterLoop(b, main)
	case len(b.Preds) == 1 && len(b.Phis) == 0:
		a.blocks[b.Index].inherits = true
		for _, h := range a.exitOf(b.Preds[main]) {
			if a.live.isLiveInto(h.value, b) {
				a.regs.hold(h)
			}
		}
	default:
		a.enterJoin(b, main)
	}
	for _, phi := range b.Phis {
		if a.regs.place[phi.Value] == mir.NoReg && !a.live.isUnused(phi.Value) {
			a.needSlot(phi.Value)
		}
	}
	a.f.Used |= a.regs.occupied
}

// mainEdge returns the index of the likeliest edge into a block from those that have been allocated, or -1.
func mainEdge(b *mir.Block) int {
	main := -1
	for i, edge := range b.Preds {
		if edge.From.Index < b.Index && (main < 0 || edge.Weight > b.Preds[main].Weight) {
			main = i
		}
	}
	return main
}

func (a *Allocator) exitOf(edge mir.Edge) []holding { return a.blocks[edge.From.Index].exit }

// A poll says on what share of the way into a block a value is in a register, and on what share it has been stored.
type poll struct{ inRegister, stored float32 }

// pollEdges asks the edges from the blocks that have been allocated, about the value that a function gives for each.
func (a *Allocator) pollEdges(b *mir.Block, valueOn func(edge int) mir.Value) poll {
	var total, inRegister, stored float32
	for i, edge := range b.Preds {
		if edge.From.Index >= b.Index {
			continue
		}
		v := valueOn(i)
		h := holdingOf(v, a.exitOf(edge))
		total += edge.Weight
		// A phi's constant is as cheap to put in a register as in memory.
		if h.reg != mir.NoReg || a.f.IsConstant(v) && a.f.Values[v].Block == b {
			inRegister += edge.Weight
		}
		if h.isStored {
			stored += edge.Weight
		}
	}
	return poll{inRegister / total, stored / total}
}

// enterJoin keeps a value where the main edge has it, if it is in a register on most of the way in.
func (a *Allocator) enterJoin(b *mir.Block, main int) {
	exit := a.exitOf(b.Preds[main])
	for _, h := range exit {
		if !a.live.isLiveInto(h.value, b) {
			continue
		}
		shares := a.pollEdges(b, func(int) mir.Value { return h.value })
		if shares.inRegister == 1 || shares.inRegister >= 0.5 && !a.isLostBeforeUse(h) {
			a.regs.hold(holding{h.value, h.reg, shares.stored > 0.5})
		}
	}
	// The phis that can stay where their arguments are go first, so that no other takes their place.
	for _, phi := range b.Phis {
		a.values[phi.Value].home = mir.NoReg
		if r := holdingOf(phi.Args[main], exit).reg; r != mir.NoReg && a.chooseForPhi(phi, r) == r {
			a.holdPhi(phi.Value, r)
		}
	}
	for _, phi := range b.Phis {
		if a.regs.place[phi.Value] != mir.NoReg {
			continue
		}
		if r := a.chooseForPhi(phi, holdingOf(phi.Args[main], exit).reg); r != mir.NoReg {
			a.holdPhi(phi.Value, r)
		}
	}
}

// isLostBeforeUse reports whether a call in the current block empties a register before its value is used.
func (a *Allocator) isLostBeforeUse(h holding) bool {
	if !a.optimize || a.kept.Has(h.reg) {
		return false
	}
	call, ok := a.costs.calls.firstIn(a.live.spanOf(a.block))
	return ok && a.costs.uses[h.value].weightIn(span{a.at, call + 1}) == 0
}

// chooseForPhi returns NoReg for a phi that is better off in memory, or for which there is no room.
func (a *Allocator) chooseForPhi(phi mir.Phi, near mir.Reg) mir.Reg {
	isFull := a.members[a.f.ClassOf(phi.Value)]&^a.regs.occupied == 0
	if isFull || a.live.isUnused(phi.Value) || a.pollEdges(a.block, func(edge int) mir.Value { return phi.Args[edge] }).inRegister < 0.5 {
		return mir.NoReg
	}
	return a.choose(phi.Value, ^mir.RegSet(0), near)
}

func (a *Allocator) holdPhi(phi mir.Value, r mir.Reg) {
	a.regs.hold(holding{phi, r, false})
	a.settle(phi, r)
}
