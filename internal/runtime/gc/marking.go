package gc

import (
	"sync"
)

// markShare is how many gray entries a marker takes for a slice. It leaves the rest for others.
const markShare = 4 * markBatch

// A markPool is what the markers of a cycle share. Between its slices a marker holds nothing, so any thread can go on with the work.
type markPool struct {
	mu         sync.Mutex
	sliceEnded sync.Cond
	// isOpen says that slices may begin. working counts those under way.
	isOpen  bool
	working int
	idle    []*marker

	outside    Outside
	gray       grayStack
	marked     Census
	candidates []evacuee
	// remembered has a list for each candidate. An entry is the address of a card or a handle, and then the index of the one before.
	remembered addrStack
}

// newMarker needs the lock.
func (p *markPool) newMarker(h *Heap) *marker {
	var m *marker
	if last := len(p.idle) - 1; last >= 0 {
		m = p.idle[last]
		p.idle = p.idle[:last]
	} else {
		m = &marker{heap: h, space: &h.space, gray: newGrayStack(h.config.Budget)}
	}
	m.outside = p.outside
	m.isMarking = *h.space.isMarking
	m.hasCandidates = len(p.candidates) > 0
	return m
}

// borrow returns a marker for a collection to show references to, or nil if none needs to see them.
func (p *markPool) borrow(h *Heap) *marker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !*h.space.isMarking && len(p.candidates) == 0 {
		return nil
	}
	p.working++
	return p.newMarker(h)
}

// beginSlice returns a marker with some gray entries, if there are any. It returns nil if the pool is closed.
func (p *markPool) beginSlice(h *Heap) *marker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isOpen {
		return nil
	}
	p.working++
	m := p.newMarker(h)
	m.gray.pushAll(p.gray.popSome(markShare))
	return m
}

// giveBack takes over what a marker has found, and reports whether any work is left or under way.
func (p *markPool) giveBack(m *marker) (isBusy bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gray.pushAll(m.gray.entries)
	m.gray.reset()
	p.marked.add(&m.marked)
	m.marked = Census{}
	p.remember(m.space, m.references)
	m.references = m.references[:0]
	p.idle = append(p.idle, m)
	p.working--
	p.sliceEnded.Broadcast()
	return p.working > 0 || len(p.gray.entries) > 0
}

// awaitSlice waits, while all the work is in other hands, until some of it may have come back.
func (p *markPool) awaitSlice() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.working > 0 && len(p.gray.entries) == 0 {
		p.sliceEnded.Wait()
	}
}

// open lets markers work.
func (p *markPool) open() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isOpen = true
}

// tryClose keeps further slices from beginning, unless one is under way or much is gray.
func (p *markPool) tryClose() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.working > 0 || len(p.gray.entries) > markSlice {
		return false
	}
	p.isOpen = false
	return true
}

// takeAll returns a marker with all the gray entries of a pool that is closed.
func (p *markPool) takeAll(h *Heap) *marker {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working++
	m := p.newMarker(h)
	m.gray.pushAll(p.gray.popSome(len(p.gray.entries)))
	return m
}

// close waits for the slices under way, drops what is gray, and returns what was marked.
func (p *markPool) close() Census {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isOpen = false
	for p.working > 0 {
		p.sliceEnded.Wait()
	}
	marked := p.marked
	p.marked = Census{}
	p.outside = nil
	p.gray.reset()
	return marked
}
