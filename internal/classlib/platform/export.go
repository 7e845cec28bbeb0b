package platform

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// An Export is a function of one of .NET's native libraries, for a program that imports it as it would any C function.
type Export func(t *vm.Thread, args []mem.Word) mem.Word

// ExportOf turns a bound function, whose parameters each take a word, into an Export.
func ExportOf[C any](f binding.Function[C], callOn func(*vm.Thread) C) Export {
	return func(t *vm.Thread, args []mem.Word) mem.Word {
		frame := t.Stack.Scratch(f.Shape.ParamBytes + mem.WordSize)
		copy(mem.Slice[mem.Word](frame, f.Shape.ParamBytes.Words()), args)
		f.Call(callOn(t), frame)
		return frame.LoadWord()
	}
}
