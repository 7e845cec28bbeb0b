package heap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/profile"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// The tree of dominators is folded into one of groups. A group is the objects of one type whose dominators have the same root and
// the same types. A type that comes again further down starts no new level, so a list of any length is one group, and all that a
// type retains lies under groups of which none is under another.

// Past these, objects stay in the group of their dominator.
const mostGroups, deepestGroup = 1 << 17, 200

// A label is an index of names: those of the types and the roots. A groupID is one of groups. The first group stands for all.
type (
	label   = uint32
	groupID = uint32
)

type group struct {
	label  label
	parent groupID
	depth  int
	// isRepeat says that a group above has the same type. What its objects retain is listed beside it.
	isRepeat    bool
	self, total profile.Cost
	// biggest is its object that retains the most, or zero if it is a root.
	biggest node
}

type groupKey struct {
	parent groupID
	label  label
}

type groupTree struct {
	names   []string
	labelOf map[string]label
	// ofLabel has the objects of each type.
	ofLabel []Type

	groups        []group
	children      map[groupKey]groupID
	isApproximate bool
	// retained has the size in words of each node, and then that of all that it retains.
	retained []uint32
}

// sumUp needs the dominators, and frees them.
func sumUp(g *graph) (*groupTree, error) {
	t := &groupTree{labelOf: map[string]label{}, children: map[groupKey]groupID{}, groups: make([]group, 1)}
	t.groups[0].label = t.label("all")
	t.retained = newTable[uint32](g.memory, len(g.parents))
	// Each node's label is replaced by its group.
	places := newTable[uint32](g.memory, len(g.parents))
	if g.memory.err != nil {
		return nil, g.memory.err
	}
	t.readObjects(g, places)
	places[0] = t.child(0, t.label(severalRoots))
	for n := 1; n < len(places); n++ {
		size := int64(t.retained[n]) * mem.WordSize
		if size == 0 {
			places[n] = t.child(0, t.label(g.rootNames[node(n)]))
			continue
		}
		class := places[n]
		places[n] = t.child(places[g.parents[n]], class)
		t.count(places[n], class, size)
	}
	for n := node(len(places) - 1); n > 0; n-- {
		t.retained[g.parents[n]] += t.retained[n]
		in := &t.groups[places[n]]
		if in.depth > 1 && (in.biggest == 0 || t.retained[n] >= t.retained[in.biggest]) {
			in.biggest = n
		}
	}
	freeTable(g.memory, places)
	freeTable(g.memory, g.parents)
	t.addTotals()
	return t, nil
}

func (t *groupTree) label(name string) label {
	if _, ok := t.labelOf[name]; !ok {
		t.labelOf[name] = label(len(t.names))
		t.names = append(t.names, name)
		t.ofLabel = append(t.ofLabel, Type{Name: name})
	}
	return t.labelOf[name]
}

func (t *groupTree) readObjects(g *graph, labels []label) {
	byTable := map[mem.Addr]label{}
	g.rt.Heap.EachObject(func(object mem.Addr) {
		class, ok := byTable[object.LoadAddr()]
		if !ok {
			class = t.label(lookup.Spell(g.rt.Handles.TypeOf(vm.Object(object))))
			byTable[object.LoadAddr()] = class
		}
		at, _ := g.rankOf(object)
		labels[g.nodes[at]] = class
		t.retained[g.nodes[at]] = uint32(gc.SizeOf(object).Words())
	})
}

// child returns the group of an object whose dominator is in another.
func (t *groupTree) child(parent groupID, class label) groupID {
	if t.groups[parent].isRepeat {
		parent = t.groups[parent].parent
	}
	if t.groups[parent].label == class && parent != 0 {
		return parent
	}
	key := groupKey{parent, class}
	if known, ok := t.children[key]; ok {
		return known
	}
	depth := t.groups[parent].depth + 1
	if depth > 2 && len(t.groups) >= mostGroups || depth > deepestGroup {
		t.isApproximate = true
		return parent
	}
	added := group{label: class, parent: parent, depth: depth}
	for above := parent; above != 0 && !added.isRepeat; above = t.groups[above].parent {
		added.isRepeat = t.groups[above].label == class
	}
	t.children[key] = groupID(len(t.groups))
	t.groups = append(t.groups, added)
	return t.children[key]
}

