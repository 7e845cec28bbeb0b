package codecache

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A graph lists the assemblies that a pack's code was compiled against, and the references that led from one to another. It only grows.
// So some code depends on the edges that there were when it was stored, as far as they can be reached from the assemblies that it
// names. That is its premise.
//
// Cache.mu guards all but what is atomic or never changes.
type graph struct {
	cache      *Cache
	nodes      []*node
	byIdentity map[*identity]*node
	edgeCount  int
	// stored has the nodes of the file, and never changes.
	stored []*node
	// isStale says that a reference now leads to other content.
	isStale bool
	// walks counts the walks of the graph.
	walks int32
}

// A node stands for one assembly of this run. Code cannot say which of two copies it means, so it is always the same.
type node struct {
	identity *identity
	assembly atomic.Pointer[types.Assembly]
	edges    []edge
	number   int32
	// lastWalk is the last that has passed the node.
	lastWalk int32
	// Code that names the node may be used if it depends on fewer edges than limit. That was worked out at the epoch testedAt.
	limit    atomic.Int32
	testedAt int32
	// listedAt is the epoch at which all bound references that can be reached from here had edges.
	listedAt int32
}

type edge struct {
	to     *node
	ref    metadata.Token
	number int32
	// isByName says that the default context found the assembly by the name in the reference.
	isByName bool
	// holds says that the reference is known to lead there in this run.
	holds bool
}

// epoch changes whenever an assembly is loaded or a reference is bound.
func (g *graph) epoch() int32 {
	u := g.cache.Universe
	return int32(u.BoundReferences()) + int32(u.NewestAssembly())
}

func (g *graph) addNode(id *identity) *node {
	n := &node{identity: id, number: int32(len(g.nodes))}
	g.nodes = append(g.nodes, n)
	g.byIdentity[id] = n
	return n
}

func (g *graph) addEdge(from *node, e edge) {
	e.number = int32(g.edgeCount)
	from.edges = append(from.edges, e)
	g.edgeCount++
}

// nodeOf adds a node that is new. It returns nil for an assembly that has no identity, or is a second copy.
func (g *graph) nodeOf(a *types.Assembly) *node {
	id := g.cache.identities.of(a)
	if id == nil {
		return nil
	}
	n := g.byIdentity[id]
	if n == nil {
		n = g.addNode(id)
	}
	if !n.standsFor(a) {
		return nil
	}
	return n
}

// standsFor gives the node an assembly with its identity, unless it has another.
func (n *node) standsFor(a *types.Assembly) bool {
	n.assembly.CompareAndSwap(nil, a)
	return n.assembly.Load() == a
}

// loaded returns a node's assembly, or nil if that has not been loaded. It needs no lock.
func (g *graph) loaded(n *node) *types.Assembly {
	if n.assembly.Load() == nil {
		n.assembly.CompareAndSwap(nil, g.cache.identities.find(n.identity))
	}
	return n.assembly.Load()
}

// assemblyAt loads the assembly of a stored node. It needs no lock.
func (g *graph) assemblyAt(number int) *types.Assembly {
	n := g.stored[number]
	if a := g.loaded(n); a != nil {
		return a
	}
	if !n.identity.isDefault {
		panic(errUnusable)
	}
	a, err := g.cache.Universe.Default.Load(types.AssemblyName{Name: n.identity.name}, nil)
	if err != nil {
		panic(err)
	}
	if g.cache.identities.of(a) != n.identity || !n.standsFor(a) {
		panic(errUnusable)
	}
	return a
}

// supports reports whether a stored node is in this run, and the first edges hold as far as it leads to them. It takes the lock.
func (g *graph) supports(number, edges int) bool {
	n := g.stored[number]
	if edges < int(n.limit.Load()) {
		return true
	}
	g.cache.mu.Lock()
	defer g.cache.mu.Unlock()
	epoch := g.epoch()
	if n.testedAt != epoch && g.isPresent(n) {
		g.walks++
		n.limit.Store(g.firstUnconfirmed(n) + 1)
	}
	n.testedAt = epoch
	return edges < int(n.limit.Load())
}

// isHeldUp reports whether the node has been tested, and leads to an edge that was not known to hold.
func (n *node) isHeldUp() bool { return n.testedAt != 0 && n.limit.Load() != math.MaxInt32 }

