//go:build linux

package isolate

import (
	"runtime"
	"sync"
	"weak"
)

// A valueID is the number under which one side keeps something for the other. Zero is none, and none is used twice.
type valueID uint64

func (x *exchange) putID(id valueID) { x.PutUint(uint64(id)) }
func (x *exchange) takeID() valueID  { return valueID(x.Uint()) }

// An export is something that is kept for the peer.
type export interface {
	// release is called when the peer has let go of it. It must not wait.
	release()
}

type exports struct {
	mu   sync.Mutex
	all  map[valueID]export
	last valueID
	// isClosed says that the peer has gone.
	isClosed bool
}

func (e *exports) add(value export) valueID {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.isClosed {
		value.release()
		return 0
	}
	if e.all == nil {
		e.all = map[valueID]export{}
	}
	e.last++
	e.all[e.last] = value
	return e.last
}

// get returns nil for an id that it does not know.
func (e *exports) get(id valueID) export {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.all[id]
}

func (e *exports) count() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.all)
}

func (e *exports) release(id valueID) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if value := e.all[id]; value != nil {
		value.release()
		delete(e.all, id)
	}
}

func (e *exports) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, value := range e.all {
		value.release()
	}
	e.all = nil
	e.isClosed = true
}

// A proxy keeps one of the peer's exports, until Go has collected it.
type proxy struct {
	id   valueID
	peer *peer
}

// putProxy names it in a message.
func (x *exchange) putProxy(p *proxy) {
	x.putID(p.id)
	x.kept = append(x.kept, p)
}

// takeProxy reads the id of a new export.
func (x *exchange) takeProxy() *proxy {
	const cost = 256 // with its entry, and what holds it
	x.charge(cost)
	return x.peer.newProxy(x.takeID())
}

func (p *peer) newProxy(id valueID) *proxy {
	made := &proxy{id, p}
	p.imports.add(made)
	return made
}

// imports finds the proxies that Go has collected. The next message tells the peer.
type imports struct {
	mu  sync.Mutex
	all map[valueID]weak.Pointer[proxy]
	// sweepAt is the number of proxies at which to look for those.
	sweepAt  int
	released []valueID
}

func (im *imports) add(p *proxy) {
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.all == nil {
		im.all = map[valueID]weak.Pointer[proxy]{}
	}
	im.all[p.id] = weak.Make(p)
	if len(im.all) > im.sweepAt {
		im.sweep()
	}
}

// sweep needs the lock.
func (im *imports) sweep() {
	for id, p := range im.all {
		if p.Value() == nil {
			delete(im.all, id)
			im.released = append(im.released, id)
		}
	}
	im.sweepAt = 2*len(im.all) + 64
}

// collect has Go collect, and then looks.
func (im *imports) collect() {
	runtime.GC()
	im.mu.Lock()
	defer im.mu.Unlock()
	im.sweep()
}

// release lets go of an export, whether or not it has a proxy.
func (im *imports) release(id valueID) {
	im.mu.Lock()
	defer im.mu.Unlock()
	delete(im.all, id)
	im.released = append(im.released, id)
}

func (im *imports) takeReleased() []valueID {
	im.mu.Lock()
	defer im.mu.Unlock()
	released := im.released
	im.released = nil
	return released
}
