//go:build linux

package isolate

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// request asks a runtime that has not ended. If the context has ended by the time of the answer, its error is the result.
func (rt *Runtime) request(ctx context.Context, request op, put, take func(*exchange)) error {
	if err := cmp.Or(ctx.Err(), rt.Err()); err != nil {
		return err
	}
	if calls := rt.calls.Add(1); calls > rt.mostCalls.Load() {
		rt.mostCalls.Store(calls)
	}
	defer rt.calls.Add(-1)
	err := rt.ask(ctx, request, put, take)
	if answered, ok := err.(answeredFailure); ok { //nolint:errorlint // It is what ask has made.
		err = answered.error
	}
	return cmp.Or(ctx.Err(), err)
}

// call is a request that runs in the runtime. Take is called only if that succeeds.
func (rt *Runtime) call(ctx context.Context, request op, put, take func(*exchange)) error {
	return rt.callMethod(ctx, request, func(x *exchange) []reflect.Value {
		if put != nil {
			put(x)
		}
		return nil
	}, take)
}

// callMethod is call whose put returns the arguments that the guest may change.
func (rt *Runtime) callMethod(ctx context.Context, request op, put func(*exchange) []reflect.Value, take func(*exchange)) error {
	var changeable []reflect.Value
	return rt.request(ctx, request, func(x *exchange) {
		within, _ := ctx.Value(callbackKey{rt}).(callbackID)
		x.PutUint(uint64(within))
		changeable = put(x)
	}, func(x *exchange) {
		x.loans.endFetching()
		err := x.takeError()
		if ending := x.takeError(); ending != nil {
			rt.endWith(ending)
		}
		for _, arg := range changeable {
			if hasChanged := x.Bool(); hasChanged {
				if isStream(arg.Type()) || isShared(arg.Type()) {
					failOn(fmt.Errorf("an isolated runtime cannot write over a %v, which others may be using", arg.Type()))
				}
				x.takeChange(arg)
			}
		}
		failOn(err)
		if take != nil {
			take(x)
		}
	})
}

// callBriefly is for what has no context, and runs none of the program's code. A guest that stalls must not hold it up for ever.
func (rt *Runtime) callBriefly(request op, put, take func(*exchange)) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return rt.call(ctx, request, put, take)
}

// askerUnder is for a stream or a sequence that a call with some context has given.
func (rt *Runtime) askerUnder(ctx context.Context) asker {
	return func(request op, isFinal bool, put func(*exchange, bool), take func(*exchange)) error {
		own := ctx
		isCancelled := ctx.Err() != nil
		if isFinal && isCancelled {
			var cancel func()
			own, cancel = context.WithTimeout(context.Background(), rt.config.Grace+2*time.Second)
			defer cancel()
		}
		return rt.request(own, request, func(x *exchange) { put(x, isCancelled) }, take)
	}
}

// overtime is how long past the grace a guest has to answer a call that was cancelled. An honest one closes itself before that.
const overtime = 3 * time.Second

// watch kills a guest that does not answer in time. If it then waits for a function or a writer of the host's, it has until that is done.
func (rt *Runtime) watch(x *exchange) (stop func()) {
	ctx := x.ctx
	group := x.group()
	answered := make(chan struct{})
	isAnsweredWithin := func(limit time.Duration) bool {
		select {
		case <-answered:
			return true
		case <-time.After(limit):
			return false
		}
	}
	stopWaiting := context.AfterFunc(ctx, func() {
		if isAnsweredWithin(max(rt.config.Grace+overtime, rt.config.Grace)) {
			return
		}
		if wasBusy := group.awaitLeaving(answered); wasBusy && isAnsweredWithin(overtime) {
			return
		}
		rt.kill(fmt.Errorf("%w, since a call went on after its context had ended (%s)", bridge.ErrClosed, ctx.Err().Error()))
	})
	return func() {
		stopWaiting()
		close(answered)
	}
}

