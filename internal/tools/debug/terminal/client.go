package terminal

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"github.com/google/go-dap"
)

// A client makes one request at a time.
type client struct {
	conn io.Writer
	seq  int
	// messages is closed when the debugger has gone.
	messages chan dap.Message
	// onEvent is told of those that come while the client waits.
	onEvent func(dap.EventMessage)
}

var errEnded = errors.New("the program has ended")

func newClient(conn io.ReadWriter, onEvent func(dap.EventMessage)) *client {
	c := &client{conn: conn, messages: make(chan dap.Message), onEvent: onEvent}
	go func() {
		defer close(c.messages)
		in := bufio.NewReader(conn)
		for message, err := dap.ReadProtocolMessage(in); err == nil; message, err = dap.ReadProtocolMessage(in) {
			c.messages <- message
		}
	}()
	return c
}

// ask sends a request with arguments of some type, and returns its response.
func ask[R dap.ResponseMessage, A any](c *client, command string, arguments A) (response R, err error) {
	c.seq++
	content, err := json.Marshal(struct {
		dap.Request
		Arguments A `json:"arguments"`
	}{dap.Request{ProtocolMessage: dap.ProtocolMessage{Seq: c.seq, Type: "request"}, Command: command}, arguments})
	if err != nil {
		return response, err
	}
	if dap.WriteBaseMessage(c.conn, content) != nil {
		return response, errEnded
	}
	for message := range c.messages {
		switch m := message.(type) {
		case dap.EventMessage:
			c.onEvent(m)
		case *dap.ErrorResponse:
			return response, errors.New(m.Message)
		case R:
			return m, nil
		}
	}
	return response, errEnded
}

// tell is ask for a response that has no body.
func tell[A any](c *client, command string, arguments A) error {
	_, err := ask[dap.ResponseMessage](c, command, arguments)
	return err
}
