// Package machine runs generated code inside a Go process: it switches stacks, maps code, and catches faults.
//
// Generated code runs in Go's syscall state, so Go's scheduler and collector never wait for it, unless its context
// has credit, which bounds its time. Each call into it has one frame of Go assembly, which calls Go again for every
// helper and then jumps back. Every return therefore matches its call, and the processor goes on predicting them.
package machine

import (
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/compiler/amd64"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/mem"
)

// Machine is the stubs that all runtimes of a process share.
type Machine struct {
	Features amd64.Features
	stubs    amd64.Stubs
	region   mem.Region
}

// Get returns the machine. The first call installs the fault handler.
var Get = sync.OnceValues(func() (*Machine, error) {
	m := &Machine{Features: amd64.HostFeatures()}
	m.stubs = amd64.NewStubs(m.Features)
	space, err := NewSpace(mem.PageSize, 0)
	if err != nil {
		return nil, err
	}
	m.region = space.Code
	copy(space.Writable(m.region.Base).Bytes(m.region.Size), m.stubs.Bytes)
	return m, installFaultHandler(m.at(m.stubs.Fault))
})

func (m *Machine) at(offset code.Offset) mem.Addr { return m.region.Base.Add(int(offset)) }

// IsStub reports whether an address lies in the stubs.
func (m *Machine) IsStub(pc mem.Addr) bool { return m.region.Contains(pc) }

// Attach gives a context the addresses of the stubs.
func (m *Machine) Attach(c *abi.Context) {
	for stub, offset := range m.stubs.Named {
		c.Stubs[stub] = m.at(offset)
	}
}

// A Request is a helper's number, with a detail in its second byte.
type Request uint32

// Helper returns what is asked for.
func (r Request) Helper() abi.Helper { return abi.Helper(r) }

// Fault returns the fault that HelperRaise is to raise.
func (r Request) Fault() abi.Fault { return abi.Fault(r >> 8) }

// A Continuation says how generated code goes on after a request.
type Continuation mem.Addr

// Abandon makes Run return.
const Abandon Continuation = 0

// Resume returns a result to the code that asked.
func (m *Machine) Resume(c *abi.Context, result mem.Addr) Continuation {
	c.Result = result
	return Continuation(m.at(m.stubs.Resume))
}

// Unwind enters a handler of the method that has a frame pointer.
func (m *Machine) Unwind(c *abi.Context, pad, framePointer, exception, token mem.Addr) Continuation {
	c.Result, c.Args = exception, [...]mem.Addr{pad, token, framePointer}
	return Continuation(m.at(m.stubs.Unwind))
}

// A Server answers the requests of generated code.
type Server struct{ Serve func(Request) Continuation }

// Run calls code with one argument and a frame pointer, below the context's SP, and returns its first result.
func (m *Machine) Run(c *abi.Context, entry, argument, framePointer mem.Addr, server *Server) mem.Addr {
	sp := c.SP
	c.Args = [...]mem.Addr{entry, argument, framePointer}
	run(c.Self, m.at(m.stubs.Enter), server)
	c.SP = sp
	return c.Result
}

//go:noescape
func run(context, enter mem.Addr, server *Server)

// dispatch is called by run.
func dispatch(server *Server, request Request) Continuation { return server.Serve(request) } //nolint:unused // Assembly calls it.

// A Space is memory for code, followed by memory for the data that the code names by 32-bit distances.
// The code is mapped twice, so that no page is both writable and executable.
type Space struct {
	Code, Data mem.Region
	whole      mem.Region
	writable   mem.Region
}

// NewSpace reserves a space. Pages cost memory only once they are used.
func NewSpace(codeSize, dataSize int) (_ *Space, err error) {
	s := new(Space)
	if s.whole, err = mem.Reserve(codeSize + dataSize); err != nil {
		return nil, err
	}
	s.Code, s.Data = s.whole.Sub(0, codeSize), s.whole.Sub(codeSize, dataSize)
	if err := s.mapCode(); err != nil {
		return nil, fmt.Errorf("mapping memory for code: %w", errors.Join(err, s.whole.Release()))
	}
	return s, nil
}

func (s *Space) mapCode() error {
	fd, err := unix.MemfdCreate("vitro-code", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(fd) //nolint:errcheck // The mappings keep the file.
	if err := unix.Ftruncate(fd, int64(s.Code.Size)); err != nil {
		return err
	}
	if _, err := mem.MapFile(fd, s.Code, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return err
	}
	s.writable, err = mem.MapFile(fd, mem.Region{Size: s.Code.Size}, unix.PROT_READ|unix.PROT_WRITE)
	return err
}

// Close unmaps the space.
func (s *Space) Close() error { return errors.Join(s.whole.Release(), s.writable.Release()) }

// Writable returns the address through which a byte of code is written.
func (s *Space) Writable(at mem.Addr) mem.Addr { return at - s.Code.Base + s.writable.Base }

// Discard gives whole pages of code back to the system.
func (s *Space) Discard(code mem.Region) error {
	return unix.Madvise(s.Writable(code.Base).Bytes(code.Size), unix.MADV_REMOVE)
}
