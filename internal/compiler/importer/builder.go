package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// emit folds a value, or else adds it to the current block.
func (t *translator) emit(v *ir.Value) *ir.Value {
	if folded := t.f.Fold(v); folded != nil {
		return folded
	}
	v.Pos = t.pos
	return t.block.Append(v)
}

func (t *translator) op(op ir.Op, result ir.Type, args ...*ir.Value) *ir.Value {
	return t.emit(t.f.NewValue(op, result, args...))
}

func (t *translator) flagged(op ir.Op, result ir.Type, flags ir.Flags, args ...*ir.Value) *ir.Value {
	v := t.f.NewValue(op, result, args...)
	v.Flags = flags
	return t.emit(v)
}

// about emits an operation that names a symbol.
func (t *translator) about(op ir.Op, result ir.Type, kind ir.SymbolKind, entity ir.Entity, args ...*ir.Value) *ir.Value {
	v := t.op(op, result, args...)
	v.Sym = ir.Symbol{Kind: kind, Entity: entity}
	return v
}

func (t *translator) int32(n int) *ir.Value { return t.f.Const(ir.I32, int64(n)) }
func (t *translator) word(n int) *ir.Value  { return t.f.Const(ir.I64, int64(n)) }
func (t *translator) null() *ir.Value       { return t.f.Const(ir.Ref, 0) }

func (t *translator) typeHandle(of *types.Type) *ir.Value {
	of.Load()
	return t.f.Symbol(ir.Ptr, ir.SymType, of)
}

func (t *translator) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	v := t.f.NewValue(ir.OpCompare, ir.I32, a, b)
	v.Cond = cond
	return t.emit(v)
}

func (t *translator) isZero(v *ir.Value) *ir.Value  { return t.compare(ir.Eq, v, t.f.Const(v.Type, 0)) }
func (t *translator) nonZero(v *ir.Value) *ir.Value { return t.compare(ir.Ne, v, t.f.Const(v.Type, 0)) }

func (t *translator) extend(result, part ir.Type, v *ir.Value) *ir.Value {
	e := t.f.NewValue(ir.OpExtend, result, v)
	e.Mem = part
	return t.emit(e)
}

// widen makes a word of a 32-bit integer.
func (t *translator) widen(v *ir.Value, unsigned bool) *ir.Value {
	switch {
	case v.Type != ir.I32:
		return v
	case unsigned:
		return t.extend(ir.I64, ir.U32, v)
	}
	return t.extend(ir.I64, ir.I32, v)
}

func (t *translator) narrow(v *ir.Value) *ir.Value {
	if v.Type == ir.I32 {
		return v
	}
	return t.op(ir.OpTruncate, ir.I32, v)
}

// offset returns an address that lies some bytes further on.
func (t *translator) offset(address, by *ir.Value) *ir.Value {
	result := address.Type
	if result == ir.Ref {
		result = ir.Byref
	}
	sum := t.f.NewValue(ir.OpAdd, result, address, by)
	if address.IsNonNull() && by.Op == ir.OpConst && by.Int >= 0 {
		sum.Flags = ir.NonNull
	}
	return t.emit(sum)
}

// interior returns the address of something in an object or struct that is known not to be null.
func (t *translator) interior(address *ir.Value, offset int) *ir.Value {
	return t.flagged(ir.OpAdd, ir.Byref, ir.NonNull, address, t.word(offset))
}

func (t *translator) check(condition *ir.Value, fault abi.Fault) {
	if condition.Op != ir.OpConst || condition.Int == 0 {
		t.op(ir.OpCheck, ir.Void, condition).Int = int64(fault)
	}
}

func (t *translator) checkNull(address *ir.Value) {
	if !address.IsNonNull() {
		t.op(ir.OpCheckNull, ir.Void, address)
	}
}

func (t *translator) helper(h abi.Helper, result ir.Type, args ...*ir.Value) *ir.Value {
	v := t.op(ir.OpHelper, result, args...)
	v.Int = int64(h)
	return v
}

// A place is where a value lies in memory.
type place struct {
	base   *ir.Value
	offset int
	flags  ir.Flags
	field  ir.Entity
	// isIndirect says that IL gave the address, and array that it gave an index. Both need a guard.
	isIndirect bool
	array      *ir.Value
}

// pointee is the place that a value points at, which may be null.
func pointee(address *ir.Value) place {
	return place{base: address, flags: ir.MayFault, isIndirect: true}
}

func (p place) plus(offset int) place {
	p.offset += offset
	return p
}

func (t *translator) addressOf(p place) *ir.Value { return t.offset(p.base, t.word(p.offset)) }

// reachable checks a place for null if an access to it might miss the page that catches null.
func (t *translator) reachable(p place, size int) place {
	if p.base.IsNonNull() {
		p.flags &^= ir.MayFault
	}
	if p.flags.Has(ir.MayFault) && (p.offset+size > abi.NullPageSize/2) {
		t.checkNull(p.base)
		p.flags &^= ir.MayFault
	}
	return p
}

func (t *translator) access(op ir.Op, result, mem ir.Type, p place, args ...*ir.Value) *ir.Value {
	v := t.f.NewValue(op, result, p.base)
	v.Args = append(v.Args, args...)
	v.Mem = mem
	v.Int = int64(p.offset)
	v.Flags = p.flags
	v.Field = p.field
	return t.emit(v)
}

func (t *translator) loadScalar(mem ir.Type, p place) *ir.Value {
	return t.access(ir.OpLoad, mem.Widened(), mem, t.reachable(p, mem.Size()))
}

