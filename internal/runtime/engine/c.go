package engine

import (
	"syscall"

	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// PrepareC implements [vm.Engine].
func (e *Engine) PrepareC(library *glibc.Library) error {
	machine, err := native.Get()
	if err != nil {
		return err
	}
	return machine.PrepareC(library)
}

// Space implements [vm.Engine].
func (e *Engine) Space() mem.Region { return e.space.Whole() }

// CallsC implements [vm.Engine].
func (e *Engine) CallsC() bool { return importer.CallsC(e.rt.Types) }

// PointerForC implements [vm.Engine].
func (e *Engine) PointerForC(m *types.Method) mem.Addr { return e.linker.Gates.Of(m) }

// IsOurs implements [vm.Engine].
func (e *Engine) IsOurs(pointer mem.Addr) bool {
	return e.Space().Contains(pointer) || native.IsGate(pointer)
}

// CallC implements [vm.Runner].
func (s *server) CallC(frame mem.Addr) {
	if machine, isHardware := s.processor.(hardware); isHardware {
		machine.CallC(s.thread.Context, frame, &s.hook)
		return
	}
	// The stubs are machine code even under the interpreter, so their requests need a server that answers as the machine's does.
	if s.forC == nil {
		machine, _ := native.Get() // PrepareC has got it.
		machine.Attach(s.thread.Context)
		s.forC = &server{thread: s.thread, processor: hardware{Machine: machine}, linker: s.linker, tiers: s.tiers, sampler: s.sampler}
		s.forC.debugger = s.debugger
		s.forC.resumption = machine.Resumption()
		s.forC.hook.Serve = s.forC.serve
	}
	s.forC.CallC(frame)
}

// CodeForC implements [vm.Runner]. From then on C calls that code without Go, if it can.
func (s *server) CodeForC(gate *abi.Gate) vm.EntryStub {
	m := s.linker.Gates.MethodAt(gate.Pointer)
	if m == nil {
		return 0
	}
	code := s.tiers.ready(s.thread, s.linker.Entries.Of(calltarget.Thunk{Kind: calltarget.FromC, Method: m}))
	if importer.CallsC(s.thread.Types) && gate.Code == 0 {
		gate.Code = code
	}
	return vm.EntryStub(code)
}

// helpC answers the requests that the stubs for C make. The collector may be running, since the thread has just left C.
func helpC(t *vm.Thread, helper abi.Helper, args arguments) {
	t.Poll(t.Context.SP)
	switch helper {
	case abi.HelperCallback:
		t.C.CallBack(mem.At[abi.Gate](args.first.Addr()), args.second.Addr())
	case abi.HelperLongJump:
		panic(vm.LongJump{Buffer: args.first, Value: args.second})
	default:
		t.C.Crash(syscall.Signal(args.first), args.second.Addr(), args.third.Addr())
	}
}

// followLongJump goes on in the gate of the innermost callback, if that has called its code without Go. Otherwise the gate lies beyond
// this call from Go, and so the panic goes on.
func (s *server) followLongJump(jump vm.LongJump) abi.Continuation {
	if machine, isHardware := s.processor.(hardware); isHardware {
		for f := range unwind.Frames(&s.linker.Map, s.thread.Activation()) {
			isOutermost := f.Pointer.LoadAddr() == 0
			if f.Code.IsCalledByC && !isOutermost {
				return machine.JumpFromGate(s.thread.Context, f.Pointer, jump.Buffer, jump.Value)
			}
		}
	}
	panic(jump)
}
