// Package adapter speaks the Debug Adapter Protocol with an editor, and passes it on to the debugger in a program's own process.
//
// It answers only what comes before that process exists or after it has gone, and turns the program's output into events. So the
// program has its own streams, folder and environment, and its crash is reported like any other end.
package adapter

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/tools/debug"
)

// A Launcher returns the command for some arguments of vitro. Its process must lead a group.
type Launcher func(args ...string) (*exec.Cmd, error)

type adapter struct {
	launcher Launcher
	out      *debug.Sender
	// initialize is the editor's first request, which the debugger needs too.
	initialize []byte
	// target is nil until a launch or an attach has succeeded.
	target *Target
	// isOver is closed when the target has gone, and the editor has been told.
	isOver chan struct{}

	mu sync.Mutex
	// pending has the requests that the target has not answered. It is nil once that has gone.
	pending map[int]*dap.Request
}

// Serve returns when the editor has disconnected. By then a program that it has launched has ended.
func Serve(from io.Reader, to io.Writer, launcher Launcher) error {
	a := &adapter{launcher: launcher, out: &debug.Sender{To: to}}
	defer a.leave()
	in := bufio.NewReader(from)
	for {
		content, err := dap.ReadBaseMessage(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		request := new(dap.Request)
		if err == nil {
			err = json.Unmarshal(content, request)
		}
		if err != nil {
			return fmt.Errorf("the input is not the Debug Adapter Protocol: %w", err)
		}
		switch {
		case request.Type != "request":
		case request.Command == "disconnect":
			a.disconnect(request, content)
			return nil
		default:
			a.handle(request, content)
		}
	}
}

func (a *adapter) handle(request *dap.Request, content []byte) {
	isStart := request.Command == "launch" || request.Command == "attach"
	switch {
	case request.Command == "initialize":
		a.initialize = content
		a.out.Answer(request, &dap.InitializeResponse{Body: debug.Capabilities()}, nil)
	case isStart && a.target != nil:
		a.out.Answer(request, nil, errors.New("this session already has a program"))
	case isStart:
		if err := a.start(request, content); err != nil {
			a.out.Answer(request, nil, err)
		}
	case a.target == nil:
		a.out.Answer(request, nil, fmt.Errorf("%s needs a launch or an attach first", request.Command))
	case request.Command == "terminate" && a.target.command != nil:
		a.out.Answer(request, nil, nil)
		a.target.Close()
	default:
		a.forward(request, content)
	}
}

func (a *adapter) start(request *dap.Request, content []byte) (err error) {
	var message struct{ Arguments arguments }
	if err := json.Unmarshal(content, &message); err != nil {
		return fmt.Errorf("the configuration is invalid: %w", err)
	}
	stderr := &output{to: a.out, category: "stderr"}
	if request.Command == "attach" {
		a.target, err = attach(message.Arguments)
	} else {
		a.target, err = a.launcher.launch(message.Arguments, &output{to: a.out, category: "stdout"}, stderr)
	}
	if err != nil {
		return err
	}
	a.isOver = make(chan struct{})
	a.pending = map[int]*dap.Request{}
	if a.target.Conn == nil {
		a.out.Answer(request, nil, nil)
	} else {
		a.send(a.initialize)
		a.forward(request, content)
	}
	go a.relay(stderr)
	return nil
}

// send takes nil too. If it fails, relay will find that the target has gone.
func (a *adapter) send(content []byte) {
	if content != nil {
		_ = dap.WriteBaseMessage(a.target.Conn, content)
	}
}

var errGone = errors.New("the program has ended")

func (a *adapter) forward(request *dap.Request, content []byte) {
	if a.target.Conn == nil {
		a.out.Answer(request, nil, errors.New("the program runs without the debugger"))
		return
	}
	a.mu.Lock()
	isThere := a.pending != nil
	if isThere {
		a.pending[request.Seq] = request
	}
	a.mu.Unlock()
	if isThere {
		a.send(content)
	} else {
		a.out.Answer(request, nil, errGone)
	}
}

// relay passes on what the target says, and then reports its end.
func (a *adapter) relay(stderr *output) {
	defer close(a.isOver)
	if a.target.Conn != nil {
		in := bufio.NewReader(a.target.Conn)
		for content, err := dap.ReadBaseMessage(in); err == nil; content, err = dap.ReadBaseMessage(in) {
			a.pass(content)
		}
	}
	status, isKnown := a.target.Wait()
	a.mu.Lock()
	unanswered := a.pending
	a.pending = nil
	a.mu.Unlock()
	for _, seq := range slices.Sorted(maps.Keys(unanswered)) {
		a.out.Answer(unanswered[seq], nil, whyUnanswered(unanswered[seq], stderr))
	}
	if isKnown {
		a.out.Announce("exited", &dap.ExitedEvent{Body: dap.ExitedEventBody{ExitCode: status}})
	}
	a.out.Announce("terminated", &dap.TerminatedEvent{})
}

func whyUnanswered(request *dap.Request, stderr *output) error {
	switch {
	case request.Command == "disconnect":
		return nil
	case request.Command == "launch" && len(stderr.beginning) > 0:
		return errors.New(strings.TrimSpace(strings.ToValidUTF8(string(stderr.beginning), "")))
	}
	return errGone
}

// pass gives a message the adapter's next number.
func (a *adapter) pass(content []byte) {
	var head dap.Response
	var fields map[string]json.RawMessage
	if json.Unmarshal(content, &head) != nil || json.Unmarshal(content, &fields) != nil || head.Command == "initialize" {
		return
	}
	if head.Type == "response" {
		a.mu.Lock()
		delete(a.pending, head.RequestSeq)
		a.mu.Unlock()
	}
	a.out.Send(func(seq int) ([]byte, error) {
		fields["seq"] = json.RawMessage(strconv.Itoa(seq))
		return json.Marshal(fields)
	})
}

// disconnect lets a process that was attached to answer for itself, since it may be asked to end.
func (a *adapter) disconnect(request *dap.Request, content []byte) {
	if a.target == nil || a.target.command != nil {
		a.leave()
		a.out.Answer(request, nil, nil)
		return
	}
	select {
	case <-a.isOver:
		a.out.Answer(request, nil, nil)
	default:
		a.forward(request, content)
		<-a.isOver
	}
}

func (a *adapter) leave() {
	if a.target != nil {
		a.target.Close()
		<-a.isOver
	}
}

// An output turns one of a program's streams into events.
type output struct {
	to       *debug.Sender
	category string
	// partial is the start of a character, which the next write will complete.
	partial []byte
	// beginning is what explains a failure to start.
	beginning []byte
}

func (o *output) Write(data []byte) (int, error) {
	const kept = 2000
	o.beginning = append(o.beginning, data[:min(len(data), kept-len(o.beginning))]...)
	text := slices.Concat(o.partial, data)
	end := len(text)
	for i := len(text) - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRune(text[i:]) {
				end = i
			}
			break
		}
	}
	o.partial = text[end:]
	if end > 0 {
		o.to.Print(o.category, string(text[:end]))
	}
	return len(data), nil
}
