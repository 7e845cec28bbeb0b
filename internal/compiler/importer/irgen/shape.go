package irgen

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Shape says how values of a type are held and passed.
type Shape struct {
	Type *types.Type
	// Parts lists the scalars that a value travels as. It is empty for void, and if InMemory.
	Parts    []Part
	IsStruct bool
	InMemory bool
	HasRefs  bool
	Size     mem.Size
}

// A Part is one scalar of a value.
type Part struct {
	Offset mem.Offset
	Mem    ir.Type
}

// HasPadding reports whether the parts leave out some of the bytes.
func (s *Shape) HasPadding() bool {
	covered := 0
	for _, part := range s.Parts {
		covered += part.Mem.Size()
	}
	return !s.InMemory && covered < int(s.Size)
}

var memoryTypes = [...]ir.Type{
	types.Boolean: ir.U8, types.Char: ir.U16, types.Int8: ir.I8, types.UInt8: ir.U8, types.Int16: ir.I16,
	types.UInt16: ir.U16, types.Int32: ir.I32, types.UInt32: ir.I32, types.Int64: ir.I64, types.UInt64: ir.I64,
	types.Float32: ir.F32, types.Float64: ir.F64, types.IntPtr: ir.I64, types.UIntPtr: ir.I64,
	types.Pointer: ir.Ptr, types.FunctionPointer: ir.Ptr, types.ByRef: ir.Byref,
	types.Class: ir.Ref, types.Array: ir.Ref, types.Vector: ir.Ref, types.MethodParam: ir.Void,
}

// MemoryType returns the type of a location that holds a scalar of some kind.
func MemoryType(kind types.Kind) ir.Type { return memoryTypes[kind] }

// Shapes works out the shapes of types, and remembers them. The zero value is ready.
type Shapes struct{ known map[*types.Type]*Shape }

// Forget empties it. The shapes of one function must all come from before, or all from after.
func (ss *Shapes) Forget() { clear(ss.known) }

// Of returns the shape of a type.
func (ss *Shapes) Of(t *types.Type) *Shape {
	if s := ss.known[t]; s != nil {
		return s
	}
	s := &Shape{Type: t, Size: t.Size(), HasRefs: t.ContainsReferences()}
	switch kind := t.Underlying().Kind(); {
	case VectorType(t) != ir.Void:
		s.Parts = []Part{{0, VectorType(t)}}
		s.IsStruct = true
	case kind == types.ValueType:
		s.IsStruct = true
		s.Parts = ss.fieldParts(t)
		if s.Parts == nil {
			s.Parts = wordParts(t.Layout())
		}
		s.InMemory = s.Parts == nil
	case t.IsParam():
		Invalid("it uses an open generic parameter")
	case kind != types.Void:
		s.Parts = []Part{{0, memoryTypes[kind]}}
	}
	if ss.known == nil {
		ss.known = map[*types.Type]*Shape{}
	}
	ss.known[t] = s
	return s
}

// fieldParts returns the scalars in a struct's fields, or nil if there are too many or they do not hold all of it.
func (ss *Shapes) fieldParts(t *types.Type) (parts []Part) {
	layout := t.Layout()
	if layout.Explicit || layout.HasExplicitSize || layout.Repeat > 0 || layout.Size > ir.MaxResults*mem.WordSize {
		return nil
	}
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		if kind, isScalar := f.ScalarKind(); isScalar {
			parts = append(parts, Part{f.Offset(), memoryTypes[kind]})
			continue
		}
		inner := ss.Of(f.Type())
		if inner.InMemory {
			return nil
		}
		for _, p := range inner.Parts {
			parts = append(parts, Part{f.Offset() + p.Offset, p.Mem})
		}
	}
	if len(parts) > ir.MaxResults {
		return nil
	}
	return parts
}

// wordParts cuts a struct into words and a smaller rest, or returns nil if that makes too many.
func wordParts(layout *types.Layout) (parts []Part) {
	offset := 0
	for _, t := range [...]ir.Type{ir.I64, ir.I32, ir.U16, ir.U8} {
		for ; int(layout.Size)-offset >= t.Size(); offset += t.Size() {
			switch {
			case len(parts) == ir.MaxResults:
				return nil
			case slices.Contains(layout.Refs, mem.Offset(offset)):
				parts = append(parts, Part{mem.Offset(offset), ir.Ref})
			case slices.Contains(layout.ByRefs, mem.Offset(offset)):
				parts = append(parts, Part{mem.Offset(offset), ir.Byref})
			default:
				parts = append(parts, Part{mem.Offset(offset), t})
			}
		}
	}
	return parts
}

// A Prototype is a signature in terms of shapes, this included.
type Prototype struct {
	Params []*Shape
	Result *Shape
	Call   *ir.Call
}

// Prototype returns the prototype for some parameters and a result.
func (ss *Shapes) Prototype(params []*types.Type, result *types.Type) Prototype {
	p := Prototype{Params: make([]*Shape, len(params)), Result: ss.Of(result)}
	lowered := &ir.Signature{Params: make([]ir.Param, 0, len(params)+1)}
	for i, param := range params {
		s := ss.Of(param)
		p.Params[i] = s
		if s.InMemory {
			lowered.Params = append(lowered.Params, ir.Param{Type: ir.Memory, Size: int32(s.Size)})
		} else if len(s.Parts) == 0 {
			Invalid("a parameter is void")
		}
		for _, part := range s.Parts {
			lowered.Params = append(lowered.Params, ir.Param{Type: part.Mem.Widened()})
		}
	}
	if p.Result.InMemory {
		lowered.Params = append(lowered.Params, ir.Param{Type: ir.Byref})
	}
	for _, part := range p.Result.Parts {
		lowered.Results = append(lowered.Results, part.Mem.Widened())
	}
	p.Call = &ir.Call{Signature: lowered}
	return p
}

// VectorType returns the type in memory of a struct that lives in a vector register, and Void for any other.
func VectorType(t *types.Type) ir.Type {
	if !t.Universe().HasVectors || t.Kind() != types.ValueType || !t.Assembly().IsCoreLib() {
		return ir.Void
	}
	var vector ir.Type
	switch {
	case t.Is(contract.Vector2):
		vector = ir.V64
	case t.Is(contract.Vector3):
		vector = ir.V96
	case t.Is(contract.Vector4), t.Is(contract.Quaternion), t.Is(contract.Plane), t.Is(contract.Vector128):
		vector = ir.V128
	case t.Is(contract.Vector256), t.Is(contract.Vector):
		vector = ir.V256
	default:
		return ir.Void
	}
	if t.IsGeneric() && (t.IsOpen() || !isLaneType(t.Args()[0])) {
		return ir.Void
	}
	return vector
}

func isLaneType(t *types.Type) bool {
	return t.Kind().IsPrimitive() && t.Kind() != types.Boolean && t.Kind() != types.Char
}
