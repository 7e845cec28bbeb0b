package live

import (
	"encoding/json"
	"fmt"
	"net"

	"github.com/vitro/vitro/internal/base/linux/control"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/heap"
	"github.com/vitro/vitro/internal/tools/stacks"
)

// A Client asks one runtime of one process, a question at a time.
type Client struct {
	process int
	runtime string
	conn    net.Conn
	in      *json.Decoder
}

// Dial takes an empty name for a process's only runtime.
func Dial(process int, runtime string) (*Client, error) {
	conn, err := control.Dial(process, service)
	if err != nil {
		return nil, err
	}
	return &Client{process: process, runtime: runtime, conn: conn, in: json.NewDecoder(conn)}, nil
}

// Close hangs up. A socket has nothing to flush, so that cannot fail.
func (c *Client) Close() { _ = c.conn.Close() }

// An EndedError reports that the process has hung up, as it does when it ends.
type EndedError struct{ Process int }

func (e *EndedError) Error() string { return fmt.Sprintf("process %d has ended", e.Process) }

func (c *Client) send(asked request) error {
	asked.Runtime = c.runtime
	if err := json.NewEncoder(c.conn).Encode(asked); err != nil {
		return &EndedError{c.process}
	}
	return nil
}

// receive returns the part of the next response that a function picks.
func receive[T any](c *Client, pick func(response) *T) (*T, error) {
	var message json.RawMessage
	var answer response
	if c.in.Decode(&message) != nil {
		return nil, &EndedError{c.process}
	}
	err := json.Unmarshal(message, &answer)
	switch {
	case answer.Error == vm.ErrEnded.Error():
		return nil, &EndedError{c.process}
	case answer.Error != "":
		return nil, fmt.Errorf("process %d: %s", c.process, answer.Error)
	case err != nil || pick(answer) == nil:
		return nil, fmt.Errorf("process %d answers in a form that this version of vitro does not know", c.process)
	}
	return pick(answer), nil
}

func ask[T any](c *Client, asked request, pick func(response) *T) (*T, error) {
	if err := c.send(asked); err != nil {
		return nil, err
	}
	return receive(c, pick)
}

// Counters returns the counts so far.
func (c *Client) Counters() (*Counters, error) {
	return ask(c, request{For: forCounters}, func(r response) *Counters { return r.Counters })
}

// Stacks returns what the program is doing.
func (c *Client) Stacks() (*stacks.Report, error) {
	return ask(c, request{For: forStacks}, func(r response) *stacks.Report { return r.Stacks })
}

// Heap returns a snapshot.
func (c *Client) Heap(options heap.Options) (*heap.Snapshot, error) {
	return ask(c, request{For: forHeap, Heap: options}, func(r response) *heap.Snapshot { return r.Heap })
}

// StartProfile returns once the process takes samples. Only AwaitProfile may follow it.
func (c *Client) StartProfile() error {
	_, err := ask(c, request{For: forProfile}, func(r response) *bool { return r.IsSampling })
	return err
}

// AwaitProfile lets the sampling go on until a channel is closed, or the program ends.
func (c *Client) AwaitProfile(stop <-chan struct{}) (*Profile, error) {
	answered := make(chan struct{})
	defer close(answered)
	go func() {
		select {
		case <-stop:
			_ = c.send(request{}) // If the process has ended, the answer says so.
		case <-answered:
		}
	}()
	return receive(c, func(r response) *Profile { return r.Profile })
}
