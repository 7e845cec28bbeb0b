package waithandle

import (
	"slices"

	"github.com/vitro/vitro/internal/classlib/namedmutex"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

type wait struct {
	thread            *vm.Thread
	objects           []*waitable
	mode              vm.WaitMode
	forAll, goesFirst bool
	result            waitResult
	done              chan struct{}
}

type waitResult int32

// Win32's results, other than the index of what was signalled.
const (
	waitAbandoned waitResult = 0x80
	waitTimedOut  waitResult = 0x102
)

// try takes what a wait is for if it can, and sets its result.
func (w *wait) try() bool {
	first := slices.IndexFunc(w.objects, func(o *waitable) bool { return o.isReadyFor(w.thread) != w.forAll })
	switch {
	case w.forAll && first < 0:
		w.result = 0
		for _, o := range w.objects {
			w.result |= o.take(w.thread)
		}
	case !w.forAll && first >= 0:
		w.result = waitResult(first) | w.objects[first].take(w.thread)
	}
	return w.result != waitTimedOut
}

func (w *wait) withdraw() {
	for _, o := range w.objects {
		o.waits = slices.DeleteFunc(o.waits, func(other *wait) bool { return other == w })
	}
}

func (c call) wait(w *wait, timeout int32, handles ...Handle) (result waitResult) {
	if w.mode == vm.Interruptible {
		c.thread.Waits.CheckInterrupt()
	}
	w.thread, w.result = c.thread, waitTimedOut
	isListed := c.handles.begin(w, handles, timeout)
	if shared := w.objects[0].shared; shared != nil {
		return c.awaitSharedMutex(shared, vm.Milliseconds(timeout))
	}
	if !isListed {
		return w.result
	}
	isInterrupted := true
	defer func() {
		c.handles.mu.Lock()
		defer c.handles.mu.Unlock()
		w.withdraw()
		result = w.result
		// What was handed over at the moment of an interruption must not be lost, so that is left for the next wait.
		if isInterrupted && result != waitTimedOut && !c.thread.Runtime.IsEnded() {
			_ = recover()
			c.thread.Waits.Interrupt()
		}
	}()
	c.thread.Waits.Await(w.done, vm.Milliseconds(timeout), w.mode)
	isInterrupted = false
	return waitTimedOut
}

// begin finds the objects, and reports whether the wait has to block and has been listed for that. One for a shared mutex never is.
func (h *Handles) begin(w *wait, handles []Handle, timeout int32) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, handle := range handles {
		switch o := h.open[handle]; {
		case o == nil:
			panic(invalidHandle())
		case len(handles) > 1 && o.name != namedmutex.Name{}:
			panic(vm.Failf(contract.PlatformNotSupportedException,
				"Wait operations on multiple wait handles including a named synchronization primitive are not supported on this platform."))
		case w.forAll && slices.Contains(w.objects, o):
			panic(vm.Fail(contract.DuplicateWaitObjectException))
		default:
			w.objects = append(w.objects, o)
		}
	}
	if len(w.objects) == 0 {
		panic(vm.Fail(contract.ArgumentException))
	}
	if w.objects[0].shared != nil || w.try() || timeout == 0 {
		return false
	}
	w.done = make(chan struct{})
	for _, o := range w.objects {
		place := len(o.waits)
		if w.goesFirst {
			place = 0
		}
		o.waits = slices.Insert(o.waits, place, w)
	}
	return true
}

// TimedOut reports whether the result of a managed wait says that its time has passed.
func TimedOut(result int32) bool { return waitResult(result) == waitTimedOut }

// OpenEventFor opens an event that is set once a channel can be received from. The function that it returns closes it.
func (h *Handles) OpenEventFor(t *vm.Thread, signal <-chan struct{}) (handle Handle, closeEvent func()) {
	event := &waitable{kind: manualEvent, isEvent: true}
	handle = h.on(t).openHandle(event)
	stopped := make(chan struct{})
	go func() {
		select {
		case <-signal:
			h.mu.Lock()
			defer h.mu.Unlock()
			event.count = 1
			event.satisfyWaits()
		case <-stopped:
		}
	}()
	return handle, func() {
		close(stopped)
		h.on(t).closeHandle(handle)
	}
}
