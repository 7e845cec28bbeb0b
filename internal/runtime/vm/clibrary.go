package vm

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A CLibrary is a runtime's use of the system's C library, which it needs to run any native code.
//
// A thread that C started cannot run Go, so it cannot be a managed thread itself. When it calls back, a managed thread is started
// as its proxy. That takes the control block of the other for each call, and so sees its thread-local state.
type CLibrary struct {
	rt *Runtime
	// environment is nil unless the runtime may use the library.
	environment func() []string
	// ownsProcess says that the process ends with the runtime.
	ownsProcess bool

	once    sync.Once
	err     error
	library atomic.Pointer[glibc.Library]
	free    mem.Addr
}

// ErrNoNativeCode reports that a runtime may not use the C library.
var ErrNoNativeCode = errors.New("this runtime may not load native libraries")

// runtimesWithC finds a runtime by the Owner of its gates.
var runtimesWithC sync.Map

// Allow must come before a thread starts. If this runtime is the one to load the library, that gets an environment from the function.
func (c *CLibrary) Allow(environment func() []string, ownsProcess bool) {
	c.environment = environment
	c.ownsProcess = ownsProcess
}

// Loaded returns nil until Load has succeeded.
func (c *CLibrary) Loaded() *glibc.Library { return c.library.Load() }

// Load returns the library, or why the runtime cannot have it. The answer never changes.
func (c *CLibrary) Load() (*glibc.Library, error) {
	c.once.Do(func() { c.err = c.load() })
	return c.Loaded(), c.err
}

func (c *CLibrary) load() error {
	if c.environment == nil {
		return ErrNoNativeCode
	}
	library, err := glibc.Load(c.environment())
	if err != nil {
		return err
	}
	if err := c.rt.Engine.PrepareC(library); err != nil {
		return err
	}
	library.OnCallback(startProxy)
	runtimesWithC.Store(c.owner(), c.rt)
	c.free = library.Symbol("free")
	c.library.Store(library)
	// This spares the first collection a wait. A program that is over sooner would wait for it at exit.
	const shortProgram = 100 * time.Millisecond
	time.AfterFunc(shortProgram, linux.PrepareProcessBarrier)
	return nil
}

func (c *CLibrary) owner() mem.Addr { return c.rt.Engine.Space().Base }

func (c *CLibrary) close() {
	if library := c.Loaded(); library != nil {
		runtimesWithC.CompareAndDelete(c.owner(), c.rt)
		library.Flush()
	}
}

// IsRunning reports whether some thread is in C, where nothing can stop it.
func (c *CLibrary) IsRunning() bool {
	threads := &c.rt.Threads
	threads.mu.Lock()
	defer threads.mu.Unlock()
	for _, t := range threads.list {
		if t.C.isInC() {
			return true
		}
	}
	return false
}

func gateOf(r *glibc.Request) *abi.Gate { return mem.At[abi.Gate](r.Args[0].Addr()) }

// refuse answers a callback with zeros.
func refuse(r *glibc.Request) {
	frame := mem.At[abi.CFrame](r.Args[1].Addr())
	clear(frame.IntegerResults[:])
	clear(frame.FloatResults[:])
	r.Answer()
}

// startProxy answers a callback from a thread that has no idle proxy in the gate's runtime.
func startProxy(first *glibc.Request) {
	found, isOpen := runtimesWithC.Load(gateOf(first).Owner)
	if !isOpen {
		refuse(first)
		return
	}
	rt := found.(*Runtime)
	t := rt.Threads.New()
	t.isBackground = true
	s := &proxy{library: rt.C.Loaded(), mailbox: new(glibc.Mailbox), request: first}
	if err := t.start(0, s.run, s.leave); err != nil {
		rt.End(Outcome{Status: StatusAborted, Err: err})
		if !errors.Is(err, ErrEnded) {
			rt.Report("A library's thread has called back, and no managed thread could be started for it: " + err.Error() + ".\n")
		}
		refuse(first)
	}
}

type proxy struct {
	library *glibc.Library
	mailbox *glibc.Mailbox
	// request is the one that has not been answered yet, or nil.
	request *glibc.Request
}

// run ends when the other thread does, or turns to another runtime.
func (s *proxy) run(t *Thread) {
	stop := context.AfterFunc(t.Runtime.Lifetime(), func() { s.library.Close(s.mailbox) })
	defer stop()
	scope := t.Scope()
	for s.request != nil && gateOf(s.request).Owner == t.Runtime.C.owner() {
		t.C.guest = s.request.Block
		t.Context.GuestStack = stackAbove(s.request.Args[1].Addr(), s.request.Block)
		t.C.Bind()
		// A callback that comes meanwhile from another stack needs a proxy of its own.
		s.library.Redirect(nil)
		t.C.CallBack(gateOf(s.request), s.request.Args[1].Addr())
		s.library.Redirect(s.mailbox)
		t.C.unbind()
		t.Release(scope)
		s.request.Answer()
		s.request = nil
		t.Block(func() { s.request = s.mailbox.Take() })
	}
	s.library.Close(s.mailbox)
	if other := s.request; other != nil {
		s.request = nil
		startProxy(other)
	}
	t.Runtime.Host.EndThread(t)
}

// leave runs once the thread has let go of the control block, also if the runtime has ended in the middle of a call.
func (s *proxy) leave() {
	s.library.Close(s.mailbox)
	if s.request != nil {
		refuse(s.request)
	}
}
