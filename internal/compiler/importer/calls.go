package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A caller writes calls. Unless a method says otherwise, it pushes the result, and heeds the current prefixes.
type caller struct {
	im       *Importer
	unit     *unit
	b        *irgen.Builder
	mem      *irgen.Memory
	il       *reader
	stack    *stack
	vars     *variables
	profiler *profiler
	marks    instrumentation
}

func refuseVarArgs(sig *types.Signature) {
	if sig.Convention.Kind() == metadata.ConventionVarArg {
		irgen.Invalid("variable argument lists are not supported")
	}
}

// bind works out what call or callvirt runs, and makes the this on the stack fit it. It reports whether the call must
// still be dispatched at run time.
func (c *caller) bind(m *types.Method, isVirtual bool) (target *types.Method, isDispatched bool) {
	refuseVarArgs(m.Signature())
	if isVirtual && m.IsStatic() {
		irgen.Invalid("callvirt is given a static method")
	}
	count := len(c.im.callee(m).Params)
	if c.il.prefixes.constrained != nil {
		m, isVirtual = c.constrain(m, count)
	}
	c.marks.beforeCall(m, count)
	if !isVirtual {
		return m, false
	}
	this := &c.stack.top(count)[0]
	this.Parts[0] = c.b.Widen(this.Integer(), false)
	if m.IsOverridable() {
		known := c.devirtualize(m, *this)
		if known == nil {
			return m, true
		}
		m = known
		if m.Owner().IsValueType() {
			c.b.CheckNull(this.Parts[0])
			*this = irgen.Scalar(c.b.Interior(this.Parts[0], abi.FieldsOffset))
		}
	}
	c.b.CheckNull(this.Parts[0])
	return m, false
}

// constrain turns the address that a constrained call is made on into its this.
func (c *caller) constrain(m *types.Method, count int) (target *types.Method, isVirtual bool) {
	class := c.il.prefixes.constrained
	class.Load()
	if m.IsStatic() {
		return class.Dispatch(m), false
	}
	this := &c.stack.top(count)[0]
	address := irgen.Pointee(c.b.Widen(this.Integer(), false))
	if class.IsReference() {
		*this = c.mem.View(c.mem.Shape(class), address)
		return m, true
	}
	if m.Is(contract.ObjectGetHashCode) {
		class = class.Underlying()
	}
	target = class.Dispatch(m)
	if target.Owner() == class {
		return target, false
	}
	*this = c.mem.Box(class, c.mem.View(c.mem.Shape(class), address))
	return m, true
}

// devirtualize returns the method that a virtual call on an object must run, or nil.
func (c *caller) devirtualize(m *types.Method, this irgen.Item) *types.Method {
	class := c.im.ExactType(this.Parts[0])
	if class == nil && this.Class != nil && this.Class.Kind() == types.Class && this.Class.IsExact() {
		class = this.Class
	}
	return dispatchOn(class, m)
}

// popArgs pops the arguments of a method. They are valid until the next push.
func (c *caller) popArgs(m *types.Method) []irgen.Item {
	return c.stack.take(len(c.im.callee(m).Params))
}

// virtual calls whatever overrides a method in the class of the first argument.
func (c *caller) virtual(m *types.Method, args []irgen.Item) {
	p := c.im.callee(m).Prototype
	this := args[0].Parts[0]
	samples := c.profiler.sampleType(this)
	guesses := guessesFrom(samples, func(class *types.Type) guess { return c.guessType(class, m, args) })
	c.tryGuesses(p, guesses, len(samples), func() {
		c.emitCall(p, args, ir.Symbol{}, c.virtualTarget(m, this), &ir.Call{Signature: p.Call.Signature, Virtual: m})
	})
}

func (c *caller) virtualTarget(m *types.Method, this *ir.Value) *ir.Value {
	if m.Owner().IsInterface() || m.IsGeneric() {
		return c.b.About(ir.OpLookup, ir.Ptr, ir.SymDispatch, m, this)
	}
	return c.b.LoadScalar(ir.Ptr, irgen.Place{Base: c.b.MethodTable(this), Offset: abi.MTVTable + mem.WordOffset(m.Slot())})
}

// direct calls the very method.
func (c *caller) direct(m *types.Method, args []irgen.Item) {
	if m.IsAbstract() {
		panic(&types.Error{Kind: types.BadImage, Message: "Bad IL format."})
	}
	c.callEntry(c.im.callee(m).Prototype, m, args)
}

func (c *caller) callEntry(p irgen.Prototype, m *types.Method, args []irgen.Item) {
	c.emitCall(p, args, ir.Symbol{Kind: ir.SymEntry, Entity: m}, nil, p.Call)
}

// unboxed returns the arguments for a method of a struct, where the first is its box.
func (c *caller) unboxed(args []irgen.Item) []irgen.Item {
	return append([]irgen.Item{irgen.Scalar(c.b.Interior(c.marks.asObject(args[0].Parts[0]), abi.FieldsOffset))}, args[1:]...)
}

