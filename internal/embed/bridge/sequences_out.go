//go:build linux

package bridge

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An iteration is the methods by which managed code goes through a sequence, whether that is async or not.
type iteration struct {
	isAsync                                   bool
	getEnumerator, moveNext, current, dispose *types.Method
}

func iterationOver(element *types.Type, isAsync bool) iteration {
	u := element.Universe()
	if isAsync {
		enumerator := u.CoreType(contract.IAsyncEnumerator).Instantiate(element)
		return iteration{
			isAsync:       true,
			getEnumerator: u.CoreType(contract.IAsyncEnumerable).Instantiate(element).CoreMethod(contract.IAsyncEnumerableGetEnumerator),
			moveNext:      enumerator.CoreMethod(contract.IAsyncEnumeratorMoveNext),
			current:       enumerator.CoreMethod(contract.IAsyncEnumeratorGetCurrent),
			dispose:       u.CoreMethod(contract.IAsyncDisposableDispose),
		}
	}
	return iteration{
		getEnumerator: u.CoreType(contract.IEnumerable).Instantiate(element).CoreMethod(contract.IEnumerableGetEnumerator),
		moveNext:      u.CoreMethod(contract.UntypedEnumeratorMoveNext),
		current:       u.CoreType(contract.IEnumerator).Instantiate(element).CoreMethod(contract.IEnumeratorGetCurrent),
		dispose:       u.CoreMethod(contract.IDisposableDispose),
	}
}

// AsyncElementOf returns what a type is an IAsyncEnumerable of, or nil.
func AsyncElementOf(t *types.Type) *types.Type {
	if !t.IsNamed() {
		return nil
	}
	for _, face := range append([]*types.Type{t}, t.Interfaces()...) {
		if face.Is(contract.IAsyncEnumerable) {
			return face.Args()[0]
		}
	}
	return nil
}

// YieldedBy returns what a Go iterator yields, and whether an error comes with that. It is nil for any other type.
func YieldedBy(g reflect.Type) (item reflect.Type, hasError bool) {
	switch {
	case g.Kind() != reflect.Func:
	case g.CanSeq():
		return g.In(0).In(0), false
	case g.CanSeq2() && g.In(0).In(1) == errorType:
		return g.In(0).In(0), true
	}
	return nil, false
}

// fromSequence returns nil and no error unless a managed type is a sequence, and a Go type an iterator.
func (rt *Runtime) fromSequence(p convert.Pair, find convert.Find) (convert.Run, error) {
	item, hasError := YieldedBy(p.Go)
	if item == nil || !convert.IsBoxable(p.Managed) || convert.IsMemory(p.Managed) {
		return nil, nil
	}
	element := AsyncElementOf(p.Managed)
	isAsync := element != nil
	if !isAsync {
		element = convert.ElementOf(p.Managed)
	}
	switch {
	case element == nil:
		return nil, nil
	case !hasError:
		return nil, fmt.Errorf("any step of a sequence can fail, so take it as iter.Seq2[%v, error], not Go's %v", item, p.Go)
	}
	conversion, err := find(p.With(item, element))
	if err != nil {
		return nil, fmt.Errorf("an element: %w", err)
	}
	how := iterationOver(element, isAsync)
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		sequence := &managedSequence{iteration: how, origin: rt.originOf(t), item: item, convert: conversion}
		if o := t.Objects.Box(p.Managed, at); o != 0 {
			sequence.object = rt.wrap(t, o)
		}
		g.Set(reflect.MakeFunc(p.Go, func(in []reflect.Value) []reflect.Value {
			sequence.each(in[0])
			return nil
		}))
	}, nil
}

// A managedSequence is what lies behind a Go iterator. Each step is a call of its own, so the loop's body may take any time.
type managedSequence struct {
	iteration
	origin origin
	// object is nil for null, which is as good as empty.
	object  *Object
	item    reflect.Type
	convert *convert.Conversion
}

// A managedEnumerator is one pass through a managedSequence.
type managedEnumerator struct {
	*managedSequence
	// enumerator is nil until the first step. unlinkToken is nil unless it was given one.
	enumerator  *Object
	unlinkToken func()
	// abandoned is nil unless the context ended while a task was awaited.
	abandoned *Object
}

