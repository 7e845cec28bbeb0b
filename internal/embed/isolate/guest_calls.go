//go:build linux

package isolate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A work runs a request that has been read. It returns what writes the result, or nil if there is none.
type work func(context.Context) (putResult func(), err error)

// A servedCall is the context of one, by which a callback finds its line.
type servedCall struct {
	context.Context
	// mu is held during such a callback. line is nil once the call has returned.
	mu   sync.Mutex
	line *wire.Line

	hasCalledBack atomic.Bool
}

type servedCallKey struct{}

func (c *servedCall) Value(key any) any {
	if key == (servedCallKey{}) {
		c.hasCalledBack.Store(true)
		return c
	}
	return c.Context.Value(key)
}

func (c *servedCall) setLine(line *wire.Line) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.line = line
}

func (g *guest) serveCall(request op, x *exchange) {
	call := g.beginCall(x, callbackID(x.Uint()))
	var putResult func()
	run, err := g.readCall(request, x)
	if err == nil {
		putResult, err = run(call)
	}
	g.endCall(x, call, err)
	if err == nil && putResult != nil {
		putResult()
	}
}

func (g *guest) beginCall(x *exchange, within callbackID) *servedCall {
	return &servedCall{Context: x.cancellable(g.contextWithin(within)), line: x.line}
}

// endCall writes all of the reply but the result.
func (g *guest) endCall(x *exchange, call *servedCall, err error) {
	call.setLine(nil)
	x.putError(err)
	var ending error
	if g.rt != nil && err != nil {
		ending = g.rt.Err()
	}
	x.putError(ending)
	x.mirrors.putChanges(x)
}

