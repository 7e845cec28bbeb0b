//go:build linux

package isolate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// Runtime is the host's side of a sandbox. It implements [bridge.RuntimeAPI], and is safe for concurrent use.
type Runtime struct {
	peer
	config  Config
	process *sandbox.Process
	world   world
	supply  supply
	causes  causes
	// killProcess is apart from the process, since the decoder is fuzzed without one.
	killProcess func()

	// life ends with the runtime, whose error is its cause.
	life context.Context //nolint:containedctx // It is the runtime's own.
	end  context.CancelCauseFunc
	// calls counts the host's requests that are under way, mostCalls the most that ever were, and served the guest's.
	calls, mostCalls, served atomic.Int32
	// cursors counts those that are served, each of which has a goroutine.
	cursors    atomic.Int32
	collecting throttle
	turn       sync.Mutex

	// isKilled is set before the process is, and freed is closed when nothing is left.
	isKilled atomic.Bool
	losing   sync.Once
	freed    chan struct{}
}

// New starts a runtime. The context bounds only the start.
func New(ctx context.Context, config Config) (*Runtime, error) {
	rt, own, err := start(ctx, config)
	if err != nil {
		return nil, err
	}
	err = rt.call(ctx, opStart, func(x *exchange) {
		x.putHostType(config.Facade.Object)
		x.putHostType(config.Facade.Decimal)
		putData(x, own)
		x.PutCount(len(config.Imports))
		for _, key := range slices.Sorted(maps.Keys(config.Imports)) {
			x.PutString(key)
			x.putArgument(config.Imports[key])
		}
	}, nil)
	if err != nil {
		return nil, errors.Join(err, rt.Close())
	}
	return rt, nil
}

// start makes the process, and returns what to tell it.
func start(ctx context.Context, config Config) (rt *Runtime, own setup, err error) {
	config, err = config.resolve()
	if err != nil {
		return nil, own, err
	}
	rt = newRuntime(config)
	if err := rt.supply.open(config); err != nil {
		return nil, own, err
	}
	policy, err := config.policy(rt.supply.shared)
	if err == nil {
		rt.process, err = sandbox.Start(ctx, policy, wire.SharedSize)
	}
	if err != nil {
		rt.supply.close()
		return nil, own, err
	}
	rt.killProcess = rt.process.Kill
	shared := rt.process.Shared
	rt.connect(rt.process.Socket, shared, func() { sandbox.Unshare(shared) })
	own, err = rt.world.open(rt)
	bridge.WatchGoHeap(rt)
	go rt.read()
	go rt.monitor()
	context.AfterFunc(rt.life, rt.free)
	if err != nil {
		return nil, own, errors.Join(err, rt.Close())
	}
	return rt, own, nil
}

func newRuntime(config Config) *Runtime {
	rt := &Runtime{config: config, freed: make(chan struct{})}
	rt.side = rt
	rt.faces.Handle = config.Facade.Object
	rt.faces.Decimal = config.Facade.Decimal
	rt.mostBytes = config.MaxMemory
	rt.life, rt.end = context.WithCancelCause(context.Background())
	return rt
}

func (rt *Runtime) connect(stream wire.Stream, shared []byte, unshare func()) {
	// A result is held as a message and as a value, and text may take half as much again in UTF-8.
	const copies = 3
	rt.conn = wire.NewConn(wire.Config{
		Side: wire.Host, Stream: stream, Shared: shared, Unshare: unshare, MaxHeld: copies * rt.config.MaxMemory, Serve: rt.serveLine,
	})
}

func (rt *Runtime) read() { _ = rt.lose(rt.conn.Run()) }

// ProcessID returns that of the sandbox.
func (rt *Runtime) ProcessID() int { return rt.process.ID() }

// Done is closed when the runtime has ended.
func (rt *Runtime) Done() <-chan struct{} { return rt.life.Done() }

// Err returns nil until then.
func (rt *Runtime) Err() error { return context.Cause(rt.life) }

// endWith makes sure that the error matches ErrClosed, whoever gave it.
func (rt *Runtime) endWith(reason error) {
	if !errors.Is(reason, bridge.ErrClosed) {
		reason = fmt.Errorf("%w: %w", bridge.ErrClosed, reason)
	}
	rt.end(reason)
}

// kill ends the runtime without waiting for anything of it.
func (rt *Runtime) kill(reason error) {
	rt.endWith(reason)
	rt.stopProcess()
}

func (rt *Runtime) stopProcess() {
	rt.isKilled.Store(true)
	rt.conn.End(bridge.ErrClosed)
	rt.killProcess()
}

