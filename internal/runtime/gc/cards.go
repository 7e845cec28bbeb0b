package gc

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
)

// scanCards follows the references that were written into old objects since the last collection.
//
//go:norace
func (t *tracer) scanCards() {
	// maxGray is as many as repay tracing in parallel.
	const maxGray = 4 * parallelAfter
	h, visit := t.heap, t.visit
	for b := range h.top {
		start := h.space.startOf(b)
		cards := h.space.cardsOf(b)
		for i, eight := range cards {
			if eight == 0 {
				continue
			}
			cards[i] = 0
			for ; eight != 0 && !t.full; eight &= eight - 1 {
				t.scanCard(b, start.Add(mem.Offset((i*8+bits.TrailingZeros64(eight)/8)*cardSize)), visit)
			}
			if len(t.gray) > maxGray {
				t.drain()
			}
		}
	}
}

func (t *tracer) scanCard(b blockIndex, from mem.Addr, visit func(slot mem.Addr)) {
	h, to := t.heap, from+cardSize
	switch h.space.states[b] {
	case large:
		if object := h.space.largeAt(from); object != 0 && h.space.isMarked(object) {
			eachSlot(object, from, to, visit)
		}
	case old, pinned:
		if from > h.space.startOf(b) {
			if object := h.space.markedAtOrBefore(from - word); object != 0 {
				eachSlot(object, from, to, visit)
			}
		}
		h.space.eachMarked(from, to, func(object mem.Addr) { eachSlot(object, from, to, visit) })
	}
}
