//go:build linux

package bridge

import (
	"bytes"
	"io"
	"reflect"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A managedText is a TextReader or a TextWriter as Go sees it, in UTF-8. It goes back in as the object that it was.
type managedText struct {
	origin origin
	object *Object
}

func (m *managedText) handle() *Object { return m.object }

func (m *managedText) do(run func(t *vm.Thread, text vm.Object)) error {
	return m.origin.do(m.origin.ctx, func(s *session) { run(s.thread, s.rt.unwrap(s.thread, m.object)) })
}

// fromText returns nil unless the pair is a TextReader and an io.Reader, or a TextWriter and an io.Writer.
func (rt *Runtime) fromText(p convert.Pair) convert.Run {
	var adapt func(managedText) any
	is := func(class contract.Type) bool {
		return p.Managed.IsReference() && p.Managed.CastsTo(rt.vm.Types.CoreType(class))
	}
	switch {
	case p.Go == readerType && is(contract.TextReader):
		adapt = func(text managedText) any { return &textReader{managedText: text} }
	case p.Go == writerType && is(contract.TextWriter):
		adapt = func(text managedText) any { return &textWriter{managedText: text} }
	default:
		return nil
	}
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		g.SetZero()
		if text := t.Objects.Load(at); text != 0 {
			g.Set(reflect.ValueOf(adapt(managedText{rt.originOf(t), rt.wrap(t, text)})))
		}
	}
}

// originalText returns the object that a Go reader or writer came from, if a variable can take that. Otherwise it returns null.
func (rt *Runtime) originalText(t *vm.Thread, p convert.Pair, g reflect.Value) vm.Object {
	text, ok := g.Interface().(interface{ handle() *Object })
	if !ok || text.handle().rt != rt {
		return 0
	}
	if o := rt.unwrap(t, text.handle()); convert.Accepts(t, p.Managed, o) {
		return o
	}
	return 0
}

type textReader struct {
	managedText
	// unread is what has been decoded, and high is the first half of a surrogate pair, or empty.
	unread bytes.Buffer
	high   []uint16
}

func (r *textReader) Read(to []byte) (int, error) {
	for r.unread.Len() == 0 && len(to) > 0 {
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	return r.unread.Read(to)
}

func (r *textReader) fill() error {
	const size, firstHigh, firstLow = 4096, 0xd800, 0xdc00
	chars := r.high
	err := r.do(func(t *vm.Thread, reader vm.Object) {
		buffer := t.Objects.NewVector(t.Types.CoreType(contract.Char), size)
		count := mem.Load[int32](callVirtual(t, t.Types.CoreMethod(contract.TextReaderRead), reader, buffer.Word(), 0, size))
		if count < 0 || count > size {
			panic(vm.Failf(contract.IOException, "The reader says that it read %d characters of %d.", count, size))
		}
		chars = slices.Concat(r.high, vm.Elements[uint16](buffer)[:count])
	})
	switch {
	case err != nil:
		return err
	case len(chars) == 0:
		return io.EOF
	}
	end := len(chars)
	if last := chars[end-1]; end > len(r.high) && last >= firstHigh && last < firstLow {
		end--
	}
	r.unread.WriteString(vm.TextOf(chars[:end]))
	r.high = chars[end:]
	return nil
}

type textWriter struct {
	managedText
	// partial is the start of a character whose other bytes have not come yet.
	partial []byte
}

func (w *textWriter) Write(data []byte) (n int, err error) {
	for part := range slices.Chunk(data, ChunkSize) {
		rest := slices.Concat(w.partial, part)
		var chars []uint16
		for utf8.FullRune(rest) {
			r, size := utf8.DecodeRune(rest)
			chars = utf16.AppendRune(chars, r)
			rest = rest[size:]
		}
		err := w.do(func(t *vm.Thread, writer vm.Object) {
			callVirtual(t, t.Types.CoreMethod(contract.TextWriterWrite), writer, t.Objects.NewStringOf(chars).Word())
		})
		if err != nil {
			return n, err
		}
		w.partial = rest
		n += len(part)
	}
	return n, nil
}

// Flush is found by those who look for it, as with a bufio.Writer.
func (w *textWriter) Flush() error {
	return w.do(func(t *vm.Thread, writer vm.Object) {
		callVirtual(t, t.Types.CoreMethod(contract.TextWriterFlush), writer)
	})
}
