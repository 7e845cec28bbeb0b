package abi

import (
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
)

// Context is the block through which a thread's generated code reaches the runtime. It lies outside Go's heap, at the
// start of the page above the thread's stack, and the thread's statics follow it.
type Context struct {
	// StackLimit is the poll: code whose stack pointer is at or below it asks for HelperPoll.
	StackLimit mem.Addr
	Buffer     AllocBuffer
	Cards      CardTable
	// Args holds the arguments of the helper that is being asked for.
	Args [3]mem.Word
	// Stubs holds the addresses of the engine's own routines.
	Stubs [StubCount]mem.Addr
	// LockOwner is what the thread writes into the locks that it holds.
	LockOwner uint32
	// LastPInvokeError is the copy of errno that CoreLib keeps.
	LastPInvokeError int32
	// ErrnoAt is where errno lies: in OwnErrno, or in the C library while the thread can run C.
	ErrnoAt  mem.Addr
	OwnErrno int32
	// IsInC is 1 while the thread runs C. SP then leads to an ExitFrame, and the collector need not wait.
	IsInC uint32
	// NotC holds the function pointers that must not be called as C's are. While the thread cannot run C, that is all of them.
	NotC mem.Region
	// ThreadID is the managed thread id.
	ThreadID int32
	// PollsLeft, if not zero, is how many more polls a short call from Go may make, which StubPoll answers by itself.
	// Until then Go's scheduler is not told that the goroutine is in generated code.
	PollsLeft uint32

	// DirtiedCards counts those that the write barrier has dirtied since the last collection.
	DirtiedCards uint32
	Filter       BarrierFilter

	// Tallies is the table of [Tally] entries, if allocations are counted. TallyMask is the offset of its last.
	Tallies   mem.Addr
	TallyMask uintptr

	// SP is the lowest address in use on the stack, while the thread is in Go.
	SP mem.Addr
	// Result is what a helper gives back.
	Result mem.Word
	// Go's own stack and frame pointers, and where generated code returns to it.
	GoSP, GoFP, Landing mem.Addr
	// Self and StackBottom let the fault handler recognise a context.
	Self, StackBottom mem.Addr
	// GuestStack holds the frames that wait for the callback which a proxy is running.
	GuestStack mem.Region

	// The rest spares generated code some calls into Go.

	// SufficientStack is the stack pointer below which EnsureSufficientExecutionStack throws.
	SufficientStack mem.Addr
	// ClockFunction is C's clock_gettime, or zero while Go must be asked for the time.
	ClockFunction mem.Addr
	// HashSeed is the last state of the generator of hash codes.
	HashSeed     uint32
	SpareHandles [SpareKinds]SpareHandles
	BlockCache   mem.BlockCache
}

// Errno returns the last error of a native call.
func (c *Context) Errno() int32 { return mem.Load[int32](c.ErrnoAt) }

// SetErrno changes it.
func (c *Context) SetErrno(errno int32) { mem.Store(c.ErrnoAt, errno) }

// AllocBuffer is the zeroed memory that a thread allocates from.
type AllocBuffer struct {
	// Next is the address of the next object, and Limit the highest value that it may take.
	Next, Limit mem.Addr
}

