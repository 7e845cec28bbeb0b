package engine

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/interp"
	"github.com/vitro/vitro/internal/runtime/engine/native"
)

// A processor is a kind of code, with the means to run it: the processor's own, or the interpreter's bytecode.
type processor interface {
	Attach(c *abi.Context)
	Run(c *abi.Context, entry, argument, framePointer mem.Addr, server *abi.Server) mem.Addr
	Resume(c *abi.Context, result mem.Addr) abi.Continuation
	Unwind(c *abi.Context, pad, framePointer, exception, token mem.Addr) abi.Continuation
	// Trampoline returns the code behind a function pointer, and TrampolineID reads its number back.
	Trampoline(id abi.LinkID) []byte
	TrampolineID(trampoline mem.Addr) abi.LinkID
	// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
	TrampolineJump(trampoline, code mem.Addr) mem.Addr
}

type nativeProcessor struct{ *native.Machine }

func (nativeProcessor) Trampoline(id abi.LinkID) []byte {
	bytes := amd64.Trampoline(id)
	return bytes[:]
}

func (nativeProcessor) TrampolineID(trampoline mem.Addr) abi.LinkID {
	return amd64.TrampolineID(trampoline)
}

func (nativeProcessor) TrampolineJump(trampoline, code mem.Addr) mem.Addr {
	return amd64.TrampolineJump(trampoline, code)
}

// Interprets reports whether the code is bytecode, as it always is where there is no back end.
func (c Config) Interprets() bool { return c.Tier == Interpreter || !native.IsAvailable }

// ErrInterpreted reports that something needs machine code.
var ErrInterpreted = errors.New("the interpreter makes no machine code; this needs another tier, on linux/amd64")

func (e *Engine) chooseProcessor() error {
	if e.Interprets() {
		e.machine = interp.Machine{}
		return nil
	}
	m, err := native.Get()
	if err == nil {
		e.features = m.Features
		e.machine = nativeProcessor{m}
	}
	return err
}

// lower is the last step of a compilation.
func (e *Engine) lower(c *compiler, j job, f *ir.Func) *code.Object {
	if e.Interprets() {
		return c.bytecode.Compile(f, j.adopt)
	}
	return c.backEnd.Compile(f, amd64.Options{Features: e.features, Optimize: j.Optimize, CountsAllocations: e.CountsAllocations, Adopt: j.adopt})
}
