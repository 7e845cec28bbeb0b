package vitro_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/embed/bindgen/shop"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func BenchmarkCall(b *testing.B)         { benchmarkCall(b) }
func BenchmarkIsolatedCall(b *testing.B) { benchmarkCall(b) }

func benchmarkCall(b *testing.B) {
	lib := load(b, "Shop", vitro.Config{})
	ctx := b.Context()
	rt := lib.Runtime()
	add := must(vitro.Func[func(context.Context, int32, int32) (int32, error)](lib, "Sums::Add"))
	sum := must(vitro.Func[func(context.Context, int32, int32, int32) (int32, error)](lib, "Sums::Add"))
	greet := must(vitro.Func[func(context.Context, string) (string, error)](lib, "Sums::Greet"))
	ready := make(chan int32)
	answers := make(chan int32)
	go func() {
		for n := range ready {
			answers <- n + 2
		}
	}()
	defer close(ready)
	for _, each := range []struct {
		name string
		call func()
	}{
		{"peer/goroutine", func() { ready <- 1; <-answers }},
		{"wrapper/ints", func() { must(shop.SumsAddWithIntInt(context.Background(), rt, 1, 2)) }},
		{"wrapper/ints/cancellable", func() { must(shop.SumsAddWithIntInt(ctx, rt, 1, 2)) }},
		{"wrapper/string", func() { must(shop.SumsGreet(ctx, rt, "world")) }},
		{"wrapper/loop", func() { must(shop.SumsSumTo(ctx, rt, 1000)) }},
		{"func/ints", func() { must(add(ctx, 1, 2)) }},
		{"func/three", func() { must(sum(ctx, 1, 2, 3)) }},
		{"func/string", func() { must(greet(ctx, "world")) }},
	} {
		b.Run(each.name, func(b *testing.B) {
			b.ReportAllocs()
			for each.call(); b.Loop(); {
				each.call()
			}
		})
	}
	b.Run("wrapper/ints/parallel", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				must(shop.SumsAddWithIntInt(ctx, rt, 1, 2))
			}
		})
	})
}

func BenchmarkSliceIn(b *testing.B) {
	lib := load(b, "Adapters", vitro.Config{})
	numbers := make([]int32, 10_000)
	for _, name := range []string{"ArrayLength", "ListLength"} {
		length := must(vitro.Func[func([]int32) (int, error)](lib, "Sequences::"+name))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(length(numbers))
			}
		})
	}
}

func started(ctx context.Context, path string) *vitro.Runtime {
	rt := must(vitro.New(ctx, vitro.Config{}))
	must(rt.Load(ctx, path))
	must(shop.SumsGreet(ctx, rt, "world"))
	return rt
}

// BenchmarkIsolatedStart gives the time to a first result, and that of .NET for hello world.
func BenchmarkIsolatedStart(b *testing.B) {
	path := guest(b, "Shop")
	config := vitro.Config{Isolated: true}
	prepare := func(ctx context.Context, rt *vitro.Runtime) (*vitro.Runtime, error) {
		return rt, failure(rt.Load(ctx, path))
	}
	greet := func(rt *vitro.Runtime) error { return failure(shop.SumsGreet(b.Context(), rt, "world")) }
	hello := sdktest.Program(b, "Hello", `System.Console.WriteLine("Hello, world");`)
	b.Run("peer/dotnet", func(b *testing.B) {
		for b.Loop() {
			must(exec.Command(sdktest.SDK(b).Dotnet(), hello).Output())
		}
	})
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			rt := must(vitro.New(b.Context(), config))
			must(0, greet(must(prepare(b.Context(), rt))))
			b.StopTimer()
			must(0, rt.Close())
			b.StartTimer()
		}
	})
	b.Run("pool", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			pool := must(vitro.NewPool(b.Context(), vitro.PoolConfig{Config: config, Size: 1}, prepare))
			b.StartTimer()
			must(0, pool.Do(b.Context(), greet))
			b.StopTimer()
			must(0, pool.Close())
			b.StartTimer()
		}
	})
}

// ownMemory returns the process's resident bytes and page tables, less the pages of files that it shares.
func ownMemory() (total float64) {
	debug.FreeOSMemory()
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/status")))) {
		var name string
		var size float64
		if _, err := fmt.Sscan(line, &name, &size); err == nil && slices.Contains([]string{"RssAnon:", "RssShmem:", "VmPTE:"}, name) {
			total += 1024 * size
		}
	}
	return total
}

// BenchmarkLife reports the time to a runtime's first result, and what the process has gained after all rounds.
func BenchmarkLife(b *testing.B) {
	path := guest(b, "Shop")
	for range 100 {
		must(0, started(b.Context(), path).Close())
	}
	before := holdingsNow()
	memory := ownMemory()
	var starting time.Duration
	for b.Loop() {
		began := time.Now()
		rt := started(b.Context(), path)
		starting += time.Since(began)
		must(0, rt.Close())
	}
	after := holdingsNow()
	b.ReportMetric(starting.Seconds()*1e3/float64(b.N), "ms-to-result")
	b.ReportMetric((ownMemory()-memory)/1e6, "MB-gained")
	b.ReportMetric(float64(after.mappings-before.mappings), "mappings-gained")
	b.ReportMetric(float64(after.descriptors-before.descriptors), "descriptors-gained")
	b.ReportMetric(float64(after.goroutines-before.goroutines), "goroutines-gained")
}

func BenchmarkThousandIdle(b *testing.B) {
	path := guest(b, "Shop")
	must(0, started(b.Context(), path).Close())
	for b.Loop() {
		before := ownMemory()
		all := make([]*vitro.Runtime, 1000)
		for i := range all {
			all[i] = started(b.Context(), path)
		}
		b.ReportMetric((ownMemory()-before)/1e6/float64(len(all)), "MB/runtime")
		for _, rt := range all {
			must(shop.SumsGreet(b.Context(), rt, "again"))
			must(0, rt.Close())
		}
	}
}

// BenchmarkStop reports how long after the grace a spinning call returns.
func BenchmarkStop(b *testing.B) {
	const timeout, grace = 20 * time.Millisecond, 10 * time.Millisecond
	var late []time.Duration
	for b.Loop() {
		lib := load(b, "Faulty", vitro.Config{Grace: grace})
		ctx, cancel := context.WithTimeout(b.Context(), timeout)
		_, _ = lib.Call(ctx, "Faulty::SpinInFinally")
		deadline, _ := ctx.Deadline()
		late = append(late, time.Since(deadline)-grace)
		cancel()
	}
	slices.Sort(late)
	b.ReportMetric(late[len(late)/2].Seconds()*1e3, "ms-late-median")
	b.ReportMetric(slices.Max(late).Seconds()*1e3, "ms-late-most")
}
