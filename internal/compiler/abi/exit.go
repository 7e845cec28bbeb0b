package abi

import "github.com/vitro/vitro/internal/base/mem"

// A Server answers the requests of generated code.
type Server struct{ Serve func(Request) Continuation }

// A Request is a helper's number, with a detail in its second byte.
type Request uint32

// Helper returns what is asked for.
func (r Request) Helper() Helper { return Helper(r) }

// Fault returns the fault that HelperRaise is to raise.
func (r Request) Fault() Fault { return Fault(r >> 8) }

// A Continuation says how generated code goes on after a request. Only the machine that runs the code can make one.
type Continuation mem.Addr

// Abandon ends the call into generated code.
const Abandon Continuation = 0

// How many registers for integers a call keeps, and how many others an AssistFrame has a word of their own for.
const (
	KeptRegisters    = 5
	ChangedRegisters = 6
)

// ExitFrame is what code that makes a request leaves on top of the stack.
type ExitFrame struct {
	_            [KeptRegisters]mem.Addr
	FramePointer mem.Addr
	// ReturnAddress lies in the method that left, unless that went through a stub. Then Caller does.
	ReturnAddress, Caller mem.Addr
}

// AssistFrame is what StubAssist leaves there, with the registers that a call would change.
type AssistFrame struct {
	Exit    ExitFrame
	Changed [ChangedRegisters]mem.Addr
	// Scratch has a register that the code saves by itself if it holds a value, and room for 16 vectors of 32 bytes.
	Scratch [1 + 16*4]mem.Addr
}
