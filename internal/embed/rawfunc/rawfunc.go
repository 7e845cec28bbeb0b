// Package rawfunc makes Go functions of types that are known only at run time, at a tenth of the cost of reflect.MakeFunc for each call.
//
// Such a function may take a context, and then numbers, truth values and strings. It returns one of those or nothing, and an error.
// A stub in assembly saves the registers that Go has passed them in (cmd/compile/abi-internal.md in Go's source), and the body reads
// each from its place. The stub also passes the pointers among them as such, so that Go's collector sees them.
package rawfunc

import (
	"context"
	"encoding/binary"
	"reflect"
	"runtime"
	"unsafe"
)

// The registers that carry arguments on amd64, and the most pointers that a function may take.
const (
	integerRegisters = 9
	floatRegisters   = 15
	mostPointers     = 7
	wordSize         = 8
)

// saved is the top of the stub's frame. The arguments that are passed on the stack follow it.
type saved struct {
	integers [integerRegisters]uint64
	floats   [floatRegisters]uint64
	_        [2]uintptr // the caller's frame pointer, and the return address
}

// A resultKind says which registers the result takes before the error's.
type resultKind uint64

const (
	noRegister resultKind = iota // it has none, or is a float
	oneRegister
	twoRegisters
)

// A closure is what the function value points at.
type closure struct {
	code   uintptr
	result resultKind
	// pointers has the places of those among the arguments.
	pointers     [mostPointers]uintptr
	pointerCount int
	// places has the offset of each argument from the start of saved.
	places []uintptr
	body   func(Args) (Result, error)
}

// A Result is the bits of a number or a truth value, or a string.
type Result struct {
	Bits uint64
	Text string
}

// Args reads the arguments, each once and in order. It must not outlive the call.
type Args struct {
	frame  *saved
	places []uintptr
}

func next[T any](a *Args) T {
	place := a.places[0]
	a.places = a.places[1:]
	return *(*T)(unsafe.Add(unsafe.Pointer(a.frame), place))
}

// Context reads a context.
func (a *Args) Context() context.Context { return next[context.Context](a) }

// Text reads a string.
func (a *Args) Text() string { return next[string](a) }

// Bits reads a number or a truth value. The bits above its size are undefined.
func (a *Args) Bits() uint64 { return binary.LittleEndian.Uint64(new(next[[wordSize]byte](a))[:]) }

// Make returns a function of a type that this package supports. The result is not valid if it takes too many strings, or the
// processor has no stub.
func Make(g reflect.Type, body func(Args) (Result, error)) reflect.Value {
	c := &closure{code: stubAddress(), body: body, result: resultKindOf(g)}
	var layout layout
	for param := range g.Ins() {
		place := layout.place(param)
		c.places = append(c.places, place)
		if param.Size() == wordSize*2 {
			if c.pointerCount == mostPointers {
				return reflect.Value{}
			}
			c.pointers[c.pointerCount] = place + pointerOffset(param)
			c.pointerCount++
		}
	}
	if c.code == 0 {
		return reflect.Value{}
	}
	return reflect.NewAt(g, unsafe.Pointer(&c)).Elem()
}

func resultKindOf(g reflect.Type) resultKind {
	switch {
	case g.NumOut() == 1 || isFloat(g.Out(0)):
		return noRegister
	case g.Out(0).Kind() == reflect.String:
		return twoRegisters
	}
	return oneRegister
}

func isFloat(g reflect.Type) bool { return g.Kind() == reflect.Float32 || g.Kind() == reflect.Float64 }

// pointerOffset returns where a string or an interface has its data.
func pointerOffset(g reflect.Type) uintptr {
	if g.Kind() == reflect.Interface {
		return wordSize
	}
	return 0
}

// A layout counts what the arguments so far have taken.
type layout struct{ integers, floats, stack uintptr }

// place gives an argument its registers or, if too few are left, room on the stack.
func (l *layout) place(g reflect.Type) (place uintptr) {
	words := (g.Size() + wordSize - 1) / wordSize
	switch {
	case isFloat(g) && l.floats < floatRegisters:
		place = unsafe.Offsetof(saved{}.floats) + l.floats*wordSize
		l.floats++
	case !isFloat(g) && l.integers+words <= integerRegisters:
		place = l.integers * wordSize
		l.integers += words
	default:
		align := uintptr(g.Align())
		l.stack = (l.stack + align - 1) / align * align
		place = unsafe.Sizeof(saved{}) + l.stack
		l.stack += g.Size()
	}
	return place
}

// enter is called by the stub. The pointers are no array, since copying one that was just written stalls the processor.
//
//nolint:unused // Assembly calls it.
func enter(c *closure, frame *saved, p0, p1, p2, p3, p4, p5, p6 unsafe.Pointer) (bits uint64, text string, err error) {
	result, err := c.body(Args{frame, c.places})
	runtime.KeepAlive(p0)
	runtime.KeepAlive(p1)
	runtime.KeepAlive(p2)
	runtime.KeepAlive(p3)
	runtime.KeepAlive(p4)
	runtime.KeepAlive(p5)
	runtime.KeepAlive(p6)
	return result.Bits, result.Text, err
}
