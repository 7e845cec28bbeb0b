package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (t *translator) writeThunk(kind calltarget.ThunkKind) {
	p := t.proto
	if kind == calltarget.FromGo {
		t.proto = t.prototype([]*types.Type{t.core.IntPtr}, t.core.Void)
	}
	if t.site == nil {
		t.f.Signature = t.proto.call.Signature
	}
	t.block = t.newBlock(t.outerHandler())
	args := t.receive()
	t.isTail = kind != calltarget.FromGo && kind != calltarget.Multicast
	switch kind {
	case calltarget.FromGo:
		t.callWithFrame(p, place{base: args[0].value()})
	case calltarget.Unboxing:
		t.callDirect(t.method, t.unboxed(args))
	case calltarget.Virtual:
		if t.method.IsStatic() {
			panic(&types.Error{Kind: types.EntryPointNotFound, Message: "Entry point was not found."})
		}
		t.stack = append(t.stack, args...)
		t.call(t.method, true)
	case calltarget.OpenDelegate:
		code := t.loadScalar(ir.Ptr, invariant(args[0].value(), abi.DelegateMethodPtrAux, 0))
		open := t.prototype(t.method.Signature().Params, p.result.t)
		t.emitCall(open, args[1:], ir.Symbol{}, code, open.call)
	case calltarget.Multicast:
		t.invokeAll(p, args)
	}
	if t.block != nil {
		t.leaveMethod()
	}
}

func (t *translator) callWithFrame(p prototype, frame place) {
	next := frame
	args := make([]item, len(p.params))
	for i, s := range p.params {
		args[i], next = t.view(s, next), next.plus(calltarget.FrameSlot(s.t))
	}
	t.callDirect(t.method, args)
	if p.result.size > 0 {
		t.store(p.result, frame, t.pop())
	}
}

func (t *translator) invokeAll(p prototype, args []item) {
	self := place{base: args[0].value()}
	index := t.temp(t.shape(t.core.IntPtr))
	t.storeScalar(ir.I64, index, t.word(0))
	loop := t.newBlock(nil)
	t.jumpTo(loop)
	t.block = loop
	current := t.loadScalar(ir.I64, index)
	list := t.loadScalar(ir.Ref, self.plus(abi.DelegateInvocationList))
	args = slices.Clone(args)
	args[0] = scalar(t.loadScalar(ir.Ref, t.elementAt(list, current, mem.WordSize, abi.ArrayDataOffset)))
	t.invokeDelegate(t.method, args)
	following := t.op(ir.OpAdd, ir.I64, current, t.word(1))
	t.storeScalar(ir.I64, index, following)
	t.when(t.compare(ir.Lt, following, t.loadScalar(ir.I64, self.plus(abi.DelegateInvocationCount))), func() { t.jumpTo(loop) })
}
