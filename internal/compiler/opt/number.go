package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Value numbering replaces a value with an equal one that dominates it, and drops a check that has been made. A branch
// tells the blocks under it what its condition was, in the same table.
//
// For loads it carries along a short list of the accesses whose memory has not changed since. Where paths meet it keeps
// what all agree on, and at a loop's header what the loop does not write.

type numberer struct {
	u        *unit
	floating map[floatingKey]*ir.Value
	numbered map[valueKey]int32 // 1 plus the index of the latest entry
	entries  []entry
	memory   [][]*ir.Value // what is known at the end of each block, by its order
}

type floatingKey struct {
	op   ir.Op
	t    ir.Type
	bits int64
	sym  ir.Symbol
}

type valueKey struct {
	op      ir.Op
	t, mem  ir.Type
	cond    ir.Cond
	flags   ir.Flags
	args    [3]ir.ValueID
	symbol  ir.ValueID
	integer int64
}

// An entry says that a computation gives a value, in the blocks that one dominates.
type entry struct {
	value   *ir.Value
	from    *ir.Block
	earlier int32
}

const mostAccesses = 32

func number(u *unit) { u.numberer.run(u) }

func (n *numberer) run(u *unit) {
	n.u = u
	if n.numbered == nil {
		n.floating = map[floatingKey]*ir.Value{}
		n.numbered = map[valueKey]int32{}
	}
	clear(n.floating)
	clear(n.numbered)
	graph := n.u.f.Analyze()
	n.entries = n.entries[:0]
	n.memory = cleared(n.memory, len(graph.Order))
	for _, b := range graph.Order {
		n.learnFromBranch(b)
		known := n.memoryAtStart(b)
		for i := 0; i < len(b.Values); i++ {
			v := b.Values[i]
			n.decideSelections(v)
			simplifyValue(n.u, v)
			if v.Op > ir.OpResumed {
				known = n.numberValue(v, known)
			}
		}
		n.memory[b.Order] = known
	}
	for _, b := range graph.Order {
		foldBranch(b)
	}
	n.u.f.Prune()
}

// decideSelections looks through the operands that a branch has chosen already, such as the result of a cast that has passed.
func (n *numberer) decideSelections(v *ir.Value) {
	for i, arg := range v.Args {
		arg = arg.Resolved()
		if arg.Op != ir.OpSelect || v.Op == ir.OpPhi || !arg.Args[0].Resolved().IsBool() {
			continue
		}
		if verdict := n.find(n.keyOf(arg.Args[0].Resolved()), v.Block); verdict != nil && verdict.Op == ir.OpConst {
			v.Args[i] = arg.Args[2-verdict.Int]
		}
	}
}

// unique returns the one value that stands for all floating values like v.
func (n *numberer) unique(v *ir.Value) *ir.Value {
	if v.Op != ir.OpConst && v.Op != ir.OpSymbol && v.Op != ir.OpContext {
		return v
	}
	key := floatingKey{v.Op, numberType(v.Type), v.Int, v.Sym}
	if n.floating[key] == nil {
		n.floating[key] = v
	}
	return n.floating[key]
}

func numberType(t ir.Type) ir.Type {
	if t.IsWord() {
		return ir.I64
	}
	return t
}

