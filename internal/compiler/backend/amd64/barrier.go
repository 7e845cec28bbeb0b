package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// These are the stubs of the write barrier that package abi describes. Except where they say so, they use only RAX and RDX.

// testCard compares an address's card with a clean one. It leaves the card's address in a register.
func testCard(a *asm.Assembler, at asm.Operand, card asm.Reg) {
	a.Lea(card, at)
	a.ShiftImm(asm.Shr, qword, card, abi.CardShift)
	a.ALU(asm.And, qword, card, context(abi.ContextCardMask))
	a.ALU(asm.Add, qword, card, context(abi.ContextCardTable))
	a.CompareByte(asm.At(card, 0), byte(abi.CleanCard))
}

func barrierStub(a *asm.Assembler) {
	const slot = rdx
	dirty := a.NewLabel()
	testCard(a, asm.At(slot, 0), rax)
	isClean := a.Skip(asm.Equal)
	a.Ret()
	a.Land(isClean)
	jumpIfUnfiltered(a, slot, dirty)
	jumpIfWatched(a, asm.At(slot, 0), dirty)
	a.Ret()
	a.Bind(dirty)
	dirtyCard(a, slot)
	a.Ret()
}

// rangeBarrierStub goes through its range card by card, and reads the words on a clean card until one is watched.
func rangeBarrierStub(a *asm.Assembler) {
	const (
		at, end  = rdx, rcx
		cardSize = 1 << abi.CardShift
	)
	nextCard := a.NewLabel()
	dirty := a.NewLabel()
	done := a.NewLabel()
	a.Push(end)
	a.Lea(end, asm.Indexed(at, rax, 0, 0))
	a.ALUImm(asm.And, qword, at.Operand(), -mem.WordSize)

	card := a.LabelHere()
	a.ALU(asm.Cmp, qword, at, end.Operand())
	a.Jump(asm.AboveOrEqual, done)
	testCard(a, asm.At(at, 0), rax)
	a.Jump(asm.NotEqual, nextCard)
	jumpIfUnfiltered(a, at, dirty)

	word := a.LabelHere()
	jumpIfWatched(a, asm.At(at, 0), dirty)
	a.ALUImm(asm.Add, qword, at.Operand(), mem.WordSize)
	a.ALU(asm.Cmp, qword, at, end.Operand())
	a.Jump(asm.AboveOrEqual, done)
	a.Mov(dword, rax, at.Operand())
	a.ALUImm(asm.And, dword, rax.Operand(), cardSize-1)
	a.Jump(asm.NotEqual, word)
	a.Jump(asm.Always, card)

	a.Bind(dirty)
	dirtyCard(a, at)
	a.Bind(nextCard)
	a.ALUImm(asm.Add, qword, at.Operand(), cardSize)
	a.ALUImm(asm.And, qword, at.Operand(), -cardSize)
	a.Jump(asm.Always, card)

	a.Bind(done)
	a.Pop(end)
	a.Ret()
}

// jumpIfUnfiltered jumps if a slot's card is to be dirtied whatever its value. For a slot outside the heap that is only so that
// the next store takes the fast path. It uses RAX.
func jumpIfUnfiltered(a *asm.Assembler, slot asm.Reg, target asm.Label) {
	a.ALUImm(asm.Cmp, dword, context(abi.ContextDirtiedCards), abi.UnfilteredCards)
	a.Jump(asm.Below, target)
	a.Mov(qword, rax, context(abi.ContextIsMarking))
	a.CompareByte(asm.At(rax, 0), 0)
	a.Jump(asm.NotEqual, target)
	compareWithHeap(a, slot.Operand())
	a.Jump(asm.AboveOrEqual, target)
}

// jumpIfWatched jumps if a word points into a watched block. It uses RAX.
func jumpIfWatched(a *asm.Assembler, value asm.Operand, target asm.Label) {
	compareWithHeap(a, value)
	isOutside := a.Skip(asm.AboveOrEqual)
	a.ShiftImm(asm.Shr, qword, rax, abi.BlockShift)
	a.ALU(asm.Add, qword, rax, context(abi.ContextBlockStates))
	a.CompareByte(asm.At(rax, 0), abi.WatchedState)
	a.Jump(asm.AboveOrEqual, target)
	a.Land(isOutside)
}

// compareWithHeap leaves an address's offset in the heap in RAX, and compares it with the heap's size.
func compareWithHeap(a *asm.Assembler, address asm.Operand) {
	a.Mov(qword, rax, address)
	a.ALU(asm.Sub, qword, rax, context(abi.ContextHeapBase))
	a.ALU(asm.Cmp, qword, rax, context(abi.ContextHeapSize))
}

// dirtyCard dirties a slot's card and its block's summary, and counts that. It uses RAX.
func dirtyCard(a *asm.Assembler, slot asm.Reg) {
	testCard(a, asm.At(slot, 0), rax)
	a.StoreImm(ir.U8, asm.At(rax, 0), int32(abi.DirtyCard))
	a.ALU(asm.Sub, qword, rax, context(abi.ContextCardTable))
	a.ShiftImm(asm.Shr, qword, rax, abi.BlockShift-abi.CardShift)
	a.ALU(asm.Add, qword, rax, context(abi.ContextCardTable))
	a.ALU(asm.Add, qword, rax, context(abi.ContextCardMask))
	a.StoreImm(ir.U8, asm.At(rax, 1), 1)

	a.ALUImm(asm.Add, dword, context(abi.ContextDirtiedCards), 1)
	a.ALUImm(asm.Cmp, dword, context(abi.ContextDirtiedCards), abi.MaxDirtiedCards)
	isWithinBudget := a.Skip(asm.Below)
	a.StoreImm(ir.I64, context(abi.ContextStackLimit), -1)
	a.Land(isWithinBudget)
}
