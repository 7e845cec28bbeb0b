package amd64

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *encoder) encodeObjectOperation(in *mir.Instr) {
	v := in.Source
	switch in.Op {
	case opCheckCast:
		e.encodeCheckCast(in)
	case opCheckUnbox:
		e.compareType(v, reg(in, 0))
		e.slow.when(asm.NotEqual, func() { e.askAboutType(in, abi.HelperCheckUnbox) })
	case opCheckStore:
		e.encodeCheckStore(v, reg(in, 0), reg(in, 1))
	case opIsInstance:
		e.encodeIsInstance(v, reg(in, 1))
	case opLookup:
		object := reg(in, 1)
		e.lookUp(e.a.Symbol(v.Sym), pick(v.Flags.Has(ir.Exact), object.Operand(), asm.At(object, 0)), object)
		e.narrowResult(in)
	case opAlloc:
		e.encodeAlloc(in)
	case opAllocArray:
		e.encodeAllocArray(in)
	case opInitType:
		e.a.CompareByte(e.a.Symbol(v.Sym), 0)
		e.briefly(asm.Equal, in, (*encoder).initType)
	}
}

func (e *encoder) initType(in *mir.Instr) {
	e.saveStubRegs(in.Live)
	passAddress(&e.a, 0, e.a.Symbol(in.Source.Sym))
	assist(&e.a, abi.HelperInitType)
	e.restoreStubRegs(in.Live)
}

// narrowResult clears the upper half of a word in RAX that is taken as 32 bits.
func (e *encoder) narrowResult(in *mir.Instr) {
	if in.Type == ir.I32 {
		e.a.Op(asm.OpMov, dword, rax, rax.Operand())
	}
}

// passAddress makes an address a helper's argument. It uses RAX.
func passAddress(a *asm.Assembler, index int, address asm.Operand) {
	a.Lea(rax, address)
	a.Store(helperArg(index), rax)
}

// compareType sets the flags to whether an object is of the very type that a value names. It uses RAX.
func (e *encoder) compareType(v *ir.Value, object asm.Reg) {
	e.a.Lea(rax, e.a.Symbol(v.Sym))
	e.a.ALU(asm.Cmp, qword, rax, asm.At(object, 0))
}

// askAboutType has no dead set, so the collector sees RDX where the stub saves it.
func (e *encoder) askAboutType(in *mir.Instr, helper abi.Helper) {
	e.a.Store(helperArg(0), reg(in, 0))
	passAddress(&e.a, 1, e.a.Symbol(in.Source.Sym))
	assist(&e.a, helper)
}

// lookUp leaves in RAX what a type cache holds for a key. It uses RDX.
func (e *encoder) lookUp(cache, key asm.Operand, object asm.Reg) {
	a := &e.a
	a.Mov(qword, rax, key)
	a.Mov(dword, rdx, cache.Plus(abi.CacheMask))
	a.ALU(asm.And, dword, rdx, rax.Operand())
	a.ALU(asm.Add, qword, rdx, cache.Plus(abi.CacheTable))
	a.ALU(asm.Cmp, qword, rax, asm.At(rdx, abi.CacheEntryKey))
	done := e.slow.detour(asm.NotEqual, func() { probeCache(a, cache, object) })
	a.Mov(qword, rax, asm.At(rdx, abi.CacheEntryValue))
	a.Bind(done)
}

// probeCache finishes a look-up for the MethodTable in RAX.
func probeCache(a *asm.Assembler, cache asm.Operand, object asm.Reg) {
	a.Store(helperArg(1), rax)
	passAddress(a, 0, cache)
	a.Store(helperArg(2), object)
	callStub(a, abi.StubProbe)
}

func (e *encoder) lookUpCast(v *ir.Value, object asm.Reg) {
	e.lookUp(e.a.Symbol(v.Sym).Plus(abi.MTCastCache), asm.At(object, 0), object)
}

// skipIfNull returns the label that it jumps to, which the caller must bind.
func (e *encoder) skipIfNull(object asm.Reg, isNeverNull bool) asm.Label {
	if isNeverNull {
		return e.a.NewLabel()
	}
	e.a.Test(qword, object)
	return e.a.Skip(asm.Equal)
}

func (e *encoder) encodeIsInstance(v *ir.Value, object asm.Reg) {
	if !v.Flags.Has(ir.NonNull) {
		e.a.ALU(asm.Xor, dword, rax, rax.Operand())
	}
	isNull := e.skipIfNull(object, v.Flags.Has(ir.NonNull))
	if v.Flags.Has(ir.Exact) {
		e.compareType(v, object)
		setcc(&e.a, asm.Equal, rax)
	} else {
		e.lookUpCast(v, object)
	}
	e.a.Land(isNull)
}

