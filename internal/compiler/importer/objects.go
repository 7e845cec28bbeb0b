package importer

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// objects translates the instructions that make objects and handles, or that box, unbox and cast.
type objects struct {
	b       *irgen.Builder
	mem     *irgen.Memory
	il      *reader
	stack   *stack
	members *members
	calls   *caller
	arrays  *arrays
	fields  *fields
}

// translate translates an instruction whose operand is a type, or refanytype.
func (o *objects) translate(in il.Instruction) {
	if in.Op == il.Refanytype {
		o.typeOfReference()
		return
	}
	class := o.il.typeOperand(in)
	class.Load()
	if class.Kind() == types.Void || class.IsOpen() {
		irgen.Invalid(in.Op.String() + " is given void or an open type")
	}
	o.members.checkAccess(class)
	switch in.Op {
	case il.Newarr:
		o.stack.push(o.mem.NewVector(class.Vector(), o.stack.popInteger()))
	case il.Box:
		o.boxInstruction(class)
	case il.Castclass:
		o.stack.push(o.mem.Cast(o.stack.pop(), class))
	case il.Isinst:
		it := o.stack.pop()
		it.Parts[0] = o.b.Widen(it.Integer(), false)
		passes := o.mem.IsInstance(it, irgen.BoxedAs(class))
		o.stack.push(irgen.Object(o.b.Op(ir.OpSelect, ir.Ref, passes, it.Parts[0], o.b.Null()), irgen.ReferenceClass(class)))
	case il.Unbox:
		o.stack.pushValue(o.b.AddressOf(o.mem.Unbox(o.stack.popAddress(), class)))
	case il.UnboxAny:
		if class.IsReference() {
			o.stack.push(o.mem.Cast(o.stack.pop(), class))
		} else {
			o.stack.push(o.mem.Load(o.mem.Shape(class), o.mem.Unbox(o.stack.popAddress(), class)))
		}
	case il.Mkrefany:
		reference := irgen.Item{Shape: o.mem.Shape(o.mem.Core.TypedReference)}
		reference.Parts[0] = o.stack.popAddress()
		reference.Parts[1] = o.b.TypeHandle(class)
		o.stack.push(reference)
	case il.Refanyval:
		reference := o.mem.Coerce(o.stack.pop(), o.mem.Shape(o.mem.Core.TypedReference), true)
		o.b.Check(o.b.Compare(ir.Eq, reference.Parts[1], o.b.TypeHandle(class)), abi.FaultInvalidCast)
		o.stack.pushValue(reference.Parts[0])
	default:
		irgen.Invalid(in.Op.String() + " is not supported")
	}
}

func (o *objects) typeOfReference() {
	reference := o.mem.Coerce(o.stack.pop(), o.mem.Shape(o.mem.Core.TypedReference), true)
	fromPointer := o.mem.Core.RuntimeTypeHandle.CoreMethod(contract.RuntimeTypeHandleFromIntPtr)
	o.calls.direct(fromPointer, []irgen.Item{irgen.Scalar(reference.Parts[1])})
}

// newObject translates newobj.
func (o *objects) newObject(constructor *types.Method) {
	class := constructor.Owner()
	switch count := len(constructor.Signature().Params); {
	case !constructor.IsConstructor() || class.IsOpen():
		irgen.Invalid("newobj is given no constructor")
	case class.IsAbstract():
		panic(&types.Error{Kind: types.AbstractInstance, Message: "Instances of abstract classes cannot be created."})
	case class.IsArray():
		o.arrays.newArray(constructor)
	case class == o.mem.Core.String:
		o.calls.direct(calltarget.StringMaker(constructor), o.stack.take(count))
	case class.IsDelegate():
		o.calls.newDelegate(class)
	case class.IsValueType():
		s := o.mem.Shape(class)
		temp := o.mem.Temp(s)
		o.mem.Zero(s, temp)
		o.construct(constructor, irgen.Scalar(temp.Base))
		o.stack.push(o.mem.View(s, temp))
	default:
		instance := irgen.Object(o.mem.Alloc(class), class)
		o.construct(constructor, instance)
		o.stack.push(instance)
	}
}

