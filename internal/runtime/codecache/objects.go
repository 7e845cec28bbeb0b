package codecache

import (
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Most of what code names is its own target. That is stored as a number that no chunk starts at.
const ownTarget = 1

func (p *pack) writeObject(w *writer, target ir.Entity, o *code.Object) {
	placeOf := func(e ir.Entity) int {
		if e == target {
			return ownTarget
		}
		return p.entity(e)
	}
	w.bytes(o.Bytes)
	w.bytes(o.Tables)
	w.flag(o.IsShareable)
	w.numbers(int(o.CodeSize), int(o.ProfileSize), len(o.Relocs))
	last := code.Offset(0)
	for _, reloc := range o.Relocs {
		w.numbers(int(reloc.At-last), int(reloc.Addend), int(reloc.Symbol.Kind), placeOf(reloc.Symbol.Entity))
		last = reloc.At
	}
	for _, name := range o.Names {
		w.numbers(placeOf(name))
	}
}

// readObject leaves the bytes and the tables in the pack.
func (p *pack) readObject(r *reader, target ir.Entity, o *code.Object) {
	readName := func() ir.Entity {
		at := chunkAt(r.number())
		if at == ownTarget {
			return target
		}
		return p.entityAt(at)
	}
	o.Bytes = r.bytes()
	o.Tables = r.bytes()
	o.IsShareable = r.number() != 0
	o.CodeSize = code.Offset(r.number())
	o.ProfileSize = int32(r.number())
	o.Relocs, o.Names = o.Relocs[:0], o.Names[:0]
	var reloc code.Reloc
	for range r.number() {
		reloc.At += code.Offset(r.number())
		reloc.Addend = int32(r.number())
		reloc.Symbol.Kind = ir.SymbolKind(r.number())
		reloc.Symbol.Entity = readName()
		o.Relocs = append(o.Relocs, reloc)
	}
	for len(*r) > 0 {
		o.Names = append(o.Names, readName())
	}
}
