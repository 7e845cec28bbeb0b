package gc

import (
	"bytes"
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// Barrier returns what the write barrier of generated code needs.
func (h *Heap) Barrier() (abi.CardTable, abi.BarrierFilter) {
	s := &h.space
	return s.cards, abi.BarrierFilter{Heap: s.Region, States: mem.AddrOf(s.states), IsMarking: mem.AddrOf(s.states) - 1}
}

// Store writes a reference through the write barrier.
func (h *Heap) Store(slot, object mem.Addr) {
	slot.StoreAddr(object)
	if h.space.isWatched(object) {
		h.space.cards.Dirty(slot)
	}
}

// Written is the write barrier of a range of bytes.
func (h *Heap) Written(start mem.Addr, size mem.Size) { h.space.cards.DirtyRange(start, size) }

var youngCards = bytes.Repeat([]byte{byte(abi.YoungCard)}, cardsPerBlock)

// eachCardRun gives the cards of a range, in pieces that do not wrap around the table's end.
func (s *space) eachCardRun(r mem.Region, visit func(cards []byte)) {
	for from := r.Base &^ (cardSize - 1); from < r.End(); {
		to := min(from&^(blockSize-1)+blockSize, mem.AlignUp(r.End(), cardSize))
		first := mem.AddrOf(s.cardsOf(s.indexOf(from))) + from%blockSize/cardSize
		visit(first.Bytes(mem.Size(to-from) / cardSize))
		from = to
	}
}

// makeCardsYoung keeps stores to new objects on the barrier's fast path. The cards must be cleaned before the memory is old or free.
func (s *space) makeCardsYoung(r mem.Region) {
	s.eachCardRun(r, func(cards []byte) { copy(cards, youngCards) })
}

func (s *space) cleanCards(r mem.Region) {
	s.eachCardRun(r, func(cards []byte) { clear(cards) })
}

// takeDirtyBlock returns the first block in a range that may have dirty cards, and clears its summary.
func (s *space) takeDirtyBlock(from, end blockIndex) (blockIndex, bool) {
	tableEnd := s.cards.Summary(^mem.Addr(0)) + 1
	for from < end {
		first := s.cards.Summary(s.startOf(from))
		summaries := first.Bytes(min(mem.Size(end-from), mem.Size(tableEnd-first)))
		if i := bytes.IndexByte(summaries, 1); i >= 0 {
			summaries[i] = 0
			return from + blockIndex(i), true
		}
		from += blockIndex(len(summaries))
	}
	return 0, false
}

// cardBatch is about how many dirty cards are fetched at once, so that their cache misses overlap.
const cardBatch = 64

// scanCards cleans the dirty cards. If asked, it follows the references on those of old objects.
func (t *tracer) scanCards(isNeeded bool) {
	// maxGray is as many as repay tracing in parallel.
	const maxGray = 4 * parallelAfter
	s := &t.heap.space
	batch := t.cardBatch[:0]
	for b := blockIndex(0); ; b++ {
		var ok bool
		b, ok = s.takeDirtyBlock(b, t.heap.top)
		if !ok {
			break
		}
		if state := s.states[b]; isNeeded && state != free && state != evacuating {
			batch = s.appendDirtyCards(batch, b)
		}
		clear(s.cardsOf(b))
		if len(batch) >= cardBatch {
			t.scanBatch(batch)
			batch = batch[:0]
		}
		if len(t.gray.entries) > maxGray {
			t.drain()
		}
	}
	t.scanBatch(batch)
	t.cardBatch = batch
}

func (s *space) appendDirtyCards(cards []mem.Addr, b blockIndex) []mem.Addr {
	const dirtyInEachByte = 0x0101010101010101 * uint64(abi.DirtyCard)
	for i, eight := range mem.Slice[uint64](mem.AddrOf(s.cardsOf(b)), cardsPerBlock/8) {
		for eight &= dirtyInEachByte; eight != 0; eight &= eight - 1 {
			cards = append(cards, s.startOf(b).Add(mem.Offset((i*8+bits.TrailingZeros64(eight)/8)*cardSize)))
		}
	}
	return cards
}

//go:norace
func (t *tracer) scanBatch(cards []mem.Addr) {
	const cacheLine = 64
	s := &t.heap.space
	var touched mem.Addr
	for _, card := range cards {
		touched += card.LoadAddr() + (card + cacheLine).LoadAddr() + mem.Addr(*s.starts.word(card))
	}
	t.touched = touched
	slots := t.slots[:0]
	for _, card := range cards {
		if t.showsCards || s.hasWatchedWord(card) {
			slots = s.appendSlotsOnCard(slots, card)
		}
	}
	t.cards += len(cards)
	t.visitAll(slots, t.showsCards)
}

// hasWatchedWord is a quick test that needs to know nothing of the card's objects.
func (s *space) hasWatchedWord(card mem.Addr) bool {
	for _, value := range mem.At[[cardSize / word]mem.Addr](card) {
		if s.stateAt(value) >= abi.WatchedState {
			return true
		}
	}
	return false
}

// appendSlotsOnCard appends the slots of old objects that lie on a card, and are not null.
func (s *space) appendSlotsOnCard(slots []mem.Addr, from mem.Addr) []mem.Addr {
	to := from + cardSize
	if s.states[s.indexOf(from)].isLarge() {
		if object := s.largeAt(from); object != 0 && s.starts.has(object) && !s.isDead(object) {
			slots = appendSlots(slots, object, from, to)
		}
		return slots
	}
	if from%blockSize != 0 {
		if object := s.oldAtOrBefore(from - word); object != 0 {
			slots = appendSlots(slots, object, from, to)
		}
	}
	const onCard = 1<<(cardSize/word) - 1
	for found := s.liveStarts(from) >> (from % bitmapWordSpan / word) & onCard; found != 0; found &= found - 1 {
		slots = appendSlots(slots, from.Add(mem.WordOffset(bits.TrailingZeros64(found))), from, to)
	}
	return slots
}
