package vm

import (
	"runtime"
	"sync/atomic"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A CThread is a managed thread as the C library sees it.
//
// To run C, a thread must be bound to one of the system's that has a control block. It is bound at its first call, and stays so
// until it ends. One that is borrowed is bound anew for each loan.
type CThread struct {
	thread *Thread
	// kept has the thread's control block. It is nil before the first call, and in a hosted process, whose threads have their own.
	kept *glibc.Thread
	// guest is the control block of the thread whose proxy this one is, or zero.
	guest   mem.Addr
	binding glibc.Binding
	isBound bool
	// isSettled says that the thread stays on one of the system's. isLent says that another goroutine may be using it.
	isSettled, isLent bool
	isFreeing         bool
}

func (c *CThread) isInC() bool { return atomic.LoadUint32(&c.thread.Context.IsInC) != 0 }

// resetContext is for a thread that cannot run C.
func (c *CThread) resetContext() {
	context := c.thread.Context
	context.NotC = mem.Region{Size: -1} // Generated code takes the size as unsigned.
	context.ErrnoAt = context.Self.Add(abi.ContextOwnErrno)
}

// Bind lets the thread run C. The runtime must have loaded the library.
func (c *CThread) Bind() {
	if c.isBound {
		return
	}
	t := c.thread
	library := t.Runtime.C.Loaded()
	t.Poll(t.Context.SP) // C may take long, and Go's scheduler must know.
	if c.kept == nil && c.guest == 0 && !glibc.IsHosted() {
		var err error
		t.Block(func() { c.kept, err = library.NewThread(t.Stack.usable(), cRoom) })
		if err != nil {
			panic(Failf(contract.OutOfMemoryException, "The thread cannot call native code: %v.", err))
		}
	}
	if !c.isSettled && !c.isLent && !t.Loan.isBorrowed {
		c.settle()
	}
	c.bind()
}

func (c *CThread) settle() {
	t := c.thread
	c.isSettled = true
	t.OS.Bind()
	if c.kept == nil {
		return
	}
	c.kept.Settle()
	if t.IsMain() && t.Runtime.C.ownsProcess {
		c.kept.BecomeMain()
	}
}

// releaseStack frees the mapping of a thread that has ended. If its control block lies there, the destructors of that run first.
func (c *CThread) releaseStack(mapping mem.Region) error {
	rt := c.thread.Runtime
	switch {
	case c.kept == nil:
		return mapping.Release()
	case rt.C.ownsProcess && rt.IsEnded():
		// As in C, the end of a process runs no thread's destructors. They may need what the libraries' own have destroyed.
		return nil
	}
	// They may take long, or call back.
	go func() {
		c.kept.End()
		_ = mapping.Release() // It fails only for memory that is not mapped.
	}()
	return nil
}

func (c *CThread) bind() {
	t := c.thread
	block := c.guest
	if c.kept != nil {
		block = c.kept.Block
	}
	errno := t.Context.Errno()
	c.binding = t.Runtime.C.Loaded().Bind(block, t.Context.Self)
	c.isBound = true
	t.Context.NotC = t.Runtime.Engine.Space()
	t.Context.ErrnoAt = c.binding.Errno
	if c.guest == 0 {
		t.Context.SetErrno(errno)
	}
}

func (c *CThread) unbind() {
	if !c.isBound {
		return
	}
	c.thread.Context.OwnErrno = c.thread.Context.Errno()
	c.resetContext()
	c.binding.Release()
	c.isBound = false
}

// Without runs Go code of the embedding program, which may lend the thread to another goroutine. Two must never share a control block.
func (c *CThread) Without(run func()) {
	wasLent := c.isLent
	c.isLent = true
	defer func() { c.isLent = wasLent }()
	if c.isBound {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		c.unbind()
		defer c.bind()
	}
	run()
}

// NewFrame returns scratch memory for a call of a function.
func (c *CThread) NewFrame(function mem.Addr) mem.Addr {
	frame := c.thread.Stack.Scratch(mem.SizeOf[abi.CFrame]())
	frame.Add(abi.CFrameFunction).StoreAddr(function)
	return frame
}

// CallFrame makes the call that an [abi.CFrame] describes.
func (c *CThread) CallFrame(frame mem.Addr) {
	t := c.thread
	c.Bind()
	depth := t.pushActivation(Activation{})
	defer t.popActivation(depth)
	t.runner.CallC(frame)
	t.Memory.Reclaim()
}

// Call calls a function whose arguments and result are each a word or less, and fit in registers.
func (c *CThread) Call(function mem.Addr, args ...mem.Word) mem.Word {
	scope := c.thread.Scope()
	frame := c.NewFrame(function)
	copy(mem.At[abi.CFrame](frame).Integers[:], args)
	c.CallFrame(frame)
	result := frame.Add(abi.CFrameIntegerResults).LoadWord()
	c.thread.Release(scope)
	return result
}

// free calls C's as it would any function, so that the managed stack is shown if that refuses the block.
func (c *CThread) free(block mem.Addr) {
	c.isFreeing = true
	c.Call(c.thread.Runtime.C.free, block.Word())
	c.isFreeing = false
}

// CallBack runs the method behind a gate. No exception can pass through C, so one ends the runtime.
func (c *CThread) CallBack(gate *abi.Gate, frame mem.Addr) {
	t := c.thread
	defer func() { deferLongJump(recover(), mem.At[abi.CFrame](frame)) }()
	err := t.Try(func() {
		code := t.runner.CodeForC(gate)
		if code == 0 {
			t.CrashOnNoFunction(gate.Pointer)
		}
		t.Runtime.Checker.EnterFromC(t, frame)
		t.enter(code, frame, Activation{})
	})
	t.crashIfThrown(err)
}

// Crash reports a signal that has stopped C, and does not return.
func (c *CThread) Crash(signal syscall.Signal, instruction, touched mem.Addr) {
	t := c.thread
	if signal != syscall.SIGABRT && t.Stack.mapping.Sub(0, guardSize).Contains(touched) {
		t.Crash(ErrStackOverflow)
	}
	text := glibc.DescribeCrash(signal, instruction, touched)
	if c.isFreeing {
		text += ", while it freed a block. " + freeingAdvice
	}
	t.Crash(&nativeCrash{text})
}

// A nativeCrash is an [ErrFault] that says what happened.
type nativeCrash struct{ text string }

func (e *nativeCrash) Error() string { return e.text }
func (e *nativeCrash) Unwrap() error { return ErrFault }
