package intrinsic

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A textComparison writes the start of CompareString, by the tables that [abi.Summary] describes.
type textComparison struct {
	b    *irgen.Builder
	mem  *irgen.Memory
	host Host
	// inGo is where the call is made after all.
	inGo *ir.Block
	// at holds the index that both texts have been read up to.
	at    irgen.Place
	pages *ir.Value
}

// A textSpan is the address of some UTF-16, and its length as a word.
type textSpan struct{ start, length *ir.Value }

func isCompareString(m *types.Method) bool {
	imported, _ := m.Import()
	return imported.Entry == "GlobalizationNative_CompareString" && m.Assembly().IsCoreLib()
}

// compareSimpleTexts returns from the comparison of two strings if the first letters that differ decide it.
func compareSimpleTexts(call *Call) {
	c := textComparison{b: call.B, mem: call.Mem, host: call.Host}
	c.inGo = c.b.NewBlock(c.b.Block.Handler)
	c.at = c.newWord()
	handle := call.Args[0].Value()
	options := call.size(5)
	first := textSpan{call.Args[1].Value(), call.size(2)}
	second := textSpan{call.Args[3].Value(), call.size(4)}
	c.pages = c.element(ir.I64, handle, c.b.Op(ir.OpAnd, ir.I64, options, c.b.Word(abi.SortOptions-1)))
	c.giveUpIf(c.b.IsZero(c.pages))
	c.skipCommonStart(first, second)
	c.compareWeights(first, second)
	c.b.Block = c.inGo
}

func (c textComparison) newWord() irgen.Place { return c.mem.Temp(c.mem.Shape(c.mem.Core.Int64)) }

func (c textComparison) element(of ir.Type, array, index *ir.Value) *ir.Value {
	distance := c.b.Op(ir.OpMul, ir.I64, index, c.b.Word(of.Size()))
	return c.b.LoadScalar(of, irgen.Place{Base: c.b.Offset(array, distance)})
}

// leaveIf goes to another block if a condition holds, which it does with some chance.
func (c textComparison) leaveIf(condition *ir.Value, target *ir.Block, chance float64) {
	next := c.b.NewBlock(c.b.Block.Handler)
	c.b.Block.AddEdge(target)
	c.b.Block.AddEdge(next)
	c.b.End(ir.OpIf, condition).SetChance(chance)
	c.b.Block = next
}

const rarely, sometimes = 0.02, 0.3

func (c textComparison) giveUpIf(condition *ir.Value) { c.leaveIf(condition, c.inGo, rarely) }

func (c textComparison) has(summary *ir.Value, flags abi.Summary) *ir.Value {
	return c.b.NonZero(c.b.Op(ir.OpAnd, ir.I64, summary, c.b.Word(int(flags))))
}

// repeat writes a loop that steps the index. Its body leaves it by the block that it is given, after which the code goes on.
func (c textComparison) repeat(body func(at *ir.Value, done *ir.Block)) {
	top := c.b.NewBlock(c.b.Block.Handler)
	done := c.b.NewBlock(c.b.Block.Handler)
	c.b.JumpTo(top)
	c.b.Block = top
	at := c.b.LoadScalar(ir.I64, c.at)
	body(at, done)
	c.b.StoreScalar(ir.I64, c.at, c.b.Op(ir.OpAdd, ir.I64, at, c.b.Word(1)))
	c.b.JumpTo(top)
	c.b.Block = done
}

func (c textComparison) skipCommonStart(a, b textSpan) {
	shorter := c.b.Op(ir.OpSelect, ir.I64, c.b.Compare(ir.Lt, a.length, b.length), a.length, b.length)
	c.b.StoreScalar(ir.I64, c.at, c.b.Word(0))
	c.repeat(func(at *ir.Value, done *ir.Block) {
		c.leaveIf(c.b.Compare(ir.Ge, at, shorter), done, rarely)
		c.leaveIf(c.b.Compare(ir.Ne, c.element(ir.U16, a.start, at), c.element(ir.U16, b.start, at)), done, sometimes)
	})
	longer := c.b.Op(ir.OpOr, ir.I64, c.b.Op(ir.OpXor, ir.I64, a.length, shorter), c.b.Op(ir.OpXor, ir.I64, b.length, shorter))
	unread := c.b.Op(ir.OpXor, ir.I64, c.b.LoadScalar(ir.I64, c.at), shorter)
	c.b.When(c.b.IsZero(c.b.Op(ir.OpOr, ir.I64, longer, unread)), func() {
		c.host.Return(irgen.Scalar(c.b.Int32(0)))
	})
}

