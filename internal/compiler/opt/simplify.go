package opt

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Simplification propagates constants and applies local rewrites in reverse postorder, and then tidies the graph. Each
// can enable the other, so it goes round while the graph changes.

func (o *Optimizer) simplify() {
	const mostRounds = 4
	for range mostRounds {
		changed := false
		for _, b := range o.f.Prune() {
			// In a loop that has just lost its way in, a value could come to be defined by itself.
			if len(b.Preds) > 0 && !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return pred.Order < b.Order }) {
				b.Order = math.MaxInt32
				continue
			}
			for _, v := range b.Values {
				o.simplifyValue(v)
			}
			changed = foldBranch(b) || changed
		}
		o.f.Prune()
		o.removeTrivialPhis()
		o.removeDead()
		o.f.Compact()
		if !o.tidyGraph() && !changed {
			break
		}
	}
	o.markCold()
}

// simplifyValue rewrites a value in place. It adds none to the block.
func (o *Optimizer) simplifyValue(v *ir.Value) {
	for again := true; again && v.Op > ir.OpAlias; {
		v.ResolveArgs()
		better := o.f.Fold(v)
		if better == nil {
			better = o.rewrite(v)
		}
		if better == nil {
			better = o.Oracle.Refine(v)
		}
		again = better == v
		if better != nil && !again {
			v.ReplaceWith(better)
		}
	}
}

// rewrite returns a replacement, v itself if it changed or removed it, or nil.
func (o *Optimizer) rewrite(v *ir.Value) *ir.Value {
	isRedundant := false
	switch v.Op {
	case ir.OpPhi:
		return soleOperand(v)
	case ir.OpAdd, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSub, ir.OpMul:
		return o.rewriteArithmetic(v)
	case ir.OpShl, ir.OpShr, ir.OpRotl, ir.OpRotr:
		// The operation masks its count itself.
		if count := v.Args[1]; count.Op == ir.OpAnd && count.Args[1].IsConst(int64(8*v.Type.Size()-1)) {
			v.Args[1] = count.Args[0]
			return v
		}
	case ir.OpAddChecked, ir.OpSubChecked, ir.OpMulChecked:
		return rewriteChecked(v)
	case ir.OpExtend:
		return rewriteExtend(v)
	case ir.OpLoad:
		return rewriteInvariant(v)
	case ir.OpSelect:
		return o.rewriteSelect(v)
	case ir.OpStore:
		if value := v.Args[1]; v.Mem.IsSmall() && value.Op == ir.OpExtend && value.Mem.Size() >= v.Mem.Size() && value.Args[0].Type == ir.I32 {
			v.Args[1] = value.Args[0]
		}
	case ir.OpMove, ir.OpFill:
		isRedundant = v.Args[2].IsConst(0)
	case ir.OpIsInstance, ir.OpCheckCast:
		if v.Args[0].IsNonNull() {
			v.Flags |= ir.NonNull
		}
		isRedundant = v.Args[0].IsConst(0)
		if isRedundant && v.Op == ir.OpIsInstance {
			return o.f.BoolConst(false)
		}
	case ir.OpCheck:
		isRedundant = v.Args[0].Op == ir.OpConst && v.Args[0].Int != 0
	case ir.OpCheckNull:
		isRedundant = v.Args[0].IsNonNull()
	case ir.OpCheckBounds:
		isRedundant = v.Args[0].Op == ir.OpConst && v.Args[1].Op == ir.OpConst && v.Args[0].Uint() < v.Args[1].Uint()
	case ir.OpKeepAlive:
		isRedundant = v.Args[0].Op.IsFloating()
	}
	if !isRedundant {
		return nil
	}
	v.Remove()
	return v
}

