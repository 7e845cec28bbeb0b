package heap

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A pathFinder searches breadth first, from each kind of root in turn. So a path is the shortest from the best kind that has one.
type pathFinder struct {
	*graph
	retained []uint32
	isSeen   bitSet
	// queue has the objects that have been seen, and sources the place in it of the one that led to each.
	queue   []mem.Addr
	sources []uint32
	// rootAt names the roots of the places whose source is fromRoot, as far as they differ from the place before.
	rootAt []rootPlace
	// found has the place of each wanted node, or fromRoot until it is found. missing counts the latter.
	found   map[node]uint32
	missing int
}

const fromRoot = math.MaxUint32

type rootPlace struct {
	first uint32
	name  string
}

func findPaths(g *graph, tree *groupTree, wanted []*group) ([]Path, error) {
	f := &pathFinder{graph: g, retained: tree.retained, isSeen: newBitSet(g.count), found: map[node]uint32{}, missing: len(wanted)}
	f.queue = newTable[mem.Addr](g.memory, g.count)
	f.sources = newTable[uint32](g.memory, g.count)
	if g.memory.err != nil {
		return nil, g.memory.err
	}
	f.queue = f.queue[:0]
	for _, w := range wanted {
		f.found[w.biggest] = fromRoot
	}
	for kind := ownStatic; kind <= handle; kind++ {
		f.searchFrom(kind)
	}
	paths := []Path{}
	for _, w := range wanted {
		path := Path{Type: tree.names[w.label], Self: w.self, Root: runtimeRoot}
		if place := f.found[w.biggest]; place != fromRoot {
			path.Root, path.Steps = f.trace(place)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (f *pathFinder) searchFrom(kind rootKind) {
	next := len(f.queue)
	for _, r := range f.roots {
		if r.kind != kind {
			continue
		}
		f.rootAt = append(f.rootAt, rootPlace{uint32(len(f.queue)), r.name})
		for _, object := range r.objects {
			f.see(object, fromRoot)
		}
	}
	for ; next < len(f.queue) && f.missing > 0; next++ {
		refs := f.referencesOf(f.queue[next])
		for i := range refs.count() {
			f.see(refs.at(i), uint32(next))
		}
	}
}

func (f *pathFinder) see(object mem.Addr, source uint32) {
	at, ok := f.rankOf(object)
	if !ok || f.isSeen.has(int(at)) {
		return
	}
	f.isSeen.add(int(at))
	place := uint32(len(f.queue))
	f.queue = append(f.queue, object)
	f.sources[place] = source
	if _, isWanted := f.found[f.nodes[at]]; isWanted {
		f.found[f.nodes[at]] = place
		f.missing--
	}
}

// trace goes back from a place to its root. Of a long path it keeps the two ends.
func (f *pathFinder) trace(last uint32) (root string, steps []Step) {
	const keptAtEachEnd = 10
	length := 0
	first := last
	for place := last; place != fromRoot; place = f.sources[place] {
		first = place
		length++
	}
	for place, back := last, 0; place != fromRoot; place, back = f.sources[place], back+1 {
		if back >= keptAtEachEnd && length-back > keptAtEachEnd {
			steps[len(steps)-1].Skipped++
			continue
		}
		steps = append(steps, f.stepAt(place))
	}
	slices.Reverse(steps)
	for _, r := range f.rootAt {
		if r.first <= first {
			root = r.name
		}
	}
	return root, steps
}

func (f *pathFinder) stepAt(place uint32) Step {
	object := f.queue[place]
	at, _ := f.rankOf(object)
	step := Step{Type: lookup.Spell(f.typeOf(object)), Retained: int64(f.retained[f.nodes[at]]) * mem.WordSize}
	if source := f.sources[place]; source != fromRoot {
		step.Via = f.spellReference(f.queue[source], object)
	}
	return step
}

func (f *pathFinder) typeOf(object mem.Addr) *types.Type {
	return f.rt.Handles.TypeOf(vm.Object(object))
}

func (f *pathFinder) spellReference(holder, target mem.Addr) string {
	slots := f.referencesOf(holder).slots
	for i := range slots.Count {
		if slots.At(i).LoadAddr() != target {
			continue
		}
		class := f.typeOf(holder)
		start := holder.Add(abi.FieldsOffset)
		if class.IsArray() {
			start = holder.Add(mem.Offset(mem.Load[uint32](holder.LoadAddr().Add(abi.MTBaseSize))) - abi.HeaderSize)
		}
		name, err := types.Try(func() string { return lookup.SpellSlot(class, mem.Offset(slots.At(i)-start)) })
		if err != nil {
			return "(a field)"
		}
		return name
	}
	return "(as its key's value)"
}
