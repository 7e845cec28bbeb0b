// Package profile sums up where a run allocated or spent its time, as tables, as a tree and as pprof.
package profile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Cost is bytes and objects, or nanoseconds and samples.
type Cost struct {
	Amount int64 `json:"amount"`
	Count  int64 `json:"count"`
}

func (c *Cost) add(other Cost) {
	c.Amount += other.Amount
	c.Count += other.Count
}

// A Unit says what a profile's amounts are.
type Unit string

// The units.
const (
	Bytes       Unit = "bytes"
	Nanoseconds Unit = "nanoseconds"
)

// A sample has its stack innermost first.
type sample struct {
	stack []profiler.Location
	// class is the type that was allocated, or "".
	class string
	Cost
}

// A Profile is the samples of one run.
type Profile struct {
	unit    Unit
	elapsed time.Duration
	samples []sample
	sources sourcemap.Map
	places  map[profiler.Location]sourcemap.Place
}

// noFrame stands for the runtime where it allocates with no managed caller.
var noFrame = []profiler.Location{{Function: &profiler.Function{Name: "[runtime]"}}}

// OfAllocations returns the profile of a run that counted them.
func OfAllocations(all []profiler.Allocation, elapsed time.Duration) *Profile {
	p := &Profile{unit: Bytes, elapsed: elapsed}
	for _, a := range all {
		var stack []profiler.Location
		for path := a.Path; path != nil; path = path.Caller {
			stack = append(stack, path.Calls...)
		}
		if len(stack) == 0 {
			stack = noFrame
		}
		p.samples = append(p.samples, sample{stack, a.Type, Cost{a.Bytes, a.Objects}})
	}
	return p
}

// OfSamples shares the processor time that a run took among its samples.
func OfSamples(all []profiler.Sample, used, elapsed time.Duration) *Profile {
	p := &Profile{unit: Nanoseconds, elapsed: elapsed}
	count := 0
	for _, s := range all {
		count += s.Count
	}
	for _, s := range all {
		p.samples = append(p.samples, sample{stack: s.Stack, Cost: Cost{int64(used) * int64(s.Count) / int64(count), int64(s.Count)}})
	}
	return p
}

// SetPDB gives the symbols of a module that has none on disk.
func (p *Profile) SetPDB(module *metadata.Module, content []byte) { p.sources.SetPDB(module, content) }

func (p *Profile) placeOf(l profiler.Location) sourcemap.Place {
	place, ok := p.places[l]
	if !ok && l.Method != nil {
		if p.places == nil {
			p.places = map[profiler.Location]sourcemap.Place{}
		}
		place = p.sources.At(l.Method.Assembly().Module(), l.Method.Token(), l.Offset)
		p.places[l] = place
	}
	return place
}

// A Row is what one method, line or type cost: by itself, and with all that it called.
type Row struct {
	Name  string `json:"name"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Self  Cost   `json:"self"`
	Total Cost   `json:"total"`
}

// A Report is a profile summed up. Its rows are by falling cost.
type Report struct {
	Unit    Unit    `json:"unit"`
	Seconds float64 `json:"seconds"`
	Total   Cost    `json:"total"`
	Methods []Row   `json:"methods"`
	// Lines has those that have source. A line's self includes what it called that has none, such as the class library.
	Lines []Row `json:"lines"`
	Types []Row `json:"types,omitempty"`
	// Asked has the methods that were asked about.
	Asked []Row `json:"asked,omitempty"`
	Tree  *Node `json:"tree,omitempty"`
}

// rowSums adds up rows by a key. A sample counts once in each total, however often its stack has the key.
type rowSums[K comparable] map[K]*entry

type entry struct {
	Row
	lastSample *sample
}

func (l rowSums[K]) charge(key K, describe func() Row, s *sample, isSelf bool) {
	e := l[key]
	if e == nil {
		e = &entry{Row: describe()}
		l[key] = e
	}
	if isSelf {
		e.Self.add(s.Cost)
	}
	if e.lastSample != s {
		e.lastSample = s
		e.Total.add(s.Cost)
	}
}

func (l rowSums[K]) rows() []Row {
	rows := []Row{}
	for e := range maps.Values(l) {
		rows = append(rows, e.Row)
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Self.Amount, a.Self.Amount), cmp.Compare(b.Total.Amount, a.Total.Amount), cmp.Compare(a.Name, b.Name))
	})
	return rows
}

// Report sums the profile up.
func (p *Profile) Report() Report {
	r := Report{Unit: p.unit, Seconds: p.elapsed.Seconds()}
	methods := rowSums[*profiler.Function]{}
	lines := rowSums[sourcemap.Place]{}
	classes := rowSums[string]{}
	for i := range p.samples {
		s := &p.samples[i]
		hasLine := false
		r.Total.add(s.Cost)
		for depth, l := range s.stack {
			methods.charge(l.Function, func() Row { return Row{Name: l.Name} }, s, depth == 0)
			if place := p.placeOf(l); place.Line > 0 {
				lines.charge(sourcemap.Place{File: place.File, Line: place.Line}, func() Row { return p.lineRow(place) }, s, !hasLine)
				hasLine = true
			}
		}
		if s.class != "" {
			classes.charge(s.class, func() Row { return Row{Name: s.class} }, s, true)
		}
	}
	r.Methods = methods.rows()
	r.Lines = lines.rows()
	r.Types = classes.rows()
	return r
}

func (p *Profile) lineRow(place sourcemap.Place) Row {
	text, _ := p.sources.Text(place.File, place.Line)
	return Row{Name: fmt.Sprintf("%s:%d  %.70s", filepath.Base(place.File), place.Line, text), File: place.File, Line: place.Line}
}

// CostOf returns that of a method. One that is open stands for all of its instantiations.
func (p *Profile) CostOf(m *types.Method) (self, total Cost) {
	is := func(l profiler.Location) bool { return l.Method == m || m.IsOpen() && l.Typical == m.Typical() }
	for _, s := range p.samples {
		if index := slices.IndexFunc(s.stack, is); index >= 0 {
			total.add(s.Cost)
			if index == 0 {
				self.add(s.Cost)
			}
		}
	}
	return self, total
}

// A Node is a method as its caller's node called it, or at a leaf a type that was allocated there.
type Node struct {
	Name string `json:"name"`
	Cost
	Children []*Node `json:"children,omitempty"`
}

// Tree returns what a flame graph shows. It leaves out nodes that are too narrow to see.
func (p *Profile) Tree() *Node {
	root := &Node{Name: "all"}
	for _, s := range p.samples {
		root.add(s.Cost)
		node := root
		for _, l := range slices.Backward(s.stack) {
			node = node.charge(l.Name, s.Cost)
		}
		if s.class != "" {
			node.charge("new "+s.class, s.Cost)
		}
	}
	const narrowest = 2000
	root.prune(root.Amount / narrowest)
	return root
}

func (n *Node) charge(name string, cost Cost) *Node {
	index := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Name == name })
	if index < 0 {
		index = len(n.Children)
		n.Children = append(n.Children, &Node{Name: name})
	}
	n.Children[index].add(cost)
	return n.Children[index]
}

func (n *Node) prune(least int64) {
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return child.Amount < least })
	slices.SortFunc(n.Children, func(a, b *Node) int { return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.Name, b.Name)) })
	for _, child := range n.Children {
		child.prune(least)
	}
}
