package convert

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An argument writes one into a frame.
type argument func(at mem.Addr)

func word(value mem.Addr) argument { return func(at mem.Addr) { at.StoreAddr(value) } }

// call calls a method without dispatch, and returns where its result lies until the scope is released.
func call(t *vm.Thread, m *types.Method, args ...argument) mem.Addr {
	frame := t.NewFrame(m)
	next := frame
	for i, param := range m.AllParams() {
		args[i](next)
		next = next.After(mem.AlignUp(param.Size(), mem.WordSize))
	}
	t.CallFrame(m, frame)
	return frame
}

// callOn is call with dispatch, on an object or on a struct in place.
func callOn(t *vm.Thread, m *types.Method, this mem.Addr, args ...argument) mem.Addr {
	if !m.Owner().IsValueType() && m.IsOverridable() {
		m, _ = vm.Dispatch(t, vm.Object(this), m)
		this = vm.ThisFor(m, vm.Object(this)).Addr()
	}
	return call(t, m, append([]argument{word(this)}, args...)...)
}
