package check

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// declarations are what a program has said through Vitro.Pointers.
type declarations struct {
	// reachable counts those of each block, object or local, by its address.
	reachable  map[mem.Addr]int
	noPointers []mem.Region
}

type declaration struct {
	params int
	serve  func(w *thread, frame mem.Addr)
}

var pointerFunctions = map[string]declaration{
	"GetPointerSafety":    {0, func(w *thread, frame mem.Addr) { mem.Store(frame, w.checker.Safety) }},
	"DeclareReachable":    {1, func(w *thread, frame mem.Addr) { w.declare(frame.LoadAddr(), 1) }},
	"UndeclareReachable":  {1, func(w *thread, frame mem.Addr) { w.declare(frame.LoadAddr(), -1) }},
	"DeclareNoPointers":   {2, (*thread).declareNoPointers},
	"UndeclareNoPointers": {2, (*thread).undeclareNoPointers},
}

// declarationOf returns what stands for one of the functions of Vitro.Pointers, or nil for any other method.
func declarationOf(m *types.Method) func(w *thread, frame mem.Addr) {
	if m.IsDynamic() || m.Owner().Name() != "Pointers" || m.Owner().Namespace() != "Vitro" {
		return nil
	}
	if known := pointerFunctions[m.Name()]; len(m.AllParams()) == known.params {
		return known.serve
	}
	return nil
}

func (w *thread) declare(pointer mem.Addr, change int) {
	start := w.rt.Heap.ObjectAt(pointer)
	if b := w.find(pointer); b != nil && !b.isFreed {
		start, w.call.derived = b.Base, b.key
	} else if r := w.localAt(pointer); r != nil {
		start, w.call.derived = r.Start, r.Key
	}
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	w.checker.declarations.reachable[start] += change
	if w.checker.declarations.reachable[start] <= 0 {
		delete(w.checker.declarations.reachable, start)
	}
}

func (c *Checker) isDeclared(start mem.Addr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.declarations.reachable[start] > 0
}

func regionIn(frame mem.Addr) mem.Region {
	return mem.Region{Base: frame.LoadAddr(), Size: mem.Load[mem.Size](frame + mem.WordSize)}
}

func (d *declarations) rangeIndex(start mem.Addr) int {
	index, _ := slices.BinarySearchFunc(d.noPointers, start, func(r mem.Region, start mem.Addr) int { return cmp.Compare(r.Base, start) })
	return index
}

func (w *thread) declareNoPointers(frame mem.Addr) {
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	d := &w.checker.declarations
	d.noPointers = slices.Insert(d.noPointers, d.rangeIndex(frame.LoadAddr()), regionIn(frame))
}

func (w *thread) undeclareNoPointers(frame mem.Addr) {
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	if index := slices.Index(w.checker.declarations.noPointers, regionIn(frame)); index >= 0 {
		w.checker.declarations.noPointers = slices.Delete(w.checker.declarations.noPointers, index, index+1)
	}
}

// forgetRanges drops those of a block that is freed.
func (d *declarations) forgetRanges(freed mem.Region) {
	d.noPointers = slices.Delete(d.noPointers, d.rangeIndex(freed.Base), d.rangeIndex(freed.End()))
}
