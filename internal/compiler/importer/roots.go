package importer

import (
	"slices"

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

type rootCopies struct {
	roots []root
	// heldResults lists the slots in which calls of this statement left pointers. C# keeps many variables there.
	heldResults []heldPart
}

type heldPart struct {
	slot  Variable
	index int
}

func (p part) mayBeAddress(in *types.Type) bool {
	return p.mem == ir.Ptr || p.mem == ir.Byref || p.mem == ir.I64 && in.Kind() != types.Int64 && in.Kind() != types.UInt64
}

func (s *shape) mayHoldAddress() bool {
	return slices.ContainsFunc(s.parts, func(p part) bool { return p.mayBeAddress(s.t) })
}

func (t *translator) keepsRoots() bool { return t.site == nil && t.isUsers() }

// variableOf returns the one that an instruction reads or takes the address of, or nil.
func (t *translator) variableOf(in il.Instruction) *variable {
	switch in.Op {
	case il.Ldarg, il.Ldarga:
		return variableAt(t.args, in.Int())
	case il.Ldloc, il.Ldloca:
		return variableAt(t.locals, in.Int())
	}
	return nil
}

func (t *translator) rootOf(v *variable) *root {
	if i := slices.IndexFunc(t.roots, func(r root) bool { return r.variable == v }); i >= 0 {
		return &t.roots[i]
	}
	return nil
}

func (t *translator) planRoots() {
	if !t.keepsRoots() {
		return
	}
	for _, variables := range [][]variable{t.args, t.locals} {
		for i, v := range variables {
			if v.shape.mayHoldAddress() {
				t.roots = append(t.roots, root{variable: &variables[i], lastUse: -1})
			}
		}
	}
	type branch struct{ from, to int }
	var branches []branch
	for offset := 0; offset < len(t.body.Code); {
		in := t.decode(offset)
		if r := t.rootOf(t.variableOf(in)); r != nil {
			r.lastUse = offset
		} else if in.Op.Operand().IsBranch() {
			branches = append(branches, branch{offset, in.Target()})
		}
		for i := range in.SwitchLen() {
			branches = append(branches, branch{offset, in.SwitchTarget(i)})
		}
		offset = in.Next
	}
	for i := range t.roots {
		r := &t.roots[i]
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
		r.lastExit = max(r.lastExit, t.decode(max(r.lastUse, 0)).Next)
	}
}

func (t *translator) setRoot(number Variable, part int, v *ir.Value) {
	t.guard(ir.GuardRoot, number*ir.MaxResults+Variable(part), 0, v)
}

// guardRoot comes with each change of a variable. An item without parts drops it.
func (t *translator) guardRoot(v *variable, it item) {
	r := t.rootOf(v)
	if r == nil || it.parts[0] != nil && int(t.pos.Offset) > r.lastUse {
		return
	}
	for i, part := range v.shape.parts {
		if value := it.parts[i]; value == nil {
			t.setRoot(v.number, i, t.word(0))
		} else if part.mayBeAddress(v.shape.t) {
			t.setRoot(v.number, i, value)
		}
	}
}

// guardRoots follows each instruction of a block, and brings the copies up to date at the end of a statement.
func (t *translator) guardRoots(b *block, in il.Instruction) {
	if t.block == nil || !t.keepsRoots() {
		return
	}
	if r := t.rootOf(t.variableOf(in)); r != nil && (in.Op == il.Ldloca || in.Op == il.Ldarga) {
		r.isStale = true
	}
	if len(t.stack) > 0 {
		return
	}
	for _, held := range t.heldResults {
		t.setRoot(held.slot, held.index, t.word(0))
	}
	t.heldResults = t.heldResults[:0]
	t.dropRoots(b)
	for i := range t.roots {
		if r := &t.roots[i]; r.isStale && t.next <= r.lastUse {
			t.guardRoot(r.variable, t.read(r.variable))
		}
		t.roots[i].isStale = false
	}
}

// dropRoots needs an empty stack, since a variable's last value may lie there.
func (t *translator) dropRoots(b *block) {
	for i := range t.roots {
		if r := &t.roots[i]; len(t.stack) == 0 && r.lastUse < t.next && b.offset <= r.lastExit && r.droppedIn != b {
			r.droppedIn = b
			t.guardRoot(r.variable, item{})
		}
	}
}

// holdResult follows a call that may have left a value of some type on the stack.
func (t *translator) holdResult(class *types.Type) {
	if t.block == nil || !t.keepsRoots() || class.Kind() == types.Void || class.Kind() == types.ByRef {
		return
	}
	slot := Variable(len(t.args) + len(t.locals) + len(t.stack))
	s := t.shape(class)
	for i, part := range s.parts {
		if !s.inMemory && part.mayBeAddress(class) {
			t.heldResults = append(t.heldResults, heldPart{slot, i})
			t.setRoot(slot, i, t.top(1)[0].parts[i])
		}
	}
}
