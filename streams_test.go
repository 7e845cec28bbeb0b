package vitro_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/vitro/vitro"
)

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

type counter struct{ written int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.written += int64(len(p))
	return len(p), nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

type closeCounter struct {
	io.Reader
	closed int
}

func (c *closeCounter) Close() error {
	c.closed++
	return nil
}

func testGoStreamsGoIn(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{MaxMemory: 32 << 20})
	for _, name := range []string{"Streams::Copy", "Streams::CopyAsync"} {
		copyAll := must(vitro.Func[func(ctx, io.Reader, io.Writer) error](lib, name))
		var sink counter
		equal(t, copyAll(t.Context(), io.LimitReader(zeros{}, 200<<20), &sink), nil)
		equal(t, sink.written, 200<<20)

		text := strings.Repeat("0123456789", 20_000)
		for _, odd := range []func(io.Reader) io.Reader{iotest.HalfReader, iotest.DataErrReader} {
			var out bytes.Buffer
			equal(t, copyAll(t.Context(), odd(strings.NewReader(text)), &out), nil)
			equal(t, out.String() == text, true)
		}

		var out bytes.Buffer
		broken := errors.New("broken")
		err := copyAll(t.Context(), readerFunc(func(p []byte) (int, error) { return copy(p, "last"), broken }), &out)
		wantException(t, err, "System.IO.IOException")
		wantCause(t, err, broken)
		equal(t, out.String(), "last")
		wantError(t, copyAll(t.Context(), readerFunc(func([]byte) (int, error) { return 0, nil }), &out), "no data or error")
		wantError(t, copyAll(t.Context(), readerFunc(func([]byte) (int, error) { panic("oops") }), &out), "panicked: oops")
	}
	equal(t, must(lib.Call(t.Context(), "Streams::Tail", strings.NewReader("abcdef"))), any("3/6 def"))
	wantException(t, failure(lib.Call(t.Context(), "Streams::ReadPastArray", zeros{})), "System.ArgumentOutOfRangeException")

	var out bytes.Buffer
	must(lib.Call(t.Context(), "Streams::WriteAndFlush", bufio.NewWriter(&out)))
	must(lib.Call(t.Context(), "Streams::Number", strings.NewReader("\ufeffé\r\nb"), &out))
	equal(t, out.String(), "A1:é;2:b;")
}

func testAStreamHasOnlyWhatItsGoTypeAllows(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	asReader := must(vitro.Func[func(io.Reader) (string, error)](lib, "Streams::Abilities"))
	equal(t, must(asReader(new(bytes.Buffer))), "True False False")
	asSeeker := must(vitro.Func[func(io.ReadSeeker) (string, error)](lib, "Streams::Abilities"))
	equal(t, must(asSeeker(strings.NewReader(""))), "True False True")
	wantException(t, failure(asReader(nil)), "System.NullReferenceException")
	wantError(t, failure(vitro.Func[func(*counter, io.Writer) error](lib, "Streams::Number")), "parameter from")

	stream := &closeCounter{Reader: zeros{}}
	must(lib.Call(t.Context(), "Streams::Close", stream))
	equal(t, stream.closed, 0)
	equal(t, must(vitro.Func[func(io.ReadCloser) error](lib, "Streams::Close"))(stream), nil)
	equal(t, stream.closed, 1)
}

func testASlowReaderDoesNotCostTheRuntime(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{Grace: 20 * time.Millisecond})
	copyAll := must(vitro.Func[func(ctx, io.Reader, io.Writer) error](lib, "Streams::Copy"))
	cancellable, cancel := context.WithCancel(t.Context())
	slow := readerFunc(func(p []byte) (int, error) {
		cancel()
		time.Sleep(150 * time.Millisecond)
		return len(p), nil
	})
	wantCause(t, copyAll(cancellable, slow, io.Discard), context.Canceled)
	equal(t, lib.Runtime().Err(), nil)
}

