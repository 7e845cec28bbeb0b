package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A callee's summary follows each parameter through the callee's IR, once small methods are inlined and locals promoted. It notes
// the calls that get the pointer without looking into them, so it holds for any caller, and for an object of any class.

// summaryOf returns nil for a target that nothing is known of.
func (u *unit) summaryOf(target ir.Entity) ir.Summary {
	return u.oracle.Summarize(target, func(f *ir.Func) ir.Summary {
		if u.forCallees == nil {
			u.forCallees = &unit{inlinesLittle: true}
		}
		callee := u.forCallees
		callee.begin(f, Options{Oracle: u.oracle})
		for _, run := range []func(*unit){inline, promote, simplify} {
			run(callee)
			f.Compact()
		}
		return newTracer(f, &callee.pieces).summarize()
	})
}

// A tracer follows pointers through one function.
type tracer struct {
	f      *ir.Func
	pieces *pieceTable
	users  [][]*ir.Value // by ValueID
	// readers lists the loads and copies that name each local.
	readers map[*ir.Local][]*ir.Value
}

func newTracer(f *ir.Func, pieces *pieceTable) *tracer {
	pieces.find(f, nil)
	t := &tracer{f, pieces, make([][]*ir.Value, f.Arena().NumValues()), map[*ir.Local][]*ir.Value{}}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				if users := t.users[arg.ID]; len(users) == 0 || users[len(users)-1] != v {
					t.users[arg.ID] = append(users, v)
				}
				if local, _ := frameAddress(arg); local != nil && (v.Op == ir.OpLoad || v.Op == ir.OpCopy) {
					t.readers[local] = append(t.readers[local], v)
				}
			}
		}
	}
	return t
}

func (t *tracer) summarize() ir.Summary {
	const deepest = 3
	summary := make(ir.Summary, len(t.f.Signature.Params))
	for _, v := range t.f.Entry().Arrivals() {
		if v.Op == ir.OpParam && v.Type.IsWord() {
			summary[v.Int] = t.follow([]*ir.Value{v}, deepest)
		}
	}
	return summary
}

// follow finds the use of some pointers. The depth bounds the calls whose results are followed in turn.
func (t *tracer) follow(pointers []*ir.Value, depth int) (use ir.Use) {
	const most = 200
	for next := 0; next < len(pointers) && !use.IsKept; next++ {
		for _, user := range t.users[pointers[next].ID] {
			for i, arg := range user.Args {
				if arg != pointers[next] {
					continue
				}
				for _, derived := range t.note(&use, user, i, depth) {
					if !slices.Contains(pointers, derived) {
						pointers = append(pointers, derived)
					}
				}
			}
		}
		use.IsKept = use.IsKept || len(pointers) > most
	}
	if use.IsKept {
		return ir.Use{IsKept: true}
	}
	return use
}

// note adds what a value does with one of its operands to a use. It returns the values that may then be the pointer too.
func (t *tracer) note(use *ir.Use, v *ir.Value, index, depth int) (derived []*ir.Value) {
	switch v.Op {
	case ir.OpPhi, ir.OpSelect, ir.OpAdd:
		use.IsKept = use.IsKept || v.Op == ir.OpAdd && v.Args[1].Op == ir.OpConst && v.Args[1].Int < 0
		return []*ir.Value{v}
	case ir.OpCompare, ir.OpIf, ir.OpCheckNull, ir.OpIsInstance, ir.OpCheckCast, ir.OpCheckUnbox, ir.OpCheckStore, ir.OpKeepAlive:
	case ir.OpLookup:
		use.IsKept = use.IsKept || v.Flags.Has(ir.Exact)
	case ir.OpReturn:
		use.IsReturned = true
	case ir.OpCall, ir.OpTailCall, ir.OpCallIndirect, ir.OpTailCallIndirect:
		t.noteCall(use, v, index, depth)
	case ir.OpStore:
		if index == 1 {
			return t.loadsOf(use, v)
		}
		use.IsKept = use.IsKept || v.Int < 0
	default:
		use.IsKept = use.IsKept || !onlyLooksInto(v, index)
		use.ReadsReferences = use.ReadsReferences || mayReadReference(v, index) && !t.isInvokedTarget(v)
	}
	return nil
}

// mayReadReference is for a value that only looks into an operand.
func mayReadReference(v *ir.Value, index int) bool {
	if v.Op == ir.OpLoad {
		return v.Mem.Size() >= ir.Ref.Size() && (v.Mem != ir.Ptr || !v.Flags.Has(ir.Invariant))
	}
	return index == 1 && (v.Op == ir.OpCopy || v.Op == ir.OpMove)
}

// isInvokedTarget reports whether a load gives a delegate's target only to that delegate's own method.
func (t *tracer) isInvokedTarget(load *ir.Value) bool {
	isPart := func(v *ir.Value, offset int64) bool {
		return v.Op == ir.OpLoad && v.Flags.Has(ir.Invariant) && v.Args[0] == load.Args[0] && v.Int == offset
	}
	return isPart(load, int64(abi.DelegateTarget)) && !slices.ContainsFunc(t.users[load.ID], func(call *ir.Value) bool {
		if call.Op != ir.OpCallIndirect && call.Op != ir.OpTailCallIndirect {
			return true
		}
		return slices.Contains(call.Args[1:], load) || !isPart(call.Args[len(call.Args)-1], int64(abi.DelegateMethodPtr))
	})
}

// loadsOf returns what may read a stored pointer back. That is known for a local which is in memory only for a handler's sake.
func (t *tracer) loadsOf(use *ir.Use, store *ir.Value) (loads []*ir.Value) {
	local, _ := frameAddress(store.Args[0])
	if local == nil || t.pieces.locals[local.ID].escapes {
		use.IsKept = true
		return nil
	}
	for _, reader := range t.readers[local] {
		use.IsKept = use.IsKept || reader.Op != ir.OpLoad || !reader.Type.IsInteger()
		if reader.Type.IsWord() {
			loads = append(loads, reader)
		}
	}
	return loads
}

func (t *tracer) noteCall(use *ir.Use, call *ir.Value, index, depth int) {
	handoff := ir.Handoff{Target: call.Sym.Entity, Param: index}
	if call.Op == ir.OpCallIndirect || call.Op == ir.OpTailCallIndirect {
		handoff.Target, handoff.IsVirtual = call.Call.Virtual, true
	}
	if handoff.Target == nil || handoff.IsVirtual && index != 0 {
		use.IsKept = true
		return
	}
	results := slices.DeleteFunc(slices.Clone(t.users[call.ID]), func(result *ir.Value) bool { return !result.Type.IsWord() })
	switch {
	case call.Op.IsTerminator():
		handoff.Result.IsReturned = true
	case depth == 0:
		handoff.Result.IsKept = true
	default:
		handoff.Result = t.follow(results, depth-1)
	}
	use.Handoffs = append(use.Handoffs, handoff)
}
