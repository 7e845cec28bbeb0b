package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *emitter) emitObjectOperation(v *ir.Value) {
	switch v.Op {
	case ir.OpCheck:
		e.slow.raiseIf(e.emitTest(e.sel.info(v).test)^1, abi.Fault(v.Int))
	case ir.OpCheckNull:
		// An access catches the small addresses that the fields of null have, too.
		e.a.CmpByte(e.loc.pointee(v.Args[0], rax, true), 0)
	case ir.OpCheckBounds:
		e.emitCheckBounds(v)
	case ir.OpCheckCast:
		e.emitCheckCast(v)
	case ir.OpCheckUnbox:
		e.compareType(v)
		e.slow.when(asm.NotEqual, func() { e.askAboutType(v, abi.HelperCheckUnbox) })
	case ir.OpCheckStore:
		e.emitCheckStore(v)
	case ir.OpAlloc:
		e.emitAlloc(v)
	case ir.OpAllocArray:
		e.emitAllocArray(v)
	case ir.OpIsInstance:
		e.emitIsInstance(v)
	case ir.OpLookup:
		if v.Flags.Has(ir.Exact) {
			e.loc.loadValue(rax, v.Args[0])
			e.lookUpKey(e.a.Symbol(v.Sym), v.Args[0])
		} else {
			e.lookUp(e.a.Symbol(v.Sym), v.Args[0])
		}
		e.loc.define(v, rax)
	case ir.OpInitType:
		flag := e.a.Symbol(v.Sym)
		e.a.CmpByte(flag, 0)
		e.slow.briefly(asm.Equal, func() {
			passAddress(e.a, 0, flag)
			assist(e.a, abi.HelperInitType)
		})
	}
}

func (e *emitter) emitCheckBounds(v *ir.Value) {
	w := asm.WidthOf(v.Args[0].Type)
	if index, ok := immediate(v.Args[0]); ok {
		e.a.ALUImm(asm.Cmp, w, e.loc.second(v), index)
		e.slow.raiseIf(asm.BelowOrEqual, abi.FaultIndexOutOfRange)
		return
	}
	if length, ok := immediate(v.Args[1]); ok {
		e.a.ALUImm(asm.Cmp, w, e.loc.source(v.Args[0], rdx), length)
	} else {
		length := e.loc.second(v)
		e.a.ALU(asm.Cmp, w, e.loc.register(v.Args[0], rdx), length)
	}
	e.slow.raiseIf(asm.AboveOrEqual, abi.FaultIndexOutOfRange)
}

// compareType sets the flags to whether a value's operand is of the very type that it names.
func (e *emitter) compareType(v *ir.Value) {
	e.a.Lea(rdx, e.a.Symbol(v.Sym))
	e.a.ALU(asm.Cmp, qword, rdx, e.loc.pointee(v.Args[0], rax, true))
}

func (e *emitter) askAboutType(v *ir.Value, helper abi.Helper) {
	e.loc.writeValue(ir.I64, helperArg(0), v.Args[0])
	passAddress(e.a, 1, e.a.Symbol(v.Sym))
	assist(e.a, helper)
}

// lookUp leaves in RAX what a type cache holds for an object's type.
func (e *emitter) lookUp(cache asm.Operand, object *ir.Value) {
	e.a.Mov(qword, rax, e.loc.pointee(object, rax, true))
	e.lookUpKey(cache, object)
}

// lookUpKey takes the key in RAX.
func (e *emitter) lookUpKey(cache asm.Operand, object *ir.Value) {
	e.a.Mov(dword, rdx, cache.Plus(abi.CacheMask))
	e.a.ALU(asm.And, dword, rdx, rax.Operand())
	e.a.ALU(asm.Add, qword, rdx, cache.Plus(abi.CacheTable))
	e.a.ALU(asm.Cmp, qword, rax, asm.At(rdx, abi.CacheEntryKey))
	done := e.slow.detour(asm.NotEqual, func() { e.probe(cache, object) })
	e.a.Mov(qword, rax, asm.At(rdx, abi.CacheEntryValue))
	e.a.Bind(done)
}

// probe finishes a look-up for the MethodTable in RAX.
func (e *emitter) probe(cache asm.Operand, object *ir.Value) {
	passAddress(e.a, 0, cache)
	e.a.Store(helperArg(1), rax)
	e.loc.writeValue(ir.I64, helperArg(2), object)
	callStub(e.a, abi.StubProbe)
}

// unlessNull emits code that is skipped, with RAX zero, if an object is null.
func (e *emitter) unlessNull(object *ir.Value, isKnown bool, emit func()) {
	if isKnown {
		emit()
		return
	}
	e.loc.loadValue(rax, object)
	e.a.Test(qword, rax)
	isNull := e.a.Skip(asm.Equal)
	emit()
	e.a.Land(isNull)
}

