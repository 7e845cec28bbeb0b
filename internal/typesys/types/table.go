package types

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

// A table is a sparse, growing array of pointers that is read without a lock.
// It is allocated a page at a time, since a program touches few of an assembly's rows.
type table[T any] struct {
	mu    sync.Mutex
	pages atomic.Pointer[[]atomic.Pointer[page[T]]]
}

const pageSize = 64

type page[T any] [pageSize]atomic.Pointer[T]

// pageOf returns nil for a page that has not been made.
func (t *table[T]) pageOf(index uint32) *page[T] {
	pages := t.pages.Load()
	if pages == nil || int(index/pageSize) >= len(*pages) {
		return nil
	}
	return (*pages)[index/pageSize].Load()
}

func (t *table[T]) get(index uint32) *T {
	p := t.pageOf(index)
	if p == nil {
		return nil
	}
	return p[index%pageSize].Load()
}

// limit returns an index from which on all is nil.
func (t *table[T]) limit() uint32 {
	if pages := t.pages.Load(); pages != nil {
		return uint32(len(*pages)) * pageSize
	}
	return 0
}

// put stores v unless index is taken, and returns what index then holds.
func (t *table[T]) put(index uint32, v *T) *T {
	return publish(t.cell(index), v)
}

func (t *table[T]) cell(index uint32) *atomic.Pointer[T] {
	if p := t.pageOf(index); p != nil {
		return &p[index%pageSize]
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var pages []atomic.Pointer[page[T]]
	if current := t.pages.Load(); current != nil {
		pages = *current
	}
	n := int(index / pageSize)
	if n >= len(pages) {
		grown := make([]atomic.Pointer[page[T]], max(n+1, 2*len(pages)))
		for i := range pages {
			grown[i].Store(pages[i].Load())
		}
		pages = grown
		t.pages.Store(&grown)
	}
	if pages[n].Load() == nil {
		pages[n].Store(new(page[T]))
	}
	return &pages[n].Load()[index%pageSize]
}

// deleteAt removes the entries that doomed picks, and the pages that this leaves empty.
// It must not run at the same time as a put.
func (t *table[T]) deleteAt(doomed func(index uint32) bool) {
	pages := t.pages.Load()
	if pages == nil {
		return
	}
	for n := range *pages {
		p := (*pages)[n].Load()
		left := 0
		for i := 0; p != nil && i < pageSize; i++ {
			switch {
			case p[i].Load() == nil:
			case doomed(uint32(n*pageSize + i)):
				p[i].Store(nil)
			default:
				left++
			}
		}
		if left == 0 {
			(*pages)[n].Store(nil)
		}
	}
}

// A registry hands out IDs from 1 upward, and never reuses one. Its writers hold the universe's lock.
type registry[T any] struct {
	table[T]
	last uint32
	// budget is charged the cost for each entry, from when both are set.
	budget *mem.Budget
	cost   mem.Size
}

// add gives v the next ID, which it stores through id before v can be found.
func (r *registry[T]) add(v *T, id *uint32) {
	r.last++
	*id = r.last
	r.put(r.last, v)
	r.budget.Overdraw(r.cost)
}

// remove forgets the entries that doomed picks.
func (r *registry[T]) remove(doomed func(*T) bool) {
	r.deleteAt(func(id uint32) bool {
		if !doomed(r.get(id)) {
			return false
		}
		r.budget.Give(r.cost)
		return true
	})
}

func (r *registry[T]) chargeTo(budget *mem.Budget, cost mem.Size) {
	r.budget = budget
	r.cost = cost
	budget.Overdraw(cost * mem.Size(r.last))
}

// publish stores v unless another goroutine came first, and returns the winner.
func publish[T any](cell *atomic.Pointer[T], v *T) *T {
	if cell.CompareAndSwap(nil, v) {
		return v
	}
	return cell.Load()
}

// A lazy holds a value that is computed on first use.
type lazy[T any] struct{ cell atomic.Pointer[T] }

func (l *lazy[T]) get(compute func() T) T {
	if v := l.cell.Load(); v != nil {
		return *v
	}
	v := compute()
	return *publish(&l.cell, &v)
}

// A lazyBool is a lazy[bool] that allocates nothing.
type lazyBool struct{ state atomic.Uint32 }

func (l *lazyBool) get(compute func() bool) bool {
	const unknown, no, yes = 0, 1, 2
	if l.state.Load() == unknown {
		state := uint32(no)
		if compute() {
			state = yes
		}
		l.state.Store(state)
	}
	return l.state.Load() == yes
}

// A SideTable keeps something about each type, method or field, for the layers above. It is safe for concurrent use.
type SideTable[ID ~uint32, T any] struct {
	mu    sync.Mutex
	table table[T]
}

// Get returns the entry for an ID, or nil.
func (s *SideTable[ID, T]) Get(id ID) *T { return s.table.get(uint32(id)) }

// At returns the entry for an ID, which starts as zero.
func (s *SideTable[ID, T]) At(id ID) *T {
	if v := s.Get(id); v != nil {
		return v
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.table.put(uint32(id), new(T))
}

// IDs returns those that have an entry, in ascending order.
func (s *SideTable[ID, T]) IDs() (all []ID) {
	s.Prune(func(id ID) bool {
		all = append(all, id)
		return false
	})
	return all
}

// Prune removes the entries of what has been unloaded.
func (s *SideTable[ID, T]) Prune(isGone func(ID) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.table.deleteAt(func(index uint32) bool { return isGone(ID(index)) })
}

// intern numbers v and stores it in cell, unless another goroutine came first. It returns the winner.
func intern[T any](u *Universe, r *registry[T], cell *atomic.Pointer[T], v *T, id *uint32) *T {
	u.mu.Lock()
	defer u.mu.Unlock()
	if first := cell.Load(); first != nil {
		return first
	}
	r.add(v, id)
	cell.Store(v)
	return v
}