func (rt *Runtime) lose(reason error) error {
	rt.losing.Do(func() {
		switch {
		case rt.Err() != nil:
			rt.stopProcess()
		case errors.Is(reason, errGoexit):
			rt.kill(fmt.Errorf("%w, since %w", bridge.ErrClosed, reason))
		case errors.Is(reason, wire.ErrProtocol):
			rt.kill(fmt.Errorf("%w: %w", bridge.ErrFault, reason))
		default:
			rt.stopProcess()
			<-rt.process.Done()
			rt.endWith(fmt.Errorf("%w: the runtime's process has ended: %s", bridge.ErrFault, rt.process.Ending()))
		}
	})
	return rt.Err()
}

// Close ends the runtime, and waits until its process is gone.
func (rt *Runtime) Close() error {
	rt.end(bridge.ErrClosed)
	<-rt.freed
	return nil
}

// patience is how long the end of a runtime waits for each thing that it cannot stop, or would rather not.
const patience = 250 * time.Millisecond

func (rt *Runtime) free() {
	defer close(rt.freed)
	bridge.UnwatchGoHeap(rt)
	// The call that has ended the runtime gets the reason by itself.
	if rt.Err() != bridge.ErrClosed { //nolint:errorlint // Close gives that very error.
		awaitIdle(func() bool { return rt.calls.Load() == 0 || rt.isKilled.Load() }, 4*patience)
	}
	// The guest may have bytes for a connection, or the files of a mutex to remove.
	if !rt.isKilled.Load() && rt.config.leavesTraces() {
		timer := time.AfterFunc(patience, rt.stopProcess)
		_ = rt.ask(context.Background(), opClose, nil, nil) // It ends either way.
		timer.Stop()
	}
	rt.stopProcess()
	rt.process.Close()
	rt.exports.close()
	awaitIdle(func() bool { return rt.served.Load() == 0 }, patience)
	rt.world.close()
	rt.supply.close()
}

func awaitIdle(isIdle func() bool, atMost time.Duration) {
	for began := time.Now(); !isIdle() && time.Since(began) < atMost; {
		time.Sleep(time.Millisecond)
	}
}

func (rt *Runtime) unfit(class, message string) error {
	return rt.config.Facade.Exception(bridge.Thrown{Type: class, Message: message})
}

// Stats gives the kernel's processor time, and otherwise what the guest says.
func (rt *Runtime) Stats() (stats bridge.Stats) {
	if err := rt.callBriefly(opStats, nil, func(x *exchange) { stats = takeData[bridge.Stats](x) }); err != nil {
		return bridge.Stats{}
	}
	stats.ProcessorTime = rt.process.ProcessorTime()
	return stats
}

// FreeGoValues implements [bridge.Holder].
func (rt *Runtime) FreeGoValues(mostToGain mem.Size) (hasFreed bool) {
	before := rt.exports.count()
	if before > rt.world.lasting {
		_ = rt.callBriefly(opFreeValues, func(x *exchange) { x.PutInt(int64(mostToGain)) }, nil) // One that has ended holds none.
	}
	return rt.exports.count() < before
}

// NewScope returns an empty one.
func (rt *Runtime) NewScope(ctx context.Context) (bridge.ScopeAPI, error) {
	s := &scope{rt: rt}
	return s, rt.call(ctx, opNewScope, nil, func(x *exchange) { s.proxy = x.takeProxy() })
}

// Load lets the guest read the assemblies in and under the file's folder.
func (rt *Runtime) Load(ctx context.Context, path string) (bridge.AssemblyAPI, error) {
	return rt.noScope().Load(ctx, path)
}

// LoadBytes loads a copy of an assembly's bytes.
func (rt *Runtime) LoadBytes(ctx context.Context, image []byte) (bridge.AssemblyAPI, error) {
	return rt.noScope().LoadBytes(ctx, image)
}

func (rt *Runtime) noScope() *scope { return &scope{rt: rt, proxy: &proxy{}} }

// CallInto calls a member by a name that is for all runtimes.
func (rt *Runtime) CallInto(ctx context.Context, n *bridge.Name, args []bridge.Value, into any) (result bridge.Value, err error) {
	var target reflect.Value
	if into != nil {
		target, err = targetOf(into)
	}
	if err != nil {
		return result, err
	}
	err = rt.callMethod(ctx, opCallName, func(x *exchange) []reflect.Value {
		x.PutString(n.Assembly())
		x.PutString(n.String())
		x.putResultType(target)
		return x.putArguments(args)
	}, func(x *exchange) {
		if target.IsValid() {
			x.takeResult(target)
			return
		}
		var isPlain bool
		result, isPlain = x.takePlain()
		if !isPlain {
			result = bridge.Any(takeData[any](x))
		}
	})
	if err != nil {
		return bridge.Value{}, err
	}
	return result, nil
}
