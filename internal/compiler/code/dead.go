package code

import (
	"math/bits"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// The collector takes every word of a stack for a possible reference, but for those that optimized code says are dead. Each call,
// poll and allocation has a set with a bit for each register and each word of the frame. A word that no set mentions is live.

// A DeadSet numbers the sets of a function, from 1.
type DeadSet int32

// NothingDead is the set of a site of which nothing is known.
const NothingDead DeadSet = 0

// The bits of a set. It starts with the registers of an [abi.ExitFrame]. Only the set of a site that uses [abi.StubAssist] has any
// for the rest of an [abi.AssistFrame].
const (
	FirstChangedBit = abi.KeptRegisters
	// ScratchBit stands for all of the Scratch.
	ScratchBit = FirstChangedBit + abi.ChangedRegisters
	// FirstWordBit starts the words of the frame, which are listed downwards.
	FirstWordBit = ScratchBit + 1
)

// A Usage says how a function uses the stack and the registers that calls keep.
type Usage struct {
	// Saved has the bit of each kept register that the prologue saves. They lie downwards from SaveBase below the frame pointer,
	// the highest bit first.
	Saved    uint32
	SaveBase mem.Size
	// Unused has those of them that never hold a value. They are saved since entering a handler loses them, or to hold symbols.
	Unused uint32
	// Above is how far the words that the dead sets speak of reach above the frame pointer.
	Above mem.Size
	// SetCells is how many 32-bit cells a dead set has.
	SetCells int
}

// Usage returns the function's.
func (t Tables) Usage() Usage {
	p := t.table(usageTable)
	if p.rows == 0 {
		return Usage{}
	}
	return Usage{
		Saved:    p.cell(0, 0),
		SaveBase: mem.Words(int(p.cell(0, 1))),
		Unused:   p.cell(0, 2),
		Above:    mem.Words(int(p.cell(0, 3))),
		SetCells: int(p.cell(0, 4)),
	}
}

// EachDead calls a function with each bit of a set. The usage is the function's.
func (t Tables) EachDead(u Usage, set DeadSet, found func(bit int)) {
	sets := t.table(deadTable)
	for i := range u.SetCells {
		for cell := sets.cell(int(set-1)*u.SetCells+i, 0); cell != 0; cell &= cell - 1 {
			found(i*32 + bits.TrailingZeros32(cell))
		}
	}
}

// BitOf returns the bit of the word at some distance from the frame pointer.
func (u Usage) BitOf(word mem.Offset) int {
	return FirstWordBit + int(mem.Offset(u.Above)-word)/mem.WordSize - 1
}

// WordOf is the inverse of BitOf.
func (u Usage) WordOf(bit int) mem.Offset {
	return mem.Offset(u.Above) - mem.WordOffset(bit-FirstWordBit+1)
}

// SavePlace returns the distance from the frame pointer at which a register is saved.
func (u Usage) SavePlace(register int) mem.Offset {
	return -mem.Offset(u.SaveBase) - mem.WordOffset(bits.OnesCount32(u.Saved>>register))
}
