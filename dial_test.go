package vitro_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/vitro/vitro"
)

// piped returns a Dial whose connections are served in memory.
func piped(serve func(peer net.Conn, dialed string)) func(ctx, string, string) (net.Conn, error) {
	return func(_ ctx, network, address string) (net.Conn, error) {
		conn, peer := net.Pipe()
		go func() {
			defer peer.Close() //nolint:errcheck // It never fails.
			serve(peer, network+" "+address)
		}()
		return conn, nil
	}
}

// tellDialed answers a line with that and what was dialed.
func tellDialed(peer net.Conn, dialed string) {
	line, _ := bufio.NewReader(peer).ReadString('\n')
	_, _ = io.WriteString(peer, line+dialed)
}

func testDialSeesNamesAndAddresses(t *testing.T) {
	// Each connection must give its descriptors back.
	call := supplied(t, vitro.Config{Dial: piped(tellDialed), MaxOpenFiles: 8, Env: []string{"DOTNET_PROCESSOR_COUNT=1"}})
	for _, method := range []string{"Net::Ask", "Net::AskAsync"} {
		for _, host := range []string{"prices.test", "localhost", "192.0.2.1", "2001:db8::1"} {
			equal(t, must(call(method, host, 443, "hi")), any("hi\ntcp "+net.JoinHostPort(host, "443")))
		}
	}
}

// A brokenConn gives some bytes, and then an error.
type brokenConn struct {
	net.Conn
	content io.Reader
}

func (c brokenConn) Read(to []byte) (int, error) { return c.content.Read(to) }

func testDialErrors(t *testing.T) {
	failures := map[string]error{
		"AccessDenied":      errors.New("not on the list"),
		"ConnectionRefused": &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)},
		"HostUnreachable":   &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}},
		"TimedOut":          context.DeadlineExceeded,
		"ConnectionReset":   nil,
	}
	silent := piped(func(peer net.Conn, _ string) { _, _ = io.Copy(io.Discard, peer) })
	call := supplied(t, vitro.Config{Dial: func(ctx ctx, network, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address)
		if failures[host] != nil {
			return nil, failures[host]
		}
		conn, err := silent(ctx, network, address)
		if host == "ConnectionReset" {
			conn = brokenConn{conn, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))}
		}
		return conn, err
	}})
	for code := range failures {
		equal(t, []any{must(call("Net::Failure", code, false)), must(call("Net::Failure", code, true))}, []any{code, code})
	}
	equal(t, must(call("Net::TimesOut")), any("TimedOut"))
}

func testNothingGoesRoundDial(t *testing.T) {
	for _, hasNetwork := range []bool{false, true} {
		call := supplied(t, vitro.Config{Dial: piped(tellDialed), Network: hasNetwork})
		port := greeter(t)
		equal(t, must(call("Net::Ask", "127.0.0.1", port, "")), any(fmt.Sprint("\ntcp 127.0.0.1:", port)))
		equal(t, must(call("Net::ConnectNatively", port)), any(int32(syscall.EACCES)))
		wantError(t, failure(call("Net::Datagram")), "Permission denied")
		wantError(t, failure(call("Net::Reverse")), "SocketException")
		equal(t, failure(call("Net::Listen")) == nil, hasNetwork)
	}
}

func testDialCarriesAllBytes(t *testing.T) {
	const size = 3 << 20
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close() //nolint:errcheck // Nothing depends on it.
	go func() {
		if peer, err := listener.Accept(); err == nil {
			_, _ = fmt.Fprint(peer, must(io.Copy(io.Discard, peer)))
			_ = peer.Close()
		}
	}()
	dial := func(ctx ctx, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, listener.Addr().String())
	}
	equal(t, must(supplied(t, vitro.Config{Dial: dial})("Net::Upload", "counter.test", size, true)), any(fmt.Sprint(size)))

	// What was written before the socket was closed arrives, although nobody reads until then.
	closed := make(chan struct{})
	received := make(chan int64)
	call := supplied(t, vitro.Config{Dial: piped(func(peer net.Conn, _ string) {
		<-closed
		received <- must(io.Copy(io.Discard, peer))
	})})
	must(call("Net::Upload", "late.test", 1000, false))
	close(closed)
	equal(t, <-received, 1000)
}

func testDialEndsWithItsCaller(t *testing.T) {
	began := make(chan struct{})
	ended := make(chan struct{})
	lib := load(t, "Supplied", vitro.Config{Dial: func(ctx ctx, _, _ string) (net.Conn, error) {
		began <- struct{}{}
		<-ctx.Done()
		ended <- struct{}{}
		return nil, ctx.Err()
	}, Grace: time.Minute})
	calling, cancel := context.WithCancel(t.Context())
	go func() {
		<-began
		cancel()
		<-began
		_ = lib.Runtime().Close()
	}()
	wantCause(t, failure(lib.Call(calling, "Net::AskAsync", "slow.test", 1, "")), context.Canceled)
	<-ended
	wantCause(t, failure(lib.Call(t.Context(), "Net::Ask", "slow.test", 1, "")), vitro.ErrClosed)
	<-ended
}
