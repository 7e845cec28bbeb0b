package amd64

import "github.com/vitro/vitro/internal/compiler/ir"

const (
	opMovStore8 = 0x88 | byteSized
	opMovStore  = opcode(0x89)
	opMov       = opcode(0x8B)
	opLea       = opcode(0x8D)
	opMovsxd    = opcode(0x63)
	opMovzx8    = 0xB6 | map0F | byteSized
	opMovzx16   = 0xB7 | map0F
	opMovsx8    = 0xBE | map0F | byteSized
	opMovsx16   = 0xBF | map0F
	opTest      = opcode(0x85)
	opXchg      = opcode(0x87)
	opXadd      = 0xC1 | map0F
	opCmpxchg   = 0xB1 | map0F
	opImul      = 0xAF | map0F
	opCmov      = 0x40 | map0F
	opSetcc     = 0x90 | map0F | byteSized
	opPopcnt    = 0xB8 | map0F | withF3
	opBsf       = 0xBC | map0F
	opBsr       = 0xBD | map0F
	opTzcnt     = opBsf | withF3
	opLzcnt     = opBsr | withF3
	opShiftX    = 0xF7 | map0F38

	// These take the prefix of their float type; see scalar.
	opMovs      = 0x10 | map0F
	opMovsStore = 0x11 | map0F
	opIntToReal = 0x2A | map0F
	opRealToInt = 0x2C | map0F
	opSqrt      = 0x51 | map0F
	opAdds      = 0x58 | map0F
	opMuls      = 0x59 | map0F
	opResize    = 0x5A | map0F
	opSubs      = 0x5C | map0F
	opDivs      = 0x5E | map0F
	opMaxs      = 0x5F | map0F

	opMovups      = opMovs
	opMovupsStore = opMovsStore
	opMovaps      = 0x28 | map0F
	opUcomiss     = 0x2E | map0F
	opAndps       = 0x54 | map0F
	opXorps       = 0x57 | map0F
	opMovdTo      = 0x6E | map0F | with66
	opMovdFrom    = 0x7E | map0F | with66
	opUnpackLow64 = 0x6C | map0F | with66
	opRoundss     = 0x0A | map0F3A | with66

	prefixLock = 0xF0
)

func scalar(op opcode, t ir.Type) opcode {
	if t == ir.F32 {
		return op | withF3
	}
	return op | withF2
}

// The following groups are told apart by the register field of their ModRM byte.
type (
	aluOp   reg
	shiftOp reg
	unaryOp reg
)

const (
	add aluOp = 0
	or  aluOp = 1
	and aluOp = 4
	sub aluOp = 5
	xor aluOp = 6
	cmp aluOp = 7

	rol shiftOp = 0
	ror shiftOp = 1
	shl shiftOp = 4
	shr shiftOp = 5
	sar shiftOp = 7

	not  unaryOp = 2
	neg  unaryOp = 3
	mul  unaryOp = 4
	imul unaryOp = 5
	div  unaryOp = 6
	idiv unaryOp = 7
)

// A condition is a state of the flags. Its negation differs in the lowest bit.
type condition uint8

const (
	overflow condition = iota
	noOverflow
	below
	aboveOrEqual
	equal
	notEqual
	belowOrEqual
	above
	negative
	notNegative
	unordered
	ordered
	less
	greaterOrEqual
	lessOrEqual
	greater
	always
)

func (a *assembler) mov(w width, to reg, from operand) {
	if !from.is(to) {
		a.op(opMov, w, to, from)
	}
}

func (a *assembler) store(to operand, from reg)                   { a.op(opMovStore, qword, from, to) }
func (a *assembler) lea(to reg, address operand)                  { a.op(opLea, qword, to, address) }
func (a *assembler) alu(op aluOp, w width, r reg, rm operand)     { a.op(opcode(op)<<3|3, w, r, rm) }
func (a *assembler) unary(op unaryOp, w width, rm operand)        { a.op(0xF7, w, reg(op), rm) }
func (a *assembler) test(w width, r reg)                          { a.op(opTest, w, r, r.operand()) }
func (a *assembler) cmov(c condition, w width, r reg, rm operand) { a.op(opCmov|opcode(c), w, r, rm) }
func (a *assembler) callAt(target operand)                        { a.op(0xFF, dword, 2, target) }
func (a *assembler) jumpAt(target operand)                        { a.op(0xFF, dword, 4, target) }
func (a *assembler) pushAt(from operand)                          { a.op(0xFF, dword, 6, from) }
func (a *assembler) popAt(to operand)                             { a.op(0x8F, dword, 0, to) }
func (a *assembler) push(r reg)                                   { a.withRegister(0x50, dword, r) }
func (a *assembler) pop(r reg)                                    { a.withRegister(0x58, dword, r) }
func (a *assembler) ret()                                         { a.emit(0xC3) }
func (a *assembler) leave()                                       { a.emit(0xC9) }
func (a *assembler) trap()                                        { a.emit(0xCC) }

// withRegister emits an opcode whose low bits name a register.
func (a *assembler) withRegister(op byte, w width, r reg) {
	if rex := w.bit()<<3 | r.high(); rex != 0 {
		a.emit(0x40 | rex)
	}
	a.emit(op | r.low())
}

func (a *assembler) bswap(w width, r reg) { a.emit(0x40|w.bit()<<3|r.high(), 0x0F, 0xC8|r.low()) }

