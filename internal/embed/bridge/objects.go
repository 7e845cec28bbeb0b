//go:build linux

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
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Object keeps a managed object alive for Go.
type Object struct {
	// face is what Go's values refer to.
	face     Handle
	rt       *Runtime
	typeName string
	// handle is a gc.Handle, or zero once it is released.
	handle atomic.Uintptr
}

// Owner implements [ObjectAPI].
func (o *Object) Owner() Owner { return o.rt.config.Owner }

// Type returns the name of its type.
func (o *Object) Type() string { return o.typeName }

// Release lets the object go. A runtime that has ended has done so already.
func (o *Object) Release() {
	_ = o.rt.do(context.Background(), func(s *session) { o.rt.objects.release(s.thread, o) })
}

// Decode converts the object into what a pointer points at.
func (o *Object) Decode(ctx context.Context, into any) error {
	return o.rt.do(ctx, func(s *session) {
		s.thread.Loan.CopiedOut = 0
		target := targetOf(into)
		at := s.thread.Stack.Scratch(mem.WordSize)
		at.StoreAddr(o.rt.unwrap(s.thread, o).Addr())
		pair := convert.Pair{Go: target.Type(), Managed: s.thread.Types.Core.Object, Direction: convert.ToGo}
		o.rt.table.Convert(s.thread, pair, target, at, 0)
	})
}

// These are the messages for a handle that cannot be passed, with the name of its type.
const (
	OfAnotherRuntime = "the %s belongs to another runtime"
	Released         = "the handle of the %s has been released"
)

// objects frees the handles of the Objects that Go has collected.
type objects struct {
	mu  sync.Mutex
	all map[gc.Handle]weak.Pointer[Object]
	// sweepAt is the number of handles at which to look for those. made counts handles since Go was last asked to
	// collect, and live is the size of the managed heap after that.
	sweepAt, made int
	live          mem.Size
}

func (rt *Runtime) wrap(t *vm.Thread, managed vm.Object) *Object {
	rt.objects.collectIfHeavy(t, rt.config.Lender)
	class := t.Handles.TypeOf(managed)
	name, ok := rt.typeNames.Load(class)
	if !ok {
		name = lookup.Spell(class)
		rt.typeNames.Store(class, name)
	}
	o := &Object{rt: rt, typeName: name.(string)}
	o.face = NewHandle(o)
	handle := t.Objects.NewHandle(gc.StrongHandle, managed)
	o.handle.Store(uintptr(handle))
	rt.objects.add(t, handle, o)
	return o
}

func (hs *objects) add(t *vm.Thread, handle gc.Handle, o *Object) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.all == nil {
		hs.all = map[gc.Handle]weak.Pointer[Object]{}
	}
	hs.all[handle] = weak.Make(o)
	hs.made++
	if len(hs.all) > hs.sweepAt {
		hs.sweep(t)
	}
}

func (hs *objects) sweepNow(t *vm.Thread) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	hs.sweep(t)
}

// sweep needs the lock.
func (hs *objects) sweep(t *vm.Thread) {
	for handle, o := range hs.all {
		if o.Value() == nil {
			t.Runtime.Heap.Handles.Free(handle)
			delete(hs.all, handle)
		}
	}
	hs.sweepAt = 2*len(hs.all) + 64
}

// collectIfHeavy has Go collect when the managed heap has grown much while handles were made: Go does not see their weight.
func (hs *objects) collectIfHeavy(t *vm.Thread, lender Lender) {
	const leastGrowth, leastHandles = 64 << 20, 4
	size := t.Runtime.Heap.Stats().Committed
	hs.mu.Lock()
	isDue := hs.made >= leastHandles && size-hs.live > min(hs.live+leastGrowth, t.Runtime.Budget.Left())
	if isDue {
		hs.made = 0
	}
	hs.mu.Unlock()
	if !isDue {
		return
	}
	t.Block(func() {
		if lender != nil {
			lender.CollectHandles()
		}
		runtime.GC()
	})
	hs.sweepNow(t)
	t.Runtime.Collector.Collect(t, gc.Full, gc.MaxGeneration)
	size = t.Runtime.Heap.Stats().Committed
	hs.mu.Lock()
	defer hs.mu.Unlock()
	hs.live = size
}

func (hs *objects) release(t *vm.Thread, o *Object) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	handle := gc.Handle(o.handle.Swap(0))
	if handle != 0 {
		t.Runtime.Heap.Handles.Free(handle)
		delete(hs.all, handle)
	}
}

// unwrap returns the object, pinned.
func (rt *Runtime) unwrap(t *vm.Thread, o *Object) vm.Object {
	switch {
	case o == nil:
		return 0
	case o.rt != rt:
		panic(vm.Failf(contract.ArgumentException, OfAnotherRuntime, o.typeName))
	}
	handle := o.handle.Load()
	if handle != 0 {
		// The slot may have been given to another object meanwhile.
		if managed := t.Objects.Load(mem.Addr(handle)); o.handle.Load() != 0 {
			return managed
		}
	}
	panic(vm.Failf(contract.ObjectDisposedException, Released, o.typeName))
}

// env implements [convert.Env] and [host.Embedder].
type env struct{ rt *Runtime }

func (e env) Wrap(t *vm.Thread, o vm.Object) reflect.Value {
	return reflect.NewAt(e.rt.table.Handle.Elem(), unsafe.Pointer(&e.rt.wrap(t, o).face))
}

func (e env) Unwrap(t *vm.Thread, handle reflect.Value) vm.Object {
	api := (*Handle)(handle.UnsafePointer()).API()
	o, ok := api.(*Object)
	if !ok {
		panic(vm.Failf(contract.ArgumentException, OfAnotherRuntime, api.Type()))
	}
	return e.rt.unwrap(t, o)
}

func (e env) Lazy(p convert.Pair, find convert.Find) (convert.Run, error) {
	stream, sequence := e.rt.toStream, e.rt.toSequence
	if p.Direction == convert.ToGo {
		stream, sequence = e.rt.fromStream, e.rt.fromSequence
	}
	if run := stream(p); run != nil {
		return run, nil
	}
	return sequence(p, find)
}

func (e env) Native(m *types.Method) vm.Native {
	if _, isImport := m.Import(); isImport {
		return e.rt.importOf(m)
	}
	return e.rt.bodyOf(m)
}

func (e env) Forget() { e.rt.forget() }
