package check

import (
	"bytes"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// textLength returns -1 for an argument that the marshaller will convert, or that is no lawful text.
func (w *thread) textLength(index int) int {
	if !w.call.isPassedOn(index) || w.call.argument(index) < abi.NullPageSize || !w.judgeArgument(reads, index, 0, 1) {
		return -1
	}
	start := w.call.argument(index)
	reach := w.reachOf(start, *w.memory.Tag(w.call.frame.Add(w.call.offsets[index])))
	if reach.Size == 0 {
		return len(mem.Terminated[byte](start))
	}
	length := bytes.IndexByte(start.Bytes(reach.Size), 0)
	if length < 0 {
		length = int(reach.Size)
	}
	if first := w.checker.firstUndefined(reach.Sub(0, min(mem.Size(length+1), reach.Size))); first >= 0 {
		w.reportUndefined("is taken for part of a text", start.Add(mem.Offset(first)))
	}
	if !w.judgeArgument(reads, index, 0, mem.Size(length+1)) {
		return -1
	}
	return length
}

func (w *thread) judgeTexts(b *binding) {
	lengths := [2]int{-1, -1}
	for _, index := range b.texts {
		lengths[index] = w.textLength(index)
	}
	if len(b.params) > 1 && b.params[1] == w.rt.Types.Core.String && w.call.argument(1) != 0 {
		lengths[1] = len(vm.Object(w.call.argument(1)).Text())
	}
	switch kept := mem.Offset(0); {
	case !b.isPassedOn(0):
	case b.cutsText && lengths[0] > 0:
		w.judgeArgument(writes, 0, 0, mem.Size(lengths[0]))
	case b.copiesText && lengths[1] < 0:
		w.memory.Define(w.reachOf(w.call.argument(0), *w.memory.Tag(w.call.frame)))
	case b.copiesText:
		if b.appendsText {
			kept = mem.Offset(max(lengths[0], 0))
		}
		if w.judgeArgument(writes, 0, kept, mem.Size(lengths[1]+1)) {
			w.memory.Clear(mem.Region{Base: w.call.argument(0).Add(kept), Size: mem.Size(lengths[1] + 1)})
		}
	}
}
