// Package check finds misuse of memory while a program runs.
//
// Package guard makes code keep a shadow of every value, and test each access against it. What those tests cannot pass
// comes here to be judged. This package also keeps the shadow true where Go acts for the program: it owns the records of
// native blocks, handles and statics, and stands between the program and every function that is written in Go.
package check

import (
	"path/filepath"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// StatusFound is the exit status of a run that has findings.
const StatusFound = 86

// Safety says what becomes of hidden pointers and leaks. It is numbered as Vitro.PointerSafety.
type Safety int32

// The modes.
const (
	Relaxed Safety = iota
	Preferred
	Strict
)

// Config says what to report.
type Config struct {
	Safety Safety
}

// A Checker watches one runtime.
type Checker struct {
	Config
	// Suppressions must be set before a thread starts.
	Suppressions Suppressions
	// Debugger may be nil, and must be set by then too.
	Debugger Debugger

	rt           *vm.Runtime
	engine       *engine.Engine
	memory       *shadow.Memory
	frameworkDir string
	threadArea   mem.Offset

	sites  types.SideTable[guard.SiteID, guard.Site]
	traces traces
	// bySerial finds a thread without a lock.
	bySerial types.SideTable[uint32, *thread]

	// mu guards the rest. Nothing that can run managed code or a collection holds it.
	mu        sync.Mutex
	siteCount guard.SiteID
	locals    []local
	statics   map[*types.Field]shadow.Tag
	// exports says where each delegate got its function pointer.
	exports map[mem.Addr]shadow.TraceID
	// returns counts the arrays that each stack has given back to a pool.
	returns      map[shadow.TraceID]int
	blocks       blocks
	threads      threads
	declarations declarations
	result       Result
}

// A local is what a shadow.LocalID names. It has no type if it is a stackalloc.
type local struct {
	declared shadow.TraceID
	class    *types.Type
}

// New returns the checker for a runtime that has not started. Assemblies outside a folder are the user's.
func New(config Config, rt *vm.Runtime, engine *engine.Engine, frameworkDir string) (*Checker, error) {
	memory, err := shadow.New()
	if err != nil {
		return nil, err
	}
	c := &Checker{Config: config, rt: rt, engine: engine, memory: memory, frameworkDir: filepath.Clean(frameworkDir)}
	c.threadArea = rt.LoaderHeap.AllocThreadStatic(rt.Types.Default, mem.Size(shadow.ThreadSize), nil)
	c.locals = make([]local, 1)
	c.statics = map[*types.Field]shadow.Tag{}
	c.blocks = newBlocks(memory)
	c.declarations.reachable = map[mem.Addr]int{}
	c.exports = map[mem.Addr]shadow.TraceID{}
	c.returns = map[shadow.TraceID]int{}
	near := engine.Near()
	*memory.Record(shadow.None.Offset()) = shadow.Record{Start: near.Base, Size: near.Size, Forbids: shadow.Writing}
	rt.Heap.SetMirror(memory)
	return c, nil
}

// Close frees the shadow, once no thread is left.
func (c *Checker) Close() error { return c.memory.Close() }

// Shadow implements [guard.Checker], as do the following methods.
func (c *Checker) Shadow() *shadow.Memory { return c.memory }

// ThreadArea is described at [guard.Checker].
func (c *Checker) ThreadArea() int { return int(c.threadArea) }

// IsUserCode reports whether a method comes from outside the framework.
func (c *Checker) IsUserCode(m *types.Method) bool { return !m.IsDynamic() && c.isUsers(m.Assembly()) }

func (c *Checker) isUsers(a *types.Assembly) bool {
	dir, _ := filepath.Split(a.Module().Path())
	return len(dir) != len(c.frameworkDir)+1 || dir[:len(dir)-1] != c.frameworkDir
}

// Register is described at [guard.Checker].
func (c *Checker) Register(s guard.Site) guard.SiteID {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.siteCount++
	*c.sites.At(c.siteCount) = s
	return c.siteCount
}

// TraceOf is described at [guard.Checker].
func (c *Checker) TraceOf(pos ir.Pos) shadow.TraceID {
	return c.traces.keep(func(yield func(vm.Frame) bool) {
		for ; pos.Origin != nil; pos = pos.Origin.Caller {
			if m, ok := pos.Origin.Method.(*types.Method); ok && m.HasBody() && !yield(vm.Frame{Method: m, Offset: int(pos.Offset)}) {
				return
			}
		}
	})
}

// NameLocal gives 0 once the names are used up.
func (c *Checker) NameLocal(pos ir.Pos, t *types.Type) shadow.LocalID {
	declared := c.TraceOf(pos)
	c.mu.Lock()
	defer c.mu.Unlock()
	id := shadow.LocalID(len(c.locals))
	if int(id) == len(c.locals) {
		c.locals = append(c.locals, local{declared, t})
	}
	return id
}

// TagOf trusts the class library with its own statics.
func (c *Checker) TagOf(f *types.Field) shadow.Tag {
	if !c.isUsers(f.Owner().Assembly()) {
		return shadow.Trusted
	}
	b := &block{class: staticField, field: f}
	var forbids shadow.Uses
	if data := f.Data(); data != nil {
		b.Region = mem.Region{Base: mem.AddrOf(data), Size: mem.Len(data)}
		b.class = constantData
		forbids = shadow.Writing
	} else if kind, _ := f.ScalarKind(); kind == types.Class {
		b.Region = mem.Region{Base: c.rt.Statics.Cell(f), Size: mem.WordSize}
	} else {
		b.Region = mem.Region{Base: c.rt.Statics.Cell(f), Size: f.Type().Size()}
		if !f.Type().IsReference() && !f.Type().ContainsReferences() {
			forbids = shadow.AsReferences
		}
	}
	if b.class == staticField && forbids == 0 {
		forbids = shadow.AsPlain
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.statics[f] != shadow.None {
		return c.statics[f]
	}
	// Hidden pointers find constant data by its address, unless that may come to be something else's.
	if b.class == constantData && !f.Owner().Context().IsCollectible() {
		c.blocks.add(b, forbids)
	} else {
		c.blocks.record(b, forbids)
	}
	c.statics[f] = b.key
	return c.statics[f]
}
