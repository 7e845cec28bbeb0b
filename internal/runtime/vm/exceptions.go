package vm

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// sharedExceptions is what the threads of a runtime share about exceptions.
type sharedExceptions struct {
	// These are the offsets of fields of Exception that every throw uses.
	traceField, traceTextField, codeField mem.Offset
	// listeners is the address of AppContext.FirstChanceException.
	listeners mem.LazyAddr
	// outOfMemory is thrown when there is no room to make an exception.
	outOfMemory gc.Handle
	throwCount  atomic.Uint32
}

func (s *sharedExceptions) init(u *types.Universe) {
	s.traceField = OffsetOf(u, contract.ExceptionStackTrace)
	s.traceTextField = OffsetOf(u, contract.ExceptionStackTraceString)
	s.codeField = OffsetOf(u, contract.ExceptionXcode)
}

// ThrowCount returns how many exceptions have been thrown.
func (rt *Runtime) ThrowCount() uint32 { return rt.exceptions.throwCount.Load() }

// Exceptions makes one thread's exceptions and their traces, and knows which are being handled. The engine unwinds the stack.
type Exceptions struct {
	// IsForeignThrow says that the next throw adds to its exception's stack trace.
	IsForeignThrow bool

	thread  *Thread
	objects *Objects
	shared  *sharedExceptions
	// handlings has the outermost frames first.
	handlings []Handling
	// depth counts the exceptions that are being made, each for the failure to make the one before.
	depth int
	// unhandled is what Runtime.DescribeUnhandled made of the exception that is ending the thread.
	unhandled error
}

// For makes the exception for what Recovered returned. If that throws in turn, it returns that exception.
func (x *Exceptions) For(failure any) (exception *Exception) {
	var construct func() Object
	var code ExceptionCode
	switch failure := failure.(type) {
	case *Exception:
		return failure
	case *Failure:
		construct = func() Object { return x.construct(failure) }
		code = failure.code
	case *types.Error:
		construct = func() Object { return x.constructForLoad(failure) }
	default:
		x.thread.Crash(ErrFault)
	}
	const maxDepth = 16
	x.depth++
	if x.depth > maxDepth {
		panic(fmt.Sprint("an exception cannot be made: ", failure))
	}
	defer func() { x.depth-- }()
	err := x.thread.Try(func() { exception = &Exception{Object: construct(), IsFresh: true, code: code} })
	if thrown, ok := errors.AsType[*Exception](err); ok {
		return thrown
	}
	return exception
}

func (x *Exceptions) construct(f *Failure) Object {
	constructor := x.thread.Types.CoreType(f.Class).CoreOverload(contract.Constructor)
	o := x.thread.Construct(constructor)
	if f.Message != "" {
		x.setText(o, contract.ExceptionMessage, f.Message)
	}
	return o
}

func (x *Exceptions) setText(o Object, field contract.Field, text string) {
	x.objects.Set(o, field, x.objects.NewString(text))
}

func (x *Exceptions) constructForLoad(e *types.Error) Object {
	o := x.construct(&Failure{Class: e.Kind.Exception(), Message: e.Message})
	switch e.Kind {
	case types.TypeLoad, types.Uncreated:
		x.setText(o, contract.TypeLoadExceptionClassName, e.TypeName)
	case types.BadImage:
		if e.FileName != "" {
			x.setText(o, contract.BadImageFormatExceptionFileName, e.FileName)
		}
	case types.FileNotFound, types.Unresolved:
		x.setText(o, contract.FileNotFoundExceptionFileName, e.FileName)
	case types.FileLoad:
		x.setText(o, contract.FileLoadExceptionFileName, e.FileName)
	}
	if e.Status != 0 {
		mem.Store(x.objects.Field(o, contract.ExceptionHResult), e.Status)
	}
	if inner, ok := e.Cause.(*Exception); ok { //nolint:errorlint // Only the direct cause is the inner exception.
		x.objects.Set(o, contract.ExceptionInnerException, inner.Object)
	}
	return o
}

// ReserveOutOfMemory makes the exception that is thrown when there is no room to make one.
func (x *Exceptions) ReserveOutOfMemory() {
	const hresult = 0x8007000E
	o := x.objects.New(x.thread.Types.CoreType(contract.OutOfMemoryException))
	mem.Store[uint32](x.objects.Field(o, contract.ExceptionHResult), hresult)
	x.shared.outOfMemory = x.objects.NewHandle(gc.StrongHandle, o)
}

func (x *Exceptions) outOfMemory() *Exception {
	return &Exception{Object: x.objects.Pin(Object(x.shared.outOfMemory.Target())), IsFresh: true}
}

// Throwable returns what is thrown in place of an object: null and objects that are no exceptions cannot be.
func (x *Exceptions) Throwable(o Object) Object {
	t := x.thread
	switch {
	case o == 0:
		panic(Fail(contract.NullReferenceException))
	case t.Handles.TypeOf(o).DerivesFrom(t.Types.Core.Exception):
		return o
	}
	return t.Construct(t.Types.CoreMethod(contract.NewRuntimeWrappedException), o.Word())
}

// AsSeenBy returns what a method's handlers are given for an exception. Only some languages ask to see it wrapped.
func (x *Exceptions) AsSeenBy(m *types.Method, exception Object) Object {
	isWrapped := x.thread.Handles.TypeOf(exception).Is(contract.RuntimeWrappedException)
	if !isWrapped || m.Assembly().WrapsExceptions() {
		return exception
	}
	return x.objects.Get(exception, contract.RuntimeWrappedExceptionWrappedException)
}

// listeners returns the slot of the delegate for first-chance exceptions.
func (x *Exceptions) listeners() mem.Addr {
	return x.shared.listeners.Get(func() mem.Addr {
		return x.thread.Runtime.Statics.CoreCell(contract.AppContextFirstChanceException)
	})
}

// HasListeners reports whether Announce has anything to do.
func (x *Exceptions) HasListeners() bool {
	return x.listeners().LoadAddr() != 0 || x.thread.Runtime.currentObserver() != nil
}

// Announce raises AppDomain.FirstChanceException, if anything listens.
func (x *Exceptions) Announce(exception Object) {
	t := x.thread
	if observer := t.Runtime.currentObserver(); observer != nil {
		observer.Thrown(t, exception)
	}
	listeners := x.objects.Load(x.listeners())
	if listeners == 0 {
		return
	}
	// As on .NET, what a listener throws is lost.
	_ = t.Try(func() {
		constructor := t.Types.CoreMethod(contract.NewFirstChanceExceptionEventArgs)
		event := t.Construct(constructor, exception.Word())
		sender := t.CallCore(contract.AppDomainGetCurrentDomain)
		t.Call(calltarget.InvokeMethod(t.Handles.TypeOf(listeners)), listeners.Word(), sender, event.Word())
	})
}

// ReportUnhandled raises AppDomain.UnhandledException, and prints the exception as .NET does.
func (x *Exceptions) ReportUnhandled(exception Object) {
	t, rt := x.thread, x.thread.Runtime
	_ = t.Try(func() { t.CallCore(contract.AppContextOnUnhandledException, exception.Word()) })
	rt.Report("Unhandled exception. " + Describe(t, exception) + "\n")
	if rt.DescribeUnhandled != nil {
		x.unhandled = fmt.Errorf("%w: %w", ErrUnhandled, rt.DescribeUnhandled(t, exception))
	}
}
