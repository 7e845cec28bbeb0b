package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A mark says what is special about an offset in IL.
type mark uint8

const (
	startsInstruction mark = 1 << iota
	startsBlock
	startsLoop
	isEntered // control gets here in at least one way
	isJoin    // and in another
)

// A reader decodes a method's IL, and knows its structure. For a method without IL its body is nil.
type reader struct {
	body    *types.Body
	marks   []mark // by offset
	clauses clauseMap
	// changedArgs has a bit for each argument that is written, or has its address taken.
	changedArgs uint64
	hasRethrow  bool
	// exposesFrame is nil until a tail call needs to know.
	exposesFrame *bool

	// next is the offset of the instruction to translate next. Whoever translates two at once moves it on.
	next     int
	prefixes prefixes
}

// prefixes are those of the current instruction.
type prefixes struct {
	volatile    ir.Flags
	constrained *types.Type
	isTail      bool
	isReadOnly  bool
}

// scan makes one pass over a body, to find where its blocks and loops start.
func (r *reader) scan(body *types.Body, marks *slab[mark]) {
	r.body = body
	code := r.body.Code
	if len(code) == 0 {
		irgen.Invalid("the body is empty")
	}
	if err := r.body.CheckClauses(); err != nil {
		irgen.Invalid(err.Error())
	}
	r.marks = marks.take(len(code) + 1)
	r.clauses = mapClauses(r.body.Clauses)
	r.markEntry(0, -1)
	for _, clause := range r.body.Clauses {
		r.marks[clause.Try.Start] |= startsBlock
		r.marks[clause.Try.End] |= startsBlock
		r.marks[clause.Handler.End] |= startsBlock
		r.markEntry(clause.Handler.Start, -1)
		if clause.Kind == il.ClauseFilter {
			r.markEntry(clause.FilterStart, -1)
		}
	}
	for offset := 0; offset < len(code); {
		in := r.decode(offset)
		r.marks[offset] |= startsInstruction
		r.scanInstruction(in)
		offset = in.Next
	}
	for _, m := range r.marks[:len(code)] {
		if m&startsBlock != 0 && m&startsInstruction == 0 {
			irgen.Invalid("control enters the middle of an instruction")
		}
	}
}

func (r *reader) scanInstruction(in il.Instruction) {
	switch {
	case in.Op.Operand().IsBranch():
		r.markEntry(in.Target(), in.Offset)
	case in.Op == il.Switch:
		for i := range in.SwitchLen() {
			r.markEntry(in.SwitchTarget(i), in.Offset)
		}
	case in.Op == il.Starg || in.Op == il.Ldarga:
		r.changedArgs |= 1 << min(in.Int(), 63)
	case in.Op == il.Rethrow:
		r.hasRethrow = true
	}
	flow := in.Op.Flow()
	if flow.EndsBlock() {
		r.marks[in.Next] |= startsBlock
	}
	if flow.FallsThrough() {
		r.countEntry(in.Next)
	}
}

func (r *reader) markEntry(target, from int) {
	r.marks[target] |= startsBlock
	if target <= from {
		r.marks[target] |= startsLoop
	}
	r.countEntry(target)
}

func (r *reader) countEntry(offset int) {
	if r.marks[offset]&isEntered != 0 {
		r.marks[offset] |= isJoin
	}
	r.marks[offset] |= isEntered
}

func (r *reader) has(offset int, m mark) bool { return r.marks[offset]&m != 0 }

func (r *reader) decode(offset int) il.Instruction {
	in, err := il.Decode(r.body.Code, offset)
	if err != nil {
		irgen.Invalid(err.Error())
	}
	return in.Expand()
}

// peek returns the instruction at an offset, or a nop if control can also reach it from elsewhere.
func (r *reader) peek(offset int) il.Instruction {
	if r.body == nil || offset >= len(r.body.Code) || r.marks[offset]&startsBlock != 0 {
		return il.Instruction{Op: il.Nop, Offset: offset, Next: offset}
	}
	return r.decode(offset)
}

func (r *reader) notePrefix(in il.Instruction) {
	following := r.peek(in.Next)
	for following.Op.Flow() == il.FlowPrefix {
		following = r.peek(following.Next)
	}
	op, isAllowed := following.Op, true
	switch in.Op {
	case il.Volatile, il.Unaligned:
		isAllowed = il.LdindI1 <= op && op <= il.StindR8 || slices.Contains(accessOpcodes, op)
		if in.Op == il.Volatile {
			r.prefixes.volatile = ir.Volatile
		}
	case il.Tail:
		r.prefixes.isTail, isAllowed = true, op == il.Call || op == il.Callvirt || op == il.Calli
	case il.Constrained:
		r.prefixes.constrained = r.typeOperand(in)
		isAllowed = op == il.Call || op == il.Callvirt || op == il.Ldftn
	case il.Readonly:
		r.prefixes.isReadOnly, isAllowed = true, op == il.Ldelema || op == il.Call || op == il.Callvirt
	}
	if !isAllowed {
		irgen.Invalid(in.Op.String() + " cannot come before " + op.String())
	}
}

var accessOpcodes = []il.Opcode{il.StindI, il.Ldfld, il.Stfld, il.Ldsfld, il.Stsfld, il.Ldobj, il.Stobj, il.Initblk, il.Cpblk, il.Initobj}

func operandOf[T types.Member](r *reader, token metadata.Token) T {
	member, ok := r.body.Scope.Member(token).(T)
	if !ok {
		irgen.Invalid("a token is of the wrong kind")
	}
	return member
}

func (r *reader) typeOperand(in il.Instruction) *types.Type {
	return operandOf[*types.Type](r, in.Token())
}

// isLoopTest reports whether the code at start is a short test that ends in a branch back to top.
func (r *reader) isLoopTest(start, top int) bool {
	const longest = 40
	if start <= top || r.marks[start]&startsLoop != 0 {
		return false
	}
	for in := r.decode(start); in.Op != il.Nop && in.Next-start <= longest; in = r.peek(in.Next) {
		if in.Op.Flow().EndsBlock() {
			return in.Op.Flow() == il.FlowConditional && in.Op != il.Switch && in.Target() == top
		}
	}
	return false
}

// returnsAt reports whether the code at an offset only goes on to return.
func (r *reader) returnsAt(offset int) bool {
	const mostSteps = 64
	for range mostSteps {
		in, err := il.Decode(r.body.Code, offset)
		switch {
		case err != nil:
			return false
		case in.Op == il.Nop:
			offset = in.Next
		case in.Expand().Op == il.Br:
			offset = in.Target()
		default:
			return in.Op == il.Ret
		}
	}
	return false
}

// mayBeReferredTo reports whether a callee might need the method's frame, for an address in it or for what it pins.
func (r *reader) mayBeReferredTo() bool {
	if r.exposesFrame == nil {
		r.exposesFrame = new(exposesFrame(r.body))
	}
	return *r.exposesFrame
}

func exposesFrame(body *types.Body) bool {
	for in, err := il.Decode(body.Code, 0); err == nil; in, err = il.Decode(body.Code, in.Next) {
		op := in.Expand().Op
		if op == il.Ldloca || op == il.Ldarga || op == il.Localloc {
			return true
		}
	}
	return slices.ContainsFunc(body.Variables, func(v types.Variable) bool { return v.Pinned })
}
