package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
)

// A finally block is imported once for each way out of its try block. That multiplies where one lies in another, or has
// many ways out. So if the copies outgrow the method, it is imported again with each finally block once. A local then says
// which way was taken, and the block ends in a switch on it.

const (
	// unwinding is the destination of an exception.
	unwinding = -1
	// anyDestination is that of a copy which serves them all.
	anyDestination = -2

	// The copies of a method's finally blocks may have this many bytes of IL, and this many more for each of the method's.
	copiedBytesAlways, copiedBytesFactor = 2000, 3
)

type copyKey struct {
	clause      int
	destination int
	outer       *finallyCopy
}

// A finallyCopy is one import of a finally or fault block.
type finallyCopy struct {
	copyKey
	body il.Range

	// The rest is for a copy that serves any destination. selector holds the index of the one to go on to.
	selector     irgen.Place
	destinations []int
	indexOf      map[int]int
	// end is where each endfinally leads, or nil if none is reached. Its successors are in the order of the destinations.
	end    *ir.Block
	endPos ir.Pos
}

// around returns the innermost copy, of c and those outside it, that holds an offset.
func (c *finallyCopy) around(offset int) *finallyCopy {
	for c != nil && !c.body.Contains(offset) {
		c = c.outer
	}
	return c
}

// enterFinally goes to the copy of a finally block that leads on to a destination.
func (hs *handlers) enterFinally(clause, destination int) {
	key := copyKey{clause, destination, hs.copy.around(hs.il.body.Clauses[clause].Try.Start)}
	if hs.plan.sharesFinallies {
		key.destination = anyDestination
	}
	c := hs.copies[key]
	if c == nil {
		c = hs.newCopy(key)
	}
	if hs.plan.sharesFinallies {
		index, isKnown := c.indexOf[destination]
		if !isKnown {
			index = len(c.destinations)
			c.indexOf[destination] = index
			c.destinations = append(c.destinations, destination)
			hs.unfinished = append(hs.unfinished, c)
		}
		hs.b.StoreScalar(ir.I32, c.selector, hs.b.Int32(index))
	}
	hs.copy = c
	hs.flow.goTo(c.body.Start)
}

func (hs *handlers) newCopy(key copyKey) *finallyCopy {
	if hs.copies == nil {
		hs.copies = map[copyKey]*finallyCopy{}
	}
	c := &finallyCopy{copyKey: key, body: hs.il.body.Clauses[key.clause].Handler}
	hs.copies[key] = c
	if hs.plan.sharesFinallies {
		c.selector = hs.mem.Temp(hs.mem.Shape(hs.mem.Core.Int32))
		c.indexOf = map[int]int{}
		hs.shared = append(hs.shared, c)
		// In registers, each block's state would be moved about at the edges of all the blocks within it.
		c.selector.Base.Local.Pinned = true
	}
	return c
}

// countCopied adds an instruction to the size of the copies, and revises the plan if they grow too large.
func (hs *handlers) countCopied(in il.Instruction) {
	hs.copiedBytes += in.Next - in.Offset
	if hs.plan.sharesFinallies || hs.copiedBytes <= copiedBytesAlways+copiedBytesFactor*len(hs.il.body.Code) {
		return
	}
	// From a shared block an exception's path could lead back into the caller, which has none of its values there.
	if hs.unit.isInlined() {
		irgen.Invalid("its finally blocks are too intricate to inline")
	}
	hs.plan.sharesFinallies, hs.plan.isRevised = true, true
}

// leave goes to a destination by way of the finally blocks, from an index on, that cover an offset and not it.
func (hs *handlers) leave(from, first, destination int) {
	hs.stack.replace(nil)
	clause := hs.il.findClause(from, first, func(c il.Clause) bool {
		return c.Kind == il.ClauseFinally && c.Try.Contains(from) && !c.Try.Contains(destination)
	})
	if clause < 0 {
		hs.flow.goTo(destination)
	} else {
		hs.enterFinally(clause, destination)
	}
}

func (hs *handlers) endFinally(in il.Instruction) {
	c := hs.copy
	if c == nil || hs.il.enclosingHandler(in.Offset) != c.clause {
		irgen.Invalid("endfinally is outside a finally block")
	}
	if c.destination != anyDestination {
		hs.goOn(c, c.destination)
		return
	}
	if c.end == nil {
		c.end = hs.b.NewBlock(hs.b.Block.Handler)
		c.endPos = hs.b.Pos
		hs.unfinished = append(hs.unfinished, c)
	}
	hs.b.JumpTo(c.end)
}

// goOn writes what follows a finally block, on the way to a destination.
func (hs *handlers) goOn(c *finallyCopy, destination int) {
	if destination != unwinding {
		hs.leave(hs.il.body.Clauses[c.clause].Try.Start, c.clause+1, destination)
		return
	}
	// The clauses that share the try block do not cover the handler's own code, but unwinding goes on with them.
	h := hs.handlerOf(c.clause, c.outer)
	resume := hs.b.NewBlock(h.Next)
	hs.b.JumpTo(resume)
	hs.b.Block = resume
	hs.b.Throw(abi.HelperResume, hs.b.LoadScalar(ir.Ref, h.exception), hs.b.LoadScalar(ir.I64, h.token))
}

// followShared gives a shared block the successors that it lacks, which may lead to more to translate.
func (hs *handlers) followShared() {
	c := hs.unfinished[len(hs.unfinished)-1]
	hs.unfinished = hs.unfinished[:len(hs.unfinished)-1]
	for c.end != nil && len(c.end.Succs) < len(c.destinations) {
		destination := c.destinations[len(c.end.Succs)]
		hs.b.Pos = c.endPos
		hs.copy = c
		hs.b.IsCold = c.end.Cold || destination == unwinding
		hs.b.Block = hs.b.NewBlock(c.end.Handler)
		c.end.AddEdge(hs.b.Block)
		hs.goOn(c, destination)
	}
}

// endShared writes the switches, once all destinations are known.
func (hs *handlers) endShared() {
	for _, c := range hs.shared {
		if c.end == nil {
			continue
		}
		hs.b.Block, hs.b.Pos = c.end, c.endPos
		if len(c.destinations) == 1 {
			hs.b.End(ir.OpJump)
			continue
		}
		for index := range c.destinations {
			c.end.Cases = append(c.end.Cases, int32(index))
		}
		hs.b.End(ir.OpSwitch, hs.b.LoadScalar(ir.I32, c.selector))
	}
}
