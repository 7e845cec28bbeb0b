// Package waithandle has the events, semaphores and mutexes of Win32, which CoreLib asks for even on Linux.
//
// One lock guards them all, so that a wait can take several at once. Whoever signals an object hands it to the waits that it
// satisfies. handles.go opens and closes objects, waitable.go signals them, wait.go blocks, and mutex.go adds names and owners.
package waithandle

import (
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Handle is the number by which CoreLib knows an object.
type Handle int64

// Handles holds the objects that one runtime has open.
type Handles struct {
	process *platform.Process
	named   *namedmutex.Registry

	mu   sync.Mutex
	open map[Handle]*waitable
	last Handle
	// mutexes are those that are open, and private those of them whose names no other process shares.
	mutexes map[*waitable]bool
	private map[namedmutex.Name]*waitable
}

// New returns a table with nothing open.
func New(process *platform.Process, named *namedmutex.Registry) *Handles {
	return &Handles{process: process, named: named}
}

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	handles *Handles
}

func (h *Handles) on(t *vm.Thread) call { return call{t, h} }

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{waitHandleFunctions, mutexFunctions}}

// Functions returns those that CoreLib calls.
func (h *Handles) Functions() binding.Set { return functions.With(h.on) }
