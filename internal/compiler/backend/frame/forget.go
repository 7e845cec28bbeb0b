package frame

import (
	"math/big"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// The collector takes every word of a stack for a root. A function that asks for exact roots therefore zeroes, before
// each call, the slots and kept registers whose values have died since the last one.

// A forgetter works out what to zero. Its sets have a bit for each register, and after those for each slot.
type forgetter struct {
	f    *mir.Func
	kept mir.RegSet
	// places has an operand for each bit that may hold a pointer, and all has those bits.
	places map[int]mir.Operand
	all    big.Int
	// across holds for each call the places that are live through it, and dead those to zero before it.
	across, dead map[*mir.Instr]*big.Int
}

func forgetDead(f *mir.Func, slots LiveSlots) {
	g := forgetter{
		f: f, kept: mir.SetOf(f.Machine.Kept...),
		places: map[int]mir.Operand{}, across: map[*mir.Instr]*big.Int{}, dead: map[*mir.Instr]*big.Int{},
	}
	g.findAcross(slots)
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			g.noteWrites(in, &g.all)
		}
	}
	g.findDead()
	for _, b := range f.Blocks {
		g.addForgets(b)
	}
}

// entersProgram reports whether a safepoint leads to code that may ask for a collection.
func entersProgram(in *mir.Instr) bool {
	v := in.Source
	return v.Op == ir.OpCall || v.Op == ir.OpCallIndirect || v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperNative
}

func (g *forgetter) slotBit(v mir.Value) int { return mir.MaxRegs + int(g.f.Values[v].Slot) }

func (g *forgetter) findAcross(slots LiveSlots) {
	for _, safepoint := range g.f.Safepoints {
		if in := safepoint.Instr; entersProgram(in) {
			g.across[in] = new(big.Int).SetUint64(uint64(in.Live))
			g.dead[in] = new(big.Int)
		}
	}
	slots(func(v mir.Value, safepoint int) {
		if across := g.across[g.f.Safepoints[safepoint].Instr]; across != nil {
			across.SetBit(across, g.slotBit(v), 1)
		}
	})
}

// noteWrites adds the places in which an instruction may leave a pointer, and which calls do not overwrite.
func (g *forgetter) noteWrites(in *mir.Instr, written *big.Int) {
	for _, o := range in.Operands {
		if o.Role != mir.Writes && o.Role != mir.Scratch || !g.f.Values[o.Value].Type.IsWord() {
			continue
		}
		bit := int(o.Reg)
		if o.Reg == mir.NoReg {
			bit = g.slotBit(o.Value)
		} else if !g.kept.Has(o.Reg) {
			continue
		}
		g.places[bit] = mir.Operand{Value: o.Value, Role: mir.Writes, Reg: o.Reg}
		written.SetBit(written, bit, 1)
	}
}

// findDead finds, by iteration, the places that may have been written on the way to each call.
func (g *forgetter) findDead() {
	blocks := g.f.Blocks
	written := make([]big.Int, len(blocks))
	for _, b := range blocks[1:] {
		if len(b.Preds) == 0 {
			written[b.Index].Set(&g.all)
		}
	}
	var set, joined big.Int
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, b := range blocks {
			set.Set(&written[b.Index])
			g.carryThrough(b, &set)
			for _, succ := range b.Succs {
				joined.Or(&written[succ.Index], &set)
				if joined.Cmp(&written[succ.Index]) != 0 {
					written[succ.Index].Set(&joined)
					hasGrown = true
				}
			}
		}
	}
}

// carryThrough takes the set of places that have been written from the start of a block to its end.
func (g *forgetter) carryThrough(b *mir.Block, written *big.Int) {
	for _, in := range b.Instrs {
		if across := g.across[in]; across != nil {
			g.dead[in].AndNot(written, across)
			written.And(written, across)
		}
		g.noteWrites(in, written)
	}
}

// addForgets puts them right before the calls, whose arguments are then in place.
func (g *forgetter) addForgets(b *mir.Block) {
	var instrs []*mir.Instr
	for _, in := range b.Instrs {
		if dead := g.dead[in]; dead != nil {
			for bit := range dead.BitLen() {
				if dead.Bit(bit) != 0 {
					instrs = append(instrs, g.f.NewInstr(mir.Forget, ir.I64, g.places[bit]))
				}
			}
		}
		instrs = append(instrs, in)
	}
	b.Instrs = instrs
}
