package binding

import (
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Bind makes a function the body of a method, whose signature it must fit. callOn makes what the function is given first.
func Bind[C any](m *types.Method, f Function[C], callOn func(*vm.Thread) C) vm.Native {
	want := Shape{ResultSize: m.Signature().Return.Size()}
	for _, param := range m.AllParams() {
		want.Params++
		want.ParamBytes += calltarget.FrameSlot(param)
	}
	if f.Shape != want {
		panic(m.Owner().Universe().Lacks(fmt.Sprintf("the method %s in the shape %+v: it has %+v", m, f.Shape, want)))
	}
	return func(t *vm.Thread, frame mem.Addr) { f.Call(callOn(t), frame) }
}