// construct calls a constructor whose other arguments are on the stack.
func (o *objects) construct(constructor *types.Method, this irgen.Item) {
	o.calls.direct(constructor, append([]irgen.Item{this}, o.stack.take(len(constructor.Signature().Params))...))
}

// boxInstruction boxes a value, unless the next instructions only ask about the box or open it again.
func (o *objects) boxInstruction(class *types.Type) {
	if class.IsReference() {
		return
	}
	s := o.mem.Shape(class)
	next := o.il.peek(o.il.next)
	boxed := irgen.BoxedAs(class)
	value := o.mem.Coerce(o.stack.pop(), s, true)
	passes := true
	if next.Op == il.Isinst {
		passes = boxed.CastsTo(o.il.typeOperand(next)) && !class.IsByRefLike() || boxed == o.il.typeOperand(next)
		next = o.il.peek(next.Next)
	}
	comparesToNull := next.Op == il.Ldnull && (o.il.peek(next.Next).Op == il.Ceq || o.il.peek(next.Next).Op == il.CgtUn)
	isOpenedAgain := passes && next.Op == il.UnboxAny && o.il.typeOperand(next).Underlying() == class.Underlying()
	switch {
	case !passes:
		o.stack.pushValue(o.b.Null())
		o.il.next = o.il.peek(o.il.next).Next
	case next.Op == il.Brtrue || next.Op == il.Brfalse || comparesToNull:
		o.stack.pushValue(o.b.Widen(o.mem.HasValue(class, value), true))
		o.il.next = next.Offset
	case isOpenedAgain && (!class.IsNullable() || o.il.next == next.Offset):
		o.stack.push(value)
		o.il.next = next.Next
	default:
		o.stack.push(o.mem.Box(class, value))
	}
}

// handle returns a RuntimeTypeHandle or the like, whose one field is v.
func (o *objects) handle(of *types.Type, v *ir.Value) irgen.Item {
	return irgen.Item{Parts: [ir.MaxResults]*ir.Value{v}, Shape: o.mem.Shape(of)}
}

func (o *objects) loadToken(member types.Member) {
	switch member := member.(type) {
	case *types.Type:
		member.Load()
		o.stack.push(o.handle(o.mem.Core.RuntimeTypeHandle, o.b.F.Symbol(ir.Ref, ir.SymTypeObject, member)))
	case *types.Method:
		stub := o.b.Helper(abi.HelperMethodObject, ir.Ref, o.b.F.Symbol(ir.Ptr, ir.SymMethodHandle, member))
		o.stack.push(o.handle(o.mem.Core.RuntimeMethodHandle, stub))
	case *types.Field:
		if !o.useImageData(member) {
			stub := o.b.Helper(abi.HelperFieldObject, ir.Ref, o.b.F.Symbol(ir.Ptr, ir.SymFieldHandle, member))
			o.stack.push(o.handle(o.mem.Core.RuntimeFieldHandle, stub))
		}
	}
}

// useImageData translates the call that follows ldtoken when it only wants a field's bytes.
func (o *objects) useImageData(f *types.Field) bool {
	next := o.il.peek(o.il.next)
	if next.Op != il.Call || f.Data() == nil {
		return false
	}
	m := o.members.method(next)
	size := mem.Size(len(f.Data()))
	switch {
	case m.Is(contract.RuntimeHelpersCreateSpan):
		span := irgen.Item{Shape: o.mem.Shape(m.Signature().Return)}
		span.Parts[0] = o.fields.imageData(f)
		span.Parts[1] = o.b.Int32(int(size / m.Args()[0].Size()))
		o.stack.push(span)
	case m.Is(contract.RuntimeHelpersInitializeArray):
		array := o.stack.top(1)[0].Value()
		if array.Op != ir.OpAllocArray || array.Args[0].Op != ir.OpConst || array.Args[0].Int*array.Int > int64(size) ||
			array.Sym.Entity.(*types.Type).Elem().ContainsReferences() {
			return false
		}
		o.stack.pop()
		o.b.Op(ir.OpCopy, ir.Void, o.b.Interior(array, abi.ArrayDataOffset), o.fields.imageData(f)).Int = array.Args[0].Int * array.Int
	default:
		return false
	}
	o.il.next = next.Next
	return true
}
