package ir

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

// Func is one function.
type Func struct {
	Origin    *Origin
	Signature *Signature
	// Blocks[0] is the entry, which has no predecessors. The order is the preferred layout.
	Blocks   []*Block
	Locals   []*Local
	Handlers []*Handler
	// SharedLocals is how many of the first Locals quick code shares with code that takes over its frame.
	SharedLocals int
	// ShowsLocals asks that the tables say where those lie, for a debugger.
	ShowsLocals bool
	// ClearsFrame asks that no word which an earlier call left on the stack lies in the frame.
	ClearsFrame bool
	// HasExactRoots asks that no dead value lies in the frame or a register during a call.
	HasExactRoots bool
	// KeepsDeadValues asks that the collector take all of the frame as live.
	KeepsDeadValues bool
	// Probes lists the parts of the profile that the code fills, which takes ProfileSize bytes.
	Probes      []Probe
	ProfileSize int32

	arena *Arena
}

// Block is a run of values that ends in a terminator.
type Block struct {
	ID     BlockID
	Values []*Value
	Preds  []*Block
	Succs  []*Block
	// Cases gives, for each index of an OpSwitch, the index in Succs.
	Cases []int32
	// Chances has how likely an OpSwitch is to go to each of Succs, or is nil if that is not known.
	Chances []float32
	// Handler is the innermost handler that covers the block, or nil.
	Handler *Handler
	// Cold says that the block runs only on the way to or from an exception.
	Cold bool

	// What Func.Analyze finds.
	Order int32  // in reverse postorder
	Idom  *Block // nil for a root
	Loop  *Loop  // the innermost loop that holds the block, or nil

	// What Graph.Weigh finds: how often the block runs for each call, and whether it is off the usual paths.
	Weight float64
	Rare   bool

	domFirst, domLast int32
	edges             [4]*Block
}

// Value is one instruction and its result. Its Op says which fields it uses.
type Value struct {
	Op    Op
	Type  Type
	Mem   Type
	Cond  Cond
	Flags Flags
	ID    ValueID
	Int   int64
	Args  []*Value
	Block *Block
	Local *Local
	Call  *Call
	Sym   Symbol
	// Field is the field that an access names, or nil.
	Field Entity
	Pos   Pos

	args [3]*Value
}

// ValueID, BlockID and LocalID are dense within an arena, and so can index side tables.
type (
	ValueID int32
	BlockID int32
	LocalID int32
)

// Call describes a call site.
type Call struct {
	Signature *Signature
	// Virtual is the method that an indirect call dispatches on its first argument, or nil.
	Virtual Entity
	// IsToC says that an indirect call leaves for C. Its scalars all fit C's registers, and at most one block goes on the stack.
	IsToC bool
}

// Local is a block of the frame.
type Local struct {
	ID    LocalID
	Size  int32
	Align int32
	// Param is 1 plus the index of the Memory parameter that the local is, or 0.
	Param int32
	// Pinned keeps the local, and every store to it, in memory.
	Pinned bool
	// Shared says that the local is one of its function's SharedLocals.
	Shared bool
	// IsResult says that calls get its address only to write their result there, and do not keep it.
	IsResult bool
	// Origin, if not nil, is the inlined method whose variable it is. Its address is of no use once that has returned.
	Origin *Origin
	// Role and Type, which may be nil, are for the checker.
	Role Role
	Type Entity
	// Addr is the local's one OpLocalAddr.
	Addr *Value
}

// HandlerKind says when a handler is entered.
type HandlerKind uint8

// The kinds of handlers.
const (
	HandlerCatch   HandlerKind = iota // when the exception is a Handler.Type
	HandlerFilter                     // when Handler.Filter gives 1
	HandlerCleanup                    // when a handler further out will catch it: a finally or fault block
)

// Handler is an exception clause.
type Handler struct {
	Kind HandlerKind
	Type Entity
	// Pad is the root at which the handler is entered, and Filter the root of its filter.
	Pad, Filter *Block
	// Next is the handler to try after this one, or nil.
	Next *Handler
	// Index is its place in Func.Handlers, as NumberHandlers last found it.
	Index int32
}

// NumberHandlers sets the Index of each.
func (f *Func) NumberHandlers() {
	for i, h := range f.Handlers {
		h.Index = int32(i)
	}
}

// Arena returns the arena that the function's parts come from.
func (f *Func) Arena() *Arena { return f.arena }

// Entry returns the entry block.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// NewBlock adds an empty block at the end of the layout.
func (f *Func) NewBlock(handler *Handler) *Block {
	b := f.arena.newBlock()
	b.Handler = handler
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewLocal adds a local.
func (f *Func) NewLocal(size, align mem.Size) *Local {
	l := f.arena.newLocal()
	l.Size, l.Align = int32(size), int32(align)
	l.Addr = f.NewValue(OpLocalAddr, Byref)
	l.Addr.Local = l
	f.Locals = append(f.Locals, l)
	return l
}

// NewValue returns a value that is in no block yet.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	v := f.arena.newValue()
	v.Op, v.Type = op, t
	v.SetArgs(args...)
	return v
}

// Const returns a constant. An I32 is cut to its width.
func (f *Func) Const(t Type, bits int64) *Value {
	if t == I32 {
		bits = int64(int32(bits))
	}
	v := f.NewValue(OpConst, t)
	v.Int = bits
	return v
}

// Symbol returns a symbol's address, as a value of type t.
func (f *Func) Symbol(t Type, kind SymbolKind, entity Entity) *Value {
	v := f.NewValue(OpSymbol, t)
	v.Sym = Symbol{kind, entity}
	return v
}

// SetArgs replaces the value's operands.
func (v *Value) SetArgs(args ...*Value) { v.Args = append(v.args[:0], args...) }

// Append adds a value at the end of the block.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// Terminator returns the block's last value.
func (b *Block) Terminator() *Value { return b.Values[len(b.Values)-1] }

// AddEdge makes succ the block's next successor. Phis in succ need one more operand.
func (b *Block) AddEdge(succ *Block) {
	b.Succs = append(b.Succs, succ)
	succ.Preds = append(succ.Preds, b)
}

// PredIndex returns which operand of the block's phis comes from pred.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// Callee is what is known of a call's target without its IR. The zero value promises nothing.
type Callee struct {
	// Size is that of its IL, in bytes.
	Size int
	// Eager says that its author asked for it to be inlined.
	Eager, HasLoop, NeverReturns bool
	// ShortUpTo, if not zero, says that it comes to a few instructions if its last argument is a constant up to this.
	ShortUpTo uint64
	// Obstacle says why it cannot be inlined, if so.
	Obstacle string
}

// Inlined is a callee's body, made of detached blocks that use the call's arguments.
type Inlined struct {
	// Blocks[0] is where it begins.
	Blocks []*Block
	// Exit is where it ends, or nil if it never returns. It is not among Blocks, and holds only the phis of Results.
	Exit    *Block
	Results []*Value
}
