package engine

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A server answers the requests that the generated code of one thread makes of Go. It implements [vm.Runner].
type server struct {
	// hook is how the processor calls serve.
	hook      abi.Server
	thread    *vm.Thread
	processor processor
	// resumption is the processor's.
	resumption abi.Continuation
	linker     *link.Linker
	tiers      *tiers
	unwinder   unwind.Unwinder
	debugger   *debuggerSlot
	// allocations is nil unless they are counted.
	allocations *profiler.Counter
	// forC is nil until the interpreter calls C.
	forC *server
	// sampler is the engine's, which may start at any time.
	sampler *atomic.Pointer[profiler.Sampler]
}

func (s *server) Run(stub vm.EntryStub, frame mem.Addr) {
	s.processor.Run(s.thread.Context, mem.Addr(stub), frame.Word(), 0, &s.hook)
}

// arguments are those of a request. An array would not be passed in registers.
type arguments struct{ first, second, third mem.Word }

// serve is the one place where what Go code throws by panicking becomes a managed exception.
func (s *server) serve(request abi.Request) abi.Continuation {
	t := s.thread
	scope := t.Scope()
	args := arguments{t.Context.Args[0], t.Context.Args[1], t.Context.Args[2]}
	t.Activation().Exit = t.Context.SP
	samples := native.SamplesInGo()
	next, failure := s.attempt(request, args)
	if failure != nil {
		next = s.handleFailure(failure, request, args)
	}
	t.Release(scope)
	if native.SamplesInGo() != samples {
		s.claimSamples(request, samples)
	}
	return next
}

func (s *server) handleFailure(failure any, request abi.Request, args arguments) (next abi.Continuation) {
	for failure != nil {
		e, isOfTypes := failure.(*types.Error)
		if !isOfTypes || e.Kind.IsFinal() {
			return s.unwinder.Throw(s.thread.Exceptions.For(failure))
		}
		next, failure = s.resolveAndRetry(e, request, args)
	}
	return next
}

// resolveAndRetry repeats a request that needed an assembly. Bound functions load what they need before they act.
func (s *server) resolveAndRetry(e *types.Error, request abi.Request, args arguments) (abi.Continuation, any) {
	t := s.thread
	if err := t.Try(func() { t.Runtime.Host.ResolveAssembly(t, e) }); err != nil {
		return abi.Abandon, err
	}
	return s.attempt(request, args)
}

func (s *server) attempt(request abi.Request, args arguments) (next abi.Continuation, failure any) {
	isAnswered := false
	defer func() {
		if !isAnswered {
			next, failure = s.afterPanic(recover())
		}
	}()
	t := s.thread
	if request.Helper() == abi.HelperNative {
		t.Runtime.Natives.Of(vm.MethodHandle(args.first))(t, args.second.Addr())
		next = s.resumption
	} else {
		next = s.answer(request, args)
	}
	isAnswered = true
	return next, nil
}

func (s *server) afterPanic(recovered any) (next abi.Continuation, failure any) {
	if jump, ok := recovered.(vm.LongJump); ok {
		return s.followLongJump(jump), nil
	}
	return abi.Abandon, vm.Recovered(recovered)
}

// answer is for every request but the call of a bound function.
func (s *server) answer(request abi.Request, args arguments) abi.Continuation {
	t := s.thread
	object := vm.Object(args.first)
	switch request.Helper() {
	case abi.HelperThrow:
		exception := t.Exceptions.Throwable(t.Objects.Pin(object))
		return s.unwinder.Throw(&vm.Exception{Object: exception, IsFresh: true})
	case abi.HelperRethrow:
		return s.unwinder.Rethrow(t.Exceptions.Throwable(t.Objects.Pin(object)))
	case abi.HelperResume:
		return s.unwinder.Resume(t.Objects.Pin(object), unwind.Token(args.second))
	case abi.HelperPoll, abi.HelperStackCheck:
		return s.poll(request.Helper(), args)
	case abi.HelperRaise:
		return s.unwinder.Throw(t.Exceptions.For(vm.FaultFailure(request.Fault())))
	}
	t.Context.Result = s.help(request.Helper(), args)
	return s.resumption
}

