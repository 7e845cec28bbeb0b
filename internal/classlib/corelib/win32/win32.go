// Package win32 has the error codes of Windows and their texts. CoreLib asks for some of Windows' functions on every system.
package win32

import (
	"cmp"
	"fmt"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// An Error is one of the codes, or zero for success.
type Error int32

// The errors that the runtime's functions leave for CoreLib.
const (
	ErrorNotFound         Error = 2
	ErrorPathNotFound     Error = 3
	ErrorAccessDenied     Error = 5
	ErrorInvalidHandle    Error = 6
	ErrorNoMemory         Error = 8
	ErrorBadFormat        Error = 11
	ErrorInvalidParameter Error = 87
	ErrorOpenFailed       Error = 110
	ErrorBufferTooSmall   Error = 122
	ErrorInvalidName      Error = 123
	ErrorAlreadyExists    Error = 183
	ErrorNoVariable       Error = 203
	ErrorNameTooLong      Error = 206
	ErrorNotOwner         Error = 288
	ErrorTooManyPosts     Error = 298
)

// Message is Text that falls back on the number.
func Message(code Error) string {
	return cmp.Or(Text(code), fmt.Sprint("Error ", uint32(code)))
}

// Text returns the system's sentence for a code, or "".
func Text(code Error) string {
	switch code {
	case 0:
		return "The operation completed successfully."
	case ErrorNotFound:
		return "The system cannot find the file specified."
	case ErrorPathNotFound:
		return "The system cannot find the path specified."
	case ErrorAccessDenied:
		return "Access is denied."
	case ErrorBadFormat:
		return "An attempt was made to load a program with an incorrect format."
	case ErrorInvalidHandle:
		return "The handle is invalid."
	case ErrorNoMemory:
		return "Not enough storage is available to process this command."
	case ErrorInvalidParameter:
		return "The parameter is incorrect."
	case ErrorOpenFailed:
		return "The system cannot open the device or file specified."
	case ErrorInvalidName:
		return "The filename, directory name, or volume label syntax is incorrect."
	case ErrorAlreadyExists:
		return "Cannot create a file when that file already exists."
	case ErrorNoVariable:
		return "The system could not find the environment option that was entered."
	case ErrorNameTooLong:
		return "The filename or extension is too long."
	case ErrorNotOwner:
		return "Attempt to release mutex not owned by caller."
	}
	return ""
}

// SetLastError leaves a code where CoreLib reads it after the call.
func SetLastError(t *vm.Thread, code Error) { t.Context.SetErrno(int32(code)) }

// LastError returns the code that was left last.
func LastError(t *vm.Thread) Error { return Error(t.Context.Errno()) }
