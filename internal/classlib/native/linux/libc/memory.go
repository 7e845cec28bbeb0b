package libc

import (
	"math/bits"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
)

// resize uses the blocks of NativeMemory and Marshal, so that either side may free what the other allocated.
func resize(c call, block mem.Addr, count, size, alignment uint) int {
	overflow, total := bits.Mul(count, size)
	if overflow == 0 {
		if moved := c.thread.Memory.Realloc(block, total, alignment); moved != 0 {
			return int(moved)
		}
	}
	return c.null(unix.ENOMEM)
}

func reallocate(c call, count, size uint) int {
	if c.pointer(0) != 0 && (count == 0 || size == 0) {
		c.thread.Memory.Free(c.pointer(0))
		return 0
	}
	return resize(c, c.pointer(0), count, size, 1)
}

func memoryFunctions(mappings *system.Mappings) table {
	aligned := func(c call) int {
		if bits.OnesCount(c.size(0)) != 1 {
			return c.null(unix.EINVAL)
		}
		return resize(c, 0, 1, c.size(1), c.size(0))
	}
	return table{
		"malloc": func(c call) int { return resize(c, 0, 1, c.size(0), 1) },
		"calloc": func(c call) int {
			block := resize(c, 0, c.size(0), c.size(1), 1)
			if block != 0 {
				mem.Clear(mem.Addr(block), mem.Size(c.long(0)*c.long(1)))
			}
			return block
		},
		"realloc":      func(c call) int { return reallocate(c, 1, c.size(1)) },
		"reallocarray": func(c call) int { return reallocate(c, c.size(1), c.size(2)) },
		"free": func(c call) int {
			c.thread.Memory.Free(c.pointer(0))
			return 0
		},
		"aligned_alloc": aligned, "memalign": aligned,
		"posix_memalign": returningErrno(func(c call) int {
			if c.size(1) < mem.WordSize {
				return c.fail(unix.EINVAL)
			}
			block := aligned(c.after(1))
			if block == 0 {
				return -1
			}
			*at[int](c, 0) = block
			return 0
		}),
		"malloc_usable_size": func(c call) int {
			if c.pointer(0) == 0 {
				return 0
			}
			return int(c.thread.Runtime.Blocks.Size(c.pointer(0)))
		},
		// It says that nothing was given back. Large blocks go back as they are freed.
		"malloc_trim": func(call) int { return 0 },

		"mmap": func(c call) int {
			size := mem.Size(c.long(1))
			return mappings.Map(c.platform(), c.pointer(0), size, int32(c.int(2)), c.int(3), c.descriptor(4), int64(c.long(5)))
		},
		"munmap":   func(c call) int { return int(mappings.Unmap(c.platform(), c.pointer(0), c.long(1))) },
		"msync":    direct(unix.SYS_MSYNC),
		"mprotect": unconfined(direct(unix.SYS_MPROTECT)),
		"madvise":  unconfined(direct(unix.SYS_MADVISE)),
		"mincore":  direct(unix.SYS_MINCORE),
		"shmget":   unconfined(direct(unix.SYS_SHMGET)),
		"shmctl":   unconfined(direct(unix.SYS_SHMCTL)),
		"shmat":    unconfined(direct(unix.SYS_SHMAT)),
		"shmdt":    unconfined(direct(unix.SYS_SHMDT)),
		"mlock":    unconfined(direct(unix.SYS_MLOCK)),
		"munlock":  unconfined(direct(unix.SYS_MUNLOCK)),
	}
}
