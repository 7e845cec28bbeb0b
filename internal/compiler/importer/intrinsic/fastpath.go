package intrinsic

import (
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/elementary"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// FastPath writes the start of the body of a method that a Go function implements: code that returns without a call
// into Go where it can. If it always can, no block is current afterwards.
func FastPath(c *Call, isOptimized bool) {
	if !c.Method.Assembly().IsCoreLib() {
		return
	}
	name := boundName(c.Method)
	switch {
	case isQuestionOfType(name):
		recallAnswer(c)
	case !c.hasVectors() || c.Method.Owner().Universe().IsChecked:
		// The interpreter is slower than the call, and the checker must see it.
	case isOptimized && name == "GlobalizationNative_CompareString":
		writeFastPath(c, compareSimpleTexts)
	case c.Method.Owner().Is(contract.Math) || c.Method.Owner().Is(contract.MathF):
		computeUsualCases(c)
	default:
		writeFastPath(c, serviceNamed(name))
	}
}

// boundName returns the name that a Go function is bound by.
func boundName(m *types.Method) string {
	if imported, ok := m.Import(); ok {
		return imported.Entry
	}
	return m.Owner().Name() + "::" + m.Name()
}

// serviceNamed returns what writes the fast path of a service of the runtime or the system, or nil.
func serviceNamed(name string) func(fastPath) {
	switch name {
	case "RuntimeTypeHandle::InternalAllocNoChecks_FastPath":
		return allocateInstance
	case "ObjectNative_AllocateUninitializedClone":
		return allocateClone
	case "ObjectNative_GetHashCodeSlow":
		return assignHashCode
	case "GC::SuppressFinalizeInternal":
		return suppressFinalizer
	case "GCHandle::_InternalAlloc":
		return takeSpareHandle
	case "SystemNative_Malloc":
		return takeCachedBlock
	case "SystemNative_Free":
		return cacheBlock
	case "SystemNative_GetTimestamp":
		return func(p fastPath) { readClock(p, linux.MonotonicClock, time.Nanosecond) }
	case "SystemNative_GetLowResolutionTimestamp":
		return func(p fastPath) { readClock(p, linux.CoarseMonotonicClock, time.Millisecond) }
	case "SystemNative_GetSystemTimeAsTicks":
		return func(p fastPath) { readClock(p, linux.RealClock, abi.Tick) }
	}
	return nil
}

// A fastPath is one that is being written.
type fastPath struct {
	*Call
	// inGo is where the call is made after all.
	inGo *ir.Block
}

// writeFastPath takes a function that returns from the method wherever it does not give up, or nil.
func writeFastPath(c *Call, write func(fastPath)) {
	if write == nil {
		return
	}
	p := fastPath{Call: c, inGo: c.B.NewBlock(c.B.Block.Handler)}
	write(p)
	c.B.Block = p.inGo
}

const rarely, sometimes = 0.02, 0.3

// leaveIf goes to another block if a condition holds, which it does with some chance.
func (p fastPath) leaveIf(condition *ir.Value, target *ir.Block, chance float64) {
	b := p.B
	next := b.NewBlock(b.Block.Handler)
	b.Block.AddEdge(target)
	b.Block.AddEdge(next)
	b.End(ir.OpIf, condition).SetChance(chance)
	b.Block = next
}

func (p fastPath) giveUpIf(condition *ir.Value) { p.leaveIf(condition, p.inGo, rarely) }

func (p fastPath) returnNothing() { p.Host.Return(irgen.Item{}) }

func (p fastPath) plus(word *ir.Value, n int) *ir.Value {
	return p.B.Op(ir.OpAdd, ir.I64, word, p.B.Word(n))
}

// slot returns the variable that the first argument, an ObjectHandleOnStack, points at.
func (p fastPath) slot() irgen.Place { return irgen.Place{Base: p.Args[0].Parts[0]} }

// shared returns a place that the runtime changes behind the optimizer's back.
func shared(base *ir.Value, offset mem.Offset) irgen.Place {
	return irgen.Place{Base: base, Offset: offset, Flags: ir.Volatile}
}

func (p fastPath) sharedInContext(offset mem.Offset) irgen.Place {
	return shared(p.inContext(offset).Base, offset)
}

// isQuestionOfType reports whether a Go function takes only a type, as a handle or an object that never moves, and always
// gives the same word for it. These are the ones that programs ask often.
func isQuestionOfType(name string) bool {
	switch name {
	case "TypeHandle_GetCorElementType", "RuntimeTypeHandle::ContainsGenericVariables", "RuntimeTypeHandle::IsGenericVariable",
		"RuntimeTypeHandle::GetAttributes", "RuntimeTypeHandle::GetArrayRank", "RuntimeTypeHandle::GetElementTypeHandle",
		"MethodTable::GetNumInstanceFieldBytes", "MethodTable::GetPrimitiveCorElementType", "MethodTable::InstantiationArg0",
		"Delegate::GetInvokeMethod", "Delegate::GetMulticastInvoke":
		return true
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
