package mem

import (
	"reflect"
	"runtime"
	"strings"
	"sync"
)

// A Fault is an access to memory that is not there, through an address that came from outside Go.
type Fault struct{ Address Addr }

func (f Fault) Error() string { return "a fault at address " + f.Address.String() }

// nullAccess is what Go panics with for an address in the first page. It does not say which.
var nullAccess = sync.OnceValue(func() (failure any) {
	defer func() { failure = recover() }()
	return Addr(0).LoadAddr()
})

// AsFault describes a recovered panic, if that is a fault. It is for code that follows no pointer of Go's own.
func AsFault(failure any) (Fault, bool) {
	switch failure := failure.(type) {
	case Fault:
		return failure, true
	case interface{ Addr() uintptr }:
		return Fault{Addr(failure.Addr())}, true
	case runtime.Error:
		return Fault{}, failure == nullAccess()
	}
	return Fault{}, false
}

// AsOutsideFault is AsFault for other code, where following Go's nil is a bug and no fault. It tells the two apart by
// whether this package made the access, so it must be called while the panic is under way.
func AsOutsideFault(failure any) (Fault, bool) {
	fault, ok := AsFault(failure)
	if _, isGos := failure.(runtime.Error); ok && isGos && fault.Address == 0 {
		return fault, strings.HasPrefix(faultingFunction(), reflect.TypeFor[Addr]().PkgPath()+".")
	}
	return fault, ok
}

// faultingFunction returns the innermost function outside Go's runtime that a signal has interrupted.
func faultingFunction() string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for isInterrupted := false; ; {
		frame, more := frames.Next()
		if isInterrupted && !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return frame.Function
		}
		isInterrupted = isInterrupted || frame.Function == "runtime.sigpanic"
	}
}
