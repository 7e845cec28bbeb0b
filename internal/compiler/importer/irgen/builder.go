package irgen

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Builder adds values and blocks to a function.
type Builder struct {
	F *ir.Func
	// Block is where values go. It is nil after a terminator.
	Block *ir.Block
	// Pos is given to new values, and IsCold to new blocks.
	Pos    ir.Pos
	IsCold bool
	Marker Marker
}

// Emit folds a value, or else adds it to the current block.
func (b *Builder) Emit(v *ir.Value) *ir.Value {
	if folded := b.F.Fold(v); folded != nil {
		return folded
	}
	v.Pos = b.Pos
	return b.Block.Append(v)
}

// Op emits an operation.
func (b *Builder) Op(op ir.Op, result ir.Type, args ...*ir.Value) *ir.Value {
	return b.Emit(b.F.NewValue(op, result, args...))
}

// Flagged emits an operation with flags.
func (b *Builder) Flagged(op ir.Op, result ir.Type, flags ir.Flags, args ...*ir.Value) *ir.Value {
	v := b.F.NewValue(op, result, args...)
	v.Flags = flags
	return b.Emit(v)
}

// About emits an operation that names a symbol.
func (b *Builder) About(op ir.Op, result ir.Type, kind ir.SymbolKind, entity ir.Entity, args ...*ir.Value) *ir.Value {
	v := b.Op(op, result, args...)
	v.Sym = ir.Symbol{Kind: kind, Entity: entity}
	return v
}

// Int32 returns a 32-bit constant.
func (b *Builder) Int32(n int) *ir.Value { return b.F.Const(ir.I32, int64(n)) }

// Word returns a 64-bit constant.
func (b *Builder) Word(n int) *ir.Value { return b.F.Const(ir.I64, int64(n)) }

// Null returns the null reference.
func (b *Builder) Null() *ir.Value { return b.F.Const(ir.Ref, 0) }

// TypeHandle loads a type, and returns its handle.
func (b *Builder) TypeHandle(of *types.Type) *ir.Value {
	of.Load()
	return b.F.Symbol(ir.Ptr, ir.SymType, of)
}

// Compare returns 1 if a relation holds, and 0 if not.
func (b *Builder) Compare(cond ir.Cond, x, y *ir.Value) *ir.Value {
	v := b.F.NewValue(ir.OpCompare, ir.I32, x, y)
	v.Cond = cond
	return b.Emit(v)
}

// IsZero compares a value with zero.
func (b *Builder) IsZero(v *ir.Value) *ir.Value { return b.Compare(ir.Eq, v, b.F.Const(v.Type, 0)) }

// NonZero is the negation of IsZero.
func (b *Builder) NonZero(v *ir.Value) *ir.Value { return b.Compare(ir.Ne, v, b.F.Const(v.Type, 0)) }

// Extend sign- or zero-extends the low part of an integer.
func (b *Builder) Extend(result, part ir.Type, v *ir.Value) *ir.Value {
	e := b.F.NewValue(ir.OpExtend, result, v)
	e.Mem = part
	return b.Emit(e)
}

// Widen makes a word of a 32-bit integer.
func (b *Builder) Widen(v *ir.Value, unsigned bool) *ir.Value {
	switch {
	case v.Type != ir.I32:
		return v
	case unsigned:
		return b.Extend(ir.I64, ir.U32, v)
	}
	return b.Extend(ir.I64, ir.I32, v)
}

// Narrow cuts an integer to 32 bits.
func (b *Builder) Narrow(v *ir.Value) *ir.Value {
	if v.Type == ir.I32 {
		return v
	}
	return b.Op(ir.OpTruncate, ir.I32, v)
}

// Convert gives a scalar the type of a location. A small integer is cut only if exact is set, since a store cuts it anyway.
func (b *Builder) Convert(v *ir.Value, to ir.Type, exact bool) *ir.Value {
	switch {
	case v.Type == to:
		return v
	case v.Type.IsVector() || to.Widened().IsVector():
		Invalid("a vector and a number are mixed")
	case v.Type.IsFloat() != to.IsFloat():
		Invalid("a float and an integer are mixed")
	case to.IsFloat():
		return b.Op(ir.OpFloatToFloat, to, v)
	case to.IsWord():
		return b.Marker.Retag(b.Widen(v, false), to)
	case to.IsSmall() && exact:
		return b.Extend(ir.I32, to, v)
	}
	return b.Narrow(v)
}

// Numeric returns the type that an address has as a number.
func Numeric(t ir.Type) ir.Type {
	if t.IsWord() {
		return ir.I64
	}
	return t
}

// Check raises a fault unless a condition holds.
func (b *Builder) Check(condition *ir.Value, fault abi.Fault) {
	if condition.Op != ir.OpConst || condition.Int == 0 {
		b.Op(ir.OpCheck, ir.Void, condition).Int = int64(fault)
	}
}

// CheckNull raises NullReferenceException if an address is null.
func (b *Builder) CheckNull(address *ir.Value) {
	if !address.IsNonNull() {
		b.Op(ir.OpCheckNull, ir.Void, address)
	}
}

// Helper calls a helper of the runtime.
func (b *Builder) Helper(h abi.Helper, result ir.Type, args ...*ir.Value) *ir.Value {
	v := b.Op(ir.OpHelper, result, args...)
	v.Int = int64(h)
	return v
}

// NewBlock adds a block that is laid out with the current IL block.
func (b *Builder) NewBlock(handler *ir.Handler) *ir.Block {
	block := b.F.NewBlock(handler)
	block.Order, block.Cold = b.Pos.Offset, b.IsCold
	return block
}

// End finishes the current block.
func (b *Builder) End(op ir.Op, args ...*ir.Value) *ir.Value {
	v := b.Op(op, ir.Void, args...)
	b.Block = nil
	return v
}

// JumpTo ends the current block with a jump.
func (b *Builder) JumpTo(target *ir.Block) {
	b.Block.AddEdge(target)
	b.End(ir.OpJump)
}

// When emits code that runs only if a condition holds.
func (b *Builder) When(condition *ir.Value, emit func()) {
	if condition.Op == ir.OpConst {
		if condition.Int != 0 {
			emit()
		}
		return
	}
	from := b.Block
	then := b.NewBlock(b.Block.Handler)
	b.End(ir.OpIf, condition)
	from.AddEdge(then)
	b.Block = then
	emit()
	after := b.NewBlock(from.Handler)
	from.AddEdge(after)
	if b.Block != nil {
		b.JumpTo(after)
	}
	b.Block = after
}

// NeverReturn ends the block after something that throws.
func (b *Builder) NeverReturn() {
	b.Block.Cold = true
	b.End(ir.OpUnreachable)
}

// Throw calls a helper that never returns.
func (b *Builder) Throw(h abi.Helper, args ...*ir.Value) {
	b.Helper(h, ir.Void, args...)
	b.NeverReturn()
}

// Caught returns what a handler is entered with: the exception, and the token with which unwinding goes on.
func (b *Builder) Caught() (exception, token *ir.Value) {
	exception = b.Flagged(ir.OpCaught, ir.Ref, ir.NonNull)
	token = b.Op(ir.OpCaught, ir.I64)
	token.Int = 1
	return exception, token
}
