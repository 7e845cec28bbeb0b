package eval

import (
	"maps"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A lambda is one that is an argument. It is not compiled: its delegate calls back into the evaluator.
//
// An overload is chosen by the type of its result. That is found by a dry run of its body, with stand-ins for its parameters.
type lambda struct {
	// around is the evaluation that it is a part of.
	around evaluation
	node   *node
}

// evaluate takes the evaluator to use, and one value for each parameter.
func (l *lambda) evaluate(e *Evaluator, args []Value) Value {
	x := l.around
	x.Evaluator = e
	x.declared = maps.Clone(x.declared)
	for i, param := range l.node.operands[1:] {
		x.declared[param.token.name()] = new(args[i].reachedFrom(l.around.origin))
	}
	return x.value(l.node.operands[0])
}

func (l *lambda) fits(delegate *types.Type) bool {
	return delegate.IsDelegate() && len(calltarget.InvokeMethod(delegate).Signature().Params) == len(l.node.operands)-1
}

// resultOf returns a stand-in, unless the result depends on the classes that the arguments turn out to have.
func (e *Evaluator) resultOf(l *lambda, params []*types.Type) (result Value, isKnown bool) {
	dry := *e
	dry.isDry = true
	var args []Value
	for _, param := range params {
		args = append(args, e.standIn(referent(param)))
	}
	err := dry.Try(func() { result = l.evaluate(&dry, args) })
	return result, err == nil
}

func (e *Evaluator) lambdaCost(l *lambda, delegate *types.Type) cost {
	if !l.fits(delegate) {
		return impossible
	}
	sig := calltarget.InvokeMethod(delegate).Signature()
	result, isKnown := e.resultOf(l, sig.Params)
	switch {
	case sig.Return.Kind() == types.ByRef:
		return impossible
	case !isKnown || sig.Return.Kind() == types.Void:
		return byOperator
	}
	return e.costOf(result, sig.Return)
}

// Lambdas has those that managed code can call, for all evaluators of a runtime. The zero value is ready.
type Lambdas struct {
	mu sync.Mutex
	// methods has, for each type of delegate, the one that it calls. Its first argument is a box with the lambda's number.
	methods map[*types.Type]*types.Method
	alive   map[*vm.Thread]map[int64]*lambda
	last    int64
}

// Forget ends the lambdas that a thread has made. It must come before the variables that they have captured go away.
func (all *Lambdas) Forget(t *vm.Thread) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.alive, t)
}

func (all *Lambdas) add(t *vm.Thread, l *lambda, delegate *types.Type) (number int64, method *types.Method) {
	sig := calltarget.InvokeMethod(delegate).Signature()
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.methods == nil {
		all.methods = map[*types.Type]*types.Method{}
		all.alive = map[*vm.Thread]map[int64]*lambda{}
	}
	if all.methods[delegate] == nil {
		own := &types.Signature{Return: sig.Return, Params: slices.Concat([]*types.Type{t.Types.Core.Object}, sig.Params)}
		m := delegate.Assembly().NewDynamicMethodIn(delegate.Context(), "DebuggerLambda", own, nil)
		t.Runtime.Natives.Set(m, func(t *vm.Thread, frame mem.Addr) { all.call(t, sig, frame) })
		all.methods[delegate] = m
	}
	if all.alive[t] == nil {
		all.alive[t] = map[int64]*lambda{}
	}
	all.last++
	all.alive[t][all.last] = l
	return all.last, all.methods[delegate]
}

func (all *Lambdas) find(t *vm.Thread, number int64) *lambda {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.alive[t][number]
}

// call is the body of every lambda. The call around it is under a time limit already.
func (all *Lambdas) call(t *vm.Thread, sig *types.Signature, frame mem.Addr) {
	l := all.find(t, mem.Load[int64](t.Objects.Load(frame).Data()))
	if l == nil {
		panic(vm.Failf(contract.InvalidOperationException, "The debugger's lambdas run only on the thread that has stopped, while it has."))
	}
	e := &Evaluator{Thread: t, Lambdas: all, Watch: func(call func()) error {
		call()
		return nil
	}}
	var args []Value
	next := frame.After(mem.WordSize)
	for _, param := range sig.Params {
		args = append(args, Variable(param, next))
		next = next.After(calltarget.FrameSlot(param))
	}
	err := attempt(func() {
		result := l.evaluate(e, args)
		if sig.Return.Kind() != types.Void {
			mem.Copy(frame, e.convert(result, sig.Return).At, sig.Return.Size())
		}
	})
	if err != nil {
		panic(vm.Failf(contract.InvalidOperationException, "%v", err))
	}
}

func (e *Evaluator) newDelegate(l *lambda, class *types.Type) Value {
	t := e.Thread
	number, method := e.Lambdas.add(t, l, class)
	box := t.Objects.New(e.core().Int64)
	mem.Store(box.Data(), number)
	delegate := t.Objects.New(class)
	vm.CloseDelegate(t, delegate, box, method)
	return e.Reference(delegate)
}
