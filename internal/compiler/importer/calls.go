package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// call translates call and callvirt. The arguments are on the stack.
func (t *translator) call(m *types.Method, isVirtual bool) {
	if m.Signature().Convention.Kind() == metadata.ConventionVarArg {
		invalid("variable argument lists are not supported")
	}
	if isVirtual && m.IsStatic() {
		invalid("callvirt is given a static method")
	}
	count := len(t.callee(m).params)
	if t.constrained != nil {
		m, isVirtual = t.constrain(m, count)
	}
	t.guardReceiver(m, count)
	if isVirtual {
		this := &t.top(count)[0]
		this.parts[0] = t.widen(this.integer(), false)
		if m.IsOverridable() {
			target := t.devirtualize(m, *this)
			if target == nil {
				t.callVirtual(m, count)
				return
			}
			m = target
			if m.Owner().IsValueType() {
				t.checkNull(this.parts[0])
				*this = scalar(t.interior(this.parts[0], abi.FieldsOffset))
			}
		}
		t.checkNull(this.parts[0])
	}
	if expand := t.callee(m).intrinsic; expand == nil || !expand(t, m) {
		t.callDirect(m, t.take(count))
	}
}

// constrain turns the address that a constrained call is made on into its this.
func (t *translator) constrain(m *types.Method, count int) (target *types.Method, isVirtual bool) {
	class := t.constrained
	class.Load()
	if m.IsStatic() {
		return class.Dispatch(m), false
	}
	this := &t.top(count)[0]
	address := pointee(t.widen(this.integer(), false))
	if class.IsReference() {
		*this = t.view(t.shape(class), address)
		return m, true
	}
	if m.Owner() == t.core.Object && m.Name() == "GetHashCode" {
		class = class.Underlying()
	}
	target = class.Dispatch(m)
	if target.Owner() == class {
		return target, false
	}
	*this = t.box(class, t.view(t.shape(class), address))
	return m, true
}

// devirtualize returns the method that a virtual call on an object must run, or nil.
func (t *translator) devirtualize(m *types.Method, this item) *types.Method {
	class := t.ExactType(this.parts[0])
	if class == nil && this.class != nil && this.class.Kind() == types.Class && this.class.IsExact() {
		class = this.class
	}
	return dispatchOn(class, m)
}

// dispatchOn leaves a call that would fail to fail when, and if, it is made.
func dispatchOn(class *types.Type, m *types.Method) *types.Method {
	if class == nil || !class.CastsTo(m.Owner()) {
		return nil
	}
	target, _ := types.Try(func() *types.Method { return class.Dispatch(m) })
	return target
}

func (t *translator) callVirtual(m *types.Method, count int) {
	c := t.callee(m)
	args := t.take(count)
	t.guessReceiver(m, args, func() {
		t.emitCall(c.prototype, args, ir.Symbol{}, t.virtualTarget(m, args[0].parts[0]), &ir.Call{Signature: c.call.Signature, Virtual: m})
	})
}

func (t *translator) virtualTarget(m *types.Method, this *ir.Value) *ir.Value {
	if m.Owner().IsInterface() || m.IsGeneric() {
		return t.about(ir.OpLookup, ir.Ptr, ir.SymDispatch, m, this)
	}
	return t.loadScalar(ir.Ptr, place{base: t.methodTable(this), offset: abi.MTVTable + m.Slot()*mem.WordSize})
}

func (t *translator) callDirect(m *types.Method, args []item) {
	if m.IsAbstract() {
		panic(&types.Error{Kind: types.BadImage, Message: "Bad IL format."})
	}
	t.callEntry(t.callee(m).prototype, m, args)
}

func (t *translator) callPointer(sig *types.Signature) {
	if sig.Convention.Kind() == metadata.ConventionVarArg {
		invalid("variable argument lists are not supported")
	}
	if t.isUsers() {
		t.guard(ir.GuardCall, CallSite{sig}, 0, t.widen(t.top(1)[0].integer(), false))
	}
	if home := t.method.Assembly(); sig.IsUnmanaged() && !home.IsCoreLib() {
		t.callUntailed(t.env.Linker(home, sig))
	}
	target := t.popAddress()
	params := sig.Params
	if sig.HasThis() {
		params = append([]*types.Type{t.core.Object}, params...)
	}
	p := t.prototype(params, sig.Return)
	args := t.take(len(params))
	pointer := func() *ir.Value { return target }
	samples := t.sampledTargets(pointer)
	guesses := guessesFrom(samples, func(sample ir.Entity) guess { return t.guessTarget(sample, p, args, pointer) })
	t.tryGuesses(p, guesses, len(samples), func() { t.emitCall(p, args, ir.Symbol{}, target, p.call) })
}

