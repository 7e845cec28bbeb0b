package intrinsic

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A group is some classes of CoreLib, with the methods that are expanded in whichever of them has them.
type group struct {
	namespace string
	classes   []string
	methods   []method
}

type method struct {
	name   string
	expand Expansion
}

// table holds only constants and functions that capture nothing, so that it costs no time at start-up.
var table = []group{
	{"System", []string{"Object"}, []method{
		{"GetType", getType},
	}},
	{"System", []string{"Enum"}, []method{
		{"HasFlag", hasFlag},
	}},
	{"System", []string{"GC"}, []method{
		{"KeepAlive", keepAlive},
	}},
	{"System", []string{"String"}, []method{
		{"get_Length", stringLength},
		{"get_Chars", stringChar},
		{"FastAllocateString", allocateString},
	}},
	{"System", []string{"Span`1", "ReadOnlySpan`1"}, []method{
		{"get_Item", spanElement},
	}},
	{"System", []string{"SpanHelpers"}, []method{
		{"Memmove", moveBytes},
		{"ClearWithoutReferences", clearBytes},
		{"SequenceEqual", equalBytes},
	}},
	{"System", []string{"Buffer"}, []method{
		{"MemmoveInternal", moveBytes},
		{"ZeroMemoryInternal", clearBytes},
		{"BulkMoveWithWriteBarrierInternal", moveReferences},
	}},
	{"System", []string{"Environment"}, []method{
		{"get_CurrentManagedThreadId", threadID},
	}},
	{"System", []string{"Type", "RuntimeType"}, []method{
		{"GetTypeFromHandle", typeFromHandle},
		{"op_Equality", func(c *Call) Result { return compareTypes(c, ir.Eq) }},
		{"op_Inequality", func(c *Call) Result { return compareTypes(c, ir.Ne) }},
		{"get_IsValueType", func(c *Call) Result { return askOfType(c, (*types.Type).IsValueType) }},
		{"get_IsEnum", func(c *Call) Result { return askOfType(c, (*types.Type).IsEnum) }},
		{"get_IsActualEnum", func(c *Call) Result { return askOfType(c, (*types.Type).IsEnum) }},
		{"get_IsByRefLike", func(c *Call) Result { return askOfType(c, (*types.Type).IsByRefLike) }},
		{"get_IsGenericType", func(c *Call) Result { return askOfType(c, (*types.Type).IsGeneric) }},
		{"get_IsPrimitive", func(c *Call) Result { return askOfType(c, isPrimitive) }},
		{"GetEnumUnderlyingType", underlyingType},
	}},
	{"System", []string{"Math", "MathF", "Double", "Single"}, []method{
		{"Sqrt", func(c *Call) Result { return floatFunction(c, ir.OpSqrt) }},
		{"Abs", func(c *Call) Result { return floatFunction(c, ir.OpAbs) }},
		{"Floor", func(c *Call) Result { return floatFunction(c, ir.OpFloor) }},
		{"Ceiling", func(c *Call) Result { return floatFunction(c, ir.OpCeil) }},
		{"Truncate", func(c *Call) Result { return floatFunction(c, ir.OpTrunc) }},
		{"Round", func(c *Call) Result { return floatFunction(c, ir.OpRoundEven) }},
		{"ReciprocalEstimate", reciprocal},
		{"ReciprocalSqrtEstimate", reciprocalSqrt},
		{"FusedMultiplyAdd", fusedMultiplyAdd},
		{"MultiplyAddEstimate", multiplyAdd},
		{"ConvertToIntegerNative", convertNatively},
		{"BigMul", bigMul},
	}},
	{"System", []string{"BitConverter"}, []method{
		{"DoubleToInt64Bits", sameBits},
		{"DoubleToUInt64Bits", sameBits},
		{"Int64BitsToDouble", sameBits},
		{"UInt64BitsToDouble", sameBits},
		{"SingleToInt32Bits", sameBits},
		{"SingleToUInt32Bits", sameBits},
		{"Int32BitsToSingle", sameBits},
		{"UInt32BitsToSingle", sameBits},
	}},
	{"System.Buffers.Binary", []string{"BinaryPrimitives"}, []method{
		{"ReverseEndianness", reverseBytes},
	}},
	{"System.Diagnostics", []string{"Debugger"}, []method{
		{"IsManagedDebuggerAttached", alwaysFalse},
	}},
	{"System.Numerics", []string{"BitOperations"}, []method{
		{"PopCount", func(c *Call) Result { return countBits(c, ir.OpPopCount) }},
		{"LeadingZeroCount", func(c *Call) Result { return countBits(c, ir.OpLeadingZeros) }},
		{"TrailingZeroCount", func(c *Call) Result { return countBits(c, ir.OpTrailingZeros) }},
		{"Log2", log2},
		{"RotateLeft", func(c *Call) Result { return rotate(c, ir.OpRotl) }},
		{"RotateRight", func(c *Call) Result { return rotate(c, ir.OpRotr) }},
	}},
	{"System.Runtime.InteropServices", []string{"Marshal"}, []method{
		{"GetLastSystemError", func(c *Call) Result { return value(c.B.LoadScalar(ir.I32, errno(c))) }},
		{"SetLastSystemError", func(c *Call) Result { return storeInt(c, errno(c)) }},
		{"GetLastPInvokeError", func(c *Call) Result { return value(c.contextInt(abi.ContextLastPInvokeError)) }},
		{"SetLastPInvokeError", func(c *Call) Result { return storeInt(c, c.inContext(abi.ContextLastPInvokeError)) }},
	}},
	{"System.Runtime.CompilerServices", []string{"CastHelpers"}, []method{
		{"WriteBarrier", writeReference},
	}},
	{"System.Runtime.CompilerServices", []string{"RuntimeHelpers"}, []method{
		{"GetMethodTable", methodTable},
		{"IsReferenceOrContainsReferences", containsReferences},
		{"IsBitwiseEquatable", bitwiseEquatable},
		{"TryGetHashCode", tryGetHashCode},
		{"TryEnsureSufficientExecutionStack", hasSufficientStack},
		{"IsKnownConstant", alwaysFalse},
		{"EnumEquals", enumEquals},
		{"EnumCompareTo", enumCompareTo},
	}},
	{"System.Runtime.CompilerServices", []string{"Unsafe"}, []method{
		{"AsRef", changePointer},
		{"AsPointer", changePointer},
		{"As", reinterpretReference},
		{"Add", func(c *Call) Result { return advance(c, ir.OpAdd, c.B.Scaled(c.word(1), c.typeArg().Size())) }},
		{"Subtract", func(c *Call) Result { return advance(c, ir.OpSub, c.B.Scaled(c.word(1), c.typeArg().Size())) }},
		{"AddByteOffset", func(c *Call) Result { return advance(c, ir.OpAdd, c.word(1)) }},
		{"SubtractByteOffset", func(c *Call) Result { return advance(c, ir.OpSub, c.word(1)) }},
		{"ByteOffset", byteOffset},
		{"AreSame", func(c *Call) Result { return compareAddresses(c, ir.Eq) }},
		{"IsAddressGreaterThan", func(c *Call) Result { return compareAddresses(c, ir.GtU) }},
		{"IsAddressLessThan", func(c *Call) Result { return compareAddresses(c, ir.LtU) }},
		{"SizeOf", sizeOf},
		{"SkipInit", skipInit},
		{"Read", readValue},
		{"ReadUnaligned", readValue},
		{"Write", writeValue},
		{"WriteUnaligned", writeValue},
		{"Copy", copyValue},
		{"CopyBlock", moveBytes},
		{"CopyBlockUnaligned", moveBytes},
		{"InitBlock", fillBytes},
		{"InitBlockUnaligned", fillBytes},
		{"Unbox", unbox},
		{"BitCast", bitCast},
	}},
	{"System.Runtime.InteropServices", []string{"MemoryMarshal"}, []method{
		{"GetArrayDataReference", arrayData},
	}},
	{"System.StubHelpers", []string{"StubHelpers"}, []method{
		{"NextCallReturnAddress", nextCallReturnAddress},
	}},
	{"System.Threading", []string{"Interlocked"}, []method{
		{"Exchange", func(c *Call) Result { return atomic(c, ir.OpAtomicSwap) }},
		{"ExchangeObject", func(c *Call) Result { return atomic(c, ir.OpAtomicSwap) }},
		{"ExchangeAdd", func(c *Call) Result { return atomic(c, ir.OpAtomicAdd) }},
		{"CompareExchange", func(c *Call) Result { return atomic(c, ir.OpCompareExchange) }},
		{"CompareExchangeObject", func(c *Call) Result { return atomic(c, ir.OpCompareExchange) }},
		{"MemoryBarrier", fence},
	}},
	{"System.Threading", []string{"Monitor"}, []method{
		{"TryEnter_FastPath", tryEnter},
		{"TryEnter_FastPath_WithTimeout", tryEnterWithTimeout},
		{"Exit_FastPath", exit},
		{"IsEnteredNative", isEntered},
	}},
	{"System.Threading", []string{"Thread"}, []method{
		{"FastPollGC", poll},
		{"get_OptimalMaxSpinWaitsPerSpinIteration", spinsPerIteration},
	}},
	{"System.Threading", []string{"Volatile"}, []method{
		{"ReadBarrier", compilerFence},
		{"WriteBarrier", compilerFence},
	}},
}

// Find returns the expansion for a method, or nil.
func Find(m *types.Method) Expansion {
	if !m.Assembly().IsCoreLib() {
		return nil
	}
	owner := m.Owner()
	outermost := owner
	for outermost.Enclosing() != nil {
		outermost = outermost.Enclosing()
	}
	namespace := outermost.Namespace()
	switch {
	case strings.HasPrefix(namespace, intrinsicsNamespace+"."):
		return findHardware(m)
	case owner != outermost:
		return nil
	case IsVectorClass(owner):
		return findPortable(m)
	}
	return findListed(namespace, owner.Name(), m.Name())
}

func findListed(namespace, class, name string) Expansion {
	for _, g := range table {
		if g.namespace != namespace || !slices.Contains(g.classes, class) {
			continue
		}
		for _, m := range g.methods {
			if m.name == name {
				return m.expand
			}
		}
	}
	return nil
}
