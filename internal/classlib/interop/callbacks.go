package interop

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A callback is a function pointer that takes its arguments in C's forms, and calls a delegate. It does not keep that
// alive, as on .NET, and goes to another of the same class once that is collected.
type callback struct {
	class    *types.Type
	pointer  mem.Addr
	delegate gc.Handle
}

// A callbackPool lists those of a delegate type by their delegates' hash codes.
type callbackPool struct {
	plan      *plan
	signature *types.Signature
	// collected is called in place of a delegate that is gone.
	collected  *types.Method
	inUse      map[int32][]*callback
	free       []*callback
	sweptAfter int
}

// DelegateAt returns the delegate behind a function pointer, or null.
func (m *Marshaller) DelegateAt(t *vm.Thread, pointer mem.Addr) vm.Object {
	if c := read(m, m.callbacks, pointer); c != nil {
		return t.Objects.Pin(vm.Object(c.delegate.Target()))
	}
	return 0
}

// PointerFor returns the function pointer of a delegate.
func (m *Marshaller) PointerFor(t *vm.Thread, delegate vm.Object) mem.Addr {
	if mem.Load[int](delegate.At(abi.DelegateInvocationCount)) == callsNative {
		return read(m, m.called, delegate.At(abi.DelegateMethodPtrAux).LoadAddr())
	}
	class := t.Handles.TypeOf(delegate)
	hash := t.Objects.HashCode(delegate)
	pool := remember(m, m.pools, class, func() *callbackPool { return newCallbackPool(t.Runtime, class) })
	m.mu.Lock()
	defer m.mu.Unlock()
	isOurs := func(c *callback) bool { return c.delegate.Target() == delegate.Addr() }
	if index := slices.IndexFunc(pool.inUse[hash], isOurs); index >= 0 {
		return pool.inUse[hash][index].pointer
	}
	c := pool.reuse(t)
	if c == nil {
		c = m.newCallback(t, class, pool)
		m.callbacks[c.pointer] = c
	}
	t.Runtime.Heap.Handles.SetTarget(c.delegate, delegate.Addr())
	t.Runtime.Checker.Export(t, c.pointer)
	pool.inUse[hash] = append(pool.inUse[hash], c)
	return c.pointer
}

// reuse looks for those of dead delegates once after each collection. The checker needs them to stay dead.
func (p *callbackPool) reuse(t *vm.Thread) (c *callback) {
	collections := t.Runtime.Heap.Stats().Collections[0]
	if len(p.free) == 0 && collections != p.sweptAfter && !t.Runtime.Checker.Quarantines() {
		p.sweptAfter = collections
		for hash, all := range p.inUse {
			all = slices.DeleteFunc(all, func(c *callback) bool {
				if c.delegate.Target() == 0 {
					p.free = append(p.free, c)
				}
				return c.delegate.Target() == 0
			})
			p.inUse[hash] = all
			if len(all) == 0 {
				delete(p.inUse, hash)
			}
		}
	}
	if last := len(p.free) - 1; last >= 0 {
		c, p.free = p.free[last], p.free[:last]
	}
	return c
}

func (m *Marshaller) newCallback(t *vm.Thread, class *types.Type, pool *callbackPool) *callback {
	// goHeapCost is about what the stub's IL and its gate take. They are reused, but never freed.
	const goHeapCost = 1 << 10
	rt := t.Runtime
	rt.Budget.Overdraw(goHeapCost)
	c := &callback{class: class, delegate: t.Objects.NewHandle(gc.TrackingHandle, 0)}
	method := class.Assembly().NewDynamicMethod("Callback", pool.signature, nil)
	if pool.plan.isPlain() && rt.Engine.CallsC() {
		method.SetBody(newStubWriter(rt.Types).writeCallback(pool.plan, mem.Addr(c.delegate), pool.collected))
	} else {
		rt.Natives.Set(method, func(t *vm.Thread, native mem.Addr) {
			delegate := t.Objects.Pin(vm.Object(c.delegate.Target()))
			if delegate == 0 {
				rt.Checker.CallDead(t, c.pointer, class)
				crashOnCollected(t, class)
			}
			pool.plan.callIn(m.newSession(t), delegate, native)
		})
	}
	c.pointer = rt.Engine.PointerForC(method)
	return c
}

func newCallbackPool(rt *vm.Runtime, class *types.Type) *callbackPool {
	p := delegateDeclaration(class).plan()
	collected := class.Assembly().NewDynamicMethod("Collected", &types.Signature{Return: rt.Types.Core.Void}, nil)
	rt.Natives.Set(collected, func(t *vm.Thread, _ mem.Addr) { crashOnCollected(t, class) })
	return &callbackPool{plan: p, signature: p.nativeSignature(rt.Types), collected: collected, inUse: map[int32][]*callback{}}
}

func crashOnCollected(t *vm.Thread, class *types.Type) {
	t.Runtime.Report("A callback was made on a garbage collected delegate of type '" + class.FullName() + "'.\n")
	t.Crash(vm.ErrFault)
}

// callIn calls a delegate with the arguments in a native frame, and leaves the result there. What native code passes stays
// its own, and so does what it is given.
func (p *plan) callIn(s *session, delegate vm.Object, native mem.Addr) {
	s.argument = func(index int) int { return integerAt(native.Add(p.params[index].nativeOffset), p.Params[index]) }
	frame := s.thread.NewFrame(p.method)
	frame.StoreAddr(delegate.Addr())
	var copies []func()
	for i := range p.params {
		each := &p.params[i]
		copyBack := each.accept(s, frame.Add(mem.WordSize+each.managedOffset), native.Add(each.nativeOffset))
		if copyBack != nil {
			copies = append(copies, copyBack)
		}
	}
	s.thread.CallFrame(p.method, frame)
	for _, copyBack := range copies {
		copyBack()
	}
	if p.result.form != nil {
		p.result.form.toNative(s, frame, native)
	}
	s.cleanUp()
}

// accept converts an argument, and returns what copies it back, or nil.
func (p *parameter) accept(s *session, managed, native mem.Addr) (copyBack func()) {
	form := p.form
	pointer := native.LoadAddr()
	switch {
	case !p.isByRef():
		form.toManaged(s, managed, native)
		if !p.isOut || form.contents == nil || form.contents.write == nil || pointer == 0 {
			return nil
		}
		o := s.objects.Load(managed)
		return func() { form.contents.write(s, o, pointer) }
	case form.IsBlittable || pointer == 0:
		managed.StoreAddr(pointer)
		return nil
	}
	variable := s.objects.NewVector(p.managed.Elem(), 1).At(abi.ArrayDataOffset)
	managed.StoreAddr(variable)
	if p.isIn {
		form.toManaged(s, variable, pointer)
	}
	if !p.isOut {
		return nil
	}
	// The callee owns what it replaces.
	if p.isIn && form.free != nil {
		form.free(s, variable, pointer)
	}
	return func() { form.toNative(s, variable, pointer) }
}
