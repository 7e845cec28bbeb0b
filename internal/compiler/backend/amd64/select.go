package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A selection says which instruction a value becomes. It may absorb the values that compute its address or condition;
// those are then emitted only if something else uses them.
type selection struct {
	// operands lists the values that the instruction reads from registers or slots.
	operands []*ir.Value
	address  address
	test     test
	// loaded is the operand that is read straight from memory, at this value's address.
	loaded *ir.Value
}

// An address is base + index<<shift + disp.
type address struct {
	base, index *ir.Value
	shift       uint8
	disp        int32
}

// A test is a condition that sets the flags: left cond right, or left cond 0 if right is nil.
type test struct {
	left, right *ir.Value
	cond        ir.Cond
	masks       bool // it compares left & right with zero
	// machine is the instruction that sets the flags from left and right, or nil. Then cond is Eq to negate it, or Ne.
	machine *asm.Encoding
}

// A selector chooses the instructions of a function.
type selector struct {
	optimize   bool
	values     []valueInfo // by ValueID
	selections []selection // backs valueInfo.selection
	operands   []*ir.Value // backs selection.operands
}

type valueInfo struct {
	// selection is nil for a floating value, and for one that the optimizer has dropped.
	*selection
	uses int32 // by instructions that are emitted
}

func (s *selector) info(v *ir.Value) *valueInfo { return &s.values[v.ID] }

func (s *selector) selectInstructions(f *ir.Func, layout []*ir.Block, optimize bool) {
	s.optimize = optimize
	s.values = cleared(s.values, f.Arena().NumValues())
	s.operands = s.operands[:0]
	if s.optimize {
		// Count the uses in the IR first, to know which loads have only one.
		for _, b := range layout {
			for _, v := range b.Values {
				for _, arg := range v.Args {
					s.info(arg).uses++
				}
			}
		}
	}
	count := 0
	for _, b := range layout {
		count += len(b.Values)
	}
	s.selections = cleared(s.selections, count)
	for _, b := range layout {
		var previous *ir.Value
		for _, v := range b.Values {
			count--
			s.info(v).selection = &s.selections[count]
			s.choose(v, previous)
			previous = v
		}
	}
	if s.optimize {
		for i := range s.values {
			s.values[i].uses = 0
		}
	}
	for _, b := range layout {
		for _, v := range b.Values {
			if v.MustStay() {
				s.demand(v)
			}
		}
	}
}

// demand notes that a value is emitted, and so are its operands.
func (s *selector) demand(v *ir.Value) {
	info := s.info(v)
	info.uses++
	if info.uses == 1 && info.selection != nil {
		for _, operand := range info.operands {
			s.demand(operand)
		}
	}
}

func (s *selector) isEmitted(v *ir.Value) bool { return s.info(v).uses > 0 }

func (s *selector) choose(v, previous *ir.Value) {
	chosen := s.info(v).selection
	rest := v.Args
	switch v.Op {
	case ir.OpLoad, ir.OpStore, ir.OpAtomicSwap, ir.OpAtomicAdd, ir.OpCompareExchange:
		chosen.address = matchAddress(v, v.Args[0], int32(v.Int))
		rest = v.Args[1:]
	case ir.OpIf, ir.OpCheck, ir.OpSelect, ir.OpCountBranch:
		chosen.test = matchTest(v, v.Args[0])
		rest = v.Args[1:]
	case ir.OpCompare:
		chosen.test = matchTest(v, v)
		rest = nil
	case ir.OpMachine:
		if setsFlags(v) {
			chosen.test = matchTest(v, v)
			rest = nil
		}
	case ir.OpResult:
		rest = nil
	case ir.OpAdd:
		if v.Type.IsInteger() && s.optimize {
			if a := matchAddress(v, v, 0); a.base != v && (a.shift > 0 || a.index != nil && a.disp != 0) {
				chosen.address, rest = a, nil
			}
		}
	}
	if s.optimize && chosen.address.base == nil && previous != nil && s.absorbs(v, previous) {
		chosen.loaded = previous
		chosen.address = s.info(previous).address
		rest = v.Args[:len(v.Args)-1]
	}
	if len(rest) == len(v.Args) {
		chosen.operands = rest
		return
	}
	start := len(s.operands)
	for _, operand := range [...]*ir.Value{chosen.address.base, chosen.address.index, chosen.test.left, chosen.test.right} {
		if operand != nil {
			s.operands = append(s.operands, operand)
		}
	}
	s.operands = append(s.operands, rest...)
	chosen.operands = s.operands[start:]
}