// targetOf returns what a pointer points at.
func targetOf(pointer any) (reflect.Value, error) {
	g := reflect.ValueOf(pointer)
	if g.Kind() != reflect.Pointer || g.IsNil() {
		return g, fmt.Errorf("a result needs a pointer to go into, not Go's %T", pointer)
	}
	return g.Elem(), nil
}

// putResultType takes a target that is not valid for a result which has none.
func (x *exchange) putResultType(target reflect.Value) {
	x.PutBool(target.IsValid())
	if target.IsValid() {
		x.putHostType(target.Type())
	}
}

func (x *exchange) takeResult(target reflect.Value) {
	target.SetZero()
	x.take(target)
}

// putArguments returns those that the guest may change.
func (x *exchange) putArguments(args []bridge.Value) (changeable []reflect.Value) {
	x.PutCount(len(args))
	for _, arg := range args {
		if isPlain := x.putPlain(arg); isPlain {
			continue
		}
		x.putArgument(arg.Any())
		if g := reflect.ValueOf(arg.Any()); x.peer.mayChange(g) {
			changeable = append(changeable, g)
		}
	}
	return changeable
}

func (x *exchange) putArgument(arg any) { x.put(reflect.ValueOf(&arg).Elem()) }

// functionFor returns a Go function that calls one of the guest's. That is a delegate unless Func has made it.
func (rt *Runtime) functionFor(t reflect.Type, function *proxy, isDelegate bool) reflect.Value {
	s := signatureOf(t)
	noError := reflect.Zero(errorType)
	return reflect.MakeFunc(t, func(in []reflect.Value) (out []reflect.Value) {
		ctx := context.Background()
		if s.takesContext {
			ctx, _ = reflect.TypeAssert[context.Context](in[0])
			in = in[1:]
		}
		out = make([]reflect.Value, 0, 2)
		if s.result != nil {
			out = append(out, reflect.New(s.result).Elem())
		}
		err := bridge.ErrNilContext
		if ctx != nil {
			err = rt.callMethod(ctx, opCallFunction, func(x *exchange) []reflect.Value {
				x.putProxy(function)
				return rt.putParams(x, in, isDelegate)
			}, func(x *exchange) {
				if s.result != nil {
					x.take(out[0])
				}
			})
		}
		switch {
		case err == nil && s.hasError:
			return append(out, noError)
		case err == nil:
			return out
		case !s.hasError:
			panic(err)
		case s.result != nil:
			out[0].SetZero()
		}
		return append(out, reflect.ValueOf(&err).Elem())
	})
}

// plainFunctionFor is a faster functionFor. Its result is not valid for a type that needs reflection.
func (rt *Runtime) plainFunctionFor(t reflect.Type, function *proxy) reflect.Value {
	wanted := bridge.KindAny
	if result := signatureOf(t).result; result != nil {
		wanted = bridge.KindOf(result)
	}
	return bridge.MakePlain(t, func(ctx context.Context, args []bridge.Value) (result bridge.Value, err error) {
		err = rt.callMethod(ctx, opCallPlain, func(x *exchange) []reflect.Value {
			x.putProxy(function)
			return x.putArguments(args)
		}, func(x *exchange) {
			result, _ = x.takePlain()
			wire.Require((result.Kind() == bridge.KindString) == (wanted == bridge.KindString), "a result is of another kind")
			wire.Require(wanted != bridge.KindBool || result.Bits() <= 1, "a truth value is neither")
		})
		return result, err
	})
}

// putParams returns those that the guest may change. It calls a delegate through package reflect, which would lose the address of a box.
func (rt *Runtime) putParams(x *exchange, args []reflect.Value, isDelegate bool) (changeable []reflect.Value) {
	for _, arg := range args {
		if isDelegate {
			x.put(arg)
		} else {
			rt.putRoot(x, arg, arg.Type())
		}
		if arg.Type() == anyType {
			arg = arg.Elem()
		}
		if x.peer.mayChange(arg) {
			changeable = append(changeable, arg)
		}
	}
	return changeable
}
