package interp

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
func (c *Compiler) operand(v *ir.Value) slot {
	if !v.Op.IsFloating() {
		return c.slotOf(v)
	}
	to := c.temporary()
	c.assign(to, v)
	return to
}

func (c *Compiler) constant(number int64) slot {
	to := c.temporary()
	c.emit(instruction{op: opConst, a: to, b: int32(number), c: int32(number >> 32)})
	return to
}

func (c *Compiler) symbol(s ir.Symbol) slot {
	to := c.temporary()
	c.emitAbout(s, 0, instruction{op: opSymbol, a: to})
	return to
}

func (c *Compiler) assign(to slot, v *ir.Value) {
	switch v.Op {
	case ir.OpConst:
		c.emit(instruction{op: opConst, a: to, b: int32(v.Int), c: int32(v.Int >> 32)})
	case ir.OpSymbol:
		c.emitAbout(v.Sym, 0, instruction{op: opSymbol, a: to})
		if v.Sym.Kind == ir.SymString {
			c.emit(instruction{op: opLoad, a: to, b: to})
		}
	case ir.OpLocalAddr:
		c.emit(instruction{op: opAddImm, a: to, b: c.self, c: c.placeOf(v.Local)})
	case ir.OpContext:
		c.emit(instruction{op: opContext, a: to})
	default:
		c.emit(instruction{op: opMove, a: to, b: c.slotOf(v)})
	}
}

func (c *Compiler) emitValue(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpCaught, op == ir.OpResult:
		c.emit(instruction{op: opResult, a: c.slotOf(v), b: int32(v.Int)})
	case ir.OpAdd <= op && op <= ir.OpBitcast:
		c.emitArithmetic(v)
	case ir.OpLoad <= op && op <= ir.OpStackAlloc:
		c.emitAccess(v)
	case ir.OpCheck <= op && op <= ir.OpInitType:
		c.emitObjectOperation(v)
	case op == ir.OpCall, op == ir.OpCallIndirect:
		c.emitCall(v)
	case op == ir.OpHelper:
		var args [len(abi.Context{}.Args)]slot
		for i, arg := range v.Args {
			args[i] = c.operand(arg)
		}
		c.emit(instruction{opHelper, uint16(v.Int), args[0], args[1], args[2]})
		if v.Type != ir.Void {
			c.emit(instruction{op: opResult, a: c.slotOf(v)})
		}
	case op == ir.OpPoll:
		c.emit(instruction{op: opPoll})
	case op == ir.OpCountCall:
		c.emitAbout(v.Sym, 0, instruction{op: opCountCall})
	case op == ir.OpCountLoop:
		c.emitAbout(v.Sym, 0, instruction{op: opCountLoop, b: int32(v.Int)})
	case op == ir.OpCountBranch:
		c.emitAbout(v.Sym, int32(v.Int), instruction{op: opCountBranch, b: c.operand(v.Args[0])})
	case op == ir.OpSample:
		c.emitAbout(v.Sym, int32(v.Int), instruction{op: opSample, b: c.operand(v.Args[0])})
	case op != ir.OpKeepAlive:
		panic(fmt.Sprintf("the interpreter has no %v", op))
	}
}

// forms gives the 64-bit opcodes of an operation. Zero is none.
type forms struct{ plain, immediate, float opcode }

func formsOf(v *ir.Value) forms {
	if v.Op == ir.OpShr && v.Flags.Has(ir.Unsigned) {
		return forms{plain: opShrU, immediate: opShrUImm}
	}
	return [ir.OpCount]forms{
		ir.OpAdd: {opAdd, opAddImm, opAddF}, ir.OpSub: {plain: opSub, float: opSubF}, ir.OpMul: {opMul, opMulImm, opMulF},
		ir.OpDiv: {float: opDivF}, ir.OpShl: {plain: opShl, immediate: opShlImm}, ir.OpShr: {plain: opShr, immediate: opShrImm},
		ir.OpRotl: {plain: opRotl}, ir.OpAnd: {plain: opAnd, immediate: opAndImm}, ir.OpOr: {plain: opOr, immediate: opOrImm},
		ir.OpXor: {plain: opXor, immediate: opXorImm},
	}[v.Op]
}

