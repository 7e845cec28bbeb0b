package amd64

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Features says which instructions beyond x86-64-v2 the code may use.
type Features struct {
	AVX bool
	BMI bool // BMI1, BMI2 and LZCNT
	// Vectors says that it has all that vector operations need: the above, AVX2, FMA, AES and PCLMULQDQ.
	Vectors bool
}

// HostFeatures returns those of this machine.
func HostFeatures() Features {
	f := Features{AVX: cpu.X86.HasAVX, BMI: cpu.X86.HasBMI1 && cpu.X86.HasBMI2}
	f.Vectors = f.AVX && f.BMI && cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasAES && cpu.X86.HasPCLMULQDQ
	return f
}

// A reg is a general register or, from xmm0 on, a vector register.
type reg uint8

const (
	rax reg = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0

	xmm14    = xmm0 + 14
	xmm15    = xmm0 + 15
	regCount = xmm0 + 16
	noReg    = regCount
)

func (r reg) isVector() bool { return r >= xmm0 }
func (r reg) low() byte      { return byte(r & 7) }
func (r reg) high() byte     { return byte(r >> 3 & 1) }

type operandKind uint8

const (
	nowhere operandKind = iota
	inRegister
	inMemory
	atSymbol
	atLabel
)

// An operand is a register or a place in memory.
type operand struct {
	kind        operandKind
	base, index reg
	shift       uint8
	disp        int32
	ref         int32 // a label, or an index in assembler.symbols
}

func (r reg) operand() operand { return operand{kind: inRegister, base: r} }

func at(base reg, disp int) operand {
	return operand{kind: inMemory, base: base, index: noReg, disp: int32(disp)}
}

func indexed(base, index reg, shift uint8, disp int) operand {
	return operand{kind: inMemory, base: base, index: index, shift: shift, disp: int32(disp)}
}

func (o operand) plus(offset int) operand {
	o.disp += int32(offset)
	return o
}

func (o operand) is(r reg) bool { return o.kind == inRegister && o.base == r }

// An opcode packs an instruction's mandatory prefix, its opcode map and its last byte.
type opcode uint32

const (
	map0F   opcode = 1 << 8
	map0F38 opcode = 2 << 8
	map0F3A opcode = 3 << 8
	with66  opcode = 1 << 10
	withF3  opcode = 2 << 10
	withF2  opcode = 3 << 10
	// byteSized instructions need a REX prefix to name the low bytes of RSI and RDI.
	byteSized opcode = 1 << 12
	// long instructions work on 256 bits.
	long opcode = 1 << 13
)

// A width says whether an instruction works on 64 bits.
type width bool

const (
	dword width = false
	qword width = true
)

func widthOf(t ir.Type) width { return t.Size() == 8 }

func (w width) bit() byte {
	if w {
		return 1
	}
	return 0
}

// A label is a place in the code. Zero is none.
type label int32

const unbound = -1

// A fixup asks for four bytes to be a label's distance from another place.
type fixup struct {
	at, from int32
	target   label
}

type assembler struct {
	features Features
	bytes    []byte
	labels   []int32
	fixups   []fixup
	symbols  []ir.Symbol
	relocs   []code.Reloc
}

func (a *assembler) reset() {
	a.bytes = a.bytes[:0]
	a.labels = append(a.labels[:0], unbound)
	a.fixups = a.fixups[:0]
	a.symbols, a.relocs = a.symbols[:0], a.relocs[:0]
}

func (a *assembler) here() int32    { return int32(len(a.bytes)) }
func (a *assembler) emit(b ...byte) { a.bytes = append(a.bytes, b...) }
func (a *assembler) emit32(v int32) { a.bytes = binary.LittleEndian.AppendUint32(a.bytes, uint32(v)) }
func (a *assembler) emit64(v int64) { a.bytes = binary.LittleEndian.AppendUint64(a.bytes, uint64(v)) }
func (a *assembler) bind(l label)   { a.labels[l] = a.here() }
func (l label) operand() operand    { return operand{kind: atLabel, ref: int32(l)} }
func fitsByte(v int64) bool         { return v == int64(int8(v)) }
func fitsDword(v int64) bool        { return v == int64(int32(v)) }

func (a *assembler) newLabel() label {
	a.labels = append(a.labels, unbound)
	return label(len(a.labels) - 1)
}

func (a *assembler) labelHere() label {
	l := a.newLabel()
	a.bind(l)
	return l
}

