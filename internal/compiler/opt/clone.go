package opt

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Cloning tests before a loop what the loop would test in each turn: that its indices stay in bounds, and that an object
// which does not change is what the profile guessed. If so the loop runs without those tests, and otherwise a copy runs
// as it was. The ends of an index's range are computed in 64 bits, where they cannot overflow.

const (
	largestCloned    = 250
	fewestClonedTurn = 2.5
)

// A cloner writes the tests before one loop.
type cloner struct {
	f    *ir.Func
	log  *decisionLog
	loop *ir.Loop
	// last is the block that enters the loop, and slow the one that is to enter its copy.
	last, slow *ir.Block
	loaded     map[*ir.Value]*ir.Value
	ranges     map[*ir.Value][2]*ir.Value
	needless   []*ir.Value
}

func clone(u *unit) {
	graph := shapeLoops(u.f)
	graph.Weigh(1)
	var cloners []*cloner
	for _, loop := range hottest(innermost(graph)) {
		if preheader(loop) != nil && !loop.Header.Rare && loop.Turns >= fewestClonedTurn && costOf(loop.Blocks) <= largestCloned {
			c := &cloner{f: u.f, log: &u.log, loop: loop, last: preheader(loop),
				loaded: map[*ir.Value]*ir.Value{}, ranges: map[*ir.Value][2]*ir.Value{}}
			c.writeTests()
			if c.slow != nil {
				cloners = append(cloners, c)
			}
		}
	}
	for _, c := range cloners {
		c.finish()
	}
	u.hasChanged = len(cloners) > 0
}

func (c *cloner) writeTests() {
	counters := countersOf(c.loop)
	latch := c.loop.Header.Preds[slices.IndexFunc(c.loop.Header.Preds, c.loop.Contains)]
	for _, b := range c.loop.Blocks {
		for _, v := range b.Values {
			switch {
			case b.Rare:
			case v.Op == ir.OpCheckBounds && v.Args[0].Type == ir.I32 && c.isSteady(v.Args[1]):
				c.testIndex(v, counters, spot{latch, c.loop.Header})
			case v.Op == ir.OpIf && v.HasChance():
				c.testGuess(v)
			}
		}
	}
}

func (c *cloner) finish() {
	for _, v := range c.needless {
		if v.Op == ir.OpCheckBounds {
			c.log.did("clone", v.Pos, "bounds check replaced by one test before the loop", nil)
			c.log.refuse("bounds", v.Pos, refusal{format: "it is in the copy of the loop that runs only if that test fails"})
		}
	}
	header := c.loop.Header
	for _, phi := range header.Arrivals() {
		phi.Args = append(phi.Args, phi.Args[header.PredIndex(c.last)])
	}
	c.slow.AddEdge(header)
	seal(c.f, c.loop.Blocks)
	duplicateRegion(c.f, c.loop.Blocks, true).take(c.slow)
	for _, v := range c.needless {
		if v.Op == ir.OpIf {
			v.Args[0] = c.f.BoolConst(v.Block.Chance(v.Block.Succs[0]) > 0.5)
		} else {
			v.Remove()
		}
	}
}

// isSteady reports whether a value is the same in each turn, and can be had before the loop.
func (c *cloner) isSteady(v *ir.Value) bool {
	if !c.loop.Contains(v.Block) {
		return true
	}
	// That is a type, a length or a delegate's pointer. Reading one from an object of another type does no harm.
	return v.Op == ir.OpLoad && v.Flags.Has(ir.Invariant) && v.Args[0].Type == ir.Ref && !c.loop.Contains(v.Args[0].Block) &&
		(v.Int <= int64(abi.LengthOffset) || v.Type == ir.Ptr)
}

func (c *cloner) in() inserter { return inserter{c.f, c.last.Terminator()} }

// steady returns such a value before the loop.
func (c *cloner) steady(v *ir.Value) *ir.Value {
	if !c.loop.Contains(v.Block) {
		return v
	}
	if c.loaded[v] == nil {
		c.require(ir.Ne, v.Args[0], c.f.Const(ir.Ref, 0))
		c.loaded[v] = c.in().load(v.Mem, v.Args[0], v.Int, v.Flags&^ir.MayFault)
	}
	return c.loaded[v]
}

