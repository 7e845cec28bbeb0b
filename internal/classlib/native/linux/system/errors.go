package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// An errorCode is the class library's Interop.Error.
type errorCode int32

const (
	firstCode       errorCode = 0x10001
	nonStandardCode errorCode = 0x1FFFF
)

// portableErrors lists Linux's errors in the order of their codes. Zero marks a code that is not in use.
var portableErrors = [...]unix.Errno{
	unix.E2BIG, unix.EACCES, unix.EADDRINUSE, unix.EADDRNOTAVAIL, unix.EAFNOSUPPORT, unix.EAGAIN, unix.EALREADY, unix.EBADF,
	unix.EBADMSG, unix.EBUSY, unix.ECANCELED, unix.ECHILD, unix.ECONNABORTED, unix.ECONNREFUSED, unix.ECONNRESET, unix.EDEADLK,
	unix.EDESTADDRREQ, unix.EDOM, unix.EDQUOT, unix.EEXIST, unix.EFAULT, unix.EFBIG, unix.EHOSTUNREACH, unix.EIDRM,
	unix.EILSEQ, unix.EINPROGRESS, unix.EINTR, unix.EINVAL, unix.EIO, unix.EISCONN, unix.EISDIR, unix.ELOOP,
	unix.EMFILE, unix.EMLINK, unix.EMSGSIZE, unix.EMULTIHOP, unix.ENAMETOOLONG, unix.ENETDOWN, unix.ENETRESET, unix.ENETUNREACH,
	unix.ENFILE, unix.ENOBUFS, 0, unix.ENODEV, unix.ENOENT, unix.ENOEXEC, unix.ENOLCK, unix.ENOLINK,
	unix.ENOMEM, unix.ENOMSG, unix.ENOPROTOOPT, unix.ENOSPC, 0, 0, unix.ENOSYS, unix.ENOTCONN,
	unix.ENOTDIR, unix.ENOTEMPTY, unix.ENOTRECOVERABLE, unix.ENOTSOCK, unix.ENOTSUP, unix.ENOTTY, unix.ENXIO, unix.EOVERFLOW,
	unix.EOWNERDEAD, unix.EPERM, unix.EPIPE, unix.EPROTO, unix.EPROTONOSUPPORT, unix.EPROTOTYPE, unix.ERANGE, unix.EROFS,
	unix.ESPIPE, unix.ESRCH, unix.ESTALE, 0, unix.ETIMEDOUT, unix.ETXTBSY, unix.EXDEV,
	0x5D: unix.ESOCKTNOSUPPORT, 0x5F: unix.EPFNOSUPPORT, 0x6B: unix.ESHUTDOWN, 0x6F: unix.EHOSTDOWN, unix.ENODATA,
}

// codeOf returns the code of an error, or 0 for nil.
func codeOf(err error) errorCode {
	errno, _ := errors.AsType[unix.Errno](err)
	if errno == 0 {
		return 0
	}
	if index := slices.Index(portableErrors[:], errno); index >= 0 {
		return firstCode + errorCode(index)
	}
	return nonStandardCode
}

// The codes for arguments that are refused.
var (
	badAddress  = codeOf(unix.EFAULT)
	badArgument = codeOf(unix.EINVAL)
	unsupported = codeOf(unix.ENOTSUP)
	forbidden   = codeOf(unix.EACCES)
)

// The class library has two errors of its own, which it gives negative numbers.
const (
	hostNotFound errorCode = 0x20001
	socketError  errorCode = 0x20002
)

func errorFunctions(descriptors *Descriptors) table {
	return table{
		"GetErrNo":                  binding.Func0(func(c call) int32 { return c.Thread.Context.Errno() }),
		"SetErrNo":                  binding.Proc1(func(c call, errno int32) { c.Thread.Context.SetErrno(errno) }),
		"ConvertErrorPlatformToPal": binding.Func1(func(_ call, errno int32) errorCode { return codeOf(unix.Errno(errno)) }),
		"ConvertErrorPalToPlatform": binding.Func1(func(_ call, code errorCode) int32 {
			switch index := uint(code - firstCode); {
			case code == 0 || code == hostNotFound || code == socketError:
				return -int32(code)
			case index < uint(len(portableErrors)) && portableErrors[index] != 0:
				return int32(portableErrors[index])
			}
			return -1
		}),
		"StrErrorR": binding.Func3(descriptors.giveMessage),
	}
}

// giveMessage, like GNU's strerror_r, does not need the buffer for an error that it knows.
func (ds *Descriptors) giveMessage(_ call, errno int32, to buffer, size int32) buffer {
	message := ds.explain(errno)
	fits := to != 0 && len(message) < int(size)
	switch {
	case size < 0:
		return 0
	case !fits && errno >= 0 && int(errno) < len(lastingMessages()):
		return buffer(mem.AddrOfString(lastingMessages()[errno]))
	case to != 0:
		fill(to, size, message)
	}
	return to
}

// explain is Describe that names a limit of the runtime's, once that has caused such an error.
func (ds *Descriptors) explain(errno int32) string {
	switch {
	case unix.Errno(errno) == unix.EDQUOT && ds.process.Writing.HasRefused():
		return fmt.Sprintf("%s (Config.MaxBytesWritten allows %d)", Describe(errno), ds.process.Grants.MaxBytesWritten)
	case unix.Errno(errno) == unix.EMFILE && ds.hasRefused.Load():
		return fmt.Sprintf("%s (Config.MaxOpenFiles allows %d)", Describe(errno), ds.most())
	}
	return Describe(errno)
}

// lastingMessages has each of the system's errors as a C string.
var lastingMessages = sync.OnceValue(func() (all []string) {
	for errno := range int32(unix.EHWPOISON) + 1 {
		all = append(all, Describe(errno)+"\x00")
	}
	return all
})

// Describe words an error as the C library does.
func Describe(errno int32) string {
	switch {
	case errno == 0:
		return "Success"
	case errno == -int32(hostNotFound):
		return "Name or service not known"
	case errno == -int32(socketError):
		return "Unknown socket error"
	case unix.Errno(errno) == unix.EHWPOISON: // Go has no words for it.
		return "Memory page has hardware error"
	case errno > int32(unix.EHWPOISON), unix.ErrnoName(unix.Errno(errno)) == "":
		return fmt.Sprint("Unknown error ", errno)
	}
	message := unix.Errno(errno).Error()
	return strings.ToUpper(message[:1]) + message[1:]
}

func errnoOf(_, _ uintptr, errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
