package vitro

import (
	"context"
	"errors"
	"reflect"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// A Runtime is one separate instance of .NET. It is safe for concurrent use, and calls from several goroutines run in
// parallel, each on a managed thread. Which thread a call gets is not fixed, and it finds none of an earlier call's
// AsyncLocal values or cultures there.
type Runtime struct {
	api bridge.RuntimeAPI
	// local is nil for one that is isolated. The arguments of a call through an interface would be put on Go's heap.
	local *bridge.Runtime
}

// New starts a runtime, which must be closed. The context bounds only the start.
//
// On other systems than Linux, and where the kernel lacks what [Config.Isolated] needs, its error matches [errors.ErrUnsupported].
func New(ctx context.Context, config Config) (*Runtime, error) {
	rt := new(Runtime)
	if err := rt.start(ctx, config); err != nil {
		return nil, err
	}
	return rt, nil
}

// Close stops the runtime wherever it is, and frees its memory, threads, files and child processes. No finally block,
// finalizer or ProcessExit handler runs. Calls that are under way return [ErrClosed]. It may be called more than once.
//
// Go code and native code cannot be stopped. While managed code waits for a library, or for one of your functions or
// writers, Close returns after a moment, and the memory is freed when they do.
func (rt *Runtime) Close() error { return rt.api.Close() }

// Done is closed when the runtime has ended, by [Runtime.Close] or by itself.
func (rt *Runtime) Done() <-chan struct{} { return rt.api.Done() }

// Err returns nil until Done is closed. Afterwards it is [ErrClosed], which wraps the reason if the runtime ended by itself.
func (rt *Runtime) Err() error { return rt.api.Err() }

// Load loads an assembly from a file. Those that it refers to are found beside it, or as its deps.json says. The file
// need not be in a granted folder.
//
// If the bundle or the class library has an assembly of the file's name, that one is loaded. So the same path works
// with and without a bundle, and "System.Text.Json" needs no path.
func (rt *Runtime) Load(ctx context.Context, path string) (*Assembly, error) {
	return rt.loaded(rt.api.Load(ctx, path))
}

// LoadBytes loads a copy of an assembly's bytes, such as those from [Compile]. Load the assemblies that it refers to
// before it is called.
func (rt *Runtime) LoadBytes(ctx context.Context, assembly []byte) (*Assembly, error) {
	return rt.loaded(rt.api.LoadBytes(ctx, assembly))
}

func (rt *Runtime) loaded(a bridge.AssemblyAPI, err error) (*Assembly, error) {
	if err != nil {
		return nil, err
	}
	return &Assembly{rt, a}, nil
}

// An Assembly is one that a runtime has loaded. A runtime has one of each name until it is closed, and so has each [Scope].
type Assembly struct {
	rt  *Runtime
	api bridge.AssemblyAPI
}

// Name returns the assembly's simple name.
func (a *Assembly) Name() string { return a.api.Name() }

// Runtime returns the runtime that loaded it.
func (a *Assembly) Runtime() *Runtime { return a.rt }

// An Export is a member that can be called.
type Export struct {
	// Name is for [Func] and [Assembly.Call], and tells it from its overloads: "Shop.Cart::Add(string, int)".
	Name string
	// HasObject says that an object comes before the parameters.
	HasObject bool
	// Params leaves out a CancellationToken.
	Params []Param
	// Result is a type as C# writes it, or "void". For a task it is the type of the task's result.
	Result string
}

// A Param is a parameter of an [Export].
type Param struct {
	Name, Type string
	// Optional says that it may be left out.
	Optional bool
}

// Exports lists the public methods, constructors, accessors and fields of the assembly's public types. It leaves out what needs type
// arguments, and what cannot be loaded.
func (a *Assembly) Exports() ([]Export, error) {
	found, err := a.api.Exports()
	var all []Export
	for _, e := range found {
		export := Export{Name: e.Name, HasObject: e.HasObject, Result: e.Result}
		for _, p := range e.Params {
			export.Params = append(export.Params, Param(p))
		}
		all = append(all, export)
	}
	return all, err
}

// Run calls the assembly's entry point, waits for the foreground threads, and returns the exit status. The runtime
// stays usable, and keeps the program's statics. With an [*ExitError] the status is its code; with another error, -1.
func (a *Assembly) Run(ctx context.Context, args ...string) (status int, err error) {
	status, err = a.api.Run(ctx, args)
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code, err
	} else if err != nil {
		return -1, err
	}
	return status, nil
}

// Func returns a Go function that calls a method of an assembly, or of the core library.
//
//	parse, err := vitro.Func[func(context.Context, string) (int32, error)](lib, "Int32::Parse")
//
// The name is Type::Name. The namespace may be left out, and type arguments and a parameter list added:
// "Shop.Cart<int>::Add(string, int)". Otherwise F picks among the overloads. A constructor is named .ctor, and a
// property or field is read by a function with no value and set by one with a value.
//
// F may take a context first, then the object if the method is not static, then the method's parameters: none for a
// CancellationToken, and a pointer for ref and out. Optional ones at the end may be left out. It returns the
// method's result, if that is wanted, and an error. If F cannot work, the error names the parameter at fault.
func Func[F any](a *Assembly, name string) (function F, err error) {
	made, err := a.api.Func(name, reflect.TypeFor[F]())
	if err == nil {
		function, _ = reflect.TypeAssert[F](made)
	}
	return function, err
}

// Call calls a method that is named as for [Func]. The arguments pick among its overloads. The result has the Go type
// that is nearest to its own, or is an [*Object]. An argument may be [Omitted].
func (a *Assembly) Call(ctx context.Context, name string, args ...any) (result any, err error) {
	err = a.api.Call(ctx, name, values(args), &result)
	return result, err
}

// New makes an object of a type, with the constructor that the arguments pick.
func (a *Assembly) New(ctx context.Context, typeName string, args ...any) (made *Object, err error) {
	err = a.api.Call(ctx, typeName+"::.ctor", values(args), &made)
	return made, err
}

func values(args []any) []bridge.Value {
	all := make([]bridge.Value, len(args))
	for i, arg := range args {
		if v, isValue := arg.(Value); isValue {
			all[i] = bridge.Value(v)
		} else {
			all[i] = bridge.Any(arg)
		}
	}
	return all
}
