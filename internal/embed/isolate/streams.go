//go:build linux

package isolate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A streamOp says what an opStream is to do. The reply has a number, some bytes and an error.
type streamOp uint8

const (
	streamRead streamOp = iota
	streamReadAt
	streamWrite
	streamSeek
	streamFlush
	streamCloseWrite
	streamClose
)

// A servedStream is a stream that the peer may use. What is nil it may not.
type servedStream struct {
	reader   io.Reader
	readerAt io.ReaderAt
	writer   io.Writer
	seeker   io.Seeker

	flush, closeWrite, close func() error
	// isSecret says that the peer does not get the text of an error.
	isSecret bool
	// loans is the group of a stream that a call has passed, and cancel ends the context of one that a call has returned.
	loans  *loanGroup
	cancel context.CancelFunc
	// onRelease may be nil.
	onRelease func()

	// A peer can ask for any number of operations at once, and few streams are safe for that.
	reading, writing sync.Mutex
}

func (s *servedStream) release() {
	if s.onRelease != nil {
		s.onRelease()
	}
}

// A streamer is an export that is a stream, or can be used as one.
type streamer interface{ stream() *servedStream }

func (s *servedStream) stream() *servedStream { return s }

var rooms = sync.Pool{New: func() any { return new([bridge.ChunkSize]byte) }}

var errStreamLacks = errors.New("the stream cannot do that")

// A streamRequest is one operation.
type streamRequest struct {
	op streamOp
	// count is the most bytes to read, or the origin of a seek.
	count  int
	offset int64
	data   []byte
}

func (x *exchange) serveStream() {
	found, isOpen := x.peer.exports.get(x.takeID()).(streamer)
	isCancelled := x.Bool()
	r := streamRequest{op: streamOp(x.UpTo(int(streamClose))), count: x.UpTo(bridge.ChunkSize), offset: x.Int(), data: x.Bytes()}
	if !isOpen {
		x.putOutcome(0, nil, fs.ErrClosed)
		return
	}
	s := found.stream()
	x.followCancelling(s.cancel, isCancelled)
	switch r.op {
	case streamRead, streamReadAt, streamSeek:
		s.reading.Lock()
		defer s.reading.Unlock()
	case streamWrite, streamFlush:
		s.writing.Lock()
		defer s.writing.Unlock()
	}
	if r.op == streamRead || r.op == streamReadAt {
		x.charge(bridge.ChunkSize)
		room := rooms.Get().(*[bridge.ChunkSize]byte)
		defer rooms.Put(room)
		r.data = room[:r.count:r.count]
		clear(r.data) // A reader may claim bytes that it has not written.
	}
	number, data, err := s.perform(r)
	if s.isSecret {
		err = withoutText(err)
	}
	x.putOutcome(number, data, err)
}

// followCancelling ends the context of the call that gave a stream or a sequence, when the host's has ended.
func (x *exchange) followCancelling(cancel context.CancelFunc, isCancelled bool) {
	switch {
	case cancel == nil:
	case isCancelled:
		cancel()
	case x.request != 0:
		x.line.OnCancel(x.request, cancel)
	}
}

func (x *exchange) putOutcome(number int64, data []byte, err error) {
	x.PutInt(number)
	x.PutBytes(data)
	x.putError(err)
}

func (s *servedStream) perform(r streamRequest) (number int64, data []byte, err error) {
	if ended := s.loans.reasonEnded(); ended != nil && r.op != streamClose {
		return 0, nil, ended
	}
	var n int
	switch {
	case r.op == streamRead && s.reader != nil:
		n, err = s.reader.Read(r.data)
		return 0, r.data[:n], err
	case r.op == streamReadAt && s.readerAt != nil:
		n, err = s.readerAt.ReadAt(r.data, r.offset)
		return 0, r.data[:n], err
	case r.op == streamWrite && s.writer != nil:
		err = s.loans.write(func() (err error) {
			n, err = s.writer.Write(r.data)
			return err
		})
		return int64(n), nil, err
	case r.op == streamSeek && s.seeker != nil:
		number, err = s.seeker.Seek(r.offset, r.count)
		return number, nil, err
	case r.op == streamFlush && s.flush != nil:
		return 0, nil, s.loans.write(s.flush)
	case r.op == streamCloseWrite && s.closeWrite != nil:
		return 0, nil, s.closeWrite()
	case r.op == streamClose && s.close != nil:
		return 0, nil, s.close()
	case r.op == streamFlush, r.op == streamCloseWrite:
		return 0, nil, nil
	}
	return 0, nil, errStreamLacks
}

// A distantStream is one of the peer's.
type distantStream struct {
	*proxy
	// ask makes a request under the context of the call that gave the stream.
	ask asker
}

// An asker's isFinal is for what must be done even if that context has ended.
type asker func(request op, isFinal bool, put func(x *exchange, isCancelled bool), take func(*exchange)) error

// do copies the reply's bytes to some room.
func (s *distantStream) do(r streamRequest, room []byte) (number int64, n int, err error) {
	failure := s.ask(opStream, r.op == streamClose, func(x *exchange, isCancelled bool) {
		x.putProxy(s.proxy)
		x.PutBool(isCancelled)
		x.PutUint(uint64(r.op))
		x.PutUint(uint64(r.count))
		x.PutInt(r.offset)
		x.PutBytes(r.data)
	}, func(x *exchange) {
		number = x.Int()
		data := x.Bytes()
		wire.Require(len(data) <= len(room), "a stream gave more than it was asked for")
		wire.Require(r.op != streamWrite || uint64(number) <= uint64(len(r.data)), "a stream took more than it was given")
		n = copy(room, data)
		err = x.takeError()
	})
	if failure != nil {
		return 0, n, failure
	}
	if errors.Is(err, io.EOF) && err.Error() == io.EOF.Error() {
		err = io.EOF
	}
	return number, n, err
}

func (s *distantStream) Read(to []byte) (int, error) {
	to = to[:min(len(to), bridge.ChunkSize)]
	_, n, err := s.do(streamRequest{op: streamRead, count: len(to)}, to)
	return n, err
}

func (s *distantStream) ReadAt(to []byte, offset int64) (total int, err error) {
	for part := range slices.Chunk(to, bridge.ChunkSize) {
		_, n, err := s.do(streamRequest{op: streamReadAt, count: len(part), offset: offset + int64(total)}, part)
		total += n
		if err != nil || n < len(part) {
			return total, cmp.Or(err, io.ErrUnexpectedEOF)
		}
	}
	return total, nil
}

func (s *distantStream) Write(data []byte) (total int, err error) {
	for part := range slices.Chunk(data, bridge.ChunkSize) {
		n, _, err := s.do(streamRequest{op: streamWrite, data: part}, nil)
		total += int(n)
		if err != nil || int(n) < len(part) {
			return total, cmp.Or(err, io.ErrShortWrite)
		}
	}
	return total, nil
}

func (s *distantStream) Seek(offset int64, whence int) (int64, error) {
	if whence < io.SeekStart || whence > io.SeekEnd {
		return 0, fs.ErrInvalid
	}
	position, _, err := s.do(streamRequest{op: streamSeek, count: whence, offset: offset}, nil)
	return position, err
}

func (s *distantStream) Flush() error { return s.signal(streamFlush) }
func (s *distantStream) Close() error { return s.signal(streamClose) }

func (s *distantStream) signal(op streamOp) error {
	_, _, err := s.do(streamRequest{op: op}, nil)
	return err
}