// callUntailed makes a call on the way to the one that a tail prefix is meant for.
func (t *translator) callUntailed(m *types.Method) {
	isTail := t.isTail
	t.isTail = false
	t.callDirect(m, t.take(len(t.callee(m).params)))
	t.isTail = isTail
}

// emitCall calls a symbol, or else an address, and pushes the result.
func (t *translator) emitCall(p prototype, args []item, symbol ir.Symbol, address *ir.Value, site *ir.Call) {
	v := t.f.NewValue(ir.OpCall, ir.Void)
	v.Sym, v.Call = symbol, site
	for i, arg := range args {
		arg = t.coerce(arg, p.params[i], true)
		v.Args = append(v.Args, arg.values()...)
	}
	result := item{shape: p.result}
	isTail := t.isTail && t.mayTailCall(p)
	if p.result.inMemory {
		if isTail {
			result.parts[0] = t.read(&t.resultBuffer).value()
		} else {
			result.parts[0] = t.temp(p.result).base
		}
		v.Args = append(v.Args, result.parts[0])
	}
	if address != nil {
		v.Op = ir.OpCallIndirect
		v.Args = append(v.Args, address)
	}
	t.emit(v)
	if isTail {
		v.Op += ir.OpTailCall - ir.OpCall
		t.block = nil
		return
	}
	for i, part := range p.result.parts {
		result.parts[i] = t.op(ir.OpResult, part.mem.Widened(), v)
		result.parts[i].Int, result.parts[i].Mem = int64(i), part.mem
	}
	if !p.result.isStruct {
		result.shape, result.class = nil, p.result.t
		if p.result.t.IsReference() {
			t.noteClass(result.parts[0], p.result.t)
		}
	}
	if p.result.size > 0 {
		t.push(result)
	}
}

func (t *translator) mayTailCall(p prototype) bool {
	if t.body != nil && t.next < len(t.body.Code) && !t.returnsAt(t.next) && t.body.Code[t.pos.Offset] != byte(il.Jmp) {
		return false
	}
	own := t.proto.result
	sameResult := p.result == own || !own.isStruct && slices.Equal(own.parts, p.result.parts) && !p.result.isStruct
	return sameResult && t.site == nil && t.block.Handler == nil && len(t.stack) == 0
}

func (t *translator) jumpToMethod(m *types.Method) {
	if len(t.stack) > 0 || len(t.callee(m).params) != len(t.args) || t.block.Handler != nil {
		invalid("jmp does not fit its place")
	}
	for i := range t.args {
		t.push(t.view(t.args[i].shape, t.args[i].place))
	}
	t.isTail = true
	t.callDirect(m, t.take(len(t.args)))
	if t.block != nil {
		t.leaveMethod()
	}
}

func (t *translator) loadFunction(m *types.Method) {
	if t.constrained != nil {
		m = t.constrained.Dispatch(m)
	}
	t.push(item{parts: [ir.MaxResults]*ir.Value{t.f.Symbol(ir.Ptr, ir.SymFunction, m)}, method: m})
}

func (t *translator) loadVirtualFunction(m *types.Method) {
	this := t.popAddress()
	t.checkNull(this)
	if !m.IsOverridable() {
		t.loadFunction(m)
		return
	}
	t.push(item{parts: [ir.MaxResults]*ir.Value{t.about(ir.OpLookup, ir.Ptr, ir.SymVirtualFunction, m, this)}, method: m})
}

// callGo writes the body of a method that a Go function stands for.
func (t *translator) callGo(args []item) {
	if isQuestionOfType(t.method) {
		t.recallAnswer(args[0].value())
		return
	}
	t.computeUsualCases(args)
	t.compareSimpleTexts(args)
	frame := place{base: t.f.NewLocal(calltarget.FrameSize(t.method), mem.WordSize).Addr}
	next := frame
	for i, s := range t.proto.params {
		t.store(s, next, args[i])
		next = next.plus(calltarget.FrameSlot(s.t))
	}
	t.helper(abi.HelperNative, ir.Void, t.f.Symbol(ir.Ptr, ir.SymMethodHandle, t.method), frame.base)
	if t.proto.result.size > 0 {
		t.push(t.view(t.proto.result, frame))
	}
	t.leaveMethod()
}

// expandSelf writes the body of an intrinsic, for those who call it by pointer or by reflection.
func (t *translator) expandSelf(args []item) bool {
	expand := t.callee(t.method).intrinsic
	if expand == nil {
		return false
	}
	t.stack = append(t.stack, args...)
	if !expand(t, t.method) {
		t.stack = t.stack[:0]
		return false
	}
	if t.block != nil {
		t.leaveMethod()
	}
	return true
}
