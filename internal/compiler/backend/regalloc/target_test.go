package regalloc_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/backend/regalloc"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// The tests have a processor of their own, with so few registers that most functions run out of them.

const mostOperands = 2

var machine = mir.Machine{
	Order:   [...][]mir.Reg{mir.Integers: {0, 1, 2, 3, 4}, mir.Vectors: {5, 6, 7, 8}},
	Kept:    []mir.Reg{3, 4},
	RegName: func(r mir.Reg) string { return fmt.Sprint("r", r) },
	OpName:  func(in *mir.Instr) string { return in.Source.Op.String() },
}

var changedByCalls = mir.SetOf[mir.Reg](0, 1, 2, 5, 6, 7, 8)

// A selector gives each value one instruction. If it has a source of randomness, their operands get random constraints.
type selector struct {
	b      *mir.Builder
	random *rand.Rand
}

// inOrder appends operands that are in the first registers of their classes.
func (s selector) inOrder(operands []mir.Operand, values []*ir.Value, role func(mir.Value) mir.Operand) []mir.Operand {
	var taken [mir.ClassCount]int
	for _, v := range values {
		class := mir.ClassOf(v.Type)
		operands = append(operands, role(s.b.ValueOf(v)).In(machine.Order[class][taken[class]]))
		taken[class]++
	}
	return operands
}

func (s selector) Receive(root *ir.Block) {
	s.b.Emit(mir.Arrive, ir.Void, s.inOrder(nil, root.Arrivals(), mir.Write)...)
}

func (s selector) Select(v *ir.Value) {
	emit := func(operands []mir.Operand) *mir.Instr { return s.b.Emit(mir.FirstOwnOpcode, v.Type, operands...) }
	switch v.Op {
	case ir.OpJump:
		s.b.Emit(mir.Jump, ir.Void)
	case ir.OpCall:
		in := emit(s.inOrder(s.inOrder(nil, s.b.Results(), mir.Write), v.Args, mir.Read))
		in.Clobbers = changedByCalls
		in.Traits |= mir.Calls | mir.IsSafepoint
	case ir.OpReturn:
		emit(s.inOrder(nil, v.Args, mir.Read))
	case ir.OpDiv:
		fixed := min(len(v.Args), 1)
		operands := s.inOrder(s.inOrder(nil, []*ir.Value{v}, mir.Write), v.Args[:fixed], mir.Read)
		emit(s.flexible(operands, v.Args[fixed:])).Clobbers = mir.SetOf[mir.Reg](0, 1)
	case ir.OpPoll:
		emit(s.flexible(nil, v.Args)).Traits |= mir.IsSafepoint
	case ir.OpIf:
		emit(s.flexible(nil, v.Args))
	default:
		operands := s.flexible([]mir.Operand{mir.Write(s.b.ValueOf(v))}, v.Args)
		if s.random != nil && s.random.IntN(5) == 0 {
			operands = append(operands, s.b.Scratch(v.Type))
		}
		emit(operands)
	}
}

func (s selector) flexible(operands []mir.Operand, values []*ir.Value) []mir.Operand {
	hasResult := len(operands) > 0
	for _, v := range values {
		o := mir.Read(s.b.ValueOf(v))
		switch {
		case s.random != nil:
			o.Constraint = []mir.Constraint{mir.InRegister, mir.Anywhere}[s.random.IntN(2)]
			o.Marks = []mir.Marks{0, mir.Late, mir.Tied}[s.random.IntN(3)]
		case v.Op == ir.OpConst:
			continue
		}
		if !hasResult {
			o.Marks &^= mir.Tied
		}
		operands = append(operands, o)
	}
	return operands
}

// A compiler serves all the functions of a test, as in a runtime.
type compiler struct {
	f         mir.Func
	builder   mir.Builder
	allocator regalloc.Allocator
}

func (c *compiler) allocate(source *ir.Func, optimize bool, random *rand.Rand) *mir.Func {
	c.f.Reset(source, &machine, mir.Options{Optimize: optimize})
	c.builder.Begin(&c.f)
	c.builder.Fill(selector{&c.builder, random})
	c.allocator.Allocate(&c.f)
	return &c.f
}
