//go:build linux

package bridge

import (
	"context"
	"fmt"
	"reflect"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The fields of an enumerator, after the number of its [Cursor].
const (
	currentField = 1
	tokenField   = 2
)

// A goSequence is the classes that show one Go type of iterator or channel as one type of managed sequence.
type goSequence struct {
	rt                   *Runtime
	element              *types.Type
	convert              *convert.Conversion
	sequence, enumerator *goClass
}

// A leasedSequence is an iterator or a channel that a call has passed.
type leasedSequence struct {
	value reflect.Value
	lease *Lease
}

// toSequence returns nil and no error unless a Go type is an iterator or a channel, and a managed type asks for no more than that.
func (rt *Runtime) toSequence(p convert.Pair, find convert.Find) (convert.Run, error) {
	item, _ := YieldedBy(p.Go)
	if p.Go.Kind() == reflect.Chan && p.Go.ChanDir() != reflect.SendDir {
		item = p.Go.Elem()
	}
	isAsync := p.Managed.Is(contract.IAsyncEnumerable)
	if item == nil || !isAsync && !p.Managed.Is(contract.IEnumerable) || p.Managed.Args()[0].IsByRefLike() {
		return nil, nil
	}
	q := &goSequence{rt: rt, element: p.Managed.Args()[0]}
	var err error
	q.convert, err = find(p.With(item, q.element))
	if err != nil {
		return nil, fmt.Errorf("an element: %w", err)
	}
	q.describeClasses(iterationOver(q.element, isAsync))
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		t.Objects.Store(at, q.sequence.newObject(t, reflect.ValueOf(leasedSequence{rt.keep(g), leaseOf(t)})))
	}, nil
}

func (q *goSequence) describeClasses(how iteration) {
	u := q.element.Universe()
	q.sequence = q.rt.newGoClass("Sequence", how.getEnumerator.Owner())
	q.enumerator = q.rt.newGoClass("Enumerator", how.current.Owner(), q.element, u.CoreType(contract.CancellationToken))
	q.enumerator.override(how.current, func(t *vm.Thread, _ reflect.Value, frame mem.Addr) {
		mem.Copy(frame, fieldOf(t, t.Objects.Load(frame), currentField), q.element.Size())
	})
	if how.isAsync {
		q.sequence.override(how.getEnumerator, q.getAsyncEnumerator)
		q.enumerator.override(how.moveNext, q.moveNextAsync)
		q.enumerator.override(how.dispose, func(t *vm.Thread, g reflect.Value, frame mem.Addr) {
			q.dispose(t, g, frame)
			completed(t, how.dispose.Signature().Return, frame)
		})
		return
	}
	q.sequence.override(how.getEnumerator, q.getEnumerator)
	q.sequence.override(u.CoreMethod(contract.UntypedEnumerableGetEnumerator), q.getEnumerator)
	q.enumerator.override(how.moveNext, q.moveNext)
	q.enumerator.override(how.dispose, q.dispose)
	q.enumerator.override(u.CoreMethod(contract.UntypedEnumeratorGetCurrent), func(t *vm.Thread, _ reflect.Value, frame mem.Addr) {
		frame.StoreAddr(t.Objects.Box(q.element, fieldOf(t, t.Objects.Load(frame), currentField)).Addr())
	})
	q.enumerator.override(u.CoreMethod(contract.UntypedEnumeratorReset), func(*vm.Thread, reflect.Value, mem.Addr) {
		panic(vm.Failf(contract.NotSupportedException, "The enumerator of a Go sequence cannot be reset."))
	})
}

func (q *goSequence) getEnumerator(t *vm.Thread, g reflect.Value, frame mem.Addr) {
	sequence := g.Interface().(leasedSequence)
	var from Cursor
	if borrowed, ok := q.rt.borrowedIn(sequence.value); ok {
		from = borrowed.Iterate()
	} else {
		from = NewCursor(q.rt.vm.Lifetime(), sequence.value, sequence.lease)
	}
	frame.StoreAddr(q.enumerator.newObject(t, reflect.ValueOf(from)).Addr())
}

func (q *goSequence) getAsyncEnumerator(t *vm.Thread, g reflect.Value, frame mem.Addr) {
	q.getEnumerator(t, g, frame)
	t.Objects.Store(fieldOf(t, t.Objects.Load(frame), tokenField), argument[vm.Object](frame, 1))
}

func (q *goSequence) moveNext(t *vm.Thread, g reflect.Value, frame mem.Addr) {
	var next Step
	err := q.rt.awaitGo(t, "a sequence", func(ctx context.Context) error {
		next = g.Interface().(Cursor).Next(ctx)
		return nil
	})
	q.rt.throwIf(t, err, contract.ExternalException)
	mem.Store(frame, q.take(t, t.Objects.Load(frame), next))
}

// take makes a step's item the current one, and reports whether it had one. It throws the step's error.
func (q *goSequence) take(t *vm.Thread, enumerator vm.Object, next Step) bool {
	q.rt.throwIf(t, next.Err, contract.ExternalException)
	if !next.Item.IsValid() {
		return false
	}
	converted := t.Stack.Scratch(q.element.Size())
	q.convert.Run(t, next.Item, converted, 0)
	t.Objects.CopyValue(q.element, fieldOf(t, enumerator, currentField), converted)
	return true
}

// moveNextAsync holds no managed thread while it waits.
func (q *goSequence) moveNextAsync(t *vm.Thread, g reflect.Value, frame mem.Addr) {
	u := t.Types
	from := g.Interface().(Cursor)
	enumerator := t.Objects.Load(frame)
	token := fieldOf(t, enumerator, tokenField)
	t.CallCore(contract.CancellationTokenThrowIfRequested, token.Word())
	valueTask := u.CoreType(contract.ValueTaskOfT).Instantiate(u.Core.Boolean)
	if next, isReady := from.TryNext(); isReady {
		mem.Store(frame, q.take(t, enumerator, next))
		completed(t, valueTask, frame)
		return
	}
	promise, task := q.rt.newPromise(t, u.Core.Boolean, enumerator)
	waitAsync := u.CoreType(contract.TaskOfT).Instantiate(u.Core.Boolean).CoreMethod(contract.TaskOfTWaitAsync)
	cancellable := t.Call(waitAsync, task.Word(), token.LoadWord())
	go q.fulfil(from, promise)
	mem.Clear(frame, valueTask.Size())
	t.Call(valueTask.CoreMethod(contract.NewValueTaskFromTask), frame.Word(), cancellable)
}

// fulfil waits for the next item.
func (q *goSequence) fulfil(from Cursor, p promise) {
	next := from.Next(context.Background())
	p.fulfil(func(t *vm.Thread, enumerator vm.Object) mem.Word {
		hasItem := q.take(t, enumerator, next)
		if hasItem {
			return 1
		}
		return 0
	})
}

func (q *goSequence) dispose(t *vm.Thread, g reflect.Value, _ mem.Addr) {
	err := q.rt.awaitGo(t, "a sequence", func(ctx context.Context) error {
		g.Interface().(Cursor).Close(ctx)
		return nil
	})
	q.rt.throwIf(t, err, contract.ExternalException)
}
