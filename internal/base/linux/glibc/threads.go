package glibc

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// Only the C library can make a control block, and only for a thread. So a thread is started for the purpose. It sleeps with its
// signals blocked while one of Go's uses the block, and then wakes to run the destructors of its thread-local variables.

// Two fields of a control block, which have kept their places since version 2.5. The library describes both to debuggers.
const (
	threadIDOffset = 0x2D0
	stateOffset    = 0x308
)

// The states of a [Thread].
const (
	threadStarting uint32 = iota
	threadSleeping
	threadEnding
)

// forever is how long to sleep on a futex. Each caller looks again afterwards.
const forever = time.Hour

// threadCode is the address of the function that such a thread runs.
var threadCode mem.Addr

// A Thread keeps a control block.
type Thread struct {
	// Block is its address.
	Block mem.Addr

	library *Library
	state   atomic.Uint32
	// ownID is that of the thread that sleeps, and shownID the one that the library takes the block's thread to have.
	ownID, shownID int
	attributes     [8]mem.Word
}

// NewThread makes a control block in some room at the top of a region. The library takes that region for the stack of whoever uses the
// block. If preloaded libraries have more thread-local variables than fit there, it maps a stack for the block by itself.
func (l *Library) NewThread(stack mem.Region, room mem.Size) (*Thread, error) {
	t := &Thread{library: l}
	attributes := addressOf(&t.attributes)
	status := call(l.functions.initAttributes, attributes, 0, 0, 0)
	if mem.Size(call(l.functions.leastStack, attributes, 0, 0, 0)) <= room {
		status = call(l.functions.setStack, attributes, stack.Base.Word(), mem.Word(stack.Size), 0)
	}
	if int32(status) == 0 {
		status = call(l.functions.createThread, addressOf(&t.Block), attributes, threadCode.Word(), addressOf(t))
	}
	if int32(status) != 0 {
		return nil, fmt.Errorf("starting a thread of the C library: %w", unix.Errno(int32(status)))
	}
	for t.state.Load() == threadStarting {
		linux.SleepOnFutex(&t.state, threadStarting, forever)
	}
	t.shownID = t.ownID
	// The library has installed its handler by now.
	l.shareIDSignal.Do(shareIDSignal)
	return t, nil
}

// Settle tells the library that the block is the calling thread's for good, so that its signals and locks name that thread.
func (t *Thread) Settle() {
	replaceThreadID(t.Block, t.shownID, linux.ThreadID())
	t.shownID = linux.ThreadID()
}

// BecomeMain has the handlers of libraries run on a thread that is settled, for the signals that are sent to the whole process.
func (t *Thread) BecomeMain() { mainThreadID.Store(int32(t.shownID)) }

// replaceThreadID changes nothing if the id is not where it is expected.
func replaceThreadID(block mem.Addr, old, id int) {
	mem.At[atomic.Int32](block.Add(threadIDOffset)).CompareAndSwap(int32(old), int32(id))
}

// End runs the destructors of a block that is no longer used, and returns when its region may be freed.
func (t *Thread) End() {
	replaceThreadID(t.Block, t.shownID, t.ownID)
	t.state.Store(threadEnding)
	linux.WakeFutex(&t.state)
	// pthread_join would keep the spare control block for as long as they take.
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, time.Second) {
		time.Sleep(pause)
		status := call(t.library.functions.tryJoin, t.Block.Word(), 0, 0, 0)
		if unix.Errno(int32(status)) != unix.EBUSY {
			break
		}
	}
	runtime.KeepAlive(t)
}

// A Binding is the time for which a goroutine can run C.
type Binding struct {
	// Errno is the address of that variable.
	Errno mem.Addr

	library *Library
	// block is zero if the thread uses its own. The others are what to put back.
	block, oldBase           mem.Addr
	oldGoroutine, oldContext mem.Word
}

// Bind keeps the calling goroutine on its thread, and gives that a control block. In a hosted process, zero leaves it its own.
// Assembly can find the context by [Library.ContextKey].
func (l *Library) Bind(block, context mem.Addr) Binding {
	runtime.LockOSThread()
	b := Binding{library: l, block: block}
	if block != 0 {
		slot := block.Add(l.goroutineSlot)
		b.oldBase = segmentBase()
		b.oldGoroutine = slot.LoadWord()
		slot.StoreWord(goroutine())
		setSegmentBase(block)
	}
	b.Errno = call(l.functions.errnoLocation, 0, 0, 0, 0).Addr()
	b.oldContext = l.exchangeSpecific(l.contextKey, context.Word())
	return b
}

// Release undoes Bind, on the same goroutine.
func (b Binding) Release() {
	b.library.exchangeSpecific(b.library.contextKey, b.oldContext)
	if b.block != 0 {
		setSegmentBase(b.oldBase)
		b.block.Add(b.library.goroutineSlot).StoreWord(b.oldGoroutine)
	}
	runtime.UnlockOSThread()
}

// ContextKey returns pthread_getspecific, and the key for which that gives a bound thread's context.
func (l *Library) ContextKey() (get mem.Addr, key uint32) {
	return l.functions.getSpecific, l.contextKey
}

func (l *Library) exchangeSpecific(key uint32, value mem.Word) (old mem.Word) {
	old = call(l.functions.getSpecific, mem.Word(key), 0, 0, 0)
	call(l.functions.setSpecific, mem.Word(key), value, 0, 0)
	return old
}

// The system call arch_prctl and two of its operations, which fail only for a bad address.
const archPrctl, setFS, getFS = 158, 0x1002, 0x1003

func segmentBase() mem.Addr {
	base := new(mem.Addr)
	_, _, _ = unix.RawSyscall(archPrctl, getFS, uintptr(addressOf(base)), 0)
	return *base
}

func setSegmentBase(base mem.Addr) { _, _, _ = unix.RawSyscall(archPrctl, setFS, uintptr(base), 0) }

// findGoroutineSlot looks for it, since the linker of a program with cgo may have put other thread-local variables after it.
func findGoroutineSlot() mem.Offset {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	base := segmentBase()
	offset := mem.Offset(-mem.WordSize)
	for base.Add(offset).LoadWord() != goroutine() {
		offset -= mem.WordSize
	}
	return offset
}
