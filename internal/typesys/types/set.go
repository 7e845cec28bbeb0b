package types

import "sync/atomic"

// A set finds interned types or members by what they are made of. It is a hash table with linear probing, in which each entry is its
// own key. It is read without a lock, and its writers hold the universe's.
type set[T any] struct {
	registry *registry[T]
	hash     func(*T) uint32
	// slots has a length that is a power of two, and is never more than two thirds full.
	slots atomic.Pointer[[]atomic.Uint64]
	count int
}

// A slot holds the hash and the ID of an entry, or zero. So a search reads no entry but the one that it finds, and growing reads none.
type slot uint64

func (s slot) hash() uint32 { return uint32(s >> 32) }
func (s slot) id() uint32   { return uint32(s) }

const minSlots = 256

func (s *set[T]) init(r *registry[T], hash func(*T) uint32) {
	s.registry = r
	s.hash = hash
	s.slots.Store(new(make([]atomic.Uint64, minSlots)))
}

// hashOf mixes the IDs of some types into a hash.
func hashOf(hash uint32, parts ...*Type) uint32 {
	const golden = 0x9E3779B97F4A7C15
	for _, part := range parts {
		mixed := (uint64(hash)<<32 | uint64(part.id)) * golden
		hash = uint32((mixed ^ mixed>>32) * golden >> 32)
	}
	return hash
}

// find returns the wanted entry, or nil.
func (s *set[T]) find(hash uint32, isWanted func(*T) bool) *T {
	slots := *s.slots.Load()
	mask := uint32(len(slots) - 1)
	for index := hash; ; index++ {
		found := slot(slots[index&mask].Load())
		if found == 0 {
			return nil
		}
		if found.hash() != hash {
			continue
		}
		if v := s.registry.get(found.id()); v != nil && isWanted(v) {
			return v
		}
	}
}

// intern numbers v and adds it, unless another goroutine has added the same. It returns the winner.
func (s *set[T]) intern(u *Universe, isSame func(*T) bool, v *T, id *uint32) *T {
	hash := s.hash(v)
	u.mu.Lock()
	defer u.mu.Unlock()
	if first := s.find(hash, isSame); first != nil {
		return first
	}
	s.registry.add(v, id)
	s.count++
	if 3*s.count > 2*len(*s.slots.Load()) {
		s.rebuild(func(slot) bool { return false })
	}
	insert(*s.slots.Load(), slot(hash)<<32|slot(*id))
	return v
}

func insert(slots []atomic.Uint64, entry slot) {
	mask := uint32(len(slots) - 1)
	index := entry.hash() & mask
	for slots[index].Load() != 0 {
		index = (index + 1) & mask
	}
	slots[index].Store(uint64(entry))
}

// sweep removes the entries that are no longer in the registry.
func (s *set[T]) sweep() {
	isGone := func(entry slot) bool { return s.registry.get(entry.id()) == nil }
	before := s.count
	slots := *s.slots.Load()
	for i := range slots {
		if entry := slot(slots[i].Load()); entry != 0 && isGone(entry) {
			s.count--
		}
	}
	if s.count < before {
		s.rebuild(isGone)
	}
}

// rebuild moves the entries that are not doomed to new slots that fit the count. Readers of the old ones are not disturbed.
func (s *set[T]) rebuild(doomed func(slot) bool) {
	size := minSlots
	for 3*s.count > 2*size {
		size *= 2
	}
	old := *s.slots.Load()
	slots := make([]atomic.Uint64, size)
	clear(slots) // A new page that is read first would take a second fault when it is written.
	for i := range old {
		if entry := slot(old[i].Load()); entry != 0 && !doomed(entry) {
			insert(slots, entry)
		}
	}
	s.slots.Store(&slots)
}
