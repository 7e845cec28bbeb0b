package intrinsic

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func atomic(c *Call, op ir.Op) Result {
	s := c.Proto.Result
	if s.IsStruct || c.resultType().IsFloat() {
		return declined
	}
	mem := c.resultType()
	operands := make([]*ir.Value, len(c.Args)-1)
	for i := range slices.Backward(operands) {
		operands[i] = c.arg(i + 1)
	}
	p := irgen.Place{Base: c.word(0), IsIndirect: true}
	c.B.Marker.Access(ir.GuardWrite, s, p)
	c.B.CheckNull(p.Base)
	if mem == ir.Ref {
		p.Flags = ir.Barrier
	}
	return item(irgen.Object(c.B.Access(op, mem.Widened(), mem, p, operands...), s.Type))
}

func fence(c *Call) Result {
	c.B.Op(ir.OpFence, ir.Void)
	return void
}

// compilerFence keeps only the compiler from moving accesses across it.
func compilerFence(c *Call) Result {
	c.B.Flagged(ir.OpFence, ir.Void, ir.Volatile)
	return void
}

func poll(c *Call) Result {
	c.B.Op(ir.OpPoll, ir.Void)
	return void
}

// swapLock replaces the lock word of the first argument if that is as expected, and returns the old one.
func (c *Call) swapLock(expected, replacement *ir.Value) *ir.Value {
	lock := irgen.Place{Base: c.word(0), Offset: abi.LockOffset}
	return c.B.Access(ir.OpCompareExchange, ir.I32, ir.I32, lock, replacement, expected)
}

// takeLock returns zero if the lock was free, and is now this thread's.
func (c *Call) takeLock() *ir.Value {
	return c.swapLock(c.B.Int32(0), c.contextInt(abi.ContextLockOwner))
}

func tryEnter(c *Call) Result { return value(c.B.IsZero(c.takeLock())) }

func tryEnterWithTimeout(c *Call) Result {
	const entered, useSlowPath = 1, 2
	return value(c.B.Op(ir.OpSelect, ir.I32, c.takeLock(), c.B.Int32(useSlowPath), c.B.Int32(entered)))
}

// exit gives zero if it released the lock. Any other result sends CoreLib down the slow path.
func exit(c *Call) Result {
	owner := c.contextInt(abi.ContextLockOwner)
	return value(c.B.Compare(ir.Ne, c.swapLock(owner, c.B.Int32(0)), owner))
}

func isEntered(c *Call) Result {
	lock := c.B.LoadScalar(ir.I32, shared(c.word(0), abi.LockOffset))
	owner := c.B.Op(ir.OpAnd, ir.I32, lock, c.B.Int32(abi.LockOwnerMask))
	return value(c.B.Compare(ir.Eq, owner, c.contextInt(abi.ContextLockOwner)))
}

// spinsPerIteration is a constant, since SpinWait counts time and so needs no measuring.
func spinsPerIteration(c *Call) Result { return value(c.B.Int32(8)) }
