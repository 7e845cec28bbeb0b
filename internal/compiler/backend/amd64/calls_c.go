package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/sysv"
)

// C's registers for integer arguments and results. Those for floats are the same as ours.
var (
	cIntegerArgs    = []asm.Reg{rdi, rsi, rdx, rcx, r8, r9}
	cIntegerResults = []asm.Reg{rax, rdx}
)

// callC calls C between the steps that let the collector run meanwhile. The results are then where a method's would be.
func (e *emitter) callC(v *ir.Value) {
	a := e.a
	e.checkRoomForArguments(v)
	// The exit frame shows the collector the registers that C will keep, and a walk of the stack where to start.
	after := a.NewLabel()
	a.Lea(rax, after.Operand())
	a.Push(rax)
	a.Push(rbp)
	for _, r := range calleeSaved {
		a.Push(r)
	}
	a.Store(context(abi.ContextSP), rsp)
	a.ALUImm(asm.And, qword, rsp.Operand(), -sysv.StackAlignment)
	function := e.placeArguments(v)
	a.Mov(qword, r11, function)
	floats := e.moveToCRegisters(v.Call.Signature)
	a.MovImm(rax, int64(floats)) // A variadic function wants to know.
	a.ClearUpperHalves()
	a.StoreImm(ir.I32, context(abi.ContextIsInC), 1)
	a.CallAt(r11.Operand())
	a.Bind(after)
	a.StoreImm(ir.I32, context(abi.ContextIsInC), 0)
	isFloat := func(t ir.Type) bool { return t.IsFloat() }
	for i := range slices.DeleteFunc(slices.Clone(v.Call.Signature.Results), isFloat) {
		a.Mov(qword, integerArgs[i], cIntegerResults[i].Operand())
	}
	// The collector may be reading the exit frame until the poll is passed.
	a.Mov(qword, rsp, context(abi.ContextSP))
	e.slow.poll()
	a.Pop(r11)
	a.ALUImm(asm.Add, qword, rsp.Operand(), int32(mem.Words(len(calleeSaved)+1)))
}

// moveToCRegisters takes the integers from where a method would get them, and returns how many floats there are.
func (e *emitter) moveToCRegisters(s *ir.Signature) (floats int) {
	var places convention
	for _, param := range s.Params {
		places.next(param, rsp, 0)
	}
	for i := range places.integers {
		if cIntegerArgs[i] != integerArgs[i] {
			e.a.Mov(qword, cIntegerArgs[i], integerArgs[i].Operand())
		}
	}
	return places.vectors
}