// contextWithin returns the context from which package bridge finds the thread that waits for a Go function.
func (g *guest) contextWithin(id callbackID) context.Context {
	if id == 0 {
		return context.Background()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if ctx := g.callbacks[id]; ctx != nil {
		return context.WithoutCancel(ctx)
	}
	return context.Background()
}

func (g *guest) readCall(request op, x *exchange) (work, error) {
	switch request {
	case opStart:
		return g.start(x), nil
	case opLoad, opLoadBytes:
		return g.load(request, x), nil
	case opNewScope:
		return func(ctx context.Context) (func(), error) {
			made, err := g.rt.NewScope(ctx)
			return func() { x.putID(g.exports.add(kept[bridge.ScopeAPI]{made})) }, err
		}, nil
	case opUnload:
		unloaded := takeKept[bridge.ScopeAPI](x)
		return func(ctx context.Context) (func(), error) { return nil, unloaded.Unload(ctx) }, nil
	case opExports, opRun, opMakeFunction:
		return g.useAssembly(request, x), nil
	case opCallFunction:
		return g.callFunction(x), nil
	case opCallMember, opDecode:
		return g.callMember(request, x), nil
	case opStats:
		return func(context.Context) (func(), error) { return func() { putData(x, g.rt.Stats()) }, nil }, nil
	case opFreeValues:
		mostToGain := mem.Size(x.Int())
		return func(context.Context) (func(), error) {
			g.rt.FreeGoValues(mostToGain)
			g.imports.collect()
			return nil, nil
		}, nil
	}
	return nil, fmt.Errorf("the request %d is not known", request)
}

// A kept is an export that needs nothing done when it is released.
type kept[T any] struct{ value T }

func (kept[T]) release() {}

func takeKept[T any](x *exchange) T { return x.peer.exports.get(x.takeID()).(kept[T]).value }

func (g *guest) load(request op, x *exchange) work {
	loader := bridge.Loader(g.rt)
	if scope, ok := g.exports.get(x.takeID()).(kept[bridge.ScopeAPI]); ok {
		loader = scope.value
	}
	var load func(context.Context) (bridge.AssemblyAPI, error)
	if request == opLoad {
		path := x.Text()
		load = func(ctx context.Context) (bridge.AssemblyAPI, error) { return loader.Load(ctx, path) }
	} else {
		image := takeData[[]byte](x)
		load = func(ctx context.Context) (bridge.AssemblyAPI, error) { return loader.LoadBytes(ctx, image) }
	}
	return func(ctx context.Context) (func(), error) {
		loaded, err := load(ctx)
		return func() {
			x.putID(g.exports.add(kept[*bridge.Assembly]{loaded.(*bridge.Assembly)}))
			x.PutString(loaded.Name())
		}, err
	}
}

func (g *guest) useAssembly(request op, x *exchange) work {
	a := takeKept[*bridge.Assembly](x)
	switch request {
	case opExports:
		return func(context.Context) (func(), error) {
			all, err := a.Exports()
			return func() { putData(x, all) }, err
		}
	case opRun:
		args := takeData[[]string](x)
		return func(ctx context.Context) (func(), error) {
			status, err := a.Run(ctx, args)
			return func() { putData(x, int32(status)) }, err
		}
	}
	name := x.Text()
	t := x.takeHostType()
	return func(context.Context) (func(), error) {
		call, plain, err := a.Caller(name, t)
		return func() {
			x.putID(g.exports.add(&ownFunction{signature: signatureOf(t), call: call, plain: plain}))
			x.PutBool(plain != nil)
		}, err
	}
}

// An ownFunction is one that Func has made, a delegate, or an iterator.
type ownFunction struct {
	signature signature
	call      bridge.Caller
	// plain is nil unless the function takes and gives only numbers, truth values and strings.
	plain bridge.PlainCaller
	// value is valid unless Func has made it.
	value reflect.Value
	// cancel is as in a servedStream.
	cancel context.CancelFunc
}

func (*ownFunction) release() {}

func (f *ownFunction) iterate() *servedCursor {
	return &servedCursor{Cursor: bridge.NewCursor(context.Background(), f.value, nil), cancel: f.cancel}
}

// callDelegate is the Caller of a delegate. One that has no error result panics, which ends the exchange as well.
func (f *ownFunction) callDelegate(ctx context.Context, args []reflect.Value, result reflect.Value) (err error) {
	call := bridge.Invocation{Signature: f.value.Type(), Args: args}
	if f.signature.takesContext {
		call.Args = append([]reflect.Value{reflect.ValueOf(ctx)}, args...)
	}
	out := call.On(f.value)
	if f.signature.result != nil {
		result.Set(out[0])
	}
	if f.signature.hasError {
		err, _ = reflect.TypeAssert[error](out[len(out)-1])
	}
	return err
}

func (g *guest) callFunction(x *exchange) work {
	f := g.exports.get(x.takeID()).(*ownFunction)
	isDelegate := f.value.IsValid()
	args := make([]reflect.Value, len(f.signature.params))
	for i, param := range f.signature.params {
		args[i] = x.newValue(param)
		if isDelegate {
			x.take(args[i])
		} else {
			g.takeRoot(x, args[i])
		}
		held := args[i]
		if param == anyType && !held.IsNil() {
			held = g.Held(held)
		}
		g.watchForChange(x, held)
		if !isDelegate {
			args[i] = held
		}
	}
	return func(ctx context.Context) (func(), error) {
		if f.signature.result == nil {
			return nil, f.call(ctx, args, reflect.Value{})
		}
		result := reflect.New(f.signature.result).Elem()
		return func() { x.put(result) }, f.call(ctx, args, result)
	}
}

// takeTarget returns a pointer for the result, or nil.
func (x *exchange) takeTarget() any {
	if hasType := x.Bool(); !hasType {
		return nil
	}
	return reflect.New(x.takeHostType()).Interface()
}

// takeArguments uses some room, which may be nil.
func (g *guest) takeArguments(x *exchange, room []bridge.Value) []bridge.Value {
	count := x.Count()
	args := slices.Grow(room, count)[:count]
	for i := range args {
		var isPlain bool
		args[i], isPlain = x.takePlain()
		if isPlain {
			continue
		}
		slot := reflect.New(anyType).Elem()
		x.take(slot)
		if !slot.IsNil() {
			held := g.Held(slot)
			g.watchForChange(x, held)
			args[i] = bridge.Declared(held)
		}
	}
	return args
}

type nameKey struct{ assembly, member string }

func (g *guest) takeName(x *exchange) *bridge.Name {
	assembly := x.Bytes()
	member := x.Bytes()
	g.mu.Lock()
	defer g.mu.Unlock()
	name := g.names[nameKey{string(assembly), string(member)}]
	if name == nil {
		name = bridge.NewName(string(assembly), string(member))
		g.names[nameKey{name.Assembly(), name.String()}] = name
	}
	return name
}

func (g *guest) callMember(request op, x *exchange) work {
	var owner bridge.Receiver
	switch found := g.exports.get(x.takeID()).(type) {
	case kept[*bridge.Assembly]:
		owner = found.value
	default:
		owner = g.objectIn(found).API()
	}
	if request == opDecode {
		into := x.takeTarget()
		return func(ctx context.Context) (func(), error) {
			return func() { x.put(reflect.ValueOf(into).Elem()) }, owner.(bridge.ObjectAPI).Decode(ctx, into)
		}
	}
	name := x.Text()
	into := x.takeTarget()
	args := g.takeArguments(x, nil)
	return func(ctx context.Context) (func(), error) {
		return func() { x.put(reflect.ValueOf(into).Elem()) }, owner.Call(ctx, name, args, into)
	}
}
