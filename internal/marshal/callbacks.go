package marshal

import (
	"bytes"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/lookup"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// Callbacks gives delegates function pointers that take their arguments in C's forms. A pointer does not keep its
// delegate alive, as on .NET, and goes to another of the same type once that is collected. The zero value is ready.
type Callbacks struct {
	mu        sync.Mutex
	byPointer map[mem.Addr]*callback
	byClass   map[*types.Type]*callbackPool
}

type callback struct {
	pointer  mem.Addr
	delegate heap.Handle
}

// A callbackPool lists those of a delegate type by their delegates' hash codes.
type callbackPool struct {
	inUse      map[int32][]*callback
	free       []*callback
	sweptAfter int
}

// DelegateAt returns the delegate behind a function pointer, or null.
func (cs *Callbacks) DelegateAt(t *vm.Thread, pointer mem.Addr) vm.Object {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byPointer[pointer]; c != nil {
		return t.Pin(vm.Object(c.delegate.Target()))
	}
	return 0
}

// PointerFor returns the function pointer of a delegate.
func (cs *Callbacks) PointerFor(t *vm.Thread, delegate vm.Object) mem.Addr {
	class, hash := t.TypeOf(delegate), t.HashCode(delegate)
	signature := SignatureOf(importer.InvokeMethod(class), isWideDelegate(class))
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.byClass == nil {
		cs.byClass, cs.byPointer = map[*types.Type]*callbackPool{}, map[mem.Addr]*callback{}
	}
	if cs.byClass[class] == nil {
		cs.byClass[class] = &callbackPool{inUse: map[int32][]*callback{}}
	}
	pool := cs.byClass[class]
	if index := slices.IndexFunc(pool.inUse[hash], func(c *callback) bool { return c.delegate.Target() == delegate.Addr() }); index >= 0 {
		return pool.inUse[hash][index].pointer
	}
	c := pool.reuse(t)
	if c == nil {
		c = newCallback(t, class, signature)
		cs.byPointer[c.pointer] = c
	}
	c.delegate.SetTarget(delegate.Addr())
	pool.inUse[hash] = append(pool.inUse[hash], c)
	return c.pointer
}

// reuse looks for those of dead delegates once after each collection.
func (p *callbackPool) reuse(t *vm.Thread) (c *callback) {
	if collections := t.Heap.Stats().Collections[0]; len(p.free) == 0 && collections != p.sweptAfter {
		p.sweptAfter = collections
		for hash, all := range p.inUse {
			all = slices.DeleteFunc(all, func(c *callback) bool {
				if c.delegate.Target() == 0 {
					p.free = append(p.free, c)
				}
				return c.delegate.Target() == 0
			})
			if p.inUse[hash] = all; len(all) == 0 {
				delete(p.inUse, hash)
			}
		}
	}
	if last := len(p.free) - 1; last >= 0 {
		c, p.free = p.free[last], p.free[:last]
	}
	return c
}

// isWideDelegate reads the CharSet of an UnmanagedFunctionPointerAttribute.
func isWideDelegate(class *types.Type) bool {
	attribute, _ := class.Assembly().Module().FindAttribute(class.Token(), "System.Runtime.InteropServices", "UnmanagedFunctionPointerAttribute")
	return bytes.Contains(attribute.Value, []byte("\x07CharSet\x03\x00\x00\x00"))
}

func newCallback(t *vm.Thread, class *types.Type, s *Signature) *callback {
	c, invoke := &callback{delegate: t.NewHandle(heap.TrackingHandle, 0)}, importer.InvokeMethod(class)
	m := class.Assembly().NewDynamicMethod("Callback", s.Native, nil)
	t.SetNative(m, func(t *vm.Thread, native mem.Addr) {
		delegate := t.Pin(vm.Object(c.delegate.Target()))
		if delegate == 0 {
			t.Report("A callback was made on a garbage collected delegate of type '" + class.FullName() + "'.\n")
			t.Crash(vm.ErrFault)
		}
		managed := t.NewFrame(invoke)
		managed.SetWord(delegate.Addr())
		for _, p := range s.params {
			p.form.ToManaged(t, managed.Add(mem.WordSize+p.managedOffset), native.Add(p.nativeOffset))
		}
		if t.CallFrame(invoke, managed); s.result != nil {
			s.result.ToNative(t, managed, native)
		}
	})
	c.pointer = t.Engine.FunctionPointer(m)
	return c
}

// A Signature is a method's parameters and result as C has them.
type Signature struct {
	Native *types.Signature
	// IsBlittable says that those are the method's own.
	IsBlittable bool

	params []parameter
	result *Form
}

type parameter struct {
	form                        *Form
	managedOffset, nativeOffset int
}

// SignatureOf throws for what cannot be passed in one word or as it is.
func SignatureOf(m *types.Method, isWide bool) *Signature {
	core := &m.Owner().Universe().Core
	s := &Signature{Native: &types.Signature{Return: core.Void}, IsBlittable: true}
	formOf := func(t *types.Type, spec metadata.MarshalSpec) (*Form, *types.Type) {
		if t.Kind() == types.ByRef {
			if target := valueForm(t.Elem(), spec, isWide, 0); target != nil && target.IsBlittable {
				return valueForm(core.IntPtr, spec, isWide, 0), t
			}
		}
		switch form := valueForm(t, spec, isWide, 0); {
		case form != nil && form.IsBlittable:
			return form, t
		case form != nil && (t.Kind().IsPrimitive() || t == core.String):
			s.IsBlittable = false
			return form, map[int]*types.Type{1: core.UInt8, 2: core.Int16, 4: core.Int32, 8: core.IntPtr}[form.Size]
		}
		panic(vm.Unsupported(lookup.Spell(t) + " in the signature of a native function pointer"))
	}
	var next parameter
	for i, described := range lookup.Params(m) {
		managed := m.Signature().Params[i]
		form, native := formOf(managed, metadata.ParseMarshalSpec(m.Assembly().Module().MarshalOf(described.Token)))
		next.form = form
		s.params, s.Native.Params = append(s.params, next), append(s.Native.Params, native)
		next.managedOffset, next.nativeOffset = next.managedOffset+importer.FrameSlot(managed), next.nativeOffset+importer.FrameSlot(native)
	}
	if result := m.Signature().Return; result.Kind() != types.Void {
		s.result, s.Native.Return = formOf(result, metadata.MarshalSpec{})
	}
	return s
}

// DelegateFor returns a delegate that calls a function pointer.
func (cs *Callbacks) DelegateFor(t *vm.Thread, pointer mem.Addr, class *types.Type) vm.Object {
	if delegate := cs.DelegateAt(t, pointer); delegate != 0 {
		return delegate
	}
	s, delegate := SignatureOf(importer.InvokeMethod(class), isWideDelegate(class)), t.New(class)
	if target := t.MethodAt(pointer); target == nil || !s.IsBlittable {
		panic(vm.Unsupported("a delegate for a pointer to native code, or one that has to convert its arguments"))
	}
	t.OpenDelegate(delegate, pointer)
	return delegate
}
