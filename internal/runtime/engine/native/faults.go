package native

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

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
	contextCredit      = abi.ContextCredit      //nolint:unused // Likewise.
	contextArgs        = abi.ContextArgs        //nolint:unused // Likewise.
)

var goHandler, faultStub mem.Addr //nolint:unused // Assembly reads them.

type sigaction struct {
	handler         mem.Addr
	flags, restorer uintptr
	mask            uint64
}

func installFaultHandler(stub mem.Addr) error {
	faultStub = stub
	for _, signal := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGTRAP} {
		var action sigaction
		if err := setAction(signal, nil, &action); err != nil {
			return err
		}
		goHandler, action.handler = action.handler, faultHandlerAddress()
		if err := setAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
}

func setAction(signal unix.Signal, action, old *sigaction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
	if errno != 0 {
		return fmt.Errorf("installing a handler for %v: %w", signal, errno)
	}
	return nil
}
