package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A value is alive if it must stay, or if a live value uses it. A store into a new object is alive only if the object
// is, so an object that is only written to is never allocated.

func removeDead(u *unit) { u.sweeper.sweep(u.f) }

// A sweeper removes dead values.
type sweeper struct {
	isAlive []bool // by ValueID
}

func (s *sweeper) sweep(f *ir.Func) {
	s.isAlive = cleared(s.isAlive, f.Arena().NumValues())
	var initializers []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			v.ResolveArgs()
			if v.Op == ir.OpStore && v.Args[0].Op == ir.OpAlloc {
				initializers = append(initializers, v)
			} else if v.MustStay() {
				s.keepAlive(v)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, store := range slices.Backward(initializers) {
			if !s.isAlive[store.ID] && s.isAlive[store.Args[0].ID] {
				s.keepAlive(store)
				changed = true
			}
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !s.isAlive[v.ID] && v.Op != ir.OpAlias {
				v.Remove()
			}
		}
	}
}

func (s *sweeper) keepAlive(v *ir.Value) {
	if !s.isAlive[v.ID] {
		s.isAlive[v.ID] = true
		for _, arg := range v.Args {
			s.keepAlive(arg.Resolved())
		}
	}
}
