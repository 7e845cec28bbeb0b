//go:build linux

package isolate

import (
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/embed/bridge"
	_ "github.com/vitro/vitro/internal/embed/gomethod/enable" // Methods of loans are called.
	"github.com/vitro/vitro/internal/embed/wire"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

type tree struct {
	Label    string
	Weight   *float32
	Children []tree
	Extra    map[any][2]any
	When     time.Time
	Object   *bridge.Handle
}

type service struct{ Name string }

func (*service) Take(_ context.Context, t tree, changed *[]int16, next func(string) (int, error)) (tree, error) {
	return t, nil
}

// resultTypes are what a reply is read as.
var resultTypes = []reflect.Type{
	anyType, reflect.TypeFor[tree](), reflect.TypeFor[[]bool](), reflect.TypeFor[io.ReadCloser](), reflect.TypeFor[chan int](),
	reflect.TypeFor[iter.Seq2[tree, error]](), reflect.TypeFor[[]bridge.Export](), reflect.TypeFor[[][1 << 12]struct{}](), errorType,
}

// A noStream is a socket that nothing is sent on.
type noStream struct{ io.ReadWriter }

func (noStream) WriteWith([]byte, *os.File) error { return nil }
func (noStream) TakeFile() *os.File               { return nil }

// hostOfNobody returns a host with some loans and grants, and an exchange in which it has received a message.
func hostOfNobody(t *testing.T, message []byte) (*Runtime, *exchange) {
	rt := newRuntime(Config{Settings: bridge.Settings{
		Facade: plainFacade, MaxMemory: 1 << 20, MaxOpenFiles: 4, Now: time.Now,
		Folders: []bridge.Folder{{FS: fstest.MapFS{"a": {Data: []byte("text")}}}},
		Dial:    func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("refused") },
	}})
	rt.connect(noStream{}, make([]byte, wire.SharedSize), func() {})
	rt.world = world{rt: rt, memory: sandbox.NewMemoryLedger(0)}
	rt.supply.shared = new(host.Shared)
	rt.supply.code = codecache.Layers{Memory: new(codecache.Memory)}
	rt.collecting.next = time.Now().Add(time.Hour)
	rt.end(bridge.ErrClosed) // That keeps a request from waiting.
	rt.killProcess = func() {}
	line, err := rt.conn.Open()
	if err != nil {
		t.Fatal(err)
	}
	x := rt.newExchange(context.Background(), line)
	for _, lent := range []any{&service{}, strings.NewReader("text"), slices.Values([]int{1}), strings.ToUpper, make(chan string)} {
		x.putArgument(lent)
	}
	x.Rest = message
	return rt, x
}

// wantOrderlyEnd is deferred. Any other panic would be reported too, but shows a check that is missing.
func wantOrderlyEnd(t *testing.T) {
	switch recovered := recover().(type) {
	case nil, failure, wire.Violation:
	default:
		t.Fatalf("the host panicked with %v\n%s", recovered, debug.Stack())
	}
}

func FuzzReply(f *testing.F) {
	f.Add(uint8(0), []byte{1, byte(sliceGuestType), byte(mapGuestType), byte(basicGuestType) + 2, byte(basicGuestType),
		1, 1, 1, 1, 1, 'k', 0})
	f.Add(uint8(1), []byte{1, 2, 'h', 'i', 1, 7, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 3, 4, 1, 9, 1, 'T'})
	f.Add(uint8(3), []byte{1, 5, 2})
	f.Add(uint8(7), []byte{1, 3, 1, 1, 1})
	f.Add(uint8(8), []byte{1, 3, 'E', 'O', 'F', 0, 0x80, 4, 1, 1, 'T', 1, 'm', 0, 0, 1, 4, 1, 'T', 1, 6, 0})
	f.Fuzz(func(t *testing.T, kind uint8, message []byte) {
		defer wantOrderlyEnd(t)
		_, x := hostOfNobody(t, message)
		if result := resultTypes[int(kind)%len(resultTypes)]; result == errorType {
			_ = x.takeError()
		} else {
			x.take(reflect.New(result).Elem())
		}
	})
}

func FuzzRequest(f *testing.F) {
	for request := range lastOp + 1 {
		f.Add([]byte{byte(request), 0, 1, 'a', 0, 0, 0, 0})
		f.Add([]byte{byte(request), 2, 0, byte(streamSeek), 1, 4, 0, 3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0})
	}
	f.Add([]byte{byte(opCallback), 1, 4, 'T', 'a', 'k', 'e', 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 5, 0, 1, 1, 9, 0, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, message []byte) {
		defer wantOrderlyEnd(t)
		rt, x := hostOfNobody(t, nil)
		rt.serve(x.open(message), x)
	})
}

func TestASmallReplyCannotFillTheHost(t *testing.T) {
	type large struct{ Flags [1 << 20]bool }
	_, x := hostOfNobody(t, append([]byte{1, 100}, make([]byte, 100)...))
	defer func() {
		refused, _ := recover().(failure)
		if refused.error == nil || !strings.Contains(refused.Error(), "larger than the runtime's memory") {
			t.Errorf("got %v", refused)
		}
	}()
	takeData[[]large](x)
}
