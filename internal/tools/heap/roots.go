package heap

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// A rootKind says how well a root explains why an object lives. The best come first.
type rootKind int

const (
	ownStatic rootKind = iota
	frameworkStatic
	stack
	handle
)

func (k rootKind) isStatic() bool { return k <= frameworkStatic }

type root struct {
	name    string
	kind    rootKind
	objects []mem.Addr
}

// The names of what is no root of the program's.
const (
	severalRoots = "[several roots]"
	runtimeRoot  = "[runtime]"
)

// A dependent lives as long as its key does, as the value of a ConditionalWeakTable.
type dependent struct{ key, value mem.Addr }

type rootList struct {
	roots   []root
	indexOf map[string]int
}

func (l *rootList) add(name string, kind rootKind, object mem.Addr) {
	if _, ok := l.indexOf[name]; !ok {
		l.indexOf[name] = len(l.roots)
		l.roots = append(l.roots, root{name: name, kind: kind})
	}
	r := &l.roots[l.indexOf[name]]
	r.objects = append(r.objects, object)
}

// readRoots returns the roots by their kinds, and the dependents by their keys.
func readRoots(s *vm.Standstill) (roots []root, dependents []dependent) {
	l := rootList{indexOf: map[string]int{}}
	for _, static := range s.StaticRoots() {
		switch f := static.Field; {
		case f == nil:
			l.add(runtimeRoot, handle, static.Object.Addr())
		case lookup.IsOfDotNet(f.Owner().Assembly()):
			l.add("static "+lookup.SpellStatic(f), frameworkStatic, static.Object.Addr())
		default:
			l.add("static "+lookup.SpellStatic(f), ownStatic, static.Object.Addr())
		}
	}
	for _, t := range s.Threads {
		name := fmt.Sprint("the stack of thread ", t.ID)
		for _, o := range s.StackRoots(t) {
			l.add(name, stack, o.Addr())
		}
	}
	heap := s.Runtime.Heap
	heap.Handles.EachKeeping(func(kind gc.HandleKind, h gc.Handle) {
		switch {
		case h.Target() == 0:
		case kind == gc.PinnedHandle:
			l.add("pinned handles", handle, h.Target())
		case kind != gc.DependentHandle:
			l.add("handles and the finalizer's queue", handle, h.Target())
		case heap.Contains(h.Target()):
			dependents = append(dependents, dependent{h.Target(), h.Dependent()})
		default:
			l.add(runtimeRoot, handle, h.Dependent())
		}
	})
	slices.SortStableFunc(l.roots, func(a, b root) int { return cmp.Compare(a.kind, b.kind) })
	slices.SortFunc(dependents, func(a, b dependent) int { return cmp.Compare(a.key, b.key) })
	return l.roots, dependents
}
