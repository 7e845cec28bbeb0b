package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A tidier simplifies the graph of blocks, for the simplify pass.
type tidier struct {
	f    *ir.Func
	uses []int32 // by ValueID
}

// tidy merges straight lines of blocks, and sends edges past blocks that do nothing for them. It reports whether it
// moved an edge past a branch.
func (t *tidier) tidy(f *ir.Func) (changed bool) {
	t.f = f
	for _, b := range t.f.Blocks {
		for canMergeSuccessor(b) {
			mergeSuccessor(b)
		}
	}
	t.f.Blocks = slices.DeleteFunc(t.f.Blocks, func(b *ir.Block) bool { return len(b.Values) == 0 })
	t.countUses()
	for _, b := range t.f.Blocks {
		for i := 0; i < len(b.Preds); i++ {
			target := t.destination(b, i)
			isMoved := target != nil && t.redirect(b, i, target)
			if isMoved {
				changed = changed || len(b.Succs) > 1
				i--
			}
		}
	}
	t.f.Prune()
	return changed
}

func (t *tidier) countUses() {
	t.uses = cleared(t.uses, t.f.Arena().NumValues())
	for _, b := range t.f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				t.uses[arg.ID]++
			}
		}
	}
}

func canMergeSuccessor(b *ir.Block) bool {
	if len(b.Values) == 0 || b.Terminator().Op != ir.OpJump {
		return false
	}
	succ := b.Succs[0]
	return succ != b && len(succ.Preds) == 1 && succ.Handler == b.Handler && !succ.HasPhis() &&
		len(b.Values)+len(succ.Values) <= longestBlock
}

func mergeSuccessor(b *ir.Block) {
	succ := b.Succs[0]
	b.Values, b.Cold = b.Values[:len(b.Values)-1], b.Cold || succ.Cold
	for _, v := range succ.Values {
		b.Append(v)
	}
	b.TakeSuccs(succ)
	succ.Values = succ.Values[:0]
}

// destination returns where control goes after a block when it came from one predecessor, if the block computes nothing
// else that is used further on. That is so for the end of an inlined method whose result is tested at once.
func (t *tidier) destination(b *ir.Block, predIndex int) *ir.Block {
	phis := b.Arrivals()
	end := b.Terminator()
	rest := b.Values[len(phis) : len(b.Values)-1]
	if end.Op == ir.OpJump && len(b.Values) == 1 {
		return b.Succs[0]
	}
	if end.Op != ir.OpIf || len(phis) != 1 || len(rest) > 1 || t.usesOf(phis[0]) != 1 {
		return nil
	}
	verdict := phis[0].Args[predIndex]
	if len(rest) == 1 {
		test := rest[0]
		isOnlyBranchedOn := test.Op == ir.OpCompare && end.Args[0] == test && t.usesOf(test) == 1
		if !isOnlyBranchedOn || test.Args[0] != phis[0] || test.Args[1].Op != ir.OpConst {
			return nil
		}
		trial := t.f.Clone(test)
		trial.Args[0] = verdict
		verdict = t.f.Fold(trial)
	} else if end.Args[0] != phis[0] {
		return nil
	}
	return branchTarget(b, verdict)
}

func (t *tidier) usesOf(v *ir.Value) int32 { return t.uses[v.ID] }

// redirect moves one of b's incoming edges to one of its successors, unless that edge exists and must stay apart.
func (t *tidier) redirect(b *ir.Block, predIndex int, target *ir.Block) bool {
	pred := b.Preds[predIndex]
	if len(b.Values) == 1 && len(pred.Succs) == 2 && pred != b && target != b && slices.Contains(pred.Succs, target) && !target.HasPhis() {
		pred.KeepOnly(target)
		return true
	}
	if target == b || pred == b || slices.Contains(pred.Succs, target) || b.Cold && !target.Cold && target.HasPhis() {
		return false
	}
	from := target.PredIndex(b)
	for _, phi := range target.Arrivals() {
		phi.Args = append(phi.Args, phi.Args[from])
		t.uses[phi.Args[from].ID]++
	}
	b.RemovePred(pred)
	pred.Succs[slices.Index(pred.Succs, b)] = target
	target.Preds = append(target.Preds, pred)
	return true
}
