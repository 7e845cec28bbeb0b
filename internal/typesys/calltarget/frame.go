package calltarget

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// FrameSlot returns how many bytes a value takes in the frames through which Go and managed code call each other.
func FrameSlot(t *types.Type) mem.Size { return mem.AlignUp(t.Size(), mem.WordSize) }

// FrameSize returns the size of such a frame: it holds a method's arguments, and then its result in their place.
func FrameSize(m *types.Method) (size mem.Size) {
	for _, param := range m.AllParams() {
		size += FrameSlot(param)
	}
	return max(size, FrameSlot(m.Signature().Return))
}
