package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A shape says how values of a type are held and passed.
type shape struct {
	t *types.Type
	// parts lists the scalars that a value travels as. It is empty for void, and if inMemory.
	parts    []part
	isStruct bool
	inMemory bool
	hasRefs  bool
	size     int
}

type part struct {
	offset int
	mem    ir.Type
}

// hasPadding reports whether the parts leave out some of the bytes.
func (s *shape) hasPadding() bool {
	covered := 0
	for _, part := range s.parts {
		covered += part.mem.Size()
	}
	return !s.inMemory && covered < s.size
}

var memoryTypes = [...]ir.Type{
	types.Boolean: ir.U8, types.Char: ir.U16, types.Int8: ir.I8, types.UInt8: ir.U8, types.Int16: ir.I16,
	types.UInt16: ir.U16, types.Int32: ir.I32, types.UInt32: ir.I32, types.Int64: ir.I64, types.UInt64: ir.I64,
	types.Float32: ir.F32, types.Float64: ir.F64, types.IntPtr: ir.I64, types.UIntPtr: ir.I64,
	types.Pointer: ir.Ptr, types.FunctionPointer: ir.Ptr, types.ByRef: ir.Byref,
	types.Class: ir.Ref, types.Array: ir.Ref, types.Vector: ir.Ref, types.MethodParam: ir.Void,
}

func (im *Importer) shape(t *types.Type) *shape {
	if s := im.shapes[t]; s != nil {
		return s
	}
	s := &shape{t: t, size: t.Size(), hasRefs: t.ContainsReferences()}
	switch kind := t.Underlying().Kind(); {
	case vectorOf(t).Vector != ir.Void:
		s.parts = []part{{0, vectorOf(t).Vector}}
		s.isStruct = true
	case kind == types.ValueType:
		s.isStruct = true
		s.parts = im.fieldParts(t)
		if s.parts == nil {
			s.parts = wordParts(t.Layout())
		}
		s.inMemory = s.parts == nil
	case t.IsParam():
		invalid("it uses an open generic parameter")
	case kind != types.Void:
		s.parts = []part{{0, memoryTypes[kind]}}
	}
	im.shapes[t] = s
	return s
}

// fieldParts returns the scalars in a struct's fields, or nil if there are too many or they do not hold all of it.
func (im *Importer) fieldParts(t *types.Type) (parts []part) {
	layout := t.Layout()
	if layout.Explicit || layout.HasExplicitSize || layout.Repeat > 0 || layout.Size > ir.MaxResults*mem.WordSize {
		return nil
	}
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		if kind, isScalar := f.ScalarKind(); isScalar {
			parts = append(parts, part{f.Offset(), memoryTypes[kind]})
			continue
		}
		inner := im.shape(f.Type())
		if inner.inMemory {
			return nil
		}
		for _, p := range inner.parts {
			parts = append(parts, part{f.Offset() + p.offset, p.mem})
		}
	}
	if len(parts) > ir.MaxResults {
		return nil
	}
	return parts
}

// wordParts cuts a struct into words and a smaller rest, or returns nil if that makes too many.
func wordParts(layout *types.Layout) (parts []part) {
	offset := 0
	for _, t := range [...]ir.Type{ir.I64, ir.I32, ir.U16, ir.U8} {
		for ; layout.Size-offset >= t.Size(); offset += t.Size() {
			switch {
			case len(parts) == ir.MaxResults:
				return nil
			case slices.Contains(layout.Refs, offset):
				parts = append(parts, part{offset, ir.Ref})
			case slices.Contains(layout.ByRefs, offset):
				parts = append(parts, part{offset, ir.Byref})
			default:
				parts = append(parts, part{offset, t})
			}
		}
	}
	return parts
}

// A prototype is a signature in terms of shapes, this included.
type prototype struct {
	params []*shape
	result *shape
	call   *ir.Call
}

func (im *Importer) prototype(params []*types.Type, result *types.Type) prototype {
	p := prototype{params: make([]*shape, len(params)), result: im.shape(result)}
	lowered := &ir.Signature{Params: make([]ir.Param, 0, len(params)+1)}
	for i, param := range params {
		s := im.shape(param)
		p.params[i] = s
		if s.inMemory {
			lowered.Params = append(lowered.Params, ir.Param{Type: ir.Memory, Size: int32(s.size)})
		} else if len(s.parts) == 0 {
			invalid("a parameter is void")
		}
		for _, part := range s.parts {
			lowered.Params = append(lowered.Params, ir.Param{Type: part.mem.Widened()})
		}
	}
	if p.result.inMemory {
		lowered.Params = append(lowered.Params, ir.Param{Type: ir.Byref})
	}
	for _, part := range p.result.parts {
		lowered.Results = append(lowered.Results, part.mem.Widened())
	}
	p.call = &ir.Call{Signature: lowered}
	return p
}

// A callee is what the importer remembers of a method.
type callee struct {
	prototype
	intrinsic intrinsic
	summary   *ir.Callee // nil until the optimizer needs it
}

func (im *Importer) callee(m *types.Method) *callee {
	c := im.callees[m]
	if c == nil {
		c = &callee{prototype: im.prototype(m.AllParams(), m.Signature().Return), intrinsic: findIntrinsic(m)}
		im.callees[m] = c
	}
	return c
}
