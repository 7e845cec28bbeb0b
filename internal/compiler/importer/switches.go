package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
)

// A switch is a jump through a table. Its profile weighs the cases, and one that is taken more often than all others is tested first.

// fewestCounts is how often a switch must have run for its profile to count.
const fewestCounts = 32

func (f *flow) switchOn(in il.Instruction) {
	index := f.stack.popInteger()
	if index.Type != ir.I32 {
		inRange := f.b.Compare(ir.LtU, index, f.b.Word(in.SwitchLen()))
		index = f.b.Op(ir.OpSelect, ir.I32, inRange, f.b.Narrow(index), f.b.Int32(-1))
	}
	if index.Op == ir.OpConst {
		if index.Uint() < uint64(in.SwitchLen()) {
			f.il.next = in.SwitchTarget(int(index.Int))
		}
		f.goTo(f.il.next)
		return
	}
	counts := f.profiler.countCase(index, in.SwitchLen())
	if counts != nil && f.stack.depth() == 0 {
		f.testCommonCases(in, index, counts)
	}
	succs := map[int]int32{f.il.next: 0}
	f.link(f.il.next)
	for i := range in.SwitchLen() {
		target := in.SwitchTarget(i)
		if _, ok := succs[target]; !ok {
			succs[target] = int32(len(succs))
			f.link(target)
		}
		f.b.Block.Cases = append(f.b.Block.Cases, succs[target])
	}
	f.b.Block.Chances = chancesOf(f.b.Block, counts)
	f.b.End(ir.OpSwitch, index)
}

func totalOf(counts []uint32) (total float64) {
	for _, count := range counts {
		total += float64(count)
	}
	return total
}

// testCommonCases takes those that it tests out of the counts.
func (f *flow) testCommonCases(in il.Instruction, index *ir.Value, counts []uint32) {
	const mostTests, leastShare = 2, 0.55
	cases := counts[:in.SwitchLen()]
	for i := 0; i < mostTests && len(cases) > 0; i++ {
		common := slices.Index(cases, slices.Max(cases))
		total := totalOf(counts)
		if total < fewestCounts || float64(cases[common]) < leastShare*total {
			return
		}
		from := f.b.Block
		f.b.When(f.b.Compare(ir.Eq, index, f.b.Int32(common)), func() { f.goTo(in.SwitchTarget(common)) })
		// However seldom the other cases were seen, they do not become rare code.
		from.Terminator().SetChance(min(float64(cases[common])/total, 0.98))
		cases[common] = 0
	}
}

// chancesOf returns those of the successors of a switch. A profile is short, so some of the chance is shared out evenly.
func chancesOf(b *ir.Block, counts []uint32) []float32 {
	const evenShare = 0.05
	total := totalOf(counts)
	if total < fewestCounts {
		return nil
	}
	chances := slices.Repeat([]float32{evenShare / float32(len(b.Succs))}, len(b.Succs))
	for i, count := range counts {
		succ := int32(0)
		if i < len(b.Cases) {
			succ = b.Cases[i]
		}
		chances[succ] += float32((1 - evenShare) * float64(count) / total)
	}
	return chances
}
