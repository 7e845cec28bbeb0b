package abi

import "github.com/vitro/vitro/internal/base/mem"

// The write barrier follows each store of a reference. If the slot's card is clean, it makes the card dirty, so that the next
// collection reads the references on it. The cards of new objects are never clean, which keeps most stores off that path.
//
// A thread dirties its first UnfilteredCards without a second look, so that a card which is stored to again and again stays on
// the fast path. From then on it dirties one only if the [BarrierFilter] says that the collector needs to see the value.

const (
	// CardShift turns an address into the index of its card, and BlockShift into that of its block, before masking.
	CardShift  = 7
	BlockShift = 15

	UnfilteredCards = 512
	// MaxDirtiedCards is how many a thread dirties before it trips its own poll, to ask for a collection.
	MaxDirtiedCards = 12 << 10

	// WatchedState is the lowest state of a block whose objects the next collection may move or free.
	WatchedState = 3

	// BornOldSize is the size from which an array of references has clean cards from the start. No barrier may be left out for it.
	BornOldSize = 1 << 20
)

// A Card stands for 128 bytes of the heap.
type Card uint8

// The states of a card.
const (
	CleanCard Card = iota
	DirtyCard
	YoungCard
)

// A CardTable has a [Card] for every address. Those outside the heap share the heap's, which does no harm.
// After the cards comes a byte for each block, which is 1 if any of its cards may be dirty.
type CardTable struct {
	Base mem.Addr
	Mask mem.Addr
}

// Card returns that of an address.
func (t *CardTable) Card(at mem.Addr) *Card { return mem.At[Card](t.Base + at>>CardShift&t.Mask) }

// Summary returns the address of the byte for the block that holds an address.
func (t *CardTable) Summary(at mem.Addr) mem.Addr {
	return t.Base + t.Mask + 1 + (at>>CardShift&t.Mask)>>(BlockShift-CardShift)
}

// Dirty is the write barrier of Go code, which filters and counts nothing.
func (t *CardTable) Dirty(slot mem.Addr) {
	if card := t.Card(slot); *card == CleanCard {
		*card = DirtyCard
		*mem.At[byte](t.Summary(slot)) = 1
	}
}

// DirtyRange is Dirty for a range of bytes.
func (t *CardTable) DirtyRange(start mem.Addr, size mem.Size) {
	for at := start &^ (1<<CardShift - 1); at < start.After(size); at += 1 << CardShift {
		t.Dirty(at)
	}
}

// A BarrierFilter tells the values that the collector must see: all while it marks, and otherwise those in watched blocks.
type BarrierFilter struct {
	Heap mem.Region
	// States is the table with a byte for each block of the heap; see [WatchedState].
	States mem.Addr
	// IsMarking is the address of a byte, which changes only while the world is stopped.
	IsMarking mem.Addr
}
