package vitro

import (
	"context"
	"fmt"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// An Object is a handle to a managed object, or to a struct in a box. Nil is null.
//
// It keeps the object alive until it is released, or until Go has collected it. Two handles to one object are not
// equal in Go. It can be passed only to its own runtime.
type Object bridge.Handle

func (o *Object) inner() bridge.ObjectAPI { return (*bridge.Handle)(o).API() }

// Runtime returns the runtime that the object lives in, or nil for null.
func (o *Object) Runtime() *Runtime {
	if o == nil {
		return nil
	}
	return o.inner().Owner().(*Runtime)
}

// Type returns the full name of the object's type as C# writes it, or "null".
func (o *Object) Type() string {
	if o == nil {
		return "null"
	}
	return o.inner().Type()
}

// Call calls one of the object's methods. The arguments pick among its overloads, unless the name has a parameter list.
// The result has the Go type that is nearest to its own, or is an [*Object].
func (o *Object) Call(ctx context.Context, method string, args ...any) (result any, err error) {
	if o == nil {
		return nil, nullError(method)
	}
	err = o.inner().Call(ctx, method, values(append([]any{o}, args...)), &result)
	return result, err
}

// Get reads a property or a field. An indexer is named Item, and is read and set with Call.
func (o *Object) Get(ctx context.Context, name string) (any, error) { return o.Call(ctx, name) }

// Set sets a property or a field.
func (o *Object) Set(ctx context.Context, name string, value any) error {
	_, err := o.Call(ctx, name, value)
	return err
}

// Decode copies the object into the Go value that a pointer points at, such as a struct, slice or map.
func (o *Object) Decode(ctx context.Context, pointer any) error {
	if o == nil {
		return nullError("Decode")
	}
	return o.inner().Decode(ctx, pointer)
}

// Release lets the object be collected without waiting for Go's collector. It does not call Dispose.
func (o *Object) Release() {
	if o != nil {
		o.inner().Release()
	}
}

func nullError(method string) error {
	return &Exception{Type: "System.NullReferenceException", Message: fmt.Sprintf("%s was called on nil", method)}
}

// A Stream is what a wrapper takes for a System.IO.Stream: an [io.Reader] or an [io.Writer], as the method needs, or a handle.
// It can be sought if it is an [io.Seeker], and is never closed.
type Stream any

// A Decimal is a System.Decimal as its digits, such as "-12.50". That keeps all of its precision and its scale, and is
// what every decimal package for Go can read. The empty string is zero.
type Decimal string
