package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Hoisting moves what a loop computes the same each time to the block before it. Anything that cannot fail may move.
// A check or a load may move if the loop would have begun with it, and a field's load also if its object is not null.

func (o *Optimizer) hoist() {
	graph := o.shapeLoops()
	graph.Weigh(1)
	for _, loop := range graph.Loops {
		if before := preheader(loop); before != nil {
			hoistFrom(loop, before)
		}
	}
}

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
func (o *Optimizer) shapeLoops() ir.Graph {
	graph := o.f.Analyze()
	const mostRounds = 3
	for round, changed := 0, true; changed && round < mostRounds; round++ {
		changed = false
		for _, loop := range graph.Loops {
			if outer := outerEdges(loop); outer != nil {
				o.gather(loop.Header, outer)
				changed = true
			}
		}
		if changed {
			graph = o.f.Analyze()
		}
	}
	return graph
}

// outerEdges returns the predecessors that should reach a loop's header through a new block, or nil.
func outerEdges(loop *ir.Loop) []*ir.Block {
	header := loop.Header
	outside := slices.DeleteFunc(slices.Clone(header.Preds), loop.Contains)
	for _, phi := range header.Arrivals() {
		changing := slices.DeleteFunc(slices.Clone(header.Preds), func(pred *ir.Block) bool { return phi.Args[header.PredIndex(pred)] == phi })
		if len(outside) < len(changing) && len(changing) < len(header.Preds) {
			return changing
		}
	}
	if preheader(loop) != nil {
		return nil
	}
	return outside
}

// gather makes some edges into a block meet in a new one before it.
func (o *Optimizer) gather(b *ir.Block, preds []*ir.Block) {
	meeting := o.f.DetachedBlock(b)
	var merged []*ir.Value
	for _, phi := range b.Arrivals() {
		part := o.f.NewValue(ir.OpPhi, phi.Type)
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
	o.jump(meeting, b)
	for i, phi := range b.Arrivals() {
		phi.Args = append(phi.Args, merged[i])
	}
	first := slices.IndexFunc(o.f.Blocks, func(other *ir.Block) bool { return other == b || b.Loop.Contains(other) && len(preds) == 1 })
	o.f.Blocks = slices.Insert(o.f.Blocks, first, meeting)
}

func hoistFrom(loop *ir.Loop, before *ir.Block) {
	writers := writersOf(loop)
	for _, b := range loop.Blocks {
		if b.Cold || b.Rare && !loop.Header.Rare {
			continue
		}
		isFirst := b == loop.Header // nothing that can be observed has happened yet
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			isInvariant := v.IsRepeatable() && !v.Writes() && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return loop.Contains(arg.Block) }) &&
				(v.Op != ir.OpLoad || v.Flags.Has(ir.Invariant) || isStable(v, writers))
			if isInvariant && (isFirst || isWorthSpeculating(v) || isSafeLoad(v, before)) {
				before.InsertLast(v)
				return true
			}
			isFirst = isFirst && !v.MayThrow() && !v.Writes()
			return false
		})
	}
}

// isWorthSpeculating leaves out what costs nothing where it is, and would take a register for the whole loop.
func isWorthSpeculating(v *ir.Value) bool {
	return v.IsSpeculable() && v.Op != ir.OpCompare && (v.Op != ir.OpAdd || v.Type == ir.I32 || v.Args[1].Op != ir.OpConst)
}

// isSafeLoad reports whether a load cannot fault at the end of a block.
func isSafeLoad(v *ir.Value, at *ir.Block) bool {
	if v.Op != ir.OpLoad {
		return false
	}
	const largestObject = 1 << 10
	base := v.Args[0]
	isSafe := base.Op.IsFloating() && base.Op != ir.OpConst ||
		base.Type == ir.Ref && !v.Flags.Has(ir.Element) && v.Int < largestObject && isNonNullAt(base, at) &&
			(v.Field != nil || v.Flags.Has(ir.NonNegative))
	if isSafe {
		v.Flags &^= ir.MayFault
	}
	return isSafe
}

// isNonNullAt looks for a use of a reference that would have failed on null, in the blocks that dominate one.
func isNonNullAt(object *ir.Value, b *ir.Block) bool {
	for start := b; b != nil && start.Order-b.Order <= farthestReuse && !object.IsNonNull(); b = b.Idom {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
			return (v.Op == ir.OpCheckNull || v.Flags.Has(ir.MayFault)) && v.Args[0] == object
		}) {
			return true
		}
		if b == object.Block {
			return false
		}
	}
	return object.IsNonNull()
}