func (n *numberer) keyOf(v *ir.Value) valueKey {
	key := valueKey{op: v.Op, t: numberType(v.Type), mem: v.Mem, cond: v.Cond, flags: v.Flags & (ir.Unsigned | ir.Element), integer: v.Int}
	for i, arg := range v.Args {
		key.args[i] = n.unique(arg.Resolved()).ID
	}
	if v.Sym.Kind != ir.SymNone {
		key.symbol = n.unique(n.u.f.Symbol(ir.Ptr, v.Sym.Kind, v.Sym.Entity)).ID
	}
	if v.Commutes() && key.args[0] > key.args[1] {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	return key
}

func (n *numberer) find(key valueKey, at *ir.Block) *ir.Value {
	const mostTries = 8
	for index, tries := n.numbered[key], 0; index != 0 && tries < mostTries; index, tries = n.entries[index-1].earlier, tries+1 {
		if e := n.entries[index-1]; e.from.Dominates(at) {
			return e.value
		}
	}
	return nil
}

func (n *numberer) record(key valueKey, v *ir.Value, from *ir.Block) {
	n.entries = append(n.entries, entry{v, from, n.numbered[key]})
	n.numbered[key] = int32(len(n.entries))
}

func nonNullKey(v *ir.Value) valueKey { return valueKey{op: ir.OpCheckNull, args: [3]ir.ValueID{v.ID}} }

// branchInto returns the condition that decides whether control takes an edge, and its value there.
func branchInto(from, to *ir.Block) (condition *ir.Value, isTrue bool) {
	if end := from.Terminator(); end.Op == ir.OpIf {
		return end.Args[0].Resolved(), from.Succs[0] == to
	}
	return nil, false
}

func (n *numberer) learnFromBranch(b *ir.Block) {
	if len(b.Preds) == 1 {
		if condition, isTrue := branchInto(b.Preds[0], b); condition != nil {
			n.learn(condition, isTrue, b)
		}
	}
}

func (n *numberer) learn(condition *ir.Value, isTrue bool, b *ir.Block) {
	if !condition.IsBool() {
		return
	}
	key := n.keyOf(condition)
	n.record(key, n.u.f.BoolConst(isTrue), b)
	if condition.Op == ir.OpIsInstance {
		key.op, key.t = ir.OpCheckCast, ir.Void
		if isTrue {
			n.record(key, condition, b)
			n.record(nonNullKey(condition.Args[0]), condition, b)
		}
		return
	}
	// After the test of a guess or of a length, the same load gives what it was compared with.
	subject := condition.Args[0]
	isEqual := condition.Cond <= ir.Ne && (condition.Cond == ir.Eq) == isTrue
	isKnown := condition.Args[1].Op == ir.OpSymbol || condition.Args[1].Op == ir.OpConst && subject.Type == ir.I32
	if isEqual && isKnown && subject.Op == ir.OpLoad && subject.Flags.Has(ir.Invariant) {
		n.record(n.keyOf(subject), condition.Args[1], b)
	}
	key.cond = condition.Cond.Negated(condition.Args[0].Type)
	n.record(key, n.u.f.BoolConst(!isTrue), b)
	// A byref that is not zero may still be the address of a field of null.
	if subject.Type == ir.Ref && condition.Args[1].IsConst(0) && condition.Cond <= ir.Ne && (condition.Cond == ir.Ne) == isTrue {
		n.record(nonNullKey(subject), condition, b)
	}
}

func (n *numberer) numberValue(v *ir.Value, known []*ir.Value) []*ir.Value {
	b := v.Block
	n.useNonNull(v)
	switch {
	case v.Op == ir.OpLoad && !v.Flags.Has(ir.Invariant|ir.Volatile):
		isForwarded := n.forward(v, known)
		if !isForwarded {
			known = remember(known, v)
		}
		return known
	case v.Op == ir.OpIf || v.Op == ir.OpCheck || v.Op == ir.OpSelect:
		// The condition may have been computed before the branch that decided it.
		if condition := v.Args[0]; condition.IsBool() {
			if verdict := n.find(n.keyOf(condition), b); verdict != nil && verdict.Op == ir.OpConst {
				v.Args[0] = verdict
				simplifyValue(n.u, v)
			}
		}
	}
	if v.Op > ir.OpAlias && v.IsRepeatable() {
		key := n.keyOf(v)
		switch earlier := n.find(key, b); {
		case earlier == nil, v.Type != ir.Void && earlier.Block != nil && b.Order-earlier.Block.Order > farthestReuse:
			n.record(key, v, b)
		case v.Type == ir.Void:
			v.Remove()
		default:
			v.ReplaceWith(earlier)
		}
	}
	if v.Writes() {
		known = slices.DeleteFunc(known, func(access *ir.Value) bool { return mayChange(v, access) })
	}
	if v.Op == ir.OpStore && !v.Flags.Has(ir.Volatile) {
		known = remember(known, v)
	}
	return known
}

// useNonNull spares a value the test for null if its operand has passed one, and notes that it has after an access.
func (n *numberer) useNonNull(v *ir.Value) {
	isCast := v.Op == ir.OpIsInstance || v.Op == ir.OpCheckCast
	if !isCast && !v.Flags.Has(ir.MayFault) {
		return
	}
	switch key := nonNullKey(v.Args[0]); {
	case n.find(key, v.Block) != nil && isCast:
		v.Flags |= ir.NonNull
	case n.find(key, v.Block) != nil:
		v.Flags &^= ir.MayFault
	case !isCast:
		n.record(key, v, v.Block)
	}
}

func remember(known []*ir.Value, access *ir.Value) []*ir.Value {
	if len(known) == mostAccesses {
		known = slices.Delete(known, 0, 1)
	}
	return append(known, access)
}

// forward replaces a load with what was last loaded from its place, or stored there.
func (n *numberer) forward(load *ir.Value, known []*ir.Value) bool {
	index := slices.IndexFunc(known, func(access *ir.Value) bool {
		return isSame(access.Args[0], load.Args[0]) && access.Int == load.Int && access.Mem.Size() == load.Mem.Size()
	})
	if index < 0 || load.Flags.Has(ir.MayFault) {
		return false
	}
	value := known[index]
	if value.Op == ir.OpStore {
		value = value.Args[1].Resolved()
	}
	switch mem := load.Mem; {
	case value.Type.IsVector() != load.Type.IsVector():
		return false
	case value.Type.IsFloat() != mem.IsFloat():
		load.Become(ir.OpBitcast, value)
	case mem.IsSmall():
		load.Become(ir.OpExtend, value)
		load.Mem = mem
	default:
		load.ReplaceWith(value)
	}
	simplifyValue(n.u, load)
	return true
}

func (n *numberer) memoryAtStart(b *ir.Block) (known []*ir.Value) {
	isFirst := true
	for _, pred := range b.Preds {
		switch {
		case pred.Order >= b.Order && !b.Dominates(pred):
			return nil
		case pred.Order >= b.Order:
		case isFirst:
			known = slices.Clone(n.memory[pred.Order])
			isFirst = false
		default:
			known = slices.DeleteFunc(known, func(access *ir.Value) bool { return !slices.Contains(n.memory[pred.Order], access) })
		}
	}
	if b.Loop != nil && b.Loop.Header == b && len(known) > 0 {
		writers := writersOf(b.Loop)
		known = slices.DeleteFunc(known, func(access *ir.Value) bool { return !isStable(access, writers) })
	}
	return known
}
