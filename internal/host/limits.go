package host

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// stackSizes follows the system's limit, as the main thread and those of the C library do, and .NET's setting for the others.
func stackSizes(process *platform.Process, properties []app.Property) vm.StackSizes {
	sizes := vm.StackSizes{Main: linux.Limit(linux.StackSize)}
	if sizes.Main != linux.Unlimited {
		sizes.Others = sizes.Main
	}
	if size := configuredStackSize(process, properties); size > 0 {
		sizes.Others = size
	}
	return sizes
}

// configuredStackSize is zero if there is no setting. As .NET does, it ignores one that is no number.
func configuredStackSize(process *platform.Process, properties []app.Property) int {
	const sizeBits = 32
	for _, prefix := range []string{"DOTNET_", "COMPlus_"} {
		text, _ := process.Environment.Lookup(prefix + "Thread_DefaultStackSize")
		if size, err := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, sizeBits); err == nil {
			return int(size)
		}
	}
	for _, p := range properties {
		if p.Name == "System.Threading.DefaultStackSize" {
			if size, err := strconv.ParseUint(p.Value, 0, sizeBits); err == nil {
				return int(size)
			}
		}
	}
	return 0
}

// measureMemory returns what the runtime may plan for. A heap limit in the configuration overrides .NET's settings.
func measureMemory(config Config) (platform.Memory, error) {
	settings, err := config.App.GCSettings(config.Environment)
	if err != nil {
		return platform.Memory{}, err
	}
	settings.HardLimit = cmp.Or(int(config.Heap.Limit), settings.HardLimit)
	return platform.MeasureMemory(settings), nil
}

// heapConfig completes a configuration's with .NET's settings.
func heapConfig(config Config, memory platform.Memory) gc.Config {
	const minGen0Size = 64 << 10 // .NET ignores less
	heap := config.Heap
	heap.Limit = mem.Size(memory.HeapLimit)
	heap.Physical = mem.Size(memory.Total)
	heap.Budget = mem.NewBudget(mem.Size(config.MaxMemory))
	heap.Processors = container.Current().Processors()
	heap.Conserve = memory.Settings.ConserveMemory
	if memory.Settings.Gen0Size >= minGen0Size {
		heap.Nursery = mem.Size(memory.Settings.Gen0Size)
	}
	if !memory.Settings.IsConcurrent && !heap.StressCycles {
		heap.Mode = gc.Batch
	}
	return heap
}

// withThreadPoolLimit returns properties that keep the pool to half of the threads, since it cannot survive being refused one.
func withThreadPoolLimit(properties []app.Property, maxThreads, processors int) []app.Property {
	const leastName, mostName = "System.Threading.ThreadPool.MinThreads", "System.Threading.ThreadPool.MaxThreads"
	most := max(maxThreads/2, 1)
	least := min(most, processors)
	isLimit := func(p app.Property) bool { return p.Name == leastName || p.Name == mostName }
	return append(slices.DeleteFunc(slices.Clone(properties), isLimit),
		app.Property{Name: leastName, Value: strconv.Itoa(least)},
		app.Property{Name: mostName, Value: strconv.Itoa(most)})
}
