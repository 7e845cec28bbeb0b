package heap

import (
	"math/rand/v2"
	"testing"
)

// randomGraph returns the tree and the other edges of a depth-first search. An edge goes to a higher node only within a subtree.
func randomGraph(random *rand.Rand, size int) (parents []node, edges []edge) {
	parents = make([]node, 1, size)
	for open := []node{0}; len(open) > 0; {
		from := open[len(open)-1]
		switch choice := random.IntN(10); {
		case choice < 4 && len(parents) < size:
			open = append(open, node(len(parents)))
			parents = append(parents, from)
		case choice < 7 && len(parents) > 1:
			edges = append(edges, edge{from, node(1 + random.IntN(len(parents)-1))})
		case len(open) > 1 || len(parents) == size:
			open = open[:len(open)-1]
		}
	}
	return parents, edges
}

// dominatorsByDefinition takes out each node in turn, and sees what can no longer be reached.
func dominatorsByDefinition(parents []node, edges []edge) []node {
	targets := make([][]node, len(parents))
	for n := 1; n < len(parents); n++ {
		targets[parents[n]] = append(targets[parents[n]], node(n))
	}
	for _, e := range edges {
		targets[e.from] = append(targets[e.from], e.to)
	}
	dominators := make([]node, len(parents))
	for without := node(1); int(without) < len(parents); without++ {
		isSeen := map[node]bool{0: true, without: true}
		for queue := []node{0}; len(queue) > 0; queue = queue[1:] {
			for _, to := range targets[queue[0]] {
				if !isSeen[to] {
					isSeen[to] = true
					queue = append(queue, to)
				}
			}
		}
		for n := range dominators {
			if !isSeen[node(n)] {
				dominators[n] = without
			}
		}
	}
	return dominators
}

func solve(t *testing.T, parents []node, edges []edge) {
	t.Helper()
	var memory workspace
	if err := findDominators(parents, edges, &memory); err != nil {
		t.Fatal(err)
	}
	if len(memory.tables) > 0 {
		t.Errorf("%d tables were not freed", len(memory.tables))
	}
}

func TestDominatorsOfRandomGraphs(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		parents, edges := randomGraph(random, 2+random.IntN(80))
		want := dominatorsByDefinition(parents, edges)
		solve(t, parents, edges)
		for n := range want {
			if parents[n] != want[n] {
				t.Fatalf("with seed %d, the dominator of %d is %d, want %d", seed, n, parents[n], want[n])
			}
		}
	}
}

// Climbing from each value to the top step by step would take hours.
func TestAListWhoseValuesAreAlsoInAnArray(t *testing.T) {
	const length = 1_000_000
	const array = 2*length + 1
	parents := make([]node, array+1)
	var edges []edge
	for i := node(1); i <= length; i++ {
		parents[i] = i - 1
		parents[array-i] = i
		edges = append(edges, edge{array, array - i})
	}
	solve(t, parents, edges)
	if parents[length] != length-1 || parents[length+1] != 0 {
		t.Errorf("the last link's dominator is %d, and its value's %d", parents[length], parents[length+1])
	}
}
