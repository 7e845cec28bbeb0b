// Package vitro runs .NET 10 code inside a Go program, with no cgo.
//
// A [Runtime] is one separate instance of .NET, with its own heap, threads, statics and limits. It starts in a few
// milliseconds, and a process can hold a thousand.
//
//	rt, err := vitro.New(ctx, vitro.Config{MaxMemory: 256 << 20, Stdout: os.Stdout})
//	defer rt.Close()
//	lib, err := rt.Load(ctx, "Pricing.dll")
//
//	quote, err := vitro.Func[func(context.Context, string, int32) (float64, error)](lib, "Pricing.Rules::Quote")
//	price, err := quote(ctx, "gold", 3)
//
// There are three ways to call: [Func], which checks a signature once; [Object.Call] and [Assembly.Call], which take
// any arguments; and the wrappers that "vitro bind" writes, which are typed, documented and fastest.
//
// # Values
//
// Numbers, text, times, slices, maps and structs are copied. Any other object is an [*Object]. A Task is awaited, a
// CancellationToken follows the call's context, and a Go function becomes a delegate. The page docs/embedding.md has
// the whole table.
//
// # Errors
//
// A call fails with an [*Exception], an [*ExitError], one of [ErrStackOverflow], [ErrFault], [ErrFailFast] and
// [ErrClosed], or its context's error. No failure of managed code ends the Go program, or touches another runtime.
//
// # Systems
//
// Runtimes run on Linux. The package and its wrappers also compile for other systems, such as macOS and Windows. There [New],
// [NewPool] and [Compile] return an error that matches [errors.ErrUnsupported].
//
// # Trust
//
// A runtime runs in the Go program's process, where limits and grants hold code that is faulty. For code that may be hostile, set
// [Config.Isolated]. The runtime then runs in a child process that the kernel confines, and the rest of the API is the same.
package vitro
