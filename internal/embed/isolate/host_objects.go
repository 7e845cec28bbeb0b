//go:build linux

package isolate

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// These stand in the host for what lives in the guest. Package bridge documents their methods.

// A scope with an id of zero stands for the runtime's own assemblies.
type scope struct {
	*proxy
	rt *Runtime
}

func (s *scope) Load(ctx context.Context, path string) (bridge.AssemblyAPI, error) {
	known, err := s.rt.supply.admitToLoad(path, s.id == 0)
	if err != nil {
		return nil, err
	}
	return s.load(ctx, opLoad, func(x *exchange) { x.PutString(known) })
}

func (s *scope) LoadBytes(ctx context.Context, image []byte) (bridge.AssemblyAPI, error) {
	return s.load(ctx, opLoadBytes, func(x *exchange) { putData(x, image) })
}

func (s *scope) load(ctx context.Context, request op, put func(*exchange)) (bridge.AssemblyAPI, error) {
	a := &assembly{rt: s.rt}
	return a, s.rt.call(ctx, request, func(x *exchange) {
		x.putProxy(s.proxy)
		put(x)
	}, func(x *exchange) {
		a.proxy = x.takeProxy()
		a.name = x.takeText()
	})
}

func (s *scope) Unload(ctx context.Context) error {
	return s.rt.call(ctx, opUnload, func(x *exchange) { x.putProxy(s.proxy) }, nil)
}

type assembly struct {
	*proxy
	rt   *Runtime
	name string
}

func (a *assembly) Name() string { return a.name }

func (a *assembly) Exports() (all []bridge.Export, err error) {
	err = a.rt.callBriefly(opExports, func(x *exchange) { x.putProxy(a.proxy) }, func(x *exchange) { all = takeData[[]bridge.Export](x) })
	return all, err
}

func (a *assembly) Run(ctx context.Context, args []string) (status int, err error) {
	err = a.rt.call(ctx, opRun, func(x *exchange) {
		x.putProxy(a.proxy)
		putData(x, args)
	}, func(x *exchange) { status = int(takeData[int32](x)) })
	return status, err
}

func (a *assembly) Func(name string, g reflect.Type) (made reflect.Value, err error) {
	if err := bridge.CheckFunc(name, g); err != nil {
		return made, err
	}
	err = a.rt.callBriefly(opMakeFunction, func(x *exchange) {
		x.putProxy(a.proxy)
		x.PutString(name)
		x.putHostType(g)
	}, func(x *exchange) {
		function := x.takeProxy()
		if isPlain := x.Bool(); isPlain {
			made = a.rt.plainFunctionFor(g, function)
		}
		if !made.IsValid() {
			made = a.rt.functionFor(g, function, false)
		}
	})
	return made, err
}

func (a *assembly) Call(ctx context.Context, name string, args []bridge.Value, into any) error {
	return a.rt.callMember(ctx, func(x *exchange) { x.putProxy(a.proxy) }, name, args, into)
}

func (rt *Runtime) callMember(ctx context.Context, putOwner func(*exchange), name string, args []bridge.Value, into any) error {
	target, err := targetOf(into)
	if err != nil {
		return err
	}
	return rt.callMethod(ctx, opCallMember, func(x *exchange) []reflect.Value {
		putOwner(x)
		x.PutString(name)
		x.putResultType(target)
		return x.putArguments(args)
	}, func(x *exchange) { x.takeResult(target) })
}

type object struct {
	// face is what Go's values refer to.
	face bridge.Handle
	*proxy
	rt         *Runtime
	typeName   string
	isReleased atomic.Bool
}

func (rt *Runtime) takeObject(x *exchange) *bridge.Handle {
	o := &object{rt: rt, proxy: x.takeProxy(), typeName: x.takeText()}
	o.face = bridge.NewHandle(o)
	return &o.face
}

func (rt *Runtime) putObject(x *exchange, api bridge.ObjectAPI) {
	switch o, _ := api.(*object); {
	case o == nil || o.rt != rt:
		failOn(rt.unfit("System.ArgumentException", fmt.Sprintf(bridge.OfAnotherRuntime, api.Type())))
	case o.isReleased.Load():
		failOn(rt.unfit("System.ObjectDisposedException", fmt.Sprintf(bridge.Released, o.typeName)))
	default:
		x.putProxy(o.proxy)
	}
}

