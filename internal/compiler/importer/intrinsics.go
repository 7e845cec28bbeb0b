package importer

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An intrinsic expands a call whose arguments are on the stack. If it declines, it has changed nothing.
type intrinsic func(t *translator, m *types.Method) bool

func findIntrinsic(m *types.Method) intrinsic {
	owner := m.Owner()
	switch {
	case owner.IsArray() && !m.IsConstructor():
		return arrayMethod
	case m.ImplFlags().CodeType() == metadata.ImplRuntime && owner.IsDelegate():
		return delegateMethod
	case !m.Assembly().IsCoreLib():
		return nil
	}
	outermost := owner
	for outermost.Enclosing() != nil {
		outermost = outermost.Enclosing()
	}
	switch namespace := outermost.Namespace(); {
	case strings.HasPrefix(namespace, intrinsicsNamespace+"."):
		return hardwareIntrinsic(m)
	case owner != outermost:
		return nil
	case namespace == intrinsicsNamespace, namespace == "System.Numerics" && strings.HasPrefix(owner.Name(), "Vector"):
		return vectorIntrinsic(m)
	case namespace == "System":
		return systemIntrinsic(owner.Name(), m.Name())
	case namespace == "System.Runtime.CompilerServices" && owner.Name() == "Unsafe":
		return unsafeIntrinsic(m.Name())
	case namespace == "System.Runtime.CompilerServices":
		return helperIntrinsic(owner.Name() + "." + m.Name())
	case namespace == "System.Threading":
		return threadingIntrinsic(owner.Name() + "." + m.Name())
	case owner.Name() == "StubHelpers" && m.Name() == "NextCallReturnAddress":
		// Reflection calls it only to keep the next call from being inlined, and drops the result.
		return always(func(t *translator, _ *types.Method) { t.pushValue(t.word(0)) })
	case owner.Name() == "BitOperations", owner.Name() == "BinaryPrimitives":
		return bitIntrinsic(m.Name())
	case owner.Name() == "MemoryMarshal" && m.Name() == "GetArrayDataReference" && m.IsGeneric():
		return always(func(t *translator, _ *types.Method) {
			array := t.popAddress()
			t.checkNull(array)
			t.pushValue(t.addressOf(t.elementAt(array, t.word(0), 1, abi.ArrayDataOffset)))
		})
	}
	return nil
}

func always(expand func(t *translator, m *types.Method)) intrinsic {
	return func(t *translator, m *types.Method) bool {
		expand(t, m)
		return true
	}
}

// constant drops the arguments and gives a number.
func constant(value int) intrinsic {
	return answer(func(*types.Method) int { return value })
}

func answer(compute func(m *types.Method) int) intrinsic {
	return always(func(t *translator, m *types.Method) {
		t.take(len(t.callee(m).params))
		t.pushValue(t.int32(compute(m)))
	})
}

func verdict(decide func(m *types.Method) bool) intrinsic {
	return answer(func(m *types.Method) int {
		if decide(m) {
			return 1
		}
		return 0
	})
}

func unsupported(t *translator, m *types.Method) bool {
	c := t.callee(m)
	t.take(len(c.params))
	t.check(t.int32(0), abi.FaultPlatformNotSupported)
	if c.result.size > 0 {
		t.push(t.zeroItem(c.result))
	}
	return true
}

// popArgument pops an argument, converted to its parameter's type.
func (t *translator) popArgument(m *types.Method, index int) *ir.Value {
	return t.coerce(t.pop(), t.callee(m).params[index], true).value()
}

