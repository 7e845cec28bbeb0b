package lifetime

import (
	"math/bits"
	"slices"
)

// A Set has a bit for each of some things.
type Set []uint32

// Has reports whether a bit is set.
func (s Set) Has(bit int) bool { return s[bit/32]&(1<<(bit%32)) != 0 }

// Add sets a bit.
func (s Set) Add(bit int) { s[bit/32] |= 1 << (bit % 32) }

// Remove clears a bit.
func (s Set) Remove(bit int) { s[bit/32] &^= 1 << (bit % 32) }

// All yields the bits that are set.
func (s Set) All(yield func(bit int) bool) {
	for i, cell := range s {
		for ; cell != 0; cell &= cell - 1 {
			if !yield(i*32 + bits.TrailingZeros32(cell)) {
				return
			}
		}
	}
}

func (s Set) keepOnly(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// addAll reports whether that changed the set.
func (s Set) addAll(other Set) (hasGrown bool) {
	for i, cell := range other {
		hasGrown = hasGrown || cell&^s[i] != 0
		s[i] |= cell
	}
	return hasGrown
}

// Sets is a list of sets of one size, in memory that it reuses. The zero value is ready for Reset.
type Sets struct {
	cells []uint32
	width int
}

// Reset makes it hold some empty sets.
func (ss *Sets) Reset(count, size int) {
	ss.width = (size + 31) / 32
	ss.cells = slices.Grow(ss.cells[:0], count*ss.width)[:count*ss.width]
	clear(ss.cells)
}

// At returns one of the sets.
func (ss *Sets) At(index int) Set { return ss.cells[index*ss.width:][:ss.width] }
