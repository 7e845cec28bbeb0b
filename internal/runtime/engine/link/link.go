// Package link puts compiled code at its address, and keeps the tables through which code finds other code.
//
// A [Linker] resolves symbols and copies code. [Entries] has the cell and the function pointer of each call target, [Caches] the
// hash tables behind casts and interface calls, [Gates] the function pointers that C can call, and the [CodeMap] finds code by an
// address within it. [Shared] finds the code that an instantiation can share.
//
// A large program has tens of thousands of entries and pieces of code. So what describes them lies in the loader heap, in a few words
// each, and names methods by their IDs. Go's heap holds only the indexes.
//
// Locks are taken in the order Entries, Caches, and then the loader heap's. Nothing that can run managed code holds one.
package link

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Linker links the code of one runtime. It is safe for concurrent use.
type Linker struct {
	Entries Entries
	Caches  Caches
	Gates   Gates
	Map     CodeMap
	Shared  Shared

	rt    *vm.Runtime
	space *native.Space

	mu sync.Mutex
	// tables holds the constant tables that code names, which all code shares.
	tables map[ir.Table]mem.Addr
}

// New returns a linker, and gives the runtime's loader heap its space for code.
func New(rt *vm.Runtime, space *native.Space, trampolines Trampolines) *Linker {
	arena := mem.NewArena(space.Code, rt.Budget)
	arena.Prepare = space.Prepare
	rt.LoaderHeap.SetCodeSpace(arena, space.Wipe)
	l := &Linker{rt: rt, space: space, tables: map[ir.Table]mem.Addr{}}
	l.Entries = Entries{rt: rt, space: space, arena: arena, trampolines: trampolines, copies: map[abi.LinkID][]codeCopy{}}
	l.Entries.caches = &l.Caches
	l.Caches = Caches{rt: rt, bySymbol: map[ir.Symbol]*Cache{}, byHeader: map[mem.Addr]*Cache{}}
	l.Gates = Gates{rt: rt, owner: space.Code.Base, byMethod: map[*types.Method]gate{}, byPointer: map[mem.Addr]*types.Method{}}
	l.Map = CodeMap{Universe: rt.Types, space: space.Code}
	return l
}

// Link puts code where it lives as long as a context. That loads the types that it names.
func (l *Linker) Link(c *types.Context, object *code.Object, alignment mem.Size) *Code {
	const usualRelocs = 64
	targets := make([]mem.Addr, 0, usualRelocs)
	for _, reloc := range object.Relocs {
		targets = append(targets, l.resolve(c, reloc.Symbol))
	}
	same := l.Shared.find(object)
	linked := newCode(object, same, func(size mem.Size) mem.Addr { return l.rt.LoaderHeap.AllocIn(c, size) })
	for i, reloc := range object.Relocs {
		switch {
		case reloc.Symbol.Kind != ir.SymProfile:
		case object.ProfileSize > 0:
			targets[i] = linked.profileStart()
		default: // The code has no profile of its own.
			targets[i] = l.Entries.Quick(l.Entries.Of(reloc.Symbol.Entity)).profileStart()
		}
	}
	if same == nil {
		linked.start = linked.distanceTo(l.rt.LoaderHeap.AllocCode(c, mem.Len(object.Bytes), alignment))
		l.write(linked, object, targets)
	}
	linked.entry = linked.start
	if object.IsShareable {
		l.fillTable(c, linked, targets)
	}
	if same == nil {
		l.Map.add(linked)
		l.Shared.add(object, linked)
	}
	return linked
}

// write copies an object's bytes, and fills in its relocations unless it is shareable.
func (l *Linker) write(linked *Code, object *code.Object, targets []mem.Addr) {
	writable := l.space.Writable(linked.Start(), mem.Len(object.Bytes))
	mem.Put(writable, object.Bytes)
	if object.IsShareable {
		return
	}
	for i, reloc := range object.Relocs {
		mem.Store(writable.Add(mem.Offset(reloc.At)), int32(targets[i]-linked.At(reloc.At))+reloc.Addend)
	}
}

// fillTable gives shareable code the symbols of one target, and a way in that passes them.
func (l *Linker) fillTable(c *types.Context, linked *Code, targets []mem.Addr) {
	for i, target := range targets {
		linked.address().Add(code.TableEntry(i)).StoreAddr(target)
	}
	entry := l.rt.LoaderHeap.AllocCode(c, amd64.SharedEntrySize, 1)
	bytes := amd64.SharedEntry(entry, linked.address(), linked.Start())
	mem.Put(l.space.Writable(entry, amd64.SharedEntrySize), bytes[:])
	linked.entry = linked.distanceTo(entry)
}

// resolve returns a symbol's address, for the code of a context. That of a profile is not known yet.
func (l *Linker) resolve(c *types.Context, s ir.Symbol) mem.Addr {
	switch s.Kind {
	case ir.SymProfile:
		return 0
	case ir.SymType:
		return mem.Addr(l.rt.Handles.HandleOf(s.Entity.(*types.Type)))
	case ir.SymTypeObject:
		return l.rt.Handles.TypeObject(s.Entity.(*types.Type)).Addr()
	case ir.SymTypeInit:
		return l.rt.Initializers.Flag(s.Entity.(*types.Type))
	case ir.SymEntry:
		return l.Entries.Of(s.Entity).address()
	case ir.SymFunction:
		return l.Entries.Of(s.Entity).FunctionPointer()
	case ir.SymGate:
		return l.Gates.cellOf(s.Entity.(*types.Method))
	case ir.SymCounter:
		return l.Entries.Of(s.Entity).address().Add(countersOffset)
	case ir.SymMethodHandle:
		return mem.Addr(l.rt.Handles.MethodHandleOf(s.Entity.(*types.Method)))
	case ir.SymFieldHandle:
		return mem.Addr(l.rt.Handles.FieldHandleOf(s.Entity.(*types.Field)))
	case ir.SymStatic, ir.SymImageData, ir.SymThreadStatic:
		return l.rt.Statics.Cell(s.Entity.(*types.Field))
	case ir.SymTable:
		return l.tableAt(s.Entity.(ir.Table))
	case ir.SymString:
		return l.rt.Statics.LiteralCell(c, s.Entity.(types.Literal))
	}
	return l.Caches.ofSymbol(s).header
}

func (l *Linker) tableAt(table ir.Table) mem.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tables[table] == 0 {
		l.tables[table] = l.rt.LoaderHeap.Alloc(mem.Len(table))
		mem.Put(l.tables[table], table)
	}
	return l.tables[table]
}

// Forget drops all that names the memory of contexts that are being unloaded. No managed thread is running.
func (l *Linker) Forget(isFreed func(mem.Addr) bool) {
	l.Entries.forget(isFreed)
	l.Caches.forget(isFreed)
	l.Gates.forget(isFreed)
	l.Map.remove(isFreed)
}
