package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (t *translator) objectInstruction(in il.Instruction) {
	if in.Op == il.Refanytype {
		t.typeOfReference()
		return
	}
	class := t.typeOperand(in)
	class.Load()
	if class.Kind() == types.Void || class.IsOpen() {
		invalid(in.Op.String() + " is given void or an open type")
	}
	t.checkAccess(class)
	switch in.Op {
	case il.Newarr:
		t.push(t.newVector(class.Vector(), t.popInteger()))
	case il.Box:
		t.boxInstruction(class)
	case il.Castclass:
		t.push(t.cast(t.pop(), class))
	case il.Isinst:
		it := t.pop()
		it.parts[0] = t.widen(it.integer(), false)
		t.push(object(t.op(ir.OpSelect, ir.Ref, t.isInstance(it, boxedAs(class)), it.parts[0], t.null()), referenceClass(class)))
	case il.Unbox:
		t.pushValue(t.addressOf(t.unbox(t.popAddress(), class)))
	case il.UnboxAny:
		if class.IsReference() {
			t.push(t.cast(t.pop(), class))
		} else {
			t.push(t.load(t.shape(class), t.unbox(t.popAddress(), class)))
		}
	case il.Mkrefany:
		t.push(item{shape: t.shape(t.core.TypedReference), parts: [ir.MaxResults]*ir.Value{t.popAddress(), t.typeHandle(class)}})
	case il.Refanyval:
		reference := t.coerce(t.pop(), t.shape(t.core.TypedReference), true)
		t.check(t.compare(ir.Eq, reference.parts[1], t.typeHandle(class)), abi.FaultInvalidCast)
		t.pushValue(reference.parts[0])
	default:
		invalid(in.Op.String() + " is not supported")
	}
}

func (t *translator) typeOfReference() {
	reference := t.coerce(t.pop(), t.shape(t.core.TypedReference), true)
	t.callDirect(t.core.RuntimeTypeHandle.MethodNamed("FromIntPtr", 1), []item{scalar(reference.parts[1])})
}

// boxedAs returns the type of the object that a value becomes.
func boxedAs(class *types.Type) *types.Type {
	if class.IsNullable() {
		return class.NullableValue()
	}
	return class
}

func referenceClass(class *types.Type) *types.Type {
	if class.IsReference() {
		return class
	}
	return nil
}

func (t *translator) alloc(class *types.Type) *ir.Value {
	handle := t.typeHandle(class)
	size := abi.InstanceSize(class.Layout().Size)
	if size > abi.MaxInlineAlloc || class.Finalizer() != nil {
		v := t.helper(abi.HelperAllocObject, ir.Ref, handle)
		v.Flags |= ir.NonNull
		return v
	}
	v := t.about(ir.OpAlloc, ir.Ref, ir.SymType, class)
	v.Int = int64(size)
	return v
}

func (t *translator) newObject(constructor *types.Method) {
	class := constructor.Owner()
	switch count := len(constructor.Signature().Params); {
	case !constructor.IsConstructor() || class.IsOpen():
		invalid("newobj is given no constructor")
	case class.IsAbstract():
		panic(&types.Error{Kind: types.AbstractInstance, Message: "Instances of abstract classes cannot be created."})
	case class.IsArray():
		t.newArray(constructor)
	case class == t.core.String:
		t.callDirect(calltarget.StringMaker(constructor), t.take(count))
	case class.IsDelegate():
		t.newDelegate(class)
	case class.IsValueType():
		s := t.shape(class)
		temp := t.temp(s)
		t.zero(s, temp)
		t.construct(constructor, scalar(temp.base))
		t.push(t.view(s, temp))
	default:
		instance := object(t.alloc(class), class)
		t.construct(constructor, instance)
		t.push(instance)
	}
}

// construct calls a constructor whose other arguments are on the stack.
func (t *translator) construct(constructor *types.Method, this item) {
	t.callDirect(constructor, append([]item{this}, t.take(len(constructor.Signature().Params))...))
}

