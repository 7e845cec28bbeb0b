package amd64

import (
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func helperArg(index int) operand { return context(abi.ContextArgs + index*mem.WordSize) }

func (a *assembler) callStub(stub abi.Stub) { a.callAt(context(stub.Offset())) }

// assist runs a helper and keeps every register but RAX, which gets the result.
func (a *assembler) assist(helper abi.Helper) {
	a.movImm(rax, int64(helper))
	a.callStub(abi.StubAssist)
}

func (a *assembler) raise(fault abi.Fault) {
	a.movImm(rax, int64(abi.HelperRaise)|int64(fault)<<8)
	a.callStub(abi.StubExit)
}

func (c *Compiler) callIndex(v *ir.Value) int {
	position := c.info(v).position
	return sort.Search(len(c.calls), func(i int) bool { return c.calls[i].position >= position })
}

// around saves the live registers that a call may change, emits the call, and reloads them.
func (c *Compiler) around(v *ir.Value, emit func()) {
	live := c.calls[c.callIndex(v)].live
	for _, index := range live {
		if iv := &c.intervals[index]; !iv.storedAtBirth {
			c.save(iv.value.Type, at(rbp, int(iv.slot)), iv.reg)
		}
	}
	emit()
	for _, index := range live {
		iv := &c.intervals[index]
		c.load(iv.value.Type, iv.reg, at(rbp, int(iv.slot)))
	}
}

func (c *Compiler) emitCall(v *ir.Value) {
	c.around(v, func() {
		target := c.passArguments(v)
		c.forget(v)
		c.callAt(target)
		following := v.Block.Values[c.index+1:]
		results := following[:slices.IndexFunc(following, func(next *ir.Value) bool { return next.Op != ir.OpResult })]
		c.take(results, func(result *ir.Value) operand { return resultPlace(v.Call.Signature, int(result.Int)) })
	})
}

// passArguments puts a call's arguments in place, and returns its target.
func (c *Compiler) passArguments(v *ir.Value) (target operand) {
	if size := stackArgSize(v.Call.Signature); size > 0 {
		if size > abi.StackReserve/4 {
			c.lea(rdx, at(rsp, -size))
			c.checkStack(rdx)
		}
		c.aluImm(sub, qword, rsp.operand(), int32(size))
	}
	var places convention
	for i, param := range v.Call.Signature.Params {
		switch place := places.next(param, rsp, 0); {
		case place.kind == inRegister:
			c.addMove(place, v.Args[i])
		case param.Type == ir.Memory:
			c.copyArgument(place, c.pointee(v.Args[i], rax, false), int(param.Size))
		default:
			c.writeValue(param.Type, place, v.Args[i])
		}
	}
	if v.Op == ir.OpCall || v.Op == ir.OpTailCall {
		target = c.symbol(v.Sym)
	} else {
		c.loadValue(rax, v.Args[len(v.Args)-1])
		target = rax.operand()
	}
	c.flushMoves()
	return target
}

// copyArgument copies any number of bytes with RDX and XMM15 alone.
func (c *Compiler) copyArgument(to, from operand, size int) {
	if size <= maxInlineCopy {
		c.copyBytes(to, from, size)
		return
	}
	c.copyBytes(to, from, 16)
	to.index, from.index = rdx, rdx
	c.movImm(rdx, int64(size-16))
	loop := c.labelHere()
	c.copyBytes(to, from, 16)
	c.aluImm(sub, qword, rdx.operand(), 16)
	c.jump(greater, loop)
}

// emitTailCall builds the arguments below the frame, then slides those on the stack up over the function's own.
func (c *Compiler) emitTailCall(v *ir.Value) {
	target := c.passArguments(v)
	size := stackArgSize(v.Call.Signature)
	own := stackArgSize(c.f.Signature)
	c.restoreRegisters()
	if size == own && size == 0 {
		c.leave()
		c.jumpAt(target)
		return
	}
	if target.kind == inRegister {
		c.store(helperArg(0), target.base)
		target = helperArg(0)
	}
	c.mov(qword, rax, at(rbp, mem.WordSize))
	c.mov(qword, rdx, at(rbp, 0))
	first := at(rbp, firstStackArg+own-size)
	for offset := size - mem.WordSize; offset >= 0; offset -= mem.WordSize {
		c.copyTo(ir.I64, first.plus(offset), at(rsp, offset))
	}
	c.lea(rsp, first)
	c.push(rax)
	c.mov(qword, rbp, rdx.operand())
	c.jumpAt(target)
}

func (c *Compiler) emitHelper(v *ir.Value) {
	c.around(v, func() {
		for i, arg := range v.Args {
			c.writeValue(ir.I64, helperArg(i), arg)
		}
		c.forget(v)
		c.movImm(rax, v.Int)
		c.callStub(abi.StubExit)
		if v.Type != ir.Void {
			c.define(v, rax)
		}
	})
}

// callBlockStub calls StubMove or StubFill, also for a value whose size is constant and whose byte is zero.
func (c *Compiler) callBlockStub(v *ir.Value, stub abi.Stub) {
	c.around(v, func() {
		for i, arg := range v.Args {
			c.addMove(integerArgs[i].operand(), arg)
		}
		c.flushMoves()
		if len(v.Args) < 2 {
			c.movImm(integerArgs[1], 0)
		}
		if len(v.Args) < 3 {
			c.movImm(integerArgs[2], v.Int)
		}
		if v.Flags.Has(ir.Barrier) {
			c.callStub(abi.StubMarkCards)
		}
		c.callStub(stub)
	})
}

// passAddress makes an address a helper's argument. It uses RDX.
func (c *Compiler) passAddress(index int, address operand) {
	c.lea(rdx, address)
	c.store(helperArg(index), rdx)
}
