package heap

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A rank numbers the objects by their addresses, from zero.
type rank uint32

// A bitSet has one bit for each of some numbers.
type bitSet []uint64

func newBitSet(size int) bitSet { return make(bitSet, size/64+1) }

func (s bitSet) has(n int) bool { return s[n/64]&(1<<(n%64)) != 0 }

func (s bitSet) add(n int) { s[n/64] |= 1 << (n % 64) }

// grain is less than the size of any object, so no two start in the same.
const grain = 2 * mem.WordSize

// An index finds an object's rank with no table of addresses: it counts the objects that start before it.
type index struct {
	extent mem.Region
	// starts has a bit for each grain. before counts the bits that precede each of its words.
	starts bitSet
	before []rank

	count int
	size  mem.Size
}

func newIndex(h *gc.Heap) *index {
	x := new(index)
	lowest := ^mem.Addr(0)
	var highest mem.Addr
	h.EachObject(func(object mem.Addr) {
		lowest = min(lowest, object)
		highest = max(highest, object)
		x.count++
		x.size += gc.SizeOf(object)
	})
	if x.count == 0 {
		return x
	}
	x.extent = mem.Region{Base: lowest, Size: mem.Size(highest-lowest) + 1}
	x.starts = newBitSet(int(x.extent.Size / grain))
	h.EachObject(func(object mem.Addr) { x.starts.add(int((object - lowest) / grain)) })
	x.before = make([]rank, len(x.starts))
	for i := 1; i < len(x.starts); i++ {
		x.before[i] = x.before[i-1] + rank(bits.OnesCount64(x.starts[i-1]))
	}
	return x
}

// rankOf fails for null, and for what lies outside the heap, such as a literal.
func (x *index) rankOf(object mem.Addr) (rank, bool) {
	if !x.extent.Contains(object) {
		return 0, false
	}
	place := uint((object - x.extent.Base) / grain)
	word := x.starts[place/64]
	bit := uint64(1) << (place % 64)
	return x.before[place/64] + rank(bits.OnesCount64(word&(bit-1))), word&bit != 0
}