func (c *Compiler) emitArithmetic(v *ir.Value) {
	if v.Op == ir.OpSelect {
		c.assign(c.slotOf(v), v.Args[2])
		c.emit(instruction{op: opMoveIf, a: c.slotOf(v), b: c.operand(v.Args[0]), c: c.operand(v.Args[1])})
		return
	}
	in := instruction{a: c.slotOf(v), b: c.operand(v.Args[0])}
	last := v.Args[len(v.Args)-1]
	choice := formsOf(v)
	from := v.Args[0].Type
	number, isImmediate := immediate(last)
	switch {
	case v.Op == ir.OpCompare:
		in.op = comparison(from, v.Cond)
		in.detail = uint16(outcomesOf[v.Cond])
	case v.Op == ir.OpExtend, v.Op == ir.OpTruncate, v.Op == ir.OpBitcast:
		in.op, in.detail = extension(v)
	case v.Type.IsFloat():
		in.op = choice.float
	case isImmediate && choice.immediate != opInvalid:
		in.op, in.c = choice.immediate, number
	default:
		in.op = choice.plain
	}
	if len(v.Args) > 1 && (in.op != choice.immediate || in.op == opInvalid) {
		in.c = c.operand(last)
	}
	switch hasWidth := opAdd <= in.op && in.op <= opRotl || opAddF <= in.op && in.op <= opDivF; {
	case in.op == opInvalid:
		in.detail = computation{v.Op, v.Type, from, v.Flags.Has(ir.Unsigned)}.packed()
		in.op = opCompute
	case hasWidth && v.Type.Size() == 4:
		in.op++
	}
	c.emit(in)
}

func comparison(of ir.Type, cond ir.Cond) opcode {
	switch {
	case of == ir.F64:
		return opCompareF
	case of == ir.F32:
		return opCompareF32
	case cond >= ir.LtU:
		return opCompareU
	}
	return opCompare
}

func extension(v *ir.Value) (op opcode, highBits uint16) {
	part := v.Mem
	if v.Op != ir.OpExtend || part == ir.U32 && v.Type == ir.I32 {
		part = v.Type
	}
	op = opExtend
	if part == ir.U8 || part == ir.U16 || part == ir.U32 {
		op = opExtendU
	}
	return op, uint16(64 - 8*part.Size())
}

var loads = [ir.TypeCount]opcode{
	ir.I8: opLoadI8, ir.U8: opLoadU8, ir.I16: opLoadI16, ir.U16: opLoadU16, ir.I32: opLoad32, ir.F32: opLoad32,
	ir.I64: opLoad, ir.Ptr: opLoad, ir.Byref: opLoad, ir.Ref: opLoad, ir.F64: opLoad,
}

// place returns the slot and the offset that a value's first operand and Int name.
func (c *Compiler) place(v *ir.Value) (base slot, offset int32) {
	if address := v.Args[0]; address.Op == ir.OpLocalAddr {
		return c.self, c.placeOf(address.Local) + int32(v.Int)
	}
	return c.operand(v.Args[0]), int32(v.Int)
}

func (c *Compiler) fenceIf(isNeeded bool) {
	if isNeeded && needsFences {
		c.emit(instruction{op: opFence})
	}
}

