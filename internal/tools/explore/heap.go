package explore

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A Snapshot is the live objects of a heap.
type Snapshot struct {
	Name string `json:"name"`
	// Types is by falling cost.
	Types []*node `json:"types"`
	Paths *node   `json:"paths"`
}

// ReadSnapshot reads a pprof profile whose stacks are paths from a root to a type.
func ReadSnapshot(path string) (*Snapshot, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, sdk.FileError(path, err)
	}
	p, err := pprof.ParseData(content)
	if err != nil {
		return nil, fmt.Errorf("%s is no heap snapshot: %w", path, err)
	}
	trails, err := trailsOf(p, "inuse_objects", "inuse_space")
	if err != nil {
		return nil, fmt.Errorf("%s is no heap snapshot: %w", path, err)
	}
	snapshot := &Snapshot{Name: filepath.Base(path)}
	byName := map[string]*node{}
	for _, t := range trails {
		if len(t.frames) == 0 {
			continue
		}
		last := &t.frames[len(t.frames)-1]
		last.IsType = true
		if byName[last.Name] == nil {
			byName[last.Name] = &node{frame: *last}
			snapshot.Types = append(snapshot.Types, byName[last.Name])
		}
		byName[last.Name].add(t.cost)
	}
	slices.SortStableFunc(snapshot.Types, func(a, b *node) int { return cmp.Compare(b.Bytes, a.Bytes) })
	snapshot.Paths = flameOf("all roots", trails)
	return snapshot, nil
}

func (s *Server) heap(context.Context, struct{}) (*Snapshot, error) { return s.Heap, nil }
