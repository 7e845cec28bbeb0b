package cryptography

import (
	"sync"
)

// objects hands out the handles that stand for OpenSSL's pointers, and counts references to them as OpenSSL does. A value keeps
// one handle for as long as it is counted. Values refer to each other by Go's pointers, so the counts only decide which
// handles are valid, and when the budget gets its memory back.
type objects struct {
	mu       sync.RWMutex
	byHandle map[handle]*object
	byValue  map[any]*object
	last     handle
}

type object struct {
	handle handle
	value  any
	count  int
	// cost is what the runtime's budget has paid for it.
	cost int
	// lent has the objects that were handed out as its parts. It holds one reference to each.
	lent map[*object]bool
}

// What a value may have, besides being comparable.
type (
	sizer  interface{ Size() int }
	closer interface{ Close() }
)

// add counts one more reference to a value. If lender is not zero, the reference is that object's, which holds at most one.
// The cost is zero unless the value had no handle yet.
func (all *objects) add(value any, lender handle) (_ handle, cost int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	o := all.byValue[value]
	if o == nil {
		o = all.create(value)
		cost = o.cost
	}
	if owner := all.byHandle[lender]; owner != nil {
		owner.lend(o)
	} else {
		o.count++
	}
	return o.handle, cost
}

func (all *objects) create(value any) *object {
	if all.byValue == nil {
		all.byHandle = map[handle]*object{}
		all.byValue = map[any]*object{}
	}
	all.last++
	o := &object{handle: all.last, value: value, cost: stateCost}
	if sized, ok := value.(sizer); ok {
		o.cost += sized.Size()
	}
	all.byHandle[o.handle] = o
	all.byValue[value] = o
	return o
}

func (o *object) lend(part *object) {
	if o.lent[part] {
		return
	}
	if o.lent == nil {
		o.lent = map[*object]bool{}
	}
	o.lent[part] = true
	part.count++
}

// drop counts one reference less. It returns the objects that have none left: that one, and perhaps some of its parts.
func (all *objects) drop(h handle) (ended []*object) {
	all.mu.Lock()
	defer all.mu.Unlock()
	first := all.byHandle[h]
	if first == nil {
		return nil
	}
	pending := []*object{first}
	for len(pending) > 0 {
		o := pending[0]
		pending = pending[1:]
		if o.count > 1 {
			o.count--
			continue
		}
		delete(all.byHandle, o.handle)
		delete(all.byValue, o.value)
		ended = append(ended, o)
		for part := range o.lent {
			pending = append(pending, part)
		}
	}
	return ended
}

func (all *objects) value(h handle) any {
	all.mu.RLock()
	defer all.mu.RUnlock()
	if o := all.byHandle[h]; o != nil {
		return o.value
	}
	return nil
}

func (all *objects) totals() (cost, count int) {
	all.mu.RLock()
	defer all.mu.RUnlock()
	for _, o := range all.byHandle {
		cost += o.cost
	}
	return cost, len(all.byHandle)
}

func (all *objects) closeAll() {
	for value := range all.byValue {
		if open, ok := value.(closer); ok {
			open.Close()
		}
	}
}
