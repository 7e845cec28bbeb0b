package opt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Passes say what they do as they do it. What they left undone is told from the final function, since a later round often
// does what an earlier one could not.

// A Decision is what became of a call, a loop, a bounds check or an object.
type Decision struct {
	Pos    ir.Pos
	Pass   string
	IsDone bool
	// Text says what happened and, if the pass did nothing, why.
	Text string
}

// A subject is something that a pass may act on. Copies of it are the same subject.
type subject struct {
	pass string
	pos  ir.Pos
}

// A refusal is a pass's reason, with the numbers for its verbs.
type refusal struct {
	format      string
	have, limit int
}

func (r refusal) String() string {
	if r.have == 0 {
		return r.format
	}
	return fmt.Sprintf(r.format, r.have, r.limit)
}

func (o *Optimizer) tell(d Decision) {
	if !o.told[d] {
		o.told[d] = true
		*o.Decisions = append(*o.Decisions, d)
	}
}

// did notes an action. The entity may be nil.
func (o *Optimizer) did(pass string, pos ir.Pos, action string, on ir.Entity) {
	if o.Decisions == nil {
		return
	}
	if on != nil {
		action = fmt.Sprintf(action, o.Spell(on))
	}
	o.tell(Decision{pos, pass, true, action})
}

func (o *Optimizer) refuse(pass string, pos ir.Pos, why refusal) {
	if o.Decisions != nil {
		o.refusals[subject{pass, pos}] = why
	}
}

func (o *Optimizer) explainRest() {
	left := func(pass string, pos ir.Pos, what, otherwise string) {
		why := cmp.Or(o.refusals[subject{pass, pos}].String(), otherwise)
		if o.Disabled&(1<<passNamed(pass)) != 0 {
			why = "the pass is switched off"
		} else if o.workLeft < 0 && o.refusals[subject{pass, pos}] == (refusal{}) {
			why = "the method is so large that its budget was spent"
		}
		o.tell(Decision{pos, pass, false, what + ": " + why})
	}
	graph := o.f.Analyze()
	for _, loop := range graph.Loops {
		left("unroll", loopPos(loop), "loop not unrolled", "it has another loop inside")
	}
	for _, b := range graph.Order {
		for _, v := range b.Values {
			switch v.Op {
			case ir.OpCall:
				left("inline", v.Pos, "call of "+o.Spell(v.Sym.Entity)+" not inlined", "its target was found after inlining had ended")
			case ir.OpCallIndirect:
				if v.Call.Virtual != nil {
					left("inline", v.Pos, "call of "+o.Spell(v.Call.Virtual)+" not inlined", "it is virtual, and the object's type is not known here")
				} else {
					left("inline", v.Pos, "call of a delegate or pointer not inlined", "its target is not known here")
				}
			case ir.OpCheckBounds:
				left("bounds", v.Pos, "bounds check kept", whyChecked(v))
			case ir.OpAlloc, ir.OpAllocArray:
				left("escape", v.Pos, "new "+o.Spell(v.Sym.Entity)+" on the heap", o.whyOnHeap(v))
			}
		}
	}
}

// loopPos returns the place of a loop's poll, which is where its IL is jumped back to.
func loopPos(loop *ir.Loop) ir.Pos {
	for _, b := range loop.Blocks {
		if index := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpPoll }); index >= 0 && b.Loop == loop {
			return b.Values[index].Pos
		}
	}
	return loop.Header.Terminator().Pos
}

func whyChecked(check *ir.Value) string {
	p := prover{fuel: 200}
	here := spot{block: check.Block}
	switch {
	case check.Args[0].Type != ir.I32:
		return "the index is wider than an int"
	case p.isBelow(check.Args[0], check.Args[1], here):
		return "nothing shows that the index is at least 0"
	}
	return "nothing shows that the index is below the length"
}

func (o *Optimizer) whyOnHeap(object *ir.Value) string {
	switch {
	case object.Flags.Has(ir.StringLayout):
		return "strings always are"
	case object.Op == ir.OpAllocArray && object.Args[0].Op != ir.OpConst:
		return "its length is not a constant"
	case stackSize(object) == 0:
		return fmt.Sprintf("it is larger than %d bytes", largestOnStack)
	}
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if arg.Root() == object && !onlyLooksInto(v, i) {
					return o.escapeBy(v)
				}
			}
		}
	}
	if object.Block.Cold {
		return "it is made only on the way to an exception"
	}
	return fmt.Sprintf("the frame has its %d bytes of objects already, or its last use went only in a later pass", mostOnStack)
}

func (o *Optimizer) escapeBy(user *ir.Value) string {
	switch {
	case user.Op == ir.OpReturn:
		return "it is returned"
	case user.Op == ir.OpCall:
		return "it is passed to " + o.Spell(user.Sym.Entity) + ", which is not inlined"
	case user.Op == ir.OpCallIndirect:
		return "it is passed to a call whose target is not known"
	case user.Op == ir.OpPhi:
		return "it shares a variable with another object"
	case user.Op == ir.OpStore && user.Field != nil:
		return "it is stored in " + o.Spell(user.Field)
	case user.Op == ir.OpStore:
		return "it is stored in memory"
	case user.Op == ir.OpHelper:
		return "it is thrown, or given to the runtime"
	}
	return fmt.Sprintf("the operation %v needs its address", user.Op)
}
