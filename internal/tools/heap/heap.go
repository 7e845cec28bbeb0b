// Package heap takes snapshots of a runtime's objects: what there is, what keeps it alive, and how much each thing retains.
//
// An object retains those that every path from the roots reaches only through it: it is their dominator. The snapshot is worked out
// on the heap itself, while the threads stand still, and is a summary whose size does not grow with the heap's.
//
// The work takes at most 20 bytes for each object, where the smallest has 24, and 8 for each reference beyond the first to its target,
// which is what the reference takes. That memory is mapped for the purpose, and given back at once. index.go numbers the objects,
// roots.go lists the roots, graph.go searches from them, dominators.go finds the dominators, groups.go sums up, and paths.go finds
// the shortest paths. print.go, compare.go and pprof.go show a snapshot, and need no runtime.
package heap

import (
	"errors"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/profile"
)

// A Snapshot describes the live objects. A Cost is bytes and objects.
type Snapshot struct {
	Total profile.Cost `json:"total"`
	// Types and Roots are by falling retained size.
	Types []Type `json:"types"`
	Roots []Root `json:"roots"`
	Paths []Path `json:"paths"`
	// Tree has the roots, and under each node the types of the objects that its own retain.
	Tree *profile.Node `json:"tree"`
	// IsApproximate says that types retain each other in too many ways to follow. Their retained sizes may then be too low.
	IsApproximate bool `json:"isApproximate,omitempty"`
}

// A Type stands for all of its instances.
type Type struct {
	Name string       `json:"name"`
	Self profile.Cost `json:"self"`
	// Retained includes the instances themselves, and counts nothing twice.
	Retained int64 `json:"retained"`
}

// A Root is a static field, a thread's stack, or a kind of handle.
type Root struct {
	Name     string       `json:"name"`
	Retained profile.Cost `json:"retained"`
}

// A Path leads to the biggest of some objects that have one type, and are retained in the same way.
type Path struct {
	Type  string       `json:"type"`
	Self  profile.Cost `json:"self"`
	Root  string       `json:"root"`
	Steps []Step       `json:"steps"`
}

// A Step is an object on a path.
type Step struct {
	// Via is the field or element of the step before that refers to it.
	Via      string `json:"via,omitempty"`
	Type     string `json:"type"`
	Retained int64  `json:"retained"`
	// Skipped counts the steps of a long path that are left out before it.
	Skipped int `json:"skipped,omitempty"`
}

// Options say which paths a snapshot has.
type Options struct {
	// Paths is how many there are at most.
	Paths int `json:"paths"`
	// Type, if not empty, keeps them to the type of that name, or else to those whose names contain it.
	Type string `json:"type,omitempty"`
}

// DefaultPaths is how many paths to ask for, for lack of a wish.
const DefaultPaths = 3

// Take makes a full collection, and keeps the threads stopped until it is done.
func Take(rt *vm.Runtime, options Options) (snapshot *Snapshot, err error) {
	err = rt.Inspect(func(s *vm.Standstill) (err error) {
		if err := s.Collect(); err != nil {
			return err
		}
		var memory workspace
		defer func() { err = errors.Join(err, memory.close()) }()
		snapshot, err = analyze(s, &memory, options)
		return err
	})
	return snapshot, err
}

func analyze(s *vm.Standstill, memory *workspace, options Options) (*Snapshot, error) {
	g, err := newGraph(s, memory)
	if err != nil {
		return nil, err
	}
	g.search()
	if err := findDominators(g.parents, g.edges, memory); err != nil {
		return nil, err
	}
	groups, err := sumUp(g)
	if err != nil {
		return nil, err
	}
	snapshot := groups.snapshot()
	snapshot.Paths, err = findPaths(g, groups, groups.heaviest(options))
	return snapshot, err
}
