package engine

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// This is Go's side of the tables that [abi.Tally] describes. A call that is on a path already does not lengthen it, so
// recursion makes few paths, and each still has every method and line that its stacks had.

// A Location is an instruction of a method. It holds nothing that unloading takes away.
type Location struct {
	*Function
	Offset int
}

// A Function describes a method.
type Function struct {
	Name string
	// Typical is the method without its type arguments, or nil if that may be unloaded.
	Typical *types.Method
	// Method is likewise, with them.
	Method *types.Method
}

// A Path is the calls that lead to some code, as a list that ends at the outermost. Nil is the empty one.
type Path struct {
	Caller *Path
	// Calls is one call, after the calls that it was inlined through, innermost first.
	Calls []Location

	id abi.PathID
	pc mem.Addr
}

// An Allocation is all objects of a type that were made at the end of a path.
type Allocation struct {
	Path           *Path
	Type           string
	Bytes, Objects int64
}

// paths holds those of all threads.
type paths struct {
	mu        sync.Mutex
	all       []*Path
	known     map[pathKey]*Path
	places    map[mem.Addr][]Location
	functions map[*types.Method]*Function
	tables    []*tallies
}

type pathKey struct {
	caller *Path
	pc     mem.Addr
}

// rootPath is the ID of the empty path.
const rootPath abi.PathID = 1

func (p *Path) identity() abi.PathID {
	if p == nil {
		return rootPath
	}
	return p.id
}

// locations needs the lock.
func (ps *paths) locations(pc mem.Addr, pos ir.Pos) []Location {
	if ps.places == nil {
		ps.places, ps.functions, ps.known = map[mem.Addr][]Location{}, map[*types.Method]*Function{}, map[pathKey]*Path{}
	}
	all, ok := ps.places[pc]
	for ; !ok && pos.Origin != nil; pos = pos.Origin.Caller {
		if m, isMethod := pos.Origin.Method.(*types.Method); isMethod {
			if ps.functions[m] == nil {
				ps.functions[m] = (&Function{Name: lookup.Title(m)})
				if !m.Context().IsCollectible() {
					ps.functions[m].Typical = m.Typical()
					ps.functions[m].Method = m
				}
			}
			all = append(all, Location{ps.functions[m], int(pos.Offset)})
		}
	}
	ps.places[pc] = all
	return all
}

// extend needs the lock. A path that ends at an allocation is always lengthened.
func (ps *paths) extend(caller *Path, pc mem.Addr, pos ir.Pos, isEnd bool) *Path {
	calls := ps.locations(pc, pos)
	for p := caller; p != nil && !isEnd; p = p.Caller {
		if p.pc == pc {
			return caller
		}
	}
	// Mutual recursion among many methods could make paths without end, so past a number they keep only the methods.
	const manyPaths = 1 << 19
	if len(ps.all) > manyPaths && !isEnd && !slices.ContainsFunc(calls, func(l Location) bool { return !caller.has(l.Function) }) {
		return caller
	}
	key := pathKey{caller, pc}
	if ps.known[key] == nil {
		ps.known[key] = &Path{caller, calls, rootPath + 1 + abi.PathID(len(ps.all)), pc}
		ps.all = append(ps.all, ps.known[key])
	}
	return ps.known[key]
}

func (p *Path) has(f *Function) bool {
	return p != nil && (slices.ContainsFunc(p.Calls, func(l Location) bool { return l.Function == f }) || p.Caller.has(f))
}

func (ps *paths) numbered(id abi.PathID) *Path {
	if id == rootPath {
		return nil
	}
	return ps.all[id-rootPath-1]
}

// tallies is one thread's counts. Its own lock is for the reader at the end.
type tallies struct {
	mu      sync.Mutex
	entries []abi.Tally
	used    int
	// inline says what the entries that count stand for, and inGo counts the objects that the runtime made.
	inline map[uint64]*Allocation
	inGo   map[madeInGo]*Allocation
}

type madeInGo struct {
	key   uint64
	table mem.Addr
}

func (ts *tallies) find(key uint64) *abi.Tally {
	for i := int(key*abi.TallySpread>>abi.TallyShift) / abi.TallySize; ; i++ {
		if entry := &ts.entries[i&(len(ts.entries)-1)]; entry.Key == key || entry.Key == 0 {
			return entry
		}
	}
}

