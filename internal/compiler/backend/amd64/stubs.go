package amd64

import (
	"encoding/binary"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Stubs is the code that lies between Go and compiled methods. It holds no address, so all runtimes share one copy.
//
// Go calls Enter, Resume or Unwind with the context in R15, and gets control back at the context's Landing, with the
// number of a helper in RAX. A thread that has left for Go has on top of its stack an [abi.ExitFrame].
type Stubs struct {
	Bytes []byte
	Named [abi.StubCount]code.Offset
	// Enter calls the code at Args[0] with Args[1] as its argument and Args[2] as its frame pointer. It lands with
	// HelperReturn, and the first result in Result.
	Enter code.Offset
	// Resume returns from the exit on top of the stack, with Result.
	Resume code.Offset
	// Unwind jumps to the handler at Args[0], with Result and Args[1] as what it catches and Args[2] as its frame pointer.
	Unwind code.Offset
	// Fault is where the signal handler sends a thread, as if the faulting instruction had been a call.
	Fault code.Offset
}

// NewStubs assembles the stubs.
func NewStubs(features Features) Stubs {
	a := &assembler{features: features}
	a.reset()
	var s Stubs
	begin := func(offset *code.Offset) label {
		a.align(16, 16)
		*offset = code.Offset(a.here())
		return a.labelHere()
	}
	exit := begin(&s.Named[abi.StubExit])
	a.exitStub()
	begin(&s.Enter)
	a.enterStub()
	begin(&s.Resume)
	a.resumeStub()
	begin(&s.Unwind)
	a.unwindStub()
	assist := begin(&s.Named[abi.StubAssist])
	a.assistStub(exit)
	begin(&s.Fault)
	a.movImm(rax, int64(abi.HelperFault))
	a.jump(always, exit)
	begin(&s.Named[abi.StubProbe])
	a.probeStub(assist)
	begin(&s.Named[abi.StubPoll])
	a.pollStub(assist)
	findPath := begin(new(code.Offset))
	a.findPath()
	begin(&s.Named[abi.StubTally])
	a.tallyStub(findPath, assist)
	begin(&s.Named[abi.StubLink])
	a.linkStub()
	begin(&s.Named[abi.StubMove])
	a.moveStub()
	begin(&s.Named[abi.StubFill])
	a.fillStub()
	begin(&s.Named[abi.StubMarkCards])
	a.markCardsStub()
	a.resolveLabels()
	s.Bytes = a.bytes
	return s
}

func (a *assembler) toManagedStack() {
	a.store(context(abi.ContextGoSP), rsp)
	a.store(context(abi.ContextGoFP), rbp)
	a.mov(qword, rsp, context(abi.ContextSP))
}

func (a *assembler) toGoStack() {
	a.clearUpperHalves()
	a.store(context(abi.ContextSP), rsp)
	a.mov(qword, rsp, context(abi.ContextGoSP))
	a.mov(qword, rbp, context(abi.ContextGoFP))
}

// forgetRegisters keeps Go's leftovers, which may look like references, out of the frames that callees save them in.
func (a *assembler) forgetRegisters() {
	for _, r := range calleeSaved {
		a.alu(xor, dword, r, r.operand())
	}
}

func (a *assembler) exitStub() {
	a.push(rbp)
	for _, r := range calleeSaved {
		a.push(r)
	}
	a.toGoStack()
	a.jumpAt(context(abi.ContextLanding))
}

func (a *assembler) resumeStub() {
	a.toManagedStack()
	for _, r := range slices.Backward(calleeSaved) {
		a.pop(r)
	}
	a.pop(rbp)
	a.mov(qword, rax, context(abi.ContextResult))
	a.ret()
}

// enterStub pairs each of its returns with a call, so that the processor goes on predicting them.
func (a *assembler) enterStub() {
	a.popAt(context(abi.ContextLanding))
	a.toManagedStack()
	a.forgetRegisters()
	a.mov(qword, integerArgs[0], helperArg(1))
	a.mov(qword, rbp, helperArg(2))
	a.callAt(helperArg(0))
	a.store(context(abi.ContextResult), integerArgs[0])
	a.toGoStack()
	a.pushAt(context(abi.ContextLanding))
	a.movImm(rax, int64(abi.HelperReturn))
	a.ret()
}

func (a *assembler) unwindStub() {
	a.toManagedStack()
	a.forgetRegisters()
	a.mov(qword, integerArgs[0], context(abi.ContextResult))
	a.mov(qword, integerArgs[1], helperArg(1))
	a.mov(qword, rbp, helperArg(2))
	a.jumpAt(helperArg(0))
}

// assistStub saves the other registers, and then exits with a copy of its return address as the ExitFrame's Caller.
func (a *assembler) assistStub(exit label) {
	vector := pick(a.features.Vectors, ir.V256, ir.V128)
	vectorSize := vector.Size()
	saved := append([]reg{rdx}, callerSaved...)
	size := len(vectorRegs) * vectorSize
	for _, r := range saved {
		a.push(r)
	}
	a.aluImm(sub, qword, rsp.operand(), int32(size))
	for i, r := range vectorRegs {
		a.save(vector, at(rsp, i*vectorSize), r)
	}
	a.pushAt(at(rsp, size+len(saved)*mem.WordSize))
	a.callLabel(exit)
	for i, r := range vectorRegs {
		a.load(vector, r, at(rsp, mem.WordSize+i*vectorSize))
	}
	a.aluImm(add, qword, rsp.operand(), int32(size+mem.WordSize))
	for _, r := range slices.Backward(saved) {
		a.pop(r)
	}
	a.ret()
}

func (a *assembler) probeStub(assist label) {
	a.mov(qword, rax, helperArg(0))
	a.mov(dword, rdx, at(rax, abi.CacheMask))
	a.alu(and, dword, rdx, helperArg(1))
	a.alu(add, qword, rdx, at(rax, abi.CacheTable))
	next := a.labelHere()
	a.mov(qword, rax, at(rdx, abi.CacheEntryKey))
	a.aluImm(add, qword, rdx.operand(), abi.CacheEntrySize)
	a.alu(cmp, qword, rax, helperArg(1))
	other := a.skip(notEqual)
	a.mov(qword, rax, at(rdx, abi.CacheEntryValue-abi.CacheEntrySize))
	a.ret()
	a.land(other)
	a.test(qword, rax)
	a.jump(notEqual, next)
	a.movImm(rax, int64(abi.HelperLookup))
	a.jump(always, assist)
}

// pollStub leaves the last of the credit, so that only Go ends it.
func (a *assembler) pollStub(assist label) {
	a.movImm(rax, int64(abi.HelperPoll))
	a.aluImm(cmp, dword, context(abi.ContextCredit), 1)
	a.jump(belowOrEqual, assist)
	a.aluImm(sub, dword, context(abi.ContextCredit), 1)
	a.ret()
}

// linkStub makes a frame, so that the stack can be walked from it to the caller.
func (a *assembler) linkStub() {
	a.push(rbp)
	a.mov(qword, rbp, rsp.operand())
	a.store(helperArg(0), rax)
	a.store(helperArg(1), integerArgs[0])
	a.assist(abi.HelperLink)
	a.pop(rbp)
	a.jumpAt(rax.operand())
}

// moveStub reads the ends of a block before it writes anything, so overlap matters only in the middle.
func (a *assembler) moveStub() {
	const to, from, size = rdi, rsi, rcx
	ends := func(t ir.Type, first, last reg) {
		a.load(t, first, at(from, 0))
		a.load(t, last, indexed(from, size, 0, -t.Size()))
		a.save(t, at(to, 0), first)
		a.save(t, indexed(to, size, 0, -t.Size()), last)
		a.ret()
	}
	large := a.newLabel()
	backwards := a.newLabel()
	a.aluImm(cmp, qword, size.operand(), 32)
	a.jump(above, large)
	for _, t := range []ir.Type{ir.V128, ir.I64, ir.I32, ir.U16, ir.U8} {
		a.aluImm(cmp, dword, size.operand(), int32(t.Size()))
		smaller := a.skip(below)
		ends(t, pick(t == ir.V128, xmm14, rax), pick(t == ir.V128, xmm15, rdx))
		a.land(smaller)
	}
	a.ret()

	a.bind(large)
	pair := func(access func(operand, reg), base, index reg, disp int, first reg) {
		access(indexed(base, index, 0, disp), first)
		access(indexed(base, index, 0, disp+16), first+1)
	}
	read := func(m operand, r reg) { a.load(ir.V128, r, m) }
	write := func(m operand, r reg) { a.save(ir.V128, m, r) }
	a.mov(qword, rax, to.operand())
	a.alu(sub, qword, rax, from.operand())
	a.alu(cmp, qword, rax, size.operand())
	a.movImm(rdx, 0)
	a.jump(below, backwards)
	a.repeatIfLong(func() { a.emit(0xF3, 0xA4) })
	a.aluImm(sub, qword, size.operand(), 32)
	pair(read, from, size, 0, xmm0)
	forwards := a.labelHere()
	pair(read, from, rdx, 0, xmm14)
	pair(write, to, rdx, 0, xmm14)
	a.aluImm(add, qword, rdx.operand(), 32)
	a.alu(cmp, qword, rdx, size.operand())
	a.jump(below, forwards)
	pair(write, to, size, 0, xmm0)
	a.ret()

	a.bind(backwards)
	pair(read, from, rdx, 0, xmm0)
	loop := a.labelHere()
	pair(read, from, size, -32, xmm14)
	pair(write, to, size, -32, xmm14)
	a.aluImm(sub, qword, size.operand(), 32)
	a.aluImm(cmp, qword, size.operand(), 32)
	a.jump(above, loop)
	pair(write, to, rdx, 0, xmm0)
	a.ret()
}

// repeatIfLong ends a stub with a string instruction if the block is long enough to repay its start.
func (a *assembler) repeatIfLong(emit func()) {
	const long = 2048
	a.aluImm(cmp, qword, rcx.operand(), long)
	short := a.skip(below)
	emit()
	a.ret()
	a.land(short)
}

func (a *assembler) fillStub() {
	const to, value, size = rdi, rsi, rcx
	a.load(ir.U8, rax, value.operand())
	a.repeatIfLong(func() { a.emit(0xF3, 0xAA) })
	a.movImm(rdx, 0x0101010101010101)
	a.op(opImul, qword, rax, rdx.operand())
	a.sse(opMovdTo, qword, xmm15, rax.operand())
	a.sse3(opUnpackLow64, dword, xmm15, xmm15, xmm15.operand(), 0)
	for _, t := range []ir.Type{ir.V128, ir.I64, ir.I32, ir.U16, ir.U8} {
		pattern := pick(t == ir.V128, xmm15, rax)
		a.aluImm(cmp, dword, size.operand(), int32(t.Size()))
		smaller := a.skip(below)
		loop := a.labelHere()
		a.save(t, indexed(to, size, 0, -t.Size()), pattern)
		if t == ir.V128 {
			a.aluImm(sub, dword, size.operand(), 16)
			a.aluImm(cmp, dword, size.operand(), 16)
			a.jump(above, loop)
		}
		a.save(t, at(to, 0), pattern)
		a.ret()
		a.land(smaller)
	}
	a.ret()
}

func (a *assembler) markCardsStub() {
	const to, size = rdi, rcx
	a.mov(qword, rdx, size.operand())
	loop := a.labelHere()
	a.markCard(indexed(to, rdx, 0, -1))
	a.aluImm(sub, qword, rdx.operand(), 1<<abi.CardShift)
	a.jump(greater, loop)
	a.markCard(at(to, 0))
	a.ret()
}

// TrampolineSize is the size of the code behind a function pointer.
const TrampolineSize = 24

// TrampolineLink is where in a trampoline the code starts that asks for its method to be compiled.
const TrampolineLink = 8

// Trampoline returns the code behind a function pointer, for an address that is a multiple of 8.
func Trampoline(id abi.LinkID) (bytes [TrampolineSize]byte) {
	a := assembler{bytes: bytes[:0]}
	a.emit(0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0) // one long no-op, until it is replaced by a jump
	a.withRegister(0xB8, dword, rax)
	a.emit32(int32(id))
	a.jumpAt(context(abi.StubLink.Offset()))
	copy(bytes[:], a.bytes)
	return bytes
}

// TrampolineID reads back the number that a trampoline was made with.
func TrampolineID(trampoline mem.Addr) abi.LinkID {
	return mem.Load[abi.LinkID](trampoline + TrampolineLink + 1)
}

// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
func TrampolineJump(trampoline, target mem.Addr) mem.Addr {
	word := [8]byte{0xE9}
	binary.LittleEndian.PutUint32(word[1:], uint32(target-trampoline-5))
	return mem.Addr(binary.LittleEndian.Uint64(word[:]))
}
