package mir

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Instructions are selected backwards, so that a value is met after all its users. A user may do an operand's work as part of its own
// instruction, as with an address or a comparison. A value that no user has asked for, and that has no effect, is then left out.

// A Selector chooses the instructions of one processor.
type Selector interface {
	// Select emits the instructions for a value. Those of a call define its results too.
	Select(v *ir.Value)
	// Receive emits the instructions that open a root, and define its parameters or what it has caught.
	Receive(root *ir.Block)
}

// A Builder makes the machine IR of one function at a time, and reuses its memory. The zero value is ready.
type Builder struct {
	F *Func

	// order has the blocks of the source in reverse postorder.
	order  []*ir.Block
	blocks []sourceBlock // by BlockID
	values []sourceValue // by ValueID
	// constants backs the lists of sourceBlock. instrs backs Block.Instrs, and args Phi.Args.
	constants []listedConstant
	instrs    []*Instr
	args      []Value

	// The value that is being selected, with its block and its index there.
	current *ir.Value
	block   *Block
	index   int
	next    pending
}

type sourceBlock struct {
	block *Block
	// constants is the list of those whose life starts here.
	constants int32
}

type sourceValue struct {
	// value is NoValue until something needs it.
	value Value
	uses  int32
	// writesBefore counts the earlier values of its block that no load may pass, and faultsBefore those that a fault may not.
	writesBefore, faultsBefore int32
	isSunk                     bool
}

// A listedConstant is a link in a list that 0 ends.
type listedConstant struct {
	value Value
	next  int32
}

// pending holds what the Immediate and Memory operands of the next instruction stand for.
type pending struct {
	imm         int64
	address     Address
	base, index Value
	site        *ir.Value
}

// Begin gives an empty function the blocks of its source, with the rare ones last.
func (b *Builder) Begin(f *Func) {
	source := f.Source
	b.F = f
	source.Entry().Cold = false
	var loops []*ir.Loop
	if f.Options.Optimize {
		graph := source.Analyze()
		graph.Weigh(1)
		b.order, loops = graph.Order, graph.Loops
	} else {
		b.order = source.Prune()
	}
	source.NumberHandlers()
	b.blocks = Cleared(b.blocks, source.Arena().NumBlocks())
	b.addBlocks(false)
	b.addBlocks(true)
	for _, loop := range slices.Backward(loops) {
		header := b.BlockOf(loop.Header)
		header.Loop = &Loop{Header: header, Outer: b.loopOf(loop.Outer)}
	}
	for _, block := range f.Blocks {
		b.connect(block)
	}
}

