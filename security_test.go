package vitro_test

import (
	"bytes"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func testRootsAreGranted(t *testing.T) {
	secure := func(config vitro.Config) func(name string, args ...any) (any, error) {
		lib := load(t, "Secure", config)
		return func(name string, args ...any) (any, error) { return lib.Call(t.Context(), "Secure::"+name, args...) }
	}
	call := secure(vitro.Config{})
	root := must(call("Pem")).(string)
	fromWindows := "\uFEFF" + strings.ReplaceAll(root, "\n", "\r\n")
	dir := sdktest.Folder(t, map[string]string{"root.pem": fromWindows, "notes.txt": "no certificate"})
	file := filepath.Join(dir, "root.pem")
	wantError(t, failure(call("Load", file)), "CryptographicException", "no such file")
	t.Setenv("SSL_CERT_FILE", file)
	for name, c := range map[string]struct {
		config vitro.Config
		roots  int32
	}{
		"nothing":           {vitro.Config{}, 0},
		"only the variable": {vitro.Config{Env: []string{"SSL_CERT_FILE=" + file}}, 0},
		"a file":            {vitro.Config{Env: []string{"SSL_CERT_FILE=" + file}, Folders: []vitro.Folder{{Path: dir}}}, 1},
		"folders": {
			vitro.Config{Env: []string{"SSL_CERT_DIR=/none:/roots"}, Folders: []vitro.Folder{{Path: dir, At: "/roots"}}}, 1,
		},
		"the usual place": {vitro.Config{Folders: []vitro.Folder{{Path: dir, At: "/etc/ssl/certs"}}}, 1},
	} {
		call := secure(c.config)
		equal(t, []any{name, must(call("Roots")), must(call("Trusts", root))}, []any{name, c.roots, c.roots > 0})
	}
}

// wantHandshakes waits until so many goroutines are in one.
func wantHandshakes(t *testing.T, want int) {
	t.Helper()
	var got int
	for end := time.Now().Add(10 * time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		var stacks bytes.Buffer
		equal(t, pprof.Lookup("goroutine").WriteTo(&stacks, 2), nil)
		got = strings.Count(stacks.String(), "channel.(*Channel).pause")
		if got == want {
			return
		}
	}
	t.Fatalf("%d goroutines are in a handshake, want %d", got, want)
}

// Alt-Svc makes the client try to watch the network, which no grant allows.
func testHTTPSUnderGrants(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Alt-Svc", `h3=":443"`)
		_, _ = io.WriteString(w, "hello")
	}))
	defer server.Close()
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	roots := sdktest.Folder(t, map[string]string{"root.pem": string(encoded)})
	lib := load(t, "Secure", vitro.Config{Network: true, Folders: []vitro.Folder{{Path: roots, At: "/etc/ssl/certs"}}})
	equal(t, must(lib.Call(t.Context(), "Secure::Get", server.URL)), any("hello"))
}

func TestConnectionsLeaveNothing(t *testing.T) {
	lib := load(t, "Secure", vitro.Config{})
	objects := func() int64 { return must(lib.Call(t.Context(), "Secure::Objects")).(int64) }
	must(lib.Call(t.Context(), "Secure::Connect", 2))
	before := objects()
	const rounds = 100
	must(lib.Call(t.Context(), "Secure::Connect", rounds))
	// A stale word on a stack can keep a connection from its finalizer.
	if after := objects(); before == 0 || after-before >= rounds/4 {
		t.Errorf("the program had %d objects, and has %d after %d rounds", before, after, rounds)
	}
	wantHandshakes(t, 0)
	must(lib.Call(t.Context(), "Secure::Stall", 20))
	wantHandshakes(t, 20)
	equal(t, lib.Runtime().Close(), nil)
	wantHandshakes(t, 0)
}

func testWhatCannotBeHonouredFails(t *testing.T) {
	lib := load(t, "Secure", vitro.Config{})
	for option, want := range map[string]string{
		"unknown suite":    "AuthenticationException: The 'RequireEncryption' encryption policy is not supported",
		"client's suite":   "AuthenticationException: the peer chose TLS_AES_256_GCM_SHA384, which the cipher suites policy forbids",
		"late certificate": "PlatformNotSupportedException: vitro does not support SslStream.NegotiateClientCertificateAsync",
		"huge key":         "OpenSslCryptographicException: the key has more than the limit of 16384 bits",
		"curve":            "PlatformNotSupportedException: The specified curve '1.3.36.3.3.2.8.1.1.7' or its parameters are not valid",
	} {
		if got := must(lib.Call(t.Context(), "Secure::Refusal", option)).(string); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", option, got, want)
		}
	}
}
