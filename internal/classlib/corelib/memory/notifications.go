package memory

import (
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A notificationStatus is a System.GCNotificationStatus.
type notificationStatus int32

const (
	notificationSucceeded     notificationStatus = 0
	notificationCanceled      notificationStatus = 2
	notificationTimedOut      notificationStatus = 3
	notificationNotApplicable notificationStatus = 4
)

// A notification is a moment that a program may wait for.
type notification uint8

const (
	approach notification = iota
	completion
)

// notifications has an event for each. As on .NET, one stays set until the other is. It implements [gc.FullWatcher].
type notifications struct {
	mu           sync.Mutex
	isRegistered bool
	// events are closed when they are set.
	events [completion + 1]chan struct{}
}

func notificationFunctions() table {
	return table{
		// Large objects share the old space here, so the more cautious of the two thresholds counts.
		"GC::_RegisterForFullGCNotification": binding.Func2(func(c call, oldPercent, largePercent int32) bool {
			c.settings.notifications.register()
			c.heap.WatchFull(&c.settings.notifications, int(max(oldPercent, largePercent)))
			return true
		}),
		"GC::_CancelFullGCNotification": binding.Func0(func(c call) bool {
			c.heap.WatchFull(nil, 0)
			c.settings.notifications.cancel()
			return true
		}),
		"GCInterface_WaitForFullGCApproach": binding.Func1(func(c call, timeout int32) notificationStatus {
			return c.settings.notifications.await(c.thread, approach, timeout)
		}),
		"GCInterface_WaitForFullGCComplete": binding.Func1(func(c call, timeout int32) notificationStatus {
			return c.settings.notifications.await(c.thread, completion, timeout)
		}),
	}
}

func (n *notifications) register() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.isRegistered = true
	n.reset(approach)
	n.reset(completion)
}

func (n *notifications) cancel() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.isRegistered {
		n.isRegistered = false
		n.set(approach)
		n.set(completion)
	}
}

func (n *notifications) Approaching() { n.switchTo(approach, completion) }

func (n *notifications) Completed() { n.switchTo(completion, approach) }

func (n *notifications) switchTo(now, past notification) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reset(past)
	n.set(now)
}

func (n *notifications) isSet(which notification) bool { return vm.TryReceive(n.events[which]) }

func (n *notifications) set(which notification) {
	if !n.isSet(which) {
		close(n.events[which])
	}
}

func (n *notifications) reset(which notification) {
	if n.events[which] == nil || n.isSet(which) {
		n.events[which] = make(chan struct{})
	}
}

// eventOf returns nil unless the program is registered.
func (n *notifications) eventOf(which notification) chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.isRegistered {
		return nil
	}
	return n.events[which]
}

func (n *notifications) await(t *vm.Thread, which notification, milliseconds int32) notificationStatus {
	event := n.eventOf(which)
	if event == nil {
		return notificationNotApplicable
	}
	isSet := t.Waits.Await(event, vm.Milliseconds(milliseconds), vm.Uninterruptible)
	switch {
	case n.eventOf(which) == nil:
		return notificationCanceled
	case isSet:
		return notificationSucceeded
	}
	return notificationTimedOut
}
