// Package native runs generated code inside a Go process: it switches stacks, maps code, and catches faults.
//
// Generated code runs in Go's syscall state, so Go's scheduler and collector never wait for it, unless its context
// has a count of polls left, which bounds its time. Each call into it has one frame of Go assembly, which calls Go again for every
// helper and then jumps back. Every return therefore matches its call, and the processor goes on predicting them.
package native

import (
	"errors"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/code"
)

// Machine is the stubs that all runtimes of a process share.
type Machine struct {
	Features amd64.Features
	stubs    amd64.Stubs
	region   mem.Region
}

// Get returns the machine. The first call installs the fault handler.
var Get = sync.OnceValues(func() (*Machine, error) {
	if !IsAvailable {
		return nil, errors.ErrUnsupported
	}
	m := &Machine{Features: amd64.HostFeatures()}
	m.stubs = amd64.NewStubs(m.Features)
	space, err := NewSpace(mem.PageSize, 0, true)
	if err != nil {
		return nil, err
	}
	m.region = space.Code
	copy(space.Writable(m.region.Base, m.region.Size).Bytes(m.region.Size), m.stubs.Bytes)
	return m, installFaultHandler(m.at(m.stubs.Fault))
})

func (m *Machine) at(offset code.Offset) mem.Addr { return m.region.Base.Add(mem.Offset(offset)) }

// IsStub reports whether an address lies in the stubs.
func (m *Machine) IsStub(pc mem.Addr) bool { return m.region.Contains(pc) }

// Attach gives a context the addresses of the stubs.
func (m *Machine) Attach(c *abi.Context) {
	for stub, offset := range m.stubs.Named {
		c.Stubs[stub] = m.at(offset)
	}
}

// Resumption returns to the code that asked, with the context's Result.
func (m *Machine) Resumption() abi.Continuation { return abi.Continuation(m.at(m.stubs.Resume)) }

// Unwind enters a handler of the method that has a frame pointer.
func (m *Machine) Unwind(c *abi.Context, pad, framePointer mem.Addr, exception, token mem.Word) abi.Continuation {
	c.Result = exception
	c.Args = [...]mem.Word{pad.Word(), token, framePointer.Word()}
	return abi.Continuation(m.at(m.stubs.Unwind))
}

// Run calls code with one argument and a frame pointer, below the context's SP, and returns its first result.
func (m *Machine) Run(c *abi.Context, entry mem.Addr, argument mem.Word, framePointer mem.Addr, server *abi.Server) mem.Word {
	sp := c.SP
	c.Args = [...]mem.Word{entry.Word(), argument, framePointer.Word()}
	run(c.Self, m.at(m.stubs.Enter), server)
	c.SP = sp
	return c.Result
}

// dispatch is called by run.
//
//nolint:unused // Assembly calls it.
func dispatch(server *abi.Server, request abi.Request) abi.Continuation { return server.Serve(request) }
