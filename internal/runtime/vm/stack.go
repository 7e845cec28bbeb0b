package vm

import (
	"cmp"
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// Stack sizes. Frames of quick code are larger than .NET's, so a thread gets twice what it would have there.
const (
	DefaultStackSize = 8 << 20
	minStackSize     = 256 << 10
	maxStackSize     = 1 << 30
	stackFactor      = 2
	guardSize        = 64 << 10
	// firstStackShare is how much of its stack a thread pays for at the start. The poll notices when it needs more.
	firstStackShare = 16 << 10
	// keptStackShare is the most that one pays for while it waits to be borrowed.
	keptStackShare = 64 << 10
)

// StackSizes are those of threads that ask for none. Zero means DefaultStackSize.
type StackSizes struct{ Main, Others int }

// A stack is a thread's mapping: a guard, the stack itself, the context and the thread's statics.
type stack struct {
	mapping mem.Region
	// stackEnd is how far the stack may grow, and stackLimit how far the budget has been charged for it.
	stackEnd, stackLimit mem.Addr
}

// mapStack takes zero for the usual size.
func (t *Thread) mapStack(size int) (err error) {
	size, err = t.reserveStack(size)
	if err != nil {
		return err
	}
	err = t.mapping.Sub(0, guardSize).Guard()
	if err != nil {
		return errors.Join(err, t.mapping.Release())
	}
	// A full heap must not keep out the finalizer, or the call that would let go of some objects.
	if !t.isCounted() {
		t.Budget.Overdraw(firstStackShare)
	} else if !t.Budget.Take(firstStackShare) {
		return errors.Join(ErrOutOfMemory, t.mapping.Release())
	}
	t.stackEnd = t.mapping.Base + guardSize + abi.StackReserve
	top := t.stackEnd.Add(size)
	t.stackLimit = top - firstStackShare
	t.Context = mem.At[abi.Context](top)
	*t.Context = abi.Context{StackLimit: t.stackLimit, SP: top, Self: top, StackBottom: t.mapping.Base, ThreadID: t.ID}
	t.Context.CardTable, t.Context.CardMask = t.Heap.CardTable()
	t.mutator.Buffer = &t.Context.Buffer
	t.runner = t.Engine.Attach(t)
	if t.Watcher != nil {
		t.Watch = t.Watcher.Attach(t)
	}
	return nil
}

// reserveStack returns the size that it got. The system's limit on stacks is only a ceiling, so a thread that asked for no size
// makes do with less where the addresses are short.
func (t *Thread) reserveStack(asked int) (size int, err error) {
	usual := t.StackSizes.Others
	if t.IsMain() {
		usual = t.StackSizes.Main
	}
	wanted := min(max(cmp.Or(asked, usual, DefaultStackSize), minStackSize), maxStackSize)
	// Our stacks are larger than .NET's. Under a limit on the process they shrink, so that as many threads fit.
	const leastShrunk, shareOfLeft = 1 << 20, 160
	for asked == 0 && !t.IsMain() && wanted > leastShrunk && wanted > mem.Mappable()/shareOfLeft {
		wanted /= 2
	}
	for ; ; wanted /= 2 {
		size = mem.AlignUp(wanted*stackFactor, guardSize)
		t.mapping, err = mem.Reserve(guardSize + abi.StackReserve + size + threadStaticsSize)
		if err == nil || asked != 0 || wanted <= DefaultStackSize {
			return size, err
		}
	}
}

func (t *Thread) unmapStack() error {
	t.Budget.Give(int(t.Context.Self - t.stackLimit))
	if t.Watch != nil {
		t.Watch.Detach()
		t.Watch.Reuse(t.mapping)
	}
	return t.mapping.Release()
}

// growStack pays for the stack down to an address and some more, or crashes.
func (t *Thread) growStack(needed mem.Addr) {
	if needed <= t.stackEnd {
		t.Crash(ErrStackOverflow)
	}
	limit := max(needed-min(firstStackShare+(t.Context.Self-needed)/8, needed), t.stackEnd)
	// A shallow stack may overdraw, so that a full heap is reported as what it is.
	if size := int(t.stackLimit - limit); t.Context.Self-limit <= minStackSize {
		t.Budget.Overdraw(size)
	} else if !t.Afford(size) {
		t.Crash(ErrStackOverflow)
	}
	t.stackLimit = limit
}

// shrinkStack is for a thread that has nothing on its stack. A few pages are not worth asking the system for again.
func (t *Thread) shrinkStack() {
	const leastDiscarded = 128 << 10
	limit := t.Context.Self - keptStackShare
	t.Budget.Give(int(limit - t.stackLimit))
	start := t.stackLimit &^ mem.Addr(mem.PageSize-1)
	if size := int(limit - start); size >= leastDiscarded {
		_ = mem.Region{Base: start, Size: size}.Discard() // It fails only for memory that is not mapped.
	}
	t.stackLimit = limit
}

// StackLeft returns how many more bytes of stack the thread may use.
func (t *Thread) StackLeft() int { return int(t.Context.SP) - int(t.stackEnd) }

// Scratch returns zeroed memory on the thread's stack, which lasts until the bound function returns. The objects that
// it refers to are pinned.
func (t *Thread) Scratch(size int) mem.Addr {
	size = mem.AlignUp(size, mem.WordSize)
	if size > t.StackLeft()+abi.StackReserve/2 {
		t.Crash(ErrStackOverflow)
	}
	t.Context.SP -= mem.Addr(size)
	mem.Clear(t.Context.SP, size)
	if t.Watch != nil {
		t.Watch.Reuse(mem.Region{Base: t.Context.SP, Size: size})
	}
	return t.Context.SP
}

// A Scope is how much a thread had pinned and taken from its stack at some time.
type Scope struct {
	pins int
	sp   mem.Addr
}

// Scope notes the present.
func (t *Thread) Scope() Scope { return Scope{len(t.pins), t.Context.SP} }

// Release gives up the pins and scratch memory that were taken since a scope was noted.
func (t *Thread) Release(s Scope) { t.pins, t.Context.SP = t.pins[:s.pins], s.sp }
