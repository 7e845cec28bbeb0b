package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A selector is a [mir.Selector]. It has a file for each kind of operation.
type selector struct {
	b        *mir.Builder
	f        *mir.Func
	features Features
	optimize bool
	// params has where each parameter arrives.
	params []asm.Operand
	// operands is memory for those of an instruction that has many.
	operands []mir.Operand
}

func (s *selector) Select(v *ir.Value) {
	switch op := v.Op; {
	case op >= ir.OpLoad && op <= ir.OpKeepAlive && op != ir.OpMachineAccess:
		s.selectAccess(v)
	case op.IsTerminator():
		s.selectTerminator(v)
	case op >= ir.OpAdd && op <= ir.OpRoundEven && v.Type.IsFloat():
		s.selectFloatArithmetic(v)
	case op >= ir.OpAdd && op <= ir.OpRoundEven:
		s.selectIntegerArithmetic(v)
	case op >= ir.OpExtend && op <= ir.OpBitcast:
		s.selectConversion(v)
	case op >= ir.OpCheck && op <= ir.OpInitType:
		s.selectObjectOperation(v)
	case op == ir.OpCall, op == ir.OpCallIndirect:
		s.selectCall(v)
	case op == ir.OpHelper:
		s.selectHelper(v)
	case op >= ir.OpPoll && op <= ir.OpSample:
		s.selectProbe(v)
	case op == ir.OpCompare:
		s.selectCompare(v)
	case op == ir.OpSelect:
		s.selectChoice(v)
	case op == ir.OpSplat:
		s.selectSplat(v)
	case op == ir.OpLane:
		s.selectLane(v)
	case op == ir.OpWithLane:
		s.selectWithLane(v)
	case op == ir.OpMachine, op == ir.OpMachineAccess:
		s.selectNamed(v)
	default:
		panic("amd64: cannot select " + op.String())
	}
}

func (s *selector) selectTerminator(v *ir.Value) {
	switch v.Op {
	case ir.OpJump:
		s.b.Emit(mir.Jump, ir.Void)
	case ir.OpIf:
		t := s.matchTest(v, v.Args[0])
		s.onFlags(s.emitTest(t), pick(t.isFloatEquality(), opBranchEquality, opBranch), ir.Void)
	case ir.OpSwitch:
		s.b.Emit(opSwitch, ir.Void, s.register(v.Args[0]), s.b.Scratch(ir.I64), s.b.Scratch(ir.I64))
	case ir.OpReturn:
		operands := s.operands[:0]
		for i, result := range v.Args {
			operands = append(operands, s.fixed(result, resultReg(s.f.Source.Signature, i)))
		}
		s.emitAll(opReturn, ir.Void, operands).Traits |= mir.Returns
	case ir.OpTailCall, ir.OpTailCallIndirect:
		s.selectCall(v)
	case ir.OpEndFilter:
		s.b.Emit(opEndFilter, ir.Void, s.fixed(v.Args[0], integerArgs[0]))
	default:
		s.b.Emit(opTrap, ir.Void)
	}
}

// emitAll takes operands that were collected in the selector's memory.
func (s *selector) emitAll(op mir.Opcode, t ir.Type, operands []mir.Operand) *mir.Instr {
	s.operands = operands
	return s.b.Emit(op, t, operands...)
}

// step emits an instruction whose result is only on the way to the selected value's, and returns that as an operand.
func (s *selector) step(op mir.Opcode, t ir.Type, operands ...mir.Operand) mir.Operand {
	var all [4]mir.Operand
	all[0] = mir.Write(s.b.NewValue(t.Widened()))
	s.b.Emit(op, t, all[:1+copy(all[1:], operands)]...)
	return mir.Read(all[0].Value)
}

func (s *selector) result(v *ir.Value) mir.Operand   { return mir.Write(s.b.ValueOf(v)) }
func (s *selector) register(v *ir.Value) mir.Operand { return mir.Read(s.b.ValueOf(v)) }
func (s *selector) late(v *ir.Value) mir.Operand     { return s.register(v).With(mir.Late) }

func (s *selector) fixed(v *ir.Value, r asm.Reg) mir.Operand { return s.register(v).In(mir.Reg(r)) }

func (s *selector) resultIn(v *ir.Value, r asm.Reg) mir.Operand { return s.result(v).In(mir.Reg(r)) }

// anywhere returns an operand that may be in memory. An integer constant is cheaper to make than to load.
func (s *selector) anywhere(v *ir.Value) mir.Operand {
	o := s.register(v)
	if !v.Type.IsInteger() || !s.f.IsConstant(o.Value) {
		o.Constraint = mir.Anywhere
	}
	return o
}

// tied returns an operand that the instruction overwrites, unless it is copied first.
func (s *selector) tied(v *ir.Value) mir.Operand { return s.anywhere(v).With(mir.Tied) }

// isSinkable reports whether a value is a load of its whole type that the selected value can do itself.
func (s *selector) isSinkable(v *ir.Value) bool { return v.Mem == v.Type && s.b.CanSink(v) }

// source is anywhere, or else the memory that the value is loaded from.
func (s *selector) source(v *ir.Value) mir.Operand {
	if s.isSinkable(v) {
		return s.sink(v)
	}
	return s.anywhere(v)
}

func (s *selector) sink(load *ir.Value) mir.Operand {
	s.b.Sink(load)
	return s.accessed(load)
}

// immediate returns an integer constant that an instruction can hold.
func immediate(v *ir.Value) (int64, bool) {
	return v.Int, v.Op == ir.OpConst && v.Type.IsInteger() && asm.FitsDword(v.Int)
}

func (s *selector) sourceOrImmediate(v *ir.Value) mir.Operand {
	if n, ok := immediate(v); ok {
		return s.b.Immediate(n)
	}
	return s.source(v)
}

// low looks through a truncation, for an instruction that reads no more than 32 bits of the operand and is not a plain copy.
func (s *selector) low(v *ir.Value) *ir.Value {
	if v.Op == ir.OpTruncate && s.b.HasOneUse(v) && v.Args[0].Block != nil && v.Args[0].Op != ir.OpLoad && s.isNear(v) {
		return v.Args[0]
	}
	return v
}

// isNear reports whether the selected value may redo another's work. From another loop that would only keep more registers alive.
func (s *selector) isNear(v *ir.Value) bool {
	return v.Block != nil && v.Block.Loop == s.b.Current().Block.Loop
}

// absorbs reports whether a value is of some operation, and is needed only by the one that asks.
func (s *selector) absorbs(v *ir.Value, op ir.Op) bool {
	return v.Op == op && s.b.HasOneUse(v) && s.isNear(v)
}
