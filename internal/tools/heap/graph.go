package heap

import (
	"cmp"
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A node is an object or a root, numbered in the order of a depth-first search. Node 0 stands above all roots.
type node uint32

// An edge is a reference that the search did not take, since it had been at the target.
type edge struct{ from, to node }

// A graph is the heap as that search finds it. References are read from the objects, and not copied.
type graph struct {
	*index
	rt     *vm.Runtime
	memory *workspace

	roots      []root
	dependents []dependent
	// isKey has the ranks of the objects that have dependents.
	isKey bitSet

	// nodes has that of each rank, or zero before the search has been there.
	nodes []node
	// parents says where the search came from. It then becomes the dominators.
	parents []node
	edges   []edge
	// rootNames names the nodes that are no objects.
	rootNames map[node]string
	// floor is the first node that no static field reaches, once those have been searched.
	floor node
	// The search's stack: objects, and how many references of each it has followed.
	open     []mem.Addr
	followed []uint32
}

func newGraph(s *vm.Standstill, memory *workspace) (*graph, error) {
	// Nodes, references and sizes in words are all counted in 32 bits.
	const largest = 30 << 30
	g := &graph{index: newIndex(s.Runtime.Heap), rt: s.Runtime, memory: memory, rootNames: map[node]string{0: severalRoots}}
	if g.size > largest {
		return nil, errors.New("vitro does not support snapshots of more than 30 GB of live objects")
	}
	g.roots, g.dependents = readRoots(s)
	g.isKey = newBitSet(g.count)
	for _, d := range g.dependents {
		if key, ok := g.rankOf(d.key); ok {
			g.isKey.add(int(key))
		}
	}
	mostEdges := g.size.Words() + len(g.dependents)
	for _, r := range g.roots {
		mostEdges += len(r.objects)
	}
	const unlistedRoots = 2
	g.nodes = newTable[node](memory, g.count)
	g.parents = newTable[node](memory, g.count+len(g.roots)+unlistedRoots)
	g.edges = newTable[edge](memory, mostEdges)
	g.open = newTable[mem.Addr](memory, g.count)
	g.followed = newTable[uint32](memory, g.count)
	return g, memory.err
}

// references are those of one object: its slots, and then its dependents.
type references struct {
	slots      gc.Slots
	dependents []dependent
}

func (g *graph) referencesOf(object mem.Addr) references {
	refs := references{slots: gc.SlotsOf(object)}
	if key, _ := g.rankOf(object); g.isKey.has(int(key)) {
		byKey := func(d dependent, key mem.Addr) int { return cmp.Compare(d.key, key) }
		first, _ := slices.BinarySearchFunc(g.dependents, object, byKey)
		end, _ := slices.BinarySearchFunc(g.dependents, object+1, byKey)
		refs.dependents = g.dependents[first:end]
	}
	return refs
}

func (r *references) count() int { return r.slots.Count + len(r.dependents) }

func (r *references) at(index int) mem.Addr {
	if index < r.slots.Count {
		return r.slots.At(index).LoadAddr()
	}
	return r.dependents[index-r.slots.Count].value
}

// search numbers all objects. What a static field reaches is charged to the static fields, even if a stack or a handle reaches it
// too: otherwise a stale word on some stack would hide the field that leaks.
func (g *graph) search() {
	g.parents = g.parents[:1]
	g.edges = g.edges[:0]
	for _, r := range g.roots {
		if !r.kind.isStatic() && g.floor == 0 {
			g.floor = node(len(g.parents))
		}
		from := g.addRoot(r.name)
		for _, object := range r.objects {
			g.descend(from, object)
		}
	}
	// The collector may keep an object for a reason of its own.
	rest := g.addRoot(runtimeRoot)
	g.floor = rest
	g.rt.Heap.EachObject(func(object mem.Addr) {
		if at, _ := g.rankOf(object); g.nodes[at] == 0 {
			g.descend(rest, object)
		}
	})
	freeTable(g.memory, g.open)
	freeTable(g.memory, g.followed)
}

func (g *graph) addRoot(name string) node {
	added := g.addNode(0)
	g.rootNames[added] = name
	return added
}

func (g *graph) addNode(parent node) node {
	g.parents = append(g.parents, parent)
	return node(len(g.parents) - 1)
}

// reach notes a reference. It returns the target's node if that is new, and otherwise zero.
func (g *graph) reach(from node, target mem.Addr) node {
	at, ok := g.rankOf(target)
	if !ok {
		return 0
	}
	to := g.nodes[at]
	if to == 0 {
		g.nodes[at] = g.addNode(from)
		return g.nodes[at]
	}
	if to >= g.floor && to != from {
		g.edges = append(g.edges, edge{from, to})
	}
	return 0
}

// descend searches from one object of a root.
func (g *graph) descend(from node, object mem.Addr) {
	current := g.reach(from, object)
	if current == 0 {
		return
	}
	g.open[0] = object
	g.followed[0] = 0
	for depth := 0; depth >= 0; {
		refs := g.referencesOf(g.open[depth])
		next := int(g.followed[depth])
		if next == 0 {
			for i := range min(lookAhead, refs.count()) {
				g.prefetch(refs.at(i))
			}
		}
		var child node
		for ; child == 0 && next < refs.count(); next++ {
			if next+lookAhead < refs.count() {
				g.prefetch(refs.at(next + lookAhead))
			}
			object = refs.at(next)
			child = g.reach(current, object)
		}
		if child == 0 {
			current = g.parents[current]
			depth--
			g.prefetchReturn(depth)
			continue
		}
		g.followed[depth] = uint32(next)
		current = child
		depth++
		g.open[depth] = object
		g.followed[depth] = 0
	}
}

// lookAhead is how many steps early memory is asked for. Objects that refer to each other at random make every step miss the cache.
const lookAhead = 8

// prefetch asks for what the search reads of a reference's target.
func (g *graph) prefetch(target mem.Addr) {
	mem.Prefetch(target)
	if at, ok := g.rankOf(target); ok {
		mem.Prefetch(mem.AddrOf(g.nodes[at:]))
	}
}

// prefetchReturn asks for what the search reads next if it goes on returning: first an object, and later its next target.
func (g *graph) prefetchReturn(depth int) {
	if depth < 2*lookAhead {
		return
	}
	mem.Prefetch(g.open[depth-2*lookAhead])
	slots := gc.SlotsOf(g.open[depth-lookAhead])
	if next := int(g.followed[depth-lookAhead]); next < slots.Count {
		g.prefetch(slots.At(next).LoadAddr())
	}
}
