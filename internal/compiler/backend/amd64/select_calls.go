package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (s *selector) placeParams() {
	var places convention
	for _, param := range s.f.Source.Signature.Params {
		place := places.next(param, rbp, firstStackArg)
		s.params = append(s.params, place)
		s.f.ParamOffsets = append(s.f.ParamOffsets, place.Disp)
	}
	if places.stackSize > 0 {
		s.f.StackParams = int32(firstStackArg + places.stackSize)
	}
}

// Receive defines all that comes in registers at once, and then loads the parameters that come on the stack.
func (s *selector) Receive(root *ir.Block) {
	if slices.ContainsFunc(s.f.Source.Handlers, func(h *ir.Handler) bool { return h.Pad == root }) {
		s.b.Emit(opResetStack, ir.Void)
	}
	operands := s.operands[:0]
	for _, v := range root.Arrivals() {
		if place := s.arrivalOf(v); s.b.IsNeeded(v) && place.IsRegister() {
			operands = append(operands, s.resultIn(v, place.Base))
		}
	}
	if len(operands) > 0 {
		s.emitAll(mir.Arrive, ir.Void, operands)
	}
	for _, v := range root.Arrivals() {
		if place := s.arrivalOf(v); s.b.IsNeeded(v) && !place.IsRegister() {
			s.b.Emit(opLoad, v.Type, s.result(v), s.at(place))
		}
	}
}

func (s *selector) arrivalOf(v *ir.Value) asm.Operand {
	switch v.Op {
	case ir.OpCaught:
		return integerArgs[v.Int].Operand()
	case ir.OpParam:
		return s.params[v.Int]
	}
	return asm.Operand{}
}

// selectCall is for tail calls too, which build their arguments below the frame like any other.
func (s *selector) selectCall(v *ir.Value) {
	s.f.HasCalls = true
	signature := v.Call.Signature
	size := stackArgSize(signature)
	if size > abi.StackReserve/4 {
		s.b.Emit(opCheckStack, ir.Void, s.b.Immediate(int64(size)), s.b.Scratch(ir.I64)).Traits |= mir.NeedsFrame
	}
	if size > 0 && !v.Call.IsToC {
		s.storeArguments(v, size)
	}
	operands := s.operands[:0]
	for _, result := range s.b.Results() {
		if s.b.IsNeeded(result) {
			operands = append(operands, s.resultIn(result, resultReg(signature, int(result.Int))))
		}
	}
	operands = s.appendArguments(operands, v)
	if len(v.Args) > len(signature.Params) {
		operands = append(operands, s.fixed(v.Args[len(v.Args)-1], rax))
	}
	in := s.emitAll(opCall, ir.Void, operands)
	in.Clobbers = callClobbers
	in.Traits |= mir.Calls
	switch {
	case v.Op.IsTerminator():
		in.Op = opTailCall
	case v.Call.IsToC:
		in.Op = opCallC
	default:
		in.Traits |= mir.IsSafepoint
	}
}

// cBlock holds the address of the block that a call to C puts on the stack.
const cBlock = r10

func (s *selector) appendArguments(operands []mir.Operand, call *ir.Value) []mir.Operand {
	var places convention
	for i, param := range call.Call.Signature.Params {
		switch place := places.next(param, rsp, 0); {
		case call.Call.IsToC && param.Type == ir.Memory:
			operands = append(operands, s.fixed(call.Args[i], cBlock))
		case call.Call.IsToC && param.Type.IsInteger():
			operands = append(operands, s.fixed(call.Args[i], cIntegerArgs[places.integers-1]))
		case place.IsRegister():
			operands = append(operands, s.fixed(call.Args[i], place.Base))
		}
	}
	return operands
}

func (s *selector) storeArguments(call *ir.Value, size int) {
	s.b.Emit(opGrowStack, ir.Void, s.b.Immediate(int64(size))).Traits |= mir.NeedsFrame
	var places convention
	for i, param := range call.Call.Signature.Params {
		arg := call.Args[i]
		switch place := places.next(param, rsp, 0); {
		case place.IsRegister():
		case param.Type != ir.Memory:
			s.b.Emit(opStore, param.Type, s.at(place), s.stored(param.Type, arg))
		case param.Size > maxInlineCopy:
			s.b.Emit(opCopyBlock, ir.Void,
				s.at(place), s.register(arg), s.b.Immediate(int64(param.Size)), s.b.Scratch(ir.I64), s.b.Scratch(ir.V128))
		default:
			for offset, t := range pieces(int(param.Size)) {
				piece := s.step(opLoad, t, s.pointee(arg, offset))
				s.b.Emit(opStore, t, s.at(place.Plus(mem.Offset(offset))), piece)
			}
		}
	}
}

func (s *selector) selectHelper(v *ir.Value) {
	for i, arg := range v.Args {
		s.b.Emit(opStore, ir.I64, s.at(helperArg(i)), s.stored(ir.I64, arg))
	}
	operands := s.operands[:0]
	if v.Type != ir.Void {
		operands = append(operands, s.resultIn(v, rax))
	}
	in := s.emitAll(opHelper, v.Type, operands)
	in.Imm, in.Clobbers = v.Int, callClobbers
	in.Traits |= mir.Calls | mir.IsSafepoint
}
