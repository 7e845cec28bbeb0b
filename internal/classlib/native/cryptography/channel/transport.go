package channel

import (
	"net"
	"os"
	"time"
)

// A transport is the net.Conn that crypto/tls sees.
type transport struct{ c *Channel }

// errNoInput is a timeout, the only kind of error after which crypto/tls can read on.
var errNoInput = os.ErrDeadlineExceeded

// Read pauses a handshake until there is input. Outside one, it fails at once.
func (t transport) Read(to []byte) (int, error) {
	c := t.c
	for {
		size := c.In.Take(to)
		if size > 0 {
			c.renegotiation.watch(to[:size])
			return size, nil
		}
		if c.yield == nil || c.renegotiation.isComplete {
			return 0, errNoInput
		}
		if isResumed := c.pause(NeedsInput); !isResumed {
			return 0, errAbandoned
		}
	}
}

func (t transport) Write(data []byte) (int, error) {
	if restore := t.c.beforeWrite; restore != nil {
		restore()
		t.c.beforeWrite = nil
	}
	t.c.Out.Add(data)
	return len(data), nil
}

func (transport) Close() error                     { return nil }
func (transport) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (transport) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (transport) SetDeadline(time.Time) error      { return nil }
func (transport) SetReadDeadline(time.Time) error  { return nil }
func (transport) SetWriteDeadline(time.Time) error { return nil }
