package types

import "sync/atomic"

// A set finds interned types or members by what they are made of. It is a hash table with linear probing that holds only
// pointers, since each entry is its own key. It is read without a lock, and its writers hold the universe's.
type set[T any] struct {
	registry *registry[T]
	hash     func(*T) uint32
	// slots has a length that is a power of two, and is never more than two thirds full.
	slots atomic.Pointer[[]atomic.Pointer[T]]
	count int
}

const minSlots = 256

func (s *set[T]) init(r *registry[T], hash func(*T) uint32) {
	s.registry = r
	s.hash = hash
	s.slots.Store(new(make([]atomic.Pointer[T], minSlots)))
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
	for mask := uint32(len(slots) - 1); ; hash++ {
		if v := slots[hash&mask].Load(); v == nil || isWanted(v) {
			return v
		}
	}
}

// intern numbers v and adds it, unless another goroutine has added the same. It returns the winner.
func (s *set[T]) intern(u *Universe, isSame func(*T) bool, v *T, id *uint32) *T {
	u.mu.Lock()
	defer u.mu.Unlock()
	if first := s.find(s.hash(v), isSame); first != nil {
		return first
	}
	s.registry.add(v, id)
	s.count++
	if 3*s.count > 2*len(*s.slots.Load()) {
		s.rebuild(func(*T) bool { return false })
	}
	s.insert(*s.slots.Load(), v)
	return v
}

func (s *set[T]) insert(slots []atomic.Pointer[T], v *T) {
	mask := uint32(len(slots) - 1)
	index := s.hash(v) & mask
	for slots[index].Load() != nil {
		index = (index + 1) & mask
	}
	slots[index].Store(v)
}

// deleteFunc removes the entries that doomed picks.
func (s *set[T]) deleteFunc(doomed func(*T) bool) {
	before := s.count
	slots := *s.slots.Load()
	for i := range slots {
		if v := slots[i].Load(); v != nil && doomed(v) {
			s.count--
		}
	}
	if s.count < before {
		s.rebuild(doomed)
	}
}

// rebuild moves the entries that are not doomed to new slots that fit the count. Readers of the old ones are not disturbed.
func (s *set[T]) rebuild(doomed func(*T) bool) {
	size := minSlots
	for 3*s.count > 2*size {
		size *= 2
	}
	old := *s.slots.Load()
	slots := make([]atomic.Pointer[T], size)
	for i := range old {
		if v := old[i].Load(); v != nil && !doomed(v) {
			s.insert(slots, v)
		}
	}
	s.slots.Store(&slots)
}