func (q *managedSequence) each(yield reflect.Value) {
	if q.object == nil {
		return
	}
	e := &managedEnumerator{managedSequence: q}
	defer func() { _ = e.close() }() // A loop that was left cannot be told of an error.
	noError := reflect.Zero(errorType)
	for {
		item, ok, err := e.next()
		if !ok {
			err = cmp.Or(err, e.close())
		}
		if err != nil {
			yield.Call([]reflect.Value{reflect.Zero(q.item), errorValue(err)})
		}
		if !ok {
			return
		}
		wantsMore := yield.Call([]reflect.Value{item, noError})[0].Bool()
		if !wantsMore {
			return
		}
	}
}

func (e *managedEnumerator) next() (item reflect.Value, ok bool, err error) {
	err = e.origin.do(e.origin.ctx, func(s *session) {
		t := s.thread
		if e.enumerator == nil {
			e.open(s)
		}
		enumerator := s.rt.unwrap(t, e.enumerator)
		if e.unlinkToken != nil {
			s.BeginLongCall()
			s.watch.noteToken()
		}
		ok = mem.Load[bool](e.call(s, e.moveNext, enumerator))
		if ok {
			item = reflect.New(e.item).Elem()
			t.Loan.CopiedOut = 0
			e.convert.Run(t, item, callVirtual(t, e.current, enumerator), 0)
		}
	})
	return item, ok && err == nil, err
}

func (e *managedEnumerator) open(s *session) {
	t := s.thread
	var args []mem.Word
	if e.isAsync {
		token := t.Stack.Scratch(mem.WordSize)
		if s.ctx.Done() != nil {
			e.unlinkToken = s.token(token)
		}
		args = append(args, token.LoadWord())
	}
	enumerator := t.Objects.Load(callVirtual(t, e.getEnumerator, s.rt.unwrap(t, e.object), args...))
	if enumerator == 0 {
		panic(vm.Failf(contract.NullReferenceException, "the sequence returned null in place of an enumerator"))
	}
	e.enumerator = s.rt.wrap(t, enumerator)
}

// call awaits the result if the sequence is async.
func (e *managedEnumerator) call(s *session, m *types.Method, enumerator vm.Object) mem.Addr {
	result := callVirtual(s.thread, m, enumerator)
	if !e.isAsync {
		return result
	}
	class := s.asTask(m.Signature().Return, result)
	task := s.thread.Objects.Load(result)
	if err := s.awaitWithinContext(task); err != nil {
		e.abandoned = s.rt.wrap(s.thread, task)
		refuse(err)
	}
	return s.taskResult(class, result)
}

// close does nothing the second time.
func (e *managedEnumerator) close() error {
	handle, unlink := e.enumerator, e.unlinkToken
	e.enumerator, e.unlinkToken = nil, nil
	if handle == nil && unlink == nil {
		return nil
	}
	return e.origin.cleanUp(func(s *session) {
		if unlink != nil {
			defer unlink()
		}
		if handle == nil {
			return
		}
		t := s.thread
		enumerator := s.rt.unwrap(t, handle)
		s.rt.objects.release(t, handle)
		if task := s.rt.unwrap(t, e.abandoned); task != 0 && !isCompleted(t, task) {
			s.rt.objects.release(t, e.abandoned)
			s.rt.disposeAfter(t, task, enumerator)
			return
		}
		e.call(s, e.dispose, enumerator)
	})
}

// disposeAfter is for an async enumerator that is still in a step, which must end first. Go keeps nothing of it, since that may be never.
func (rt *Runtime) disposeAfter(t *vm.Thread, step, enumerator vm.Object) {
	onCompleted := t.Types.CoreMethod(contract.TaskAwaiterUnsafeOnCompleted)
	action := t.Objects.New(onCompleted.Signature().Params[0])
	vm.CloseDelegate(t, action, enumerator, rt.lateDisposer())
	awaiter := t.Stack.Scratch(mem.WordSize)
	awaiter.StoreAddr(step.Addr())
	t.Call(onCompleted, awaiter.Word(), action.Word())
}

// newLateDisposer returns a static method that starts DisposeAsync on its argument. What that throws has nobody to go to.
func (rt *Runtime) newLateDisposer() *types.Method {
	u := rt.vm.Types
	m := u.CoreLib.NewDynamicMethod("DisposeEnumerator", &types.Signature{Return: u.Core.Void, Params: []*types.Type{u.Core.Object}}, nil)
	rt.vm.Natives.Set(m, func(t *vm.Thread, frame mem.Addr) {
		_ = t.Try(func() { callVirtual(t, u.CoreMethod(contract.IAsyncDisposableDispose), t.Objects.Load(frame)) })
	})
	return m
}
