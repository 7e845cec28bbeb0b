package cryptography

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// What functions do with the table of objects: they charge the budget for what they add, and throw for a handle that is not valid.

// A handle names an object. Zero is none.
type handle = platform.Handle

// hold returns a handle that managed code must release.
func (c call) hold(value any) handle { return c.lend(0, value) }

// lend returns a handle that lasts as long as its lender's.
func (c call) lend(lender handle, value any) handle {
	h, cost := c.objects.add(value, lender)
	fits := c.thread.Memory.TryReserve(mem.Size(cost))
	if !fits {
		// Releasing will give the cost back. What is lent stays with its lender.
		c.thread.Runtime.Budget.Overdraw(mem.Size(cost))
		if lender == 0 {
			c.release(h)
		}
		panic(vm.Fail(contract.OutOfMemoryException))
	}
	return h
}

// holdOrFail is hold for the results of a function that can fail. Given an error, it queues that and returns zero.
func (c call) holdOrFail(value any, err error) handle {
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
		c.thread.Runtime.Budget.Give(mem.Size(o.cost))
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

// upRef binds any function that counts an object once more, and reports success.
func upRef() binding.Function[call] {
	return binding.Func1(func(c call, h handle) result {
		c.hold(get[any](c, h))
		return success
	})
}
