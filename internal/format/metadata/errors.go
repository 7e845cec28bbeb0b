package metadata

import (
	"errors"
	"fmt"
)

// The reasons, besides a [FormatError] and the file system's errors, for which a file is refused.
var (
	ErrEmpty       = errors.New("the file is empty")
	ErrTruncated   = errors.New("the file is cut off")
	ErrNative      = errors.New("the file is a native program or library, not a .NET assembly")
	ErrNotAssembly = errors.New("the file is not a .NET assembly")
)

// OpenError says which file could not be opened. Test its cause with [errors.Is] or [errors.As].
type OpenError struct {
	Path string // empty for an image given as bytes
	Err  error
}

func (e *OpenError) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

func (e *OpenError) Unwrap() error { return e.Err }

// FormatError reports a malformed header, row or blob. It is .NET's BadImageFormatException.
type FormatError struct {
	Reason string
}

func (e *FormatError) Error() string { return "malformed metadata: " + e.Reason }

// Recover, when deferred directly, turns a *[FormatError] panic into *err. Any other panic goes on.
func Recover(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *FormatError:
		*err = failure
	default:
		panic(failure)
	}
}

func malformed(format string, args ...any) *FormatError {
	return &FormatError{Reason: fmt.Sprintf(format, args...)}
}
