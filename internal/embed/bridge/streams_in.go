//go:build linux

package bridge

import (
	"cmp"
	"context"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// ChunkSize is the most that one Read or Write of either side gets.
const ChunkSize = 64 << 10

// chunks holds buffers, since Go code never gets the runtime's own memory.
var chunks = sync.Pool{New: func() any { return new([ChunkSize]byte) }}

var (
	readerType = reflect.TypeFor[io.Reader]()
	writerType = reflect.TypeFor[io.Writer]()
	seekerType = reflect.TypeFor[io.Seeker]()
	closerType = reflect.TypeFor[io.Closer]()
)

// A goStream is the Go side of a Stream. It has only what the Go type that was passed allows, and the rest is nil.
type goStream struct {
	rt      *Runtime
	reader  io.Reader
	writer  io.Writer
	seeker  io.Seeker
	closer  io.Closer
	flusher func() error
	lease   *Lease
	// reads and writes keep the order of the async ones.
	reads, writes line
	// readError came with the last bytes that were read.
	readError  atomic.Pointer[error]
	isDisposed atomic.Bool
}

// toStream returns nil unless a Go type can stand for a managed stream, reader or writer.
func (rt *Runtime) toStream(p convert.Pair) convert.Run {
	reads := p.Go.Implements(readerType)
	writes := p.Go.Implements(writerType)
	wrap := func(_ *vm.Thread, stream vm.Object) vm.Object { return stream }
	switch {
	case p.Managed.Is(contract.Stream) && (reads || writes):
	case (p.Managed.Is(contract.TextReader) || p.Managed.Is(contract.StreamReader)) && reads:
		wrap = newTextReader
	case (p.Managed.Is(contract.TextWriter) || p.Managed.Is(contract.StreamWriter)) && writes:
		wrap = newTextWriter
	default:
		return nil
	}
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		at.StoreAddr(0)
		if isNil(g) {
			return
		}
		if original := rt.originalText(t, p, g); original != 0 {
			t.Objects.Store(at, original)
			return
		}
		stream := rt.newGoStream(g, leaseOf(t))
		if !p.Managed.Is(contract.Stream) {
			stream.flusher = nil // A text writer flushes after each write.
		}
		t.Objects.Store(at, wrap(t, rt.streamClass().newObject(t, reflect.ValueOf(stream))))
	}
}

func newTextReader(t *vm.Thread, stream vm.Object) vm.Object {
	return t.Construct(t.Types.CoreMethod(contract.NewStreamReader), stream.Word())
}

// newTextWriter's keeps nothing back, since Go cannot flush it.
func newTextWriter(t *vm.Thread, stream vm.Object) vm.Object {
	writer := t.Construct(t.Types.CoreMethod(contract.NewStreamWriter), stream.Word())
	t.CallCore(contract.StreamWriterSetAutoFlush, writer.Word(), 1)
	return writer
}

func (rt *Runtime) newGoStream(g reflect.Value, l *Lease) *goStream {
	s := &goStream{rt: rt, lease: l}
	kept := rt.keep(g)
	value := kept.Interface()
	if borrowed, ok := rt.borrowedIn(kept); ok {
		value = borrowed.Stream()
	}
	if g.Type().Implements(readerType) {
		s.reader = value.(io.Reader)
	}
	if g.Type().Implements(writerType) {
		s.writer = value.(io.Writer)
		s.flusher = FlusherOf(s.writer)
	}
	if g.Type().Implements(seekerType) {
		s.seeker = value.(io.Seeker)
	}
	// As in Go, only a parameter that asks for Close takes a stream over.
	if g.Kind() == reflect.Interface && g.Type().Implements(closerType) {
		s.closer = value.(io.Closer)
	}
	return s
}

// FlusherOf returns nil for a writer that has no Flush.
func FlusherOf(w io.Writer) func() error {
	switch w := w.(type) {
	case interface{ Flush() error }:
		return w.Flush
	case interface{ Flush() }:
		return func() error {
			w.Flush()
			return nil
		}
	}
	return nil
}

