package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A pieceTable says which pieces of each local are loaded and stored, and which locals escape.
type pieceTable struct {
	f      *ir.Func
	elides elider
	locals []localUse // by LocalID
	pieces []piece
}

type localUse struct {
	escapes, isRead bool
	pieces          []int32
}

// isUnused reports whether nothing can tell what the local holds.
func (u localUse) isUnused() bool { return !u.escapes && !u.isRead }

type piece struct {
	local        *ir.Local
	offset, size int64
	mem          ir.Type // Void for a block that is copied or cleared whole
	overlaps     bool
	keepsStores  bool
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

// find fills the table for a function. It also removes the null checks and the guards that a local's address does not need.
func (t *pieceTable) find(f *ir.Func, elides elider) {
	t.f, t.elides = f, elides
	t.locals = cleared(t.locals, t.f.Arena().NumLocals())
	t.pieces = t.pieces[:0]
	for _, b := range t.f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if local, offset := frameAddress(arg); local != nil {
					t.noteUse(v, i, local, offset)
				}
			}
		}
	}
}

func (t *pieceTable) noteUse(v *ir.Value, argIndex int, local *ir.Local, offset int64) {
	if v.Op == ir.OpLoad || v.Op == ir.OpCopy && argIndex == 1 {
		t.locals[local.ID].isRead = true
	}
	switch isAccess := (v.Op == ir.OpLoad || v.Op == ir.OpStore) && argIndex == 0; {
	case v.Op == ir.OpGuard && argIndex == 0 && t.elides(v, local, offset):
		v.Remove()
	case local.Pinned || v.Flags.Has(ir.Volatile):
		t.locals[local.ID].escapes = true
	case isAccess:
		t.pieceAt(local, offset+v.Int, int64(v.Mem.Size()), v.Mem)
	case v.Op == ir.OpCopy || v.Op == ir.OpZero:
		t.pieceAt(local, offset, v.Int, ir.Void)
	case v.Op == ir.OpCheckNull:
		v.Remove()
	case v.Op != ir.OpAdd || argIndex != 0 || v.Args[1].Resolved().Op != ir.OpConst:
		t.locals[local.ID].escapes = true
	}
}

// pieceAt returns the index of a piece, which it adds if it is new.
func (t *pieceTable) pieceAt(local *ir.Local, offset, size int64, mem ir.Type) int32 {
	const mostPieces = 64
	use := &t.locals[local.ID]
	for _, index := range use.pieces {
		if p := &t.pieces[index]; p.offset == offset && p.size == size && (p.mem == ir.Void) == (mem == ir.Void) {
			return index
		}
	}
	if offset < 0 || offset+size > int64(local.Size) || len(use.pieces) == mostPieces {
		use.escapes = true
		return -1
	}
	added := piece{local: local, offset: offset, size: size, mem: mem}
	for _, index := range use.pieces {
		if p := &t.pieces[index]; p.offset < offset+size && offset < p.offset+p.size {
			p.overlaps, added.overlaps = true, true
		}
	}
	use.pieces = append(use.pieces, int32(len(t.pieces)))
	t.pieces = append(t.pieces, added)
	return int32(len(t.pieces) - 1)
}

// promotedPiece returns the index of the piece that a load or store names, or -1 if it stays in memory.
func (t *pieceTable) promotedPiece(v *ir.Value) int32 {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return -1
	}
	local, offset := frameAddress(v.Args[0])
	if local == nil || t.locals[local.ID].escapes {
		return -1
	}
	if index := t.pieceAt(local, offset+v.Int, int64(v.Mem.Size()), v.Mem); index >= 0 && !t.pieces[index].overlaps {
		return index
	}
	return -1
}

// mergeLanes turns an access to a part of a vector into one to the whole, so that the two no longer overlap.
func (t *pieceTable) mergeLanes() (changed bool) {
	if !slices.ContainsFunc(t.pieces, func(p piece) bool { return p.overlaps && p.mem.Widened().IsVector() }) {
		return false
	}
	for _, b := range t.f.Blocks {
		for i := 0; i < len(b.Values); i++ {
			v := b.Values[i]
			whole, offset := t.vectorAround(v)
			if whole == nil {
				continue
			}
			in := inserter{t.f, v}
			load := in.load(whole.mem, whole.local.Addr, whole.offset, 0)
			changed = true
			if v.Op == ir.OpLoad {
				v.ReplaceWith(in.add(t.f.NewLane(load, v.Mem, offset)))
				continue
			}
			v.SetArgs(whole.local.Addr, in.add(t.f.NewWithLane(load, v.Mem, offset, v.Args[1].Resolved())))
			v.Mem = whole.mem
			v.Int = whole.offset
			v.Field = nil
		}
	}
	t.f.Compact()
	return changed
}

// vectorAround returns the piece that a load or store names a part of, or nil, and where in it that lies.
func (t *pieceTable) vectorAround(v *ir.Value) (*piece, int) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Mem == ir.Ref || v.Mem == ir.Byref {
		return nil, 0
	}
	local, start := frameAddress(v.Args[0])
	if local == nil || t.locals[local.ID].escapes {
		return nil, 0
	}
	for _, index := range t.locals[local.ID].pieces {
		p := &t.pieces[index]
		size := int64(v.Mem.Size())
		offset := start + v.Int - p.offset
		isPart := size < p.size && offset >= 0 && offset+size <= p.size
		if p.mem.Widened().IsVector() && isPart && offset%size == 0 && (v.Mem != ir.V96 || offset == 0) {
			return p, int(offset)
		}
	}
	return nil, 0
}

// splitBlockOperations turns copies into loads and stores of the pieces that either side has. Clearing comes last, when
// those are all known.
func (t *pieceTable) splitBlockOperations() (changed bool) {
	const largest = 96
	for _, op := range [...]ir.Op{ir.OpCopy, ir.OpZero} {
		for _, b := range t.f.Blocks {
			for i := 0; i < len(b.Values); i++ {
				if v := b.Values[i]; v.Op == op && v.Int <= largest {
					changed = t.split(v) || changed
				}
			}
		}
		if changed {
			return true
		}
	}
	return false
}

func (t *pieceTable) split(v *ir.Value) bool {
	var cuts []piece
	for _, arg := range v.Args {
		if local, offset := frameAddress(arg); local != nil && !t.locals[local.ID].escapes {
			for _, index := range t.locals[local.ID].pieces {
				if p := t.pieces[index]; p.mem != ir.Void && p.offset >= offset && p.offset+p.size <= offset+v.Int {
					p.offset -= offset
					cuts = append(cuts, p)
				}
			}
		}
	}
	if local, _ := frameAddress(v.Args[0]); v.Op == ir.OpZero && local != nil && t.locals[local.ID].isUnused() {
		v.Remove()
		return true
	}
	if len(cuts) == 0 {
		return false
	}
	in := inserter{t.f, v}
	for offset := int64(0); offset < v.Int; {
		mem := typeAt(cuts, offset, v.Int)
		value := t.f.Const(mem.Widened(), 0)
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
