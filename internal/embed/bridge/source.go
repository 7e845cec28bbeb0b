//go:build linux

package bridge

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Cursor is one pass through a Go iterator or channel.
type Cursor interface {
	Next(context.Context) Step
	// TryNext is Next if that needs no wait.
	TryNext() (next Step, isReady bool)
	// Close waits for the iterator to return, unless that is busy with an item which nobody waits for any more. Drop does not wait.
	Close(context.Context)
	Drop()
}

// A source is a Cursor of this process's.
//
// An iterator runs on a goroutine of its own, and only while an item is wanted. iter.Pull will not do, since a managed thread may be
// locked to one of the system's, and a wait must be able to end with its context.
type source struct {
	// channel is the one that was passed, and is not valid for an iterator.
	channel reflect.Value
	lease   *Lease
	*producer
}

// A Step is an item, an error, or with neither the end.
type Step struct {
	Item reflect.Value
	Err  error
}

// A producer is the part of a source that its goroutine uses.
type producer struct {
	// life ends when no more is wanted.
	life context.Context
	stop context.CancelFunc

	start  func()
	wanted chan struct{}
	// steps is closed when the iterator has returned.
	steps chan Step
	// isParked says that the iterator waits for an item to be wanted.
	isParked atomic.Bool
}

// NewCursor takes a nil channel or iterator for empty.
func NewCursor(life context.Context, g reflect.Value, lease *Lease) Cursor {
	p := &producer{wanted: make(chan struct{}, 1), steps: make(chan Step)}
	p.life, p.stop = context.WithCancel(life)
	s := &source{lease: lease, producer: p}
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

// Drop also implements [dropper], for an enumerator that was never disposed of.
func (s *source) Drop() { s.stop() }

func (p *producer) run(iterator reflect.Value) {
	defer close(p.steps)
	defer func() {
		if failure := recover(); failure != nil {
			p.give(Step{Err: panicError("a sequence", failure)})
		}
	}()
	<-p.wanted
	yield := reflect.MakeFunc(iterator.Type().In(0), func(in []reflect.Value) []reflect.Value {
		next := Step{Item: in[0]}
		if len(in) > 1 {
			next.Err, _ = reflect.TypeAssert[error](in[1])
		}
		return []reflect.Value{reflect.ValueOf(p.give(next))}
	})
	iterator.Call([]reflect.Value{yield})
}

// give reports whether another step is wanted, once that is known.
func (p *producer) give(next Step) bool {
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

func (s *source) TryNext() (next Step, isReady bool) {
	if s.life.Err() != nil {
		return Step{}, true
	}
	if err := s.lease.Err(); err != nil {
		return Step{Err: err}, true
	}
	if !s.channel.IsValid() {
		return Step{}, false
	}
	item, ok := s.channel.TryRecv()
	if ok {
		return Step{Item: item}, true
	}
	return Step{}, item.IsValid()
}

func (s *source) Next(ctx context.Context) Step {
	if err := ctx.Err(); err != nil {
		return Step{Err: err}
	}
	if next, isReady := s.TryNext(); isReady {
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
		return Step{}
	case <-ctx.Done():
		return Step{Err: ctx.Err()}
	case <-s.lease.done():
		return Step{Err: s.lease.Err()}
	}
}

func (s *source) receive(ctx context.Context) Step {
	const fromChannel, fromContext, fromLease = 0, 1, 2
	chosen, item, ok := reflect.Select([]reflect.SelectCase{
		fromChannel: {Dir: reflect.SelectRecv, Chan: s.channel},
		fromContext: {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())},
		fromLease:   {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(s.lease.done())},
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(s.life.Done())},
	})
	switch {
	case chosen == fromChannel && ok:
		return Step{Item: item}
	case chosen == fromContext:
		return Step{Err: ctx.Err()}
	case chosen == fromLease:
		return Step{Err: s.lease.Err()}
	}
	return Step{}
}

func (s *source) Close(ctx context.Context) {
	s.stop()
	for isOpen := s.isParked.Load(); isOpen; {
		select {
		case _, isOpen = <-s.steps:
		case <-ctx.Done():
			return
		}
	}
}
