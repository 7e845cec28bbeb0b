package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Sinking puts off an allocation, with the stores that fill the object, until something else uses it. In "new A { B = new B() }" the
// inner object is then made first, and each store goes into the newest object, which needs no write barrier. Stores of zeros go.
// Nothing sinks past a call, which could tell that the object has not been made yet. Nor does it sink past a volatile access: an
// allocation may collect, which changes what was read, such as a thread's spare handles.

// A postponed object is an allocation, followed by its stores.
type postponed []*ir.Value

// A sinker writes one block's values in their new order.
type sinker struct {
	values  []*ir.Value
	waiting []postponed
}

func sink(u *unit) {
	var s sinker
	for _, b := range u.f.Blocks {
		if b.Cold || !slices.ContainsFunc(b.Values, isNewborn) {
			continue
		}
		s.values = s.values[:0]
		for _, v := range b.Values {
			s.add(v)
		}
		b.Values = append(b.Values[:0], s.values...)
	}
}

// isNewborn reports whether a value makes a young object, and can fail only for lack of memory.
func isNewborn(v *ir.Value) bool {
	return v.Op == ir.OpAlloc || v.Op == ir.OpAllocArray && isBornYoung(v)
}

func (s *sinker) add(v *ir.Value) {
	const mostWaiting = 8
	switch {
	case isNewborn(v):
		if len(s.waiting) == mostWaiting {
			s.release(s.waiting[0][0])
		}
		s.waiting = append(s.waiting, postponed{v})
		return
	case v.Op >= ir.OpInitType || v.Flags.Has(ir.Volatile):
		for len(s.waiting) > 0 {
			s.release(s.waiting[0][0])
		}
	case v.Op == ir.OpStore && s.indexOf(v.Args[0]) >= 0:
		if v.Args[1] != v.Args[0] {
			s.release(v.Args[1])
		}
		object := &s.waiting[s.indexOf(v.Args[0])]
		if !v.Args[1].IsConst(0) || slices.ContainsFunc((*object)[1:], func(earlier *ir.Value) bool { return mayChange(earlier, v) }) {
			*object = append(*object, v)
		}
		return
	}
	for _, arg := range v.Args {
		s.release(arg)
	}
	s.values = append(s.values, v)
}

func (s *sinker) indexOf(object *ir.Value) int {
	return slices.IndexFunc(s.waiting, func(p postponed) bool { return p[0] == object })
}

// release makes an object now, if it is waiting.
func (s *sinker) release(object *ir.Value) {
	if index := s.indexOf(object); index >= 0 {
		s.values = append(s.values, s.waiting[index]...)
		s.waiting = slices.Delete(s.waiting, index, index+1)
	}
}
