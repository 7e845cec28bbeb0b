package unwind

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A register that calls keep has its value wherever the next frame that uses it has saved it, or else in the exit frame. So a walk
// outwards carries along where each is, and a frame that says that a register is dead means that word.

// registerHomes has the address of each kept register's value, by its bit in a dead set. It is zero where that is not known.
type registerHomes [abi.KeptRegisters]mem.Addr

// DeadWords calls a function with the words of a thread's stack that its machine code will not use as references. It looks at some
// of the innermost frames. The thread must have left for Go.
func DeadWords(m *link.CodeMap, t *vm.Thread, frames int, found func(mem.Addr)) {
	for i := range slices.Backward(t.Activations) {
		a := &t.Activations[i]
		var homes registerHomes
		var callee Frame
		for f := range Frames(m, a) {
			if frames == 0 {
				return
			}
			frames--
			homes.enter(a, callee, f)
			if f.Site.Dead != code.NothingDead {
				f.deadWords(&homes, mem.At[abi.AssistFrame](a.Exit), found)
			}
			homes.leave(f, callee.Code == nil, found)
			callee = f
		}
	}
}

// deadWords uses the assist frame only at a site that makes one, which is then the innermost.
func (f Frame) deadWords(homes *registerHomes, assist *abi.AssistFrame, found func(mem.Addr)) {
	usage := f.Site.Usage
	f.Code.Tables().EachDead(usage, f.Site.Dead, func(bit int) {
		switch {
		case bit >= code.FirstWordBit:
			found(f.Pointer.Add(usage.WordOf(bit)))
		case bit == code.ScratchBit:
			for i := range assist.Scratch {
				found(mem.AddrOf(assist.Scratch[i:]))
			}
		case bit >= code.FirstChangedBit:
			found(mem.AddrOf(assist.Changed[bit-code.FirstChangedBit:]))
		case homes[bit] != 0:
			found(homes[bit])
		}
	})
}

// enter comes to a frame from its callee, or from the exit frame if that is the zero value. A stub or C may lie between them.
func (homes *registerHomes) enter(a *vm.Activation, callee, f Frame) {
	switch {
	case callee.Code != nil:
		if callee.Code.IsCalledByC || callee.Pointer.LoadAddr() != f.Pointer {
			clear(homes[:])
		}
	case mem.At[abi.ExitFrame](a.Exit).FramePointer == f.Pointer:
		for register := range homes {
			homes[register] = a.Exit.Add(mem.WordOffset(register))
		}
	}
}

// leave finds the registers of a frame's caller. One that the frame has saved and not used still has the caller's value, in a second
// place that nothing will read.
func (homes *registerHomes) leave(f Frame, isInnermost bool, found func(mem.Addr)) {
	usage := f.Site.Usage
	mayBeInPrologue := isInnermost && f.Site.Dead == code.NothingDead
	for register := range homes {
		switch {
		case usage.Saved&(1<<register) == 0:
		case mayBeInPrologue:
			homes[register] = 0
		default:
			if usage.Unused&(1<<register) != 0 && homes[register] != 0 {
				found(homes[register])
			}
			homes[register] = f.Pointer.Add(usage.SavePlace(register))
		}
	}
}
