package amd64

import (
	"math"
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func (s *selector) selectIntegerArithmetic(v *ir.Value) {
	unsigned := v.Flags.Has(ir.Unsigned)
	switch v.Op {
	case ir.OpAdd:
		s.selectAdd(v)
	case ir.OpSub:
		s.binary(opSub, v)
	case ir.OpAnd:
		s.selectAnd(v)
	case ir.OpOr:
		s.binary(opOr, v)
	case ir.OpXor:
		s.binary(opXor, v)
	case ir.OpAddChecked, ir.OpSubChecked:
		s.binary(pick(v.Op == ir.OpAddChecked, opAddFlags, opSub), v)
		s.raiseIf(pick(unsigned, asm.Below, asm.Overflow), abi.FaultOverflow)
	case ir.OpMul:
		s.selectMul(v)
	case ir.OpMulChecked:
		if unsigned {
			s.wide(opMulWide, v, rax)
		} else {
			s.binary(opImul, v)
		}
		s.raiseIf(asm.Overflow, abi.FaultOverflow)
	case ir.OpMulHigh:
		s.wide(pick(unsigned, opMulWide, opImulWide), v, rdx)
	case ir.OpDiv, ir.OpRem:
		s.wide(pick(unsigned, opDiv, opIdiv), v, pick(v.Op == ir.OpDiv, rax, rdx))
	case ir.OpShl:
		s.selectShift(opShl, v)
	case ir.OpShr:
		s.selectShift(pick(unsigned, opShr, opSar), v)
	case ir.OpRotl:
		s.selectShift(opRol, v)
	case ir.OpRotr:
		s.selectShift(opRor, v)
	default:
		s.selectIntegerUnary(v)
	}
}

// binary emits an instruction that overwrites its left operand. If the two may change places, the encoder overwrites either.
func (s *selector) binary(op mir.Opcode, v *ir.Value) {
	x := s.low(v.Args[0])
	y := s.low(v.Args[1])
	_, isImmediate := immediate(y)
	commutes := v.Op.IsCommutative()
	if commutes && !isImmediate && s.isSinkable(x) && !s.isSinkable(y) {
		x, y = y, x
	}
	right := s.sourceOrImmediate(y)
	if commutes && right.Role == mir.Reads {
		right = right.With(mir.Tied)
	} else {
		right = right.With(mir.Late)
	}
	s.b.Emit(op, v.Type, s.result(v), s.tied(x), right)
}

// selectAdd uses LEA where that saves an instruction.
func (s *selector) selectAdd(v *ir.Value) {
	if s.optimize {
		if a := s.matchAddress(v, 0, true); a.base != v && (a.shift > 0 || a.index != nil && a.disp != 0 || a.base.Op == ir.OpLocalAddr) {
			s.b.Emit(opLea, v.Type, s.result(v), s.memory(a))
			return
		}
	}
	s.binary(opAdd, v)
}

func (s *selector) selectAnd(v *ir.Value) {
	x, y := v.Args[0], v.Args[1]
	switch {
	case y.IsConst(math.MaxUint8):
		s.extend(v, x, ir.U8)
	case y.IsConst(math.MaxUint16):
		s.extend(v, x, ir.U16)
	case y.IsConst(math.MaxUint32):
		s.extend(v, x, ir.U32)
	case s.features.BMI && y.Op != ir.OpConst && (s.selectBitTrick(v, x, y) || s.selectBitTrick(v, y, x)):
	default:
		s.binary(opAnd, v)
	}
}

// selectBitTrick emits x & y as one instruction of BMI, if it can.
func (s *selector) selectBitTrick(v, x, y *ir.Value) (isDone bool) {
	switch {
	case s.absorbs(y, ir.OpNot):
		s.b.Emit(opAndn, v.Type, s.result(v), s.register(y.Args[0]), s.source(x))
	case s.absorbs(y, ir.OpAdd) && y.Args[0] == x && y.Args[1].IsConst(-1):
		s.b.Emit(opBlsr, v.Type, s.result(v), s.anywhere(x))
	case s.absorbs(y, ir.OpNeg) && y.Args[0] == x:
		s.b.Emit(opBlsi, v.Type, s.result(v), s.anywhere(x))
	default:
		return false
	}
	return true
}

func (s *selector) selectMul(v *ir.Value) {
	x := v.Args[0]
	n, isImmediate := immediate(v.Args[1])
	isPowerOfTwo := func(n int64) bool { return n > 0 && n&(n-1) == 0 }
	// A hash multiplies what it computed last, so it waits for each product. A shift and an addition are done sooner.
	isChained := s.optimize && x.Op == ir.OpPhi
	switch {
	case !isImmediate:
		s.binary(opImul, v)
	case n == 3 || n == 5 || n == 9:
		value := s.b.ValueOf(x)
		s.b.Emit(opLea, v.Type, s.result(v), s.b.Memory(value, value, mir.Address{Shift: uint8(bits.TrailingZeros64(uint64(n - 1)))}))
	case isChained && n > 2 && isPowerOfTwo(n+1):
		shifted := s.step(opShl, v.Type, s.tied(x), s.b.Immediate(int64(bits.TrailingZeros64(uint64(n+1)))))
		s.b.Emit(opSub, v.Type, s.result(v), shifted.With(mir.Tied), s.anywhere(x).With(mir.Late))
	case isChained && n > 2 && isPowerOfTwo(n-1):
		shifted := s.step(opShl, v.Type, s.tied(x), s.b.Immediate(int64(bits.TrailingZeros64(uint64(n-1)))))
		s.b.Emit(opAdd, v.Type, s.result(v), shifted.With(mir.Tied), s.tied(x))
	default:
		s.b.Emit(opImul, v.Type, s.result(v), s.source(s.low(x)), s.b.Immediate(n))
	}
}

// wide emits a multiplication or division on RDX:RAX. A division writes RDX before it reads the divisor.
func (s *selector) wide(op mir.Opcode, v *ir.Value, result asm.Reg) {
	x, y := v.Args[0], v.Args[1]
	marks := mir.Late
	if op == opMulWide || op == opImulWide {
		marks = 0
		if y.Op == ir.OpConst {
			x, y = y, x
		}
	}
	s.b.Emit(op, v.Type, s.resultIn(v, result), s.fixed(x, rax), s.anywhere(y).With(marks)).Clobbers = raxAndRDX
}

// shiftCount looks through what makes no difference to a count, which the processor takes modulo the width.
func (s *selector) shiftCount(count *ir.Value, shifted ir.Type) *ir.Value {
	mask := int64(8*shifted.Size() - 1)
	for s.isNear(count) {
		keepsMask := count.Op == ir.OpAnd && count.Args[1].Op == ir.OpConst && count.Args[1].Int&mask == mask
		if !keepsMask && count.Op != ir.OpTruncate {
			break
		}
		count = count.Args[0]
	}
	return count
}

func (s *selector) selectShift(op mir.Opcode, v *ir.Value) {
	x := s.low(v.Args[0])
	count := s.shiftCount(v.Args[1], v.Type)
	mask := int64(8*v.Type.Size() - 1)
	isRotation := op == opRol || op == opRor
	switch {
	case count.Op == ir.OpConst && isRotation && s.features.BMI:
		s.b.Emit(opRor, v.Type, s.result(v), s.source(x), s.b.Immediate(pick(op == opRor, count.Int, -count.Int)&mask))
	case count.Op == ir.OpConst:
		s.b.Emit(op, v.Type, s.result(v), s.tied(x), s.b.Immediate(count.Int&mask))
	case s.features.BMI && !isRotation:
		s.b.Emit(op, v.Type, s.result(v), s.source(x), s.register(count))
	default:
		s.b.Emit(op, v.Type, s.result(v), s.tied(x), s.fixed(count, rcx).With(mir.Late))
	}
}

func (s *selector) selectIntegerUnary(v *ir.Value) {
	x := v.Args[0]
	switch op := v.Op; {
	case op == ir.OpNeg:
		s.b.Emit(opNeg, v.Type, s.result(v), s.tied(x))
	case op == ir.OpNot:
		s.b.Emit(opNot, v.Type, s.result(v), s.tied(x))
	case op == ir.OpByteSwap:
		s.b.Emit(opBswap, v.Type, s.result(v), s.source(x).With(mir.Tied))
	case op == ir.OpPopCount:
		s.b.Emit(opPopcnt, v.Type, s.result(v), s.tied(x))
	case s.features.BMI:
		s.b.Emit(pick(op == ir.OpLeadingZeros, opLzcnt, opTzcnt), v.Type, s.result(v), s.tied(x))
	default:
		s.b.Emit(pick(op == ir.OpLeadingZeros, opLzcnt, opTzcnt), v.Type, s.result(v), s.tied(x), s.b.Scratch(v.Type))
	}
}

func (s *selector) selectConversion(v *ir.Value) {
	x := v.Args[0]
	switch op := v.Op; {
	case op == ir.OpExtend:
		s.extend(v, x, v.Mem)
	case op == ir.OpTruncate:
		s.extend(v, x, ir.U32)
	case op == ir.OpIntToFloat:
		s.selectIntToFloat(v)
	case op == ir.OpFloatToInt && v.Flags.Has(ir.Unsigned):
		s.b.Emit(opFloatToUint, v.Type, s.result(v), s.register(x), s.b.Scratch(ir.I64), s.b.Scratch(x.Type))
	case op == ir.OpFloatToInt:
		s.b.Emit(opFloatToInt, v.Type, s.result(v), s.late(x))
	case op == ir.OpFloatToFloat:
		s.b.Emit(opResize, x.Type, s.result(v), s.register(x))
	case v.Type.IsInteger():
		s.b.Emit(opMovdFrom, v.Type, s.result(v), s.register(x))
	case x.Type.IsInteger():
		s.b.Emit(opMovdTo, x.Type, s.result(v), s.source(x))
	default:
		s.b.Emit(opCopyVector, x.Type, s.result(v), s.source(x).With(mir.Tied))
	}
}

// extend gives v a low part of x. A load of x that is at least as wide as the part becomes one of the part.
func (s *selector) extend(v, x *ir.Value, part ir.Type) {
	var from mir.Operand
	switch {
	case s.b.CanSink(x) && x.Mem.Size() >= part.Size():
		from = s.sink(x)
	case s.b.CanSink(x) && part == ir.I32:
		part = x.Mem
		from = s.sink(x)
	default:
		from = s.anywhere(s.low(x))
	}
	switch part {
	case ir.I8:
		s.b.Emit(opMovsx8, v.Type, s.result(v), from)
	case ir.I16:
		s.b.Emit(opMovsx16, v.Type, s.result(v), from)
	case ir.I32:
		s.b.Emit(opMovsxd, v.Type, s.result(v), from)
	case ir.U32:
		s.b.Emit(opMov32, ir.I32, s.result(v), from)
	default:
		s.b.Emit(opLoad, part, s.result(v), from)
	}
}
