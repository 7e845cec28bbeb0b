//go:build linux

package isolate

import (
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// A borrowed is a loan as the guest has it. It implements [bridge.Borrowed].
type borrowed struct {
	callee
	identity uint64
	kind     reflect.Type
}

func (b *borrowed) Identity() uint64                 { return b.identity }
func (b *borrowed) Method(name string) bridge.Callee { return callee{b.guest, b.proxy, name} }
func (b *borrowed) Stream() io.ReadWriteSeeker       { return b.guest.streamOf(b.proxy) }

func (b *borrowed) Iterate() bridge.Cursor {
	return &borrowedCursor{guest: b.guest, distantCursor: distantCursor{sequence: b.proxy, item: itemOf(b.kind)}}
}

func (g *guest) streamOf(p *proxy) *distantStream {
	ask := g.askerUnder(context.Background())
	return &distantStream{p, func(request op, isFinal bool, put func(*exchange, bool), take func(*exchange)) error {
		err := ask(request, isFinal, put, take)
		if panicked, ok := errors.AsType[answeredFailure](err); ok {
			panic(panicked.error)
		}
		return err
	}}
}

func (g *guest) askerUnder(ctx context.Context) asker {
	return func(request op, _ bool, put func(*exchange, bool), take func(*exchange)) error {
		return g.ask(ctx, request, func(x *exchange) { put(x, false) }, take)
	}
}

// A callee is a method of a loan or, with no name, the loan itself.
type callee struct {
	guest  *guest
	proxy  *proxy
	method string
}

func (c callee) Call(call bridge.Invocation) (results []reflect.Value, done func()) {
	g := c.guest
	first := 0
	var id callbackID
	if signatureOf(call.Signature).takesContext {
		first = 1
		id = g.beginCallback(call.Context)
		defer g.endCallback(id)
	}
	var returned []reflect.Value
	var mirrors *mirrorScope
	err := g.askWithin(call.Context, func(x *exchange) {
		x.putProxy(c.proxy)
		x.PutString(c.method)
		x.PutUint(uint64(id))
		for i := first; i < len(call.Args); i++ {
			arg := call.Args[i]
			x.put(arg)
			isReturned := slices.Contains(call.Returned, i) && isReturnable(arg)
			x.PutBool(isReturned)
			if isReturned {
				returned = append(returned, arg)
			}
		}
	}, func(x *exchange) {
		results = g.takeResults(x, call.Signature)
		for _, arg := range returned {
			x.takeChange(arg)
		}
		mirrors = x.mirrors
	})
	if err != nil {
		panic(err)
	}
	return results, mirrors.end
}

func (g *guest) takeResults(x *exchange, function reflect.Type) (results []reflect.Value) {
	for t := range function.Outs() {
		result := x.newValue(t)
		if t != errorType {
			g.takeRoot(x, result)
		} else if err := x.takeError(); err != nil {
			result.Set(reflect.ValueOf(err))
		}
		results = append(results, result)
	}
	return results
}

// askWithin makes a callback on the line of the call that the thread serves, if it can. The function then runs on the caller's goroutine.
func (g *guest) askWithin(ctx context.Context, put, take func(*exchange)) error {
	if call, ok := ctx.Value(servedCallKey{}).(*servedCall); ok && call.mu.TryLock() {
		defer call.mu.Unlock()
		if call.line != nil {
			x := g.newExchange(context.Background(), call.line)
			return x.ask(opCallback, put, take)
		}
	}
	return g.ask(context.Background(), opCallback, put, take)
}

func (g *guest) beginCallback(ctx context.Context) callbackID {
	id := callbackID(g.lastCallback.Add(1))
	g.mu.Lock()
	defer g.mu.Unlock()
	g.callbacks[id] = ctx
	return id
}

func (g *guest) endCallback(id callbackID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.callbacks, id)
}

// A borrowedCursor implements [bridge.Cursor].
type borrowedCursor struct {
	distantCursor
	guest *guest

	// mirrors are those of the last item.
	holding sync.Mutex
	mirrors *mirrorScope
}

func (c *borrowedCursor) hold(mirrors *mirrorScope) {
	c.holding.Lock()
	defer c.holding.Unlock()
	c.mirrors.end()
	c.mirrors = mirrors
}

func (c *borrowedCursor) Next(ctx context.Context) bridge.Step {
	if err := ctx.Err(); err != nil {
		return bridge.Step{Err: err}
	}
	return c.next(c.guest.askerUnder(ctx), func(x *exchange) { c.hold(x.mirrors) })
}

func (c *borrowedCursor) TryNext() (next bridge.Step, isReady bool) { return next, false }

func (c *borrowedCursor) Close(ctx context.Context) {
	c.close(c.guest.askerUnder(ctx))
	c.hold(nil)
}

func (c *borrowedCursor) Drop() {
	c.close(nil)
	c.hold(nil)
}
