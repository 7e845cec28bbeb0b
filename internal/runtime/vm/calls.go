package vm

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// maxActivations bounds how deeply Go and managed code call each other, since the poll does not see Go's stack.
const maxActivations = 20000

// An Activation is one call from Go into managed code.
type Activation struct {
	// Exit is the stack pointer at which the managed code last left for Go.
	Exit mem.Addr
	// Filter is the frame pointer that an exception filter runs on, or 0 for an ordinary call.
	Filter mem.Addr
	// IsRoot says that nothing outside will catch an exception.
	IsRoot bool
	// Escaped is the exception that left the call.
	Escaped Object
}

// Activation returns the innermost one.
func (t *Thread) Activation() *Activation { return &t.Activations[len(t.Activations)-1] }

// NewFrame returns scratch memory for a method's arguments and result; see package binding.
func (t *Thread) NewFrame(m *types.Method) mem.Addr {
	return t.Stack.Scratch(max(calltarget.FrameSize(m), mem.WordSize))
}

// CallFrame calls a method with the arguments in a frame, where it leaves the result.
func (t *Thread) CallFrame(m *types.Method, frame mem.Addr) {
	t.enter(t.Runtime.Engine.EntryStub(t, m), frame, Activation{})
}

// CallStub is CallFrame for a caller that has kept the method's entry stub.
func (t *Thread) CallStub(stub EntryStub, frame mem.Addr) { t.enter(stub, frame, Activation{}) }

func (t *Thread) enter(stub EntryStub, frame mem.Addr, a Activation) {
	depth := t.pushActivation(a)
	defer t.popActivation(depth)
	t.runner.Run(stub, frame)
	if thrown := t.Activations[depth].Escaped; thrown != 0 {
		panic(&Exception{Object: t.Objects.Pin(thrown)})
	}
}

// pushActivation returns the index of the new one.
func (t *Thread) pushActivation(a Activation) (depth int) {
	depth = len(t.Activations)
	if depth == maxActivations {
		t.Crash(ErrStackOverflow)
	}
	t.Activations = append(t.Activations, a)
	return depth
}

func (t *Thread) popActivation(depth int) { t.Activations = t.Activations[:depth] }

// Call calls a method whose arguments and result are each a word or less. It does not dispatch.
func (t *Thread) Call(m *types.Method, args ...mem.Word) mem.Word {
	return t.callWords(m, args, Activation{})
}

// CallCore is Call for a method of CoreLib.
func (t *Thread) CallCore(m contract.Method, args ...mem.Word) mem.Word {
	return t.Call(t.Types.CoreMethod(m), args...)
}

// CallAsRoot is Call for the outermost method of a thread: an exception that it does not catch crashes the runtime.
func (t *Thread) CallAsRoot(m *types.Method, args ...mem.Word) mem.Word {
	return t.callWords(m, args, Activation{IsRoot: true})
}

func (t *Thread) callWords(m *types.Method, args []mem.Word, a Activation) mem.Word {
	sp := t.Context.SP
	defer func() { t.Context.SP = sp }()
	frame := t.Stack.Scratch(mem.Words(len(args) + 1))
	copy(mem.Slice[mem.Word](frame, len(args)), args)
	t.enter(t.Runtime.Engine.EntryStub(t, m), frame, a)
	// The result may be a reference.
	return t.Objects.Load(frame).Word()
}

// CallVirtual is Call for whatever overrides a method in an object's class.
func (t *Thread) CallVirtual(m *types.Method, this Object, args ...mem.Word) mem.Word {
	target, _ := Dispatch(t, this, m)
	return t.Call(target, append([]mem.Word{ThisFor(target, this)}, args...)...)
}

// Construct makes an object with a constructor.
func (t *Thread) Construct(constructor *types.Method, args ...mem.Word) Object {
	o := t.Objects.New(constructor.Owner())
	t.Call(constructor, append([]mem.Word{ThisFor(constructor, o)}, args...)...)
	return o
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
			t.Runtime.Host.AnnounceLoads(t)
			return
		case !errors.As(err, &request) || request.Kind.IsFinal():
			panic(err)
		}
		t.Runtime.Host.ResolveAssembly(t, request)
	}
}

// Try runs a function, and returns the [*Exception] for whatever it throws.
func (t *Thread) Try(run func()) (err error) {
	var failure any
	func() {
		defer func() { failure = Recovered(recover()) }()
		run()
	}()
	if failure == nil {
		return nil
	}
	return t.Exceptions.For(failure)
}

// A Scope is how much a thread had pinned and taken from its stack at some time.
type Scope struct {
	pins int
	sp   mem.Addr
}

// Scope notes the present.
func (t *Thread) Scope() Scope { return Scope{len(t.Objects.pins), t.Context.SP} }

// Release gives up the pins and scratch memory that were taken since a scope was noted.
func (t *Thread) Release(s Scope) {
	t.Objects.pins = t.Objects.pins[:s.pins]
	t.Context.SP = s.sp
}
