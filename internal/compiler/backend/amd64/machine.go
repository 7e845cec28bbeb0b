package amd64

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// encodingOf returns nil for an instruction that the table cannot describe.
func encodingOf(v *ir.Value) *encoding { return encodings()[v.Sym.Entity.String()] }

func setsFlags(v *ir.Value) bool {
	return v.Op == ir.OpMachine && encodingOf(v) != nil && encodingOf(v).setsFlags
}

// atLength gives an opcode the length that a type needs.
func atLength(op opcode, t ir.Type) opcode { return pick(t == ir.V256, op|long, op) }

// scratches hands out the registers that are never allocated.
type scratches struct{ integers, vectors int }

func (s *scratches) next(t ir.Type) reg {
	if t.IsInteger() {
		s.integers++
		return pick(s.integers == 1, rdx, rax)
	}
	s.vectors++
	return pick(s.vectors == 1, xmm15, xmm14)
}

func (c *Compiler) emitMachine(v *ir.Value) {
	switch e := encodingOf(v); {
	case e == nil:
		c.emitIrregular(v, v.Sym.Entity.String())
	case e.setsFlags:
		c.emitCompare(v)
	default:
		c.emitEncoded(v, e)
	}
}

func (c *Compiler) emitEncoded(v *ir.Value, e *encoding) {
	op := atLength(e.op, v.Type)
	w := e.w || width(v.Type.IsWord())
	immediate := byte(v.Int)
	field := e.extension
	second := rax
	to := noReg
	if e.roles[0] != '-' {
		to = c.target(v, scratchFor(v.Type))
	}
	var rm operand
	var free scratches
	for i, arg := range v.Args {
		role := e.roles[i+1]
		op = atLength(op, arg.Type)
		w = w || width(arg.Type.IsWord() && role != 'a')
		switch role {
		case 'r':
			field = c.register(arg, free.next(arg.Type))
		case 'v':
			second = c.register(arg, free.next(arg.Type))
		case 'u':
			rm = c.register(arg, free.next(arg.Type)).operand()
		case 'x':
			immediate = byte(c.register(arg, free.next(arg.Type))-xmm0) << 4
		case 'a':
			rm = c.pointee(arg, free.next(arg.Type), true)
		case 'm':
			rm = c.source(arg, rax) // No instruction has two other integer operands.
		case 'd':
			if spare := free.next(arg.Type); c.isIn(v.Args[1], to) || c.isIn(v.Args[2], to) {
				to = pick(c.isIn(arg, to), to, spare)
			}
			c.loadValue(to, arg)
		}
	}
	switch e.roles[0] {
	case 'r':
		field = to
	case 'v':
		second = to
	}
	if e.hasImmediate || strings.HasSuffix(e.roles, "x") {
		c.vexWith(immediate, op, w, field, second, rm)
	} else {
		c.vex(op, w, field, second, rm, 0)
	}
	if to != noReg {
		c.define(v, to)
	}
}

func (a *assembler) vexWith(immediate byte, op opcode, w width, r, second reg, rm operand) {
	a.vex(op, w, r, second, rm, 1)
	a.emit(immediate)
}

func (c *Compiler) emitIrregular(v *ir.Value, name string) {
	const opFence, opPrefetch = 0xAE | map0F, 0x18 | map0F
	switch name {
	case "lfence", "mfence", "sfence":
		c.op(opFence, dword, reg(5+strings.IndexByte("lms", name[0])), rax.operand())
	case "prefetchnta", "prefetcht0", "prefetcht1", "prefetcht2":
		c.op(opPrefetch, dword, reg(strings.IndexByte("a012", name[len(name)-1])), c.pointee(v.Args[0], rax, true))
	case "pause":
		c.emit(0xF3, 0x90)
	case "crc32b", "crc32w", "crc32d", "crc32q":
		c.emitCRC(v, name)
	case "vpgatherdd", "vpgatherdq", "vpgatherqd", "vpgatherqq":
		c.emitGather(v, name)
	case "vmaskmovdqu":
		c.borrowing(func() {
			c.loadValue(rdi, v.Args[2])
			c.vex(0xF7|map0F|with66, dword, c.register(v.Args[0], xmm15), rax, c.register(v.Args[1], xmm14).operand(), 0)
		}, rdi)
	case "cpuid":
		c.loadValue(rax, v.Args[0])
		c.borrowing(func() {
			c.loadValue(rcx, v.Args[1])
			c.emit(0x0F, 0xA2)
			c.mov(dword, rax, [...]reg{rax, rbx, rcx, rdx}[v.Int].operand())
		}, rbx, rcx)
		c.define(v, rax)
	case "div":
		c.store(helperArg(0), c.register(v.Args[2], rax))
		c.loadValue(rax, v.Args[0])
		c.loadValue(rdx, v.Args[1])
		c.unary(div, widthOf(v.Type), helperArg(0))
		c.define(v, rax)
	default:
		panic("amd64: there is no instruction " + name)
	}
}

// borrowing keeps some registers in the context while an instruction needs them.
func (c *Compiler) borrowing(emit func(), borrowed ...reg) {
	for i, r := range borrowed {
		c.store(helperArg(i), r)
	}
	emit()
	for i, r := range borrowed {
		c.mov(qword, r, helperArg(i))
	}
}

func (c *Compiler) emitCRC(v *ir.Value, name string) {
	const opCRC = 0xF1 | map0F38 | withF2
	c.loadValue(rdx, v.Args[0])
	data := c.source(v.Args[1], rax)
	if name == "crc32w" {
		c.emit(0x66)
	}
	c.op(pick(name == "crc32b", opCRC-1|byteSized, opCRC), widthOf(v.Type), rdx, data)
	c.define(v, rdx)
}

// emitGather takes (what to keep, base, indices, mask). The instruction wants three different vector registers.
func (c *Compiler) emitGather(v *ir.Value, name string) {
	const opGather = 0x90 | map0F38 | with66
	indices := v.Args[2]
	aside := at(rsp, -ir.V256.Size())
	c.loadValue(xmm15, v.Args[0])
	c.loadValue(xmm14, v.Args[3])
	isInRegister := indices.Block != nil && c.home(indices).kind == inRegister
	if !isInRegister {
		c.save(ir.V256, aside, xmm0)
	}
	op := atLength(atLength(pick(name[len(name)-2] == 'q', opGather+1, opGather), v.Type), indices.Type)
	c.vex(op, name[len(name)-1] == 'q', xmm15, xmm14, indexed(c.register(v.Args[1], rax), c.register(indices, xmm0), uint8(v.Int), 0), 0)
	if !isInRegister {
		c.load(ir.V256, xmm0, aside)
	}
	c.define(v, xmm15)
}
