package vm

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Initializers runs the static constructors of types, each once.
type Initializers struct {
	rt *Runtime
	// mu guards each initialization, and Thread.awaitedInit.
	mu     sync.Mutex
	states types.SideTable[types.TypeID, initializer]
}

type initializer struct {
	flag mem.LazyAddr
	initialization
}

// An initialization is the state of one type's initializer.
type initialization struct {
	runner *Thread
	// finished is nil until the initializer starts.
	finished chan struct{}
	// failure is the slot of the TypeInitializationException, or 0.
	failure mem.Addr
}

// An initFlag is what generated code tests before it uses a type.
type initFlag struct {
	hasRun atomic.Uint32
	class  types.TypeID
}

// Flag returns the address of a byte that is zero until a type's initializer has succeeded.
func (i *Initializers) Flag(class *types.Type) mem.Addr {
	return i.states.At(class.ID()).flag.Get(func() mem.Addr {
		flag := i.rt.LoaderHeap.AllocIn(class.Context(), mem.SizeOf[initFlag]())
		mem.At[initFlag](flag).class = class.ID()
		return flag
	})
}

// FlaggedType is the inverse of Flag.
func (i *Initializers) FlaggedType(flag mem.Addr) *types.Type {
	return i.rt.Types.TypeByID(mem.At[initFlag](flag).class)
}

// HasRun reports whether a type has no initializer left to run.
func (i *Initializers) HasRun(class *types.Type) bool {
	return class.Initializer() == nil || mem.At[initFlag](i.Flag(class)).hasRun.Load() != 0
}

// Run runs a type's initializer, or waits for the thread that is running it. Where waiting would never end,
// because that is this thread or waits for it, it returns at once, and the type is seen half made.
func (i *Initializers) Run(t *Thread, class *types.Type) {
	for !i.HasRun(class) {
		state := &i.states.At(class.ID()).initialization
		seen, isCycle := i.claim(t, state)
		switch {
		case seen.finished == nil:
			i.finish(state, i.call(t, class))
		case seen.failure != 0:
			panic(&Exception{Object: t.Objects.Load(seen.failure), IsFresh: true})
		case isCycle:
			return
		default:
			outer := t.Waits.SetCause(Cause{Initializer: class})
			t.Waits.Await(seen.finished, Forever, Uninterruptible)
			t.Waits.SetCause(outer)
			i.mu.Lock()
			t.awaitedInit = nil
			i.mu.Unlock()
		}
	}
}

// claim makes a thread the runner of an initializer that has not started, or else notes that it waits. It returns the state before.
func (i *Initializers) claim(t *Thread, state *initialization) (seen initialization, isCycle bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	seen = *state
	isCycle = waitsFor(seen.runner, t)
	switch {
	case seen.finished == nil:
		state.runner = t
		state.finished = make(chan struct{})
	case !isCycle && seen.runner != nil:
		t.awaitedInit = state
	}
	return seen, isCycle
}

// waitsFor reports whether a thread is another, or waits through a chain of initializers for it.
func waitsFor(t, other *Thread) bool {
	for t != nil && t != other && t.awaitedInit != nil {
		t = t.awaitedInit.runner
	}
	return t == other
}

// call returns the slot of the exception that later uses of the type get, or 0 on success.
func (i *Initializers) call(t *Thread, class *types.Type) (failure mem.Addr) {
	err := t.Try(func() { t.Call(class.Initializer()) })
	if thrown, ok := errors.AsType[*Exception](err); ok {
		return i.rt.Statics.Hold(class.Context(), newInitializationException(t, class, thrown.Object))
	}
	mem.At[initFlag](i.Flag(class)).hasRun.Store(1)
	if table := TypeHandle(i.rt.Handles.types.At(class.ID()).Peek()); table != 0 {
		table.AuxFlags().Or(auxInitialized)
	}
	return 0
}

func (i *Initializers) finish(state *initialization, failure mem.Addr) {
	i.mu.Lock()
	defer i.mu.Unlock()
	state.runner = nil
	state.failure = failure
	close(state.finished)
}

func newInitializationException(t *Thread, class *types.Type, inner Object) Object {
	name := class.Name()
	if class.Namespace() != "" {
		name = class.Namespace() + "." + name
	}
	constructor := t.Types.CoreMethod(contract.NewTypeInitializationException)
	return t.Construct(constructor, t.Objects.NewString(name).Word(), inner.Word())
}
