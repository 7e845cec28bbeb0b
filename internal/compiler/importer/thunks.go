package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Thunk is a call target that adapts a method to another way of being called. Stack traces do not show it.
type Thunk struct {
	Kind   ThunkKind
	Method *types.Method
}

// A ThunkKind says what a thunk does.
type ThunkKind uint8

// The kinds of thunk.
const (
	// FromGo takes the address of a frame, calls the method with the arguments in it, and leaves the result there.
	FromGo ThunkKind = iota
	// Unboxing calls a struct's method with a box as its this.
	Unboxing
	// Virtual calls whatever overrides the method in its this.
	Virtual
	// OpenDelegate stands for a delegate's Invoke method: it drops the delegate, and calls its second pointer.
	OpenDelegate
	// Multicast stands for a delegate's Invoke method: it invokes each delegate in the list.
	Multicast
)

func (t Thunk) String() string {
	return [...]string{"from-go", "unboxing", "virtual", "open-delegate", "multicast"}[t.Kind] + " " + t.Method.String()
}

func (t *translator) writeThunk(kind ThunkKind) {
	p := t.proto
	if kind == FromGo {
		t.proto = t.prototype([]*types.Type{t.core.IntPtr}, t.core.Void)
	}
	if t.site == nil {
		t.f.Signature = t.proto.call.Signature
	}
	t.block = t.newBlock(t.outerHandler())
	args := t.receive()
	t.isTail = kind != FromGo && kind != Multicast
	switch kind {
	case FromGo:
		t.callWithFrame(p, place{base: args[0].value()})
	case Unboxing:
		t.callDirect(t.method, t.unboxed(args))
	case Virtual:
		if t.method.IsStatic() {
			panic(&types.Error{Kind: types.EntryPointNotFound, Message: "Entry point was not found."})
		}
		t.stack = append(t.stack, args...)
		t.call(t.method, true)
	case OpenDelegate:
		code := t.loadScalar(ir.Ptr, invariant(args[0].value(), abi.DelegateMethodPtrAux, 0))
		open := t.prototype(t.method.Signature().Params, p.result.t)
		t.emitCall(open, args[1:], ir.Symbol{}, code, open.call)
	case Multicast:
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
		args[i], next = t.view(s, next), next.plus(FrameSlot(s.t))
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
