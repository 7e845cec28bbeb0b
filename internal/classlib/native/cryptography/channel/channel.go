// Package channel runs crypto/tls between two queues of bytes, so that its caller owns the transport and never blocks.
//
// Go's handshake reads when it likes and cannot be resumed after an error, so it runs as a coroutine, which pauses when
// the input is empty or a choice is the caller's. The coroutine ends with the handshake. Records are then read and
// written on the caller's goroutine, where an empty input is a temporary error.
package channel

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"sync"

	"github.com/vitro/vitro/internal/classlib/platform"
)

// A Status says how far a step came.
type Status uint8

// The statuses.
const (
	Done Status = iota
	NeedsInput
	// NeedsIdentity asks a client for its Identity, given the PeerAuthorities.
	NeedsIdentity
	// NeedsProtocol asks a server for its Protocol, given the PeerProtocols.
	NeedsProtocol
	// Ended means that the peer has closed its side.
	Ended
	Failed
)

// A Channel is one end of a connection. Its fields may be used between steps.
type Channel struct {
	Settings
	IsServer bool
	// In has whole records from the peer, and Out those for it.
	In, Out *Queue

	PeerAuthorities [][]byte
	PeerProtocols   []string
	// Protocol is a server's choice, or "" to refuse them all.
	Protocol string
	// State has the peer's certificates as soon as they have come, and the rest after the handshake.
	State tls.ConnectionState
	// HasShownIdentity says that a client sent its certificate, now or in the session that it resumed.
	HasShownIdentity bool
	KeyLog           bytes.Buffer

	mu   sync.Mutex
	conn *tls.Conn
	// resume, stop and yield belong to the coroutine, while there is one.
	resume, stop func()
	yield        func() bool
	status       Status
	err          error

	sessionHasIdentity bool
	beforeWrite        func()
	renegotiation      renegotiation
}

var errAbandoned = errors.New("the handshake was abandoned")

// Size is about how much memory it takes, with its queues.
func (c *Channel) Size() int { return 96 << 10 }

// Close ends a handshake that is under way.
func (c *Channel) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stop != nil {
		c.stop()
		c.resume, c.stop = nil, nil
	}
}

// Handshake goes on with the handshake for as long as it can. The error is that of the status Failed.
func (c *Channel) Handshake() (Status, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		config, err := c.config()
		if err != nil {
			return Failed, err
		}
		if c.IsServer {
			c.conn = tls.Server(transport{c}, config)
		} else {
			c.conn = tls.Client(transport{c}, config)
		}
		c.start(c.conn.Handshake)
	}
	return c.step()
}

func (c *Channel) start(handshake func() error) {
	c.resume, c.stop = platform.Coroutine(func(yield func() bool) {
		c.yield = yield
		c.err = handshake()
		c.yield, c.status = nil, Done
		if c.err != nil {
			c.status = Failed
			return
		}
		c.State = c.conn.ConnectionState()
		c.HasShownIdentity = c.HasShownIdentity || c.State.DidResume && c.sessionHasIdentity
	})
}

func (c *Channel) step() (Status, error) {
	if c.resume != nil {
		c.resume()
		if c.status == Done || c.status == Failed {
			c.resume = nil
			c.stop = nil
			c.renegotiation = renegotiation{}
		}
	}
	return c.status, c.err
}

// pause suspends the coroutine, so that step returns a status. It reports false if the channel is closed meanwhile.
func (c *Channel) pause(status Status) bool {
	c.status = status
	return c.yield()
}

// IsHandshaking reports whether Handshake has more to do. Read can start it anew.
func (c *Channel) IsHandshaking() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.isHandshaking()
}

func (c *Channel) isHandshaking() bool { return c.conn == nil || c.resume != nil }

// Read decrypts a record of the input.
func (c *Channel) Read(to []byte) (int, Status, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isHandshaking() {
		return 0, Failed, errMidHandshake
	}
	if c.isAskedToRenegotiate() {
		c.renegotiate()
		if _, err := c.step(); err != nil {
			return 0, Failed, err
		}
		return 0, NeedsInput, nil
	}
	size, err := c.conn.Read(to)
	switch {
	case size > 0:
		return size, Done, nil
	case errors.Is(err, errNoInput):
		return 0, NeedsInput, nil
	case errors.Is(err, io.EOF):
		return 0, Ended, nil
	default:
		return 0, Failed, err
	}
}

var errMidHandshake = errors.New("data cannot pass during a handshake")

// Write encrypts data to the output.
func (c *Channel) Write(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isHandshaking() {
		return errMidHandshake
	}
	_, err := c.conn.Write(data)
	return err
}

// Shutdown tells the peer that no more is written.
func (c *Channel) Shutdown() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isHandshaking() {
		return errMidHandshake
	}
	return c.conn.CloseWrite()
}
