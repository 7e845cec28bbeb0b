package debug

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/debug/eval"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// field goes by the name alone, which the class library's other builders and boxes share. It gives null for an object without one.
func field(e *eval.Evaluator, v eval.Value, like contract.Field) eval.Value {
	return e.Field(v, like.Declaration().Name)
}

// An awaiter is a call of an async method that waits for another.
type awaiter struct {
	machine eval.Value
	method  *types.Method
	// routine is nil unless it has source.
	routine *routine
	offset  int
}

// machineOf takes the frame of an async method, in the debug tier.
func machineOf(f engine.DebugFrame) eval.Value {
	return eval.Variable(f.Method.This(), f.Variables()[0])
}

func localOf(f engine.DebugFrame, slot int) eval.Value {
	return eval.Variable(f.Method.Body().Variables[slot].Type, f.Variables()[len(f.Method.AllParams())+slot])
}

// refersTo reports whether a value is the object with some hash code, or a struct that holds it.
func refersTo(e *eval.Evaluator, v eval.Value, hash int32) bool {
	if v.Type.IsReference() {
		return !v.IsNull() && e.Thread.Objects.HashCode(e.Object(v)) == hash
	}
	holds := func(f *types.Field) bool { return !f.IsStatic() && refersTo(e, e.InstanceField(v, f), hash) }
	return v.Type.ContainsReferences() && slices.ContainsFunc(v.Type.Fields(), holds)
}

// promiseOf returns what an awaiter of a machine refers to: its task, or an async iterator itself.
func promiseOf(e *eval.Evaluator, machine eval.Value) eval.Value {
	if machine.Type.FieldNamed(promiseField) != nil {
		return machine
	}
	return taskOf(e, machine)
}

// taskOf returns null until the method has been suspended. Some builders wrap another.
func taskOf(e *eval.Evaluator, machine eval.Value) eval.Value {
	builder := e.Field(machine, builderField)
	if inner := field(e, builder, contract.AsyncVoidMethodBuilderInner); !inner.IsNull() {
		builder = inner
	}
	return field(e, builder, contract.AsyncTaskMethodBuilderTask)
}

// giveTask makes the task of a machine that is a struct, as the class library provides for. Nothing else of it stays when it is copied.
func giveTask(e *eval.Evaluator, machine eval.Value) {
	if !machine.Type.IsReference() {
		_ = e.Try(func() { e.Member(e.Field(machine, builderField), "ObjectIdForDebugger") }) // Then a step may end in another call.
	}
}

// identify goes by the hash code of an object, which needs no handle to outlast collections.
func identify(e *eval.Evaluator, r *routine, machine eval.Value) machineID {
	if !machine.Type.IsReference() {
		machine = taskOf(e, machine)
	}
	if machine.IsNull() {
		return machineID{routine: r}
	}
	return machineID{r, e.Thread.Objects.HashCode(e.Object(machine))}
}

// awaiters returns the logical callers of an async method, the nearest first.
func (d *Debugger) awaiters(e *eval.Evaluator, machine eval.Value) (all []awaiter) {
	const mostLinks = 1000
	next := continuationOf(e, machine)
	for links := 0; links < mostLinks && !next.IsNull(); links++ {
		machine = e.Actual(field(e, next, contract.AsyncStateMachineBoxStateMachine))
		if machine.IsNull() {
			next = unwrap(e, next)
			continue
		}
		if m := machine.Type.MethodNamed("MoveNext", 0); m != nil {
			all = append(all, awaiter{machine: machine, method: m, routine: d.symbols.routineOf(m), offset: suspendedAt(e, m, machine)})
		}
		next = continuationOf(e, machine)
	}
	return all
}

func suspendedAt(e *eval.Evaluator, m *types.Method, machine eval.Value) int {
	state := e.Field(machine, stateField)
	if state.IsNull() {
		return 0
	}
	return awaitOffset(m, mem.Load[int32](state.At))
}

// continuationOf returns what runs when a machine has a result. An async iterator hands each on by itself, and not through a task.
func continuationOf(e *eval.Evaluator, machine eval.Value) eval.Value {
	if promise := e.Field(machine, promiseField); !promise.IsNull() {
		return field(e, promise, contract.ValueTaskSourceCoreState)
	}
	return field(e, taskOf(e, machine), contract.TaskContinuationObject)
}

// unwrap returns what a continuation leads to that is no async method: a delegate, a wrapper, a list, or a task such as that of WhenAll.
func unwrap(e *eval.Evaluator, continuation eval.Value) eval.Value {
	links := []contract.Field{
		contract.TaskContinuationObject, contract.ContinuationWrapperInner, contract.AwaitTaskContinuationAction,
		contract.DelegateTarget, contract.ContinueWithTask,
	}
	for _, link := range links {
		if inner := field(e, continuation, link); !inner.IsNull() {
			return inner
		}
	}
	if items := e.Actual(field(e, continuation, contract.ListItems)); !items.IsNull() && items.Type.IsArray() {
		for i := range e.Object(items).Len() {
			if item := e.Element(items, i); !item.IsNull() {
				return item
			}
		}
	}
	return eval.Value{}
}