// CallMethod calls a method directly, and returns its result. It ignores a tail prefix, which is meant for another call.
func (c *caller) CallMethod(m *types.Method, args ...irgen.Item) (result irgen.Item) {
	isTail := c.il.prefixes.isTail
	c.il.prefixes.isTail = false
	c.direct(m, args)
	c.il.prefixes.isTail = isTail
	if c.im.callee(m).Result.Size > 0 {
		result = c.stack.pop()
	}
	return result
}

// indirect translates calli. The arguments and the function pointer are on the stack.
func (c *caller) indirect(sig *types.Signature) {
	refuseVarArgs(sig)
	c.marks.beforeIndirectCall(sig)
	params := sig.Params
	if sig.HasThis() {
		params = append([]*types.Type{c.mem.Core.Object}, params...)
	}
	p := c.im.shapes.Prototype(params, sig.Return)
	if sig.IsUnmanaged() {
		c.unmanaged(sig, p)
		return
	}
	target := c.stack.popAddress()
	args := c.stack.take(len(params))
	pointer := func() *ir.Value { return target }
	samples := c.profiler.sampleTarget(pointer)
	guesses := guessesFrom(samples, func(sample ir.Entity) guess { return c.guessTarget(sample, p, args, pointer) })
	c.tryGuesses(p, guesses, len(samples), func() { c.emitCall(p, args, ir.Symbol{}, target, p.Call) })
}

// emitCall calls a symbol, or else an address, and pushes the result.
func (c *caller) emitCall(p irgen.Prototype, args []irgen.Item, symbol ir.Symbol, address *ir.Value, site *ir.Call) {
	v := c.b.F.NewValue(ir.OpCall, ir.Void)
	v.Sym, v.Call = symbol, site
	for i, arg := range args {
		arg = c.mem.Coerce(arg, p.Params[i], true)
		v.Args = append(v.Args, arg.Values()...)
	}
	result := irgen.Item{Shape: p.Result}
	isTail := c.il.prefixes.isTail && c.mayTailCall(p)
	if p.Result.InMemory {
		if isTail {
			result.Parts[0] = c.vars.resultAddress()
		} else {
			result.Parts[0] = c.mem.Temp(p.Result).Base
			result.Parts[0].Local.IsResult = true
		}
		v.Args = append(v.Args, result.Parts[0])
	}
	if address != nil {
		v.Op = ir.OpCallIndirect
		v.Args = append(v.Args, address)
	}
	c.b.Emit(v)
	if isTail {
		v.Op += ir.OpTailCall - ir.OpCall
		c.b.Block = nil
		return
	}
	for i, part := range p.Result.Parts {
		result.Parts[i] = c.b.Op(ir.OpResult, part.Mem.Widened(), v)
		result.Parts[i].Int, result.Parts[i].Mem = int64(i), part.Mem
	}
	if !p.Result.IsStruct {
		result.Shape, result.Class = nil, p.Result.Type
		if p.Result.Type.IsReference() {
			c.im.noteClass(result.Parts[0], p.Result.Type)
		}
	}
	if p.Result.Size > 0 {
		c.stack.push(result)
	}
}

// mayTailCall reports whether a call with the tail prefix can take the place of the method's frame.
func (c *caller) mayTailCall(p irgen.Prototype) bool {
	body := c.il.body
	if body != nil && c.il.next < len(body.Code) && !c.il.returnsAt(c.il.next) && body.Code[c.b.Pos.Offset] != byte(il.Jmp) {
		return false
	}
	own := c.unit.proto.Result
	sameResult := p.Result == own || !own.IsStruct && slices.Equal(own.Parts, p.Result.Parts) && !p.Result.IsStruct
	return sameResult && !c.unit.isInlined() && c.b.Block.Handler == nil && c.stack.depth() == 0
}

// isImplicitTail reports whether a call is treated as if it had the tail prefix. .NET optimizes a DynamicMethod at once, so
// compiled expressions can count on recursing in constant stack. They recurse through delegates and each other; other
// calls are better inlined.
func (c *caller) isImplicitTail(callee *types.Method) bool {
	return c.unit.method.IsDynamic() && (callee.IsDynamic() || callee.Owner().IsDelegate() && callee.Name() == "Invoke") &&
		c.marks.allowsImplicitTailCalls() && c.il.returnsAt(c.il.next) && !c.il.mayBeReferredTo()
}

func (c *caller) loadFunction(m *types.Method) {
	if c.il.prefixes.constrained != nil {
		m = c.il.prefixes.constrained.Dispatch(m)
	}
	if calltarget.IsForC(m) {
		c.stack.push(irgen.Scalar(c.b.LoadScalar(ir.Ptr, irgen.Invariant(c.b.F.Symbol(ir.Ptr, ir.SymGate, m), 0, ir.NonNull))))
		return
	}
	c.stack.push(irgen.Item{Parts: [ir.MaxResults]*ir.Value{c.b.F.Symbol(ir.Ptr, ir.SymFunction, m)}, Method: m})
}

func (c *caller) loadVirtualFunction(m *types.Method) {
	this := c.stack.popAddress()
	c.b.CheckNull(this)
	if !m.IsOverridable() {
		c.loadFunction(m)
		return
	}
	pointer := c.b.About(ir.OpLookup, ir.Ptr, ir.SymVirtualFunction, m, this)
	c.stack.push(irgen.Item{Parts: [ir.MaxResults]*ir.Value{pointer}, Method: m})
}
