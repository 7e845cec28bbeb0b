package mir

import (
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Options says what kind of code a function becomes.
type Options struct {
	// Optimize spends time on the choice of instructions, registers and layout.
	Optimize bool
	// CountsAllocations makes the code fill its thread's table of [abi.Tally] entries.
	CountsAllocations bool
	// Shareable asks for quick code that instantiations can share. It does not go with CountsAllocations.
	Shareable bool
	// OSRFrame is the frame that the code takes over, in place of making one.
	OSRFrame *code.Frame
}

// A Func is one function. It reuses its memory from one Reset to the next.
type Func struct {
	Source  *ir.Func
	Machine *Machine
	Options Options
	// Blocks is in the order of the layout, and starts with the entry.
	Blocks []*Block
	// Values is indexed by Value.
	Values []ValueInfo

	// What selection finds. Locals lists those that the code names, some of them repeatedly.
	Locals []*ir.Local
	// ParamOffsets has the distance from the frame pointer to each parameter that comes on the stack.
	ParamOffsets []int32
	// StackParams is how far they reach above the frame pointer, or 0 if there are none.
	StackParams int32
	// Reserved has the kept registers that the code changes, though they hold no values.
	Reserved                          RegSet
	HasCalls, MovesStack, CountsLoops bool

	// What allocation finds. Used has the registers that hold values, and Slots is indexed by Slot.
	Used  RegSet
	Slots []SlotInfo
	// Safepoints is in the order of the code. It is empty in quick code, unless that has exact roots.
	Safepoints []Safepoint

	instrs   pool[Instr]
	blocks   pool[Block]
	operands []Operand
}

// A Value is a virtual register, which one instruction or phi writes.
type Value int32

// NoValue is that of an operand which has none.
const NoValue Value = 0

// ValueInfo describes a Value.
type ValueInfo struct {
	Type ir.Type
	Slot Slot
	// Block is where its life starts.
	Block *Block
	// Constant is the floating value that it stands for, or nil. Nothing defines a constant and it has no slot: a Move makes it anew
	// wherever it is needed.
	Constant *ir.Value
}

// A Slot is a place in the frame for values that are in no register.
type Slot int32

// NoSlot is that of a value which is always in a register.
const NoSlot Slot = 0

// SlotInfo describes a Slot. Its Offset, from the frame pointer, is set when the frame is laid out.
type SlotInfo struct{ Size, Offset int32 }

// A Safepoint is an instruction with that trait, and those of its live registers that may hold pointers.
type Safepoint struct {
	Instr    *Instr
	Pointers RegSet
}

// A Block is a run of instructions, of which the last leads to its successors.
type Block struct {
	// Index is its place in Func.Blocks.
	Index  int32
	Instrs []*Instr
	Succs  []*Block
	// Preds and Phis are of use until registers have been allocated.
	Preds []Edge
	Phis  []Phi
	// ReadsOthers says that some instruction reads a value of another block.
	ReadsOthers bool
	// Source is nil for a block that has been put on an edge.
	Source *ir.Block

	// Weight is how often it runs for each call. In quick code it is 1, and Loop is nil.
	Weight float32
	IsRare bool
	Loop   *Loop

	// What the layout finds. IsFrameless says that it runs before any OpenFrame.
	IsFrameless bool
	// LoopEnd is the last block of a hot loop that starts here, or nil.
	LoopEnd *Block
}

// An Edge leads into a block, so often for each call.
type Edge struct {
	From   *Block
	Weight float32
}

// A Phi has an argument for each of its block's Preds.
type Phi struct {
	Value Value
	Args  []Value
}

// A Loop is a natural loop.
type Loop struct {
	Header *Block
	Outer  *Loop
}

// Last returns the instruction that ends the block.
func (b *Block) Last() *Instr { return b.Instrs[len(b.Instrs)-1] }

// IsHeader reports whether a loop starts at the block.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// Reset empties the function.
func (f *Func) Reset(source *ir.Func, machine *Machine, options Options) {
	f.instrs.count, f.blocks.count = 0, 0
	*f = Func{
		Source: source, Machine: machine, Options: options,
		Blocks: f.Blocks[:0], Values: append(f.Values[:0], ValueInfo{}), Slots: append(f.Slots[:0], SlotInfo{}),
		Locals: f.Locals[:0], ParamOffsets: f.ParamOffsets[:0], Safepoints: f.Safepoints[:0],
		instrs: f.instrs, blocks: f.blocks, operands: f.operands[:0],
	}
}

// NewBlock adds an empty block at the end of the layout.
func (f *Func) NewBlock(weight float32) *Block {
	b := f.blocks.next()
	*b = Block{Index: int32(len(f.Blocks)), Weight: weight, Succs: b.Succs[:0], Preds: b.Preds[:0], Phis: b.Phis[:0]}
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value whose life starts in a block.
func (f *Func) NewValue(t ir.Type, b *Block) Value {
	f.Values = append(f.Values, ValueInfo{Type: t, Block: b})
	return Value(len(f.Values) - 1)
}

// NewSlot adds a slot.
func (f *Func) NewSlot(size int32) Slot {
	f.Slots = append(f.Slots, SlotInfo{Size: size})
	return Slot(len(f.Slots) - 1)
}

// NewInstr returns an instruction that is in no block yet.
func (f *Func) NewInstr(op Opcode, t ir.Type, operands ...Operand) *Instr {
	in := f.instrs.next()
	*in = Instr{Op: op, Type: t}
	start := len(f.operands)
	for _, o := range operands {
		f.operands = append(f.operands, o)
		if o.Constraint == Fixed {
			in.Traits = HasFixed
		}
	}
	in.Operands = f.operands[start:]
	return in
}

// addOperand extends the newest instruction, and returns the operand's index.
func (f *Func) addOperand(in *Instr, o Operand) uint8 {
	f.operands = append(f.operands, o)
	in.Operands = f.operands[len(f.operands)-len(in.Operands)-1:]
	return uint8(len(in.Operands) - 1)
}

// SplitEdge puts a block on the edge to one of a block's successors, at the end of the layout. It has some instructions, and a jump.
func (f *Func) SplitEdge(from *Block, succIndex int, weight float32, instrs ...*Instr) *Block {
	to := from.Succs[succIndex]
	middle := f.NewBlock(weight)
	middle.IsRare = from.IsRare || to.IsRare
	middle.Instrs = append(append(make([]*Instr, 0, len(instrs)+1), instrs...), f.NewInstr(Jump, ir.Void))
	middle.Preds = append(middle.Preds, Edge{from, weight})
	middle.Succs = append(middle.Succs, to)
	from.Succs[succIndex] = middle
	return middle
}

// ClassOf returns the class of a value.
func (f *Func) ClassOf(v Value) Class { return ClassOf(f.Values[v].Type) }

// IsConstant reports whether a value is one.
func (f *Func) IsConstant(v Value) bool { return f.Values[v].Constant != nil }

const poolPage = 64

// A pool hands out items that never move.
type pool[T any] struct {
	pages []*[poolPage]T
	count int
}

func (p *pool[T]) next() *T {
	if p.count == len(p.pages)*poolPage {
		p.pages = append(p.pages, new([poolPage]T))
	}
	p.count++
	return &p.pages[(p.count-1)/poolPage][(p.count-1)%poolPage]
}