func systemIntrinsic(owner, name string) intrinsic {
	switch owner {
	case "Math", "MathF", "Double", "Single", "BitConverter":
		return mathIntrinsic(name)
	case "Type", "RuntimeType":
		return typeIntrinsic(name)
	}
	switch owner + "." + name {
	case "Object.GetType":
		return getType
	case "Enum.HasFlag":
		return hasFlag
	case "GC.KeepAlive":
		return always(func(t *translator, _ *types.Method) { t.op(ir.OpKeepAlive, ir.Void, t.popAddress()) })
	case "String.get_Length":
		return always(func(t *translator, _ *types.Method) { t.pushValue(t.length(t.popAddress())) })
	case "String.get_Chars":
		return always(func(t *translator, m *types.Method) {
			index := t.popArgument(m, 1)
			text := t.popAddress()
			t.pushValue(t.loadScalar(ir.U16, t.elementAt(text, t.checkIndex(index, t.length(text)), 2, abi.StringCharsOffset)))
		})
	case "String.FastAllocateString":
		return always(func(t *translator, m *types.Method) {
			length := t.popAddress()
			t.take(len(m.Signature().Params) - 1)
			v := t.about(ir.OpAllocArray, ir.Ref, ir.SymType, t.core.String, length)
			v.Int, v.Flags = 2, ir.StringLayout
			t.push(object(v, t.core.String))
		})
	case "Span`1.get_Item", "ReadOnlySpan`1.get_Item":
		return always(spanElement)
	case "SpanHelpers.Memmove", "Buffer.MemmoveInternal":
		return always(func(t *translator, _ *types.Method) { t.moveBytes() })
	case "Buffer.BulkMoveWithWriteBarrierInternal":
		return always(func(t *translator, _ *types.Method) {
			size := t.popAddress()
			from := t.popAddress()
			to := t.popAddress()
			t.guard(ir.GuardMove, nil, ir.Barrier|ir.Managed, to, from, size)
			t.flagged(ir.OpMove, ir.Void, ir.Barrier, to, from, size)
		})
	case "SpanHelpers.ClearWithoutReferences", "Buffer.ZeroMemoryInternal":
		return always(func(t *translator, _ *types.Method) {
			size := t.pop()
			t.pushValue(t.int32(0))
			t.push(size)
			t.fillBytes()
		})
	case "Environment.get_CurrentManagedThreadId":
		return readContext(abi.ContextThreadID)
	}
	return nil
}

func (t *translator) contextField(offset int) place {
	return place{base: t.f.NewValue(ir.OpContext, ir.Ptr), offset: offset}
}

func readContext(offset int) intrinsic {
	return always(func(t *translator, _ *types.Method) { t.pushValue(t.loadScalar(ir.I32, t.contextField(offset))) })
}

func spanElement(t *translator, m *types.Method) {
	index := t.popArgument(m, 1)
	span := t.popAddress()
	class := m.Owner()
	lengthField := class.FieldNamed("_length")
	referenceField := class.FieldNamed("_reference")
	position := t.checkIndex(index, t.loadField(lengthField, instancePlace(span, lengthField)).value())
	first := t.loadScalar(ir.Byref, place{base: span, offset: referenceField.Offset(), field: referenceField})
	t.pushValue(t.op(ir.OpAdd, ir.Byref, first, t.scaled(position, class.Args()[0].Size())))
}

func getType(t *translator, _ *types.Method) bool {
	class := t.ExactType(t.top(1)[0].value())
	if class == nil {
		return false
	}
	t.checkNull(t.popAddress())
	t.pushTypeObject(class)
	return true
}

func (t *translator) pushTypeObject(class *types.Type) {
	class.Load()
	t.push(object(t.f.Symbol(ir.Ref, ir.SymTypeObject, class), t.core.RuntimeType))
}

// hasFlag reads the two boxes that were just made, which the optimizer then finds unused.
func hasFlag(t *translator, _ *types.Method) bool {
	value := t.top(2)[0].value()
	flag := t.top(2)[1].value()
	if value.Op != ir.OpAlloc || flag.Op != ir.OpAlloc || value.Sym != flag.Sym {
		return false
	}
	t.take(2)
	s := t.shape(value.Sym.Entity.(*types.Type))
	bits := t.view(s, place{base: value, offset: abi.FieldsOffset}).value()
	mask := t.view(s, place{base: flag, offset: abi.FieldsOffset}).value()
	t.pushValue(t.compare(ir.Eq, t.op(ir.OpAnd, bits.Type, bits, mask), mask))
	return true
}

// knownType returns the type that a value is the RuntimeType of, or nil.
func knownType(it item) *types.Type {
	if v := it.parts[0]; v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymTypeObject && !v.Sym.Entity.(*types.Type).IsOpen() {
		return v.Sym.Entity.(*types.Type)
	}
	return nil
}

