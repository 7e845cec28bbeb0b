package engine

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/interp"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
)

// A processor is a kind of code, with the means to make and run it: the machine's own, or the interpreter's bytecode.
type processor interface {
	unwind.Machine
	link.Trampolines
	// Attach gives a context what the code needs to reach Go.
	Attach(c *abi.Context)
	// Resumption returns to the code that made a request, with the context's Result.
	Resumption() abi.Continuation

	// lower is the last step of a compilation.
	lower(w *workspace, j job, f *ir.Func) *code.Object
	features() string
	hasVectors() bool
}

func newProcessor(config Config) (processor, error) {
	if config.Interprets() {
		return interpreter{}, nil
	}
	m, err := native.Get()
	if err != nil {
		return nil, err
	}
	return hardware{m, config.CountsAllocations, config.Verify}, nil
}

type interpreter struct{ interp.Machine }

func (interpreter) features() string { return "bytecode" }
func (interpreter) hasVectors() bool { return false }

func (interpreter) lower(w *workspace, j job, f *ir.Func) *code.Object {
	return w.bytecode.Compile(f, j.osrFrame)
}

type hardware struct {
	*native.Machine
	countsAllocations, verifies bool
}

func (h hardware) features() string { return h.Features.String() }
func (h hardware) hasVectors() bool { return h.Features.Vectors }

func (h hardware) lower(w *workspace, j job, f *ir.Func) *code.Object {
	if w.native == nil {
		w.native = backend.New(&amd64.Target{Features: h.Features})
	}
	kind := mir.Options{Optimize: j.Optimize, CountsAllocations: h.countsAllocations, OSRFrame: j.osrFrame}
	kind.Shareable = j.isShareable() && !h.countsAllocations
	return w.native.Compile(f, backend.Options{Options: kind, Verifies: h.verifies, After: j.observeMachine})
}

func (hardware) Trampoline(id abi.LinkID) []byte {
	bytes := amd64.Trampoline(id)
	return bytes[:]
}

func (hardware) TrampolineID(trampoline mem.Addr) abi.LinkID {
	return amd64.TrampolineID(trampoline)
}

func (hardware) TrampolineJump(trampoline, code mem.Addr) mem.Word {
	return amd64.TrampolineJump(trampoline, code)
}
