package importer

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/intrinsic"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// expand replaces a call, whose arguments are on the stack, with code of its own. If it reports false, it has changed nothing.
func (t *translator) expand(m *types.Method) bool {
	c := t.im.callee(m)
	switch {
	case !c.isSupplied:
		return c.intrinsic != nil && t.expandWith(c.intrinsic, m)
	case m.Owner().IsArray():
		t.arrays.call(m)
		return true
	}
	return t.calls.delegateMethod(m) || t.expandWith(intrinsic.Unsupported, m)
}

func (t *translator) expandWith(expand intrinsic.Expansion, m *types.Method) bool {
	count := len(t.im.callee(m).Params)
	result := expand(t.intrinsicCall(m, t.stack.top(count)))
	if result.IsDeclined {
		return false
	}
	t.stack.take(count)
	if result.Item.Parts[0] != nil {
		t.stack.push(result.Item)
	}
	return true
}

// intrinsicCall describes a call to package intrinsic. The result is valid until the next one.
func (t *translator) intrinsicCall(m *types.Method, args []irgen.Item) *intrinsic.Call {
	t.expanding = intrinsic.Call{
		Method: m, Proto: t.im.callee(m).Prototype, Args: args, IsOwnBody: t.il.body == nil,
		B: &t.b, Mem: &t.mem, Host: intrinsicHost{t},
	}
	return &t.expanding
}

// intrinsicHost implements [intrinsic.Host].
type intrinsicHost struct{ t *translator }

func (h intrinsicHost) Return(result irgen.Item)          { h.t.returnItem(result) }
func (h intrinsicHost) ExactType(v *ir.Value) *types.Type { return h.t.im.ExactType(v) }

func (h intrinsicHost) CallMethod(m *types.Method, args ...irgen.Item) irgen.Item {
	return h.t.calls.CallMethod(m, args...)
}

// expandSelf writes the body of a method that calls are expanded for, for those who call it by pointer or by reflection.
func (t *translator) expandSelf(args []irgen.Item) bool {
	if !t.im.callee(t.unit.method).isExpanded() {
		return false
	}
	t.stack.replace(args)
	isExpanded := t.expand(t.unit.method)
	switch {
	case !isExpanded:
		t.stack.replace(nil)
	case t.b.Block != nil:
		t.leaveMethod()
	}
	return isExpanded
}

// callGo writes the body of a method that a Go function implements.
func (t *translator) callGo(args []irgen.Item) {
	m := t.unit.method
	intrinsic.FastPath(t.intrinsicCall(m, args), t.im.options.Optimize)
	if t.b.Block == nil {
		return
	}
	frame := irgen.Place{Base: t.b.F.NewLocal(calltarget.FrameSize(m), mem.WordSize).Addr}
	next := frame
	for i, s := range t.unit.proto.Params {
		if s.Size < mem.WordSize {
			t.b.StoreScalar(ir.I64, next, t.b.Word(0)) // What is left of an old pointer may point into another object.
		}
		t.mem.Store(s, next, args[i])
		next = next.Plus(mem.Offset(calltarget.FrameSlot(s.Type)))
	}
	t.b.Helper(abi.HelperNative, ir.Void, t.b.F.Symbol(ir.Ptr, ir.SymMethodHandle, m), frame.Base)
	if result := t.unit.proto.Result; result.Size > 0 {
		t.stack.push(t.mem.View(result, frame))
	}
	t.leaveMethod()
}
