// Package shadow is what checked code and the checker agree on: what is known of each value beside its bits.
//
// Every value has a mask of its undefined bits, and every word a [Tag] that says which allocation it points into. In
// memory both lie at a fixed distance from the address: a byte of mask for each byte, and a tag for each aligned word,
// which belongs to the last value that was stored starting there. References have neither.
package shadow

import (
	"fmt"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const (
	// AddressMask keeps what tells a runtime's addresses apart. Its mappings lie closer together than that.
	AddressMask = 1<<38 - 1
	// TagDistance is how far a word's tag lies from its mask.
	TagDistance = span + skew
	VerdictBits = 16
	// margin lets an access add its offset after masking.
	margin = 1 << 32
	span   = AddressMask + 1
	// skew is a third of a page past a whole one, in cache lines. A value, its mask and its tag are used together, and
	// processors that tell addresses apart by their low bits stall if those are equal.
	skew = 4096 + 21*64
)

// Memory is the shadow of all of a runtime's memory, and its records.
type Memory struct {
	// Masks is where the mask of address zero lies, and Records the record of offset zero.
	Masks, Records mem.Addr
	// Verdicts is a table of 1<<VerdictBits words, in which checked code remembers what the checker has allowed.
	Verdicts mem.Addr
	region   mem.Region
}

// New reserves the shadow. Only the pages that are used cost memory.
func New() (*Memory, error) {
	// A multiple of the span, so that what is mapped before and after the shadow does not share any.
	region, err := mem.Reserve(3 * span)
	if err != nil {
		return nil, fmt.Errorf("the checker needs 768 GB of address space, though not of memory: %w", err)
	}
	verdicts := region.Base + RecordSpace
	return &Memory{Records: region.Base, Verdicts: verdicts, Masks: verdicts + 2*margin + skew, region: region}, nil
}

// Close frees the shadow.
func (m *Memory) Close() error { return m.region.Release() }

func (m *Memory) maskAt(at mem.Addr) mem.Addr { return m.Masks + at&AddressMask }

// Undefined views the masks of some bytes.
func (m *Memory) Undefined(r mem.Region) []byte { return m.maskAt(r.Base).Bytes(r.Size) }

// Tag views that of the word which holds an address.
func (m *Memory) Tag(at mem.Addr) *Tag {
	return mem.At[Tag](m.maskAt(at)&^(mem.WordSize-1) + TagDistance)
}

// Tags views those of the words of a region.
func (m *Memory) Tags(r mem.Region) []Tag {
	return mem.Slice[Tag](m.maskAt(r.Base)&^(mem.WordSize-1)+TagDistance, int((r.Size+mem.WordSize-1)/mem.WordSize))
}

// Clear makes a region defined, with no tags.
func (m *Memory) Clear(r mem.Region) {
	m.Define(r)
	zero(mem.AddrOf(m.Tags(r)), mem.Words(len(m.Tags(r))))
}

// Define makes a region defined, and keeps its tags.
func (m *Memory) Define(r mem.Region) { zero(m.maskAt(r.Base), r.Size) }

// Undefine makes a region undefined.
func (m *Memory) Undefine(r mem.Region) {
	masks := m.Undefined(r)
	if len(masks) > 0 {
		masks[0] = 0xFF
	}
	for done := 1; done < len(masks); done *= 2 {
		copy(masks[done:], masks[:done])
	}
}

// zero gives the pages of a large range back, since most are never written again.
func zero(start mem.Addr, size mem.Size) {
	const large = 256 << 10
	first := mem.AlignUp(start, mem.Addr(mem.PageSize))
	pages := mem.Region{Base: first, Size: (size - mem.Size(first-start)) &^ (mem.PageSize - 1)}
	if size < large || pages.Discard() != nil {
		mem.Clear(start, size)
		return
	}
	mem.Clear(start, mem.Size(first-start))
	mem.Clear(pages.End(), mem.Size(start.After(size)-pages.End()))
}

// Copy gives a region the shadow of another.
func (m *Memory) Copy(to, from mem.Addr, size mem.Size) {
	mem.Copy(m.maskAt(to), m.maskAt(from), size)
	copy(m.Tags(mem.Region{Base: to, Size: size}), m.Tags(mem.Region{Base: from, Size: size}))
}

// A TraceID names a stack that the checker keeps. Zero is none.
type TraceID uint32

// The shadow of an object's header holds no mask and no tag, but these, and so moves with the object.
type (
	// Status lies in place of the mask.
	Status struct {
		Pins      int32
		Allocated TraceID
	}
	// History lies in place of the tag. For an array of a pool, it says where that was rented and returned.
	History struct{ Pinned, Unpinned TraceID }
)

// The layout of both.
const (
	StatusPins      = mem.Offset(unsafe.Offsetof(Status{}.Pins))
	StatusAllocated = mem.Offset(unsafe.Offsetof(Status{}.Allocated))
	HistoryPinned   = mem.Offset(unsafe.Offsetof(History{}.Pinned))
	HistoryUnpinned = mem.Offset(unsafe.Offsetof(History{}.Unpinned))
)

// Status views that of an object.
func (m *Memory) Status(object mem.Addr) *Status {
	return mem.At[Status](m.maskAt(object) - abi.HeaderSize)
}

// History views that of an object.
func (m *Memory) History(object mem.Addr) *History {
	return mem.At[History](m.maskAt(object) - abi.HeaderSize + TagDistance)
}
