package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// enter writes what comes before the method's first instruction.
func (t *translator) enter() {
	if t.unit.isResuming {
		t.resume()
	}
	t.profiler.countCall()
	t.fields.initializeForMethod()
	if t.unit.method.ImplFlags().Has(metadata.ImplSynchronized) {
		t.synchronize()
	}
	t.flow.goTo(0)
}

func (t *translator) isSynchronized() bool { return t.lock.Base != nil }

// callMonitor calls Enter or Exit for the method's lock.
func (t *translator) callMonitor(id contract.Method) {
	m := t.im.u.CoreMethod(id)
	t.calls.CallMethod(m, irgen.Scalar(t.b.LoadScalar(ir.Ref, t.lock)))
}

// synchronize takes the method's lock, and covers all that follows with a handler that releases it.
func (t *translator) synchronize() {
	holder := t.b.F.Symbol(ir.Ref, ir.SymTypeObject, t.unit.method.Owner())
	if !t.unit.method.IsStatic() {
		holder = t.vars.read(&t.vars.args[0]).Value()
	}
	t.lock = t.mem.Temp(t.mem.Shape(t.mem.Core.Object))
	t.b.StoreScalar(ir.Ref, t.lock, holder)
	t.callMonitor(contract.MonitorEnter)
	body := t.b.Block
	t.b.Block = t.b.NewBlock(nil)
	t.b.Block.Cold = true
	t.handlers.around = &ir.Handler{Kind: ir.HandlerCleanup, Pad: t.b.Block}
	t.b.F.Handlers = append(t.b.F.Handlers, t.handlers.around)
	exception, token := t.b.Caught()
	t.callMonitor(contract.MonitorExit)
	t.b.Throw(abi.HelperResume, exception, token)
	t.b.Block = body
}

// leaveMethod returns the top of the stack, or nothing.
func (t *translator) leaveMethod() {
	var result irgen.Item
	if s := t.unit.proto.Result; s.InMemory || len(s.Parts) > 0 {
		result = t.stack.pop()
	}
	t.returnItem(result)
	if t.stack.depth() > 0 {
		irgen.Invalid("the stack is not empty at ret")
	}
}

// returnItem writes the method's exit. A method that returns nothing ignores the item.
func (t *translator) returnItem(result irgen.Item) {
	var values []*ir.Value
	switch s := t.unit.proto.Result; {
	case s.InMemory:
		t.mem.Store(s, irgen.Place{Base: t.vars.resultAddress()}, result)
	case len(s.Parts) > 0:
		result = t.marks.beforeReturn(t.mem.Coerce(result, s, true))
		values = result.Values()
	}
	if t.isSynchronized() {
		uncovered := t.b.NewBlock(nil)
		t.b.JumpTo(uncovered)
		t.b.Block = uncovered
		t.callMonitor(contract.MonitorExit)
	}
	if t.unit.isInlined() {
		t.leaveInlined(values)
	} else {
		t.b.End(ir.OpReturn, values...)
	}
}
