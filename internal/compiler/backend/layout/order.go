package layout

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

func leadsTo(b, succ *mir.Block) bool { return slices.Contains(b.Succs, succ) }

func isOnlyJump(b *mir.Block) bool { return len(b.Instrs) == 1 && b.Instrs[0].Op == mir.Jump }

// bypassJumps sends the edges into a block that holds only a jump on to its target.
func (ar *Arranger) bypassJumps() {
	const longestChain = 16 // There may be a cycle of them.
	for _, b := range ar.f.Blocks {
		for i := range b.Succs {
			for step := 0; step < longestChain && isOnlyJump(b.Succs[i]); step++ {
				b.Succs[i] = b.Succs[i].Succs[0]
			}
		}
	}
}

// dropUnreached drops the blocks that no edge leads to, other than the roots.
func (ar *Arranger) dropUnreached() {
	ar.clearInfo()
	work := ar.spare[:0]
	for _, b := range ar.f.Blocks {
		if b.Source != nil && len(b.Source.Preds) == 0 {
			ar.blocks[b.Index].isReached = true
			work = append(work, b)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, succ := range work[i].Succs {
			if !ar.blocks[succ.Index].isReached {
				ar.blocks[succ.Index].isReached = true
				work = append(work, succ)
			}
		}
	}
	order := work[:0]
	for _, b := range ar.f.Blocks {
		if ar.blocks[b.Index].isReached {
			order = append(order, b)
		}
	}
	ar.setOrder(order)
}

// placeEdges moves the blocks that have been put on edges, which are at the end, to where they cost the fewest jumps.
// Such a block keeps its Preds until it is placed.
func (ar *Arranger) placeEdges() {
	blocks := ar.f.Blocks
	count := len(blocks)
	for blocks[count-1].Source == nil && len(blocks[count-1].Preds) > 0 {
		count--
	}
	if count == len(blocks) {
		return
	}
	ar.clearInfo()
	var rest []*mir.Block
	for _, edge := range blocks[count:] {
		if isPlaced := ar.placeBeside(edge, blocks[:count]); !isPlaced {
			rest = append(rest, edge)
		}
		edge.Preds = edge.Preds[:0]
	}
	order := ar.spare[:0]
	for _, areRare := range [...]bool{false, true} {
		for _, b := range blocks[:count] {
			if b.IsRare == areRare {
				order = ar.appendWithEdges(order, b)
			}
		}
		for _, edge := range rest {
			if edge.IsRare == areRare {
				order = append(order, edge)
			}
		}
	}
	ar.setOrder(order)
}

// placeBeside puts the block on an edge after its source or before its target, unless that would get in a likelier path's way.
func (ar *Arranger) placeBeside(edge *mir.Block, placed []*mir.Block) (isPlaced bool) {
	from := edge.Preds[0].From
	if int(from.Index) >= len(placed) || placed[from.Index] != from {
		return false
	}
	source := &ar.blocks[from.Index]
	isMain := 2*edge.Weight > from.Weight && ar.f.Options.Optimize
	if len(edge.Succs) == 0 {
		isMain = isMain || int(from.Index)+1 == len(placed) || !leadsTo(from, placed[from.Index+1])
	} else {
		isMain = isMain || edge.Succs[0].Index == from.Index+1
	}
	if isMain && source.after == nil && edge.IsRare == from.IsRare {
		source.after = edge
		return true
	}
	if len(edge.Succs) == 0 {
		return false
	}
	to := edge.Succs[0]
	if to.Index == 0 || int(to.Index) >= len(placed) || edge.IsRare != to.IsRare || ar.blocks[to.Index].before != nil {
		return false
	}
	previous := placed[to.Index-1]
	if leadsTo(previous, to) || ar.blocks[previous.Index].after != nil {
		return false
	}
	ar.blocks[to.Index].before = edge
	return true
}

func (ar *Arranger) appendWithEdges(order []*mir.Block, b *mir.Block) []*mir.Block {
	info := ar.blocks[b.Index]
	for _, each := range [...]*mir.Block{info.before, b, info.after} {
		if each != nil {
			order = append(order, each)
		}
	}
	return order
}
