package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Promotion turns locals whose address does not escape into SSA values. A local is cut into the pieces that are loaded
// and stored, so a struct's fields are promoted one by one; pieces that overlap stay in memory. Phis are made on demand,
// as by Braun and others.
//
// A handler is entered with no values, so there a piece is read from memory, and all stores to that piece are kept.
//
// One local may hold the address of another, so the pass repeats while it finds more.

type promoter struct {
	locals []localUse // by LocalID
	pieces []piece
	// atEnd and atStart give the value of a piece in a block. atStart holds nil while that is being found.
	atEnd, atStart map[pieceInBlock]*ir.Value
	unvisited      []*ir.Block
	operands       []*ir.Value // of the phis that are being found
}

type localUse struct {
	escapes bool
	pieces  []int32
}

type piece struct {
	local        *ir.Local
	offset, size int64
	mem          ir.Type // Void for a block that is copied or cleared whole
	overlaps     bool
	keepsStores  bool
}

type pieceInBlock struct {
	piece int32
	block ir.BlockID
}

// frameAddress returns the local that an address is a known distance into, or nil.
func frameAddress(v *ir.Value) (*ir.Local, int64) {
	offset := int64(0)
	for v = v.Resolved(); v.Op == ir.OpAdd && v.Args[1].Resolved().Op == ir.OpConst; v = v.Args[0].Resolved() {
		offset += v.Args[1].Resolved().Int
	}
	if v.Op != ir.OpLocalAddr {
		return nil, 0
	}
	return v.Local, offset
}

func (o *Optimizer) promote() {
	const mostRounds = 5
	for range mostRounds {
		for o.findPieces(); o.mergeLanes() || o.splitBlockOperations(); {
			o.findPieces()
		}
		if !o.buildSSA() {
			return
		}
		o.removeTrivialPhis()
		o.removeDead()
		o.f.Compact()
		if !o.spendSweep() {
			return
		}
	}
}

func (o *Optimizer) findPieces() {
	o.locals = cleared(o.locals, o.f.Arena().NumLocals())
	o.pieces = o.pieces[:0]
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if local, offset := frameAddress(arg); local != nil {
					o.noteUse(v, i, local, offset)
				}
			}
		}
	}
}

func (o *Optimizer) noteUse(v *ir.Value, argIndex int, local *ir.Local, offset int64) {
	switch isAccess := (v.Op == ir.OpLoad || v.Op == ir.OpStore) && argIndex == 0; {
	case v.Op == ir.OpGuard && argIndex == 0 && o.Elides(v, local, offset):
		v.Remove()
	case local.Pinned || v.Flags.Has(ir.Volatile):
		o.locals[local.ID].escapes = true
	case isAccess:
		o.pieceAt(local, offset+v.Int, int64(v.Mem.Size()), v.Mem)
	case v.Op == ir.OpCopy || v.Op == ir.OpZero:
		o.pieceAt(local, offset, v.Int, ir.Void)
	case v.Op == ir.OpCheckNull:
		v.Remove()
	case v.Op != ir.OpAdd || argIndex != 0 || v.Args[1].Resolved().Op != ir.OpConst:
		o.locals[local.ID].escapes = true
	}
}

// pieceAt returns the index of a piece, which it adds if it is new.
func (o *Optimizer) pieceAt(local *ir.Local, offset, size int64, mem ir.Type) int32 {
	const mostPieces = 64
	use := &o.locals[local.ID]
	for _, index := range use.pieces {
		if p := &o.pieces[index]; p.offset == offset && p.size == size && (p.mem == ir.Void) == (mem == ir.Void) {
			return index
		}
	}
	if offset < 0 || offset+size > int64(local.Size) || len(use.pieces) == mostPieces {
		use.escapes = true
		return -1
	}
	added := piece{local: local, offset: offset, size: size, mem: mem}
	for _, index := range use.pieces {
		if p := &o.pieces[index]; p.offset < offset+size && offset < p.offset+p.size {
			p.overlaps, added.overlaps = true, true
		}
	}
	o.pieces, use.pieces = append(o.pieces, added), append(use.pieces, int32(len(o.pieces)))
	return int32(len(o.pieces) - 1)
}

