package vitro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// PoolConfig says what a [Pool] keeps.
type PoolConfig struct {
	// Config is that of each runtime. They share its readers, writers and functions, which must therefore be safe for concurrent use.
	Config Config
	// Size is how many runtimes there are. Zero means one for each processor.
	Size int
	// MaxUses, if not zero, is how often a runtime is lent before it is replaced. With 1, no request finds anything of another's.
	MaxUses int
}

// A Pool keeps prepared runtimes, and lends each to one request at a time. A request that ends its runtime, such as by outlasting
// its grace, then harms no other: the pool makes a new one in the background. It is safe for concurrent use.
//
// T is what a request needs of its runtime, such as a struct of functions from [Func].
type Pool[T any] struct {
	config  PoolConfig
	prepare func(context.Context, *Runtime) (T, error)
	// offers has a keeper waiting to send for each runtime that is free.
	offers  chan offer[T]
	life    context.Context
	end     context.CancelFunc
	keepers sync.WaitGroup
	// alive counts the runtimes, free or lent.
	alive atomic.Int32
}

// A prepared is a runtime with what was made of it.
type prepared[T any] struct {
	rt    *Runtime
	value T
}

// An offer is a runtime with the channel on which to give it back, or the reason why none could be made.
type offer[T any] struct {
	*prepared[T]
	giveBack chan<- struct{}
	err      error
}

// NewPool starts all runtimes, and fails if any does. It calls prepare for each, and later for each that replaces one, perhaps for
// several at once. The pool must be closed. The context bounds only the start.
func NewPool[T any](ctx context.Context, config PoolConfig, prepare func(context.Context, *Runtime) (T, error)) (*Pool[T], error) {
	if config.Size < 0 || config.MaxUses < 0 {
		return nil, fmt.Errorf("PoolConfig.Size is %d and MaxUses %d, and neither can be negative", config.Size, config.MaxUses)
	}
	p := &Pool[T]{config: config, prepare: prepare, offers: make(chan offer[T])}
	p.life, p.end = context.WithCancel(context.Background())
	for range cmp.Or(config.Size, runtime.GOMAXPROCS(0)) {
		first, err := p.start(ctx)
		if err != nil {
			return nil, errors.Join(err, p.Close())
		}
		p.keepers.Go(func() { p.keep(first) })
	}
	return p, nil
}

// Do lends a runtime to a function, once one is free, and returns the function's error. Nothing of the runtime may be used afterwards.
//
// While no runtime is left and none can be made, it returns the reason. The pool goes on trying.
func (p *Pool[T]) Do(ctx context.Context, use func(T) error) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-p.life.Done():
			return ErrClosed
		case o := <-p.offers:
			if o.err != nil {
				return o.err
			}
			if o.rt.Err() == nil {
				defer close(o.giveBack)
				return use(o.value)
			}
			close(o.giveBack)
		}
	}
}

// Close closes all runtimes, also those that are lent. It may be called more than once.
func (p *Pool[T]) Close() error {
	p.end()
	p.keepers.Wait()
	return nil
}

func (p *Pool[T]) start(ctx context.Context) (*prepared[T], error) {
	rt, err := New(ctx, p.config.Config)
	if err != nil {
		return nil, err
	}
	value, err := p.prepare(ctx, rt)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("preparing a runtime: %w", err), rt.Close())
	}
	return &prepared[T]{rt, value}, nil
}

// keep fills one place of the pool until that is closed.
func (p *Pool[T]) keep(current *prepared[T]) {
	for current != nil {
		p.alive.Add(1)
		wasUsed := p.lend(current)
		p.alive.Add(-1)
		_ = current.rt.Close() // It fails only to give memory or files back, and the next runtime is as good.
		if !wasUsed {
			p.pause() // One that ends by itself would be replaced without rest.
		}
		current = p.replace()
	}
}

// lend offers a runtime again and again, until it has to go.
func (p *Pool[T]) lend(current *prepared[T]) (wasUsed bool) {
	rt := current.rt
	for uses := 0; p.config.MaxUses == 0 || uses < p.config.MaxUses; uses++ {
		back := make(chan struct{})
		select {
		case p.offers <- offer[T]{prepared: current, giveBack: back}:
		case <-rt.Done():
			return uses > 0
		case <-p.life.Done():
			return uses > 0
		}
		select {
		case <-back:
		case <-rt.Done():
		case <-p.life.Done():
		}
		if rt.Err() != nil || p.life.Err() != nil {
			break
		}
	}
	return true
}

// replace returns nil once the pool is closed.
func (p *Pool[T]) replace() *prepared[T] {
	for p.life.Err() == nil {
		next, err := p.start(p.life)
		if err == nil {
			return next
		}
		if p.life.Err() == nil {
			p.refuseWaiting(err)
		}
		p.pause()
	}
	return nil
}

// pause comes before another try.
func (p *Pool[T]) pause() {
	const length = 100 * time.Millisecond
	select {
	case <-time.After(length):
	case <-p.life.Done():
	}
}

// refuseWaiting gives an error to the requests that wait, if no runtime is left for them to wait for.
func (p *Pool[T]) refuseWaiting(err error) {
	for p.alive.Load() == 0 {
		select {
		case p.offers <- offer[T]{err: err}:
		default:
			return
		}
	}
}
