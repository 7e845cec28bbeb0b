package mem

import "sync/atomic"

// A LazyAddr is an address that is made on first use. Racing threads may each make one, but all get the same.
type LazyAddr struct{ value atomic.Uintptr }

// Get returns the address, which it makes if there is none yet.
func (l *LazyAddr) Get(create func() Addr) Addr {
	if l.value.Load() == 0 {
		l.value.CompareAndSwap(0, uintptr(create()))
	}
	return l.Peek()
}

// Peek returns the address, or 0 if there is none yet.
func (l *LazyAddr) Peek() Addr { return Addr(l.value.Load()) }
