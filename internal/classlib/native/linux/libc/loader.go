package libc

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The libraries' handles. Like [platform.MainProgram], the second has the functions of both.
const (
	cLibrary platform.Handle = platform.MainProgram + 1 + iota
	mathLibrary
	// systemLibrary is .NET's own layer over the C library, which some programs import too.
	systemLibrary
	// globalizationLibrary is its layer over ICU, which programs ask for ICU's version.
	globalizationLibrary
)

// libraryName also has the libraries that GNU has merged into libc, and their paths on any distribution.
var libraryName = sync.OnceValue(func() *regexp.Regexp {
	const (
		folder = `(?:(?:/usr)?/lib(?:64)?/(?:[\w-]+/)?)?`
		name   = `(c|m|dl|pthread|rt|util|System\.(?:Globalization\.)?Native)`
		suffix = `(?:\.so(?:\.\d+)?)?`
	)
	return regexp.MustCompile(`^` + folder + `(?:lib)?` + name + suffix + `$`)
})

// HandleOf returns that of the library that a name stands for, or zero.
func HandleOf(name string) platform.Handle {
	switch match := libraryName().FindStringSubmatch(path.Clean(name)); {
	case match == nil:
		return 0
	case match[1] == "m":
		return mathLibrary
	case match[1] == "System.Native":
		return systemLibrary
	case match[1] == "System.Globalization.Native":
		return globalizationLibrary
	}
	return cLibrary
}

// Serves reports whether a name is that of one of the libraries.
func Serves(name string) bool { return HandleOf(name) != 0 }

// IsHandle reports whether a handle is that of one of the libraries.
func IsHandle(library platform.Handle) bool {
	return library >= platform.MainProgram && library <= globalizationLibrary
}

// FileOf returns the system's file for a name of the C library or one of its parts, and "" for any other.
func FileOf(name string) string {
	match := libraryName().FindStringSubmatch(path.Clean(name))
	if match == nil {
		return ""
	}
	return map[string]string{
		"c": "libc.so.6", "m": "libm.so.6", "dl": "libdl.so.2", "pthread": "libpthread.so.0", "rt": "librt.so.1", "util": "libutil.so.1",
	}[match[1]]
}

// Export returns the address of a function or a variable.
func (l *Library) Export(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error) {
	if !IsHandle(library) {
		return 0, fmt.Errorf("%#x is not the handle of a library", library)
	}
	if library >= systemLibrary {
		f := l.system.Export(name)
		if library == globalizationLibrary {
			f = l.Globalization(name)
		}
		if f == nil {
			return 0, errors.New("vitro's version of it is written in Go, and has only what the class library imports")
		}
		return l.pointerTo(t.Runtime, name, func(c call) int { return int(f(c.thread, c.args.Integers)) }), nil
	}
	if index := slices.Index(streamNames[:], name); index >= 0 {
		return l.stdio.streamVariable(l.callOn(t, interop.Arguments{}), index), nil
	}
	f := l.functions()[name]
	if base, isLarge := strings.CutSuffix(name, "64"); isLarge && slices.Contains(hasLargeFileName, base) {
		f = l.functions()[base]
	}
	if f == nil && library != cLibrary {
		f = mathFunctions()[name]
	}
	if f == nil {
		return 0, whyMissing(name)
	}
	return l.pointerTo(t.Runtime, name, f), nil
}

// throwIfNull is deferred. A null pointer that a program gives to C is the program's mistake, like one that it follows itself.
func throwIfNull() {
	failure := recover()
	if fault, ok := mem.AsOutsideFault(failure); ok && fault.Address < abi.NullPageSize {
		panic(vm.FaultFailure(abi.FaultNullReference))
	}
	if failure != nil {
		panic(failure)
	}
}

func (l *Library) pointerTo(runtime *vm.Runtime, name string, f function) mem.Addr {
	return l.static.get(staticKey{export: name}, func() mem.Addr {
		return l.marshaller.PointerTo(runtime, func(t *vm.Thread, args interop.Arguments) (result interop.Result) {
			defer throwIfNull()
			c := l.callOn(t, args)
			c.second = mem.Ptr[int](t.Stack.Scratch(mem.WordSize))
			first := f(c)
			return interop.Result{mem.Word(first), mem.Word(c.second.Get())}
		})
	})
}

// hasLargeFileName lists the functions that also have a name that ends in 64.
var hasLargeFileName = strings.Fields(`open openat creat lseek lockf pread pwrite preadv pwritev
	stat lstat fstat fstatat __xstat __lxstat __fxstat truncate ftruncate fcntl statfs fstatfs statvfs fstatvfs
	mmap fopen fseeko ftello readdir mkstemp getrlimit setrlimit fallocate posix_fallocate posix_fadvise sendfile`)

func whyMissing(name string) error {
	switch {
	case mathFunctions()[name] != nil:
		return errors.New("it is in libm")
	case name == "fork" || name == "vfork" || name == "forkpty" || name == "daemon" || name == "clone":
		return errors.New("a Go process cannot be forked; start a program with System.Diagnostics.Process")
	case name == "sigprocmask" || name == "pthread_sigmask":
		return errors.New("a Go process cannot block signals; use PosixSignalRegistration")
	case strings.HasPrefix(name, "pthread_"):
		return errors.New("vitro's threads are not the C library's; use System.Threading")
	}
	return errors.New("no native library can be loaded here, and vitro's own libc and libm have only what its docs/native.md lists. " +
		"A Go program that embeds vitro can add others through Config.Imports")
}

func (l *Library) loaderFunctions() table {
	note := func(c call, name string, result int, err error) int {
		if err != nil {
			mem.Store(c.slot("dlerror", mem.WordSize), c.constant(name+": "+err.Error()))
		}
		return result
	}
	return table{
		"dlopen": func(c call) int {
			if c.pointer(0) == 0 {
				return int(platform.MainProgram)
			}
			if library := HandleOf(c.text(0)); library != 0 {
				return int(library)
			}
			return note(c, c.text(0), 0, errors.New("no native library can be loaded here"))
		},
		"dlsym": func(c call) int {
			address, err := l.Export(c.thread, max(platform.Handle(c.long(0)), platform.MainProgram), c.text(1))
			return note(c, "undefined symbol: "+c.text(1), int(address), err)
		},
		"dlclose": func(call) int { return 0 }, // A library lasts as long as its runtime.
		"dlerror": func(c call) int { return int(c.slot("dlerror", mem.WordSize).Atomic().Swap(0)) },
	}
}
