package regalloc

// A position is a moment in the laid-out code. An instruction reads its operands at an even one, and writes its result
// at the next. Values that arrive together share a position: a block's phis, and a call's results.
type position int32

// A span is the positions from start up to end, and a link in an ascending list.
type span struct {
	start, end position
	next       spanID
}

// A spanID is an index in a spanPool. Zero ends a list.
type spanID int32

// A spanPool holds the spans of all lists.
type spanPool []span

// cover adds a span that starts no later than any other of a list, and returns the list's new head.
func (p *spanPool) cover(list spanID, start, end position) spanID {
	if first := &(*p)[list]; list != 0 && first.start <= end {
		first.start = start
		first.end = max(first.end, end)
		return list
	}
	*p = append(*p, span{start, end, list})
	return spanID(len(*p) - 1)
}

func (p spanPool) overlap(a, b spanID) bool {
	for a != 0 && b != 0 {
		switch x, y := p[a], p[b]; {
		case x.end <= y.start:
			a = x.next
		case y.end <= x.start:
			b = y.next
		default:
			return true
		}
	}
	return false
}

// merge links two lists that do not overlap into one.
func (p spanPool) merge(a, b spanID) (first spanID) {
	link := &first
	for a != 0 && b != 0 {
		if p[b].start < p[a].start {
			a, b = b, a
		}
		*link = a
		link = &p[a].next
		a = p[a].next
	}
	*link = max(a, b)
	return first
}

// length counts the positions of a list.
func (p spanPool) length(list spanID) (length position) {
	for s := list; s != 0; s = p[s].next {
		length += p[s].end - p[s].start
	}
	return length
}

// end returns the position after a list's last.
func (p spanPool) end(list spanID) position {
	for p[list].next != 0 {
		list = p[list].next
	}
	return p[list].end
}

// claim sets a list's bits in a set of positions, unless any is set already. It reports whether it did.
func (p spanPool) claim(list spanID, taken []uint64) bool {
	for s := list; s != 0; s = p[s].next {
		for word := p[s].start >> 6; word<<6 < p[s].end; word++ {
			if taken[word]&p[s].mask(word) != 0 {
				return false
			}
		}
	}
	for s := list; s != 0; s = p[s].next {
		for word := p[s].start >> 6; word<<6 < p[s].end; word++ {
			taken[word] |= p[s].mask(word)
		}
	}
	return true
}

// mask returns the span's bits in one word of a set of positions.
func (s span) mask(word position) uint64 {
	low := max(s.start-word<<6, 0)
	high := min(s.end-word<<6, 64)
	return ^uint64(0) >> (64 - (high - low)) << low
}
