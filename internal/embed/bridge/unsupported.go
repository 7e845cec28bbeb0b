//go:build !linux

package bridge

import (
	"context"
	"errors"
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

func (*Runtime) Call(context.Context, *Name, []Value) (Value, error) {
	return Value{}, errors.ErrUnsupported
}

func (*Runtime) CallInto(context.Context, *Name, []Value, any) (Value, error) {
	return Value{}, errors.ErrUnsupported
}
