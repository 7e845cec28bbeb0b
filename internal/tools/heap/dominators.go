package heap

import "github.com/vitro/vitro/internal/base/mem"

// The dominators are found in two steps, by the algorithm known as SEMI-NCA. A node's semidominator is the lowest node from which a
// path leads to it over higher nodes only. Its dominator is the nearest dominator of its parent that is no higher than that.
// Neither step recurses, and neither is quadratic, since a linked list may be millions of nodes deep.

// findDominators replaces each node's parent with its nearest dominator. It uses the edges up.
func findDominators(parents []node, edges []edge, memory *workspace) error {
	semi := newTable[node](memory, len(parents))
	done := newTable[link](memory, len(parents))
	if memory.err != nil {
		return memory.err
	}
	findSemidominators(parents, edges, semi, done)
	freeTable(memory, edges)
	freeTable(memory, done)
	jumps := newTable[jump](memory, len(parents))
	if memory.err != nil {
		return memory.err
	}
	climb(parents, semi, jumps)
	freeTable(memory, semi)
	freeTable(memory, jumps)
	return nil
}

// A forest has the nodes that are done, from the highest down.
type forest []link

// A link leads to some ancestor. It has the lowest semidominator on the way there, not counting the ancestor's own.
type link struct{ ancestor, lowest node }

// lowestAbove returns the lowest semidominator of a node and its ancestors, as far as they are higher than the current node.
// It halves the way for the next time.
func (f forest) lowestAbove(n, current node) node {
	lowest := n
	for ; n > current; n = f[n].ancestor {
		if up := f[n].ancestor; up > current {
			f[n] = link{f[up].ancestor, min(f[n].lowest, f[up].lowest)}
		}
		lowest = min(lowest, f[n].lowest)
	}
	return lowest
}

func findSemidominators(parents []node, edges []edge, semi []node, f forest) {
	// To save memory, the edges into each node are chained where they lie. The chain starts in semi until that is known, and goes
	// on in each edge's target. Both hold an index plus one.
	for i, e := range edges {
		if i+2*lookAhead < len(edges) {
			mem.Prefetch(mem.AddrOf(semi[edges[i+2*lookAhead].to:]))
		}
		edges[i].to = semi[e.to]
		semi[e.to] = node(i + 1)
	}
	for n := node(len(parents) - 1); n > 0; n-- {
		prefetchChains(n, edges, semi, f)
		lowest := parents[n]
		for next := semi[n]; next != 0; next = edges[next-1].to {
			lowest = min(lowest, f.lowestAbove(edges[next-1].from, n))
		}
		semi[n] = lowest
		f[n] = link{parents[n], lowest}
	}
}

// prefetchChains asks for the edges into the nodes that come next, and for their sources. It goes one edge further into the chain of a
// node that comes sooner, since the edges before that have arrived.
func prefetchChains(current node, edges []edge, chains []node, f forest) {
	const stages, apart = 4, 3
	if current <= stages*apart {
		return
	}
	for stage := range node(stages) {
		next := chains[current-(stages-stage)*apart]
		var source node
		for range stage {
			source = 0
			if next != 0 {
				source = edges[next-1].from
				next = edges[next-1].to
			}
		}
		if source != 0 {
			mem.Prefetch(mem.AddrOf(f[source:]))
		}
		if next != 0 {
			mem.Prefetch(mem.AddrOf(edges[next-1:]))
		}
	}
}

// A jump leads from a node at some depth to a far dominator, so that a climb takes logarithmic time.
type jump struct {
	to    node
	depth uint32
}

// climb builds the tree of dominators from the top.
func climb(parents, semi []node, jumps []jump) {
	for n := 1; n < len(parents); n++ {
		up := parents[n]
		for up > semi[n] {
			if jumps[up].to > semi[n] {
				up = jumps[up].to
			} else {
				up = parents[up]
			}
		}
		parents[n] = up
		near := jumps[up]
		far := jumps[near.to]
		jumps[n] = jump{up, near.depth + 1}
		if near.depth-far.depth == far.depth-jumps[far.to].depth {
			jumps[n].to = far.to
		}
	}
}
