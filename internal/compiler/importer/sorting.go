package importer

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A textComparison writes the start of CompareString, by the tables that [abi.Summary] describes.
type textComparison struct {
	*translator
	// inGo is where the call is made after all.
	inGo *ir.Block
	// at holds the index that both texts have been read up to.
	at    place
	pages *ir.Value
}

// A textSpan is the address of some UTF-16, and its length as a word.
type textSpan struct{ start, length *ir.Value }

// compareSimpleTexts returns from the comparison of two strings without a call into Go, if the first letters that differ
// decide it. Under the interpreter and the checker, which have no vectors, the call is the faster way.
func (t *translator) compareSimpleTexts(args []item) {
	imported, _ := t.method.Import()
	if imported.Entry != "GlobalizationNative_CompareString" || !t.method.Assembly().IsCoreLib() || !t.Optimize || !t.u.HasVectors {
		return
	}
	c := textComparison{translator: t, inGo: t.newBlock(t.block.Handler), at: t.temp(t.shape(t.core.Int64))}
	handle := args[0].value()
	options := t.widen(args[5].value(), true)
	a := textSpan{args[1].value(), t.widen(args[2].value(), true)}
	b := textSpan{args[3].value(), t.widen(args[4].value(), true)}
	c.pages = c.element(ir.I64, handle, t.op(ir.OpAnd, ir.I64, options, t.word(abi.SortOptions-1)))
	c.giveUpIf(t.isZero(c.pages))
	c.skipCommonStart(a, b)
	c.compareWeights(a, b)
	t.block = c.inGo
}

func (c textComparison) element(of ir.Type, array, index *ir.Value) *ir.Value {
	distance := c.op(ir.OpMul, ir.I64, index, c.word(of.Size()))
	return c.loadScalar(of, place{base: c.offset(array, distance)})
}

// leaveIf goes to another block if a condition holds, which it does with some chance.
func (c textComparison) leaveIf(condition *ir.Value, target *ir.Block, chance float64) {
	next := c.newBlock(c.block.Handler)
	c.block.AddEdge(target)
	c.block.AddEdge(next)
	c.end(ir.OpIf, condition).SetChance(chance)
	c.block = next
}

const rarely, sometimes = 0.02, 0.3

func (c textComparison) giveUpIf(condition *ir.Value) { c.leaveIf(condition, c.inGo, rarely) }

func (c textComparison) has(summary *ir.Value, flags abi.Summary) *ir.Value {
	return c.nonZero(c.op(ir.OpAnd, ir.I64, summary, c.word(int(flags))))
}

// repeat writes a loop that steps the index. Its body leaves it by the block that it is given, after which the code goes on.
func (c textComparison) repeat(body func(at *ir.Value, done *ir.Block)) {
	top := c.newBlock(c.block.Handler)
	done := c.newBlock(c.block.Handler)
	c.jumpTo(top)
	c.block = top
	at := c.loadScalar(ir.I64, c.at)
	body(at, done)
	c.storeScalar(ir.I64, c.at, c.op(ir.OpAdd, ir.I64, at, c.word(1)))
	c.jumpTo(top)
	c.block = done
}

func (c textComparison) skipCommonStart(a, b textSpan) {
	shorter := c.op(ir.OpSelect, ir.I64, c.compare(ir.Lt, a.length, b.length), a.length, b.length)
	c.storeScalar(ir.I64, c.at, c.word(0))
	c.repeat(func(at *ir.Value, done *ir.Block) {
		c.leaveIf(c.compare(ir.Ge, at, shorter), done, rarely)
		c.leaveIf(c.compare(ir.Ne, c.element(ir.U16, a.start, at), c.element(ir.U16, b.start, at)), done, sometimes)
	})
	longer := c.op(ir.OpOr, ir.I64, c.op(ir.OpXor, ir.I64, a.length, shorter), c.op(ir.OpXor, ir.I64, b.length, shorter))
	unread := c.op(ir.OpXor, ir.I64, c.loadScalar(ir.I64, c.at), shorter)
	c.when(c.isZero(c.op(ir.OpOr, ir.I64, longer, unread)), func() {
		c.pushValue(c.int32(0))
		c.leaveMethod()
	})
}

// obstacles returns the flags that the rest of the texts may not have. A code unit that could continue something is harmless
// unless the last one in common could start it, or carry it on.
func (c textComparison) obstacles(common textSpan) *ir.Value {
	const always = abi.SummaryWeightless | abi.SummaryUnknown
	result := c.temp(c.shape(c.core.Int64))
	at := c.loadScalar(ir.I64, c.at)
	c.storeScalar(ir.I64, result, c.word(int(always)))
	c.when(c.nonZero(at), func() {
		last := c.summary(common, c.op(ir.OpSub, ir.I64, at, c.word(1)))
		c.when(c.has(last, abi.SummaryContinues|abi.SummaryNeedsBoundary|abi.SummaryUnknown), func() {
			c.storeScalar(ir.I64, result, c.word(int(always|abi.SummaryContinues)))
		})
	})
	return c.loadScalar(ir.I64, result)
}

func (c textComparison) compareWeights(a, b textSpan) {
	var left, right *ir.Value
	obstacles := c.obstacles(a)
	c.repeat(func(at *ir.Value, done *ir.Block) {
		first := c.simpleSummary(a, at, obstacles)
		second := c.simpleSummary(b, at, obstacles)
		left = c.flagged(ir.OpShr, ir.I64, ir.Unsigned, first, c.int32(abi.SummaryWeightShift))
		right = c.flagged(ir.OpShr, ir.I64, ir.Unsigned, second, c.int32(abi.SummaryWeightShift))
		c.leaveIf(c.compare(ir.Ne, left, right), done, 1-sometimes)
		c.giveUpIf(c.isZero(left))
		c.giveUpIf(c.has(c.op(ir.OpOr, ir.I64, first, second), abi.SummaryHasMore))
	})
	c.pushValue(c.op(ir.OpSelect, ir.I32, c.compare(ir.Lt, left, right), c.int32(-1), c.int32(1)))
	c.leaveMethod()
}

// simpleSummary returns that of a letter which stands by itself, or zero at the end of the text.
func (c textComparison) simpleSummary(of textSpan, at, obstacles *ir.Value) *ir.Value {
	result := c.temp(c.shape(c.core.Int64))
	c.storeScalar(ir.I64, result, c.word(0))
	c.when(c.compare(ir.Lt, at, of.length), func() {
		summary := c.summary(of, at)
		c.storeScalar(ir.I64, result, summary)
		c.giveUpIf(c.nonZero(c.op(ir.OpAnd, ir.I64, summary, obstacles)))
		c.when(c.has(summary, abi.SummaryNeedsBoundary), func() {
			next := c.op(ir.OpAdd, ir.I64, at, c.word(1))
			c.when(c.compare(ir.Lt, next, of.length), func() { c.giveUpIf(c.has(c.summary(of, next), abi.SummaryContinues)) })
		})
	})
	return c.loadScalar(ir.I64, result)
}

func (c textComparison) summary(of textSpan, at *ir.Value) *ir.Value {
	unit := c.widen(c.element(ir.U16, of.start, at), true)
	page := c.element(ir.I64, c.pages, c.flagged(ir.OpShr, ir.I64, ir.Unsigned, unit, c.int32(bits.TrailingZeros(abi.SummaryPage))))
	c.giveUpIf(c.isZero(page))
	return c.element(ir.I64, page, c.op(ir.OpAnd, ir.I64, unit, c.word(abi.SummaryPage-1)))
}
