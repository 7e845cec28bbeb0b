package regalloc_test

import (
	"math/rand/v2"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

var valueTypes = []ir.Type{ir.I32, ir.I64, ir.Ref, ir.F64, ir.V256}

// A generator makes a random function in SSA form. Its operations mean nothing, since the allocator asks only what they read.
type generator struct {
	random *rand.Rand
	f      *ir.Func
}

func generate(random *rand.Rand) *ir.Func {
	g := generator{random, new(ir.Arena).NewFunc(&ir.Origin{Method: ir.Name("random")}, &ir.Signature{})}
	g.addBlocks(1 + random.IntN(14))
	order := g.f.Analyze().Order
	for _, b := range order {
		g.fill(b)
	}
	for _, b := range order {
		for _, phi := range b.Arrivals() {
			for _, pred := range b.Preds {
				phi.Args = append(phi.Args, g.valueOfType(pred, phi.Type))
			}
		}
	}
	// Any layout must do.
	rest := g.f.Blocks[1:]
	if random.IntN(2) == 0 {
		random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	}
	return g.f
}

// addBlocks makes any graph, with loops that may be irreducible.
func (g generator) addBlocks(count int) {
	blocks := make([]*ir.Block, count)
	for i := range blocks {
		blocks[i] = g.f.NewBlock(nil)
	}
	for i, b := range blocks[:count-1] {
		b.AddEdge(blocks[i+1])
		if other := blocks[1+g.random.IntN(count-1)]; other != blocks[i+1] && g.random.IntN(3) > 0 {
			b.AddEdge(other)
		}
	}
}

func (g generator) anyType() ir.Type { return valueTypes[g.random.IntN(len(valueTypes))] }

// available returns the values that reach the present end of a block.
func available(b *ir.Block) (all []*ir.Value) {
	for ; b != nil; b = b.Idom {
		all = append(all, b.Values...)
	}
	return slices.DeleteFunc(all, func(v *ir.Value) bool { return v.Type == ir.Void })
}

func (g generator) valueOfType(b *ir.Block, t ir.Type) *ir.Value {
	fitting := slices.DeleteFunc(available(b), func(v *ir.Value) bool { return v.Type != t })
	if len(fitting) == 0 || g.random.IntN(12) == 0 {
		return g.f.Const(t, 0)
	}
	return fitting[g.random.IntN(len(fitting))]
}

func (g generator) add(b *ir.Block, op ir.Op, t ir.Type) *ir.Value {
	v := g.f.NewValue(op, t)
	for range g.random.IntN(mostOperands + 1) {
		v.Args = append(v.Args, g.valueOfType(b, g.anyType()))
	}
	return b.Append(v)
}

// addArrivals adds values that are all written at once.
func (g generator) addArrivals(b *ir.Block, op ir.Op, most int) {
	for range g.random.IntN(most + 1) {
		b.Append(g.f.NewValue(op, g.anyType()))
	}
}

func (g generator) fill(b *ir.Block) {
	if len(b.Preds) == 0 {
		g.addArrivals(b, ir.OpParam, mostOperands)
	} else {
		g.addArrivals(b, ir.OpPhi, 4*len(b.Preds)-3)
	}
	for range g.random.IntN(9) {
		switch g.random.IntN(10) {
		case 0:
			g.add(b, ir.OpCall, ir.Void)
			g.addArrivals(b, ir.OpResult, mostOperands)
		case 1:
			g.add(b, ir.OpPoll, ir.Void)
		case 2:
			g.add(b, ir.OpDiv, g.anyType())
		default:
			g.add(b, ir.OpMul, g.anyType())
		}
	}
	switch len(b.Succs) {
	case 0:
		g.add(b, ir.OpReturn, ir.Void)
	case 1:
		b.Append(g.f.NewValue(ir.OpJump, ir.Void))
	default:
		g.add(b, ir.OpIf, ir.Void).SetChance([]float64{0, 0.1, 0.5, 0.9, 1}[g.random.IntN(5)])
	}
}
