//go:build linux

package wire

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux"
)

// A mailbox takes the messages of one line for one side, while that is watching it. Otherwise they go over the stream.
//
// The peer can change any of it at any time. So the length is read once, and the content is copied before it is looked at.
type mailbox struct {
	state   atomic.Uint32
	length  atomic.Uint32
	content [mailboxSize - 8]byte
}

// The states. Only the receiver makes a mailbox watched, and only from watched does the sender change it.
const (
	unwatched = iota
	watched
	full
)

const (
	// mailboxSize holds a piece of a stream. Pages that are never written cost nothing.
	mailboxSize = 68 << 10
	// linesWithMailboxes, of each side, bounds the threads that spin.
	linesWithMailboxes = 4
	// SharedSize is the memory that a connection needs.
	SharedSize = 2 * 2 * linesWithMailboxes * mailboxSize
)

// watchTime must outlast a wake-up, or two sides that have once slept would never find each other awake again.
const watchTime = 100 * time.Microsecond

func mailboxesOf(shared []byte, id lineID, side Side) (own, theirs *mailbox) {
	if id.index() >= linesWithMailboxes {
		return nil, nil
	}
	pair := (*[2]mailbox)(unsafe.Pointer(&shared[:SharedSize][int(id)*2*mailboxSize]))
	return &pair[side], &pair[1-side]
}

// expect comes before the message that is to be answered, since the answer may be quick.
func (m *mailbox) expect() { m.state.Store(watched) }

// deliver reports whether the receiver has been given a message.
func (m *mailbox) deliver(content []byte) bool {
	if len(content) > len(m.content) || m.state.Load() != watched {
		return false
	}
	copy(m.content[:], content)
	m.length.Store(uint32(len(content)))
	return m.state.CompareAndSwap(watched, full)
}

// divert tells the receiver to wait on the stream.
func (m *mailbox) divert() { m.state.CompareAndSwap(watched, unwatched) }

// await appends a message to some room, if one comes soon.
func (m *mailbox) await(room []byte) (content []byte, isDelivered bool) {
	if m.isWatchedAfterSpinning() {
		// The sender may be waiting for this very processor.
		for began := time.Now(); m.isWatchedAfterSpinning() && time.Since(began) < watchTime; {
			linux.YieldProcessor()
		}
		m.divert()
	}
	if m.state.Load() != full {
		return room, false
	}
	length := min(int(m.length.Load()), len(m.content))
	room = append(room, m.content[:length]...)
	m.state.Store(unwatched)
	return room, true
}

func (m *mailbox) isWatchedAfterSpinning() bool {
	const looks = 3000 // about a microsecond
	for range looks {
		if m.state.Load() != watched {
			return false
		}
	}
	return true
}
