package intrinsic

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// These are the methods of RuntimeHelpers, and of other classes through which CoreLib reaches into the runtime.

func methodTable(c *Call) Result { return value(c.B.MethodTable(c.word(0))) }

func containsReferences(c *Call) Result {
	return c.boolean(c.typeArg().ContainsReferences() || c.typeArg().ContainsByRefs())
}

func bitwiseEquatable(c *Call) Result { return c.boolean(isBitwiseEquatable(c.typeArg())) }

func isBitwiseEquatable(class *types.Type) bool {
	switch kind := class.Underlying().Kind(); {
	case kind.IsPrimitive():
		return kind != types.Float32 && kind != types.Float64
	case kind != types.ValueType:
		return false
	}
	equatable := class.Universe().CoreType(contract.IEquatable)
	return class.Is(contract.Rune) || class.HasBitwiseEquality() && !class.Implements(equatable.Instantiate(class))
}

func tryGetHashCode(c *Call) Result {
	b := c.B
	object := c.word(0)
	hash := c.Mem.Temp(c.Mem.Shape(c.Mem.Core.Int32))
	b.StoreScalar(ir.I32, hash, b.Int32(0))
	b.When(b.NonZero(object), func() {
		header := irgen.Place{Base: object, Offset: abi.HeaderOffset, Flags: ir.Volatile}
		b.StoreScalar(ir.I32, hash, b.LoadScalar(ir.I32, header))
	})
	return value(b.Op(ir.OpAnd, ir.I32, b.LoadScalar(ir.I32, hash), b.Int32(int(abi.HeaderHashMask))))
}

// hasSufficientStack takes the address of a local for the stack pointer.
func hasSufficientStack(c *Call) Result {
	local := c.Mem.Temp(c.Mem.Shape(c.Mem.Core.Int64))
	return value(c.B.Compare(ir.GtU, local.Base, c.B.LoadScalar(ir.Ptr, c.inContext(abi.ContextSufficientStack))))
}

func enumEquals(c *Call) Result { return value(c.B.Compare(ir.Eq, c.arg(1), c.arg(0))) }

func enumCompareTo(c *Call) Result {
	number := c.typeArg().Underlying()
	s := c.Mem.Shape(number)
	this := c.Mem.Temp(s)
	c.Mem.Store(s, this, c.Args[0])
	return item(c.Host.CallMethod(number.CoreOverload(contract.CompareTo, number), irgen.Scalar(this.Base), c.Args[1]))
}

func writeReference(c *Call) Result {
	reference := c.word(1)
	c.B.StoreScalar(ir.Ref, c.pointee(0), reference)
	return void
}

// arrayData expands the generic overload, whose array has one dimension.
func arrayData(c *Call) Result {
	if !c.Method.IsGeneric() {
		return declined
	}
	array := c.word(0)
	c.B.CheckNull(array)
	return value(c.B.AddressOf(c.B.ElementAt(array, c.B.Word(0), 1, abi.ArrayDataOffset)))
}

// nextCallReturnAddress gives zero. Reflection calls it only to keep the next call from being inlined, and drops the result.
func nextCallReturnAddress(c *Call) Result { return value(c.B.Word(0)) }
