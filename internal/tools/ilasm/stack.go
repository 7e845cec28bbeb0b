package ilasm

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
)

// The stack's types are carried along every branch and into every handler. Where paths meet they are merged, and the
// code after is visited again if that changed them. Nothing is verified: what cannot be known is shown as "?".

const (
	// shownSlots is how much of a stack's top is shown, and merged.
	shownSlots  = 16
	maxSlotText = 512
	// maxVisits is how often the stack before one instruction may change.
	maxVisits = 8
)

// A value is the type of a stack slot. Null and the unknown have no signature.
type value struct {
	sig  *metadata.TypeSig
	text string
}

var (
	unknownValue = value{text: "?"}
	nullValue    = value{text: "null"}
)

// A stack is immutable, so that instructions share what lies below its top. The empty one is nil.
type stack struct {
	top   value
	below *stack
}

func (s *stack) pop() (value, *stack) {
	if s == nil {
		return unknownValue, nil
	}
	return s.top, s.below
}

// String puts the top last.
func (s *stack) String() string {
	var slots []string
	for ; s != nil && len(slots) < shownSlots; s = s.below {
		slots = append(slots, s.top.text)
	}
	if s != nil {
		slots = append(slots, "...")
	}
	slices.Reverse(slots)
	return "[" + strings.Join(slots, ", ") + "]"
}

// merge returns s itself if it already covers the other stack.
func (s *stack) merge(other *stack, slots int) *stack {
	if s == other || s == nil || other == nil || slots == 0 {
		return s
	}
	top := s.top.merge(other.top)
	below := s.below.merge(other.below, slots-1)
	if top.text == s.top.text && below == s.below {
		return s
	}
	return &stack{top, below}
}

// merge gives object for two different references, as their common base may be in another assembly.
func (v value) merge(other value) value {
	switch {
	case v.text == other.text, other.sig == nil:
		return v
	case v.sig == nil:
		return other
	case isReference(v.sig) && isReference(other.sig):
		return primitive(metadata.ElementObject)
	case v.is(metadata.ElementI4), v.is(metadata.ElementR4) && other.is(metadata.ElementR8):
		return other // An enum, or a wider number, says more.
	}
	return v
}

func (v value) is(element metadata.ElementType) bool { return v.sig != nil && v.sig.Element == element }

// A tracer follows the stack through one method.
type tracer struct {
	types     *slotTypes
	code      *code
	arguments []metadata.TypeSig
	before    []*stack
	visits    []uint8
	pending   []int
}

// stacks returns what is on the stack after each instruction.
func traceStacks(types *slotTypes, c *code) []string {
	n := len(c.instructions)
	t := &tracer{types: types, code: c, arguments: types.argumentTypes(c.method), before: make([]*stack, n), visits: make([]uint8, n)}
	for _, clause := range c.body.Clauses {
		t.enterHandler(clause)
	}
	t.reach(0, nil)
	texts := slices.Repeat([]string{"unreachable"}, n)
	for len(t.pending) > 0 {
		i := t.pending[len(t.pending)-1]
		t.pending = t.pending[:len(t.pending)-1]
		in := c.instructions[i]
		after := &stack{top: unknownValue}
		_ = try(func() { after = t.step(in.Expand(), t.before[i]) }) // The instruction's own line reports it.
		texts[i] = after.String()
		if in.Op.Operand().IsBranch() {
			t.reach(in.Target(), after)
		}
		for target := range in.SwitchLen() {
			t.reach(in.SwitchTarget(target), after)
		}
		if in.Op.Flow().FallsThrough() {
			t.reach(in.Next, after)
		}
	}
	return texts
}

func (t *tracer) enterHandler(clause il.Clause) {
	var entry *stack
	switch clause.Kind {
	case il.ClauseCatch:
		entry = &stack{top: unknownValue}
		_ = try(func() { entry.top = t.referenceTo(clause.Class) }) // The clause's own line reports it.
	case il.ClauseFilter:
		entry = &stack{top: primitive(metadata.ElementObject)}
		t.reach(clause.FilterStart, entry)
	}
	t.reach(clause.Handler.Start, entry)
	t.reach(clause.Try.Start, nil)
}

func (t *tracer) reach(offset int, s *stack) {
	i, ok := t.code.index(offset)
	if !ok || t.visits[i] == maxVisits {
		return
	}
	if t.visits[i] > 0 {
		s = t.before[i].merge(s, shownSlots)
		if s == t.before[i] {
			return
		}
	}
	t.before[i] = s
	t.visits[i]++
	t.pending = append(t.pending, i)
}

// step returns the stack after an instruction in its general form.
func (t *tracer) step(in il.Instruction, s *stack) *stack {
	switch in.Op {
	case il.Call, il.Callvirt, il.Calli, il.Newobj:
		return t.call(in, s)
	case il.Dup:
		top, _ := s.pop()
		return &stack{top, s}
	case il.Ret, il.Leave, il.Endfinally, il.Throw, il.Rethrow:
		return nil
	}
	var operands [3]value
	for i := in.Op.Pops() - 1; i >= 0; i-- {
		operands[i], s = s.pop()
	}
	if in.Op.Pushes() == 0 {
		return s
	}
	return &stack{t.result(in, operands[0], operands[1]), s}
}

func (t *tracer) call(in il.Instruction, s *stack) *stack {
	var callee reference
	if in.Op == il.Calli {
		callee.signature = t.types.module.StandAloneSig(in.Token())
		_, s = s.pop()
	} else {
		callee = t.types.speller.reference(in.Token())
	}
	sig := must(metadata.ParseMethodSig(callee.signature))
	for range sig.Params {
		_, s = s.pop()
	}
	if in.Op == il.Newobj {
		return &stack{t.types.valueOf(t.types.typeOf(callee.parent)), s}
	}
	if hasImplicitThis(&sig) {
		_, s = s.pop()
	}
	if sig.Result.Unmodified().Element == metadata.ElementVoid {
		return s
	}
	return &stack{t.types.valueOf(t.types.instantiate(&sig.Result, callee)), s}
}