// help answers a request that returns to its caller, unless it throws. These are the ones that need the engine's own parts.
func (s *server) help(helper abi.Helper, args arguments) mem.Word {
	switch helper {
	case abi.HelperLink:
		return s.linkCall(abi.LinkID(args.first), vm.Object(args.second)).Word()
	case abi.HelperHotMethod:
		s.tiers.countedOut(s.thread, s.linker.Entries.Of(s.innermost().Method()))
	case abi.HelperHotLoop:
		return s.hotLoop(int(args.first)).Word()
	case abi.HelperLookup:
		return s.lookUp(s.linker.Caches.At(args.first.Addr()), args.second.Addr(), vm.Object(args.third)).Word()
	case abi.HelperStop:
		s.reportStop(args.first.Addr(), int(args.second))
	case abi.HelperTally:
		s.allocations.CountInline(vm.Object(args.first))
	default:
		return runHelper(s.thread, helper, args)
	}
	return 0
}

// innermost returns the frame that has made the request.
func (s *server) innermost() (f unwind.Frame) {
	for f = range unwind.Frames(&s.linker.Map, s.thread.Activation()) {
		break
	}
	return f
}

// hotLoop returns the address at which the innermost frame goes on in other code, or 0. Optimized code gives the offset's complement.
func (s *server) hotLoop(offset int) mem.Addr {
	t := s.thread
	t.BeginCompiling()
	defer t.EndCompiling()
	f := s.innermost()
	entry := s.linker.Entries.Of(f.Method())
	if offset < 0 {
		return s.tiers.countingCode(t, entry, f.Code, ^offset).Start()
	}
	if linked := s.tiers.loopCode(t, entry, f.Code, offset); linked != nil {
		return linked.Start()
	}
	return 0
}

// linkCall answers a trampoline: that of an entry, or of an empty slot in the virtual table of this.
func (s *server) linkCall(id abi.LinkID, this vm.Object) mem.Addr {
	t, entries := s.thread, &s.linker.Entries
	if id&abi.LinkSlot == 0 {
		entry := entries.ByID(id)
		// Nothing else need point into the method's context until its code runs.
		t.Objects.Pin(t.Runtime.Statics.KeepAlive(entry.Context()))
		if entry.Start() != 0 {
			entries.Forward(entry)
		}
		return s.tiers.ready(t, entry)
	}
	slot := int(id &^ abi.LinkSlot)
	entry := entries.Of(calltarget.Boxed(t.Handles.TypeOf(this).SlotMethod(slot)))
	start := s.tiers.ready(t, entry)
	entries.FillSlot(entry, this.Addr().LoadAddr(), slot)
	return start
}

// lookUp answers a miss in a cache, and stores the answer if it holds for good.
func (s *server) lookUp(cache *link.Cache, key mem.Addr, object vm.Object) mem.Addr {
	switch cache.Symbol.Kind {
	case ir.SymAnswers:
		return s.lookUpAnswer(cache, key)
	case ir.SymNone:
		return s.lookUpCast(cache, s.thread.Objects.Pin(object))
	}
	return s.lookUpMethod(cache, s.thread.Objects.Pin(object))
}

// lookUpAnswer calls a bound function whose result depends only on its one argument.
func (s *server) lookUpAnswer(cache *link.Cache, key mem.Addr) mem.Addr {
	t := s.thread
	frame := t.Stack.Scratch(mem.WordSize)
	frame.StoreAddr(key)
	ask := t.Runtime.Natives.For(cache.Symbol.Entity.(*types.Method))
	ask(t, frame)
	cache.Put(key, frame.LoadAddr())
	return frame.LoadAddr()
}

func (s *server) lookUpCast(cache *link.Cache, object vm.Object) (answer mem.Addr) {
	is, isFinal := vm.IsInstance(s.thread, object, cache.CastTarget())
	if is {
		answer = 1
	}
	if isFinal {
		cache.Put(object.Addr().LoadAddr(), answer)
	}
	return answer
}

// lookUpMethod stores the code itself for a call, and the function pointer where that is what was asked for.
func (s *server) lookUpMethod(cache *link.Cache, object vm.Object) mem.Addr {
	table := object.Addr().LoadAddr()
	target, isFinal := vm.Dispatch(s.thread, object, cache.Symbol.Entity.(*types.Method))
	entry := s.linker.Entries.Of(calltarget.Boxed(target))
	switch {
	case !isFinal:
	case cache.Symbol.Kind == ir.SymDispatch:
		s.linker.Entries.FillCache(entry, table, cache)
	default:
		cache.Put(table, entry.FunctionPointer())
	}
	return entry.FunctionPointer()
}
