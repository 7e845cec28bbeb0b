package corelib

import (
	"cmp"
	"fmt"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The errors of Win32 that the runtime's functions leave for CoreLib.
const (
	errorNotFound         = 2
	errorPathNotFound     = 3
	errorAccessDenied     = 5
	errorInvalidHandle    = 6
	errorNoMemory         = 8
	errorBadFormat        = 11
	errorInvalidParameter = 87
	errorOpenFailed       = 110
	errorBufferTooSmall   = 122
	errorInvalidName      = 123
	errorAlreadyExists    = 183
	errorNoVariable       = 203
	errorNameTooLong      = 206
	errorNotOwner         = 288
	errorTooManyPosts     = 298
)

func win32Message(code int32) string {
	return cmp.Or(win32Text(code), fmt.Sprint("Error ", uint32(code)))
}

func win32Text(code int32) string {
	switch code {
	case 0:
		return "The operation completed successfully."
	case errorNotFound:
		return "The system cannot find the file specified."
	case errorPathNotFound:
		return "The system cannot find the path specified."
	case errorAccessDenied:
		return "Access is denied."
	case errorBadFormat:
		return "An attempt was made to load a program with an incorrect format."
	case errorInvalidHandle:
		return "The handle is invalid."
	case errorNoMemory:
		return "Not enough storage is available to process this command."
	case errorInvalidParameter:
		return "The parameter is incorrect."
	case errorOpenFailed:
		return "The system cannot open the device or file specified."
	case errorInvalidName:
		return "The filename, directory name, or volume label syntax is incorrect."
	case errorAlreadyExists:
		return "Cannot create a file when that file already exists."
	case errorNoVariable:
		return "The system could not find the environment option that was entered."
	case errorNameTooLong:
		return "The filename or extension is too long."
	case errorNotOwner:
		return "Attempt to release mutex not owned by caller."
	}
	return ""
}

func win32Functions() table {
	return table{"FormatMessageW": binding.Func7(call.formatMessage)}
}

// formatMessage gives the system's text for an error. CoreLib asks for nothing else, unless its buffer has proved too small.
func (c call) formatMessage(flags uint32, _ mem.Addr, code, _ int32, buffer mem.Ptr[uint16], capacity int32, _ mem.Addr) int32 {
	const allocates, fromString, fromModule = 0x100, 0x400, 0x800
	if flags&(allocates|fromString|fromModule) != 0 {
		panic(vm.Unsupported(fmt.Sprintf("FormatMessageW with the flags %#x", flags)))
	}
	chars := utf16.Encode([]rune(win32Message(code) + "\x00"))
	if len(chars) > int(capacity) {
		c.Thread.Context.Errno = errorBufferTooSmall
		return 0
	}
	return int32(copy(buffer.Slice(capacity), chars) - 1)
}
