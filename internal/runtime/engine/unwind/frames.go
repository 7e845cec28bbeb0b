// Package unwind walks the stacks of managed threads, and takes exceptions to their handlers.
//
// All generated code keeps a chain of frame pointers, so a walk needs no tables but the map from addresses to code.
package unwind

import (
	"iter"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Frame is that of one compiled function, whatever was inlined into it.
type Frame struct {
	// Code is that of the very target, where Site may have that of another which shares its instructions.
	Code *link.Code
	Site *link.Site
	// Pointer is the frame pointer.
	Pointer mem.Addr

	universe *types.Universe
}

// Frames yields those of one call from Go, innermost first.
func Frames(m *link.CodeMap, a *vm.Activation) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		if a.Exit == 0 {
			return
		}
		exit := mem.Load[abi.ExitFrame](a.Exit)
		pc, pointer := exit.ReturnAddress, exit.FramePointer
		if m.SiteAt(pc) == nil {
			pc = exit.Caller // The thread left from a stub.
		}
		for pointer != 0 {
			if site := m.SiteAt(pc); site != nil && !yield(Frame{site.Code.RunningIn(pointer), site, pointer, m.Universe}) {
				return
			}
			if pointer == a.Filter {
				return
			}
			pc = pointer.Add(mem.WordSize).LoadAddr()
			pointer = pointer.LoadAddr()
		}
	}
}

// AllFrames yields those of a thread, innermost first.
func AllFrames(m *link.CodeMap, t *vm.Thread) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for i := range slices.Backward(t.Activations) {
			for f := range Frames(m, &t.Activations[i]) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// Methods yields the methods that run on a thread, innermost first.
func Methods(m *link.CodeMap, t *vm.Thread) iter.Seq[vm.Frame] {
	return func(yield func(vm.Frame) bool) {
		for f := range AllFrames(m, t) {
			for method := range f.methods {
				if !yield(method) {
					return
				}
			}
		}
	}
}

// Calls yields the methods that run in a frame with their IL offsets, innermost first. It leaves out thunks.
func (f Frame) Calls(yield func(m *types.Method, offset int) bool) {
	for _, place := range f.Site.Places {
		if m := f.Code.MethodOf(f.universe, place.Origin); m != nil && !yield(m, int(place.Offset)) {
			return
		}
	}
}

// At returns the frame of a return address that is known without a walk, and so has no pointer. Its Code is nil if it is in none.
// The linker must not have shared code.
func At(m *link.CodeMap, pc mem.Addr) Frame {
	site := m.SiteAt(pc)
	if site == nil {
		return Frame{}
	}
	return Frame{Code: site.Code, Site: site, universe: m.Universe}
}

// methods yields the methods that run in a frame, innermost first. Those that have no IL are left out.
func (f Frame) methods(yield func(vm.Frame) bool) {
	for m, offset := range f.Calls {
		if m.HasBody() && !yield(vm.Frame{Method: m, Offset: offset, CodeOffset: int(f.Site.PC - f.Code.Start()), Top: f.Pointer}) {
			return
		}
	}
}

// ownPlace returns the place in the method whose handlers the frame has.
func (f Frame) ownPlace() code.Place { return f.Site.Places[len(f.Site.Places)-1] }

// Method returns the one that the frame's code was compiled for, or nil for a thunk.
func (f Frame) Method() *types.Method { return f.Code.MethodOf(f.universe, f.ownPlace().Origin) }
