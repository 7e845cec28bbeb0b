// Package eval reads, shows and changes the values of a program that has stopped, and evaluates C# expressions on them.
//
// A [Value] is a type and an address. What is computed lies in the thread's scratch memory, and each object that is reached is pinned.
// So all values last until the thread releases its scope, whatever the collector does meanwhile.
//
// scan.go and the files named parse turn text into a tree, which expression.go evaluates. text.go, template.go, children.go and rows.go
// show values. Members are looked up in an object's own class, and whatever their access. So an expression has no type before it has a
// value, except in a lambda (lambdas.go).
//
// Inside the package a failure is a panic, as in the runtime around it. [Evaluator.Try] turns those into errors.
package eval

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Evaluator works on one managed thread, which is the caller's.
type Evaluator struct {
	Thread  *vm.Thread
	Lambdas *Lambdas
	// Watch runs a function that calls managed code, and fails if that was ended for taking too long.
	Watch func(call func()) error

	// depth counts the values whose texts are being made, each for the one before.
	depth int
	// isDry says that only types are wanted. Then nothing is called or changed, and results are stand-ins.
	isDry bool
}

// A failure says why there is no value.
type failure string

func (f failure) Error() string { return string(f) }

func failf(format string, args ...any) failure { return failure(fmt.Sprintf(format, args...)) }

// Try runs a function that uses values, and returns what it fails with or throws.
func (e *Evaluator) Try(run func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	depth := e.depth
	thrown := e.Thread.Try(func() { err = attempt(run) })
	e.depth = depth
	if exception, ok := errors.AsType[*vm.Exception](thrown); ok {
		message := e.Thread.Objects.Get(exception.Object, contract.ExceptionMessage).Text()
		return failure(strings.TrimSuffix("threw "+lookup.Spell(e.Thread.Handles.TypeOf(exception.Object))+": "+message, ": "))
	}
	return err
}

// attempt lets exceptions pass.
func attempt(run func()) (err error) {
	defer recoverFailure(&err)
	run()
	return nil
}

func recoverFailure(err *error) {
	recovered := recover()
	own, isOwn := recovered.(failure)
	_, isFault := mem.AsFault(recovered)
	switch {
	case isOwn:
		*err = own
	case isFault:
		*err = failure("the memory cannot be read")
	case recovered != nil:
		panic(recovered)
	}
}

// run calls managed code by way of a function.
func (e *Evaluator) run(call func()) {
	var thrown error
	if err := e.Watch(func() { thrown = e.Thread.Try(call) }); err != nil {
		panic(failure(err.Error()))
	}
	if thrown != nil {
		panic(thrown)
	}
}

func (e *Evaluator) core() *types.Core { return &e.Thread.Types.Core }

const compilerServices = "System.Runtime.CompilerServices"

// systemType returns one of CoreLib's, in the namespace System.
func (e *Evaluator) systemType(name string) *types.Type {
	return e.Thread.Types.CoreLib.FindType("System." + name)
}
