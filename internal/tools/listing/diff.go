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
			i++
			j++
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
func common(a, b []string) [][2]int {
	const mostEdits = 3000
	var paths editPaths
	for d := range mostEdits {
		paths = append(paths, make([]int, 2*d+1))
		for k := -d; k <= d; k += 2 {
			x := paths.start(d, k)
			for x < len(a) && x-k < len(b) && a[x] == b[x-k] {
				x++
			}
			paths[d][k+d] = x
			if x == len(a) && x-k == len(b) {
				return paths.matches(d, k)
			}
		}
	}
	return nil
}

// editPaths says how far into the first list the best path of d edits gets on the diagonal k, where k is the index into
// the first list less that into the second.
type editPaths [][]int

func (p editPaths) end(d, k int) int { return p[d][k+d] }

// previous returns the diagonal that a path was on before its last edit.
func (p editPaths) previous(d, k int) int {
	if k == -d || k != d && p.end(d-1, k-1) < p.end(d-1, k+1) {
		return k + 1
	}
	return k - 1
}

// start returns where a path is just after its last edit.
func (p editPaths) start(d, k int) int {
	if d == 0 {
		return 0
	}
	from := p.previous(d, k)
	return p.end(d-1, from) + max(k-from, 0)
}

// matches follows a path back, and returns the pairs of equal lines along it.
func (p editPaths) matches(d, k int) (pairs [][2]int) {
	for ; d >= 0; d-- {
		for x := p.end(d, k); x > p.start(d, k); x-- {
			pairs = append(pairs, [2]int{x - 1, x - 1 - k})
		}
		if d > 0 {
			k = p.previous(d, k)
		}
	}
	slices.Reverse(pairs)
	return pairs
}
