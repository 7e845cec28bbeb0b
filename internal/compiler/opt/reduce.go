package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Strength reduction gives the product of a counter and a steady factor a counter of its own. Integers wrap, so the two
// always agree. It takes a register, so it is kept to small loops that call nothing.

func reduce(u *unit) {
	const largest, mostProducts = 40, 2
	for _, loop := range innermost(u.f.Analyze()) {
		if size := region(loop.Blocks).size(); size > largest || costOf(loop.Blocks) > size {
			continue
		}
		counters := countersOf(loop)
		count := 0
		for _, v := range slices.Clone(loop.Header.Values) {
			if v.Op != ir.OpMul || !v.Type.IsInteger() || count == mostProducts {
				continue
			}
			for side, factor := range v.Args {
				index := slices.IndexFunc(counters, func(k counter) bool { return k.phi == v.Args[1-side] })
				if index >= 0 && !loop.Contains(factor.Block) && !isOneInstruction(factor) {
					v.ReplaceWith(scaled(u.f, loop, counters[index], factor))
					count++
					break
				}
			}
		}
	}
}

// isOneInstruction reports whether an addition is no cheaper than multiplying by a factor.
func isOneInstruction(factor *ir.Value) bool {
	return factor.IsConst(3) || factor.IsConst(5) || factor.IsConst(9)
}

func scaled(f *ir.Func, loop *ir.Loop, k counter, factor *ir.Value) *ir.Value {
	t := k.phi.Type
	header := loop.Header
	entry := loop.Header.PredIndex(preheader(loop))
	before := inserter{f, preheader(loop).Terminator()}
	first := before.op(ir.OpMul, t, 0, k.first, factor)
	stride := before.op(ir.OpMul, t, 0, factor, f.Const(t, k.step))
	phi := header.Insert(0, f.NewValue(ir.OpPhi, t, first, first))
	phi.Args[1-entry] = inserter{f, k.next}.op(ir.OpAdd, t, 0, phi, stride)
	return phi
}