// rewriteInvariant gives what a new object was made with: an array's length, or a delegate's target and pointers.
func rewriteInvariant(load *ir.Value) *ir.Value {
	switch object := load.Args[0]; {
	case !load.Flags.Has(ir.Invariant):
	case object.Op == ir.OpAllocArray && load.Int == abi.LengthOffset:
		load.Become(ir.OpTruncate, object.Args[0])
		return load
	case object.Op == ir.OpAlloc:
		for _, v := range object.Block.Values {
			if v.Op == ir.OpStore && v.Args[0].Resolved() == object && v.Int == load.Int && v.Mem == load.Mem {
				return v.Args[1].Resolved()
			}
		}
	}
	return nil
}

func (o *Optimizer) rewriteArithmetic(v *ir.Value) *ir.Value {
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Type.IsFloat():
	case a == b && (v.Op == ir.OpSub || v.Op == ir.OpXor):
		return o.f.Const(v.Type, 0)
	case (v.Op == ir.OpOr || v.Op == ir.OpXor) && (becomeRotation(v, a, b) || becomeRotation(v, b, a)):
		return v
	case v.Op == ir.OpSub && a.Op == ir.OpAdd && a.Args[0] == b:
		return a.Args[1]
	case v.Op == ir.OpXor && o.Elides != nil: // The checker must see that a pointer was hidden.
	case b.Op == ir.OpConst && a.Op == v.Op && a.Args[1].Op == ir.OpConst && !a.Flags.Has(ir.Element):
		if both := o.f.Fold(o.f.NewValue(v.Op, b.Type, a.Args[1], b)); both != nil {
			v.SetArgs(a.Args[0], both)
			return v
		}
	}
	return nil
}

// becomeRotation recognizes x << n | x >>> (width - n). For a count of zero both sides are x, so only "or" may vary it.
func becomeRotation(v, left, right *ir.Value) bool {
	if left.Op != ir.OpShl || right.Op != ir.OpShr || !right.Flags.Has(ir.Unsigned) || left.Args[0] != right.Args[0] {
		return false
	}
	n := left.Args[1]
	m := right.Args[1]
	width := int64(8 * v.Type.Size())
	completes := func(a, b *ir.Value) bool {
		return v.Op == ir.OpOr && a.Op == ir.OpSub && a.Args[0].IsConst(width) && a.Args[1] == b
	}
	switch {
	case n.Op == ir.OpConst && m.Op == ir.OpConst && n.Int > 0 && m.Int > 0 && n.Int+m.Int == width, completes(m, n):
		v.Become(ir.OpRotl, left.Args[0], n)
	case completes(n, m):
		v.Become(ir.OpRotr, left.Args[0], m)
	default:
		return false
	}
	return true
}

// rewriteChecked drops the check between small constants.
func rewriteChecked(v *ir.Value) *ir.Value {
	const small = 1 << 15
	a, b := v.Args[0], v.Args[1]
	if a.Op != ir.OpConst || b.Op != ir.OpConst || a.Uint() >= small || b.Uint() >= small || v.Op == ir.OpSubChecked && a.Int < b.Int {
		return nil
	}
	v.Become(v.Op-ir.OpAddChecked+ir.OpAdd, a, b)
	return v
}

func rewriteExtend(v *ir.Value) *ir.Value {
	switch from := v.Args[0]; {
	case v.Mem == ir.I32 && from.Type == ir.I32 && isPlainlyNonNegative(from):
		v.Mem = ir.U32 // which costs no instruction
	case v.Mem.IsSmall() && from.Op == ir.OpTruncate:
		v.Args[0] = from.Args[0]
	default:
		return nil
	}
	return v
}

func isPlainlyNonNegative(v *ir.Value) bool {
	switch v.Op {
	case ir.OpConst:
		return v.Int >= 0
	case ir.OpAnd:
		return isPlainlyNonNegative(v.Args[1])
	case ir.OpShr:
		count := v.Args[1]
		return v.Flags.Has(ir.Unsigned) && count.Op == ir.OpConst && count.Int&int64(8*v.Type.Size()-1) != 0
	case ir.OpExtend:
		return v.Mem == ir.U8 || v.Mem == ir.U16 || v.Mem == ir.U32
	}
	return v.Flags.Has(ir.NonNegative) || v.Type == ir.I32 && v.Fits(ir.U16)
}

