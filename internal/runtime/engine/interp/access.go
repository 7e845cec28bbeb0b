package interp

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// finishAccess runs an instruction that works on a block of memory, on the stack, or atomically.
func (p *processor) finishAccess(in *instruction, f slots) {
	switch in.op {
	case opAtomic:
		at := f.addr(in.b)
		c := unpack(in.detail)
		f.set(in.a, exchange(at, c, f.get(in.a), f.get(in.c)))
		if c.result == ir.Ref {
			*p.card(at) = 1
		}
	case opFence:
		mem.At[atomicWord](p.sp - mem.WordSize).Add(0)
	case opCopy:
		to := f.addr(in.a)
		size := int(f.get(in.c))
		if !p.reaches(to, size) || !p.reaches(f.addr(in.b), size) {
			return
		}
		mem.Copy(to, f.addr(in.b), size)
		for at := to &^ (1<<abi.CardShift - 1); in.detail != 0 && at < to.Add(size); at += 1 << abi.CardShift {
			*p.card(at) = 1
		}
	case opFill:
		if size := int(f.get(in.c)); p.reaches(f.addr(in.a), size) {
			fill(f.addr(in.a).Bytes(size), byte(f.get(in.b)))
		}
	case opCopyArgument:
		mem.Copy(p.sp+mem.Addr(in.a), f.addr(in.b), int(in.c))
	case opStackAlloc:
		p.stackAlloc(in, f)
	case opClearFrame:
		mem.Clear(p.fp+mem.Addr(in.a), int(in.b))
	case opResetStack:
		p.sp = p.fp + mem.Addr(in.a)
		if in.detail != 0 {
			p.sp = p.sp.Word()
		}
	case opSaveStack:
		f.set(in.a, int64(p.sp))
	}
}

// reaches faults on a range that Go could not even make a slice of.
func (p *processor) reaches(start mem.Addr, size int) bool {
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

func (p *processor) stackAlloc(in *instruction, f slots) {
	const alignment = 16
	size := f.addr(in.b)
	start := (p.sp - min(size, p.sp)) &^ (alignment - 1)
	if start <= p.stackLimit() {
		if _, ok := p.ask(abi.HelperStackCheck, start, 0, 0); !ok {
			return
		}
	}
	if in.detail != 0 {
		mem.Clear(start, int(p.sp-start))
	}
	p.sp = start
	if size == 0 {
		start = 0
	}
	f.set(in.a, int64(start))
}

// exchange does an atomic operation of any width as a comparison and swap of the 64 bits around it.
func exchange(at mem.Addr, c computation, operand, expected int64) (old int64) {
	word := mem.At[atomic.Int64](at &^ (mem.WordSize - 1))
	shift := 8 * (at % mem.WordSize)
	mask := int64(1)<<(8*c.result.Size()) - 1
	if int(at%mem.WordSize)+c.result.Size() > mem.WordSize {
		word = mem.At[atomic.Int64](at)
		shift = 0
	}
	for {
		whole := word.Load()
		next := operand
		old = whole >> shift & mask
		switch {
		case c.op == ir.OpAtomicAdd:
			next += old
		case c.op == ir.OpCompareExchange && old != expected&mask:
			next = old
		}
		if word.CompareAndSwap(whole, whole&^(mask<<shift)|next&mask<<shift) {
			return ir.Extended(old, c.result)
		}
	}
}
