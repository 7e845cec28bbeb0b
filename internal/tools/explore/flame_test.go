package explore

import (
	"fmt"
	"slices"
	"testing"
)

func TestFlameIsBoundedAndDropsNoCost(t *testing.T) {
	const extra = 50
	trails := []trail{{frames: append(make([]frame, 5000), frame{Name: "end"}), cost: cost{8, 1}}}
	for i := range mostNodes + extra {
		trails = append(trails, trail{frames: []frame{{Name: fmt.Sprint(i)}}, cost: cost{8, 1}})
	}
	root := flameOf("all", trails)
	var sum cost
	for _, child := range root.Children {
		sum.add(child.cost)
	}
	if sum != root.cost || sum.Objects != int64(len(trails)) || len(root.Children) > mostNodes {
		t.Errorf("%d children cost %v of %v", len(root.Children), sum, root.cost)
	}
	depth, leaf := 0, root
	for ; len(leaf.Children) > 0; depth++ {
		leaf = leaf.Children[0]
	}
	if depth != mostDepth+1 || leaf.Name != "end" {
		t.Errorf("the long trail ends in %q, %d deep", leaf.Name, depth)
	}
}

func TestSplitTitle(t *testing.T) {
	for title, want := range map[string][]string{
		"Program::<Main>$(string[])":                        {"Program::<Main>$"},
		"<Module>::.cctor()":                                {"<Module>::.cctor"},
		"Box<int>::Map<Pair<int, string>, int[,]>(List<T>)": {"Box::Map", "int", "Pair<int, string>", "int[,]"},
		"Box.<>c<long>::<Map>b__0_0()":                      {"Box.<>c::<Map>b__0_0", "long"},
	} {
		bare, args := splitTitle(title)
		if got := append([]string{bare}, args...); !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", title, got, want)
		}
	}
}
