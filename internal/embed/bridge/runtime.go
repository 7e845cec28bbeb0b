//go:build linux

package bridge

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/embed/classdef"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Config is what a runtime is made from. The runtime takes the host's Grants over.
type Config struct {
	Host    host.Config
	Imports map[string]reflect.Value
	Grace   time.Duration
	Facade  *Facade
	Owner   Owner
	// Lender is nil unless Go's values live in another process.
	Lender Lender
}

// Runtime is one embedded runtime. It is safe for concurrent use.
type Runtime struct {
	vm *vm.Runtime
	// inCallbacks counts the threads that are in a Go function, which may call back on them.
	inCallbacks atomic.Int32
	host        *host.Host
	config      Config
	table       convert.Table

	members      sync.Map // memberKey to *member
	typeNames    sync.Map // *types.Type to string
	objects      objects
	goValues     goValues
	classes      classdef.Modules
	goClasses    sync.Map // *types.Type to *goClass
	streamClass  func() *goClass
	lateDisposer func() *types.Method

	mu       sync.Mutex
	sessions map[*session]bool

	// freed is closed once freeErr is set.
	freed   chan struct{}
	freeErr error
}

// New starts a runtime.
func New(ctx context.Context, config Config) (*Runtime, error) {
	h, err := host.New(config.Host)
	if err != nil {
		return nil, errors.Join(err, config.Host.Grants.Close())
	}
	rt := &Runtime{vm: h.Runtime, host: h, config: config, sessions: map[*session]bool{}, freed: make(chan struct{})}
	rt.table = convert.Table{Universe: rt.vm.Types, Env: env{rt}, Handle: config.Facade.Object, Decimal: config.Facade.Decimal}
	rt.table.AreLent = config.Lender != nil
	rt.streamClass = sync.OnceValue(rt.newStreamClass)
	rt.lateDisposer = sync.OnceValue(rt.newLateDisposer)
	rt.vm.DescribeUnhandled = rt.describe
	h.Binder.Embedder = env{rt}
	alive.Store(rt, true)
	WatchGoHeap(rt)
	context.AfterFunc(rt.vm.Lifetime(), rt.free)
	if err := rt.do(ctx, func(s *session) { h.Start(s.thread) }); err != nil {
		return nil, errors.Join(err, rt.Close())
	}
	return rt, nil
}

func (rt *Runtime) free() {
	defer close(rt.freed)
	alive.Delete(rt)
	UnwatchGoHeap(rt)
	defer func() {
		if failure := recover(); failure != nil {
			rt.freeErr = vm.FatalError(failure)
		}
	}()
	rt.freeErr = errors.Join(rt.host.Close(), rt.config.Host.Grants.Close())
	rt.goValues.clear()
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for s := range rt.sessions {
		s.watch.unregister()
	}
}

// Close ends the runtime, and waits until it is freed. It cannot wait for ever, since its caller may be what a managed
// thread is waiting for.
func (rt *Runtime) Close() error {
	const patience = 250 * time.Millisecond
	rt.vm.End(vm.Outcome{Err: ErrClosed})
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for {
		select {
		case <-rt.freed:
			return rt.freeErr
		case <-timer.C:
			if rt.inCallbacks.Load() > 0 || rt.config.Host.Grants.IsInEmbedder() || rt.vm.C.IsRunning() {
				return nil
			}
			timer.Reset(patience)
		}
	}
}
