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

// A decisionLog collects the decisions about one function. It does nothing unless they were asked for.
type decisionLog struct {
	f         *ir.Func
	decisions *[]Decision
	spell     func(ir.Entity) string
	refusals  map[subject]refusal
	isDone    map[subject]bool
	told      map[Decision]bool
}

func newDecisionLog(f *ir.Func, options Options) decisionLog {
	if options.Decisions == nil {
		return decisionLog{}
	}
	return decisionLog{f, options.Decisions, options.Spell, map[subject]refusal{}, map[subject]bool{}, map[Decision]bool{}}
}

func (l *decisionLog) tell(d Decision) {
	if !l.told[d] {
		l.told[d] = true
		*l.decisions = append(*l.decisions, d)
	}
}

// did notes an action. The entity may be nil.
func (l *decisionLog) did(pass string, pos ir.Pos, action string, on ir.Entity) {
	if l.decisions == nil {
		return
	}
	if on != nil {
		action = fmt.Sprintf(action, l.spell(on))
	}
	l.isDone[subject{pass, pos}] = true
	l.tell(Decision{pos, pass, true, action})
}

func (l *decisionLog) refuse(pass string, pos ir.Pos, why refusal) {
	if l.decisions != nil {
		l.refusals[subject{pass, pos}] = why
	}
}

// explainRest says why each call, loop, bounds check and allocation that is left is still there.
func (l *decisionLog) explainRest(disabled PassSet, isBudgetSpent bool) {
	left := func(pass string, pos ir.Pos, what, otherwise string) {
		why := cmp.Or(l.refusals[subject{pass, pos}].String(), otherwise)
		if disabled.has(passNamed(pass)) {
			why = "the pass is switched off"
		} else if isBudgetSpent && l.refusals[subject{pass, pos}] == (refusal{}) {
			why = "the method is so large that its budget was spent"
		}
		l.tell(Decision{pos, pass, false, what + ": " + why})
	}
	graph := l.f.Analyze()
	for _, loop := range graph.Loops {
		left("unroll", loopPos(loop), "loop not unrolled", "it has another loop inside")
		if !l.isDone[subject{"vectorize", loopPos(loop)}] {
			left("vectorize", loopPos(loop), "loop not vectorized", "it has another loop inside")
		}
	}
	for _, b := range graph.Order {
		for _, v := range b.Values {
			switch v.Op {
			case ir.OpCall:
				left("inline", v.Pos, "call of "+l.spell(v.Sym.Entity)+" not inlined", "its target was found after inlining had ended")
			case ir.OpCallIndirect:
				if v.Call.Virtual != nil {
					what := "call of " + l.spell(v.Call.Virtual) + " not inlined"
					left("inline", v.Pos, what, "it is virtual, and the object's type is not known here")
				} else {
					left("inline", v.Pos, "call of a delegate or pointer not inlined", "its target is not known here")
				}
			case ir.OpCheckBounds:
				left("bounds", v.Pos, "bounds check kept", whyChecked(v))
			case ir.OpAlloc, ir.OpAllocArray:
				left("escape", v.Pos, "new "+l.spell(v.Sym.Entity)+" on the heap", l.whyOnHeap(v))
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

func (l *decisionLog) whyOnHeap(object *ir.Value) string {
	switch {
	case object.Flags.Has(ir.StringLayout):
		return "strings always are"
	case object.Op == ir.OpAllocArray && object.Args[0].Op != ir.OpConst:
		return "its length is not a constant"
	case stackSize(object) == 0:
		return fmt.Sprintf("it is larger than %d bytes", largestOnStack)
	}
	for _, b := range l.f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if arg.Root() == object && !onlyLooksInto(v, i) {
					return l.escapeBy(v)
				}
			}
		}
	}
	if object.Block.Cold {
		return "it is made only on the way to an exception"
	}
	return fmt.Sprintf("the frame has its %d bytes of objects already, or its last use went only in a later pass", mostOnStack)
}

func (l *decisionLog) escapeBy(user *ir.Value) string {
	switch {
	case user.Op == ir.OpReturn:
		return "it is returned"
	case user.Op == ir.OpCall:
		return "it is passed to " + l.spell(user.Sym.Entity) + ", which is not inlined and may keep it"
	case user.Op == ir.OpCallIndirect:
		return "it is passed to a call whose target is not known"
	case user.Op == ir.OpPhi:
		return "it shares a variable with another object"
	case user.Op == ir.OpStore && user.Field != nil:
		return "it is stored in " + l.spell(user.Field)
	case user.Op == ir.OpStore:
		return "it is stored in memory"
	case user.Op == ir.OpHelper:
		return "it is thrown, or given to the runtime"
	}
	return fmt.Sprintf("the operation %v needs its address", user.Op)
}
