package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// impliedKinds gives the type that an opcode has in its name.
var impliedKinds = [il.OpcodeLimit]types.Kind{
	il.LdindI1: types.Int8, il.LdindU1: types.UInt8, il.LdindI2: types.Int16, il.LdindU2: types.UInt16,
	il.LdindI4: types.Int32, il.LdindU4: types.Int32, il.LdindI8: types.Int64, il.LdindI: types.IntPtr,
	il.LdindR4: types.Float32, il.LdindR8: types.Float64, il.LdindRef: types.Class,
	il.StindI1: types.Int8, il.StindI2: types.Int16, il.StindI4: types.Int32, il.StindI8: types.Int64,
	il.StindI: types.IntPtr, il.StindR4: types.Float32, il.StindR8: types.Float64, il.StindRef: types.Class,
	il.LdelemI1: types.Int8, il.LdelemU1: types.UInt8, il.LdelemI2: types.Int16, il.LdelemU2: types.UInt16,
	il.LdelemI4: types.Int32, il.LdelemU4: types.Int32, il.LdelemI8: types.Int64, il.LdelemI: types.IntPtr,
	il.LdelemR4: types.Float32, il.LdelemR8: types.Float64, il.LdelemRef: types.Class,
	il.StelemI1: types.Int8, il.StelemI2: types.Int16, il.StelemI4: types.Int32, il.StelemI8: types.Int64,
	il.StelemI: types.IntPtr, il.StelemR4: types.Float32, il.StelemR8: types.Float64, il.StelemRef: types.Class,
}

// accessed returns the shape that an instruction reads or writes.
func (t *translator) accessed(in il.Instruction) *shape {
	switch kind := impliedKinds[in.Op]; kind {
	case 0:
		s := t.shape(t.typeOperand(in))
		if s.size == 0 {
			invalid("void is read or written")
		}
		return s
	case types.Class:
		return t.shape(t.core.Object)
	default:
		return t.shape(t.u.Primitive(kind))
	}
}

func (t *translator) popPointee() place {
	p := pointee(t.popAddress())
	p.flags |= t.volatile
	return p
}

// memoryInstruction translates an instruction that reads or writes memory, and reports whether it was one.
func (t *translator) memoryInstruction(in il.Instruction) bool {
	switch op := in.Op; {
	case il.LdindI1 <= op && op <= il.LdindRef, op == il.Ldobj:
		t.push(t.load(t.accessed(in), t.popPointee()))
	case il.StindRef <= op && op <= il.StindR8, op == il.StindI, op == il.Stobj:
		value := t.pop()
		t.store(t.accessed(in), t.popPointee(), value)
	case op == il.Initobj:
		t.zero(t.accessed(in), t.popPointee())
	case op == il.Cpobj:
		value := t.view(t.accessed(in), t.popPointee())
		t.store(t.accessed(in), t.popPointee(), value)
	case op == il.Cpblk:
		t.moveBytes()
	case op == il.Initblk:
		t.fillBytes()
	case op == il.Localloc:
		t.stackAlloc()
	case il.Ldfld <= op && op <= il.Stsfld:
		f := operandOf[*types.Field](t, in.Token())
		t.checkAccess(f)
		t.fieldInstruction(op, f)
	case op == il.Ldlen:
		t.pushValue(t.widen(t.length(t.popAddress()), true))
	case il.LdelemI1 <= op && op <= il.LdelemRef, op == il.Ldelem:
		t.loadElement(t.accessed(in))
	case il.StelemI <= op && op <= il.StelemRef, op == il.Stelem:
		t.storeElement(t.accessed(in))
	case op == il.Ldelema:
		t.elementAddress(t.accessed(in))
	default:
		return false
	}
	return true
}

const maxUnrolledBlock = 64

// moveBytes pops (to, from, size).
func (t *translator) moveBytes() {
	size := t.widen(t.popInteger(), true)
	from := t.popAddress()
	to := t.popAddress()
	t.guard(ir.GuardMove, nil, managedFlag(to)&managedFlag(from), to, from, size)
	t.op(ir.OpMove, ir.Void, to, from, size)
}

// fillBytes pops (to, byte, size).
func (t *translator) fillBytes() {
	size := t.widen(t.popInteger(), true)
	value := t.narrow(t.popInteger())
	to := t.popAddress()
	if value.IsConst(0) {
		t.guard(ir.GuardClear, nil, managedFlag(to), to, size)
	} else {
		t.guard(ir.GuardWrite, nil, managedFlag(to), to, size)
	}
	if value.IsConst(0) && size.Op == ir.OpConst && size.Uint()-1 < maxUnrolledBlock {
		t.checkNull(to)
		t.op(ir.OpZero, ir.Void, to).Int = size.Int
		return
	}
	t.op(ir.OpFill, ir.Void, to, value, size)
}

func (t *translator) stackAlloc() {
	size := t.widen(t.popInteger(), true)
	flags := ir.Flags(0)
	if t.enclosingHandler(int(t.pos.Offset)) >= 0 {
		invalid("localloc is inside a handler")
	}
	if t.body.InitLocals {
		flags = ir.Zeroed
	}
	t.pushValue(t.flagged(ir.OpStackAlloc, ir.Ptr, flags, size))
}

