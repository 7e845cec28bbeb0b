package amd64

import (
	"iter"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// maxInlineCopy is the size of the largest block that is copied or cleared without a call.
const maxInlineCopy = 128

func (s *selector) selectAccess(v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		s.b.Emit(opLoad, v.Mem, s.result(v), s.accessed(v))
	case ir.OpStore:
		s.selectStore(v)
	case ir.OpCopy:
		s.selectCopy(v)
	case ir.OpZero:
		s.selectZero(v)
	case ir.OpMove:
		s.callBlockStub(v, abi.StubMove, v.Args...)
	case ir.OpFill:
		s.callBlockStub(v, abi.StubFill, v.Args...)
	case ir.OpAtomicSwap, ir.OpAtomicAdd, ir.OpCompareExchange:
		s.selectAtomic(v)
	case ir.OpFence:
		if !v.Flags.Has(ir.Volatile) {
			s.b.Emit(opFence, ir.Void)
		}
	case ir.OpStackAlloc:
		s.f.MovesStack = true
		in := s.b.Emit(opStackAlloc, ir.I64, s.result(v), s.late(v.Args[0]), s.b.Scratch(ir.I64), s.b.Scratch(ir.V128))
		in.Traits |= mir.NeedsFrame
	case ir.OpKeepAlive:
		if v.Args[0].Block != nil {
			s.b.Emit(mir.KeepAlive, ir.Void, s.anywhere(v.Args[0]))
		}
	}
}

// stored returns the operand for a value that is stored as some type.
func (s *selector) stored(t ir.Type, v *ir.Value) mir.Operand {
	if v.Op == ir.OpConst && !v.Type.IsVector() && (t.Size() <= 4 || asm.FitsDword(v.Int)) {
		return s.b.Immediate(int64(int32(v.Int)))
	}
	// Only the part that is stored matters.
	if s.absorbs(v, ir.OpExtend) && v.Mem.Size() >= t.Size() {
		v = v.Args[0]
	}
	return s.register(s.low(v))
}

func (s *selector) selectStore(v *ir.Value) {
	if isDone := s.selectUpdate(v); isDone {
		return
	}
	s.b.Emit(opStore, v.Mem, s.accessed(v), s.stored(v.Mem, v.Args[1]))
	if v.Flags.Has(ir.Barrier) {
		s.emitBarrier(v)
	}
}

var updateOpcodes = [...]mir.Opcode{ir.OpAdd: opAddTo, ir.OpSub: opSubFrom, ir.OpAnd: opAndTo, ir.OpOr: opOrTo, ir.OpXor: opXorTo}

// selectUpdate emits a store of what was loaded from the same place, and then changed, as one instruction if it can.
func (s *selector) selectUpdate(store *ir.Value) (isDone bool) {
	change := store.Args[1]
	if s.absorbs(change, ir.OpExtend) && change.Mem.Size() >= store.Mem.Size() {
		change = change.Args[0]
	}
	if int(change.Op) >= len(updateOpcodes) || updateOpcodes[change.Op] == 0 || !change.Type.IsInteger() ||
		!s.b.HasOneUse(change) || store.Flags.Has(ir.Barrier|ir.Volatile) {
		return false
	}
	isOld := func(v *ir.Value) bool {
		return s.b.CanSink(v) && v.Args[0] == store.Args[0] && v.Int == store.Int && v.Mem.Size() == store.Mem.Size()
	}
	old, by := change.Args[0], change.Args[1]
	if !isOld(old) && change.Op.IsCommutative() {
		old, by = by, old
	}
	if !isOld(old) {
		return false
	}
	s.b.Emit(updateOpcodes[change.Op], store.Mem, s.sink(old), s.stored(store.Mem, by))
	return true
}

