package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An emitter writes the instructions for one value at a time. It has a method for each kind of operation.
type emitter struct {
	f         *ir.Func
	options   *Options
	a         *asm.Assembler
	sel       *selector
	alloc     *allocator
	loc       *locations
	moves     *parallelMove
	data      *dataPool
	slow      *slowPaths
	frame     *frame
	forgetter *forgetter
	// index is the current value's in its block.
	index int
}

func (e *emitter) emitValue(v *ir.Value) {
	switch op := v.Op; {
	case op >= ir.OpAdd && op <= ir.OpRoundEven && v.Type.IsFloat():
		e.emitFloatArithmetic(v)
	case op >= ir.OpAdd && op <= ir.OpRoundEven:
		e.emitIntegerArithmetic(v)
	case op >= ir.OpExtend && op <= ir.OpBitcast:
		e.emitConversion(v)
	case op == ir.OpSplat:
		e.emitSplat(v)
	case op == ir.OpLane:
		e.emitLane(v)
	case op == ir.OpWithLane:
		e.emitWithLane(v)
	case op == ir.OpMachine, op == ir.OpMachineAccess:
		e.emitMachine(v)
	case op >= ir.OpLoad && op <= ir.OpKeepAlive:
		e.emitAccess(v)
	case op >= ir.OpCheck && op <= ir.OpInitType:
		e.emitObjectOperation(v)
	case op == ir.OpCompare:
		e.emitCompare(v)
	case op == ir.OpSelect:
		e.emitSelect(v)
	case op == ir.OpCall, op == ir.OpCallIndirect:
		e.emitCall(v)
	case op == ir.OpHelper:
		e.emitHelper(v)
	case op == ir.OpPoll:
		e.slow.poll()
	case op == ir.OpCountCall, op == ir.OpCountLoop:
		e.emitCount(v)
	case op == ir.OpCountBranch:
		e.emitCountBranch(v)
	case op == ir.OpSample:
		e.emitSample(v)
	default:
		panic("amd64: cannot emit " + op.String())
	}
}
