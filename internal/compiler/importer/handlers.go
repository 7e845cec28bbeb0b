package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/il"
	"github.com/vitro/vitro/internal/types"
)

// unwinding is the destination of the copy of a finally block that an exception runs.
const unwinding = -1

type copyKey struct {
	clause      int
	destination int
	outer       *finallyCopy
}

// A finallyCopy is one import of a finally or fault block.
type finallyCopy struct {
	copyKey
	body il.Range
}

// around returns the innermost copy, of c and those outside it, that holds an offset.
func (c *finallyCopy) around(offset int) *finallyCopy {
	for c != nil && !c.body.Contains(offset) {
		c = c.outer
	}
	return c
}

func (t *translator) copyFor(clause, destination int, from *finallyCopy) *finallyCopy {
	body := t.body.Clauses[clause].Handler
	key := copyKey{clause, destination, from.around(t.body.Clauses[clause].Try.Start)}
	if t.copies[key] == nil {
		if t.copies == nil {
			t.copies = map[copyKey]*finallyCopy{}
		}
		if len(t.copies) == MaxFinallyCopies {
			invalid("its finally blocks nest too deeply")
		}
		t.copies[key] = &finallyCopy{key, body}
	}
	return t.copies[key]
}

// A handler is a clause, in one copy of the finally blocks around it.
type handler struct {
	ir.Handler
	// exception and token keep what was caught, for rethrow and for going on after a finally block.
	exception, token place
}

func filterOf(c il.Clause) il.Range {
	if c.Kind != il.ClauseFilter {
		return il.Range{}
	}
	return il.Range{Start: c.FilterStart, End: c.Handler.Start}
}

// enclosingHandler returns the index of the innermost clause whose handler or filter holds an offset, or -1.
func (t *translator) enclosingHandler(offset int) int {
	return slices.IndexFunc(t.body.Clauses, func(c il.Clause) bool { return c.Handler.Contains(offset) || filterOf(c).Contains(offset) })
}

// isExceptional reports whether a block runs only after an exception.
func (t *translator) isExceptional(key blockKey) bool {
	for c := key.copy; c != nil; c = c.outer {
		if c.destination == unwinding {
			return true
		}
	}
	return slices.ContainsFunc(t.body.Clauses, func(c il.Clause) bool {
		return c.Kind <= il.ClauseFilter && c.Handler.Contains(key.offset) || filterOf(c).Contains(key.offset)
	})
}

// handlerAt returns the first handler that covers an offset, among the clauses from an index on.
func (t *translator) handlerAt(offset, first int, in *finallyCopy) *ir.Handler {
	for index := first; index < len(t.body.Clauses); index++ {
		switch clause := t.body.Clauses[index]; {
		case filterOf(clause).Contains(offset):
			return nil // The runtime stops an exception at the edge of a filter.
		case clause.Try.Contains(offset):
			return &t.handlerOf(index, in).Handler
		}
	}
	return t.outerHandler()
}

func (t *translator) handlerOf(index int, in *finallyCopy) *handler {
	clause := t.body.Clauses[index]
	key := blockKey{index, in.around(clause.Try.Start)}
	if h := t.handlers[key]; h != nil {
		return h
	}
	if t.handlers == nil {
		t.handlers = map[blockKey]*handler{}
	}
	h := &handler{exception: t.temp(t.shape(t.core.Object))}
	t.handlers[key], t.f.Handlers = h, append(t.f.Handlers, &h.Handler)
	h.Next = t.handlerAt(clause.Try.Start, index+1, key.copy)
	switch clause.Kind {
	case il.ClauseCatch:
		class := operandOf[*types.Type](t, clause.Class)
		class.Load()
		h.Kind, h.Type = ir.HandlerCatch, class
	case il.ClauseFilter:
		h.Kind, h.Filter = ir.HandlerFilter, t.root(clause.FilterStart, key.copy, func(exception, _ *ir.Value) { t.pushValue(exception) })
	default:
		h.Kind, h.token = ir.HandlerCleanup, t.temp(t.shape(t.core.IntPtr))
		h.Pad = t.root(clause.Handler.Start, t.copyFor(index, unwinding, key.copy), func(exception, token *ir.Value) {
			t.storeScalar(ir.Ref, h.exception, exception)
			t.storeScalar(ir.I64, h.token, token)
		})
		return h
	}
	h.Pad = t.root(clause.Handler.Start, key.copy, func(exception, _ *ir.Value) {
		if t.pushValue(exception); t.hasRethrow {
			t.storeScalar(ir.Ref, h.exception, exception)
		}
	})
	return h
}

// root writes a block that the runtime enters, and that goes on to an offset. It leaves the current block as it is.
func (t *translator) root(offset int, in *finallyCopy, receive func(exception, token *ir.Value)) *ir.Block {
	block, stack, inCopy, pos := t.block, t.stack, t.copy, t.pos
	defer func() { t.block, t.stack, t.copy, t.pos = block, stack, inCopy, pos }()
	t.stack, t.copy, t.pos.Offset = nil, in, int32(offset)
	root := t.newBlock(nil)
	t.block, root.Cold = root, true
	receive(t.caught())
	t.goTo(offset)
	return root
}

func (t *translator) caught() (exception, token *ir.Value) {
	exception, token = t.flagged(ir.OpCaught, ir.Ref, ir.NonNull), t.op(ir.OpCaught, ir.I64)
	token.Int = 1
	return exception, token
}

// leave goes to a destination by way of the finally blocks, from an index on, that cover an offset and not it.
func (t *translator) leave(from, first, destination int) {
	t.stack = t.stack[:0]
	for index := first; index < len(t.body.Clauses); index++ {
		if c := t.body.Clauses[index]; c.Kind == il.ClauseFinally && c.Try.Contains(from) && !c.Try.Contains(destination) {
			t.copy = t.copyFor(index, destination, t.copy)
			t.goTo(c.Handler.Start)
			return
		}
	}
	t.goTo(destination)
}

func (t *translator) endFinally(in il.Instruction) {
	c := t.copy
	if c == nil || t.enclosingHandler(in.Offset) != c.clause {
		invalid("endfinally is outside a finally block")
	}
	if c.destination != unwinding {
		t.leave(t.body.Clauses[c.clause].Try.Start, c.clause+1, c.destination)
		return
	}
	// The clauses that share the try block do not cover the handler's own code, but unwinding goes on with them.
	h := t.handlerOf(c.clause, c.outer)
	resume := t.newBlock(h.Next)
	t.jumpTo(resume)
	t.block = resume
	t.throw(abi.HelperResume, t.loadScalar(ir.Ref, h.exception), t.loadScalar(ir.I64, h.token))
}

func (t *translator) endFilter(in il.Instruction) {
	if index := t.enclosingHandler(in.Offset); index < 0 || !filterOf(t.body.Clauses[index]).Contains(in.Offset) {
		invalid("endfilter is outside a filter")
	}
	t.end(ir.OpEndFilter, t.narrow(t.popInteger()))
}

func (t *translator) rethrow(in il.Instruction) {
	index := slices.IndexFunc(t.body.Clauses, func(c il.Clause) bool { return c.Kind <= il.ClauseFilter && c.Handler.Contains(in.Offset) })
	if index < 0 {
		invalid("rethrow is outside a catch block")
	}
	t.throw(abi.HelperRethrow, t.loadScalar(ir.Ref, t.handlerOf(index, t.copy).exception))
}
