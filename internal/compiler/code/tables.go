package code

import (
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Tables says what the runtime must know of a function's code: the place in IL and the handler of each instruction, what is dead there,
// where its probes lie, and the layout of its frame.
// It holds no pointer, and refers to entities by their index in [Object.Names].
type Tables []byte

// A tableID names one of the packed tables, which follow each other in this order.
type tableID uint8

const (
	siteTable    tableID = iota // origin, IL offset, start, 1 + handler, dead set; sorted by start
	originTable                 // the origin and IL offset of the call that each origin was inlined at
	handlerTable                // kind, type, pad, filter, 1 + next
	usageTable                  // the fields of a Usage, or nothing
	deadTable                   // the cells of the dead sets
	probeTable                  // IL offset, place in the profile, counters; sorted
	frameTable                  // the size, the spare room and then each local of a Frame, or nothing
)

var columnsOf = [...]int{siteTable: 5, originTable: 2, handlerTable: 5, usageTable: 5, deadTable: 1, probeTable: 3, frameTable: 1}

func (t Tables) table(id tableID) (p packed) {
	for _, columns := range columnsOf[:id+1] {
		t = p.open(t, columns)
	}
	return p
}

// A NameIndex is an index in [Object.Names].
type NameIndex int32

// An Origin numbers the methods whose IL a function holds, from 1. Those are the first of its names.
type Origin int32

// NoOrigin is that of the caller of the function's own method.
const NoOrigin Origin = 0

// Name returns which name is the origin's call target.
func (o Origin) Name() NameIndex { return NameIndex(o - 1) }

// A Place is an [ir.Pos] in the tables.
type Place struct {
	Origin Origin
	Offset int32
}

func placeIn(p *packed, row int) Place { return Place{Origin(p.cell(row, 0)), int32(p.cell(row, 1))} }

// A Site describes a run of instructions.
type Site struct {
	Place   Place
	Handler HandlerIndex
	Dead    DeadSet
}

// SiteAt returns the site of the instruction that holds the given byte. For a return address, ask for the byte before.
func (t Tables) SiteAt(offset Offset) Site {
	const startColumn, handlerColumn, deadColumn = 2, 3, 4
	sites := t.table(siteTable)
	row := sites.firstFrom(startColumn, uint32(offset)+1) - 1
	if row < 0 {
		return Site{Handler: NoHandler}
	}
	return Site{placeIn(&sites, row), HandlerIndex(sites.cell(row, handlerColumn)) - 1, DeadSet(sites.cell(row, deadColumn))}
}

// OriginCount returns how many origins there are.
func (t Tables) OriginCount() int { return t.table(originTable).rows }

// CallerOf returns the call that an origin was inlined at.
func (t Tables) CallerOf(o Origin) Place {
	origins := t.table(originTable)
	return placeIn(&origins, int(o-1))
}

// HandlerIndex numbers a function's handlers, or is NoHandler.
type HandlerIndex int32

// NoHandler ends a chain of handlers.
const NoHandler HandlerIndex = -1

// IndexOf returns the index of a handler, which may be nil, in a function whose handlers are numbered.
func IndexOf(h *ir.Handler) HandlerIndex {
	if h == nil {
		return NoHandler
	}
	return HandlerIndex(h.Index)
}

// Handler is an ir.Handler in code.
type Handler struct {
	Kind ir.HandlerKind
	// Type is what a catch block catches.
	Type NameIndex
	// Pad is jumped to, and Filter is called, with the method's frame pointer in place, the exception as the first
	// result of a call would be, and the token as the second. The pad sets the stack pointer itself.
	Pad, Filter Offset
	Next        HandlerIndex
}

// Handler returns one of the function's handlers.
func (t Tables) Handler(index HandlerIndex) Handler {
	handlers := t.table(handlerTable)
	row := int(index)
	return Handler{
		Kind:   ir.HandlerKind(handlers.cell(row, 0)),
		Type:   NameIndex(handlers.cell(row, 1)),
		Pad:    Offset(handlers.cell(row, 2)),
		Filter: Offset(handlers.cell(row, 3)),
		Next:   HandlerIndex(handlers.cell(row, 4)) - 1,
	}
}

// Probes yields them in the order of their IL. An instruction in a finally block has several.
func (t Tables) Probes(yield func(ir.Probe) bool) {
	probes := t.table(probeTable)
	for row := range probes.rows {
		if !yield(ir.Probe{Offset: int32(probes.cell(row, 0)), At: int32(probes.cell(row, 1)), Counters: int32(probes.cell(row, 2))}) {
			return
		}
	}
}

// Frame returns nil unless the code counts its loops, or is for a debugger.
func (t Tables) Frame() *Frame {
	numbers := t.table(frameTable)
	if numbers.rows == 0 {
		return nil
	}
	frame := &Frame{Size: int32(numbers.cell(0, 0)), Spare: int32(numbers.cell(1, 0))}
	for row := 2; row < numbers.rows; row++ {
		frame.Locals = append(frame.Locals, int32(numbers.cell(row, 0))-frame.Size)
	}
	return frame
}
