package engine

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A server answers the requests of one thread.
type server struct {
	abi.Server
	*Engine
	t *vm.Thread

	tallies *tallies
	// unnumbered is memory that pathHere reuses.
	unnumbered []frame
}

// Run implements [vm.Runner].
func (s *server) Run(e vm.EntryStub, frame mem.Addr) {
	s.machine.Run(s.t.Context, mem.Addr(e), frame, 0, &s.Server)
}

// activation returns the one that is asking.
func (s *server) activation() *vm.Activation { return &s.t.Activations[len(s.t.Activations)-1] }

func (s *server) serve(request abi.Request) abi.Continuation {
	t := s.t
	scope := t.Scope()
	args := t.Context.Args
	s.activation().Exit = t.Context.SP
	next, failure := s.attempt(request, args)
	for failure != nil {
		if e, ok := failure.(*types.Error); ok && !e.Kind.IsFinal() {
			next, failure = s.resolveAndRetry(e, request, args)
			continue
		}
		next = s.throw(t.Exceptions.For(failure))
		failure = nil
	}
	t.Release(scope)
	return next
}

// resolveAndRetry repeats a request that needed an assembly. Bound functions load what they need before they act.
func (s *server) resolveAndRetry(e *types.Error, request abi.Request, args [3]mem.Addr) (abi.Continuation, any) {
	if err := s.t.Try(func() { s.t.Runtime.Host.ResolveAssembly(s.t, e) }); err != nil {
		return abi.Abandon, err
	}
	return s.attempt(request, args)
}

func (s *server) attempt(request abi.Request, args [3]mem.Addr) (next abi.Continuation, failure any) {
	defer func() {
		if recovered := recover(); recovered != nil {
			failure = vm.Recovered(recovered)
		}
	}()
	t, first := s.t, vm.Object(args[0])
	switch request.Helper() {
	case abi.HelperNative:
		t.Runtime.Natives.Call(t, vm.MethodHandle(args[0]), args[1])
		return s.machine.Resume(t.Context, 0), nil
	case abi.HelperThrow:
		return s.throw(&vm.Exception{Object: t.Exceptions.Throwable(t.Objects.Pin(first)), IsFresh: true}), nil
	case abi.HelperRethrow:
		return s.rethrow(t.Exceptions.Throwable(t.Objects.Pin(first))), nil
	case abi.HelperResume:
		t.Exceptions.EndCleanup()
		return s.unwind(t.Objects.Pin(first), token(args[1])), nil
	case abi.HelperRaise:
		return abi.Abandon, vm.FaultFailure(request.Fault())
	}
	return s.machine.Resume(t.Context, s.help(request.Helper(), args)), nil
}

