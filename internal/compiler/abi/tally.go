package abi

import "github.com/vitro/vitro/internal/base/mem"

// Code that counts allocations keeps in each frame the number of the path of calls that leads to it, or zero while
// nothing has asked. So a call costs one store, and an allocation looks only at the frames that are new since the last.

// A PathID numbers a path of calls.
type PathID uint32

// PathSlot is the distance from a frame pointer to its PathID.
const PathSlot mem.Offset = -mem.WordSize

// A Tally is an entry in a thread's table of those. It stands for a return address in a frame with some path: for a call
// it gives the path that goes on there, and for an allocation it counts.
type Tally struct {
	Key            uint64
	Path           PathID
	_              uint32
	Bytes, Objects int64
}

// Offsets in a Tally, and its size.
const (
	TallyPath    mem.Offset = 8
	TallyBytes   mem.Offset = 16
	TallyObjects mem.Offset = 24
	TallySize               = 32
)

// TallyKey is never zero, as the key of an empty entry is.
func TallyKey(path PathID, returnAddress mem.Addr) uint64 {
	return uint64(path)<<32 | uint64(uint32(returnAddress))
}

// The search for a key starts at the byte offset (key * TallySpread >> TallyShift) & Context.TallyMask.
const (
	TallySpread = 0x1E3779B97F4A7C15
	TallyShift  = 32
)
