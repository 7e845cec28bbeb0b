package stacks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// At its first wait an async method moves into a box on the heap, which is usually its task too. A caller's awaiter refers to that
// task. Where something such as WhenAll stands between them, the awaiter refers to that, and it is the task's continuation.

// A call is an async method in its box.
type call struct {
	box vm.Object
	// object is the state machine if that is a class. The consumer of an async iterator awaits it.
	object  vm.Object
	frame   Frame
	awaited vm.Object
	// isSuspended is false for one that is running, or for an iterator between two items.
	isSuspended bool

	caller    *call
	hasCallee bool
	// chain numbers the last chain that it was in, from 1.
	chain int
}

// An asyncReader links the calls.
type asyncReader struct {
	*reader
	machines map[*types.Type]*machine
	// byObject has the calls by their boxes and state machines, and byAwaited by what they wait for.
	byObject, byAwaited map[vm.Object]*call
	// pulsed has the threads by the monitors on which they wait.
	pulsed map[vm.Object]ThreadID
}

func (r *reader) readChains() []Chain {
	a := &asyncReader{reader: r, machines: map[*types.Type]*machine{}, pulsed: map[vm.Object]ThreadID{}}
	a.byObject = map[vm.Object]*call{}
	a.byAwaited = map[vm.Object]*call{}
	for _, t := range r.Threads {
		a.pulsed[r.ActivityOf(t).Pulse] = ThreadID(t.ID)
	}
	delete(a.pulsed, 0)
	calls := a.readCalls()
	for _, c := range calls {
		c.caller = a.callerOf(c)
		if c.caller != nil {
			c.caller.hasCallee = true
		}
	}
	// What is in no chain after the innermost calls have had theirs is in a circle.
	var chains chainSet
	for _, hasCallee := range []bool{false, true} {
		for _, c := range calls {
			if c.hasCallee == hasCallee && c.chain == 0 {
				chains.add(a.follow(c, chains.added+1))
			}
		}
	}
	return chains.sorted()
}

// readCalls returns those that are suspended.
func (a *asyncReader) readCalls() (all []*call) {
	for _, box := range a.boxes {
		// A method with a type that cannot be loaded has never run.
		c, _ := types.Try(func() *call { return a.readCall(box) })
		if c == nil {
			continue
		}
		a.byObject[c.box] = c
		a.byObject[c.object] = c
		if c.isSuspended {
			a.byAwaited[c.awaited] = c
			all = append(all, c)
		}
	}
	delete(a.byObject, 0)
	delete(a.byAwaited, 0)
	return all
}

// machineField returns where a class holds a state machine, or nil if it is no box.
func (r *reader) machineField(class *types.Type) *types.Field {
	for ; class != nil && class.IsGeneric(); class = class.Base() {
		switch class.Definition() {
		case r.types.CoreType(contract.AsyncStateMachineBox):
			return class.CoreField(contract.AsyncStateMachineBoxStateMachine)
		case r.types.CoreType(contract.PooledStateMachineBox):
			return class.CoreField(contract.PooledStateMachineBoxStateMachine)
		}
	}
	return nil
}

// readCall returns nil if the method has ended.
func (a *asyncReader) readCall(box vm.Object) *call {
	isTask := a.isTask(box)
	if isTask && a.isCompleted(box) {
		return nil
	}
	c := &call{box: box}
	held := a.machineField(a.typeOf(box))
	class := held.Type()
	fields := box.Data().Add(held.Offset())
	if class.IsReference() {
		c.object = vm.Object(fields.LoadAddr())
		if c.object == 0 {
			return nil
		}
		class = a.typeOf(c.object)
		fields = c.object.Data()
	}
	if a.machines[class] == nil {
		a.machines[class] = readMachine(class)
	}
	m := a.machines[class]
	if m.state == nil || m.moveNext == nil {
		c.frame = Frame{Method: lookup.Spell(class), IsFramework: lookup.IsOfDotNet(class.Assembly())}
		c.isSuspended = isTask
		return c
	}
	at, isSuspended := m.awaits[mem.Load[int32](fields.Add(m.state.Offset()))]
	if !isSuspended {
		c.frame = a.frameAt(m.moveNext, -1)
		return c
	}
	c.frame = a.frameAt(m.moveNext, at.offset)
	c.awaited = awaitedBy(at.awaiter, fields)
	// A box that is back in its pool is all zeros, which reads as the first await.
	c.isSuspended = isTask || c.awaited != 0
	return c
}

// awaitedBy returns the first object that an awaiter refers to, or null.
func awaitedBy(awaiter *types.Field, fields mem.Addr) vm.Object {
	if awaiter == nil {
		return 0
	}
	at := fields.Add(awaiter.Offset())
	if awaiter.Type().IsReference() {
		return vm.Object(at.LoadAddr())
	}
	for _, offset := range awaiter.Type().Layout().Refs {
		if o := at.Add(offset).LoadAddr(); o != 0 {
			return vm.Object(o)
		}
	}
	return 0
}

func (a *asyncReader) isTask(o vm.Object) bool {
	return a.typeOf(o).DerivesFrom(a.types.CoreType(contract.Task))
}

