package intrinsic

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

func changePointer(c *Call) Result { return value(c.B.Marker.Retag(c.word(0), c.resultType())) }

func reinterpretReference(c *Call) Result {
	return item(irgen.Object(c.word(0), irgen.ReferenceClass(c.Method.Signature().Return)))
}

// advance adds a distance in bytes to the first argument, or subtracts it.
func advance(c *Call, op ir.Op, distance *ir.Value) Result {
	address := c.word(0)
	return value(c.B.Op(op, min(address.Type, ir.Byref), address, distance))
}

func byteOffset(c *Call) Result { return value(c.B.Op(ir.OpSub, ir.I64, c.word(1), c.word(0))) }

func compareAddresses(c *Call, cond ir.Cond) Result {
	return value(c.B.Compare(cond.Swapped(), c.word(1), c.word(0)))
}

func sizeOf(c *Call) Result { return value(c.B.Int32(int(c.typeArg().Size()))) }

func skipInit(*Call) Result { return void }

func readValue(c *Call) Result { return item(c.Mem.Load(c.Mem.Shape(c.typeArg()), c.pointee(0))) }

func writeValue(c *Call) Result {
	c.Mem.Store(c.Mem.Shape(c.typeArg()), c.pointee(0), c.Args[1])
	return void
}

func copyValue(c *Call) Result {
	s := c.Mem.Shape(c.typeArg())
	source := c.Mem.View(s, c.pointee(1))
	c.Mem.Store(s, c.pointee(0), source)
	return void
}

func moveBytes(c *Call) Result {
	c.Mem.Move(c.word(0), c.word(1), c.size(2), 0)
	return void
}

func moveReferences(c *Call) Result {
	c.Mem.Move(c.word(0), c.word(1), c.word(2), ir.Barrier)
	return void
}

func fillBytes(c *Call) Result {
	size := c.size(2)
	c.Mem.Fill(c.word(0), c.B.Narrow(c.Args[1].Integer()), size)
	return void
}

func clearBytes(c *Call) Result {
	c.Mem.Fill(c.word(0), c.B.Int32(0), c.size(1))
	return void
}

func unbox(c *Call) Result {
	c.typeArg().Load()
	return value(c.B.AddressOf(c.Mem.Unbox(c.word(0), c.typeArg())))
}

func bitCast(c *Call) Result {
	from := c.Method.Args()[0]
	to := c.Method.Args()[1]
	if from.Size() != to.Size() || !from.IsValueType() || !to.IsValueType() || from.IsNullable() || to.IsNullable() {
		return declined
	}
	return item(c.Mem.Reinterpret(c.Args[0], c.Mem.Shape(from), c.Mem.Shape(to)))
}
