package asm

import "github.com/vitro/vitro/internal/compiler/ir"

// Mov copies a register or memory to a general register, unless it is there.
func (a *Assembler) Mov(w Width, to Reg, from Operand) {
	if !from.Is(to) {
		a.Op(OpMov, w, to, from)
	}
}

// Lea puts an address in a register.
func (a *Assembler) Lea(to Reg, address Operand) {
	if a.isInTable(address) {
		address = a.throughTable(address, to)
		if address.Disp == 0 {
			return
		}
	}
	a.Op(OpLea, Qword, to, address)
}

// These are one instruction each. Store works on 64 bits, and those that end in At take a register or memory.

func (a *Assembler) Store(to Operand, from Reg)                   { a.Op(OpMovStore, Qword, from, to) }
func (a *Assembler) ALU(op ALUOp, w Width, r Reg, rm Operand)     { a.Op(Opcode(op)<<3|3, w, r, rm) }
func (a *Assembler) Unary(op UnaryOp, w Width, rm Operand)        { a.Op(0xF7, w, Reg(op), rm) }
func (a *Assembler) Test(w Width, r Reg)                          { a.Op(OpTest, w, r, r.Operand()) }
func (a *Assembler) Cmov(c Condition, w Width, r Reg, rm Operand) { a.Op(OpCmov|Opcode(c), w, r, rm) }
func (a *Assembler) CallAt(target Operand)                        { a.Op(0xFF, Dword, 2, target) }
func (a *Assembler) JumpAt(target Operand)                        { a.Op(0xFF, Dword, 4, target) }
func (a *Assembler) PushAt(from Operand)                          { a.Op(0xFF, Dword, 6, from) }
func (a *Assembler) PopAt(to Operand)                             { a.Op(0x8F, Dword, 0, to) }
func (a *Assembler) Push(r Reg)                                   { a.WithRegister(0x50, Dword, r) }
func (a *Assembler) Pop(r Reg)                                    { a.WithRegister(0x58, Dword, r) }
func (a *Assembler) Ret()                                         { a.Emit(0xC3) }
func (a *Assembler) Leave()                                       { a.Emit(0xC9) }
func (a *Assembler) Trap()                                        { a.Emit(0xCC) }

// CompareByte compares a byte in memory with a constant.
func (a *Assembler) CompareByte(m Operand, value byte) {
	a.Instruction(0x80, Dword, Reg(Cmp), m, 1)
	a.Emit(value)
}

// WithRegister emits an opcode whose low bits name a register.
func (a *Assembler) WithRegister(op byte, w Width, r Reg) {
	if rex := w.bit()<<3 | r.high(); rex != 0 {
		a.Emit(0x40 | rex)
	}
	a.Emit(op | r.low())
}

// Bswap reverses the bytes of a register.
func (a *Assembler) Bswap(w Width, r Reg) { a.Emit(0x40|w.bit()<<3|r.high(), 0x0F, 0xC8|r.low()) }

// MovImm puts a constant in a register, in the shortest form that leaves the flags alone.
func (a *Assembler) MovImm(to Reg, value int64) {
	switch {
	case value == int64(uint32(value)):
		a.WithRegister(0xB8, Dword, to)
		a.Emit32(int32(value))
	case FitsDword(value):
		a.StoreImm(ir.I64, to.Operand(), int32(value))
	default:
		a.WithRegister(0xB8, Qword, to)
		a.emit64(value)
	}
}

// StoreImm writes a constant to a location of any integer type.
func (a *Assembler) StoreImm(t ir.Type, to Operand, value int32) {
	switch t.Size() {
	case 1:
		a.Instruction(0xC6, Dword, 0, to, 1)
		a.Emit(byte(value))
	case 2:
		a.Instruction(0xC7|With66, Dword, 0, to, 2)
		a.Emit(byte(value), byte(value>>8))
	default:
		a.Instruction(0xC7, WidthOf(t), 0, to, 4)
		a.Emit32(value)
	}
}

// ALUImm is ALU with a constant as its second operand.
func (a *Assembler) ALUImm(op ALUOp, w Width, rm Operand, value int32) {
	if fitsByte(int64(value)) {
		a.Instruction(0x83, w, Reg(op), rm, 1)
		a.Emit(byte(value))
		return
	}
	a.Instruction(0x81, w, Reg(op), rm, 4)
	a.Emit32(value)
}

// TestImm sets the flags by an operand and a mask.
func (a *Assembler) TestImm(w Width, rm Operand, value int32) {
	a.Instruction(0xF7, w, 0, rm, 4)
	a.Emit32(value)
}

// ShiftImm shifts or rotates a register by a constant.
func (a *Assembler) ShiftImm(op ShiftOp, w Width, r Reg, count int64) {
	a.Instruction(0xC1, w, Reg(op), r.Operand(), 1)
	a.Emit(byte(count))
}

// Update changes memory of any integer type by a register.
func (a *Assembler) Update(op ALUOp, t ir.Type, m Operand, r Reg) {
	a.Op(ForSize(Opcode(op)<<3|1, t), WidthOf(t), r, m)
}

// UpdateImm is ALUImm for memory of any integer type.
func (a *Assembler) UpdateImm(op ALUOp, t ir.Type, rm Operand, value int32) {
	switch {
	case t.Size() == 1:
		a.Instruction(0x80, Dword, Reg(op), rm, 1)
		a.Emit(byte(value))
	case t.Size() > 2:
		a.ALUImm(op, WidthOf(t), rm, value)
	case fitsByte(int64(value)):
		a.Instruction(0x83|With66, Dword, Reg(op), rm, 1)
		a.Emit(byte(value))
	default:
		a.Instruction(0x81|With66, Dword, Reg(op), rm, 2)
		a.Emit(byte(value), byte(value>>8))
	}
}

// ImulImm multiplies an operand by a constant.
func (a *Assembler) ImulImm(w Width, to Reg, from Operand, value int32) {
	if fitsByte(int64(value)) {
		a.Instruction(0x6B, w, to, from, 1)
		a.Emit(byte(value))
		return
	}
	a.Instruction(0x69, w, to, from, 4)
	a.Emit32(value)
}

// ShiftByCL shifts or rotates a register by the low byte of RCX.
func (a *Assembler) ShiftByCL(op ShiftOp, w Width, r Reg) { a.Op(0xD3, w, Reg(op), r.Operand()) }
