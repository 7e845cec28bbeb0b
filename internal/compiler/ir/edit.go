package ir

import "slices"

// Values keep no list of their users. A pass replaces or removes a value in place, and whoever meets it next, or
// Compact at the end, looks through it.

// ReplaceWith makes every use of v a use of other.
func (v *Value) ReplaceWith(other *Value) {
	v.Op, v.Flags = OpAlias, 0
	v.SetArgs(other)
}

// Remove drops a value that nothing uses.
func (v *Value) Remove() {
	v.Op = OpInvalid
	v.Flags = 0
	v.Args = nil
}

// Become turns v into another operation with the same type and position.
func (v *Value) Become(op Op, args ...*Value) {
	v.Op = op
	v.Mem = Void
	v.Cond = Eq
	v.Flags = 0
	v.Int = 0
	v.Sym = Symbol{}
	v.Field = nil
	v.SetArgs(args...)
}

// Resolved returns what v was replaced with, or v.
func (v *Value) Resolved() *Value {
	for v.Op == OpAlias {
		v = v.Args[0]
	}
	return v
}

// ResolveArgs looks through those of v's operands that were replaced.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		if arg.Op == OpAlias {
			v.Args[i] = arg.Resolved()
		}
	}
}

// Compact drops the values that were replaced or removed.
func (f *Func) Compact() {
	for _, b := range f.Blocks {
		kept := b.Values[:0]
		for _, v := range b.Values {
			if v.Op > OpAlias {
				v.ResolveArgs()
				kept = append(kept, v)
			}
		}
		b.Values = kept
	}
}

// Insert puts a value at an index of the block.
func (b *Block) Insert(index int, v *Value) *Value {
	v.Block = b
	b.Values = slices.Insert(b.Values, index, v)
	return v
}

// InsertLast puts a value right before the block's terminator.
func (b *Block) InsertLast(v *Value) *Value { return b.Insert(len(b.Values)-1, v) }

// Arrivals returns the phis, parameters or caught values that open the block, with any removed values among them.
func (b *Block) Arrivals() []*Value {
	for i, v := range b.Values {
		if v.Op > OpAlias && (v.Op < OpPhi || v.Op > OpCaught) {
			return b.Values[:i]
		}
	}
	return b.Values
}

// HasPhis reports whether the block opens with a phi.
func (b *Block) HasPhis() bool {
	return slices.ContainsFunc(b.Arrivals(), func(v *Value) bool { return v.Op == OpPhi })
}

// RemovePred drops an edge's end at b, with its operand of each phi.
func (b *Block) RemovePred(pred *Block) {
	i := b.PredIndex(pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, v := range b.Arrivals() {
		if v.Op == OpPhi {
			v.Args = slices.Delete(v.Args, i, i+1)
		}
	}
}

// KeepOnly makes the block jump to one of its successors, or end there if succ is nil.
func (b *Block) KeepOnly(succ *Block) {
	for _, other := range b.Succs {
		if other != succ {
			other.RemovePred(b)
		}
	}
	b.Succs = b.Succs[:0]
	b.Cases, b.Chances = nil, nil
	b.Terminator().Become(OpUnreachable)
	if succ != nil {
		b.Succs = append(b.Succs, succ)
		b.Terminator().Op = OpJump
	}
}

// DetachedBlock returns an empty block that the caller must place in f.Blocks.
func (f *Func) DetachedBlock(like *Block) *Block {
	b := f.arena.newBlock()
	b.Handler = like.Handler
	b.Cold = like.Cold
	b.Loop = like.Loop
	b.Weight = like.Weight
	b.Rare = like.Rare
	return b
}

// SplitEdge puts a detached block on the edge to one of b's successors.
func (f *Func) SplitEdge(b *Block, succIndex int) *Block {
	succ := b.Succs[succIndex]
	middle := f.DetachedBlock(b)
	middle.Cold = b.Cold || succ.Cold
	middle.Rare = b.Rare || succ.Rare
	middle.Weight = b.Flow(succ)
	middle.Append(f.NewValue(OpJump, Void)).Pos = b.Terminator().Pos
	middle.Preds = append(middle.Preds, b)
	middle.Succs = append(middle.Succs, succ)
	b.Succs[succIndex] = middle
	succ.Preds[succ.PredIndex(b)] = middle
	return middle
}

// SplitBlock moves b's values from an index on, and its successors, to a detached block. It leaves b unfinished.
func (f *Func) SplitBlock(b *Block, index int) *Block {
	rest := f.DetachedBlock(b)
	for _, v := range b.Values[index:] {
		rest.Append(v)
	}
	b.Values = b.Values[:index]
	rest.TakeSuccs(b)
	return rest
}

// TakeSuccs moves all edges that leave another block to b.
func (b *Block) TakeSuccs(from *Block) {
	b.Succs = append(b.Succs[:0], from.Succs...)
	b.Cases, b.Chances = from.Cases, from.Chances
	from.Succs = from.Succs[:0]
	from.Cases, from.Chances = nil, nil
	for _, succ := range b.Succs {
		succ.Preds[succ.PredIndex(from)] = b
	}
}

// Clone returns a copy of v that is in no block.
func (f *Func) Clone(v *Value) *Value {
	c := f.arena.newValue()
	id := c.ID
	*c = *v
	c.ID, c.Block = id, nil
	c.SetArgs(v.Args...)
	return c
}