func (c *Compiler) emitAccess(v *ir.Value) {
	marksCards := uint16(bit(v.Flags.Has(ir.Barrier)))
	switch v.Op {
	case ir.OpLoad:
		base, offset := c.place(v)
		c.emit(instruction{op: loads[v.Mem], a: c.slotOf(v), b: base, c: offset})
		c.fenceIf(v.Flags.Has(ir.Volatile))
	case ir.OpStore:
		base, offset := c.place(v)
		op := [...]opcode{1: opStore8, 2: opStore16, 4: opStore32, 8: opStore}[v.Mem.Size()]
		if marksCards != 0 {
			op = opStoreRef
		}
		// Storing a reference publishes its object.
		c.fenceIf(v.Flags.Has(ir.Volatile) || v.Mem == ir.Ref && v.Args[0].Op != ir.OpLocalAddr)
		c.emit(instruction{op: op, a: c.operand(v.Args[1]), b: base, c: offset})
	case ir.OpCopy:
		c.fenceIf(marksCards != 0)
		c.emit(instruction{opCopy, marksCards, c.operand(v.Args[0]), c.operand(v.Args[1]), c.constant(v.Int)})
	case ir.OpMove:
		c.fenceIf(marksCards != 0)
		c.emit(instruction{opCopy, marksCards, c.operand(v.Args[0]), c.operand(v.Args[1]), c.operand(v.Args[2])})
	case ir.OpZero:
		c.emit(instruction{op: opFill, a: c.operand(v.Args[0]), b: c.constant(0), c: c.constant(v.Int)})
	case ir.OpFill:
		c.emit(instruction{op: opFill, a: c.operand(v.Args[0]), b: c.operand(v.Args[1]), c: c.operand(v.Args[2])})
	case ir.OpFence:
		if !v.Flags.Has(ir.Volatile) || needsFences {
			c.emit(instruction{op: opFence})
		}
	case ir.OpStackAlloc:
		c.emit(instruction{op: opStackAlloc, detail: uint16(bit(v.Flags.Has(ir.Zeroed))), a: c.slotOf(v), b: c.operand(v.Args[0])})
		c.emit(instruction{op: opSaveStack, a: c.stackTop})
	default:
		base, offset := c.place(v)
		address := c.temporary()
		c.emit(instruction{op: opAddImm, a: address, b: base, c: offset})
		c.assign(c.slotOf(v), v.Args[1])
		c.emit(instruction{opAtomic, computation{op: v.Op, result: v.Mem}.packed(), c.slotOf(v), address, c.operand(v.Args[len(v.Args)-1])})
	}
}

func (c *Compiler) emitObjectOperation(v *ir.Value) {
	switch v.Op {
	case ir.OpCheck:
		c.emit(instruction{op: opCheck, detail: uint16(v.Int), b: c.operand(v.Args[0])})
	case ir.OpCheckNull:
		c.emit(instruction{op: opCheckNull, b: c.operand(v.Args[0])})
	case ir.OpCheckBounds:
		c.emit(instruction{op: opCheckBounds, b: c.operand(v.Args[0]), c: c.operand(v.Args[1])})
	case ir.OpCheckCast:
		object := c.operand(v.Args[0])
		passes := c.temporary()
		c.emitAbout(v.Sym, 0, instruction{op: opLookup, detail: uint16(ofCast), a: passes, b: object})
		c.unless(instruction{op: opBranchImm, detail: uint16(equal), b: object}, func() {
			c.unless(instruction{op: opBranchImm, detail: uint16(less | greater), b: passes}, func() {
				c.emit(instruction{opHelper, uint16(abi.HelperCastFailed), object, c.symbol(v.Sym), 0})
			})
		})
	case ir.OpCheckUnbox:
		object := c.operand(v.Args[0])
		wanted := c.symbol(v.Sym)
		actual := c.temporary()
		c.emit(instruction{op: opLoad, a: actual, b: object})
		c.unless(instruction{op: opBranch, detail: uint16(equal), b: actual, c: wanted}, func() {
			c.emit(instruction{opHelper, uint16(abi.HelperCheckUnbox), object, wanted, 0})
		})
	case ir.OpCheckStore:
		c.emitAbout(v.Sym, 0, instruction{op: opCheckStore, a: c.operand(v.Args[0]), b: c.operand(v.Args[1])})
	case ir.OpAlloc:
		c.emitAbout(v.Sym, 0, instruction{op: opAlloc, a: c.slotOf(v), b: int32(v.Int)})
	case ir.OpAllocArray:
		c.emitAbout(v.Sym, 0, instruction{op: opAllocArray, a: c.slotOf(v), b: c.operand(v.Args[0])})
	case ir.OpIsInstance:
		c.emitAbout(v.Sym, 0, instruction{op: opLookup, detail: uint16(ofCast), a: c.slotOf(v), b: c.operand(v.Args[0])})
	case ir.OpLookup:
		kind := ofObject
		if v.Flags.Has(ir.Exact) {
			kind = ofWord
		}
		c.emitAbout(v.Sym, 0, instruction{op: opLookup, detail: uint16(kind), a: c.slotOf(v), b: c.operand(v.Args[0])})
	case ir.OpInitType:
		c.emitAbout(v.Sym, 0, instruction{op: opInitType})
	}
}

// unless writes code that a branch skips.
func (c *Compiler) unless(branch instruction, emit func()) {
	start := c.here()
	c.emit(branch)
	emit()
	branch.a = int32(c.here() - start)
	encode(c.bytes[:start], branch)
}
