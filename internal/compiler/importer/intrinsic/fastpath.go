package intrinsic

import (
	"github.com/vitro/vitro/internal/compiler/importer/elementary"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// FastPath writes the start of the body of a method that a Go function implements: code that returns without a call
// into Go where it can. If it always can, no block is current afterwards.
func FastPath(c *Call, isOptimized bool) {
	switch {
	case isQuestionOfType(c.Method):
		recallAnswer(c)
	case !c.hasVectors() || c.Method.Owner().Universe().IsChecked:
		// Under the interpreter, which has no vectors, the call is the faster way. The checker must see it.
	case isOptimized && isCompareString(c.Method):
		compareSimpleTexts(c)
	case c.Method.Owner().Is(contract.Math) || c.Method.Owner().Is(contract.MathF):
		computeUsualCases(c)
	}
}

// isQuestionOfType reports whether a Go function takes only a type, as a handle or an object that never moves, and always
// gives the same word for it. These are the ones that programs ask often.
func isQuestionOfType(m *types.Method) bool {
	name := m.Owner().Name() + "::" + m.Name()
	if imported, ok := m.Import(); ok {
		name = imported.Entry
	}
	switch name {
	case "TypeHandle_GetCorElementType", "RuntimeTypeHandle::ContainsGenericVariables", "RuntimeTypeHandle::IsGenericVariable",
		"RuntimeTypeHandle::GetAttributes", "RuntimeTypeHandle::GetArrayRank", "RuntimeTypeHandle::GetElementTypeHandle",
		"MethodTable::GetNumInstanceFieldBytes", "MethodTable::GetPrimitiveCorElementType", "MethodTable::InstantiationArg0",
		"Delegate::GetInvokeMethod", "Delegate::GetMulticastInvoke":
		return m.Assembly().IsCoreLib()
	}
	return false
}

// recallAnswer looks the type up in a cache, which calls Go only once for each type.
func recallAnswer(c *Call) {
	answer := c.B.About(ir.OpLookup, ir.I64, ir.SymAnswers, c.Method, c.Args[0].Value())
	answer.Flags = ir.Exact
	temp := c.Mem.Temp(c.Mem.Shape(c.Mem.Core.Int64))
	if c.resultType().IsWord() {
		c.B.StoreScalar(ir.I64, temp, answer)
	} else {
		c.B.StoreScalar(c.resultType(), temp, c.B.Narrow(answer))
	}
	c.Host.Return(c.Mem.View(c.Proto.Result, temp))
}

// computeUsualCases returns from an elementary function for the arguments that package elementary handles.
func computeUsualCases(c *Call) {
	function := elementary.Named(c.Method.Name())
	if function == nil {
		return
	}
	b := c.B
	var numbers []*ir.Value
	for _, arg := range c.Args {
		numbers = append(numbers, b.Convert(arg.Value(), ir.F64, false))
	}
	result, holds := function(elementary.Builder{F: b.F, Emit: b.Emit}, numbers)
	usual := b.NewBlock(b.Block.Handler)
	unusual := b.NewBlock(b.Block.Handler)
	b.Block.AddEdge(usual)
	b.Block.AddEdge(unusual)
	b.End(ir.OpIf, holds).SetChance(1)
	b.Block = usual
	c.Host.Return(irgen.Scalar(result))
	b.Block = unusual
}
