// Package layout puts the blocks of a function whose registers have been allocated in their final order. It knows no instruction set.
//
// The optimizer has ordered the blocks so that the usual paths fall through, and the rare ones come last. This package
//
//   - leaves out the blocks that hold only a jump, and finds places for those on edges (order.go);
//   - replaces a jump to a short block by a copy of that, which puts a loop's test at its end (tails.go);
//   - opens the frame only on the paths that need one (frames.go);
//   - repeats the body of a short loop, so that it polls and jumps back less often (unroll.go);
//   - marks the hot loops, for the encoder to align.
//
// Nothing changes an instruction from here on, so several blocks may hold the same one.
package layout

import (
	"github.com/vitro/vitro/internal/compiler/backend/frame"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// An Arranger works on one function at a time, and reuses its memory. The zero value is ready.
type Arranger struct {
	f *mir.Func
	// blocks is by index, and is cleared by each step that uses it.
	blocks []blockInfo
	// spare is memory for a list of blocks.
	spare []*mir.Block
}

type blockInfo struct {
	isReached bool
	// before and after are the blocks on edges that have been put beside it.
	before, after *mir.Block
	// framedPreds and framelessPreds count its predecessors.
	framedPreds, framelessPreds int32
}

// Arrange drops the phis, which moves have replaced.
func (ar *Arranger) Arrange(f *mir.Func, fr *frame.Frame) {
	ar.f = f
	for _, b := range f.Blocks {
		b.Phis = b.Phis[:0]
	}
	ar.bypassJumps()
	ar.dropUnreached()
	ar.placeEdges()
	if !f.Options.Optimize {
		return
	}
	ar.copyTails()
	ar.dropUnreached()
	ar.openFrameLate(fr)
	ar.placeEdges()
	ar.unrollLoops()
	ar.markLoops()
}

func (ar *Arranger) clearInfo() { ar.blocks = mir.Cleared(ar.blocks, len(ar.f.Blocks)) }

// setOrder makes a list that was built in the spare memory the layout.
func (ar *Arranger) setOrder(order []*mir.Block) {
	ar.f.Blocks, ar.spare = order, ar.f.Blocks
	for i, b := range order {
		b.Index = int32(i)
	}
}

// markLoops finds the blocks that hot code jumps back to, much more often than it falls into them and runs the padding.
func (ar *Arranger) markLoops() {
	const hot, lead = 8, 2
	blocks := ar.f.Blocks
	for _, b := range blocks {
		for _, start := range b.Succs {
			if start.Index > b.Index || start.Index == 0 || b.IsRare || b.Weight < hot || lead*b.Weight < start.Weight {
				continue
			}
			if before := blocks[start.Index-1]; !leadsTo(before, start) || lead*before.Weight < start.Weight {
				start.LoopEnd = b
			}
		}
	}
}
