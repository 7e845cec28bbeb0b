//go:build linux

package bridge

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A callback is how managed code calls the Go functions of one type: as an import, or through a delegate.
type callback struct {
	shape     shape
	rt        *Runtime
	name      string
	receivers []receiver
	// give converts the result, and is nil if there is none. task is the type that wraps it, or nil.
	give *convert.Conversion
	task *types.Type
}

// newCallback takes the method whose signature the frame has, from an offset on.
func (rt *Runtime) newCallback(find convert.Find, s shape, m *types.Method, offset mem.Offset, isNative bool) (*callback, error) {
	c := &callback{shape: s, rt: rt, name: lookup.SpellMethod(m)}
	sig := m.Signature()
	var slots []slot
	for i, described := range lookup.Params(m) {
		if !IsToken(sig.Params[i]) || len(s.params) == len(sig.Params) {
			slots = append(slots, slot{described, sig.Params[i], offset})
		}
		offset += mem.Offset(calltarget.FrameSlot(sig.Params[i]))
	}
	if len(slots) != len(s.params) {
		return nil, fmt.Errorf("it has %d parameters, and Go's %v has %d", len(slots), s.goType, len(s.params))
	}
	for i, g := range s.params {
		pair := convert.Pair{Go: g, Managed: slots[i].managed, Direction: convert.ToGo, IsNative: isNative}
		r, err := receiverFor(find, pair, slots[i:])
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", slots[i].Name, err)
		}
		c.receivers = append(c.receivers, r)
	}
	result := sig.Return
	if awaited := Awaited(result); awaited != nil {
		c.task, result = result, awaited
	}
	var err error
	switch isVoid := result.Kind() == types.Void; {
	case isVoid != (s.result == nil):
		err = fmt.Errorf("it is %s, unlike that of Go's %v", lookup.Spell(result), s.goType)
	case result.IsByRefLike():
		err = fmt.Errorf("Go cannot return a %s", lookup.Spell(result)) //nolint:staticcheck // Go is a name.
	case !isVoid:
		c.give, err = find(convert.Pair{Go: s.result, Managed: result, IsNative: isNative})
	}
	if err != nil {
		return nil, fmt.Errorf("the result: %w", err)
	}
	return c, nil
}

// call runs a Go function with the arguments in a frame, and leaves its result there.
func (c *callback) call(t *vm.Thread, function reflect.Value, frame mem.Addr) {
	l := c.rt.newReentry(t)
	outer := t.Loan.Borrower
	t.Loan.Borrower = callbackBorrower{outer, l}
	t.Loan.CopiedOut = 0
	defer func() { t.Loan.Borrower = outer }()
	call := Invocation{Signature: c.shape.goType, Context: l.ctx, Args: make([]reflect.Value, 0, len(c.receivers)+1)}
	if c.shape.takesContext {
		ctx, release := l.context()
		defer release()
		call.Context = ctx
		call.Args = append(call.Args, reflect.ValueOf(ctx))
	}
	var finishers []func()
	for _, receive := range c.receivers {
		g, finish := receive(t, frame)
		if finish != nil {
			finishers = append(finishers, finish)
			call.Returned = append(call.Returned, len(call.Args))
		}
		call.Args = append(call.Args, g)
	}
	var out []reflect.Value
	done := func() {}
	defer func() { done() }()
	err := l.runGo(c.name, func() (err error) {
		if c.rt.config.Lender != nil {
			out, done = function.Interface().(Callee).Call(call)
		} else {
			out = call.On(function)
		}
		if c.shape.ending == errorType {
			err, _ = reflect.TypeAssert[error](out[len(out)-1])
		}
		return err
	})
	for _, finish := range finishers {
		finish()
	}
	c.rt.throwIf(t, err, contract.ExternalException)
	if c.give != nil {
		c.give.Run(t, out[0], frame, 0)
	}
	if c.task != nil {
		completed(t, c.task, frame)
	}
	if c.shape.ending == errnoType {
		t.Context.SetErrno(int32(out[len(out)-1].Uint()))
		t.Context.LastPInvokeError = t.Context.Errno()
	}
}

// throwIf makes an exception that remembers its error, for when it gets back to Go.
func (rt *Runtime) throwIf(t *vm.Thread, err error, class contract.Type) {
	if err == nil {
		return
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		class = contract.OperationCanceledException
	}
	thrown := t.Exceptions.For(&vm.Failure{Class: class, Message: err.Error()})
	mem.Store(t.Objects.Field(thrown.Object, causeField), rt.goValues.add(t, thrown.Object, reflect.ValueOf(err)))
	panic(thrown)
}

// completed replaces the result in a frame with a task that has it.
func completed(t *vm.Thread, task *types.Type, frame mem.Addr) {
	var m *types.Method
	switch {
	case task.Is(contract.Task):
		m = t.Types.CoreMethod(contract.TaskGetCompletedTask)
	case task.Is(contract.ValueTask):
		m = t.Types.CoreMethod(contract.ValueTaskGetCompletedTask)
	case task.Is(contract.TaskOfT):
		m = t.Types.CoreMethod(contract.TaskFromResult).Instantiate(task.Args()...)
	default:
		m = t.Types.CoreMethod(contract.ValueTaskFromResult).Instantiate(task.Args()...)
	}
	own := t.NewFrame(m)
	mem.Copy(own, frame, Awaited(task).Size())
	t.CallFrame(m, own)
	mem.Copy(frame, own, task.Size())
}

// toDelegate makes delegates of one method, whose first argument is a box with the number of the Go function.
func (rt *Runtime) toDelegate(find convert.Find, s shape, class *types.Type) (convert.Run, error) {
	invoke := calltarget.InvokeMethod(class)
	c, err := rt.newCallback(find, s, invoke, mem.WordSize, false)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", lookup.Spell(class), err)
	}
	target := sync.OnceValue(func() *types.Method {
		params := append([]*types.Type{rt.vm.Types.Core.Object}, invoke.Signature().Params...)
		m := class.Assembly().NewDynamicMethod("GoFunction", &types.Signature{Return: invoke.Signature().Return, Params: params}, nil)
		rt.vm.Natives.Set(m, func(t *vm.Thread, frame mem.Addr) {
			c.call(t, rt.goValues.get(mem.Load[goValueID](t.Objects.Load(frame).Data())), frame)
		})
		return m
	})
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		at.StoreAddr(0)
		if g.IsNil() {
			return
		}
		box := t.Objects.New(t.Types.Core.Int64)
		delegate := t.Objects.New(class)
		mem.Store(box.Data(), rt.goValues.add(t, box, rt.keep(g)))
		vm.CloseDelegate(t, delegate, box, target())
		t.Objects.Store(at, delegate)
	}, nil
}
