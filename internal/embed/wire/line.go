//go:build linux

package wire

import (
	"os"
	"sync"
)

// A lineID has the side that opened a line in its lowest bit.
type lineID uint32

func (id lineID) owner() Side   { return Side(id & 1) }
func (id lineID) index() uint32 { return uint32(id >> 1) }

type message struct {
	content []byte
	file    *os.File
}

// A Line is for one goroutine at a time, but for its cancelling.
type Line struct {
	// BeforeSleep, if not nil, is called when Send or Receive is about to do what may block.
	BeforeSleep func()

	conn *Conn
	id   lineID
	// mailbox is nil for all but the first few lines.
	mailbox *mailbox
	inbox   chan message
	// The last message has some bytes that count against MaxHeld, and perhaps a file. If it came through the mailbox, it is in room.
	held int64
	file *os.File
	room []byte
	// requests numbers those that this side has made.
	requests uint64

	mu sync.Mutex
	// cancelled is the last request that the peer has cancelled. onCancel, if not nil, is for the one that is being served.
	cancelled, serving uint64
	onCancel           func()
}

// Send must be followed by Receive. The file, which may be nil, stays open.
func (l *Line) Send(content []byte, file *os.File) error {
	// A peer that does not read must not make this side hold more and more. The first count only orders memory for the race detector.
	l.conn.held.Add(0)
	defer l.settle()
	select {
	case <-l.conn.ended:
		return l.conn.err
	default:
	}
	if l.mailbox != nil {
		if file == nil && l.mailbox.deliver(l.conn.config.Side, content) {
			return nil
		}
		l.mailbox.divert(l.conn.config.Side)
	}
	l.beforeSleep()
	kind := plainMessage
	if file != nil {
		kind = messageWithFile
	}
	return l.conn.writeFrame(kind, l.id, uint64(len(content)), content, file)
}

// Receive returns the next message, whose bytes last until the next Send or Close.
func (l *Line) Receive() (content []byte, err error) {
	if l.mailbox != nil {
		var isDelivered bool
		l.room, isDelivered = l.mailbox.await(l.conn.config.Side, l.room[:0])
		if isDelivered {
			l.settle()
			return l.room, nil
		}
	}
	l.beforeSleep()
	select {
	case m := <-l.inbox:
		l.held = int64(len(m.content))
		l.file = m.file
		return m.content, nil
	case <-l.conn.ended:
	}
	// A peer may answer and end at once.
	select {
	case m := <-l.inbox:
		return m.content, nil
	default:
		return nil, l.conn.err
	}
}

// TakeFile returns the file that came with the last message, or nil.
func (l *Line) TakeFile() *os.File {
	file := l.file
	l.file = nil
	return file
}

// Hold counts bytes that are made of the last message or for the next, until that is sent. It reports whether they fit.
func (l *Line) Hold(size int64) bool {
	if size > l.conn.config.MaxHeld {
		return false
	}
	l.held += size
	return l.conn.held.Add(size) <= l.conn.config.MaxHeld
}

func (l *Line) settle() {
	l.conn.held.Add(-l.held)
	l.held = 0
}

func (l *Line) beforeSleep() {
	if l.BeforeSleep != nil {
		l.BeforeSleep()
	}
}

// Close lets another call have the line.
func (l *Line) Close() {
	l.settle()
	l.BeforeSleep = nil
	l.conn.release(l)
}

// NextRequest returns a number by which a request can be cancelled, without harm to a later one.
func (l *Line) NextRequest() uint64 {
	l.requests++
	return l.requests
}

// Cancel tells the peer that the answer to a request is no longer wanted. That must still be received.
func (l *Line) Cancel(request uint64) {
	_ = l.conn.writeFrame(cancellation, l.id, request, nil, nil) // If that fails, so does the wait for the answer.
}

// OnCancel has a function called if the peer cancels a request, or has done so already. It takes the place of an earlier one.
func (l *Line) OnCancel(request uint64, cancel func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serving = request
	l.onCancel = cancel
	if l.cancelled == request {
		cancel()
	}
}

func (l *Line) cancel(request uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancelled = max(l.cancelled, request)
	if l.serving == request && l.onCancel != nil {
		l.onCancel()
	}
}
