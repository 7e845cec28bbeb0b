package vm

import (
	"sync"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// threadStaticsSize bounds the thread statics of a runtime. They follow each thread's context.
const threadStaticsSize = 4 << 20

// A rootSet lists slots outside the heap that hold references.
type rootSet struct {
	slots []mem.Addr
	// perThread lists those of thread statics, as distances from a context.
	perThread []int
}

func (s *rootSet) visit(v gc.Visitor, threads []*Thread) {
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
	// rooted lists those of the domains that have roots. A dynamic method's has none, and so costs a minor collection nothing.
	domains, rooted []*domain
	byContext       map[*types.Context]*domain
	data, code      chunkPool
}

// rootsOf is for adding some.
func (s *statics) rootsOf(c *types.Context) *rootSet {
	d := s.domainOf(c)
	if d == nil {
		return &s.permanent
	}
	if len(d.slots)+len(d.perThread) == 0 {
		s.rooted = append(s.rooted, d)
	}
	return &d.rootSet
}

func (s *statics) addRoots(c *types.Context, base mem.Addr, offsets []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, offset := range offsets {
		roots := s.rootsOf(c)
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
		roots := s.rootsOf(c)
		roots.perThread = append(roots.perThread, start+offset)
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
