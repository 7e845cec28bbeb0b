package heap

import (
	"io"
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/tools/profile"
)

// WritePprof writes the tree for "go tool pprof". Each root and type is a function, and what it retains is what it calls.
func (s *Snapshot) WritePprof(w io.Writer) error {
	mapping := &pprof.Mapping{ID: 1, File: "managed heap", HasFunctions: true}
	out := &pprof.Profile{Mapping: []*pprof.Mapping{mapping},
		SampleType: []*pprof.ValueType{{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: string(profile.Bytes)}}}
	locations := map[string]*pprof.Location{}
	var add func(n *profile.Node, above []*pprof.Location)
	add = func(n *profile.Node, above []*pprof.Location) {
		if locations[n.Name] == nil {
			id := uint64(len(locations) + 1)
			function := &pprof.Function{ID: id, Name: n.Name}
			locations[n.Name] = &pprof.Location{ID: id, Mapping: mapping, Line: []pprof.Line{{Function: function}}}
			out.Function = append(out.Function, function)
			out.Location = append(out.Location, locations[n.Name])
		}
		stack := slices.Concat([]*pprof.Location{locations[n.Name]}, above)
		self := n.Cost
		for _, child := range n.Children {
			self.Amount -= child.Amount
			self.Count -= child.Count
			add(child, stack)
		}
		if self.Count > 0 {
			out.Sample = append(out.Sample, &pprof.Sample{Location: stack, Value: []int64{self.Count, self.Amount}})
		}
	}
	for _, root := range s.Tree.Children {
		add(root, nil)
	}
	return out.Write(w)
}