func (t *translator) fieldInstruction(op il.Opcode, f *types.Field) {
	var value item
	if op == il.Stfld || op == il.Stsfld {
		value = t.pop()
	}
	var p place
	switch isInstanceForm := op <= il.Stfld; {
	case f.IsStatic() && isInstanceForm:
		t.pop()
		fallthrough
	case f.IsStatic():
		p = t.staticPlace(f)
	case !isInstanceForm:
		invalid("an instance field is used as a static one")
	case op == il.Ldfld && t.top(1)[0].shape != nil:
		t.push(t.fieldOfValue(t.pop(), f))
		return
	default:
		p = instancePlace(t.popAddress(), f)
		if op == il.Stfld && p.offset == abi.LengthOffset {
			t.guardClass(ir.GuardFirstField, p.base, f.Owner())
		} else {
			t.guardClass(ir.GuardClass, p.base, f.Owner())
		}
	}
	p.flags |= t.volatile
	switch op {
	case il.Ldfld, il.Ldsfld:
		t.push(t.loadField(f, p))
	case il.Stfld, il.Stsfld:
		t.store(t.fieldShape(f), p, value)
	default:
		if p.flags.Has(ir.MayFault) {
			t.checkNull(p.base)
			t.pushValue(t.interior(p.base, p.offset))
		} else {
			t.pushValue(t.addressOf(p))
		}
	}
}

// fieldShape does not load the type of a reference field, which may be in an assembly that is missing.
func (t *translator) fieldShape(f *types.Field) *shape {
	if kind, _ := f.ScalarKind(); kind == types.Class && !t.Optimize {
		return t.shape(t.core.Object)
	}
	return t.shape(f.Type())
}

func (t *translator) loadField(f *types.Field, p place) item {
	s := t.fieldShape(f)
	switch owner := f.Owner(); {
	case !f.IsStatic():
		if f.Name() == "_length" && (owner.Definition() == t.core.Span || owner.Definition() == t.core.ReadOnlySpan) {
			p.flags |= ir.NonNegative
		} else if owner == t.core.String && f.Name() == "_stringLength" {
			return scalar(t.length(p.base))
		}
	case owner == t.core.String && f.Name() == "Empty":
		return object(t.f.Symbol(ir.Ref, ir.SymString, types.Literal("")), owner)
	case owner.Is("System", "BitConverter") && f.Name() == "IsLittleEndian":
		return scalar(t.int32(1))
	case t.isFrozen(f):
		return t.loadFrozen(f, s, p)
	}
	return t.load(s, p)
}

// isFrozen reports whether a static field has its final value.
func (im *Importer) isFrozen(f *types.Field) bool {
	return im.Facts != nil && f.Flags().Has(metadata.FieldInitOnly) && !f.Flags().Has(metadata.FieldHasRVA) &&
		!f.IsThreadStatic() && f.Owner().Initializer() != nil && im.Facts.IsInitialized(f.Owner())
}

func (t *translator) loadFrozen(f *types.Field, s *shape, p place) item {
	if s.inMemory || s.hasRefs {
		if !s.isStruct && t.Facts.StaticClass(f) != nil {
			p.flags |= ir.NonNull | ir.Invariant
		}
		return t.load(s, p)
	}
	it := t.zeroItem(s)
	bytes := t.Facts.StaticBytes(f)
	for i, part := range s.parts {
		it.parts[i] = t.f.ConstAt(part.mem, bytes[part.offset:])
	}
	return it
}

func instancePlace(base *ir.Value, f *types.Field) place {
	p := place{base: base, offset: f.Offset(), flags: ir.MayFault, field: f}
	p.isIndirect = f.Owner().IsValueType()
	if !p.isIndirect {
		p.offset += abi.FieldsOffset
	}
	return p
}

func (t *translator) staticPlace(f *types.Field) place {
	owner := f.Owner()
	if owner.IsOpen() || f.Flags().Has(metadata.FieldLiteral) {
		panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + owner.FullName() + "." + f.Name() + "'."})
	}
	owner.Load()
	if a := owner.Assembly(); a != t.method.Assembly() && !a.IsFramework() {
		t.initialize(a.Global())
	}
	t.initialize(owner)
	switch {
	case f.Flags().Has(metadata.FieldHasRVA):
		return place{base: t.imageData(f), field: f}
	case f.IsThreadStatic():
		distance := t.loadScalar(ir.I64, invariant(t.f.Symbol(ir.Ptr, ir.SymThreadStatic, f), 0, 0))
		return place{base: t.flagged(ir.OpAdd, ir.Byref, ir.NonNull, t.f.NewValue(ir.OpContext, ir.Ptr), distance), field: f}
	}
	return place{base: t.f.Symbol(ir.Byref, ir.SymStatic, f), field: f}
}

func (t *translator) imageData(f *types.Field) *ir.Value {
	return t.loadScalar(ir.Byref, invariant(t.f.Symbol(ir.Ptr, ir.SymImageData, f), 0, ir.NonNull))
}

// fieldOfValue reads a field of a struct that is on the stack.
func (t *translator) fieldOfValue(it item, f *types.Field) item {
	p := place{base: it.parts[0], offset: f.Offset(), field: f}
	if !it.shape.inMemory {
		p.base = t.temp(it.shape).base
		t.store(it.shape, place{base: p.base}, it)
	}
	return t.load(t.fieldShape(f), p)
}
