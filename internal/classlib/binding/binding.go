// Package binding turns typed Go functions into the bodies of managed methods.
//
// A bound method's arguments arrive in a frame: a block of memory that holds them in order, `this` first, each
// starting on a word. The result replaces them from the start of the frame. A Go parameter has the size and layout of
// its managed counterpart: int32 for int, bool for bool, mem.Addr for a pointer, byref or reference, and a struct of
// such fields for a struct.
//
//	func write(c call, fd Descriptor, buffer mem.Addr, count int32) int32
//
//	table["SystemNative_Write"] = binding.Func3(write)
//
// The digit counts the managed parameters. Func has a result and Proc has none. A function throws by panicking with an
// error that the runtime knows.
package binding

import (
	"github.com/vitro/vitro/internal/base/mem"
)

//go:generate go run ./gen

// Function is a Go function that can stand for a managed method. C is what its package passes to every function.
type Function[C any] struct {
	// Call reads the arguments from a frame, calls the function, and leaves the result there.
	Call func(c C, frame mem.Addr)
	// Shape is held against the managed signature before the first call.
	Shape Shape
}

// Shape says how much of a frame a function uses.
type Shape struct {
	Params     int      // how many
	ParamBytes mem.Size // with padding
	ResultSize mem.Size // without padding
}

// Table holds functions by name: the entry point of a QCall or native import, or "Type::Method" for any other method.
type Table[C any] map[string]Function[C]

// FuncOf binds a function of more managed parameters than is good for a list. P is a struct with a word for each.
func FuncOf[C, P, R any](f func(C, P) R) Function[C] {
	bound := Func1(f)
	bound.Shape.Params = int(slot[P]() / mem.WordSize)
	return bound
}

// cursor walks over a frame.
type cursor mem.Addr

func next[T any](c *cursor) T {
	value := mem.Load[T](mem.Addr(*c))
	*c += cursor(slot[T]())
	return value
}

func slot[T any]() mem.Size { return (mem.SizeOf[T]() + mem.WordSize - 1) &^ (mem.WordSize - 1) }
