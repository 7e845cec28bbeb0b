package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// paths knows which ways a turn that goes round can take, and turns them into selections.
type paths struct {
	g      *graph
	header *ir.Block
	// forks has the blocks that have been scanned.
	forks   map[*ir.Block]fork
	reaches map[*ir.Block]*node
}

// A fork is the ways on from a block. A turn takes the first whose mask holds, or else the last.
type fork []way

type way struct {
	mask *node
	to   *ir.Block
}

// isTaken reports whether any way leads to a block from those that have been scanned.
func (p *paths) isTaken(b *ir.Block) bool {
	for _, pred := range b.Preds {
		if slices.ContainsFunc(p.forks[pred], func(w way) bool { return w.to == b }) {
			return true
		}
	}
	return b == p.header
}

// An outcome gives what a turn comes to when it takes an edge, if that is decided there. The node is nil if it does not matter.
type outcome func(from, to *ir.Block) (n *node, isDecided bool)

// follow returns what the turns that run a block come to.
func (p *paths) follow(b *ir.Block, decide outcome, known map[*ir.Block]*node) *node {
	if n, ok := known[b]; ok {
		return n
	}
	var n *node
	for _, w := range slices.Backward(p.forks[b]) {
		along, isDecided := decide(b, w.to)
		if !isDecided {
			along = p.follow(w.to, decide, known)
		}
		switch {
		case n == nil:
			n = along
		case along != nil:
			n = p.g.choose(w.mask, along, n)
		}
	}
	known[b] = n
	return n
}

// isPast reports whether a turn that comes to one block can no longer come to another.
func (p *paths) isPast(b, goal *ir.Block) bool { return b == p.header || b.Order > goal.Order }

// merge returns the node of a phi that is not the header's.
func (p *paths) merge(phi *ir.Value, nodeOf func(*ir.Value) *node) *node {
	goal := phi.Block
	n := p.follow(goal.Idom, func(from, to *ir.Block) (*node, bool) {
		if to == goal {
			return nodeOf(phi.Args[goal.PredIndex(from)]), true
		}
		return nil, p.isPast(to, goal)
	}, map[*ir.Block]*node{})
	if isReference(phi.Type) && !n.isAffine() {
		refuse("it chooses between references")
	}
	return n
}

// reach returns the mask of the turns that run a block.
func (p *paths) reach(goal *ir.Block) *node {
	if goal == p.header {
		return p.g.truth(true)
	}
	if p.reaches[goal] == nil {
		fromDominator := p.follow(goal.Idom, func(_, to *ir.Block) (*node, bool) {
			return p.g.truth(to == goal), to == goal || p.isPast(to, goal)
		}, map[*ir.Block]*node{})
		p.reaches[goal] = p.g.and(p.reach(goal.Idom), fromDominator)
	}
	return p.reaches[goal]
}

// reachAny returns the mask of the turns that run any of some blocks, which are in the order of the loop.
func (p *paths) reachAny(goals []*ir.Block) *node {
	if goals[0] == p.header {
		return p.g.truth(true)
	}
	return p.follow(p.header, func(_, to *ir.Block) (*node, bool) {
		isGoal := slices.Contains(goals, to)
		return p.g.truth(isGoal), isGoal || p.isPast(to, goals[len(goals)-1])
	}, map[*ir.Block]*node{})
}
