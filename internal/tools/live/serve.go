// Package live lets a running process be asked about its runtimes: for counters, stacks, a snapshot of the heap, or a profile.
//
// It is a service of package control, whose messages are JSON. serve.go is the process's side, and ask.go the client's. A runtime
// costs nothing until it is asked.
package live

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/linux/control"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/heap"
	"github.com/vitro/vitro/internal/tools/stacks"
)

const service = "live"

// A question is what a request asks for.
type question string

const (
	forCounters question = "counters"
	forStacks   question = "stacks"
	forHeap     question = "heap"
	// forProfile starts one, which a first response confirms. The next request of any kind ends it.
	forProfile question = "profile"
)

type request struct {
	For question `json:"for"`
	// Runtime may be empty if there is only one.
	Runtime string       `json:"runtime,omitempty"`
	Heap    heap.Options `json:"heap"`
}

// A response has one of its fields.
type response struct {
	Error      string         `json:"error,omitempty"`
	Counters   *Counters      `json:"counters,omitempty"`
	Stacks     *stacks.Report `json:"stacks,omitempty"`
	Heap       *heap.Snapshot `json:"heap,omitempty"`
	IsSampling *bool          `json:"isSampling,omitempty"`
	Profile    *Profile       `json:"profile,omitempty"`
}

// A Target is a runtime that can be asked.
type Target struct {
	Host *host.Host
	// OwnsProcess says that it is a command's one program, so that it may take the profiling timer.
	OwnsProcess bool

	// profiling is held for reading until a profile has been sent.
	profiling sync.RWMutex
}

// exposed has the process's targets by their names.
var exposed struct {
	mu       sync.Mutex
	targets  map[string]*Target
	withdraw func()
}

// Expose lets the process's user ask about a target, until hide is called.
func Expose(name string, target *Target) (hide func(), err error) {
	exposed.mu.Lock()
	defer exposed.mu.Unlock()
	if exposed.targets[name] != nil {
		return nil, fmt.Errorf("a runtime is already exposed as %q", name)
	}
	if len(exposed.targets) == 0 {
		exposed.withdraw, err = control.Offer(service, serve)
		if err != nil {
			return nil, err
		}
		exposed.targets = map[string]*Target{}
	}
	exposed.targets[name] = target
	return sync.OnceFunc(func() { remove(name) }), nil
}

func remove(name string) {
	exposed.mu.Lock()
	defer exposed.mu.Unlock()
	delete(exposed.targets, name)
	if len(exposed.targets) == 0 {
		exposed.withdraw()
	}
}

func findTarget(name string) (*Target, error) {
	exposed.mu.Lock()
	defer exposed.mu.Unlock()
	names := slices.Sorted(maps.Keys(exposed.targets))
	switch {
	case exposed.targets[name] != nil:
		return exposed.targets[name], nil
	case len(names) == 0:
		return nil, vm.ErrEnded
	case name == "" && len(names) == 1:
		return exposed.targets[names[0]], nil
	}
	return nil, fmt.Errorf("name one of its runtimes with --runtime: %q", names)
}

func serve(conn net.Conn) {
	in := json.NewDecoder(conn)
	out := json.NewEncoder(conn)
	for {
		var asked request
		if in.Decode(&asked) != nil {
			return
		}
		target, err := findTarget(asked.Runtime)
		var answer response
		switch {
		case err != nil:
		case asked.For == forProfile:
			target.serveProfile(in, out)
			return
		default:
			answer, err = target.answer(asked)
		}
		if send(out, answer, err) != nil {
			return
		}
	}
}

func send(out *json.Encoder, answer response, err error) error {
	if err != nil {
		answer = response{Error: err.Error()}
	}
	return out.Encode(answer)
}

func (t *Target) answer(asked request) (answer response, err error) {
	switch asked.For {
	case forCounters:
		answer.Counters, err = readCounters(t.Host)
	case forStacks:
		answer.Stacks, err = stacks.Take(t.Host)
	case forHeap:
		answer.Heap, err = heap.Take(t.Host.Runtime, asked.Heap)
	default:
		err = fmt.Errorf("its version of vitro does not support the question %q", asked.For)
	}
	return answer, err
}
