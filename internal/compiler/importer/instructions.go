package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// instruction translates one instruction, which is in its general form.
func (t *translator) instruction(in il.Instruction) {
	switch op := in.Op; op {
	case il.Nop, il.Break:
	case il.Dup:
		t.stack.push(t.stack.top(1)[0])
	case il.Pop:
		t.stack.pop()

	case il.Ldarg, il.Ldloc:
		t.stack.push(t.vars.read(t.vars.named(in)))
	case il.Ldarga:
		t.stack.pushValue(t.vars.named(in).place.Base)
	case il.Ldloca:
		v := t.vars.named(in)
		t.marks.beforeAddressOf(v)
		t.stack.pushValue(v.place.Base)
	case il.Starg, il.Stloc:
		v := t.vars.named(in)
		it := t.mem.Coerce(t.stack.pop(), v.shape, false)
		t.marks.beforeWrite(v, it)
		t.mem.Store(v.shape, v.place, it)

	case il.Ldnull:
		t.stack.pushValue(t.b.Null())
	case il.LdcI4:
		t.stack.pushValue(t.b.F.Const(ir.I32, in.Int()))
	case il.LdcI8:
		t.stack.pushValue(t.b.F.Const(ir.I64, in.Int()))
	case il.LdcR4:
		t.stack.pushValue(t.b.F.Const(ir.F32, int64(in.Bits())))
	case il.LdcR8:
		t.stack.pushValue(t.b.F.Const(ir.F64, int64(in.Bits())))
	case il.Ldstr:
		t.stack.push(irgen.Object(t.b.F.Symbol(ir.Ref, ir.SymString, t.il.body.Scope.Literal(in.Token())), t.mem.Core.String))
	case il.Ldtoken:
		t.objects.loadToken(t.il.body.Scope.Member(in.Token()))
	case il.Sizeof:
		t.stack.pushValue(t.b.Int32(int(t.il.typeOperand(in).Size())))

	case il.Br:
		t.flow.jump(in)
	case il.Brtrue:
		t.flow.branch(t.b.NonZero(t.stack.popInteger()), in.Target())
	case il.Brfalse:
		t.flow.branch(t.b.IsZero(t.stack.popInteger()), in.Target())
	case il.Beq, il.Bge, il.Bgt, il.Ble, il.Blt, il.BneUn, il.BgeUn, il.BgtUn, il.BleUn, il.BltUn:
		t.flow.branch(t.arithmetic.relation(op), in.Target())
	case il.Ceq, il.Cgt, il.CgtUn, il.Clt, il.CltUn:
		t.stack.pushValue(t.arithmetic.relation(op))
	case il.Switch:
		t.flow.switchOn(in)
	case il.Ret:
		if t.handlers.copy != nil || t.b.Block.Handler != t.handlers.around {
			irgen.Invalid("ret is inside a try or finally block")
		}
		t.leaveMethod()
	case il.Leave:
		t.handlers.leave(in.Offset, 0, in.Target())
	case il.Endfinally:
		t.handlers.endFinally(in)
	case il.Endfilter:
		t.handlers.endFilter(in)
	case il.Throw:
		t.b.Throw(abi.HelperThrow, t.stack.popAddress())
	case il.Rethrow:
		t.handlers.rethrow(in)

	case il.Call, il.Callvirt:
		m := t.members.method(in)
		t.il.prefixes.isTail = t.il.prefixes.isTail || t.calls.isImplicitTail(m)
		t.call(m, op == il.Callvirt)
		t.marks.afterCall(m)
		t.marks.afterResult(m.Signature().Return)
	case il.Calli:
		sig := t.il.body.Scope.Signature(in.Token())
		t.calls.indirect(sig)
		t.marks.afterResult(sig.Return)
	case il.Jmp:
		t.jumpToMethod(t.members.method(in))
	case il.Newobj:
		m := t.members.method(in)
		t.objects.newObject(m)
		t.marks.afterResult(m.Owner())
	case il.Ldftn:
		t.calls.loadFunction(t.members.method(in))
	case il.Ldvirtftn:
		t.calls.loadVirtualFunction(t.members.method(in))
	case il.Arglist:
		irgen.Invalid("variable argument lists are not supported")

	default:
		isDone := t.arithmetic.translate(op) || t.memoryInstruction(in)
		if !isDone {
			t.objects.translate(in)
		}
	}
}

// call translates call and callvirt. The arguments are on the stack.
func (t *translator) call(m *types.Method, isVirtual bool) {
	target, isDispatched := t.calls.bind(m, isVirtual)
	if isDispatched {
		t.calls.virtual(target, t.calls.popArgs(target))
		return
	}
	isExpanded := t.expand(target)
	if !isExpanded {
		t.calls.direct(target, t.calls.popArgs(target))
	}
}

func (t *translator) jumpToMethod(m *types.Method) {
	if t.stack.depth() > 0 || len(t.im.callee(m).Params) != len(t.vars.args) || t.b.Block.Handler != nil {
		irgen.Invalid("jmp does not fit its place")
	}
	for i := range t.vars.args {
		t.stack.push(t.mem.View(t.vars.args[i].shape, t.vars.args[i].place))
	}
	t.il.prefixes.isTail = true
	t.calls.direct(m, t.stack.take(len(t.vars.args)))
	if t.b.Block != nil {
		t.leaveMethod()
	}
}
