package profile

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/runtime/engine/profiler"
)

func TestRecursionCountsOnceInTotal(t *testing.T) {
	main := profiler.Location{Function: &profiler.Function{Name: "Main"}}
	walk := profiler.Location{Function: &profiler.Function{Name: "Walk"}}
	p := OfSamples([]profiler.Sample{
		{Stack: []profiler.Location{walk, walk, main}, Count: 3},
		{Stack: []profiler.Location{main}, Count: 1},
	}, 400*time.Nanosecond, time.Second)

	rows := []Row{
		{Name: "Walk", Self: Cost{300, 3}, Total: Cost{300, 3}},
		{Name: "Main", Self: Cost{100, 1}, Total: Cost{400, 4}},
	}
	if diff := cmp.Diff(rows, p.Report().Methods); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}

	inner := &Node{"Walk", Cost{300, 3}, nil}
	outer := &Node{"Walk", Cost{300, 3}, []*Node{inner}}
	tree := &Node{"all", Cost{400, 4}, []*Node{{"Main", Cost{400, 4}, []*Node{outer}}}}
	if diff := cmp.Diff(tree, p.Tree()); diff != "" {
		t.Errorf("tree (-want +got):\n%s", diff)
	}
}

func TestFormat(t *testing.T) {
	for want, got := range map[string]string{
		"0 B":         Bytes.Format(0),
		"999 B":       Bytes.Format(999),
		"6,400,000 B": Bytes.Format(6_400_000),
		"1,235 ms":    Nanoseconds.Format(1_234_500_000),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
