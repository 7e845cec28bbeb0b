package vm

import (
	"errors"
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// maxActivations bounds how deeply Go and managed code call each other, since the poll does not see Go's stack.
const maxActivations = 20000

// CoreMethod returns the method of a CoreLib type that has a name and a number of parameters.
func (rt *Runtime) CoreMethod(class, name string, params int) *types.Method {
	m := rt.CoreType(class).MethodNamed(name, params)
	if m == nil {
		panic(&types.Error{Kind: types.MissingMethod, Message: fmt.Sprintf("Method not found: '%s.%s'.", class, name)})
	}
	return m
}

// NewFrame returns scratch memory for a method's arguments and result; see package binding.
func (t *Thread) NewFrame(m *types.Method) mem.Addr {
	return t.Scratch(max(calltarget.FrameSize(m), mem.WordSize))
}

// CallFrame calls a method with the arguments in a frame, where it leaves the result.
func (t *Thread) CallFrame(m *types.Method, frame mem.Addr) { t.invoke(m, frame, Activation{}) }

func (t *Thread) invoke(m *types.Method, frame mem.Addr, a Activation) {
	t.enter(t.Engine.Entrance(t, m), frame, a)
}

// CallEntrance is CallFrame for a caller that has kept the method's entrance.
func (t *Thread) CallEntrance(e Entrance, frame mem.Addr) { t.enter(e, frame, Activation{}) }

func (t *Thread) enter(e Entrance, frame mem.Addr, a Activation) {
	if len(t.Activations) == maxActivations {
		t.Crash(ErrStackOverflow)
	}
	depth := len(t.Activations)
	t.Activations = append(t.Activations, a)
	defer func() { t.Activations = t.Activations[:depth] }()
	if t.Watch == nil {
		t.runner.Run(e, frame)
	} else {
		t.Watch.Enter(func() { t.runner.Run(e, frame) })
	}
	if thrown := t.Activations[depth].Escaped; thrown != 0 {
		panic(&Exception{Object: t.Pin(thrown)})
	}
}

// Call calls a method whose arguments and result are each a word or less. It does not dispatch.
func (t *Thread) Call(m *types.Method, args ...mem.Addr) mem.Addr {
	return t.callWords(m, args, Activation{})
}

// CallAsRoot is Call for the outermost method of a thread: an exception that it does not catch crashes the runtime.
func (t *Thread) CallAsRoot(m *types.Method, args ...mem.Addr) mem.Addr {
	return t.callWords(m, args, Activation{IsRoot: true})
}

func (t *Thread) callWords(m *types.Method, args []mem.Addr, a Activation) mem.Addr {
	sp := t.Context.SP
	defer func() { t.Context.SP = sp }()
	frame := t.Scratch((len(args) + 1) * mem.WordSize)
	copy(mem.Slice[mem.Addr](frame, len(args)), args)
	t.invoke(m, frame, a)
	return t.Load(frame).Addr()
}

// CallVirtual is Call for whatever overrides a method in an object's class.
func (t *Thread) CallVirtual(m *types.Method, this Object, args ...mem.Addr) mem.Addr {
	target, _ := t.Dispatch(this, m)
	return t.Call(target, append([]mem.Addr{ThisFor(target, this)}, args...)...)
}

// ThisFor returns what a method takes as its this, given an object or box.
func ThisFor(m *types.Method, this Object) mem.Addr {
	if m.Owner().IsValueType() {
		return this.Data()
	}
	return this.Addr()
}

// Construct makes an object with a constructor.
func (t *Thread) Construct(constructor *types.Method, args ...mem.Addr) Object {
	o := t.New(constructor.Owner())
	t.Call(constructor, append([]mem.Addr{ThisFor(constructor, o)}, args...)...)
	return o
}

// Native returns the Go function that stands for a method, or nil.
func (rt *Runtime) Native(m *types.Method) Native {
	state := rt.methods.At(m.ID())
	if known := state.native.Load(); known != nil {
		return *known
	}
	rt.SetNative(m, rt.Host.Native(m))
	return *state.native.Load()
}

// SetNative makes a function stand for a dynamic method.
func (rt *Runtime) SetNative(m *types.Method, native Native) {
	if rt.Watcher != nil {
		native = rt.Watcher.Wrap(m, native)
	}
	rt.methods.At(m.ID()).native.Store(&native)
}

// Bind makes a Native of a function, which must fit the method's signature.
func Bind[C any](m *types.Method, f binding.Function[C], callOn func(*Thread) C) Native {
	want := binding.Shape{ResultSize: m.Signature().Return.Size()}
	for _, param := range m.AllParams() {
		want.Params, want.ParamBytes = want.Params+1, want.ParamBytes+calltarget.FrameSlot(param)
	}
	if f.Shape != want {
		panic(&InternalError{Reason: fmt.Sprintf("the function for %s has the shape %+v, not %+v", m, f.Shape, want)})
	}
	return func(t *Thread, frame mem.Addr) { f.Call(callOn(t), frame) }
}

// CallNative runs the Go function behind a method handle.
func (t *Thread) CallNative(handle MethodHandle, frame mem.Addr) {
	(*t.methods.Get(mem.Load[types.MethodID](mem.Addr(handle))).native.Load())(t, frame)
}

// Body implements [importer.Env].
func (rt *Runtime) Body(m *types.Method) *types.Body {
	if rt.Native(m) != nil {
		return nil
	}
	if !m.HasBody() {
		panic(&types.Error{Kind: types.BadImage, Message: "Bad IL format: " + m.String() + " has no body."})
	}
	return m.Body()
}

// Linker implements [importer.Env].
func (rt *Runtime) Linker(home *types.Assembly, sig *types.Signature) *types.Method {
	return rt.Host.Linker(rt, home, sig)
}

// Loading runs a function that may load types. Whenever it needs an assembly that only managed code can find, that
// code is asked, and the function runs again from its start.
func (t *Thread) Loading(load func()) {
	for {
		_, err := types.Try(func() struct{} {
			load()
			return struct{}{}
		})
		var request *types.Error
		switch {
		case err == nil:
			t.Host.AnnounceLoads(t)
			return
		case !errors.As(err, &request) || request.Kind.IsFinal():
			panic(err)
		}
		t.Host.ResolveAssembly(t, request)
	}
}

// MethodAt returns the method that a function pointer calls, or nil.
func (rt *Runtime) MethodAt(pointer mem.Addr) *types.Method {
	switch target, _ := rt.Engine.TargetOf(pointer); target := target.(type) {
	case *types.Method:
		return target
	case calltarget.Thunk:
		return target.Method
	}
	return nil
}

// CloseDelegate makes a delegate call a target with an object as its first argument.
func (t *Thread) CloseDelegate(delegate, first Object, target calltarget.Target) {
	t.Store(delegate.At(abi.DelegateTarget), first)
	t.point(delegate, abi.DelegateMethodPtr, t.Engine.FunctionPointer(target))
}

// point sets one of a delegate's pointers. The collector does not read those, so the method's context is held another way.
func (t *Thread) point(delegate Object, offset int, pointer mem.Addr) {
	delegate.At(offset).SetWord(pointer)
	if m := t.MethodAt(pointer); m != nil && m.Context().IsCollectible() {
		t.Store(delegate.At(abi.DelegateMethodBase), t.Anchor(m.Context()))
	}
}

// OpenDelegate makes a delegate pass its arguments on to a function pointer as they are.
func (t *Thread) OpenDelegate(delegate Object, pointer mem.Addr) {
	t.CloseDelegate(delegate, delegate, calltarget.Thunk{Kind: calltarget.OpenDelegate, Method: calltarget.InvokeMethod(t.TypeOf(delegate))})
	t.point(delegate, abi.DelegateMethodPtrAux, pointer)
}

// BindDelegate is the constructor of every delegate type.
func (t *Thread) BindDelegate(delegate, first Object, pointer mem.Addr) {
	m := t.MethodAt(pointer)
	invoke := calltarget.InvokeMethod(t.TypeOf(delegate))
	switch {
	case pointer == 0:
		panic(Fail("System.ArgumentNullException"))
	case m == nil || len(m.AllParams()) != len(invoke.AllParams()):
		t.OpenDelegate(delegate, pointer)
	case first == 0 && !m.IsStatic():
		panic(FaultFailure(abi.FaultNullDelegateTarget))
	default:
		t.CloseDelegate(delegate, first, calltarget.Boxed(m))
	}
}
