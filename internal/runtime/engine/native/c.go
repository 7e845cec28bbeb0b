package native

import (
	"os"
	"sync"
	"syscall"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// C runs on the managed thread's stack. The code that calls it leaves an exit frame, and marks the context, so that the collector
// treats the thread as stopped. On the way back it clears the mark and polls. Neither step has a barrier: the collector has the
// system run one on every thread instead.
//
// C calls back through a gate. If the thread came from the gate's own runtime, it goes straight on into managed code. Any other
// hands the call over to a goroutine, and sleeps.
//
// A handler in front of all others turns a crash in C into a request, made from that exit frame. So does a hook with a longjmp
// that would leave a callback.

// What the assembly reads, by way of go_asm.h.
//
//nolint:unused // Assembly reads them.
const (
	contextSP         = abi.ContextSP
	contextIsInC      = abi.ContextIsInC
	contextStackLimit = abi.ContextStackLimit
	contextResult     = abi.ContextResult
	contextGuestStack = abi.ContextGuestStack
	contextOwner      = abi.ContextNotCBase
	contextExitStub   = abi.ContextStubs + mem.Offset(abi.StubExit)*mem.WordSize
	contextPollStub   = abi.ContextStubs + mem.Offset(abi.StubPoll)*mem.WordSize

	frameIntegers       = abi.CFrameIntegers
	frameFloats         = abi.CFrameFloats
	frameStack          = abi.CFrameStack
	frameFunction       = abi.CFrameFunction
	frameIntegerResults = abi.CFrameIntegerResults
	frameFloatResults   = abi.CFrameFloatResults
	frameJumps          = abi.CFrameJumps
	frameSize           = unsafe.Sizeof(abi.CFrame{})

	gateOwner = abi.GateOwner
	gateCode  = abi.GateCode

	helperCallback = abi.HelperCallback
	helperCrashInC = abi.HelperCrashInC
	helperLongJump = abi.HelperLongJump

	requestCallback = glibc.Callback
	requestCrashed  = glibc.Crashed
)

// cCode holds the addresses of the assembly.
var cCode struct{ callFrame, callback, crashHandler, jumpHook, unwoundToGate mem.Addr }

// What the assembly needs of the C library, and the handlers that the one for crashes stands in front of.
//
//nolint:unused // Assembly reads them.
var (
	getSpecific, handOver  mem.Addr
	actByDefault, longJump mem.Addr
	contextKey             uint32
	isHosted               bool
	processID              int
	nextHandlers           [signals.Highest]uintptr
)

var preparingC sync.Once

// PrepareC must come before the first call to C.
func (m *Machine) PrepareC(library *glibc.Library) (err error) {
	preparingC.Do(func() {
		getSpecific, contextKey = library.ContextKey()
		handOver = library.HandOver()
		actByDefault = library.ActByDefault()
		longJump = library.HookLongJumps(cCode.jumpHook)
		isHosted = glibc.IsHosted()
		processID = os.Getpid()
		for _, crash := range signals.Crashes {
			number := crash.(syscall.Signal)
			nextHandlers[number] = signals.Handler(number)
			if err == nil {
				err = signals.SetHandler(number, uintptr(cCode.crashHandler))
			}
		}
	})
	return err
}

// CallC makes the call that an [abi.CFrame] describes, below the context's SP.
func (m *Machine) CallC(c *abi.Context, frame mem.Addr, server *abi.Server) {
	m.Run(c, cCode.callFrame, frame.Word(), 0, server)
}

// JumpFromGate leaves the frame of a thunk that a gate has called, and has the gate call longjmp.
func (m *Machine) JumpFromGate(c *abi.Context, framePointer mem.Addr, buffer, value mem.Word) abi.Continuation {
	return m.Unwind(c, cCode.unwoundToGate, framePointer, buffer, value)
}
