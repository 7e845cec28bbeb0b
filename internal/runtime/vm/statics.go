package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Statics holds the static fields, and the objects that live as long as a load context does.
type Statics struct {
	rt    *Runtime
	cells types.SideTable[types.FieldID, mem.LazyAddr]
}

// storageOf does not load the type of a reference field.
func storageOf(f *types.Field) (size mem.Size, refs []mem.Offset) {
	if kind, _ := f.ScalarKind(); kind == types.Class || f.Type().IsReference() {
		return mem.WordSize, []mem.Offset{0}
	}
	return f.Type().Size(), f.Type().Layout().Refs
}

// Cell returns what code needs to reach a static field: its storage; for a thread static, a cell that holds its
// distance from the thread's context; and for data in an image, a cell that holds its address.
func (s *Statics) Cell(f *types.Field) mem.Addr {
	return s.cells.At(f.ID()).Get(func() mem.Addr {
		heap := s.rt.LoaderHeap
		size, refs := storageOf(f)
		c := f.Owner().Context()
		switch data := f.Data(); {
		case data != nil:
			return heap.NewCell(c, mem.AddrOf(data))
		case f.IsThreadStatic():
			return heap.NewCell(c, mem.Addr(heap.AllocThreadStatic(c, size, refs)))
		}
		storage := heap.AllocIn(c, size)
		heap.AddRoots(c, storage, refs)
		return storage
	})
}

// CoreCell is Cell for a field of CoreLib.
func (s *Statics) CoreCell(f contract.Field) mem.Addr { return s.Cell(s.rt.Types.CoreField(f)) }

// Address returns that of a static field, as a thread sees it. It runs no type initializer.
func (s *Statics) Address(t *Thread, f *types.Field) mem.Addr {
	cell := s.Cell(f)
	switch {
	case f.Data() != nil:
		return cell.LoadAddr()
	case f.IsThreadStatic():
		return t.Context.Self.Add(mem.Load[mem.Offset](cell))
	}
	return cell
}

// ClassOf returns the class of the object in a static field, or nil. Any goroutine may call it.
func (s *Statics) ClassOf(f *types.Field) (class *types.Type) {
	s.rt.LoaderHeap.BetweenCollections(func() {
		if storage := s.cells.At(f.ID()).Peek(); storage != 0 && storage.LoadAddr() != 0 {
			class = s.rt.Handles.TypeOf(Object(storage.LoadAddr()))
		}
	})
	return class
}

// LiteralCell returns the cell that holds the interned string of some text, for as long as a context lives.
func (s *Statics) LiteralCell(user *types.Context, text types.Literal) mem.Addr {
	return s.rt.LoaderHeap.Literals.Cell(user, text, mem.Addr(s.rt.Handles.ofString()))
}

// Hold returns a slot that keeps an object alive while a context is.
func (s *Statics) Hold(c *types.Context, o Object) mem.Addr {
	slot := s.rt.LoaderHeap.NewCell(c, o.Addr())
	s.rt.LoaderHeap.AddRoots(c, slot, []mem.Offset{0})
	return slot
}

// newFrozen returns an object in the loader heap, which never moves and dies only with a context. The collector does not read it.
func (s *Statics) newFrozen(c *types.Context, class *types.Type) Object {
	table := mem.Addr(s.rt.Handles.HandleOf(class))
	block := s.rt.LoaderHeap.AllocIn(c, gc.SizeFor(table, 0))
	o := Object(block.Add(abi.HeaderSize))
	o.Addr().StoreAddr(table)
	return o
}

// NewFixed returns an object that never moves, and that lives as long as a context and keeps it alive.
func (s *Statics) NewFixed(c *types.Context, class *types.Type) Object {
	o := s.newFrozen(c, class)
	s.rt.LoaderHeap.AddRoots(c, o.Data(), class.Layout().Refs)
	return o
}

// KeepAlive returns an object that keeps a context alive, or null if it needs none.
func (s *Statics) KeepAlive(c *types.Context) Object {
	if !c.IsCollectible() {
		return 0
	}
	return Object(s.rt.LoaderHeap.KeepAlive(c).Get(func() mem.Addr {
		return s.newFrozen(c, s.rt.Types.CoreType(contract.LoaderAllocator)).Addr()
	}))
}
