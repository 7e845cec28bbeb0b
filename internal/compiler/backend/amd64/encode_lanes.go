package amd64

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (e *encoder) encodeLanes(in *mir.Instr) {
	a := &e.a
	switch in.Op {
	case opCopyVector:
		a.Load(in.Type, reg(in, 0), e.operand(in, 1))
	case opMovdTo:
		a.SSE(asm.OpMovdTo, widthOf(in), reg(in, 0), e.operand(in, 1))
	case opMovdFrom:
		a.SSE(asm.OpMovdFrom, widthOf(in), reg(in, 1), e.operand(in, 0))
	case opBroadcast:
		last := [...]asm.Opcode{1: 0x78, 2: 0x79, 4: 0x58, 8: 0x59}[in.Type.Size()]
		op := asm.ForLength(last|asm.Map0F38|asm.With66, e.f.Values[in.Operands[0].Value].Type)
		a.VEX(op, dword, reg(in, 0), rax, e.operand(in, 1), 0)
	case opExtract:
		e.encodeExtract(in)
	case opInsert:
		a.Insert(in.Type, reg(in, 0), reg(in, 1), e.operand(in, 2), int(in.Imm))
	case opExtractHalf:
		a.VEXImm(1, asm.OpExtractHalf, dword, reg(in, 1), rax, e.operand(in, 0))
	case opInsertHalf:
		a.VEXImm(byte(in.Imm), asm.OpInsertHalf, dword, reg(in, 0), reg(in, 1), e.operand(in, 2))
	case opNamed:
		e.encodeNamed(in, encodingOf(in.Source))
	case opNamedUnusual:
		e.encodeUnusual(in, in.Source.Sym.Entity.String())
	}
}

func (e *encoder) encodeExtract(in *mir.Instr) {
	a := &e.a
	to := reg(in, 0)
	from := reg(in, 1)
	offset := int(in.Imm)
	size := in.Type.Size()
	switch {
	case to.IsVector():
		a.VEXImm(byte(0b11_10_01_00>>(offset/2)), asm.OpShuffleInts, dword, to, rax, from.Operand())
	case offset == 0 && size >= 4:
		a.SSE(asm.OpMovdFrom, widthOf(in), from, to.Operand())
	default:
		op := [...]asm.Opcode{1: asm.OpExtractByte, 2: asm.OpExtractWord, 4: asm.OpExtractDword, 8: asm.OpExtractDword}[size]
		a.VEXImm(byte(offset/size), op, widthOf(in), from, rax, to.Operand())
		if in.Type == ir.I8 || in.Type == ir.I16 {
			a.Load(in.Type, to, to.Operand())
		}
	}
}

// encodeNamed puts each operand where its role says. The types of the source's operands give the length and the width.
func (e *encoder) encodeNamed(in *mir.Instr, enc *asm.Encoding) {
	v := in.Source
	op := asm.ForLength(enc.Op, v.Type)
	w := enc.W || asm.Width(v.Type.IsWord())
	for i, arg := range v.Args {
		op = asm.ForLength(op, arg.Type)
		w = w || asm.Width(arg.Type.IsWord() && enc.Roles[i+1] != 'a')
	}
	immediate := byte(v.Int)
	field, second := enc.Extension, rax
	var rm asm.Operand
	for i, role := range strings.TrimPrefix(enc.Roles, "-") {
		switch role {
		case 'r':
			field = reg(in, i)
		case 'v':
			second = reg(in, i)
		case 'x':
			immediate = byte(reg(in, i)-xmm0) << 4
		case 'd':
			e.a.Load(v.Args[i-1].Type, reg(in, 0), e.operand(in, i))
		default:
			rm = e.operand(in, i)
		}
	}
	if enc.HasImmediate || strings.HasSuffix(enc.Roles, "x") {
		e.a.VEXImm(immediate, op, w, field, second, rm)
	} else {
		e.a.VEX(op, w, field, second, rm, 0)
	}
}

func (e *encoder) encodeUnusual(in *mir.Instr, name string) {
	const (
		opFences, opPrefetch = 0xAE | asm.Map0F, 0x18 | asm.Map0F
		opCRC                = 0xF1 | asm.Map0F38 | asm.WithF2
		opMaskMove           = 0xF7 | asm.Map0F | asm.With66
	)
	a := &e.a
	switch name {
	case "lfence", "mfence", "sfence":
		a.Op(opFences, dword, asm.Reg(5+strings.IndexByte("lms", name[0])), rax.Operand())
	case "prefetchnta", "prefetcht0", "prefetcht1", "prefetcht2":
		a.Op(opPrefetch, dword, asm.Reg(strings.IndexByte("a012", name[len(name)-1])), e.operand(in, 0))
	case "pause":
		a.Emit(0xF3, 0x90)
	case "crc32b", "crc32w", "crc32d", "crc32q":
		a.Mov(widthOf(in), reg(in, 0), e.operand(in, 1))
		if name == "crc32w" {
			a.Emit(0x66)
		}
		a.Op(pick(name == "crc32b", opCRC-1|asm.ByteSized, opCRC), widthOf(in), reg(in, 0), e.operand(in, 2))
	case "vmaskmovdqu":
		a.VEX(opMaskMove, dword, reg(in, 0), rax, e.operand(in, 1), 0)
	case "cpuid":
		// Calls keep RBX, so it is put back rather than clobbered.
		a.Store(helperArg(0), rbx)
		a.Emit(0x0F, 0xA2)
		a.Mov(dword, rax, [...]asm.Reg{rax, rbx, rcx, rdx}[in.Source.Int].Operand())
		a.Mov(qword, rbx, helperArg(0))
	case "div":
		a.Unary(asm.Div, widthOf(in), e.operand(in, 3))
	default:
		e.encodeGather(in, name)
	}
}

func (e *encoder) encodeGather(in *mir.Instr, name string) {
	const opGather = 0x90 | asm.Map0F38 | asm.With66
	v := in.Source
	to := reg(in, 0)
	mask := reg(in, 5)
	e.a.Load(v.Args[3].Type, mask, e.operand(in, 4))
	e.a.Load(v.Args[0].Type, to, e.operand(in, 1))
	op := asm.ForLength(asm.ForLength(pick(name[len(name)-2] == 'q', opGather+1, opGather), v.Type), v.Args[2].Type)
	e.a.VEX(op, name[len(name)-1] == 'q', to, mask, asm.Indexed(reg(in, 2), reg(in, 3), uint8(v.Int), 0), 0)
}
