package gc

import (
	"math/bits"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

//go:norace
func (h *Heap) isMarked(object mem.Addr) bool {
	bit := (object - h.space.Base) / word
	return h.marks[bit/64]&(1<<(bit%64)) != 0
}

func (h *Heap) mark(object mem.Addr) {
	bit := (object - h.space.Base) / word
	h.marks[bit/64] |= 1 << (bit % 64)
}

// markFirst marks an object, and reports whether no other thread had.
func (h *Heap) markFirst(object mem.Addr) bool {
	bit := (object - h.space.Base) / word
	return atomic.OrUint64(&h.marks[bit/64], 1<<(bit%64))&(1<<(bit%64)) == 0
}

func (h *Heap) marksOf(b blockIndex) []uint64 { return h.marks[int(b)*marksPerBlock:][:marksPerBlock] }

func (h *Heap) linesOf(b blockIndex) []bool { return h.lines[int(b)*linesPerBlock:][:linesPerBlock] }

// useLines notes that size bytes from start are taken.
func (h *Heap) useLines(start mem.Addr, size mem.Size) {
	offset := int(start - h.space.Base)
	for line := offset >> lineShift; line <= (offset+int(size)-1)>>lineShift; line++ {
		h.lines[line] = true
	}
}

// markedAtOrBefore returns the last marked object of a block that starts at or before an address in it, or 0.
func (h *Heap) markedAtOrBefore(at mem.Addr) mem.Addr {
	bit := int(at-h.space.Base) / word
	index := bit / 64
	found := h.marks[index] & (2<<(bit%64) - 1)
	for found == 0 {
		if index%marksPerBlock == 0 {
			return 0
		}
		index--
		found = h.marks[index]
	}
	return h.space.Base.Add(mem.Offset((index*64 + bits.Len64(found) - 1) * word))
}

// eachMarked calls visit for the marked objects that start in [from, to). Both are multiples of a card.
func (h *Heap) eachMarked(from, to mem.Addr, visit func(object mem.Addr)) {
	for at := from; at < to; at += 64 * word {
		for found := h.marks[(at-h.space.Base)/(64*word)]; found != 0; found &= found - 1 {
			visit(at.Add(mem.Offset(bits.TrailingZeros64(found) * word)))
		}
	}
}

// usedLines returns how many of a block's lines are taken.
func (h *Heap) usedLines(b blockIndex) (used int) {
	for _, isUsed := range h.linesOf(b) {
		if isUsed {
			used++
		}
	}
	return used
}
