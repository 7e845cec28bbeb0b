//go:build linux

package bridge

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// These are the reasons for which a runtime ends by itself.
var (
	ErrStackOverflow = vm.ErrStackOverflow
	ErrFault         = vm.ErrFault
	ErrFailFast      = vm.ErrFailFast
	ErrUnhandled     = vm.ErrUnhandled
)

// A refusal is what a session panics with to return an error that is no exception.
type refusal struct{ error }

func refuse(err error) { panic(refusal{err}) }

// errorFor returns the error for what a session panicked with.
func (s *session) errorFor(failure any) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = s.endedBy(failure)
		}
	}()
	converting := s.converting
	s.converting = nil
	if r, ok := failure.(refusal); ok {
		return r.error
	}
	failure = vm.Recovered(failure)
	// Describing an exception takes time, which a call that was cancelled does not have.
	if s.watch.isLongCall && s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	if f, ok := failure.(*vm.Failure); ok && f.Message != "" {
		err = s.rt.config.Facade.Exception(Thrown{Type: f.Class.String(), Message: f.Message})
	} else {
		err = s.rt.describe(s.thread, s.thread.Exceptions.For(failure).Object)
	}
	if converting != nil {
		err = fmt.Errorf("%s: %w", converting.title, err)
	}
	return err
}

// endedBy returns the error for a panic that the runtime does not survive.
func (s *session) endedBy(failure any) error {
	s.thread.EndOnPanic(failure)
	return s.rt.endError(s.thread)
}

// endError tells a thread why the runtime ended. For any but the one that ended it, that is ErrClosed too.
func (rt *Runtime) endError(t *vm.Thread) error {
	outcome := rt.vm.Wait()
	if outcome.Err == nil {
		outcome.Err = rt.config.Facade.Exit(outcome.Status)
	}
	if errors.Is(outcome.Err, ErrClosed) || t != nil && outcome.Thread == t {
		return outcome.Err
	}
	return fmt.Errorf("%w: %w", ErrClosed, outcome.Err)
}

func (rt *Runtime) borrowError(err error) error {
	if errors.Is(err, vm.ErrEnded) {
		return rt.endError(nil)
	}
	return fmt.Errorf("no thread for the call: %w", err)
}

// MostInner bounds the exceptions of a chain that are copied.
const MostInner = 32

// describe copies an exception and those inside it.
func (rt *Runtime) describe(t *vm.Thread, exception vm.Object) error {
	var chain []vm.Object
	for ; exception != 0 && len(chain) < MostInner; exception = t.Objects.Get(exception, contract.ExceptionInnerException) {
		chain = append(chain, exception)
	}
	var inner error
	for i := len(chain) - 1; i >= 0; i-- {
		thrown := thrownOf(t, chain[i])
		thrown.Inner = inner
		_ = t.Try(func() { thrown.Object = &rt.wrap(t, chain[i]).face })
		if cause := rt.goValues.get(mem.Load[goValueID](t.Objects.Field(chain[i], causeField))); cause.IsValid() {
			thrown.Cause = cause.Interface().(error)
		}
		inner = rt.config.Facade.Exception(thrown)
	}
	return inner
}

// causeField is a field of every exception that only Windows has a use for.
const causeField = contract.ExceptionXptrs

// thrownOf asks the exception, and makes do with its fields where that fails or there is no memory for it.
func thrownOf(t *vm.Thread, exception vm.Object) Thrown {
	class := t.Handles.TypeOf(exception)
	thrown := Thrown{Type: class.String(), Message: t.Objects.Get(exception, contract.ExceptionMessage).Text()}
	var lines []string
	for _, entry := range t.Exceptions.Trace(exception) {
		if m := t.Types.MethodByID(entry.Method); m != nil {
			lines = append(lines, "   at "+strings.Replace(m.String(), "::", ".", 1))
		}
	}
	thrown.StackTrace = strings.Join(lines, "\n")
	if class.Is(contract.OutOfMemoryException) && thrown.Message == "" {
		thrown.Message = "Insufficient memory to continue the execution of the program."
		return thrown
	}
	const roomForTrace = 4 << 20
	ask := func(getter contract.Method, answer *string) {
		_ = t.Try(func() {
			*answer = vm.Object(t.CallVirtual(t.Types.CoreMethod(getter), exception)).Text()
		})
	}
	ask(contract.ExceptionGetMessage, &thrown.Message)
	if len(lines) > 0 && t.Runtime.Budget.Left() > roomForTrace {
		ask(contract.ExceptionGetStackTrace, &thrown.StackTrace)
	}
	return thrown
}
