package intrinsic

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A textComparison writes the start of CompareString, by the tables that [abi.Summary] describes.
type textComparison struct {
	fastPath
	// at holds the index that both texts have been read up to.
	at    irgen.Place
	pages *ir.Value
}

// A textSpan is the address of some UTF-16, and its length as a word.
type textSpan struct{ start, length *ir.Value }

// compareSimpleTexts returns from the comparison of two strings if the first letters that differ decide it.
func compareSimpleTexts(call fastPath) {
	c := textComparison{fastPath: call}
	c.at = c.newWord()
	handle := call.Args[0].Value()
	options := call.size(5)
	first := textSpan{call.Args[1].Value(), call.size(2)}
	second := textSpan{call.Args[3].Value(), call.size(4)}
	c.pages = c.element(ir.I64, handle, c.B.Op(ir.OpAnd, ir.I64, options, c.B.Word(abi.SortOptions-1)))
	c.giveUpIf(c.B.IsZero(c.pages))
	c.skipCommonStart(first, second)
	c.compareWeights(first, second)
}

func (c textComparison) newWord() irgen.Place { return c.Mem.Temp(c.Mem.Shape(c.Mem.Core.Int64)) }

func (c textComparison) element(of ir.Type, array, index *ir.Value) *ir.Value {
	distance := c.B.Op(ir.OpMul, ir.I64, index, c.B.Word(of.Size()))
	return c.B.LoadScalar(of, irgen.Place{Base: c.B.Offset(array, distance)})
}

func (c textComparison) has(summary *ir.Value, flags abi.Summary) *ir.Value {
	return c.B.NonZero(c.B.Op(ir.OpAnd, ir.I64, summary, c.B.Word(int(flags))))
}

// repeat writes a loop that steps the index. Its body leaves it by the block that it is given, after which the code goes on.
func (c textComparison) repeat(body func(at *ir.Value, done *ir.Block)) {
	top := c.B.NewBlock(c.B.Block.Handler)
	done := c.B.NewBlock(c.B.Block.Handler)
	c.B.JumpTo(top)
	c.B.Block = top
	at := c.B.LoadScalar(ir.I64, c.at)
	body(at, done)
	c.B.StoreScalar(ir.I64, c.at, c.B.Op(ir.OpAdd, ir.I64, at, c.B.Word(1)))
	c.B.JumpTo(top)
	c.B.Block = done
}

func (c textComparison) skipCommonStart(a, b textSpan) {
	shorter := c.B.Op(ir.OpSelect, ir.I64, c.B.Compare(ir.Lt, a.length, b.length), a.length, b.length)
	c.B.StoreScalar(ir.I64, c.at, c.B.Word(0))
	c.repeat(func(at *ir.Value, done *ir.Block) {
		c.leaveIf(c.B.Compare(ir.Ge, at, shorter), done, rarely)
		c.leaveIf(c.B.Compare(ir.Ne, c.element(ir.U16, a.start, at), c.element(ir.U16, b.start, at)), done, sometimes)
	})
	longer := c.B.Op(ir.OpOr, ir.I64, c.B.Op(ir.OpXor, ir.I64, a.length, shorter), c.B.Op(ir.OpXor, ir.I64, b.length, shorter))
	unread := c.B.Op(ir.OpXor, ir.I64, c.B.LoadScalar(ir.I64, c.at), shorter)
	c.B.When(c.B.IsZero(c.B.Op(ir.OpOr, ir.I64, longer, unread)), func() {
		c.Host.Return(irgen.Scalar(c.B.Int32(0)))
	})
}

// obstacles returns the flags that the rest of the texts may not have. A code unit that could continue something is harmless
// unless the last one in common could start it, or carry it on.
func (c textComparison) obstacles(common textSpan) *ir.Value {
	const always = abi.SummaryWeightless | abi.SummaryUnknown
	result := c.newWord()
	at := c.B.LoadScalar(ir.I64, c.at)
	c.B.StoreScalar(ir.I64, result, c.B.Word(int(always)))
	c.B.When(c.B.NonZero(at), func() {
		last := c.summary(common, c.B.Op(ir.OpSub, ir.I64, at, c.B.Word(1)))
		c.B.When(c.has(last, abi.SummaryContinues|abi.SummaryNeedsBoundary|abi.SummaryUnknown), func() {
			c.B.StoreScalar(ir.I64, result, c.B.Word(int(always|abi.SummaryContinues)))
		})
	})
	return c.B.LoadScalar(ir.I64, result)
}

func (c textComparison) compareWeights(a, b textSpan) {
	var left, right *ir.Value
	obstacles := c.obstacles(a)
	c.repeat(func(at *ir.Value, done *ir.Block) {
		first := c.simpleSummary(a, at, obstacles)
		second := c.simpleSummary(b, at, obstacles)
		left = c.B.Flagged(ir.OpShr, ir.I64, ir.Unsigned, first, c.B.Int32(abi.SummaryWeightShift))
		right = c.B.Flagged(ir.OpShr, ir.I64, ir.Unsigned, second, c.B.Int32(abi.SummaryWeightShift))
		c.leaveIf(c.B.Compare(ir.Ne, left, right), done, 1-sometimes)
		c.giveUpIf(c.B.IsZero(left))
		c.giveUpIf(c.has(c.B.Op(ir.OpOr, ir.I64, first, second), abi.SummaryHasMore))
	})
	order := c.B.Op(ir.OpSelect, ir.I32, c.B.Compare(ir.Lt, left, right), c.B.Int32(-1), c.B.Int32(1))
	c.Host.Return(irgen.Scalar(order))
}

// simpleSummary returns that of a letter which stands by itself, or zero at the end of the text.
func (c textComparison) simpleSummary(of textSpan, at, obstacles *ir.Value) *ir.Value {
	result := c.newWord()
	c.B.StoreScalar(ir.I64, result, c.B.Word(0))
	c.B.When(c.B.Compare(ir.Lt, at, of.length), func() {
		summary := c.summary(of, at)
		c.B.StoreScalar(ir.I64, result, summary)
		c.giveUpIf(c.B.NonZero(c.B.Op(ir.OpAnd, ir.I64, summary, obstacles)))
		c.B.When(c.has(summary, abi.SummaryNeedsBoundary), func() {
			next := c.B.Op(ir.OpAdd, ir.I64, at, c.B.Word(1))
			c.B.When(c.B.Compare(ir.Lt, next, of.length), func() { c.giveUpIf(c.has(c.summary(of, next), abi.SummaryContinues)) })
		})
	})
	return c.B.LoadScalar(ir.I64, result)
}

func (c textComparison) summary(of textSpan, at *ir.Value) *ir.Value {
	unit := c.B.Widen(c.element(ir.U16, of.start, at), true)
	pageIndex := c.B.Flagged(ir.OpShr, ir.I64, ir.Unsigned, unit, c.B.Int32(bits.TrailingZeros(abi.SummaryPage)))
	page := c.element(ir.I64, c.pages, pageIndex)
	c.giveUpIf(c.B.IsZero(page))
	return c.element(ir.I64, page, c.B.Op(ir.OpAnd, ir.I64, unit, c.B.Word(abi.SummaryPage-1)))
}