// emitBarrier follows a store to a slot. Quick code leaves all of it to a stub, which is shorter.
func (s *selector) emitBarrier(store *ir.Value) {
	if s.optimize {
		s.b.Emit(opBarrier, ir.Void, s.accessed(store), s.b.Scratch(ir.I64))
		return
	}
	slot := s.step(opLea, ir.Byref, s.accessed(store))
	s.callStub(abi.StubBarrier, raxAndRDX, slot.In(mir.Reg(rdx)))
}

func (s *selector) callStub(stub abi.Stub, clobbers mir.RegSet, operands ...mir.Operand) *mir.Instr {
	in := s.b.Emit(opCallStub, ir.Void, operands...)
	in.Imm, in.Clobbers = int64(stub), clobbers
	return in
}

func (s *selector) callBlockStub(v *ir.Value, stub abi.Stub, args ...*ir.Value) {
	in := s.callStub(stub, callClobbers, s.fixed(args[0], rdi), s.fixed(args[1], rsi), s.fixed(args[2], rcx))
	in.Traits |= mir.Calls
	if v.Flags.Has(ir.Barrier) {
		in.Op = opMoveBlock
	}
}

func (s *selector) selectCopy(v *ir.Value) {
	to, from := v.Args[0], v.Args[1]
	size := s.f.Source.Const(ir.I64, v.Int)
	if v.Int > maxInlineCopy {
		s.callBlockStub(v, abi.StubMove, to, from, size)
		return
	}
	for offset, t := range pieces(int(v.Int)) {
		piece := s.step(opLoad, t, s.pointee(from, offset))
		s.b.Emit(opStore, t, s.pointee(to, offset), piece)
	}
	switch {
	case !v.Flags.Has(ir.Barrier):
	case s.optimize:
		s.b.Emit(opRangeBarrier, ir.Void, s.pointee(to, 0), s.b.Immediate(v.Int), s.b.Scratch(ir.I64))
	default:
		s.callStub(abi.StubRangeBarrier, raxAndRDX, s.fixed(to, rdx), s.fixed(size, rax))
	}
}

// pieces yields the offset and the type of each access to a small block. The last may overlap the one before.
func pieces(size int) iter.Seq2[int32, ir.Type] {
	return func(yield func(int32, ir.Type) bool) {
		for offset := 0; offset < size; {
			t := ir.U8
			for _, wider := range [...]ir.Type{ir.U16, ir.I32, ir.I64, ir.V128} {
				if wider.Size() <= size && t.Size() < size-offset {
					t = wider
				}
			}
			offset = min(offset, size-t.Size())
			if !yield(int32(offset), t) {
				return
			}
			offset += t.Size()
		}
	}
}

func (s *selector) selectZero(v *ir.Value) {
	source := s.f.Source
	if v.Int > maxInlineCopy {
		s.callBlockStub(v, abi.StubFill, v.Args[0], source.Const(ir.I32, 0), source.Const(ir.I64, v.Int))
		return
	}
	var zeros mir.Operand
	if v.Int >= halfSize {
		zeros = s.register(source.Const(ir.V128, 0))
	}
	for offset, t := range pieces(int(v.Int)) {
		s.b.Emit(opStore, t, s.pointee(v.Args[0], offset), pick(t == ir.V128, zeros, s.b.Immediate(0)))
	}
}

func (s *selector) selectAtomic(v *ir.Value) {
	slot := s.accessed(v).With(mir.Late)
	switch v.Op {
	case ir.OpAtomicSwap:
		s.b.Emit(opXchg, v.Mem, s.result(v), slot, s.tied(v.Args[1]))
	case ir.OpAtomicAdd:
		s.b.Emit(opXadd, v.Mem, s.result(v), slot, s.tied(v.Args[1]))
	default:
		s.b.Emit(opCmpxchg, v.Mem, s.resultIn(v, rax), slot, s.late(v.Args[1]), s.fixed(v.Args[2], rax)).Clobbers = onlyRAX
	}
	if v.Flags.Has(ir.Barrier) {
		s.emitBarrier(v)
	}
}
