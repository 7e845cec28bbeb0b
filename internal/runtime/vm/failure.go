package vm

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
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
	Class contract.Type
	// Message is empty for the type's own.
	Message string

	code ExceptionCode
}

func (f *Failure) Error() string { return f.Class.String() + ": " + f.Message }

// Fail returns a failure with its class's own message.
func Fail(class contract.Type) *Failure { return &Failure{Class: class} }

// Failf returns a failure with a message.
func Failf(class contract.Type, format string, args ...any) *Failure {
	return &Failure{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Unsupported returns the failure for something that this runtime lacks.
func Unsupported(what string) *Failure {
	return Failf(contract.PlatformNotSupportedException, "vitro does not support %s.", what)
}

// CastFailure returns the failure of a cast.
func CastFailure(from, to *types.Type) *Failure {
	return &Failure{Class: contract.InvalidCastException, Message: types.CastMessage(from, to)}
}

// FaultFailure returns the failure that an instruction raises.
func FaultFailure(fault abi.Fault) *Failure {
	const nullTarget = "Delegate to an instance method cannot have null 'this'."
	return [abi.FaultCount]*Failure{
		abi.FaultNullReference:        {Class: contract.NullReferenceException, code: codeAccessViolation},
		abi.FaultIndexOutOfRange:      {Class: contract.IndexOutOfRangeException},
		abi.FaultOverflow:             {Class: contract.OverflowException},
		abi.FaultDivideByZero:         {Class: contract.DivideByZeroException, code: codeDivideByZero},
		abi.FaultDivideOverflow:       {Class: contract.OverflowException, code: codeIntegerOverflow},
		abi.FaultNotFinite:            {Class: contract.OverflowException},
		abi.FaultArrayTypeMismatch:    {Class: contract.ArrayTypeMismatchException},
		abi.FaultInvalidCast:          {Class: contract.InvalidCastException},
		abi.FaultNullDelegateTarget:   {Class: contract.ArgumentException, Message: nullTarget},
		abi.FaultPlatformNotSupported: {Class: contract.PlatformNotSupportedException},
	}[fault]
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
			return &Failure{Class: contract.OutOfMemoryException, Message: failure.Error()}
		}
	}
	panic(failure)
}

// An InternalError is a fault in the runtime itself.
type InternalError struct {
	Reason string
	// GoStack says where in the runtime it happened.
	GoStack []byte
}

func (e *InternalError) Error() string { return "internal error: " + e.Reason }

// FatalError returns the error for a panic that no runtime survives, while that is being recovered. It is an [*InternalError],
// unless the framework lacks something that vitro needs.
func FatalError(failure any) error {
	switch known := failure.(type) {
	case *InternalError:
		return known
	case *contract.Error:
		return known
	}
	return &InternalError{fmt.Sprint(failure), debug.Stack()}
}
