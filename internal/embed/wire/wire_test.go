//go:build linux

package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
)

// A plainStream carries no files.
type plainStream struct {
	io.Reader
	io.Writer
}

func (plainStream) WriteWith([]byte, *os.File) error { return errors.ErrUnsupported }
func (plainStream) TakeFile() *os.File               { return nil }

func echo(line *Line) {
	for {
		content, err := line.Receive()
		if err != nil || line.Send(slices.Clone(content), nil) != nil {
			return
		}
	}
}

func TestMessagesKeepToTheirLines(t *testing.T) {
	near, far := net.Pipe()
	shared := make([]byte, SharedSize)
	var unshared sync.WaitGroup
	connect := func(side Side, end net.Conn) *Conn {
		unshared.Add(1)
		c := NewConn(Config{Side: side, Stream: plainStream{end, end}, Shared: shared, Unshare: unshared.Done,
			MaxHeld: 64 << 20, Serve: echo})
		go c.Run() //nolint:errcheck // The lines report it.
		return c
	}
	var callers sync.WaitGroup
	for _, c := range []*Conn{connect(Host, near), connect(Guest, far)} {
		for caller := range 2 * linesWithMailboxes {
			callers.Go(func() {
				for _, size := range slices.Repeat([]int{0, 1, 100, mailboxSize - 4, mailboxSize - 3, 7, 7, 7}, 10) {
					sent := bytes.Repeat([]byte{byte(caller)}, size)
					if got, err := roundTrip(c, sent); err != nil || !bytes.Equal(got, sent) {
						t.Errorf("sent %d bytes, and got %d and %v", size, len(got), err)
					}
				}
			})
		}
	}
	callers.Wait()
	if err := near.Close(); err != nil {
		t.Error(err)
	}
	unshared.Wait()
}

func roundTrip(c *Conn, sent []byte) ([]byte, error) {
	line, err := c.Open()
	if err != nil {
		return nil, err
	}
	defer line.Close()
	if err := line.Send(sent, nil); err != nil {
		return nil, err
	}
	got, err := line.Receive()
	return slices.Clone(got), err
}

func frame(kind frameKind, id lineID, number uint64, content string) []byte {
	header := binary.LittleEndian.AppendUint32([]byte{byte(kind)}, uint32(id))
	return append(binary.LittleEndian.AppendUint64(header, number), content...)
}

// hear returns why a host stops reading some bytes.
func hear(input []byte, serve func(*Line)) error {
	stream := plainStream{bytes.NewReader(input), io.Discard}
	return NewConn(Config{Stream: stream, Shared: make([]byte, SharedSize), Unshare: func() {}, MaxHeld: 1 << 10, Serve: serve}).Run()
}

var badFrames = map[string][]byte{
	"a frame is of no known kind":             frame(9, 1, 0, ""),
	"a frame is for no line":                  frame(plainMessage, 2, 0, ""),
	"its messages are larger than its memory": frame(plainMessage, 1, 1<<63+5, ""),
	"a message came out of turn":              bytes.Repeat(frame(plainMessage, 1, 2, "hi"), 2),
}

func TestBadFramesEndTheConnection(t *testing.T) {
	for want, input := range badFrames {
		if err := hear(input, func(*Line) {}); err != (Violation{want}) { //nolint:errorlint // It is not wrapped.
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzFrames(f *testing.F) {
	for _, input := range badFrames {
		f.Add(input)
	}
	f.Add(append(frame(cancellation, 3, 1, ""), frame(messageWithFile, 3, 2, "hi")...))
	f.Fuzz(func(t *testing.T, input []byte) {
		if err := hear(input, echo); !errors.Is(err, ErrProtocol) && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %v", err)
		}
	})
}
