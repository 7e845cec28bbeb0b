package gc

import (
	"math/bits"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

const word = mem.WordSize

func flagsOf(methodTable mem.Addr) abi.MTFlag {
	return mem.Load[abi.MTFlag](methodTable.Add(abi.MTFlags))
}

// A layout is the first word of a MethodTable: its flags, and above them its base size.
type layout uint64

func layoutOf(methodTable mem.Addr) layout { return layout(methodTable.LoadAddr()) }

func (l layout) has(flag abi.MTFlag) bool { return abi.MTFlag(l)&flag != 0 }

// sizeFor has no branch, and is inlined.
func (l layout) sizeFor(length uint32) mem.Size {
	component := mem.Size(l) & mem.Size(abi.ComponentSizeMask) & mem.Size(int32(l)>>31)
	return (mem.Size(l>>32) + mem.Size(length)*component + word - 1) &^ (word - 1)
}

// SizeFor returns the size of an object of a type, header included. The length counts only for arrays and strings.
func SizeFor(methodTable mem.Addr, length int) mem.Size {
	return layoutOf(methodTable).sizeFor(uint32(length))
}

// SizeOf returns the size of an object, header included.
func SizeOf(object mem.Addr) mem.Size {
	return layout(object.LoadAddr().LoadAddr()).sizeFor(lengthOf(object))
}

func lengthOf(object mem.Addr) uint32 {
	return uint32((object + mem.Addr(abi.LengthOffset)).LoadAddr())
}

// Header gives atomic access to an object's [abi.Header].
func Header(object mem.Addr) *atomic.Uint32 { return mem.At[atomic.Uint32](object - abi.HeaderSize) }

func headerOf(object mem.Addr) *abi.Header { return mem.At[abi.Header](object - abi.HeaderSize) }

// A RefMap lists where an instance holds references: a count, then that many offsets, all of 32 bits. For an array the
// offsets are within one element, and otherwise from the object's address.
type RefMap []uint32

// NewRefMap encodes ascending offsets.
func NewRefMap(offsets []mem.Offset, bias mem.Offset) RefMap {
	m := RefMap{uint32(len(offsets))}
	for _, offset := range offsets {
		m = append(m, uint32(offset+bias))
	}
	return m
}

// Bits returns the value for [abi.MTRefBits] of a type that is no array.
func (m RefMap) Bits() (bits uint64) {
	for _, offset := range m[1:] {
		if offset >= 64*word {
			return 0
		}
		bits |= 1 << (offset / word)
	}
	return bits
}

func refOffsets(methodTable mem.Addr) []uint32 {
	m := (methodTable.Add(abi.MTRefMap)).LoadAddr()
	return mem.Slice[uint32](m+4, int(mem.Load[uint32](m)))
}

// refBitsOf returns a bit for each word of a gray entry's object that holds a reference, or 0 if it is not so simple.
func refBitsOf(entry mem.Addr) uint64 {
	if entry&unfinished != 0 {
		return 0
	}
	return mem.Load[uint64](entry.LoadAddr().Add(abi.MTRefBits))
}

func slotOfLowestBit(object mem.Addr, refs uint64) mem.Addr {
	return object + mem.Addr(bits.TrailingZeros64(refs))*word
}

// appendSlots appends the reference slots of an object that lie in [from, to), and are not null.
func appendSlots(slots []mem.Addr, object, from, to mem.Addr) []mem.Addr {
	methodTable := object.LoadAddr()
	flags := flagsOf(methodTable)
	if flags&abi.ContainsReferences == 0 {
		return slots
	}
	first := object
	stride := mem.Addr(0)
	count := 1
	if flags&abi.HasComponentSize != 0 {
		first = object.Add(mem.Offset(mem.Load[uint32](methodTable.Add(abi.MTBaseSize))) - abi.HeaderSize)
		stride = mem.Addr(flags & abi.ComponentSizeMask)
		count = int(lengthOf(object))
		if stride == word {
			return appendWords(slots, max(first, from), min(first.Add(mem.WordOffset(count)), to))
		}
		if from > first {
			skipped := (from - first) / stride
			first, count = first+skipped*stride, count-int(skipped)
		}
	}
	offsets := refOffsets(methodTable)
	for element := first; count > 0 && element < to; element, count = element+stride, count-1 {
		for _, offset := range offsets {
			if slot := element + mem.Addr(offset); from <= slot && slot < to && slot.LoadAddr() != 0 {
				slots = append(slots, slot)
			}
		}
	}
	return slots
}

func appendWords(slots []mem.Addr, from, to mem.Addr) []mem.Addr {
	for slot := from; slot < to; slot += word {
		if slot.LoadAddr() != 0 {
			slots = append(slots, slot)
		}
	}
	return slots
}

// shortSize is that of the objects which are copied faster without a call.
const shortSize = 16 * word

// copyShort copies an object with its header, in pieces of which the last two may overlap.
func copyShort(to, from mem.Addr, size mem.Size) {
	type piece = [2]uint64
	for at := mem.Addr(size) - 3*word; at < shortSize; at -= 2 * word {
		*mem.At[piece](to + at) = *mem.At[piece](from + at)
	}
	*mem.At[piece](to - abi.HeaderSize) = *mem.At[piece](from - abi.HeaderSize)
}

// holds reports whether an address points into an object or just past it. The next object's header lies there, so no
// address belongs to two objects.
func holds(object, address mem.Addr) bool {
	return object <= address && address <= object.After(SizeOf(object)-abi.HeaderSize)
}
