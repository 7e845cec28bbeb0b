package amd64

import (
	"math/big"
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// The collector takes every word of a stack for a root. A function that asks for exact roots therefore zeroes, before
// each call, the slots and kept registers whose values have died since the last one.

// A forgetter works out what to zero. Its sets have a bit for each of its places.
type forgetter struct {
	a      *asm.Assembler
	sel    *selector
	alloc  *allocator
	places []asm.Operand
	// homes holds the places of each interval that may be a pointer.
	homes map[*interval]*big.Int
	// across holds for each call the places that are live through it, and dead those to zero before it. dead is nil if
	// the function does not ask for this.
	across, dead []big.Int
}

// placesOf returns those of an interval that calls do not overwrite.
func (g *forgetter) placesOf(iv *interval) *big.Int {
	set := new(big.Int)
	add := func(place asm.Operand) {
		index := slices.Index(g.places, place)
		if index < 0 {
			index = len(g.places)
			g.places = append(g.places, place)
		}
		set.SetBit(set, index, 1)
	}
	if iv.NeedsSlot {
		add(slotOf(iv))
	}
	if iv.HasReg && slices.Contains(calleeSaved, iv.Reg) {
		add(iv.Reg.Operand())
	}
	return set
}

// findHomes fills homes and across, and returns every place that may hold a pointer.
func (g *forgetter) findHomes() *big.Int {
	all := new(big.Int)
	g.homes = map[*interval]*big.Int{}
	g.across = make([]big.Int, g.alloc.CallCount())
	for iv := range g.alloc.Intervals {
		home := g.placesOf(iv)
		if home.Sign() == 0 {
			continue
		}
		for call := range g.alloc.CallsWithin(iv) {
			g.across[call].Or(&g.across[call], home)
		}
		if iv.Type().IsWord() {
			g.homes[iv] = home
			all.Or(all, home)
		}
	}
	return all
}

// plan finds, by iteration, the places that may have been written on the way to each call.
func (g *forgetter) plan(f *ir.Func, layout []*ir.Block) {
	all := g.findHomes()
	g.dead = make([]big.Int, len(g.across))
	written := make([]big.Int, f.Arena().NumBlocks())
	for _, b := range layout {
		if len(b.Preds) == 0 && b != f.Entry() {
			written[b.ID].Set(all)
		}
	}
	var set, joined big.Int
	for changed := true; changed; {
		changed = false
		for _, b := range layout {
			set.Set(&written[b.ID])
			g.carryThrough(b, &set)
			for _, succ := range b.Succs {
				joined.Or(&written[succ.ID], &set)
				if joined.Cmp(&written[succ.ID]) != 0 {
					written[succ.ID].Set(&joined)
					changed = true
				}
			}
		}
	}
}

// carryThrough takes the set of places that have been written from the start of a block to its end.
func (g *forgetter) carryThrough(b *ir.Block, written *big.Int) {
	for _, v := range b.Values {
		switch {
		case !g.sel.isEmitted(v):
		case v.Op == ir.OpCall || v.Op == ir.OpCallIndirect || v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperNative:
			call := g.alloc.CallIndex(v)
			g.dead[call].AndNot(written, &g.across[call])
			written.And(written, &g.across[call])
		case v.Type != ir.Void:
			if home := g.homes[g.alloc.IntervalOf(v)]; home != nil {
				written.Or(written, home)
			}
		}
	}
}

// forget zeroes what is dead at a call. It comes after the arguments are in place.
func (g *forgetter) forget(call *ir.Value) {
	if g.dead == nil {
		return
	}
	dead := &g.dead[g.alloc.CallIndex(call)]
	for i, place := range g.places[:dead.BitLen()] {
		switch {
		case dead.Bit(i) == 0:
		case place.IsRegister():
			g.a.MovImm(place.Base, 0)
		default:
			g.a.StoreImm(ir.I64, place, 0)
		}
	}
}
