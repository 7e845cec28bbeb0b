package importer

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A variable is an argument or an IL local.
type variable struct {
	shape *irgen.Shape
	// place has no base if the variable never changes, and is simply its value.
	place  irgen.Place
	value  irgen.Item
	number Variable
}

// variables are those of one method.
type variables struct {
	im   *Importer
	unit *unit
	b    *irgen.Builder
	mem  *irgen.Memory

	args, locals []variable
	// resultBuffer holds the address for a result that stays in memory.
	resultBuffer variable
}

// receive returns the method's arguments, and notes the address for its result if it has one.
func (vs *variables) receive() []irgen.Item {
	proto := vs.unit.proto
	items := vs.im.scratch.items.take(len(proto.Params))
	index := 0
	for i, s := range proto.Params {
		items[i].Class = s.Type
		if s.IsStruct {
			items[i] = irgen.Item{Shape: s}
		}
		if s.InMemory {
			items[i].Parts[0] = vs.memoryParam(index, s)
			index++
		}
		for j, part := range s.Parts {
			items[i].Parts[j] = vs.scalarParam(index, part.Mem)
			index++
		}
		if !vs.unit.isInlined() && s.Type.IsReference() {
			vs.im.noteClass(items[i].Parts[0], s.Type)
		}
	}
	if proto.Result.InMemory {
		vs.resultBuffer = variable{shape: vs.mem.Shape(proto.Result.Type.ByRef()), value: irgen.Scalar(vs.scalarParam(index, ir.Byref))}
	}
	return items
}

func (vs *variables) scalarParam(index int, mem ir.Type) *ir.Value {
	if vs.unit.isInlined() {
		return vs.unit.call.Args[index]
	}
	v := vs.b.Op(ir.OpParam, mem.Widened())
	v.Int, v.Mem = int64(index), mem
	return v
}

// memoryParam returns the address of a struct that is passed in memory.
func (vs *variables) memoryParam(index int, s *irgen.Shape) *ir.Value {
	if vs.unit.isInlined() {
		return vs.unit.call.Args[index]
	}
	local := vs.b.F.NewLocal(s.Size, mem.WordSize)
	local.Param, local.Type = int32(index+1), s.Type
	return local.Addr
}

// declare gives the arguments and locals their places, and their first values.
func (vs *variables) declare(code *reader, args []irgen.Item) {
	isInlined := vs.unit.isInlined()
	all := vs.im.scratch.variables.take(len(args) + len(code.body.Variables))
	vs.args, vs.locals = all[:len(args)], all[len(args):]
	for i, arg := range args {
		v := &vs.args[i]
		*v = variable{shape: vs.unit.proto.Params[i], value: arg, number: Variable(i)}
		isChanged := i >= 64 || code.changedArgs&(1<<i) != 0
		switch {
		case !isInlined && v.shape.InMemory:
			v.place.Base = arg.Parts[0]
		case !isInlined || isChanged || v.shape.InMemory || len(code.body.Clauses) > 0:
			vs.keepInMemory(v)
		}
	}
	if !isInlined && vs.resultBuffer.shape != nil {
		vs.keepInMemory(&vs.resultBuffer)
	}
	for i, declared := range code.body.Variables {
		vs.locals[i] = vs.newLocal(declared, code.body.InitLocals)
		vs.locals[i].number = Variable(len(args) + i)
	}
	if !isInlined {
		vs.b.F.SharedLocals = len(vs.b.F.Locals)
		for _, local := range vs.b.F.Locals {
			local.Shared = vs.unit.isResuming
		}
	}
}

func (vs *variables) newLocal(declared types.Variable, isZeroed bool) variable {
	s := vs.mem.Shape(declared.Type)
	if s.Size == 0 {
		irgen.Invalid("a local is void")
	}
	v := variable{shape: s, place: vs.mem.Temp(s)}
	if local := v.place.Base.Local; declared.Pinned {
		local.Pinned, local.Role = true, ir.PinningLocal
	}
	if !vs.unit.isResuming && (isZeroed || s.HasRefs || declared.Type.ContainsByRefs()) {
		vs.mem.Zero(s, v.place)
	}
	return v
}

func (vs *variables) keepInMemory(v *variable) {
	v.place = vs.mem.Temp(v.shape)
	if !vs.unit.isResuming {
		vs.mem.Store(v.shape, v.place, v.value)
	}
}

func (vs *variables) read(v *variable) irgen.Item {
	if v.place.Base == nil {
		return v.value
	}
	return vs.mem.Load(v.shape, v.place)
}

func (vs *variables) resultAddress() *ir.Value { return vs.read(&vs.resultBuffer).Value() }

// named returns the variable that an instruction reads, writes or takes the address of.
func (vs *variables) named(in il.Instruction) *variable {
	among := vs.locals
	if in.Op == il.Ldarg || in.Op == il.Ldarga || in.Op == il.Starg {
		among = vs.args
	}
	if in.Int() >= int64(len(among)) {
		irgen.Invalid("there is no such argument or local")
	}
	return &among[in.Int()]
}
