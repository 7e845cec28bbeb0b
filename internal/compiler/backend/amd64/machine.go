package amd64

import (
	"strings"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// encodingOf returns nil for an instruction that the table cannot describe.
func encodingOf(v *ir.Value) *asm.Encoding { return asm.Lookup(v.Sym.Entity.String()) }

func setsFlags(v *ir.Value) bool {
	return v.Op == ir.OpMachine && encodingOf(v) != nil && encodingOf(v).SetsFlags
}

// scratches hands out the registers that are never allocated.
type scratches struct{ integers, vectors int }

func (s *scratches) next(t ir.Type) asm.Reg {
	if t.IsInteger() {
		s.integers++
		return pick(s.integers == 1, rdx, rax)
	}
	s.vectors++
	return pick(s.vectors == 1, xmm15, xmm14)
}

func (e *emitter) emitMachine(v *ir.Value) {
	switch enc := encodingOf(v); {
	case enc == nil:
		e.emitIrregular(v, v.Sym.Entity.String())
	case enc.SetsFlags:
		e.emitCompare(v)
	default:
		e.emitEncoded(v, enc)
	}
}

func (e *emitter) emitEncoded(v *ir.Value, enc *asm.Encoding) {
	op := asm.ForLength(enc.Op, v.Type)
	w := enc.W || asm.Width(v.Type.IsWord())
	immediate := byte(v.Int)
	field := enc.Extension
	second := rax
	to := asm.NoReg
	if enc.Roles[0] != '-' {
		to = e.loc.target(v, scratchFor(v.Type))
	}
	var rm asm.Operand
	var free scratches
	for i, arg := range v.Args {
		role := enc.Roles[i+1]
		op = asm.ForLength(op, arg.Type)
		w = w || asm.Width(arg.Type.IsWord() && role != 'a')
		switch role {
		case 'r':
			field = e.loc.register(arg, free.next(arg.Type))
		case 'v':
			second = e.loc.register(arg, free.next(arg.Type))
		case 'u':
			rm = e.loc.register(arg, free.next(arg.Type)).Operand()
		case 'x':
			immediate = byte(e.loc.register(arg, free.next(arg.Type))-xmm0) << 4
		case 'a':
			rm = e.loc.pointee(arg, free.next(arg.Type), true)
		case 'm':
			if info := e.sel.info(v); info.loaded != nil {
				rm = e.loc.resolve(info.address)
			} else {
				rm = e.loc.source(arg, rax) // No instruction has two other integer operands.
			}
		case 'd':
			if spare := free.next(arg.Type); e.loc.isIn(v.Args[1], to) || e.loc.isIn(v.Args[2], to) {
				to = pick(e.loc.isIn(arg, to), to, spare)
			}
			e.loc.loadValue(to, arg)
		}
	}
	switch enc.Roles[0] {
	case 'r':
		field = to
	case 'v':
		second = to
	}
	if enc.HasImmediate || strings.HasSuffix(enc.Roles, "x") {
		e.a.VEXImm(immediate, op, w, field, second, rm)
	} else {
		e.a.VEX(op, w, field, second, rm, 0)
	}
	if to != asm.NoReg {
		e.loc.define(v, to)
	}
}

func (e *emitter) emitIrregular(v *ir.Value, name string) {
	const opFence, opPrefetch = 0xAE | asm.Map0F, 0x18 | asm.Map0F
	switch name {
	case "lfence", "mfence", "sfence":
		e.a.Op(opFence, dword, asm.Reg(5+strings.IndexByte("lms", name[0])), rax.Operand())
	case "prefetchnta", "prefetcht0", "prefetcht1", "prefetcht2":
		e.a.Op(opPrefetch, dword, asm.Reg(strings.IndexByte("a012", name[len(name)-1])), e.loc.pointee(v.Args[0], rax, true))
	case "pause":
		e.a.Emit(0xF3, 0x90)
	case "crc32b", "crc32w", "crc32d", "crc32q":
		e.emitCRC(v, name)
	case "vpgatherdd", "vpgatherdq", "vpgatherqd", "vpgatherqq":
		e.emitGather(v, name)
	case "vmaskmovdqu":
		borrowing(e.a, func() {
			e.loc.loadValue(rdi, v.Args[2])
			e.a.VEX(0xF7|asm.Map0F|asm.With66, dword, e.loc.register(v.Args[0], xmm15), rax, e.loc.register(v.Args[1], xmm14).Operand(), 0)
		}, rdi)
	case "cpuid":
		e.loc.loadValue(rax, v.Args[0])
		borrowing(e.a, func() {
			e.loc.loadValue(rcx, v.Args[1])
			e.a.Emit(0x0F, 0xA2)
			e.a.Mov(dword, rax, [...]asm.Reg{rax, rbx, rcx, rdx}[v.Int].Operand())
		}, rbx, rcx)
		e.loc.define(v, rax)
	case "div":
		e.a.Store(helperArg(0), e.loc.register(v.Args[2], rax))
		e.loc.loadValue(rax, v.Args[0])
		e.loc.loadValue(rdx, v.Args[1])
		e.a.Unary(asm.Div, asm.WidthOf(v.Type), helperArg(0))
		e.loc.define(v, rax)
	default:
		panic("amd64: there is no instruction " + name)
	}
}

// borrowing keeps some registers in the context while an instruction needs them.
func borrowing(a *asm.Assembler, emit func(), borrowed ...asm.Reg) {
	for i, r := range borrowed {
		a.Store(helperArg(i), r)
	}
	emit()
	for i, r := range borrowed {
		a.Mov(qword, r, helperArg(i))
	}
}

func (e *emitter) emitCRC(v *ir.Value, name string) {
	const opCRC = 0xF1 | asm.Map0F38 | asm.WithF2
	e.loc.loadValue(rdx, v.Args[0])
	data := e.loc.source(v.Args[1], rax)
	if name == "crc32w" {
		e.a.Emit(0x66)
	}
	e.a.Op(pick(name == "crc32b", opCRC-1|asm.ByteSized, opCRC), asm.WidthOf(v.Type), rdx, data)
	e.loc.define(v, rdx)
}

// emitGather takes (what to keep, base, indices, mask). The instruction wants three different vector registers.
func (e *emitter) emitGather(v *ir.Value, name string) {
	const opGather = 0x90 | asm.Map0F38 | asm.With66
	indices := v.Args[2]
	aside := asm.At(rsp, mem.Offset(-ir.V256.Size()))
	e.loc.loadValue(xmm15, v.Args[0])
	e.loc.loadValue(xmm14, v.Args[3])
	isInRegister := indices.Block != nil && e.loc.home(indices).IsRegister()
	if !isInRegister {
		e.a.Save(ir.V256, aside, xmm0)
	}
	op := asm.ForLength(asm.ForLength(pick(name[len(name)-2] == 'q', opGather+1, opGather), v.Type), indices.Type)
	elements := asm.Indexed(e.loc.register(v.Args[1], rax), e.loc.register(indices, xmm0), uint8(v.Int), 0)
	e.a.VEX(op, name[len(name)-1] == 'q', xmm15, xmm14, elements, 0)
	if !isInRegister {
		e.a.Load(ir.V256, xmm0, aside)
	}
	e.loc.define(v, xmm15)
}
