package waithandle

import (
	"github.com/vitro/vitro/internal/classlib/corelib/win32"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/runtime/vm"
)

type waitableKind uint8

const (
	manualEvent waitableKind = iota
	// counting is a semaphore, or an event that resets itself.
	counting
	mutex
)

type waitable struct {
	kind waitableKind
	// count is how many waits it would satisfy, or how often a mutex's owner has taken it.
	count, most int32
	isEvent     bool
	owner       *vm.Thread
	isAbandoned bool
	// name is zero unless it is a named mutex. If shared is not nil, that has all of its state.
	name    namedmutex.Name
	shared  *namedmutex.Mutex
	handles int
	waits   []*wait
}

func (w *waitable) signal(by *vm.Thread, count int32) win32.Error {
	switch {
	case w.shared != nil:
		if !w.shared.Unlock(by) {
			return win32.ErrorNotOwner
		}
	case w.kind == mutex && w.owner != by:
		return win32.ErrorNotOwner
	case w.kind == mutex:
		w.count--
		if w.count == 0 {
			w.owner = nil
		}
	case w.isEvent:
		w.count = 1
	case count > w.most-w.count:
		return win32.ErrorTooManyPosts
	default:
		w.count += count
	}
	return 0
}

func (w *waitable) isReadyFor(t *vm.Thread) bool {
	if w.kind == mutex {
		return w.owner == nil || w.owner == t
	}
	return w.count > 0
}

func (w *waitable) take(t *vm.Thread) (result waitResult) {
	switch w.kind {
	case counting:
		w.count--
	case mutex:
		w.owner, w.count = t, w.count+1
		if w.isAbandoned {
			w.isAbandoned, result = false, waitAbandoned
		}
	}
	return result
}

func (w *waitable) satisfyWaits() {
	for i := 0; i < len(w.waits); i++ {
		if next := w.waits[i]; next.try() {
			next.withdraw()
			close(next.done)
			i = -1
		}
	}
}
