package vitro_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/embed/bindgen/shop"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func testLoad(t *testing.T) {
	ctx := t.Context()
	const userSource = "public class User { public static int Four() => Shop.Sums.Add(2, 2) + Shop.Sums.Calls++; }"
	user := sdktest.Library(t, "User", userSource, guest(t, "Shop"))
	for range 2 {
		rt := must(vitro.New(ctx, inMode(t, vitro.Config{})))
		lib := must(rt.Load(ctx, user))
		equal(t, must(lib.Call(ctx, "User::Four")), any(int32(4)))
		equal(t, must(must(rt.Load(ctx, user)).Call(ctx, "User::Four")), any(int32(5)))
		equal(t, must(must(rt.Load(ctx, "System.Runtime.Numerics")).New(ctx, "BigInteger", 5)).Type(), "System.Numerics.BigInteger")
		wantError(t, failure(lib.Run(ctx)), "User: it is a library")
		wantError(t, failure(rt.Load(ctx, "absent.dll")), "absent.dll", "no such file")
		wantError(t, failure(rt.Load(ctx, "README.md")), "README.md", "not a .NET assembly")
		wantError(t, failure(rt.LoadBytes(ctx, must(os.ReadFile(user))[:600])), "cut off")
		wantError(t, failure(rt.Load(ctx, sdktest.Library(t, "User", "class Other;"))), "already loaded")
		equal(t, errors.Join(rt.Close(), rt.Close()), nil)
	}

	rt := must(vitro.New(ctx, inMode(t, vitro.Config{})))
	defer rt.Close() //nolint:errcheck // The others are checked.
	lib := must(rt.LoadBytes(ctx, must(os.ReadFile(user))))
	wantError(t, failure(shop.SumsGreet(ctx, rt, "")), "needs the assembly Shop")
	must(rt.LoadBytes(ctx, must(os.ReadFile(guest(t, "Shop")))))
	equal(t, must(lib.Call(ctx, "User::Four")), any(int32(4)))
}

func TestCompileAndRun(t *testing.T) {
	ctx := t.Context()
	var out lockedText
	rt := must(vitro.New(ctx, vitro.Config{Stdout: &out}))
	defer rt.Close() //nolint:errcheck // It has ended by then.
	library := must(vitro.Compile(ctx, "\ufeffpublic static class Words {\r\n"+
		" public static string Join(string[] all) => string.Join('ż', all.Select(w => w));\r\n}"))
	program := must(vitro.Compiler{Name: "App", References: [][]byte{library}}.Compile(ctx, `
		new Thread(() => { Thread.Sleep(20); Console.WriteLine(Words.Join(args)); }).Start();
		if (args[0] == "exit") Environment.Exit(9);
		return args[0] == "throw" ? throw new FormatException() : args.Length;`))
	must(rt.LoadBytes(ctx, library))
	app := must(rt.LoadBytes(ctx, program))
	equal(t, []any{app.Name(), must(app.Run(ctx, "a", "b")), out.String()}, []any{"App", 2, "ażb\n"})
	wantError(t, errors.New(exceptionIn(t, failure(app.Run(ctx, "throw")), "System.FormatException").StackTrace), "App.cs:line 4")
	if status, err := app.Run(ctx, "exit"); status != 9 || !errors.As(err, new(*vitro.ExitError)) {
		t.Errorf("got %d, %v", status, err)
	}

	_, err := vitro.Compile(ctx, "class Broken {\n int x = ; }")
	rejection, _ := errors.AsType[*vitro.CompileError](err)
	equal(t, rejection, &vitro.CompileError{Diagnostics: []string{"Source.cs(2,10): error CS1525: Invalid expression term ';'"}})
}

func TestCodeServesEarlierRuntimes(t *testing.T) {
	// The runtimes of a folder share only with each other.
	config := vitro.Config{CacheDir: t.TempDir()}
	earlier := load(t, "Shop", config)
	later := load(t, "Shop", config)
	compiledBy := func(lib *vitro.Assembly) int {
		before := lib.Runtime().Stats().Compiled
		regex := must(lib.Runtime().Load(t.Context(), "System.Text.RegularExpressions"))
		equal(t, must(regex.Call(t.Context(), "Regex::Replace", "a12b", `(?i)\d+|B`, "-")), any("a--"))
		return lib.Runtime().Stats().Compiled - before
	}
	first := compiledBy(later)
	if second := compiledBy(earlier); second > first/4 {
		t.Errorf("one runtime compiled %d methods, and the other %d of them again", first, second)
	}
}

func TestCacheDir(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	for range 2 {
		rt := load(t, "Shop", vitro.Config{CacheDir: dir}).Runtime()
		equal(t, must(shop.SumsGreet(t.Context(), rt, "you")), "Hello, you")
		equal(t, rt.Close(), nil)
	}
	if packs := must(filepath.Glob(dir + "/code/*")); len(packs) < 2 {
		t.Errorf("the cache holds only %v", packs)
	}
}