// add keeps the table a quarter full, since a longer search is a branch that is mispredicted.
func (ts *tallies) add(t *vm.Thread, entry abi.Tally) {
	ts.used++
	if 4*ts.used > len(ts.entries) {
		ts.resize(t, 4*len(ts.entries))
	}
	*ts.find(entry.Key) = entry
}

func (ts *tallies) resize(t *vm.Thread, size int) {
	region, err := mem.Reserve(size * abi.TallySize)
	if err != nil {
		panic(err)
	}
	old := ts.entries
	ts.entries = mem.Slice[abi.Tally](region.Base, size)
	for _, entry := range old {
		if entry.Key != 0 {
			*ts.find(entry.Key) = entry
		}
	}
	t.Context.Tallies, t.Context.TallyMask = region.Base, uintptr((size-1)*abi.TallySize)
	_ = mem.Region{Base: mem.AddrOf(old), Size: len(old) * abi.TallySize}.Release() // The first has none before it.
}

func (s *server) startTallies() {
	const firstSize = 128
	s.tallies = &tallies{inline: map[uint64]*Allocation{}, inGo: map[madeInGo]*Allocation{}}
	s.tallies.resize(s.t, firstSize)
	s.t.Objects.OnAllocate = func(o vm.Object) { s.count(o, false) }
	s.paths.mu.Lock()
	defer s.paths.mu.Unlock()
	s.paths.tables = append(s.paths.tables, s.tallies)
}

// pathHere gives paths to the frames that have none, and returns the innermost frame with its own.
func (s *server) pathHere() (innermost frame, id abi.PathID) {
	frames := s.unnumbered[:0]
	id = rootPath
search:
	for i := range slices.Backward(s.t.Activations) {
		for f := range s.physicalFrames(&s.t.Activations[i]) {
			frames = append(frames, f)
			if mem.Load[abi.PathID](f.pointer.Add(abi.PathSlot)) != 0 {
				id = mem.Load[abi.PathID](f.pointer.Add(abi.PathSlot))
				break search
			}
		}
	}
	for i, f := range slices.Backward(frames) {
		mem.Store(f.pointer.Add(abi.PathSlot), id)
		if i == 0 {
			innermost = f
			break
		}
		key := abi.TallyKey(id, f.pc)
		if s.tallies.find(key).Key == 0 {
			s.tallies.add(s.t, abi.Tally{Key: key, Path: s.pathAfter(id, f, false).identity()})
		}
		id = s.tallies.find(key).Path
	}
	s.unnumbered = frames
	return innermost, id
}

func (s *server) pathAfter(id abi.PathID, f frame, isEnd bool) *Path {
	s.paths.mu.Lock()
	defer s.paths.mu.Unlock()
	return s.paths.extend(s.paths.numbered(id), f.pc, f.site.Pos, isEnd)
}

// count counts an object that the runtime made, or the first that generated code made at some place.
func (s *server) count(o vm.Object, isInline bool) {
	ts := s.tallies
	ts.mu.Lock()
	defer ts.mu.Unlock()
	f, id := s.pathHere()
	key := abi.TallyKey(id, f.pc)
	size := int64(gc.SizeOf(o.Addr()))
	describe := func() *Allocation {
		return &Allocation{Path: s.pathAfter(id, f, true), Type: lookup.Spell(s.t.Handles.TypeOf(o))}
	}
	if isInline {
		if ts.find(key).Key == 0 {
			ts.inline[key] = describe()
			ts.add(s.t, abi.Tally{Key: key})
		}
		entry := ts.find(key)
		entry.Bytes, entry.Objects = entry.Bytes+size, entry.Objects+1
		return
	}
	counted := ts.inGo[madeInGo{key, o.Addr().Word()}]
	if counted == nil {
		counted = describe()
		ts.inGo[madeInGo{key, o.Addr().Word()}] = counted
	}
	counted.Bytes, counted.Objects = counted.Bytes+size, counted.Objects+1
}

// Allocations returns what was allocated under Config.CountsAllocations. A path and type may come more than once.
func (e *Engine) Allocations() (all []Allocation) {
	e.paths.mu.Lock()
	tables := slices.Clone(e.paths.tables)
	e.paths.mu.Unlock()
	for _, ts := range tables {
		ts.mu.Lock()
		for key, a := range ts.inline {
			all = append(all, Allocation{a.Path, a.Type, ts.find(key).Bytes, ts.find(key).Objects})
		}
		for _, a := range ts.inGo {
			all = append(all, *a)
		}
		ts.mu.Unlock()
	}
	return all
}
