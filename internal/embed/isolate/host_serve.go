//go:build linux

package isolate

import (
	"context"
	"math"
	"reflect"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// serve is all that a guest can ask of its host.
func (rt *Runtime) serve(request op, x *exchange) {
	rt.served.Add(1)
	defer rt.served.Add(-1)
	// These are costly, or answered with a file. One at a time, they can neither pile up nor keep the monitor from its counts.
	switch request {
	case opBundle, opDescribe, opReadFile, opReadPack, opIdentify, opMemoryFile, opOpenToWrite, opListen:
		x.takeTurn(&rt.turn)
	}
	if rt.isKilled.Load() {
		failOn(bridge.ErrClosed)
	}
	switch request {
	case opStream:
		x.serveStream()
	case opIterate:
		x.serveIterate()
	case opNext:
		x.serveNext()
	case opCloseCursor:
		x.serveCloseCursor()
	case opCallback:
		rt.serveCallback(x)
	case opFetch:
		rt.serveFetch(x)
	case opCollect:
		rt.collecting.run(rt.life, rt.imports.collect)
	case opEnded:
		rt.endWith(x.takeNeededError())
	case opBundle, opDescribe, opReadFile, opReadPack, opIdentify:
		rt.supply.serve(request, x)
	default:
		rt.world.serve(request, x)
	}
}

// A callbackID is the guest's number for a call of a Go function. A call that names it runs on the same managed thread.
type callbackID uint64

// A callbackKey finds that of a runtime in a context.
type callbackKey struct{ rt *Runtime }

func (rt *Runtime) serveCallback(x *exchange) {
	function := rt.takeLoan(x).function(x.takeText())
	id := callbackID(x.Uint())
	call := bridge.Invocation{Signature: function.Type()}
	s := signatureOf(call.Signature)
	if s.takesContext {
		ctx, cancel := context.WithCancel(context.WithValue(x.ctx, callbackKey{rt}, id))
		defer cancel()
		defer context.AfterFunc(rt.life, cancel)()
		call.Args = append(call.Args, reflect.ValueOf(ctx))
	}
	var returned []reflect.Value
	for _, param := range s.params {
		arg := x.newValue(param)
		x.take(arg)
		call.Args = append(call.Args, arg)
		if isReturned := x.Bool(); isReturned {
			wire.Require(isReturnable(arg), "it wants back what cannot change")
			returned = append(returned, arg)
		}
	}
	results := call.On(function)
	if rt.Err() != nil {
		rt.stopProcess() // The call that waits for this function must not go on.
		failOn(bridge.ErrClosed)
	}
	for _, result := range results {
		if result.Type() == errorType {
			err, _ := reflect.TypeAssert[error](result)
			x.putError(err)
		} else {
			rt.putRoot(x, result, result.Type())
		}
	}
	for _, arg := range returned {
		x.putChange(arg)
	}
}

func isReturnable(arg reflect.Value) bool {
	return (arg.Kind() == reflect.Slice || arg.Kind() == reflect.Pointer) && !arg.IsNil()
}

// A throttle keeps something that is costly to a tenth of the time.
type throttle struct {
	mu   sync.Mutex
	next time.Time
}

func (t *throttle) run(life context.Context, work func()) {
	const rest = 9
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case <-life.Done():
		return
	case <-time.After(time.Until(t.next)):
	}
	began := time.Now()
	work()
	t.next = time.Now().Add(rest * time.Since(began))
}

// causes keeps the last errors that the guest was given, so that errors.Is finds one in the exception that it comes back as.
type causes struct {
	mu     sync.Mutex
	last   valueID
	recent map[valueID]error
}

func (c *causes) add(err error) valueID {
	const most = 1 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		c.recent = map[valueID]error{}
	}
	c.last++
	c.recent[c.last] = err
	delete(c.recent, c.last-most)
	return c.last
}

// get returns nil for one that is no longer kept.
func (c *causes) get(id valueID) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.recent[id]
}

func (rt *Runtime) putCauses(x *exchange, err error) { x.putID(rt.causes.add(err)) }

func (rt *Runtime) takeCauses(x *exchange) (all []error) {
	if thrown := rt.takeException(x); thrown != nil {
		all = append(all, thrown)
	}
	if hasExited := x.Bool(); hasExited {
		code := x.Int()
		wire.Require(math.MinInt32 <= code && code <= math.MaxInt32, "a status is out of range")
		all = append(all, rt.config.Facade.Exit(int(code)))
	}
	if cause := rt.causes.get(x.takeID()); cause != nil {
		all = append(all, cause)
	}
	return all
}

// takeException reads the innermost first.
func (rt *Runtime) takeException(x *exchange) (outer error) {
	for range x.UpTo(bridge.MostInner) {
		thrown := bridge.Thrown{Type: x.takeText(), Message: x.takeText(), StackTrace: x.takeText(), Inner: outer}
		thrown.Cause = rt.causes.get(x.takeID())
		if hasObject := x.Bool(); hasObject {
			thrown.Object = rt.takeObject(x)
		}
		outer = rt.config.Facade.Exception(thrown)
	}
	return outer
}
