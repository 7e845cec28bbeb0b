package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

// peers runs programs in a folder whose root.pem is the only root that they trust. All servers are on loopback.
type peers struct {
	*testing.T
	dir string
	// vitro and dotnet start testdata/peer.cs.
	vitro, dotnet []string
}

func newPeers(t *testing.T) peers {
	source, err := os.ReadFile("testdata/peer.cs")
	if err != nil {
		t.Fatal(err)
	}
	assembly := sdktest.Program(t, "peer", string(source))
	return peers{t, t.TempDir(), []string{"vitro", "run", assembly}, []string{sdktest.SDK(t).Dotnet(), assembly}}
}

func (p peers) command(program []string, args string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), program[0], append(program[1:len(program):len(program)], strings.Fields(args)...)...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "SSL_CERT_FILE=root.pem", "SSL_CERT_DIR=none", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	return cmd
}

// want runs a program, and checks what it prints.
func (p peers) want(program []string, args, want string) {
	p.Helper()
	var stderr bytes.Buffer
	cmd := p.command(program, args)
	cmd.Stderr = &stderr
	if got, err := cmd.Output(); err != nil || strings.TrimSpace(string(got)) != want {
		p.Fatalf("%s %s: %v\n got %.400q\nwant %q\n%s", program[0], args, err, got, want, &stderr)
	}
}

// serve starts a server that ends with the test, and returns its address.
func (p peers) serve(program []string, args string) string {
	cmd := p.command(program, args)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		p.Fatal(err)
	} else if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		if address, ok := strings.CutPrefix(lines.Text(), "ACCEPT "); ok {
			return address
		}
	}
	p.Fatalf("%s did not listen", program[0])
	return ""
}

func (p peers) serveInGo(identity string, adjust func(*httptest.Server)) string {
	mux := http.NewServeMux()
	mux.Handle("/echo", websocket.Handler(func(c *websocket.Conn) { _, _ = io.Copy(c, c) }))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// Most large sites send this, and it makes HttpClient watch the network for changes.
		w.Header().Set("Alt-Svc", `h3=":443"; ma=86400`)
		_, _ = fmt.Fprintf(w, "%-300000s", fmt.Sprint(r.Proto, " ", tls.VersionName(r.TLS.Version), " ", len(r.TLS.PeerCertificates)))
	})
	pair, err := tls.LoadX509KeyPair(filepath.Join(p.dir, identity), filepath.Join(p.dir, identity))
	if err != nil {
		p.Fatal(err)
	}
	server := httptest.NewUnstartedServer(mux)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	adjust(server)
	server.StartTLS()
	p.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

var (
	openssl = []string{"openssl"}
	curl    = strings.Fields("curl --disable --silent --show-error --noproxy * --cacert root.pem")
)

func TestKeysCrossRuntimes(t *testing.T) {
	t.Parallel()
	p := newPeers(t)
	const checked = "True True True True True, CN=rsa True True, CN=ec True True"
	p.want(p.vitro, "make", "")
	p.want(p.dotnet, "check rsa.pfx ec.pfx", checked)
	p.want(p.dotnet, "make", "")
	p.want(openssl, "pkcs12 -export -legacy -in rsa.pem -passout pass:secret -out rc2.pfx", "")
	p.want(p.vitro, "check rsa.pfx ec.pfx rc2.pfx", checked+", CN=rsa True True")
}

func TestTLSClient(t *testing.T) {
	t.Parallel()
	p := newPeers(t)
	p.want(p.vitro, "make", "")
	p.want(openssl, "req -x509 -key ec.pem -subj /CN=127.0.0.1 -out stranger.pem", "")
	key, _ := os.ReadFile(filepath.Join(p.dir, "ec.pem"))
	stranger, _ := os.ReadFile(filepath.Join(p.dir, "stranger.pem"))
	for name, content := range map[string][]byte{"page": []byte("from a file"), "stranger.pem": append(stranger, key...)} {
		if err := os.WriteFile(filepath.Join(p.dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const files = "s_server -accept 127.0.0.1:0 -WWW -CAfile root.pem "
	const asksForClient = "-Verify 1 -verify_return_error "
	plain := p.serveInGo("rsa.pem", func(*httptest.Server) {})
	var urls, answers []string
	for _, c := range []struct{ url, answer string }{
		{"https://" + plain, "1.1 HTTP/1.1 TLS 1.3 0"},
		{"wss://" + plain + "/echo", "pay 10 to account 42"},
		{"https://" + p.serveInGo("ec.pem", func(s *httptest.Server) { s.EnableHTTP2 = true }), "2.0 HTTP/2.0 TLS 1.3 0"},
		{"https://" + p.serveInGo("rsa.pem", func(s *httptest.Server) {
			s.EnableHTTP2 = true
			s.TLS.MaxVersion = tls.VersionTLS12
			s.TLS.ClientAuth = tls.RequireAnyClientCert
		}), "2.0 HTTP/2.0 TLS 1.2 1"},
		{"https://" + p.serveInGo("stranger.pem", func(*httptest.Server) {}), "SecureConnectionError"},
		{"https://" + p.serveInGo("ec.pem", func(s *httptest.Server) {
			s.TLS.MinVersion = tls.VersionTLS10
			s.TLS.MaxVersion = tls.VersionTLS11
		}), "SecureConnectionError"},
		{"https://" + p.serve(openssl, files+"-cert rsa.pem -tls1_2") + "/page", "1.0 from a file"},
		// That curve takes a second hello.
		{"https://" + p.serve(openssl, files+asksForClient+"-cert ec.pem -tls1_3 -groups P-384") + "/page", "1.0 from a file"},
		{"https://" + p.serve(p.dotnet, "serve Tls13 asks"), "1.1 Tls13 http/1.1 CN=ec"},
		{"https://" + p.serve(p.dotnet, "serve Tls12 waits") + "/late", "1.1 Tls12 http/1.1 CN=ec"},
	} {
		urls = append(urls, c.url)
		answers = append(answers, c.answer)
	}
	p.want(p.vitro, "get "+strings.Join(urls, " "), strings.Join(answers, "\n"))
}

func TestTLSServer(t *testing.T) {
	t.Parallel()
	p := newPeers(t)
	p.want(p.vitro, "make", "")
	address := p.serve(p.vitro, "serve None asks")
	// These stay connected: one is silent, one stalls in its hello, and one sends garbage.
	for _, sent := range []string{"", "\x16\x03\x01\x00\x04\x01\x00\x01\x00", "\x16\x03\x01\x00\x04\x63\x00\x00\x00"} {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close() //nolint:errcheck // The server is ended anyway.
		_, _ = io.WriteString(conn, sent)
	}
	url := " https://" + address
	p.want(curl, url, "Tls13 http/1.1")
	p.want(curl, "--curves X448:P-384 --cert ec.pem"+url, "Tls13 http/1.1 CN=ec")
	p.want(curl, "--tls-max 1.2 --cert rsa.pem"+url, "Tls12 http/1.1 CN=rsa")
	p.want(p.dotnet, "get"+url, "1.1 Tls13 http/1.1 CN=ec")
}
