package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Hoisting moves what a loop computes the same each time to the block before it. Anything that cannot fail may move.
// A check or a load may move if the loop would have begun with it, and a field's load also if its object is not null.

func hoist(u *unit) {
	graph := shapeLoops(u.f)
	graph.Weigh(1)
	for _, loop := range graph.Loops {
		if before := preheader(loop); before != nil {
			hoistFrom(loop, before)
		}
	}
}

func hoistFrom(loop *ir.Loop, before *ir.Block) {
	writers := writersOf(loop)
	isInLoop := func(v *ir.Value) bool { return loop.Contains(v.Block) }
	for _, b := range loop.Blocks {
		if b.Cold || b.Rare && !loop.Header.Rare {
			continue
		}
		isFirst := b == loop.Header // nothing that can be observed has happened yet
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			isInvariant := v.IsRepeatable() && !v.Writes() && !slices.ContainsFunc(v.Args, isInLoop) &&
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
			return (v.Op == ir.OpCheckNull || v.Op == ir.OpLoad || v.Flags.Has(ir.MayFault)) && v.Args[0] == object
		}) {
			return true
		}
		if b == object.Block {
			return false
		}
	}
	return object.IsNonNull()
}
