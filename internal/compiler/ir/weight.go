package ir

import "slices"

// A Probe is the part of a method's profile that one IL instruction fills, in quick code.
type Probe struct {
	Offset int32 // in IL
	At     int32 // in the profile
	// Counters is how many it has, one for each way that the instruction can go. It is zero for a probe of samples.
	Counters int32
}

// What the probes hold. All of it is 32 bits wide.
const (
	// BranchProbeSize holds how often the condition was zero, and how often it was not.
	BranchProbeSize = 8
	// SampleProbeSize holds a count, and then the low halves of the last Samples words.
	SampleProbeSize = 4 + 4*Samples
	Samples         = 16
)

const (
	chanceUnit = 1e6
	// seldom is the least chance of an edge. A profile is short, so it never shows that something does not happen.
	seldom = 0.001
	// rarely is the chance up to which an edge leads to rare code.
	rarely = 0.005
	// leaving is the chance of an edge out of a loop, where nothing is known.
	leaving = 0.125
)

// SetChance tells an OpIf how likely its condition is to hold.
func (v *Value) SetChance(chance float64) {
	v.Int = int64(chanceUnit * min(max(chance, seldom), 1-seldom))
}

// HasChance reports whether an OpIf has been told that.
func (v *Value) HasChance() bool { return v.Int != 0 }

// Chance returns how likely the block is to go on to one of its successors.
func (b *Block) Chance(succ *Block) float64 {
	end := b.Terminator()
	if end.Op == OpSwitch && len(b.Chances) == len(b.Succs) {
		return float64(b.Chances[slices.Index(b.Succs, succ)])
	}
	if end.Op != OpIf {
		return 1 / float64(len(b.Succs))
	}
	first := b.Succs[0]
	second := b.Succs[1]
	chance := 0.5
	lean := func(towardFirst bool, other float64) {
		chance = other
		if towardFirst {
			chance = 1 - other
		}
	}
	switch {
	case end.HasChance():
		chance = float64(end.Int) / chanceUnit
	case first.Cold != second.Cold:
		lean(second.Cold, seldom)
	case b.Loop != nil && b.Loop.Contains(first) != b.Loop.Contains(second):
		lean(b.Loop.Contains(first), leaving)
	}
	if succ == first {
		return chance
	}
	return 1 - chance
}

// Flow returns how often control takes the edge to a successor.
func (b *Block) Flow(succ *Block) float64 { return b.Weight * b.Chance(succ) }

// Weigh sets the Weight and Rare of each block, and the Turns of each loop, as Wu and Larus do: a loop turns so often
// that what comes back to its header adds up.
func (g Graph) Weigh(entry float64) {
	const mostTurns = 1e6
	for _, loop := range g.Loops {
		loop.Header.Weight = 1
		spread(loop.Blocks[1:])
		back := 0.0
		for _, pred := range loop.Header.Preds {
			if loop.Contains(pred) {
				back += pred.Flow(loop.Header)
			}
		}
		loop.Turns = 1 / max(1-back, 1/mostTurns)
	}
	for _, b := range g.Order {
		b.Weight = entry * seldom
	}
	for _, b := range g.Order {
		if len(b.Preds) == 0 && !b.Cold {
			b.Weight = entry
		}
	}
	spread(g.Order)
	for _, b := range g.Order {
		b.Rare = b.Cold || len(b.Preds) > 0 && isReachedRarely(b)
	}
}

func spread(blocks []*Block) {
	for _, b := range blocks {
		if len(b.Preds) == 0 {
			continue
		}
		b.Weight = 0
		for _, pred := range b.Preds {
			if pred.Order < b.Order {
				b.Weight += pred.Flow(b)
			}
		}
		if b.Loop != nil && b.Loop.Header == b {
			b.Weight *= b.Loop.Turns
		}
	}
}

// isReachedRarely takes the end of a long loop as usual, however unlikely it is in each turn.
func isReachedRarely(b *Block) bool {
	for _, pred := range b.Preds {
		if pred.Order >= b.Order || pred.Rare {
			continue
		}
		loop := pred.Loop
		if pred.Terminator().Op != OpIf || pred.Chance(b) > rarely ||
			loop != nil && !loop.Contains(b) && pred.Flow(b) > 2*rarely*loop.Header.Weight/loop.Turns {
			return false
		}
	}
	return true
}