func (rt *Runtime) newStreamClass() *goClass {
	u := rt.vm.Types
	c := rt.newGoClass("Stream", u.CoreType(contract.Stream))
	override := func(m contract.Method, body func(s *goStream, t *vm.Thread, frame mem.Addr)) {
		c.override(u.CoreMethod(m), func(t *vm.Thread, g reflect.Value, frame mem.Addr) { body(g.Interface().(*goStream), t, frame) })
	}
	override(contract.StreamGetCanRead, func(s *goStream, _ *vm.Thread, frame mem.Addr) {
		mem.Store(frame, s.reader != nil && !s.isDisposed.Load())
	})
	override(contract.StreamGetCanWrite, func(s *goStream, _ *vm.Thread, frame mem.Addr) {
		mem.Store(frame, s.writer != nil && !s.isDisposed.Load())
	})
	override(contract.StreamGetCanSeek, func(s *goStream, t *vm.Thread, frame mem.Addr) { mem.Store(frame, s.canSeek(t)) })
	override(contract.StreamRead, func(s *goStream, t *vm.Thread, frame mem.Addr) { mem.Store(frame, s.read(t, partOfArray(t, frame))) })
	override(contract.StreamReadSpan, func(s *goStream, t *vm.Thread, frame mem.Addr) { mem.Store(frame, s.read(t, spanIn(frame))) })
	override(contract.StreamWrite, func(s *goStream, t *vm.Thread, frame mem.Addr) { s.write(t, partOfArray(t, frame)) })
	override(contract.StreamWriteSpan, func(s *goStream, t *vm.Thread, frame mem.Addr) { s.write(t, spanIn(frame)) })
	override(contract.StreamReadAsync, (*goStream).readAsync)
	override(contract.StreamWriteAsync, (*goStream).writeAsync)
	override(contract.StreamFlush, (*goStream).flush)
	override(contract.StreamDisposeManaged, (*goStream).dispose)
	override(contract.StreamGetLength, func(s *goStream, t *vm.Thread, frame mem.Addr) { mem.Store(frame, s.length(t)) })
	override(contract.StreamGetPosition, func(s *goStream, t *vm.Thread, frame mem.Addr) { mem.Store(frame, s.seek(t, 0, io.SeekCurrent)) })
	override(contract.StreamSetPosition, func(s *goStream, t *vm.Thread, frame mem.Addr) {
		s.seek(t, argument[int64](frame, 1), io.SeekStart)
	})
	override(contract.StreamSeek, func(s *goStream, t *vm.Thread, frame mem.Addr) {
		mem.Store(frame, s.seek(t, argument[int64](frame, 1), int(argument[int32](frame, 2)))) // Both sides number the origins alike.
	})
	override(contract.StreamSetLength, func(s *goStream, _ *vm.Thread, _ mem.Addr) { s.need(false, "changing its length") })
	return c
}

// argument reads the one that starts at a word of a frame.
func argument[T any](frame mem.Addr, word int) T { return mem.Load[T](frame.Add(mem.WordOffset(word))) }

func spanIn(frame mem.Addr) []byte {
	span := argument[convert.Span](frame, 1)
	return span.Start.Bytes(mem.Size(span.Length))
}

// partOfArray reads an array, an offset and a count.
func partOfArray(t *vm.Thread, frame mem.Addr) []byte {
	array := argument[vm.Object](frame, 1)
	offset := argument[int32](frame, 2)
	count := argument[int32](frame, 3)
	if array == 0 || offset < 0 || count < 0 || int(offset)+int(count) > array.Len() {
		t.CallCore(contract.StreamValidateBufferArguments, array.Word(), mem.Word(offset), mem.Word(count))
	}
	return vm.Elements[byte](array)[offset:][:count]
}

