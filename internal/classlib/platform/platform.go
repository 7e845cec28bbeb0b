// Package platform is the world outside a runtime. Its subpackages stand for .NET's native libraries, and reach that
// world only through a [World].
package platform

import (
	"errors"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/container"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// World is what one runtime sees of its surroundings.
type World struct {
	// Folder and Grants do not change once the runtime has started. With no Grants it reaches all that its process does.
	Folder Folder
	Grants *Grants

	mu        sync.Mutex
	variables []string
	dir       string
	waiters   waiters
}

// NewWorld returns a world with environment variables of the form NAME=VALUE.
func NewWorld(variables []string) *World { return &World{variables: slices.Clone(variables)} }

// Variables returns the environment.
func (w *World) Variables() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.variables)
}

// Variable returns the value of an environment variable, if it is set.
func (w *World) Variable(name string) (string, bool) {
	for _, variable := range w.Variables() {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// SetVariable sets an environment variable, or removes it. The process's own environment is not changed.
func (w *World) SetVariable(name, value string, isSet bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.variables = slices.DeleteFunc(w.variables, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	if isSet {
		w.variables = append(w.variables, name+"="+value)
	}
}

// Processors returns how many processors a program should plan for.
func (w *World) Processors() int {
	text, _ := w.Variable("DOTNET_PROCESSOR_COUNT")
	if count, err := strconv.ParseUint(text, 10, 16); err == nil && count > 0 {
		return int(count)
	}
	return container.Current().Processors()
}

// Yield lets other goroutines run, and other threads: managed code runs on threads that Go does not schedule.
func Yield() {
	runtime.Gosched()
	_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // It never fails.
}

// Call is what each native function is given.
type Call struct {
	Thread *vm.Thread
	World  *World
}

// Fail leaves an error in the thread's errno, and returns -1. For nil it returns 0.
func (c Call) Fail(err error) int32 {
	if err == nil {
		return 0
	}
	errno := unix.EIO
	errors.As(err, &errno)
	c.Thread.Context.Errno = int32(errno)
	return -1
}

// Handles gives out the numbers that managed code holds in place of pointers. Its zero value is ready.
type Handles[T any] struct {
	mu     sync.Mutex
	values map[Handle]T
	last   Handle
}

// A Handle stands for a Go value. Zero is none.
type Handle int64

// MainProgram is the handle of the native library that stands for the process itself.
const MainProgram Handle = 1

// Add returns a new handle for a value.
func (h *Handles[T]) Add(value T) Handle {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.last++
	if h.values == nil {
		h.values = map[Handle]T{}
	}
	h.values[h.last] = value
	return h.last
}

// Get returns the value of a handle.
func (h *Handles[T]) Get(handle Handle) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.values[handle]
}

// Take returns the value of a handle, and ends the handle.
func (h *Handles[T]) Take(handle Handle) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	value := h.values[handle]
	delete(h.values, handle)
	return value
}

// All yields the values. Nothing else may use the handles meanwhile.
func (h *Handles[T]) All() iter.Seq[T] { return maps.Values(h.values) }

// Bool is a truth value as C returns it.
type Bool int32

// BoolOf converts one.
func BoolOf(value bool) Bool {
	if value {
		return 1
	}
	return 0
}
