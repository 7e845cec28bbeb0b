package stacks

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// A lock is a monitor, a System.Threading.Lock or a Mutex.
type lock struct {
	name string
	// owner is nil if the lock is free, or if it is abandoned: its owner has ended without leaving it.
	owner       *vm.Thread
	isAbandoned bool
}

// A lockTable says who holds and who wants each.
type lockTable struct {
	heldBy    map[*vm.Thread][]string
	awaitedBy map[*vm.Thread]*lock
}

func (r *reader) readLocks() lockTable {
	table := lockTable{heldBy: map[*vm.Thread][]string{}, awaitedBy: map[*vm.Thread]*lock{}}
	owners := r.readOwners()
	monitors, others := r.readAwaited()
	// A type's object or a literal lies outside the heap, and is found only by who wants it.
	held := slices.Clone(r.locks)
	var awaited []vm.Object
	for _, wanted := range []map[*vm.Thread]vm.Object{monitors, others} {
		for _, o := range wanted {
			awaited = append(awaited, o)
		}
	}
	held = slices.Compact(slices.Sorted(slices.Values(append(held, awaited...))))
	if len(awaited) > 0 {
		r.nameByHolders(held)
	}
	for _, o := range held {
		table.hold(r.monitorOf(o, owners))
		if r.typeOf(o).Is(contract.Lock) {
			table.hold(r.lockOf(o, owners))
		}
	}
	for t, o := range monitors {
		table.awaitedBy[t] = r.monitorOf(o, owners)
	}
	for t, o := range others {
		table.awaitedBy[t] = r.lockOf(o, owners)
	}
	for _, mutex := range r.host.Core.WaitHandles.HeldMutexes() {
		l := &lock{name: "a Mutex", owner: mutex.Owner}
		table.hold(l)
		for _, t := range mutex.Waiters {
			table.awaitedBy[t] = l
		}
	}
	return table
}

func (t lockTable) hold(l *lock) {
	if l.owner != nil {
		t.heldBy[l.owner] = append(t.heldBy[l.owner], l.name)
	}
}

// lockOwners has the threads by the numbers that monitors and Locks know them by.
type lockOwners struct{ ofMonitors, ofLocks map[uint32]*vm.Thread }

func (r *reader) readOwners() lockOwners {
	owners := lockOwners{map[uint32]*vm.Thread{}, map[uint32]*vm.Thread{}}
	for _, t := range r.Threads {
		owners.ofMonitors[t.Context.LockOwner] = t
		if at := r.Static(t, r.types.CoreField(contract.LockThreadIdCurrent)); at != 0 && mem.Load[uint32](at) != 0 {
			owners.ofLocks[mem.Load[uint32](at)] = t
		}
	}
	return owners
}

// readAwaited returns the monitors and the Locks that threads wait to enter. CoreLib notes the latter for debuggers.
func (r *reader) readAwaited() (monitors, locks map[*vm.Thread]vm.Object) {
	monitors = map[*vm.Thread]vm.Object{}
	locks = map[*vm.Thread]vm.Object{}
	for _, t := range r.Threads {
		if entry := r.ActivityOf(t).Entry; entry != 0 {
			monitors[t] = entry
			continue
		}
		first := r.Static(t, r.types.CoreField(contract.ThreadBlockingInfoFirst))
		if first == 0 || first.LoadAddr() == 0 {
			continue
		}
		slot := first.LoadAddr().Add(r.types.CoreField(contract.ThreadBlockingInfoObject).Offset()).LoadAddr()
		if o := vm.Object(slot.LoadAddr()); o != 0 && r.typeOf(o).Is(contract.Lock) {
			locks[t] = o
		}
	}
	return monitors, locks
}

func (r *reader) ownerOfLock(o vm.Object) uint32 {
	return mem.Load[uint32](r.field(o, contract.LockOwningThreadId))
}

func (r *reader) monitorOf(o vm.Object, owners lockOwners) *lock {
	number := vm.LockOwnerOf(o)
	owner := owners.ofMonitors[number]
	return &lock{name: "the lock of " + r.describe(o), owner: owner, isAbandoned: number != 0 && owner == nil}
}

func (r *reader) lockOf(o vm.Object, owners lockOwners) *lock {
	number := r.ownerOfLock(o)
	owner := owners.ofLocks[number]
	return &lock{name: r.describe(o), owner: owner, isAbandoned: number != 0 && owner == nil}
}

// waitOf returns nil where only the frames can tell.
func (r *reader) waitOf(activity vm.Activity, wanted *lock) *Wait {
	w := &Wait{HasTimeout: !activity.IsEndless}
	switch {
	case activity.IsRunning:
		return nil
	case wanted != nil && wanted.owner != nil:
		w.On = ThreadID(wanted.owner.ID)
		w.For = fmt.Sprintf("%s, which thread %d holds", wanted.name, w.On)
	case wanted != nil && wanted.isAbandoned:
		w.For = wanted.name + ", which a thread that has ended never left"
	case wanted != nil:
		w.For = wanted.name
	case activity.End != nil:
		w.On = ThreadID(activity.End.ID)
		w.For = fmt.Sprintf("thread %d to end", w.On)
	case activity.Initializer != nil && activity.Initializing != nil:
		w.On = ThreadID(activity.Initializing.ID)
		w.For = fmt.Sprintf("the static constructor of %s, which thread %d runs", lookup.Spell(activity.Initializer), w.On)
	case activity.Pulse != 0 && r.names[activity.Pulse] != "":
		w.For = "a pulse of " + r.describe(activity.Pulse)
	default:
		return nil
	}
	return w
}
