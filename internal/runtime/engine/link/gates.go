package link

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Gates has a function pointer that C can call, for each method that has been asked about.
type Gates struct {
	rt    *vm.Runtime
	owner mem.Addr

	mu        sync.Mutex
	byMethod  map[*types.Method]gate
	byPointer map[mem.Addr]*types.Method
	// stale lists those of methods that were unloaded, if they must not be used again.
	stale []*abi.Gate
}

type gate struct {
	*abi.Gate
	// cell holds the function pointer, within reach of the code.
	cell mem.Addr
}

// Of returns a method's function pointer.
func (s *Gates) Of(m *types.Method) mem.Addr { return s.cellOf(m).LoadAddr() }

func (s *Gates) cellOf(m *types.Method) mem.Addr {
	s.mu.Lock()
	known, isKnown := s.byMethod[m]
	s.mu.Unlock()
	if isKnown {
		return known.cell
	}
	// The collector asks about gates while it holds the loader heap's lock, so that must be taken first.
	s.rt.LoaderHeap.DependOnTypes(m.Context(), append(slices.Clip(m.Args()), m.Owner())...)
	return s.add(m, s.rt.LoaderHeap.AllocIn(m.Context(), mem.WordSize))
}

func (s *Gates) add(m *types.Method, cell mem.Addr) mem.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, isKnown := s.byMethod[m]; isKnown {
		return known.cell
	}
	made, err := native.NewGate(s.owner)
	if err != nil {
		panic(vm.Failf(contract.OutOfMemoryException, "There is no room for a function pointer: %v.", err))
	}
	cell.StoreAddr(made.Pointer)
	s.byMethod[m] = gate{made, cell}
	s.byPointer[made.Pointer] = m
	return cell
}

// MethodAt returns nil for an address that is no such pointer.
func (s *Gates) MethodAt(pointer mem.Addr) *types.Method {
	if !native.IsGate(pointer) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPointer[pointer]
}

func (s *Gates) forget(isFreed func(mem.Addr) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for m, g := range s.byMethod {
		if !isFreed(g.cell) {
			continue
		}
		delete(s.byMethod, m)
		delete(s.byPointer, g.Pointer)
		if s.rt.Checker.Quarantines() {
			g.Code = 0
			s.stale = append(s.stale, g.Gate)
		} else {
			native.FreeGate(g.Gate)
		}
	}
}

// Close frees the gates of a runtime that has ended. A call through one then does nothing, and returns zero.
func (s *Gates) Close() {
	all := s.stale
	for _, g := range s.byMethod {
		all = append(all, g.Gate)
	}
	for _, g := range all {
		native.CloseGate(g)
	}
}
