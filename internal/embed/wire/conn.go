//go:build linux

package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// A Stream is a socket.
type Stream interface {
	io.ReadWriter
	// WriteWith sends a file along with a few bytes. Once those have been read, TakeFile returns it.
	WriteWith(data []byte, file *os.File) error
	TakeFile() *os.File
}

// A Side is one of the two ends.
type Side uint32

// The sides.
const (
	Host Side = iota
	Guest
)

// maxLines is how many lines each side may have open. Each costs the other a goroutine.
var maxLines = [...]uint32{Host: 1 << 16, Guest: 1 << 12}

// ErrBusy reports that a side has no line left.
var ErrBusy = errors.New("too many calls are under way")

// Config is what a connection is made from.
type Config struct {
	Side   Side
	Stream Stream
	// Shared is memory of [SharedSize] that both sides have. Unshare is called once it is no longer used.
	Shared  []byte
	Unshare func()
	// MaxHeld bounds the bytes of the messages that have come and are still in use, with what has been made of them.
	MaxHeld int64
	// Serve runs on a goroutine of its own for each line that the peer opens.
	Serve func(*Line)
}

// A Conn is one side of a connection. It is safe for concurrent use.
type Conn struct {
	config Config
	// held counts against MaxHeld. Each message touches it, which also tells the race detector that one came before another.
	held    atomic.Int64
	writing sync.Mutex

	// ended is closed once err is set.
	ended chan struct{}
	err   error

	mu sync.Mutex
	// lines has those of each side, by their indices. free has this side's that are not open, the first last.
	lines [2]map[uint32]*Line
	free  []*Line
	// users counts the open lines, and the connection itself until it has ended.
	users int
}

// NewConn returns one whose Run must be called.
func NewConn(config Config) *Conn {
	return &Conn{config: config, ended: make(chan struct{}), lines: [2]map[uint32]*Line{{}, {}}, users: 1}
}

// A frame's header has its kind, its line, and the length of the message that follows or the number of the request to cancel.
const headerSize = 1 + 4 + 8

type frameKind byte

const (
	plainMessage frameKind = iota
	messageWithFile
	cancellation
)

// Run reads frames until the connection ends, and returns why it has.
func (c *Conn) Run() error {
	in := bufio.NewReader(c.config.Stream)
	var err error
	for err == nil {
		err = c.readFrame(in)
	}
	c.End(err)
	return c.err
}

func (c *Conn) readFrame(in *bufio.Reader) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return err
	}
	kind := frameKind(header[0])
	number := binary.LittleEndian.Uint64(header[5:])
	line, err := c.lineFor(lineID(binary.LittleEndian.Uint32(header[1:])))
	switch {
	case err != nil:
		return err
	case kind == cancellation:
		line.cancel(number)
		return nil
	case kind > cancellation:
		return Violation{"a frame is of no known kind"}
	case number > uint64(c.config.MaxHeld) || c.held.Add(int64(number)) > c.config.MaxHeld:
		return Violation{"its messages are larger than its memory"}
	}
	var m message
	m.content, err = readContent(in, int64(number))
	if err != nil {
		return err
	}
	if kind == messageWithFile {
		m.file = c.config.Stream.TakeFile()
	}
	select {
	case line.inbox <- m:
		return nil
	default:
		return Violation{"a message came out of turn"}
	}
}

// readContent takes memory for a long message only as that arrives.
func readContent(in io.Reader, length int64) ([]byte, error) {
	const short = 1 << 20
	if length <= short {
		content := make([]byte, length)
		_, err := io.ReadFull(in, content)
		return content, err
	}
	var content bytes.Buffer
	_, err := io.CopyN(&content, in, length)
	return content.Bytes(), err
}

// lineFor starts to serve a line of the peer's that is new.
func (c *Conn) lineFor(id lineID) (*Line, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := c.lines[id.owner()][id.index()]
	switch {
	case c.err != nil:
		return nil, c.err
	case line != nil:
		return line, nil
	case id.owner() == c.config.Side || id.index() >= maxLines[id.owner()]:
		return nil, Violation{"a frame is for no line"}
	}
	line = c.newLine(id)
	c.users++
	go func() {
		defer line.Close()
		c.config.Serve(line)
	}()
	return line, nil
}

// newLine needs the lock.
func (c *Conn) newLine(id lineID) *Line {
	line := &Line{conn: c, id: id, inbox: make(chan message, 1)}
	line.mailbox = mailboxOf(c.config.Shared, id)
	c.lines[id.owner()][id.index()] = line
	return line
}

// Open returns a line on which this side is to speak first. It must be closed.
func (c *Conn) Open() (line *Line, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	own := c.lines[c.config.Side]
	switch last := len(c.free) - 1; {
	case c.err != nil:
		return nil, c.err
	case last >= 0:
		line = c.free[last]
		c.free = c.free[:last]
	case uint32(len(own)) == maxLines[c.config.Side]:
		return nil, ErrBusy
	default:
		line = c.newLine(lineID(len(own)<<1) | lineID(c.config.Side))
	}
	c.users++
	return line, nil
}

// release keeps the first lines in front, since only those have mailboxes.
func (c *Conn) release(line *Line) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line.id.owner() == c.config.Side {
		at, _ := slices.BinarySearchFunc(c.free, line, func(a, b *Line) int { return int(b.id) - int(a.id) })
		c.free = slices.Insert(c.free, at, line)
	}
	c.dropUser()
}

// dropUser needs the lock.
func (c *Conn) dropUser() {
	c.users--
	if c.users == 0 {
		c.config.Unshare()
	}
}

// End makes all waits fail, with the first reason that it is given. The caller closes the stream.
func (c *Conn) End(reason error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = reason
		close(c.ended)
		c.dropUser()
	}
}

func (c *Conn) writeFrame(kind frameKind, id lineID, number uint64, content []byte, file *os.File) error {
	header := append(make([]byte, 0, headerSize), byte(kind))
	header = binary.LittleEndian.AppendUint32(header, uint32(id))
	header = binary.LittleEndian.AppendUint64(header, number)
	c.writing.Lock()
	defer c.writing.Unlock()
	if file != nil {
		return c.config.Stream.WriteWith(append(header, content...), file)
	}
	const worthCopying = 4 << 10
	frame := net.Buffers{header, content}
	if len(content) <= worthCopying {
		frame = net.Buffers{append(header, content...)}
	}
	_, err := frame.WriteTo(c.config.Stream)
	return err
}
