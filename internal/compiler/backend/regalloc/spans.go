package regalloc

import "sort"

// A position is a moment in the laid-out code. A block starts at an even one, where its phis are written. An instruction reads its
// operands at an even one, and writes its results at the next.
type position int32

// A span is the positions from start up to end.
type span struct{ start, end position }

// spans is an ascending list of spans that do not overlap.
type spans []span

// from drops the spans that end at or before a position.
func (list spans) from(p position) spans {
	low, high := 0, len(list)
	for low < high {
		if middle := (low + high) / 2; list[middle].end <= p {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return list[low:]
}

func (list spans) covers(p position) bool {
	rest := list.from(p)
	return len(rest) > 0 && rest[0].start <= p
}

func (list spans) overlaps(other spans) bool {
	for len(list) > 0 && len(other) > 0 {
		switch {
		case list[0].end <= other[0].start:
			list = list.from(other[0].start)
		case other[0].end <= list[0].start:
			other = other.from(list[0].start)
		default:
			return true
		}
	}
	return false
}

// merged adds spans that overlap none of the list's, in the list's own memory if that has room.
func (list spans) merged(other spans) spans {
	own := len(list) - 1
	list = append(list, other...)
	for to := len(list) - 1; len(other) > 0; to-- {
		if last := other[len(other)-1]; own < 0 || list[own].start < last.start {
			list[to] = last
			other = other[:len(other)-1]
		} else {
			list[to] = list[own]
			own--
		}
	}
	return list
}

// A timeline lists events of one kind in ascending order, such as the uses of a value.
type timeline []event

type event struct {
	at position
	// total adds up how often this event and the earlier ones happen.
	total float64
}

func (t timeline) with(at position, weight float32) timeline {
	return append(t, event{at, t.totalBefore(len(t)) + float64(weight)})
}

func (t timeline) totalBefore(index int) float64 {
	if index == 0 {
		return 0
	}
	return t[index-1].total
}

// indexFrom returns the index of the first event at or after a position, or the length.
func (t timeline) indexFrom(p position) int {
	return sort.Search(len(t), func(i int) bool { return t[i].at >= p })
}

// firstIn returns the position of the first event within a span.
func (t timeline) firstIn(s span) (_ position, ok bool) {
	if i := t.indexFrom(s.start); i < len(t) && t[i].at < s.end {
		return t[i].at, true
	}
	return 0, false
}

// weightIn returns how often the events within a span happen.
func (t timeline) weightIn(s span) float32 {
	if len(t) == 0 || s.start >= s.end {
		return 0
	}
	return float32(t.totalBefore(t.indexFrom(s.end)) - t.totalBefore(t.indexFrom(s.start)))
}

// weightCrossed returns how often the instructions happen that a life goes through, within a span.
func (t timeline) weightCrossed(life spans, within span) (weight float32) {
	if len(t) == 0 {
		return 0
	}
	for _, s := range life.from(within.start) {
		if s.start >= within.end {
			break
		}
		weight += t.weightIn(span{max(s.start, within.start), min(s.end-1, within.end)})
	}
	return weight
}
