// Package glibc brings the system's C library, and with it the dynamic linker, into a Go process that was built without cgo.
//
// A static process has neither. So this package does what the kernel does for a dynamic one: it maps the linker, and starts it on
// a program that exists only in memory (start.go, image.go). That program's main function returns to Go. A process that was linked
// with the C library is "hosted", and uses the one that it has (hosted.go).
//
// C code finds its thread's state in a control block that the FS register points to, and Go finds its goroutine in the word before.
// The program in memory reserves that word, so one of Go's threads can take a control block and run both kinds of code (threads.go).
// A thread that C started has no goroutine, and posts what it needs of Go to a mailbox (mailbox.go).
//
// The program also defines some of the C library's functions itself, in front of the real ones: those that must know of Go's
// allocator (malloc.go), of its threads that have no control block (signals.go), of its threads' privileges (privileges.go), of
// frames that are not C's (jumps.go), and of files that are only in memory (paths.go).
package glibc

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// Library is the C library of the process.
type Library struct {
	dlsym mem.Addr
	// goroutineSlot is the distance from a control block to the word in which Go keeps the running goroutine.
	goroutineSlot mem.Offset
	functions     functions
	// A thread has a context under the first key, and a mailbox under the second.
	contextKey, mailboxKey uint32

	mailboxes     sync.Map // from address to *Mailbox, for those that C may post to
	onCallback    atomic.Pointer[func(*Request)]
	shareIDSignal sync.Once
}

// functions are those of the library that Go calls. They are looked up at the start, since dlsym waits while any library is being loaded.
type functions struct {
	getSpecific, setSpecific, errnoLocation         mem.Addr
	realloc, memalign, free, usableSize             mem.Addr
	initAttributes, setStack, createThread, tryJoin mem.Addr
	leastStack, flush, stdout                       mem.Addr
}

func (l *Library) findFunctions() functions {
	return functions{
		getSpecific:    l.Symbol("pthread_getspecific"),
		setSpecific:    l.Symbol("pthread_setspecific"),
		errnoLocation:  l.Symbol("__errno_location"),
		realloc:        l.Symbol("realloc"),
		memalign:       l.Symbol("memalign"),
		free:           l.Symbol("free"),
		usableSize:     l.Symbol("malloc_usable_size"),
		initAttributes: l.Symbol("pthread_attr_init"),
		setStack:       l.Symbol("pthread_attr_setstack"),
		createThread:   l.Symbol("pthread_create"),
		tryJoin:        l.Symbol("pthread_tryjoin_np"),
		leastStack:     l.Symbol("__pthread_get_minstack"),
		flush:          l.Symbol("fflush"),
		stdout:         l.Symbol("stdout"),
	}
}

var (
	loading sync.Once
	loaded  *Library
	loadErr error
)

// Load returns the library. Only the first call loads it, and in a static process gives it an environment of NAME=VALUE.
func Load(environment []string) (*Library, error) {
	loading.Do(func() { loaded, loadErr = load(environment) })
	return loaded, loadErr
}

// IsHosted reports whether the process was linked with a C library, so that all of Go's threads are that library's too.
func IsHosted() bool { return isHosted }

// It is read at the start, since a thread of a static process may take a control block later.
var isHosted = isAvailable && controlBlock() != 0

func load(environment []string) (_ *Library, err error) {
	if !isAvailable {
		return nil, errors.New("native code needs linux/amd64")
	}
	if !linux.HasProcessBarrier() {
		return nil, errors.New("native code needs the system call membarrier")
	}
	l := &Library{goroutineSlot: findGoroutineSlot()}
	if isHosted {
		l.dlsym, err = findHostsDlsym()
	} else {
		l.dlsym, err = start(environment)
	}
	if err != nil {
		return nil, err
	}
	l.functions = l.findFunctions()
	if err := l.createKeys(); err != nil {
		return nil, err
	}
	if !isHosted {
		l.limitArenas(environment)
	}
	go l.serve()
	return l, nil
}

func (l *Library) createKeys() error {
	create := l.Symbol("pthread_key_create")
	status := call(create, addressOf(&l.contextKey), 0, 0, 0)
	status |= call(create, addressOf(&l.mailboxKey), mailboxCode.threadEnded.Word(), 0, 0)
	if int32(status) != 0 {
		return errors.New("the C library has no more keys for thread-specific data")
	}
	getSpecific = l.functions.getSpecific
	mailboxKey = l.mailboxKey
	return nil
}

// Symbol returns what a name means to every library, or zero.
func (l *Library) Symbol(name string) mem.Addr { return lookUp(l.dlsym, name) }

func lookUp(dlsym mem.Addr, name string) mem.Addr {
	const everyLibrary = 0 // RTLD_DEFAULT
	text := cString(name)
	defer runtime.KeepAlive(text)
	return call(dlsym, everyLibrary, addressOf(text), 0, 0).Addr()
}

// Flush writes what the library's standard output still holds.
func (l *Library) Flush() { call(l.functions.flush, l.functions.stdout.LoadWord(), 0, 0, 0) }

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

// escape makes what is stored in it live on the heap, where Go moves nothing.
var escape struct {
	isSet   bool
	pointer unsafe.Pointer
}

// addressOf returns the address of a Go variable, which the caller must keep alive for as long as C uses it.
func addressOf[T any](variable *T) mem.Word {
	if escape.isSet {
		escape.pointer = unsafe.Pointer(variable)
	}
	return mem.Word(uintptr(unsafe.Pointer(variable)))
}

func errNotGNU(path string) error {
	return fmt.Errorf("native code needs GNU's C library, and %s is not its dynamic linker", path)
}
