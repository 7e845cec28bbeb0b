package bytecode

import (
	"fmt"
	"runtime"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// needsFences says that the processor may reorder accesses in ways that .NET's memory model forbids.
const needsFences = runtime.GOARCH != "amd64"

func immediate(v *ir.Value) (int32, bool) {
	return int32(v.Int), v.Op == ir.OpConst && v.Type.IsInteger() && v.Int == int64(int32(v.Int))
}

// operand returns a slot that holds a value.
func (c *Compiler) operand(v *ir.Value) Slot {
	if !v.Op.IsFloating() {
		return c.frame.slotOf(v)
	}
	to := c.frame.temporary()
	c.assign(to, v)
	return to
}

func (c *Compiler) constant(number int64) Slot {
	to := c.frame.temporary()
	c.emit(Instruction{Op: OpConst, A: to, B: int32(number), C: int32(number >> 32)})
	return to
}

func (c *Compiler) symbol(s ir.Symbol) Slot {
	to := c.frame.temporary()
	c.emitAbout(s, 0, Instruction{Op: OpSymbol, A: to})
	return to
}

func (c *Compiler) assign(to Slot, v *ir.Value) {
	switch v.Op {
	case ir.OpConst:
		c.emit(Instruction{Op: OpConst, A: to, B: int32(v.Int), C: int32(v.Int >> 32)})
	case ir.OpSymbol:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpSymbol, A: to})
		if v.Sym.Kind == ir.SymString {
			c.emit(Instruction{Op: OpLoad, A: to, B: to})
		}
	case ir.OpLocalAddr:
		c.emit(Instruction{Op: OpAddImm, A: to, B: c.frame.self, C: c.frame.placeOf(v.Local)})
	case ir.OpContext:
		c.emit(Instruction{Op: OpContext, A: to})
	default:
		c.emit(Instruction{Op: OpMove, A: to, B: c.frame.slotOf(v)})
	}
}

func (c *Compiler) emitValue(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpCaught, op == ir.OpResult:
		c.emit(Instruction{Op: OpResult, A: c.frame.slotOf(v), B: int32(v.Int)})
	case ir.OpAdd <= op && op <= ir.OpBitcast:
		c.emitArithmetic(v)
	case ir.OpLoad <= op && op <= ir.OpStackAlloc:
		c.emitAccess(v)
	case ir.OpCheck <= op && op <= ir.OpInitType:
		c.emitObjectOperation(v)
	case op == ir.OpCall, op == ir.OpCallIndirect:
		c.emitCall(v)
	case op == ir.OpHelper:
		var args [len(abi.Context{}.Args)]Slot
		for i, arg := range v.Args {
			args[i] = c.operand(arg)
		}
		c.emit(Instruction{OpHelper, uint16(v.Int), args[0], args[1], args[2]})
		if v.Type != ir.Void {
			c.emit(Instruction{Op: OpResult, A: c.frame.slotOf(v)})
		}
	case op == ir.OpPoll:
		c.emit(Instruction{Op: OpPoll})
	case op == ir.OpCountCall:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpCountCall})
	case op == ir.OpCountLoop:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpCountLoop, B: int32(v.Int)})
	case op == ir.OpCountBranch:
		c.emitAbout(v.Sym, int32(v.Int), Instruction{Op: OpCountBranch, B: c.operand(v.Args[0])})
	case op == ir.OpCountCase:
		c.emitAbout(v.Sym, int32(v.Int), Instruction{Op: OpCountCase, B: c.operand(v.Args[0])})
	case op == ir.OpSample:
		c.emitAbout(v.Sym, int32(v.Int), Instruction{Op: OpSample, B: c.operand(v.Args[0])})
	case op != ir.OpKeepAlive:
		panic(fmt.Sprintf("the interpreter has no %v", op))
	}
}

// forms gives the 64-bit opcodes of an operation. Zero is none.
type forms struct{ plain, immediate, float Opcode }

func formsOf(v *ir.Value) forms {
	if v.Op == ir.OpShr && v.Flags.Has(ir.Unsigned) {
		return forms{plain: OpShrU, immediate: OpShrUImm}
	}
	return [ir.OpCount]forms{
		ir.OpAdd: {OpAdd, OpAddImm, OpAddF}, ir.OpSub: {plain: OpSub, float: OpSubF}, ir.OpMul: {OpMul, OpMulImm, OpMulF},
		ir.OpDiv: {float: OpDivF}, ir.OpShl: {plain: OpShl, immediate: OpShlImm}, ir.OpShr: {plain: OpShr, immediate: OpShrImm},
		ir.OpRotl: {plain: OpRotl}, ir.OpAnd: {plain: OpAnd, immediate: OpAndImm}, ir.OpOr: {plain: OpOr, immediate: OpOrImm},
		ir.OpXor: {plain: OpXor, immediate: OpXorImm},
	}[v.Op]
}