// branchTarget returns where an OpIf goes for a condition, or nil if that is no constant.
func branchTarget(b *ir.Block, condition *ir.Value) *ir.Block {
	switch {
	case condition == nil || condition.Op != ir.OpConst:
		return nil
	case condition.Int == 0:
		return b.Succs[1]
	}
	return b.Succs[0]
}

func foldBranch(b *ir.Block) bool {
	end := b.Terminator()
	if end.Op != ir.OpIf && end.Op != ir.OpSwitch {
		return false
	}
	switch operand := end.Args[0].Resolved(); {
	case operand.Op != ir.OpConst:
		return false
	case end.Op == ir.OpIf && operand.Int == 0:
		b.KeepOnly(b.Succs[1])
	case end.Op == ir.OpSwitch && operand.Uint() < uint64(len(b.Cases)):
		b.KeepOnly(b.Succs[b.Cases[operand.Int]])
	default:
		b.KeepOnly(b.Succs[0])
	}
	return true
}

// tidyGraph merges straight lines of blocks, and sends edges past blocks that do nothing for them. It reports whether it
// moved an edge past a branch.
func (o *Optimizer) tidyGraph() (changed bool) {
	for _, b := range o.f.Blocks {
		for len(b.Values) > 0 && b.Terminator().Op == ir.OpJump && mergeSuccessor(b) {
		}
	}
	o.f.Blocks = slices.DeleteFunc(o.f.Blocks, func(b *ir.Block) bool { return len(b.Values) == 0 })
	o.countUses()
	for _, b := range o.f.Blocks {
		for i := 0; i < len(b.Preds); i++ {
			if target := o.destination(b, i); target != nil && o.redirect(b, i, target) {
				changed = changed || len(b.Succs) > 1
				i--
			}
		}
	}
	o.f.Prune()
	return changed
}

func mergeSuccessor(b *ir.Block) bool {
	succ := b.Succs[0]
	if succ == b || len(succ.Preds) != 1 || succ.Handler != b.Handler || succ.HasPhis() || len(b.Values)+len(succ.Values) > longestBlock {
		return false
	}
	b.Values, b.Cold = b.Values[:len(b.Values)-1], b.Cold || succ.Cold
	for _, v := range succ.Values {
		b.Append(v)
	}
	b.TakeSuccs(succ)
	succ.Values = succ.Values[:0]
	return true
}

// destination returns where control goes after a block when it came from one predecessor, if the block computes nothing
// else that is used further on. That is so for the end of an inlined method whose result is tested at once.
func (o *Optimizer) destination(b *ir.Block, predIndex int) *ir.Block {
	phis := b.Arrivals()
	end := b.Terminator()
	rest := b.Values[len(phis) : len(b.Values)-1]
	if end.Op == ir.OpJump && len(b.Values) == 1 {
		return b.Succs[0]
	}
	if end.Op != ir.OpIf || len(phis) != 1 || len(rest) > 1 || o.usesOf(phis[0]) != 1 {
		return nil
	}
	verdict := phis[0].Args[predIndex]
	if len(rest) == 1 {
		test := rest[0]
		if test.Op != ir.OpCompare || end.Args[0] != test || o.usesOf(test) != 1 || test.Args[0] != phis[0] || test.Args[1].Op != ir.OpConst {
			return nil
		}
		trial := o.f.Clone(test)
		trial.Args[0] = verdict
		verdict = o.f.Fold(trial)
	} else if end.Args[0] != phis[0] {
		return nil
	}
	return branchTarget(b, verdict)
}

func (o *Optimizer) usesOf(v *ir.Value) int32 { return o.uses[v.ID] }

// redirect moves one of b's incoming edges to one of its successors, unless that edge exists and must stay apart.
func (o *Optimizer) redirect(b *ir.Block, predIndex int, target *ir.Block) bool {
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
		o.uses[phi.Args[from].ID]++
	}
	b.RemovePred(pred)
	pred.Succs[slices.Index(pred.Succs, b)] = target
	target.Preds = append(target.Preds, pred)
	return true
}