func (g *graph) isPresent(n *node) bool {
	return g.loaded(n) != nil || n.identity.isDefault && g.cache.identities.expected(n.identity) == n.identity.content
}

// firstUnconfirmed returns the lowest number of an edge that can be reached from a node, and is not known to hold.
func (g *graph) firstUnconfirmed(from *node) int32 {
	first := int32(math.MaxInt32 - 1)
	from.lastWalk = g.walks
	for i := range from.edges {
		e := &from.edges[i]
		e.holds = e.holds || g.confirm(from, e)
		switch {
		case !e.holds:
			first = min(first, e.number)
		case e.to.lastWalk != g.walks:
			first = min(first, g.firstUnconfirmed(e.to))
		}
	}
	return first
}

// confirm fails for a reference that only managed code could bind, until that has. One that leads elsewhere makes the graph stale.
func (g *graph) confirm(from *node, e *edge) bool {
	wanted := e.to.identity
	if a := g.loaded(from); a != nil && a.Bound(e.ref) != nil {
		bound := a.Bound(e.ref)
		isSame := g.cache.identities.of(bound) == wanted
		g.isStale = g.isStale || !isSame
		return isSame && e.to.standsFor(bound)
	}
	if !e.isByName {
		return false
	}
	content := g.cache.identities.expected(wanted)
	g.isStale = g.isStale || content != wanted.content && content != Fingerprint{}
	return content == wanted.content
}

// list returns the nodes of some assemblies, and adds edges for all the bound references that can be reached from them. It fails if one
// leads to an assembly that can have no node, or to another than its edge says.
func (g *graph) list(roots []*types.Assembly) (nodes []*node, ok bool) {
	epoch := g.epoch()
	g.walks++
	var reached []*node
	reach := func(n *node) {
		if n.listedAt != epoch && n.lastWalk != g.walks {
			n.lastWalk = g.walks
			reached = append(reached, n)
		}
	}
	for _, root := range roots {
		n := g.nodeOf(root)
		if n == nil {
			return nil, false
		}
		nodes = append(nodes, n)
		reach(n)
	}
	for i := 0; i < len(reached); i++ {
		for ref, bound := range reached[i].assembly.Load().AllBound() {
			to := g.follow(reached[i], ref, bound)
			if to == nil {
				return nil, false
			}
			reach(to)
		}
	}
	for _, n := range reached {
		n.listedAt = epoch
	}
	return nodes, true
}

// follow returns the node that a bound reference leads to, or nil. It adds the edge if that is new.
func (g *graph) follow(from *node, ref metadata.Token, bound *types.Assembly) *node {
	index := slices.IndexFunc(from.edges, func(e edge) bool { return e.ref == ref })
	if index >= 0 {
		e := &from.edges[index]
		e.holds = g.confirm(from, e)
		if !e.holds {
			return nil
		}
		return e.to
	}
	to := g.nodeOf(bound)
	if to != nil {
		name := from.assembly.Load().Module().AssemblyRef(ref).Name
		isByName := from.identity.isDefault && to.identity.isDefault && strings.EqualFold(name, to.identity.name)
		g.addEdge(from, edge{to: to, ref: ref, isByName: isByName, holds: true})
	}
	return to
}

func (g *graph) write(w *writer) {
	w.numbers(len(g.nodes), g.edgeCount)
	for _, n := range g.nodes {
		n.identity.write(w)
	}
	for _, n := range g.nodes {
		w.numbers(len(n.edges))
		for _, e := range n.edges {
			w.numbers(int(e.to.number), int(e.ref), int(e.number))
			w.flag(e.isByName)
		}
	}
}

func (g *graph) read(r *reader) {
	count := r.number()
	g.edgeCount = r.number()
	for range count {
		g.addNode(g.cache.identities.read(r))
	}
	for _, n := range g.nodes {
		n.edges = make([]edge, r.number())
		for i := range n.edges {
			e := &n.edges[i]
			e.to = g.nodes[r.number()]
			e.ref = metadata.Token(r.number())
			e.number = int32(r.number())
			e.isByName = r.flag()
		}
	}
	g.stored = slices.Clip(g.nodes)
}
