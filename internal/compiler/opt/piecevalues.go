package opt

import "github.com/vitro/vitro/internal/compiler/ir"

type pieceInBlock struct {
	piece int32
	block ir.BlockID
}

// pieceValues is a map from a piece in a block to a value. Promotion fills and empties it many times for each function, so unlike
// Go's map it is emptied in constant time: a slot is in use only if it has the current round.
type pieceValues struct {
	slots []pieceSlot
	round uint64
	count int
}

type pieceSlot struct {
	key   pieceInBlock
	round uint64
	value *ir.Value
}

func (m *pieceValues) reset() {
	const firstSize = 1024
	if m.slots == nil {
		m.slots = make([]pieceSlot, firstSize)
	}
	m.round++
	m.count = 0
}

// slotFor returns the slot that has a key, or else the free one that it would get.
func (m *pieceValues) slotFor(key pieceInBlock) *pieceSlot {
	const spread = 0x9E3779B97F4A7C15
	mask := len(m.slots) - 1
	for index := int((uint64(key.piece)<<24 ^ uint64(key.block)) * spread >> 36); ; index++ {
		if slot := &m.slots[index&mask]; slot.round != m.round || slot.key == key {
			return slot
		}
	}
}

func (m *pieceValues) find(key pieceInBlock) (_ *ir.Value, ok bool) {
	if slot := m.slotFor(key); slot.round == m.round {
		return slot.value, true
	}
	return nil, false
}

func (m *pieceValues) get(key pieceInBlock) *ir.Value {
	v, _ := m.find(key)
	return v
}

func (m *pieceValues) set(key pieceInBlock, v *ir.Value) {
	slot := m.slotFor(key)
	if slot.round != m.round {
		m.count++
	}
	*slot = pieceSlot{key, m.round, v}
	if 2*m.count <= len(m.slots) {
		return
	}
	old := m.slots
	m.slots = make([]pieceSlot, 2*len(old))
	for _, kept := range old {
		if kept.round == m.round {
			*m.slotFor(kept.key) = kept
		}
	}
}
