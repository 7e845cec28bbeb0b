package layout

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/frame"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Every function sets its frame pointer at once. The rest of its prologue, which saves registers and polls, is put off for as long as
// nothing needs it. So a call that ends early pays for none of that. This is known as shrink-wrapping.

// newOpenFrame returns one that keeps every register.
func (ar *Arranger) newOpenFrame() *mir.Instr {
	in := ar.f.NewInstr(mir.OpenFrame, ir.Void)
	in.Live = ^mir.RegSet(0)
	return in
}

// openFrameLate moves the entry's OpenFrame to the edges that lead to the first blocks that need it, if that pays.
func (ar *Arranger) openFrameLate(fr *frame.Frame) {
	f := ar.f
	isPlain := len(f.Source.Handlers) == 0 && !f.Source.ClearsFrame && f.Options.OSRFrame == nil && !fr.IsLarge()
	if !isPlain || fr.Size == fr.SaveBase && !f.HasCalls {
		return
	}
	ar.findFrameless()
	if !ar.paysToOpenLate() {
		for _, b := range f.Blocks {
			b.IsFrameless = false
		}
		return
	}
	f.Blocks[0].Instrs = f.Blocks[0].Instrs[1:]
	for _, b := range f.Blocks {
		if info := ar.blocks[b.Index]; !b.IsFrameless && info.framedPreds == 0 {
			b.Instrs = slices.Insert(b.Instrs, 0, ar.newOpenFrame())
		}
		for i, succ := range b.Succs {
			switch {
			case !b.IsFrameless || succ.IsFrameless || ar.blocks[succ.Index].framedPreds == 0:
			case ar.isBareReturn(succ):
				edge := f.SplitEdge(b, i, min(b.Weight/2, succ.Weight))
				edge.Instrs, edge.Succs = succ.Instrs, edge.Succs[:0]
				edge.IsFrameless = true
			default:
				f.SplitEdge(b, i, min(b.Weight/2, succ.Weight), ar.newOpenFrame())
			}
		}
	}
}

// findFrameless marks the blocks that nothing which needs the frame leads to.
func (ar *Arranger) findFrameless() {
	work := ar.spare[:0]
	for _, b := range ar.f.Blocks {
		b.IsFrameless = !slices.ContainsFunc(b.Instrs, ar.needsFrame)
		if !b.IsFrameless {
			work = append(work, b)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, succ := range work[i].Succs {
			if succ.IsFrameless {
				succ.IsFrameless = false
				work = append(work, succ)
			}
		}
	}
	ar.spare = work
	ar.clearInfo()
	for _, b := range ar.f.Blocks {
		for _, succ := range b.Succs {
			if b.IsFrameless {
				ar.blocks[succ.Index].framelessPreds++
			} else {
				ar.blocks[succ.Index].framedPreds++
			}
		}
	}
}

func (ar *Arranger) needsFrame(in *mir.Instr) bool {
	if in.Traits.Has(mir.Calls|mir.IsSafepoint|mir.NeedsFrame) || isLocal(in.Address.Anchor) {
		return true
	}
	for _, o := range in.Operands {
		info := &ar.f.Values[o.Value]
		isInSlot := o.Reg == mir.NoReg && info.Slot != mir.NoSlot
		if isInSlot || isLocal(info.Constant) || slices.Contains(ar.f.Machine.Kept, o.Reg) {
			return true
		}
	}
	return false
}

func isLocal(floating *ir.Value) bool { return floating != nil && floating.Op == ir.OpLocalAddr }

// isBareReturn reports whether a short block has a frame only because some of its predecessors have.
func (ar *Arranger) isBareReturn(b *mir.Block) bool {
	const longest = 6
	return b.Last().Traits.Has(mir.Returns) && len(b.Instrs) <= longest && !slices.ContainsFunc(b.Instrs, ar.needsFrame)
}

// paysToOpenLate reports whether enough calls would return with no frame, and few enough places would open one.
func (ar *Arranger) paysToOpenLate() bool {
	const leastShare, mostPlaces = 0.05, 6
	places := int32(0)
	share := float32(0)
	for _, b := range ar.f.Blocks {
		switch info := ar.blocks[b.Index]; {
		case b.IsFrameless && b.Last().Traits.Has(mir.Returns):
			share += b.Weight
		case b.IsFrameless || info.framelessPreds == 0:
		case info.framedPreds == 0:
			places++
		case ar.isBareReturn(b):
			share += b.Weight / 4
		default:
			places += info.framelessPreds
		}
	}
	return ar.f.Blocks[0].IsFrameless && share >= leastShare && places <= mostPlaces
}
