package codecache

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// loadedBy returns the type that linking a symbol loads, or nil.
func loadedBy(s ir.Symbol) *types.Type {
	if s.Kind == ir.SymType || s.Kind == ir.SymTypeObject {
		return s.Entity.(*types.Type)
	}
	return nil
}

// areTypesChecked reports whether this run has made the checks of all the types that linking an object loads. The references that it bound
// for them are then in the code's premise, so a run in which that holds need not make them again.
func areTypesChecked(o *code.Object) bool {
	return !slices.ContainsFunc(o.Relocs, func(reloc code.Reloc) bool { return !loadedBy(reloc.Symbol).IsChecked() })
}

func (p *pack) writeObject(w *writer, target ir.Entity, o *code.Object, isChecked bool) {
	numberOf := func(e ir.Entity) int {
		if e == target {
			return int(ownTarget)
		}
		return p.entity(e)
	}
	w.bytes(o.Bytes)
	w.bytes(o.Tables)
	w.flag(o.IsShareable)
	w.flag(isChecked)
	w.numbers(int(o.CodeSize), int(o.ProfileSize), int(o.ILSize), len(o.Relocs))
	last := code.Offset(0)
	for _, reloc := range o.Relocs {
		w.numbers(int(reloc.At-last), int(reloc.Addend), int(reloc.Symbol.Kind), numberOf(reloc.Symbol.Entity))
		last = reloc.At
	}
	for _, name := range o.Names {
		w.numbers(numberOf(name))
	}
}

// readObject leaves the bytes and the tables in the pack.
func (p *pack) readObject(r *reader, target ir.Entity, o *code.Object) {
	readName := func() ir.Entity {
		number := entityNumber(r.number())
		if number == ownTarget {
			return target
		}
		return p.entityAt(number)
	}
	o.Bytes = r.bytes()
	o.Tables = r.bytes()
	o.IsShareable = r.flag()
	isChecked := r.flag()
	o.CodeSize = code.Offset(r.number())
	o.ProfileSize = int32(r.number())
	o.ILSize = int32(r.number())
	o.Relocs, o.Names = o.Relocs[:0], o.Names[:0]
	var reloc code.Reloc
	for range r.number() {
		reloc.At += code.Offset(r.number())
		reloc.Addend = int32(r.number())
		reloc.Symbol.Kind = ir.SymbolKind(r.number())
		reloc.Symbol.Entity = readName()
		o.Relocs = append(o.Relocs, reloc)
		if isChecked {
			loadedBy(reloc.Symbol).Trust()
		}
	}
	for len(*r) > 0 {
		o.Names = append(o.Names, readName())
	}
}
