package vm

import (
	"cmp"
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
)

// Stack sizes. Frames of quick code are larger than .NET's, so a thread gets twice what it would have there.
const (
	DefaultStackSize = 8 << 20
	minStackSize     = 256 << 10
	maxStackSize     = 1 << 30
	stackFactor      = 2
	guardSize        = 64 << 10
	// sufficientStack is what EnsureSufficientExecutionStack asks for.
	sufficientStack = stackFactor * 128 << 10
	// cRoom holds the C library's thread-local variables, and the stack on which their destructors run.
	cRoom = 256 << 10
	// firstStackCharge is how much of its stack a thread takes from the budget at the start. The poll notices when it needs more.
	firstStackCharge = 16 << 10
	// idleStackCharge is the most that one keeps while it waits to be borrowed.
	idleStackCharge = 64 << 10
)

// StackSizes are those of threads that ask for none. Zero means DefaultStackSize.
type StackSizes struct{ Main, Others int }

// A Stack is a thread's mapping. From low to high it holds a guard, the stack itself, the context, the thread's statics,
// and room for the C library's thread.
type Stack struct {
	thread  *Thread
	budget  *mem.Budget
	mapping mem.Region
	// end is how far the stack may grow, and limit how far the budget has been charged for it.
	end, limit mem.Addr
	// scanned is the part that was in use when a collection last read it.
	scanned mem.Region
}

// create maps the stack, and gives the thread its context. It takes zero for the usual size.
func (s *Stack) create(asked int) error {
	size, err := s.reserve(asked)
	if err != nil {
		return err
	}
	if err := s.mapping.Sub(0, guardSize).Guard(); err != nil {
		return errors.Join(err, s.mapping.Release())
	}
	// A full heap must not keep out the finalizer, or the call that would let go of some objects.
	if !s.thread.countsTowardsLimit() {
		s.budget.Overdraw(firstStackCharge)
	} else if !s.budget.Take(firstStackCharge) {
		return errors.Join(ErrOutOfMemory, s.mapping.Release())
	}
	s.end = s.mapping.Base.Add(guardSize + abi.StackReserve)
	top := s.end.After(size)
	s.limit = top.Add(-firstStackCharge)
	s.thread.Context = mem.At[abi.Context](top)
	*s.thread.Context = abi.Context{StackLimit: s.limit, SP: top, Self: top, StackBottom: s.mapping.Base}
	s.thread.Context.SufficientStack = s.end.Add(sufficientStack)
	return nil
}

// reserve returns the size that it got. The system's limit on stacks is only a ceiling, so a thread that asked for no size
// makes do with less where the addresses are short.
func (s *Stack) reserve(asked int) (size mem.Size, err error) {
	t := s.thread
	usual := t.Runtime.StackSizes.Others
	if t.IsMain() {
		usual = t.Runtime.StackSizes.Main
	}
	wanted := mem.Size(min(max(cmp.Or(asked, usual, DefaultStackSize), minStackSize), maxStackSize))
	// Our stacks are larger than .NET's. Under a limit on the process they shrink, so that as many threads fit.
	const minShrunk, shareOfLeft = 1 << 20, 160
	for asked == 0 && !t.IsMain() && wanted > minShrunk && wanted > mem.Mappable()/shareOfLeft {
		wanted /= 2
	}
	for {
		size = mem.AlignUp(wanted*stackFactor, guardSize)
		s.mapping, err = mem.Reserve(guardSize + abi.StackReserve + size + loaderheap.ThreadStaticsSize + cRoom)
		if err == nil || asked != 0 || wanted <= DefaultStackSize {
			return size, err
		}
		wanted /= 2
	}
}

func (s *Stack) free() error {
	s.budget.Give(s.charged())
	s.thread.Runtime.Checker.Reuse(s.mapping)
	return s.thread.C.releaseStack(s.mapping)
}

// usable returns all of the mapping but the guard.
func (s *Stack) usable() mem.Region { return s.mapping.Sub(guardSize, s.mapping.Size-guardSize) }

func (s *Stack) top() mem.Addr { return s.thread.Context.Self }

// charged returns how many bytes the budget has been charged for.
func (s *Stack) charged() mem.Size { return mem.Size(s.top() - s.limit) }

func (s *Stack) inUse() mem.Region {
	sp := s.thread.Context.SP
	return mem.Region{Base: sp, Size: mem.Size(s.top() - sp)}
}

// words views that part.
func (s *Stack) words() []mem.Addr {
	r := s.inUse()
	return mem.Slice[mem.Addr](r.Base, int(r.Size/mem.WordSize))
}

// grow charges the budget for the stack down to an address and an eighth more, or crashes.
func (s *Stack) grow(needed mem.Addr) {
	if needed <= s.end {
		s.thread.Crash(ErrStackOverflow)
	}
	slack := min(firstStackCharge+mem.Size(s.top()-needed)/8, mem.Size(needed-s.end))
	limit := needed.Before(slack)
	size := mem.Size(s.limit - limit)
	// A shallow stack may overdraw, so that a full heap is reported as what it is.
	if s.top()-limit <= minStackSize {
		s.budget.Overdraw(size)
	} else if !s.thread.Memory.TryReserve(size) {
		s.thread.Crash(ErrStackOverflow)
	}
	s.limit = limit
}

// shrink is for a thread that has nothing on its stack. A few pages are not worth asking the system for again.
func (s *Stack) shrink() {
	const minDiscarded = 128 << 10
	limit := s.top().Add(-idleStackCharge)
	s.budget.Give(mem.Size(limit - s.limit))
	start := s.limit &^ mem.Addr(mem.PageSize-1)
	if size := mem.Size(limit - start); size >= minDiscarded {
		_ = mem.Region{Base: start, Size: size}.Discard() // It fails only for memory that is not mapped.
	}
	s.limit = limit
}

// left returns how many more bytes the thread may use.
func (s *Stack) left() mem.Size { return mem.Size(s.thread.Context.SP) - mem.Size(s.end) }

// Scratch returns zeroed memory on the stack, which lasts until the bound function returns. The objects that it refers to are pinned.
func (s *Stack) Scratch(size mem.Size) mem.Addr {
	t := s.thread
	size = mem.AlignUp(size, mem.WordSize)
	if size > s.left()+abi.StackReserve/2 {
		t.Crash(ErrStackOverflow)
	}
	t.Context.SP = t.Context.SP.Before(size)
	mem.Clear(t.Context.SP, size)
	t.Runtime.Checker.Reuse(mem.Region{Base: t.Context.SP, Size: size})
	return t.Context.SP
}
