package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

func threadingIntrinsic(name string) intrinsic {
	emits := func(op ir.Op, flags ir.Flags) intrinsic {
		return always(func(t *translator, _ *types.Method) { t.flagged(op, ir.Void, flags) })
	}
	switch name {
	case "Interlocked.Exchange", "Interlocked.ExchangeObject":
		return atomic(ir.OpAtomicSwap)
	case "Interlocked.ExchangeAdd":
		return atomic(ir.OpAtomicAdd)
	case "Interlocked.CompareExchange", "Interlocked.CompareExchangeObject":
		return atomic(ir.OpCompareExchange)
	case "Interlocked.MemoryBarrier":
		return emits(ir.OpFence, 0)
	case "Volatile.ReadBarrier", "Volatile.WriteBarrier":
		return emits(ir.OpFence, ir.Volatile)
	case "Thread.FastPollGC":
		return emits(ir.OpPoll, 0)
	case "Monitor.TryEnter_FastPath":
		return always(func(t *translator, _ *types.Method) { t.pushValue(t.isZero(t.swapLock(t.int32(0), t.lockOwner()))) })
	case "Monitor.TryEnter_FastPath_WithTimeout":
		return always(func(t *translator, _ *types.Method) {
			const entered, useSlowPath = 1, 2
			t.pop()
			t.pushValue(t.op(ir.OpSelect, ir.I32, t.swapLock(t.int32(0), t.lockOwner()), t.int32(useSlowPath), t.int32(entered)))
		})
	case "Monitor.Exit_FastPath":
		// Any result but zero sends CoreLib down the slow path.
		return always(func(t *translator, _ *types.Method) {
			owner := t.lockOwner()
			t.pushValue(t.compare(ir.Ne, t.swapLock(owner, t.int32(0)), owner))
		})
	}
	return nil
}

func (t *translator) lockOwner() *ir.Value {
	return t.loadScalar(ir.I32, t.contextField(abi.ContextLockOwner))
}

// swapLock pops an object, replaces its lock word if that is as expected, and returns the old one.
func (t *translator) swapLock(expected, value *ir.Value) *ir.Value {
	return t.access(ir.OpCompareExchange, ir.I32, ir.I32, place{base: t.popAddress(), offset: abi.LockOffset}, value, expected)
}

func atomic(op ir.Op) intrinsic {
	return func(t *translator, m *types.Method) bool {
		s := t.callee(m).result
		if s.isStruct || s.parts[0].mem.IsFloat() {
			return false
		}
		mem := s.parts[0].mem
		operands := make([]*ir.Value, len(m.Signature().Params)-1)
		for i := len(operands); i > 0; i-- {
			operands[i-1] = t.popArgument(m, i)
		}
		p := t.guardAccess(ir.GuardWrite, s, place{base: t.popAddress(), isIndirect: true})
		t.checkNull(p.base)
		if mem == ir.Ref {
			p.flags = ir.Barrier
		}
		t.push(object(t.access(op, mem.Widened(), mem, p, operands...), s.t))
		return true
	}
}