// help answers a request that returns to its caller, unless it throws.
func (s *server) help(helper abi.Helper, args [3]mem.Addr) mem.Addr {
	t := s.t
	switch helper {
	case abi.HelperFault:
		if args[0] >= abi.NullPageSize {
			t.Crash(vm.ErrFault)
		}
		panic(vm.FaultFailure(abi.FaultNullReference))
	case abi.HelperLink:
		return s.linkCall(abi.LinkID(args[0]), vm.Object(args[1]))
	case abi.HelperPoll:
		t.Poll(t.Context.SP)
	case abi.HelperStackCheck:
		t.Poll(args[0])
	case abi.HelperHotMethod:
		s.promote(t, s.entryCounting(args[0]))
	case abi.HelperHotLoop:
		return s.hotLoop(args[0], int(args[1]))
	case abi.HelperAllocObject:
		return t.Objects.Allocate(vm.TypeHandle(args[0]), 0).Addr()
	case abi.HelperAllocArray:
		return t.Objects.NewSized(vm.TypeHandle(args[0]), int(args[1])).Addr()
	case abi.HelperAllocMulti:
		return t.Objects.ConstructArray(t.Handles.TypeFor(vm.TypeHandle(args[0])), mem.Slice[int32](args[1], int(args[2]))).Addr()
	case abi.HelperInitType:
		t.Runtime.Initializers.Run(t, t.Runtime.Initializers.FlaggedType(args[0]))
	case abi.HelperLookup:
		cache := s.cacheAt(args[0])
		if cache.symbol.Kind == ir.SymAnswers {
			return s.answer(cache, args[1])
		}
		return s.lookUp(cache, t.Objects.Pin(vm.Object(args[2])))
	case abi.HelperCastFailed:
		vm.RefuseCast(t, vm.Object(args[0]), t.Handles.TypeFor(vm.TypeHandle(args[1])))
	case abi.HelperCheckUnbox:
		from := t.Handles.TypeOf(vm.Object(args[0]))
		to := t.Handles.TypeFor(vm.TypeHandle(args[1]))
		if !from.UnboxesTo(to) {
			panic(vm.CastFailure(from, to))
		}
	case abi.HelperBindDelegate:
		vm.BindDelegate(t, vm.Object(args[0]), vm.Object(args[1]), args[2])
	case abi.HelperMethodObject:
		return t.Objects.MethodObject(t.Handles.MethodFor(vm.MethodHandle(args[0]))).Addr()
	case abi.HelperFieldObject:
		return t.Objects.FieldObject(t.Handles.FieldFor(vm.FieldHandle(args[0]))).Addr()
	case abi.HelperExamine:
		return t.Runtime.Checker.Examine(t, args[0], args[1], args[2])
	case abi.HelperGiveBack:
		return t.Runtime.Checker.GiveBack(t, vm.Object(args[0])).Addr()
	case abi.HelperTally:
		s.count(vm.Object(args[0]), true)
	case abi.HelperFloatRem:
		return mem.Addr(math.Float64bits(math.Mod(math.Float64frombits(uint64(args[0])), math.Float64frombits(uint64(args[1])))))
	}
	return 0
}

func (s *server) hotLoop(counter mem.Addr, offset int) mem.Addr {
	s.t.BeginCompiling()
	defer s.t.EndCompiling()
	for f := range s.physicalFrames(s.activation()) {
		return s.loopCode(s.t, s.entryCounting(counter), f.code, offset)
	}
	return 0
}

func (s *server) linkCall(id abi.LinkID, this vm.Object) mem.Addr {
	if id&abi.LinkSlot == 0 {
		en := s.entryNumbered(id)
		// Nothing else need point into the method's context until its code runs.
		s.t.Objects.Pin(s.t.Runtime.Statics.KeepAlive(calltarget.MethodOf(en.target).Context()))
		return s.ready(s.t, en)
	}
	slot := int(id &^ abi.LinkSlot)
	en := s.entryOf(calltarget.Boxed(s.t.Handles.TypeOf(this).SlotMethod(slot)))
	start := s.ready(s.t, en)
	place := this.Addr().Word().Add(abi.MTVTable + slot*mem.WordSize)
	s.copyCode(en, codeCopy{this.Addr().Word(), place, place.Publish})
	return start
}

func (s *server) lookUp(cache *typeCache, object vm.Object) (value mem.Addr) {
	t := s.t
	key := object.Addr().Word()
	isFinal := false
	if cache.symbol.Kind == ir.SymNone {
		var is bool
		is, isFinal = vm.IsInstance(t, object, s.castTarget(cache.header))
		if is {
			value = 1
		}
	} else {
		var target *types.Method
		target, isFinal = vm.Dispatch(t, object, cache.symbol.Entity.(*types.Method))
		en := s.entryOf(calltarget.Boxed(target))
		value = en.trampoline
		if isFinal && cache.symbol.Kind == ir.SymDispatch {
			s.copyCode(en, codeCopy{key, cache.header, func(code mem.Addr) { s.put(cache, key, code) }})
			return value
		}
	}
	if isFinal {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.put(cache, key, value)
	}
	return value
}

func (s *server) answer(cache *typeCache, key mem.Addr) mem.Addr {
	frame := s.t.Stack.Scratch(mem.WordSize)
	frame.SetWord(key)
	s.t.Runtime.Natives.For(cache.symbol.Entity.(*types.Method))(s.t, frame)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(cache, key, frame.Word())
	return frame.Word()
}
