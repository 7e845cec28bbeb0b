// Package control lets a running process be reached by its id, and only by its own user.
//
// A process offers services by name. While it offers any, it listens on one socket, whose name is abstract: that is no file, and it
// goes when the process does, however that ends. The name holds the process's id, and a random part so that nobody can take it first.
// Anyone can connect to such a socket, so each side asks the kernel who the other is before it reads or writes.
//
// A client sends the name of a service on a line. The answer is an empty line, or one that says why not. After that the connection
// belongs to the service.
//
// serve.go is the process's side, dial.go the client's, find.go reads /proc, and peer.go has the check that both make.
package control

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"time"
)

// A Handler serves one connection, on a goroutine of its own. The connection is closed when it returns.
type Handler func(conn net.Conn)

// namePrefix is followed by the process's id, a slash and the random part.
const namePrefix = "@vitro/"

// greetingTime is how long either side waits for the other's first line.
const greetingTime = 10 * time.Second

// offered is the process's one socket, and what is behind it.
var offered struct {
	mu       sync.Mutex
	listener net.Listener
	handlers map[string]Handler
}

// Offer makes a service reachable until withdraw is called. That leaves the connections that it already has open.
func Offer(service string, handler Handler) (withdraw func(), err error) {
	offered.mu.Lock()
	defer offered.mu.Unlock()
	if offered.handlers[service] != nil {
		return nil, fmt.Errorf("this process already offers the service %q", service)
	}
	if offered.listener == nil {
		listener, err := net.Listen("unix", fmt.Sprintf("%s%d/%016x", namePrefix, os.Getpid(), rand.Uint64()))
		if err != nil {
			return nil, err
		}
		offered.listener = listener
		offered.handlers = map[string]Handler{}
		go accept(listener)
	}
	offered.handlers[service] = handler
	return sync.OnceFunc(func() { remove(service) }), nil
}

func remove(service string) {
	offered.mu.Lock()
	defer offered.mu.Unlock()
	delete(offered.handlers, service)
	if len(offered.handlers) == 0 {
		_ = offered.listener.Close() // It has nothing to flush.
		offered.listener = nil
	}
}

func handlerOf(service string) Handler {
	offered.mu.Lock()
	defer offered.mu.Unlock()
	return offered.handlers[service]
}

func accept(listener net.Listener) {
	const pause = 100 * time.Millisecond
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(pause) // The program may be out of descriptors for a while.
		case !isFromOwner(conn):
			_ = conn.Close() // A stranger gets neither a word nor a goroutine.
		default:
			go serve(conn)
		}
	}
}

func isFromOwner(conn net.Conn) bool {
	other, err := peerOf(conn)
	return err == nil && isOwnUser(other.user)
}

func serve(conn net.Conn) {
	defer conn.Close() //nolint:errcheck // The handler has seen the errors of its writes.
	service, err := readGreeting(conn)
	if err != nil {
		return
	}
	handler := handlerOf(service)
	if handler == nil {
		_, _ = fmt.Fprintf(conn, "it does not offer the service %q\n", service) // The client has gone.
		return
	}
	if _, err := io.WriteString(conn, "\n"); err == nil {
		handler(conn)
	}
}

// readGreeting reads a line byte by byte, since what follows it is the service's.
func readGreeting(conn net.Conn) (string, error) {
	const longest = 1024
	if err := conn.SetReadDeadline(time.Now().Add(greetingTime)); err != nil {
		return "", err
	}
	var line []byte
	var next [1]byte
	for len(line) < longest {
		if _, err := io.ReadFull(conn, next[:]); err != nil {
			return "", err
		}
		if next[0] == '\n' {
			return string(line), conn.SetReadDeadline(time.Time{})
		}
		line = append(line, next[0])
	}
	return "", errors.New("the first line is too long")
}
