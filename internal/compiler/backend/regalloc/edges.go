package regalloc

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// eachEdge calls a function with the edges whose two ends may differ, each as a block and an index in its predecessors.
func (a *Allocator) eachEdge(visit func(b *mir.Block, index int)) {
	for i := range a.blocks {
		if b := a.f.Blocks[i]; !a.blocks[i].inherits {
			for index := range b.Preds {
				visit(b, index)
			}
		}
	}
}

// needsStore reports whether a block expects a value in its slot, which an edge into it brings only in a register.
func (a *Allocator) needsStore(h holding, b *mir.Block) bool {
	return !h.isStored && a.live.isLiveInto(h.value, b) && holdingOf(h.value, a.blocks[b.Index].entry).isStored
}

func (a *Allocator) noteStoresOn(b *mir.Block, index int) {
	for _, h := range a.exitOf(b.Preds[index]) {
		if a.needsStore(h, b) {
			a.noteStore(h.value, b.Preds[index].Weight)
		}
	}
}

// resolve adds the moves that take the values from where an edge starts with them to where its block expects them.
func (a *Allocator) resolve(b *mir.Block, index int) {
	edge := b.Preds[index]
	exit := a.exitOf(edge)
	entry := a.blocks[b.Index].entry
	for _, h := range exit {
		if a.needsStore(h, b) && !a.values[h.value].isStoredAtDef {
			a.moves.add(place{h.value, mir.NoReg}, place{h.value, h.reg})
		}
	}
	for _, h := range entry {
		if a.f.Values[h.value].Block != b {
			a.moves.add(place{h.value, h.reg}, place{h.value, holdingOf(h.value, exit).reg})
		}
	}
	for _, phi := range b.Phis {
		if a.live.isUnused(phi.Value) {
			continue
		}
		arg := phi.Args[index]
		to := place{phi.Value, holdingOf(phi.Value, entry).reg}
		isThere := to.reg == mir.NoReg && a.f.Values[arg].Slot == a.f.Values[phi.Value].Slot && a.isInSlot(arg, exit)
		if !isThere {
			a.moves.add(to, place{arg, holdingOf(arg, exit).reg})
		}
	}
	if a.moves.isEmpty() {
		return
	}
	start := len(a.code)
	from := edge.From
	last := from.Last()
	if last.Op == mir.Jump {
		a.code = append(a.code, from.Instrs[:len(from.Instrs)-1]...)
	}
	a.code = a.moves.flush(a.code, a.spare(regsOf(entry)))
	if last.Op == mir.Jump {
		a.code = append(a.code, last)
		from.Instrs = a.codeFrom(start)
		return
	}
	b.Preds[index].From = a.f.SplitEdge(from, slices.Index(from.Succs, b), edge.Weight, a.codeFrom(start)...)
}
