package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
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
	selector     place
	destinations []int
	indexOf      map[int]int
	// end is where each endfinally leads, or nil if none is reached. Its successors are in the order of the destinations.
	end    *ir.Block
	endPos ir.Pos
}

// finallies is what the translator keeps about finally blocks.
type finallies struct {
	copy        *finallyCopy // that of the current block
	copies      map[copyKey]*finallyCopy
	copiedBytes int
	// shared lists the copies that serve any destination, and unfinished those of them that may lack a successor.
	shared, unfinished []*finallyCopy
}

// around returns the innermost copy, of c and those outside it, that holds an offset.
func (c *finallyCopy) around(offset int) *finallyCopy {
	for c != nil && !c.body.Contains(offset) {
		c = c.outer
	}
	return c
}

// enterFinally goes to the copy of a finally block that leads on to a destination.
func (t *translator) enterFinally(clause, destination int) {
	key := copyKey{clause, destination, t.copy.around(t.body.Clauses[clause].Try.Start)}
	if t.sharesFinallies {
		key.destination = anyDestination
	}
	c := t.copies[key]
	if c == nil {
		c = t.newCopy(key)
	}
	if t.sharesFinallies {
		index, isKnown := c.indexOf[destination]
		if !isKnown {
			index = len(c.destinations)
			c.indexOf[destination] = index
			c.destinations = append(c.destinations, destination)
			t.unfinished = append(t.unfinished, c)
		}
		t.storeScalar(ir.I32, c.selector, t.int32(index))
	}
	t.copy = c
	t.goTo(c.body.Start)
}

func (t *translator) newCopy(key copyKey) *finallyCopy {
	if t.copies == nil {
		t.copies = map[copyKey]*finallyCopy{}
	}
	c := &finallyCopy{copyKey: key, body: t.body.Clauses[key.clause].Handler}
	t.copies[key] = c
	if t.sharesFinallies {
		c.selector = t.temp(t.shape(t.core.Int32))
		c.indexOf = map[int]int{}
		t.shared = append(t.shared, c)
		// In registers, each block's state would be moved about at the edges of all the blocks within it.
		c.selector.base.Local.Pinned = true
	}
	return c
}

// countCopied follows each instruction in a copy.
func (t *translator) countCopied(in il.Instruction) {
	t.copiedBytes += in.Next - in.Offset
	if t.sharesFinallies || t.copiedBytes <= copiedBytesAlways+copiedBytesFactor*len(t.body.Code) {
		return
	}
	// From a shared block an exception's path could lead back into the caller, which has none of its values there.
	if t.site != nil {
		invalid("its finally blocks are too intricate to inline")
	}
	t.sharesFinallies, t.mustRetry = true, true
}

// leave goes to a destination by way of the finally blocks, from an index on, that cover an offset and not it.
func (t *translator) leave(from, first, destination int) {
	t.stack = t.stack[:0]
	clause := t.findClause(from, first, func(c il.Clause) bool {
		return c.Kind == il.ClauseFinally && c.Try.Contains(from) && !c.Try.Contains(destination)
	})
	if clause < 0 {
		t.goTo(destination)
	} else {
		t.enterFinally(clause, destination)
	}
}

func (t *translator) endFinally(in il.Instruction) {
	c := t.copy
	if c == nil || t.enclosingHandler(in.Offset) != c.clause {
		invalid("endfinally is outside a finally block")
	}
	if c.destination != anyDestination {
		t.goOn(c, c.destination)
		return
	}
	if c.end == nil {
		c.end, c.endPos = t.newBlock(t.block.Handler), t.pos
		t.unfinished = append(t.unfinished, c)
	}
	t.jumpTo(c.end)
}

// goOn follows a finally block.
func (t *translator) goOn(c *finallyCopy, destination int) {
	if destination != unwinding {
		t.leave(t.body.Clauses[c.clause].Try.Start, c.clause+1, destination)
		return
	}
	// The clauses that share the try block do not cover the handler's own code, but unwinding goes on with them.
	h := t.handlerOf(c.clause, c.outer)
	resume := t.newBlock(h.Next)
	t.jumpTo(resume)
	t.block = resume
	t.throw(abi.HelperResume, t.loadScalar(ir.Ref, h.exception), t.loadScalar(ir.I64, h.token))
}

// followShared gives a shared block the successors that it lacks, which may lead to more to translate.
func (t *translator) followShared() {
	c := t.unfinished[len(t.unfinished)-1]
	t.unfinished = t.unfinished[:len(t.unfinished)-1]
	for c.end != nil && len(c.end.Succs) < len(c.destinations) {
		destination := c.destinations[len(c.end.Succs)]
		t.pos = c.endPos
		t.copy = c
		t.isCold = c.end.Cold || destination == unwinding
		t.block = t.newBlock(c.end.Handler)
		c.end.AddEdge(t.block)
		t.goOn(c, destination)
	}
}

// endShared writes the switches, once all destinations are known.
func (t *translator) endShared() {
	for _, c := range t.shared {
		if c.end == nil {
			continue
		}
		t.block, t.pos = c.end, c.endPos
		if len(c.destinations) == 1 {
			t.end(ir.OpJump)
			continue
		}
		for index := range c.destinations {
			c.end.Cases = append(c.end.Cases, int32(index))
		}
		t.end(ir.OpSwitch, t.loadScalar(ir.I32, c.selector))
	}
}