func (e *emitter) emitIsInstance(v *ir.Value) {
	e.unlessNull(v.Args[0], v.Flags.Has(ir.NonNull), func() {
		if !v.Flags.Has(ir.Exact) {
			e.lookUp(e.a.Symbol(v.Sym).Plus(abi.MTCastCache), v.Args[0])
			return
		}
		e.compareType(v)
		e.a.Op(asm.OpSetcc|asm.Opcode(asm.Equal), dword, 0, rax.Operand())
		e.a.Load(ir.U8, rax, rax.Operand())
	})
	e.loc.define(v, rax)
}

func (e *emitter) emitCheckCast(v *ir.Value) {
	fail := func() { e.askAboutType(v, abi.HelperCastFailed) }
	e.unlessNull(v.Args[0], v.Flags.Has(ir.NonNull), func() {
		if v.Flags.Has(ir.Exact) {
			e.compareType(v)
			e.slow.when(asm.NotEqual, fail)
			return
		}
		e.lookUp(e.a.Symbol(v.Sym).Plus(abi.MTCastCache), v.Args[0])
		e.a.Test(dword, rax)
		e.slow.when(asm.Equal, fail)
	})
}

func (e *emitter) emitCheckStore(v *ir.Value) {
	object := v.Args[1]
	e.unlessNull(object, object.IsNonNull(), func() {
		e.a.Mov(qword, rdx, e.loc.pointee(v.Args[0], rdx, true))
		e.a.Mov(qword, rdx, asm.At(rdx, abi.MTElementType))
		e.a.ALU(asm.Cmp, qword, rdx, e.loc.pointee(object, rax, true))
		e.slow.when(asm.NotEqual, func() {
			e.a.Lea(rax, e.a.Symbol(v.Sym))
			e.a.ALU(asm.Cmp, qword, rax, rdx.Operand())
			holdsAnything := e.a.Skip(asm.Equal)
			e.a.Mov(qword, rax, e.loc.pointee(object, rax, true))
			e.probe(asm.At(rdx, abi.MTCastCache), object)
			e.a.Test(dword, rax)
			e.slow.raiseIf(asm.Equal, abi.FaultArrayTypeMismatch)
			e.a.Land(holdsAnything)
		})
	})
}

func (e *emitter) emitAlloc(v *ir.Value) {
	to := e.loc.target(v, rdx)
	e.a.Mov(qword, to, context(abi.ContextAllocNext))
	e.a.Lea(rax, asm.At(to, mem.Offset(v.Int)))
	e.a.ALU(asm.Cmp, qword, rax, context(abi.ContextAllocLimit))
	done := e.slow.detour(asm.Above, func() {
		passAddress(e.a, 0, e.a.Symbol(v.Sym))
		assist(e.a, abi.HelperAllocObject)
		e.a.Mov(qword, to, rax.Operand())
	})
	e.a.Store(context(abi.ContextAllocNext), rax)
	e.a.Lea(rax, e.a.Symbol(v.Sym))
	e.a.Store(asm.At(to, 0), rax)
	e.tally(to)
	e.a.Bind(done)
	e.loc.define(v, to)
}

func (e *emitter) emitAllocArray(v *ir.Value) {
	length := v.Args[0]
	base := pick(v.Flags.Has(ir.StringLayout), abi.StringBaseSize, abi.ArrayBaseSize)
	e.loc.loadValue(rax, length)
	e.a.ALUImm(asm.Cmp, qword, rax.Operand(), int32(int64(abi.MaxInlineAlloc-base)/v.Int))
	done := e.slow.detour(asm.Above, func() {
		e.loc.writeValue(ir.I64, helperArg(1), length)
		passAddress(e.a, 0, e.a.Symbol(v.Sym))
		assist(e.a, abi.HelperAllocArray)
		e.a.Mov(qword, rdx, rax.Operand())
	})
	slow := e.slow.all[len(e.slow.all)-1].entry
	e.a.Instruction(0x69, dword, rax, rax.Operand(), 4)
	e.a.Emit32(int32(v.Int))
	e.a.ALUImm(asm.Add, dword, rax.Operand(), int32(base+mem.WordSize-1))
	e.a.ALUImm(asm.And, dword, rax.Operand(), -mem.WordSize)
	e.a.Mov(qword, rdx, context(abi.ContextAllocNext))
	e.a.ALU(asm.Add, qword, rax, rdx.Operand())
	e.a.ALU(asm.Cmp, qword, rax, context(abi.ContextAllocLimit))
	e.a.Jump(asm.Above, slow)
	e.a.Store(context(abi.ContextAllocNext), rax)
	e.a.Lea(rax, e.a.Symbol(v.Sym))
	e.a.Store(asm.At(rdx, 0), rax)
	e.a.Save(ir.I32, asm.At(rdx, abi.LengthOffset), e.loc.register(length, rax))
	e.tally(rdx)
	e.a.Bind(done)
	e.loc.define(v, rdx)
}

// tally counts an object that was just made inline. The runtime counts those that it makes.
func (e *emitter) tally(object asm.Reg) {
	if e.options.CountsAllocations {
		e.a.Mov(qword, rax, object.Operand())
		callStub(e.a, abi.StubTally)
	}
}
