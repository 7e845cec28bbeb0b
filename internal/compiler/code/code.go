// Package code is what a back end makes of a function: bytes, tables and symbolic references, with no address in
// them. It is the boundary between the back ends and the runtime.
//
// Every function keeps a frame pointer: it points at the caller's frame pointer, and the return address lies one word
// above. That chain is all that unwinding needs. A function with handlers saves every callee-saved register and keeps
// nothing in them across a throw, so entering a handler restores none.
package code

import (
	"sort"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Offset is a distance from the start of an Object's bytes.
type Offset int32

// Object is one function's relocatable code. It is entered at offset 0, and is immutable.
type Object struct {
	Bytes []byte
	// CodeSize is how many of the bytes are instructions; constants and jump tables follow them.
	CodeSize Offset
	Relocs   []Reloc
	// Sites is sorted by Start.
	Sites    []Site
	Handlers []Handler
	// Frame is set in code that counts its loops.
	Frame *Frame
	// Probes and ProfileSize are those of the function.
	Probes      []ir.Probe
	ProfileSize int32
}

// Reloc asks the linker to fill the four bytes at At with the symbol's address, plus Addend, less their own address.
type Reloc struct {
	At     Offset
	Addend int32
	Symbol ir.Symbol
}

// Site describes the instructions from Start to the next site.
type Site struct {
	Start   Offset
	Handler HandlerIndex
	Pos     ir.Pos
}

// HandlerIndex is an index in Object.Handlers, or NoHandler.
type HandlerIndex int32

// NoHandler ends a chain of handlers.
const NoHandler HandlerIndex = -1

// IndexOf returns the index of a handler, which may be nil, in a function whose handlers are numbered.
func IndexOf(h *ir.Handler) HandlerIndex {
	if h == nil {
		return NoHandler
	}
	return HandlerIndex(h.Index)
}

// Handler is an ir.Handler in code.
type Handler struct {
	Kind ir.HandlerKind
	Type ir.Entity
	// Pad is jumped to, and Filter is called, with the method's frame pointer in place, the exception as the first
	// result of a call would be, and the token as the second. The pad sets the stack pointer itself.
	Pad, Filter Offset
	Next        HandlerIndex
}

// Frame describes a frame of quick code to the code that takes it over.
type Frame struct {
	// Size is the distance from the frame pointer down to the end of the frame's fixed part.
	Size int32
	// Locals gives each shared local's distance from the frame pointer.
	Locals []int32
	// Spare, if not zero, is how many bytes below Size are free for OSR code. It cannot make the frame larger,
	// since memory has been allocated on the stack.
	Spare int32
}

// SiteAt returns the site of the instruction that holds the given byte. For a return address, ask for the byte before.
func (o *Object) SiteAt(offset Offset) Site {
	next := sort.Search(len(o.Sites), func(i int) bool { return o.Sites[i].Start > offset })
	if next == 0 {
		return Site{Handler: NoHandler}
	}
	return o.Sites[next-1]
}
