package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An object also becomes a local if the calls that get it only borrow it: by their summaries, neither they nor what they call
// can keep it. A virtual call is followed to the method of the object's class. A delegate that is lent, and only invoked, passes
// its target on to its own method, so a closure can follow it.
//
// A callee takes the object's type and length for invariant, which in the caller they are not, since the local is used again. So this
// comes after all inlining.

// mostFollowed is how many parameters of callees are looked at for one object.
const mostFollowed = 32

// An operand is one place where a value is used.
type operand struct {
	user  *ir.Value
	index int
}

// A lender decides which objects of a function are lent.
type lender struct {
	u        *unit
	operands map[*ir.Value][]operand
	// invoked gives the method of each delegate that is lent, and whose target nothing else can read.
	invoked map[*ir.Value]ir.Entity
}

func lend(u *unit) {
	objects := lendable(u.f)
	if len(objects) == 0 {
		return
	}
	l := lender{u, operandsOf(u.f, objects), map[*ir.Value]ir.Entity{}}
	var lent []*ir.Value
	// The second round is for the targets of the first one's delegates.
	for range 2 {
		for _, object := range objects {
			if slices.Contains(lent, object) || u.onStack+stackSize(object) > mostOnStack {
				continue
			}
			if isBorrowed := l.decide(object); isBorrowed {
				lent = append(lent, object)
				u.onStack += stackSize(object)
			}
		}
		if len(l.invoked) == 0 {
			break
		}
	}
	for _, object := range lent {
		for _, o := range l.operands[object] {
			if o.user.Op == ir.OpCall {
				o.user.Flags |= ir.Considered
			}
		}
	}
	moveToStack(u, "lend", lent)
}

// lendable leaves out the objects that are made far less often than some loop turns. Those would gain nothing, and would keep what
// they refer to alive until the function returns.
func lendable(f *ir.Func) (objects []*ir.Value) {
	const mostTurns = 500
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if stackSize(v) > 0 && !b.Cold {
				objects = append(objects, v)
			}
		}
	}
	if len(objects) == 0 {
		return nil
	}
	graph := f.Analyze()
	graph.Weigh(1)
	heaviest := 0.0
	for _, loop := range graph.Loops {
		if loop.Depth == 1 {
			heaviest = max(heaviest, loop.Header.Weight)
		}
	}
	return slices.DeleteFunc(objects, func(v *ir.Value) bool { return v.Block.Rare || v.Block.Loop == nil && heaviest > mostTurns })
}

// operandsOf finds the uses of some objects, and of the addresses in them.
func operandsOf(f *ir.Func, objects []*ir.Value) map[*ir.Value][]operand {
	operands := make(map[*ir.Value][]operand, len(objects))
	for _, object := range objects {
		operands[object] = nil
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				root := arg.Root()
				if !isAllocation(root) {
					continue
				}
				if known, ok := operands[root]; ok {
					operands[root] = append(known, operand{v, i})
				}
			}
		}
	}
	return operands
}

// decide reports whether an object is only borrowed.
func (l *lender) decide(object *ir.Value) bool {
	use, isHandedOn := l.useOf(object)
	if !isHandedOn || use.IsKept || !l.u.oracle.MayLend(object.Sym.Entity) {
		return false
	}
	s := search{u: l.u, class: object.Sym.Entity}
	s.visit(use)
	// The search is repeated while it learns that a callee in a cycle returns the pointer.
	for s.isStale && !s.isKept {
		s.restart()
		s.visit(use)
	}
	method, isOwnTarget := l.methodOf(object)
	if s.isKept || isOwnTarget && s.readsReferences {
		return false
	}
	if method != nil && !s.readsReferences {
		l.invoked[object] = method
	}
	return true
}

