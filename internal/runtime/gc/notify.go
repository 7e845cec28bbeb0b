package gc

import "sync"

// A FullWatcher hears of the collections of the oldest generation. It must not use the heap.
type FullWatcher interface {
	// Approaching comes some time before one begins, or at the latest as it does. Completed follows when it has ended.
	Approaching()
	Completed()
}

// A notifier tells a watcher, if there is one.
type notifier struct {
	mu      sync.Mutex
	watcher FullWatcher
	// percent is how much of the growth until the next such collection is left when it approaches.
	percent       int
	isApproaching bool
}

// WatchFull gives the heap a watcher, or with nil takes it away.
func (h *Heap) WatchFull(w FullWatcher, percentLeft int) {
	n := &h.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	n.watcher = w
	n.percent = percentLeft
	n.isApproaching = false
}

func (n *notifier) approach() { n.approachAt(0) }

func (n *notifier) approachAt(percentLeft int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.watcher != nil && !n.isApproaching && percentLeft <= n.percent {
		n.isApproaching = true
		n.watcher.Approaching()
	}
}

func (n *notifier) complete() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.isApproaching {
		n.isApproaching = false
		n.watcher.Completed()
	}
}

// notifyOfFull comes after each collection.
func (h *Heap) notifyOfFull(c Collection) {
	if c.Generation == MaxGeneration {
		h.notifier.complete()
	} else {
		h.notifier.approachAt(int(100 - 100*h.grown()/max(h.trigger(), 1)))
	}
}
