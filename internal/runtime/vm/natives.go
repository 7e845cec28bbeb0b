package vm

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Native is a Go function that stands for a method. See package binding for its frame.
type Native func(t *Thread, frame mem.Addr)

// Natives remembers which methods are Go functions.
type Natives struct {
	rt    *Runtime
	known types.SideTable[types.MethodID, atomic.Pointer[Native]]
}

// For returns the Go function that stands for a method, or nil.
func (n *Natives) For(m *types.Method) Native {
	cell := n.known.At(m.ID())
	if cell.Load() == nil {
		n.Set(m, n.rt.Host.Native(m))
	}
	return *cell.Load()
}

// Set makes a function stand for a dynamic method.
func (n *Natives) Set(m *types.Method, native Native) {
	native = n.rt.Checker.Wrap(m, native)
	n.known.At(m.ID()).Store(&native)
}

// Of returns the Go function behind a method handle, for which For or Set has been called.
func (n *Natives) Of(handle MethodHandle) Native { return *n.known.Get(handle.id()).Load() }
