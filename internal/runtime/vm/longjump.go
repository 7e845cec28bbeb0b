package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A LongJump is a call of longjmp whose target lies beyond a callback. It is a panic that leaves all of the callback's frames, managed
// ones and Go's, and runs no handler of theirs. The callback's gate then makes the call again, in place of returning.
type LongJump struct{ Buffer, Value mem.Word }

// deferLongJump takes what recover has returned at the bottom of a callback. It leaves a LongJump to the gate, and passes all else on.
func deferLongJump(failure any, frame *abi.CFrame) {
	switch failure := failure.(type) {
	case nil:
	case LongJump:
		frame.Integers[0], frame.Integers[1] = failure.Buffer, failure.Value
		frame.Jumps = 1
	default:
		panic(failure)
	}
}

// stackAbove guesses which part of a library's thread's stack lies above a callback's frame. A control block ends a stack, but a
// coroutine's has none.
func stackAbove(frame, block mem.Addr) mem.Region {
	const usualStack = 8 << 20
	if block > frame {
		return mem.Region{Base: frame, Size: min(mem.Size(block-frame), usualStack)}
	}
	return mem.Region{Base: frame, Size: usualStack}
}
