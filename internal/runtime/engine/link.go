package engine

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A linked is code at its address. It keeps the object's tables, but not its bytes.
type linked struct {
	code.Object
	start   mem.Addr
	profile *profile
	// kept is nil unless the engine keeps code.
	kept *Compilation
}

// siteOf returns the site of the instruction before a return address.
func (l *linked) siteOf(pc mem.Addr) code.Site { return l.SiteAt(code.Offset(pc - l.start - 1)) }

func (e *Engine) link(c *types.Context, object *code.Object, kept *Compilation) *linked {
	const alignment = 32
	targets := make([]mem.Addr, len(object.Relocs))
	var counts *profile
	if object.ProfileSize > 0 {
		counts = &profile{engine: e, start: e.rt.LoaderHeap.AllocIn(c, int(object.ProfileSize)), probes: object.Probes}
	}
	for i, reloc := range object.Relocs {
		if reloc.Symbol.Kind == ir.SymProfile {
			targets[i] = counts.start
		} else {
			targets[i] = e.resolve(c, reloc.Symbol)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	l := &linked{Object: *object, start: e.rt.LoaderHeap.AllocCode(c, len(object.Bytes), alignment), profile: counts, kept: kept}
	bytes := e.space.Writable(l.start)
	copy(bytes.Bytes(len(object.Bytes)), object.Bytes)
	for i, reloc := range object.Relocs {
		mem.Store(bytes.Add(int(reloc.At)), int32(targets[i]-l.start.Add(int(reloc.At)))+reloc.Addend)
	}
	l.Bytes, l.Relocs = nil, nil
	e.linked.add(l)
	return l
}

// resolve returns a symbol's address, for the code of a context.
func (e *Engine) resolve(c *types.Context, s ir.Symbol) mem.Addr {
	switch s.Kind {
	case ir.SymType:
		return mem.Addr(e.rt.Handles.HandleOf(s.Entity.(*types.Type)))
	case ir.SymTypeObject:
		return e.rt.Handles.TypeObject(s.Entity.(*types.Type)).Addr()
	case ir.SymTypeInit:
		return e.rt.Initializers.Flag(s.Entity.(*types.Type))
	case ir.SymEntry:
		return e.entryOf(s.Entity).data
	case ir.SymFunction:
		return e.entryOf(s.Entity).trampoline
	case ir.SymCounter:
		return e.entryOf(s.Entity).data + counterOffset
	case ir.SymMethodHandle:
		return mem.Addr(e.rt.Handles.MethodHandleOf(s.Entity.(*types.Method)))
	case ir.SymFieldHandle:
		return mem.Addr(e.rt.Handles.FieldHandleOf(s.Entity.(*types.Field)))
	case ir.SymStatic, ir.SymImageData, ir.SymThreadStatic:
		return e.rt.Statics.Cell(s.Entity.(*types.Field))
	case ir.SymTable:
		return e.tableAt(s)
	case ir.SymString:
		return e.rt.Statics.LiteralCell(c, s.Entity.(types.Literal))
	}
	return e.methodCache(s)
}

func (e *Engine) tableAt(s ir.Symbol) mem.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	if table := s.Entity.(ir.Table); e.addresses[s] == 0 {
		e.addresses[s] = e.rt.LoaderHeap.Alloc(len(table))
		copy(e.addresses[s].Bytes(len(table)), table)
	}
	return e.addresses[s]
}
