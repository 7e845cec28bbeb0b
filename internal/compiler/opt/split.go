package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// An enumerator is often new on the usual path, and a shared one or of unknown type on the others. The phi that joins them
// would keep it on the heap. Splitting gives the usual path a copy of all that uses the phi, with its finally block.

const largestSplit = 600

func splitPaths(u *unit) {
	graph := u.f.Analyze()
	graph.Weigh(1)
	for _, b := range graph.Order {
		if b.Rare || b.Loop != nil && b.Loop.Header == b {
			continue
		}
		for _, phi := range b.Arrivals() {
			for i, arg := range phi.Args {
				isUsuallyNew := arg.Op == ir.OpAlloc && b.Preds[i].Flow(b) > 0.6*b.Weight
				u.hasChanged = isUsuallyNew && splitAt(u, phi, b.Preds[i])
				if u.hasChanged {
					return
				}
			}
		}
	}
}

// A spread is where an object goes.
type spread struct {
	users []*ir.Block
	// holder is the local in which a handler finds it, or nil.
	holder *ir.Local
}

// follow finds the uses of a value, and reports whether they would let an object of known type stay on the stack.
func follow(f *ir.Func, object *ir.Value, s *spread, depth int) bool {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if arg.Root() != object {
					continue
				}
				at := b
				switch {
				case v.Op == ir.OpPhi:
					at = b.Preds[i]
					if depth == 0 || !follow(f, v, new(spread), depth-1) {
						return false
					}
				case v.Op == ir.OpStore && i == 1 && v.Args[0].Op == ir.OpLocalAddr && b == object.Block && s.holder == nil:
					s.holder = v.Args[0].Local
				case !onlyLooksInto(v, i) && v.Op != ir.OpLookup && v.Op != ir.OpIsInstance && (v.Op != ir.OpCallIndirect || !b.Rare):
					return false
				}
				s.users = append(s.users, at)
			}
		}
	}
	return true
}

func splitAt(u *unit, phi *ir.Value, from *ir.Block) bool {
	var s spread
	join := phi.Block
	isAffordable := u.budget.spendSweep(u.f)
	if !isAffordable || !follow(u.f, phi, &s, 1) {
		return false
	}
	handler, cleanup, ok := readerOf(u.f, s.holder, join)
	for _, b := range u.f.Blocks {
		if handler != nil && b.Handler == handler {
			s.users = append(s.users, b)
		}
	}
	r := region{join}
	for work := s.users; len(work) > 0 && ok; work = work[1:] {
		if b := work[0]; !slices.Contains(r, b) {
			ok = join.Dominates(b) && len(r) < largestSplit/4
			r = append(r, b)
			work = append(work, b.Preds...)
		}
	}
	r = append(r, cleanup...)
	if !ok || r.size() > largestSplit {
		return false
	}
	seal(u.f, r)
	d := duplicateRegion(u.f, r, false)
	d.take(from)
	if handler != nil {
		giveOwnHandler(u.f, d, handler, s.holder)
	}
	u.f.Prune()
	return true
}

// readerOf returns the one finally block that reads a local, and its blocks. It fails if the local is used in another way.
func readerOf(f *ir.Func, holder *ir.Local, join *ir.Block) (h *ir.Handler, cleanup region, ok bool) {
	if holder == nil {
		return nil, nil, true
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			switch index := slices.Index(v.Args, holder.Addr); {
			case index < 0, index == 0 && v.Op == ir.OpStore && (b == join || !join.Dominates(b)):
			case v.Op == ir.OpLoad && h == nil && slices.ContainsFunc(f.Handlers, func(h *ir.Handler) bool { return h.Pad == b }):
				h = f.Handlers[slices.IndexFunc(f.Handlers, func(h *ir.Handler) bool { return h.Pad == b })]
			default:
				return nil, nil, false
			}
		}
	}
	if h == nil || h.Kind != ir.HandlerCleanup || holder.Pinned || holder.Size != int32(ir.Ref.Size()) || join.Handler == h ||
		slices.ContainsFunc(f.Handlers, func(inner *ir.Handler) bool { return inner.Next == h }) {
		return nil, nil, false
	}
	cleanup = region{h.Pad}
	for i := 0; i < len(cleanup); i++ {
		for _, succ := range cleanup[i].Succs {
			if !slices.Contains(cleanup, succ) {
				cleanup = append(cleanup, succ)
			}
		}
	}
	return h, cleanup, !slices.ContainsFunc(cleanup, func(b *ir.Block) bool { return !h.Pad.Dominates(b) })
}

func giveOwnHandler(f *ir.Func, d duplicate, h *ir.Handler, holder *ir.Local) {
	own := *h
	ownHolder := f.NewLocal(mem.Size(holder.Size), mem.Size(holder.Align))
	own.Pad = d.region[slices.Index(d.original, h.Pad)]
	for _, b := range d.region {
		if b.Handler == h {
			b.Handler = &own
		}
		for _, v := range b.Values {
			if len(v.Args) > 0 && v.Args[0] == holder.Addr {
				v.Args[0] = ownHolder.Addr
			}
		}
	}
}
