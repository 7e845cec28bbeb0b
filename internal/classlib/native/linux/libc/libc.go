// Package libc stands for the C library and its mathematics, for programs that import them. It follows the interface of
// GNU's: its structures, its constants and its "C" locale.
//
// A function reads its arguments by their place among the integers, or among the floats, as C's convention has them. So it
// serves however a program declares it, and may take any number.
package libc

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Library is one runtime's instance.
type Library struct {
	// Globalization finds a function of System.Globalization.Native.
	Globalization func(entry string) platform.Export

	process    *platform.Process
	system     *system.Library
	marshaller *interop.Marshaller
	// environment is apart from the class library's, which .NET copies from it at the start.
	environment *platform.Environment
	streams     streams
	directories platform.Handles[*directory]
	signals     signalActions
	generators  generators
	log         log
	locale      locale

	mu sync.Mutex
	// lasting holds the memory that the library keeps: exports, texts and the results of functions such as gmtime.
	lasting map[lastingKey]mem.Addr
}

// New returns the library of a runtime that has not started.
func New(process *platform.Process, shared *system.Library, marshaller *interop.Marshaller) *Library {
	return &Library{process: process, system: shared, marshaller: marshaller, environment: process.Environment.Clone(), lasting: map[lastingKey]mem.Addr{}}
}

// The libraries' handles. Like [platform.MainProgram], the second has the functions of both.
const (
	cLibrary platform.Handle = platform.MainProgram + 1 + iota
	mathLibrary
	// systemLibrary is .NET's own layer over the C library, which some programs import too.
	systemLibrary
	// globalizationLibrary is its layer over ICU, which programs ask for the version of that.
	globalizationLibrary
)

// libraryName also has the libraries that GNU has merged into libc, and their paths on any distribution.
var libraryName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:/usr)?/lib(?:64)?/(?:[\w-]+/)?)?(?:lib)?(c|m|dl|pthread|rt|util|System\.(?:Globalization\.)?Native)(?:\.so(?:\.\d+)?)?$`)
})

func handleOf(name string) platform.Handle {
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
func Serves(name string) bool { return handleOf(name) != 0 }

var errNoLibrary = errors.New("vitro loads no native libraries, and has only a libc and a libm of its own. A Go program that embeds vitro can serve the import through Config.Imports")

// Open returns the handle of a library.
func (l *Library) Open(name string) (platform.Handle, error) {
	if handle := handleOf(name); handle != 0 {
		return handle, nil
	}
	return 0, errNoLibrary
}

// Export returns the address of a function or a variable.
func (l *Library) Export(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error) {
	if library < platform.MainProgram || library > globalizationLibrary {
		return 0, fmt.Errorf("%#x is not the handle of a library", library)
	}
	c := l.callOn(t, interop.Arguments{})
	if library >= systemLibrary {
		f := l.system.Export(name)
		if library == globalizationLibrary {
			f = l.Globalization(name)
		}
		if f == nil {
			return 0, errors.New("vitro's version of it is written in Go, and has only what the class library imports")
		}
		return c.pointerTo(name, func(c call) int { return int(f(c.Thread, c.args.Integers)) }), nil
	}
	if index := slices.Index(streamNames[:], name); index >= 0 {
		return c.streamVariable(index), nil
	}
	f := functions()[name]
	if base, isLarge := strings.CutSuffix(name, "64"); isLarge && slices.Contains(hasLargeFileName, base) {
		f = functions()[base]
	}
	if f == nil {
		f = loaderFunctions()[name]
	}
	if f == nil && library != cLibrary {
		f = mathFunctions()[name]
	}
	if f == nil {
		return 0, whyMissing(name)
	}
	return c.pointerTo(name, f), nil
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

func (c call) pointerTo(name string, f function) mem.Addr {
	l := c.Library
	return l.keep(lastingKey{export: name}, func() mem.Addr {
		return l.marshaller.PointerTo(c.Thread.Runtime, func(t *vm.Thread, args interop.Arguments) (result interop.Result) {
			defer throwIfNull()
			c := l.callOn(t, args)
			c.second = mem.Ptr[int](t.Stack.Scratch(mem.WordSize))
			return interop.Result{mem.Addr(f(c)), mem.Addr(c.second.Get())}
		})
	})
}

// hasLargeFileName lists the functions that also have a name that ends in 64.
var hasLargeFileName = strings.Fields(`open openat creat lseek lockf pread pwrite preadv pwritev stat lstat fstat fstatat __xstat __lxstat __fxstat truncate ftruncate
	fcntl statfs fstatfs statvfs fstatvfs mmap fopen fseeko ftello readdir mkstemp getrlimit setrlimit fallocate posix_fallocate posix_fadvise sendfile`)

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
	return errors.New("vitro's libc and libm are written in Go, and have only the functions that its docs/native.md lists. A Go program that embeds vitro can add others through Config.Imports")
}

// A function returns the bits of its result.
type function func(call) int

type table map[string]function

var functions = sync.OnceValue(func() table {
	all := table{}
	for _, part := range []func() table{processFunctions, threadFunctions, logFunctions, machineFunctions, environmentFunctions, userFunctions, childFunctions, signalFunctions,
		fileFunctions, pathFunctions, directoryFunctions, terminalFunctions, socketFunctions, streamFunctions, printFunctions, scanFunctions,
		clockFunctions, calendarFunctions, memoryFunctions, stringFunctions, numberFunctions, randomFunctions, sortFunctions, floatFunctions} {
		maps.Copy(all, part())
	}
	return all
})

// A lastingKey has one of its fields set, but for a slot, which belongs to a thread.
type lastingKey struct {
	export, text, slot string
	thread             int32
}

func (l *Library) keep(key lastingKey, create func() mem.Addr) mem.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lasting[key] == 0 {
		l.lasting[key] = create()
	}
	return l.lasting[key]
}

// constant returns text that lasts, and that the program must not free.
func (c call) constant(text string) int {
	return int(c.keep(lastingKey{text: text}, func() mem.Addr {
		start := c.Thread.Runtime.LoaderHeap.Alloc(len(text) + 1)
		copy(start.Bytes(len(text)), text)
		return start
	}))
}

// slot returns the thread's own memory for the result of a function, which its next call overwrites.
func (c call) slot(name string, size int) mem.Addr {
	return c.keep(lastingKey{slot: name, thread: c.Thread.ID}, func() mem.Addr { return c.Thread.Runtime.LoaderHeap.Alloc(size) })
}

// loaderFunctions are apart from the others, since they look those up.
func loaderFunctions() table {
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
			library, err := c.Open(c.text(0))
			return note(c, c.text(0), int(library), err)
		},
		"dlsym": func(c call) int {
			address, err := c.Export(c.Thread, max(platform.Handle(c.long(0)), platform.MainProgram), c.text(1))
			return note(c, "undefined symbol: "+c.text(1), int(address), err)
		},
		"dlclose": func(call) int { return 0 }, // A library lasts as long as its runtime.
		"dlerror": func(c call) int { return int(c.slot("dlerror", mem.WordSize).Atomic().Swap(0)) },
	}
}
