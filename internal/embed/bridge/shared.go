package bridge

import (
	"errors"
	"reflect"
	"time"
)

// A Facade is the public forms of what this package hands out.
type Facade struct {
	// Object is a pointer to a type that is defined as [Handle], and Decimal a string type.
	Object, Decimal reflect.Type
	Exception       func(Thrown) error
	Exit            func(code int) error
	// Limit makes the error for a field of the configuration, and what its value allows.
	Limit func(field, allowed string) error
}

// ErrUnloaded reports a call into a scope that has been unloaded.
var ErrUnloaded = errors.New("the scope has been unloaded")

// ErrClosed reports a call on a runtime that has ended.
var ErrClosed = errors.New("the runtime is closed")

// Thrown describes a managed exception.
type Thrown struct {
	Type, Message, StackTrace string
	// Inner is what the facade made of the inner exception, and Cause the error of the Go function that threw this one.
	Inner, Cause error
	// Object is nil if there is none, or no room for its handle.
	Object *Handle
}

// An Export describes a member that Go can call. The root package has its documentation.
type Export struct {
	Name      string
	HasObject bool
	Params    []ExportParam
	Result    string
}

// An ExportParam is one that Go passes.
type ExportParam struct {
	Name, Type string
	Optional   bool
}

// Stats is documented in the root package.
type Stats struct {
	Memory, Heap                 int64
	Threads, Calls               int
	Collections, FullCollections int
	Paused, LongestPause         time.Duration
	ProcessorTime                time.Duration
	Compiled, Reused             int
}
