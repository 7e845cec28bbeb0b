package amd64

import (
	"math"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A test is a condition that sets the flags.
type test struct {
	kind testKind
	// right is nil for a comparison with zero.
	left, right *ir.Value
	cond        ir.Cond
	// maySink says that nothing else needs the values that the test stands for, so it may load its operands itself.
	maySink bool
	// named is the value whose instruction sets the flags, for that kind.
	named *ir.Value
}

type testKind uint8

// For all but the first, cond is Eq or Ne, and compares the outcome with zero.
const (
	compares   testKind = iota // left cond right
	masks                      // left & right
	testsBit                   // left >> right & 1
	namedFlags                 // an instruction that a program names, on left and right
)

func (t test) isFloatEquality() bool { return t.left.Type.IsFloat() && t.cond <= ir.Ne }

// matchTest takes as much as it can into the test of whether v is not zero.
func (s *selector) matchTest(user, v *ir.Value) test {
	t := test{left: v, cond: ir.Ne, maySink: true}
	absorb := func(part *ir.Value) { t.maySink = t.maySink && (part == user || s.b.HasOneUse(part)) }
	// A float comparison for equality takes two flags, which only a branch or a value can combine.
	if v.Op == ir.OpCompare && (v.Block == user.Block || v.Args[1].Op.IsFloating() || s.absorbs(v, ir.OpCompare)) &&
		(user == v || user.Op == ir.OpIf || v.Cond > ir.Ne || v.Args[0].Type.IsInteger()) {
		absorb(v)
		t.left, t.right = v.Args[0], v.Args[1]
		t.cond = v.Cond
		if t.right.IsConst(0) && t.left.Type.IsInteger() {
			t.right = nil
		}
	}
	switch inner := t.left; {
	case t.right != nil || t.cond > ir.Ne || inner.Block != user.Block:
	case inner.Op == ir.OpAnd && (!s.optimize || s.b.HasOneUse(inner)):
		absorb(inner)
		t.left, t.right = inner.Args[0], inner.Args[1]
		t.kind = masks
		s.matchBitTest(&t)
	case setsFlags(inner):
		t.left, t.right = inner.Args[0], inner.Args[1]
		t.kind, t.named = namedFlags, inner
	}
	return t
}

func (s *selector) matchBitTest(t *test) {
	isBit := func(v *ir.Value) bool { return s.absorbs(v, ir.OpShl) && v.Args[0].IsConst(1) }
	switch x, y := t.left, t.right; {
	case y.IsConst(1) && s.absorbs(x, ir.OpShr) && x.Args[1].Op != ir.OpConst:
		t.left, t.right = x.Args[0], x.Args[1]
	case isBit(y):
		t.right = y.Args[1]
	case isBit(x):
		t.left, t.right = y, x.Args[1]
	default:
		return
	}
	t.kind = testsBit
}

var integerConditions = [ir.CondCount]asm.Condition{
	asm.Equal, asm.NotEqual, asm.Less, asm.GreaterOrEqual, asm.LessOrEqual, asm.Greater,
	asm.Below, asm.AboveOrEqual, asm.BelowOrEqual, asm.Above,
}

// emitTest sets the flags, and returns the condition under which the test holds.
func (s *selector) emitTest(t test) asm.Condition {
	switch {
	case t.kind == namedFlags:
		s.b.Emit(opNamed, t.left.Type, s.register(t.left), s.anywhere(t.right)).Source = t.named
		holds := encodingOf(t.named).Holds
		return pick(t.cond == ir.Ne, holds, holds^1)
	case t.kind == testsBit:
		s.b.Emit(opBitTest, t.left.Type, s.register(t.left), s.register(s.shiftCount(t.right, t.left.Type)))
		return pick(t.cond == ir.Ne, asm.Below, asm.AboveOrEqual)
	case t.left.Type.IsFloat():
		return s.compareFloats(t)
	}
	return s.compareIntegers(t)
}

// operandOf returns one that may be in memory.
func (s *selector) operandOf(t test, v *ir.Value) mir.Operand {
	if t.maySink {
		return s.source(v)
	}
	return s.anywhere(v)
}

func (s *selector) compareIntegers(t test) asm.Condition {
	op := pick(t.kind == masks, opTest, opCmp)
	width := t.left.Type
	if t.right != nil && (t.left.Op == ir.OpConst || t.right.Op != ir.OpConst && t.maySink && s.isSinkable(t.left)) {
		t.left, t.right = t.right, t.left
		t.cond = t.cond.Swapped()
	}
	n, isImmediate := int64(0), true
	if t.right != nil {
		n, isImmediate = immediate(t.right)
	}
	// A byte or a character that is compared with a small number need not be widened.
	isSmall := t.left.Mem == ir.U8 || t.left.Mem == ir.U16
	switch {
	case !isImmediate:
		s.b.Emit(op, width, s.register(s.low(t.left)), s.operandOf(t, s.low(t.right)))
	case op == opCmp && isSmall && t.maySink && s.b.CanSink(t.left) && 0 <= n && n <= math.MaxInt8 && (t.cond <= ir.Ne || t.cond >= ir.LtU):
		s.b.Emit(op, t.left.Mem, s.sink(t.left), s.b.Immediate(n))
	default:
		s.b.Emit(op, width, s.operandOf(t, s.low(t.left)), s.b.Immediate(n))
	}
	return integerConditions[t.cond]
}

// compareFloats orders the operands so that one condition covers the case of NaN, which looks like "below".
func (s *selector) compareFloats(t test) asm.Condition {
	if t.cond == ir.Lt || t.cond == ir.Le || t.cond == ir.GtU || t.cond == ir.GeU {
		t.left, t.right = t.right, t.left
		t.cond = t.cond.Swapped()
	}
	s.b.Emit(opUcomis, t.left.Type, s.register(t.left), s.operandOf(t, t.right))
	return floatConditions[t.cond]
}

var floatConditions = [ir.CondCount]asm.Condition{
	ir.Eq: asm.Equal, ir.Ne: asm.NotEqual, ir.Gt: asm.Above,
	ir.Ge: asm.AboveOrEqual, ir.LtU: asm.Below, ir.LeU: asm.BelowOrEqual,
}

// onFlags emits an instruction that reads the flags.
func (s *selector) onFlags(cc asm.Condition, op mir.Opcode, t ir.Type, operands ...mir.Operand) *mir.Instr {
	in := s.b.Emit(op, t, operands...)
	in.Cond = uint8(cc)
	return in
}

func (s *selector) raiseIf(cc asm.Condition, fault abi.Fault) {
	s.onFlags(cc, opRaiseIf, ir.Void).Imm = int64(fault)
}

func (s *selector) selectCompare(v *ir.Value) {
	t := s.matchTest(v, v)
	cc := s.emitTest(t)
	if t.isFloatEquality() {
		s.onFlags(cc, opSetEquality, ir.I32, s.result(v), s.b.Scratch(ir.I32))
	} else {
		s.onFlags(cc, opSetcc, ir.I32, s.result(v))
	}
}

func (s *selector) selectChoice(v *ir.Value) {
	cc := s.emitTest(s.matchTest(v, v.Args[0]))
	s.onFlags(cc, opCmov, v.Type, s.result(v), s.tied(v.Args[1]), s.tied(v.Args[2]))
}