// Cleared returns n zeros, in the memory of s if it has room.
func Cleared[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func (b *Builder) addBlocks(areRare bool) {
	for _, source := range b.F.Source.Blocks {
		if (source.Cold || source.Rare) == areRare {
			block := b.F.NewBlock(b.weight(source.Weight))
			block.Source, block.IsRare = source, areRare
			b.blocks[source.ID].block = block
		}
	}
}

func (b *Builder) weight(estimate float64) float32 {
	const least, most = 1e-4, 1e9
	if !b.F.Options.Optimize {
		return 1
	}
	return float32(min(max(estimate, least), most))
}

func (b *Builder) loopOf(loop *ir.Loop) *Loop {
	if loop == nil || !b.F.Options.Optimize {
		return nil
	}
	return b.BlockOf(loop.Header).Loop
}

func (b *Builder) connect(block *Block) {
	source := block.Source
	block.Loop = b.loopOf(source.Loop)
	for _, succ := range source.Succs {
		block.Succs = append(block.Succs, b.BlockOf(succ))
	}
	for _, pred := range source.Preds {
		edge := Edge{b.BlockOf(pred), 1}
		if b.F.Options.Optimize {
			edge.Weight = b.weight(pred.Flow(source))
		}
		block.Preds = append(block.Preds, edge)
	}
}

// BlockOf returns the block that one of the source has become.
func (b *Builder) BlockOf(source *ir.Block) *Block { return b.blocks[source.ID].block }

// Fill has a selector choose the instructions of all blocks.
func (b *Builder) Fill(s Selector) {
	b.values = Cleared(b.values, b.F.Source.Arena().NumValues())
	b.constants = append(b.constants[:0], listedConstant{})
	b.instrs, b.args = b.instrs[:0], b.args[:0]
	for _, source := range b.order {
		b.addPhis(source)
		b.survey(source)
	}
	for _, source := range slices.Backward(b.order) {
		b.fillBlock(s, source)
	}
}

func (b *Builder) addPhis(source *ir.Block) {
	block := b.BlockOf(source)
	for _, phi := range source.Values {
		if phi.Op != ir.OpPhi {
			return
		}
		start := len(b.args)
		for _, arg := range phi.Args {
			arg = withoutIdentities(arg)
			if arg.Block == nil {
				b.args = append(b.args, b.newConstant(arg, block))
			} else {
				b.args = append(b.args, b.need(arg))
			}
		}
		block.Phis = append(block.Phis, Phi{b.need(phi), b.args[start:]})
	}
}

// survey counts uses, and the effects that lie between any two values of a block.
func (b *Builder) survey(source *ir.Block) {
	var writes, faults int32
	for _, v := range source.Values {
		info := &b.values[v.ID]
		info.writesBefore, info.faultsBefore = writes, faults
		for _, arg := range v.Args {
			b.values[arg.ID].uses++
		}
		// What a load reads may count as dead at a safepoint after it, so it passes none.
		if v.Writes() || v.Op > ir.OpCheckBounds {
			writes++
		}
		if v.MustStay() || v.Op == ir.OpLoad {
			faults++
		}
	}
}

// fillBlock collects the instructions backwards, and then turns them round.
func (b *Builder) fillBlock(s Selector, source *ir.Block) {
	b.block = b.BlockOf(source)
	start := len(b.instrs)
	for index, v := range slices.Backward(source.Values) {
		info := &b.values[v.ID]
		if v.Op <= ir.OpResult || info.isSunk || info.value == NoValue && !v.MustStay() {
			continue
		}
		b.current, b.index = v, index
		first := len(b.instrs)
		s.Select(v)
		slices.Reverse(b.instrs[first:])
	}
	if len(source.Preds) == 0 {
		b.current = nil
		first := len(b.instrs)
		if b.block.Index == 0 {
			b.Emit(OpenFrame, ir.Void)
		}
		s.Receive(source)
		slices.Reverse(b.instrs[first:])
	}
	b.block.Instrs = slices.Clip(b.instrs[start:])
	slices.Reverse(b.block.Instrs)
}

// Current returns the value that is being selected.
func (b *Builder) Current() *ir.Value { return b.current }

// Results returns the OpResult values of the call that is being selected.
func (b *Builder) Results() []*ir.Value {
	following := b.current.Block.Values[b.index+1:]
	count := 0
	for count < len(following) && following[count].Op == ir.OpResult {
		count++
	}
	return following[:count]
}

// Emit adds an instruction for the value that is being selected. It takes the latest Immediate and Memory.
func (b *Builder) Emit(op Opcode, t ir.Type, operands ...Operand) *Instr {
	in := b.F.NewInstr(op, t, operands...)
	in.Source, in.Site = b.current, b.current
	for _, o := range operands {
		switch o.Role {
		case Immediate:
			in.Imm = b.next.imm
		case Memory:
			b.addAddress(in, o.Marks&Late)
		}
	}
	b.instrs = append(b.instrs, in)
	return in
}

func (b *Builder) addAddress(in *Instr, marks Marks) {
	in.Address = b.next.address
	if b.next.base != NoValue {
		in.Address.Base = b.F.addOperand(in, Read(b.next.base).With(marks))
	}
	if b.next.index != NoValue {
		in.Address.Index = b.F.addOperand(in, Read(b.next.index).With(marks))
	}
	if b.next.site != nil {
		in.Site, b.next.site = b.next.site, nil
	}
}

// Immediate returns an operand for the next instruction.
func (b *Builder) Immediate(n int64) Operand {
	b.next.imm = n
	return Operand{Role: Immediate, Reg: NoReg}
}

// Memory returns an operand for the next instruction. The base and the index may be NoValue.
func (b *Builder) Memory(base, index Value, rest Address) Operand {
	b.next.base, b.next.index = base, index
	b.next.address = rest
	b.noteLocal(rest.Anchor)
	return Operand{Role: Memory, Reg: NoReg}
}

func (b *Builder) noteLocal(floating *ir.Value) {
	if floating != nil && floating.Op == ir.OpLocalAddr {
		b.F.Locals = append(b.F.Locals, floating.Local)
	}
}

// NewValue returns a value for a step on the way to the one that is being selected.
func (b *Builder) NewValue(t ir.Type) Value { return b.F.NewValue(t, b.block) }

// Scratch returns an operand that is a register for the instruction's own use.
func (b *Builder) Scratch(t ir.Type) Operand {
	return Operand{Value: b.NewValue(t), Role: Scratch, Reg: NoReg}
}

// ValueOf returns what stands for a value of the source in the instruction that is being selected, and so makes that needed.
func (b *Builder) ValueOf(v *ir.Value) Value {
	v = withoutIdentities(v)
	var value Value
	if v.Block == nil {
		value = b.constant(v)
	} else {
		value = b.need(v)
	}
	if b.F.Values[value].Block != b.block {
		b.block.ReadsOthers = true
	}
	return value
}

func (b *Builder) need(v *ir.Value) Value {
	info := &b.values[v.ID]
	if info.value == NoValue {
		info.value = b.F.NewValue(v.Type, b.BlockOf(v.Block))
	}
	return info.value
}

// withoutIdentities looks through the operations that change no bit of a register.
func withoutIdentities(v *ir.Value) *ir.Value {
	for isIdentity(v) {
		v = v.Args[0]
	}
	return v
}

func isIdentity(v *ir.Value) bool {
	switch v.Op {
	case ir.OpExtend:
		return v.Mem == ir.U32 && v.Args[0].Type == ir.I32
	case ir.OpBitcast:
		return v.Type.IsInteger() && v.Args[0].Type.IsInteger()
	case ir.OpAdd:
		return v.Type.IsInteger() && v.Args[1].IsConst(0)
	}
	return false
}

// constant gives the uses in one loop one value, whose life starts before the loop. So it stays in a register if there is one to spare.
func (b *Builder) constant(v *ir.Value) Value {
	const searched = 24
	if !b.F.Options.Optimize {
		return b.newConstant(v, b.block)
	}
	start := b.block.Source
	if start.Loop != nil && start.Loop.Header.Idom != nil && !b.block.IsRare {
		start = start.Loop.Header.Idom
	}
	list := &b.blocks[start.ID].constants
	link := *list
	for i := 0; i < searched && link != 0; i++ {
		known := b.constants[link]
		if isSameConstant(b.F.Values[known.value].Constant, v) {
			return known.value
		}
		link = known.next
	}
	value := b.newConstant(v, b.BlockOf(start))
	b.constants = append(b.constants, listedConstant{value, *list})
	*list = int32(len(b.constants) - 1)
	return value
}

func isSameConstant(x, y *ir.Value) bool {
	return x.Op == y.Op && x.Type == y.Type && x.Int == y.Int && x.Local == y.Local && x.Sym == y.Sym
}

func (b *Builder) newConstant(v *ir.Value, start *Block) Value {
	value := b.F.NewValue(v.Type, start)
	b.F.Values[value].Constant = v
	b.noteLocal(v)
	return value
}

// IsNeeded reports whether a phi, or an instruction that has been selected, uses a value that is in a block.
func (b *Builder) IsNeeded(v *ir.Value) bool { return b.values[v.ID].value != NoValue }

// HasOneUse reports whether a value is in a block, and no longer needed if its user does its work.
func (b *Builder) HasOneUse(v *ir.Value) bool {
	return v.Block != nil && b.values[v.ID].uses == 1 && b.values[v.ID].value == NoValue
}

// CanSink reports whether a value is a load that the first instruction of the one being selected could do in its place.
// Any values that lead from the load to that one must have one use each.
func (b *Builder) CanSink(load *ir.Value) bool {
	if load.Op != ir.OpLoad || load.Block != b.current.Block || !b.HasOneUse(load) {
		return false
	}
	from, to := &b.values[load.ID], &b.values[b.current.ID]
	return from.writesBefore == to.writesBefore && (!load.MayThrow() || from.faultsBefore+1 == to.faultsBefore)
}

// Sink says that the next instruction with a Memory operand does such a load.
func (b *Builder) Sink(load *ir.Value) {
	b.values[load.ID].isSunk = true
	if load.MayThrow() {
		b.next.site = load
	}
}
