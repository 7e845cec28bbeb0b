package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// survey refuses most loops before anything is made for them. A rare block that vectors cannot run is left to the scalar loop.
func (s *scanner) survey() {
	header := s.loop.Header
	if len(header.Preds) != 2 {
		refuse("it has more than one way round")
	}
	s.latch = header.Preds[1-header.PredIndex(s.loop.Preheader)]
	values := 0
	for _, b := range s.loop.Blocks {
		values += len(b.Values)
	}
	if len(s.loop.Blocks) > mostBlocks || values > mostValues {
		refuse("it is too large")
	}
	s.isAvoided = map[*ir.Block]bool{}
	for _, b := range slices.Backward(s.loop.Blocks) {
		why := obstacleIn(b)
		if why != "" && (!b.Rare || b.Dominates(s.latch)) {
			panic(why)
		}
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return s.stays(succ) && succ != header && succ.Order <= b.Order }) {
			refuse("it has another loop inside")
		}
		s.isAvoided[b] = why != "" || !slices.ContainsFunc(b.Succs, s.stays)
		if !s.isAvoided[b] && !b.Dominates(s.latch) && slices.ContainsFunc(b.Values, needsItsConditions) {
			s.fixesBranches = true
		}
	}
	if s.isAvoided[header] {
		refuse("each way through it does something that vectors cannot")
	}
}

// stays reports whether the vector loop goes on to a block.
func (s *scanner) stays(b *ir.Block) bool { return s.loop.Contains(b) && !s.isAvoided[b] }

func needsItsConditions(v *ir.Value) bool {
	return !v.IsSpeculable() && v.Op != ir.OpPhi && !v.Op.IsTerminator()
}

// obstacleIn returns what a block does that vectors cannot, or "".
func obstacleIn(b *ir.Block) Refusal {
	for _, v := range b.Values {
		switch op := v.Op; {
		case op == ir.OpCall, op == ir.OpCallIndirect, op == ir.OpHelper:
			return "it makes a call"
		case op == ir.OpAlloc, op == ir.OpAllocArray:
			return "it allocates"
		case v.Flags.Has(ir.Volatile):
			return "it makes a volatile access"
		case op == ir.OpCheckStore, op == ir.OpStore && (v.Flags.Has(ir.Barrier) || isReference(v.Mem)):
			return "it stores a reference"
		case v.Type.IsVector(), v.Mem.Widened().IsVector(), op.IsOnLanes():
			return "it uses vectors already"
		case op == ir.OpInitType:
			return "it may run a type's initializer"
		case op == ir.OpCopy, op == ir.OpZero, op == ir.OpMove, op == ir.OpFill:
			return "it copies or clears a block of memory"
		case len(b.Cases) > mostCases:
			return "it has a large switch"
		case !v.IsSpeculable() && !slices.Contains(knownEffects, op):
			return Refusal("vectors have no " + op.String())
		}
	}
	return ""
}

// knownEffects lists the operations that the scanner takes, besides those that only compute.
var knownEffects = []ir.Op{
	ir.OpPhi, ir.OpDiv, ir.OpRem, ir.OpAddChecked, ir.OpSubChecked, ir.OpMulChecked, ir.OpLoad, ir.OpStore, ir.OpKeepAlive,
	ir.OpCheck, ir.OpCheckNull, ir.OpCheckBounds, ir.OpIsInstance, ir.OpPoll, ir.OpJump, ir.OpIf, ir.OpSwitch,
}
