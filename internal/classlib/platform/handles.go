package platform

import (
	"iter"
	"maps"
	"sync"
)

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
