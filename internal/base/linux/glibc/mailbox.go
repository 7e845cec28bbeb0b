package glibc

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// A thread that cannot run Go posts a request, and sleeps with its signals blocked until that is answered. A callback goes to the
// thread's own mailbox if it has an open one. All else goes to the process's.

type requestKind uint32

// The kinds of request, with their arguments.
const (
	// Callback has two that mean something to the function given to [Library.OnCallback].
	Callback requestKind = iota
	// Crashed has the signal, the address of the instruction, and the address that it touched. It is never answered.
	Crashed
	threadEnded // its mailbox
	changedIDs  // the address of its credentials
	namesPath   // the index of an interposed function, and the address of its arguments
)

// A Request lies on the stack of the thread that waits.
type Request struct {
	// Block is the thread's control block.
	Block mem.Addr
	Args  [3]mem.Word

	next       mem.Addr
	kind       requestKind
	isAnswered atomic.Uint32
}

// Answer lets the thread go on, after which the request is gone.
func (r *Request) Answer() {
	r.isAnswered.Store(1)
	linux.WakeFutex(&r.isAnswered)
}

// A Mailbox holds requests for one goroutine.
type Mailbox struct {
	// first is the address of a request, or zero, or closedMailbox.
	first atomic.Uintptr
	// posts counts up, for that goroutine to sleep on.
	posts atomic.Uint32
}

const (
	closedMailbox = 1
	// yieldsBeforeSleep is how often each side looks before it sleeps, since the other usually takes less time than waking does.
	yieldsBeforeSleep = 100
)

// What the assembly uses.
var (
	processMailbox Mailbox
	getSpecific    mem.Addr //nolint:unused // Assembly reads it.
	mailboxKey     uint32   //nolint:unused // Likewise.
	mailboxCode    struct{ handOver, threadEnded mem.Addr }
)

// HandOver returns a C function that takes the kind of a request and its arguments, posts it, and waits for the answer.
func (l *Library) HandOver() mem.Addr { return mailboxCode.handOver }

// OnCallback names the function that gets the callbacks for which no other mailbox is open. It must not wait.
func (l *Library) OnCallback(handle func(*Request)) { l.onCallback.Store(&handle) }

// serve empties the process's mailbox.
func (l *Library) serve() {
	for {
		r := processMailbox.Take()
		switch r.kind {
		case Callback:
			(*l.onCallback.Load())(r)
		case Crashed:
			dieOfCrash(r)
		case threadEnded:
			l.discard(r.Args[0])
			r.Answer()
		case namesPath:
			// It may take as long as copying a file.
			go func() {
				redirectCall(interposed[r.Args[0]], mem.Slice[mem.Word](r.Args[1].Addr(), pathTakerArgs))
				r.Answer()
			}()
		case changedIDs:
			followIDs(mem.At[credentials](r.Args[0].Addr()))
			r.Answer()
		}
	}
}

// Take waits for a request. It returns nil once the mailbox is closed.
func (m *Mailbox) Take() *Request {
	for looks := 0; ; looks++ {
		posts := m.posts.Load()
		switch first := m.first.Load(); {
		case first == closedMailbox:
			return nil
		case first != 0:
			r := mem.At[Request](mem.Addr(first))
			isTaken := m.first.CompareAndSwap(first, uintptr(r.next))
			if isTaken {
				return r
			}
		case looks < yieldsBeforeSleep && m != &processMailbox:
			linux.YieldProcessor()
		default:
			linux.SleepOnFutex(&m.posts, posts, forever)
		}
	}
}

// Close closes a thread's mailbox, which holds at most one request. Any goroutine may call it, more than once.
func (l *Library) Close(m *Mailbox) {
	first := m.first.Swap(closedMailbox)
	m.posts.Add(1)
	linux.WakeFutex(&m.posts)
	if first > closedMailbox {
		(*l.onCallback.Load())(mem.At[Request](mem.Addr(first)))
	}
}

// Redirect sends the later callbacks of the bound control block to a mailbox, or with nil to the process's. The mailbox that
// this replaces is closed, unless it is replaced by nil: its goroutine is then busy, and will put it back.
func (l *Library) Redirect(to *Mailbox) {
	if to == nil {
		l.mailboxes.Delete(l.exchangeSpecific(l.mailboxKey, 0))
		return
	}
	l.mailboxes.Store(addressOf(to), to)
	l.discard(l.exchangeSpecific(l.mailboxKey, addressOf(to)))
}

// discard closes a mailbox that no thread will post to again.
func (l *Library) discard(address mem.Word) {
	m, isKnown := l.mailboxes.LoadAndDelete(address)
	if isKnown {
		l.Close(m.(*Mailbox))
	}
}