func (c *Compiler) emitArithmetic(v *ir.Value) {
	if v.Op == ir.OpSelect {
		c.assign(c.frame.slotOf(v), v.Args[2])
		c.emit(Instruction{Op: OpMoveIf, A: c.frame.slotOf(v), B: c.operand(v.Args[0]), C: c.operand(v.Args[1])})
		return
	}
	in := Instruction{A: c.frame.slotOf(v), B: c.operand(v.Args[0])}
	last := v.Args[len(v.Args)-1]
	choice := formsOf(v)
	from := v.Args[0].Type
	number, isImmediate := immediate(last)
	switch {
	case v.Op == ir.OpCompare:
		in.Op = comparison(from, v.Cond)
		in.Detail = uint16(outcomesOf[v.Cond])
	case v.Op == ir.OpExtend, v.Op == ir.OpTruncate, v.Op == ir.OpBitcast:
		in.Op, in.Detail = extension(v)
	case v.Type.IsFloat():
		in.Op = choice.float
	case isImmediate && choice.immediate != OpInvalid:
		in.Op, in.C = choice.immediate, number
	default:
		in.Op = choice.plain
	}
	if len(v.Args) > 1 && (in.Op != choice.immediate || in.Op == OpInvalid) {
		in.C = c.operand(last)
	}
	switch hasWidth := OpAdd <= in.Op && in.Op <= OpRotl || OpAddF <= in.Op && in.Op <= OpDivF; {
	case in.Op == OpInvalid:
		in.Detail = Computation{v.Op, v.Type, from, v.Flags.Has(ir.Unsigned)}.packed()
		in.Op = OpCompute
	case hasWidth && v.Type.Size() == 4:
		in.Op++
	}
	c.emit(in)
}

func comparison(of ir.Type, cond ir.Cond) Opcode {
	switch {
	case of == ir.F64:
		return OpCompareF
	case of == ir.F32:
		return OpCompareF32
	case cond >= ir.LtU:
		return OpCompareU
	}
	return OpCompare
}

func extension(v *ir.Value) (op Opcode, highBits uint16) {
	part := v.Mem
	if v.Op != ir.OpExtend || part == ir.U32 && v.Type == ir.I32 {
		part = v.Type
	}
	op = OpExtend
	if part == ir.U8 || part == ir.U16 || part == ir.U32 {
		op = OpExtendU
	}
	return op, uint16(64 - 8*part.Size())
}

var loads = [ir.TypeCount]Opcode{
	ir.I8: OpLoadI8, ir.U8: OpLoadU8, ir.I16: OpLoadI16, ir.U16: OpLoadU16, ir.I32: OpLoad32, ir.F32: OpLoad32,
	ir.I64: OpLoad, ir.Ptr: OpLoad, ir.Byref: OpLoad, ir.Ref: OpLoad, ir.F64: OpLoad,
}

// place returns the slot and the offset that a value's first operand and Int name.
func (c *Compiler) place(v *ir.Value) (base Slot, offset int32) {
	if address := v.Args[0]; address.Op == ir.OpLocalAddr {
		return c.frame.self, c.frame.placeOf(address.Local) + int32(v.Int)
	}
	return c.operand(v.Args[0]), int32(v.Int)
}

func (c *Compiler) fenceIf(isNeeded bool) {
	if isNeeded && needsFences {
		c.emit(Instruction{Op: OpFence})
	}
}

