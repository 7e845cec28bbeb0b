package collation

import (
	"errors"
	"slices"
)

// A node is a weight in an order that is being tailored. The order is a tree: the children of a primary weight are the
// secondary weights that go with it, and theirs the tertiary ones. Siblings are in order. An anchor is a weight of the root
// order, and the nodes that rules insert get theirs at the end, from the gap after the anchor that they follow.
type node struct {
	parent, previous, next, firstChild *node

	level    Level
	isAnchor bool
	weight   uint32
	// index is the node's place among all, by which a placeholder names it.
	index int
}

// An order holds only those weights of the root order that rules have named.
type order struct {
	root  *Root
	nodes []*node
	// anchors are the primary ones, by weight. Each starts a list of its own.
	anchors map[uint32]*node
}

// placeholderSecondary marks an element that stands for a node, whose index is in place of the primary weight.
const placeholderSecondary = 1

func (n *node) placeholder() Element { return NewElement(uint32(n.index), placeholderSecondary, 0) }

func (o *order) nodeOf(e Element) *node {
	if e.secondary() != placeholderSecondary {
		return nil
	}
	return o.nodes[e.primary()]
}

// strength is [Element.strength] for placeholders too.
func (o *order) strength(e Element) Level {
	n := o.nodeOf(e)
	if n == nil {
		return e.strength()
	}
	strength := equal
	for ; n != nil; n = n.parent {
		if !n.isZero() {
			strength = n.level
		}
	}
	return strength
}

func (n *node) isZero() bool { return n.isAnchor && n.weight == 0 }

func (o *order) newNode(n node) *node {
	n.index = len(o.nodes)
	o.nodes = append(o.nodes, &n)
	return &n
}

// insertAfter adds a weight right after another.
func (o *order) insertAfter(previous *node) *node {
	n := o.newNode(node{parent: previous.parent, previous: previous, next: previous.next, level: previous.level})
	if n.next != nil {
		n.next.previous = n
	}
	previous.next = n
	return n
}

// anchor returns the node of a root weight among the children of a node, or among the primary ones.
func (o *order) anchor(parent *node, weight uint32) *node {
	if parent == nil {
		if o.anchors[weight] == nil {
			o.anchors[weight] = o.newNode(node{isAnchor: true, weight: weight})
		}
		return o.anchors[weight]
	}
	var previous *node
	next := parent.firstChild
	for next != nil && (!next.isAnchor || next.weight < weight) {
		previous, next = next, next.next
	}
	if next != nil && next.weight == weight {
		return next
	}
	n := o.newNode(node{parent: parent, previous: previous, next: next, level: parent.level + 1, isAnchor: true, weight: weight})
	if next != nil {
		next.previous = n
	}
	if previous != nil {
		previous.next = n
	} else {
		parent.firstChild = n
	}
	return n
}

// locate returns the node of an element's weight at a level.
func (o *order) locate(e Element, level Level) *node {
	n := o.nodeOf(e)
	if n == nil {
		for each := Primary; each <= level; each++ {
			n = o.anchor(n, e.weight(each))
		}
	}
	for n.level > level {
		n = n.parent
	}
	for n.level < level {
		n = o.anchor(n, commonWeight)
	}
	return n
}

// before returns the weight just before another.
func (o *order) before(n *node) (*node, error) {
	if !n.isAnchor {
		return n.previous, nil
	}
	weights := o.rootWeights(n)
	index, _ := slices.BinarySearch(weights, n.weight)
	if n.weight == 0 || index == 0 && n.level == Primary {
		return nil, errors.New("nothing can sort before the first weight")
	}
	weight := uint32(lowestWeight)
	if index > 0 {
		weight = weights[index-1]
	}
	return o.anchor(n.parent, weight).lastOfRun(), nil
}

// lastOfRun returns the last of the weights that rules have put after an anchor.
func (n *node) lastOfRun() *node {
	for n.next != nil && !n.next.isAnchor {
		n = n.next
	}
	return n
}

// rootWeights returns, in order, the weights that the root order has among a node's siblings.
func (o *order) rootWeights(n *node) []uint32 {
	if n.level == Primary {
		return o.root.tables.Primaries
	}
	weights := []uint32{commonWeight}
	if n.parent.isZero() && (n.level == Secondary || n.parent.parent.isZero()) {
		weights[0] = 0
	}
	var first Element
	for above := n.parent; above != nil; above = above.parent {
		if !above.isAnchor {
			return weights
		}
		first |= Element(above.weight) << levelShifts[above.level]
	}
	variants, shift := o.root.tables.Variants, levelShifts[n.parent.level]
	index, _ := slices.BinarySearch(variants, first)
	for ; index < len(variants) && variants[index]>>shift == first>>shift; index++ {
		weights = append(weights, variants[index].weight(n.level))
	}
	slices.Sort(weights)
	return slices.Compact(weights)
}

// levelShifts place each weight in an element.
var levelShifts = [...]int{Primary: 32, Secondary: 16, Tertiary: 0}

// Below these bounds are the secondary weights of letters, and the tertiary ones of letters and accents. Above are those of
// elements that have no stronger weight.
const (
	secondaryBound = 0x8000
	tertiaryBound  = 0x3C00
)

// gapAfter returns the weights that are free after an anchor.
func (o *order) gapAfter(n *node) gap {
	weights := o.rootWeights(n)
	index, _ := slices.BinarySearch(weights, n.weight+1)
	if n.level == Primary {
		return primaryGap(n.weight, weights[index], o.root.compressible[n.weight>>24])
	}
	low := n.weight
	high := uint32(secondaryBound)
	ceiling := uint32(1<<16 - 1)
	if n.level == Tertiary {
		high, ceiling = tertiaryBound, tertiaryMask
	}
	switch {
	case low == 0:
		low = high - lowestWeight
	case low == commonWeight && n.level == Secondary:
		low = uint32(accentRuns.high) << 8
	case low >= high:
		high = (ceiling | 0xFF) + 1
	}
	if index < len(weights) {
		high = weights[index]
	}
	return minorGap(low, high, byte(ceiling))
}

// assignWeights gives every inserted node its weight.
func (o *order) assignWeights() error {
	var free allocator
	for _, anchor := range o.nodes {
		if !anchor.isAnchor || anchor.next == nil || anchor.next.isAnchor {
			continue
		}
		if lead := anchor.weight >> 24; anchor.level == Primary && firstHanLead <= lead {
			return errors.New("no letter can be placed among the ideographs, or after them")
		}
		count := 0
		for n := anchor.next; n != nil && !n.isAnchor; n = n.next {
			count++
		}
		weights, ok := free.allocate(o.gapAfter(anchor), count)
		if !ok {
			return errors.New("too many weights follow one another")
		}
		n := anchor
		for _, weight := range weights {
			n = n.next
			n.weight = weight
		}
	}
	return nil
}

// resolve replaces a placeholder with the weights of its node.
func (o *order) resolve(elements []Element) {
	for i, e := range elements {
		n := o.nodeOf(e)
		if n == nil {
			continue
		}
		weights := [...]uint32{Secondary: commonWeight, Tertiary: commonWeight}
		for ; n != nil; n = n.parent {
			weights[n.level] = n.weight
		}
		elements[i] = NewElement(weights[Primary], uint16(weights[Secondary]), uint16(weights[Tertiary])).withCase(e.letterCase())
	}
}