func (t *translator) storeScalar(mem ir.Type, p place, v *ir.Value) {
	p = t.reachable(p, mem.Size())
	if mem == ir.Ref && v.Op != ir.OpConst && mayBeInHeap(p.base) {
		p.flags |= ir.Barrier
	}
	t.access(ir.OpStore, ir.Void, mem, p, v)
}

// mayBeInHeap is false for locals and statics, which the collector finds without the write barrier.
func mayBeInHeap(address *ir.Value) bool {
	root := address.Root()
	return root.Op != ir.OpLocalAddr && root.Op != ir.OpContext && (root.Op != ir.OpSymbol || root.Sym.Kind != ir.SymStatic)
}

// invariant is a place in an object or MethodTable whose content never changes.
func invariant(base *ir.Value, offset int, flags ir.Flags) place {
	return place{base: base, offset: offset, flags: flags | ir.Invariant}
}

func (t *translator) methodTable(object *ir.Value) *ir.Value {
	return t.loadScalar(ir.Ptr, invariant(object, 0, ir.MayFault|ir.NonNull))
}

// length returns that of an array or a string.
func (t *translator) length(object *ir.Value) *ir.Value {
	return t.loadScalar(ir.I32, invariant(object, abi.LengthOffset, ir.MayFault|ir.NonNegative))
}

func (t *translator) temp(s *shape) place {
	local := t.f.NewLocal(s.size, s.t.Align())
	local.Type = s.t
	return place{base: local.Addr}
}

// view reads a value. A struct that stays in memory is not copied, so it must be used before anything is written.
func (t *translator) view(s *shape, p place) item {
	it := item{shape: s}
	p = t.guardAccess(ir.GuardRead, s, p)
	if !s.isStruct {
		it = item{class: s.t}
	}
	if s.inMemory {
		if p.flags.Has(ir.MayFault) {
			t.checkNull(p.base)
		}
		it.parts[0] = t.addressOf(p)
	}
	for i, part := range s.parts {
		it.parts[i] = t.loadScalar(part.mem, p.plus(part.offset))
		p.flags &^= ir.MayFault
	}
	return it
}

// load reads a value, which later writes do not change.
func (t *translator) load(s *shape, p place) item {
	it := t.view(s, p)
	if s.inMemory && !t.isUsedAtOnce() {
		return t.copyOf(it)
	}
	return it
}

func (t *translator) copyOf(it item) item {
	temp := t.temp(it.shape)
	t.store(it.shape, temp, it)
	it.parts[0] = temp.base
	return it
}

func (t *translator) store(s *shape, p place, it item) {
	it = t.coerce(it, s, false)
	p = t.guardStore(s, p, it)
	if s.inMemory {
		v := t.blockOperation(ir.OpCopy, s, p, it.parts[0])
		if s.hasRefs && mayBeInHeap(p.base) {
			v.Flags |= ir.Barrier
		}
	}
	for i, part := range s.parts {
		t.storeScalar(part.mem, p.plus(part.offset), it.parts[i])
		p.flags &^= ir.MayFault
	}
}

func (t *translator) blockOperation(op ir.Op, s *shape, p place, args ...*ir.Value) *ir.Value {
	if p.flags.Has(ir.MayFault) {
		t.checkNull(p.base)
	}
	v := t.op(op, ir.Void, append([]*ir.Value{t.addressOf(p)}, args...)...)
	v.Int = int64(s.size)
	return v
}

// zero clears a place, padding included.
func (t *translator) zero(s *shape, p place) {
	p = t.guardAccess(ir.GuardClear, s, p)
	if !s.inMemory && !s.hasPadding() {
		t.store(s, p, t.zeroItem(s))
	} else {
		t.blockOperation(ir.OpZero, s, p)
	}
}

func (t *translator) zeroItem(s *shape) (it item) {
	if s.isStruct {
		it.shape = s
	}
	if s.inMemory {
		it.parts[0] = t.temp(s).base
		t.zero(s, place{base: it.parts[0]})
	}
	for i, part := range s.parts {
		it.parts[i] = t.f.Const(part.mem.Widened(), 0)
	}
	return it
}

// newBlock adds a block that is laid out with the current IL block.
func (t *translator) newBlock(handler *ir.Handler) *ir.Block {
	b := t.f.NewBlock(handler)
	b.Order, b.Cold = t.pos.Offset, t.isCold
	return b
}

// end finishes the current block.
func (t *translator) end(op ir.Op, args ...*ir.Value) *ir.Value {
	v := t.op(op, ir.Void, args...)
	t.block = nil
	return v
}

func (t *translator) jumpTo(target *ir.Block) {
	t.block.AddEdge(target)
	t.end(ir.OpJump)
}

// when emits code that runs only if a condition holds.
func (t *translator) when(condition *ir.Value, emit func()) {
	if condition.Op == ir.OpConst {
		if condition.Int != 0 {
			emit()
		}
		return
	}
	from := t.block
	then := t.newBlock(t.block.Handler)
	t.end(ir.OpIf, condition)
	from.AddEdge(then)
	t.block = then
	emit()
	after := t.newBlock(from.Handler)
	from.AddEdge(after)
	if t.block != nil {
		t.jumpTo(after)
	}
	t.block = after
}

// neverReturn ends the block after something that throws.
func (t *translator) neverReturn() {
	t.block.Cold = true
	t.end(ir.OpUnreachable)
}
