//go:build linux

package isolate

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"sync"
	"unsafe"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// An ownObject is a handle that the host has.
type ownObject struct{ *bridge.Handle }

// release is called as a message is read, on a goroutine that may wait for a collection.
func (o ownObject) release() { o.API().Release() }

// objectIn fails for a handle that the host has released since it named it.
func (g *guest) objectIn(found export) *bridge.Handle {
	o, ok := found.(ownObject)
	if !ok {
		failOn(g.unfit("System.ObjectDisposedException", fmt.Sprintf(bridge.Released, "object")))
	}
	return o.Handle
}

func (g *guest) putObject(x *exchange, pointer reflect.Value) {
	handle := (*bridge.Handle)(pointer.UnsafePointer())
	x.putID(g.exports.add(ownObject{handle}))
	x.PutString(handle.API().Type())
}

// An ownStream is a stream or text that the host has.
type ownStream struct {
	servedStream
	value reflect.Value
}

func (g *guest) putStream(x *exchange, v reflect.Value) {
	s := &ownStream{value: v}
	s.cancel = x.cancel
	s.reader, _ = reflect.TypeAssert[io.Reader](v)
	s.readerAt, _ = reflect.TypeAssert[io.ReaderAt](v)
	s.writer, _ = reflect.TypeAssert[io.Writer](v)
	s.seeker, _ = reflect.TypeAssert[io.Seeker](v)
	s.flush = bridge.FlusherOf(s.writer)
	kind := textWriter
	if closer, ok := reflect.TypeAssert[io.Closer](v); ok {
		s.close = closer.Close
		kind = wholeStream
	} else if s.reader != nil {
		kind = textReader
	}
	x.putID(g.exports.add(s))
	x.PutUint(uint64(kind))
}

func (g *guest) putLive(x *exchange, v reflect.Value) bool {
	switch t := v.Type(); {
	case t == g.faces.Handle:
		g.putObject(x, v)
	case t.Kind() == reflect.Pointer:
		return false
	case t.Kind() == reflect.Interface && t.NumMethod() > 0:
		g.putStream(x, v.Elem())
	case t.Kind() == reflect.Interface:
		x.putGuestType(v.Elem().Type())
		x.put(v.Elem())
	default:
		f := &ownFunction{signature: signatureOf(t), value: reflect.ValueOf(v.Interface()), cancel: x.cancel}
		f.call = f.callDelegate
		x.putID(g.exports.add(f))
	}
	return true
}

func (g *guest) takeLive(x *exchange, v reflect.Value) bool {
	switch t := v.Type(); {
	case t == g.faces.Handle:
		v.Set(reflect.NewAt(t.Elem(), unsafe.Pointer(g.objectIn(g.exports.get(x.takeID())))))
	case g.isLent(t):
		v.Set(standInFor(x, t))
		g.takeMirror(x, v)
	case t.Kind() == reflect.Pointer:
		return false
	default:
		g.takeHeld(x, v)
	}
	return true
}

// standInFor returns a pointer, a function or a channel that is only an address of its own.
func standInFor(x *exchange, t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Func:
		return reflect.MakeFunc(t, func([]reflect.Value) []reflect.Value { panic("a mirror was called") })
	case reflect.Chan:
		return reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), 0).Convert(t)
	}
	return x.newValue(t.Elem()).Addr()
}

func (g *guest) takeHeld(x *exchange, slot reflect.Value) {
	if isReturned := x.Bool(); isReturned {
		slot.Set(g.exports.get(x.takeID()).(*ownStream).value)
		return
	}
	held := x.newValue(x.takeHostType())
	g.takeRoot(x, held)
	if g.isBoxed(held.Type()) {
		held = held.Addr()
	}
	slot.Set(held)
}

// takeRoot reads what putRoot has written, into a value that has an address.
func (g *guest) takeRoot(x *exchange, v reflect.Value) {
	if !g.isBoxed(v.Type()) {
		x.take(v)
		return
	}
	m := g.takeMirror(x, v)
	m.isBox = true
	if isFlat(v.Type()) {
		x.take(v)
		m.hasData = true
	}
}

// A mirror is what the guest knows of a value that stands in for one of the host's.
type mirror struct {
	// id is zero for an argument that is only watched for a change.
	id       valueID
	identity uint64
	scope    *mirrorScope
	// isBox says that the host's value is no pointer, though an interface holds one to the mirror.
	isBox, hasData, isWritten bool
	// borrowed is nil until package bridge has asked for it. The id then lasts as long as that does.
	borrowed *borrowed
}

// A mirrorKey has the address of a mirror, or the one that is in it.
type mirrorKey struct {
	address unsafe.Pointer
	kind    reflect.Type
}

// keyOf returns the same for a pointer and what it points at.
func keyOf(v reflect.Value) (key mirrorKey) {
	switch {
	case v.Kind() == reflect.Func:
		variable := reflect.New(v.Type())
		variable.Elem().Set(v)
		return mirrorKey{*(*unsafe.Pointer)(variable.UnsafePointer()), v.Type()}
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Chan:
		return mirrorKey{v.UnsafePointer(), v.Type()}
	case v.CanAddr():
		return keyOf(v.Addr())
	}
	return key
}

