package vitro

import (
	"fmt"
	"reflect"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// These are for [errors.Is]. All of them mean that the runtime has ended.
var (
	// ErrClosed is the error of every call after the runtime has ended, and of those that were under way on other
	// threads. If managed code ended it, the error wraps that reason too.
	ErrClosed = bridge.ErrClosed
	// ErrStackOverflow reports recursion that went too deep. The error's text has the managed stack.
	ErrStackOverflow = bridge.ErrStackOverflow
	// ErrFault reports an access through a pointer to memory that is not there, or an isolated runtime that has damaged its process.
	ErrFault = bridge.ErrFault
	// ErrFailFast reports a call of Environment.FailFast.
	ErrFailFast = bridge.ErrFailFast
	// ErrUnhandled reports an exception that left a thread which managed code started. The error wraps an [*Exception].
	ErrUnhandled = bridge.ErrUnhandled
)

// ErrUnloaded is the error of a call into a [Scope] that has been unloaded. The runtime goes on.
var ErrUnloaded = bridge.ErrUnloaded

// An Exception is a managed exception. One that a call returns leaves the runtime usable.
type Exception struct {
	// Type is the full name of its class, such as "System.OutOfMemoryException".
	Type       string
	Message    string
	StackTrace string
	// Inner is its InnerException, or nil.
	Inner *Exception
	// Object is the exception itself, such as for reading its properties. It is nil if vitro refused a value before the call.
	Object *Object

	cause error
}

func (e *Exception) Error() string { return e.Type + ": " + e.Message }

// Unwrap returns the error of the Go function that threw the exception, if one did, and otherwise Inner.
func (e *Exception) Unwrap() error {
	if e.cause == nil && e.Inner != nil {
		return e.Inner
	}
	return e.cause
}

// An ExitError reports a call of Environment.Exit, which ends the runtime and never the Go program.
type ExitError struct{ Code int }

func (e *ExitError) Error() string {
	return fmt.Sprintf("the program called Environment.Exit(%d)", e.Code)
}

// A LimitError reports that an isolated runtime was ended at a limit. Every later error wraps it, and [ErrClosed].
type LimitError struct {
	// Limit is the name of the field of [Config], such as "MaxProcessorTime".
	Limit string

	allowed string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the runtime reached its limit: Config.%s allows %s", e.Limit, e.allowed)
}

var facade = &bridge.Facade{
	Object:  reflect.TypeFor[*Object](),
	Decimal: reflect.TypeFor[Decimal](),
	Exit:    func(code int) error { return &ExitError{code} },
	Limit:   func(field, allowed string) error { return &LimitError{field, allowed} },
	Exception: func(t bridge.Thrown) error {
		inner, _ := t.Inner.(*Exception) //nolint:errorlint // It is what this function made.
		return &Exception{t.Type, t.Message, t.StackTrace, inner, (*Object)(t.Object), t.Cause}
	},
}
