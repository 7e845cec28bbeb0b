package intrinsic

import (
	"math"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/importer/simd"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

const intrinsicsNamespace = "System.Runtime.Intrinsics"

// IsVectorClass reports whether a class of CoreLib is one of its portable vectors, or belongs with them.
func IsVectorClass(class *types.Type) bool {
	return class.Namespace() == intrinsicsNamespace || class.Namespace() == "System.Numerics" && strings.HasPrefix(class.Name(), "Vector")
}

// laneOf gives Void for a type that is no number.
func laneOf(t *types.Type) simd.Lane {
	kind := t.Underlying().Kind()
	if !kind.IsPrimitive() {
		return simd.Lane{}
	}
	lane := irgen.MemoryType(kind)
	isUnsigned := lane == ir.U8 || lane == ir.U16 || kind == types.UInt32 || kind == types.UInt64 || kind == types.UIntPtr
	return simd.Lane{Mem: lane, Unsigned: isUnsigned}
}

// vectorOf describes a type that lives in a vector register, and gives the zero Kind for any other.
func vectorOf(t *types.Type) simd.Kind {
	switch vector := irgen.VectorType(t); {
	case vector == ir.Void:
		return simd.Kind{}
	case t.IsGeneric():
		return simd.Kind{Lane: laneOf(t.Args()[0]), Vector: vector}
	default:
		return simd.Kind{Lane: simd.Lane{Mem: ir.F32}, Vector: vector}
	}
}

func simdKind(t *types.Type) simd.Kind {
	if t.Kind() == types.Pointer || t.Kind() == types.ByRef {
		return simd.Kind{Lane: laneOf(t.Elem()), IsPointer: true}
	}
	if vector := vectorOf(t); vector.Vector != ir.Void {
		return vector
	}
	return simd.Kind{Lane: laneOf(t)}
}

func describeCall(m *types.Method) simd.Call {
	c := simd.Call{Name: m.Name(), Result: simdKind(m.Signature().Return)}
	for _, param := range m.Signature().Params {
		c.Params = append(c.Params, simdKind(param))
	}
	return c
}

// findPortable is Find for the portable vector classes.
func findPortable(m *types.Method) Expansion {
	class := m.Owner().Name()
	self := vectorOf(m.Owner())
	hasVectors := m.Owner().Universe().HasVectors
	switch {
	case m.Name() == "get_IsHardwareAccelerated":
		return always(hasVectors && class != "Vector64" && class != "Vector512")
	case !hasVectors || !m.IsStatic() || self.Vector != ir.Void && !m.Owner().IsGeneric():
		return nil
	case self.Vector != ir.Void && m.Name() == "get_IsSupported":
		return alwaysTrue
	case self.Vector != ir.Void && m.Name() == "get_Count":
		return func(c *Call) Result { return value(c.B.Int32(self.Vector.Size() / self.Mem.Size())) }
	case self.Vector == ir.Void && class != "Vector" && class != "Vector128" && class != "Vector256":
		return nil
	}
	expansion := simd.Portable(m.Name())
	if expansion == nil || !hasPortableSignature(m) {
		return nil
	}
	described := describeCall(m)
	return func(c *Call) Result { return expandVector(c, described, expansion) }
}

func always(answer bool) Expansion {
	if answer {
		return alwaysTrue
	}
	return alwaysFalse
}

// hasPortableSignature reports whether a method takes or gives a vector, and has no type that package simd does not know.
func hasPortableSignature(m *types.Method) (hasVector bool) {
	for _, t := range append(slices.Clip(m.Signature().Params), m.Signature().Return) {
		kind := simdKind(t)
		if kind.Mem == ir.Void && t.Kind() != types.Void || kind.Vector != ir.Void && !t.IsGeneric() && !simd.IsConversion(m.Name()) {
			return false
		}
		hasVector = hasVector || kind.Vector != ir.Void
	}
	return hasVector
}

// findHardware is Find for the classes of one processor.
func findHardware(m *types.Method) Expansion {
	class := m.Owner()
	if class.Name() == "X64" {
		class = class.Enclosing()
	}
	isSupported := class.Universe().HasVectors && class.Namespace() == intrinsicsNamespace+".X86" && simd.IsX86Class(class.Name())
	switch {
	case m.Name() == "get_IsSupported":
		return always(isSupported)
	case !isSupported && m.IsPublic() && m.IsStatic():
		return Unsupported
	case !isSupported || simd.X86(m.Name()) == nil:
		return nil
	}
	described := describeCall(m)
	expansion := simd.X86(m.Name())
	return func(c *Call) Result {
		switch {
		case !described.NeedsConstant() || c.Args[len(c.Args)-1].Value().Op == ir.OpConst:
			return expandVector(c, described, expansion)
		case !c.IsOwnBody:
			return declined
		}
		expandForEachByte(c, described, expansion)
		return void
	}
}

func expandVector(c *Call, call simd.Call, expansion simd.Expansion) Result {
	call.F, call.Emit = c.B.F, c.emitMarked
	for i, arg := range c.Args {
		call.Args = append(call.Args, c.Mem.Coerce(arg, c.Proto.Params[i], true).Parts[0])
	}
	if strings.HasPrefix(call.Name, "LoadAligned") || strings.HasPrefix(call.Name, "StoreAligned") {
		checkAlignment(c.B, call)
	}
	parts, ok := expansion(&call)
	if !ok {
		return declined
	}
	var result irgen.Item
	if c.Proto.Result.IsStruct {
		result.Shape = c.Proto.Result
	}
	copy(result.Parts[:], parts)
	return item(result)
}

// emitMarked emits a value of package simd, and first tells the Marker of a load or store.
func (c *Call) emitMarked(v *ir.Value) *ir.Value {
	if v.Op == ir.OpLoad || v.Op == ir.OpStore {
		kind := ir.GuardRead
		if v.Op == ir.OpStore {
			kind = ir.GuardWrite
		}
		c.B.Marker.Access(kind, &irgen.Shape{Type: c.Mem.Core.UInt8, Size: mem.Size(v.Mem.Size())}, irgen.Pointee(v.Args[0]))
	}
	return c.B.Emit(v)
}

// checkAlignment throws what .NET makes of the processor's fault, which the ordinary access that follows would not raise.
func checkAlignment(b *irgen.Builder, call simd.Call) {
	size := call.Result.Vector.Size()
	for _, param := range call.Params {
		size = max(size, param.Vector.Size())
	}
	address := call.Args[slices.IndexFunc(call.Params, func(k simd.Kind) bool { return k.IsPointer })]
	b.Check(b.IsZero(b.Op(ir.OpAnd, ir.I64, address, b.Word(size-1))), abi.FaultNullReference)
}

// expandForEachByte writes the body of a method whose instruction takes the last argument as an immediate: a switch with
// the instruction for each value.
func expandForEachByte(c *Call, call simd.Call, expansion simd.Expansion) {
	b := c.B
	last := &c.Args[len(c.Args)-1]
	from := b.Block
	b.End(ir.OpSwitch, last.Value())
	for immediate := range math.MaxUint8 + 1 {
		b.Block = b.NewBlock(from.Handler)
		from.AddEdge(b.Block)
		from.Cases = append(from.Cases, int32(immediate))
		*last = irgen.Scalar(b.Int32(immediate))
		result := expandVector(c, call, expansion)
		if result.IsDeclined {
			irgen.Invalid("an instruction does not take one of its immediates")
		}
		c.Host.Return(result.Item)
	}
}
