package intrinsic

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Comparing a string or a span with a literal comes down to SpanHelpers.SequenceEqual on a constant number of bytes.

const mostComparedBytes = 32

// ShortUpTo returns the greatest constant for a method's last argument with which a call is expanded, if only such calls are, or 0.
func ShortUpTo(m *types.Method) uint64 {
	if m.Name() == "SequenceEqual" && !m.IsGeneric() && Find(m) != nil {
		return mostComparedBytes
	}
	return 0
}

// equalBytes compares the widest integers that fit. The last pair may overlap the one before.
func equalBytes(c *Call) Result {
	length := c.Args[len(c.Args)-1].Parts[0]
	if c.Method.IsGeneric() || length.Op != ir.OpConst || length.Uint() > mostComparedBytes {
		return declined
	}
	size := mem.Size(length.Int)
	piece := c.Mem.Core.UInt8
	for _, wider := range []*types.Type{c.Mem.Core.UInt16, c.Mem.Core.UInt32, c.Mem.Core.UInt64} {
		if wider.Size() <= size {
			piece = wider
		}
	}
	difference := c.B.Word(0)
	for done := mem.Size(0); done < size; done += piece.Size() {
		offset := mem.Offset(min(done, size-piece.Size()))
		first := c.Mem.View(c.Mem.Shape(piece), c.pointee(0).Plus(offset)).Value()
		second := c.Mem.View(c.Mem.Shape(piece), c.pointee(1).Plus(offset)).Value()
		difference = c.B.Op(ir.OpOr, ir.I64, difference, c.B.Widen(c.B.Op(ir.OpXor, first.Type, first, second), true))
	}
	return value(c.B.IsZero(difference))
}
