package interop

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/sysv"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A direct stub converts its arguments in IL, and calls C with calli.

// A stubConversion is one that such a stub can do.
type stubConversion uint8

const (
	notInStub stubConversion = iota
	asTruth
	asUTF8
	asSafeHandle
)

// canBeDirect reports whether nothing in a plan needs Go.
func (p *plan) canBeDirect(u *types.Universe) bool {
	needsGo := func(each parameter) bool {
		return !each.isPlain() && !each.isPinned && (each.isByRef() || each.form.inStub == notInStub)
	}
	isResultSimple := p.result.isPlain() || p.result.form.inStub == asTruth
	return isResultSimple && !p.returnsStatus && !slices.ContainsFunc(p.params, needsGo) && sysv.IsPlain(p.home, p.nativeSignature(u))
}

// A borrowing is what a stub has taken for an argument, and must give back.
type borrowing struct {
	arg  int64
	kind stubConversion
	// native is what C gets. state is the buffer on the stack for a string, and for a handle whether it was kept open.
	native, state local
}

func (w *stubWriter) writeDirect(p *plan, function mem.Addr) *types.Body {
	signature := p.nativeSignature(w.types)
	signature.Convention = metadata.ConventionUnmanaged
	pins := w.pinAll(p)
	borrowed := w.declareBorrowings(p)
	var result, errno local
	w.tryFinally(len(borrowed) > 0, func() {
		for _, b := range borrowed {
			w.borrow(b)
		}
		if p.setsLastError {
			w.il.Emit(il.LdcI40)
			w.callCore(contract.MarshalSetLastSystemError)
		}
		w.loadArguments(p, pins, borrowed)
		w.loadAddress(function)
		w.il.EmitToken(il.Calli, w.tokens.AddSignature(signature))
		if p.result.form != nil {
			result = w.keep(signature.Return)
		}
		if p.setsLastError {
			w.callCore(contract.MarshalGetLastSystemError)
			errno = w.keep(w.types.Core.Int32)
		}
	}, func() {
		for _, b := range borrowed {
			w.giveBack(b)
		}
	})
	// Only now, since releasing a handle may call another import.
	if p.setsLastError {
		w.load(errno)
		w.callCore(contract.MarshalSetLastPInvokeError)
	}
	if p.result.form != nil {
		w.load(result)
		w.normalize(p.result.form)
	}
	return w.finish()
}

func (w *stubWriter) loadArguments(p *plan, pins map[int]local, borrowed []borrowing) {
	for i, each := range p.params {
		switch {
		case each.isPinned:
			w.loadPinned(pins[i])
		case len(borrowed) > 0 && borrowed[0].arg == int64(i):
			w.load(borrowed[0].native)
			borrowed = borrowed[1:]
		default:
			w.il.EmitInt(il.Ldarg, int64(i))
			w.normalize(each.form)
		}
	}
}

// normalize makes a truth value on the stack 0 or 1, and leaves any other value alone.
func (w *stubWriter) normalize(form *Form) {
	if form.inStub == asTruth {
		w.il.Emit(il.LdcI40, il.CgtUn)
	}
}

// tryFinally writes only the body unless the cleanup is needed.
func (w *stubWriter) tryFinally(isNeeded bool, body, cleanup func()) {
	start := w.il.Here()
	body()
	if !isNeeded {
		return
	}
	after := w.il.NewLabel()
	w.il.EmitBranch(il.Leave, after)
	handler := w.il.Here()
	cleanup()
	w.il.Emit(il.Endfinally)
	w.il.Mark(after)
	w.clauses = append(w.clauses, il.Clause{
		Kind:    il.ClauseFinally,
		Try:     il.Range{Start: start, End: handler},
		Handler: il.Range{Start: handler, End: w.il.Here()},
	})
}

// declareBorrowings returns them in the order of their arguments, with nothing taken yet.
func (w *stubWriter) declareBorrowings(p *plan) (all []borrowing) {
	core := &w.types.Core
	for i, each := range p.params {
		if each.isPinned || each.form.inStub != asUTF8 && each.form.inStub != asSafeHandle {
			continue
		}
		b := borrowing{arg: int64(i), kind: each.form.inStub}
		w.loadAddress(0)
		b.native = w.keep(core.IntPtr)
		if b.kind == asUTF8 {
			w.loadAddress(0)
			b.state = w.keep(core.IntPtr)
		} else {
			w.il.Emit(il.LdcI40)
			b.state = w.keep(core.Boolean)
		}
		all = append(all, b)
	}
	return all
}

func (w *stubWriter) borrow(b borrowing) {
	if b.kind == asSafeHandle {
		w.il.EmitInt(il.Ldarg, b.arg)
		w.il.EmitInt(il.Ldloca, int64(b.state))
		w.callCore(contract.StubHelpersSafeHandleAddRef)
		w.store(b.native)
		return
	}
	// CoreLib writes two zeros after the most that the text and one more character may take. Without a buffer it allocates one.
	const mostOnStack = 160
	const bufferSize = (mostOnStack+1)*mostBytesInChar + 2
	convert := w.il.NewLabel()
	w.il.EmitInt(il.Ldarg, b.arg)
	w.il.EmitBranch(il.Brfalse, convert)
	w.il.EmitInt(il.Ldarg, b.arg)
	w.callCore(contract.StringGetLength)
	w.il.EmitInt(il.LdcI4, mostOnStack)
	w.il.EmitBranch(il.Bgt, convert)
	w.il.EmitInt(il.LdcI4, bufferSize)
	w.il.Emit(il.Localloc)
	w.store(b.state)
	w.il.Mark(convert)
	w.il.Emit(il.LdcI40)
	w.il.EmitInt(il.Ldarg, b.arg)
	w.load(b.state)
	w.callCore(contract.CSTRMarshalerConvertToNative)
	w.store(b.native)
}

func (w *stubWriter) giveBack(b borrowing) {
	done := w.il.NewLabel()
	w.load(b.state)
	if b.kind == asSafeHandle {
		w.il.EmitBranch(il.Brfalse, done)
		w.il.EmitInt(il.Ldarg, b.arg)
		w.callCore(contract.SafeHandleDangerousRelease)
	} else {
		w.il.EmitBranch(il.Brtrue, done)
		w.load(b.native)
		w.callCore(contract.MarshalFreeCoTaskMem)
	}
	w.il.Mark(done)
}

// writeCallback returns the IL that passes its arguments as they are to the delegate that a handle refers to. If that has been
// collected, it calls a method that does not return.
func (w *stubWriter) writeCallback(p *plan, handle mem.Addr, collected *types.Method) *types.Body {
	w.loadAddress(handle)
	w.il.Emit(il.LdindRef)
	delegate := w.keep(p.method.Owner())
	isAlive := w.il.NewLabel()
	w.load(delegate)
	w.il.EmitBranch(il.Brtrue, isAlive)
	w.call(collected)
	w.il.Mark(isAlive)
	w.load(delegate)
	for i := range p.params {
		w.il.EmitInt(il.Ldarg, int64(i))
	}
	w.il.EmitToken(il.Callvirt, w.tokens.Add(p.method))
	return w.finish()
}
