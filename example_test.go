package vitro_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/vitro/vitro"
)

// start returns a new runtime, and one of the class library's assemblies in it.
func start(name string) (*vitro.Runtime, *vitro.Assembly) {
	rt := must(vitro.New(context.Background(), vitro.Config{}))
	return rt, must(rt.Load(context.Background(), name))
}

// A writer goes in as a Stream, and a Stream comes out as whichever interfaces of package io are asked for.
func ExampleFunc_streams() {
	rt, lib := start("System.IO.Compression")
	defer func() { _ = rt.Close() }()
	const decompress, compress = 0, 1
	pack := must(vitro.Func[func(io.Writer, int) (io.WriteCloser, error)](lib, "GZipStream::.ctor(Stream, CompressionMode)"))
	unpack := must(vitro.Func[func(io.Reader, int) (io.ReadCloser, error)](lib, "GZipStream::.ctor(Stream, CompressionMode)"))

	var packed bytes.Buffer
	w := must(pack(&packed, compress))
	must(io.WriteString(w, "there and back"))
	if err := w.Close(); err != nil {
		panic(err)
	}
	must(io.Copy(os.Stdout, must(unpack(&packed, decompress))))
	// Output: there and back
}

// Sequences are lazy in both directions, so this one need not end.
func ExampleFunc_sequences() {
	rt, linq := start("System.Linq")
	defer func() { _ = rt.Close() }()
	chunk := must(vitro.Func[func(iter.Seq[int], int) (iter.Seq2[[]int, error], error)](linq, "Enumerable::Chunk<int>"))
	naturals := func(yield func(int) bool) {
		for n, wantsMore := 1, true; wantsMore; n++ {
			wantsMore = yield(n)
		}
	}
	for three, err := range must(chunk(naturals, 3)) {
		if err != nil || slices.Contains(three, 7) {
			break
		}
		fmt.Println(three)
	}
	// Output:
	// [1 2 3]
	// [4 5 6]
}

type shortestFirst struct{}

// Compare implements IComparer<string>.
func (shortestFirst) Compare(a, b string) int { return cmp.Compare(len(a), len(b)) }

// A Go value implements a .NET interface by the names of its methods.
func ExampleFunc_interfaces() {
	rt, linq := start("System.Linq")
	defer func() { _ = rt.Close() }()
	order := must(vitro.Func[func([]string, shortestFirst) ([]string, error)](linq, "Enumerable::Order<string>"))
	fmt.Println(must(order(strings.Fields("three four one"), shortestFirst{})))
	// Output: [one four three]
}

// Optional parameters may be left out. The last one of Split is "StringSplitOptions options = None".
func ExampleFunc_optional() {
	rt, core := start("System.Private.CoreLib")
	defer func() { _ = rt.Close() }()
	split := must(vitro.Func[func(text, separator string) ([]string, error)](core, "String::Split(string, StringSplitOptions)"))
	fmt.Printf("%q\n", must(split("a--b--", "--")))
	// Output: ["a" "b" ""]
}

func ExampleRuntime_Done() {
	rt, core := start("System.Private.CoreLib")
	go core.Call(context.Background(), "Environment::Exit", 3) //nolint:errcheck // Err tells.
	<-rt.Done()
	fmt.Println(rt.Err())
	// Output: the runtime is closed: the program called Environment.Exit(3)
}

func ExampleRuntime_Stats() {
	rt, core := start("System.Private.CoreLib")
	defer func() { _ = rt.Close() }()
	must(core.Call(context.Background(), "GC::Collect"))
	fmt.Println(rt.Stats().FullCollections)
	// Output: 1
}

func ExampleException() {
	rt, core := start("System.Private.CoreLib")
	defer func() { _ = rt.Close() }()
	_, err := core.Call(context.Background(), "Math::Round(double, int)", 1.5, 99)
	if thrown, ok := errors.AsType[*vitro.Exception](err); ok {
		fmt.Println(thrown.Type, must(thrown.Object.Get(context.Background(), "ParamName")))
	}
	// Output: System.ArgumentOutOfRangeException digits
}

func ExampleAssembly_Exports() {
	rt, lib := start("System.Web.HttpUtility")
	defer func() { _ = rt.Close() }()
	for _, e := range must(lib.Exports()) {
		if strings.Contains(e.Name, "HtmlDecode") {
			fmt.Println(e.Result, e.Name)
		}
	}
	// Output:
	// string System.Web.HttpUtility::HtmlDecode(string)
	// void System.Web.HttpUtility::HtmlDecode(string, System.IO.TextWriter)
}

func ExamplePool() {
	type encode = func(context.Context, string) (string, error)
	ctx := context.Background()
	pool := must(vitro.NewPool(ctx, vitro.PoolConfig{Size: 2}, func(ctx context.Context, rt *vitro.Runtime) (encode, error) {
		lib, err := rt.Load(ctx, "System.Web.HttpUtility")
		if err != nil {
			return nil, err
		}
		return vitro.Func[encode](lib, "HttpUtility::HtmlEncode(string)")
	}))
	defer func() { _ = pool.Close() }()

	err := pool.Do(ctx, func(encode encode) error {
		html, err := encode(ctx, "1 < 2")
		fmt.Println(html)
		return err
	})
	fmt.Println(err)
	// Output:
	// 1 &lt; 2
	// <nil>
}

// Each version of a plug-in gets a scope of its own.
func ExampleScope() {
	ctx := context.Background()
	rt := must(vitro.New(ctx, vitro.Config{}))
	defer func() { _ = rt.Close() }()
	for _, version := range []string{"1", "2"} {
		source := "public static class Plugin { public static int Version => " + version + "; }"
		scope := must(rt.NewScope(ctx))
		plugin := must(scope.LoadBytes(ctx, must(vitro.Compiler{Name: "Plugin"}.Compile(ctx, source))))
		fmt.Println(plugin.Call(ctx, "Plugin::Version"))
		if err := scope.Unload(ctx); err != nil {
			panic(err)
		}
		_, err := plugin.Call(ctx, "Plugin::Version")
		fmt.Println(errors.Is(err, vitro.ErrUnloaded))
	}
	// Output:
	// 1 <nil>
	// true
	// 2 <nil>
	// true
}

func ExampleCompiler_CompileFiles() {
	ctx := context.Background()
	assembly := must(vitro.Compiler{}.CompileFiles(ctx, map[string]string{
		"Price.cs": "public static class Price { public static decimal Gross(decimal net) => net * Tax.Factor; }",
		"Tax.cs":   "static class Tax { public const decimal Factor = 1.2m; }",
	}))
	rt := must(vitro.New(ctx, vitro.Config{}))
	defer func() { _ = rt.Close() }()
	lib := must(rt.LoadBytes(ctx, assembly))
	fmt.Println(lib.Call(ctx, "Price::Gross", vitro.Decimal("10")))
	// Output: 12.0 <nil>
}

// The profile is for "go tool pprof".
func ExampleStartCPUProfile() {
	var profile bytes.Buffer
	stop := must(vitro.StartCPUProfile(&profile))
	// Calls of any runtime go here.
	fmt.Println(stop(), profile.Len() > 0)
	// Output: <nil> true
}