func (a *assembler) symbol(s ir.Symbol) operand {
	a.symbols = append(a.symbols, s)
	return operand{kind: atSymbol, ref: int32(len(a.symbols) - 1)}
}

func (a *assembler) resolveLabels() {
	for _, f := range a.fixups {
		binary.LittleEndian.PutUint32(a.bytes[f.at:], uint32(a.labels[f.target]-f.from))
	}
}

// extensions returns the X and B bits of a REX or VEX prefix.
func (o operand) extensions() byte {
	switch {
	case o.kind > inMemory:
		return 0
	case o.kind == inMemory && o.index != noReg:
		return o.index.high()<<1 | o.base.high()
	}
	return o.base.high()
}

// instruction emits an opcode with a ModRM byte. The caller follows it with an immediate of the given size.
func (a *assembler) instruction(op opcode, w width, r reg, rm operand, immediateSize int32) {
	if prefix := op >> 10 & 3; prefix != 0 {
		a.bytes = append(a.bytes, [...]byte{0, 0x66, 0xF3, 0xF2}[prefix])
	}
	rex := w.bit()<<3 | r.high()<<2 | rm.extensions()
	if rex != 0 || op&byteSized != 0 && (r >= rsp || rm.kind == inRegister && rm.base >= rsp) {
		a.bytes = append(a.bytes, 0x40|rex)
	}
	switch op & map0F3A {
	case map0F:
		a.bytes = append(a.bytes, 0x0F)
	case map0F38:
		a.bytes = append(a.bytes, 0x0F, 0x38)
	case map0F3A:
		a.bytes = append(a.bytes, 0x0F, 0x3A)
	}
	a.bytes = append(a.bytes, byte(op))
	a.modRM(r, rm, immediateSize)
}

func (a *assembler) op(op opcode, w width, r reg, rm operand) { a.instruction(op, w, r, rm, 0) }

// vex emits the three-operand form of an instruction. Pass rax or xmm0 as the second operand if it has none.
func (a *assembler) vex(op opcode, w width, r, second reg, rm operand, immediateSize int32) {
	tail := ^byte(second)&15<<3 | byte(op>>13&1)<<2 | byte(op>>10&3)
	if ext := rm.extensions(); ext == 0 && !w && op&map0F3A == map0F {
		a.emit(0xC5, (r.high()^1)<<7|tail, byte(op))
	} else {
		a.emit(0xC4, ^(r.high()<<2|ext)<<5|byte(op>>8&3), w.bit()<<7|tail, byte(op))
	}
	a.modRM(r, rm, immediateSize)
}

func (a *assembler) modRM(r reg, rm operand, immediateSize int32) {
	field := r.low() << 3
	switch rm.kind {
	case inRegister:
		a.bytes = append(a.bytes, 0xC0|field|rm.base.low())
	case inMemory:
		a.memory(field, rm)
	case atSymbol:
		a.bytes = append(a.bytes, field|5)
		a.relocs = append(a.relocs, code.Reloc{At: code.Offset(a.here()), Addend: rm.disp - 4 - immediateSize, Symbol: a.symbols[rm.ref]})
		a.emit32(0)
	case atLabel:
		a.bytes = append(a.bytes, field|5)
		a.fixups = append(a.fixups, fixup{a.here(), a.here() + 4 + immediateSize - rm.disp, label(rm.ref)})
		a.emit32(0)
	default:
		panic("amd64: an operand has no place")
	}
}

func (a *assembler) memory(field byte, m operand) {
	const shortDisp, longDisp, hasSIB = 0x40, 0x80, 4
	mode := byte(longDisp)
	if m.disp == 0 && m.base.low() != rbp.low() {
		mode = 0
	} else if fitsByte(int64(m.disp)) {
		mode = shortDisp
	}
	switch {
	case m.index != noReg:
		a.bytes = append(a.bytes, mode|field|hasSIB, m.shift<<6|m.index.low()<<3|m.base.low())
	case m.base.low() == rsp.low():
		a.bytes = append(a.bytes, mode|field|hasSIB, 0x24)
	default:
		a.bytes = append(a.bytes, mode|field|m.base.low())
	}
	switch mode {
	case shortDisp:
		a.bytes = append(a.bytes, byte(m.disp))
	case longDisp:
		a.emit32(m.disp)
	}
}

func (f Features) String() string {
	return "x86-64-v2" + pick(f.AVX, ", AVX", "") + pick(f.BMI, ", BMI1, BMI2, LZCNT", "") + pick(f.Vectors, ", AVX2, FMA, AES, PCLMULQDQ", "")
}
