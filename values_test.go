package vitro_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%T differs (-want +got):\n%s", got, diff)
	}
}

// crosses checks that a value comes back as it went, and how .NET prints it, if that is given.
func crosses[T any](t *testing.T, lib *vitro.Assembly, managed string, value T, shown ...string) {
	t.Helper()
	equal(t, must(must(vitro.Func[func(ctx, T) (T, error)](lib, "Values::Same<"+managed+">"))(t.Context(), value)), value)
	for _, want := range shown {
		equal(t, must(must(vitro.Func[func(T) (string, error)](lib, "Guest.Values::Show<"+managed+">"))(value)), want)
	}
}

type (
	point struct {
		X     int32
		Y     float64
		Label string `vitro:"Name"`
		Other int    `vitro:"-"`
	}
	person struct {
		Name string
		Age  int
		Tags []string
	}
	node struct {
		Value int32
		Next  *node
	}
)

func testValuesCross(t *testing.T) {
	lib := load(t, "Values", vitro.Config{})
	crosses(t, lib, "bool", true, "True")
	crosses(t, lib, "sbyte", int8(-128), "-128")
	crosses(t, lib, "ushort", uint16(65535), "65535")
	crosses(t, lib, "int", -7, "-7")
	crosses(t, lib, "ulong", uint64(math.MaxUint64), "18446744073709551615")
	crosses(t, lib, "float", float32(1.5), "1.5")
	crosses(t, lib, "double", math.Inf(-1), "-Infinity")
	crosses(t, lib, "char", 'ż', "ż")
	crosses(t, lib, "string", "żółw\x00🐢", "żółw\x00🐢")
	crosses(t, lib, "string", (*string)(nil))
	crosses(t, lib, "Colour", int16(-1), "Red")
	crosses(t, lib, "int?", new(int32(0)), "0")
	crosses(t, lib, "int?", (*int32)(nil), "")
	crosses(t, lib, "decimal", vitro.Decimal("-7922816251426433759354395.0330"), "-7922816251426433759354395.0330")
	crosses(t, lib, "decimal", 0.1, "0.1")
	crosses(t, lib, "Guid", "0f8fad5b-d9cb-469f-a165-70867728950e")
	crosses(t, lib, "TimeSpan", -90*time.Minute, "-01:30:00")
	crosses(t, lib, "DateTime", time.Date(1, 1, 1, 0, 0, 0, 100, time.UTC), "01/01/0001 00:00:00")
	crosses(t, lib, "DateTimeOffset", time.Date(2030, 2, 3, 4, 5, 6, 700, time.FixedZone("", -5400)), "02/03/2030 04:05:06 -01:30")
	crosses(t, lib, "DateOnly", time.Date(2030, 2, 3, 0, 0, 0, 0, time.UTC), "02/03/2030")
	crosses(t, lib, "byte[]", []byte{1, 2})
	crosses(t, lib, "int[][]", [][]int{{1}, {}, {2, 3}})
	crosses(t, lib, "double[]", [2]float64{1, 2})
	crosses(t, lib, "List<string>", []string{"a", "b"})
	crosses(t, lib, "ISet<long>", []int64{5})
	crosses(t, lib, "ReadOnlyMemory<Point>", []point{{X: 1}})
	crosses(t, lib, "IReadOnlyDictionary<string, Point[]>", map[string][]point{"a": {{1, 2.5, "p", 0}}, "b": {}})
	crosses(t, lib, "Person", person{"Ada", 36, []string{"x"}},
		"Person { Name = Ada, Age = 36, Tags = System.Collections.Generic.List`1[System.String] }")
	crosses(t, lib, "Node", &node{1, &node{2, nil}})
	crosses(t, lib, "ValueTuple<int, string>", struct {
		Count int
		Unit  string
	}{3, "kg"}, "(3, kg)")
	crosses[any](t, lib, "object", map[string]any{"a": []any{int32(1), "b", nil}})
}

func testValuesThatDoNotFit(t *testing.T) {
	lib := load(t, "Values", vitro.Config{MaxMemory: 32 << 20})
	call := func(name string, args ...any) error { return failure(lib.Call(t.Context(), "Values::"+name, args...)) }
	wantError(t, call("Same<byte>", 256), "parameter value", "OverflowException", "256 does not fit .NET's byte")
	wantError(t, call("Same<char>", '🐢'), "does not fit")
	wantError(t, call("Same<decimal>", "1e5"), "FormatException")
	wantError(t, call("Same<decimal>", "0.00000000000000000000000000001"), "does not fit .NET's decimal")
	wantError(t, call("Same<DateTime>", time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)), "years 1 to 9999")
	wantError(t, call("Same<object>", errors.New("private")), "does not convert to .NET's object")
	wantError(t, call("Same<int>", nil), "nil does not convert")
	wantError(t, call("Same<int>"), "parameter value is missing")
	ring := &node{}
	ring.Next = ring
	wantError(t, call("Same<Node>", ring), "contains itself")
	wantError(t, failure(must(vitro.Func[func() (*node, error)](lib, "Values::Ring"))()), "the result", "contains itself")
	wantError(t, failure(must(vitro.Func[func() (time.Duration, error)](lib, "TimeSpan::MaxValue"))()), "does not fit Go's time.Duration")
	wantException(t, failure(must(vitro.Func[func() ([]int64, error)](lib, "Values::Endless"))()), "System.OutOfMemoryException")
	wantError(t, call("Shared"), "larger than the runtime's memory limit")
	wantError(t, call("Same<double>", 1<<62+1), "does not fit .NET's double exactly")
	equal(t, must(lib.Call(t.Context(), "Values::Same<string>", "a\xffb")), any("a\ufffdb"))
}

