package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (s *selector) selectObjectOperation(v *ir.Value) {
	switch v.Op {
	case ir.OpCheck:
		s.raiseIf(s.emitTest(s.matchTest(v, v.Args[0]))^1, abi.Fault(v.Int))
	case ir.OpCheckNull:
		// An access catches the small addresses that the fields of null have, too.
		s.b.Emit(opCmp, ir.U8, s.pointee(v.Args[0], 0), s.b.Immediate(0))
	case ir.OpCheckBounds:
		s.raiseIf(s.compareIntegers(test{left: v.Args[0], right: v.Args[1], cond: ir.GeU, maySink: true}), abi.FaultIndexOutOfRange)
	case ir.OpCheckCast:
		s.b.Emit(opCheckCast, ir.Void, s.late(v.Args[0])).Clobbers = raxAndRDX
	case ir.OpCheckUnbox:
		s.b.Emit(opCheckUnbox, ir.Void, s.late(v.Args[0])).Clobbers = onlyRAX
	case ir.OpCheckStore:
		s.b.Emit(opCheckStore, ir.Void, s.late(v.Args[0]), s.late(v.Args[1])).Clobbers = raxAndRDX
	case ir.OpIsInstance:
		s.b.Emit(opIsInstance, v.Type, s.resultIn(v, rax), s.late(v.Args[0])).Clobbers = raxAndRDX
	case ir.OpLookup:
		s.b.Emit(opLookup, v.Type, s.resultIn(v, rax), s.late(v.Args[0])).Clobbers = raxAndRDX
	case ir.OpAlloc:
		s.safepoint(onlyRAX, opAlloc, s.result(v))
	case ir.OpAllocArray:
		s.safepoint(onlyRAX, opAllocArray, s.result(v), s.late(v.Args[0]))
	case ir.OpInitType:
		s.safepoint(0, opInitType)
	}
}

func (s *selector) safepoint(clobbers mir.RegSet, op mir.Opcode, operands ...mir.Operand) {
	in := s.b.Emit(op, ir.Void, operands...)
	in.Clobbers = clobbers
	in.Traits |= mir.IsSafepoint
}

// selectProbe is for polls, and for what quick code counts.
func (s *selector) selectProbe(v *ir.Value) {
	switch v.Op {
	case ir.OpPoll:
		s.safepoint(0, opPoll)
	case ir.OpCountCall:
		s.b.Emit(opCountCall, ir.Void).Clobbers = onlyRAX
	case ir.OpCountLoop:
		s.f.CountsLoops = true
		s.b.Emit(opCountLoop, ir.Void).Clobbers = raxAndRDX
	case ir.OpCountBranch:
		s.onFlags(s.emitTest(s.matchTest(v, v.Args[0])), opCountBranch, ir.Void).Clobbers = raxAndRDX
	case ir.OpCountCase:
		s.b.Emit(opCountCase, ir.Void, s.late(v.Args[0])).Clobbers = onlyRAX
	case ir.OpSample:
		s.b.Emit(opSample, ir.Void, s.late(v.Args[0])).Clobbers = raxAndRDX
	}
}
