package link

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// How many calls make a method hot, and how many turns a loop.
const (
	HotCalls = 400
	HotTurns = 10000
)

// Trampolines writes the code behind function pointers. A trampoline asks for its target to be compiled, until it is patched.
type Trampolines interface {
	// Trampoline returns the code for a number, and TrampolineID reads the number back.
	Trampoline(id abi.LinkID) []byte
	TrampolineID(trampoline mem.Addr) abi.LinkID
	// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
	TrampolineJump(trampoline, code mem.Addr) mem.Word
}

// entryData is the part of an entry that generated code uses.
type entryData struct {
	// cell is what calls go through. It starts at the trampoline.
	cell     mem.Addr
	counters Counters
	id       abi.LinkID
}

// Counters are counted down by quick code, which asks to be optimized when one reaches zero.
type Counters struct{ Calls, Turns int32 }

const countersOffset = mem.Offset(unsafe.Offsetof(entryData{}.counters))

// An Entry is how one target is called.
type Entry struct {
	Target calltarget.Target

	data, trampoline mem.Addr

	// Entries.mu guards the rest.
	code *Code // nil until it is compiled
	// profile is that of its quick code, or nil.
	profile *Profile
	// isFinal says that the code will not be replaced.
	isFinal bool
	copies  []codeCopy
}

// A codeCopy is a place that holds the address of an entry's code, for the objects of one MethodTable. It is told of better code.
type codeCopy struct {
	table, place mem.Addr
	update       func(code mem.Addr)
}

func (e *Entry) fields() *entryData { return mem.At[entryData](e.data) }

// FunctionPointer returns the address that always calls the target's best code.
func (e *Entry) FunctionPointer() mem.Addr { return e.trampoline }

// Counters views them. Threads race on them, so they are only ever near the truth.
func (e *Entry) Counters() *Counters { return &e.fields().counters }

// Start returns the address of the target's code, or 0 if it has none yet.
func (e *Entry) Start() mem.Addr {
	if start := mem.Addr(e.data.Atomic().Load()); start != e.trampoline {
		return start
	}
	return 0
}

// Context returns the context that the entry lives as long as.
func (e *Entry) Context() *types.Context { return calltarget.MethodOf(e.Target).Context() }

// IsFreed reports whether the entry's memory is being freed.
func (e *Entry) IsFreed(isFreed func(mem.Addr) bool) bool { return isFreed(e.data) }

// Entries has an entry for each target that code has named.
type Entries struct {
	rt          *vm.Runtime
	space       *native.Space
	arena       *mem.Arena
	trampolines Trampolines
	// byID is read without the lock, since the collector asks what a function pointer calls.
	byID types.SideTable[abi.LinkID, atomic.Pointer[Entry]]

	mu       sync.Mutex
	byTarget map[calltarget.Target]*Entry
	nextID   abi.LinkID
	freeIDs  []abi.LinkID
	// emptySlots has the trampoline for each slot of a virtual table.
	emptySlots []mem.Addr
}

// Of returns a target's entry.
func (s *Entries) Of(target calltarget.Target) *Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.byTarget[target]; e != nil {
		return e
	}
	m := calltarget.MethodOf(target)
	s.rt.LoaderHeap.DependOnTypes(m.Context(), append(slices.Clip(m.Args()), m.Owner())...)
	id := s.takeID()
	e := &Entry{Target: target}
	e.data = s.rt.LoaderHeap.AllocIn(m.Context(), mem.SizeOf[entryData]())
	e.trampoline = s.newTrampoline(m.Context(), id)
	*e.fields() = entryData{cell: e.trampoline, counters: Counters{HotCalls, HotTurns}, id: id}
	s.byTarget[target] = e
	s.byID.At(id).Store(e)
	return e
}

func (s *Entries) takeID() (id abi.LinkID) {
	if last := len(s.freeIDs) - 1; last >= 0 {
		id = s.freeIDs[last]
		s.freeIDs = s.freeIDs[:last]
		return id
	}
	s.nextID++
	return s.nextID - 1
}

