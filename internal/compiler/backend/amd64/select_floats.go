package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

var floatOpcodes = [...]mir.Opcode{ir.OpAdd: opAdds, ir.OpSub: opSubs, ir.OpMul: opMuls, ir.OpDiv: opDivs}

// roundingModes are the immediates of ROUNDSS, which raise no exception.
var roundingModes = [...]int64{ir.OpRoundEven: 8, ir.OpFloor: 9, ir.OpCeil: 10, ir.OpTrunc: 11}

func (s *selector) selectFloatArithmetic(v *ir.Value) {
	left := s.register(v.Args[0])
	// Without AVX the result overwrites the left operand.
	var marks mir.Marks
	if !s.features.AVX {
		left = left.With(mir.Tied)
		marks = mir.Late
	}
	sign := int64(-1) << (8*v.Type.Size() - 1)
	switch v.Op {
	case ir.OpNeg:
		s.b.Emit(opXorps, v.Type, s.result(v), left, s.bitMask(v.Type, sign).With(marks))
	case ir.OpAbs:
		s.b.Emit(opAndps, v.Type, s.result(v), left, s.bitMask(v.Type, ^sign).With(marks))
	case ir.OpSqrt:
		s.b.Emit(opSqrt, v.Type, s.result(v), left)
	case ir.OpRoundEven, ir.OpFloor, ir.OpCeil, ir.OpTrunc:
		s.b.Emit(opRound, v.Type, s.result(v), left, s.b.Immediate(roundingModes[v.Op]))
	default:
		s.b.Emit(floatOpcodes[v.Op], v.Type, s.result(v), left, s.source(v.Args[1]).With(marks))
	}
}

// bitMask returns a constant float with some bits set. In memory it is followed by zeros, and aligned as a vector.
func (s *selector) bitMask(t ir.Type, bits int64) mir.Operand {
	if t == ir.F32 {
		bits = int64(uint32(bits))
	}
	return s.anywhere(s.f.Source.Const(t, bits))
}

func (s *selector) selectIntToFloat(v *ir.Value) {
	x := v.Args[0]
	if v.Flags.Has(ir.Unsigned) && x.Type != ir.I32 {
		s.b.Emit(opIntToFloat, ir.I64, s.result(v), s.register(x), s.b.Scratch(ir.I64), s.b.Scratch(ir.I64))
		return
	}
	s.b.Emit(opIntToFloat, pick(v.Flags.Has(ir.Unsigned), ir.I64, x.Type), s.result(v), s.anywhere(x))
}