// mergeLanes turns an access to a part of a vector into one to the whole, so that the two no longer overlap.
func (o *Optimizer) mergeLanes() (changed bool) {
	if !slices.ContainsFunc(o.pieces, func(p piece) bool { return p.overlaps && p.mem.Widened().IsVector() }) {
		return false
	}
	for _, b := range o.f.Blocks {
		for i := 0; i < len(b.Values); i++ {
			v := b.Values[i]
			whole, offset := o.vectorAround(v)
			if whole == nil {
				continue
			}
			in := inserter{o.f, v}
			load := in.load(whole.mem, whole.local.Addr, whole.offset, 0)
			changed = true
			if v.Op == ir.OpLoad {
				v.ReplaceWith(in.add(o.f.NewLane(load, v.Mem, offset)))
				continue
			}
			v.SetArgs(whole.local.Addr, in.add(o.f.NewWithLane(load, v.Mem, offset, v.Args[1].Resolved())))
			v.Mem = whole.mem
			v.Int = whole.offset
			v.Field = nil
		}
	}
	o.f.Compact()
	return changed
}

// vectorAround returns the piece that a load or store names a part of, or nil, and where in it that lies.
func (o *Optimizer) vectorAround(v *ir.Value) (*piece, int) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Mem == ir.Ref || v.Mem == ir.Byref {
		return nil, 0
	}
	local, start := frameAddress(v.Args[0])
	if local == nil || o.locals[local.ID].escapes {
		return nil, 0
	}
	for _, index := range o.locals[local.ID].pieces {
		p := &o.pieces[index]
		size := int64(v.Mem.Size())
		offset := start + v.Int - p.offset
		if p.mem.Widened().IsVector() && size < p.size && offset >= 0 && offset+size <= p.size && offset%size == 0 && (v.Mem != ir.V96 || offset == 0) {
			return p, int(offset)
		}
	}
	return nil, 0
}

// splitBlockOperations turns copies into loads and stores of the pieces that either side has. Clearing comes last, when
// those are all known.
func (o *Optimizer) splitBlockOperations() (changed bool) {
	const largest = 96
	for _, op := range [...]ir.Op{ir.OpCopy, ir.OpZero} {
		for _, b := range o.f.Blocks {
			for i := 0; i < len(b.Values); i++ {
				if v := b.Values[i]; v.Op == op && v.Int <= largest && o.split(v) {
					changed = true
				}
			}
		}
		if changed {
			return true
		}
	}
	return false
}

func (o *Optimizer) split(v *ir.Value) bool {
	var cuts []piece
	for _, arg := range v.Args {
		if local, offset := frameAddress(arg); local != nil && !o.locals[local.ID].escapes {
			for _, index := range o.locals[local.ID].pieces {
				if p := o.pieces[index]; p.mem != ir.Void && p.offset >= offset && p.offset+p.size <= offset+v.Int {
					p.offset -= offset
					cuts = append(cuts, p)
				}
			}
		}
	}
	if len(cuts) == 0 {
		return false
	}
	in := inserter{o.f, v}
	for offset := int64(0); offset < v.Int; {
		mem := typeAt(cuts, offset, v.Int)
		value := o.f.Const(mem.Widened(), 0)
		if v.Op == ir.OpCopy {
			value = in.load(mem, v.Args[1].Resolved(), offset, 0)
		}
		if store := in.store(mem, v.Args[0].Resolved(), offset, value); mem.IsWord() {
			store.Flags |= v.Flags & ir.Barrier
		}
		offset += int64(mem.Size())
	}
	v.Remove()
	return true
}

// typeAt returns the type of the piece at an offset, or else the widest integer that is aligned and fits the gap there.
func typeAt(cuts []piece, offset, end int64) ir.Type {
	for _, p := range cuts {
		if p.offset == offset {
			return p.mem
		}
		if p.offset > offset {
			end = min(end, p.offset)
		}
	}
	for _, t := range [...]ir.Type{ir.I64, ir.I32, ir.U16} {
		if size := int64(t.Size()); offset%size == 0 && offset+size <= end {
			return t
		}
	}
	return ir.U8
}

// promotedPiece returns the index of the piece that a load or store names, or -1 if it stays in memory.
func (o *Optimizer) promotedPiece(v *ir.Value) int32 {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return -1
	}
	local, offset := frameAddress(v.Args[0])
	if local == nil || o.locals[local.ID].escapes {
		return -1
	}
	if index := o.pieceAt(local, offset+v.Int, int64(v.Mem.Size()), v.Mem); index >= 0 && !o.pieces[index].overlaps {
		return index
	}
	return -1
}

