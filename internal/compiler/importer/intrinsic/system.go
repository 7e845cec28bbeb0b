package intrinsic

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func getType(c *Call) Result {
	class := c.Host.ExactType(c.Args[0].Value())
	if class == nil {
		return declined
	}
	c.B.CheckNull(c.word(0))
	return c.typeObject(class)
}

// hasFlag reads the two boxes that were just made, which the optimizer then finds unused.
func hasFlag(c *Call) Result {
	enum := c.Args[0].Value()
	flag := c.Args[1].Value()
	if enum.Op != ir.OpAlloc || flag.Op != ir.OpAlloc || enum.Sym != flag.Sym {
		return declined
	}
	s := c.Mem.Shape(enum.Sym.Entity.(*types.Type))
	bits := c.Mem.View(s, irgen.Place{Base: enum, Offset: abi.FieldsOffset}).Value()
	mask := c.Mem.View(s, irgen.Place{Base: flag, Offset: abi.FieldsOffset}).Value()
	return value(c.B.Compare(ir.Eq, c.B.Op(ir.OpAnd, bits.Type, bits, mask), mask))
}

func keepAlive(c *Call) Result {
	c.B.Op(ir.OpKeepAlive, ir.Void, c.word(0))
	return void
}

const charSize = 2

func stringLength(c *Call) Result { return value(c.B.Length(c.word(0))) }

func stringChar(c *Call) Result {
	index := c.arg(1)
	text := c.word(0)
	position := c.B.CheckIndex(index, c.B.Length(text))
	return value(c.B.LoadScalar(ir.U16, c.B.ElementAt(text, position, charSize, abi.StringCharsOffset)))
}

// allocateString takes the length from the last argument. One overload has a MethodTable before it.
func allocateString(c *Call) Result {
	v := c.B.About(ir.OpAllocArray, ir.Ref, ir.SymType, c.Mem.Core.String, c.word(len(c.Args)-1))
	v.Int, v.Flags = charSize, ir.StringLayout
	return item(irgen.Object(v, c.Mem.Core.String))
}

func spanElement(c *Call) Result {
	index := c.arg(1)
	span := c.word(0)
	class := c.Method.Owner()
	lengthField, referenceField := contract.SpanLength, contract.SpanReference
	if class.Is(contract.ReadOnlySpan) {
		lengthField, referenceField = contract.ReadOnlySpanLength, contract.ReadOnlySpanReference
	}
	length := irgen.InstancePlace(span, class.CoreField(lengthField))
	length.Flags |= ir.NonNegative
	position := c.B.CheckIndex(index, c.Mem.View(c.Mem.Shape(c.Mem.Core.Int32), length).Value())
	reference := class.CoreField(referenceField)
	first := c.B.LoadScalar(ir.Byref, irgen.Place{Base: span, Offset: reference.Offset(), Field: reference})
	return value(c.B.Flagged(ir.OpAdd, ir.Byref, ir.SpanElement, first, c.B.Scaled(position, class.Args()[0].Size())))
}

func threadID(c *Call) Result { return value(c.contextInt(abi.ContextThreadID)) }

// errno returns the place of the thread's.
func errno(c *Call) irgen.Place {
	return irgen.Place{Base: c.B.LoadScalar(ir.Ptr, c.inContext(abi.ContextErrnoAt))}
}

func storeInt(c *Call, p irgen.Place) Result {
	c.B.StoreScalar(ir.I32, p, c.arg(0))
	return void
}