// useOf is like a parameter's summary. The function's own accesses must all name the local, so it may not get the pointer back.
func (l *lender) useOf(object *ir.Value) (use ir.Use, isHandedOn bool) {
	handOn := func(target ir.Entity, param int, isResultUsed bool) {
		use.Handoffs = append(use.Handoffs, ir.Handoff{Target: target, Param: param, Result: ir.Use{IsKept: isResultUsed}})
	}
	ownMethod, _ := l.methodOf(object)
	for _, o := range l.operands[object] {
		switch v := o.user; {
		case onlyLooksInto(v, o.index):
			use.ReadsReferences = use.ReadsReferences || mayReadReference(v, o.index)
		case v.Op == ir.OpCall:
			handOn(v.Sym.Entity, o.index, after(v) != v.Block.Values[slices.Index(v.Block.Values, v)+1])
		case isTargetStore(v) && v.Args[0] == object && ownMethod != nil:
			handOn(ownMethod, 0, true)
		case isTargetStore(v) && l.invoked[v.Args[0]] != nil:
			handOn(l.invoked[v.Args[0]], 0, true)
		default:
			use.IsKept = true
		}
	}
	return use, len(use.Handoffs) > 0
}

func isTargetStore(v *ir.Value) bool { return v.Op == ir.OpStore && v.Int == int64(abi.DelegateTarget) }

// methodOf returns what invoking an object calls, if it is filled like a delegate. That of a static method is its own target.
func (l *lender) methodOf(object *ir.Value) (method ir.Entity, isOwnTarget bool) {
	stores := 0
	for _, o := range l.operands[object] {
		v := o.user
		if v.Op != ir.OpStore || o.index != 0 {
			continue
		}
		isOwnTarget = isOwnTarget || v.Args[1] == object
		if v.Int == int64(abi.DelegateMethodPtr) {
			stores++
			if code := v.Args[1]; code.Op == ir.OpSymbol && code.Sym.Kind == ir.SymFunction && v.Args[0] == object {
				method = code.Sym.Entity
			}
		}
	}
	if stores != 1 {
		return nil, isOwnTarget
	}
	return method, isOwnTarget
}

// A search follows an object of one class through the summaries of callees.
type search struct {
	u     *unit
	class ir.Entity
	// returns says which parameters are known to be returned, and isVisited which have been reached since the last restart.
	returns, isVisited map[parameter]bool
	// isStale says that an answer has been given which later turned out to be wrong.
	isStale                 bool
	isKept, readsReferences bool
}

type parameter struct {
	of    ir.Entity
	index int
}

func (s *search) restart() {
	s.isStale = false
	clear(s.isVisited)
}

// visit reports whether a use may return the pointer.
func (s *search) visit(use ir.Use) (isReturned bool) {
	s.isKept = s.isKept || use.IsKept
	s.readsReferences = s.readsReferences || use.ReadsReferences
	isReturned = use.IsReturned
	for _, handoff := range use.Handoffs {
		if s.isKept {
			break
		}
		target := handoff.Target
		if handoff.IsVirtual {
			target = s.u.oracle.Override(s.class, target)
		}
		if comesBack := s.enter(parameter{target, handoff.Param}); comesBack {
			isReturned = s.visit(handoff.Result) || isReturned
		}
	}
	return isReturned
}

// enter is visit for a callee's parameter.
func (s *search) enter(p parameter) (isReturned bool) {
	if s.isVisited == nil {
		s.isVisited, s.returns = map[parameter]bool{}, map[parameter]bool{}
	}
	if s.isVisited[p] {
		return s.returns[p]
	}
	s.isVisited[p] = true
	var summary ir.Summary
	if p.of != nil && len(s.isVisited) <= mostFollowed {
		summary = s.u.summaryOf(p.of)
	}
	if p.index >= len(summary) {
		s.isKept = true
		return false
	}
	isReturned = s.visit(summary[p.index])
	if isReturned && !s.returns[p] {
		s.returns[p], s.isStale = true, true
	}
	return s.returns[p]
}
