package profiler

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// An Allocation is all objects of a type that were made at the end of a path.
type Allocation struct {
	Path           *Path
	Type           string
	Bytes, Objects int64
}

// Allocations counts those of a runtime whose code was compiled to keep tallies.
type Allocations struct {
	code  *link.CodeMap
	paths paths

	mu       sync.Mutex
	counters []*Counter
}

// NewAllocations returns a count of none.
func NewAllocations(code *link.CodeMap) *Allocations {
	return &Allocations{code: code, paths: paths{known: map[pathKey]*Path{}}}
}

// Attach returns the counter for a thread that has not started.
func (a *Allocations) Attach(t *vm.Thread) *Counter {
	const firstSize = 128
	c := &Counter{owner: a, thread: t, inline: map[uint64]*Allocation{}, inGo: map[madeInGo]*Allocation{}}
	c.tallies.context = t.Context
	c.tallies.resize(firstSize)
	t.Objects.OnAllocate = c.countInGo
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counters = append(a.counters, c)
	return c
}

// All returns what was allocated. A path and type may come more than once.
func (a *Allocations) All() (all []Allocation) {
	a.mu.Lock()
	counters := slices.Clone(a.counters)
	a.mu.Unlock()
	for _, c := range counters {
		all = c.appendTo(all)
	}
	return all
}

// A Counter counts the allocations of one thread.
type Counter struct {
	owner  *Allocations
	thread *vm.Thread
	// unnumbered is memory that pathHere reuses.
	unnumbered []unwind.Frame

	// mu guards the rest from the reader at the end.
	mu      sync.Mutex
	tallies tallies
	// inline says what the tallies stand for, and inGo counts the objects that the runtime made.
	inline map[uint64]*Allocation
	inGo   map[madeInGo]*Allocation
}

type madeInGo struct {
	key   uint64
	table mem.Addr
}

// CountInline counts the first object that generated code makes at some place. The code counts the later ones by itself.
func (c *Counter) CountInline(o vm.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f, id := c.pathHere()
	key := abi.TallyKey(id, f.Site.PC)
	if c.tallies.find(key).Key == 0 {
		c.inline[key] = c.describe(id, f, o)
		c.tallies.add(abi.Tally{Key: key})
	}
	entry := c.tallies.find(key)
	entry.Bytes += int64(gc.SizeOf(o.Addr()))
	entry.Objects++
}

func (c *Counter) countInGo(o vm.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f, id := c.pathHere()
	key := madeInGo{abi.TallyKey(id, f.Site.PC), o.Addr().LoadAddr()}
	counted := c.inGo[key]
	if counted == nil {
		counted = c.describe(id, f, o)
		c.inGo[key] = counted
	}
	counted.Bytes += int64(gc.SizeOf(o.Addr()))
	counted.Objects++
}

func (c *Counter) describe(id abi.PathID, f unwind.Frame, o vm.Object) *Allocation {
	return &Allocation{Path: c.owner.paths.extend(id, f, true), Type: lookup.Spell(c.thread.Handles.TypeOf(o))}
}

// pathHere gives paths to the frames that have none, and returns the innermost frame with its own.
func (c *Counter) pathHere() (innermost unwind.Frame, id abi.PathID) {
	frames := c.unnumbered[:0]
	id = rootPath
	for f := range unwind.AllFrames(c.owner.code, c.thread) {
		frames = append(frames, f)
		if known := mem.Load[abi.PathID](f.Pointer.Add(abi.PathSlot)); known != 0 {
			id = known
			break
		}
	}
	c.unnumbered = frames
	for i, f := range slices.Backward(frames) {
		mem.Store(f.Pointer.Add(abi.PathSlot), id)
		if i == 0 {
			return f, id
		}
		key := abi.TallyKey(id, f.Site.PC)
		if c.tallies.find(key).Key == 0 {
			c.tallies.add(abi.Tally{Key: key, Path: c.owner.paths.extend(id, f, false).identity()})
		}
		id = c.tallies.find(key).Path
	}
	return unwind.Frame{Site: new(link.Site)}, id // No managed code is running.
}

func (c *Counter) appendTo(all []Allocation) []Allocation {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, a := range c.inline {
		tally := c.tallies.find(key)
		all = append(all, Allocation{a.Path, a.Type, tally.Bytes, tally.Objects})
	}
	for _, a := range c.inGo {
		all = append(all, *a)
	}
	return all
}
