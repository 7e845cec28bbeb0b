package codecache

import (
	"cmp"
	"slices"
	"sort"
)

// An index gives a number that is not zero for each of some keys. Its rows are sorted by key.
type index []byte

const indexRowSize = 12

type indexRow struct {
	key   methodKey
	value uint32
}

func appendIndex(to []byte, rows []indexRow) []byte {
	slices.SortFunc(rows, func(a, b indexRow) int { return cmp.Compare(a.key, b.key) })
	return appendRows(to, rows)
}

func appendRows(to []byte, rows []indexRow) []byte {
	to = slices.Grow(to, len(rows)*indexRowSize)
	for _, row := range rows {
		to = le.AppendUint32(le.AppendUint64(to, uint64(row.key)), row.value)
	}
	return to
}

func (x index) len() int { return len(x) / indexRowSize }

func (x index) row(n int) indexRow {
	return indexRow{methodKey(le.Uint64(x[n*indexRowSize:])), le.Uint32(x[n*indexRowSize+8:])}
}

// find returns zero for a key that has no row. Keys are spread evenly, so it first works out where one should be, and reads few pages.
func (x index) find(key methodKey) uint32 {
	const corrections, reach = 2, 16
	count := x.len()
	if count == 0 {
		return 0
	}
	rowsBelow := func(k methodKey) int { return int(uint64(k) >> 32 * uint64(count) >> 32) }
	guess := rowsBelow(key)
	for range corrections {
		guess += rowsBelow(key) - rowsBelow(x.row(guess).key)
		guess = min(max(guess, 0), count-1)
	}
	first, last := max(guess-reach, 0), min(guess+reach, count-1)
	if x.row(first).key > key {
		first = 0
	}
	if x.row(last).key < key {
		last = count - 1
	}
	offset, isFound := sort.Find(last+1-first, func(i int) int { return cmp.Compare(key, x.row(first+i).key) })
	if !isFound {
		return 0
	}
	return x.row(first + offset).value
}
