package gc

import (
	"math/bits"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

//go:norace
func (s *space) isMarked(object mem.Addr) bool {
	bit := (object - s.Base) / word
	return s.marks[bit/64]&(1<<(bit%64)) != 0
}

func (s *space) mark(object mem.Addr) {
	bit := (object - s.Base) / word
	s.marks[bit/64] |= 1 << (bit % 64)
}

// markFirst marks an object, and reports whether no other thread had.
func (s *space) markFirst(object mem.Addr) bool {
	bit := (object - s.Base) / word
	return atomic.OrUint64(&s.marks[bit/64], 1<<(bit%64))&(1<<(bit%64)) == 0
}

func (s *space) marksOf(b blockIndex) []uint64 { return s.marks[int(b)*marksPerBlock:][:marksPerBlock] }

func (s *space) linesOf(b blockIndex) []bool { return s.lines[int(b)*linesPerBlock:][:linesPerBlock] }

// useLines notes that size bytes from start are taken.
func (s *space) useLines(start mem.Addr, size mem.Size) {
	offset := int(start - s.Base)
	for line := offset >> lineShift; line <= (offset+int(size)-1)>>lineShift; line++ {
		s.lines[line] = true
	}
}

// markedAtOrBefore returns the last marked object of a block that starts at or before an address in it, or 0.
func (s *space) markedAtOrBefore(at mem.Addr) mem.Addr {
	bit := int(at-s.Base) / word
	index := bit / 64
	found := s.marks[index] & (2<<(bit%64) - 1)
	for found == 0 {
		if index%marksPerBlock == 0 {
			return 0
		}
		index--
		found = s.marks[index]
	}
	return s.Base.Add(mem.Offset((index*64 + bits.Len64(found) - 1) * word))
}

// eachMarked calls visit for the marked objects that start in [from, to). Both are multiples of a card.
func (s *space) eachMarked(from, to mem.Addr, visit func(object mem.Addr)) {
	for at := from; at < to; at += 64 * word {
		for found := s.marks[(at-s.Base)/(64*word)]; found != 0; found &= found - 1 {
			visit(at.Add(mem.Offset(bits.TrailingZeros64(found) * word)))
		}
	}
}

// usedLines returns how many of a block's lines are taken.
func (s *space) usedLines(b blockIndex) (used int) {
	for _, isUsed := range s.linesOf(b) {
		if isUsed {
			used++
		}
	}
	return used
}
