package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// These are the local rewrites, which simplification and value numbering apply to each value.

// simplifyValue rewrites a value in place. It adds none to the block.
func simplifyValue(u *unit, v *ir.Value) {
	for again := true; again && v.Op > ir.OpAlias; {
		v.ResolveArgs()
		better := u.f.Fold(v)
		if better == nil {
			better = rewrite(u, v)
		}
		if better == nil {
			better = u.oracle.Refine(v)
		}
		again = better == v
		if better != nil && !again {
			v.ReplaceWith(better)
		}
	}
}

// rewrite returns a replacement, v itself if it changed or removed it, or nil.
func rewrite(u *unit, v *ir.Value) *ir.Value {
	isRedundant := false
	switch v.Op {
	case ir.OpPhi:
		return soleOperand(v)
	case ir.OpAdd, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSub, ir.OpMul:
		return rewriteArithmetic(u, v)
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
		return rewriteSelect(u.f, v)
	case ir.OpStore:
		value := v.Args[1]
		if v.Mem.IsSmall() && value.Op == ir.OpExtend && value.Mem.Size() >= v.Mem.Size() && value.Args[0].Type == ir.I32 {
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
			return u.f.BoolConst(false)
		}
	case ir.OpCheck:
		isRedundant = v.Args[0].Op == ir.OpConst && v.Args[0].Int != 0
	case ir.OpCheckNull:
		isRedundant = v.Args[0].IsNonNull()
	case ir.OpCheckBounds:
		isRedundant = v.Args[0].Op == ir.OpConst && v.Args[1].Op == ir.OpConst && v.Args[0].Uint() < v.Args[1].Uint()
	case ir.OpCheckStore:
		// An array can hold what it has held.
		element := v.Args[1]
		isElement := element.Op == ir.OpLoad && element.Type == ir.Ref && kindOf(element) == inElement
		isRedundant = isElement && element.Args[0].Root() == v.Args[0]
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
	case object.Op == ir.OpAllocArray && load.Int == int64(abi.LengthOffset):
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

func rewriteArithmetic(u *unit, v *ir.Value) *ir.Value {
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Type.IsFloat():
	case a == b && (v.Op == ir.OpSub || v.Op == ir.OpXor):
		return u.f.Const(v.Type, 0)
	case (v.Op == ir.OpOr || v.Op == ir.OpXor) && (becomeRotation(v, a, b) || becomeRotation(v, b, a)):
		return v
	case v.Op == ir.OpSub && a.Op == ir.OpAdd && a.Args[0] == b:
		return a.Args[1]
	case v.Op == ir.OpXor && u.elides != nil: // The checker must see that a pointer was hidden.
	case b.Op == ir.OpConst && a.Op == v.Op && a.Args[1].Op == ir.OpConst && !a.Flags.Has(ir.Element):
		if both := u.f.Fold(u.f.NewValue(v.Op, b.Type, a.Args[1], b)); both != nil {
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
	case from.Op == ir.OpPhi && v.Type == from.Type && allFit(from, v.Mem, 2):
		return from
	case v.Mem.IsSmall() && from.Op == ir.OpTruncate:
		v.Args[0] = from.Args[0]
	default:
		return nil
	}
	return v
}

// allFit is [ir.Value.Fits], and also looks through so many phis.
func allFit(v *ir.Value, part ir.Type, depth int) bool {
	const mostWays = 16
	v = v.Resolved()
	switch {
	case v.Op == ir.OpConst:
		return ir.Extended(v.Int, part) == v.Int
	case v.Op == ir.OpPhi && depth > 0 && len(v.Args) <= mostWays:
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !allFit(arg, part, depth-1) })
	}
	return v.Fits(part)
}

// rewriteSelect turns a selection between 1 and 0 into its condition.
func rewriteSelect(f *ir.Func, v *ir.Value) *ir.Value {
	condition := v.Args[0]
	x, y := v.Args[1], v.Args[2]
	switch {
	case isSame(x, y):
		return x
	case v.Type != ir.I32 || !condition.IsBool():
	case x.IsConst(1) && y.IsConst(0):
		return condition
	case x.IsConst(0) && y.IsConst(1):
		v.Become(ir.OpCompare, condition, f.BoolConst(false))
		return v
	}
	return nil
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
