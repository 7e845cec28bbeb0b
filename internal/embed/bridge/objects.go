package bridge

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// An Object keeps a managed object alive for Go.
type Object struct {
	rt       *Runtime
	typeName string
	// handle is a heap.Handle, or zero once it is released.
	handle atomic.Uintptr
}

// Runtime returns the one that the object lives in.
func (o *Object) Runtime() *Runtime { return o.rt }

// Type returns the name of its type.
func (o *Object) Type() string { return o.typeName }

// Release lets the object go. A runtime that has ended has done so already.
func (o *Object) Release() {
	_ = o.rt.do(context.Background(), func(s *session) { o.rt.objects.release(s.Thread, o) })
}

// Decode converts the object into what a pointer points at.
func (o *Object) Decode(ctx context.Context, into any) error {
	return o.rt.do(ctx, func(s *session) {
		s.Thread.Loan.CopiedOut = 0
		target := targetOf(into)
		at := s.Thread.Stack.Scratch(mem.WordSize)
		at.SetWord(o.rt.unwrap(s.Thread, o).Addr())
		o.rt.table.Convert(s.Thread, convert.Pair{Go: target.Type(), Managed: s.Thread.Types.Core.Object, Direction: convert.ToGo}, target, at, 0)
	})
}

// objects frees the handles of the Objects that Go has collected.
type objects struct {
	mu  sync.Mutex
	all map[gc.Handle]weak.Pointer[Object]
	// sweepAt is the number of handles at which to look for those. made counts handles since Go was last asked to
	// collect, and live is the size of the managed heap after that.
	sweepAt, made, live int
}

func (rt *Runtime) wrap(t *vm.Thread, managed vm.Object) *Object {
	rt.objects.relieve(t)
	class := t.Handles.TypeOf(managed)
	name, ok := rt.typeNames.Load(class)
	if !ok {
		name = lookup.Spell(class)
		rt.typeNames.Store(class, name)
	}
	o := &Object{rt: rt, typeName: name.(string)}
	handle := t.Objects.NewHandle(gc.StrongHandle, managed)
	o.handle.Store(uintptr(handle))
	rt.objects.add(t, handle, o)
	return o
}

func (os *objects) add(t *vm.Thread, handle gc.Handle, o *Object) {
	os.mu.Lock()
	defer os.mu.Unlock()
	if os.all == nil {
		os.all = map[gc.Handle]weak.Pointer[Object]{}
	}
	os.all[handle] = weak.Make(o)
	os.made = os.made + 1
	if len(os.all) > os.sweepAt {
		os.sweep(t)
	}
}

// sweep needs the lock.
func (os *objects) sweep(t *vm.Thread) {
	for handle, o := range os.all {
		if o.Value() == nil {
			t.Runtime.Heap.Handles.Free(handle)
			delete(os.all, handle)
		}
	}
	os.sweepAt = 2*len(os.all) + 64
}

// relieve has Go collect when the managed heap has grown much while handles were made: Go does not see their weight.
func (os *objects) relieve(t *vm.Thread) {
	const leastGrowth, leastHandles = 64 << 20, 4
	size := t.Runtime.Heap.Stats().Committed
	os.mu.Lock()
	isDue := os.made >= leastHandles && size-os.live > min(os.live+leastGrowth, t.Runtime.Budget.Left())
	if isDue {
		os.made = 0
	}
	os.mu.Unlock()
	if !isDue {
		return
	}
	t.Block(runtime.GC)
	os.mu.Lock()
	os.sweep(t)
	os.mu.Unlock()
	t.Runtime.Collector.Collect(t, gc.Full, gc.MaxGeneration)
	size = t.Runtime.Heap.Stats().Committed
	os.mu.Lock()
	defer os.mu.Unlock()
	os.live = size
}

func (os *objects) release(t *vm.Thread, o *Object) {
	os.mu.Lock()
	defer os.mu.Unlock()
	if handle := gc.Handle(o.handle.Swap(0)); handle != 0 {
		t.Runtime.Heap.Handles.Free(handle)
		delete(os.all, handle)
	}
}

// unwrap returns the object, pinned.
func (rt *Runtime) unwrap(t *vm.Thread, o *Object) vm.Object {
	switch {
	case o == nil:
		return 0
	case o.rt != rt:
		panic(vm.Failf(contract.ArgumentException, "the %s belongs to another runtime", o.typeName))
	}
	handle := o.handle.Load()
	if handle != 0 {
		// The slot may have been given to another object meanwhile.
		if managed := t.Objects.Load(mem.Addr(handle)); o.handle.Load() != 0 {
			return managed
		}
	}
	panic(vm.Failf(contract.ObjectDisposedException, "the handle of the %s has been released", o.typeName))
}

// env implements [convert.Env].
type env struct{ *Runtime }

func (e env) Wrap(t *vm.Thread, o vm.Object) reflect.Value {
	return reflect.NewAt(e.table.Handle.Elem(), unsafe.Pointer(e.wrap(t, o)))
}

func (e env) Unwrap(t *vm.Thread, handle reflect.Value) vm.Object {
	return e.unwrap(t, (*Object)(handle.UnsafePointer()))
}

// A keptID finds a Go value from managed memory. Zero is none.
type keptID int64

// kept holds Go values for as long as the managed objects that stand for them live.
type kept struct {
	mu      sync.Mutex
	all     map[keptID]keptValue
	last    keptID
	sweepAt int
}

type keptValue struct {
	reflect.Value
	owner gc.Handle
}

func (k *kept) add(t *vm.Thread, owner vm.Object, value reflect.Value) keptID {
	handle := t.Objects.NewHandle(gc.TrackingHandle, owner)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.all == nil {
		k.all = map[keptID]keptValue{}
	}
	if len(k.all) > k.sweepAt {
		for id, each := range k.all {
			if each.owner.Target() == 0 {
				t.Runtime.Heap.Handles.Free(each.owner)
				delete(k.all, id)
			}
		}
		k.sweepAt = 2*len(k.all) + 64
	}
	k.last++
	k.all[k.last] = keptValue{value, handle}
	return k.last
}

func (k *kept) get(id keptID) reflect.Value {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.all[id].Value
}
