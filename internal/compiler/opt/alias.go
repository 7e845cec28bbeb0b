package opt

import "github.com/vitro/vitro/internal/compiler/ir"

// Types lie in IL, so two accesses are told apart only by where they are: locals, statics, the fields of objects and the
// elements of arrays are four separate places, and fields at different offsets are different fields.

type locationKind uint8

const (
	inLocal locationKind = iota
	inStatic
	inField
	inElement
	anywhere
)

// kindOf says where a load, store, copy or zero points.
func kindOf(v *ir.Value) locationKind {
	base := v.Args[0].Resolved()
	flags := v.Flags
	for ; base.Op == ir.OpAdd; base = base.Args[0].Resolved() {
		flags |= base.Flags
	}
	switch {
	case base.Op == ir.OpLocalAddr:
		return inLocal
	case base.Op == ir.OpContext, base.Op == ir.OpSymbol && base.Sym.Kind == ir.SymStatic:
		return inStatic
	case flags.Has(ir.Element):
		return inElement
	case base == v.Args[0] && base.Type == ir.Ref && (v.Field != nil || base.Op == ir.OpAlloc):
		return inField
	}
	return anywhere
}

func sizeOf(v *ir.Value) int64 {
	if v.Op == ir.OpCopy || v.Op == ir.OpZero {
		return v.Int
	}
	return int64(v.Mem.Size())
}

// mayChange reports whether a value that writes may change what a load or store reached.
func mayChange(writer, access *ir.Value) bool {
	if writer.Op != ir.OpStore && writer.Op != ir.OpCopy && writer.Op != ir.OpZero || writer.Flags.Has(ir.Volatile) {
		return true
	}
	a := writer.Args[0].Resolved()
	b := access.Args[0].Resolved()
	isStore := writer.Op == ir.OpStore
	overlaps := !isStore || writer.Int < access.Int+sizeOf(access) && access.Int < writer.Int+sizeOf(writer)
	kind := kindOf(writer)
	other := kindOf(access)
	switch {
	case isSame(a, b):
		return overlaps
	case isStore && access.Mem == ir.Ref && !writer.Mem.IsWord():
		return false // The collector would not survive a number written over part of a reference.
	case kind == anywhere || other == anywhere:
		return true
	case kind != other:
		return false
	case kind <= inStatic:
		return isSame(a.Root(), b.Root())
	case a.Root() != b.Root() && isAllocation(a.Root()) && isAllocation(b.Root()):
		return false
	}
	return kind == inElement || overlaps
}

func isAllocation(v *ir.Value) bool { return v.Op == ir.OpAlloc || v.Op == ir.OpAllocArray }

// writersOf lists the values of a loop that write, up to one more than isStable looks at.
func writersOf(loop *ir.Loop) (writers []*ir.Value) {
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			if v.Writes() {
				writers = append(writers, v)
			}
			if len(writers) > mostWriters {
				return writers
			}
		}
	}
	return writers
}

// isStable reports whether none of some writers changes what an access reached.
func isStable(access *ir.Value, writers []*ir.Value) bool {
	if len(writers) > mostWriters {
		return false
	}
	for _, writer := range writers {
		if writer.Op > ir.OpAlias && mayChange(writer, access) {
			return false
		}
	}
	return true
}
