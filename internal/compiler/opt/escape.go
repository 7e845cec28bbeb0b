package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An object that is only read and written becomes a local, which promotion then takes apart. No phi carries it, so it is
// dead before the same code makes another. One that is stored in another object follows when that has gone.

const (
	largestOnStack = 512
	mostOnStack    = 2048
)

// stackSize returns the size of what a value allocates, without the header, or 0 if that cannot go on the stack.
func stackSize(v *ir.Value) int64 {
	size := int64(0)
	switch {
	case v.Op == ir.OpAlloc:
		size = v.Int - abi.HeaderSize
	case v.Op == ir.OpAllocArray && !v.Flags.Has(ir.StringLayout) && v.Args[0].Op == ir.OpConst && v.Args[0].Uint() <= largestOnStack:
		size = mem.AlignUp(int64(abi.ArrayDataOffset)+v.Int*v.Args[0].Int, mem.WordSize)
	}
	if size > largestOnStack {
		return 0
	}
	return size
}

// onlyLooksInto reports whether a value does nothing with an operand but reach the memory that it points at.
func onlyLooksInto(user *ir.Value, index int) bool {
	switch user.Op {
	case ir.OpLoad:
		return user.Int >= 0 // A local has no header.
	case ir.OpCopy, ir.OpZero, ir.OpCheckNull, ir.OpCompare:
		return true
	case ir.OpStore, ir.OpAdd, ir.OpFill:
		return index == 0
	case ir.OpMove:
		return index < 2
	}
	return false
}

func escape(u *unit) {
	var objects []*ir.Value
	escapes := map[*ir.Value]bool{}
	for _, b := range u.f.Blocks {
		for _, v := range b.Values {
			if stackSize(v) > 0 && !b.Cold {
				objects = append(objects, v)
			}
			for i, arg := range v.Args {
				if root := arg.Root(); isAllocation(root) && !onlyLooksInto(v, i) {
					escapes[root] = true
				}
			}
		}
	}
	objects = slices.DeleteFunc(objects, func(v *ir.Value) bool {
		if escapes[v] || u.onStack+stackSize(v) > mostOnStack {
			return true
		}
		u.onStack += stackSize(v)
		return false
	})
	moveToStack(u, "escape", objects)
}

// moveToStack turns some objects into locals, on behalf of a pass.
func moveToStack(u *unit, pass string, objects []*ir.Value) {
	u.hasChanged = len(objects) > 0
	if !u.hasChanged {
		return
	}
	for _, b := range u.f.Blocks {
		for _, v := range b.Values {
			// The local is used again, so nothing in it is invariant.
			if len(v.Args) > 0 && v.Op >= ir.OpLoad && slices.Contains(objects, v.Args[0].Root()) {
				v.Flags &^= ir.Invariant | ir.Barrier | ir.MayFault
			}
		}
	}
	for _, v := range objects {
		u.log.did(pass, v.Pos, "new %s kept off the heap", v.Sym.Entity)
		replaceWithLocal(u, v)
	}
}

func replaceWithLocal(u *unit, v *ir.Value) {
	in := inserter{u.f, v}
	size := stackSize(v)
	object := u.f.NewLocal(mem.Size(size), mem.WordSize).Addr
	in.op(ir.OpZero, ir.Void, 0, in.op(ir.OpAdd, ir.Byref, ir.NonNull, object, u.f.Const(ir.I64, mem.WordSize))).Int = size - mem.WordSize
	in.store(ir.Ptr, object, 0, u.f.Symbol(ir.Ptr, ir.SymType, v.Sym.Entity))
	if v.Op == ir.OpAllocArray {
		in.store(ir.I32, object, int64(abi.LengthOffset), u.f.Const(ir.I32, v.Args[0].Int))
	}
	v.ReplaceWith(object)
}
