package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// preheader returns the block that is a loop's only way in and leads nowhere else, or nil.
func preheader(loop *ir.Loop) (found *ir.Block) {
	for _, pred := range loop.Header.Preds {
		if !loop.Contains(pred) {
			if found != nil || len(pred.Succs) > 1 || pred.Handler != loop.Header.Handler {
				return nil
			}
			found = pred
		}
	}
	return found
}

// shapeLoops gives each loop a preheader. Two loops that share a header are parted first: the inner one is known by
// the back edges along which some phi does not change.
func shapeLoops(f *ir.Func) ir.Graph {
	graph := f.Analyze()
	const mostRounds = 3
	for round, changed := 0, true; changed && round < mostRounds; round++ {
		changed = false
		for _, loop := range graph.Loops {
			if outer := outerEdges(loop); outer != nil {
				gather(f, loop.Header, outer)
				changed = true
			}
		}
		if changed {
			graph = f.Analyze()
		}
	}
	return graph
}

// outerEdges returns the predecessors that should reach a loop's header through a new block, or nil.
func outerEdges(loop *ir.Loop) []*ir.Block {
	header := loop.Header
	outside := slices.DeleteFunc(slices.Clone(header.Preds), loop.Contains)
	for _, phi := range header.Arrivals() {
		keepsValue := func(pred *ir.Block) bool { return phi.Args[header.PredIndex(pred)] == phi }
		changing := slices.DeleteFunc(slices.Clone(header.Preds), keepsValue)
		if len(outside) < len(changing) && len(changing) < len(header.Preds) && !endsInEvenBranch(loop) {
			return changing
		}
	}
	if preheader(loop) != nil {
		return nil
	}
	return outside
}

// endsInEvenBranch reports whether a loop's two ways round are the arms of one branch, which may become a selection.
func endsInEvenBranch(loop *ir.Loop) bool {
	latches := slices.DeleteFunc(slices.Clone(loop.Header.Preds), func(pred *ir.Block) bool { return !loop.Contains(pred) })
	return len(latches) == 2 && latches[0].Idom == latches[1].Idom && loop.Contains(latches[0].Idom) && isEven(latches[0].Idom)
}

// gather makes some edges into a block meet in a new one before it.
func gather(f *ir.Func, b *ir.Block, preds []*ir.Block) {
	meeting := f.DetachedBlock(b)
	var merged []*ir.Value
	for _, phi := range b.Arrivals() {
		part := f.NewValue(ir.OpPhi, phi.Type)
		for _, pred := range preds {
			part.Args = append(part.Args, phi.Args[b.PredIndex(pred)])
		}
		if len(preds) > 1 {
			meeting.Append(part)
		}
		merged = append(merged, onlyOperand(part))
	}
	for _, pred := range preds {
		b.RemovePred(pred)
		pred.Succs[slices.Index(pred.Succs, b)] = meeting
		meeting.Preds = append(meeting.Preds, pred)
	}
	jump(f, meeting, b)
	for i, phi := range b.Arrivals() {
		phi.Args = append(phi.Args, merged[i])
	}
	first := slices.IndexFunc(f.Blocks, func(other *ir.Block) bool { return other == b || b.Loop.Contains(other) && len(preds) == 1 })
	f.Blocks = slices.Insert(f.Blocks, first, meeting)
}

func innermost(graph ir.Graph) []*ir.Loop {
	return slices.DeleteFunc(slices.Clone(graph.Loops), func(loop *ir.Loop) bool {
		return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return b.Loop != loop })
	})
}

// costOf takes a call as several instructions, which unrolling does nothing for.
func costOf(r region) int {
	const callCost = 8
	cost := r.size()
	for _, b := range r {
		for _, v := range b.Values {
			if v.Op == ir.OpCall || v.Op == ir.OpCallIndirect {
				cost += callCost
			}
		}
	}
	return cost
}

// A counter is a phi of a loop's header that moves by a constant step in each turn.
type counter struct {
	phi, first, next *ir.Value
	step             int64
}

func countersOf(loop *ir.Loop) (all []counter) {
	if preheader(loop) == nil || len(loop.Header.Preds) != 2 {
		return nil
	}
	entry := loop.Header.PredIndex(preheader(loop))
	for _, phi := range loop.Header.Arrivals() {
		if from, by := step(phi.Args[1-entry]); from == phi && phi.Type.IsInteger() {
			all = append(all, counter{phi, phi.Args[entry], phi.Args[1-entry], by})
		}
	}
	return all
}
