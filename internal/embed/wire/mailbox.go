//go:build linux

package wire

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux"
)

// A mailbox takes a line's message for a side that is watching it. Otherwise that goes over the stream.
//
// The sides take turns, so one mailbox serves both. A short message and its answer then share a cache line with the state, and moving
// that between processors is most of what they cost.
//
// The peer can change any of it at any time. So the state is read once, and the content is copied before it is looked at.
type mailbox struct {
	state   atomic.Uint32
	content [mailboxSize - 4]byte
}

// The state has these bits for each side, and above them the length. A side watches from its own message until the answer, unless it tires.
func (s Side) watches() uint32 { return 1 << s }
func (s Side) hasMail() uint32 { return 4 << s }

const lengthShift = 4

func (s Side) other() Side { return 1 - s }

const (
	// mailboxSize holds a piece of a stream. Pages that are never written cost nothing.
	mailboxSize = 68 << 10
	// linesWithMailboxes, of each side, bounds the threads that spin.
	linesWithMailboxes = 4
	// SharedSize is the memory that a connection needs.
	SharedSize = 2 * linesWithMailboxes * mailboxSize
)

// watchTime must outlast a wake-up, or two sides that have once slept would never find each other awake again.
const watchTime = 100 * time.Microsecond

func mailboxOf(shared []byte, id lineID) *mailbox {
	if id.index() >= linesWithMailboxes {
		return nil
	}
	return (*mailbox)(unsafe.Pointer(&shared[:SharedSize][int(id)*mailboxSize]))
}

// deliver reports whether the other side has been given a message.
func (m *mailbox) deliver(from Side, content []byte) bool {
	state := m.state.Load()
	if len(content) > len(m.content) || state&from.other().watches() == 0 {
		return false
	}
	copy(m.content[:], content)
	return m.state.CompareAndSwap(state, from.watches()|from.other().hasMail()|uint32(len(content))<<lengthShift)
}

// divert tells the other side to wait on the stream.
func (m *mailbox) divert(from Side) { m.state.Store(from.watches()) }

// await appends a message to some room, if one comes soon.
func (m *mailbox) await(by Side, room []byte) (content []byte, isDelivered bool) {
	if m.isWatchedAfterSpinning(by) {
		// The sender may be waiting for this very processor.
		for began := time.Now(); m.isWatchedAfterSpinning(by) && time.Since(began) < watchTime; {
			linux.YieldProcessor()
		}
		m.state.And(^by.watches())
	}
	state := m.state.Load()
	if state&by.hasMail() == 0 {
		return room, false
	}
	length := min(int(state>>lengthShift), len(m.content))
	return append(room, m.content[:length]...), true
}

func (m *mailbox) isWatchedAfterSpinning(by Side) bool {
	const looks = 9000 // about three microseconds, which is a short call
	watches := by.watches()
	for range looks {
		if m.state.Load()&watches == 0 {
			return false
		}
	}
	return true
}