func (t *groupTree) count(in groupID, class label, size int64) {
	object := profile.Cost{Amount: size, Count: 1}
	t.groups[in].self = sum(t.groups[in].self, object)
	t.ofLabel[class].Self = sum(t.ofLabel[class].Self, object)
}

func sum(a, b profile.Cost) profile.Cost {
	return profile.Cost{Amount: a.Amount + b.Amount, Count: a.Count + b.Count}
}

func (t *groupTree) addTotals() {
	for id := len(t.groups) - 1; id > 0; id-- {
		g := &t.groups[id]
		g.total = sum(g.total, g.self)
		t.groups[g.parent].total = sum(t.groups[g.parent].total, g.total)
		if !g.isRepeat {
			t.ofLabel[g.label].Retained += g.total.Amount
		}
	}
}

// snapshot has all but the paths.
func (t *groupTree) snapshot() *Snapshot {
	s := &Snapshot{Total: t.groups[0].total, Tree: t.tree(), IsApproximate: t.isApproximate}
	for _, class := range t.ofLabel {
		if class.Self.Count > 0 {
			class.Retained = max(class.Retained, class.Self.Amount)
			s.Types = append(s.Types, class)
		}
	}
	slices.SortFunc(s.Types, func(a, b Type) int { return cmp.Or(cmp.Compare(b.Retained, a.Retained), cmp.Compare(a.Name, b.Name)) })
	for _, g := range t.groups {
		if g.depth == 1 && g.total.Count > 0 {
			s.Roots = append(s.Roots, Root{t.names[g.label], g.total})
		}
	}
	slices.SortFunc(s.Roots, func(a, b Root) int {
		return cmp.Or(cmp.Compare(b.Retained.Amount, a.Retained.Amount), cmp.Compare(a.Name, b.Name))
	})
	return s
}

// tree leaves the groups that are too small to see in those above them. It keeps every root.
func (t *groupTree) tree() *profile.Node {
	const smallestPart = 50000
	nodes := make([]*profile.Node, len(t.groups))
	for id, g := range t.groups {
		if id > 0 && (g.total.Count == 0 || g.depth > 1 && g.total.Amount < t.groups[0].total.Amount/smallestPart) {
			continue
		}
		nodes[id] = &profile.Node{Name: t.names[g.label], Cost: g.total}
		if id > 0 {
			nodes[g.parent].Children = append(nodes[g.parent].Children, nodes[id])
		}
	}
	for _, n := range nodes {
		if n != nil {
			slices.SortFunc(n.Children, func(a, b *profile.Node) int {
				return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.Name, b.Name))
			})
		}
	}
	return nodes[0]
}

// heaviest returns the groups to show paths for: those whose own objects take the most. Unless a type is asked for, it leaves out
// what is small, and the types that a path from the same root has already passed.
func (t *groupTree) heaviest(options Options) (chosen []*group) {
	const smallestPart = 100
	isAsked := matcher(options.Type, t.names)
	var candidates []*group
	for id := range t.groups {
		if g := &t.groups[id]; g.biggest != 0 && isAsked(t.names[g.label]) {
			candidates = append(candidates, g)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *group) int { return cmp.Compare(b.self.Amount, a.self.Amount) })
	if options.Type != "" {
		return candidates[:min(len(candidates), max(options.Paths, 0))]
	}
	isPassed := map[groupKey]bool{}
	for _, g := range candidates {
		if len(chosen) >= options.Paths || len(chosen) > 0 && g.self.Amount < chosen[0].self.Amount/smallestPart {
			break
		}
		root := t.rootOf(g)
		if isPassed[groupKey{root, g.label}] {
			continue
		}
		chosen = append(chosen, g)
		for ; g.depth > 1; g = &t.groups[g.parent] {
			isPassed[groupKey{root, g.label}] = true
		}
	}
	return chosen
}

func (t *groupTree) rootOf(g *group) groupID {
	for g.depth > 2 {
		g = &t.groups[g.parent]
	}
	return g.parent
}

// matcher returns a test for the names that contain some text. If that is all of a type's name, with or without its namespace,
// only that type passes.
func matcher(text string, names []string) func(name string) bool {
	isExact := func(name string) bool { return name == text || strings.HasSuffix(name, "."+text) }
	if text != "" && slices.ContainsFunc(names, isExact) {
		return isExact
	}
	return func(name string) bool { return strings.Contains(name, text) }
}