func testWrappers(t *testing.T) {
	rt := load(t, "Shop", vitro.Config{}).Runtime()
	ctx := t.Context()
	half := int32(0)
	equal(t, []any{must(shop.SumsAdd(ctx, rt, 0.5, 1)), must(shop.SumsAddWithABType(ctx, rt, 1, 2, -4)),
		must(shop.SumsTryHalve(ctx, rt, 8, &half)), &half,
		must(shop.SumsSplit(ctx, rt, 42)), must(shop.SumsRaise(ctx, rt, shop.TierBasic)), shop.SumsCurrency, shop.SumsLeast},
		[]any{1.5, int32(-1), true, new(int32(4)), shop.TupleInt32String{Item1: 4, Item2: "2"}, shop.TierGold, `€ "net"`, int64(-5)})
	equal(t, shop.SumsSetCalls(ctx, rt, 3), nil)
	timesCalls := func(ctx context.Context, n int32) (int32, error) { return n * must(shop.SumsCalls(ctx, rt)), nil }
	equal(t, must(shop.SumsApply(ctx, rt, timesCalls, 5)), 15)
	slot := shop.Slot{Aisle: 1, Label: "top"}
	equal(t, slot.Advance(ctx, rt), nil)
	equal(t, slot, shop.Slot{Aisle: 2, Label: "top"})

	basket := must(shop.BasketOnSale(ctx, rt))
	added := ""
	onAdded := func(_ context.Context, item string) error {
		added += item
		return nil
	}
	equal(t, errors.Join(basket.SetOwner(ctx, "Ada"), basket.AddAdded(ctx, onAdded),
		basket.Add(ctx, shop.Line{Item: "tea", Price: "3.00"})), nil)
	equal(t, []any{added, must(basket.Total(ctx)), must(shop.AsIPriced(basket.Object).Total(ctx)),
		must(basket.Item(ctx, 0)), must(basket.CountAsync(ctx)),
		must(shop.BasketToInt(ctx, rt, basket)), must(shop.BasketToString(ctx, rt, shop.AsSale(basket.Object).Basket))},
		[]any{"tea", vitro.Decimal("1.50"), vitro.Decimal("1.50"), shop.Line{Item: "tea", Price: "3.00"}, int32(1), int32(1), "Ada"})
	wantException(t, failure(shop.Basket{}.Total(ctx)), "System.NullReferenceException")
	wantException(t, failure(shop.AsSale(must(shop.NewBasket(ctx, rt)).Object).Object2(ctx)), "System.InvalidCastException")
}

func TestWrappersDoNotAllocate(t *testing.T) {
	rt := load(t, "Shop", vitro.Config{}).Runtime()
	for _, ctx := range []context.Context{context.Background(), t.Context()} {
		// The second call is long enough to be watched.
		call := func() { must(shop.SumsSumTo(ctx, rt, 100*must(shop.SumsAddWithIntInt(ctx, rt, 1, 2)))) }
		call()
		if allocations := testing.AllocsPerRun(20000, call); allocations != 0 {
			t.Errorf("%v allocations in each call", allocations)
		}
	}
}

// holdings counts what the process has of each thing that a runtime could leave behind.
type holdings struct{ mappings, descriptors, goroutines int }

func holdingsNow() holdings {
	runtime.GC()
	mappings := strings.Count(string(must(os.ReadFile("/proc/self/maps"))), "\n")
	return holdings{mappings, len(must(os.ReadDir("/proc/self/fd"))), runtime.NumGoroutine()}
}

func testCloseFreesEverything(t *testing.T) {
	const rounds = 60
	path := guest(t, "Faulty")
	dir := sdktest.Folder(t, map[string]string{"inside.txt": ""})
	cache := filepath.Join(t.TempDir(), "cache")
	config := vitro.Config{Folders: []vitro.Folder{{Path: dir}}, Network: true, Processes: !isIsolated(t), CacheDir: cache}
	round := func(wait time.Duration) {
		rt := must(vitro.New(t.Context(), inMode(t, config)))
		lib := must(rt.Load(t.Context(), path))
		must(lib.Call(t.Context(), "Faulty::Litter", dir))
		for _, name := range []string{"Accept", "ReadPipe", "AwaitChild"} {
			go lib.Call(t.Context(), "Faulty::"+name) //nolint:errcheck // Close ends it.
		}
		time.Sleep(wait)
		equal(t, rt.Close(), nil)
	}
	round(time.Second)
	before := holdingsNow()
	for i := range rounds {
		round(time.Duration(i) * time.Millisecond)
	}
	// Go's own threads and arenas account for some.
	after := holdingsNow()
	if after.mappings > before.mappings+rounds/2 || after.descriptors > before.descriptors+2 || after.goroutines > before.goroutines+3 {
		t.Errorf("the process had %+v, and has %+v", before, after)
	}
}
