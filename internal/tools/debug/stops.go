package debug

import (
	"iter"
	"maps"
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A stop is a place in a routine at which its code asks whether to stop.
type stop struct {
	offset int
	kind   stopKind
}

type stopKind uint8

const (
	// atStatement is where a breakpoint can be, and where most steps end.
	atStatement stopKind = iota
	// afterCall is where a step ends that has left the method which was called.
	afterCall
	// atReturn and atCompletion tell a step that its method is left, or that its async method is about to wake those who await it.
	atReturn
	atCompletion
)

// stopsOf returns those of a routine, by ascending offset. The method is any instantiation of it.
func (r *routine) stopsOf(m *types.Method) []stop {
	r.findStops.Do(func() {
		kinds := r.kindsIn(m)
		for _, statement := range r.statements {
			kinds[statement.Offset] = atStatement
		}
		for _, offset := range slices.Sorted(maps.Keys(kinds)) {
			r.stops = append(r.stops, stop{offset, kinds[offset]})
		}
	})
	return r.stops
}

// kindsIn finds the stops that are not statements. The importer will report IL that is broken.
func (r *routine) kindsIn(m *types.Method) map[int]stopKind {
	kinds := map[int]stopKind{}
	points, _ := r.module.pdb.SequencePoints(r.token)
	isHidden := func(offset int) bool {
		next := sort.Search(len(points), func(i int) bool { return points[i].Offset > offset })
		return next == 0 || points[next-1].Line == 0
	}
	_, _ = types.Try(func() struct{} {
		isTail := false
		for in := range instructionsOf(m) {
			isCall := in.Op == il.Call || in.Op == il.Callvirt || in.Op == il.Calli || in.Op == il.Newobj
			switch {
			case in.Op == il.Ret:
				kinds[in.Offset] = atReturn
			case r.isAsync && in.Op == il.Call && isHidden(in.Offset) && completes(m.Assembly().Module(), in.Token()):
				kinds[in.Offset] = atCompletion
			case isCall && !isTail && !isHidden(in.Offset):
				kinds[in.Next] = afterCall
			}
			isTail = in.Op == il.Tail
		}
		return struct{}{}
	})
	return kinds
}

func instructionsOf(m *types.Method) iter.Seq[il.Instruction] {
	return func(yield func(il.Instruction) bool) {
		code := m.IL().Code
		for offset := 0; offset < len(code); {
			in, err := il.Decode(code, offset)
			if err != nil || !yield(in.Expand()) {
				return
			}
			offset = in.Next
		}
	}
}

// completes reports whether a call in the hidden code of an async method hands over its result.
func completes(image *metadata.Module, callee metadata.Token) bool {
	if callee.Table() == metadata.TableMethodSpec {
		return false
	}
	name := image.Name(callee)
	return name == "SetResult" || name == "SetException"
}

// awaitOffset returns where an async method has stored a state, just before it was suspended.
func awaitOffset(m *types.Method, state int32) int {
	var constant int64
	for in := range instructionsOf(m) {
		switch {
		case in.Op == il.LdcI4:
			constant = in.Int()
		case in.Op == il.Stfld && constant == int64(state) && m.Assembly().Module().Name(in.Token()) == stateField:
			return in.Offset
		}
	}
	return 0
}