func (o *object) Owner() bridge.Owner { return o.rt.config.Owner }
func (o *object) Type() string        { return o.typeName }

func (o *object) Release() {
	if wasReleased := o.isReleased.Swap(true); !wasReleased {
		o.rt.imports.release(o.id)
	}
}

func (o *object) Call(ctx context.Context, name string, args []bridge.Value, into any) error {
	return o.rt.callMember(ctx, func(x *exchange) { o.rt.putObject(x, o) }, name, args, into)
}

func (o *object) Decode(ctx context.Context, into any) error {
	target, err := targetOf(into)
	if err != nil {
		return err
	}
	return o.rt.call(ctx, opDecode, func(x *exchange) {
		o.rt.putObject(x, o)
		x.putResultType(target)
	}, func(x *exchange) { x.takeResult(target) })
}

func (rt *Runtime) takeLive(x *exchange, v reflect.Value) bool {
	switch t := v.Type(); {
	case t == rt.faces.Handle:
		v.Set(reflect.NewAt(t.Elem(), unsafe.Pointer(rt.takeObject(x))))
	case t.Kind() == reflect.Pointer:
		return false
	case t.Kind() == reflect.Interface && t.NumMethod() > 0:
		stream := rt.takeStream(x)
		wire.Require(stream.Type().Implements(t), "a stream lacks the methods that were asked for")
		v.Set(stream)
	case t.Kind() == reflect.Interface:
		held, _ := x.takeGuestType()
		wire.Require(held != anyType, "an any holds an any")
		value := x.newValue(held)
		x.take(value)
		v.Set(value)
	case t.Kind() == reflect.Chan:
		wire.Require(false, "it has sent a channel")
	default:
		v.Set(rt.takeFunction(x, t))
	}
	return true
}

func (rt *Runtime) takeFunction(x *exchange, t reflect.Type) reflect.Value {
	function := x.takeProxy()
	if item, hasError := bridge.YieldedBy(t); hasError {
		return iteratorFor(t, item, function, rt.askerUnder(x.ctx))
	}
	s := signatureOf(t)
	wire.Require(t.NumOut() < 2 || t.NumOut() == 2 && s.hasError, "it has sent a function of a type that none can have")
	return rt.functionFor(t, function, true)
}

func iteratorFor(t, item reflect.Type, sequence *proxy, ask asker) reflect.Value {
	return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		yield := in[0]
		cursor := &distantCursor{sequence: sequence, item: item}
		defer cursor.close(ask)
		for wantsMore := true; wantsMore; {
			next := cursor.next(ask, func(*exchange) {})
			switch {
			case next.Err != nil:
				yield.Call([]reflect.Value{reflect.Zero(item), reflect.ValueOf(&next.Err).Elem()})
				return nil
			case !next.Item.IsValid():
				return nil
			}
			wantsMore = yield.Call([]reflect.Value{next.Item, reflect.Zero(errorType)})[0].Bool()
		}
		return nil
	})
}

// A streamKind says what a stream of the guest's is.
type streamKind uint8

const (
	wholeStream streamKind = iota
	textReader
	textWriter
)

// A distantText goes back in as the object that it was.
type distantText struct{ stream *distantStream }

func (t distantText) original() *proxy { return t.stream.proxy }

type (
	distantReader struct{ distantText }
	distantWriter struct{ distantText }
)

func (r *distantReader) Read(to []byte) (int, error)    { return r.stream.Read(to) }
func (w *distantWriter) Write(data []byte) (int, error) { return w.stream.Write(data) }
func (w *distantWriter) Flush() error                   { return w.stream.Flush() }

func (rt *Runtime) takeStream(x *exchange) reflect.Value {
	stream := &distantStream{x.takeProxy(), rt.askerUnder(x.ctx)}
	switch streamKind(x.UpTo(int(textWriter))) {
	case textReader:
		return reflect.ValueOf(&distantReader{distantText{stream}})
	case textWriter:
		return reflect.ValueOf(&distantWriter{distantText{stream}})
	}
	return reflect.ValueOf(stream)
}

var (
	readerType = reflect.TypeFor[io.Reader]()
	writerType = reflect.TypeFor[io.Writer]()
)

func isStream(t reflect.Type) bool { return t.Implements(readerType) || t.Implements(writerType) }
