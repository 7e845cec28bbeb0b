//go:build linux

package isolate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/gomethod"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A loan is a value of the host's that the guest has only a number for: a function, a channel, or something with methods.
//
// The managed side decides what a value is used as, and a hostile guest can claim anything. So the loan itself bounds that.
type loan struct {
	rt    *Runtime
	value reflect.Value
	// declared is the type that it was passed as.
	declared reflect.Type
	group    *loanGroup
	opening  sync.Once
	opened   *servedStream
}

func (*loan) release() {}

// A loanGroup is the loans of one exchange, with what it keeps the host doing. The methods of nil allow all.
type loanGroup struct {
	lease *bridge.Lease
	// busy counts the functions and writes that the host is running for it, and left all that have returned.
	busy, left atomic.Int32

	// isOver says that the call has returned, and its caller may change what it passed.
	fetching sync.RWMutex
	isOver   bool
}

func (x *exchange) group() *loanGroup {
	if x.loans == nil {
		x.loans = &loanGroup{lease: bridge.NewLease()}
	}
	return x.loans
}

func (g *loanGroup) enter() (leave func()) {
	if g == nil {
		return func() {}
	}
	g.busy.Add(1)
	return func() {
		g.left.Add(1)
		g.busy.Add(-1)
	}
}

// awaitLeaving waits until one of those has returned or a channel is closed, and reports whether there was one.
func (g *loanGroup) awaitLeaving(done <-chan struct{}) (wasBusy bool) {
	before := g.left.Load()
	for g.busy.Load() > 0 && g.left.Load() == before {
		wasBusy = true
		select {
		case <-done:
			return true
		case <-time.After(10 * time.Millisecond):
		}
	}
	return wasBusy
}

// end follows the call that has made the loans.
func (g *loanGroup) end(ctx context.Context) {
	if g == nil {
		return
	}
	g.endFetching()
	g.lease.Settle(ctx, ctx.Err())
}

// endFetching must come before anything is written to what was lent.
func (g *loanGroup) endFetching() {
	if g == nil {
		return
	}
	g.fetching.Lock()
	defer g.fetching.Unlock()
	g.isOver = true
}

func (g *loanGroup) reasonEnded() error {
	if g == nil {
		return nil
	}
	return g.lease.Err()
}

func (g *loanGroup) write(run func() error) error {
	if g == nil {
		return run()
	}
	defer g.enter()()
	return g.lease.Write(run)
}

func (rt *Runtime) lend(x *exchange, v reflect.Value, declared reflect.Type) {
	// Each costs an honest guest more than this.
	const leastCost = 128
	if int64(rt.exports.count()) > rt.config.MaxMemory/leastCost {
		failOn(rt.unfit(outOfMemory, "the runtime holds more of Go's values than its memory limit allows"))
	}
	// A copy no longer follows the variable that the value was read from.
	l := &loan{rt: rt, value: reflect.ValueOf(v.Interface()), declared: declared, group: x.group()}
	x.putID(rt.exports.add(l))
	x.PutUint(bridge.IdentityOf(v))
}

// putRoot writes an argument, a result or the content of an interface.
func (rt *Runtime) putRoot(x *exchange, v reflect.Value, declared reflect.Type) {
	switch {
	case rt.isBoxed(v.Type()):
		rt.lend(x, v, declared)
		if isFlat(v.Type()) {
			x.put(v)
		}
	case rt.isLent(v.Type()) && !v.IsNil():
		x.PutBool(true)
		rt.lend(x, v, declared)
	default:
		x.put(v)
	}
}

// isLent reports whether the host's values of a type are so wherever they are.
func (p *peer) isLent(t reflect.Type) bool {
	return t.Kind() == reflect.Func || t.Kind() == reflect.Chan || t.Kind() == reflect.Pointer && t.NumMethod() > 0 && t != p.faces.Handle
}

func (rt *Runtime) putLive(x *exchange, v reflect.Value) bool {
	switch t := v.Type(); {
	case t == rt.faces.Handle:
		rt.putObject(x, (*bridge.Handle)(v.UnsafePointer()).API())
	case rt.isLent(t):
		rt.lend(x, v, t)
	case t.Kind() == reflect.Pointer:
		return false
	default:
		rt.putHeld(x, v)
	}
	return true
}