func typeIntrinsic(name string) intrinsic {
	ask := func(question func(*types.Type) bool) intrinsic {
		return func(t *translator, _ *types.Method) bool {
			class := knownType(t.top(1)[0])
			if class != nil {
				t.top(1)[0] = scalar(t.f.BoolConst(question(class)))
			}
			return class != nil
		}
	}
	switch name {
	case "GetTypeFromHandle":
		return always(func(t *translator, _ *types.Method) { t.push(object(t.pop().parts[0], t.core.RuntimeType)) })
	case "op_Equality":
		return compareTypes(ir.Eq)
	case "op_Inequality":
		return compareTypes(ir.Ne)
	case "get_IsValueType":
		return ask((*types.Type).IsValueType)
	case "get_IsEnum", "get_IsActualEnum":
		return ask((*types.Type).IsEnum)
	case "get_IsByRefLike":
		return ask((*types.Type).IsByRefLike)
	case "get_IsGenericType":
		return ask((*types.Type).IsGeneric)
	case "get_IsPrimitive":
		return ask(func(class *types.Type) bool { return class.Kind().IsPrimitive() })
	case "GetEnumUnderlyingType":
		return func(t *translator, _ *types.Method) bool {
			class := knownType(t.top(1)[0])
			if class == nil || !class.IsEnum() {
				return false
			}
			t.pop()
			t.pushTypeObject(class.Underlying())
			return true
		}
	}
	return nil
}

// compareTypes compares references if either is a RuntimeType, since there is only one for each type.
func compareTypes(cond ir.Cond) intrinsic {
	isRuntimeTypeOrNull := func(t *translator, it item) bool { return it.class == t.core.RuntimeType || it.value().Op.IsFloating() }
	return func(t *translator, _ *types.Method) bool {
		if args := t.top(2); !isRuntimeTypeOrNull(t, args[0]) && !isRuntimeTypeOrNull(t, args[1]) {
			return false
		}
		t.pushValue(t.compare(cond, t.popAddress(), t.popAddress()))
		return true
	}
}

func helperIntrinsic(name string) intrinsic {
	switch name {
	case "RuntimeHelpers.GetMethodTable":
		return always(func(t *translator, _ *types.Method) { t.pushValue(t.methodTable(t.popAddress())) })
	case "RuntimeHelpers.IsReferenceOrContainsReferences":
		return verdict(func(m *types.Method) bool { return m.Args()[0].ContainsReferences() || m.Args()[0].ContainsByRefs() })
	case "RuntimeHelpers.IsBitwiseEquatable":
		return verdict(func(m *types.Method) bool { return isBitwiseEquatable(m.Args()[0]) })
	case "RuntimeHelpers.TryGetHashCode":
		return always(func(t *translator, _ *types.Method) {
			object := t.popAddress()
			hash := t.temp(t.shape(t.core.Int32))
			t.storeScalar(ir.I32, hash, t.int32(0))
			t.when(t.nonZero(object), func() {
				t.storeScalar(ir.I32, hash, t.loadScalar(ir.I32, place{base: object, offset: abi.HeaderOffset, flags: ir.Volatile}))
			})
			t.pushValue(t.op(ir.OpAnd, ir.I32, t.loadScalar(ir.I32, hash), t.int32(int(abi.HeaderHashMask))))
		})
	case "RuntimeHelpers.IsKnownConstant":
		return constant(0)
	case "RuntimeHelpers.EnumEquals":
		return always(func(t *translator, m *types.Method) {
			t.pushValue(t.compare(ir.Eq, t.popArgument(m, 1), t.popArgument(m, 0)))
		})
	case "RuntimeHelpers.EnumCompareTo":
		return always(enumCompareTo)
	case "CastHelpers.WriteBarrier":
		return always(func(t *translator, _ *types.Method) {
			value := t.popAddress()
			t.storeScalar(ir.Ref, t.popPointee(), value)
		})
	}
	return nil
}

func enumCompareTo(t *translator, m *types.Method) {
	number := m.Args()[0].Underlying()
	other := t.pop()
	temp := t.temp(t.shape(number))
	t.store(t.shape(number), temp, t.pop())
	t.callDirect(number.MethodTaking("CompareTo", number), []item{scalar(temp.base), other})
}

func isBitwiseEquatable(class *types.Type) bool {
	switch kind := class.Underlying().Kind(); {
	case kind.IsPrimitive():
		return kind != types.Float32 && kind != types.Float64
	case kind != types.ValueType:
		return false
	}
	equatable := class.Universe().CoreType("System.IEquatable`1")
	return class.Is("System.Text", "Rune") || class.HasBitwiseEquality() && !class.Implements(equatable.Instantiate(class))
}
