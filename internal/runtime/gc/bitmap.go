package gc

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

const (
	// bitmapWordSpan is how many bytes of the heap one word of a bitmap covers.
	bitmapWordSpan      = 64 * word
	bitmapWordsPerBlock = blockSize / bitmapWordSpan
)

// A bitmap has a bit for each word of the heap. Its methods take only addresses in the heap.
type bitmap struct {
	// origin is where the bit for address zero would lie.
	origin mem.Addr
}

func newBitmap(table, heap mem.Addr) bitmap { return bitmap{origin: table - heap/bitmapWordSpan*word} }

func bitOf(at mem.Addr) uint64 { return 1 << (at / word % 64) }

func (m bitmap) word(at mem.Addr) *uint64 { return mem.At[uint64](m.origin + at/bitmapWordSpan*word) }

func (m bitmap) ofBlock(start mem.Addr) []uint64 {
	return mem.Slice[uint64](m.origin+start/bitmapWordSpan*word, bitmapWordsPerBlock)
}

func (m bitmap) has(at mem.Addr) bool { return *m.word(at)&bitOf(at) != 0 }

func (m bitmap) set(at mem.Addr) { *m.word(at) |= bitOf(at) }

func (m bitmap) unset(at mem.Addr) { *m.word(at) &^= bitOf(at) }

// setFirst sets a bit, and reports whether no other thread had.
func (m bitmap) setFirst(at mem.Addr) bool {
	return atomic.OrUint64(m.word(at), bitOf(at))&bitOf(at) == 0
}

// unsetFirst clears a bit, and reports whether no other thread had.
func (m bitmap) unsetFirst(at mem.Addr) bool {
	return atomic.AndUint64(m.word(at), ^bitOf(at))&bitOf(at) != 0
}
