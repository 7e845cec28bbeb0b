package stacks

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// readThreads leaves out those that wait for a call from Go.
func (r *reader) readThreads() []Thread {
	locks := r.readLocks()
	all := []Thread{}
	for _, t := range r.Threads {
		activity := r.ActivityOf(t)
		if activity.IsIdle {
			continue
		}
		thread := Thread{ID: ThreadID(t.ID), Name: NameOf(t), State: stateOf(activity), Holds: locks.heldBy[t]}
		thread.Wait = r.waitOf(activity, locks.awaitedBy[t])
		thread.Frames = []Frame{}
		for f := range r.Frames(t) {
			thread.add(r.frameAt(f.Method, f.Offset))
		}
		all = append(all, thread)
	}
	slices.SortFunc(all, func(a, b Thread) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func stateOf(activity vm.Activity) State {
	switch {
	case activity.IsInC:
		return InNative
	case activity.IsRunning:
		return Running
	}
	return Waiting
}

// NameOf returns that of a thread that stands still, or "".
func NameOf(t *vm.Thread) string {
	if t.Managed != 0 && t.Managed.Target() != 0 {
		slot := t.Managed.Target().Add(vm.OffsetOf(t.Types, contract.ThreadName))
		if name := vm.Object(slot.LoadAddr()); name != 0 {
			return name.Text()
		}
	}
	switch {
	case t.IsFinalizer():
		return "finalizer"
	case t.Loan.IsBorrowed():
		return "call from Go"
	case t.IsMain():
		return "main"
	}
	return ""
}
