package link

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/loaderheap"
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

// entryData is an entry as it lies in the loader heap. Its LinkID is its distance from the start of the space.
type entryData struct {
	// cell is what calls go through. It starts at the trampoline.
	cell       mem.Addr
	counters   Counters
	trampoline distance
	method     types.MethodID
	kind       targetKind

	// Entries.mu guards the rest. isFinal says that the code will not be replaced.
	isFinal bool
	// isForwarded says that the trampoline jumps to the code. Most are never called once there is code, and are left as they are.
	isForwarded bool
	// quick leads to the Code that fills its profile, unless it is zero.
	quick distance
}

// Counters are counted down by quick code, which asks to be optimized when one reaches zero.
type Counters struct{ Calls, Turns int32 }

const countersOffset = mem.Offset(unsafe.Offsetof(entryData{}.counters))

// A targetKind is 0 for a method, and for a thunk 1 more than its kind.
type targetKind uint8

const targetKinds = 1 + calltarget.ThunkKinds

func kindOf(target calltarget.Target) targetKind {
	if thunk, ok := target.(calltarget.Thunk); ok {
		return targetKind(thunk.Kind) + 1
	}
	return 0
}

// An Entry is how one target is called. Entries are comparable.
type Entry struct {
	Target calltarget.Target
	data   *entryData
}

func (e Entry) address() mem.Addr { return mem.Addr(unsafe.Pointer(e.data)) }

// FunctionPointer returns the address that always calls the target's best code.
func (e Entry) FunctionPointer() mem.Addr { return e.data.trampoline.from(e.address()) }

// Counters views them. Threads race on them, so they are only ever near the truth.
func (e Entry) Counters() *Counters { return &e.data.counters }

// callee returns what the cell holds.
func (e Entry) callee() mem.Addr { return mem.Addr(e.address().Atomic().Load()) }

// Start returns the address of the target's code, or 0 if it has none yet.
func (e Entry) Start() mem.Addr {
	if start := e.callee(); start != e.FunctionPointer() {
		return start
	}
	return 0
}

// Context returns the context that the entry lives as long as.
func (e Entry) Context() *types.Context { return calltarget.MethodOf(e.Target).Context() }

// IsFreed reports whether the entry's memory is being freed.
func (e Entry) IsFreed(isFreed func(mem.Addr) bool) bool { return isFreed(e.address()) }

// A codeCopy is a place that holds the address of an entry's code, for the objects of one MethodTable. It is told of better code.
// The place is a slot of the table, or else the header of a cache. Both are distances from the start of the space.
type codeCopy struct {
	table, place distance
	isCache      bool
}

// Entries has an entry for each target that code has named.
type Entries struct {
	rt          *vm.Runtime
	space       *native.Space
	arena       *mem.Arena
	trampolines Trampolines
	caches      *Caches

	// ids has the entries of each targetKind. It is read without the lock.
	ids [targetKinds]types.NumberTable[types.MethodID, abi.LinkID]

	mu sync.Mutex
	// copies lists those of the entries whose code is not final.
	copies map[abi.LinkID][]codeCopy
	// emptySlots has the trampoline for each slot of a virtual table.
	emptySlots []mem.Addr
}

func (s *Entries) base() mem.Addr { return s.space.Code.Base }

func (s *Entries) idOf(e Entry) abi.LinkID { return abi.LinkID(e.address() - s.base()) }

func (s *Entries) dataOf(id abi.LinkID) *entryData {
	return mem.At[entryData](distance(id).from(s.base()))
}

func (s *Entries) find(target calltarget.Target) (_ Entry, ok bool) {
	id := s.ids[kindOf(target)].Get(calltarget.MethodOf(target).ID())
	if id == 0 {
		return Entry{}, false
	}
	return Entry{target, s.dataOf(id)}, true
}

