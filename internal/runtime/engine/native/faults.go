package native

import (
	"syscall"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// The handler sits in front of Go's. A fault is ours if R15 points at a context and the stack pointer lies in that
// context's stack. The handler then makes the faulting instruction look like a call to the fault stub, and leaves the
// address that it touched in the context's first argument.

// What the assembly reads, by way of go_asm.h.
const (
	contextSelf        = abi.ContextSelf        //nolint:unused // Assembly reads it.
	contextStackBottom = abi.ContextStackBottom //nolint:unused // Likewise.
	contextPollsLeft   = abi.ContextPollsLeft   //nolint:unused // Likewise.
	contextArgs        = abi.ContextArgs        //nolint:unused // Likewise.
)

var goHandler, faultStub mem.Addr //nolint:unused // Assembly reads them.

func installFaultHandler(stub mem.Addr) error {
	faultStub = stub
	for _, fault := range signals.Faults {
		number := fault.(syscall.Signal)
		goHandler = mem.Addr(signals.Handler(number)) // Go has the same one for all.
		if err := signals.SetHandler(number, uintptr(faultHandlerAddress())); err != nil {
			return err
		}
	}
	return nil
}