func (a *asyncReader) isCompleted(task vm.Object) bool {
	const faulted, canceled, ranToCompletion = 0x200000, 0x400000, 0x1000000
	return mem.Load[int32](a.field(task, contract.TaskStateFlags))&(faulted|canceled|ranToCompletion) != 0
}

// followers returns a box, and what its end sets off: its continuations, and theirs, up to other boxes.
func (a *asyncReader) followers(box vm.Object) []vm.Object {
	const most = 32
	all := []vm.Object{box}
	for i := 0; i < len(all) && len(all) < most; i++ {
		if !a.isTask(all[i]) || i > 0 && a.byObject[all[i]] != nil {
			continue
		}
		next := a.load(all[i], contract.TaskContinuationObject)
		if next == 0 {
			continue
		}
		continuations := []vm.Object{next}
		if class := a.typeOf(next); class.Is(contract.List) {
			items := next.Data().Add(class.CoreField(contract.ListItems).Offset()).LoadAddr()
			continuations = vm.Elements[vm.Object](vm.Object(items))
		}
		for _, o := range continuations[:min(len(continuations), most)] {
			if o != 0 && a.byObject[o] == nil {
				all = append(all, o)
			}
		}
	}
	return all
}

func (a *asyncReader) callerOf(c *call) *call {
	for _, o := range append(a.followers(c.box), c.object) {
		if caller := a.byAwaited[o]; caller != nil {
			return caller
		}
	}
	return nil
}

// blockedBy returns the threads that are in Wait or GetResult for a call. Each has made an event its continuation.
func (a *asyncReader) blockedBy(c *call) (threads []ThreadID) {
	for _, o := range a.followers(c.box) {
		if !a.typeOf(o).DerivesFrom(a.types.CoreType(contract.ManualResetEventSlim)) {
			continue
		}
		if id, ok := a.pulsed[a.load(o, contract.ManualResetEventSlimLock)]; ok {
			threads = append(threads, id)
		}
	}
	return threads
}

// follow goes from a call to its callers, and marks them with a number that no other chain has.
func (a *asyncReader) follow(first *call, number int) Chain {
	chain := Chain{Count: 1, Awaits: a.describeAwaited(first.awaited)}
	c := first
	for ; c != nil && c.chain != number; c = c.caller {
		c.chain = number
		chain.add(c.frame)
		chain.Blocks = append(chain.Blocks, a.blockedBy(c)...)
	}
	chain.IsCircular = c == first
	return chain
}

// promises says what the class library's kinds of task stand for, by how their names begin.
var promises = [][2]string{
	{"DelayPromise", "Task.Delay"},
	{"WhenAllPromise", "Task.WhenAll"},
	{"TwoTaskWhenAnyPromise", "Task.WhenAny"},
	{"CompleteOnInvokePromise", "Task.WhenAny"},
	{"CancellationPromise", "Task.WaitAsync"},
	{"UnwrapPromise", "Task.Run or Unwrap"},
	{"TaskNode", "SemaphoreSlim.WaitAsync"},
}

// describeAwaited gives no address, so that chains which are alike can be counted.
func (a *asyncReader) describeAwaited(o vm.Object) string {
	if o == 0 {
		return "its turn, or an awaiter that refers to nothing"
	}
	if c := a.byObject[o]; c != nil {
		return "the async method " + c.frame.Method
	}
	class := a.typeOf(o)
	text := "a " + lookup.Spell(class)
	if a.names[o] != "" {
		text = a.names[o] + ", " + text
	}
	isPlain := class.Is(contract.Task) || class.Is(contract.TaskOfT)
	switch {
	case !a.isTask(o):
	case a.isCompleted(o):
		return text + " that has completed; the method has yet to be scheduled"
	case isPlain && a.load(o, contract.TaskAction) == 0:
		return text + " that nobody has completed"
	case isPlain:
		return text + " whose delegate is queued or running"
	case class.Assembly().IsCoreLib():
		if i := slices.IndexFunc(promises, func(p [2]string) bool { return strings.HasPrefix(class.Name(), p[0]) }); i >= 0 {
			return promises[i][1]
		}
	}
	return text
}

// A chainSet counts the chains that are alike.
type chainSet struct {
	added   int
	chains  []Chain
	indexOf map[string]int
}

func (s *chainSet) add(c Chain) {
	s.added++
	key := fmt.Sprint(c)
	if index, ok := s.indexOf[key]; ok {
		s.chains[index].Count++
		return
	}
	if s.indexOf == nil {
		s.indexOf = map[string]int{}
	}
	s.indexOf[key] = len(s.chains)
	s.chains = append(s.chains, c)
}

// sorted has the program's own code first, and then the commonest.
func (s *chainSet) sorted() []Chain {
	rank := func(c Chain) int {
		if _, isOwn := c.ownFrame(); isOwn {
			return 0
		}
		return 1
	}
	all := append([]Chain{}, s.chains...)
	slices.SortStableFunc(all, func(a, b Chain) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Frames[0].Method, b.Frames[0].Method))
	})
	return all
}