// Of returns a target's entry.
func (s *Entries) Of(target calltarget.Target) Entry {
	if known, ok := s.find(target); ok {
		return known
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.find(target); ok {
		return known
	}
	m := calltarget.MethodOf(target)
	kind := kindOf(target)
	s.rt.LoaderHeap.DependOnTypes(m.Context(), m.Owner())
	s.rt.LoaderHeap.DependOnTypes(m.Context(), m.Args()...)
	address := s.rt.LoaderHeap.AllocIn(m.Context(), mem.SizeOf[entryData]())
	e := Entry{target, mem.At[entryData](address)}
	trampoline := s.newTrampoline(m.Context(), s.idOf(e))
	*e.data = entryData{
		cell: trampoline, counters: Counters{HotCalls, HotTurns}, trampoline: distance(trampoline - address), method: m.ID(), kind: kind,
	}
	s.ids[kind].Set(m.ID(), s.idOf(e))
	return e
}

func (s *Entries) newTrampoline(c *types.Context, id abi.LinkID) mem.Addr {
	bytes := s.trampolines.Trampoline(id)
	address := s.rt.LoaderHeap.AllocCode(c, mem.Len(bytes), mem.WordSize)
	mem.Put(s.space.Writable(address, mem.Len(bytes)), bytes)
	return address
}

// ByID returns the entry whose trampoline has a number. It takes no lock, since the collector asks what a function pointer calls.
func (s *Entries) ByID(id abi.LinkID) Entry {
	data := s.dataOf(id)
	m := s.rt.Types.MethodByID(data.method)
	if data.kind == 0 {
		return Entry{m, data}
	}
	return Entry{calltarget.Thunk{Kind: calltarget.ThunkKind(data.kind - 1), Method: m}, data}
}

// ByFunctionPointer takes any address. One is a function pointer if it has the number of an entry that leads back to it.
func (s *Entries) ByFunctionPointer(pointer mem.Addr) (_ Entry, ok bool) {
	if pointer%mem.WordSize != 0 || !s.WasCode(pointer) {
		return Entry{}, false
	}
	id := s.trampolines.TrampolineID(pointer)
	if id%loaderheap.Alignment != 0 || !s.rt.LoaderHeap.Used().Contains(distance(id).from(s.base())) {
		return Entry{}, false
	}
	candidate := Entry{data: s.dataOf(id)}
	if candidate.FunctionPointer() != pointer || s.rt.Types.MethodByID(candidate.data.method) == nil {
		return Entry{}, false
	}
	return s.ByID(id), true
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

// A Role says how long some code is meant to be its entry's.
type Role uint8

// The roles. Each replaces those before it.
const (
	// Counting code is quick code, which fills the entry's profile.
	Counting Role = iota
	// Provisional code is optimized, but may be recalled.
	Provisional
	// Final code is never replaced.
	Final
)

// Install makes an entry call some code from now on, unless it has better, and returns the code that it calls.
func (s *Entries) Install(e Entry, c *Code, role Role) mem.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.data.isFinal || role == Counting && e.Start() != 0 {
		return e.Start()
	}
	if role == Counting {
		e.data.quick = distance(c.address() - e.address())
	}
	s.redirect(e, c.Entry())
	if role == Final {
		e.data.isFinal = true
		delete(s.copies, s.idOf(e))
	}
	return c.Entry()
}

// Recall makes the next call of an entry ask for code again, unless that is final. The calls that are under way go on.
func (s *Entries) Recall(e Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.data.isFinal {
		return
	}
	if e.data.isForwarded {
		e.data.isForwarded = false
		s.patch(e, mem.Word(binary.LittleEndian.Uint64(s.trampolines.Trampoline(s.idOf(e)))))
	}
	s.redirect(e, e.FunctionPointer())
}

// Forward makes the function pointer of an entry jump to its code, if it has any, and to all that it gets later.
func (s *Entries) Forward(e Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if start := e.Start(); start != 0 {
		e.data.isForwarded = true
		s.patch(e, s.trampolines.TrampolineJump(e.FunctionPointer(), start))
	}
}

func (s *Entries) redirect(e Entry, callee mem.Addr) {
	e.address().Publish(callee)
	if e.data.isForwarded {
		s.patch(e, s.trampolines.TrampolineJump(e.FunctionPointer(), callee))
	}
	for _, each := range s.copies[s.idOf(e)] {
		s.update(each, callee)
	}
}

// patch replaces the first word of an entry's trampoline.
func (s *Entries) patch(e Entry, word mem.Word) {
	s.space.Writable(e.FunctionPointer(), mem.WordSize).Atomic().Store(uintptr(word))
}

// Quick returns the counting code that an entry has or had, or nil.
func (s *Entries) Quick(e Entry) *Code {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.data.quick == 0 {
		return nil
	}
	return mem.At[Code](e.data.quick.from(e.address()))
}

// FillSlot makes a slot of a MethodTable hold an entry's code, now and whenever that changes.
func (s *Entries) FillSlot(e Entry, table mem.Addr, slot int) {
	place := table.Add(abi.MTVTable + mem.WordOffset(slot))
	s.copyCode(e, codeCopy{table: distance(table - s.base()), place: distance(place - s.base())})
}

// FillCache makes a cache answer a MethodTable with an entry's code, now and whenever that changes.
func (s *Entries) FillCache(e Entry, table mem.Addr, cache *Cache) {
	s.copyCode(e, codeCopy{table: distance(table - s.base()), place: distance(cache.header - s.base()), isCache: true})
}

func (s *Entries) copyCode(e Entry, c codeCopy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update(c, e.callee())
	if !e.data.isFinal {
		s.copies[s.idOf(e)] = append(s.copies[s.idOf(e)], c)
	}
}

func (s *Entries) update(c codeCopy, callee mem.Addr) {
	place := c.place.from(s.base())
	if c.isCache {
		s.caches.At(place).Put(c.table.from(s.base()), callee)
	} else {
		place.Publish(callee)
	}
}

// Compiled returns the entries that have code, in the order in which they were made unless some have been unloaded.
func (s *Entries) Compiled() (all []Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for kind := range s.ids {
		for _, id := range s.ids[kind].All {
			if e := s.ByID(id); e.Start() != 0 {
				all = append(all, e)
			}
		}
	}
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Compare(a.address(), b.address()) })
	return all
}

func (s *Entries) forget(isFreed func(mem.Addr) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isGone := func(d distance) bool { return isFreed(d.from(s.base())) }
	for kind := range s.ids {
		s.ids[kind].DeleteFunc(func(id abi.LinkID) bool { return isGone(distance(id)) })
	}
	for id, copies := range s.copies {
		s.copies[id] = slices.DeleteFunc(copies, func(c codeCopy) bool { return isGone(c.table) || isGone(c.place) })
		if isGone(distance(id)) {
			delete(s.copies, id)
		}
	}
}
