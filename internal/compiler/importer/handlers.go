package importer

import (
	"fmt"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// mostHandlers keeps an index within the 16 bits that unwinding has for it, with room for those that the optimizer adds.
const mostHandlers = 60_000

// handlers turns a body's exception clauses into the function's handlers, as blocks that they cover are reached.
type handlers struct {
	unit  *unit
	plan  *plan
	b     *irgen.Builder
	mem   *irgen.Memory
	il    *reader
	stack *stack
	flow  *flow

	byClause map[clauseKey]*handler
	// around covers the whole body: the handler of the call that it is inlined at, or the one that releases its lock.
	around *ir.Handler

	// copy is the copy of a finally block that the current block lies in, or nil.
	copy        *finallyCopy
	copies      map[copyKey]*finallyCopy
	copiedBytes int
	// shared lists the copies that serve any destination, and unfinished those of them that may lack a successor.
	shared, unfinished []*finallyCopy
}

type clauseKey struct {
	index int
	copy  *finallyCopy
}

// A handler is a clause, in one copy of the finally blocks around it.
type handler struct {
	ir.Handler
	// exception and token keep what was caught, for rethrow and for going on after a finally block.
	exception, token irgen.Place
}

// isExceptional reports whether a block runs only after an exception.
func (hs *handlers) isExceptional(key blockKey) bool {
	for c := key.copy; c != nil; c = c.outer {
		if c.destination == unwinding {
			return true
		}
	}
	return hs.il.findClause(key.offset, 0, func(c il.Clause) bool {
		return c.Kind <= il.ClauseFilter && c.Handler.Contains(key.offset) || filterOf(c).Contains(key.offset)
	}) >= 0
}

// handlerAt returns the first handler that covers an offset, among the clauses from an index on.
func (hs *handlers) handlerAt(offset, first int, in *finallyCopy) *ir.Handler {
	index := hs.il.findClause(offset, first, func(c il.Clause) bool { return c.Try.Contains(offset) || filterOf(c).Contains(offset) })
	switch {
	case index < 0:
		return hs.around
	case filterOf(hs.il.body.Clauses[index]).Contains(offset):
		return nil // The runtime stops an exception at the edge of a filter.
	}
	return &hs.handlerOf(index, in).Handler
}

// handlerOf returns the handler for a clause. The first time, it writes the blocks at which that is entered.
func (hs *handlers) handlerOf(index int, in *finallyCopy) *handler {
	clause := hs.il.body.Clauses[index]
	key := clauseKey{index, in.around(clause.Try.Start)}
	if h := hs.byClause[key]; h != nil {
		return h
	}
	if hs.byClause == nil {
		hs.byClause = map[clauseKey]*handler{}
	}
	if len(hs.b.F.Handlers) >= mostHandlers {
		irgen.Invalid(fmt.Sprintf("it has more than %d exception clauses", mostHandlers))
	}
	h := &handler{exception: hs.mem.Temp(hs.mem.Shape(hs.mem.Core.Object))}
	hs.byClause[key] = h
	hs.b.F.Handlers = append(hs.b.F.Handlers, &h.Handler)
	h.Next = hs.handlerAt(clause.Try.Start, index+1, key.copy)
	switch clause.Kind {
	case il.ClauseCatch:
		class := operandOf[*types.Type](hs.il, clause.Class)
		class.Load()
		h.Kind, h.Type = ir.HandlerCatch, class
	case il.ClauseFilter:
		h.Filter = hs.root(clause.FilterStart, key.copy, func(exception, _ *ir.Value) {
			hs.stack.pushValue(exception)
			hs.flow.goTo(clause.FilterStart)
		})
		h.Kind = ir.HandlerFilter
	default:
		h.token = hs.mem.Temp(hs.mem.Shape(hs.mem.Core.IntPtr))
		h.Kind = ir.HandlerCleanup
		h.exception.Base.Local.Pinned, h.token.Base.Local.Pinned = hs.plan.sharesFinallies, hs.plan.sharesFinallies
		h.Pad = hs.root(clause.Handler.Start, key.copy, func(exception, token *ir.Value) {
			hs.b.StoreScalar(ir.Ref, h.exception, exception)
			hs.b.StoreScalar(ir.I64, h.token, token)
			hs.enterFinally(index, unwinding)
		})
		return h
	}
	h.Pad = hs.root(clause.Handler.Start, key.copy, func(exception, _ *ir.Value) {
		hs.stack.pushValue(exception)
		if hs.il.hasRethrow {
			hs.b.StoreScalar(ir.Ref, h.exception, exception)
		}
		hs.flow.goTo(clause.Handler.Start)
	})
	return h
}

// root writes a block that the runtime enters, for the code at an offset. It leaves the current block as it is.
func (hs *handlers) root(offset int, in *finallyCopy, receive func(exception, token *ir.Value)) *ir.Block {
	block := hs.b.Block
	stack := hs.stack.items
	inCopy := hs.copy
	pos := hs.b.Pos
	defer func() {
		hs.b.Pos = pos
		hs.b.Block = block
		hs.stack.items = stack
		hs.copy = inCopy
	}()
	hs.stack.items = nil
	hs.copy = in
	hs.b.Pos.Offset = int32(offset)
	root := hs.b.NewBlock(nil)
	hs.b.Block, root.Cold = root, true
	receive(hs.b.Caught())
	return root
}

func (hs *handlers) endFilter(in il.Instruction) {
	if index := hs.il.enclosingHandler(in.Offset); index < 0 || !filterOf(hs.il.body.Clauses[index]).Contains(in.Offset) {
		irgen.Invalid("endfilter is outside a filter")
	}
	hs.b.End(ir.OpEndFilter, hs.b.Narrow(hs.stack.popInteger()))
}

func (hs *handlers) rethrow(in il.Instruction) {
	index := hs.il.findClause(in.Offset, 0, func(c il.Clause) bool { return c.Kind <= il.ClauseFilter && c.Handler.Contains(in.Offset) })
	if index < 0 {
		irgen.Invalid("rethrow is outside a catch block")
	}
	hs.b.Throw(abi.HelperRethrow, hs.b.LoadScalar(ir.Ref, hs.handlerOf(index, hs.copy).exception))
}
