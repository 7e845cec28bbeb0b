//go:build linux

package bridge

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A source is one pass through a Go iterator or channel.
//
// An iterator runs on a goroutine of its own, and only while an item is wanted. iter.Pull will not do, since a managed thread may be
// locked to one of the system's, and a wait must be able to end with its context.
type source struct {
	// channel is the one that was passed, and is not valid for an iterator.
	channel reflect.Value
	lease   *lease
	*producer
}

// A step is an item, an error, or with neither the end.
type step struct {
	item reflect.Value
	err  error
}

// A producer is the part of a source that its goroutine uses.
type producer struct {
	// life ends when no more is wanted.
	life context.Context
	stop context.CancelFunc

	start  func()
	wanted chan struct{}
	// steps is closed when the iterator has returned.
	steps chan step
	// isParked says that the iterator waits for an item to be wanted.
	isParked atomic.Bool
}

// newSource takes a nil channel or iterator for empty.
func newSource(life context.Context, of leasedSequence) *source {
	g := of.value
	p := &producer{wanted: make(chan struct{}, 1), steps: make(chan step)}
	p.life, p.stop = context.WithCancel(life)
	s := &source{lease: of.lease, producer: p}
	switch {
	case g.IsNil():
		p.stop()
	case g.Kind() == reflect.Chan:
		s.channel = g
	default:
		p.start = sync.OnceFunc(func() { go p.run(g) })
	}
	return s
}

// drop implements [dropper], for an enumerator that was never disposed of.
func (s *source) drop() { s.stop() }

func (p *producer) run(iterator reflect.Value) {
	defer close(p.steps)
	defer func() {
		if failure := recover(); failure != nil {
			p.give(step{err: panicError("a sequence", failure)})
		}
	}()
	<-p.wanted
	yield := reflect.MakeFunc(iterator.Type().In(0), func(in []reflect.Value) []reflect.Value {
		next := step{item: in[0]}
		if len(in) > 1 {
			next.err, _ = reflect.TypeAssert[error](in[1])
		}
		return []reflect.Value{reflect.ValueOf(p.give(next))}
	})
	iterator.Call([]reflect.Value{yield})
}

// give reports whether another step is wanted, once that is known.
func (p *producer) give(next step) bool {
	p.isParked.Store(true)
	select {
	case p.steps <- next:
	case <-p.life.Done():
		return false
	}
	select {
	case <-p.wanted:
		p.isParked.Store(false)
		return true
	case <-p.life.Done():
		return false
	}
}

// tryNext is next if that needs no wait.
func (s *source) tryNext() (next step, isReady bool) {
	if s.life.Err() != nil {
		return step{}, true
	}
	if err := s.lease.err(); err != nil {
		return step{err: err}, true
	}
	if !s.channel.IsValid() {
		return step{}, false
	}
	item, ok := s.channel.TryRecv()
	if ok {
		return step{item: item}, true
	}
	return step{}, item.IsValid()
}

func (s *source) next(ctx context.Context) step {
	if err := ctx.Err(); err != nil {
		return step{err: err}
	}
	if next, isReady := s.tryNext(); isReady {
		return next
	}
	if s.channel.IsValid() {
		return s.receive(ctx)
	}
	vm.Signal(s.wanted)
	s.start()
	select {
	case next := <-s.steps:
		return next
	case <-s.life.Done():
		return step{}
	case <-ctx.Done():
		return step{err: ctx.Err()}
	case <-s.lease.done():
		return step{err: s.lease.err()}
	}
}

func (s *source) receive(ctx context.Context) step {
	const fromChannel, fromContext, fromLease = 0, 1, 2
	chosen, item, ok := reflect.Select([]reflect.SelectCase{
		fromChannel: {Dir: reflect.SelectRecv, Chan: s.channel},
		fromContext: {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())},
		fromLease:   {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(s.lease.done())},
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(s.life.Done())},
	})
	switch {
	case chosen == fromChannel && ok:
		return step{item: item}
	case chosen == fromContext:
		return step{err: ctx.Err()}
	case chosen == fromLease:
		return step{err: s.lease.err()}
	}
	return step{}
}

// close waits for the iterator to return, unless that is busy with an item which nobody waits for any more.
func (s *source) close(ctx context.Context) {
	s.stop()
	for isOpen := s.isParked.Load(); isOpen; {
		select {
		case _, isOpen = <-s.steps:
		case <-ctx.Done():
			return
		}
	}
}
