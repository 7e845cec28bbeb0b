package glibc

import (
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

// A program may give a library a block that it allocated before there was any C library. So in a static process free, realloc and
// malloc_usable_size first look at the block's header. If that is a pool's, the block is listed for Go to free.

// What the assembly needs, by way of go_asm.h.
const (
	poolMark      = mem.PoolMark      //nolint:unused // Assembly reads it.
	poolMarkShift = mem.PoolMarkShift //nolint:unused // Likewise.
)

// freedByC is the first of those blocks. Each starts with the address of the next.
var freedByC atomic.Uintptr

// TakeFreed yields, once, each block of a pool that C has freed.
func TakeFreed(yield func(mem.Addr) bool) {
	if freedByC.Load() == 0 {
		return
	}
	for block := mem.Addr(freedByC.Swap(0)); block != 0; {
		next := block.LoadAddr()
		if !yield(block) {
			return
		}
		block = next
	}
}

// limitArenas keeps malloc from using up a limited address space. It reserves an arena for each thread, up to eight for each processor.
func (l *Library) limitArenas(environment []string) {
	const arenaSize, usualPerProcessor, shareOfAddresses = 64 << 20, 8, 8
	const arenaMax = 1<<32 - 8 // M_ARENA_MAX, which is the int -8
	addresses, _ := mem.Headroom()
	most := max(addresses/shareOfAddresses/arenaSize, 1)
	isChosen := slices.ContainsFunc(environment, func(variable string) bool { return strings.HasPrefix(variable, "MALLOC_ARENA_MAX=") })
	if most < usualPerProcessor*runtime.NumCPU() && !isChosen {
		call(l.Symbol("mallopt"), arenaMax, mem.Word(most), 0, 0)
	}
}

// Realloc resizes one of the library's blocks, or with 0 makes one. It returns 0 if there is no room.
func (l *Library) Realloc(block mem.Addr, size, alignment uint) mem.Addr {
	const usualAlignment = 16
	size = max(size, 1) // Zero would free it.
	if alignment <= usualAlignment {
		return call(l.functions.realloc, block.Word(), mem.Word(size), 0, 0).Addr()
	}
	moved := call(l.functions.memalign, mem.Word(alignment), mem.Word(size), 0, 0).Addr()
	if moved != 0 && block != 0 {
		mem.Copy(moved, block, min(l.Size(block), mem.Size(size)))
		l.Free(block)
	}
	return moved
}

// Free gives one back.
func (l *Library) Free(block mem.Addr) { call(l.functions.free, block.Word(), 0, 0, 0) }

// Size returns how many bytes one has room for.
func (l *Library) Size(block mem.Addr) mem.Size {
	return mem.Size(call(l.functions.usableSize, block.Word(), 0, 0, 0))
}
