package ir

import (
	"fmt"
	"slices"
)

// Verify returns the first way in which the function breaks the rules of the IR, or nil. It prunes the function.
func (f *Func) Verify() error {
	if len(f.Blocks) == 0 || len(f.Entry().Preds) > 0 {
		return fmt.Errorf("the entry block is missing or has predecessors")
	}
	for i, b := range f.Blocks {
		if problem := b.shapeProblem(); problem != "" {
			return fmt.Errorf("b%d %s", i, problem)
		}
	}
	f.Analyze()
	defined := make([]bool, f.arena.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			defined[v.ID] = true
		}
	}
	seen := make([]bool, len(defined))
	for i, b := range f.Blocks {
		for j, v := range b.Values {
			problem := v.operandProblem(defined, seen)
			if problem == "" {
				problem = f.typeProblem(v)
			}
			if problem != "" {
				return fmt.Errorf("value %d of b%d, %s, %s", j, i, v.Op, problem)
			}
			seen[v.ID] = true
		}
	}
	return nil
}

func (b *Block) shapeProblem() string {
	if len(b.Values) == 0 || !b.Terminator().Op.IsTerminator() {
		return "has no terminator"
	}
	for i, v := range b.Values {
		switch {
		case v.Block != b || v.Op <= OpContext:
			return "holds a value that belongs elsewhere"
		case v.Op.IsTerminator() && i < len(b.Values)-1:
			return "goes on after a terminator"
		case v.Op <= OpCaught && i >= len(b.Arrivals()):
			return "has a phi or parameter that is not at its start"
		case v.Op == OpResult && (i == 0 || b.Values[i-1] != v.Args[0] && b.Values[i-1].Op != OpResult):
			return "has a result that does not follow its call"
		}
	}
	want := map[Op]int{OpJump: 1, OpIf: 2, OpSwitch: max(len(b.Succs), 1)}[b.Terminator().Op]
	if len(b.Succs) != want {
		return "has the wrong number of successors"
	}
	for i, succ := range b.Succs {
		if slices.Index(b.Succs, succ) != i || !slices.Contains(succ.Preds, b) {
			return "has an edge twice, or one that its successor lacks"
		}
	}
	for _, pred := range b.Preds {
		if !slices.Contains(pred.Succs, b) {
			return "has an edge that its predecessor lacks"
		}
	}
	return ""
}

func (v *Value) operandProblem(defined, seen []bool) string {
	if want := int(ops[v.Op].args); want >= 0 && want != len(v.Args) || v.Op == OpPhi && len(v.Args) != len(v.Block.Preds) {
		return "has the wrong number of operands"
	}
	for i, arg := range v.Args {
		switch {
		case arg.Op.IsFloating():
		case !defined[arg.ID]:
			return "uses a value that is in no block"
		case v.Op == OpPhi:
			if !arg.Block.Dominates(v.Block.Preds[i]) {
				return "has an operand that does not reach its edge"
			}
		case !arg.Block.Dominates(v.Block) || arg.Block == v.Block && !seen[arg.ID]:
			return "uses a value that does not dominate it"
		}
	}
	return ""
}

// Matches reports whether a value of type t may stand where one of another type is wanted.
func (t Type) Matches(other Type) bool { return t == other || t.IsWord() && other.IsWord() }

func (f *Func) typeProblem(v *Value) string {
	var want []Type
	switch op := v.Op; {
	case op == OpPhi, OpAdd <= op && op <= OpRoundEven && (op < OpShl || op > OpRotr):
		want = slices.Repeat([]Type{v.Type}, len(v.Args))
	case OpShl <= op && op <= OpRotr:
		want = []Type{v.Type, v.Args[1].Type}
	case op == OpCompare, op == OpCheckBounds:
		want = []Type{v.Args[0].Type, v.Args[0].Type}
	case op == OpSelect:
		want = []Type{v.Args[0].Type, v.Type, v.Type}
	case op == OpLoad, op == OpZero, op == OpCheckNull, op == OpTruncate, op == OpAllocArray, op == OpStackAlloc:
		want = []Type{Ptr}
	case op == OpStore, op == OpAtomicSwap, op == OpAtomicAdd:
		want = []Type{Ptr, v.Mem.Widened()}
	case op == OpWithLane:
		want = []Type{v.Type, v.Mem.Widened()}
	case op.IsOnLanes():
		if !slices.Contains(LaneTypes[:], v.Mem) {
			return "has no type of lane"
		}
		want = v.laneOperandTypes()
	case op == OpReturn:
		want = f.Signature.Results
	case op == OpHelper:
		want = slices.Repeat([]Type{Ptr}, min(len(v.Args), 3))
	case op == OpCall, op == OpCallIndirect, op == OpTailCall, op == OpTailCallIndirect:
		want = v.argumentTypes()
	default:
		return ""
	}
	if !slices.EqualFunc(v.Args, want, func(arg *Value, t Type) bool { return arg.Type.Matches(t) }) {
		return fmt.Sprintf("wants operands of types %v", want)
	}
	return ""
}

func (v *Value) argumentTypes() (all []Type) {
	for _, param := range v.Call.Signature.Params {
		if param.Type == Memory {
			param.Type = Ptr
		}
		all = append(all, param.Type)
	}
	if v.Op == OpCallIndirect || v.Op == OpTailCallIndirect {
		all = append(all, Ptr)
	}
	return all
}

func (v *Value) laneOperandTypes() []Type {
	switch v.Op {
	case OpVecShl, OpVecShr:
		if !v.Args[1].Type.IsVector() {
			return []Type{v.Type, I32}
		}
	case OpVecWiden, OpVecIntToFloat, OpVecFloatToInt, OpVecSigns:
		if v.Args[0].Type.IsVector() {
			return []Type{v.Args[0].Type}
		}
		return []Type{V128}
	}
	return slices.Repeat([]Type{v.Type}, len(v.Args))
}
