package engine

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// How many calls make a method hot, and how many turns a loop.
const (
	hotCalls = 400
	hotTurns = 10000
)

// entryData is the part of an entry that generated code uses.
type entryData struct {
	cell         mem.Addr
	calls, turns int32
	id           abi.LinkID
}

const counterOffset = mem.WordSize

// An entry is how one target is called.
type entry struct {
	target     calltarget.Target
	data       mem.Addr
	trampoline mem.Addr

	code *linked // nil until it is compiled
	// profile is that of its quick code, or nil.
	profile *profile
	// isFinal says that the code will not be replaced, and isQueued that it is about to be.
	isFinal, isQueued bool
	// wasOptimized says that the optimizer is done with it, and hasOutstayed that its quick code has been hot since.
	wasOptimized, hasOutstayed bool
	// copies are told of better code, since they hold the address too.
	copies []codeCopy
	// loops holds the code that adopts a frame, by IL offset. It is 0 where there can be none.
	loops map[int]mem.Addr
}

// A codeCopy is a place that holds an entry's code for the objects of one MethodTable.
type codeCopy struct {
	table, place mem.Addr
	update       func(code mem.Addr)
}

func (en *entry) fields() *entryData { return mem.At[entryData](en.data) }

func (e *Engine) entryOf(target calltarget.Target) *entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	en := e.entries[target]
	if en == nil {
		id := e.takeNumber()
		m := calltarget.MethodOf(target)
		e.rt.LoaderHeap.DependOnTypes(m.Context(), append(slices.Clip(m.Args()), m.Owner())...)
		en = &entry{target: target, data: e.rt.LoaderHeap.AllocIn(m.Context(), 3*mem.WordSize), trampoline: e.newTrampoline(m.Context(), id)}
		*en.fields() = entryData{en.trampoline, hotCalls, hotTurns, id}
		e.entries[target], e.numbered[id] = en, en
	}
	return en
}

func (e *Engine) takeNumber() (id abi.LinkID) {
	if last := len(e.freeNumbers) - 1; last >= 0 {
		id, e.freeNumbers = e.freeNumbers[last], e.freeNumbers[:last]
		return id
	}
	e.numbered = append(e.numbered, nil)
	return abi.LinkID(len(e.numbered) - 1)
}

func (e *Engine) entryNumbered(id abi.LinkID) *entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	if int(id) >= len(e.numbered) {
		return nil
	}
	return e.numbered[id]
}

func (e *Engine) entryCounting(counter mem.Addr) *entry {
	return e.entryNumbered(mem.At[entryData](counter - counterOffset).id)
}

func (e *Engine) newTrampoline(c *types.Context, id abi.LinkID) mem.Addr {
	bytes := e.machine.Trampoline(id)
	address := e.rt.LoaderHeap.AllocCode(c, len(bytes), mem.WordSize)
	copy(e.space.Writable(address).Bytes(len(bytes)), bytes)
	return address
}

// FunctionPointer implements [vm.Engine].
func (e *Engine) FunctionPointer(target calltarget.Target) mem.Addr {
	return e.entryOf(target).trampoline
}

// TargetOf implements [vm.Engine].
func (e *Engine) TargetOf(pointer mem.Addr) (calltarget.Target, bool) {
	if !e.code.Used().Contains(pointer) {
		return nil, false
	}
	if en := e.entryNumbered(e.machine.TrampolineID(pointer)); en != nil && en.trampoline == pointer {
		return en.target, true
	}
	return nil, false
}

// EmptySlot implements [vm.Engine].
func (e *Engine) EmptySlot(slot int) mem.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.slotStubs) <= slot {
		e.slotStubs = append(e.slotStubs, e.newTrampoline(e.rt.Types.Default, abi.LinkSlot|abi.LinkID(len(e.slotStubs))))
	}
	return e.slotStubs[slot]
}

// install makes an entry call some code from now on, unless it has as good, and returns the code that it calls.
func (e *Engine) install(en *entry, l *linked, isFinal bool) mem.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	if en.code != nil && (en.isFinal || !isFinal) {
		return en.code.start
	}
	en.code, en.isFinal = l, isFinal
	if l.profile != nil {
		en.profile = l.profile
	}
	en.data.Publish(l.start)
	e.space.Writable(en.trampoline).Publish(e.machine.TrampolineJump(en.trampoline, l.start))
	for _, c := range en.copies {
		c.update(l.start)
	}
	if isFinal {
		en.copies = nil
	}
	return l.start
}

// copyCode gives an entry's code to a copy now, and again whenever it changes. It is updated under the lock.
func (e *Engine) copyCode(en *entry, c codeCopy) {
	e.mu.Lock()
	defer e.mu.Unlock()
	c.update(en.data.Word())
	if !en.isFinal {
		en.copies = append(en.copies, c)
	}
}
