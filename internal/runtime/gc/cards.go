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
			t.drain(never)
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
	t.slots, t.hiddenSlots = t.slots[:0], t.hiddenSlots[:0]
	for _, card := range cards {
		if t.showsCards || s.hasWatchedWord(card) {
			t.gatherCard(card)
		}
	}
	t.cards += len(cards)
	t.visitAll(t.slots, t.showsCards)
	t.visitAll(t.hiddenSlots, false)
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

// gatherCard gathers the slots of the old objects on a card.
func (t *tracer) gatherCard(card mem.Addr) {
	s := &t.heap.space
	if s.states[s.indexOf(card)].isLarge() {
		if object := s.largeAt(card); object != 0 && s.starts.has(object) && !s.isDead(object) {
			t.gather(object, card)
		}
		return
	}
	if card%blockSize != 0 {
		if object := s.oldAtOrBefore(card - word); object != 0 {
			t.gather(object, card)
		}
	}
	const onCard = 1<<(cardSize/word) - 1
	for found := s.liveStarts(card) >> (card % bitmapWordSpan / word) & onCard; found != 0; found &= found - 1 {
		t.gather(slotOfLowestBit(card, found), card)
	}
}

// gather hides a white object's slots from the marker, which reads them if it reaches the object. Otherwise a dead one would be a
// root in every cycle, for as long as its neighbour is stored to.
func (t *tracer) gather(object, card mem.Addr) {
	if s := &t.heap.space; *s.isMarking && s.white.has(object) {
		t.hiddenSlots = appendSlots(t.hiddenSlots, object, card, card+cardSize)
	} else {
		t.slots = appendSlots(t.slots, object, card, card+cardSize)
	}
}

// MayBeWritten reports whether a reference may have been stored in a range outside the heap since [Heap.ForgetWrites].
// Both need the world stopped, and come before a collection.
func (h *Heap) MayBeWritten(r mem.Region) bool {
	for at := r.Base &^ (cardSize - 1); at < r.End(); at += cardSize {
		if *h.space.cards.Card(at) != abi.CleanCard {
			return true
		}
	}
	return false
}

// ForgetWrites cleans the cards of such a range. Those that it shares with blocks in use are left to the collection.
func (h *Heap) ForgetWrites(r mem.Region) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.space
	used := mem.Addr(h.top) * cardsPerBlock
	for at := r.Base &^ (cardSize - 1); at < r.End(); at += cardSize {
		if card := s.cards.Card(at); *card != abi.CleanCard && (at-s.Base)>>abi.CardShift&s.cards.Mask >= used {
			*card = abi.CleanCard
		}
	}
}