func (e *encoder) encodeCheckCast(in *mir.Instr) {
	v := in.Source
	object := reg(in, 0)
	isNull := e.skipIfNull(object, v.Flags.Has(ir.NonNull))
	fails := asm.NotEqual
	if v.Flags.Has(ir.Exact) {
		e.compareType(v, object)
	} else {
		e.lookUpCast(v, object)
		e.a.Test(dword, rax)
		fails = asm.Equal
	}
	e.slow.when(fails, func() { e.askAboutType(in, abi.HelperCastFailed) })
	e.a.Land(isNull)
}

func (e *encoder) encodeCheckStore(v *ir.Value, array, object asm.Reg) {
	a := &e.a
	isNull := e.skipIfNull(object, v.Args[1].IsNonNull())
	a.Mov(qword, rdx, asm.At(array, 0))
	a.Mov(qword, rdx, asm.At(rdx, abi.MTElementType))
	a.ALU(asm.Cmp, qword, rdx, asm.At(object, 0))
	e.slow.when(asm.NotEqual, func() {
		a.Lea(rax, a.Symbol(v.Sym))
		a.ALU(asm.Cmp, qword, rax, rdx.Operand())
		holdsAnything := a.Skip(asm.Equal)
		a.Mov(qword, rax, asm.At(object, 0))
		probeCache(a, asm.At(rdx, abi.MTCastCache), object)
		a.Test(dword, rax)
		e.slow.raiseIf(asm.Equal, abi.FaultArrayTypeMismatch)
		a.Land(holdsAnything)
	})
	a.Land(isNull)
}

// askForObject has the runtime make the object that did not fit the thread's buffer.
func (e *encoder) askForObject(in *mir.Instr, helper abi.Helper) {
	e.saveStubRegs(in.Live)
	passAddress(&e.a, 0, e.a.Symbol(in.Source.Sym))
	assist(&e.a, helper)
	e.a.Mov(qword, reg(in, 0), rax.Operand())
	e.restoreStubRegs(in.Live)
}

// claim takes the memory of an object up to RAX, and gives it its type.
func (e *encoder) claim(in *mir.Instr) {
	e.a.Store(context(abi.ContextAllocNext), rax)
	e.a.Lea(rax, e.a.Symbol(in.Source.Sym))
	e.a.Store(asm.At(reg(in, 0), 0), rax)
}

func (e *encoder) encodeAlloc(in *mir.Instr) {
	a := &e.a
	object := reg(in, 0)
	a.Mov(qword, object, context(abi.ContextAllocNext))
	a.Lea(rax, asm.At(object, mem.Offset(in.Source.Int)))
	a.ALU(asm.Cmp, qword, rax, context(abi.ContextAllocLimit))
	done := e.slow.detour(asm.Above, func() { e.askForObject(in, abi.HelperAllocObject) })
	e.claim(in)
	e.tally(object)
	a.Bind(done)
}

func (e *encoder) encodeAllocArray(in *mir.Instr) {
	a := &e.a
	v := in.Source
	object := reg(in, 0)
	length := reg(in, 1)
	base := pick(v.Flags.Has(ir.StringLayout), abi.StringBaseSize, abi.ArrayBaseSize)
	a.ALUImm(asm.Cmp, qword, length.Operand(), int32(int64(abi.MaxInlineAlloc-base)/v.Int))
	done := e.slow.detour(asm.Above, func() {
		a.Store(helperArg(1), length)
		e.askForObject(in, abi.HelperAllocArray)
	})
	slow := e.slow.all[len(e.slow.all)-1].entry
	// The buffer's next address is a multiple of a word, so the end can be rounded in place of the size.
	a.Mov(qword, object, context(abi.ContextAllocNext))
	if shift := bits.TrailingZeros64(uint64(v.Int)); v.Int == 1<<shift && shift <= 3 {
		a.Lea(rax, asm.Indexed(object, length, uint8(shift), base+mem.WordSize-1))
	} else {
		a.ImulImm(dword, rax, length.Operand(), int32(v.Int))
		a.Lea(rax, asm.Indexed(object, rax, 0, base+mem.WordSize-1))
	}
	a.ALUImm(asm.And, qword, rax.Operand(), -mem.WordSize)
	a.ALU(asm.Cmp, qword, rax, context(abi.ContextAllocLimit))
	a.Jump(asm.Above, slow)
	e.claim(in)
	a.Save(ir.I32, asm.At(object, abi.LengthOffset), length)
	e.tally(object)
	a.Bind(done)
}

// tally counts an object that was just made inline. The runtime counts those that it makes.
func (e *encoder) tally(object asm.Reg) {
	if e.f.Options.CountsAllocations {
		e.a.Mov(qword, rax, object.Operand())
		callStub(&e.a, abi.StubTally)
	}
}
