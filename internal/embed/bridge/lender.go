//go:build linux

package bridge

import (
	"context"
	"hash/maphash"
	"io"
	"reflect"

	"github.com/vitro/vitro/internal/embed/gomethod"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A Lender stands for the process in which a sandbox's Go values live. The runtime is given *mirrors* of them, which have the right
// types. Plain data is all there. Of a function, a channel or a value with methods, nothing may be used but through the lender.
type Lender interface {
	// Held returns the mirror that is in an interface.
	Held(g reflect.Value) reflect.Value
	// Fetch gives a mirror its data, if it lacks that.
	Fetch(g reflect.Value) error
	// NoteWritten says that a slice, or what a pointer points at, is to be copied back.
	NoteWritten(g reflect.Value)
	// Borrow returns what lies behind a mirror, for as long as that is needed.
	Borrow(g reflect.Value) (Borrowed, error)
	// CollectHandles lets go of the objects whose handles the other process has dropped.
	CollectHandles()
}

// A Borrowed is a value of the other process.
type Borrowed interface {
	// Callee is for a function.
	Callee
	Method(name string) Callee
	// Identity is what IdentityOf gives for it.
	Identity() uint64
	// Stream returns one with all methods, of which those fail that the value lacks.
	Stream() io.ReadWriteSeeker
	Iterate() Cursor
}

// A Callee is a function of the other process. It panics if that does. Its results last until done is called.
type Callee interface {
	Call(Invocation) (results []reflect.Value, done func())
}

// An Invocation is one call of a Go function.
type Invocation struct {
	Signature reflect.Type
	// Context is also the first of Args, if the function takes one.
	Context context.Context
	Args    []reflect.Value
	// Returned has the indices of the arguments whose changes are copied back.
	Returned []int
}

// On makes the call.
func (i Invocation) On(function reflect.Value) []reflect.Value {
	if i.Signature.IsVariadic() {
		return function.CallSlice(i.Args)
	}
	return function.Call(i.Args)
}

// keep returns what to hold for a value that is not copied. It no longer follows the variable which it was read from.
func (rt *Runtime) keep(g reflect.Value) reflect.Value {
	if rt.config.Lender == nil || isNil(g) {
		return reflect.ValueOf(g.Interface())
	}
	borrowed, err := rt.config.Lender.Borrow(g)
	if err != nil {
		panic(vm.Failf(contract.NotSupportedException, "%v", err))
	}
	return reflect.ValueOf(borrowed)
}

// borrowedIn takes what keep has returned.
func (rt *Runtime) borrowedIn(kept reflect.Value) (_ Borrowed, ok bool) {
	if rt.config.Lender == nil {
		return nil, false
	}
	return reflect.TypeAssert[Borrowed](kept)
}

func (rt *Runtime) methodOf(kept reflect.Value, m reflect.Method) reflect.Value {
	if borrowed, ok := rt.borrowedIn(kept); ok {
		return reflect.ValueOf(borrowed.Method(m.Name))
	}
	return gomethod.Bind(kept, m.Index)
}

var identitySeed = maphash.MakeSeed()

// IdentityOf returns a number that is the same for equal pointers, and that does not give their address away. For others it is zero.
func IdentityOf(g reflect.Value) uint64 {
	if g.Kind() != reflect.Pointer {
		return 0
	}
	type typed struct {
		pointer reflect.Type
		address uintptr
	}
	return maphash.Comparable(identitySeed, typed{g.Type(), g.Pointer()})
}

func (rt *Runtime) identityOf(kept reflect.Value) uint64 {
	if borrowed, ok := rt.borrowedIn(kept); ok {
		return borrowed.Identity()
	}
	return IdentityOf(kept)
}

func (rt *Runtime) noteWritten(g reflect.Value) {
	if rt.config.Lender != nil {
		rt.config.Lender.NoteWritten(g)
	}
}

func (e env) Held(g reflect.Value) reflect.Value {
	if e.rt.config.Lender != nil {
		return e.rt.config.Lender.Held(g)
	}
	return g.Elem()
}

func (e env) Fetch(t *vm.Thread, g reflect.Value) {
	if e.rt.config.Lender == nil {
		return
	}
	var err error
	t.Block(func() { err = e.rt.config.Lender.Fetch(g) })
	if err != nil {
		panic(vm.Failf(contract.InvalidCastException, "%v", err))
	}
}
