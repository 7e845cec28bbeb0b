package compression

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// About how much of Go's heap the state of one stream takes.
const (
	encoderCost = 1 << 20
	decoderCost = 128 << 10
)

// states holds the open streams of one kind, by their handles, and charges the runtime's budget for each.
type states[T any] struct {
	handles platform.Handles[*T]
	cost    mem.Size
}

func (s *states[T]) add(t *vm.Thread, state *T) platform.Handle {
	t.Memory.Reserve(s.cost)
	return s.handles.Add(state)
}

// get returns nil for a handle that is not open.
func (s *states[T]) get(h platform.Handle) *T { return s.handles.Get(h) }

// remove is get that also closes the handle.
func (s *states[T]) remove(t *vm.Thread, h platform.Handle) *T {
	state := s.handles.Take(h)
	if state != nil {
		t.Runtime.Budget.Give(s.cost)
	}
	return state
}

// A pool keeps states that are not in use, until Go's collector finds that nothing has asked for them.
type pool[T any] struct{ idle sync.Pool }

// get returns a used state, or else a zero one.
func (p *pool[T]) get() *T {
	if state, ok := p.idle.Get().(*T); ok {
		return state
	}
	return new(T)
}

func (p *pool[T]) put(state *T) {
	if state != nil {
		p.idle.Put(state)
	}
}
