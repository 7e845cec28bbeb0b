package importer

import (
	"math"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/simd"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

const intrinsicsNamespace = "System.Runtime.Intrinsics"

// laneOf gives Void for a type that is no number.
func laneOf(t *types.Type) simd.Lane {
	kind := t.Underlying().Kind()
	if !kind.IsPrimitive() {
		return simd.Lane{}
	}
	mem := memoryTypes[kind]
	return simd.Lane{Mem: mem, Unsigned: mem == ir.U8 || mem == ir.U16 || kind == types.UInt32 || kind == types.UInt64 || kind == types.UIntPtr}
}

// vectorOf describes a type that lives in a vector register, and gives the zero Kind for any other.
func vectorOf(t *types.Type) simd.Kind {
	if !t.Universe().HasVectors || t.Kind() != types.ValueType || !t.Assembly().IsCoreLib() {
		return simd.Kind{}
	}
	var vector ir.Type
	switch t.Name() {
	case "Vector2":
		vector = ir.V64
	case "Vector3":
		vector = ir.V96
	case "Vector4", "Quaternion", "Plane", "Vector128`1":
		vector = ir.V128
	case "Vector256`1", "Vector`1":
		vector = ir.V256
	default:
		return simd.Kind{}
	}
	if !t.IsGeneric() {
		return simd.Kind{Lane: simd.Lane{Mem: ir.F32}, Vector: vector}
	}
	if t.IsOpen() || !isLaneType(t.Args()[0]) {
		return simd.Kind{}
	}
	return simd.Kind{Lane: laneOf(t.Args()[0]), Vector: vector}
}

func isLaneType(t *types.Type) bool {
	return t.Kind().IsPrimitive() && t.Kind() != types.Boolean && t.Kind() != types.Char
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

// vectorIntrinsic is for the portable vector classes.
func vectorIntrinsic(m *types.Method) intrinsic {
	switch owner, self := m.Owner().Name(), vectorOf(m.Owner()); {
	case m.Name() == "get_IsHardwareAccelerated":
		return verdict(func(*types.Method) bool {
			return m.Owner().Universe().HasVectors && owner != "Vector64" && owner != "Vector512"
		})
	case !m.Owner().Universe().HasVectors || !m.IsStatic() || self.Vector != ir.Void && !m.Owner().IsGeneric():
		return nil
	case self.Vector != ir.Void && m.Name() == "get_IsSupported":
		return constant(1)
	case self.Vector != ir.Void && m.Name() == "get_Count":
		return constant(self.Vector.Size() / self.Mem.Size())
	case self.Vector == ir.Void && owner != "Vector" && owner != "Vector128" && owner != "Vector256":
		return nil
	}
	expansion := simd.Portable(m.Name())
	hasVector := false
	if expansion == nil {
		return nil
	}
	for _, t := range append(slices.Clip(m.Signature().Params), m.Signature().Return) {
		kind := simdKind(t)
		if kind.Mem == ir.Void && t.Kind() != types.Void || kind.Vector != ir.Void && !t.IsGeneric() && !simd.IsConversion(m.Name()) {
			return nil
		}
		hasVector = hasVector || kind.Vector != ir.Void
	}
	if !hasVector {
		return nil
	}
	c := describeCall(m)
	return func(t *translator, m *types.Method) bool { return t.expandCall(m, c, expansion) }
}

// hardwareIntrinsic is for the classes of one processor.
func hardwareIntrinsic(m *types.Method) intrinsic {
	class := m.Owner()
	if class.Name() == "X64" {
		class = class.Enclosing()
	}
	isSupported := class.Universe().HasVectors && class.Namespace() == intrinsicsNamespace+".X86" && simd.IsX86Class(class.Name())
	switch {
	case m.Name() == "get_IsSupported":
		return verdict(func(*types.Method) bool { return isSupported })
	case !isSupported && m.IsPublic() && m.IsStatic():
		return unsupported
	case !isSupported || simd.X86(m.Name()) == nil:
		return nil
	}
	c := describeCall(m)
	expansion := simd.X86(m.Name())
	return func(t *translator, m *types.Method) bool {
		if !c.NeedsConstant() || t.top(1)[0].value().Op == ir.OpConst {
			return t.expandCall(m, c, expansion)
		}
		if t.body == nil {
			t.forEachByte(func() { t.expandCall(m, c, expansion) })
		}
		return t.body == nil
	}
}

func (t *translator) expandCall(m *types.Method, c simd.Call, expansion simd.Expansion) bool {
	p := t.callee(m).prototype
	c.F, c.Emit = t.f, t.emit
	for i, arg := range t.top(len(p.params)) {
		c.Args = append(c.Args, t.coerce(arg, p.params[i], true).parts[0])
	}
	if strings.HasPrefix(c.Name, "LoadAligned") || strings.HasPrefix(c.Name, "StoreAligned") {
		t.checkAlignment(c)
	}
	results, ok := expansion(&c)
	if !ok {
		return false
	}
	var result item
	t.take(len(p.params))
	if p.result.isStruct {
		result.shape = p.result
	}
	if copy(result.parts[:], results) > 0 {
		t.push(result)
	}
	return true
}

// checkAlignment throws what .NET makes of the processor's fault, which the ordinary access that follows would not raise.
func (t *translator) checkAlignment(c simd.Call) {
	size := c.Result.Vector.Size()
	for _, param := range c.Params {
		size = max(size, param.Vector.Size())
	}
	address := c.Args[slices.IndexFunc(c.Params, func(k simd.Kind) bool { return k.IsPointer })]
	t.check(t.isZero(t.op(ir.OpAnd, ir.I64, address, t.word(size-1))), abi.FaultNullReference)
}

// forEachByte writes the rest of a method once for each value that the top of the stack can have.
func (t *translator) forEachByte(write func()) {
	chosen := t.popValue()
	from := t.block
	rest := slices.Clone(t.stack)
	t.end(ir.OpSwitch, chosen)
	for value := range math.MaxUint8 + 1 {
		t.block = t.newBlock(from.Handler)
		from.AddEdge(t.block)
		from.Cases = append(from.Cases, int32(value))
		t.stack = append(append(t.stack[:0], rest...), scalar(t.int32(value)))
		write()
		t.leaveMethod()
	}
}

// fusedMultiplyAdd pops three floats. It declines where the machine has no such instruction.
func fusedMultiplyAdd(t *translator, m *types.Method) bool {
	if !t.u.HasVectors {
		return false
	}
	c := describeCall(m)
	return t.expandCall(m, c, simd.X86("MultiplyAddScalar"))
}
