package gc

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
)

func (s *space) linesOf(b blockIndex) []epoch { return s.lines[int(b)*linesPerBlock:][:linesPerBlock] }

// useLines notes that live objects take size bytes from start, all in one block.
//
//go:norace
func (s *space) useLines(start mem.Addr, size mem.Size) {
	offset := uint(start - s.Base)
	for line := offset >> lineShift; line <= (offset+uint(size)-1)>>lineShift; line++ {
		s.lines[line] = s.epoch
	}
	// Threads may lose each other's additions, which only makes a block seem sparser than it is.
	s.live[offset>>blockShift] += uint16(size)
}

// lineWordsOf views a block's lines, eight to a word. Each of the two epochs is one bit.
func (s *space) lineWordsOf(b blockIndex) *[linesPerBlock / 8]uint64 {
	return mem.At[[linesPerBlock / 8]uint64](mem.AddrOf(s.linesOf(b)))
}

// usedLines returns how many of a block's lines are taken.
func (s *space) usedLines(b blockIndex) (used int) {
	for _, eight := range s.lineWordsOf(b) {
		used += bits.OnesCount64(eight)
	}
	return used
}

// sweepLines frees the lines of a block that were not in use in this epoch, and returns how many are left.
func (s *space) sweepLines(b blockIndex) (used int) {
	const inEachByte = 0x0101010101010101
	words := s.lineWordsOf(b)
	for i := range words {
		words[i] &= uint64(s.epoch) * inEachByte
	}
	return s.usedLines(b)
}

// holeIn returns the first run of free lines in a part of one block, or an empty region at the part's end.
func (s *space) holeIn(part mem.Region) mem.Region {
	lines := s.lines[(part.Base-s.Base)>>lineShift:][:part.Size>>lineShift]
	first := 0
	for first < len(lines) && lines[first] != 0 {
		first++
	}
	end := first
	for end < len(lines) && lines[end] == 0 {
		end++
	}
	return part.Sub(mem.Offset(first*lineSize), mem.Size((end-first)*lineSize))
}

// takeHole cuts a part of a block down to what follows its first hole, and returns the hole.
func (s *space) takeHole(part *mem.Region) mem.Region {
	if part.Size == 0 {
		return *part
	}
	hole := s.holeIn(*part)
	*part = mem.Region{Base: hole.End(), Size: mem.Size(part.End() - hole.End())}
	return hole
}