// movImm leaves the flags alone.
func (a *assembler) movImm(to reg, value int64) {
	switch {
	case value == int64(uint32(value)):
		a.withRegister(0xB8, dword, to)
		a.emit32(int32(value))
	case fitsDword(value):
		a.storeImm(ir.I64, to.operand(), int32(value))
	default:
		a.withRegister(0xB8, qword, to)
		a.emit64(value)
	}
}

func (a *assembler) storeImm(t ir.Type, to operand, value int32) {
	switch t.Size() {
	case 1:
		a.instruction(0xC6, dword, 0, to, 1)
		a.emit(byte(value))
	case 2:
		a.instruction(0xC7|with66, dword, 0, to, 2)
		a.emit(byte(value), byte(value>>8))
	default:
		a.instruction(0xC7, widthOf(t), 0, to, 4)
		a.emit32(value)
	}
}

func (a *assembler) aluImm(op aluOp, w width, rm operand, value int32) {
	if fitsByte(int64(value)) {
		a.instruction(0x83, w, reg(op), rm, 1)
		a.emit(byte(value))
		return
	}
	a.instruction(0x81, w, reg(op), rm, 4)
	a.emit32(value)
}

func (a *assembler) testImm(w width, rm operand, value int32) {
	a.instruction(0xF7, w, 0, rm, 4)
	a.emit32(value)
}

func (a *assembler) cmpByte(m operand, value byte) {
	a.instruction(0x80, dword, reg(cmp), m, 1)
	a.emit(value)
}

func (a *assembler) shiftImm(op shiftOp, w width, r reg, count int64) {
	a.instruction(0xC1, w, reg(op), r.operand(), 1)
	a.emit(byte(count))
}

func (a *assembler) jump(c condition, target label) {
	if distance := int64(a.labels[target] - a.here() - 2); a.labels[target] != unbound && fitsByte(distance) {
		a.emit(shortJump(c), byte(distance))
		return
	}
	if c == always {
		a.emit(0xE9)
	} else {
		a.emit(0x0F, 0x80|byte(c))
	}
	a.fixups = append(a.fixups, fixup{a.here(), a.here() + 4, target})
	a.emit32(0)
}

func shortJump(c condition) byte {
	if c == always {
		return 0xEB
	}
	return 0x70 | byte(c)
}

// A skip is a short jump over the next few instructions.
type skip int32

func (a *assembler) skip(c condition) skip {
	a.emit(shortJump(c), 0)
	return skip(a.here())
}

func (a *assembler) land(s skip) { a.bytes[s-1] = byte(a.here() - int32(s)) }

// sse emits an instruction of two operands in the encoding that the machine prefers.
func (a *assembler) sse(op opcode, w width, r reg, rm operand) {
	if a.features.AVX {
		a.vex(op, w, r, xmm0, rm, 0)
	} else {
		a.op(op, w, r, rm)
	}
}

// sse3 emits to = left op right. The right operand may be in the result's register only if the left one is too.
func (a *assembler) sse3(op opcode, w width, to, left reg, right operand, immediateSize int32) {
	if a.features.AVX {
		a.vex(op, w, to, left, right, immediateSize)
		return
	}
	a.load(ir.F64, to, left.operand())
	a.instruction(op, w, to, right, immediateSize)
}

func (a *assembler) zeroVector(r reg) { a.sse3(opXorps, dword, r, r, r.operand(), 0) }

// load reads a location of any type into a register of the right class.
func (a *assembler) load(t ir.Type, to reg, from operand) {
	switch {
	case t == ir.I8:
		a.op(opMovsx8, dword, to, from)
	case t == ir.U8:
		a.op(opMovzx8, dword, to, from)
	case t == ir.I16:
		a.op(opMovsx16, dword, to, from)
	case t == ir.U16:
		a.op(opMovzx16, dword, to, from)
	case from.is(to):
	case !to.isVector():
		a.op(opMov, widthOf(t), to, from)
	case from.kind == inRegister:
		a.sse(atLength(opMovaps, t), dword, to, from)
	case t.IsVector():
		a.sse(atLength(opMovups, t), dword, to, from)
	case t == ir.V96:
		a.load(ir.V64, to, from)
		a.insert(ir.F32, to, to, from.plus(8), 8)
	default:
		a.sse(scalar(opMovs, t), dword, to, from)
	}
}

// save writes a register to memory of any type.
func (a *assembler) save(t ir.Type, to operand, from reg) {
	switch {
	case t.IsVector():
		a.sse(atLength(opMovupsStore, t), dword, from, to)
	case t == ir.V96:
		a.save(ir.V64, to, from)
		a.vexWith(2, opExtractDword, dword, from, rax, to.plus(8))
	case from.isVector():
		a.sse(scalar(opMovsStore, t), dword, from, to)
	default:
		a.op(sized(opMovStore, t), widthOf(t), from, to)
	}
}

// sized picks an instruction's form for 8 or 16 bits.
func sized(op opcode, t ir.Type) opcode {
	switch t.Size() {
	case 1:
		return op - 1 | byteSized
	case 2:
		return op | with66
	}
	return op
}

// align pads with long no-ops, unless that takes more than most bytes.
func (a *assembler) align(boundary, most int) {
	nops := [...]string{"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00",
		"\x66\x0F\x1F\x44\x00\x00", "\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00"}
	for left := -len(a.bytes) & (boundary - 1); left > 0 && left <= most; left -= min(left, len(nops)-1) {
		a.bytes = append(a.bytes, nops[min(left, len(nops)-1)]...)
	}
}
