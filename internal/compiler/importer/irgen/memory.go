package irgen

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Lookahead knows what the program does next.
type Lookahead interface {
	// IsUsedAtOnce reports whether the value that is being read is used before anything else is written.
	IsUsedAtOnce() bool
}

// A Memory reads, writes and converts values of any type.
type Memory struct {
	Core   *types.Core
	b      *Builder
	shapes *Shapes
	next   Lookahead
}

// NewMemory returns a Memory that writes through b.
func NewMemory(b *Builder, core *types.Core, shapes *Shapes, next Lookahead) Memory {
	return Memory{Core: core, b: b, shapes: shapes, next: next}
}

// Shape returns the shape of a type.
func (m *Memory) Shape(t *types.Type) *Shape { return m.shapes.Of(t) }

// Temp returns a new place in the frame.
func (m *Memory) Temp(s *Shape) Place {
	local := m.b.F.NewLocal(s.Size, s.Type.Align())
	local.Type = s.Type
	return Place{Base: local.Addr}
}

// View reads a value. A struct that stays in memory is not copied, so it must be used before anything is written.
func (m *Memory) View(s *Shape, p Place) Item {
	it := Item{Shape: s}
	if p.needsMark() {
		m.b.Marker.Access(ir.GuardRead, s, p)
	}
	if !s.IsStruct {
		it = Item{Class: s.Type}
	}
	if s.InMemory {
		if p.Flags.Has(ir.MayFault) {
			m.b.CheckNull(p.Base)
		}
		it.Parts[0] = m.b.AddressOf(p)
	}
	for i, part := range s.Parts {
		it.Parts[i] = m.b.LoadScalar(part.Mem, p.Plus(part.Offset))
		p.Flags &^= ir.MayFault
	}
	return it
}

// Load reads a value, which later writes do not change.
func (m *Memory) Load(s *Shape, p Place) Item {
	it := m.View(s, p)
	if s.InMemory && !m.next.IsUsedAtOnce() {
		return m.copyOf(it)
	}
	return it
}

func (m *Memory) copyOf(it Item) Item {
	temp := m.Temp(it.Shape)
	m.Store(it.Shape, temp, it)
	it.Parts[0] = temp.Base
	return it
}

// Store converts a value to a shape, and writes it.
func (m *Memory) Store(s *Shape, p Place, it Item) {
	it = m.Coerce(it, s, false)
	if p.needsMark() {
		m.b.Marker.Store(s, p, it)
	}
	if s.InMemory {
		v := m.blockOperation(ir.OpCopy, s, p, it.Parts[0])
		if s.HasRefs && MayBeInHeap(p.Base) {
			v.Flags |= ir.Barrier
		}
	}
	for i, part := range s.Parts {
		m.b.StoreScalar(part.Mem, p.Plus(part.Offset), it.Parts[i])
		p.Flags &^= ir.MayFault
	}
}

func (m *Memory) blockOperation(op ir.Op, s *Shape, p Place, args ...*ir.Value) *ir.Value {
	if p.Flags.Has(ir.MayFault) {
		m.b.CheckNull(p.Base)
	}
	v := m.b.Op(op, ir.Void, append([]*ir.Value{m.b.AddressOf(p)}, args...)...)
	v.Int = int64(s.Size)
	return v
}

// Zero clears a place, padding included.
func (m *Memory) Zero(s *Shape, p Place) {
	if p.needsMark() {
		m.b.Marker.Access(ir.GuardClear, s, p)
	}
	if !s.InMemory && !s.HasPadding() {
		m.Store(s, p.marked(), m.ZeroItem(s))
	} else {
		m.ZeroBytes(s, p)
	}
}

// ZeroBytes clears a place as one block, without telling the Marker.
func (m *Memory) ZeroBytes(s *Shape, p Place) { m.blockOperation(ir.OpZero, s, p) }

// ZeroItem returns the default value of a type.
func (m *Memory) ZeroItem(s *Shape) (it Item) {
	if s.IsStruct {
		it.Shape = s
	}
	if s.InMemory {
		it.Parts[0] = m.Temp(s).Base
		m.Zero(s, Place{Base: it.Parts[0]})
	}
	for i, part := range s.Parts {
		it.Parts[i] = m.b.F.Const(part.Mem.Widened(), 0)
	}
	return it
}

// Coerce converts an item as storing or passing it does. A small integer is cut only if exact is set, since a store
// cuts it anyway.
func (m *Memory) Coerce(it Item, s *Shape, exact bool) Item {
	switch {
	case it.Shape == s:
		return it
	case s.IsStruct && it.Shape != nil && it.Shape.Size == s.Size:
		return m.Reinterpret(it, it.Shape, s)
	case s.IsStruct && it.Shape == nil && len(s.Parts) == 1:
		it.Parts[0] = m.b.Convert(it.Parts[0], s.Parts[0].Mem, exact)
		it.Shape = s
		return it
	case s.IsStruct, len(s.Parts) == 0:
		Invalid("a value has the wrong type")
	case it.Shape != nil && len(it.Shape.Parts) == 1:
		it.Shape = nil
	}
	it.Parts[0] = m.b.Convert(it.Value(), s.Parts[0].Mem, exact)
	return it
}

// Reinterpret gives a value's bytes another type of the same size.
func (m *Memory) Reinterpret(it Item, from, to *Shape) Item {
	temp := m.Temp(from)
	m.Store(from, temp, it)
	return m.View(to, temp)
}

// FieldOf reads a field, of a given shape, from a struct.
func (m *Memory) FieldOf(it Item, f *types.Field, s *Shape) Item {
	p := Place{Base: it.Parts[0], Offset: f.Offset(), Field: f}
	if !it.Shape.InMemory {
		p.Base = m.Temp(it.Shape).Base
		m.Store(it.Shape, Place{Base: p.Base}, it)
	}
	return m.Load(s, p)
}

// Move copies a block that may overlap its source. Its flags are Barrier if it holds references.
func (m *Memory) Move(to, from, size *ir.Value, flags ir.Flags) {
	m.b.Marker.Move(to, from, size, flags)
	m.b.Flagged(ir.OpMove, ir.Void, flags, to, from, size)
}

// Fill sets a block to a byte.
func (m *Memory) Fill(to, value, size *ir.Value) {
	const mostUnrolled = 64
	m.b.Marker.Fill(to, value, size)
	if value.IsConst(0) && size.Op == ir.OpConst && size.Uint()-1 < mostUnrolled {
		m.b.CheckNull(to)
		m.b.Op(ir.OpZero, ir.Void, to).Int = size.Int
		return
	}
	m.b.Op(ir.OpFill, ir.Void, to, value, size)
}