// absorbs reports whether v can read its last operand from memory in place of the load just before it.
func (s *selector) absorbs(v, load *ir.Value) bool {
	if load.Op != ir.OpLoad || load.Mem != load.Type || load.MustStay() || s.info(load).uses != 1 {
		return false
	}
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpCheckBounds:
		if v.Args[0] == load && v.Op.IsCommutative() && v.Type.IsInteger() {
			v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		}
		// The first operand may need a scratch register that the address does not.
		return v.Args[1] == load
	case ir.OpMachine:
		enc := encodingOf(v)
		return load.Type.IsVector() && enc != nil && (enc.Roles == "rm" || enc.Roles == "rvm") && v.Args[len(v.Args)-1] == load
	}
	return false
}

// isNear reports whether user may redo a value's work. From another loop that would only keep more registers alive.
func isNear(user, v *ir.Value) bool { return v.Block != nil && v.Block.Loop == user.Block.Loop }

func matchAddress(user, v *ir.Value, disp int32) address {
	a := address{base: v, disp: disp}
	a.base = a.takeConstant(user, a.base, 0)
	if a.base.Op != ir.OpAdd || !isNear(user, a.base) || a.base.Args[1].Op == ir.OpConst {
		return a
	}
	a.base, a.index = a.base.Args[0], a.base.Args[1]
	if isScaled(a.base) && !isScaled(a.index) {
		a.base, a.index = a.index, a.base
	}
	if isScaled(a.index) && isNear(user, a.index) {
		a.index, a.shift = a.index.Args[0], uint8(a.index.Args[1].Int)
	}
	a.base = a.takeConstant(user, a.base, 0)
	a.index = a.takeConstant(user, a.index, a.shift)
	if a.index.Op == ir.OpExtend && a.index.Mem == ir.U32 && a.index.Args[0].Type == ir.I32 && isNear(user, a.index) {
		a.index = a.index.Args[0]
	}
	return a
}

// takeConstant moves what v adds to another value into the displacement, and returns that other value.
func (a *address) takeConstant(user, v *ir.Value, shift uint8) *ir.Value {
	if v.Op != ir.OpAdd || v.Args[1].Op != ir.OpConst || !isNear(user, v) || !asm.FitsDword(v.Args[1].Int) {
		return v
	}
	// Leave room for the offsets within a wide access.
	disp := int64(a.disp) + v.Args[1].Int<<shift
	if !asm.FitsDword(2 * disp) {
		return v
	}
	a.disp = int32(disp)
	return v.Args[0]
}

func isScaled(v *ir.Value) bool {
	return v.Op == ir.OpShl && v.Args[1].Op == ir.OpConst && v.Args[1].Uint() <= 3
}

func matchTest(user, v *ir.Value) test {
	t := test{left: v, cond: ir.Ne}
	// A float comparison for equality takes two flags, which only a branch or a value can combine.
	if v.Op == ir.OpCompare && (v.Block == user.Block || v.Args[1].Op.IsFloating()) &&
		(user == v || user.Op == ir.OpIf || v.Cond > ir.Ne || v.Args[0].Type.IsInteger()) {
		t = test{left: v.Args[0], right: v.Args[1], cond: v.Cond}
		if t.right.IsConst(0) && t.left.Type.IsInteger() {
			t.right = nil
		}
	}
	switch {
	case t.right != nil || t.cond > ir.Ne || t.left.Block != user.Block:
	case t.left.Op == ir.OpAnd:
		t.right = t.left.Args[1]
		t.left = t.left.Args[0]
		t.masks = true
	case setsFlags(t.left):
		t.machine = encodingOf(t.left)
		t.left, t.right = t.left.Args[0], t.left.Args[1]
	}
	return t
}

// maxInlineCopy is the size of the largest block that is copied or cleared without a call.
const maxInlineCopy = 128

// isCall reports whether a value's code may change the registers that a call may.
func isCall(v *ir.Value) bool {
	switch v.Op {
	case ir.OpCall, ir.OpCallIndirect, ir.OpHelper, ir.OpMove, ir.OpFill:
		return true
	case ir.OpCopy, ir.OpZero:
		return v.Int > maxInlineCopy
	}
	return false
}
