package vm

import (
	"errors"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An unfollowed lists the domains that a collection has reached, and whose roots it has yet to visit.
type unfollowed struct {
	mu      sync.Mutex
	domains []*domain
}

func (u *unfollowed) reach(d *domain) {
	if !d.isReached.Load() && d.isReached.CompareAndSwap(false, true) {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.domains = append(u.domains, d)
	}
}

// Conditional implements [gc.Roots]. In a collection that is not full, every domain is reached.
func (r *roots) Conditional(isFull bool) gc.Outside {
	r.mayUnload = isFull && slices.ContainsFunc(r.domains, func(d *domain) bool { return d.isUnloading })
	if !r.mayUnload {
		r.unfollowed.domains = slices.Clone(r.rooted)
		return nil
	}
	for _, d := range r.domains {
		d.isReached.Store(false)
		if !d.isUnloading || d.users > 0 {
			r.unfollowed.reach(d)
		}
	}
	return r
}

// Reach implements [gc.Outside].
func (r *roots) Reach(address mem.Addr) {
	d := r.ownerOf(address)
	// As on .NET a function pointer holds nothing, which only the checker can afford to show.
	if d != nil && d != vacant && (r.rt.Watcher == nil || r.rt.MethodAt(address) == nil) {
		r.unfollowed.reach(d)
	}
}

// IsReached implements [gc.Outside].
func (r *roots) IsReached(address mem.Addr) bool {
	d := r.ownerOf(address)
	return d == nil || d.isReached.Load()
}

// Follow implements [gc.Outside].
func (r *roots) Follow(v gc.Visitor) (foundMore bool) {
	for u := &r.unfollowed; len(u.domains) > 0; foundMore = true {
		d := u.domains[len(u.domains)-1]
		u.domains = u.domains[:len(u.domains)-1]
		d.visit(v, r.threads)
		for _, needed := range d.needs {
			u.reach(needed)
		}
	}
	return foundMore
}

// takeUnreached needs the lock to have been held since the collection began.
func (s *statics) takeUnreached() (dead []*domain) {
	for _, d := range s.domains {
		if !d.isReached.Load() {
			d.isDead = true
			dead = append(dead, d)
			delete(s.byContext, d.context)
		}
	}
	isDead := func(d *domain) bool { return d.isDead }
	s.domains, s.rooted = slices.DeleteFunc(s.domains, isDead), slices.DeleteFunc(s.rooted, isDead)
	return dead
}

// free runs while the world is still stopped, without the lock.
func (rt *Runtime) free(dead []*domain) error {
	if len(dead) == 0 {
		return nil
	}
	for _, d := range dead {
		if d.context != nil {
			d.context.End()
		}
	}
	rt.Engine.Forget(rt.isFreed)
	rt.Host.Forget(rt.isFreed)
	err := rt.Universe.Unload()
	for _, d := range dead {
		rt.forgetLiterals(d)
		err = errors.Join(err, rt.release(d))
	}
	rt.types.Prune(func(id types.TypeID) bool { return rt.TypeByID(id) == nil })
	rt.methods.Prune(func(id types.MethodID) bool { return rt.MethodByID(id) == nil })
	rt.fields.Prune(func(id types.FieldID) bool { return rt.FieldByID(id) == nil })
	return err
}

func (rt *Runtime) isFreed(at mem.Addr) bool {
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	d := rt.statics.ownerOf(at)
	return d != nil && d.isDead
}

func (rt *Runtime) release(d *domain) error {
	s := &rt.statics
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range d.handles {
		rt.Heap.Handles.Free(h)
	}
	rt.Budget.Give(d.charged)
	rt.Heap.AddPressure(-d.weight)
	// The checker must go on knowing a pointer into freed code for what it is.
	mayReuse := rt.Watcher == nil
	return errors.Join(s.data.release(d.data, mayReuse), s.code.release(d.code, mayReuse))
}
