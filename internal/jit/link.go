package jit

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/types"
)

// A linked is code at its address. It keeps the object's tables, but not its bytes.
type linked struct {
	code.Object
	start   mem.Addr
	profile *profile
	// kept is nil unless the engine keeps code.
	kept *Compilation
}

// A codeMap lists all linked code by address. A list is never changed, only extended or replaced, so readers take no lock.
type codeMap struct{ all atomic.Pointer[[]*linked] }

func (m *codeMap) list() []*linked {
	if all := m.all.Load(); all != nil {
		return *all
	}
	return nil
}

// add needs the engine's lock.
func (m *codeMap) add(l *linked) {
	all := m.list()
	index := sort.Search(len(all), func(i int) bool { return all[i].start > l.start })
	if index < len(all) {
		all = slices.Clip(all)
	}
	all = slices.Insert(all, index, l)
	m.all.Store(&all)
}

// find returns the code that a return address lies in, or nil.
func (m *codeMap) find(pc mem.Addr) *linked {
	all := m.list()
	next := sort.Search(len(all), func(i int) bool { return all[i].start >= pc })
	if next == 0 || pc > all[next-1].start.Add(int(all[next-1].CodeSize)) {
		return nil
	}
	return all[next-1]
}

// siteOf returns the site of the instruction before a return address.
func (l *linked) siteOf(pc mem.Addr) code.Site { return l.SiteAt(code.Offset(pc - l.start - 1)) }

func (e *Engine) link(c *types.Context, object *code.Object, kept *Compilation) *linked {
	const alignment = 32
	targets := make([]mem.Addr, len(object.Relocs))
	var counts *profile
	if object.ProfileSize > 0 {
		counts = &profile{e, e.rt.AllocIn(c, int(object.ProfileSize)), object.Probes}
	}
	for i, reloc := range object.Relocs {
		if reloc.Symbol.Kind == ir.SymProfile {
			targets[i] = counts.start
		} else {
			targets[i] = e.resolve(reloc.Symbol)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	l := &linked{Object: *object, start: e.allocCode(c, len(object.Bytes), alignment), profile: counts, kept: kept}
	bytes := e.space.Writable(l.start)
	copy(bytes.Bytes(len(object.Bytes)), object.Bytes)
	for i, reloc := range object.Relocs {
		mem.Store(bytes.Add(int(reloc.At)), int32(targets[i]-l.start.Add(int(reloc.At)))+reloc.Addend)
	}
	l.Bytes, l.Relocs = nil, nil
	e.linked.add(l)
	return l
}

func (e *Engine) resolve(s ir.Symbol) mem.Addr {
	switch s.Kind {
	case ir.SymType:
		return mem.Addr(e.rt.HandleOf(s.Entity.(*types.Type)))
	case ir.SymTypeObject:
		return e.rt.TypeObject(s.Entity.(*types.Type)).Addr()
	case ir.SymTypeInit:
		return e.rt.InitFlag(s.Entity.(*types.Type))
	case ir.SymEntry:
		return e.entryOf(s.Entity).data
	case ir.SymFunction:
		return e.entryOf(s.Entity).trampoline
	case ir.SymCounter:
		return e.entryOf(s.Entity).data + counterOffset
	case ir.SymMethodHandle:
		return mem.Addr(e.rt.MethodHandleOf(s.Entity.(*types.Method)))
	case ir.SymFieldHandle:
		return mem.Addr(e.rt.FieldHandleOf(s.Entity.(*types.Field)))
	case ir.SymStatic, ir.SymImageData, ir.SymThreadStatic:
		return e.rt.StaticCell(s.Entity.(*types.Field))
	case ir.SymTable:
		return e.tableAt(s)
	case ir.SymString:
		return e.rt.LiteralCell(s.Entity.(types.Literal))
	}
	return e.methodCache(s)
}

func (e *Engine) tableAt(s ir.Symbol) mem.Addr {
	e.mu.Lock()
	defer e.mu.Unlock()
	if table := s.Entity.(ir.Table); e.addresses[s] == 0 {
		e.addresses[s] = e.rt.AllocNear(len(table))
		copy(e.addresses[s].Bytes(len(table)), table)
	}
	return e.addresses[s]
}
