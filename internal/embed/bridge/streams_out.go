//go:build linux

package bridge

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A managedStream is a Stream as Go sees it. Reading and writing may go on at once, and Close may end either.
type managedStream struct {
	origin origin
	stream *Object
	// buffer is a managed array that no operation is using, or nil. One that an operation has abandoned is not used again.
	buffer   atomic.Pointer[Object]
	isClosed atomic.Bool
	// positioning keeps those who read at an offset apart.
	positioning sync.Mutex
}

// fromStream returns nil unless a managed type is a Stream or text, and a Go type one of the interfaces that it can have.
func (rt *Runtime) fromStream(p convert.Pair) convert.Run {
	isAskedFor := p.Go.Kind() == reflect.Interface && p.Go.NumMethod() > 0 && reflect.TypeFor[*managedStream]().Implements(p.Go)
	if !isAskedFor || !p.Managed.IsReference() || !p.Managed.CastsTo(rt.vm.Types.CoreType(contract.Stream)) {
		return rt.fromText(p)
	}
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		g.SetZero()
		if stream := t.Objects.Load(at); stream != 0 {
			g.Set(reflect.ValueOf(&managedStream{origin: rt.originOf(t), stream: rt.wrap(t, stream)}))
		}
	}
}

func (m *managedStream) do(run func(s *session, stream vm.Object)) error {
	if m.isClosed.Load() {
		return fs.ErrClosed
	}
	return m.origin.do(m.origin.ctx, func(s *session) { run(s, s.rt.unwrap(s.thread, m.stream)) })
}

// transfer calls a method with a buffer, and returns where its result lies. Under a context that can end it takes the async one,
// which can be abandoned where a blocked thread could not.
func (m *managedStream) transfer(s *session, stream, buffer vm.Object, count int, blocking, async contract.Method) mem.Addr {
	t := s.thread
	if s.ctx.Done() == nil {
		return callVirtual(t, t.Types.CoreMethod(blocking), stream, buffer.Word(), 0, mem.Word(count))
	}
	token := t.Stack.Scratch(mem.WordSize)
	defer s.token(token)()
	method := t.Types.CoreMethod(async)
	task := callVirtual(t, method, stream, buffer.Word(), 0, mem.Word(count), token.LoadWord())
	return s.await(method.Signature().Return, task)
}

func (m *managedStream) withBuffer(s *session, use func(buffer vm.Object)) {
	t := s.thread
	handle := m.buffer.Swap(nil)
	if handle == nil {
		handle = s.rt.wrap(t, t.Objects.NewVector(t.Types.Core.UInt8, ChunkSize))
	}
	use(s.rt.unwrap(t, handle))
	isKept := m.buffer.CompareAndSwap(nil, handle)
	if !isKept {
		s.rt.objects.release(t, handle)
	}
}

func (m *managedStream) Read(to []byte) (n int, err error) {
	if len(to) == 0 {
		return 0, nil
	}
	to = to[:min(len(to), ChunkSize)]
	err = m.do(func(s *session, stream vm.Object) {
		m.withBuffer(s, func(buffer vm.Object) {
			count := mem.Load[int32](m.transfer(s, stream, buffer, len(to), contract.StreamRead, contract.StreamReadAsync))
			if count < 0 || int(count) > len(to) {
				panic(vm.Failf(contract.IOException, "The stream says that it read %d bytes of %d.", count, len(to)))
			}
			n = copy(to, vm.Elements[byte](buffer)[:count])
		})
	})
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (m *managedStream) Write(data []byte) (n int, err error) {
	for part := range slices.Chunk(data, ChunkSize) {
		err = m.do(func(s *session, stream vm.Object) {
			m.withBuffer(s, func(buffer vm.Object) {
				copy(vm.Elements[byte](buffer), part)
				m.transfer(s, stream, buffer, len(part), contract.StreamWrite, contract.StreamWriteAsync)
			})
		})
		if err != nil {
			break
		}
		n += len(part)
	}
	return n, err
}

func (m *managedStream) Seek(offset int64, whence int) (position int64, err error) {
	err = m.do(func(s *session, stream vm.Object) {
		seek := s.thread.Types.CoreMethod(contract.StreamSeek)
		position = mem.Load[int64](callVirtual(s.thread, seek, stream, mem.Word(offset), mem.Word(whence)))
	})
	return position, err
}

// ReadAt moves the stream's position meanwhile, so it must not run beside a Read.
func (m *managedStream) ReadAt(to []byte, offset int64) (n int, err error) {
	m.positioning.Lock()
	defer m.positioning.Unlock()
	before, err := m.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = m.Seek(offset, io.SeekStart)
	}
	if err != nil {
		return 0, err
	}
	n, err = io.ReadFull(m, to)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	_, seekErr := m.Seek(before, io.SeekStart)
	return n, cmp.Or(seekErr, err)
}

// Flush is found by those who look for it, as with a bufio.Writer.
func (m *managedStream) Flush() error {
	return m.do(func(s *session, stream vm.Object) {
		callVirtual(s.thread, s.thread.Types.CoreMethod(contract.StreamFlush), stream)
	})
}

// Close disposes of the stream, even if the context has ended.
func (m *managedStream) Close() error {
	wasClosed := m.isClosed.Swap(true)
	if wasClosed {
		return nil
	}
	return m.origin.cleanUp(func(s *session) {
		t := s.thread
		stream := s.rt.unwrap(t, m.stream)
		s.rt.objects.release(t, m.stream)
		if buffer := m.buffer.Swap(nil); buffer != nil {
			s.rt.objects.release(t, buffer)
		}
		callVirtual(t, t.Types.CoreMethod(contract.IDisposableDispose), stream)
	})
}
