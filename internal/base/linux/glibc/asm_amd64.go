package glibc

import "github.com/vitro/vitro/internal/base/mem"

const isAvailable = true

// call runs a C function that needs little stack, calls nothing back and waits for nothing. Any goroutine may use it.
func call(function mem.Addr, a, b, c, d mem.Word) mem.Word

// runLinker jumps to the linker's entry point on a stack, and returns when the program's main function is reached.
func runLinker(entry, stack mem.Addr)

// controlBlock returns that of the calling thread, or zero if it has none.
func controlBlock() mem.Addr

// goroutine returns the word by which Go's runtime knows the calling goroutine.
func goroutine() mem.Word

// IsPoolBlock tells a block of a [mem.Pool] from one that C allocated.
func IsPoolBlock(block mem.Addr) bool