func testFuncNamesWhatIsWrong(t *testing.T) {
	lib := load(t, "Values", vitro.Config{})
	wantError(t, failure(vitro.Func[func(ctx, string) ([]int32, error)](lib, "Values::Squares")),
		"parameter count", "Go's string does not convert to .NET's int")
	wantError(t, failure(vitro.Func[func(ctx, int64) ([]int32, error)](lib, "Values::Squares")), "parameter count", "int64")
	wantError(t, failure(vitro.Func[func(ctx, int32) ([]bool, error)](lib, "Values::Squares")), "the result", "bool")
	wantError(t, failure(vitro.Func[func(ctx) error](lib, "Values::Squares")), "parameter count is missing")
	wantError(t, failure(vitro.Func[func(int32) []int32](lib, "Values::Squares")), "must have error as its last result")
	wantError(t, failure(vitro.Func[func(string, *string, *int32) error](lib, "Values::Swap")), "parameter a", "needs a pointer")
	wantError(t, failure(vitro.Func[func(struct{ Z int }) error](lib, "Values::Same<Point>")), "parameter value", "no field or property Z")
	wantError(t, failure(vitro.Func[func(func(string) int32, int32) error](lib, "Values::Twice")), "parameter function", "parameter arg")
	wantError(t, failure(vitro.Func[func(int32) error](lib, "Values::Same")), "give its type arguments")
	wantError(t, failure(vitro.Func[func(string) error](lib, "Enum::Parse<string>(string)")), "violates the constraint")
	wantError(t, failure(vitro.Func[func([]int32) error](lib, "Values::Length")), "parameter list", "does not convert")
	wantError(t, failure(vitro.Func[func(bool) error](lib, "Values::Either")), "no overload", "Either(string)")
	wantError(t, failure(vitro.Func[func(any) error](lib, "Values::Either")), "give its parameter list")
	wantError(t, failure(vitro.Func[func() error](lib, "Values::Sqares")), "the nearest are:\n  Guest.Values::Squares")
	wantError(t, failure(vitro.Func[func() error](lib, "Squares")), "Type::Name")
	wantError(t, failure(vitro.Func[int](lib, "Values::Squares")), "not a function type")
}

func testCalls(t *testing.T) {
	lib := load(t, "Values", vitro.Config{})
	ctx := t.Context()
	call := func(name string, args ...any) any { return must(lib.Call(ctx, "Values::"+name, args...)) }
	equal(t, []any{call("Either", 1), call("Either", int64(1)), call("Either", "x"), call("Either(Guid)", "")},
		[]any{"int", "long", "string", "guid"})
	equal(t, call("Either", 1<<40), any("long"))
	equal(t, []any{call("TypeOf", 1), call("TypeOf", 1<<40), call("TypeOf", nil), call("TypeOf", []string{})},
		[]any{"Int32", "Int64", "null", "String[]"})
	for i, want := range []any{nil, int32(1), "two", vitro.Decimal("3.5"), []int64{4}, map[string]any{"five": []bool{true}}, int16(-1)} {
		equal(t, call("Boxed", i), want)
	}
	equal(t, []any{must(lib.Call(ctx, "Math::PI")), must(lib.Call(ctx, "Colour::Red")), call("Same<double>", int32(3)),
		call("NameOf", func() {})}, []any{math.Pi, int16(-1), 3.0, "Invoke"})
	data := []byte{1, 2, 3}
	call("Reverse", data)
	equal(t, data, []byte{3, 2, 1})
	equal(t, call("Count", "🐢"), any(int32(2)))
	equal(t, call("Round", time.Date(2030, 1, 1, 1, 0, 0, 0, time.FixedZone("", 3600))), any("2030-01-01T00:00:00.0000000Z"))
	a := "left"
	b := "right"
	length := 0
	call("Swap", &a, &b, &length)
	equal(t, fmt.Sprint(a, " ", b, " ", length), "right left 9")
	equal(t, must(must(vitro.Func[func(int) ([]int, error)](lib, "Values::Squares"))(4)), []int{0, 1, 4, 9})
	equal(t, call("Soon", 5), any(int32(5)))
	thrown := exceptionIn(t, failure(lib.Call(ctx, "Values::Fail")), "System.InvalidOperationException")
	equal(t, []string{thrown.Message, thrown.Inner.Error()}, []string{"outer", "System.FormatException: inner"})
	wantError(t, errors.New(thrown.StackTrace), "at Guest.Values.Fail() in ", "Values.cs:line ")
}

