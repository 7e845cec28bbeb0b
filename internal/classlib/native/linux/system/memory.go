package system

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

func memoryFunctions() table {
	free := binding.Proc1(func(c call, block mem.Addr) { c.Thread.Memory.Free(block) })
	return table{
		"Malloc":       binding.Func1(func(c call, size uint) mem.Addr { return c.Thread.Memory.Realloc(0, size, 1) }),
		"AlignedAlloc": binding.Func2(func(c call, alignment, size uint) mem.Addr { return c.Thread.Memory.Realloc(0, size, alignment) }),
		"Calloc": binding.Func2(func(c call, count, size uint) (block mem.Addr) {
			if overflow, total := bits.Mul(count, size); overflow == 0 {
				block = c.Thread.Memory.Realloc(0, total, 1)
				if block != 0 {
					mem.Clear(block, mem.Size(total))
				}
			}
			return block
		}),
		"Realloc": binding.Func2(func(c call, block mem.Addr, size uint) mem.Addr { return c.Thread.Memory.Realloc(block, size, 1) }),
		"AlignedRealloc": binding.Func3(func(c call, block mem.Addr, alignment, size uint) mem.Addr {
			return c.Thread.Memory.Realloc(block, size, alignment)
		}),
		"Free":        free,
		"AlignedFree": free,
	}
}
