package vm

import (
	"errors"
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Exception is a managed exception on its way through Go.
type Exception struct {
	Object Object
	// IsFresh says that its stack trace starts anew, as at a throw instruction.
	IsFresh bool

	code ExceptionCode // of the processor's fault that it stands for, or 0
}

func (e *Exception) Error() string { return "a managed exception was thrown" }

// A Failure is an exception that has not been made yet.
type Failure struct {
	// Class is the full name of a CoreLib type.
	Class string
	// Message is empty for the type's own.
	Message string

	code ExceptionCode
}

func (f *Failure) Error() string { return f.Class + ": " + f.Message }

// Fail returns a failure with its class's own message.
func Fail(class string) *Failure { return &Failure{Class: class} }

// Failf returns a failure with a message.
func Failf(class, format string, args ...any) *Failure {
	return &Failure{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Unsupported returns the failure for something that this runtime lacks.
func Unsupported(what string) *Failure {
	return Failf("System.PlatformNotSupportedException", "vitro does not support %s.", what)
}

// CastFailure returns the failure of a cast.
func CastFailure(from, to *types.Type) *Failure {
	return &Failure{Class: "System.InvalidCastException", Message: types.CastMessage(from, to)}
}

// FaultFailure returns the failure that an instruction raises.
func FaultFailure(fault abi.Fault) *Failure {
	return [abi.FaultCount]*Failure{
		abi.FaultNullReference:        {Class: "System.NullReferenceException", code: codeAccessViolation},
		abi.FaultIndexOutOfRange:      {Class: "System.IndexOutOfRangeException"},
		abi.FaultOverflow:             {Class: "System.OverflowException"},
		abi.FaultDivideByZero:         {Class: "System.DivideByZeroException", code: codeDivideByZero},
		abi.FaultDivideOverflow:       {Class: "System.OverflowException", code: codeIntegerOverflow},
		abi.FaultNotFinite:            {Class: "System.OverflowException"},
		abi.FaultArrayTypeMismatch:    {Class: "System.ArrayTypeMismatchException"},
		abi.FaultInvalidCast:          {Class: "System.InvalidCastException"},
		abi.FaultNullDelegateTarget:   {Class: "System.ArgumentException", Message: "Delegate to an instance method cannot have null 'this'."},
		abi.FaultPlatformNotSupported: {Class: "System.PlatformNotSupportedException"},
	}[fault]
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
	return t.ExceptionFor(failure)
}

// Recovered returns the result of recover if it is nil or something to throw, and otherwise goes on panicking. A bound
// function that follows a bad address crashes the runtime, as native code does on .NET, and so is no exception to catch.
func Recovered(failure any) any {
	if fault, ok := mem.AsOutsideFault(failure); ok {
		return fault
	}
	switch failure := failure.(type) {
	case nil, *Exception, *Failure, *types.Error:
		return failure
	case error:
		if converted := types.AsError(failure); converted != nil {
			return converted
		}
		if errors.Is(failure, mem.ErrArenaFull) || errors.Is(failure, metadata.ErrModuleFull) {
			return &Failure{Class: "System.OutOfMemoryException", Message: failure.Error()}
		}
	}
	panic(failure)
}

// ExceptionFor makes the exception for what Recovered returned. If that throws in turn, it returns that exception.
func (t *Thread) ExceptionFor(failure any) (exception *Exception) {
	var construct func() Object
	var code ExceptionCode
	switch failure := failure.(type) {
	case *Exception:
		return failure
	case *Failure:
		construct = func() Object { return t.newException(failure) }
		code = failure.code
	case *types.Error:
		construct = func() Object { return t.newLoadException(failure) }
	default:
		t.Crash(ErrFault)
	}
	const deepest = 16
	t.failing++
	if t.failing > deepest {
		panic(fmt.Sprint("an exception cannot be made: ", failure))
	}
	defer func() { t.failing-- }()
	errors.As(t.Try(func() { exception = &Exception{Object: construct(), IsFresh: true, code: code} }), &exception)
	return exception
}

func (t *Thread) newException(f *Failure) Object {
	class := t.CoreType(f.Class)
	o := t.Construct(class.DefaultConstructor())
	if f.Message != "" {
		t.Set(o, "_message", t.NewString(f.Message))
	}
	return o
}

func (t *Thread) newLoadException(e *types.Error) Object {
	o := t.newException(&Failure{Class: e.Kind.Exception(), Message: e.Message})
	switch e.Kind {
	case types.TypeLoad, types.Uncreated:
		t.Set(o, "_className", t.NewString(e.TypeName))
	case types.BadImage:
		if e.FileName != "" {
			t.Set(o, "_fileName", t.NewString(e.FileName))
		}
	case types.FileNotFound, types.FileLoad, types.Unresolved:
		t.Set(o, "<FileName>k__BackingField", t.NewString(e.FileName))
	}
	if e.Status != 0 {
		mem.Store(t.Field(o, "_HResult"), e.Status)
	}
	if inner, ok := e.Cause.(*Exception); ok { //nolint:errorlint // Only the direct cause is the inner exception.
		t.Set(o, "_innerException", inner.Object)
	}
	return o
}

// ReserveOutOfMemory makes the exception that is thrown when there is no room to make one.
func (t *Thread) ReserveOutOfMemory() {
	class := t.CoreType("System.OutOfMemoryException")
	o := t.New(class)
	const hresult = 0x8007000E
	mem.Store[uint32](t.Field(o, "_HResult"), hresult)
	t.outOfMemory = t.NewHandle(gc.StrongHandle, o)
}

func (t *Thread) outOfMemoryException() *Exception {
	return &Exception{Object: t.Pin(Object(t.outOfMemory.Target())), IsFresh: true}
}

// Throwable returns what is thrown in place of an object: null and objects that are no exceptions cannot be.
func (t *Thread) Throwable(o Object) Object {
	switch {
	case o == 0:
		panic(Fail("System.NullReferenceException"))
	case t.TypeOf(o).DerivesFrom(t.Core.Exception):
		return o
	}
	return t.Construct(t.CoreMethod("System.Runtime.CompilerServices.RuntimeWrappedException", ".ctor", 1), o.Addr())
}

// AsSeenBy returns what a method's handlers are given for an exception. Only some languages ask to see it wrapped.
func (t *Thread) AsSeenBy(m *types.Method, exception Object) Object {
	if !t.TypeOf(exception).Is("System.Runtime.CompilerServices", "RuntimeWrappedException") || m.Assembly().WrapsExceptions() {
		return exception
	}
	return t.Get(exception, "_wrappedException")
}

// ThrowCount returns how many exceptions have been thrown.
func (rt *Runtime) ThrowCount() uint32 { return rt.throwCount.Load() }
