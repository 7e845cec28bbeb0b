package vm

import (
	"bytes"
	"sync"
	"unsafe"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/types"
)

// threadStaticsSize bounds the thread statics of a runtime. They follow each thread's context.
const threadStaticsSize = 4 << 20

// A rootSet lists slots outside the heap that hold references.
type rootSet struct {
	slots []mem.Addr
	// perThread lists those of thread statics, as distances from a context.
	perThread []int
}

func (s *rootSet) visit(v heap.Visitor, threads []*Thread) {
	for _, slot := range s.slots {
		v.Slot(slot)
	}
	for _, t := range threads {
		for _, offset := range s.perThread {
			v.Slot(t.Context.Self.Add(offset))
		}
	}
}

type statics struct {
	// mu is held throughout a collection.
	mu         sync.Mutex
	permanent  rootSet
	threadSize int
	domains    map[*types.Context]*domain
	// owners gives the domain of a chunk, by its address over ChunkSize.
	owners map[mem.Addr]*domain
}

func (s *statics) rootsOf(c *types.Context) *rootSet {
	if d := s.domainOf(c); d != nil {
		return &d.rootSet
	}
	return &s.permanent
}

func (s *statics) addRoots(c *types.Context, base mem.Addr, offsets []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	roots := s.rootsOf(c)
	for _, offset := range offsets {
		roots.slots = append(roots.slots, base.Add(offset))
	}
}

// storageOf does not load the type of a reference field.
func storageOf(f *types.Field) (size int, refs []int) {
	if kind, _ := f.ScalarKind(); kind == types.Class || f.Type().IsReference() {
		return mem.WordSize, []int{0}
	}
	return f.Type().Size(), f.Type().Layout().Refs
}

// StaticCell returns what code needs to reach a static field: its storage; for a thread static, a cell that holds its
// distance from the context; and for data in an image, a cell that holds its address.
func (rt *Runtime) StaticCell(f *types.Field) mem.Addr {
	return rt.fields.At(f.ID()).storage.get(func() mem.Addr {
		size, refs := storageOf(f)
		c := f.Owner().Context()
		switch data := f.Data(); {
		case data != nil:
			return rt.cellOf(c, mem.AddrOf(data))
		case f.IsThreadStatic():
			return rt.cellOf(c, mem.Addr(rt.statics.addThreadStatic(c, size, refs)))
		}
		storage := rt.AllocIn(c, size)
		rt.statics.addRoots(c, storage, refs)
		return storage
	})
}

func (rt *Runtime) cellOf(c *types.Context, value mem.Addr) mem.Addr {
	cell := rt.AllocIn(c, mem.WordSize)
	cell.SetWord(value)
	return cell
}

func (s *statics) addThreadStatic(c *types.Context, size int, refs []int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := max(s.threadSize, int(unsafe.Sizeof(abi.Context{})))
	if start+size > threadStaticsSize {
		panic(mem.ErrArenaFull)
	}
	s.threadSize = mem.AlignUp(start+size, mem.WordSize)
	for _, offset := range refs {
		s.rootsOf(c).perThread = append(s.rootsOf(c).perThread, start+offset)
	}
	return start
}

// Static returns the address of a static field, as this thread sees it. It runs no type initializer.
func (t *Thread) Static(f *types.Field) mem.Addr {
	switch cell := t.StaticCell(f); {
	case f.Data() != nil:
		return cell.Word()
	case f.IsThreadStatic():
		return t.Context.Self + cell.Word()
	default:
		return cell
	}
}

// StaticBytes implements [importer.Facts].
func (rt *Runtime) StaticBytes(f *types.Field) []byte { return rt.StaticCell(f).Bytes(f.Type().Size()) }

// StaticClass implements [importer.Facts]. It is for goroutines that the collector does not stop.
func (rt *Runtime) StaticClass(f *types.Field) *types.Type {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	if storage := mem.Addr(rt.fields.At(f.ID()).storage.Load()); storage != 0 && storage.Word() != 0 {
		return rt.TypeOf(Object(storage.Word()))
	}
	return nil
}

// literals is the table of interned strings. Each has a cell, since string.Intern may add one that is in the heap.
type literals struct {
	mu    sync.Mutex
	cells map[types.Literal]mem.Addr
}

// LiteralCell returns the cell that holds the interned string of some text.
func (rt *Runtime) LiteralCell(text types.Literal) mem.Addr {
	return rt.intern(text, func() mem.Addr {
		s := rt.frozen(rt.Default, rt.Core.String, len(text)/2)
		mem.Store(s.At(abi.LengthOffset), int32(len(text)/2))
		copy(s.At(abi.StringCharsOffset).Bytes(len(text)), text)
		heap.Header(s.Addr()).Or(uint32(abi.HeaderInterned))
		return rt.cellOf(rt.Default, s.Addr())
	})
}

func (rt *Runtime) intern(text types.Literal, create func() mem.Addr) mem.Addr {
	rt.literals.mu.Lock()
	defer rt.literals.mu.Unlock()
	cell, ok := rt.literals.cells[text]
	if !ok && create != nil {
		cell = create()
		rt.literals.cells[text] = cell
	}
	return cell
}

func literalOf(s Object) types.Literal {
	return types.Literal(s.At(abi.StringCharsOffset).Bytes(2 * s.Len()))
}

// Intern returns the interned string that equals s, which s becomes if there is none.
func (t *Thread) Intern(s Object) Object {
	if known := t.Interned(s); known != 0 {
		return known
	}
	return t.Load(t.intern(t.internKey(s), func() mem.Addr {
		heap.Header(s.Addr()).Or(uint32(abi.HeaderInterned))
		return t.Hold(t.Default, s)
	}))
}

// Interned returns the interned string that equals s, or null.
func (t *Thread) Interned(s Object) Object {
	// The usual case copies nothing.
	text := s.At(abi.StringCharsOffset).Bytes(2 * s.Len())
	t.literals.mu.Lock()
	first := t.literals.cells[types.Literal(text)]
	if t.literals.mu.Unlock(); first == 0 {
		return 0
	}
	if known := t.Load(first); bytes.Equal(known.At(abi.StringCharsOffset).Bytes(2*known.Len()), text) {
		return known
	}
	if cell := t.intern(t.internKey(s), nil); cell != 0 {
		return t.Load(cell)
	}
	return 0
}

// internKey skips entries whose strings have been written to through a pointer, which .NET no longer finds either.
func (t *Thread) internKey(s Object) types.Literal {
	for key := literalOf(s); ; key += "\x00" {
		if cell := t.intern(key, nil); cell == 0 || literalOf(Object(cell.Word())) == literalOf(s) {
			return key
		}
	}
}
