package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (c *Compiler) emitObjectOperation(v *ir.Value) {
	switch v.Op {
	case ir.OpCheck:
		c.raiseIf(c.emitTest(c.info(v).test)^1, abi.Fault(v.Int))
	case ir.OpCheckNull:
		// An access catches the small addresses that the fields of null have, too.
		c.cmpByte(c.pointee(v.Args[0], rax, true), 0)
	case ir.OpCheckBounds:
		c.emitCheckBounds(v)
	case ir.OpCheckCast:
		c.emitCheckCast(v)
	case ir.OpCheckUnbox:
		c.compareType(v)
		c.slowly(notEqual, func() { c.askAboutType(v, abi.HelperCheckUnbox) })
	case ir.OpCheckStore:
		c.emitCheckStore(v)
	case ir.OpAlloc:
		c.emitAlloc(v)
	case ir.OpAllocArray:
		c.emitAllocArray(v)
	case ir.OpIsInstance:
		c.emitIsInstance(v)
	case ir.OpLookup:
		if v.Flags.Has(ir.Exact) {
			c.loadValue(rax, v.Args[0])
			c.lookUpKey(c.symbol(v.Sym), v.Args[0])
		} else {
			c.lookUp(c.symbol(v.Sym), v.Args[0])
		}
		c.define(v, rax)
	case ir.OpInitType:
		flag := c.symbol(v.Sym)
		c.cmpByte(flag, 0)
		c.slowly(equal, func() {
			c.passAddress(0, flag)
			c.assist(abi.HelperInitType)
		})
	}
}

func (c *Compiler) emitCheckBounds(v *ir.Value) {
	w := widthOf(v.Args[0].Type)
	if index, ok := immediate(v.Args[0]); ok {
		c.aluImm(cmp, w, c.second(v), index)
		c.raiseIf(belowOrEqual, abi.FaultIndexOutOfRange)
		return
	}
	if length, ok := immediate(v.Args[1]); ok {
		c.aluImm(cmp, w, c.source(v.Args[0], rdx), length)
	} else {
		length := c.second(v)
		c.alu(cmp, w, c.register(v.Args[0], rdx), length)
	}
	c.raiseIf(aboveOrEqual, abi.FaultIndexOutOfRange)
}

// compareType sets the flags to whether a value's operand is of the very type that it names.
func (c *Compiler) compareType(v *ir.Value) {
	c.lea(rdx, c.symbol(v.Sym))
	c.alu(cmp, qword, rdx, c.pointee(v.Args[0], rax, true))
}

func (c *Compiler) askAboutType(v *ir.Value, helper abi.Helper) {
	c.writeValue(ir.I64, helperArg(0), v.Args[0])
	c.passAddress(1, c.symbol(v.Sym))
	c.assist(helper)
}

// lookUp leaves in RAX what a type cache holds for an object's type.
func (c *Compiler) lookUp(cache operand, object *ir.Value) {
	c.mov(qword, rax, c.pointee(object, rax, true))
	c.lookUpKey(cache, object)
}

// lookUpKey takes the key in RAX.
func (c *Compiler) lookUpKey(cache operand, object *ir.Value) {
	c.mov(dword, rdx, cache.plus(abi.CacheMask))
	c.alu(and, dword, rdx, rax.operand())
	c.alu(add, qword, rdx, cache.plus(abi.CacheTable))
	c.alu(cmp, qword, rax, at(rdx, abi.CacheEntryKey))
	done := c.detour(notEqual, func() { c.probe(cache, object) })
	c.mov(qword, rax, at(rdx, abi.CacheEntryValue))
	c.bind(done)
}

// probe finishes a look-up for the MethodTable in RAX.
func (c *Compiler) probe(cache operand, object *ir.Value) {
	c.passAddress(0, cache)
	c.store(helperArg(1), rax)
	c.writeValue(ir.I64, helperArg(2), object)
	c.callStub(abi.StubProbe)
}

// unlessNull emits code that is skipped, with RAX zero, if an object is null.
func (c *Compiler) unlessNull(object *ir.Value, isKnown bool, emit func()) {
	if isKnown {
		emit()
		return
	}
	c.loadValue(rax, object)
	c.test(qword, rax)
	isNull := c.skip(equal)
	emit()
	c.land(isNull)
}