func testObjects(t *testing.T) {
	lib := load(t, "Values", vitro.Config{})
	ctx := t.Context()
	cat := must(lib.New(ctx, "Animal", "Tom"))
	dog := must(lib.New(ctx, "Guest.Dog"))
	equal(t, dog.Type(), "Guest.Dog")
	speak := must(vitro.Func[func(*vitro.Object) (string, error)](lib, "Animal::Speak"))
	equal(t, []string{must(speak(cat)), must(speak(dog)), must(speak(cat))}, []string{"...", "woof", "..."})
	for want, arg := range map[string]any{"int": 1, "string": "fish", "object": 2.5, "animal": cat, "dog": dog} {
		equal(t, must(dog.Call(ctx, "Feed", arg)), any(want))
	}
	equal(t, errors.Join(dog.Set(ctx, "Name", "Max"), dog.Set(ctx, "Legs", 3)), nil)
	var copied struct {
		Name string
		Legs int
	}
	equal(t, dog.Decode(ctx, &copied), nil)
	equal(t, fmt.Sprintln(copied, must(dog.Get(ctx, "Name")), must(dog.Call(ctx, "CompareTo", nil)),
		must(lib.Call(ctx, "Animal::Kingdom"))), "{Max 3} Max 7 animals\n")

	var tally map[string]int
	equal(t, must(lib.New(ctx, "Tally")).Decode(ctx, &tally), nil)
	equal(t, tally, map[string]int{"one": 1})

	counter := must(lib.New(ctx, "Counter"))
	list := must(lib.New(ctx, "List<string>"))
	must(counter.Call(ctx, "Next"))
	must(list.Call(ctx, "Add", "first"))
	equal(t, []any{must(counter.Call(ctx, "Next")), must(list.Call(ctx, "Item", 0))}, []any{int32(2), "first"})

	wantException(t, failure(speak(nil)), "System.NullReferenceException")
	wantException(t, failure(speak(list)), "System.InvalidCastException")
	wantError(t, failure(speak(must(load(t, "Values", vitro.Config{}).New(ctx, "Dog")))), "belongs to another runtime")
	cat.Release()
	cat.Release()
	wantException(t, failure(speak(cat)), "System.ObjectDisposedException")
	equal(t, lib.Runtime().Close(), nil)
	dog.Release()
	if _, err := dog.Get(ctx, "Name"); !errors.Is(err, vitro.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func testDroppedHandlesAreFreed(t *testing.T) {
	large := must(vitro.Func[func() (*vitro.Object, error)](load(t, "Values", vitro.Config{MaxMemory: 32 << 20}), "Values::Large"))
	for range 200 {
		if _, err := large(); err != nil {
			t.Fatal(err)
		}
	}
}

func testFunctions(t *testing.T) {
	lib := load(t, "Values", vitro.Config{})
	ctx := t.Context()
	call := func(name string, args ...any) any { return must(lib.Call(ctx, "Values::"+name, args...)) }
	equal(t, call("Twice", func(n int32) int32 { return 3 * n }, 2), any(int32(18)))
	equal(t, call("Later", func(n int) (string, error) { return fmt.Sprint("got ", n), nil }), any("got 3"))
	equal(t, call("Caught", func() error { return io.EOF }), any("ExternalException: EOF"))
	equal(t, call("Caught", func() { panic("boom") }),
		any("ExternalException: the Go function behind System.Action::Invoke() panicked: boom"))
	if _, err := lib.Call(ctx, "Values::Twice", func(int32) (int32, error) { return 0, io.EOF }, 1); !errors.Is(err, io.EOF) {
		t.Errorf("the Go function's error came back as %v", err)
	}
	addTwo := must(must(vitro.Func[func(int) (func(int) (int, error), error)](lib, "Values::Adder"))(2))
	equal(t, must(addTwo(5)), 7)

	holdsLock := must(vitro.Func[func(context.Context) (bool, error)](lib, "Values::HoldsLock"))
	equal(t, call("Locked", holdsLock), any(true))
	equal(t, call("Locked", func() (bool, error) { return holdsLock(ctx) }), any(false))
}

func testConcurrentCalls(t *testing.T) {
	lib := load(t, "Values", vitro.Config{MaxMemory: 16 << 20})
	same := must(vitro.Func[func(ctx, map[string]person) (map[string]person, error)](lib, "Values::Same<Dictionary<string, Person>>"))
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			for j := range 1000 {
				sent := map[string]person{"a": {fmt.Sprintf("%900d", i), j, []string{"x", "y"}}}
				if got := must(same(t.Context(), sent))["a"]; got.Name != sent["a"].Name || got.Age != j || len(got.Tags) != 2 {
					t.Errorf("sent %v, got %v", sent, got)
				}
			}
		})
	}
	callers.Wait()
	if must(lib.Call(t.Context(), "GC::CollectionCount(int)", 0)) == int32(0) {
		t.Error("no collection happened among the calls")
	}
}
