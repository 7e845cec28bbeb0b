package profiler

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
)

// A Path is the calls that lead to some code, as a list that ends at the outermost. Nil is the empty one.
type Path struct {
	Caller *Path
	// Calls is one call, after the calls that it was inlined through, innermost first.
	Calls []Location

	id abi.PathID
	pc mem.Addr
}

type pathKey struct {
	caller *Path
	pc     mem.Addr
}

// rootPath is the ID of the empty path.
const rootPath abi.PathID = 1

func (p *Path) identity() abi.PathID {
	if p == nil {
		return rootPath
	}
	return p.id
}

func (p *Path) has(f *Function) bool {
	return p != nil && (slices.ContainsFunc(p.Calls, func(l Location) bool { return l.Function == f }) || p.Caller.has(f))
}

// paths numbers the paths of all threads. A call that is on a path already does not lengthen it, so recursion makes few paths,
// and each still has every method and line that its stacks had.
type paths struct {
	locations locations

	mu    sync.Mutex
	all   []*Path
	known map[pathKey]*Path
}

// extend returns the path that goes on from another through a frame. One that ends at an allocation is always lengthened.
func (ps *paths) extend(id abi.PathID, f unwind.Frame, isEnd bool) *Path {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	var caller *Path
	if id != rootPath {
		caller = ps.all[id-rootPath-1]
	}
	calls := ps.locations.at(f)
	if !isEnd && !ps.isWorthAdding(caller, f.Site.PC, calls) {
		return caller
	}
	key := pathKey{caller, f.Site.PC}
	if ps.known[key] == nil {
		ps.known[key] = &Path{caller, calls, rootPath + 1 + abi.PathID(len(ps.all)), f.Site.PC}
		ps.all = append(ps.all, ps.known[key])
	}
	return ps.known[key]
}

func (ps *paths) isWorthAdding(caller *Path, pc mem.Addr, calls []Location) bool {
	for p := caller; p != nil; p = p.Caller {
		if p.pc == pc {
			return false
		}
	}
	// Mutual recursion among many methods could make paths without end, so past a number only a new method lengthens one.
	const manyPaths = 1 << 19
	isNew := func(l Location) bool { return !caller.has(l.Function) }
	return len(ps.all) <= manyPaths || slices.ContainsFunc(calls, isNew)
}
