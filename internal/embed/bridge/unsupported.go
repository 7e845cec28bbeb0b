//go:build !linux

package bridge

import (
	"context"
	"errors"
	"reflect"
)

// This is what the root package needs in order to compile where no runtime can be made. So none of it is reached, but for a Name.

// Nothing ends with these here.
var (
	ErrStackOverflow = errors.New("stack overflow")
	ErrFault         = errors.New("access to protected memory")
	ErrFailFast      = errors.New("the program called FailFast")
	ErrUnhandled     = errors.New("unhandled exception")
)

type Name struct{ member string }

func NewName(_, member string) *Name { return &Name{member} }
func (n *Name) String() string       { return n.member }

type Runtime struct{}

func (*Runtime) Close() error          { return errors.ErrUnsupported }
func (*Runtime) Done() <-chan struct{} { return nil }
func (*Runtime) Err() error            { return errors.ErrUnsupported }
func (*Runtime) Stats() Stats          { return Stats{} }

func (*Runtime) Load(context.Context, string) (*Assembly, error) { return unsupported[*Assembly]() }
func (*Runtime) LoadBytes(context.Context, []byte) (*Assembly, error) {
	return unsupported[*Assembly]()
}
func (*Runtime) NewScope(context.Context) (*Scope, error) { return unsupported[*Scope]() }

func (*Runtime) Call(context.Context, *Name, []Value) (Value, error) { return unsupported[Value]() }
func (*Runtime) CallInto(context.Context, *Name, []Value, any) (Value, error) {
	return unsupported[Value]()
}

type Scope struct{}

func (*Scope) Runtime() *Runtime                                    { return nil }
func (*Scope) Unload(context.Context) error                         { return errors.ErrUnsupported }
func (*Scope) Load(context.Context, string) (*Assembly, error)      { return unsupported[*Assembly]() }
func (*Scope) LoadBytes(context.Context, []byte) (*Assembly, error) { return unsupported[*Assembly]() }

type Assembly struct{}

func (*Assembly) Runtime() *Runtime                          { return nil }
func (*Assembly) Name() string                               { return "" }
func (*Assembly) Exports() ([]Export, error)                 { return unsupported[[]Export]() }
func (*Assembly) Run(context.Context, []string) (int, error) { return unsupported[int]() }
func (*Assembly) Func(string, reflect.Type) (reflect.Value, error) {
	return unsupported[reflect.Value]()
}
func (*Assembly) Call(context.Context, string, []Value, any) error { return errors.ErrUnsupported }

type Object struct{}

func (*Object) Runtime() *Runtime                                { return nil }
func (*Object) Type() string                                     { return "" }
func (*Object) Release()                                         {}
func (*Object) Decode(context.Context, any) error                { return errors.ErrUnsupported }
func (*Object) Call(context.Context, string, []Value, any) error { return errors.ErrUnsupported }

func unsupported[T any]() (none T, err error) { return none, errors.ErrUnsupported }