func keyOfElements(slice reflect.Value) mirrorKey {
	return mirrorKey{slice.UnsafePointer(), slice.Type()}
}

type mirrors struct {
	mu  sync.Mutex
	all map[mirrorKey]*mirror
}

// get returns nil for what is no mirror.
func (ms *mirrors) get(key mirrorKey) *mirror {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	return ms.all[key]
}

// A mirrorScope is the mirrors that one message has brought, and those fetched for them. The methods of nil do nothing.
type mirrorScope struct {
	guest *guest
	keys  []mirrorKey
	// watched has the arguments that may change, in their order.
	watched []watchedArgument
}

type watchedArgument struct {
	value  reflect.Value
	mirror *mirror
}

func (g *guest) mirrorFor(x *exchange, key mirrorKey) *mirror {
	if x.mirrors == nil {
		x.mirrors = &mirrorScope{guest: g}
	}
	g.mirrors.mu.Lock()
	defer g.mirrors.mu.Unlock()
	m := g.mirrors.all[key]
	if m == nil {
		m = &mirror{scope: x.mirrors}
		g.mirrors.all[key] = m
		x.mirrors.keys = append(x.mirrors.keys, key)
	}
	return m
}

func (g *guest) takeMirror(x *exchange, v reflect.Value) *mirror {
	m := g.mirrorFor(x, keyOf(v))
	m.id = x.takeID()
	m.identity = x.Uint()
	return m
}

func (g *guest) watchForChange(x *exchange, arg reflect.Value) {
	if !g.mayChange(arg) {
		return
	}
	key := keyOf(arg)
	if arg.Kind() == reflect.Slice {
		key = keyOfElements(arg)
	}
	m := g.mirrorFor(x, key)
	x.mirrors.watched = append(x.mirrors.watched, watchedArgument{arg, m})
}

func (s *mirrorScope) putChanges(x *exchange) {
	if s == nil {
		return
	}
	for _, arg := range s.watched {
		x.PutBool(arg.mirror.isWritten)
		if arg.mirror.isWritten {
			x.putChange(arg.value)
		}
	}
}

// end lets go of the values that were not borrowed.
func (s *mirrorScope) end() {
	if s == nil {
		return
	}
	g := s.guest
	g.mirrors.mu.Lock()
	defer g.mirrors.mu.Unlock()
	for _, key := range s.keys {
		if m := g.mirrors.all[key]; m.id != 0 && m.borrowed == nil {
			g.imports.release(m.id)
		}
		delete(g.mirrors.all, key)
	}
	s.keys = nil
}

// Held implements [bridge.Lender], as the next four do.
func (g *guest) Held(slot reflect.Value) reflect.Value {
	held := slot.Elem()
	if held.Kind() != reflect.Pointer {
		return held
	}
	if m := g.mirrors.get(keyOf(held)); m != nil && m.isBox {
		return held.Elem()
	}
	return held
}

func (g *guest) Fetch(v reflect.Value) error {
	if v.Kind() == reflect.Func || v.Kind() == reflect.Chan {
		return nil
	}
	m := g.mirrors.get(keyOf(v))
	if m == nil || m.id == 0 || m.hasData {
		return nil
	}
	m.hasData = true
	return g.ask(context.Background(), opFetch, func(x *exchange) { x.putID(m.id) }, func(x *exchange) {
		x.mirrors = m.scope
		x.take(reflect.Indirect(v))
	})
}

func (g *guest) NoteWritten(v reflect.Value) {
	keys := []mirrorKey{keyOf(v)}
	if v.CanAddr() {
		keys[0] = keyOf(v.Addr())
	}
	if v.Kind() == reflect.Slice {
		keys = append(keys, keyOfElements(v))
	}
	for _, key := range keys {
		if m := g.mirrors.get(key); m != nil {
			m.isWritten = true
		}
	}
}

func (g *guest) Borrow(v reflect.Value) (bridge.Borrowed, error) {
	if v.Kind() == reflect.Interface {
		v = g.Held(v)
	}
	key := keyOf(v)
	g.mirrors.mu.Lock()
	defer g.mirrors.mu.Unlock()
	m := g.mirrors.all[key]
	if m == nil || m.id == 0 {
		return nil, fmt.Errorf("an isolated runtime gets only a copy of a %v here, without its methods; pass a pointer or an interface",
			v.Type())
	}
	if m.borrowed == nil {
		m.borrowed = &borrowed{callee: callee{guest: g, proxy: g.newProxy(m.id)}, identity: m.identity, kind: v.Type()}
	}
	return m.borrowed, nil
}

func (g *guest) CollectHandles() {
	_ = g.ask(context.Background(), opCollect, nil, nil) // Without it, the heap only stays as large as it is.
}
