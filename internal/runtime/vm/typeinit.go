package vm

import (
	"errors"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An initialization is the state of one type's initializer. Runtime.initLock guards it.
type initialization struct {
	runner   *Thread
	finished chan struct{}
	failure  mem.Addr // the slot of the TypeInitializationException
}

// initFlagID is where the block of a type's flag holds the type's ID.
const initFlagID = 4

// InitFlag returns the address of a byte that is zero until a type's initializer has succeeded.
func (rt *Runtime) InitFlag(class *types.Type) mem.Addr {
	return rt.types.At(class.ID()).initFlag.get(func() mem.Addr {
		flag := rt.AllocIn(class.Context(), 2*initFlagID)
		mem.Store(flag+initFlagID, class.ID())
		return flag
	})
}

// FlaggedType is the inverse of InitFlag.
func (rt *Runtime) FlaggedType(flag mem.Addr) *types.Type {
	return rt.TypeByID(mem.Load[types.TypeID](flag + initFlagID))
}

// IsInitialized reports whether a type has no initializer left to run.
func (rt *Runtime) IsInitialized(class *types.Type) bool {
	return class.Initializer() == nil || mem.At[atomic.Uint32](rt.InitFlag(class)).Load() != 0
}

// Initialize runs a type's initializer, or waits for the thread that is running it. Where waiting would never end,
// because that is this thread or waits for it, it returns at once, and the type is seen half made.
func (t *Thread) Initialize(class *types.Type) {
	for !t.IsInitialized(class) {
		state := &t.types.At(class.ID()).init
		t.initLock.Lock()
		seen := *state
		isCycle := t.isAwaitedBy(seen.runner)
		switch {
		case seen.finished == nil:
			state.runner = t
			state.finished = make(chan struct{})
		case !isCycle && seen.runner != nil:
			t.awaitedInit = state
		}
		t.initLock.Unlock()
		switch {
		case seen.finished == nil:
			t.runInitializer(class, state)
		case seen.failure != 0:
			panic(&Exception{Object: t.Load(seen.failure), IsFresh: true})
		case isCycle:
			return
		default:
			t.Await(seen.finished, Forever, Uninterruptible)
			t.initLock.Lock()
			t.awaitedInit = nil
			t.initLock.Unlock()
		}
	}
}

func (t *Thread) isAwaitedBy(other *Thread) bool {
	for other != nil && other != t && other.awaitedInit != nil {
		other = other.awaitedInit.runner
	}
	return other == t
}

func (t *Thread) runInitializer(class *types.Type, state *initialization) {
	var failure mem.Addr
	var thrown *Exception
	if errors.As(t.Try(func() { t.Call(class.Initializer()) }), &thrown) {
		name := class.Name()
		if class.Namespace() != "" {
			name = class.Namespace() + "." + name
		}
		wrapper := t.CoreType("System.TypeInitializationException")
		constructor := wrapper.MethodTaking(".ctor", t.Core.String, t.Core.Exception)
		failure = t.Hold(class.Context(), t.Construct(constructor, t.NewString(name).Addr(), thrown.Object.Addr()))
	} else {
		mem.At[atomic.Uint32](t.InitFlag(class)).Store(1)
		if table := TypeHandle(t.types.At(class.ID()).handle.Load()); table != 0 {
			t.AuxFlags(table).Or(auxInitialized)
		}
	}
	t.initLock.Lock()
	defer t.initLock.Unlock()
	state.runner, state.failure = nil, failure
	close(state.finished)
}
