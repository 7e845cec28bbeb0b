package mem

import (
	"math"
	"sync/atomic"
)

// A Budget is the memory that the parts of one runtime may use between them. Nil has no limit, and counts nothing.
// It is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of so many bytes, or nil for zero.
func NewBudget(limit Size) *Budget {
	if limit == 0 {
		return nil
	}
	return &Budget{limit: int64(limit)}
}

// Take counts some bytes, unless they do not fit.
func (b *Budget) Take(size Size) bool {
	for b != nil {
		used := b.used.Load()
		if int64(size) > b.limit-used {
			return false
		}
		if b.used.CompareAndSwap(used, used+int64(size)) {
			break
		}
	}
	return true
}

// Overdraw counts bytes that cannot be refused, such as those of the code that reports a full heap.
func (b *Budget) Overdraw(size Size) {
	if b != nil {
		b.used.Add(int64(size))
	}
}

// Give stops counting some bytes.
func (b *Budget) Give(size Size) { b.Overdraw(-size) }

// Limit returns how many bytes it has in all.
func (b *Budget) Limit() Size {
	if b == nil {
		return math.MaxInt
	}
	return Size(b.limit)
}

// Left returns how many more bytes fit. It is negative while the budget is overdrawn.
func (b *Budget) Left() Size {
	if b == nil {
		return math.MaxInt
	}
	return Size(b.limit - b.used.Load())
}