func testManagedStreamsComeOut(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	open := must(vitro.Func[func(ctx) (io.ReadCloser, error)](lib, "Streams::Open"))
	for i, each := range []ctx{t.Context(), context.Background()} {
		stream := must(open(each))
		equal(t, iotest.TestReader(stream, []byte("hello, stream")), nil)
		equal(t, errors.Join(stream.Close(), stream.Close()), nil)
		equal(t, must(lib.Call(t.Context(), "Streams::Disposed")), any(int32(i+1)))
		wantCause(t, failure(stream.Read(make([]byte, 1))), fs.ErrClosed)
	}
	equal(t, must(must(vitro.Func[func() (io.Reader, error)](lib, "Streams::None"))()), nil)
	equal(t, must(lib.Call(t.Context(), "Streams::Lend", func(r io.Reader) int { return len(must(io.ReadAll(r))) })), any(int32(13)))

	var packed bytes.Buffer
	text := strings.Repeat("abc", 100_000)
	packer := must(must(vitro.Func[func(ctx, io.Writer) (io.WriteCloser, error)](lib, "Streams::Pack"))(t.Context(), &packed))
	equal(t, must(io.WriteString(packer, text)), len(text))
	equal(t, packer.Close(), nil)
	equal(t, string(must(io.ReadAll(must(gzip.NewReader(&packed))))) == text, true)

	cancellable, cancel := context.WithCancel(t.Context())
	silent := must(must(vitro.Func[func(ctx) (io.ReadCloser, error)](lib, "Streams::Silent"))(cancellable))
	time.AfterFunc(20*time.Millisecond, cancel)
	wantCause(t, failure(silent.Read(make([]byte, 1))), context.Canceled)
	equal(t, silent.Close(), nil)
}

func testAStreamReadsAndWritesAtOnce(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(far, far) }()
	equal(t, must(lib.Call(t.Context(), "Streams::Converse", near)), any("abcdefghijklmnopqrst"))
	equal(t, must(lib.Call(t.Context(), "Streams::IsCancelledEarly", near)), any(true))
	equal(t, near.Close(), nil)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func testACancelledCallGivesItsStreamsBack(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	cancellable, cancel := context.WithCancel(t.Context())
	var writes atomic.Int32
	slow := writerFunc(func(p []byte) (int, error) {
		cancel()
		time.Sleep(20 * time.Millisecond)
		writes.Add(1)
		return len(p), nil
	})
	wantCause(t, failure(lib.Call(cancellable, "Streams::CopyWithoutToken", zeros{}, slow)), context.Canceled)
	atReturn := writes.Load()
	time.Sleep(100 * time.Millisecond)
	equal(t, writes.Load(), atReturn)

	// A call that succeeds has given its streams for good.
	cancellable, cancel = context.WithCancel(t.Context())
	must(lib.Call(cancellable, "Streams::Kept", strings.NewReader("A")))
	cancel()
	equal(t, must(lib.Call(t.Context(), "Streams::FirstOfKept")), any(int32('A')))
}

// passUntil makes calls that give managed code 1 MB of Go's each, until a channel is closed.
func passUntil(t *testing.T, lib *vitro.Assembly, done <-chan struct{}) {
	t.Helper()
	first := must(vitro.Func[func(io.Reader) (int, error)](lib, "Streams::First"))
	for range 1000 {
		must(first(bytes.NewReader(make([]byte, 1<<20))))
		select {
		case <-done:
			return
		case <-time.After(time.Millisecond):
		}
	}
	t.Error("a value that managed code has dropped is still kept, after 1,000 MB more")
}

func testGoValuesAreFreedThoughLittleIsAllocatedInTheRuntime(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	freed := make(chan struct{})
	reader := bytes.NewReader(nil)
	runtime.AddCleanup(reader, func(freed chan struct{}) { close(freed) }, freed)
	must(lib.Call(t.Context(), "Streams::First", reader))
	passUntil(t, lib, freed)
}
