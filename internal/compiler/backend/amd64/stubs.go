package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/code"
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
	a := &asm.Assembler{Features: features}
	a.Reset()
	var s Stubs
	starts := map[*code.Offset]asm.Label{}
	begin := func(offset *code.Offset) asm.Label {
		a.Align(16)
		starts[offset] = a.LabelHere()
		return starts[offset]
	}
	exit := begin(&s.Named[abi.StubExit])
	exitStub(a)
	begin(&s.Enter)
	enterStub(a)
	begin(&s.Resume)
	resumeStub(a)
	begin(&s.Unwind)
	unwindStub(a)
	assist := begin(&s.Named[abi.StubAssist])
	assistStub(a, exit)
	begin(&s.Fault)
	a.MovImm(rax, int64(abi.HelperFault))
	a.Jump(asm.Always, exit)
	begin(&s.Named[abi.StubProbe])
	probeStub(a, assist)
	begin(&s.Named[abi.StubPoll])
	pollStub(a, assist)
	findPath := begin(new(code.Offset))
	findPathRoutine(a)
	begin(&s.Named[abi.StubTally])
	tallyStub(a, findPath, assist)
	begin(&s.Named[abi.StubLink])
	linkStub(a)
	begin(&s.Named[abi.StubMove])
	moveStub(a)
	begin(&s.Named[abi.StubFill])
	fillStub(a)
	begin(&s.Named[abi.StubBarrier])
	barrierStub(a)
	begin(&s.Named[abi.StubRangeBarrier])
	rangeBarrierStub(a)
	s.Bytes = a.Finish()
	for offset, label := range starts {
		*offset = a.OffsetOf(label)
	}
	return s
}

func probeStub(a *asm.Assembler, assist asm.Label) {
	a.Mov(qword, rax, helperArg(0))
	a.Mov(dword, rdx, asm.At(rax, abi.CacheMask))
	a.ALU(asm.And, dword, rdx, helperArg(1))
	a.ALU(asm.Add, qword, rdx, asm.At(rax, abi.CacheTable))
	next := a.LabelHere()
	a.Mov(qword, rax, asm.At(rdx, abi.CacheEntryKey))
	a.ALUImm(asm.Add, qword, rdx.Operand(), abi.CacheEntrySize)
	a.ALU(asm.Cmp, qword, rax, helperArg(1))
	other := a.Skip(asm.NotEqual)
	a.Mov(qword, rax, asm.At(rdx, abi.CacheEntryValue-abi.CacheEntrySize))
	a.Ret()
	a.Land(other)
	a.Test(qword, rax)
	a.Jump(asm.NotEqual, next)
	a.MovImm(rax, int64(abi.HelperLookup))
	a.Jump(asm.Always, assist)
}

// pollStub counts down the polls that a call from Go may pass without asking. It asks at the last, so that only Go ends that period.
func pollStub(a *asm.Assembler, assist asm.Label) {
	a.MovImm(rax, int64(abi.HelperPoll))
	a.ALUImm(asm.Cmp, dword, context(abi.ContextPollsLeft), 1)
	a.Jump(asm.BelowOrEqual, assist)
	a.ALUImm(asm.Sub, dword, context(abi.ContextPollsLeft), 1)
	a.Ret()
}

// linkStub makes a frame, so that the stack can be walked from it to the caller.
func linkStub(a *asm.Assembler) {
	a.Push(rbp)
	a.Mov(qword, rbp, rsp.Operand())
	a.Store(helperArg(0), rax)
	a.Store(helperArg(1), integerArgs[0])
	assist(a, abi.HelperLink)
	a.Pop(rbp)
	a.JumpAt(rax.Operand())
}

func callStub(a *asm.Assembler, stub abi.Stub) { a.CallAt(context(stub.Offset())) }

// assist runs a helper and keeps every register but RAX, which gets the result.
func assist(a *asm.Assembler, helper abi.Helper) {
	a.MovImm(rax, int64(helper))
	callStub(a, abi.StubAssist)
}