// need throws unless the stream is open, and can do something.
func (s *goStream) need(can bool, what string) {
	switch {
	case s.isDisposed.Load():
		panic(vm.Failf(contract.ObjectDisposedException, "The Go stream has been disposed of."))
	case !can:
		panic(vm.Failf(contract.NotSupportedException, "The Go stream does not support %s.", what))
	}
}

// do runs a step of Go's, unless the call that the thread serves has been cancelled, or the one that passed the stream.
// So a copy of any length ends with its context.
func (s *goStream) do(t *vm.Thread, step func() error) {
	err := s.rt.awaitGo(t, "a Stream", func(ctx context.Context) error {
		if err := cmp.Or(ctx.Err(), s.lease.Err()); err != nil {
			return err
		}
		return step()
	})
	s.rt.throwIf(t, err, contract.IOException)
}

func (s *goStream) doWriting(t *vm.Thread, step func() error) {
	s.do(t, func() error { return s.lease.Write(step) })
}

func (s *goStream) read(t *vm.Thread, to []byte) int32 {
	s.need(s.reader != nil, "reading")
	if len(to) == 0 {
		return 0
	}
	chunk := chunks.Get().(*[ChunkSize]byte)
	defer chunks.Put(chunk)
	var data []byte
	s.do(t, func() (err error) {
		data, err = s.readSome(chunk[:min(len(to), ChunkSize)])
		return err
	})
	return int32(copy(to, data))
}

// readSome returns nothing only at the end, which is how a Stream tells that.
func (s *goStream) readSome(room []byte) ([]byte, error) {
	const mostEmptyReads = 100 // as in package bufio
	if failed := s.readError.Swap(nil); failed != nil {
		return nil, *failed
	}
	for range mostEmptyReads {
		n, err := s.reader.Read(room)
		switch {
		case err == io.EOF: // Only that very error is the end.
			return room[:n], nil
		case n > 0 && err != nil:
			s.readError.Store(&err)
			return room[:n], nil
		case n > 0 || err != nil:
			return room[:n], err
		}
	}
	return nil, io.ErrNoProgress
}

func (s *goStream) write(t *vm.Thread, data []byte) {
	s.need(s.writer != nil, "writing")
	chunk := chunks.Get().(*[ChunkSize]byte)
	defer chunks.Put(chunk)
	for part := range slices.Chunk(data, ChunkSize) {
		copy(chunk[:], part)
		s.doWriting(t, func() error {
			n, err := s.writer.Write(chunk[:len(part)])
			if err == nil && n < len(part) {
				return io.ErrShortWrite
			}
			return err
		})
	}
}

func (s *goStream) flush(t *vm.Thread, _ mem.Addr) {
	if s.flusher != nil && !s.isDisposed.Load() {
		s.doWriting(t, s.flusher)
	}
}

func (s *goStream) dispose(t *vm.Thread, _ mem.Addr) {
	wasDisposed := s.isDisposed.Swap(true)
	if !wasDisposed && s.closer != nil {
		err := s.rt.awaitGo(t, "a Stream", func(context.Context) error { return s.closer.Close() })
		s.rt.throwIf(t, err, contract.IOException)
	}
}

// canSeek tries, since a file may be a pipe.
func (s *goStream) canSeek(t *vm.Thread) bool {
	if s.seeker == nil || s.isDisposed.Load() {
		return false
	}
	err := s.rt.awaitGo(t, "a Stream", func(context.Context) error {
		_, err := s.seeker.Seek(0, io.SeekCurrent)
		return err
	})
	return err == nil
}

func (s *goStream) seek(t *vm.Thread, offset int64, whence int) (position int64) {
	s.need(s.seeker != nil, "seeking")
	s.do(t, func() (err error) {
		position, err = s.seeker.Seek(offset, whence)
		return err
	})
	return position
}

func (s *goStream) length(t *vm.Thread) int64 {
	position := s.seek(t, 0, io.SeekCurrent)
	end := s.seek(t, 0, io.SeekEnd)
	s.seek(t, position, io.SeekStart)
	return end
}
