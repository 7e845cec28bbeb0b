package vm

import (
	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
)

// Blocks is the memory that programs allocate and free themselves. It comes from a pool, but a library may free what the program
// has allocated, and the other way round. In a hosted process C's free cannot be taught about pools, so its malloc is used instead.
type Blocks struct {
	c    *CLibrary
	pool *mem.Pool
}

// sharedPool serves the runtimes that may load libraries. Those may keep a block after its runtime has closed.
var sharedPool mem.Pool

// ShareWithC must come before a thread starts. Only a runtime that has the process to itself may have the blocks counted in its budget.
func (b *Blocks) ShareWithC(isCounted bool) {
	if isCounted {
		sharedPool.Budget = b.pool.Budget
	}
	b.pool = &sharedPool
}

// cLibraryOf returns the C library if that has allocated a block, or would allocate a new one. Otherwise it returns nil.
func (b *Blocks) cLibraryOf(block mem.Addr) *glibc.Library {
	library := b.c.Loaded()
	if library == nil || !glibc.IsHosted() && (block == 0 || glibc.IsPoolBlock(block)) {
		return nil
	}
	return library
}

// IsFromC reports whether C's malloc may have returned a block.
func (b *Blocks) IsFromC(block mem.Addr) bool { return b.cLibraryOf(block) != nil }

// Realloc resizes a block, or with 0 makes one. It returns 0 if there is no room.
func (b *Blocks) Realloc(block mem.Addr, size, alignment uint) mem.Addr {
	if library := b.cLibraryOf(block); library != nil {
		return library.Realloc(block, size, alignment)
	}
	return b.pool.Realloc(block, size, alignment)
}

// Free reports false, and does nothing, for an address that cannot be a block.
func (b *Blocks) Free(block mem.Addr) bool {
	switch library := b.cLibraryOf(block); {
	case library != nil:
		library.Free(block)
	case b.pool.IsPlausible(block):
		b.pool.Free(block)
	default:
		return false
	}
	return true
}

// Size returns how many bytes a block has room for.
func (b *Blocks) Size(block mem.Addr) mem.Size {
	if library := b.cLibraryOf(block); library != nil {
		return library.Size(block)
	}
	return b.pool.Size(block)
}

// Mappings returns the memory that holds the blocks, but for those of C's malloc.
func (b *Blocks) Mappings() []mem.Region { return b.pool.Mappings() }

func (b *Blocks) close() error {
	if b.pool == &sharedPool {
		return nil
	}
	return b.pool.Close()
}
