package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
)

// These stubs count allocations by the path of calls that leads to them, for profile --alloc.

// findTally takes a path in EAX and a return address in ECX. It leaves the entry in RAX, or zero, and sets the flags by it.
func findTally(a *asm.Assembler) {
	a.ShiftImm(asm.Shl, qword, rax, 32)
	a.ALU(asm.Or, qword, rcx, rax.Operand())
	a.MovImm(rdx, abi.TallySpread)
	a.Op(asm.OpImul, qword, rdx, rcx.Operand())
	a.ShiftImm(asm.Shr, qword, rdx, abi.TallyShift)
	next := a.LabelHere()
	a.ALU(asm.And, qword, rdx, context(abi.ContextTallyMask))
	a.Mov(qword, rax, context(abi.ContextTallies))
	a.ALU(asm.Add, qword, rax, rdx.Operand())
	a.ALUImm(asm.Add, qword, rdx.Operand(), abi.TallySize)
	a.ALU(asm.Cmp, qword, rcx, asm.At(rax, 0))
	found := a.Skip(asm.Equal)
	a.Mov(qword, rax, asm.At(rax, 0))
	a.Test(qword, rax)
	a.Jump(asm.NotEqual, next)
	a.Land(found)
	a.Test(qword, rax)
}

// findPathRoutine is a routine that takes a frame pointer in RSI, and how many more frames it may visit in EDI. It leaves the
// frame's path in EAX, or zero, and sets the flags by it.
func findPathRoutine(a *asm.Assembler) {
	self := a.LabelHere()
	fail := a.NewLabel()
	done := a.NewLabel()
	a.Mov(dword, rax, asm.At(rsi, abi.PathSlot))
	a.Test(dword, rax)
	a.Jump(asm.NotEqual, done)
	a.ALUImm(asm.Sub, dword, rdi.Operand(), 1)
	a.Jump(asm.Equal, fail)
	a.ALUImm(asm.Cmp, qword, asm.At(rsi, 0), 0)
	a.Jump(asm.Equal, fail)
	a.Push(rsi)
	a.Mov(qword, rsi, asm.At(rsi, 0))
	a.CallLabel(self)
	a.Pop(rsi)
	a.Jump(asm.Equal, done)
	a.Mov(dword, rcx, asm.At(rsi, mem.WordSize))
	findTally(a)
	a.Jump(asm.Equal, done)
	a.Mov(dword, rax, asm.At(rax, abi.TallyPath))
	a.Store(asm.At(rsi, abi.PathSlot), rax)
	a.Ret()
	a.Bind(fail)
	a.ALU(asm.Xor, dword, rax, rax.Operand())
	a.Bind(done)
	a.Ret()
}

func tallyStub(a *asm.Assembler, findPath, assist asm.Label) {
	// Each frame that is visited takes stack that no poll has checked.
	const mostFrames = 256
	saved := []asm.Reg{rcx, rdx, rsi, rdi}
	restore := func() {
		for i := range saved {
			a.Pop(saved[len(saved)-1-i])
		}
	}
	miss := a.NewLabel()
	a.Store(helperArg(0), rax)
	for _, r := range saved {
		a.Push(r)
	}
	a.Mov(dword, rax, asm.At(rbp, abi.PathSlot))
	a.Test(dword, rax)
	known := a.Skip(asm.NotEqual)
	a.Mov(qword, rsi, rbp.Operand())
	a.MovImm(rdi, mostFrames)
	a.CallLabel(findPath)
	a.Jump(asm.Equal, miss)
	a.Land(known)
	a.Mov(dword, rcx, asm.At(rsp, mem.Offset(len(saved)*mem.WordSize)))
	findTally(a)
	a.Jump(asm.Equal, miss)
	a.Mov(qword, rcx, context(abi.ContextAllocNext))
	a.ALU(asm.Sub, qword, rcx, helperArg(0))
	a.ALU(asm.Add, qword, rcx, asm.At(rax, abi.TallyBytes))
	a.Store(asm.At(rax, abi.TallyBytes), rcx)
	a.ALUImm(asm.Add, qword, asm.At(rax, abi.TallyObjects), 1)
	restore()
	a.Ret()
	a.Bind(miss)
	restore()
	a.MovImm(rax, int64(abi.HelperTally))
	a.Jump(asm.Always, assist)
}
