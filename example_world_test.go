package vitro_test

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/vitro/vitro"
)

//go:embed testdata/embedding/shelf
var embedded embed.FS

// coreWith returns a new runtime, and the core library in it.
func coreWith(config vitro.Config) (*vitro.Runtime, *vitro.Assembly) {
	rt := must(vitro.New(context.Background(), config))
	return rt, must(rt.Load(context.Background(), "System.Private.CoreLib"))
}

// Any fs.FS can be a read-only folder.
func ExampleFolder_fs() {
	shelf := must(fs.Sub(embedded, "testdata/embedding/shelf"))
	rt, core := coreWith(vitro.Config{Folders: []vitro.Folder{{FS: shelf, At: "/shelf"}}})
	defer func() { _ = rt.Close() }()
	ctx := context.Background()
	fmt.Println(must(core.Call(ctx, "System.IO.Directory::GetFiles", "/shelf/poems")))
	fmt.Println(must(core.Call(ctx, "System.IO.File::ReadAllText", "/shelf/poems/red.txt")))
	// Output:
	// [/shelf/poems/red.txt]
	// roses
}

func ExampleConfig_now() {
	leapDay := time.Date(2032, time.February, 29, 12, 0, 0, 0, time.UTC)
	rt, core := coreWith(vitro.Config{Now: func() time.Time { return leapDay }})
	defer func() { _ = rt.Close() }()
	fmt.Println(must(core.Call(context.Background(), "DateTime::UtcNow")))
	// Output: 2032-02-29 12:00:00 +0000 UTC
}

// With a seeded generator, every run is the same.
func ExampleConfig_random() {
	newGuid := func() any {
		rt, core := coreWith(vitro.Config{Random: rand.NewChaCha8([32]byte{42})})
		defer func() { _ = rt.Close() }()
		return must(core.Call(context.Background(), "Guid::NewGuid"))
	}
	first := newGuid()
	second := newGuid()
	fmt.Println(first == second)
	// Output: true
}

// Dial can refuse a connection, or lead it elsewhere.
func ExampleConfig_dial() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "hello from "+r.Host)
	}))
	defer server.Close()
	ctx := context.Background()
	rt := must(vitro.New(ctx, vitro.Config{
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if address != "prices.test:80" {
				return nil, errors.New("not on the list")
			}
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}))
	defer func() { _ = rt.Close() }()
	client := must(must(rt.Load(ctx, "System.Net.Http")).New(ctx, "HttpClient"))
	fmt.Println(must(client.Call(ctx, "GetStringAsync(string)", "http://prices.test/")))
	_, err := client.Call(ctx, "GetStringAsync(string)", "http://other.test/")
	fmt.Println(err)
	// Output:
	// hello from prices.test
	// System.Net.Http.HttpRequestException: Permission denied (other.test:80)
}

func ExampleConfig_limits() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(dir) }()
	rt, core := coreWith(vitro.Config{
		Folders:         []vitro.Folder{{Path: dir, At: "/out", Writable: true}},
		MaxBytesWritten: 1000,
		MaxOpenFiles:    1,
	})
	defer func() { _ = rt.Close() }()
	ctx := context.Background()
	_, err := core.Call(ctx, "System.IO.File::WriteAllBytes(string, byte[])", "/out/large", make([]byte, 1001))
	fmt.Println(err)
	first := must(core.Call(ctx, "System.IO.File::OpenRead", "/out/large")).(*vitro.Object)
	defer first.Release()
	_, err = core.Call(ctx, "System.IO.File::OpenRead", "/out/large")
	fmt.Println(err)
	// Output:
	// System.IO.IOException: Disk quota exceeded (Config.MaxBytesWritten allows 1000) : '/out/large'
	// System.IO.IOException: Too many open files (Config.MaxOpenFiles allows 1) : '/out/large'
}

// Without a grant, a runtime does not learn who or where its host is.
func ExampleConfig_identity() {
	rt, core := coreWith(vitro.Config{})
	defer func() { _ = rt.Close() }()
	for _, name := range []string{"Environment::MachineName", "Environment::ProcessPath", "Environment::ProcessId"} {
		fmt.Println(must(core.Call(context.Background(), name)))
	}
	// Output:
	// localhost
	// /vitro/host
	// 4194304
}