type access struct {
	value *ir.Value
	piece int32
}

// buildSSA reports whether it replaced any load.
func (o *Optimizer) buildSSA() (changed bool) {
	if o.atEnd == nil {
		o.atEnd, o.atStart = map[pieceInBlock]*ir.Value{}, map[pieceInBlock]*ir.Value{}
	}
	clear(o.atEnd)
	clear(o.atStart)
	var accesses, exposed, stores []access
	for _, b := range o.f.Blocks {
		accesses = accesses[:0]
		for _, v := range b.Values {
			if index := o.promotedPiece(v); index >= 0 {
				accesses = append(accesses, access{v, index})
			}
		}
		for _, a := range accesses {
			v := a.value
			p := &o.pieces[a.piece]
			key := pieceInBlock{a.piece, b.ID}
			switch known := o.atEnd[key]; {
			case v.Op == ir.OpStore:
				o.atEnd[key] = o.retype(v, v.Args[1].Resolved(), ir.Void, p.mem)
				stores = append(stores, a)
			case known != nil:
				v.ReplaceWith(o.retype(v, known, p.mem, v.Mem))
				changed = true
			case len(b.Preds) == 0 && o.isInMemoryAt(b, p) && v.Mem == p.mem:
				o.atEnd[key], p.keepsStores = v, p.keepsStores || b != o.f.Entry()
			default:
				exposed = append(exposed, a)
			}
		}
	}
	exposed = o.affordable(exposed)
	for _, a := range exposed {
		a.value.ReplaceWith(o.retype(a.value, o.valueAtStart(a.piece, a.value.Block), o.pieces[a.piece].mem, a.value.Mem))
	}
	for _, a := range stores {
		if !o.pieces[a.piece].keepsStores {
			a.value.Remove()
		}
	}
	o.typeHandlerLoads(stores)
	return changed || len(exposed) > 0
}

// typeHandlerLoads tells a handler's loads the type of their object, where all stores give new objects of one type.
func (o *Optimizer) typeHandlerLoads(stores []access) {
	if len(o.f.Handlers) == 0 {
		return
	}
	classes := make([]ir.Symbol, len(o.pieces))
	isMixed := make([]bool, len(o.pieces))
	for _, store := range stores {
		if store.value.Op != ir.OpStore {
			continue
		}
		if v, class := store.value.Args[1].Resolved(), classes[store.piece]; !v.IsConst(0) {
			isMixed[store.piece] = isMixed[store.piece] || v.Op != ir.OpAlloc || class.Entity != nil && class != v.Sym
			classes[store.piece] = v.Sym
		}
	}
	for _, h := range o.f.Handlers {
		for _, load := range h.Pad.Values {
			index := o.promotedPiece(load)
			if index >= 0 && load.Type == ir.Ref && !o.isInMemoryAt(o.f.Entry(), &o.pieces[index]) && !isMixed[index] {
				load.Sym = classes[index]
			}
		}
	}
}

// retype converts a value from one memory type to another of the same size. Void is that of a value about to be stored.
func (o *Optimizer) retype(at, v *ir.Value, from, to ir.Type) *ir.Value {
	switch in := (inserter{o.f, at}); {
	case v.Type.IsVector():
		return in.add(o.f.NewLane(v, to, 0))
	case v.Type.IsFloat() != to.IsFloat(), to.Widened().IsVector():
		return in.op(ir.OpBitcast, to.Widened(), 0, v)
	case to.IsSmall() && from != to:
		return in.extend(ir.I32, to, v)
	case to == ir.Ref && v.Type != ir.Ref && v.Op != ir.OpConst && o.Elides != nil:
		v = in.op(ir.OpRetag, ir.Ref, 0, v)
		v.Int = int64(ir.RetagObject)
	}
	return v
}

func (o *Optimizer) isInMemoryAt(root *ir.Block, p *piece) bool {
	return root != o.f.Entry() || p.local.Param > 0 || p.local.Shared
}

func (o *Optimizer) valueAtEnd(index int32, b *ir.Block) *ir.Value {
	if v := o.atEnd[pieceInBlock{index, b.ID}]; v != nil {
		return v
	}
	return o.valueAtStart(index, b)
}