func (c *Compiler) emitAccess(v *ir.Value) {
	marksCards := bit(v.Flags.Has(ir.Barrier))
	switch v.Op {
	case ir.OpLoad:
		base, offset := c.place(v)
		c.emit(Instruction{Op: loads[v.Mem], A: c.frame.slotOf(v), B: base, C: offset})
		c.fenceIf(v.Flags.Has(ir.Volatile))
	case ir.OpStore:
		base, offset := c.place(v)
		op := [...]Opcode{1: OpStore8, 2: OpStore16, 4: OpStore32, 8: OpStore}[v.Mem.Size()]
		if marksCards != 0 {
			op = OpStoreRef
		}
		// Storing a reference publishes its object.
		c.fenceIf(v.Flags.Has(ir.Volatile) || v.Mem == ir.Ref && v.Args[0].Op != ir.OpLocalAddr)
		c.emit(Instruction{Op: op, A: c.operand(v.Args[1]), B: base, C: offset})
	case ir.OpCopy:
		c.fenceIf(marksCards != 0)
		c.emit(Instruction{OpCopy, marksCards, c.operand(v.Args[0]), c.operand(v.Args[1]), c.constant(v.Int)})
	case ir.OpMove:
		c.fenceIf(marksCards != 0)
		c.emit(Instruction{OpCopy, marksCards, c.operand(v.Args[0]), c.operand(v.Args[1]), c.operand(v.Args[2])})
	case ir.OpZero:
		c.emit(Instruction{Op: OpFill, A: c.operand(v.Args[0]), B: c.constant(0), C: c.constant(v.Int)})
	case ir.OpFill:
		c.emit(Instruction{Op: OpFill, A: c.operand(v.Args[0]), B: c.operand(v.Args[1]), C: c.operand(v.Args[2])})
	case ir.OpFence:
		if !v.Flags.Has(ir.Volatile) || needsFences {
			c.emit(Instruction{Op: OpFence})
		}
	case ir.OpStackAlloc:
		c.emit(Instruction{Op: OpStackAlloc, Detail: bit(v.Flags.Has(ir.Zeroed)), A: c.frame.slotOf(v), B: c.operand(v.Args[0])})
		c.emit(Instruction{Op: OpSaveStack, A: c.frame.stackTop})
	default:
		base, offset := c.place(v)
		address := c.frame.temporary()
		c.emit(Instruction{Op: OpAddImm, A: address, B: base, C: offset})
		c.assign(c.frame.slotOf(v), v.Args[1])
		detail := Computation{Op: v.Op, Result: v.Mem}.packed()
		c.emit(Instruction{OpAtomic, detail, c.frame.slotOf(v), address, c.operand(v.Args[len(v.Args)-1])})
	}
}

func (c *Compiler) emitObjectOperation(v *ir.Value) {
	switch v.Op {
	case ir.OpCheck:
		c.emit(Instruction{Op: OpCheck, Detail: uint16(v.Int), B: c.operand(v.Args[0])})
	case ir.OpCheckNull:
		c.emit(Instruction{Op: OpCheckNull, B: c.operand(v.Args[0])})
	case ir.OpCheckBounds:
		c.emit(Instruction{Op: OpCheckBounds, B: c.operand(v.Args[0]), C: c.operand(v.Args[1])})
	case ir.OpCheckCast:
		object := c.operand(v.Args[0])
		passes := c.frame.temporary()
		c.emitAbout(v.Sym, 0, Instruction{Op: OpLookup, Detail: uint16(OfCast), A: passes, B: object})
		c.unless(Instruction{Op: OpBranchImm, Detail: uint16(Equal), B: object}, func() {
			c.unless(Instruction{Op: OpBranchImm, Detail: uint16(Less | Greater), B: passes}, func() {
				c.emit(Instruction{OpHelper, uint16(abi.HelperCastFailed), object, c.symbol(v.Sym), 0})
			})
		})
	case ir.OpCheckUnbox:
		object := c.operand(v.Args[0])
		wanted := c.symbol(v.Sym)
		actual := c.frame.temporary()
		c.emit(Instruction{Op: OpLoad, A: actual, B: object})
		c.unless(Instruction{Op: OpBranch, Detail: uint16(Equal), B: actual, C: wanted}, func() {
			c.emit(Instruction{OpHelper, uint16(abi.HelperCheckUnbox), object, wanted, 0})
		})
	case ir.OpCheckStore:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpCheckStore, A: c.operand(v.Args[0]), B: c.operand(v.Args[1])})
	case ir.OpAlloc:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpAlloc, A: c.frame.slotOf(v), B: int32(v.Int)})
	case ir.OpAllocArray:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpAllocArray, A: c.frame.slotOf(v), B: c.operand(v.Args[0])})
	case ir.OpIsInstance:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpLookup, Detail: uint16(OfCast), A: c.frame.slotOf(v), B: c.operand(v.Args[0])})
	case ir.OpLookup:
		kind := OfObject
		if v.Flags.Has(ir.Exact) {
			kind = OfWord
		}
		c.emitAbout(v.Sym, 0, Instruction{Op: OpLookup, Detail: uint16(kind), A: c.frame.slotOf(v), B: c.operand(v.Args[0])})
	case ir.OpInitType:
		c.emitAbout(v.Sym, 0, Instruction{Op: OpInitType})
	}
}

// unless writes code that a branch skips.
func (c *Compiler) unless(branch Instruction, emit func()) {
	start := c.here()
	c.emit(branch)
	emit()
	branch.A = int32(c.here() - start)
	Encode(c.bytes[:start], branch)
}
