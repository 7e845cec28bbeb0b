package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (s *selector) selectSplat(v *ir.Value) {
	x := v.Args[0]
	var lane mir.Operand
	switch {
	case s.b.CanSink(x) && x.Mem.Size() >= v.Mem.Size():
		lane = s.sink(x)
	case x.Type.IsInteger():
		lane = mir.Read(s.b.NewValue(ir.V128))
		s.b.Emit(opMovdTo, x.Type, mir.Write(lane.Value), s.anywhere(x))
	default:
		lane = s.anywhere(x)
	}
	s.b.Emit(opBroadcast, v.Mem, s.result(v), lane)
}

// half returns a register that starts with the half of a vector in which an offset lies.
func (s *selector) half(vector *ir.Value, offset int64) mir.Operand {
	if offset < halfSize {
		return s.register(vector)
	}
	return s.step(opExtractHalf, ir.V128, s.register(vector))
}

func (s *selector) selectLane(v *ir.Value) {
	offset := v.Int % halfSize
	switch {
	case v.Type.IsInteger() || offset != 0:
		half := s.half(v.Args[0], v.Int)
		s.b.Emit(opExtract, v.Mem, s.result(v), half, s.b.Immediate(offset))
	case v.Int == 0:
		s.b.Emit(opCopyVector, ir.V128, s.result(v), s.register(v.Args[0]).With(mir.Tied))
	default:
		s.b.Emit(opExtractHalf, ir.V128, s.result(v), s.register(v.Args[0]))
	}
}

func (s *selector) selectWithLane(v *ir.Value) {
	part := s.anywhere(v.Args[1])
	if v.Mem != ir.V128 {
		half := s.half(v.Args[0], v.Int)
		changed := s.b.ValueOf(v)
		if v.Type == ir.V256 {
			changed = s.b.NewValue(ir.V128)
		}
		s.b.Emit(opInsert, v.Mem, mir.Write(changed), half, part, s.b.Immediate(v.Int%halfSize))
		part = mir.Read(changed)
	} else if v.Type == ir.V128 {
		s.b.Emit(opCopyVector, ir.V128, s.result(v), part.With(mir.Tied))
	}
	if v.Type == ir.V256 {
		s.b.Emit(opInsertHalf, ir.V256, s.result(v), s.register(v.Args[0]), part, s.b.Immediate(v.Int/halfSize))
	}
}

// encodingOf returns nil for an instruction that the table cannot describe.
func encodingOf(v *ir.Value) *asm.Encoding { return asm.Lookup(v.Sym.Entity.String()) }

func setsFlags(v *ir.Value) bool {
	return v.Op == ir.OpMachine && encodingOf(v) != nil && encodingOf(v).SetsFlags
}

// selectNamed gives an instruction an operand for each of its roles.
func (s *selector) selectNamed(v *ir.Value) {
	enc := encodingOf(v)
	switch {
	case enc == nil:
		s.selectUnusual(v, v.Sym.Entity.String())
		return
	case enc.SetsFlags:
		s.selectCompare(v)
		return
	}
	operands := s.operands[:0]
	if enc.Roles[0] != '-' {
		operands = append(operands, s.result(v))
	}
	var marks mir.Marks
	for i, arg := range v.Args {
		switch enc.Roles[i+1] {
		case 'a':
			operands = append(operands, s.pointee(arg, 0))
		case 'm':
			operands = append(operands, s.vectorSource(arg).With(marks))
		case 'd':
			operands = append(operands, s.tied(arg))
			marks = mir.Late
		default:
			operands = append(operands, s.register(arg).With(marks))
		}
	}
	s.emitAll(opNamed, v.Type, operands)
}

// vectorSource loads only vectors in place, since an instruction may read more than a scalar has.
func (s *selector) vectorSource(v *ir.Value) mir.Operand {
	if v.Type.IsVector() {
		return s.source(v)
	}
	return s.anywhere(v)
}

func (s *selector) selectUnusual(v *ir.Value, name string) {
	emit := func(operands ...mir.Operand) *mir.Instr { return s.b.Emit(opNamedUnusual, v.Type, operands...) }
	switch args := v.Args; name {
	case "lfence", "mfence", "sfence", "pause":
		emit()
	case "prefetchnta", "prefetcht0", "prefetcht1", "prefetcht2":
		emit(s.pointee(args[0], 0))
	case "crc32b", "crc32w", "crc32d", "crc32q":
		emit(s.result(v), s.tied(args[0]), s.anywhere(args[1]).With(mir.Late))
	case "vpgatherdd", "vpgatherdq", "vpgatherqd", "vpgatherqq":
		// It takes (what to keep, base, indices, mask), and overwrites the mask.
		emit(s.result(v), s.tied(args[0]), s.register(args[1]), s.late(args[2]), s.anywhere(args[3]), s.b.Scratch(args[3].Type))
	case "vmaskmovdqu":
		emit(s.register(args[0]), s.register(args[1]), s.fixed(args[2], rdi))
	case "cpuid":
		emit(s.resultIn(v, rax), s.fixed(args[0], rax), s.fixed(args[1], rcx)).Clobbers = mir.SetOf(rax, rcx, rdx)
	case "div":
		emit(s.resultIn(v, rax), s.fixed(args[0], rax), s.fixed(args[1], rdx), s.anywhere(args[2])).Clobbers = raxAndRDX
	default:
		panic("amd64: there is no instruction " + name)
	}
}
