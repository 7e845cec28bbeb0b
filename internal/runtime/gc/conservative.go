package gc

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// addAmbiguous notes a word of a stack, which may or may not point into an object.
func (t *tracer) addAmbiguous(value mem.Addr) {
	s := &t.heap.space
	if !s.Contains(value) {
		t.reach(value)
		return
	}
	if state := s.stateAt(value); state > old || state == old && (t.isFull || *s.isMarking) {
		t.ambiguous = append(t.ambiguous, value)
	}
}

// resolveAmbiguous replaces those words with the objects that they point into.
func (t *tracer) resolveAmbiguous() {
	slices.Sort(t.ambiguous)
	objects := t.ambiguous[:0]
	var last mem.Addr
	for _, value := range t.ambiguous {
		if object := t.heap.space.objectAt(value, last); object != 0 && object != last {
			objects = append(objects, object)
			last = object
		}
	}
	t.ambiguous = objects
}

// objectAt returns the object that an address points into or just past, or 0. An earlier object, if one is known, saves
// reading a nursery block from its start.
func (s *space) objectAt(at, earlier mem.Addr) (object mem.Addr) {
	switch b := s.indexOf(at); s.states[b] {
	case free:
	case large, youngLarge, sparseLarge:
		object = s.largeAt(at)
		if object != 0 && s.isDead(object) {
			return 0
		}
	case old, candidate:
		object = s.oldAtOrBefore(at)
	case evacuating:
		object = walkTo(max(earlier, s.startOf(b)+abi.HeaderSize), at)
	case pinned:
		object = s.objectInReused(at)
	}
	if object == 0 || object.LoadAddr() == 0 || !holds(object, at) {
		return 0
	}
	return object
}

// objectInReused looks among the new objects in a block's holes, and then among its old ones.
func (s *space) objectInReused(at mem.Addr) mem.Addr {
	line := int(at-s.Base) >> lineShift
	if s.lines[line] != 0 {
		return s.oldAtOrBefore(at)
	}
	for line%linesPerBlock != 0 && s.lines[line-1] == 0 {
		line--
	}
	if object := walkTo(s.Base.Add(mem.Offset(line*lineSize+abi.HeaderSize)), at); object != 0 {
		return object
	}
	return s.oldAtOrBefore(at)
}

// walkTo reads a thread's buffer from an object on, and returns the last object that starts at or before an address.
func walkTo(object, address mem.Addr) (last mem.Addr) {
	for object <= address && object.LoadAddr() != 0 {
		last = object
		object = object.After(SizeOf(object))
	}
	return last
}
