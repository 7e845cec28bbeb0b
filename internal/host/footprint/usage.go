package footprint

import (
	"reflect"
	"slices"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Usage says how many resident bytes each part of the process has. The parts add up to Resident.
type Usage struct {
	// Heap is the older generations of the managed heap. Nursery is the rest of it, with the room for new objects.
	Heap, Nursery mem.Size
	// Code is generated code. Types is the rest of the loader heap: MethodTables, statics, literals and the tables of code.
	Code, Types mem.Size
	// GoHeap has what is known of types, methods and code, the compiler's working memory, and the stacks of goroutines.
	GoHeap mem.Size
	// Files is the executable, assemblies, the code cache and native libraries.
	Files mem.Size
	// Stacks is those of managed threads, and Blocks what the program has allocated outside the heap.
	Stacks, Blocks mem.Size
	// Other is mostly the tables of both collectors, and the C library's heap.
	Other mem.Size

	Resident, Peak mem.Size
}

// Measure returns the usage of a process that has one runtime. It is all zeros on a system that has not mounted /proc.
func Measure(rt *vm.Runtime) (u Usage) {
	mappings := linux.Mappings()
	if len(mappings) == 0 {
		return u
	}
	var managed mem.Size
	for _, m := range mappings {
		pages := regionOf(m)
		u.Resident += mem.Size(m.Resident)
		switch {
		case m.Resident == 0:
		case m.IsMemoryFile():
			u.Code += mem.Size(m.Resident)
		case m.IsFile():
			u.Files += mem.Size(m.Resident)
		case rt.Heap.Contains(pages.Base) || rt.Heap.Contains(pages.End()-1):
			managed += residentInHeap(pages, rt.Heap)
		}
	}
	heap := rt.Heap.Stats()
	u.Heap = min(heap.Committed-heap.Nursery, managed)
	u.Nursery = managed - u.Heap
	u.Types = residentIn(rt.LoaderHeap.Used())
	u.GoHeap = residentInGoHeap(mappings)
	u.Stacks = residentIn(rt.Threads.Stacks()...)
	u.Blocks = residentIn(rt.Blocks.Mappings()...)

	// Threads that still run can make the parts, which were measured later, exceed the whole.
	named := managed + u.Code + u.Types + u.GoHeap + u.Files + u.Stacks + u.Blocks
	u.Resident = max(u.Resident, named)
	u.Other = u.Resident - named
	u.Peak = max(mem.Size(linux.PeakResident()), u.Resident)
	return u
}

func residentIn(regions ...mem.Region) (size mem.Size) {
	for _, r := range regions {
		for range r.ResidentPages {
			size += mem.PageSize
		}
	}
	return size
}

// residentInHeap goes page by page, since the kernel joins the heap's mapping with its neighbours.
func residentInHeap(pages mem.Region, heap *gc.Heap) (size mem.Size) {
	for page := range pages.ResidentPages {
		if heap.Contains(page) {
			size += mem.PageSize
		}
	}
	return size
}

// residentInGoHeap adds up the adjoining mappings among which an object of Go's lies. Go keeps its heap apart from all others.
func residentInGoHeap(mappings []linux.Mapping) (size mem.Size) {
	object := mem.Addr(reflect.ValueOf(mappings).Pointer())
	first := slices.IndexFunc(mappings, func(m linux.Mapping) bool { return mem.Addr(m.End) > object })
	for first > 0 && mappings[first-1].End == mappings[first].Start {
		first--
	}
	for i := first; i < len(mappings) && (i == first || mappings[i-1].End == mappings[i].Start); i++ {
		size += mem.Size(mappings[i].Resident)
	}
	return size
}