func (c *Compiler) emitIsInstance(v *ir.Value) {
	c.unlessNull(v.Args[0], v.Flags.Has(ir.NonNull), func() {
		if !v.Flags.Has(ir.Exact) {
			c.lookUp(c.symbol(v.Sym).plus(abi.MTCastCache), v.Args[0])
			return
		}
		c.compareType(v)
		c.op(opSetcc|opcode(equal), dword, 0, rax.operand())
		c.load(ir.U8, rax, rax.operand())
	})
	c.define(v, rax)
}

func (c *Compiler) emitCheckCast(v *ir.Value) {
	fail := func() { c.askAboutType(v, abi.HelperCastFailed) }
	c.unlessNull(v.Args[0], v.Flags.Has(ir.NonNull), func() {
		if v.Flags.Has(ir.Exact) {
			c.compareType(v)
			c.slowly(notEqual, fail)
			return
		}
		c.lookUp(c.symbol(v.Sym).plus(abi.MTCastCache), v.Args[0])
		c.test(dword, rax)
		c.slowly(equal, fail)
	})
}

func (c *Compiler) emitCheckStore(v *ir.Value) {
	object := v.Args[1]
	c.unlessNull(object, object.IsNonNull(), func() {
		c.mov(qword, rdx, c.pointee(v.Args[0], rdx, true))
		c.mov(qword, rdx, at(rdx, abi.MTElementType))
		c.alu(cmp, qword, rdx, c.pointee(object, rax, true))
		c.slowly(notEqual, func() {
			c.lea(rax, c.symbol(v.Sym))
			c.alu(cmp, qword, rax, rdx.operand())
			holdsAnything := c.skip(equal)
			c.mov(qword, rax, c.pointee(object, rax, true))
			c.probe(at(rdx, abi.MTCastCache), object)
			c.test(dword, rax)
			c.raiseIf(equal, abi.FaultArrayTypeMismatch)
			c.land(holdsAnything)
		})
	})
}

func (c *Compiler) emitAlloc(v *ir.Value) {
	to := c.target(v, rdx)
	c.mov(qword, to, context(abi.ContextAllocNext))
	c.lea(rax, at(to, int(v.Int)))
	c.alu(cmp, qword, rax, context(abi.ContextAllocLimit))
	done := c.detour(above, func() {
		c.passAddress(0, c.symbol(v.Sym))
		c.assist(abi.HelperAllocObject)
		c.mov(qword, to, rax.operand())
	})
	c.store(context(abi.ContextAllocNext), rax)
	c.lea(rax, c.symbol(v.Sym))
	c.store(at(to, 0), rax)
	c.tally(to)
	c.bind(done)
	c.define(v, to)
}

func (c *Compiler) emitAllocArray(v *ir.Value) {
	length := v.Args[0]
	base := pick(v.Flags.Has(ir.StringLayout), abi.StringBaseSize, abi.ArrayBaseSize)
	c.loadValue(rax, length)
	c.aluImm(cmp, qword, rax.operand(), int32(int64(abi.MaxInlineAlloc-base)/v.Int))
	done := c.detour(above, func() {
		c.writeValue(ir.I64, helperArg(1), length)
		c.passAddress(0, c.symbol(v.Sym))
		c.assist(abi.HelperAllocArray)
		c.mov(qword, rdx, rax.operand())
	})
	slow := c.slowPaths[len(c.slowPaths)-1].entry
	c.instruction(0x69, dword, rax, rax.operand(), 4)
	c.emit32(int32(v.Int))
	c.aluImm(add, dword, rax.operand(), int32(base+mem.WordSize-1))
	c.aluImm(and, dword, rax.operand(), -mem.WordSize)
	c.mov(qword, rdx, context(abi.ContextAllocNext))
	c.alu(add, qword, rax, rdx.operand())
	c.alu(cmp, qword, rax, context(abi.ContextAllocLimit))
	c.jump(above, slow)
	c.store(context(abi.ContextAllocNext), rax)
	c.lea(rax, c.symbol(v.Sym))
	c.store(at(rdx, 0), rax)
	c.save(ir.I32, at(rdx, abi.LengthOffset), c.register(length, rax))
	c.tally(rdx)
	c.bind(done)
	c.define(v, rdx)
}
