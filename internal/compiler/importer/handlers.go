package importer

import (
	"fmt"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// mostHandlers keeps an index within the 16 bits that unwinding has for it, with room for those that the optimizer adds.
const mostHandlers = 60_000

// A handler is a clause, in one copy of the finally blocks around it.
type handler struct {
	ir.Handler
	// exception and token keep what was caught, for rethrow and for going on after a finally block.
	exception, token place
}

// isExceptional reports whether a block runs only after an exception.
func (t *translator) isExceptional(key blockKey) bool {
	for c := key.copy; c != nil; c = c.outer {
		if c.destination == unwinding {
			return true
		}
	}
	return t.findClause(key.offset, 0, func(c il.Clause) bool {
		return c.Kind <= il.ClauseFilter && c.Handler.Contains(key.offset) || filterOf(c).Contains(key.offset)
	}) >= 0
}

// handlerAt returns the first handler that covers an offset, among the clauses from an index on.
func (t *translator) handlerAt(offset, first int, in *finallyCopy) *ir.Handler {
	index := t.findClause(offset, first, func(c il.Clause) bool { return c.Try.Contains(offset) || filterOf(c).Contains(offset) })
	switch {
	case index < 0:
		return t.outerHandler()
	case filterOf(t.body.Clauses[index]).Contains(offset):
		return nil // The runtime stops an exception at the edge of a filter.
	}
	return &t.handlerOf(index, in).Handler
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
	if len(t.f.Handlers) >= mostHandlers {
		invalid(fmt.Sprintf("it has more than %d exception clauses", mostHandlers))
	}
	h := &handler{exception: t.temp(t.shape(t.core.Object))}
	t.handlers[key] = h
	t.f.Handlers = append(t.f.Handlers, &h.Handler)
	h.Next = t.handlerAt(clause.Try.Start, index+1, key.copy)
	switch clause.Kind {
	case il.ClauseCatch:
		class := operandOf[*types.Type](t, clause.Class)
		class.Load()
		h.Kind, h.Type = ir.HandlerCatch, class
	case il.ClauseFilter:
		h.Filter = t.root(clause.FilterStart, key.copy, func(exception, _ *ir.Value) {
			t.pushValue(exception)
			t.goTo(clause.FilterStart)
		})
		h.Kind = ir.HandlerFilter
	default:
		h.token = t.temp(t.shape(t.core.IntPtr))
		h.Kind = ir.HandlerCleanup
		h.exception.base.Local.Pinned, h.token.base.Local.Pinned = t.sharesFinallies, t.sharesFinallies
		h.Pad = t.root(clause.Handler.Start, key.copy, func(exception, token *ir.Value) {
			t.storeScalar(ir.Ref, h.exception, exception)
			t.storeScalar(ir.I64, h.token, token)
			t.enterFinally(index, unwinding)
		})
		return h
	}
	h.Pad = t.root(clause.Handler.Start, key.copy, func(exception, _ *ir.Value) {
		t.pushValue(exception)
		if t.hasRethrow {
			t.storeScalar(ir.Ref, h.exception, exception)
		}
		t.goTo(clause.Handler.Start)
	})
	return h
}

// root writes a block that the runtime enters, for the code at an offset. It leaves the current block as it is.
func (t *translator) root(offset int, in *finallyCopy, receive func(exception, token *ir.Value)) *ir.Block {
	block := t.block
	stack := t.stack
	inCopy := t.copy
	pos := t.pos
	defer func() {
		t.pos = pos
		t.block = block
		t.stack = stack
		t.copy = inCopy
	}()
	t.stack = nil
	t.copy = in
	t.pos.Offset = int32(offset)
	root := t.newBlock(nil)
	t.block, root.Cold = root, true
	receive(t.caught())
	return root
}

func (t *translator) caught() (exception, token *ir.Value) {
	exception = t.flagged(ir.OpCaught, ir.Ref, ir.NonNull)
	token = t.op(ir.OpCaught, ir.I64)
	token.Int = 1
	return exception, token
}

func (t *translator) endFilter(in il.Instruction) {
	if index := t.enclosingHandler(in.Offset); index < 0 || !filterOf(t.body.Clauses[index]).Contains(in.Offset) {
		invalid("endfilter is outside a filter")
	}
	t.end(ir.OpEndFilter, t.narrow(t.popInteger()))
}

func (t *translator) rethrow(in il.Instruction) {
	index := t.findClause(in.Offset, 0, func(c il.Clause) bool { return c.Kind <= il.ClauseFilter && c.Handler.Contains(in.Offset) })
	if index < 0 {
		invalid("rethrow is outside a catch block")
	}
	t.throw(abi.HelperRethrow, t.loadScalar(ir.Ref, t.handlerOf(index, t.copy).exception))
}
