package asm

import "github.com/vitro/vitro/internal/compiler/code"

// An Opcode packs an instruction's mandatory prefix, its opcode map and its last byte.
type Opcode uint32

const (
	Map0F   Opcode = 1 << 8
	Map0F38 Opcode = 2 << 8
	Map0F3A Opcode = 3 << 8
	With66  Opcode = 1 << 10
	WithF3  Opcode = 2 << 10
	WithF2  Opcode = 3 << 10
	// ByteSized instructions need a REX prefix to name the low bytes of RSI and RDI.
	ByteSized Opcode = 1 << 12
	// Length256 instructions work on 256 bits.
	Length256 Opcode = 1 << 13
)

func fitsByte(v int64) bool { return v == int64(int8(v)) }

// FitsDword reports whether a number can be an immediate or a displacement.
func FitsDword(v int64) bool { return v == int64(int32(v)) }

// extensions returns the X and B bits of a REX or VEX prefix.
func (o Operand) extensions() byte {
	switch {
	case o.kind > inMemory:
		return 0
	case o.kind == inMemory && o.Index != NoReg:
		return o.Index.high()<<1 | o.Base.high()
	}
	return o.Base.high()
}

// Instruction emits an opcode with a ModRM byte. The caller follows it with an immediate of the given size.
func (a *Assembler) Instruction(op Opcode, w Width, r Reg, rm Operand, immediateSize int32) {
	rm = a.Reachable(rm)
	if prefix := op >> 10 & 3; prefix != 0 {
		a.bytes = append(a.bytes, [...]byte{0, 0x66, 0xF3, 0xF2}[prefix])
	}
	rex := w.bit()<<3 | r.high()<<2 | rm.extensions()
	if rex != 0 || op&ByteSized != 0 && (r >= RSP || rm.IsRegister() && rm.Base >= RSP) {
		a.bytes = append(a.bytes, 0x40|rex)
	}
	switch op & Map0F3A {
	case Map0F:
		a.bytes = append(a.bytes, 0x0F)
	case Map0F38:
		a.bytes = append(a.bytes, 0x0F, 0x38)
	case Map0F3A:
		a.bytes = append(a.bytes, 0x0F, 0x3A)
	}
	a.bytes = append(a.bytes, byte(op))
	a.modRM(r, rm, immediateSize)
}

// Op is Instruction with no immediate.
func (a *Assembler) Op(Op Opcode, w Width, r Reg, rm Operand) { a.Instruction(Op, w, r, rm, 0) }

// VEX emits the three-operand form of an instruction. Pass RAX or XMM0 as the second operand if it has none.
func (a *Assembler) VEX(op Opcode, w Width, r, second Reg, rm Operand, immediateSize int32) {
	rm = a.Reachable(rm)
	tail := ^byte(second)&15<<3 | byte(op>>13&1)<<2 | byte(op>>10&3)
	if ext := rm.extensions(); ext == 0 && !w && op&Map0F3A == Map0F {
		a.Emit(0xC5, (r.high()^1)<<7|tail, byte(op))
	} else {
		a.Emit(0xC4, ^(r.high()<<2|ext)<<5|byte(op>>8&3), w.bit()<<7|tail, byte(op))
	}
	a.modRM(r, rm, immediateSize)
}

func (a *Assembler) modRM(r Reg, rm Operand, immediateSize int32) {
	field := r.low() << 3
	switch rm.kind {
	case inRegister:
		a.bytes = append(a.bytes, 0xC0|field|rm.Base.low())
	case inMemory:
		a.memory(field, rm)
	case atSymbol:
		a.bytes = append(a.bytes, field|5)
		a.relocs = append(a.relocs, code.Reloc{At: code.Offset(a.Here()), Addend: rm.Disp - 4 - immediateSize, Symbol: a.symbols[rm.ref]})
		a.Emit32(0)
	case atLabel:
		a.bytes = append(a.bytes, field|5)
		a.emitFixup(fixup{target: Label(rm.ref), addend: rm.Disp - 4 - immediateSize})
	default:
		panic("asm: an operand has no place")
	}
}

func (a *Assembler) memory(field byte, m Operand) {
	const shortDisp, longDisp, hasSIB = 0x40, 0x80, 4
	mode := byte(longDisp)
	if m.Disp == 0 && m.Base.low() != RBP.low() {
		mode = 0
	} else if fitsByte(int64(m.Disp)) {
		mode = shortDisp
	}
	switch {
	case m.Index != NoReg:
		a.bytes = append(a.bytes, mode|field|hasSIB, m.Shift<<6|m.Index.low()<<3|m.Base.low())
	case m.Base.low() == RSP.low():
		a.bytes = append(a.bytes, mode|field|hasSIB, 0x24)
	default:
		a.bytes = append(a.bytes, mode|field|m.Base.low())
	}
	switch mode {
	case shortDisp:
		a.bytes = append(a.bytes, byte(m.Disp))
	case longDisp:
		a.Emit32(m.Disp)
	}
}

// VEXImm is VEX with a byte of immediate.
func (a *Assembler) VEXImm(immediate byte, op Opcode, w Width, r, second Reg, rm Operand) {
	a.VEX(op, w, r, second, rm, 1)
	a.Emit(immediate)
}
