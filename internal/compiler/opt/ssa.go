package opt

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// An ssaBuilder replaces the loads of promoted pieces with the values that were stored.
type ssaBuilder struct {
	f      *ir.Func
	table  *pieceTable
	budget *budget
	// atEnd and atStart give the value of a piece in a block. atStart holds nil while that is being found.
	atEnd, atStart pieceValues
	unvisited      []*ir.Block
	operands       []*ir.Value // of the phis that are being found
	// These are here only so that build reuses their memory.
	accesses, exposed, stores []access
}

type access struct {
	value *ir.Value
	piece int32
}

// build reports whether it replaced any load.
func (s *ssaBuilder) build(table *pieceTable, budget *budget) (changed bool) {
	s.f = table.f
	s.table, s.budget = table, budget
	s.atEnd.reset()
	s.atStart.reset()
	accesses := s.accesses
	exposed, stores := s.exposed[:0], s.stores[:0]
	for _, b := range s.f.Blocks {
		accesses = accesses[:0]
		for _, v := range b.Values {
			if index := s.table.promotedPiece(v); index >= 0 {
				accesses = append(accesses, access{v, index})
			}
		}
		for _, a := range accesses {
			v := a.value
			p := &s.table.pieces[a.piece]
			key := pieceInBlock{a.piece, b.ID}
			switch known := s.atEnd.get(key); {
			case v.Op == ir.OpStore:
				s.atEnd.set(key, s.retype(v, v.Args[1].Resolved(), ir.Void, p.mem))
				stores = append(stores, a)
			case known != nil:
				v.ReplaceWith(s.retype(v, known, p.mem, v.Mem))
				changed = true
			case len(b.Preds) == 0 && s.isInMemoryAt(b, p) && v.Mem == p.mem:
				s.atEnd.set(key, v)
				p.keepsStores = p.keepsStores || b != s.f.Entry()
			default:
				exposed = append(exposed, a)
			}
		}
	}
	s.accesses = accesses
	s.exposed, s.stores = exposed, stores
	exposed = s.affordable(exposed)
	for _, a := range exposed {
		stored := s.valueAtStart(a.piece, a.value.Block)
		a.value.ReplaceWith(s.retype(a.value, stored, s.table.pieces[a.piece].mem, a.value.Mem))
	}
	for _, a := range stores {
		if !s.table.pieces[a.piece].keepsStores && !a.value.Flags.Has(ir.WritesBack) {
			a.value.Remove()
		}
	}
	s.typeHandlerLoads(stores)
	return changed || len(exposed) > 0
}

// typeHandlerLoads tells a handler's loads the type of their object, where all stores give new objects of one type.
func (s *ssaBuilder) typeHandlerLoads(stores []access) {
	if len(s.f.Handlers) == 0 {
		return
	}
	classes := make([]ir.Symbol, len(s.table.pieces))
	isMixed := make([]bool, len(s.table.pieces))
	for _, store := range stores {
		if store.value.Op != ir.OpStore {
			continue
		}
		v := store.value.Args[1].Resolved()
		class := classes[store.piece]
		if !v.IsConst(0) {
			isMixed[store.piece] = isMixed[store.piece] || v.Op != ir.OpAlloc || class.Entity != nil && class != v.Sym
			classes[store.piece] = v.Sym
		}
	}
	for _, h := range s.f.Handlers {
		for _, load := range h.Pad.Values {
			index := s.table.promotedPiece(load)
			if index >= 0 && load.Type == ir.Ref && !s.isInMemoryAt(s.f.Entry(), &s.table.pieces[index]) && !isMixed[index] {
				load.Sym = classes[index]
			}
		}
	}
}

// retype converts a value from one memory type to another of the same size. Void is that of a value about to be stored.
func (s *ssaBuilder) retype(at, v *ir.Value, from, to ir.Type) *ir.Value {
	switch in := (inserter{s.f, at}); {
	case v.Type.IsVector():
		return in.add(s.f.NewLane(v, to, 0))
	case v.Type.IsFloat() != to.IsFloat(), to.Widened().IsVector():
		return in.op(ir.OpBitcast, to.Widened(), 0, v)
	case to.IsSmall() && from != to:
		return in.extend(ir.I32, to, v)
	case to == ir.Ref && v.Type != ir.Ref && v.Op != ir.OpConst && s.table.elides != nil:
		v = in.op(ir.OpRetag, ir.Ref, 0, v)
		v.Int = int64(ir.RetagObject)
	}
	return v
}

func (s *ssaBuilder) isInMemoryAt(root *ir.Block, p *piece) bool {
	return root != s.f.Entry() || p.local.Param > 0 || p.local.Shared
}

