package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (t *translator) writeThunk(kind calltarget.ThunkKind) {
	p := t.unit.proto
	takesFrame := kind == calltarget.FromGo || kind == calltarget.FromC
	if takesFrame {
		t.unit.proto = t.im.shapes.Prototype([]*types.Type{t.mem.Core.IntPtr}, t.mem.Core.Void)
	}
	if !t.unit.isInlined() {
		t.b.F.Signature = t.unit.proto.Call.Signature
	}
	t.b.Block = t.b.NewBlock(t.handlers.around)
	args := t.vars.receive()
	t.il.prefixes.isTail = !takesFrame && kind != calltarget.Multicast
	switch kind {
	case calltarget.FromGo:
		t.callWithFrame(p, irgen.Place{Base: args[0].Value()})
	case calltarget.FromC:
		t.calls.fromC(t.unit.method, p, irgen.Place{Base: args[0].Value()})
	case calltarget.Unboxing:
		t.calls.direct(t.unit.method, t.calls.unboxed(args))
	case calltarget.Virtual:
		if t.unit.method.IsStatic() {
			panic(&types.Error{Kind: types.EntryPointNotFound, Message: "Entry point was not found."})
		}
		t.stack.replace(args)
		t.call(t.unit.method, true)
	case calltarget.OpenDelegate:
		code := t.b.LoadScalar(ir.Ptr, irgen.Invariant(args[0].Value(), abi.DelegateMethodPtrAux, 0))
		open := t.im.shapes.Prototype(t.unit.method.Signature().Params, p.Result.Type)
		t.calls.emitCall(open, args[1:], ir.Symbol{}, code, open.Call)
	case calltarget.Multicast:
		t.invokeAll(p, args)
	}
	if t.b.Block != nil {
		t.leaveMethod()
	}
}

// callWithFrame calls the method with the arguments that Go left in a frame, and leaves the result there.
func (t *translator) callWithFrame(p irgen.Prototype, frame irgen.Place) {
	next := frame
	args := make([]irgen.Item, len(p.Params))
	for i, s := range p.Params {
		args[i] = t.mem.View(s, next)
		next = next.Plus(mem.Offset(calltarget.FrameSlot(s.Type)))
	}
	t.calls.direct(t.unit.method, args)
	if p.Result.Size > 0 {
		t.mem.Store(p.Result, frame, t.stack.pop())
	}
}

// invokeAll invokes each delegate in the list of a multicast delegate.
func (t *translator) invokeAll(p irgen.Prototype, args []irgen.Item) {
	self := irgen.Place{Base: args[0].Value()}
	index := t.mem.Temp(t.mem.Shape(t.mem.Core.IntPtr))
	t.b.StoreScalar(ir.I64, index, t.b.Word(0))
	loop := t.b.NewBlock(nil)
	t.b.JumpTo(loop)
	t.b.Block = loop
	current := t.b.LoadScalar(ir.I64, index)
	list := t.b.LoadScalar(ir.Ref, self.Plus(abi.DelegateInvocationList))
	args = slices.Clone(args)
	args[0] = irgen.Scalar(t.b.LoadScalar(ir.Ref, t.b.ElementAt(list, current, mem.WordSize, abi.ArrayDataOffset)))
	t.calls.invokeDelegate(t.unit.method, args)
	following := t.b.Op(ir.OpAdd, ir.I64, current, t.b.Word(1))
	t.b.StoreScalar(ir.I64, index, following)
	count := t.b.LoadScalar(ir.I64, self.Plus(abi.DelegateInvocationCount))
	t.b.When(t.b.Compare(ir.Lt, following, count), func() { t.b.JumpTo(loop) })
}
