package stacks

import "slices"

// findDeadlocks returns the circles of threads that wait for each other with no timeout. A thread waits for at most one other, so
// a walk from each finds them all.
func findDeadlocks(threads []Thread) [][]ThreadID {
	next := map[ThreadID]ThreadID{}
	for _, t := range threads {
		if t.Wait != nil && !t.Wait.HasTimeout {
			next[t.ID] = t.Wait.On
		}
	}
	circles := [][]ThreadID{}
	isSeen := map[ThreadID]bool{}
	for _, t := range threads {
		var walk []ThreadID
		id := t.ID
		for ; id != 0 && !isSeen[id]; id = next[id] {
			isSeen[id] = true
			walk = append(walk, id)
		}
		if start := slices.Index(walk, id); start >= 0 {
			circle := walk[start:]
			lowest := slices.Index(circle, slices.Min(circle))
			circles = append(circles, slices.Concat(circle[lowest:], circle[:lowest]))
		}
	}
	return circles
}