// valueAtStart notes the answer along a long line of blocks, so that no other question walks it again.
func (o *Optimizer) valueAtStart(index int32, b *ir.Block) (v *ir.Value) {
	const shortLine = 8
	top, length := b, 0
	for v == nil && len(top.Preds) == 1 {
		top = top.Preds[0]
		v = o.atEnd[pieceInBlock{index, top.ID}]
		length++
	}
	if v == nil {
		v = o.valueAtJoin(index, top)
	}
	for passed := b; length > shortLine && passed != top; {
		passed = passed.Preds[0]
		o.atEnd[pieceInBlock{index, passed.ID}] = v
	}
	return v.Resolved()
}

// valueAtJoin is for a block that has several predecessors, or none.
func (o *Optimizer) valueAtJoin(index int32, b *ir.Block) (v *ir.Value) {
	key := pieceInBlock{index, b.ID}
	p := &o.pieces[index]
	v, isAsked := o.atStart[key]
	switch {
	case v != nil:
		return v.Resolved()
	case isAsked:
		// The question has come round a loop.
		v = o.f.NewValue(ir.OpPhi, p.mem.Widened())
	case len(b.Preds) > 1:
		v = o.merge(index, b)
	case o.isInMemoryAt(b, p):
		v = o.f.NewValue(ir.OpLoad, p.mem.Widened(), p.local.Addr)
		v.Mem, v.Int, p.keepsStores = p.mem, p.offset, p.keepsStores || b != o.f.Entry()
		b.Insert(len(b.Arrivals()), v)
	default:
		v = o.f.Const(p.mem.Widened(), 0)
	}
	o.atStart[key] = v
	return v
}

// merge makes a phi only if the ways into a block bring different values, which at most joins they do not.
func (o *Optimizer) merge(index int32, b *ir.Block) *ir.Value {
	key := pieceInBlock{index, b.ID}
	first := len(o.operands)
	o.atStart[key] = nil
	for _, pred := range b.Preds {
		operand := o.valueAtEnd(index, pred)
		o.operands = append(o.operands, operand)
	}
	operands, phi := o.operands[first:], o.atStart[key]
	o.operands = o.operands[:first]
	same := soleAmong(operands, phi)
	switch {
	case same != nil && phi != nil:
		phi.ReplaceWith(same)
		return same
	case same != nil:
		return same
	case phi == nil:
		phi = o.f.NewValue(ir.OpPhi, o.pieces[index].mem.Widened())
	}
	phi.SetArgs(operands...)
	return b.Insert(0, phi)
}

// isSame reports whether two values are one, or equal floating ones.
func isSame(a, b *ir.Value) bool {
	return a == b || a.Op == b.Op && a.Op.IsFloating() && a.Type.Matches(b.Type) && a.Int == b.Int && a.Sym == b.Sym && a.Local == b.Local
}

// soleOperand returns the one value besides itself that a phi can be, or nil.
func soleOperand(phi *ir.Value) *ir.Value { return soleAmong(phi.Args, phi) }

func soleAmong(operands []*ir.Value, phi *ir.Value) (same *ir.Value) {
	for _, arg := range operands {
		arg = arg.Resolved()
		switch {
		case arg == phi:
		case same == nil:
			same = arg
		case !isSame(same, arg):
			return nil
		}
	}
	return same
}

func (o *Optimizer) removeTrivialPhis() {
	for changed := true; changed; {
		changed = false
		for _, b := range o.f.Blocks {
			for _, v := range b.Arrivals() {
				if v.Op == ir.OpPhi && soleOperand(v) != nil {
					v.ReplaceWith(soleOperand(v))
					changed = true
				}
			}
		}
	}
}

// resume commits code that adopts a frame to its loop. A local whose address escapes anywhere, even on the path that is
// now dropped, stays in memory for good: the quick code may have stored that address.
func (o *Optimizer) resume() {
	index := slices.IndexFunc(o.f.Entry().Values, func(v *ir.Value) bool { return v.Op == ir.OpResumed })
	if index < 0 {
		return
	}
	o.f.Entry().Values[index].ReplaceWith(o.f.BoolConst(true))
	o.hasChanged = true
	o.findPieces()
	for _, local := range o.f.Locals {
		local.Pinned = local.Pinned || local.Shared && o.locals[local.ID].escapes
	}
}
