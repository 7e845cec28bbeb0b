package collation

import "slices"

// A gap is the weights between two that are taken. Its bytes are numbered from the least significant.
type gap struct {
	low, high uint32
	// top is the number of a weight's first byte.
	top int
	// least and most bound each byte.
	least, most [4]uint32
}

func primaryGap(low, high uint32, isCompressible bool) gap {
	g := gap{low: low, high: high, top: 3, most: [4]uint32{0xFF, 0xFF, 0xFF, 0xFF}}
	g.least = [4]uint32{firstByte, firstByte, firstByte, firstByte + 1}
	if isCompressible {
		g.least[2], g.most[2] = belowRun+1, aboveRun-1
	}
	return g
}

func minorGap(low, high uint32, most byte) gap {
	return gap{low: low, high: high, top: 1, least: [4]uint32{firstByte, firstByte}, most: [4]uint32{uint32(most), uint32(most)}}
}

// An allocator picks weights in gaps. It prefers short ones, so that sort keys are short.
type allocator struct {
	// free holds the weights that are not a prefix of one that is taken, by the number of their last byte.
	free [4][]uint32
}

// appendBytes appends the weights that continue a prefix with one byte in a range.
func appendBytes(to []uint32, prefix uint32, place int, from, upTo uint32) []uint32 {
	for b := from; b <= upTo; b++ {
		to = append(to, prefix|b<<(8*place))
	}
	return to
}

func (a *allocator) listFree(g gap) {
	hasShorter := false
	for place := g.top; place >= 0; place-- {
		above := uint32(0xFFFFFF00) << (8 * place)
		lowPrefix, lowByte := g.low&above, g.low>>(8*place)&0xFF
		highPrefix, highByte := g.high&above, g.high>>(8*place)&0xFF
		free := a.free[place][:0]
		switch {
		case place == g.top:
			free = appendBytes(free, 0, place, lowByte+1, g.high>>(8*place)-1)
		case lowPrefix == highPrefix:
			free = appendBytes(free, lowPrefix, place, lowByte+1, highByte-1)
		default:
			if highByte != 0 {
				free = appendBytes(free, highPrefix, place, g.least[place], highByte-1)
			}
			if lowByte != 0 {
				free = appendBytes(free, lowPrefix, place, lowByte+1, g.most[place])
			}
			// Those next to the upper end come first, unless nothing parts them from the others.
			if !hasShorter {
				slices.Sort(free)
			}
		}
		a.free[place] = free
		hasShorter = hasShorter || len(free) > 0
	}
}

// allocate returns so many weights in order, which are valid until the next call.
func (a *allocator) allocate(g gap, count int) ([]uint32, bool) {
	a.listFree(g)
	for place := g.top; place > 0; place-- {
		short, longer := a.free[place], a.free[place-1]
		if len(short) == 0 {
			continue
		}
		if count <= len(short)+len(longer) {
			return sortedFirst(append(short, longer...), count), true
		}
		// A short weight can give way to all those that continue it. The last ones do, as far as is needed.
		slices.Sort(short)
		perShort := int(g.most[place-1] - g.least[place-1] + 1)
		kept := max(len(short)-(count-len(short)+perShort-2)/(perShort-1), 0)
		weights := slices.Clone(short[:kept])
		for _, prefix := range short[kept:] {
			weights = appendBytes(weights, prefix, place-1, g.least[place-1], g.most[place-1])
		}
		if count <= len(weights) {
			return weights[:count], true
		}
		weights = append(weights, longer...)
		slices.Sort(weights)
		a.free[place-1] = weights
	}
	if count > len(a.free[0]) {
		return nil, false
	}
	return sortedFirst(a.free[0], count), true
}

func sortedFirst(weights []uint32, count int) []uint32 {
	slices.Sort(weights[:count])
	return weights[:count]
}
