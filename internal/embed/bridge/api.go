package bridge

import (
	"context"
	"reflect"
)

// These are what the root package calls, in this process or through package isolate. It has their documentation.

// A RuntimeAPI is a runtime.
type RuntimeAPI interface {
	Loader
	NewScope(context.Context) (ScopeAPI, error)
	// CallInto returns the result if there is no pointer to convert it into.
	CallInto(ctx context.Context, n *Name, args []Value, into any) (Value, error)
	Stats() Stats
	Done() <-chan struct{}
	Err() error
	Close() error
}

// A Loader is a runtime or a scope.
type Loader interface {
	Load(ctx context.Context, path string) (AssemblyAPI, error)
	LoadBytes(ctx context.Context, image []byte) (AssemblyAPI, error)
}

// A ScopeAPI is a scope.
type ScopeAPI interface {
	Loader
	Unload(context.Context) error
}

// A Receiver is an assembly or an object, whose members are called by name.
type Receiver interface {
	Call(ctx context.Context, name string, args []Value, into any) error
}

// An AssemblyAPI is an assembly.
type AssemblyAPI interface {
	Receiver
	Name() string
	Exports() ([]Export, error)
	Run(ctx context.Context, args []string) (status int, err error)
	Func(name string, g reflect.Type) (reflect.Value, error)
}

// An ObjectAPI is a managed object. It is the first argument of its own Call.
type ObjectAPI interface {
	Receiver
	Owner() Owner
	Type() string
	Decode(ctx context.Context, into any) error
	Release()
}

// An Owner is the public form of a runtime.
type Owner interface{ Close() error }

// A Handle is what the public form of an object is defined as.
type Handle struct{ api ObjectAPI }

// NewHandle returns one for the object to hold, so that both live equally long.
func NewHandle(api ObjectAPI) Handle { return Handle{api} }

// API returns the object.
func (h *Handle) API() ObjectAPI { return h.api }
