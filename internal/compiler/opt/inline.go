package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Inlining goes through the blocks in layout order, and so also through what it has just inlined. An indirect call is
// first made direct if it can be. A call that never returns ends its block instead.

const (
	// The largest IL to inline grows with how often the call runs for each call of the caller.
	tinyCallee, smallCallee, usualCallee, mediumCallee = 16, 100, 220, 300
	hardlyEver, seldom, usually, often                 = 0.03, 0.1, 0.4, 3
	// Each constant argument makes a callee seem smaller, as does a local or a new object, which may become registers.
	constantBonus = 20
	objectBonus   = 70

	maxInlineDepth = 20
	// A recursive method is inlined into itself once, if it is no larger than this, while the function has so few values.
	recursiveCallee, recursiveBudget = 160, 1000
	// Once a function has this many values, only tiny and eager callees are inlined, and later only tiny ones, until it has
	// grown by a multiple of its first size.
	softBudget = 4000
	hardBudget = 30000
	tinyGrowth = 2
)

func inline(u *unit) {
	markCold(u.f)
	u.f.Analyze().Weigh(1)
	for i := 0; i < len(u.f.Blocks); i++ {
		b := u.f.Blocks[i]
		for j := 0; j < len(b.Values); j++ {
			v := b.Values[j]
			v.ResolveArgs()
			isDevirtualized := v.Op == ir.OpCallIndirect && !v.Call.IsToC && devirtualize(u, v)
			if isDevirtualized {
				j = slices.Index(b.Values, v)
			}
			if v.Op == ir.OpCall && !v.Flags.Has(ir.Considered) {
				consider(u, v, i, j)
			}
		}
	}
	u.f.Prune()
}

func devirtualize(u *unit, call *ir.Value) bool {
	target, offset := u.oracle.Devirtualize(call)
	if target == nil {
		return false
	}
	if in := (inserter{u.f, call}); call.Call.Virtual != nil {
		in.op(ir.OpCheckNull, ir.Void, 0, call.Args[0])
		call.Args[0] = in.op(ir.OpAdd, ir.Byref, ir.NonNull, call.Args[0], u.f.Const(ir.I64, int64(offset)))
	}
	call.Op = ir.OpCall
	call.Args = call.Args[:len(call.Args)-1]
	call.Sym = ir.Symbol{Kind: ir.SymEntry, Entity: target}
	call.Call = &ir.Call{Signature: call.Call.Signature}
	u.hasChanged = true
	return true
}

func consider(u *unit, call *ir.Value, blockIndex, valueIndex int) {
	callee := u.oracle.Describe(call.Sym.Entity)
	b := call.Block
	end := valueIndex + 1
	for b.Values[end].Op == ir.OpResult {
		end++
	}
	if callee.NeverReturns {
		call.Flags |= ir.Considered
		u.log.refuse("inline", call.Pos, refusal{format: "it never returns"})
		u.f.Blocks = slices.Insert(u.f.Blocks, blockIndex+1, u.f.SplitBlock(b, end))
		b.Append(u.f.NewValue(ir.OpUnreachable, ir.Void))
		b.Cold = true
		return
	}
	if why := objectionTo(u, call, callee); why.format != "" {
		u.log.refuse("inline", call.Pos, why)
		return
	}
	body, ok := u.oracle.Inline(call)
	if !ok {
		call.Flags |= ir.Considered
		u.log.refuse("inline", call.Pos, refusal{format: "it needs something that is not loaded"})
		return
	}
	u.hasChanged = true
	if call.Flags.Has(ir.Guessed) {
		u.log.did("inline", call.Pos, "inlined %s, behind a test for the target that the profile saw", call.Sym.Entity)
	} else {
		u.log.did("inline", call.Pos, "inlined %s", call.Sym.Entity)
	}
	rest := u.f.SplitBlock(b, end)
	if body.Exit != nil {
		for _, result := range b.Values[valueIndex+1:] {
			result.ReplaceWith(onlyOperand(body.Results[result.Int]))
		}
		body.Blocks = append(body.Blocks, body.Exit)
		body.Exit.Append(u.f.NewValue(ir.OpJump, ir.Void))
	}
	weighInlined(u.f.Arena(), body.Blocks, b)
	if body.Exit != nil {
		body.Exit.AddEdge(rest)
	}
	b.Values = b.Values[:valueIndex]
	jump(u.f, b, body.Blocks[0])
	u.f.Blocks = slices.Insert(u.f.Blocks, blockIndex+1, append(body.Blocks, rest)...)
}

