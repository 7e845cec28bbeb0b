package code

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Mark says that the instructions from Start up to the next mark have one place in IL, one handler and one dead set.
type Mark struct {
	Start   Offset
	Handler HandlerIndex
	Dead    DeadSet
	Pos     ir.Pos
}

// A Layout is what a back end has decided about a function, besides its bytes.
type Layout struct {
	// Marks is sorted by Start.
	Marks []Mark
	// OffsetOf returns where a block starts.
	OffsetOf func(*ir.Block) Offset
	// Frame is set in code that counts its loops.
	Frame *Frame
	Usage Usage
	// DeadCells has the dead sets, one after the other.
	DeadCells []uint32
}

// An Encoder writes the tables of one function at a time, and reuses its memory. The zero value is ready.
type Encoder struct {
	bytes []byte
	names []ir.Entity
	// cells is the table that is being written, and callers the table of origins.
	cells, callers []uint32
	origins        map[*ir.Origin]Origin
}

// Describe gives an object the tables, names and profile of a function whose handlers are numbered.
func (e *Encoder) Describe(object *Object, f *ir.Func, layout Layout) {
	e.bytes, e.names = e.bytes[:0], e.names[:0]
	e.writeSites(layout.Marks)
	e.writeHandlers(f.Handlers, layout.OffsetOf)
	e.writeUsage(layout.Usage)
	e.bytes = appendPacked(e.bytes, columnsOf[deadTable], layout.DeadCells)
	e.writeProbes(f.Probes)
	e.writeFrame(layout.Frame)
	object.Tables = slices.Clone(e.bytes)
	object.Names = slices.Clone(e.names)
	object.ProfileSize = f.ProfileSize
}

func (e *Encoder) finishTable(id tableID) {
	e.bytes = appendPacked(e.bytes, columnsOf[id], e.cells)
	e.cells = e.cells[:0]
}

// writeSites also writes the origins that they have.
func (e *Encoder) writeSites(marks []Mark) {
	if e.origins == nil {
		e.origins = map[*ir.Origin]Origin{}
	}
	var last *ir.Origin
	number := NoOrigin
	for _, mark := range marks {
		if mark.Pos.Origin != last {
			last = mark.Pos.Origin
			number = e.numberOf(last)
		}
		e.cells = append(e.cells, uint32(number), uint32(mark.Pos.Offset), uint32(mark.Start), uint32(mark.Handler+1), uint32(mark.Dead))
	}
	e.finishTable(siteTable)
	e.bytes = appendPacked(e.bytes, columnsOf[originTable], e.callers)
	e.callers = e.callers[:0]
	clear(e.origins)
}

// numberOf adds an origin that is new, after its caller's.
func (e *Encoder) numberOf(origin *ir.Origin) Origin {
	if known, ok := e.origins[origin]; ok || origin == nil {
		return known
	}
	caller := e.numberOf(origin.Caller.Origin)
	e.callers = append(e.callers, uint32(caller), uint32(origin.Caller.Offset))
	e.names = append(e.names, origin.Method)
	e.origins[origin] = Origin(len(e.names))
	return Origin(len(e.names))
}

func (e *Encoder) writeHandlers(handlers []*ir.Handler, offsetOf func(*ir.Block) Offset) {
	for _, h := range handlers {
		var class NameIndex
		if h.Type != nil {
			class = NameIndex(len(e.names))
			e.names = append(e.names, h.Type)
		}
		var filter Offset
		if h.Filter != nil {
			filter = offsetOf(h.Filter)
		}
		e.cells = append(e.cells, uint32(h.Kind), uint32(class), uint32(offsetOf(h.Pad)), uint32(filter), uint32(IndexOf(h.Next)+1))
	}
	e.finishTable(handlerTable)
}

func (e *Encoder) writeUsage(u Usage) {
	if u.Saved != 0 || u.SetCells > 0 {
		e.cells = append(e.cells, u.Saved, uint32(u.SaveBase/mem.WordSize), u.Unused, uint32(u.Above/mem.WordSize), uint32(u.SetCells))
	}
	e.finishTable(usageTable)
}

func (e *Encoder) writeProbes(probes []ir.Probe) {
	slices.SortStableFunc(probes, func(a, b ir.Probe) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, probe := range probes {
		e.cells = append(e.cells, uint32(probe.Offset), uint32(probe.At), uint32(probe.Counters))
	}
	e.finishTable(probeTable)
}

// writeFrame counts the place of a local from the frame's end, which makes it a small positive number.
func (e *Encoder) writeFrame(frame *Frame) {
	if frame != nil {
		e.cells = append(e.cells, uint32(frame.Size), uint32(frame.Spare))
		for _, local := range frame.Locals {
			e.cells = append(e.cells, uint32(local+frame.Size))
		}
	}
	e.finishTable(frameTable)
}
