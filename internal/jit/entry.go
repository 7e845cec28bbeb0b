package jit

import (
	"math"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/compiler/amd64"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/mem"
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
	target     ir.Entity
	data       mem.Addr
	trampoline mem.Addr

	code *linked // nil until it is compiled
	// isFinal says that the code will not be replaced, and isQueued that it is about to be.
	isFinal, isQueued bool
	// copies are told of better code, since they hold the address too.
	copies []func(code mem.Addr)
	// loops holds the code that adopts a frame, by IL offset. It is 0 where there can be none.
	loops map[int]mem.Addr
}

func (en *entry) fields() *entryData { return mem.At[entryData](en.data) }

func (e *Engine) entryOf(target ir.Entity) *entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	en := e.entries[target]
	if en == nil {
		id := abi.LinkID(len(e.numbered))
		en = &entry{target: target, data: e.rt.AllocNear(3 * mem.WordSize), trampoline: e.newTrampoline(id)}
		*en.fields() = entryData{en.trampoline, hotCalls, hotTurns, id}
		e.entries[target], e.numbered = en, append(e.numbered, en)
	}
	return en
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

func (e *Engine) allocCode(size, alignment int) mem.Addr {
	address, err := e.code.Alloc(size, alignment)
	if err != nil {
		panic(err)
	}
	return address
}

func (e *Engine) newTrampoline(id abi.LinkID) mem.Addr {
	address := e.allocCode(amd64.TrampolineSize, mem.WordSize)
	mem.Store(e.space.Writable(address), amd64.Trampoline(id))
	return address
}

// FunctionPointer implements [vm.Engine].
func (e *Engine) FunctionPointer(target ir.Entity) mem.Addr { return e.entryOf(target).trampoline }

// TargetOf implements [vm.Engine].
func (e *Engine) TargetOf(pointer mem.Addr) (ir.Entity, bool) {
	if !e.code.Used().Contains(pointer) {
		return nil, false
	}
	if en := e.entryNumbered(amd64.TrampolineID(pointer)); en != nil && en.trampoline == pointer {
		return en.target, true
	}
	return nil, false
}

// EmptySlot implements [vm.Engine].
func (e *Engine) EmptySlot(slot int) mem.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.slotStubs) <= slot {
		e.slotStubs = append(e.slotStubs, e.newTrampoline(abi.LinkSlot|abi.LinkID(len(e.slotStubs))))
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
	en.data.Publish(l.start)
	e.space.Writable(en.trampoline).Publish(amd64.TrampolineJump(en.trampoline, l.start))
	for _, update := range en.copies {
		update(l.start)
	}
	if isFinal {
		en.copies = nil
	}
	return l.start
}

// copyCode gives an entry's code to a function now, and again whenever it changes. The function runs under the lock.
func (e *Engine) copyCode(en *entry, update func(code mem.Addr)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if update(en.data.Word()); !en.isFinal {
		en.copies = append(en.copies, update)
	}
}

// promote has a method optimized in the background.
func (e *Engine) promote(en *entry) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if en.fields().calls = math.MaxInt32; en.isQueued {
		return
	}
	en.isQueued, e.hot = true, append(e.hot, en)
	if !e.isOptimizing {
		e.isOptimizing = true
		go e.optimizeHot()
	}
}

func (e *Engine) nextHot() (en *entry) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.isOptimizing = len(e.hot) > 0; e.isOptimizing {
		en, e.hot = e.hot[0], e.hot[1:]
	}
	return en
}
