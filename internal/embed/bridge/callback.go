package bridge

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/libc"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A callback is how managed code calls the Go functions of one type: as an import, or through a delegate.
type callback struct {
	shape
	rt        *Runtime
	name      string
	receivers []receiver
	// give converts the result, and is nil if there is none. task is the type that wraps it, or nil.
	give *convert.Conversion
	task *types.Type
}

// newCallback takes the method whose signature the frame has, from an offset on.
func (rt *Runtime) newCallback(find convert.Find, s shape, m *types.Method, offset int, isNative bool) (*callback, error) {
	c := &callback{shape: s, rt: rt, name: lookup.SpellMethod(m)}
	sig := m.Signature()
	var slots []slot
	for i, described := range lookup.Params(m) {
		if !IsToken(sig.Params[i]) || len(s.params) == len(sig.Params) {
			slots = append(slots, slot{described, sig.Params[i], offset})
		}
		offset += calltarget.FrameSlot(sig.Params[i])
	}
	if len(slots) != len(s.params) {
		return nil, fmt.Errorf("it has %d parameters, and Go's %v has %d", len(slots), s.goType, len(s.params))
	}
	for i, g := range s.params {
		r, err := receiverFor(find, convert.Pair{Go: g, Managed: slots[i].managed, Direction: convert.ToGo, IsNative: isNative}, slots[i:])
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

// A borrower lets what is converted for a Go function find the loan of its thread.
type borrower struct {
	outer vm.Borrower
	loan  *loan
}

func (b borrower) BeginLongCall() {
	if b.outer != nil {
		b.outer.BeginLongCall()
	}
}

func loanOf(t *vm.Thread) *loan {
	b, _ := t.Loan.Borrower.(borrower)
	return b.loan
}

// call runs a Go function with the arguments in a frame, and leaves its result there.
func (c *callback) call(t *vm.Thread, function reflect.Value, frame mem.Addr) {
	l := c.rt.newLoan(t)
	outer := t.Loan.Borrower
	t.Loan.Borrower = borrower{outer, l}
	t.Loan.CopiedOut = 0
	defer func() { t.Loan.Borrower = outer }()
	in := make([]reflect.Value, 0, len(c.receivers)+1)
	if c.takesContext {
		ctx, release := l.context()
		defer release()
		in = append(in, reflect.ValueOf(ctx))
	}
	var finishers []func()
	for _, receive := range c.receivers {
		g, finish := receive(t, frame)
		in = append(in, g)
		if finish != nil {
			finishers = append(finishers, finish)
		}
	}
	var out []reflect.Value
	var err error
	l.lend(func() { out, err = c.callGo(function, in) })
	for _, finish := range finishers {
		finish()
	}
	if err != nil {
		c.throw(t, err)
	}
	if c.give != nil {
		c.give.Run(t, out[0], frame, 0)
	}
	if c.task != nil {
		completed(t, c.task, frame)
	}
	if c.ending == errnoType {
		t.Context.Errno = int32(out[len(out)-1].Uint())
		t.Context.LastPInvokeError = t.Context.Errno
	}
}

func (c *callback) callGo(function reflect.Value, in []reflect.Value) (out []reflect.Value, err error) {
	defer func() {
		failure := recover()
		switch cause, isError := failure.(error); {
		case isError:
			err = fmt.Errorf("the Go function behind %s panicked: %w", c.name, cause)
		case failure != nil:
			err = fmt.Errorf("the Go function behind %s panicked: %v", c.name, failure)
		case out == nil:
			// The managed frames below are abandoned, with their locks.
			c.rt.vm.End(vm.Outcome{Err: fmt.Errorf("%w, since the Go function behind %s ended its goroutine", ErrClosed, c.name)})
		}
	}()
	if c.goType.IsVariadic() {
		out = function.CallSlice(in)
	} else {
		out = function.Call(in)
	}
	if out == nil {
		out = []reflect.Value{}
	}
	if c.ending == errorType {
		err, _ = reflect.TypeAssert[error](out[len(out)-1])
	}
	return out, err
}

// throw makes an exception that remembers its error, for when it gets back to Go.
func (c *callback) throw(t *vm.Thread, err error) {
	class := contract.ExternalException
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		class = contract.OperationCanceledException
	}
	thrown := t.Exceptions.For(&vm.Failure{Class: class, Message: err.Error()})
	mem.Store(t.Objects.Field(thrown.Object, causeField), c.rt.kept.add(t, thrown.Object, reflect.ValueOf(err)))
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
			c.call(t, rt.kept.get(mem.Load[keptID](t.Objects.Load(frame).Data())), frame)
		})
		return m
	})
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		at.SetWord(0)
		if g.IsNil() {
			return
		}
		box := t.Objects.New(t.Types.Core.Int64)
		delegate := t.Objects.New(class)
		mem.Store(box.Data(), rt.kept.add(t, box, reflect.ValueOf(g.Interface())))
		vm.CloseDelegate(t, delegate, box, target())
		t.Objects.Store(at, delegate)
	}, nil
}

// importOf returns the function for an import of one of the embedder's libraries, or nil.
func (rt *Runtime) importOf(m *types.Method) vm.Native {
	imported, _ := m.Import()
	bare, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(imported.Library, ".dll"), ".so"), ".so.")
	libraries := []string{imported.Library, bare, strings.TrimPrefix(bare, "lib")}
	for _, library := range libraries {
		if function, ok := rt.config.Imports[library+"."+imported.Entry]; ok {
			return rt.importing(m, function)
		}
	}
	if libc.Serves(imported.Library) {
		return nil
	}
	for key := range rt.config.Imports {
		if slices.Contains(libraries, key[:strings.LastIndexByte(key, '.')]) {
			missing := vm.Failf(contract.EntryPointNotFoundException, "Unable to find an entry point named '%s' in shared library '%s': Config.Imports has no \"%[2]s.%[1]s\".", imported.Entry, imported.Library)
			return func(*vm.Thread, mem.Addr) { panic(missing) }
		}
	}
	return nil
}

// importing looks at the signature when the import is first called, which is when .NET does.
func (rt *Runtime) importing(m *types.Method, function reflect.Value) vm.Native {
	var bound atomic.Pointer[callback]
	return func(t *vm.Thread, frame mem.Addr) {
		c := bound.Load()
		if c == nil {
			s, err := shapeOf(function.Type())
			if err == nil {
				c, err = rt.newCallback(rt.table.Find, s, m, 0, true)
			}
			if err != nil {
				imported, _ := m.Import()
				panic(vm.Failf(contract.MarshalDirectiveException, "The Go function for %s.%s does not fit its import: %v.", imported.Library, imported.Entry, err))
			}
			bound.Store(c)
		}
		c.call(t, function, frame)
	}
}
