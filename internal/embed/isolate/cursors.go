//go:build linux

package isolate

import (
	"context"
	"reflect"
	"sync"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A sequence crosses item by item, as the peer asks for them. So no peer can call a loop's body when it should not.

// An iterable is an export that may be an iterator or a channel.
type iterable interface {
	// iterate fails if it is neither.
	iterate() *servedCursor
}

// A servedCursor is one pass through a sequence of this side's.
type servedCursor struct {
	bridge.Cursor
	// These are as in a servedStream.
	cancel    context.CancelFunc
	onRelease func()
	// stepping keeps the peer to one step at a time.
	stepping sync.Mutex
}

func (c *servedCursor) release() {
	c.Drop()
	if c.onRelease != nil {
		c.onRelease()
	}
}

// itemOf returns nil for a type that is no sequence.
func itemOf(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Chan && t.ChanDir() != reflect.SendDir {
		return t.Elem()
	}
	item, _ := bridge.YieldedBy(t)
	return item
}

func (x *exchange) serveIterate() {
	sequence, ok := x.peer.exports.get(x.takeID()).(iterable)
	wire.Require(ok, "there is no such sequence")
	x.putID(x.peer.exports.add(sequence.iterate()))
}

// takeCursor returns nil for one that has been closed.
func (x *exchange) takeCursor() *servedCursor {
	c, _ := x.peer.exports.get(x.takeID()).(*servedCursor)
	isCancelled := x.Bool()
	if c != nil {
		x.followCancelling(c.cancel, isCancelled)
	}
	return c
}

// contextOf leaves it to a sequence that has a context of its own to end with that.
func (x *exchange) contextOf(c *servedCursor) context.Context {
	if c.cancel != nil {
		return x.ctx
	}
	return x.cancellable(x.ctx)
}

func (x *exchange) serveNext() {
	var next bridge.Step
	if c := x.takeCursor(); c != nil {
		c.stepping.Lock()
		defer c.stepping.Unlock()
		x.cancel = c.cancel
		next = c.Next(x.contextOf(c))
	}
	x.putError(next.Err)
	hasItem := next.Err == nil && next.Item.IsValid()
	x.PutBool(hasItem)
	if hasItem {
		x.put(next.Item)
	}
}

func (x *exchange) serveCloseCursor() {
	if c := x.takeCursor(); c != nil {
		c.Close(x.contextOf(c))
	}
}

// A distantCursor is one pass through a sequence of the peer's.
type distantCursor struct {
	sequence *proxy
	item     reflect.Type

	mu sync.Mutex
	// cursor is nil until the first step.
	cursor   *proxy
	isClosed bool
}

// open returns nil once it is closed.
func (c *distantCursor) open(ask asker) (cursor *proxy, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cursor == nil && !c.isClosed {
		err = ask(opIterate, true, func(x *exchange, _ bool) { x.putProxy(c.sequence) }, func(x *exchange) { c.cursor = x.takeProxy() })
	}
	return c.cursor, err
}

// next calls a function with the exchange in which an item has come.
func (c *distantCursor) next(ask asker, received func(*exchange)) (next bridge.Step) {
	cursor, err := c.open(ask)
	if cursor == nil {
		return bridge.Step{Err: err}
	}
	err = ask(opNext, false, naming(cursor), func(x *exchange) {
		next.Err = x.takeError()
		if hasItem := x.Bool(); hasItem {
			next.Item = x.newValue(c.item)
			x.take(next.Item)
			received(x)
		}
	})
	if err != nil {
		return bridge.Step{Err: err}
	}
	return next
}

func naming(cursor *proxy) func(*exchange, bool) {
	return func(x *exchange, isCancelled bool) {
		x.putProxy(cursor)
		x.PutBool(isCancelled)
	}
}

// close waits for the iterator, unless the asker is nil.
func (c *distantCursor) close(ask asker) {
	c.mu.Lock()
	cursor := c.cursor
	c.cursor = nil
	c.isClosed = true
	c.mu.Unlock()
	if cursor == nil {
		return
	}
	if ask != nil {
		_ = ask(opCloseCursor, true, naming(cursor), nil) // A loop that was left cannot be told of an error.
	}
	cursor.peer.imports.release(cursor.id)
}
