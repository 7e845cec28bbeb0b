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

func (o *Optimizer) number() {
	if o.numbered == nil {
		o.floating = map[floatingKey]*ir.Value{}
		o.numbered = map[valueKey]int32{}
	}
	clear(o.floating)
	clear(o.numbered)
	graph := o.f.Analyze()
	o.entries, o.memory = o.entries[:0], cleared(o.memory, len(graph.Order))
	for _, b := range graph.Order {
		o.learnFromBranch(b)
		known := o.memoryAtStart(b)
		for i := 0; i < len(b.Values); i++ {
			v := b.Values[i]
			o.simplifyValue(v)
			if v.Op > ir.OpResumed {
				known = o.numberValue(v, known)
			}
		}
		o.memory[b.Order] = known
	}
	for _, b := range graph.Order {
		foldBranch(b)
	}
	o.f.Prune()
}

// unique returns the one value that stands for all floating values like v.
func (o *Optimizer) unique(v *ir.Value) *ir.Value {
	if v.Op != ir.OpConst && v.Op != ir.OpSymbol && v.Op != ir.OpContext {
		return v
	}
	key := floatingKey{v.Op, numberType(v.Type), v.Int, v.Sym}
	if o.floating[key] == nil {
		o.floating[key] = v
	}
	return o.floating[key]
}

func numberType(t ir.Type) ir.Type {
	if t.IsWord() {
		return ir.I64
	}
	return t
}

func (o *Optimizer) keyOf(v *ir.Value) valueKey {
	key := valueKey{op: v.Op, t: numberType(v.Type), mem: v.Mem, cond: v.Cond, flags: v.Flags & (ir.Unsigned | ir.Element), integer: v.Int}
	for i, arg := range v.Args {
		key.args[i] = o.unique(arg.Resolved()).ID
	}
	if v.Sym.Kind != ir.SymNone {
		key.symbol = o.unique(o.f.Symbol(ir.Ptr, v.Sym.Kind, v.Sym.Entity)).ID
	}
	if v.Op.IsCommutative() && v.Type.IsInteger() && key.args[0] > key.args[1] {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	return key
}

func (o *Optimizer) find(key valueKey, at *ir.Block) *ir.Value {
	const mostTries = 8
	for index, tries := o.numbered[key], 0; index != 0 && tries < mostTries; index, tries = o.entries[index-1].earlier, tries+1 {
		if e := o.entries[index-1]; e.from.Dominates(at) {
			return e.value
		}
	}
	return nil
}

func (o *Optimizer) record(key valueKey, v *ir.Value, from *ir.Block) {
	o.entries = append(o.entries, entry{v, from, o.numbered[key]})
	o.numbered[key] = int32(len(o.entries))
}

func nonNullKey(v *ir.Value) valueKey { return valueKey{op: ir.OpCheckNull, args: [3]ir.ValueID{v.ID}} }

// branchInto returns the condition that decides whether control takes an edge, and its value there.
func branchInto(from, to *ir.Block) (condition *ir.Value, isTrue bool) {
	if end := from.Terminator(); end.Op == ir.OpIf {
		return end.Args[0].Resolved(), from.Succs[0] == to
	}
	return nil, false
}

func (o *Optimizer) learnFromBranch(b *ir.Block) {
	if len(b.Preds) == 1 {
		if condition, isTrue := branchInto(b.Preds[0], b); condition != nil {
			o.learn(condition, isTrue, b)
		}
	}
}

func (o *Optimizer) learn(condition *ir.Value, isTrue bool, b *ir.Block) {
	if !condition.IsBool() {
		return
	}
	key := o.keyOf(condition)
	o.record(key, o.f.BoolConst(isTrue), b)
	if condition.Op == ir.OpIsInstance {
		key.op, key.t = ir.OpCheckCast, ir.Void
		if isTrue {
			o.record(key, condition, b)
			o.record(nonNullKey(condition.Args[0]), condition, b)
		}
		return
	}
	// After the test of a guess, the same load gives the guess.
	if subject := condition.Args[0]; isTrue && condition.Cond == ir.Eq && condition.Args[1].Op == ir.OpSymbol && subject.Op == ir.OpLoad && subject.Flags.Has(ir.Invariant) {
		o.record(o.keyOf(subject), condition.Args[1], b)
	}
	key.cond = condition.Cond.Negated(condition.Args[0].Type)
	o.record(key, o.f.BoolConst(!isTrue), b)
	// A byref that is not zero may still be the address of a field of null.
	if subject := condition.Args[0]; subject.Type == ir.Ref && condition.Args[1].IsConst(0) && condition.Cond <= ir.Ne && (condition.Cond == ir.Ne) == isTrue {
		o.record(nonNullKey(subject), condition, b)
	}
}

func (o *Optimizer) numberValue(v *ir.Value, known []*ir.Value) []*ir.Value {
	b := v.Block
	o.useNonNull(v)
	switch {
	case v.Op == ir.OpLoad && !v.Flags.Has(ir.Invariant|ir.Volatile):
		if !o.forward(v, known) {
			known = remember(known, v)
		}
		return known
	case v.Op == ir.OpIf || v.Op == ir.OpCheck || v.Op == ir.OpSelect:
		// The condition may have been computed before the branch that decided it.
		if condition := v.Args[0]; condition.IsBool() {
			if verdict := o.find(o.keyOf(condition), b); verdict != nil && verdict.Op == ir.OpConst {
				v.Args[0] = verdict
				o.simplifyValue(v)
			}
		}
	}
	if v.Op > ir.OpAlias && v.IsRepeatable() {
		key := o.keyOf(v)
		switch earlier := o.find(key, b); {
		case earlier == nil, v.Type != ir.Void && earlier.Block != nil && b.Order-earlier.Block.Order > farthestReuse:
			o.record(key, v, b)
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
func (o *Optimizer) useNonNull(v *ir.Value) {
	isCast := v.Op == ir.OpIsInstance || v.Op == ir.OpCheckCast
	if !isCast && !v.Flags.Has(ir.MayFault) {
		return
	}
	switch key := nonNullKey(v.Args[0]); {
	case o.find(key, v.Block) != nil && isCast:
		v.Flags |= ir.NonNull
	case o.find(key, v.Block) != nil:
		v.Flags &^= ir.MayFault
	case !isCast:
		o.record(key, v, v.Block)
	}
}

func remember(known []*ir.Value, access *ir.Value) []*ir.Value {
	if len(known) == mostAccesses {
		known = slices.Delete(known, 0, 1)
	}
	return append(known, access)
}

// forward replaces a load with what was last loaded from its place, or stored there.
func (o *Optimizer) forward(load *ir.Value, known []*ir.Value) bool {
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
	o.simplifyValue(load)
	return true
}

func (o *Optimizer) memoryAtStart(b *ir.Block) (known []*ir.Value) {
	isFirst := true
	for _, pred := range b.Preds {
		switch {
		case pred.Order >= b.Order && !b.Dominates(pred):
			return nil
		case pred.Order >= b.Order:
		case isFirst:
			known = slices.Clone(o.memory[pred.Order])
			isFirst = false
		default:
			known = slices.DeleteFunc(known, func(access *ir.Value) bool { return !slices.Contains(o.memory[pred.Order], access) })
		}
	}
	if b.Loop != nil && b.Loop.Header == b && len(known) > 0 {
		writers := writersOf(b.Loop)
		known = slices.DeleteFunc(known, func(access *ir.Value) bool { return !isStable(access, writers) })
	}
	return known
}