// obstacles returns the flags that the rest of the texts may not have. A code unit that could continue something is harmless
// unless the last one in common could start it, or carry it on.
func (c textComparison) obstacles(common textSpan) *ir.Value {
	const always = abi.SummaryWeightless | abi.SummaryUnknown
	result := c.newWord()
	at := c.b.LoadScalar(ir.I64, c.at)
	c.b.StoreScalar(ir.I64, result, c.b.Word(int(always)))
	c.b.When(c.b.NonZero(at), func() {
		last := c.summary(common, c.b.Op(ir.OpSub, ir.I64, at, c.b.Word(1)))
		c.b.When(c.has(last, abi.SummaryContinues|abi.SummaryNeedsBoundary|abi.SummaryUnknown), func() {
			c.b.StoreScalar(ir.I64, result, c.b.Word(int(always|abi.SummaryContinues)))
		})
	})
	return c.b.LoadScalar(ir.I64, result)
}

func (c textComparison) compareWeights(a, b textSpan) {
	var left, right *ir.Value
	obstacles := c.obstacles(a)
	c.repeat(func(at *ir.Value, done *ir.Block) {
		first := c.simpleSummary(a, at, obstacles)
		second := c.simpleSummary(b, at, obstacles)
		left = c.b.Flagged(ir.OpShr, ir.I64, ir.Unsigned, first, c.b.Int32(abi.SummaryWeightShift))
		right = c.b.Flagged(ir.OpShr, ir.I64, ir.Unsigned, second, c.b.Int32(abi.SummaryWeightShift))
		c.leaveIf(c.b.Compare(ir.Ne, left, right), done, 1-sometimes)
		c.giveUpIf(c.b.IsZero(left))
		c.giveUpIf(c.has(c.b.Op(ir.OpOr, ir.I64, first, second), abi.SummaryHasMore))
	})
	order := c.b.Op(ir.OpSelect, ir.I32, c.b.Compare(ir.Lt, left, right), c.b.Int32(-1), c.b.Int32(1))
	c.host.Return(irgen.Scalar(order))
}

// simpleSummary returns that of a letter which stands by itself, or zero at the end of the text.
func (c textComparison) simpleSummary(of textSpan, at, obstacles *ir.Value) *ir.Value {
	result := c.newWord()
	c.b.StoreScalar(ir.I64, result, c.b.Word(0))
	c.b.When(c.b.Compare(ir.Lt, at, of.length), func() {
		summary := c.summary(of, at)
		c.b.StoreScalar(ir.I64, result, summary)
		c.giveUpIf(c.b.NonZero(c.b.Op(ir.OpAnd, ir.I64, summary, obstacles)))
		c.b.When(c.has(summary, abi.SummaryNeedsBoundary), func() {
			next := c.b.Op(ir.OpAdd, ir.I64, at, c.b.Word(1))
			c.b.When(c.b.Compare(ir.Lt, next, of.length), func() { c.giveUpIf(c.has(c.summary(of, next), abi.SummaryContinues)) })
		})
	})
	return c.b.LoadScalar(ir.I64, result)
}

func (c textComparison) summary(of textSpan, at *ir.Value) *ir.Value {
	unit := c.b.Widen(c.element(ir.U16, of.start, at), true)
	pageIndex := c.b.Flagged(ir.OpShr, ir.I64, ir.Unsigned, unit, c.b.Int32(bits.TrailingZeros(abi.SummaryPage)))
	page := c.element(ir.I64, c.pages, pageIndex)
	c.giveUpIf(c.b.IsZero(page))
	return c.element(ir.I64, page, c.b.Op(ir.OpAnd, ir.I64, unit, c.b.Word(abi.SummaryPage-1)))
}