func (rt *Runtime) putHeld(x *exchange, slot reflect.Value) {
	text, isText := slot.Interface().(interface{ original() *proxy })
	isReturned := isText && text.original().peer == &rt.peer
	x.PutBool(isReturned)
	if isReturned {
		x.putProxy(text.original())
		return
	}
	x.putHostType(slot.Elem().Type())
	rt.putRoot(x, slot.Elem(), slot.Type())
}

func (rt *Runtime) takeLoan(x *exchange) *loan {
	l, ok := rt.exports.get(x.takeID()).(*loan)
	wire.Require(ok, "it has not been lent such a value")
	return l
}

// isNarrowed reports whether it was passed as an interface, whose methods are then all that the guest has of it.
func (l *loan) isNarrowed() bool {
	return l.declared.Kind() == reflect.Interface && l.declared.NumMethod() > 0
}

// shown returns the type whose methods the guest may call.
func (l *loan) shown() reflect.Type {
	if l.isNarrowed() {
		return l.declared
	}
	return l.value.Type()
}

// function returns a method, or for "" the value itself. A file or a connection must not give away more than its bytes.
func (l *loan) function(method string) reflect.Value {
	_, isShown := gomethod.Find(l.shown(), method)
	switch {
	case method == "":
		wire.Require(l.value.Kind() == reflect.Func && itemOf(l.value.Type()) == nil, "it has called what is no function")
		return l.value
	case !isShown:
		failOn(fmt.Errorf("an isolated runtime can call only the methods of %v, which the value was passed as, and not %s",
			l.shown(), method))
	case !l.isNarrowed() && isStream(l.value.Type()):
		failOn(fmt.Errorf("to an isolated runtime a %v is only a stream; pass it as an interface that has %s", l.value.Type(), method))
	}
	found, _ := gomethod.Find(l.value.Type(), method)
	return gomethod.Bind(l.value, found.Index)
}

func (rt *Runtime) serveFetch(x *exchange) {
	l := rt.takeLoan(x)
	v := l.value
	if l.isNarrowed() || isStream(v.Type()) || isShared(v.Type()) {
		failOn(fmt.Errorf("an isolated runtime has only the methods of a %v, and no copy of it", l.shown()))
	}
	l.group.fetching.RLock()
	defer l.group.fetching.RUnlock()
	if l.group.isOver {
		failOn(errors.New("the call that passed the value has returned"))
	}
	x.loans = l.group
	if v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	x.put(v)
}

// isShared reports whether a struct, or the one that a pointer points at, has a lock or an atomic value. Its fields are then not for a
// guest to copy, since a map that changes meanwhile would end the process.
func isShared(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	isOfSync := func(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }
	for field := range t.Fields() {
		if field.Type.Kind() == reflect.Pointer && isOfSync(field.Type.Elem()) {
			return true
		}
		if field.Type.Kind() == reflect.Struct && isShared(field.Type) {
			return true
		}
	}
	return isOfSync(t)
}

// stream has what the type that it was passed as allows. Only an interface with Close gives a stream away.
func (l *loan) stream() *servedStream {
	l.opening.Do(func() {
		s := &servedStream{loans: l.group}
		value := l.value.Interface()
		if l.shown().Implements(readerType) {
			s.reader = value.(io.Reader)
		}
		if l.shown().Implements(writerType) {
			s.writer = value.(io.Writer)
			s.flush = bridge.FlusherOf(s.writer)
		}
		if isStream(l.shown()) && l.shown().Implements(reflect.TypeFor[io.Seeker]()) {
			s.seeker = value.(io.Seeker)
		}
		if l.isNarrowed() && l.declared.Implements(reflect.TypeFor[io.Closer]()) {
			s.close = value.(io.Closer).Close
		}
		l.opened = s
	})
	return l.opened
}

func (l *loan) iterate() *servedCursor {
	const mostCursors = 1 << 12
	rt := l.rt
	wire.Require(itemOf(l.value.Type()) != nil, "it has asked for the items of what is no sequence")
	if rt.cursors.Add(1) > mostCursors {
		rt.cursors.Add(-1)
		failOn(fmt.Errorf("an isolated runtime can have %d enumerators of Go's sequences at once", mostCursors))
	}
	return &servedCursor{Cursor: bridge.NewCursor(rt.life, l.value, l.group.lease), onRelease: func() { rt.cursors.Add(-1) }}
}
