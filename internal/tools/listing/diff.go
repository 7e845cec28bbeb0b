package listing

import "slices"

// Diff returns the lines of two listings in one, with those that only one has marked. Lines are the same if their keys are.
func Diff(before, after Listing, key func(string) string) (merged Listing) {
	keys := func(l Listing) (all []string) {
		for _, line := range l {
			all = append(all, key(line.Text))
		}
		return all
	}
	i, j := 0, 0
	for _, pair := range append(common(keys(before), keys(after)), [2]int{len(before), len(after)}) {
		for ; i < pair[0]; i++ {
			merged = append(merged, before[i].as(Removed))
		}
		for ; j < pair[1]; j++ {
			merged = append(merged, after[j].as(Added))
		}
		if j < len(after) {
			merged = append(merged, after[j])
			i = i + 1
			j = j + 1
		}
	}
	return merged
}

func (l Line) as(kind Kind) Line {
	l.Kind = kind
	return l
}

// IsChanged reports whether a diff marks any line.
func (l Listing) IsChanged() bool {
	return slices.ContainsFunc(l, func(line Line) bool { return line.Kind == Added || line.Kind == Removed })
}

// common returns the indices of a longest common subsequence, by Myers's search along diagonals. It gives up on lists
// that differ very much, and then finds nothing in common.
func common(a, b []string) (pairs [][2]int) {
	const mostEdits = 3000
	// furthest[d][k+d] is how far into a some path of d edits gets on the diagonal k.
	var furthest [][]int
	previous := func(d, k int) (from int) {
		if k == -d || k != d && furthest[d-1][k-1+d-1] < furthest[d-1][k+1+d-1] {
			return k + 1
		}
		return k - 1
	}
	startOf := func(d, k int) int {
		if d == 0 {
			return 0
		}
		from := previous(d, k)
		return furthest[d-1][from+d-1] + max(k-from, 0)
	}
	for d := range mostEdits {
		furthest = append(furthest, make([]int, 2*d+1))
		for k := -d; k <= d; k += 2 {
			x := startOf(d, k)
			for x < len(a) && x-k < len(b) && a[x] == b[x-k] {
				x++
			}
			furthest[d][k+d] = x
			if x != len(a) || x-k != len(b) {
				continue
			}
			for ; ; d, k = d-1, previous(d, k) {
				for x = furthest[d][k+d]; x > startOf(d, k); x-- {
					pairs = append(pairs, [2]int{x - 1, x - 1 - k})
				}
				if d == 0 {
					slices.Reverse(pairs)
					return pairs
				}
			}
		}
	}
	return nil
}
