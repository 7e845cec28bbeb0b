package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A program may exit while methods run. For the checker's search for leaks, each of the user's methods keeps a copy of
// the pointers that it may still use, and of no others.

// A Variable names an argument or a local. Locals count on from the last argument, and the stack's slots from the last local.
type Variable int

func (Variable) String() string { return "a variable" }

// A root is a variable that may hold a pointer.
type root struct {
	*variable
	// No instruction after lastUse can lead to a use, and none up to there branches past lastExit.
	lastUse, lastExit int
	// isStale says that its address was taken in this statement, and droppedIn is the last block that has dropped it.
	isStale   bool
	droppedIn *block
}

// roots keeps those copies up to date for one method.
type roots struct {
	b     *irgen.Builder
	mem   *irgen.Memory
	il    *reader
	stack *stack
	vars  *variables

	all []root
	// heldResults lists the slots in which calls of this statement left pointers. C# keeps many variables there.
	heldResults []heldPart
}

type heldPart struct {
	slot  Variable
	index int
}

func mayBeAddress(p irgen.Part, in *types.Type) bool {
	return p.Mem == ir.Ptr || p.Mem == ir.Byref || p.Mem == ir.I64 && in.Kind() != types.Int64 && in.Kind() != types.UInt64
}

func mayHoldAddress(s *irgen.Shape) bool {
	return slices.ContainsFunc(s.Parts, func(p irgen.Part) bool { return mayBeAddress(p, s.Type) })
}

// variableOf returns the one that an instruction reads or takes the address of, or nil.
func (rs *roots) variableOf(in il.Instruction) *variable {
	switch in.Op {
	case il.Ldarg, il.Ldarga, il.Ldloc, il.Ldloca:
		return rs.vars.named(in)
	}
	return nil
}

// begin makes the first copies, of the method's arguments.
func (rs *roots) begin(args []irgen.Item) {
	rs.plan()
	for i := range args {
		rs.update(&rs.vars.args[i], args[i])
	}
}

func (rs *roots) rootOf(v *variable) *root {
	if i := slices.IndexFunc(rs.all, func(r root) bool { return r.variable == v }); i >= 0 {
		return &rs.all[i]
	}
	return nil
}

// plan finds the variables that may hold pointers, and where each is last used.
func (rs *roots) plan() {
	for _, variables := range [][]variable{rs.vars.args, rs.vars.locals} {
		for i, v := range variables {
			if mayHoldAddress(v.shape) {
				rs.all = append(rs.all, root{variable: &variables[i], lastUse: -1})
			}
		}
	}
	type branch struct{ from, to int }
	var branches []branch
	for offset := 0; offset < len(rs.il.body.Code); {
		in := rs.il.decode(offset)
		if r := rs.rootOf(rs.variableOf(in)); r != nil {
			r.lastUse = offset
		} else if in.Op.Operand().IsBranch() {
			branches = append(branches, branch{offset, in.Target()})
		}
		for i := range in.SwitchLen() {
			branches = append(branches, branch{offset, in.SwitchTarget(i)})
		}
		offset = in.Next
	}
	for i := range rs.all {
		r := &rs.all[i]
		for _, b := range branches {
			if b.to <= r.lastUse {
				r.lastUse = max(r.lastUse, b.from)
			}
		}
		for _, b := range branches {
			if b.from <= r.lastUse {
				r.lastExit = max(r.lastExit, b.to)
			}
		}
		r.lastExit = max(r.lastExit, rs.il.decode(max(r.lastUse, 0)).Next)
	}
}

func (rs *roots) setRoot(number Variable, part int, v *ir.Value) {
	emitGuard(rs.b, ir.GuardRoot, number*ir.MaxResults+Variable(part), 0, v)
}

// update comes with each change of a variable. An item without parts drops it.
func (rs *roots) update(v *variable, it irgen.Item) {
	r := rs.rootOf(v)
	if r == nil || it.Parts[0] != nil && int(rs.b.Pos.Offset) > r.lastUse {
		return
	}
	for i, part := range v.shape.Parts {
		if value := it.Parts[i]; value == nil {
			rs.setRoot(v.number, i, rs.b.Word(0))
		} else if mayBeAddress(part, v.shape.Type) {
			rs.setRoot(v.number, i, value)
		}
	}
}

// afterInstruction follows each instruction of a block, and brings the copies up to date at the end of a statement.
func (rs *roots) afterInstruction(b *block, in il.Instruction) {
	if r := rs.rootOf(rs.variableOf(in)); r != nil && (in.Op == il.Ldloca || in.Op == il.Ldarga) {
		r.isStale = true
	}
	if rs.stack.depth() > 0 {
		return
	}
	for _, held := range rs.heldResults {
		rs.setRoot(held.slot, held.index, rs.b.Word(0))
	}
	rs.heldResults = rs.heldResults[:0]
	rs.dropDead(b)
	for i := range rs.all {
		if r := &rs.all[i]; r.isStale && rs.il.next <= r.lastUse {
			rs.update(r.variable, rs.vars.read(r.variable))
		}
		rs.all[i].isStale = false
	}
}

// dropDead clears the copies of the variables that have no more uses. It needs an empty stack, since a last value may lie there.
func (rs *roots) dropDead(b *block) {
	for i := range rs.all {
		if r := &rs.all[i]; rs.stack.depth() == 0 && r.lastUse < rs.il.next && b.offset <= r.lastExit && r.droppedIn != b {
			r.droppedIn = b
			rs.update(r.variable, irgen.Item{})
		}
	}
}

// holdResult follows a call that may have left a value of some type on the stack.
func (rs *roots) holdResult(class *types.Type) {
	if class.Kind() == types.Void || class.Kind() == types.ByRef {
		return
	}
	slot := Variable(len(rs.vars.args) + len(rs.vars.locals) + rs.stack.depth())
	s := rs.mem.Shape(class)
	for i, part := range s.Parts {
		if !s.InMemory && mayBeAddress(part, class) {
			rs.heldResults = append(rs.heldResults, heldPart{slot, i})
			rs.setRoot(slot, i, rs.stack.top(1)[0].Parts[i])
		}
	}
}
