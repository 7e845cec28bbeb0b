package importer

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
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
func (t *translator) accessed(in il.Instruction) *irgen.Shape {
	switch kind := impliedKinds[in.Op]; kind {
	case 0:
		s := t.mem.Shape(t.il.typeOperand(in))
		if s.Size == 0 {
			irgen.Invalid("void is read or written")
		}
		return s
	case types.Class:
		return t.mem.Shape(t.mem.Core.Object)
	default:
		return t.mem.Shape(t.im.u.Primitive(kind))
	}
}

func (t *translator) popPointee() irgen.Place {
	p := irgen.Pointee(t.stack.popAddress())
	p.Flags |= t.il.prefixes.volatile
	return p
}

// memoryInstruction translates an instruction that reads or writes memory, and reports whether it was one.
func (t *translator) memoryInstruction(in il.Instruction) bool {
	switch op := in.Op; {
	case il.LdindI1 <= op && op <= il.LdindRef, op == il.Ldobj:
		t.stack.push(t.mem.Load(t.accessed(in), t.popPointee()))
	case il.StindRef <= op && op <= il.StindR8, op == il.StindI, op == il.Stobj:
		value := t.stack.pop()
		t.mem.Store(t.accessed(in), t.popPointee(), value)
	case op == il.Initobj:
		t.mem.Zero(t.accessed(in), t.popPointee())
	case op == il.Cpobj:
		value := t.mem.View(t.accessed(in), t.popPointee())
		t.mem.Store(t.accessed(in), t.popPointee(), value)
	case op == il.Cpblk:
		t.copyBlock()
	case op == il.Initblk:
		t.fillBlock()
	case op == il.Localloc:
		t.stackAlloc()
	case il.Ldfld <= op && op <= il.Stsfld:
		t.fields.translate(op, t.members.field(in))
	case op == il.Ldlen:
		t.stack.pushValue(t.b.Widen(t.b.Length(t.stack.popAddress()), true))
	case il.LdelemI1 <= op && op <= il.LdelemRef, op == il.Ldelem:
		t.arrays.loadElement(t.accessed(in))
	case il.StelemI <= op && op <= il.StelemRef, op == il.Stelem:
		t.arrays.storeElement(t.accessed(in))
	case op == il.Ldelema:
		t.arrays.elementAddress(t.accessed(in))
	default:
		return false
	}
	return true
}

func (t *translator) copyBlock() {
	size := t.b.Widen(t.stack.popInteger(), true)
	from := t.stack.popAddress()
	to := t.stack.popAddress()
	t.mem.Move(to, from, size, 0)
}

func (t *translator) fillBlock() {
	size := t.b.Widen(t.stack.popInteger(), true)
	value := t.b.Narrow(t.stack.popInteger())
	to := t.stack.popAddress()
	t.mem.Fill(to, value, size)
}

func (t *translator) stackAlloc() {
	size := t.b.Widen(t.stack.popInteger(), true)
	flags := ir.Flags(0)
	if t.il.enclosingHandler(int(t.b.Pos.Offset)) >= 0 {
		irgen.Invalid("localloc is inside a handler")
	}
	if t.il.body.InitLocals {
		flags = ir.Zeroed
	}
	t.stack.pushValue(t.b.Flagged(ir.OpStackAlloc, ir.Ptr, flags, size))
}
