package vm

import (
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Standstill is a runtime whose threads have all been stopped, so that it can be looked at.
type Standstill struct {
	Runtime *Runtime
	Threads []*Thread

	wasRunning map[*Thread]bool
	// exits holds the copies that Frames makes, which are known by their addresses.
	exits      [][]abi.ExitFrame
	collection Pause
}

// Inspect stops the world for a function, which can run no managed code and load no assembly. The caller is no thread, or one that
// is blocked. A fault in the function is an error, and leaves the runtime as it was.
func (rt *Runtime) Inspect(look func(*Standstill) error) (err error) {
	if !rt.ending.users.add() {
		return ErrEnded
	}
	defer rt.ending.users.done()
	s := &Standstill{Runtime: rt}
	err = ErrEnded
	rt.Threads.stopWorldIf(s.noteRunning, func(threads []*Thread) {
		s.Threads = threads
		rt.Types.Speculate(func() { err = s.try(look) })
	})
	rt.Collector.announce(nil, s.collection)
	return err
}

// noteRunning comes just before the threads are stopped.
func (s *Standstill) noteRunning() bool {
	threads := &s.Runtime.Threads
	threads.mu.Lock()
	defer threads.mu.Unlock()
	s.wasRunning = map[*Thread]bool{}
	for _, t := range threads.list {
		s.wasRunning[t] = t.state.Load() == running
	}
	return true
}

func (s *Standstill) try(look func(*Standstill) error) (err error) {
	panicked := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(panicked)
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the runtime's memory cannot be read: %w", FatalError(failure))
		}
	}()
	return look(s)
}

// Collect makes a full collection. It moves objects.
func (s *Standstill) Collect() error {
	s.collection = Pause{Depth: gc.Full, Requested: time.Now()}
	s.Runtime.Collector.collectStopped(s.Threads, gc.MaxGeneration, &s.collection)
	if s.Runtime.IsEnded() {
		return ErrEnded
	}
	return nil
}

// Totals is [Collector.Totals].
func (s *Standstill) Totals() (allocated, inUse mem.Size) {
	return s.Runtime.Collector.totalsOf(s.Threads)
}

// An Activity is what a thread was doing when it was stopped.
type Activity struct {
	// IsIdle says that it waits to be borrowed, and so has no frames.
	IsRunning, IsInC, IsIdle bool
	// IsEndless says that it is in a wait with no timeout.
	IsEndless bool
	Cause
	// Initializing is the thread that runs the Cause's Initializer, or nil.
	Initializing *Thread
}

// ActivityOf returns that of a thread.
func (s *Standstill) ActivityOf(t *Thread) Activity {
	switch {
	case t.C.isInC():
		return Activity{IsInC: true}
	case t.state.Load() == idle:
		return Activity{IsIdle: true}
	}
	a := Activity{IsRunning: s.wasRunning[t], IsEndless: t.Waits.isEndless, Cause: t.Waits.cause}
	initializers := &s.Runtime.Initializers
	initializers.mu.Lock()
	defer initializers.mu.Unlock()
	if t.awaitedInit != nil {
		a.Initializing = t.awaitedInit.runner
	}
	return a
}

// Frames yields those of a thread, innermost first.
//
// One that is in C has not told Go where its frames start, and overwrites its exit frame when C returns. So the walk begins at a copy,
// which holds if the thread is still in C afterwards. The frames themselves stay, since the thread stops before it leaves any.
func (s *Standstill) Frames(t *Thread) iter.Seq[Frame] {
	if !t.C.isInC() {
		awaitSafepoint(t, func() {})
		return t.Frames()
	}
	exit := []abi.ExitFrame{mem.Load[abi.ExitFrame](t.Context.SP)}
	activations := slices.Clone(t.Activations)
	if !t.C.isInC() {
		return s.Frames(t)
	}
	s.exits = append(s.exits, exit)
	activations[len(activations)-1].Exit = mem.AddrOf(exit)
	return s.Runtime.Engine.Frames(&Thread{Activations: activations})
}

// Static returns the address of a static field as a thread sees it, or zero if no code has used the field.
func (s *Standstill) Static(t *Thread, f *types.Field) mem.Addr {
	if cell := s.Runtime.Statics.cells.Get(f.ID()); cell == nil || cell.Peek() == 0 {
		return 0
	}
	return s.Runtime.Statics.Address(t, f)
}

// A StaticRoot is a reference from the loader heap, or from a thread's statics.
type StaticRoot struct {
	Object Object
	// Field is nil if the runtime holds the object for itself.
	Field *types.Field
}

// StaticRoots returns those that are not null.
func (s *Standstill) StaticRoots() (all []StaticRoot) {
	fields := s.staticSlots()
	var contexts []*abi.Context
	for _, t := range s.Threads {
		contexts = append(contexts, t.Context)
	}
	for _, slot := range s.Runtime.LoaderHeap.Roots(contexts) {
		if o := Object(slot.LoadAddr()); o != 0 {
			all = append(all, StaticRoot{o, fields[slot]})
		}
	}
	return all
}

// staticSlots returns the field that each reference among the statics is, or lies in.
func (s *Standstill) staticSlots() map[mem.Addr]*types.Field {
	fields := map[mem.Addr]*types.Field{}
	for _, id := range s.Runtime.Statics.cells.IDs() {
		f := s.Runtime.Types.FieldByID(id)
		if f == nil || s.Runtime.Statics.cells.Get(id).Peek() == 0 {
			continue
		}
		users := []*Thread{nil}
		if f.IsThreadStatic() {
			users = s.Threads
		}
		_, refs := storageOf(f)
		for _, t := range users {
			for _, offset := range refs {
				fields[s.Static(t, f).Add(offset)] = f
			}
		}
	}
	return fields
}

// StackRoots returns the objects of the heap that a thread's stack and its Go code keep alive. One may be there several times.
func (s *Standstill) StackRoots(t *Thread) (all []Object) {
	add := func(words []mem.Addr) {
		for _, word := range words {
			if o := s.Runtime.Heap.ObjectAt(word); o != 0 {
				all = append(all, Object(o))
			}
		}
	}
	t.Stack.liveWords(fullFrames, add)
	add(t.Objects.pins)
	return all
}