// Offsets in a Context.
const (
	ContextStackLimit                  = mem.Offset(unsafe.Offsetof(Context{}.StackLimit))
	ContextAllocNext                   = mem.Offset(unsafe.Offsetof(Context{}.Buffer))
	ContextAllocLimit       mem.Offset = ContextAllocNext + mem.WordSize
	ContextCardTable                   = mem.Offset(unsafe.Offsetof(Context{}.Cards))
	ContextCardMask                    = ContextCardTable + mem.Offset(unsafe.Offsetof(CardTable{}.Mask))
	ContextDirtiedCards                = mem.Offset(unsafe.Offsetof(Context{}.DirtiedCards))
	ContextHeapBase                    = mem.Offset(unsafe.Offsetof(Context{}.Filter))
	ContextHeapSize         mem.Offset = ContextHeapBase + mem.WordSize
	ContextBlockStates                 = ContextHeapBase + mem.Offset(unsafe.Offsetof(BarrierFilter{}.States))
	ContextIsMarking                   = ContextHeapBase + mem.Offset(unsafe.Offsetof(BarrierFilter{}.IsMarking))
	ContextArgs                        = mem.Offset(unsafe.Offsetof(Context{}.Args))
	ContextStubs                       = mem.Offset(unsafe.Offsetof(Context{}.Stubs))
	ContextLockOwner                   = mem.Offset(unsafe.Offsetof(Context{}.LockOwner))
	ContextErrnoAt                     = mem.Offset(unsafe.Offsetof(Context{}.ErrnoAt))
	ContextOwnErrno                    = mem.Offset(unsafe.Offsetof(Context{}.OwnErrno))
	ContextIsInC                       = mem.Offset(unsafe.Offsetof(Context{}.IsInC))
	ContextNotCBase                    = mem.Offset(unsafe.Offsetof(Context{}.NotC))
	ContextNotCSize         mem.Offset = ContextNotCBase + mem.WordSize
	ContextLastPInvokeError            = mem.Offset(unsafe.Offsetof(Context{}.LastPInvokeError))
	ContextThreadID                    = mem.Offset(unsafe.Offsetof(Context{}.ThreadID))
	ContextPollsLeft                   = mem.Offset(unsafe.Offsetof(Context{}.PollsLeft))
	ContextTallies                     = mem.Offset(unsafe.Offsetof(Context{}.Tallies))
	ContextTallyMask                   = mem.Offset(unsafe.Offsetof(Context{}.TallyMask))
	ContextSP                          = mem.Offset(unsafe.Offsetof(Context{}.SP))
	ContextResult                      = mem.Offset(unsafe.Offsetof(Context{}.Result))
	ContextGoSP                        = mem.Offset(unsafe.Offsetof(Context{}.GoSP))
	ContextGoFP                        = mem.Offset(unsafe.Offsetof(Context{}.GoFP))
	ContextLanding                     = mem.Offset(unsafe.Offsetof(Context{}.Landing))
	ContextSelf                        = mem.Offset(unsafe.Offsetof(Context{}.Self))
	ContextStackBottom                 = mem.Offset(unsafe.Offsetof(Context{}.StackBottom))
	ContextSufficientStack             = mem.Offset(unsafe.Offsetof(Context{}.SufficientStack))
	ContextClockFunction               = mem.Offset(unsafe.Offsetof(Context{}.ClockFunction))
	ContextHashSeed                    = mem.Offset(unsafe.Offsetof(Context{}.HashSeed))
	ContextSpareHandles                = mem.Offset(unsafe.Offsetof(Context{}.SpareHandles))
	ContextBlockCache                  = mem.Offset(unsafe.Offsetof(Context{}.BlockCache))
	ContextGuestStack                  = mem.Offset(unsafe.Offsetof(Context{}.GuestStack))
)

// Tick is the unit of a DateTime.
const Tick = 100 * time.Nanosecond

// TrippedPoll is the StackLimit that makes every poll fail.
const TrippedPoll = ^mem.Addr(0)

// StackReserve is how much stack lies below the real StackLimit. Code may use a quarter of it without a poll.
const StackReserve = 64 << 10

// Stub names a routine that generated code calls through its context.
//
// The first three take their arguments in Context.Args. The scratch register carries the Helper in and the result out.
type Stub uint8

// The stubs.
const (
	// StubExit runs a Helper, and keeps only the registers that a call keeps.
	StubExit Stub = iota
	// StubAssist runs a Helper, and keeps every register, so that a slow path costs the fast path nothing.
	StubAssist
	// StubProbe finishes a look-up whose first entry missed, and keeps every register. Its arguments are the cache,
	// the MethodTable and the object.
	StubProbe
	// StubLink is jumped to in place of a method that has no code yet, with a LinkID in the scratch register.
	StubLink
	// StubMove is called like a method with (to, from, size). The ranges may overlap; aligned words move whole.
	StubMove
	// StubBarrier is the write barrier of the slot that the second scratch register points at. It keeps every other register.
	StubBarrier
	// StubRangeBarrier is that of a range, whose size is in the scratch register.
	StubRangeBarrier
	// StubPoll answers a failed poll, and keeps every register.
	StubPoll
	// StubFill is called like a method with (to, byte, size).
	StubFill
	// StubTally counts the object in the scratch register, which is the last one made, and keeps every other register.
	StubTally
	StubCount
)

func (s Stub) String() string {
	return [StubCount]string{"exit", "assist", "probe", "link", "move", "barrier", "range-barrier", "poll", "fill", "tally"}[s]
}

// Offset returns where a Context holds the stub's address.
func (s Stub) Offset() mem.Offset { return ContextStubs + mem.Offset(s)*mem.WordSize }

// LinkID says what a call that reached StubLink was meant for: an entry's number, or LinkSlot and a vtable slot.
type LinkID uint32

// LinkSlot marks a LinkID as a slot in the vtable of the first argument.
const LinkSlot LinkID = 1 << 31
