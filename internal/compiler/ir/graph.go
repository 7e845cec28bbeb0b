package ir

import "slices"

// Loop is a natural loop: a header that dominates the sources of its back edges. An irreducible cycle is none.
type Loop struct {
	Header *Block
	Outer  *Loop
	Depth  int
	// Blocks is in reverse postorder, and includes those of inner loops.
	Blocks []*Block
	// Turns is how often the header runs for each entry, as Graph.Weigh finds.
	Turns float64
}

// Contains reports whether a block is in the loop. The block of a floating value, nil, is in none.
func (l *Loop) Contains(b *Block) bool {
	if b == nil {
		return false
	}
	inner := b.Loop
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Outer
	}
	return inner == l
}

// Graph is the shape of a function's blocks at one time.
type Graph struct {
	// Order is a reverse postorder: a block comes after those that dominate it. It is valid as long as the result of Prune.
	Order []*Block
	// Loops lists inner loops before outer ones.
	Loops []*Loop
}

// Dominates reports whether every path to other goes through b. It needs a current Analyze.
func (b *Block) Dominates(other *Block) bool {
	return b.domFirst <= other.domFirst && other.domFirst <= b.domLast
}

const unreached = -1

// Prune removes the blocks and handlers that cannot be reached, and returns the other blocks in reverse postorder. The result
// is valid until the next Prune or Analyze in the same arena.
func (f *Func) Prune() []*Block {
	for _, b := range f.Blocks {
		b.Order = unreached
	}
	order := f.appendReachable(f.arena.order[:0], f.Entry())
	f.Handlers = f.Handlers[:0]
	for i := 0; i < len(order); i++ {
		for h := order[i].Handler; h != nil && h.Pad.Order == unreached; h = h.Next {
			f.Handlers = append(f.Handlers, h)
			order = f.appendReachable(order, h.Pad)
			if h.Filter != nil {
				order = f.appendReachable(order, h.Filter)
			}
		}
	}
	if len(f.Handlers) > 0 {
		order = f.orderWithHandlers(order)
	}
	for i, b := range order {
		b.Order = int32(i)
	}
	if len(order) < len(f.Blocks) {
		f.dropUnreached()
	}
	f.arena.order = order
	return order
}

// orderWithHandlers searches again, so that a block comes after the handlers that lead to it.
func (f *Func) orderWithHandlers(reachable []*Block) []*Block {
	for _, b := range reachable {
		b.Order = unreached
	}
	post := f.appendPostorder(reachable[:0], f.Entry())
	for _, h := range f.Handlers {
		post = f.appendPostorder(post, h.Pad)
		if h.Filter != nil {
			post = f.appendPostorder(post, h.Filter)
		}
	}
	slices.Reverse(post)
	return post
}

func (f *Func) dropUnreached() {
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool {
		if b.Order != unreached {
			return false
		}
		for _, succ := range b.Succs {
			if succ.Order != unreached {
				succ.RemovePred(b)
			}
		}
		return true
	})
}

func (f *Func) appendReachable(order []*Block, root *Block) []*Block {
	start := len(order)
	order = f.appendPostorder(order, root)
	slices.Reverse(order[start:])
	return order
}

// appendPostorder uses Order, while a block is on the stack, to count the successors that are left.
func (f *Func) appendPostorder(order []*Block, root *Block) []*Block {
	root.Order = int32(len(root.Succs))
	stack := append(f.arena.unvisited[:0], root)
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		if b.Order == 0 {
			order = append(order, b)
			stack = stack[:len(stack)-1]
			continue
		}
		b.Order--
		if succ := b.Succs[b.Order]; succ.Order == unreached {
			succ.Order = int32(len(succ.Succs))
			stack = append(stack, succ)
		}
	}
	f.arena.unvisited = stack
	return order
}

// Analyze prunes the function, and finds its dominators and loops.
func (f *Func) Analyze() Graph {
	g := Graph{Order: f.Prune()}
	g.findDominators()
	g.numberDominatorTree(f.arena)
	g.findLoops(f.arena)
	return g
}

// findDominators is the iterative algorithm of Cooper, Harvey and Kennedy. A block that several roots lead to has no
// dominator.
func (g *Graph) findDominators() {
	for _, b := range g.Order {
		b.Idom = nil
		b.Loop = nil
		b.domFirst = 0
		b.domLast = 0
	}
	var search int32
	for pass, changed := 0, true; changed; pass++ {
		changed = false
		for _, b := range g.Order {
			search++
			var idom *Block
			first := true
			for _, pred := range b.Preds {
				switch {
				case pass == 0 && pred.Order >= b.Order:
					changed = true
				case first:
					idom, first = pred, false
				default:
					idom = commonDominator(idom, pred, search)
				}
			}
			changed = changed || pass > 0 && idom != b.Idom
			b.Idom = idom
		}
	}
}

// commonDominator marks in domFirst the blocks that a search has found to lie under its result, so that a block with many
// predecessors does not climb the same path from each.
func commonDominator(found, other *Block, search int32) *Block {
	for found != other && found != nil && other != nil {
		switch {
		case other.domFirst == search:
			return found
		case found.Order > other.Order:
			found.domFirst, found = search, found.Idom
		default:
			other.domFirst, other = search, other.Idom
		}
	}
	if found != other {
		return nil
	}
	return found
}

// numberDominatorTree gives each subtree a range of numbers. It first counts descendants in domLast.
func (g *Graph) numberDominatorTree(a *Arena) {
	for _, b := range slices.Backward(g.Order) {
		if b.Idom != nil {
			b.Idom.domLast += b.domLast + 1
		}
	}
	// next has the first number that each block has not yet given to a child.
	next := slices.Grow(a.nextNumbers[:0], len(g.Order)+1)[:len(g.Order)+1]
	a.nextNumbers = next
	clear(next)
	for _, b := range g.Order {
		from := &next[len(g.Order)]
		if b.Idom != nil {
			from = &next[b.Idom.Order]
		}
		b.domFirst, b.domLast = *from, *from+b.domLast
		next[b.Order], *from = b.domFirst+1, b.domLast+1
	}
}

func (g *Graph) findLoops(a *Arena) {
	work := a.unvisited[:0]
	for _, header := range slices.Backward(g.Order) {
		for _, pred := range header.Preds {
			if header.Dominates(pred) {
				work = append(work, pred)
			}
		}
		if len(work) == 0 {
			continue
		}
		loop := &Loop{Header: header}
		g.Loops = append(g.Loops, loop)
		header.Loop = loop
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			inner := b.Loop
			for inner != nil && inner.Outer != nil {
				inner = inner.Outer
			}
			switch {
			case inner == nil:
				b.Loop = loop
				work = append(work, b.Preds...)
			case inner != loop:
				inner.Outer = loop
				work = append(work, inner.Header.Preds...)
			}
		}
	}
	a.unvisited = work
	for _, loop := range slices.Backward(g.Loops) {
		loop.Depth = 1
		if loop.Outer != nil {
			loop.Depth += loop.Outer.Depth
		}
	}
	for _, b := range g.Order {
		for loop := b.Loop; loop != nil; loop = loop.Outer {
			loop.Blocks = append(loop.Blocks, b)
		}
	}
}