// require sends control to the copy unless a relation holds.
func (c *cloner) require(cond ir.Cond, a, b *ir.Value) {
	condition := c.in().compare(cond, a, b)
	if c.slow == nil {
		c.slow = c.f.DetachedBlock(c.last)
		c.slow.Append(c.f.NewValue(ir.OpJump, ir.Void))
		c.f.Blocks = append(c.f.Blocks, c.slow)
	}
	next := c.f.SplitEdge(c.last, 0)
	next.Idom = c.last
	c.f.Blocks = slices.Insert(c.f.Blocks, slices.Index(c.f.Blocks, c.last)+1, next)
	c.last.Terminator().Become(ir.OpIf, condition)
	c.last.Terminator().SetChance(1)
	c.last.AddEdge(c.slow)
	c.last = next
}

func (c *cloner) testGuess(branch *ir.Value) {
	const sure = 0.99
	test := branch.Args[0]
	if test.Op == ir.OpCompare && test.Cond == ir.Eq && test.Args[1].Op == ir.OpSymbol && c.isSteady(test.Args[0]) &&
		branch.Block.Chance(branch.Block.Succs[0]) > sure {
		c.require(ir.Eq, c.steady(test.Args[0]), test.Args[1])
		c.needless = append(c.needless, branch)
	}
}

func (c *cloner) wide(v *ir.Value, plus int64) *ir.Value {
	v = c.steady(v)
	return c.in().op(ir.OpAdd, ir.I64, 0, c.in().extend(ir.I64, ir.I32, v), c.f.Const(ir.I64, plus))
}

// testIndex handles an index that is a sum of at most one counter and of steady values.
func (c *cloner) testIndex(check *ir.Value, counters []counter, backEdge spot) {
	var moving, terms []*ir.Value
	for work := []*ir.Value{check.Args[0]}; len(work) > 0; work = work[1:] {
		switch v := work[0]; {
		case c.isSteady(v):
			terms = append(terms, v)
		case v.Op == ir.OpAdd && len(terms) < 4:
			work = append(work, v.Args...)
		case len(moving) > 0:
			return
		default:
			moving = append(moving, v)
		}
	}
	ends := [2]*ir.Value{c.f.Const(ir.I64, 0), c.f.Const(ir.I64, 0)}
	if len(moving) > 0 {
		index := slices.IndexFunc(counters, func(k counter) bool { return k.phi == moving[0] })
		if index < 0 || !c.findRange(counters[index], spot{block: check.Block}, backEdge) {
			return
		}
		ends = c.ranges[moving[0]]
	}
	for _, term := range terms {
		term = c.wide(term, 0)
		ends = [2]*ir.Value{c.in().op(ir.OpAdd, ir.I64, 0, ends[0], term), c.in().op(ir.OpAdd, ir.I64, 0, ends[1], term)}
	}
	c.require(ir.Ge, ends[0], c.f.Const(ir.I64, 0))
	c.require(ir.Lt, ends[1], c.wide(check.Args[1], 0))
	c.needless = append(c.needless, check)
}

// findRange puts the least and the greatest value that a counter has at a spot into c.ranges, if it can.
func (c *cloner) findRange(k counter, at, backEdge spot) bool {
	for r := range backEdge.relations {
		tested := r.left
		limit := r.right
		slack := int64(-1)
		if k.step < 0 {
			tested = r.right
			limit = r.left
			slack = 1
		}
		if r.cond == ir.Le {
			slack = 0
		}
		if r.cond > ir.Le || !c.isSteady(limit) || tested != k.next && (tested != k.phi || !at.knows(r)) {
			continue
		}
		first := c.wide(k.first, 0)
		last := c.wide(limit, slack)
		// One more step must not wrap around.
		if k.step > 0 {
			c.ranges[k.phi] = [2]*ir.Value{first, last}
			c.require(ir.Le, last, c.f.Const(ir.I64, math.MaxInt32-k.step))
		} else {
			c.ranges[k.phi] = [2]*ir.Value{last, first}
			c.require(ir.Ge, last, c.f.Const(ir.I64, math.MinInt32-k.step))
		}
		c.require(ir.Le, c.ranges[k.phi][0], c.ranges[k.phi][1])
		return true
	}
	return false
}
