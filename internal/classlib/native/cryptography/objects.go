package cryptography

import (
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// objects gives Go values the identity of OpenSSL's pointers: a value has one handle for as long as it is counted.
// Among themselves the values use Go's pointers, so counts only say what managed code can still name.
type objects struct {
	mu       sync.RWMutex
	byHandle map[platform.Handle]*object
	byValue  map[any]*object
	last     platform.Handle
}

type object struct {
	handle platform.Handle
	value  any
	count  int
	// cost is what the runtime's budget has paid for it.
	cost int
	// lent has the objects that were handed out as its parts. It counts once for each.
	lent map[*object]bool
}

// What a value may have, besides being comparable.
type (
	sizer  interface{ Size() int }
	closer interface{ Close() }
)

// add counts a value once more, on behalf of a lender if that is not zero. It returns what a new object costs.
func (all *objects) add(value any, lender platform.Handle) (_ platform.Handle, cost int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	o := all.byValue[value]
	if o == nil {
		cost = stateCost
		if all.byValue == nil {
			all.byHandle, all.byValue = map[platform.Handle]*object{}, map[any]*object{}
		}
		if sized, ok := value.(sizer); ok {
			cost += sized.Size()
		}
		all.last++
		o = &object{handle: all.last, value: value, cost: cost}
		all.byHandle[o.handle], all.byValue[value] = o, o
	}
	if owner := all.byHandle[lender]; owner == nil {
		o.count++
	} else if !owner.lent[o] {
		o.count++
		if owner.lent == nil {
			owner.lent = map[*object]bool{}
		}
		owner.lent[o] = true
	}
	return o.handle, cost
}

// drop counts an object once less, and returns those that have ended with that.
func (all *objects) drop(h platform.Handle) (ended []*object) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for pending := []*object{all.byHandle[h]}; len(pending) > 0 && pending[0] != nil; pending = pending[1:] {
		if o := pending[0]; o.count > 1 {
			o.count--
		} else {
			delete(all.byHandle, o.handle)
			delete(all.byValue, o.value)
			ended = append(ended, o)
			for part := range o.lent {
				pending = append(pending, part)
			}
		}
	}
	return ended
}

func (all *objects) value(h platform.Handle) any {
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

// A handle names an object. Zero is none.
type handle = platform.Handle

// hold returns a handle that managed code must release.
func (c call) hold(value any) handle { return c.lend(0, value) }

// lend returns a handle that lasts as long as its lender's.
func (c call) lend(lender handle, value any) handle {
	h, cost := c.objects.add(value, lender)
	if !c.Thread.Memory.TryReserve(cost) {
		// Releasing will give the cost back. What is lent stays with its lender.
		c.Thread.Runtime.Budget.Overdraw(cost)
		if lender == 0 {
			c.release(h)
		}
		panic(vm.Fail(contract.OutOfMemoryException))
	}
	return h
}

// holdMade is hold for what may have failed to be made, which gives zero.
func (c call) holdMade(value any, err error) handle {
	if c.check(err) != success {
		return 0
	}
	return c.hold(value)
}

func (c call) release(h handle) {
	for _, o := range c.objects.drop(h) {
		if open, ok := o.value.(closer); ok {
			open.Close()
		}
		c.Thread.Runtime.Budget.Give(o.cost)
	}
}

// get returns an object's value, or throws. Programs can make handles of any number.
func get[T any](c call, h handle) T {
	value, ok := c.objects.value(h).(T)
	if !ok {
		panic(vm.Failf(contract.CryptographicException, "The handle is invalid."))
	}
	return value
}

// destroyer binds any function that releases an object.
func destroyer() binding.Function[call] { return binding.Proc1(call.release) }

// counter binds any function that counts an object once more, and reports success.
func counter() binding.Function[call] {
	return binding.Func1(func(c call, h handle) result {
		c.hold(get[any](c, h))
		return success
	})
}

// addEncoders binds the pair of functions that measure and write an object's encoding.
func addEncoders(all table, measure, write string, encoding func(c call, h handle) ([]byte, error)) {
	all[measure] = binding.Func1(func(c call, h handle) int32 {
		der, err := encoding(c, h)
		if c.check(err) != success {
			return -1
		}
		return int32(len(der))
	})
	all[write] = binding.Func2(func(c call, h handle, to buffer) int32 {
		der, err := encoding(c, h)
		return c.fill(to, int32(len(der)), der, err)
	})
}