// weighInlined analyzes a body by itself, before it is joined to its caller.
func weighInlined(arena *ir.Arena, blocks []*ir.Block, site *ir.Block) {
	isStraight := !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return len(b.Succs) > 1 })
	if !isStraight {
		alone := arena.NewFunc(nil, nil)
		alone.Blocks = slices.Clone(blocks)
		alone.Analyze().Weigh(site.Weight)
	}
	for _, b := range blocks {
		b.Rare = b.Rare || b.Cold || site.Rare
		if isStraight {
			b.Weight = site.Weight
		}
	}
}

// objectionTo returns the zero value for a call that is worth inlining.
func objectionTo(u *unit, call *ir.Value, callee ir.Callee) (none refusal) {
	depth, copies := 0, 0
	size := u.f.Arena().NumValues()
	for origin := call.Pos.Origin; origin != nil; origin = origin.Caller.Origin {
		depth++
		if origin.Method == call.Sym.Entity {
			copies++
		}
	}
	const tooLarge = "the caller has grown to %d values, and the limit is %d"
	switch {
	case callee.Obstacle != "":
		return refusal{format: callee.Obstacle}
	case copies > 0 && (copies > 1 || callee.Size > recursiveCallee || size > recursiveBudget || call.Block.Weight < seldom):
		return refusal{format: "it is recursive"}
	case copies > 0 && !u.inlinesLittle:
		return none
	case u.inlinesLittle && (copies > 0 || callee.Size > tinyCallee && !getsLocal(call)):
		return refusal{format: "the caller is only summarized"}
	case depth > maxInlineDepth:
		return refusal{"it is %d inlined calls deep, and the limit is %d", depth, maxInlineDepth}
	case size > hardBudget+tinyGrowth*u.budget.firstSize:
		return refusal{tooLarge, size, hardBudget + tinyGrowth*u.budget.firstSize}
	case callee.Size <= tinyCallee, callee.ShortUpTo > 0 && isConstantUpTo(call.Args[len(call.Args)-1], callee.ShortUpTo):
		return none
	case size > hardBudget:
		return refusal{tooLarge, size, hardBudget}
	case call.Block.Cold:
		return refusal{format: "it is called only on the way to or from an exception"}
	case callee.Eager:
		return none
	case size > softBudget:
		return refusal{tooLarge, size, softBudget}
	}
	limit := smallCallee
	switch b := call.Block; {
	case u.isResuming && getsLocal(call):
		// Even on a path that will be dropped, the call would keep the local in memory.
		limit = mediumCallee
	case b.Rare:
		limit = 0
	case b.Weight >= often && !callee.HasLoop, call.Flags.Has(ir.Guessed) && b.Weight >= seldom:
		limit = mediumCallee
	case b.Weight >= usually:
		limit = usualCallee
	case b.Weight < hardlyEver:
		limit = smallCallee / 2
	}
	for _, arg := range call.Args {
		// Even a rare call keeps what it is given in memory.
		if root := arg.Root(); root.Op == ir.OpLocalAddr || root.Op == ir.OpAlloc {
			limit += objectBonus
		} else if arg.Op.IsFloating() && !call.Block.Rare {
			limit += constantBonus
		}
	}
	switch {
	case callee.Size <= limit:
		return none
	case call.Block.Rare:
		return refusal{"it has %d bytes of IL, and the limit for a rare call is %d", callee.Size, max(limit, tinyCallee)}
	}
	return refusal{"it has %d bytes of IL, and the limit for this call is %d", callee.Size, limit}
}

// getsLocal reports whether a call is given an address in the frame.
func getsLocal(call *ir.Value) bool {
	return slices.ContainsFunc(call.Args, func(arg *ir.Value) bool { return arg.Root().Op == ir.OpLocalAddr })
}

func isConstantUpTo(v *ir.Value, limit uint64) bool { return v.Op == ir.OpConst && v.Uint() <= limit }
