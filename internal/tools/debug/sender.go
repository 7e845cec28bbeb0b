package debug

import (
	"encoding/json"
	"io"
	"sync"

	"github.com/google/go-dap"
)

// A Sender numbers and writes the protocol's messages. It is safe for concurrent use. It ignores a failure to write, since whoever reads
// from the same client will find that gone.
type Sender struct {
	To io.Writer

	mu   sync.Mutex
	last int
}

// Send writes what a function makes, given the message's number.
func (s *Sender) Send(encode func(seq int) ([]byte, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last++
	if content, err := encode(s.last); err == nil {
		_ = dap.WriteBaseMessage(s.To, content)
	}
}

// Answer sends a response, which may be nil if it has no body, or else an error.
func (s *Sender) Answer(request *dap.Request, response dap.ResponseMessage, err error) {
	head := dap.Response{RequestSeq: request.Seq, Command: request.Command, Success: err == nil}
	switch {
	case err != nil:
		head.Message = err.Error()
		isStart := request.Command == "launch" || request.Command == "attach"
		response = &dap.ErrorResponse{Body: dap.ErrorResponseBody{Error: &dap.ErrorMessage{Id: 1, Format: head.Message, ShowUser: isStart}}}
	case response == nil:
		response = new(dap.Response)
	}
	s.Send(func(seq int) ([]byte, error) {
		head.ProtocolMessage = dap.ProtocolMessage{Seq: seq, Type: "response"}
		*response.GetResponse() = head
		return json.Marshal(response)
	})
}

// Announce sends an event.
func (s *Sender) Announce(name string, event dap.EventMessage) {
	s.Send(func(seq int) ([]byte, error) {
		*event.GetEvent() = dap.Event{ProtocolMessage: dap.ProtocolMessage{Seq: seq, Type: "event"}, Event: name}
		return json.Marshal(event)
	})
}

// Print sends text of a category, such as "stdout".
func (s *Sender) Print(category, text string) {
	s.Announce("output", &dap.OutputEvent{Body: dap.OutputEventBody{Category: category, Output: text}})
}
