//go:build linux

package bridge

import (
	"context"
	"sync"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Lease is managed code's right to use the streams and sequences that one call passed. It ends if that call returns its context's
// error: a task may go on, but the caller has taken its values back. Nil is a lease that never ends.
type Lease struct {
	// mu keeps a write from starting while the lease ends.
	mu     sync.Mutex
	reason error
	ended  chan struct{}
	writes sync.WaitGroup
}

// NewLease returns one that has not ended.
func NewLease() *Lease { return &Lease{ended: make(chan struct{})} }

// leaseOf returns that of the call which a thread is serving.
func leaseOf(t *vm.Thread) *Lease {
	s, ok := t.Loan.Borrower.(*session)
	if !ok || s.ctx.Done() == nil {
		return nil
	}
	if s.lease == nil {
		s.lease = NewLease()
	}
	return s.lease
}

func (l *Lease) done() <-chan struct{} {
	if l == nil {
		return nil
	}
	return l.ended
}

// Err returns nil until the lease has ended.
func (l *Lease) Err() error {
	select {
	case <-l.done():
		return l.reason
	default:
		return nil
	}
}

// Settle is told how the call ended. It waits for the writes that are under way, so that the caller may then look at what was written.
// A read may wait for ever for its peer, so none is waited for.
func (l *Lease) Settle(ctx context.Context, err error) {
	if l == nil || err == nil || ctx.Err() == nil {
		return
	}
	l.mu.Lock()
	l.reason = ctx.Err()
	close(l.ended)
	l.mu.Unlock()
	l.writes.Wait()
}

// Write runs a function that writes, unless the lease has ended.
func (l *Lease) Write(run func() error) error {
	if l == nil {
		return run()
	}
	if err := l.beginWrite(); err != nil {
		return err
	}
	defer l.writes.Done()
	return run()
}

func (l *Lease) beginWrite() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reason == nil {
		l.writes.Add(1)
	}
	return l.reason
}
