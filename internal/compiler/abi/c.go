package abi

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/sysv"
)

// A CFrame holds the registers of a call by C's convention, in either direction. Of a vector register it has the first word.
type CFrame struct {
	Integers [sysv.IntegerParams]mem.Word
	Floats   [sysv.FloatParams]mem.Word
	// Stack holds the other arguments. Its size is known only in a call to C, as is the function.
	Stack                        mem.Region
	Function                     mem.Addr
	IntegerResults, FloatResults [sysv.MostWords]mem.Word
	// Jumps is set to 1 by a callback that ends in longjmp, whose arguments are then the first two integers.
	Jumps mem.Word
}

// Offsets in a CFrame.
const (
	CFrameIntegers       = mem.Offset(unsafe.Offsetof(CFrame{}.Integers))
	CFrameFloats         = mem.Offset(unsafe.Offsetof(CFrame{}.Floats))
	CFrameStack          = mem.Offset(unsafe.Offsetof(CFrame{}.Stack))
	CFrameFunction       = mem.Offset(unsafe.Offsetof(CFrame{}.Function))
	CFrameIntegerResults = mem.Offset(unsafe.Offsetof(CFrame{}.IntegerResults))
	CFrameFloatResults   = mem.Offset(unsafe.Offsetof(CFrame{}.FloatResults))
	CFrameJumps          = mem.Offset(unsafe.Offsetof(CFrame{}.Jumps))
)

// ParamOffset returns where a CFrame holds a register that carries an argument.
func ParamOffset(r sysv.Register) mem.Offset {
	if r.IsFloat {
		return CFrameFloats + mem.WordOffset(r.Index)
	}
	return CFrameIntegers + mem.WordOffset(r.Index)
}

// ResultOffset returns where it holds one that carries a result.
func ResultOffset(r sysv.Register) mem.Offset {
	if r.IsFloat {
		return CFrameFloatResults + mem.WordOffset(r.Index)
	}
	return CFrameIntegerResults + mem.WordOffset(r.Index)
}

// A Gate is the data behind a function pointer that C can call. The pointer's code finds it, and jumps to Entry.
type Gate struct {
	Entry mem.Addr
	// Owner is where the code of the gate's runtime starts, or zero if that is closed.
	Owner mem.Addr
	// Code takes the address of a CFrame. It is zero as long as each call must go through Go.
	Code mem.Addr
	// Pointer is the function pointer.
	Pointer mem.Addr
}

// Offsets in a Gate.
const (
	GateOwner = mem.Offset(unsafe.Offsetof(Gate{}.Owner))
	GateCode  = mem.Offset(unsafe.Offsetof(Gate{}.Code))
)
