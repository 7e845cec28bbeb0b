package unwind

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Watcher is told of each exception between the two passes, while the frames that it will leave are still there.
type Watcher interface {
	Thrown(t *vm.Thread, exception vm.Object, fate Fate)
}

// A WatcherSlot holds a runtime's watcher, once it has one.
type WatcherSlot = atomic.Pointer[Watcher]

// A Fate is what the first pass has found. An exception that is neither caught nor unhandled goes to Go.
type Fate struct {
	// Top is the pointer of the last frame that the pass came to.
	Top                   mem.Addr
	IsCaught, IsUnhandled bool
	// IsOutermost says that no handler of that frame lies around the one that catches.
	IsOutermost bool
}

func (u *Unwinder) tell(exception vm.Object, fate Fate) {
	if u.Watcher != nil && u.Watcher.Load() != nil {
		(*u.Watcher.Load()).Thrown(u.Thread, exception, fate)
	}
}
