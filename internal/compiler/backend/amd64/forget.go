package amd64

import (
	"math/big"
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// The collector takes every word of a stack for a root. A function that asks for exact roots therefore zeroes, before
// each call, the slots and kept registers whose values have died since the last one.

type forgetting struct {
	// places has the index of a place's bit in the sets.
	places []operand
	// across holds for each call the places that are live through it, and dead those to zero before it.
	across, dead []big.Int
}

// placesOf adds those of an interval that calls do not overwrite to a set.
func (g *forgetting) placesOf(iv *interval, set *big.Int) {
	add := func(place operand) {
		index := slices.Index(g.places, place)
		if index < 0 {
			index = len(g.places)
			g.places = append(g.places, place)
		}
		set.SetBit(set, index, 1)
	}
	if iv.needsSlot {
		add(at(rbp, int(iv.slot)))
	}
	if slices.Contains(calleeSaved, iv.reg) {
		add(iv.reg.operand())
	}
}

func (c *Compiler) planForgetting() {
	c.forgetting = nil
	if !c.f.HasExactRoots {
		return
	}
	g := &forgetting{across: make([]big.Int, len(c.calls)), dead: make([]big.Int, len(c.calls))}
	homes := map[*interval]*big.Int{}
	all := new(big.Int)
	for i := range c.intervals {
		iv := &c.intervals[i]
		home := new(big.Int)
		if iv.parent != 0 {
			continue
		}
		g.placesOf(iv, home)
		if home.Sign() == 0 {
			continue
		}
		for s := iv.first; s != 0; s = c.spans[s].next {
			for call, end := c.callsWithin(c.spans[s]); call < end; call++ {
				g.across[call].Or(&g.across[call], home)
			}
		}
		if iv.value.Type.IsWord() {
			homes[iv] = home
			all.Or(all, home)
		}
	}
	written := make([]big.Int, len(c.blocks))
	for _, b := range c.layout {
		if len(b.Preds) == 0 && b != c.f.Entry() {
			written[b.ID].Set(all)
		}
	}
	var set, joined big.Int
	for changed := true; changed; {
		changed = false
		for _, b := range c.layout {
			c.forgetIn(b, g, homes, set.Set(&written[b.ID]))
			for _, succ := range b.Succs {
				if joined.Or(&written[succ.ID], &set).Cmp(&written[succ.ID]) != 0 {
					written[succ.ID].Set(&joined)
					changed = true
				}
			}
		}
	}
	c.forgetting = g
}

// forgetIn carries the set of places that have been written through a block.
func (c *Compiler) forgetIn(b *ir.Block, g *forgetting, homes map[*interval]*big.Int, written *big.Int) {
	for _, v := range b.Values {
		switch {
		case !c.isEmitted(v):
		case v.Op == ir.OpCall || v.Op == ir.OpCallIndirect || v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperNative:
			call := c.callIndex(v)
			g.dead[call].AndNot(written, &g.across[call])
			written.And(written, &g.across[call])
		case v.Type != ir.Void:
			if home := homes[c.intervalOf(v)]; home != nil {
				written.Or(written, home)
			}
		}
	}
}

// forget comes after a call's arguments are in place.
func (c *Compiler) forget(call *ir.Value) {
	if c.forgetting == nil {
		return
	}
	dead := &c.forgetting.dead[c.callIndex(call)]
	for i, place := range c.forgetting.places[:dead.BitLen()] {
		switch {
		case dead.Bit(i) == 0:
		case place.kind == inRegister:
			c.movImm(place.base, 0)
		default:
			c.storeImm(ir.I64, place, 0)
		}
	}
}
