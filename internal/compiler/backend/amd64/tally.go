package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// tally counts an object that was just made inline. The runtime counts those that it makes.
func (c *Compiler) tally(object reg) {
	if c.CountsAllocations {
		c.mov(qword, rax, object.operand())
		c.callStub(abi.StubTally)
	}
}

func (a *assembler) callLabel(target label) {
	a.emit(0xE8)
	a.emit32(a.labels[target] - a.here() - 4)
}

// findTally takes a path in EAX and a return address in ECX. It leaves the entry in RAX, or zero, and sets the flags by it.
func (a *assembler) findTally() {
	a.shiftImm(shl, qword, rax, 32)
	a.alu(or, qword, rcx, rax.operand())
	a.movImm(rdx, abi.TallySpread)
	a.op(opImul, qword, rdx, rcx.operand())
	a.shiftImm(shr, qword, rdx, abi.TallyShift)
	next := a.labelHere()
	a.alu(and, qword, rdx, context(abi.ContextTallyMask))
	a.mov(qword, rax, context(abi.ContextTallies))
	a.alu(add, qword, rax, rdx.operand())
	a.aluImm(add, qword, rdx.operand(), abi.TallySize)
	a.alu(cmp, qword, rcx, at(rax, 0))
	found := a.skip(equal)
	a.mov(qword, rax, at(rax, 0))
	a.test(qword, rax)
	a.jump(notEqual, next)
	a.land(found)
	a.test(qword, rax)
}

// findPath is a routine that takes a frame pointer in RSI, and how many more frames it may visit in EDI. It leaves the
// frame's path in EAX, or zero, and sets the flags by it.
func (a *assembler) findPath() {
	self := a.labelHere()
	fail := a.newLabel()
	done := a.newLabel()
	a.mov(dword, rax, at(rsi, abi.PathSlot))
	a.test(dword, rax)
	a.jump(notEqual, done)
	a.aluImm(sub, dword, rdi.operand(), 1)
	a.jump(equal, fail)
	a.aluImm(cmp, qword, at(rsi, 0), 0)
	a.jump(equal, fail)
	a.push(rsi)
	a.mov(qword, rsi, at(rsi, 0))
	a.callLabel(self)
	a.pop(rsi)
	a.jump(equal, done)
	a.mov(dword, rcx, at(rsi, mem.WordSize))
	a.findTally()
	a.jump(equal, done)
	a.mov(dword, rax, at(rax, abi.TallyPath))
	a.store(at(rsi, abi.PathSlot), rax)
	a.ret()
	a.bind(fail)
	a.alu(xor, dword, rax, rax.operand())
	a.bind(done)
	a.ret()
}

func (a *assembler) tallyStub(findPath, assist label) {
	// Each frame that is visited takes stack that no poll has checked.
	const mostFrames = 256
	saved := []reg{rcx, rdx, rsi, rdi}
	restore := func() {
		for i := range saved {
			a.pop(saved[len(saved)-1-i])
		}
	}
	miss := a.newLabel()
	a.store(helperArg(0), rax)
	for _, r := range saved {
		a.push(r)
	}
	a.mov(dword, rax, at(rbp, abi.PathSlot))
	a.test(dword, rax)
	known := a.skip(notEqual)
	a.mov(qword, rsi, rbp.operand())
	a.movImm(rdi, mostFrames)
	a.callLabel(findPath)
	a.jump(equal, miss)
	a.land(known)
	a.mov(dword, rcx, at(rsp, len(saved)*mem.WordSize))
	a.findTally()
	a.jump(equal, miss)
	a.mov(qword, rcx, context(abi.ContextAllocNext))
	a.alu(sub, qword, rcx, helperArg(0))
	a.alu(add, qword, rcx, at(rax, abi.TallyBytes))
	a.store(at(rax, abi.TallyBytes), rcx)
	a.aluImm(add, qword, at(rax, abi.TallyObjects), 1)
	restore()
	a.ret()
	a.bind(miss)
	restore()
	a.movImm(rax, int64(abi.HelperTally))
	a.jump(always, assist)
}
