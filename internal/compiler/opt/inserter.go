package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// An inserter adds values before one that is being rewritten.
type inserter struct {
	f      *ir.Func
	before *ir.Value
}

func (in inserter) add(v *ir.Value) *ir.Value {
	if folded := in.f.Fold(v); folded != nil {
		return folded
	}
	v.Pos = in.before.Pos
	return in.before.Block.Insert(slices.Index(in.before.Block.Values, in.before), v)
}

func (in inserter) op(op ir.Op, t ir.Type, flags ir.Flags, args ...*ir.Value) *ir.Value {
	v := in.f.NewValue(op, t, args...)
	v.Flags = flags
	return in.add(v)
}

func (in inserter) extend(t, part ir.Type, from *ir.Value) *ir.Value {
	v := in.f.NewValue(ir.OpExtend, t, from)
	v.Mem = part
	return in.add(v)
}

func (in inserter) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	v := in.f.NewValue(ir.OpCompare, ir.I32, a, b)
	v.Cond = cond
	return in.add(v)
}

func (in inserter) load(mem ir.Type, address *ir.Value, offset int64, flags ir.Flags) *ir.Value {
	v := in.f.NewValue(ir.OpLoad, mem.Widened(), address)
	v.Mem = mem
	v.Int = offset
	v.Flags = flags
	return in.add(v)
}

func (in inserter) store(mem ir.Type, address *ir.Value, offset int64, value *ir.Value) *ir.Value {
	v := in.f.NewValue(ir.OpStore, ir.Void, address, value)
	v.Mem, v.Int = mem, offset
	return in.add(v)
}

// jump ends a block that has no terminator.
func jump(f *ir.Func, from, to *ir.Block) {
	from.Append(f.NewValue(ir.OpJump, ir.Void))
	from.AddEdge(to)
}
