package interp

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// finishAccess runs an instruction that works on a block of memory, on the stack, or atomically.
func (p *processor) finishAccess(in *bytecode.Instruction, f slots) {
	switch in.Op {
	case bytecode.OpAtomic:
		at := f.addr(in.B)
		c := bytecode.Unpack(in.Detail)
		f.set(in.A, exchange(at, c, f.get(in.A), f.get(in.C)))
		if c.Result == ir.Ref {
			p.context.Cards.Dirty(at)
		}
	case bytecode.OpFence:
		mem.At[atomicWord](p.sp - mem.WordSize).Add(0)
	case bytecode.OpCopy:
		to := f.addr(in.A)
		size := mem.Size(f.get(in.C))
		if !p.reaches(to, size) || !p.reaches(f.addr(in.B), size) {
			return
		}
		mem.Copy(to, f.addr(in.B), size)
		if in.Detail != 0 {
			p.context.Cards.DirtyRange(to, size)
		}
	case bytecode.OpFill:
		if size := mem.Size(f.get(in.C)); p.reaches(f.addr(in.A), size) {
			fill(f.addr(in.A).Bytes(size), byte(f.get(in.B)))
		}
	case bytecode.OpCopyArgument:
		mem.Copy(p.sp+mem.Addr(in.A), f.addr(in.B), mem.Size(in.C))
	case bytecode.OpStackAlloc:
		p.stackAlloc(in, f)
	case bytecode.OpClearFrame:
		mem.Clear(p.fp+mem.Addr(in.A), mem.Size(in.B))
	case bytecode.OpResetStack:
		p.sp = p.fp + mem.Addr(in.A)
		if in.Detail != 0 {
			p.sp = p.sp.LoadAddr()
		}
	case bytecode.OpSaveStack:
		f.set(in.A, int64(p.sp))
	}
}

// reaches faults on a range that Go could not even make a slice of.
func (p *processor) reaches(start mem.Addr, size mem.Size) bool {
	const addressSpace = 1 << 48
	if size == 0 || start >= abi.NullPageSize && start < addressSpace && uint(size) < addressSpace {
		return true
	}
	p.ask(abi.HelperFault, start, 0, 0)
	return false
}

func fill(bytes []byte, value byte) {
	if value == 0 {
		clear(bytes)
		return
	}
	for i := range bytes {
		bytes[i] = value
	}
}

func (p *processor) stackAlloc(in *bytecode.Instruction, f slots) {
	const alignment = 16
	size := f.addr(in.B)
	start := (p.sp - min(size, p.sp)) &^ (alignment - 1)
	if start <= p.stackLimit() {
		if _, ok := p.ask(abi.HelperStackCheck, start, 0, 0); !ok {
			return
		}
	}
	if in.Detail != 0 {
		mem.Clear(start, mem.Size(p.sp-start))
	}
	p.sp = start
	if size == 0 {
		start = 0
	}
	f.set(in.A, int64(start))
}

// exchange does an atomic operation of any width as a comparison and swap of the 64 bits around it.
func exchange(at mem.Addr, c bytecode.Computation, operand, expected int64) (old int64) {
	word := mem.At[atomic.Int64](at &^ (mem.WordSize - 1))
	shift := 8 * (at % mem.WordSize)
	mask := int64(1)<<(8*c.Result.Size()) - 1
	if int(at%mem.WordSize)+c.Result.Size() > mem.WordSize {
		word = mem.At[atomic.Int64](at)
		shift = 0
	}
	for {
		whole := word.Load()
		next := operand
		old = whole >> shift & mask
		switch {
		case c.Op == ir.OpAtomicAdd:
			next += old
		case c.Op == ir.OpCompareExchange && old != expected&mask:
			next = old
		}
		if word.CompareAndSwap(whole, whole&^(mask<<shift)|next&mask<<shift) {
			return ir.Extended(old, c.Result)
		}
	}
}