func (s *ssaBuilder) valueAtEnd(index int32, b *ir.Block) *ir.Value {
	if v := s.atEnd.get(pieceInBlock{index, b.ID}); v != nil {
		return v
	}
	return s.valueAtStart(index, b)
}

// valueAtStart notes the answer along a long line of blocks, so that no other question walks it again.
func (s *ssaBuilder) valueAtStart(index int32, b *ir.Block) (v *ir.Value) {
	const shortLine = 8
	top, length := b, 0
	for v == nil && len(top.Preds) == 1 {
		top = top.Preds[0]
		v = s.atEnd.get(pieceInBlock{index, top.ID})
		length++
	}
	if v == nil {
		v = s.valueAtJoin(index, top)
	}
	for passed := b; length > shortLine && passed != top; {
		passed = passed.Preds[0]
		s.atEnd.set(pieceInBlock{index, passed.ID}, v)
	}
	return v.Resolved()
}

// valueAtJoin is for a block that has several predecessors, or none.
func (s *ssaBuilder) valueAtJoin(index int32, b *ir.Block) (v *ir.Value) {
	key := pieceInBlock{index, b.ID}
	p := &s.table.pieces[index]
	v, isAsked := s.atStart.find(key)
	switch {
	case v != nil:
		return v.Resolved()
	case isAsked:
		// The question has come round a loop.
		v = s.f.NewValue(ir.OpPhi, p.mem.Widened())
	case len(b.Preds) > 1:
		v = s.merge(index, b)
	case s.isInMemoryAt(b, p):
		v = s.f.NewValue(ir.OpLoad, p.mem.Widened(), p.local.Addr)
		v.Mem, v.Int = p.mem, p.offset
		p.keepsStores = p.keepsStores || b != s.f.Entry()
		b.Insert(len(b.Arrivals()), v)
	default:
		v = s.f.Const(p.mem.Widened(), 0)
	}
	s.atStart.set(key, v)
	return v
}

// merge makes a phi only if the ways into a block bring different values, which at most joins they do not.
func (s *ssaBuilder) merge(index int32, b *ir.Block) *ir.Value {
	key := pieceInBlock{index, b.ID}
	first := len(s.operands)
	s.atStart.set(key, nil)
	for _, pred := range b.Preds {
		operand := s.valueAtEnd(index, pred)
		s.operands = append(s.operands, operand)
	}
	operands := s.operands[first:]
	phi := s.atStart.get(key)
	s.operands = s.operands[:first]
	same := soleAmong(operands, phi)
	switch {
	case same != nil && phi != nil:
		phi.ReplaceWith(same)
		return same
	case same != nil:
		return same
	case phi == nil:
		phi = s.f.NewValue(ir.OpPhi, s.table.pieces[index].mem.Widened())
	}
	phi.SetArgs(operands...)
	return b.Insert(0, phi)
}

// affordable returns those of some loads whose pieces are to be promoted across blocks, the most used first. The other
// pieces stay in memory.
func (s *ssaBuilder) affordable(exposed []access) []access {
	if len(s.table.pieces)*len(s.f.Blocks) <= rangeAlways {
		return exposed
	}
	loads := make([][]access, len(s.table.pieces))
	weights := make([]float64, len(s.table.pieces))
	var order []int32
	for _, a := range exposed {
		if loads[a.piece] == nil {
			order = append(order, a.piece)
		}
		loads[a.piece] = append(loads[a.piece], a)
		weights[a.piece] += a.value.Block.Weight
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(weights[b], weights[a]) })
	visited := make([]int32, s.f.Arena().NumBlocks())
	exposed = exposed[:0]
	for _, index := range order {
		limit := shortRange*len(loads[index]) + max(s.budget.rangeLeft, 0)
		length := s.liveRange(loads[index], visited, limit)
		s.budget.rangeLeft -= max(length-shortRange*len(loads[index]), 0)
		if length > limit {
			s.table.pieces[index].keepsStores = true
		} else {
			exposed = append(exposed, loads[index]...)
		}
	}
	return exposed
}

// liveRange counts the edges along which a piece lives on the way to its loads, and stops once they are past a limit.
func (s *ssaBuilder) liveRange(loads []access, visited []int32, limit int) (length int) {
	index := loads[0].piece
	work := s.unvisited[:0]
	visit := func(b *ir.Block) {
		if visited[b.ID] != index+1 {
			visited[b.ID] = index + 1
			work = append(work, b)
		}
	}
	for _, load := range loads {
		visit(load.value.Block)
	}
	for len(work) > 0 && length <= limit {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		length += len(b.Preds)
		for i := 0; i < len(b.Preds) && length <= limit; i++ {
			if s.atEnd.get(pieceInBlock{index, b.Preds[i].ID}) == nil {
				visit(b.Preds[i])
			}
		}
	}
	s.unvisited = work
	return length
}