// boxInstruction boxes a value, unless the next instructions only ask about the box or open it again.
func (t *translator) boxInstruction(class *types.Type) {
	if class.IsReference() {
		return
	}
	s := t.shape(class)
	next := t.peek(t.next)
	boxed := boxedAs(class)
	value := t.coerce(t.pop(), s, true)
	passes := true
	if next.Op == il.Isinst {
		passes = boxed.CastsTo(t.typeOperand(next)) && !class.IsByRefLike() || boxed == t.typeOperand(next)
		next = t.peek(next.Next)
	}
	comparesToNull := next.Op == il.Ldnull && (t.peek(next.Next).Op == il.Ceq || t.peek(next.Next).Op == il.CgtUn)
	switch {
	case !passes:
		t.pushValue(t.null())
		t.next = t.peek(t.next).Next
	case next.Op == il.Brtrue || next.Op == il.Brfalse || comparesToNull:
		t.pushValue(t.widen(t.hasValue(class, value), true))
		t.next = next.Offset
	case next.Op == il.UnboxAny && t.typeOperand(next).Underlying() == class.Underlying() && (!class.IsNullable() || t.next == next.Offset):
		t.push(value)
		t.next = next.Next
	default:
		t.push(t.box(class, value))
	}
}

// hasValue returns whether a value boxes to an object and not to null.
func (t *translator) hasValue(class *types.Type, value item) *ir.Value {
	if !class.IsNullable() {
		return t.int32(1)
	}
	return t.fieldOfValue(value, class.FieldNamed("hasValue")).value()
}

func (t *translator) box(class *types.Type, value item) item {
	if class.IsByRefLike() || !class.IsValueType() {
		invalid("a value of type " + class.String() + " cannot be boxed")
	}
	if !class.IsNullable() {
		box := t.alloc(class)
		t.store(t.shape(class), place{base: box, offset: abi.FieldsOffset}, value)
		return object(box, class)
	}
	result := t.temp(t.shape(t.core.Object))
	t.storeScalar(ir.Ref, result, t.null())
	t.when(t.nonZero(t.hasValue(class, value)), func() {
		t.storeScalar(ir.Ref, result, t.box(class.NullableValue(), t.fieldOfValue(value, class.FieldNamed("value"))).value())
	})
	return scalar(t.loadScalar(ir.Ref, result))
}

// unbox returns the place of the value in a box. A Nullable is made afresh.
func (t *translator) unbox(box *ir.Value, class *types.Type) place {
	if !class.IsValueType() {
		invalid("unbox is given a reference type")
	}
	inBox := place{base: box, offset: abi.FieldsOffset}
	if !class.IsNullable() {
		t.checkNull(box)
		t.about(ir.OpCheckUnbox, ir.Void, ir.SymType, class, box)
		return inBox
	}
	s := t.shape(class)
	inner := t.shape(class.NullableValue())
	result := t.temp(s)
	t.zero(s, result)
	t.when(t.nonZero(box), func() {
		inner.t.Load()
		t.when(t.compare(ir.Ne, t.methodTable(box), t.typeHandle(inner.t)), func() { t.throw(abi.HelperCastFailed, box, t.typeHandle(class)) })
		t.storeScalar(ir.U8, result, t.int32(1))
		t.store(inner, result.plus(class.FieldNamed("value").Offset()), t.view(inner, inBox))
	})
	return result
}

func castFlags(v *ir.Value, class *types.Type) (flags ir.Flags) {
	if class.IsExact() {
		flags |= ir.Exact
	}
	if v.IsNonNull() {
		flags |= ir.NonNull
	}
	return flags
}

// surelyCasts trusts a declared class, but no interface: IL may put anything in a variable of one.
func (t *translator) surelyCasts(it item, class *types.Type) bool {
	return class == t.core.Object || it.class != nil && it.class.IsReference() && !it.class.IsInterface() && it.class.CastsTo(class)
}

func (t *translator) isInstance(it item, class *types.Type) *ir.Value {
	v := t.widen(it.integer(), false)
	if v.IsConst(0) || t.surelyCasts(it, class) {
		return t.nonZero(v)
	}
	class.Load()
	test := t.about(ir.OpIsInstance, ir.I32, ir.SymType, class, v)
	test.Flags = castFlags(v, class)
	return test
}

func (t *translator) cast(it item, class *types.Type) item {
	v := t.widen(it.integer(), false)
	if v.IsConst(0) || t.surelyCasts(it, class) {
		return it
	}
	class = boxedAs(class)
	class.Load()
	t.about(ir.OpCheckCast, ir.Void, ir.SymType, class, v).Flags = castFlags(v, class)
	return object(v, referenceClass(class))
}
