package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// instruction translates one instruction, which is in its general form.
func (t *translator) instruction(in il.Instruction) {
	switch op := in.Op; op {
	case il.Nop, il.Break:
	case il.Dup:
		t.push(t.top(1)[0])
	case il.Pop:
		t.pop()

	case il.Ldarg:
		t.push(t.read(variableAt(t.args, in.Int())))
	case il.Ldloc:
		t.push(t.read(variableAt(t.locals, in.Int())))
	case il.Ldarga:
		t.pushValue(variableAt(t.args, in.Int()).place.base)
	case il.Ldloca:
		t.guardAddressOf(variableAt(t.locals, in.Int()))
		t.pushValue(t.locals[in.Int()].place.base)
	case il.Starg:
		t.write(variableAt(t.args, in.Int()))
	case il.Stloc:
		t.write(variableAt(t.locals, in.Int()))

	case il.Ldnull:
		t.pushValue(t.null())
	case il.LdcI4:
		t.pushValue(t.f.Const(ir.I32, in.Int()))
	case il.LdcI8:
		t.pushValue(t.f.Const(ir.I64, in.Int()))
	case il.LdcR4:
		t.pushValue(t.f.Const(ir.F32, int64(in.Bits())))
	case il.LdcR8:
		t.pushValue(t.f.Const(ir.F64, int64(in.Bits())))
	case il.Ldstr:
		t.push(object(t.f.Symbol(ir.Ref, ir.SymString, t.body.Scope.Literal(in.Token())), t.core.String))
	case il.Ldtoken:
		t.loadToken(t.body.Scope.Member(in.Token()))
	case il.Sizeof:
		t.pushValue(t.int32(t.typeOperand(in).Size()))

	case il.Br:
		t.jump(in)
	case il.Brtrue:
		t.branch(t.nonZero(t.popInteger()), in.Target())
	case il.Brfalse:
		t.branch(t.isZero(t.popInteger()), in.Target())
	case il.Beq, il.Bge, il.Bgt, il.Ble, il.Blt, il.BneUn, il.BgeUn, il.BgtUn, il.BleUn, il.BltUn:
		t.branch(t.relation(op), in.Target())
	case il.Ceq, il.Cgt, il.CgtUn, il.Clt, il.CltUn:
		t.pushValue(t.relation(op))
	case il.Switch:
		t.switchOn(in)
	case il.Ret:
		if t.copy != nil || t.block.Handler != t.outerHandler() {
			invalid("ret is inside a try or finally block")
		}
		t.leaveMethod()
	case il.Leave:
		t.leave(in.Offset, 0, in.Target())
	case il.Endfinally:
		t.endFinally(in)
	case il.Endfilter:
		t.endFilter(in)
	case il.Throw:
		t.throw(abi.HelperThrow, t.popAddress())
	case il.Rethrow:
		t.rethrow(in)

	case il.Call, il.Callvirt:
		m := t.methodOperand(in)
		t.isTail = t.isTail || t.isImplicitTail(m)
		t.call(m, op == il.Callvirt)
		t.guardResult(m)
		t.holdResult(m.Signature().Return)
	case il.Calli:
		sig := t.body.Scope.Signature(in.Token())
		t.callPointer(sig)
		t.holdResult(sig.Return)
	case il.Jmp:
		t.jumpToMethod(t.methodOperand(in))
	case il.Newobj:
		m := t.methodOperand(in)
		t.newObject(m)
		t.holdResult(m.Owner())
	case il.Ldftn:
		t.loadFunction(t.methodOperand(in))
	case il.Ldvirtftn:
		t.loadVirtualFunction(t.methodOperand(in))
	case il.Arglist:
		invalid("variable argument lists are not supported")

	default:
		if !t.arithmetic(op) && !t.memoryInstruction(in) {
			t.objectInstruction(in)
		}
	}
}

func (t *translator) write(v *variable) {
	it := t.coerce(t.pop(), v.shape, false)
	t.guardRoot(v, it)
	t.store(v.shape, v.place, it)
}

func (t *translator) methodOperand(in il.Instruction) *types.Method {
	m := operandOf[*types.Method](t, in.Token())
	if !t.method.Assembly().IsCoreLib() {
		m.CheckConstraints()
		t.checkAccess(m)
	}
	return m
}

func (t *translator) handle(of *types.Type, v *ir.Value) item {
	return item{parts: [ir.MaxResults]*ir.Value{v}, shape: t.shape(of)}
}

func (t *translator) loadToken(member types.Member) {
	switch member := member.(type) {
	case *types.Type:
		member.Load()
		t.push(t.handle(t.core.RuntimeTypeHandle, t.f.Symbol(ir.Ref, ir.SymTypeObject, member)))
	case *types.Method:
		stub := t.helper(abi.HelperMethodObject, ir.Ref, t.f.Symbol(ir.Ptr, ir.SymMethodHandle, member))
		t.push(t.handle(t.core.RuntimeMethodHandle, stub))
	case *types.Field:
		if !t.useImageData(member) {
			stub := t.helper(abi.HelperFieldObject, ir.Ref, t.f.Symbol(ir.Ptr, ir.SymFieldHandle, member))
			t.push(t.handle(t.core.RuntimeFieldHandle, stub))
		}
	}
}

// useImageData translates the call that follows ldtoken when it only wants a field's bytes.
func (t *translator) useImageData(f *types.Field) bool {
	next := t.peek(t.next)
	if next.Op != il.Call || f.Data() == nil {
		return false
	}
	m := t.methodOperand(next)
	size := len(f.Data())
	if !m.Owner().Is("System.Runtime.CompilerServices", "RuntimeHelpers") {
		return false
	}
	switch m.Name() {
	case "CreateSpan":
		span := item{shape: t.shape(m.Signature().Return)}
		span.parts[0], span.parts[1] = t.imageData(f), t.int32(size/m.Args()[0].Size())
		t.push(span)
	case "InitializeArray":
		array := t.top(1)[0].value()
		if array.Op != ir.OpAllocArray || array.Args[0].Op != ir.OpConst || array.Args[0].Int*array.Int > int64(size) ||
			array.Sym.Entity.(*types.Type).Elem().ContainsReferences() {
			return false
		}
		t.pop()
		t.op(ir.OpCopy, ir.Void, t.interior(array, abi.ArrayDataOffset), t.imageData(f)).Int = array.Args[0].Int * array.Int
	default:
		return false
	}
	t.next = next.Next
	return true
}