func (s *Entries) newTrampoline(c *types.Context, id abi.LinkID) mem.Addr {
	bytes := s.trampolines.Trampoline(id)
	address := s.rt.LoaderHeap.AllocCode(c, mem.Len(bytes), mem.WordSize)
	mem.Put(s.space.Writable(address), bytes)
	return address
}

// ByID returns the entry whose trampoline has a number, or nil.
func (s *Entries) ByID(id abi.LinkID) *Entry {
	if cell := s.byID.Get(id); cell != nil {
		return cell.Load()
	}
	return nil
}

// ByCounters returns the entry whose counters lie at an address.
func (s *Entries) ByCounters(counters mem.Addr) *Entry {
	return s.ByID(mem.At[entryData](counters.Add(-countersOffset)).id)
}

// ByFunctionPointer returns nil for an address that is none.
func (s *Entries) ByFunctionPointer(pointer mem.Addr) *Entry {
	if !s.WasCode(pointer) {
		return nil
	}
	if e := s.ByID(s.trampolines.TrampolineID(pointer)); e != nil && e.trampoline == pointer {
		return e
	}
	return nil
}

// WasCode reports whether an address lies where code is or was.
func (s *Entries) WasCode(at mem.Addr) bool { return s.arena.Used().Contains(at) }

// EmptySlot returns what a slot of a virtual table holds until it is first called.
func (s *Entries) EmptySlot(slot int) mem.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.emptySlots) <= slot {
		id := abi.LinkSlot | abi.LinkID(len(s.emptySlots))
		s.emptySlots = append(s.emptySlots, s.newTrampoline(s.rt.Types.Default, id))
	}
	return s.emptySlots[slot]
}

// Install makes an entry call some code from now on, unless it has as good, and returns the code that it calls.
// Final code is never replaced.
func (s *Entries) Install(e *Entry, c *Code, isFinal bool) mem.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.code != nil && (e.isFinal || !isFinal) {
		return e.code.Start
	}
	e.code, e.isFinal = c, isFinal
	if c.Profile != nil {
		e.profile = c.Profile
	}
	e.data.Publish(c.Start)
	jump := s.trampolines.TrampolineJump(e.trampoline, c.Start)
	s.space.Writable(e.trampoline).Atomic().Store(uintptr(jump))
	for _, each := range e.copies {
		each.update(c.Start)
	}
	if isFinal {
		e.copies = nil
	}
	return c.Start
}

// FillSlot makes a slot of a MethodTable hold an entry's code, now and whenever that changes.
func (s *Entries) FillSlot(e *Entry, table mem.Addr, slot int) {
	place := table.Add(abi.MTVTable + mem.WordOffset(slot))
	s.copyCode(e, codeCopy{table, place, place.Publish})
}

// FillCache makes a cache answer a MethodTable with an entry's code, now and whenever that changes.
func (s *Entries) FillCache(e *Entry, table mem.Addr, cache *Cache) {
	s.copyCode(e, codeCopy{table, cache.header, func(code mem.Addr) { cache.Put(table, code) }})
}

func (s *Entries) copyCode(e *Entry, c codeCopy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.update(e.data.LoadAddr())
	if !e.isFinal {
		e.copies = append(e.copies, c)
	}
}

// ProfileOf returns nil for a target that has had no quick code.
func (s *Entries) ProfileOf(target calltarget.Target) *Profile {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.byTarget[target]; e != nil {
		return e.profile
	}
	return nil
}

// Compiled yields the entries that have code, with that code, oldest first. The loop must not use the entries' lock.
func (s *Entries) Compiled(yield func(*Entry, *Code) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.nextID {
		if e := s.ByID(id); e != nil && e.code != nil && !yield(e, e.code) {
			return
		}
	}
}

func (s *Entries) forget(isFreed func(mem.Addr) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isStale := func(c codeCopy) bool { return isFreed(c.table) || isFreed(c.place) }
	for target, e := range s.byTarget {
		if e.IsFreed(isFreed) {
			id := e.fields().id
			s.byID.At(id).Store(nil)
			s.freeIDs = append(s.freeIDs, id)
			delete(s.byTarget, target)
		}
		e.copies = slices.DeleteFunc(e.copies, isStale)
	}
}
