// Package stacks finds out what a program is doing: its threads, its async methods that wait, and who holds and wants each lock.
//
// It reads a runtime that stands still. It runs no managed code and makes no collection, so asking changes nothing. threads.go walks
// the stacks, locks.go and deadlocks.go say what each thread waits for, async.go and awaits.go put the async methods in the order of
// their calls, names.go finds the fields that name objects, and print.go writes the text.
package stacks

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Report is what a program was doing at one moment.
type Report struct {
	Threads []Thread `json:"threads"`
	Async   []Chain  `json:"async"`
	// Deadlocks has the threads of each. Every one of them waits for the next, and the last for the first.
	Deadlocks [][]ThreadID `json:"deadlocks"`
}

// A ThreadID is a managed thread's. Zero is none.
type ThreadID int32

// A Thread is one of the program's.
type Thread struct {
	ID    ThreadID `json:"id"`
	Name  string   `json:"name,omitempty"`
	State State    `json:"state"`
	Wait  *Wait    `json:"wait,omitempty"`
	// Holds describes its locks.
	Holds []string `json:"holds,omitempty"`
	Stack
}

// A State is what a thread was doing.
type State string

// The states.
const (
	Running  State = "running"
	Waiting  State = "waiting"
	InNative State = "in native code"
)

// A Wait is what a thread cannot go on without.
type Wait struct {
	For string `json:"for"`
	// On is the thread that must act first, if that is known.
	On         ThreadID `json:"on,omitempty"`
	HasTimeout bool     `json:"hasTimeout,omitempty"`
}

// A Chain is an async method that waits, and the async methods that wait for it.
type Chain struct {
	// Count is how many are alike.
	Count int `json:"count"`
	// Awaits describes what the innermost waits for.
	Awaits string `json:"awaits"`
	// Blocks lists the threads that wait for the outermost.
	Blocks []ThreadID `json:"blocks,omitempty"`
	// IsCircular says that the innermost waits for the outermost, so that none can ever go on.
	IsCircular bool `json:"isCircular,omitempty"`
	Stack
}

// A reader makes one report.
type reader struct {
	*vm.Standstill
	host    *host.Host
	types   *types.Universe
	sources sourcemap.Map
	// hasSymbols has the modules that the bundle has been asked about.
	hasSymbols map[*metadata.Module]bool
	frames     map[frameKey]Frame

	// These are what the heap has. The locks are held, by their monitors or as a System.Threading.Lock.
	locks, boxes []vm.Object
	names        map[vm.Object]string
}

// Take stops a runtime for as long as it takes to read its stacks and pass over its heap.
func Take(h *host.Host) (*Report, error) {
	report := new(Report)
	err := h.Runtime.Inspect(func(s *vm.Standstill) error {
		r := &reader{Standstill: s, host: h, types: h.Runtime.Types}
		r.hasSymbols = map[*metadata.Module]bool{}
		r.frames = map[frameKey]Frame{}
		r.searchHeap()
		r.nameStatics()
		report.Threads = r.readThreads()
		report.Async = r.readChains()
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.Deadlocks = findDeadlocks(report.Threads)
	return report, nil
}

// searchHeap also finds what nothing refers to any more, such as a method that awaits a task which everyone has forgotten.
func (r *reader) searchHeap() {
	type role struct{ isLock, isBox bool }
	roles := map[mem.Addr]role{}
	var lastTable mem.Addr
	var last role
	r.Runtime.Heap.EachObject(func(address mem.Addr) {
		o := vm.Object(address)
		if table := address.LoadAddr(); table != lastTable {
			known, ok := roles[table]
			if !ok {
				class := r.typeOf(o)
				known = role{isLock: class.Is(contract.Lock), isBox: r.machineField(class) != nil}
				roles[table] = known
			}
			lastTable, last = table, known
		}
		if vm.LockOwnerOf(o) != 0 || last.isLock && r.ownerOfLock(o) != 0 {
			r.locks = append(r.locks, o)
		}
		if last.isBox {
			r.boxes = append(r.boxes, o)
		}
	})
}

func (r *reader) typeOf(o vm.Object) *types.Type { return r.Runtime.Handles.TypeOf(o) }

// field returns the address of a field that a class of CoreLib declares, which is not generic.
func (r *reader) field(o vm.Object, f contract.Field) mem.Addr { return o.At(vm.OffsetOf(r.types, f)) }

func (r *reader) load(o vm.Object, f contract.Field) vm.Object {
	return vm.Object(r.field(o, f).LoadAddr())
}
